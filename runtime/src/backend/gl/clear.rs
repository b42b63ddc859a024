//! Clearing a pass's views.

use glam::Vec4;
use glow::HasContext;

use super::{device::Device, passes::rectangle, state_item::StateItem};
use crate::{
    backend::{Load, OutputMask, PassDescriptor},
    resource::{Format, Sampled},
};

impl Device {
    /// Clears the views that the pass loads with a value, in the bound framebuffer, which has this many outputs.
    pub fn clear(&mut self, pass: &PassDescriptor, outputs: usize) {
        self.write_outputs_plainly(outputs);
        for item in [
            StateItem::Switch(glow::RASTERIZER_DISCARD, false),
            StateItem::Switch(glow::DITHER, false),
            StateItem::Switch(glow::SCISSOR_TEST, true),
            StateItem::Scissor(rectangle(pass.area.viewport())),
            StateItem::DepthMask(true),
            StateItem::StencilMask(glow::FRONT, 0xff),
        ] {
            self.state.set(item);
        }
        self.with_outputs(pass.area.framebuffer, OutputMask::ALL, |device| {
            for (output, (&format, operations)) in
                (0..).zip(device.outputs_of(pass.area.framebuffer).iter().zip(&pass.colors))
            {
                if let Load::Clear(color) = operations.load {
                    device.clear_output(output, format, color);
                }
            }
        });
        if let Load::Clear(depth) = pass.depth.load {
            // SAFETY: the context is current.
            unsafe { self.gl.clear_buffer_depth_stencil(glow::DEPTH_STENCIL, 0, depth, 0) };
        }
    }

    fn clear_output(&self, output: u32, format: Format, color: Vec4) {
        // SAFETY: the context is current, and each colour has the four values that GL reads.
        unsafe {
            match format.sampled() {
                Sampled::Uint => self.gl.clear_buffer_u32_slice(glow::COLOR, output, &color.as_uvec4().to_array()),
                Sampled::Int => self.gl.clear_buffer_i32_slice(glow::COLOR, output, &color.as_ivec4().to_array()),
                _ => self.gl.clear_buffer_f32_slice(glow::COLOR, output, &color.to_array()),
            }
        }
    }
}
