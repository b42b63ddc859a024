//! Lending our objects to the host, and borrowing the host's.

use std::sync::Arc;

use glam::UVec2;

use super::{Gl, device::Device, targets::Framebuffer, textures};
use crate::{
    backend::{Access, Rows, Textures},
    error::{Error, Result},
    gpu::{Target, TextureOf, target::Surface, texture::check_borrowed},
    resource::{Format, Object, marker::Shape},
};

impl<S: Shape> TextureOf<S> {
    /// Borrows a texture of the host's. Its parameters and mipmaps are left alone, and it is not freed. Sample it with
    /// mipmaps only if it has them: GL reads it as black otherwise.
    ///
    /// [`Rows::TopFirst`] costs a copy each time that it is bound, and is for 2D textures that can be drawn to.
    ///
    /// # Safety
    ///
    /// `raw` must be a texture of this context with this shape, size and format, for as long as the handle or any of
    /// its samplers is used.
    pub unsafe fn from_raw(gl: &mut Gl, raw: glow::Texture, size: S::Size, format: Format, rows: Rows) -> Result<Self> {
        let size = S::extent(size);
        gl.run(Access::Borrow, |context| {
            check_borrowed(context.backend.limits(), S::DIMENSION, size, rows)?;
            let texture =
                textures::Texture { size, borrowed: true, ..textures::Texture::new(raw, S::DIMENSION, format) };
            let device = Device::of(context)?;
            if rows == Rows::BottomFirst {
                let id = device.textures.insert(texture);
                return Ok(Self::adopt(context, id, size, format, rows));
            }
            let id = device.create_texture(S::DIMENSION, format)?;
            device.textures[id].mirrors = Some(device.textures.insert(texture));
            device.textures[id].exposed = true;
            let stored = device.allocate_texels(id, size);
            let copy = Self::adopt(context, id, size, format, rows);
            stored.map(|()| copy)
        })
    }

    /// The GL name, valid while the handle lives. It reads as [`sampler`](Self::sampler) does. Do not delete it or
    /// change its storage.
    ///
    /// This resolves a target with several samples, so for one of those call it again after each draw.
    pub fn raw(&self, gl: &Gl) -> Result<glow::Texture> {
        gl.run(Access::Leave, |context| {
            let id = context.id(&self.image.handle, "the texture")?;
            let device = Device::of(context)?;
            device.resolve(id)?;
            device.textures[id].exposed = true;
            self.image.content.expose();
            Ok(device.textures[id].raw)
        })
    }
}

impl Target {
    /// Borrows a framebuffer of the host's. It is not freed.
    ///
    /// With [`Rows::TopFirst`] your own meshes are mirrored too, so `bound` draws them with `glFrontFace(GL_CW)`.
    ///
    /// # Safety
    ///
    /// `raw` must be a complete framebuffer of this context, with one output of this size and format, for as long as
    /// the target is used.
    pub unsafe fn from_raw(
        gl: &mut Gl,
        raw: glow::Framebuffer,
        size: UVec2,
        format: Format,
        rows: Rows,
    ) -> Result<Self> {
        if format.is_depth() || format.sampled() != crate::resource::Sampled::Float {
            return Err(Error::Usage(format!("a borrowed framebuffer needs a float or 8-bit output, not {format:?}")));
        }
        gl.run(Access::Borrow, |context| {
            let id = Device::of(context)?.targets.insert(Framebuffer::borrowed(raw));
            let handle = Some(Arc::new(context.handle(Object::Target(id))));
            Ok(Self::whole(Surface::Host { handle, size, format }, rows))
        })
    }

    /// The GL name, valid while the target lives; `None` for the window. Do not delete it or change its attachments.
    pub fn raw(&self, gl: &Gl) -> Result<Option<glow::Framebuffer>> {
        gl.run(Access::Leave, |context| {
            let target = self.canvas(context)?.target;
            let device = Device::of(context)?;
            device.undo_changes_for_host();
            self.expose();
            target.into_iter().for_each(|target| device.expose(target));
            device.framebuffer(target)
        })
    }
}
