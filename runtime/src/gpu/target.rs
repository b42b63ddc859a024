//! Targets: what a pass draws to.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::{
    Context, Gpu, Texture,
    texture::{check_size, clamp_depth, to_floats},
};
use crate::{
    backend::{Access, Canvas, Readable, Rows, Viewport},
    error::{Error, Result},
    resource::{Dimension, Format, Handle, Image, Meaning, Object, Role, Sampled, Sampler2D, Sampling},
    sync::lock,
};

/// What a window does with the colours that a shader writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Stores them as they are.
    Plain,
    /// Takes them as linear, and encodes them. The window must have been made with an sRGB surface.
    Srgb,
}

/// The parts of a [`Target`].
#[derive(Clone, Copy, Debug)]
pub struct Attachments<'a> {
    /// The format of each `layout(location = i) out`.
    pub colors: &'a [Format],
    /// The format of the depth buffer, if it has one.
    pub depth: Option<Format>,
    /// Samples a pixel. With more than 1, they are resolved for you whenever the target is sampled or read.
    pub samples: u32,
}

impl Default for Attachments<'_> {
    fn default() -> Self {
        Self { colors: &[], depth: None, samples: 1 }
    }
}

/// A handle to something that can be drawn to: textures, or the window. Clones share it.
///
/// A size of zero is allowed, as a minimised window has it: nothing is drawn, and nothing fails.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) surface: Surface,
    region: Option<Viewport>,
    rows: Rows,
}

#[derive(Clone, Debug)]
pub(crate) enum Surface {
    Own(Arc<Own>),
    /// Without a handle it is the window.
    Host {
        handle: Option<Arc<Handle>>,
        size: UVec2,
        format: Format,
    },
}

#[derive(Debug)]
pub(crate) struct Own {
    // First, so that it is freed before its textures.
    pub handle: Handle,
    /// The colour outputs, then the depth. Never empty.
    pub textures: Vec<Texture>,
}

impl Target {
    /// A target with one colour output, filled with zeros.
    pub fn new(gpu: &mut Gpu, size: UVec2, format: Format) -> Result<Self> {
        Self::with(gpu, size, Attachments { colors: &[format], ..Attachments::default() })
    }

    /// A target with any outputs, filled with zeros, and a depth buffer, filled with 1.
    pub fn with(gpu: &mut Gpu, size: UVec2, attachments: Attachments) -> Result<Self> {
        let Attachments { colors, depth, samples } = attachments;
        gpu.scope(|gpu| {
            let own = gpu.run(Access::Borrow, |context| {
                check_attachments(context, attachments)?;
                let role = if samples > 1 { Role::Resolved } else { Role::Attached };
                let textures = colors.iter().chain(&depth).map(|&format| Texture::create(context, format, role));
                let textures = textures.collect::<Result<Vec<_>>>()?;
                let ids: Vec<_> =
                    textures.iter().filter_map(|texture| texture.image.handle.id_in(&context.owner)).collect();
                let id =
                    context.backend.create_target(&ids[..colors.len()], ids.get(colors.len()).copied(), samples)?;
                Ok(Own { handle: context.handle(Object::Target(id)), textures })
            })?;
            let target = Self::whole(Surface::Own(Arc::new(own)), Rows::BottomFirst);
            target.allocate(gpu, size)?;
            Ok(target)
        })
    }

    /// The screen. It holds no GPU object, so make one whenever you like.
    pub fn window(size: UVec2, encoding: Encoding) -> Self {
        let format = if encoding == Encoding::Srgb { Format::Srgba8 } else { Format::Rgba8 };
        Self::whole(Surface::Host { handle: None, size, format }, Rows::BottomFirst)
    }

    /// The same target, with drawing, clearing and reading kept to a rectangle: one half of a split screen, say.
    pub fn region(&self, origin: UVec2, size: UVec2) -> Self {
        let inner = Viewport { origin, size };
        Self { region: Some(self.region.map_or(inner, |outer| outer.crop(inner))), ..self.clone() }
    }

    /// Gives the whole target another size, and fills it as a new one. The same size changes nothing.
    ///
    /// Its samplers follow, and so do your draws if it is bound. If OpenGL runs out of memory, the size is zero until a resize succeeds.
    pub fn resize(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<()> {
        if self.whole_size() == size {
            return Ok(());
        }
        let mut resized = Ok(());
        match &mut self.surface {
            Surface::Host { size: own, .. } => *own = size,
            Surface::Own(_) => resized = self.allocate(gpu, size),
        }
        // This fails only on a context that is lost or is not the target's, where the target is not bound.
        _ = gpu.run(Access::Leave, |context| {
            let target = self.handle().map(|handle| context.id(handle, "the target")).transpose()?;
            context.backend.follow_resize(target, self.whole_size());
            Ok(())
        });
        resized
    }

    /// Fills every colour output with `color`, and the depth buffer with `depth`, which is clamped to 0 to 1.
    pub fn clear(&self, gpu: &mut Gpu, color: Vec4, depth: f32) -> Result<()> {
        self.fill(gpu, color, Some(clamp_depth(depth)))
    }

    /// Fills every colour output with `color`, and leaves the depth buffer alone.
    pub fn clear_color(&self, gpu: &mut Gpu, color: Vec4) -> Result<()> {
        self.fill(gpu, color, None)
    }

    fn fill(&self, gpu: &mut Gpu, color: Vec4, depth: Option<f32>) -> Result<()> {
        gpu.run(Access::Borrow, |context| {
            let canvas = self.canvas(context)?;
            if canvas.viewport.is_empty() { Ok(()) } else { context.backend.clear(canvas, color, depth) }
        })
    }

    /// Sends your own draws here. On OpenGL it sets the framebuffer, the viewport and sRGB encoding, and leaves them set.
    pub fn bind(&self, gpu: &mut Gpu) -> Result<()> {
        gpu.run(Access::Leave, |context| {
            let canvas = self.canvas(context)?;
            self.expose();
            context.backend.hand_over(canvas)
        })
    }

    /// The pixels of the first output as they are stored, bottom row first. See [`Texture::read`].
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        match &self.surface {
            Surface::Own(own) => own.textures[0].read_area(gpu, self.viewport()),
            Surface::Host { format, .. } => gpu.run(Access::Borrow, |context| {
                let canvas = self.canvas(context)?;
                let mut texels = context.read(Readable::Host(canvas.target), *format, canvas.viewport)?;
                if canvas.flip.is_some() {
                    // Reversing the whole, and then each row, turns it over without a second buffer.
                    texels.reverse();
                    texels.chunks_mut(canvas.viewport.size.x.max(1) as usize).for_each(<[Vec4]>::reverse);
                }
                Ok(to_floats(texels, *format))
            }),
        }
    }

    /// The size of the part that is drawn.
    pub fn size(&self) -> UVec2 {
        self.viewport().size
    }

    /// The part that is drawn.
    pub fn viewport(&self) -> Viewport {
        let whole = Viewport::whole(self.whole_size());
        self.region.map_or(whole, |region| whole.crop(region))
    }

    /// The format of the first output.
    pub fn format(&self) -> Format {
        match &self.surface {
            Surface::Own(own) => own.textures[0].format(),
            Surface::Host { format, .. } => *format,
        }
    }

    /// What the numbers of the first output stand for. See [`Texture::meaning`].
    pub fn meaning(&self) -> Meaning {
        match &self.surface {
            Surface::Own(own) => own.textures[0].meaning(),
            Surface::Host { format: Format::Srgba8, .. } => Meaning::Linear,
            Surface::Host { .. } => Meaning::Unknown,
        }
    }

    /// The texture of a colour output.
    pub fn output(&self, index: usize) -> Option<&Texture> {
        self.textures().get(index).filter(|texture| !texture.format().is_depth())
    }

    /// The texture of the depth buffer.
    pub fn depth(&self) -> Option<&Texture> {
        self.textures().last().filter(|texture| texture.format().is_depth())
    }

    /// A sampler of the whole first output, or of the depth if that is all there is. A window gives an unset one.
    pub fn sampler(&self) -> Sampler2D {
        self.textures().first().map(Texture::sampler).unwrap_or_default()
    }

    /// [`sampler`](Self::sampler), reading as you choose.
    pub fn sampler_with(&self, sampling: Sampling) -> Sampler2D {
        self.sampler().with(sampling)
    }

    /// A sampler of a colour output; unset if there is no such output.
    pub fn output_sampler(&self, index: usize) -> Sampler2D {
        self.output(index).map(Texture::sampler).unwrap_or_default()
    }

    /// A sampler of the depth buffer; unset if there is none.
    pub fn depth_sampler(&self) -> Sampler2D {
        self.depth().map(Texture::sampler).unwrap_or_default()
    }

    /// Whether it can be used with this context. After a loss, or on another context, it must be made again.
    pub fn belongs_to(&self, gpu: &Gpu) -> bool {
        gpu.context().is_ok_and(|context| self.handle().is_none_or(|handle| handle.id_in(&context.owner).is_some()))
    }

    /// The meaning that a filter must write here for a result of the meaning `result`.
    pub(crate) fn meaning_for(&self, result: Meaning) -> Meaning {
        let declared = self.textures().first().and_then(|texture| texture.image.meaning.declared());
        let is_part = self.size() != self.whole_size();
        match declared {
            _ if !result.is_known() => result,
            _ if self.format() == Format::Srgba8 => Meaning::Linear,
            Some(Meaning::Unknown) => result,
            Some(declared) => declared,
            // Bytes are too coarse for linear light, and a window shows them as encoded colour.
            None if self.format().is_normalized_bytes() => Meaning::Encoded,
            // The rest of the texture keeps its numbers, and all of it has one meaning.
            None if is_part && self.meaning().is_known() => self.meaning(),
            None => result,
        }
    }

    /// Notes what a filter has just written to the first output.
    pub(crate) fn note_meaning(&self, meaning: Meaning) {
        if let Some(texture) = self.output(0) {
            texture.image.meaning.note(meaning);
        }
    }

    /// Notes that from now on the host may draw to the textures at any time.
    pub(crate) fn expose(&self) {
        self.textures().iter().for_each(|texture| texture.image.content.expose());
    }

    /// Whatever draws gets its canvas here, so this is where the textures count as changed.
    pub(crate) fn canvas(&self, context: &Context) -> Result<Canvas> {
        self.textures().iter().for_each(|texture| texture.image.note_write());
        let target = self.handle().map(|handle| context.id(handle, "the target")).transpose()?;
        let srgb =
            self.format() == Format::Srgba8 || self.textures().iter().any(|texture| texture.format() == Format::Srgba8);
        let canvas = Canvas { target, viewport: self.viewport(), region: self.region, flip: self.flip(), srgb };
        Ok(canvas.resized(self.whole_size()))
    }

    pub(crate) fn flip(&self) -> Option<u32> {
        (self.rows == Rows::TopFirst).then(|| self.whole_size().y)
    }

    pub(crate) fn whole(surface: Surface, rows: Rows) -> Self {
        Self { surface, region: None, rows }
    }

    pub(crate) fn holds(&self, image: &Arc<Image>) -> bool {
        self.textures().iter().any(|texture| Arc::ptr_eq(&texture.image, image))
    }

    fn handle(&self) -> Option<&Handle> {
        match &self.surface {
            Surface::Own(own) => Some(&own.handle),
            Surface::Host { handle, .. } => handle.as_deref(),
        }
    }

    fn textures(&self) -> &[Texture] {
        if let Surface::Own(own) = &self.surface { &own.textures } else { &[] }
    }

    fn whole_size(&self) -> UVec2 {
        match &self.surface {
            Surface::Own(own) => own.textures[0].size(),
            Surface::Host { size, .. } => *size,
        }
    }

    fn allocate(&self, gpu: &mut Gpu, size: UVec2) -> Result<()> {
        gpu.run(Access::Borrow, |context| {
            check_size(context.backend.limits(), Dimension::D2, size.extend(1))?;
            let stored = size.max(UVec2::ONE);
            let canvas = Canvas { viewport: Viewport::whole(stored), ..self.canvas(context)? };
            let resized = canvas.target.map_or(Ok(()), |id| context.backend.resize_target(id, stored.extend(1)));
            // An OpenGL driver that ran out of memory has dropped the old texels too.
            let size = match resized {
                Ok(()) => size,
                Err(Error::Driver(_)) if !context.backend.resizes_all_or_nothing() => UVec2::ZERO,
                Err(_) => return resized,
            };
            self.textures().iter().for_each(|texture| *lock(&texture.image.size) = size.extend(1));
            resized.and_then(|()| context.backend.clear(canvas, Vec4::ZERO, Some(1.0)))
        })
    }
}

pub(crate) fn check_attachments(context: &Context, Attachments { colors, depth, samples }: Attachments) -> Result<()> {
    let backend = &context.backend;
    Error::check_limit("the number of a target's outputs", colors.len(), backend.limits().outputs)?;
    Error::check_limit("the number of a target's samples", samples as usize, backend.limits().samples.max(1))?;
    let misplaced =
        colors.iter().find(|format| format.is_depth()).or(depth.as_ref().filter(|format| !format.is_depth()));
    let fault = if let Some(format) = misplaced {
        format!("{format:?} is in the wrong place: `colors` takes colour formats, and `depth` a depth format")
    } else if colors.is_empty() && depth.is_none() {
        "a target needs a colour output or a depth buffer".into()
    } else if samples > 1 && colors.iter().any(|format| format.sampled() != Sampled::Float) {
        "an integer output cannot have several samples".into()
    } else if let Some(format) = colors.iter().find(|&&format| !backend.can_draw_to(format)) {
        return Err(Error::Driver(format!("{} cannot draw to {format:?}", backend.name())));
    } else {
        return Ok(());
    };
    Err(Error::Usage(fault))
}
