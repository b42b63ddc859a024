//! The last step for a target whose first row is the top one: GLSL sees a bottom left origin there too.
//!
//! It goes through a uniform, so that one program serves every target. Zero, which a uniform starts as, is no flip.

use uniform_glsl::{Stage, StageText};

use super::edit::{replace_words, wrap_main};

/// The uniform: (1, the target's height) to flip.
pub(crate) const FLIP: &str = "uniformly_flip";

const SIGN: &str = "(1.0 - 2.0 * uniformly_flip.x)";

pub(super) fn add_flip(stage: &mut StageText) {
    let declaration = format!("uniform {}vec2 {FLIP};", if stage.dialect.es { "highp " } else { "" });
    match stage.stage {
        Stage::Vertex => {
            let last_step = format!("gl_Position.y *= {SIGN};");
            wrap_main(&mut stage.text, "uniformly_unflipped", &declaration, ["", &last_step]);
        }
        Stage::Fragment => {
            let pixel = format!("vec4(gl_FragCoord.x, {FLIP}.y + {SIGN} * gl_FragCoord.y, gl_FragCoord.zw)");
            let point = format!("vec2(gl_PointCoord.x, {FLIP}.x + {SIGN} * gl_PointCoord.y)");
            let sees_y = replace_words(&mut stage.text, |word| match word.text {
                "gl_FragCoord" if !word.follows("vec4") => Some(&pixel),
                "gl_PointCoord" => Some(&point),
                "dFdy" => Some("uniformly_dFdy"),
                "dFdyFine" => Some("uniformly_dFdyFine"),
                "dFdyCoarse" => Some("uniformly_dFdyCoarse"),
                _ => None,
            });
            if sees_y {
                stage.declare(&declaration);
                for name in ["dFdy", "dFdyFine", "dFdyCoarse"] {
                    stage.declare(&format!("#define uniformly_{name}(uniformly_p) ({SIGN} * {name}(uniformly_p))"));
                }
            }
        }
        Stage::Compute => {}
    }
}
