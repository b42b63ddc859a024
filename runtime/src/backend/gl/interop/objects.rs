//! Lending our textures and targets to the host, and borrowing the host's.

use glam::UVec2;

use super::Gl;
use crate::{
    backend::{HostState, Rows, gl::device::Device},
    error::{Error, Result},
    gpu::{Target, TextureOf},
    resource::{Format, Sampled, TextureDescriptor, marker::Shape},
};

impl<S: Shape> TextureOf<S> {
    /// Borrows a texture of the host's. Its parameters and mipmaps are left alone, and it is not freed. Sample it with
    /// mipmaps only if it has them: GL reads it as black otherwise. Its views are of its first level alone.
    ///
    /// [`Rows::TopFirst`] costs a copy each time that it is bound, and is for 2D textures that can be drawn to.
    ///
    /// # Safety
    ///
    /// `raw` must be a texture of this context with this shape, size and format, for as long as the handle or any of
    /// its samplers is used.
    pub unsafe fn from_raw(gl: &mut Gl, raw: glow::Texture, size: S::Size, format: Format, rows: Rows) -> Result<Self> {
        let size = S::extent(size);
        let descriptor = TextureDescriptor::new(S::DIMENSION, format);
        gl.run(HostState::Restore, |context| {
            context.backend.check_support(S::DIMENSION, format)?;
            Self::borrow_from_host(context, size, descriptor, rows, |context| {
                let device = Device::of(context)?;
                let borrowed = device.borrow_texture(raw, descriptor, size);
                match rows {
                    Rows::BottomFirst => Ok(borrowed),
                    Rows::TopFirst => device.create_mirrored_copy(borrowed),
                }
            })
        })
    }

    /// The GL name, valid while the handle lives. It reads as [`sampler`](Self::sampler) does. Do not delete it or
    /// change its storage. On GLES, a texture that has been an image gets a new name when it is resized.
    ///
    /// This resolves a target with several samples, so for one of those call it again after each draw.
    pub fn raw(&self, gl: &Gl) -> Result<glow::Texture> {
        gl.run(HostState::Overwrite, |context| {
            let id = self.lend_to_host(context)?;
            Ok(Device::of(context)?.lend_texture(id))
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
        if format.is_depth() || format.is_compressed() || format.sampled() != Sampled::Float {
            return Err(Error::Usage(format!("a borrowed framebuffer needs a float or 8-bit output, not {format:?}")));
        }
        gl.run(HostState::Restore, |context| {
            let id = Device::of(context)?.borrow_framebuffer(raw, format);
            Ok(Self::of_host_framebuffer(context.own(id), size, format, rows))
        })
    }

    /// The GL name, valid while the target lives; `None` for the window. Do not delete it or change its attachments.
    pub fn raw(&self, gl: &Gl) -> Result<Option<glow::Framebuffer>> {
        gl.run(HostState::Overwrite, |context| {
            let framebuffer = self.lend_to_host(context)?.framebuffer;
            let device = Device::of(context)?;
            device.undo_changes_for_host();
            device.share_with_host(framebuffer);
            device.raw_framebuffer(framebuffer)
        })
    }
}
