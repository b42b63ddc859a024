//! Copying texels on the GPU: between textures, from a texture's samples, or upside down from a texture of the host's.
//!
//! None of these changes a binding, since each may run while the textures of a draw are being bound.

use glam::UVec2;
use glow::{DRAW_FRAMEBUFFER, HasContext, READ_FRAMEBUFFER};

use super::{device::Device, formats, framebuffers::Attached, state_item::StateItem};
use crate::{
    backend::{Rows, Subresource, TextureBox, Textures, Viewport},
    error::Result,
    resource::{Format, TextureId},
};

impl Device {
    pub fn copy_box(&mut self, from: TextureBox, to: TextureBox) -> Result<()> {
        let format = self.textures[to.texture].format;
        // Inside `bound`, no `begin` comes between the host's last draw and this copy.
        self.finish_host_stores();
        if !self.can_draw_to(format) {
            return self.copy_image(from, to);
        }
        for layer in 0..to.texels.size.z {
            let size = to.texels.size.truncate();
            self.between(Attached::Texels(from.layer(layer)), to.layer(layer), |device| {
                device.checked("copy texels", || device.blit(format, Viewport::whole(size), Rows::BottomFirst))
            })?;
        }
        Ok(())
    }

    pub fn resolve_samples(&mut self, id: TextureId) -> Result<()> {
        let texture = &self.textures[id];
        let (format, size) = (texture.format, texture.size.truncate());
        if size == UVec2::ZERO {
            return Ok(());
        }
        self.between(Attached::Drawn(Subresource::whole(id)), Subresource::whole(id), |device| {
            device.blit(format, Viewport::whole(size), Rows::BottomFirst);
            Ok(())
        })
    }

    /// Fills `copy` with the rows of `original` in reverse.
    pub fn copy_mirrored(&mut self, original: TextureId, copy: TextureId) -> Result<()> {
        self.copy_reversed(Subresource::whole(original), Viewport::whole(self.textures[copy].size.truncate()), copy)
    }

    /// Fills `copy`, which has the size of `area`, with the rows of that part of a view in reverse.
    pub fn copy_reversed(&mut self, view: Subresource, area: Viewport, copy: TextureId) -> Result<()> {
        let format = self.textures[copy].format;
        self.between(Attached::Texels(view), Subresource::whole(copy), |device| {
            device.checked("mirror a texture", || device.blit(format, area, Rows::TopFirst))
        })
    }

    /// Runs `work` with the framebuffers and the state of a blit, and then undoes all changes of state.
    fn between(&mut self, from: Attached, to: Subresource, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.restoring_state(|device| {
            device.state.set(StateItem::Switch(glow::SCISSOR_TEST, false));
            device.state.set(StateItem::Switch(glow::RASTERIZER_DISCARD, false));
            device.set_srgb_encoding(true);
            device.with_attached(DRAW_FRAMEBUFFER, Attached::Texels(to), |device| {
                device.with_attached(READ_FRAMEBUFFER, from, work)
            })
        })
    }

    /// Fills the framebuffer that is bound for drawing from an area of the one that is bound for reading, which has `source_rows`.
    fn blit(&self, format: Format, area: Viewport, source_rows: Rows) {
        let (start, size) = (area.origin.as_ivec2(), area.size.as_ivec2());
        let end = start + size;
        let buffers = match format {
            Format::Depth24Stencil8 => glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT,
            _ if format.is_depth() => glow::DEPTH_BUFFER_BIT,
            _ => glow::COLOR_BUFFER_BIT,
        };
        let [bottom, top] = match source_rows {
            Rows::BottomFirst => [start.y, end.y],
            Rows::TopFirst => [end.y, start.y],
        };
        // SAFETY: the context is current.
        unsafe { self.gl.blit_framebuffer(start.x, bottom, end.x, top, 0, 0, size.x, size.y, buffers, glow::NEAREST) };
    }

    /// Copies texels of a format that no framebuffer can hold.
    fn copy_image(&mut self, from: TextureBox, to: TextureBox) -> Result<()> {
        let (source, destination) = (&self.textures[from.texture], &self.textures[to.texture]);
        if !self.capabilities.textures.copies_images {
            return Err(self.unsupported(&format!("copying {:?} needs OpenGL 4.3 or GLES 3.2", source.format)));
        }
        let [width, height, depth] = to.texels.size.as_ivec3().to_array();
        // SAFETY: the context is current and has this function, and no memory is passed.
        self.checked("copy texels", || unsafe {
            self.gl.copy_image_sub_data(
                source.raw,
                formats::texture_target(source.dimension),
                from.texels.level as i32,
                0,
                0,
                from.texels.origin.z as i32,
                destination.raw,
                formats::texture_target(destination.dimension),
                to.texels.level as i32,
                0,
                0,
                to.texels.origin.z as i32,
                width,
                height,
                depth,
            );
        })
    }
}
