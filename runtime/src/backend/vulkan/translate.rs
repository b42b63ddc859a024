//! The few changes of text that make OpenGL's GLSL compile for Vulkan, and mean the same there.

use std::cell::Cell;

use crate::{
    Stage,
    source::edit::{replace_words, wrap_main},
};

/// The specialisation constant that is true where clip depth already runs from 0 to 1.
pub(super) const ZERO_TO_ONE: u32 = 2046;

const RENAMED: &str = "uniformly_word_";

/// A name or a log as the user knows it.
pub(super) fn untranslate(text: &str) -> String {
    text.replace(RENAMED, "")
}

pub(super) fn translate(stage: Stage, text: &str) -> String {
    let (first_line, body) = text.split_once('\n').unwrap_or((text, ""));
    let version = first_line.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap_or_default();
    // The oldest that can be SPIR-V. Versions before these two lack `in` and `out`, and are left for glslang to refuse.
    let first_line = match version {
        "300" => "#version 310 es",
        "130" | "140" | "150" => "#version 330 core",
        _ => first_line,
    };
    let mut text = format!("{first_line}\n{body}");
    replace_words(&mut text, |word| (word.text == "__VERSION__").then_some(version));
    free_keywords(&mut text);
    match stage {
        Stage::Vertex => {
            let switch = format!("layout(constant_id = {ZERO_TO_ONE}) const bool uniformly_zero_to_one = false;");
            // Vulkan has no default size of a point.
            let point = if text.contains("gl_PerVertex") { "" } else { "gl_PointSize = 1.0;" };
            let depth = "if (!uniformly_zero_to_one) gl_Position.z = 0.5 * (gl_Position.z + gl_Position.w);";
            wrap_main(&mut text, "uniformly_opengl", &switch, [point, depth]);
        }
        // A point's rows count from its top in OpenGL, and with the framebuffer's in Vulkan.
        Stage::Fragment => {
            let point = "vec2(gl_PointCoord.x, 1.0 - gl_PointCoord.y)";
            replace_words(&mut text, |word| (word.text == "gl_PointCoord").then_some(point));
        }
        Stage::Compute => {}
    }
    text
}

/// Renames the words that only Vulkan's GLSL reserves.
fn free_keywords(text: &mut String) {
    let is_reserved = |word: &str| {
        let plain = word.strip_prefix(['i', 'u']).unwrap_or(word);
        let shapes = "1D 2D 3D Cube 2DRect Buffer 2DMS 1DArray 2DArray CubeArray 2DMSArray";
        matches!(word, "sampler" | "samplerShadow")
            || matches!(plain, "subpassInput" | "subpassInputMS")
            || plain.strip_prefix("texture").is_some_and(|shape| shapes.split(' ').any(|known| known == shape))
    };
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let reserved: std::collections::BTreeSet<String> =
        words.filter(|word| is_reserved(word)).map(String::from).collect();
    for name in reserved {
        // Unless the text gives it a meaning, `texture2D(..)` is the old name of `texture(..)`.
        let is_own = Cell::new(false);
        replace_words(text, |word| {
            if word.text == name
                && (!word.after.trim_start().starts_with('(') || word.follows("define") || word.follows("vec4"))
            {
                is_own.set(true);
            }
            None
        });
        let new =
            if is_own.get() || !name.starts_with("texture") { format!("{RENAMED}{name}") } else { "texture".into() };
        replace_words(text, |word| (word.text == name).then_some(&new));
    }
}
