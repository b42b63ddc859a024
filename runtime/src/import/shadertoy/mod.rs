//! Shadertoy's shaders. `export` reads the site's JSON into a `Toy`, `glsl` wraps each pass's code, and this file makes the chain.

mod export;
mod glsl;
mod mouse;
mod toy;

use glam::Vec4;
use glsl::{MOUSE, Program};
pub use mouse::ShadertoyMouse;
use toy::{Channel, Code, Contents, Toy, ToyPass};

use super::{Origin, pass::ImportedPass};
use crate::{
    chain::{Chain, Feed, Input, PassSize, SizeOf},
    error::Result,
    preset::json::Fault,
    resource::{Format, Sampler2D},
    uniform::{Declaration, Values},
};

/// Makes a chain of a Shadertoy: the text of its Image pass, or the JSON that the site exports.
///
/// In one text, `iChannel0` is the chain's input, and the other channels are values of the chain. In JSON, the chain's
/// input stands in for a video or the webcam, and textures need [`open`](super::open). The mouse is the value `iMouse`.
///
/// ```
/// use uniformly::{Gpu, Sampler2D, Target, import};
///
/// fn draw(gpu: &mut Gpu, target: &Target) -> uniformly::Result<()> {
///     let text = "void mainImage(out vec4 color, vec2 at) { color = vec4(at / iResolution.xy, fract(iTime), 1.0); }";
///     let mut chain = import::shadertoy(text)?;
///     chain.set_time(1.5);
///     chain.draw(gpu, &Sampler2D::default(), target)
/// }
/// ```
///
/// # Errors
///
/// [`Error::Preset`](crate::Error::Preset) names the line of what is malformed or not supported, such as sound, cube
/// maps and the keyboard.
pub fn shadertoy(text: &str) -> Result<Chain> {
    import(&Origin::of_text(text)?)
}

pub(super) fn import(origin: &Origin) -> Result<Chain> {
    let toy = if is_json(&origin.text) { export::read(origin) } else { read_text(origin) };
    make_chain(&toy.map_err(|fault| origin.error(fault))?)
}

/// No GLSL starts with a bracket. An export with something before its bracket must be refused as JSON, and not compiled.
pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) || text.contains("\"renderpass\"")
}

fn read_text(origin: &Origin) -> Result<Toy, Fault> {
    let code = Code::new(origin.glsl_name("Image"), origin.text.clone());
    if !code.has("mainImage") {
        let reason = "there is no function `mainImage`; sound, cube map and VR shaders are not supported";
        return Err(Fault { position: 1, reason: reason.into() });
    }
    let channels = [Contents::Input, Contents::Value, Contents::Value, Contents::Value]
        .map(|contents| Channel { contents, ..Channel::default() });
    Ok(Toy { common: None, passes: vec![ToyPass { code, is_buffer: false, channels }] })
}

fn make_chain(toy: &Toy) -> Result<Chain> {
    let mut chain = Chain::new();
    chain.values_mut().set(MOUSE, Vec4::ZERO);
    let ids = toy.passes.iter().map(|pass| imported_pass(toy, pass)?.add_to(&mut chain)).collect::<Result<Vec<_>>>()?;

    // The main input is only what `bypass` and `mix` show. The pictures that the code reads are all further inputs.
    let mut connections: Vec<_> = ids.iter().map(|&id| (Input::Chain, id, None)).collect();
    for (reader, (pass, &id)) in toy.passes.iter().zip(&ids).enumerate() {
        for (name, channel) in toy.channels_of(pass) {
            match &channel.contents {
                Contents::Empty => {}
                Contents::Input => connections.push((Input::Chain, id, Some(name))),
                &Contents::Buffer(buffer) if buffer < reader => connections.push((ids[buffer].into(), id, Some(name))),
                &Contents::Buffer(buffer) => connections.push((Input::LastFrame(ids[buffer]), id, Some(name))),
                Contents::Picture(file) => chain[id].feed(name, Feed::Picture(file.clone()))?,
                Contents::Value => {
                    chain.values_mut().set(name, Sampler2D::default());
                    chain[id].feed(name, Feed::Value(name.into()))?;
                }
            }
        }
    }
    chain.connect_all(connections)?;
    Ok(chain)
}

/// A pass with its numbers fed, and with its channels declared but not connected.
fn imported_pass<'a>(toy: &Toy, pass: &'a ToyPass) -> Result<ImportedPass<'a>> {
    let Program { source, uniforms } = Program::of(toy, pass);
    let mut values = Values::new().with_optional("source", Sampler2D::default());
    let mut feeds = Vec::new();
    for uniform in uniforms {
        values.declare(uniform.name, Declaration::new(uniform.ty))?;
        feeds.push((uniform.name, uniform.feed));
    }
    for (name, Channel { contents, sampling }) in toy.channels_of(pass) {
        let sampler = Sampler2D::default().with(*sampling);
        // A channel that only `iChannelResolution` mentions may stay unset.
        let must_be_set = !matches!(contents, Contents::Empty) && pass.code.has(name);
        values = if must_be_set { values.with(name, sampler) } else { values.with_optional(name, sampler) };
    }
    Ok(ImportedPass {
        name: &pass.code.name,
        source,
        values,
        feeds,
        size: PassSize::scaled(SizeOf::Target, 1.0),
        format: pass.is_buffer.then_some(Format::Rgba32F),
        is_shown: !pass.is_buffer,
    })
}
