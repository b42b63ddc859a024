//! Targets as framebuffer objects, and the choice of the outputs that they draw to.

use glam::{UVec2, UVec3};
use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER, RENDERBUFFER};

use super::{device::Device, formats, state_item::StateItem, textures::ResolveSource};
use crate::{
    backend::{Framebuffer, OutputMask, TargetDescriptor, TextureView},
    error::{Error, Result},
    resource::{Dimension, Format, TargetId, TextureId},
};

/// The attachment that each output goes to, or `GL_NONE`, as `glDrawBuffers` takes them.
pub(super) type DrawBuffers = [u32; 32];

pub(super) struct Target {
    pub raw: glow::Framebuffer,
    /// The colour outputs, then the depth buffer. A framebuffer of the host's has none that we know.
    views: Vec<TextureView>,
    outputs: usize,
    /// With several samples, draws go to these, one for each view.
    renderbuffers: Vec<glow::Renderbuffer>,
    samples: u32,
    /// All of its views have storage, and the driver can draw to them.
    is_complete: bool,
    /// The host has been given it, and so may have chosen other draw buffers.
    is_shared: bool,
}

impl Target {
    pub fn views(&self) -> &[TextureView] {
        &self.views
    }

    pub fn outputs(&self) -> usize {
        self.outputs
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// Whether the host made it. Its draw buffers are then never ours to change.
    pub fn is_borrowed(&self) -> bool {
        self.views.is_empty()
    }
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
    pub fn borrow_framebuffer(&mut self, raw: glow::Framebuffer) -> TargetId {
        self.targets.insert(Target {
            raw,
            views: Vec::new(),
            outputs: 1,
            renderbuffers: Vec::new(),
            samples: 1,
            is_complete: true,
            is_shared: true,
        })
    }

    pub fn create_framebuffer(&mut self, descriptor: TargetDescriptor) -> Result<TargetId> {
        let views = descriptor.views();
        let has_texels = self.textures[views[0].texture].size != UVec3::ZERO;
        let target = Target {
            raw: self.new_framebuffer_object()?,
            views,
            outputs: descriptor.colors.len(),
            renderbuffers: Vec::new(),
            samples: descriptor.samples,
            is_complete: false,
            is_shared: false,
        };
        let target = self.targets.insert(target);
        let made = match descriptor.samples {
            2.. => self.create_renderbuffers(target),
            _ if has_texels => self.attach_views(target),
            _ => Ok(()),
        };
        made.inspect_err(|_| {
            self.state.restore();
            self.free_target(target);
        })?;
        Ok(target)
    }

    /// Makes a renderbuffer for each view of a multisampled target. They get their storage when it is resized.
    fn create_renderbuffers(&mut self, target: TargetId) -> Result<()> {
        for view in 0..self.targets[target].views.len() {
            // SAFETY: the context is current.
            let renderbuffer = unsafe { self.gl.create_renderbuffer() };
            let renderbuffer = renderbuffer.map_err(|_| self.failure("make a renderbuffer"))?;
            self.targets[target].renderbuffers.push(renderbuffer);
            let texture = &mut self.textures[self.targets[target].views[view].texture];
            texture.resolve_source = Some(ResolveSource::Samples { target, view });
            // Firefox gives 16-bit depth samples 24 bits, and then refuses to resolve them into 16.
            if cfg!(target_arch = "wasm32") && texture.format == Format::Depth16 {
                texture.format = Format::Depth24;
            }
        }
        Ok(())
    }

    pub fn resize_framebuffer(&mut self, target: TargetId, size: UVec2) -> Result<()> {
        self.targets[target].is_complete = false;
        for index in 0..self.targets[target].views.len() {
            let texture = self.targets[target].views[index].texture;
            self.allocate_texels(texture, size.extend(1))?;
            if let Some(&renderbuffer) = self.targets[target].renderbuffers.get(index) {
                self.state.set(StateItem::Renderbuffer(Some(renderbuffer)));
                let internal = formats::texel(self.textures[texture].format).internal;
                let samples = self.targets[target].samples as i32;
                let [width, height] = size.as_ivec2().to_array();
                // SAFETY: the context is current.
                self.checked("make a target with several samples", || unsafe {
                    self.gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, internal, width, height);
                })?;
            }
        }
        self.attach_views(target)
    }

    /// Attaches a target's views, or their renderbuffers, and checks that the driver can draw to them.
    fn attach_views(&mut self, id: TargetId) -> Result<()> {
        let raw = self.targets[id].raw;
        self.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, Some(raw)));
        self.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, Some(raw)));
        let target = &self.targets[id];
        for (index, &view) in target.views.iter().enumerate() {
            let attachment = formats::attachment(self.textures[view.texture].format, index);
            match target.renderbuffers.get(index) {
                // SAFETY: the context is current.
                Some(&renderbuffer) => unsafe {
                    self.gl.framebuffer_renderbuffer(DRAW_FRAMEBUFFER, attachment, RENDERBUFFER, Some(renderbuffer));
                },
                None => self.attach(DRAW_FRAMEBUFFER, attachment, view),
            }
        }
        if !target.is_shared {
            self.select_draw_buffers(&draw_buffers(OutputMask::ALL, target.outputs));
        }
        // SAFETY: the context is current.
        let status = unsafe {
            self.gl.read_buffer(if target.outputs > 0 { glow::COLOR_ATTACHMENT0 } else { glow::NONE });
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
    fn attach(&self, binding: u32, attachment: u32, view: TextureView) {
        let texture = &self.textures[view.texture];
        let raw = Some(texture.raw);
        let level = view.level as i32;
        // SAFETY: the context is current.
        unsafe {
            match texture.dimension {
                Dimension::D2 => self.gl.framebuffer_texture_2d(binding, attachment, glow::TEXTURE_2D, raw, level),
                Dimension::Cube => {
                    let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + view.layer;
                    self.gl.framebuffer_texture_2d(binding, attachment, face, raw, level);
                }
                Dimension::D3 | Dimension::D2Array => {
                    self.gl.framebuffer_texture_layer(binding, attachment, raw, level, view.layer as i32);
                }
            }
        }
    }

    /// The GL name of a framebuffer. That of the window is `None`.
    pub fn raw_framebuffer(&self, framebuffer: Framebuffer) -> Result<Option<glow::Framebuffer>> {
        #[cfg(feature = "headless")]
        if framebuffer == Framebuffer::Window && self.owned_context.as_ref().is_some_and(|owned| !owned.has_window()) {
            return Err(Error::Usage("a headless context has no window; use `Target::new`".into()));
        }
        Ok(framebuffer.target().map(|target| self.targets[target].raw))
    }

    /// The views of a framebuffer, of which the window and the host's own have none that we know.
    pub fn views_of(&self, framebuffer: Framebuffer) -> &[TextureView] {
        framebuffer.target().map_or(&[], |target| self.targets[target].views())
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
        let wanted = draw_buffers(outputs, target.outputs);
        let before =
            if target.is_shared { self.query_draw_buffers() } else { draw_buffers(OutputMask::ALL, target.outputs) };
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
            // SAFETY: the context is current, and the parameter is one integer.
            *buffer = unsafe { self.gl.get_parameter_i32(parameter) }.cast_unsigned();
        }
        buffers
    }

    /// Sets the draw buffers of the framebuffer that is bound for drawing.
    pub fn select_draw_buffers(&self, buffers: &DrawBuffers) {
        let last = buffers.iter().rposition(|&buffer| buffer != glow::NONE).unwrap_or(0);
        // SAFETY: the context is current, and glow passes the slice's own length.
        unsafe { self.gl.draw_buffers(&buffers[..=last]) };
    }

    /// Runs `work` while a 2D texture is alone in a framebuffer that is bound to `binding`.
    pub fn with_attached<R>(
        &mut self,
        binding: u32,
        texture: TextureId,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let format = self.textures[texture].format;
        let framebuffer = self.scratch_framebuffer(binding, format)?;
        self.state.set(StateItem::Framebuffer(binding, Some(framebuffer)));
        let attachment = formats::attachment(format, 0);
        self.attach(binding, attachment, TextureView::whole(texture));
        let result = work(self);
        // A texture that stayed attached would not be freed when it is deleted.
        // SAFETY: the context is current.
        unsafe { self.gl.framebuffer_texture_2d(binding, attachment, glow::TEXTURE_2D, None, 0) };
        result
    }

    fn scratch_framebuffer(&mut self, binding: u32, format: Format) -> Result<glow::Framebuffer> {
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
        // Samplers may outlive the target and its samples. There is nobody to tell if they then miss its last draw.
        for view in 0..self.targets[id].renderbuffers.len() {
            _ = self.resolve_samples(id, view);
            self.textures[self.targets[id].views[view].texture].resolve_source = None;
        }
        self.withdraw_from_host(id);
        let target = self.targets.remove(id);
        if target.is_borrowed() {
            return;
        }
        // SAFETY: the context is current, and the objects are ours.
        unsafe {
            self.gl.delete_framebuffer(target.raw);
            for renderbuffer in target.renderbuffers {
                self.gl.delete_renderbuffer(renderbuffer);
            }
        }
    }
}

/// The draw buffers that send each of `outputs` to its own attachment, in a framebuffer that has `count` of those.
fn draw_buffers(outputs: OutputMask, count: usize) -> DrawBuffers {
    std::array::from_fn(|output| {
        if output < count && outputs.contains(output) { glow::COLOR_ATTACHMENT0 + output as u32 } else { glow::NONE }
    })
}
