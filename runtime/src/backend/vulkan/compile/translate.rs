//! The few changes of text that make OpenGL's GLSL compile for Vulkan, and mean the same there.
//!
//! All but those of [`prepare`] are made after glslang has preprocessed the text, so no macro hides a word from them or
//! reaches what they add.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use super::text::{Word, replace_words, words};
use crate::{source::Stage, uniform::Numeric};

/// The specialisation constant that is true where clip depth already runs from 0 to 1.
pub const ZERO_TO_ONE: u32 = 2046;

/// What a word gets in front where glslang must not know it. A word of the user's that starts so gets it once more, and
/// the names that we add go on with a digit, so no two names become one.
const RENAMED: &str = "uniformly_word_";

/// What these allow needs more than Vulkan 1.1, or is any SPIR-V at all, and the module declares nothing to refuse it by.
/// Under another name, glslang does not know them.
const HIDDEN_EXTENSIONS: [&str; 7] = [
    "GL_EXT_nontemporal_keyword",
    "GL_EXT_null_initializer",
    "GL_EXT_scalar_block_layout",
    "GL_EXT_spirv_intrinsics",
    "GL_EXT_texture_offset_non_const",
    "GL_EXT_uniform_buffer_unsized_array",
    "GL_NV_gpu_shader5",
];

fn renamed(word: &str) -> String {
    format!("{RENAMED}{word}")
}

/// A name or a log as the user knows it.
pub fn untranslate(text: &str) -> String {
    let mut text = text.to_owned();
    replace_words(&mut text, |word| word.text.strip_prefix(RENAMED).map(str::to_owned));
    text
}

/// The number in the `#version` line that `text` begins with.
pub(super) fn version(text: &str) -> &str {
    words(text.lines().next().unwrap_or_default()).nth(1).map_or("", |number| number.text)
}

/// Makes a stage ready to be preprocessed.
pub fn prepare(text: &str) -> String {
    let (first_line, body) = text.split_once('\n').unwrap_or((text, ""));
    // The oldest that can be SPIR-V. Versions before these two lack `in` and `out`, and are left for glslang to refuse.
    let first_line = match version(text) {
        "300" => "#version 310 es".into(),
        "130" | "140" | "150" => "#version 330 core".into(),
        // glslang would put the fixed-function outputs into the module, which no driver may be given.
        _ => first_line.replace("compatibility", "core"),
    };
    let mut body = body.to_owned();
    replace_words(&mut body, |word| match word.text {
        // glslang expands these, yet takes them to be undefined.
        "__VERSION__" | "__LINE__" | "__FILE__" if is_tested(word) => Some("VULKAN".to_owned()),
        "__VERSION__" => Some(version(text).to_owned()),
        // This hides their macros. Their `#extension` lines outlast the preprocessor, and are changed after it.
        name if HIDDEN_EXTENSIONS.contains(&name) && word.previous() != "extension" => Some(renamed(name)),
        _ => None,
    });
    format!("{first_line}\n{body}")
}

/// Whether the preprocessor is asked if `word` is a macro.
fn is_tested(word: &Word) -> bool {
    let without_bracket = Word { before: word.before.trim_end().trim_end_matches('('), ..*word };
    matches!(without_bracket.previous(), "ifdef" | "ifndef" | "defined")
}

/// Translates a preprocessed stage that was written for `version`.
pub(super) fn translate(stage: Stage, version: &str, text: &str) -> String {
    let mut text: String = text.split_inclusive(';').map(size_array).collect();
    free_keywords(&mut text, stage, version);
    replace_words(&mut text, |word| {
        let is_of_range = || word.before.trim_end().strip_suffix('.').is_some_and(|it| it.ends_with("gl_DepthRange"));
        let replacement = match word.text {
            "gl_DepthRange" => "vec2(0, 1)",
            "near" if is_of_range() => "x",
            "far" | "diff" if is_of_range() => "y",
            // A point's rows count from its top in OpenGL, and with the framebuffer's in Vulkan.
            "gl_PointCoord" => "vec2(gl_PointCoord.x, 1.0 - gl_PointCoord.y)",
            _ => return None,
        };
        Some(replacement.to_owned())
    });
    if stage == Stage::Vertex {
        wrap_vertex_main(&mut text);
    }
    text
}

/// Gives a point OpenGL's default size, and maps clip depth to Vulkan's range.
fn wrap_vertex_main(text: &mut String) {
    let [inner, zero_to_one] = ["0_main", "0_zero_to_one"].map(renamed);
    let point = if text.contains("gl_PerVertex") { "" } else { "gl_PointSize = 1.0;" };
    // Without a `main`, glslang's own complaint is the clearest.
    if replace_words(text, |word| (word.text == "main" && word.has_arguments()).then(|| inner.clone())) {
        let depth = format!("if (!{zero_to_one}) gl_Position.z = 0.5 * (gl_Position.z + gl_Position.w);");
        *text += &format!("layout(constant_id = {ZERO_TO_ONE}) const bool {zero_to_one} = false;\n");
        *text += &format!("void main() {{ {point} {inner}(); {depth} }}\n");
    }
}

/// Gives `uniform float a[] = float[](1.0, 2.0);` its length, since glslang drops the initializer that would tell it.
fn size_array(statement: &str) -> Cow<'_, str> {
    let sized = || {
        let (head, initializer) = statement.rsplit_once("uniform ")?.1.split_once('=')?;
        let (_, after) = head.rsplit_once("[]")?;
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
        // Without a comma, the initializer may be the name of another array.
        (length > 1).then(|| format!("{before}[{length}]{after}={initializer}").into())
    };
    sized().unwrap_or(statement.into())
}

/// Renames the functions that glslang's `log` refuses because it has them built in, and returns whether there were any.
///
/// OpenGL lets a shader bring its own `inverse`, which hides the built-in one from there on.
pub(super) fn free_functions(text: &mut String, log: &str) -> bool {
    let clashes =
        ["must have the same parameter precision", "redefinition of built-in", "redeclaration of existing name"];
    let clash = log.lines().find(|line| clashes.iter().any(|clash| line.contains(clash)));
    let Some(row) = clash.and_then(|clash| clash.split(':').nth(2)?.parse::<usize>().ok()?.checked_sub(1)) else {
        return false;
    };
    let is_type = |word: &str| word == "void" || Numeric::from_glsl(word).is_some();
    let is_declaration = |word: &Word| word.has_arguments() && is_type(word.previous());
    let on_that_line = words(text.lines().nth(row).unwrap_or_default()).filter(is_declaration).map(|word| word.text);
    let names: HashSet<_> = on_that_line.filter(|name| *name != "main" && !name.starts_with(RENAMED)).collect();
    let mut first_declared = HashMap::new();
    for word in words(text).filter(|word| names.contains(word.text) && is_declaration(word)) {
        first_declared.entry(word.text.to_owned()).or_insert(word.before.len());
    }
    replace_words(text, |word| {
        let is_own = first_declared.get(word.text).is_some_and(|&start| word.before.len() >= start);
        (is_own && word.has_arguments()).then(|| renamed(word.text))
    })
}

/// The name that glslang's `log` takes to be defined twice. In GLSL ES it says so of a global that is named like a
/// built-in function, even one of a later version than the text's own.
pub(super) fn redefined_name(log: &str) -> Option<&str> {
    let name = log.lines().find(|line| line.trim_end().ends_with(": redefinition"))?.split('\'').nth(1)?;
    (!name.starts_with("gl_") && !name.starts_with(RENAMED)).then_some(name)
}

/// Renames the variables, members and structs called `name`, and returns whether there were any.
pub(super) fn free_variables(text: &mut String, name: &str) -> bool {
    let is_struct = words(text).any(|word| word.text == name && word.declares_struct());
    replace_words(text, |word| (word.text == name && (is_struct || !word.has_arguments())).then(|| renamed(name)))
}

/// Whether `word` is a type in Vulkan's GLSL, and in OpenGL's an old name of the function `texture`.
fn is_texture_type(word: &str) -> bool {
    let shapes = "1D 2D 3D Cube 2DRect Buffer 2DMS 1DArray 2DArray CubeArray 2DMSArray";
    word.strip_prefix("texture").is_some_and(|shape| shapes.split(' ').any(|known| known == shape))
}

/// Renames the words that only Vulkan's GLSL reserves, or only a later version than the text's own.
fn free_keywords(text: &mut String, stage: Stage, version: &str) {
    let is_qualifier =
        |list: &str| list.trim_start().starts_with('(') && list.split(')').take(1).any(|it| it.contains("shared"));
    let is_shared_free = stage != Stage::Compute && !text.split("layout").skip(1).any(is_qualifier);

    // Unless the text gives it a meaning, `texture2D(..)` is the old name of `texture(..)`.
    let declared = words(text)
        .filter(|word| word.text.starts_with("texture") && (word.declares_function() || word.declares_struct()));
    let declared: HashSet<_> = declared.map(|word| word.text.to_owned()).collect();
    let is_old_call = |word: &Word| is_texture_type(word.text) && word.has_arguments() && !declared.contains(word.text);
    // Whatever the user calls `texture` would hide the function from those calls.
    let is_texture_taken = declared.contains("texture")
        && words(text).any(|word| is_old_call(&word) || word.text == "texture" && word.declares_struct());

    let is_reserved = |word: &Word| match word.text {
        "texture" => is_texture_taken || !word.has_arguments(),
        "sampler" | "samplerShadow" => true,
        // glslang would get these wrong in silence. Under another name, it refuses them at their line.
        "origin_upper_left" | "pixel_center_integer" | "gl_FragData" => true,
        // It would turn on the hidden extensions too.
        "all" => word.previous() == "extension",
        "buffer" | "precise" => version == "300",
        "shared" => is_shared_free,
        name => {
            let plain = name.strip_prefix(['i', 'u']).unwrap_or(name);
            matches!(plain, "subpassInput" | "subpassInputMS")
                || is_texture_type(plain)
                || HIDDEN_EXTENSIONS.contains(&name)
                || name.starts_with(RENAMED)
        }
    };
    replace_words(text, |word| {
        if is_old_call(word) { Some("texture".to_owned()) } else { is_reserved(word).then(|| renamed(word.text)) }
    });
}
