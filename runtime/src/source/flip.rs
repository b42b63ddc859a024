//! The last step for a target whose first row is the top one: GLSL sees a bottom left origin there too.
//!
//! It goes through a uniform, so that one program serves every target. Zero, which a uniform starts as, is no flip.

use uniform_glsl::{Draft, Stage};

/// The uniform: (1, the target's height) to flip.
pub(crate) const FLIP: &str = "<flip>";

pub(super) fn add_flip(stage: &mut Draft) {
    let (prefix, highp) = (stage.prefix.clone(), stage.dialect.highp());
    let flip = super::name_in_glsl(&prefix, FLIP);
    let declaration = format!("uniform {highp}vec2 {flip};");
    let sign = format!("(1.0 - 2.0 * {flip}.x)");
    match stage.stage {
        Stage::Vertex => {
            stage.append(declaration);
            stage.after_main(&format!("gl_Position.y *= {sign};"));
        }
        Stage::Fragment => {
            let mut functions = Vec::new();
            let variables = [
                (
                    "gl_FragCoord",
                    "vec4",
                    format!("gl_FragCoord.x, {flip}.y + {sign} * gl_FragCoord.y, gl_FragCoord.zw"),
                ),
                ("gl_PointCoord", "vec2", format!("gl_PointCoord.x, {flip}.x + {sign} * gl_PointCoord.y")),
            ];
            for (name, ty, components) in variables {
                let call = format!("{prefix}{name}()");
                if stage.redirect(name, &call) {
                    // The body comes last, since a shader may redeclare the variable only before its first use.
                    functions.push(format!("{highp}{ty} {call};"));
                    stage.append(format!("{highp}{ty} {call} {{ return {ty}({components}); }}"));
                }
            }
            for name in ["dFdy", "dFdyFine", "dFdyCoarse"] {
                if stage.redirect(name, &format!("{prefix}{name}")) {
                    functions.extend(["float", "vec2", "vec3", "vec4"].map(|ty| {
                        format!("{highp}{ty} {prefix}{name}({highp}{ty} p) {{ return {sign} * {name}(p); }}")
                    }));
                }
            }
            if !functions.is_empty() {
                stage.declare(format!("{declaration} {}", functions.join(" ")));
            }
        }
        _ => {}
    }
}
