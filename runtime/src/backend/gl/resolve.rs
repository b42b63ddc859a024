//! Filling a texture by a blit: from the samples of a multisampled target, or upside down from a texture of the host's.

use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER};

use super::{device::Device, formats, state_item::StateItem};
use crate::{
    backend::Rows,
    error::Result,
    resource::{TargetId, TextureId},
};

impl Device {
    /// Resolves the samples that a target keeps for its view of this index.
    pub fn resolve_samples(&mut self, target: TargetId, view: usize) -> Result<()> {
        if !self.targets[target].is_complete() {
            return Ok(());
        }
        let texture = self.targets[target].views()[view].texture;
        let format = self.textures[texture].format;
        self.with_blit_state(|device| {
            device.with_attached(DRAW_FRAMEBUFFER, texture, |device| {
                device.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, Some(device.targets[target].raw)));
                // SAFETY: the context is current.
                let read_output = |output| unsafe { device.gl.read_buffer(formats::attachment(format, output)) };
                if !format.is_depth() {
                    read_output(view);
                }
                device.blit(texture, Rows::BottomFirst);
                // A host that reads from the framebuffer expects its first output.
                if !format.is_depth() && view > 0 {
                    read_output(0);
                }
                Ok(())
            })
        })
    }

    /// Fills `copy` with the rows of `original` in reverse.
    pub fn copy_mirrored(&mut self, original: TextureId, copy: TextureId) -> Result<()> {
        self.with_blit_state(|device| {
            device.with_attached(DRAW_FRAMEBUFFER, copy, |device| {
                device.with_attached(READ_FRAMEBUFFER, original, |device| {
                    device.checked("mirror a texture whose top row is first", || device.blit(copy, Rows::TopFirst))
                })
            })
        })
    }

    /// Runs `work` with the state that a blit depends on, and then undoes all changes of state.
    fn with_blit_state(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.restoring_state(|device| {
            device.state.set(StateItem::Switch(glow::SCISSOR_TEST, false));
            device.state.set(StateItem::Switch(glow::RASTERIZER_DISCARD, false));
            device.set_srgb_encoding(true);
            work(device)
        })
    }

    /// Fills a texture that is bound for drawing from the framebuffer that is bound for reading, which has `source_rows`.
    fn blit(&self, texture: TextureId, source_rows: Rows) {
        let texture = &self.textures[texture];
        let size = texture.size.as_ivec3();
        let buffer = if texture.format.is_depth() { glow::DEPTH_BUFFER_BIT } else { glow::COLOR_BUFFER_BIT };
        let [bottom, top] = match source_rows {
            Rows::BottomFirst => [0, size.y],
            Rows::TopFirst => [size.y, 0],
        };
        // SAFETY: the context is current.
        unsafe { self.gl.blit_framebuffer(0, bottom, size.x, top, 0, 0, size.x, size.y, buffer, glow::NEAREST) };
    }
}
