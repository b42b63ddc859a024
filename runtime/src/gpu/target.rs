//! Targets: what a pass draws to.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::{
    Attachments, Context, Gpu, Texture, TextureView,
    attachments::{check_sizes, check_views},
    texture::check_size,
};
use crate::{
    backend::{Framebuffer, HostState, Load, OutputMask, PassDescriptor, RenderArea, Rows, TargetDescriptor, Viewport},
    error::{Error, Result},
    resource::{
        Dimension, Format, Handle, Levels, Meaning, Role, Sampler2D, Sampling, TargetId, TextureDescriptor,
        TextureRecord, clamp_depth,
    },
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
///
/// ```
/// use uniformly::{Format, Gl, Target, glam::{Vec4, uvec2}};
///
/// let mut gl = Gl::headless()?;
/// let target = Target::new(&mut gl, uvec2(2, 1), Format::Rgba8)?;
/// target.clear(&mut gl, Vec4::W, 1.0)?;
/// target.region(uvec2(1, 0), uvec2(1, 1)).clear(&mut gl, Vec4::ONE, 1.0)?;
/// assert_eq!(target.read(&mut gl)?, [Vec4::W, Vec4::ONE]);
/// # Ok::<(), uniformly::Error>(())
/// ```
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
    views: Vec<TextureView>,
    /// The texture of each view, where that is a 2D one.
    textures: Vec<Option<Texture>>,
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
            let mut views = Vec::new();
            for &format in colors.iter().chain(&depth) {
                let plain = TextureDescriptor::new(Dimension::D2, format);
                let descriptor = TextureDescriptor { samples: samples.max(1), is_attachment: true, ..plain };
                views.push(Texture::create(context, descriptor, role)?.view());
            }
            let target = Self::of_views(context, views, Rows::BottomFirst)?;
            target.allocate(context, size, |_| true)?;
            Ok(target)
        })
    }

    /// A target that draws to these views: one for each `layout(location = i) out`, and perhaps a depth buffer.
    ///
    /// No texel changes, and other targets may draw to the same views. A view of all layers of an array, a cube map or a
    /// volume makes the target *layered*: a geometry stage then chooses the layer, with `gl_Layer`.
    ///
    /// # Errors
    ///
    /// The views must each be of one level, and agree in size, in samples, and in being layered.
    pub fn over(gpu: &mut Gpu, colors: &[TextureView], depth: Option<TextureView>) -> Result<Self> {
        gpu.run(HostState::Restore, |context| {
            check_views(colors, depth.as_ref(), &*context.backend)?;
            let views: Vec<_> = colors.iter().cloned().chain(depth).collect();
            if views.iter().any(|view| view.record().role == Role::MirroredCopy) {
                let fault = "a borrowed texture whose top row is first cannot be drawn to; borrow it as a target";
                return Err(Error::Usage(fault.into()));
            }
            Self::of_views(context, views, Rows::BottomFirst)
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
    /// Only whole 2D textures of one level can be resized. One that another target has already given this size is left alone.
    ///
    /// Its samplers follow, and so do your draws if it is bound. If OpenGL runs out of memory, the size is zero until a resize succeeds.
    pub fn resize(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<()> {
        let has_other_size = |view: &TextureView| view.size() != size;
        if self.whole_size() == size && !self.views().iter().any(has_other_size) {
            return Ok(());
        }
        let resized = if let Surface::Host { size: host_size, .. } = &mut self.surface {
            *host_size = size;
            Ok(())
        } else {
            gpu.run(HostState::Restore, |context| self.allocate(context, size, has_other_size))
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
        self.clear_region(gpu, |_| true, color, Load::Clear(clamp_depth(depth)))
    }

    /// Fills every colour output with `color`, and leaves the depth buffer alone.
    pub fn clear_color(&self, gpu: &mut Gpu, color: Vec4) -> Result<()> {
        self.clear_region(gpu, |_| true, color, Load::Keep)
    }

    /// Fills one colour output with `color`, and leaves all else alone.
    pub fn clear_output(&self, gpu: &mut Gpu, index: usize, color: Vec4) -> Result<()> {
        let count = self.color_formats().count();
        if index >= count {
            return Err(Error::Usage(format!("the target has no output {index}, but only the outputs 0..{count}")));
        }
        self.clear_region(gpu, |output| output == index, color, Load::Keep)
    }

    /// Fills the depth buffer with `depth`, which is clamped to 0 to 1, and any stencil with 0. It leaves the colours alone.
    pub fn clear_depth(&self, gpu: &mut Gpu, depth: f32) -> Result<()> {
        if self.depth_view().is_none() && !self.views().is_empty() {
            return Err(Error::Usage("the target has no depth buffer to clear".into()));
        }
        self.clear_region(gpu, |_| false, Vec4::ZERO, Load::Clear(clamp_depth(depth)))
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
            Surface::Textures(attached) => attached.views[0].format(),
            Surface::Host { format, .. } => *format,
        }
    }

    /// What the numbers of the first output stand for. See [`Texture::meaning`].
    pub fn meaning(&self) -> Meaning {
        match &self.surface {
            Surface::Textures(attached) => attached.views[0].record().meaning(),
            Surface::Host { format, .. } if format.is_srgb() => Meaning::Linear,
            Surface::Host { .. } => Meaning::Unknown,
        }
    }

    /// The texture of a colour output, if that is a 2D one.
    pub fn output(&self, index: usize) -> Option<&Texture> {
        self.textures().get(index)?.as_ref().filter(|texture| !texture.format().is_depth())
    }

    /// The texture of the depth buffer, if that is a 2D one.
    pub fn depth(&self) -> Option<&Texture> {
        self.textures().last()?.as_ref().filter(|texture| texture.format().is_depth())
    }

    /// The view that a colour output draws to.
    pub fn output_view(&self, index: usize) -> Option<&TextureView> {
        self.views().get(index).filter(|view| !view.format().is_depth())
    }

    /// The view that is the depth buffer. Another target can share it, through [`over`](Self::over).
    pub fn depth_view(&self) -> Option<&TextureView> {
        self.views().last().filter(|view| view.format().is_depth())
    }

    /// A sampler of the whole first output, or of the depth if that is all there is. A window gives an unset one.
    pub fn sampler(&self) -> Sampler2D {
        self.views().first().map(TextureView::sampler).unwrap_or_default()
    }

    /// [`sampler`](Self::sampler), reading as you choose.
    pub fn sampler_with(&self, sampling: Sampling) -> Sampler2D {
        self.sampler().with(sampling)
    }

    /// A sampler of a colour output; unset if there is no such output.
    pub fn output_sampler(&self, index: usize) -> Sampler2D {
        self.output_view(index).map(TextureView::sampler).unwrap_or_default()
    }

    /// A sampler of the depth buffer; unset if there is none.
    pub fn depth_sampler(&self) -> Sampler2D {
        self.depth_view().map(TextureView::sampler).unwrap_or_default()
    }

    /// Whether it can be used with this context. After a loss, or on another context, it must be made again.
    pub fn belongs_to(&self, gpu: &Gpu) -> bool {
        self.handle().is_none_or(|handle| gpu.owns(handle))
    }

    /// The meaning that a filter must write here for a result of the meaning `result`.
    #[cfg(feature = "chain")]
    pub(crate) fn meaning_for(&self, result: Meaning) -> Meaning {
        self.meaning_for_draw(result, false)
    }

    /// The same for a draw that may leave some of the target's numbers, or blend with them.
    pub(crate) fn meaning_for_draw(&self, result: Meaning, keeps_some: bool) -> Meaning {
        let declared = self.views().first().and_then(|view| view.record().declared_meaning());
        let is_part = keeps_some
            || self.size() != self.whole_size()
            || self.views().first().is_some_and(|view| !view.is_whole_texture());
        match declared {
            _ if !result.is_known() => result,
            _ if self.format().is_srgb() => Meaning::Linear,
            Some(Meaning::Unknown) => result,
            Some(declared) => declared,
            None if self.format().is_for_display() => Meaning::Encoded,
            // The rest of the texture keeps its numbers, and all of it has one meaning.
            None if is_part && self.meaning().is_known() => self.meaning(),
            None => result,
        }
    }

    /// Notes what a filter has just written to the first output.
    pub(crate) fn note_meaning(&self, meaning: Meaning) {
        if let Some(view) = self.output_view(0) {
            view.record().note_meaning(meaning);
        }
    }

    /// A target of the host's images: the colour outputs, and then any depth buffer.
    pub(crate) fn of_borrowed(context: &mut Context, textures: &[Texture], rows: Rows) -> Result<Self> {
        let views: Vec<_> = textures.iter().map(Texture::view).collect();
        let depth = views.last().filter(|view| view.format().is_depth());
        check_views(&views[..views.len() - usize::from(depth.is_some())], depth, &*context.backend)?;
        Self::of_views(context, views, rows)
    }

    /// A target of views that have been checked: the colour outputs, and then any depth buffer.
    fn of_views(context: &mut Context, views: Vec<TextureView>, rows: Rows) -> Result<Self> {
        let parts = views.iter().map(|view| view.subresource(context)).collect::<Result<Vec<_>>>()?;
        let color_count = views.iter().filter(|view| !view.format().is_depth()).count();
        let descriptor = TargetDescriptor { colors: &parts[..color_count], depth: parts.get(color_count).copied() };
        let id = context.backend.create_target(descriptor)?;
        let textures = views.iter().map(|view| Texture::of_record(view.record())).collect();
        Ok(Self::whole(
            Surface::Textures(Arc::new(AttachedTextures { handle: context.own(id), views, textures })),
            rows,
        ))
    }

    pub(crate) fn of_host_framebuffer(handle: Handle<TargetId>, size: UVec2, format: Format, rows: Rows) -> Self {
        Self::whole(Surface::Host { handle: Some(Arc::new(handle)), size, format }, rows)
    }

    /// The area for the host to draw to, which it may do at any time from now on.
    pub(crate) fn lend_to_host(&self, context: &Context) -> Result<RenderArea> {
        let area = self.area_to_write(context, true)?;
        for view in self.views() {
            view.record().expose();
        }
        Ok(area)
    }

    /// The area for a pass that is about to run. Every pass gets it here, so this is where the textures get a new version.
    pub(crate) fn area_to_write(&self, context: &Context, writes_depth: bool) -> Result<RenderArea> {
        check_sizes(self.views())?;
        let area = self.render_area(context)?;
        for view in self.views().iter().filter(|view| writes_depth || !view.format().is_depth()) {
            view.record().note_write();
        }
        Ok(area)
    }

    pub(super) fn render_area(&self, context: &Context) -> Result<RenderArea> {
        let has_srgb_texture = self.views().iter().any(|view| view.format().is_srgb());
        Ok(RenderArea {
            framebuffer: self.framebuffer(context)?,
            size: self.whole_size(),
            region: self.region,
            rows: self.rows,
            encodes_srgb: has_srgb_texture || self.format().is_srgb(),
        })
    }

    /// The format of each colour output.
    pub(crate) fn color_formats(&self) -> impl Iterator<Item = Format> {
        let later = self.views().iter().skip(1).map(TextureView::format);
        std::iter::once(self.format()).chain(later).filter(|format| !format.is_depth())
    }

    pub(crate) fn depth_format(&self) -> Option<Format> {
        self.depth_view().map(TextureView::format)
    }

    pub(crate) fn is_multisampled(&self) -> bool {
        self.views().iter().any(|view| view.record().samples > 1)
    }

    pub(crate) fn layer_count(&self) -> u32 {
        self.views().iter().find(|view| view.is_layered()).map_or(1, TextureView::layer_count)
    }

    /// Whether it is made of textures, and is not the window or a framebuffer of the host's.
    pub(crate) fn has_known_attachments(&self) -> bool {
        !matches!(self.surface, Surface::Host { .. })
    }

    /// See [`RenderArea::flip_height`].
    pub(crate) fn flip_height(&self) -> Option<u32> {
        (self.rows == Rows::TopFirst).then(|| self.whole_size().y)
    }

    /// Whether any of these levels of a texture is attached to this target.
    pub(crate) fn draws_to(&self, record: &Arc<TextureRecord>, levels: Levels) -> bool {
        self.views().iter().any(|view| Arc::ptr_eq(view.record(), record) && levels.contains(view.first_level()))
    }

    /// The colour outputs, and then the depth buffer. The window and a borrowed framebuffer have none that we know.
    pub(super) fn views(&self) -> &[TextureView] {
        match &self.surface {
            Surface::Textures(attached) => &attached.views,
            Surface::Host { .. } => &[],
        }
    }

    fn textures(&self) -> &[Option<Texture>] {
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
            Surface::Textures(attached) => attached.views[0].size(),
            Surface::Host { size, .. } => *size,
        }
    }

    fn clear_region(
        &self,
        gpu: &mut Gpu,
        outputs: impl Fn(usize) -> bool,
        color: Vec4,
        depth: Load<f32>,
    ) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            check_sizes(self.views())?;
            let area = self.render_area(context)?;
            self.clear_area(context, area, outputs, color, depth)
        })
    }

    /// Clears the colour outputs that `outputs` is true of. Only what is cleared gets a new version.
    fn clear_area(
        &self,
        context: &mut Context,
        area: RenderArea,
        outputs: impl Fn(usize) -> bool,
        color: Vec4,
        depth: Load<f32>,
    ) -> Result<()> {
        for (index, view) in self.views().iter().enumerate() {
            let is_cleared = if view.format().is_depth() { depth != Load::Keep } else { outputs(index) };
            if is_cleared {
                view.record().note_write();
            }
        }
        if area.viewport().is_empty() {
            return Ok(());
        }
        let mut pass = PassDescriptor::new("clear", area);
        for (index, output) in pass.colors.iter_mut().enumerate() {
            if outputs(index) {
                output.load = Load::Clear(color);
            }
        }
        pass.depth.load = depth;
        context.backend.run_pass(&pass)
    }

    /// Gives the textures this size. Those that `is_new` is true of beforehand are filled as a new target's.
    fn allocate(&self, context: &mut Context, size: UVec2, is_new: impl Fn(&TextureView) -> bool) -> Result<()> {
        for view in self.views() {
            let record = view.record();
            if record.role == Role::Borrowed {
                return Err(Error::Usage("this target's size is the host's to change; borrow its new images".into()));
            }
            if record.dimension != Dimension::D2 || record.levels > 1 {
                let advice = "make a new texture, and a new target over it";
                return Err(Error::Usage(format!("a target over {view:?} cannot be resized; {advice}")));
            }
        }
        check_size(context.backend.limits(), Dimension::D2, size.extend(1))?;
        // Neither API allows an empty attachment, so a target of size zero stores one pixel.
        let stored_size = size.max(UVec2::ONE);
        let area = RenderArea { size: stored_size, region: None, ..self.render_area(context)? };
        let Framebuffer::Target(id) = area.framebuffer else { return Ok(()) };
        let new_views = OutputMask::of(self.views().iter().map(&is_new));
        let depth = if self.depth_view().is_some_and(is_new) { Load::Clear(1.0) } else { Load::Keep };
        if let Err(failure) = context.backend.resize_target(id, stored_size) {
            if failure.has_lost_texels {
                for view in self.views() {
                    view.record().note_write();
                }
                self.note_size(UVec2::ZERO);
            }
            return Err(failure.error);
        }
        self.note_size(size);
        self.clear_area(context, area, |output| new_views.contains(output), Vec4::ZERO, depth)
    }

    fn note_size(&self, size: UVec2) {
        for view in self.views() {
            view.record().set_size(size.extend(1));
        }
    }
}
