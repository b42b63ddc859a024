//! Drawing, clearing and dispatching.

use glam::{UVec3, Vec4};
use glow::{DRAW_FRAMEBUFFER, HasContext};

use super::{device::Device, setting::Setting};
use crate::{
    backend::{Canvas, Passes, Stencil, Viewport},
    error::{Error, Result},
    resource::{Format, Sampled},
};

impl Passes for Device {
    fn draw(&mut self, canvas: Canvas, written: u32, stencil: Option<Stencil>) -> Result<()> {
        self.check_state_for_draw(canvas.target)?;
        let outputs = self.aim(canvas)?;
        // These show in `gl_FrontFacing`, `gl_FragCoord.z` and `flat` inputs. A mirrored picture has its winding reversed.
        self.state.set(Setting::FrontFace(if canvas.flip.is_some() { glow::CW } else { glow::CCW }));
        self.state.set(Setting::DepthRange([0.0, 1.0]));
        if self.gl.extras.clip_control.is_some() {
            self.state.set(Setting::ClipDepth(glow::NEGATIVE_ONE_TO_ONE));
        }
        if self.gl.extras.provoking_vertex.is_some() {
            self.state.set(Setting::ProvokingVertex(glow::LAST_VERTEX_CONVENTION));
        }
        // GL would fill an output that the shader does not write with anything.
        self.with_outputs(canvas.target, written, |device| device.cover(canvas.viewport, outputs, stencil))
    }

    fn clear(&mut self, canvas: Canvas, color: Vec4, depth: Option<f32>) -> Result<()> {
        let outputs = self.aim(canvas)?;
        self.open_outputs(outputs);
        for setting in [
            Setting::Switch(glow::RASTERIZER_DISCARD, false),
            Setting::Switch(glow::DITHER, false),
            Setting::Switch(glow::SCISSOR_TEST, true),
            Setting::Scissor(rectangle(canvas.viewport)),
            Setting::DepthMask(true),
            Setting::StencilMask(glow::FRONT, 0xff),
        ] {
            self.state.set(setting);
        }
        self.with_outputs(canvas.target, u32::MAX, |Self { gl, targets, textures, .. }| {
            let attached = canvas.target.map_or(&[][..], |id| &targets[id].textures);
            for output in 0..outputs as u32 {
                let format = attached.get(output as usize).map_or(Format::Rgba8, |&id| textures[id].format);
                // SAFETY: current, and each colour has the four values that GL reads.
                unsafe {
                    match format.sampled() {
                        Sampled::Uint => gl.clear_buffer_u32_slice(glow::COLOR, output, &color.as_uvec4().to_array()),
                        Sampled::Int => gl.clear_buffer_i32_slice(glow::COLOR, output, &color.as_ivec4().to_array()),
                        _ => gl.clear_buffer_f32_slice(glow::COLOR, output, &color.to_array()),
                    }
                }
            }
        });
        if let Some(depth) = depth {
            // SAFETY: current.
            unsafe { self.gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, 0) };
        }
        Ok(())
    }

    fn dispatch(&mut self, groups: UVec3) -> Result<()> {
        // SAFETY: current, and a compute program linked, so the context has these functions.
        unsafe {
            self.gl.dispatch_compute(groups.x, groups.y, groups.z);
            self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
        }
        Ok(())
    }
}

impl Device {
    /// Draws the full-screen triangle into the bound framebuffer.
    pub fn cover(&mut self, viewport: Viewport, outputs: usize, stencil: Option<Stencil>) -> Result<()> {
        if self.helpers.empty_vertex_array.is_none() {
            // SAFETY: current.
            self.helpers.empty_vertex_array = Some(unsafe { self.gl.create_vertex_array() }.map_err(Error::Driver)?);
        }
        self.state.set(Setting::VertexArray(self.helpers.empty_vertex_array));
        self.state.set(Setting::Viewport(rectangle(viewport)));
        for &switch in &self.capabilities.pass_switches {
            let on = switch == glow::MULTISAMPLE || switch == glow::STENCIL_TEST && stencil.is_some();
            self.state.set(Setting::Switch(switch, on));
        }
        stencil.into_iter().for_each(|stencil| self.use_stencil(stencil));
        if !self.capabilities.dialect.es {
            self.state.set(Setting::PolygonMode([glow::FILL; 2]));
        }
        self.open_outputs(outputs);
        // SAFETY: current, and the vertex array has no attributes, so no memory is read.
        unsafe {
            self.gl.draw_arrays(glow::TRIANGLES, 0, 3);
            if self.programs[self.in_use].has_storage {
                self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
            }
        }
        Ok(())
    }

    pub fn framebuffer(&self, target: Option<usize>) -> Result<Option<glow::Framebuffer>> {
        #[cfg(feature = "headless")]
        if target.is_none() && self.headless.is_some() {
            return Err(Error::Usage("a headless context has no window; use `Target::new`".into()));
        }
        Ok(target.map(|id| self.targets[id].raw))
    }

    pub fn encode_srgb(&mut self, on: bool) {
        if self.capabilities.srgb_switch {
            self.state.set(Setting::Switch(glow::FRAMEBUFFER_SRGB, on));
        }
    }

    /// Notes that the host can now draw to a target without our knowing.
    pub fn expose(&mut self, target: usize) {
        self.targets[target].textures.iter().for_each(|&texture| self.textures[texture].exposed = true);
    }

    /// Binds the canvas for drawing, and returns how many outputs it has.
    pub fn aim(&mut self, canvas: Canvas) -> Result<usize> {
        self.state.set(Setting::Framebuffer(DRAW_FRAMEBUFFER, self.framebuffer(canvas.target)?));
        self.encode_srgb(canvas.srgb);
        let Some(target) = canvas.target.map(|id| &mut self.targets[id]) else { return Ok(1) };
        target.resolved = false;
        target.textures.iter().for_each(|&texture| self.textures[texture].mipmaps.invalidate());
        Ok(target.outputs)
    }

    fn use_stencil(&mut self, stencil: Stencil) {
        // With no bit to write, a driver can test before the shader runs, even one that discards.
        let (comparison, on_pass, written) = match stencil {
            Stencil::Mark => (glow::ALWAYS, glow::REPLACE, 0xff),
            Stencil::WhereMarked => (glow::EQUAL, glow::KEEP, 0),
        };
        for face in [glow::FRONT, glow::BACK] {
            self.state.set(Setting::StencilTest(face, [comparison, 1, 0xff]));
            self.state.set(Setting::StencilActions(face, [glow::KEEP, glow::KEEP, on_pass]));
            self.state.set(Setting::StencilMask(face, written));
        }
    }

    fn open_outputs(&mut self, outputs: usize) {
        for output in 0..outputs as u32 {
            self.state.set(Setting::Blend(output, false));
            self.state.set(Setting::ColorMask(output, [true; 4]));
        }
    }
}

pub(super) fn rectangle(Viewport { origin, size }: Viewport) -> [i32; 4] {
    [origin.x, origin.y, size.x, size.y].map(|pixels| i32::try_from(pixels).unwrap_or(i32::MAX))
}
