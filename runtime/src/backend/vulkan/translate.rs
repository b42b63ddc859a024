//! The few changes of text that make OpenGL's GLSL compile for Vulkan, and mean the same there.

use std::{borrow::Cow, cell::Cell, collections::HashMap};

use crate::{
    Stage,
    source::edit::{replace_words, wrap_main},
    uniform::Numeric,
};

/// The specialisation constant that is true where clip depth already runs from 0 to 1.
pub(super) const ZERO_TO_ONE: u32 = 2046;

const RENAMED: &str = "uniformly_word_";

/// What these allow needs more than Vulkan 1.1, or is any SPIR-V at all, and the module declares nothing to refuse it by.
/// Under another name, glslang does not know them.
pub(super) const HIDDEN_EXTENSIONS: [&str; 7] = [
    "GL_EXT_nontemporal_keyword",
    "GL_EXT_null_initializer",
    "GL_EXT_scalar_block_layout",
    "GL_EXT_spirv_intrinsics",
    "GL_EXT_texture_offset_non_const",
    "GL_EXT_uniform_buffer_unsized_array",
    "GL_NV_gpu_shader5",
];

/// A name or a log as the user knows it.
pub(super) fn untranslate(text: &str) -> String {
    text.replace(RENAMED, "")
}

pub(super) fn translate(stage: Stage, text: &str) -> String {
    let (first_line, body) = text.split_once('\n').unwrap_or((text, ""));
    let version = first_line.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()).unwrap_or_default();
    // The oldest that can be SPIR-V. Versions before these two lack `in` and `out`, and are left for glslang to refuse.
    let first_line = match version {
        "300" => "#version 310 es".into(),
        "130" | "140" | "150" => "#version 330 core".into(),
        // glslang would put the fixed-function outputs into the module, which no driver may be given.
        _ => first_line.replace("compatibility", "core"),
    };
    let mut text = format!("{first_line}\n{}", body.split_inclusive(';').map(size_array).collect::<String>());
    replace_words(&mut text, |word| {
        let is_of_range = || word.before.trim_end().strip_suffix('.').is_some_and(|it| it.ends_with("gl_DepthRange"));
        match word.text {
            "__VERSION__" => Some(version),
            // It would turn on the hidden ones too.
            "all" if word.follows("extension") => Some("uniformly_word_all"),
            "gl_DepthRange" => Some("vec2(0, 1)"),
            "near" if is_of_range() => Some("x"),
            "far" | "diff" if is_of_range() => Some("y"),
            _ => None,
        }
    });
    free_keywords(&mut text, stage, version);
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

/// Gives `uniform float a[] = float[](1.0, 2.0);` its length, since glslang drops the initializer that would tell it.
fn size_array(statement: &str) -> Cow<'_, str> {
    let sized = || {
        let (head, initializer) = statement.rsplit_once("uniform ")?.1.split_once('=')?;
        let (_, after) = head.rsplit_once("[]").filter(|_| !initializer.contains('#'))?;
        let (mut depth, mut length) = (0, 1);
        for character in initializer.chars() {
            match (character, depth) {
                ('(' | '{', _) => depth += 1,
                (')' | '}', 1) => break,
                (')' | '}', _) => depth -= 1,
                (',', 1) => length += 1,
                _ => {}
            }
        }
        let before = &statement[..statement.len() - "[]=".len() - after.len() - initializer.len()];
        // One argument may be a macro that holds them all.
        (length > 1).then(|| format!("{before}[{length}]{after}={initializer}").into())
    };
    sized().unwrap_or(statement.into())
}

/// Renames the functions that glslang's `log` refuses because it has them built in, and returns whether there were any.
///
/// OpenGL lets a shader bring its own `inverse`. Only the log can tell that it does, since many stand under an `#if`.
pub(super) fn free_functions(text: &mut String, log: &str) -> bool {
    let clashes =
        ["must have the same parameter precision", "redefinition of built-in", "redeclaration of existing name"];
    let clash = log.lines().find(|line| clashes.iter().any(|clash| line.contains(clash)));
    let line =
        clash.and_then(|clash| text.lines().nth(clash.split(':').nth(2)?.parse::<usize>().ok()?.checked_sub(1)?));
    let is_type = |word: &str| word == "void" || Numeric::from_glsl(word).is_some();
    let names = line.unwrap_or_default().split_inclusive('(').filter_map(|head| {
        let mut words = head.strip_suffix('(')?.rsplit(|c: char| c.is_whitespace() || c == ';' || c == '}');
        let (name, ty) = (words.find(|word| !word.is_empty())?, words.find(|word| !word.is_empty())?);
        (is_type(ty) && name != "main" && !name.starts_with("uniformly_"))
            .then(|| (name.into(), format!("{RENAMED}{name}")))
    });
    let names: HashMap<String, String> = names.collect();
    replace_words(text, |word| {
        names.get(word.text).filter(|_| word.after.trim_start().starts_with('(')).map(|it| &**it)
    })
}

/// Renames the words that only Vulkan's GLSL reserves, or only a later version than the text's own.
fn free_keywords(text: &mut String, stage: Stage, version: &str) {
    let is_qualifier =
        |list: &str| list.trim_start().starts_with('(') && list.split(')').take(1).any(|it| it.contains("shared"));
    let is_shared_free = stage != Stage::Compute && !text.split("layout").skip(1).any(is_qualifier);
    let is_reserved = |word: &str| {
        let plain = word.strip_prefix(['i', 'u']).unwrap_or(word);
        let shapes = "1D 2D 3D Cube 2DRect Buffer 2DMS 1DArray 2DArray CubeArray 2DMSArray";
        matches!(word, "sampler" | "samplerShadow")
            // glslang would get these wrong in silence. Under another name, it refuses them at their line.
            || matches!(word, "origin_upper_left" | "pixel_center_integer" | "gl_FragData")
            || HIDDEN_EXTENSIONS.contains(&word)
            || (word == "buffer" && version == "300")
            || (word == "shared" && is_shared_free)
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
