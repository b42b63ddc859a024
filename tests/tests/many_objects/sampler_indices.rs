//! A batch refuses to index an array of samplers by anything that depends on the object, and accepts any other index.

use uniformly::{Batch, Gl, Uniforms, Values, glam::Vec4};
use uniformly_tests::*;

use crate::stage::*;

#[derive(Uniforms)]
struct Chosen {
    which: i32,
}

/// Draws one object with a fragment stage that holds `functions`, and whose `main` runs `body`. Map 1 is white.
fn draw(gl: &mut Gl, functions: &str, body: &str) -> uniformly::Result<Vec4> {
    let vertex =
        format!("uniform int which; flat out int passed; void main() {{ passed = which; {FULL_SCREEN_TRIANGLE} }}");
    let fragment = format!(
        "uniform int which, fallback; uniform sampler2D maps[2]; flat in int passed; out vec4 color;
        vec4 fetch(int map, vec2 at) {{ return texture(maps[map], at); }}
        int wrap(int number) {{ return number % 2; }}
        {functions}
        void main() {{ color = vec4(0); {body} }}"
    );
    let values = Values::new().with("fallback", 1).with("maps", [solid(gl, [0; 4]), solid(gl, [255; 4])]);
    let mut batch = Batch::with_source(values, source(&vertex, &fragment));
    batch.push(Chosen { which: 1 });
    first_pixel(gl, |gpu| batch.draw(gpu, any_triangles))
}

#[test]
fn an_index_that_comes_from_the_object_is_refused() {
    on(Gl::headless, |gl| {
        for (functions, body) in [
            ("", "int a = which, b; b = a + 1; color = texture(maps[b - 1], vec2(0));"),
            ("", "color = texture(maps[passed], vec2(0));"),
            ("", "color = fetch(wrap(which), vec2(0));"),
            ("", "ivec2 pair; pair[0] = which; color = fetch(pair.x, vec2(0));"),
            ("", "int map = 0; if (which == 0) { color.x = 0.0; } else map = 1; color = fetch(map, vec2(0));"),
            ("int pick() { if (which > 0) return 1; return 0; }", "color = fetch(pick(), vec2(0));"),
            ("void pick(out int map) { map = which; }", "int map; pick(map); color = fetch(map, vec2(0));"),
            ("int kept; void keep(int map) { kept = map; }", "keep(which); color = fetch(kept, vec2(0));"),
        ] {
            let refusal = draw(gl, functions, body).expect_err(body);
            assert_says(refusal, &["a.frag:", "`which`", "`maps`", "array texture"]);
        }
    });
}

#[test]
fn an_index_that_is_the_same_for_every_object_draws() {
    on(Gl::headless, |gl| {
        for body in [
            "color = fetch(fallback, vec2(which));",
            "color = fetch(wrap(fallback), vec2(wrap(which)));",
            "if (which > 0) for (int i = 0; i < 2; i++) color += texture(maps[i], vec2(0));",
            "{ int i = which; color.x = float(i - 1); } int i = fallback; color += fetch(i, vec2(0));",
            "int map; if (which > 0) color.x = 0.0; map = fallback; color += fetch(map, vec2(0));",
        ] {
            assert_eq!(draw(gl, "", body).expect(body), Vec4::ONE, "{body}");
        }
    });
}
