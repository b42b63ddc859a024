//! State of the host's that would change our results, and that glow can read but not set. It is an error.

use glow::HasContext;

use super::{capabilities::Driver, device::Device, state_item::StateItem};
use crate::{
    backend::{PassDescriptor, PassWork},
    error::{Error, Result},
    resource::{Format, Sampled},
};

// A compatibility profile's state, which glow has no names for.
const CLAMP_FRAGMENT_COLOR: u32 = 0x891B;
/// `GL_MAP_COLOR`, and the scale and the bias of red, green, blue, alpha and depth, each with its default.
const PIXEL_TRANSFER: [(u32, f32); 11] = [
    (0x0D10, 0.0),
    (0x0D14, 1.0),
    (0x0D15, 0.0),
    (0x0D18, 1.0),
    (0x0D19, 0.0),
    (0x0D1A, 1.0),
    (0x0D1B, 0.0),
    (0x0D1C, 1.0),
    (0x0D1D, 0.0),
    (0x0D1E, 1.0),
    (0x0D1F, 0.0),
];

impl Device {
    /// Comes before the draws of a pass.
    pub fn check_state_for_draw(&self, pass: &PassDescriptor) -> Result<()> {
        if self.capabilities.clip_control && self.gl.extras.clip_control.is_none() {
            self.check_clip_control(pass)?;
        }
        if self.capabilities.compatibility && self.outputs_of(pass.area.framebuffer).iter().copied().any(has_floats) {
            self.check_clamping(CLAMP_FRAGMENT_COLOR)?;
        }
        Ok(())
    }

    /// Comes before texels of `format` are read back.
    pub fn check_state_for_read(&self, format: Format) -> Result<()> {
        if !self.capabilities.dialect.es && has_floats(format) {
            self.check_clamping(glow::CLAMP_READ_COLOR)?;
        }
        self.check_pixel_transfer()
    }

    /// Comes before texels pass between our memory and GL's.
    pub fn check_pixel_transfer(&self) -> Result<()> {
        // SAFETY: the context is current, and each parameter is one number.
        let is_changed =
            |&(parameter, default): &(u32, f32)| unsafe { self.gl.get_parameter_f32(parameter) } != default;
        if self.capabilities.compatibility && PIXEL_TRANSFER.iter().any(is_changed) {
            return refuse("`glPixelTransfer` would change the texels; give it its defaults for this call");
        }
        Ok(())
    }

    fn check_clip_control(&self, pass: &PassDescriptor) -> Result<()> {
        // The first draw of a scope has asked, and has then set the depth range.
        let has_asked = self.state.was_set(StateItem::DepthRange([0.0, 1.0]));
        if !has_asked && Driver(&self.gl).word(glow::CLIP_ORIGIN) == glow::UPPER_LEFT {
            return refuse("`glClipControl` has the origin at the upper left; give it `GL_LOWER_LEFT` for this draw");
        }
        let uses_depth = pass.work == PassWork::Meshes || pass.state.depth_test.is_some();
        if uses_depth && Driver(&self.gl).word(glow::CLIP_DEPTH_MODE) == glow::ZERO_TO_ONE {
            return refuse("`glClipControl` has depth from 0 to 1; give it `GL_NEGATIVE_ONE_TO_ONE` for this draw");
        }
        Ok(())
    }

    fn check_clamping(&self, which: u32) -> Result<()> {
        if Driver(&self.gl).word(which) == u32::from(glow::TRUE) {
            return refuse("`glClampColor` would clamp floats to 0 to 1; give it `GL_FIXED_ONLY` for this call");
        }
        Ok(())
    }
}

fn has_floats(format: Format) -> bool {
    format.sampled() == Sampled::Float
        && !format.is_depth()
        && !format.is_normalized_bytes()
        && !format.is_deep_normalized()
}

fn refuse(fault: &str) -> Result<()> {
    Err(Error::Usage(fault.into()))
}
