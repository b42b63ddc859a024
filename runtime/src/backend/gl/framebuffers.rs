//! Targets as framebuffer objects, and the choice of the outputs that they draw to.

use glam::{UVec2, UVec3};
use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER};

use super::{capabilities::Driver, device::Device, formats, state_item::StateItem};
use crate::{
    backend::{Framebuffer, OutputMask, Subresource, TargetDescriptor},
    error::{Error, Result},
    resource::{Dimension, Format, TargetId, TextureId},
};

/// The attachment that each output goes to, or `GL_NONE`, as `glDrawBuffers` takes them.
pub(super) type DrawBuffers = [u32; 32];

pub(super) struct Target {
    pub raw: glow::Framebuffer,
    /// The colour outputs, then the depth buffer. A framebuffer of the host's has none that we know.
    views: Vec<Subresource>,
    /// The format of each colour output.
    outputs: Vec<Format>,
    /// All of its views have storage, and the driver can draw to them.
    is_complete: bool,
    /// The host has been given it, and so may have chosen other draw buffers.
    is_shared: bool,
}

impl Target {
    pub fn views(&self) -> &[Subresource] {
        &self.views
    }

    /// Whether the host made it. Its draw buffers are then never ours to change.
    pub fn is_borrowed(&self) -> bool {
        self.views.is_empty()
    }
}

/// Which of a view's two stores is attached, if its texture has several samples. Any other has only its texels.
#[derive(Clone, Copy)]
pub(super) enum Attached {
    /// The texels, which samplers read.
    Texels(Subresource),
    /// The samples, which draws go to.
    Drawn(Subresource),
}

/// The framebuffers that hold one texture for a moment, to blit or read it. Each is made on first need.
#[derive(Default)]
pub(super) struct ScratchFramebuffers {
    draw_color: Option<glow::Framebuffer>,
    draw_depth: Option<glow::Framebuffer>,
    read_color: Option<glow::Framebuffer>,
    read_depth: Option<glow::Framebuffer>,
}

impl ScratchFramebuffers {
    fn slot(&mut self, binding: u32, format: Format) -> &mut Option<glow::Framebuffer> {
        match binding {
            READ_FRAMEBUFFER if format.is_depth() => &mut self.read_depth,
            READ_FRAMEBUFFER => &mut self.read_color,
            _ if format.is_depth() => &mut self.draw_depth,
            _ => &mut self.draw_color,
        }
    }
}

impl Device {
    /// Gives an id to a framebuffer of the host's, which has one output.
    pub fn borrow_framebuffer(&mut self, raw: glow::Framebuffer, format: Format) -> TargetId {
        self.targets.insert(Target {
            raw,
            views: Vec::new(),
            outputs: vec![format],
            is_complete: true,
            is_shared: true,
        })
    }

    pub fn create_framebuffer(&mut self, descriptor: TargetDescriptor) -> Result<TargetId> {
        let views = descriptor.views();
        if views[0].layer.is_none() && !self.capabilities.textures.layered_targets {
            return Err(self.unsupported("a target over all layers of a texture needs OpenGL 3.3 or GLES 3.2"));
        }
        let has_texels = self.textures[views[0].texture].size != UVec3::ZERO;
        let target = Target {
            raw: self.new_framebuffer_object()?,
            views,
            outputs: descriptor.colors.iter().map(|view| self.textures[view.texture].format).collect(),
            is_complete: false,
            is_shared: false,
        };
        let target = self.targets.insert(target);
        let made = if has_texels { self.complete(target) } else { Ok(()) };
        made.inspect_err(|_| {
            self.state.restore();
            self.free_target(target);
        })?;
        Ok(target)
    }

    pub fn resize_framebuffer(&mut self, target: TargetId, size: UVec2) -> Result<()> {
        self.targets[target].is_complete = false;
        for index in 0..self.targets[target].views.len() {
            let texture = self.targets[target].views[index].texture;
            if self.textures[texture].size == size.extend(1) {
                continue;
            }
            self.allocate_texels(texture, size.extend(1))?;
            if self.textures[texture].sample_count > 1 {
                self.allocate_samples(texture)?;
            }
        }
        self.complete(target)
    }

    /// Makes the targets that hold a texture follow it to a new object.
    pub fn attach_again(&mut self, texture: TextureId) {
        for id in self.targets.ids() {
            // An incomplete target is attached in full by its next resize.
            let target = &self.targets[id];
            if target.is_complete && target.views.iter().any(|view| view.texture == texture) {
                self.attach_views(id);
            }
        }
    }

    fn attach_views(&mut self, id: TargetId) {
        self.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, Some(self.targets[id].raw)));
        for (index, &view) in self.targets[id].views.iter().enumerate() {
            let attachment = formats::attachment(self.textures[view.texture].format, index);
            self.attach(DRAW_FRAMEBUFFER, attachment, Attached::Drawn(view));
        }
    }

    /// Attaches a target's views, and checks that the driver can draw to them.
    fn complete(&mut self, id: TargetId) -> Result<()> {
        self.attach_views(id);
        self.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, Some(self.targets[id].raw)));
        let target = &self.targets[id];
        if !target.is_shared {
            self.select_draw_buffers(&draw_buffers(OutputMask::ALL, target.outputs.len()));
        }
        // SAFETY: the context is current.
        let status = unsafe {
            self.gl.read_buffer(if target.outputs.is_empty() { glow::NONE } else { glow::COLOR_ATTACHMENT0 });
            self.gl.check_framebuffer_status(DRAW_FRAMEBUFFER)
        };
        if status != glow::FRAMEBUFFER_COMPLETE {
            let formats: Vec<_> = target.views.iter().map(|view| self.textures[view.texture].format).collect();
            let name = &self.capabilities.name;
            return Err(Error::Unsupported(format!("{name} cannot draw to {formats:?} (status {status:#06x})")));
        }
        self.targets[id].is_complete = true;
        Ok(())
    }

    /// Attaches a view to the framebuffer that is bound to `binding`.
    fn attach(&self, binding: u32, attachment: u32, attached: Attached) {
        let (Attached::Texels(view) | Attached::Drawn(view)) = attached;
        let texture = &self.textures[view.texture];
        if let (Attached::Drawn(_), Some(samples)) = (attached, texture.samples()) {
            return self.attach_samples(binding, attachment, samples);
        }
        let raw = Some(texture.raw);
        let level = view.level as i32;
        // SAFETY: the context is current, and has layered targets if one was made.
        unsafe {
            match (texture.dimension, view.layer) {
                (_, None) => self.gl.framebuffer_texture(binding, attachment, raw, level),
                (Dimension::D2, _) => self.gl.framebuffer_texture_2d(binding, attachment, glow::TEXTURE_2D, raw, level),
                (Dimension::Cube, Some(face)) => {
                    let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + face;
                    self.gl.framebuffer_texture_2d(binding, attachment, face, raw, level);
                }
                (_, Some(layer)) => self.gl.framebuffer_texture_layer(binding, attachment, raw, level, layer as i32),
            }
        }
    }

    /// The GL name of a framebuffer. That of the window is `None`.
    pub fn raw_framebuffer(&self, framebuffer: Framebuffer) -> Result<Option<glow::Framebuffer>> {
        #[cfg(feature = "headless")]
        if framebuffer == Framebuffer::Window && self.owned_context.as_ref().is_some_and(|owned| !owned.has_window()) {
            return Err(Error::Usage("a headless context has no window; use `Target::new`".into()));
        }
        let Some(target) = framebuffer.target().map(|target| &self.targets[target]) else { return Ok(None) };
        // A texture can lose its storage apart from the target, in a `replace` that finds no memory.
        for view in target.views.iter().filter(|_| target.is_complete) {
            self.textures[view.texture].check_storage()?;
        }
        Ok(Some(target.raw))
    }

    /// The views of a framebuffer, of which the window and the host's own have none that we know.
    pub fn views_of(&self, framebuffer: Framebuffer) -> &[Subresource] {
        framebuffer.target().map_or(&[], |target| self.targets[target].views())
    }

    /// The format of each colour output. The window is taken to hold bytes.
    pub fn outputs_of(&self, framebuffer: Framebuffer) -> &[Format] {
        framebuffer.target().map_or(&[Format::Rgba8], |target| &self.targets[target].outputs)
    }

    /// Notes that the host has been given a framebuffer, and may change its draw buffers from now on.
    pub fn share_with_host(&mut self, framebuffer: Framebuffer) {
        if let Framebuffer::Target(target) = framebuffer {
            self.targets[target].is_shared = true;
        }
    }

    /// Runs `work` while the framebuffer, which is bound for drawing, draws to `outputs` alone.
    pub fn with_outputs<R>(
        &mut self,
        framebuffer: Framebuffer,
        outputs: OutputMask,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let before = self.select_outputs(framebuffer, outputs);
        let result = work(self);
        if let Some(before) = before {
            self.select_draw_buffers(&before);
        }
        result
    }

    /// Makes the framebuffer, which is bound for drawing, draw to `outputs` alone. If that changes its draw buffers, it
    /// returns the old ones, which the caller must restore.
    pub fn select_outputs(&self, framebuffer: Framebuffer, outputs: OutputMask) -> Option<DrawBuffers> {
        let target = Some(&self.targets[framebuffer.target()?]).filter(|target| !target.is_borrowed())?;
        let wanted = draw_buffers(outputs, target.outputs.len());
        let before = if target.is_shared {
            self.query_draw_buffers()
        } else {
            draw_buffers(OutputMask::ALL, target.outputs.len())
        };
        if wanted == before {
            return None;
        }
        self.select_draw_buffers(&wanted);
        Some(before)
    }

    /// The draw buffers of the framebuffer that is bound for drawing. The host may have moved an output to any place.
    pub fn query_draw_buffers(&self) -> DrawBuffers {
        let mut buffers = [glow::NONE; 32];
        for (buffer, parameter) in buffers[..self.capabilities.limits.outputs].iter_mut().zip(glow::DRAW_BUFFER0..) {
            *buffer = Driver(&self.gl).word(parameter);
        }
        buffers
    }

    /// Sets the draw buffers of the framebuffer that is bound for drawing.
    pub fn select_draw_buffers(&self, buffers: &DrawBuffers) {
        let last = buffers.iter().rposition(|&buffer| buffer != glow::NONE).unwrap_or(0);
        // SAFETY: the context is current, and glow passes the slice's own length.
        unsafe { self.gl.draw_buffers(&buffers[..=last]) };
    }

    /// Runs `work` while a view is alone in a framebuffer that is bound to `binding`.
    pub fn with_attached<R>(
        &mut self,
        binding: u32,
        attached: Attached,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let (Attached::Texels(view) | Attached::Drawn(view)) = attached;
        let format = self.textures[view.texture].format;
        let framebuffer = self.scratch_framebuffer(binding, format)?;
        self.state.set(StateItem::Framebuffer(binding, Some(framebuffer)));
        let attachment = formats::attachment(format, 0);
        self.attach(binding, attachment, attached);
        let result = work(self);
        // A texture that stayed attached would not be freed when it is deleted.
        // SAFETY: the context is current.
        unsafe { self.gl.framebuffer_texture_2d(binding, attachment, glow::TEXTURE_2D, None, 0) };
        result
    }

    /// The framebuffer that [`with_attached`](Self::with_attached) uses.
    pub fn scratch_framebuffer(&mut self, binding: u32, format: Format) -> Result<glow::Framebuffer> {
        if let Some(known) = *self.helpers.framebuffers.slot(binding, format) {
            return Ok(known);
        }
        let framebuffer = self.new_framebuffer_object()?;
        *self.helpers.framebuffers.slot(binding, format) = Some(framebuffer);
        // Before OpenGL 4.1, a framebuffer is incomplete if it would draw to or read an output that it lacks.
        if format.is_depth() {
            self.restoring_state(|device| {
                device.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, Some(framebuffer)));
                device.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, Some(framebuffer)));
                // SAFETY: the context is current.
                unsafe {
                    device.gl.draw_buffers(&[glow::NONE]);
                    device.gl.read_buffer(glow::NONE);
                }
            });
        }
        Ok(framebuffer)
    }

    pub fn new_framebuffer_object(&self) -> Result<glow::Framebuffer> {
        // SAFETY: the context is current.
        unsafe { self.gl.create_framebuffer() }.map_err(|_| self.failure("make a framebuffer"))
    }

    pub fn free_target(&mut self, id: TargetId) {
        self.withdraw_from_host(id);
        let target = self.targets.remove(id);
        if !target.is_borrowed() {
            // SAFETY: the context is current, and the framebuffer is ours.
            unsafe { self.gl.delete_framebuffer(target.raw) };
        }
    }
}

/// The draw buffers that send each of `outputs` to its own attachment, in a framebuffer that has `count` of those.
fn draw_buffers(outputs: OutputMask, count: usize) -> DrawBuffers {
    std::array::from_fn(|output| {
        if output < count && outputs.contains(output) { glow::COLOR_ATTACHMENT0 + output as u32 } else { glow::NONE }
    })
}
