//! Targets: what a pass draws to.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::{Attachments, Context, Gpu, Texture, texture::check_size};
use crate::{
    backend::{
        Framebuffer, HostState, Load, PassDescriptor, RenderArea, Rows, TargetDescriptor, TextureView, Viewport,
    },
    error::Result,
    resource::{Dimension, Format, Handle, Meaning, Role, Sampler2D, Sampling, TargetId, TextureRecord, clamp_depth},
};

/// What a window does with the colours that a shader writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Stores them as they are.
    Plain,
    /// Takes them as linear, and encodes them. The window must have been made with an sRGB surface.
    Srgb,
}

/// A handle to something that can be drawn to: textures, or the window. Clones share it.
///
/// A size of zero is allowed, as a minimised window has it: nothing is drawn, and nothing fails.
#[derive(Clone, Debug)]
pub struct Target {
    surface: Surface,
    /// The rectangle that [`Target::region`] keeps to. Without one, the whole surface is drawn.
    region: Option<Viewport>,
    rows: Rows,
}

#[derive(Clone, Debug)]
enum Surface {
    Textures(Arc<AttachedTextures>),
    /// A framebuffer of the host's, whose textures we do not know. Without a handle, it is the window.
    Host {
        handle: Option<Arc<Handle<TargetId>>>,
        size: UVec2,
        format: Format,
    },
}

#[derive(Debug)]
struct AttachedTextures {
    // This field is first, so that the target is freed before its textures.
    handle: Handle<TargetId>,
    /// The colour outputs, and then the depth buffer. There is at least one.
    textures: Vec<Texture>,
}

impl Target {
    /// A target with one colour output, filled with zeros.
    pub fn new(gpu: &mut Gpu, size: UVec2, format: Format) -> Result<Self> {
        Self::with(gpu, size, Attachments { colors: &[format], ..Attachments::default() })
    }

    /// A target with any outputs, filled with zeros, and a depth buffer, filled with 1.
    pub fn with(gpu: &mut Gpu, size: UVec2, attachments: Attachments) -> Result<Self> {
        let Attachments { colors, depth, samples } = attachments;
        gpu.run(HostState::Restore, |context| {
            attachments.check(&*context.backend)?;
            let role = if samples > 1 { Role::ResolveTarget } else { Role::Attachment };
            let textures = colors.iter().chain(&depth).map(|&format| Texture::create(context, format, role));
            let textures = textures.collect::<Result<_>>()?;
            let target = Self::of_textures(context, textures, samples, Rows::BottomFirst)?;
            target.allocate(context, size)?;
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
        let resized = if let Surface::Host { size: host_size, .. } = &mut self.surface {
            *host_size = size;
            Ok(())
        } else {
            gpu.run(HostState::Restore, |context| self.allocate(context, size))
        };
        // This fails only on a context that is lost or is not the target's, and there the target is not bound.
        _ = gpu.run(HostState::Overwrite, |context| {
            let framebuffer = self.framebuffer(context)?;
            context.backend.follow_resize(framebuffer, self.whole_size());
            Ok(())
        });
        resized
    }

    /// Fills every colour output with `color`, and the depth buffer with `depth`, which is clamped to 0 to 1.
    pub fn clear(&self, gpu: &mut Gpu, color: Vec4, depth: f32) -> Result<()> {
        self.clear_region(gpu, color, Load::Clear(clamp_depth(depth)))
    }

    /// Fills every colour output with `color`, and leaves the depth buffer alone.
    pub fn clear_color(&self, gpu: &mut Gpu, color: Vec4) -> Result<()> {
        self.clear_region(gpu, color, Load::Keep)
    }

    /// Sends your own draws here. On OpenGL it sets the framebuffer, the viewport and sRGB encoding, and leaves them set.
    pub fn bind(&self, gpu: &mut Gpu) -> Result<()> {
        gpu.run(HostState::Overwrite, |context| {
            let area = self.lend_to_host(context)?;
            context.backend.set_host_area(area)
        })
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
            Surface::Textures(attached) => attached.textures[0].format(),
            Surface::Host { format, .. } => *format,
        }
    }

    /// What the numbers of the first output stand for. See [`Texture::meaning`].
    pub fn meaning(&self) -> Meaning {
        match &self.surface {
            Surface::Textures(attached) => attached.textures[0].meaning(),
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
        self.handle().is_none_or(|handle| gpu.owns(handle))
    }

    /// The meaning that a filter must write here for a result of the meaning `result`.
    pub(crate) fn meaning_for(&self, result: Meaning) -> Meaning {
        let declared = self.textures().first().and_then(|texture| texture.record().declared_meaning());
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
            texture.record().note_meaning(meaning);
        }
    }

    /// A target of these textures: the colour outputs, and then any depth buffer.
    pub(crate) fn of_textures(context: &mut Context, textures: Vec<Texture>, samples: u32, rows: Rows) -> Result<Self> {
        let formats: Vec<_> = textures.iter().map(Texture::format).collect();
        let depth = formats.last().copied().filter(|format| format.is_depth());
        let color_count = formats.len() - usize::from(depth.is_some());
        Attachments { colors: &formats[..color_count], depth, samples }.check(&*context.backend)?;

        let views = textures.iter().map(|texture| Ok(TextureView::whole(texture.id_in(context)?)));
        let views = views.collect::<Result<Vec<_>>>()?;
        let descriptor =
            TargetDescriptor { colors: &views[..color_count], depth: views.get(color_count).copied(), samples };
        let id = context.backend.create_target(descriptor)?;
        Ok(Self::whole(Surface::Textures(Arc::new(AttachedTextures { handle: context.own(id), textures })), rows))
    }

    pub(crate) fn of_host_framebuffer(handle: Handle<TargetId>, size: UVec2, format: Format, rows: Rows) -> Self {
        Self::whole(Surface::Host { handle: Some(Arc::new(handle)), size, format }, rows)
    }

    /// The area for the host to draw to, which it may do at any time from now on.
    pub(crate) fn lend_to_host(&self, context: &Context) -> Result<RenderArea> {
        let area = self.area_to_write(context, true)?;
        for texture in self.textures() {
            texture.record().expose();
        }
        Ok(area)
    }

    /// The area for a pass that is about to run. Every pass gets it here, so this is where the textures get a new version.
    pub(crate) fn area_to_write(&self, context: &Context, writes_depth: bool) -> Result<RenderArea> {
        let area = self.render_area(context)?;
        for texture in self.textures().iter().filter(|texture| writes_depth || !texture.format().is_depth()) {
            texture.record().note_write();
        }
        Ok(area)
    }

    pub(super) fn render_area(&self, context: &Context) -> Result<RenderArea> {
        let has_srgb_texture = self.textures().iter().any(|texture| texture.format() == Format::Srgba8);
        Ok(RenderArea {
            framebuffer: self.framebuffer(context)?,
            size: self.whole_size(),
            region: self.region,
            rows: self.rows,
            encodes_srgb: has_srgb_texture || self.format() == Format::Srgba8,
        })
    }

    /// The format of each colour output.
    pub(crate) fn color_formats(&self) -> impl Iterator<Item = Format> {
        let later = self.textures().iter().skip(1).map(Texture::format);
        std::iter::once(self.format()).chain(later).filter(|format| !format.is_depth())
    }

    pub(crate) fn depth_format(&self) -> Option<Format> {
        self.depth().map(Texture::format)
    }

    /// Whether it is made of textures, and is not the window or a framebuffer of the host's.
    pub(crate) fn has_known_attachments(&self) -> bool {
        !matches!(self.surface, Surface::Host { .. })
    }

    /// See [`RenderArea::flip_height`].
    pub(crate) fn flip_height(&self) -> Option<u32> {
        (self.rows == Rows::TopFirst).then(|| self.whole_size().y)
    }

    /// Whether a draw to this target writes that texture.
    pub(crate) fn draws_to(&self, record: &Arc<TextureRecord>) -> bool {
        self.textures().iter().any(|texture| Arc::ptr_eq(texture.record(), record))
    }

    /// The colour outputs, and then the depth buffer. The window and a borrowed framebuffer have none that we know.
    pub(super) fn textures(&self) -> &[Texture] {
        match &self.surface {
            Surface::Textures(attached) => &attached.textures,
            Surface::Host { .. } => &[],
        }
    }

    fn whole(surface: Surface, rows: Rows) -> Self {
        Self { surface, region: None, rows }
    }

    fn handle(&self) -> Option<&Handle<TargetId>> {
        match &self.surface {
            Surface::Textures(attached) => Some(&attached.handle),
            Surface::Host { handle, .. } => handle.as_deref(),
        }
    }

    fn framebuffer(&self, context: &Context) -> Result<Framebuffer> {
        match self.handle() {
            Some(handle) => Ok(Framebuffer::Target(context.id_of(handle, "the target")?)),
            None => Ok(Framebuffer::Window),
        }
    }

    fn whole_size(&self) -> UVec2 {
        match &self.surface {
            Surface::Textures(attached) => attached.textures[0].size(),
            Surface::Host { size, .. } => *size,
        }
    }

    fn clear_region(&self, gpu: &mut Gpu, color: Vec4, depth: Load<f32>) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            let area = self.area_to_write(context, true)?;
            if area.viewport().is_empty() {
                return Ok(());
            }
            context.backend.run_pass(&clearing_pass(area, color, depth))
        })
    }

    /// Gives the textures this size, and fills them as a new target's.
    fn allocate(&self, context: &mut Context, size: UVec2) -> Result<()> {
        check_size(context.backend.limits(), Dimension::D2, size.extend(1))?;
        // Neither API allows an empty attachment, so a target of size zero stores one pixel.
        let stored_size = size.max(UVec2::ONE);
        let area = RenderArea { size: stored_size, region: None, ..self.area_to_write(context, true)? };
        let Framebuffer::Target(id) = area.framebuffer else { return Ok(()) };
        if let Err(failure) = context.backend.resize_target(id, stored_size) {
            if failure.has_lost_texels {
                self.note_size(UVec2::ZERO);
            }
            return Err(failure.error);
        }
        self.note_size(size);
        context.backend.run_pass(&clearing_pass(area, Vec4::ZERO, Load::Clear(1.0)))
    }

    fn note_size(&self, size: UVec2) {
        for texture in self.textures() {
            texture.record().set_size(size.extend(1));
        }
    }
}

fn clearing_pass(area: RenderArea, color: Vec4, depth: Load<f32>) -> PassDescriptor<'static> {
    let mut pass = PassDescriptor::new("clear", area);
    for output in &mut pass.colors {
        output.load = Load::Clear(color);
    }
    pass.depth.load = depth;
    pass
}
