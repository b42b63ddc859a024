//! How the editor and the `transition` example learn a shader's uniforms.

use uniformly::{Source, Stage};
use uniformly_examples::declarations::{DeclaredUniform, declared_uniforms};

fn read(text: &str) -> Vec<DeclaredUniform> {
    declared_uniforms(&Source::new().stage(Stage::Fragment, "own.frag", text.to_owned())).unwrap()
}

#[test]
fn each_uniform_gets_its_own_comment_whatever_the_line_ends() {
    let text = "uniform float at /* = 1 */, a /* = 2 */, b; // = 3
        uniform vec2 c,
            d; // = 4
        uniform int e;
        // = 5
        uniform bool f; /* = true */";
    for line_end in ["\n", "\r\n", "\r"] {
        let uniforms = read(&text.replace('\n', line_end));
        let comments: Vec<_> = uniforms.iter().map(|uniform| format!("{} {}", uniform.name, uniform.comment)).collect();
        assert_eq!(comments, ["at = 1", "a = 2", "b = 3", "c = 4", "d = 4", "e ", "f = true"], "{line_end:?}");
    }
}

#[test]
fn the_preprocessor_decides_what_is_declared() {
    let uniforms = read("#define REAL float\n#if 0\nuniform int off; // = 1\n#endif\nuniform REAL on = 0.5; // Level");
    let [DeclaredUniform { name, ty, place, initializer, comment }] = &uniforms[..] else { panic!("not one uniform") };
    assert_eq!([name, place, comment], ["on", "own.frag:5", "Level"]);
    assert_eq!(ty.map(|ty| ty.glsl()), Some("float"));
    assert_eq!(initializer.as_deref(), Some("0.5"));
}
