//! The rewrite of a full-screen fragment stage into a compute stage that writes the same pixels.
//!
//! Inputs and outputs become plain variables. Each invocation works out its pixel from its id, runs the user's `main`,
//! and stores the outputs to images.

use std::collections::HashMap;

use glam::UVec2;
use uniform_glsl::{Draft, Stage};

use super::{full_screen::coordinates, name_in_glsl};
use crate::{
    error::{Error, Result},
    resource::{Format, MAX_OUTPUTS, Sampled},
};

/// The pixels of one work group. Every device allows this many invocations.
pub(crate) const GROUP_SIZE: UVec2 = UVec2::new(16, 8);

/// The `ivec4` uniform that holds the origin and the size of the viewport.
pub(crate) const VIEWPORT: &str = "<viewport>";

/// The image uniform of each output.
pub(crate) const OUTPUT_IMAGES: [&str; MAX_OUTPUTS] =
    ["<output0>", "<output1>", "<output2>", "<output3>", "<output4>", "<output5>", "<output6>", "<output7>"];

/// A fragment stage's output, and the image that takes its place.
#[derive(Clone, Copy, Hash)]
pub(crate) struct StoredOutput<'a> {
    pub location: usize,
    pub name: &'a str,
    /// Its type in GLSL.
    pub ty: &'a str,
    pub format: Format,
}

/// Turns `stage` into a compute stage. It fails with `Unsupported` if the code needs what only a fragment has.
pub(super) fn rewrite_as_compute(stage: &mut Draft, outputs: &[StoredOutput]) -> Result<()> {
    check_needs_no_fragment(stage)?;
    let uv = coordinates(&stage.inputs)?.map(|input| input.name.clone());
    let prefix = stage.prefix.clone();
    let viewport = name_in_glsl(&prefix, VIEWPORT);

    // The user's conditionals have been read under the old version, and must not be read again.
    stage.expand_macros();
    stage.stage = Stage::Compute;
    let (least_version, profile) = if stage.dialect.es { (310, "es") } else { (430, "core") };
    stage.set_version_line(format!("#version {} {profile}", stage.dialect.version.max(least_version)));
    stage.declare(&format!("layout(local_size_x = {}, local_size_y = {}) in;", GROUP_SIZE.x, GROUP_SIZE.y));
    stage.declare(&format!("uniform highp ivec4 {viewport};"));

    // These come before the user's code, where no name of the user's hides a built-in function.
    declare_pixel(stage);
    let centre = format!("(vec2({prefix}pixel()) + 0.5)");
    stage.declare(&format!("highp vec2 {prefix}uv() {{ return {centre} / vec2({viewport}.zw); }}"));
    stage.declare(&format!("highp vec4 {prefix}coord() {{ return vec4({centre} + vec2({viewport}.xy), 0.5, 1.0); }}"));
    let is_outside = format!("any(greaterThanEqual({prefix}pixel(), {viewport}.zw))");
    stage.declare(&format!("bool {prefix}is_outside() {{ return {is_outside}; }}"));
    stage.before_main(&format!("if ({prefix}is_outside()) return;"));

    make_varyings_plain(stage, uv.as_deref())?;
    stage.rewrite_code(|token| (token.text() == "gl_FragCoord").then(|| format!("{prefix}coord()")));
    for (binding, output) in outputs.iter().enumerate() {
        store_output(stage, output, binding)?;
    }
    Ok(())
}

/// Declares the function that gives an invocation its pixel.
///
/// Each four invocations get a square of 2x2 pixels, as four fragments do. Texture units are built for that, and on NVIDIA's
/// cards a filter takes up to a quarter less time than with rows.
fn declare_pixel(stage: &mut Draft) {
    let UVec2 { x: width, y: height } = GROUP_SIZE;
    let quads_in_row = width / 2;
    let index = "gl_LocalInvocationIndex";
    let group = format!("gl_WorkGroupID.xy * uvec2({width}, {height})");
    let quad = format!("2u * uvec2({index} / 4u % {quads_in_row}u, {index} / 4u / {quads_in_row}u)");
    let corner = format!("uvec2({index} % 2u, {index} / 2u % 2u)");
    stage.declare(&format!("highp ivec2 {}pixel() {{ return ivec2({group} + {quad} + {corner}); }}", stage.prefix));
}

fn check_needs_no_fragment(stage: &Draft) -> Result<()> {
    const NEIGHBOURS: [&str; 4] = ["dFd", "fwidth", "interpolateAt", "textureQueryL"];
    // What an extension adds may mean something else in a compute stage.
    if let Some(extension) = stage.extensions.first() {
        return Err(needs_fragments(extension));
    }
    for token in stage.code() {
        let word = token.text();
        let is_built_in = word.starts_with("gl_") && (word != "gl_FragCoord" || token.is_declared_here());
        if is_built_in || word == "discard" || NEIGHBOURS.iter().any(|start| word.starts_with(start)) {
            return Err(needs_fragments(word));
        }
    }
    Ok(())
}

fn needs_fragments(word: &str) -> Error {
    Error::Unsupported(format!("a pass that has `{word}` cannot run as compute"))
}

/// Takes the qualifiers off each `in` and `out` variable, and gives the one called `uv` the coordinates.
fn make_varyings_plain(stage: &mut Draft, uv: Option<&str>) -> Result<()> {
    let tokens: Vec<&str> = stage.code().map(|token| token.text()).collect();
    let mut replacements = HashMap::new();
    let mut uv_declaration = None;
    for statement in varying_declarations(&tokens) {
        let mut is_in_layout = false;
        for index in statement {
            match tokens[index] {
                "layout" => is_in_layout = true,
                ")" if is_in_layout => is_in_layout = false,
                "(" | "location" | "=" if is_in_layout => {}
                number if is_in_layout && number.parse::<u32>().is_ok() => {}
                other if is_in_layout || other == "flat" => return Err(needs_fragments(other)),
                "in" | "out" | "smooth" | "noperspective" | "centroid" | "invariant" => {}
                name => {
                    if Some(name) == uv {
                        uv_declaration = Some(index);
                    }
                    continue;
                }
            }
            replacements.insert(index, String::new());
        }
    }

    if let Some(index) = uv_declaration {
        let assignment = format!("{} = {}uv()", tokens[index], stage.prefix);
        // In desktop GLSL, the initializer of a global may read the coordinates before `main` starts. GLSL ES has only
        // constant initializers.
        if stage.dialect.es {
            stage.before_main(&format!("{assignment};"));
        } else {
            replacements.insert(index, assignment);
        }
    }
    stage.rewrite_code(|token| replacements.remove(&token.index()));
    Ok(())
}

/// The tokens of each statement of the global scope that has `in` or `out` outside all brackets.
pub(super) fn varying_declarations(tokens: &[&str]) -> Vec<std::ops::Range<usize>> {
    let mut declarations = Vec::new();
    let mut start = 0;
    let mut open_brackets = 0;
    let mut is_varying = false;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            "(" | "{" => open_brackets += 1,
            ")" | "}" => open_brackets -= 1,
            "in" | "out" if open_brackets == 0 => is_varying = true,
            _ => {}
        }
        if open_brackets == 0 && matches!(token, ";" | "}") {
            if is_varying {
                declarations.push(start..index);
            }
            start = index + 1;
            is_varying = false;
        }
    }
    declarations
}

/// Declares an output's image, and stores the output there after `main`.
fn store_output(stage: &mut Draft, output: &StoredOutput, binding: usize) -> Result<()> {
    let StoredOutput { location, name, ty, format } = *output;
    let qualifier = format.image_qualifier().ok_or_else(|| needs_fragments(name))?;
    let prefix = stage.prefix.clone();
    let image = name_in_glsl(&prefix, OUTPUT_IMAGES[location]);
    let kind = match format.sampled() {
        Sampled::Int => "i",
        Sampled::Uint => "u",
        _ => "",
    };
    let channels = ty.chars().last().and_then(|last| last.to_digit(10)).unwrap_or(1) as usize;
    // A channel that the output lacks must get what the fragment stage gives it, which for integers is the driver's choice.
    if channels < format.channels() {
        return Err(needs_fragments(name));
    }
    let missing_channels = ", 0".repeat(4 - channels);
    stage.declare(&format!("layout({qualifier}, binding = {binding}) writeonly uniform highp {kind}image2D {image};"));
    stage.declare(&format!(
        "void {image}_store(highp {kind}vec4 texel) {{ imageStore({image}, {prefix}pixel(), texel); }}"
    ));
    stage.after_main(&format!("{image}_store({kind}vec4({name}{missing_channels}));"));
    Ok(())
}
