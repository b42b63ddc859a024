//! Framebuffers, and resolving those with several samples.

use glam::UVec3;
use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER, RENDERBUFFER, TEXTURE_2D};

use super::{device::Device, formats, setting::Setting};
use crate::{
    error::{Error, Result},
    resource::Format,
};

/// The attachment that each output goes to, or `GL_NONE`.
pub(super) type DrawBuffers = [u32; 32];

pub(super) struct Framebuffer {
    pub raw: glow::Framebuffer,
    /// The colour outputs, then the depth. A framebuffer of the host's has none.
    pub textures: Vec<usize>,
    pub outputs: usize,
    /// With several samples, draws go to one of these for each texture.
    renderbuffers: Vec<glow::Renderbuffer>,
    samples: u32,
    pub resolved: bool,
    /// Its last allocation succeeded, so there are samples to resolve.
    complete: bool,
}

impl Framebuffer {
    pub fn borrowed(raw: glow::Framebuffer) -> Self {
        Self {
            raw,
            textures: Vec::new(),
            outputs: 1,
            renderbuffers: Vec::new(),
            samples: 1,
            resolved: true,
            complete: true,
        }
    }

    /// How many colour outputs it has, unless it is the host's, whose draw buffers are the host's to choose.
    pub fn own_outputs(&self) -> Option<usize> {
        (!self.textures.is_empty()).then_some(self.outputs)
    }
}

impl Device {
    pub fn create_framebuffer(&mut self, colors: &[usize], depth: Option<usize>, samples: u32) -> Result<usize> {
        let textures: Vec<_> = colors.iter().copied().chain(depth).collect();
        let multisampled = if samples > 1 { &textures[..] } else { &[] };
        // SAFETY: current.
        let raw = unsafe { self.gl.create_framebuffer() }.map_err(Error::Driver)?;
        // SAFETY: current.
        let renderbuffers = multisampled.iter().map(|_| unsafe { self.gl.create_renderbuffer() });
        let renderbuffers = renderbuffers.collect::<Result<_, _>>().map_err(Error::Driver)?;
        let entry = self.targets.vacant_entry();
        let id = entry.key();
        for &texture in multisampled {
            let texture = &mut self.textures[texture];
            texture.multisampled_by = Some(id);
            // Firefox gives 16-bit depth samples 24 bits, and then refuses to resolve them into 16.
            if cfg!(target_arch = "wasm32") && texture.format == Format::Depth16 {
                texture.format = Format::Depth24;
            }
        }
        let outputs = colors.len();
        entry.insert(Framebuffer { raw, textures, outputs, renderbuffers, samples, resolved: false, complete: false });
        Ok(id)
    }

    pub fn resize_framebuffer(&mut self, id: usize, size: UVec3) -> Result<()> {
        let Framebuffer { raw, outputs, samples, .. } = self.targets[id];
        self.targets[id].complete = false;
        self.state.set(Setting::Framebuffer(DRAW_FRAMEBUFFER, Some(raw)));
        self.state.set(Setting::Framebuffer(READ_FRAMEBUFFER, Some(raw)));
        for index in 0..self.targets[id].textures.len() {
            let texture = self.targets[id].textures[index];
            self.allocate_texels(texture, size)?;
            let (gl, texture) = (&self.gl, &self.textures[texture]);
            let attachment = formats::attachment(texture.format, index);
            match self.targets[id].renderbuffers.get(index).copied() {
                Some(renderbuffer) => {
                    self.state.set(Setting::Renderbuffer(Some(renderbuffer)));
                    let (internal, size) = (formats::texel(texture.format).0, size.as_ivec3());
                    // SAFETY: current.
                    self.checked("make a target with several samples", || unsafe {
                        gl.renderbuffer_storage_multisample(RENDERBUFFER, samples as i32, internal, size.x, size.y);
                        gl.framebuffer_renderbuffer(DRAW_FRAMEBUFFER, attachment, RENDERBUFFER, Some(renderbuffer));
                    })?;
                }
                // SAFETY: current.
                None => unsafe {
                    gl.framebuffer_texture_2d(DRAW_FRAMEBUFFER, attachment, TEXTURE_2D, Some(texture.raw), 0)
                },
            }
        }
        // The draw buffers of a target that the host was given are the host's.
        if !self.textures[self.targets[id].textures[0]].exposed {
            self.select_draw_buffers(&draw_buffers(u32::MAX, outputs));
        }
        // SAFETY: current.
        let status = unsafe {
            self.gl.read_buffer(if outputs > 0 { glow::COLOR_ATTACHMENT0 } else { glow::NONE });
            self.gl.check_framebuffer_status(DRAW_FRAMEBUFFER)
        };
        if status != glow::FRAMEBUFFER_COMPLETE {
            let formats: Vec<_> =
                self.targets[id].textures.iter().map(|&texture| self.textures[texture].format).collect();
            return Err(Error::Driver(format!(
                "{} cannot draw to {formats:?} (status {status:#06x})",
                self.capabilities.name
            )));
        }
        self.targets[id].complete = true;
        Ok(())
    }

    /// Runs `work` while the target that is bound for drawing has only the outputs in the bit set `on`.
    pub fn with_outputs<R>(&mut self, target: Option<usize>, on: u32, work: impl FnOnce(&mut Self) -> R) -> R {
        let Some(target) = target.map(|id| &self.targets[id]) else { return work(self) };
        let Some(outputs) = target.own_outputs() else { return work(self) };
        let wanted = draw_buffers(on, outputs);
        let before = match self.textures[target.textures[0]].exposed {
            true => self.query_draw_buffers(),
            false => draw_buffers(u32::MAX, outputs),
        };
        if wanted == before {
            return work(self);
        }
        self.select_draw_buffers(&wanted);
        let result = work(self);
        self.select_draw_buffers(&before);
        result
    }

    /// Those of the framebuffer that is bound for drawing. The host may have moved an output to any place.
    pub fn query_draw_buffers(&self) -> DrawBuffers {
        let mut buffers = [glow::NONE; 32];
        for (buffer, parameter) in buffers[..self.capabilities.limits.outputs].iter_mut().zip(glow::DRAW_BUFFER0..) {
            // SAFETY: current, and the parameter is one integer.
            *buffer = unsafe { self.gl.get_parameter_i32(parameter) }.cast_unsigned();
        }
        buffers
    }

    pub fn select_draw_buffers(&self, buffers: &DrawBuffers) {
        let last = buffers.iter().rposition(|&buffer| buffer != glow::NONE).unwrap_or(0);
        // SAFETY: current; glow passes the slice's own length.
        unsafe { self.gl.draw_buffers(&buffers[..=last]) };
    }

    /// Brings a texture up to date with the samples that were drawn for it, or with the host's texture that it mirrors.
    pub fn resolve(&mut self, texture: usize) -> Result<()> {
        if let Some(original) = self.textures[texture].mirrors {
            return self.blitting(|device| {
                device.with_attached(DRAW_FRAMEBUFFER, texture, |device| {
                    device.with_attached(READ_FRAMEBUFFER, original, |device| {
                        device.checked("mirror a texture whose top row is first", || device.blit(texture, true))
                    })
                })
            });
        }
        let Some(id) = self.textures[texture].multisampled_by else { return Ok(()) };
        if !self.targets[id].complete || self.targets[id].resolved && !self.textures[texture].exposed {
            return Ok(());
        }
        // Last to first, so that the first output is left as the one to read.
        let mut indices = (0..self.targets[id].textures.len()).rev();
        let result = self.blitting(|device| {
            indices.try_for_each(|index| {
                let texture = device.targets[id].textures[index];
                device.with_attached(DRAW_FRAMEBUFFER, texture, |device| {
                    device.state.set(Setting::Framebuffer(READ_FRAMEBUFFER, Some(device.targets[id].raw)));
                    let format = device.textures[texture].format;
                    if !format.is_depth() {
                        // SAFETY: current.
                        unsafe { device.gl.read_buffer(formats::attachment(format, index)) };
                    }
                    device.blit(texture, false);
                    Ok(())
                })
            })
        });
        self.targets[id].resolved = result.is_ok();
        result
    }

    /// Runs `work` with the state that a blit depends on, and undoes its changes.
    fn blitting(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = self.state.detour();
        self.state.set(Setting::Switch(glow::SCISSOR_TEST, false));
        self.state.set(Setting::Switch(glow::RASTERIZER_DISCARD, false));
        self.encode_srgb(true);
        let result = work(self);
        self.state.end_detour(outer);
        result
    }

    /// Fills a texture that is bound for drawing from the framebuffer that is bound for reading.
    fn blit(&self, texture: usize, mirrored: bool) {
        let (format, size) = (self.textures[texture].format, self.textures[texture].size.as_ivec3());
        let part = if format.is_depth() { glow::DEPTH_BUFFER_BIT } else { glow::COLOR_BUFFER_BIT };
        let (first, last) = if mirrored { (size.y, 0) } else { (0, size.y) };
        // SAFETY: current.
        unsafe { self.gl.blit_framebuffer(0, first, size.x, last, 0, 0, size.x, size.y, part, glow::NEAREST) };
    }

    /// Runs `work` while a 2D texture is alone in a framebuffer that is bound to `target`.
    pub fn with_attached<R>(
        &mut self,
        target: u32,
        texture: usize,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let (raw, format) = (self.textures[texture].raw, self.textures[texture].format);
        let helper =
            &mut self.helpers.framebuffers[usize::from(target == READ_FRAMEBUFFER)][usize::from(format.is_depth())];
        if helper.is_none() {
            // SAFETY: current.
            *helper = Some(unsafe { self.gl.create_framebuffer() }.map_err(Error::Driver)?);
            // Before OpenGL 4.1, a framebuffer is incomplete if it would draw to or read an output that it lacks.
            if format.is_depth() {
                let outer = self.state.detour();
                self.state.set(Setting::Framebuffer(DRAW_FRAMEBUFFER, *helper));
                self.state.set(Setting::Framebuffer(READ_FRAMEBUFFER, *helper));
                // SAFETY: current.
                unsafe {
                    self.gl.draw_buffers(&[glow::NONE]);
                    self.gl.read_buffer(glow::NONE);
                }
                self.state.end_detour(outer);
            }
        }
        self.state.set(Setting::Framebuffer(target, *helper));
        // SAFETY: current.
        let attach = |gl: &glow::Context, raw| unsafe {
            gl.framebuffer_texture_2d(target, formats::attachment(format, 0), TEXTURE_2D, raw, 0)
        };
        attach(&self.gl, Some(raw));
        let result = work(self);
        // An attachment would keep the texture alive.
        attach(&self.gl, None);
        result
    }

    pub fn free_target(&mut self, id: usize) {
        // Samplers may outlive the target, and there is nobody to tell if they then miss its last draw.
        if let Some(&first) = self.targets[id].textures.first() {
            _ = self.resolve(first);
        }
        self.withdraw_from_host(id);
        let target = self.targets.remove(id);
        target.textures.iter().for_each(|&texture| self.textures[texture].multisampled_by = None);
        if !target.textures.is_empty() {
            // SAFETY: current, and the objects are ours.
            unsafe {
                self.gl.delete_framebuffer(target.raw);
                target.renderbuffers.iter().for_each(|&renderbuffer| self.gl.delete_renderbuffer(renderbuffer));
            }
        }
    }
}

/// The draw buffers that turn on those of the first `count` outputs which are in the bit set `on`.
fn draw_buffers(on: u32, count: usize) -> DrawBuffers {
    std::array::from_fn(|output| match output < count && on >> output & 1 == 1 {
        true => glow::COLOR_ATTACHMENT0 + output as u32,
        false => glow::NONE,
    })
}
