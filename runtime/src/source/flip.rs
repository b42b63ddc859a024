//! The rewrite that lets a program draw upside down, to a target whose first row is the top one.
//!
//! GLSL must see a bottom left origin there too. So the position is mirrored, and whatever depends on the direction of y
//! is mirrored back. A uniform turns this on, so that one program serves every target.

use uniform_glsl::{Draft, Stage};

/// The `vec2` uniform. It is (1, the target's height) to flip, and zero, as every uniform starts, not to.
pub(crate) const FLIP: &str = "<flip>";

/// Only the position that is rasterised is mirrored, so each later stage gets `gl_Position` as it was written.
pub(super) fn add_flip(stages: &mut [Draft]) {
    if let Some(stage) = stages.iter_mut().find(|stage| stage.feeds_rasterizer) {
        let flip = Flip::of(stage);
        stage.append(&flip.declaration);
        stage.finish_each_vertex(&format!("gl_Position.y *= {};", flip.sign));
    }
    if let Some(stage) = stages.iter_mut().find(|stage| stage.stage == Stage::Fragment) {
        flip_fragment_inputs(stage);
    }
}

/// The pieces of GLSL that name the uniform.
struct Flip {
    name: String,
    declaration: String,
    /// An expression that is -1 to flip, and otherwise 1.
    sign: String,
}

impl Flip {
    fn of(stage: &Draft) -> Self {
        let name = super::name_in_glsl(&stage.prefix, FLIP);
        Self {
            declaration: format!("uniform {}vec2 {name};", stage.dialect.highp()),
            sign: format!("(1.0 - 2.0 * {name}.x)"),
            name,
        }
    }
}

/// Puts a function of ours in the place of each built-in that depends on the direction of y.
fn flip_fragment_inputs(stage: &mut Draft) {
    let Flip { name: flip, declaration, sign } = Flip::of(stage);
    let prefix = stage.prefix.clone();
    let highp = stage.dialect.highp();
    let mut functions = Vec::new();

    let mut wrap_variable = |name: &str, ty: &str, components: String| {
        let call = format!("{prefix}{name}()");
        if replace_uses(stage, name, &call) {
            // The body goes after the user's code, since a shader may redeclare the variable only before its first use.
            functions.push(format!("{highp}{ty} {call};"));
            stage.append(&format!("{highp}{ty} {call} {{ return {ty}({components}); }}"));
        }
    };
    wrap_variable(
        "gl_FragCoord",
        "vec4",
        format!("gl_FragCoord.x, {flip}.y + {sign} * gl_FragCoord.y, gl_FragCoord.zw"),
    );
    wrap_variable("gl_PointCoord", "vec2", format!("gl_PointCoord.x, {flip}.x + {sign} * gl_PointCoord.y"));

    for name in ["dFdy", "dFdyFine", "dFdyCoarse"] {
        if replace_uses(stage, name, &format!("{prefix}{name}")) {
            for ty in ["float", "vec2", "vec3", "vec4"] {
                functions.push(format!("{highp}{ty} {prefix}{name}({highp}{ty} p) {{ return {sign} * {name}(p); }}"));
            }
        }
    }
    if !functions.is_empty() {
        stage.declare(&format!("{declaration} {}", functions.join(" ")));
    }
}

/// Replaces each use of a built-in variable or function, and returns whether there was any.
fn replace_uses(stage: &mut Draft, built_in: &str, replacement: &str) -> bool {
    let is_variable = built_in.starts_with("gl_");
    // From its declaration on, a function or a struct of the user's hides the built-in function of that name.
    let mut is_hidden = false;
    stage.rewrite_code(|token| {
        if token.text() != built_in {
            return None;
        }
        is_hidden |= token.declares_function_or_struct();
        let is_use = if is_variable { !token.is_declared_here() } else { token.has_arguments() && !is_hidden };
        is_use.then(|| replacement.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use uniform_glsl::{Dialect, Driver};

    use crate::source::Source;

    fn fragment_text(fragment: &str) -> String {
        let driver = Driver { dialect: Dialect { version: 330, es: false }, defines: &|_| false };
        Source::from(fragment).draft(&driver, "", &[], None).unwrap().finish().stages.remove(1).text
    }

    #[test]
    fn a_use_is_replaced_even_in_a_macro_and_a_redeclaration_is_not() {
        let text = fragment_text("#define Y gl_FragCoord.y\nin vec4 gl_FragCoord;\nvoid main() { float y = Y; }");
        assert!(
            text.contains("#define Y uniformly_gl_FragCoord().y") && text.contains("in vec4 gl_FragCoord;"),
            "{text}"
        );
    }

    #[test]
    fn a_variable_or_a_function_of_the_users_keeps_its_name() {
        let text = fragment_text("float dFdyFine(float x) { return x; }\nvoid main() { float dFdy = dFdyFine(1.0); }");
        assert!(!text.contains("uniformly_"), "{text}");
    }

    #[test]
    fn a_word_in_a_comment_or_an_inactive_branch_adds_nothing() {
        let text = fragment_text("// gl_FragCoord\n#if 0\ngl_PointCoord\n#endif\nvoid main() {}");
        assert!(!text.contains("uniformly_"), "{text}");
    }
}
