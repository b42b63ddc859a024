//! The Interactive Shader Format, versions 1 and 2.
//!
//! `header` finds the JSON at the top of the file, `inputs` and `passes` read it, `glsl` wraps the stages, and this file
//! makes the chain. Every pass runs the same program, with another `PASSINDEX`.

mod glsl;
mod header;
mod inputs;
mod loose;
mod names;
mod passes;

use std::path::Path;

use glsl::{BUILT_INS, Code, Declared, PASS_INDEX};
use header::Header;
pub(super) use header::has_header;
use inputs::{IsfInput, Picture};
use names::Names;
use passes::Passes;

use super::{Origin, pass::ImportedPass};
use crate::{
    chain::{Chain, Feed, Input, PassSize, SizeOf},
    error::Result,
    preset::{
        MAX_BYTES,
        json::{Fault, Object},
    },
    resource::{Format, Sampler2D},
    source::Source,
    uniform::{Declaration, Reflect, Uniform, Values},
};

/// The names that make a shader a filter or a transition. Its passes then take their sizes from the chain's input.
const FILTERED_IMAGES: [&str; 2] = ["inputImage", "startImage"];

/// The field of a pass's main input, which is only what `bypass` and `mix` show.
const MAIN_FIELD: &str = "isf_input";

/// About what a preset takes to declare one uniform of one pass, and to feed it.
const BYTES_OF_UNIFORM: usize = 64;

/// Makes a chain of an ISF file. A vertex stage of the same name, and the pictures that it imports, are found beside it.
///
/// The chain's input is `inputImage`, or `startImage`, or else the first image. Every other input is one of the chain's
/// [values](Chain::values), with its default, its range and its label.
///
/// ```
/// use uniformly::{Gpu, Reflect, Sampler2D, Target, import};
///
/// fn draw(gpu: &mut Gpu, photo: &Sampler2D, target: &Target) -> uniformly::Result<()> {
///     let mut chain = import::isf("glitch.fs")?;
///     chain.values_mut().set_by_name("amount", 0.25.into())?;
///     chain.set_time(1.5);
///     chain.draw(gpu, photo, target)
/// }
/// ```
///
/// # Errors
///
/// [`Error::Preset`](crate::Error::Preset) names the line of what is malformed or not supported, such as audio, and
/// [`Error::File`](crate::Error::File) a file that cannot be read as text.
pub fn isf(path: impl AsRef<Path>) -> Result<Chain> {
    import(&Origin::of_file(path.as_ref())?)
}

pub(super) fn import(origin: &Origin) -> Result<Chain> {
    let vertex = vertex_stage_beside(origin)?;
    let isf = Isf::read(origin, vertex.as_ref()).map_err(|fault| origin.error(fault))?;
    isf.make_chain()
}

fn vertex_stage_beside(origin: &Origin) -> Result<Option<Origin>> {
    let Some(path) = &origin.path else { return Ok(None) };
    let beside = ["vs", "vert"].map(|extension| path.with_extension(extension));
    let Some(name) = beside.iter().find(|other| *other != path && other.exists()).and_then(|other| other.file_name())
    else {
        return Ok(None);
    };
    Origin::of_file(&origin.locate(&name.to_string_lossy())?).map(Some)
}

/// All that a file states. Of its samplers and built-in uniforms, only those that the code mentions are kept.
struct Isf {
    name: String,
    source: Source,
    /// The chain's values: every input but the main image.
    values: Values,
    inputs: Vec<IsfInput>,
    main_image: Option<String>,
    pictures: Vec<Picture>,
    passes: Passes,
    /// The size of each pass.
    sizes: Vec<PassSize>,
    code: Code,
}

impl Isf {
    fn read(origin: &Origin, vertex: Option<&Origin>) -> Result<Self, Fault> {
        let Header { json, glsl } = Header::read(&origin.text)?;
        let header = Object::of(&json, "the header")?;
        header::check_version(header)?;
        let code = Code::new(origin, &glsl, vertex);
        let mut names = Names::default();
        let mut inputs = inputs::read_inputs(header, &mut names)?;
        let pictures = inputs::read_pictures(header, origin, &code, &mut names)?;
        let passes = Passes::read(header, &mut names)?;

        let images = || inputs.iter().filter(|input| input.is_image());
        let filtered = FILTERED_IMAGES.iter().find_map(|name| images().find(|input| input.name == *name));
        let base = if filtered.is_some() { SizeOf::Input } else { SizeOf::Target };
        let main_image = filtered.or(images().next()).map(|input| input.name.clone());
        let values = inputs::values_of(inputs.iter().filter(|input| Some(&input.name) != main_image.as_ref()))?;
        let sizes = passes.sizes(base, &values)?;

        inputs.retain(|input| code.mentions_input(&input.name));
        let buffers = passes.buffers.iter().filter(|buffer| code.mentions_input(&buffer.name));
        let sampler = |name, line| Declared { name, ty: Sampler2D::TYPE, line };
        let declared: Vec<_> =
            (inputs.iter().map(|input| Declared { name: &input.name, ty: input.ty, line: input.line }))
                .chain(pictures.iter().map(|picture| sampler(&picture.name, picture.line)))
                .chain(buffers.map(|buffer| sampler(&buffer.name, buffer.line)))
                .collect();
        // Each pass holds the GLSL and all its uniforms, in a chain as in its preset.
        let bytes =
            origin.text.len() + vertex.map_or(0, |vertex| vertex.text.len()) + declared.len() * BYTES_OF_UNIFORM;
        if bytes.saturating_mul(sizes.len()) > MAX_BYTES {
            let (count, limit) = (sizes.len(), MAX_BYTES >> 20);
            return Err(
                json.fault(format!("{count} passes of {bytes} bytes each are more than a preset's {limit} MiB"))
            );
        }
        let source = code.source(&declared);
        Ok(Self { name: origin.glsl_name("ISF"), source, values, inputs, main_image, pictures, passes, sizes, code })
    }

    fn make_chain(&self) -> Result<Chain> {
        let mut chain = Chain::new();
        chain.values_mut().clone_from(&self.values);
        let ids =
            (0..self.sizes.len()).map(|index| self.pass(index)?.add_to(&mut chain)).collect::<Result<Vec<_>>>()?;

        let main_image = self.main_image.as_deref().filter(|name| self.code.mentions_input(name));
        let mut connections = Vec::new();
        for (reader, &id) in ids.iter().enumerate() {
            connections.push((Input::Chain, id, None));
            connections.extend(main_image.map(|name| (Input::Chain, id, Some(name))));
            for buffer in self.passes.buffers.iter().filter(|buffer| self.code.mentions_input(&buffer.name)) {
                connections.extend(buffer.input_for(reader, &ids).map(|input| (input, id, Some(&*buffer.name))));
            }
        }
        chain.connect_all(connections)?;
        Ok(chain)
    }

    /// A pass with its numbers and its further images fed, and with its buffers declared but not connected.
    fn pass(&self, index: usize) -> Result<ImportedPass<'_>> {
        let mut values = Values::new().with_optional(MAIN_FIELD, Sampler2D::default()).with(PASS_INDEX, index as i32);
        let mut feeds = Vec::new();
        for built_in in BUILT_INS.iter().filter(|built_in| self.code.needs(built_in)) {
            values.declare(built_in.name, Declaration::new(built_in.ty))?;
            feeds.push((built_in.name, built_in.feed.clone()));
        }
        for input in &self.inputs {
            values.declare(&input.name, input.declaration.clone())?;
            values.set_by_name(&input.name, input.default.clone())?;
            if Some(&input.name) != self.main_image.as_ref() {
                feeds.push((&input.name, input.feed.clone()));
            }
        }
        for picture in &self.pictures {
            values.set(&picture.name, Sampler2D::default());
            feeds.push((&picture.name, Feed::Picture(picture.file.clone())));
        }
        // A buffer that is not persistent has no picture until a pass has drawn it.
        for buffer in self.passes.buffers.iter().filter(|buffer| self.code.mentions_input(&buffer.name)) {
            values = values.with_optional(&buffer.name, Sampler2D::default());
        }

        let target = self.passes.target_of(index);
        let is_last = index + 1 == self.sizes.len();
        Ok(ImportedPass {
            name: target.filter(|_| !is_last).map_or(&self.name, |buffer| &buffer.name),
            source: self.source.clone(),
            values,
            feeds,
            size: self.sizes[index].clone(),
            // Shaders rely on an ordinary buffer's clamping their colours to 0..1.
            format: target.map(|buffer| if buffer.is_float { Format::Rgba32F } else { Format::Rgba8 }),
            is_shown: is_last,
        })
    }
}
