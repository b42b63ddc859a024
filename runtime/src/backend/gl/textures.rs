//! Making textures, and making their mipmaps.

use glam::{UVec2, UVec3};
use glow::HasContext;

use super::{device::Device, formats, multisample::Samples, state_item::StateItem};
use crate::{
    backend::{ResizeFailure, SourceRows, TargetDescriptor, TextureBox, TextureRead, TextureWrite, Textures},
    error::{Error, Result},
    resource::{Dimension, Format, Levels, TargetId, TextureDescriptor, TextureId},
};

pub(super) struct Texture {
    pub raw: glow::Texture,
    pub dimension: Dimension,
    pub format: Format,
    /// The size of its storage. It is zero before the first allocation, and after one that failed.
    pub size: UVec3,
    /// See [`TextureDescriptor::levels`].
    pub levels: u32,
    /// The levels that its base level and its maximum level select.
    pub selected_levels: Levels,
    /// How many samples each pixel is drawn with.
    pub sample_count: u32,
    /// What [`Textures::resolve`] fills it from, if anything. The texture owns that.
    pub resolve_source: Option<ResolveSource>,
    /// The storage of a buffer texture of ours.
    pub buffer: Option<glow::Buffer>,
    /// The host made it, and frees it.
    pub is_borrowed: bool,
    /// The host has been given its name.
    pub is_lent: bool,
    /// Its storage came from `glTexStorage`, so another size needs another name.
    pub is_immutable: bool,
    /// Its generated mipmaps have storage that fits its present size.
    pub has_mipmaps: bool,
}

#[derive(Clone, Copy)]
pub(super) enum ResolveSource {
    Samples(Samples),
    /// A texture of the host's whose top row is first.
    Mirrored(TextureId),
}

impl Texture {
    fn new(raw: glow::Texture, descriptor: TextureDescriptor) -> Self {
        Self {
            raw,
            dimension: descriptor.dimension,
            format: descriptor.format,
            size: UVec3::ZERO,
            levels: descriptor.levels,
            selected_levels: Levels::ALL,
            sample_count: descriptor.samples,
            resolve_source: None,
            buffer: None,
            is_borrowed: false,
            is_lent: false,
            is_immutable: false,
            has_mipmaps: false,
        }
    }

    /// The samples that are drawn to in its place, if it has any.
    pub fn samples(&self) -> Option<Samples> {
        if let Some(ResolveSource::Samples(samples)) = self.resolve_source { Some(samples) } else { None }
    }

    /// Fails for a texture without storage, which GL would read as black.
    pub fn check_storage(&self) -> Result<()> {
        if self.size == UVec3::ZERO && !self.is_borrowed {
            let fault = "the texture lost its texels when the device ran out of memory; \
                         write all of it again, or resize its target again";
            return Err(Error::Usage(fault.into()));
        }
        Ok(())
    }
}

impl Textures for Device {
    fn can_draw_to(&self, format: Format) -> bool {
        self.capabilities.textures.can_draw_to(format)
    }

    fn can_filter(&self, format: Format) -> bool {
        self.capabilities.textures.can_filter(format)
    }

    fn check_support(&self, dimension: Dimension, format: Format) -> Result<()> {
        let support = &self.capabilities.textures;
        match (support.lack_of_shape(dimension), support.lack_of_format(format)) {
            (Some(need), _) => Err(self.unsupported(need)),
            (_, Some(need)) => Err(self.unsupported(&format!("the format {format:?} needs {need}"))),
            (None, None) => Ok(()),
        }
    }

    fn has_texture_views(&self) -> bool {
        false
    }

    fn can_be_image(&mut self, texture: TextureId, is_exposed: bool) -> bool {
        use Format::*;
        let Texture { format, is_borrowed, .. } = self.textures[texture];
        let es = self.capabilities.dialect.es;
        if es && !matches!(format, Rgba8 | Rgba16F | R32F | Rgba32F | Rgba8Ui | R32Ui | Rgba32Ui | R32I | Rgba32I) {
            return false;
        }
        // Stores to an incomplete texture are dropped, and of the host's only an immutable one is surely complete.
        // On GLES a texture of ours would become immutable, and then get a new name when it is resized.
        let must_be_immutable = is_borrowed || es && is_exposed;
        !must_be_immutable || self.is_immutable(texture)
    }

    fn create_texture(&mut self, mut descriptor: TextureDescriptor) -> Result<TextureId> {
        // Firefox gives 16-bit depth samples 24 bits, and then refuses to resolve them into 16.
        if cfg!(target_arch = "wasm32") && descriptor.samples > 1 && descriptor.format == Format::Depth16 {
            descriptor.format = Format::Depth24;
        }
        let raw = self.new_texture_object()?;
        Ok(self.textures.insert(Texture::new(raw, descriptor)))
    }

    fn allocate_texture(&mut self, texture: TextureId, size: UVec3) -> Result<()> {
        self.allocate_texels(texture, size)
    }

    fn write_texture(&mut self, texture: TextureId, write: TextureWrite, rows: SourceRows) -> Result<()> {
        let texels = write.texels();
        let Texture { dimension, format, size, .. } = self.textures[texture];
        if let (Dimension::Buffer, Some(bytes)) = (dimension, rows.packed()) {
            return self.fill_buffer_texture(texture, texels.size, bytes);
        }
        self.check_pixel_transfer()?;
        if let TextureWrite::Whole(new_size) = write
            && new_size != size
        {
            // Most textures are filled only as they are made, which would not repay making a buffer and keeping it.
            self.allocate_texels(texture, new_size)?;
            return self.upload_rows(texture, texels, rows);
        }
        self.textures[texture].check_storage()?;
        if self.gains_from_unpack_buffer(format, rows.count() * rows.row_length()) {
            return self.upload_through_buffer(texture, texels, rows);
        }
        self.upload_rows(texture, texels, rows)
    }

    fn copy_texels(&mut self, from: TextureBox, to: TextureBox) -> Result<()> {
        self.textures[from.texture].check_storage()?;
        self.textures[to.texture].check_storage()?;
        // The formats differ only where `create_texture` has chosen another, and depth cannot be blitted between two.
        if self.textures[from.texture].format != self.textures[to.texture].format {
            let fault = "on WebGL a `Depth16` with several samples cannot be copied to one without; use `Depth24`";
            return Err(Error::Unsupported(fault.into()));
        }
        self.copy_box(from, to)
    }

    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()> {
        // The driver does its own staging.
        Ok(())
    }

    fn resolve(&mut self, texture: TextureId) -> Result<()> {
        match self.textures[texture].resolve_source {
            Some(ResolveSource::Samples(_)) => self.resolve_samples(texture),
            Some(ResolveSource::Mirrored(original)) => self.copy_mirrored(original, texture),
            None => Ok(()),
        }
    }

    fn generate_mipmaps(&mut self, texture: TextureId) -> Result<()> {
        self.textures[texture].check_storage()?;
        let Texture { dimension, format, has_mipmaps, .. } = self.textures[texture];
        if !(self.can_filter(format) && self.can_draw_to(format)) {
            return Err(Error::Unsupported(format!("this device cannot make mipmaps of {format:?}")));
        }
        self.with_texture_bound(texture, |device| {
            let target = formats::texture_target(dimension);
            // SAFETY: the context is current.
            let generate = || unsafe { device.gl.generate_mipmap(target) };
            // Asking for errors can stall the driver, so that is done only when the levels take new memory.
            if has_mipmaps {
                generate();
                return Ok(());
            }
            device.checked("make mipmaps", generate)
        })?;
        self.textures[texture].has_mipmaps = true;
        Ok(())
    }

    fn create_target(&mut self, descriptor: TargetDescriptor) -> Result<TargetId> {
        self.create_framebuffer(descriptor)
    }

    fn resize_target(&mut self, target: TargetId, size: UVec2) -> Result<(), ResizeFailure> {
        self.resize_framebuffer(target, size).map_err(|error| {
            // Even the textures that have storage no longer hold the target's picture.
            for view in self.targets[target].views() {
                self.textures[view.texture].size = UVec3::ZERO;
            }
            ResizeFailure { error, has_lost_texels: true }
        })
    }

    fn read(&mut self, read: TextureRead, bytes: &mut [u8]) -> Result<()> {
        self.read_now(read, bytes)
    }
}

impl Device {
    /// Gives an id to a texture of the host's.
    pub fn borrow_texture(&mut self, raw: glow::Texture, descriptor: TextureDescriptor, size: UVec3) -> TextureId {
        self.textures.insert(Texture { size, is_borrowed: true, ..Texture::new(raw, descriptor) })
    }

    /// Makes the texture that is sampled in place of a borrowed one whose top row is first. It takes over `original`.
    pub fn create_mirrored_copy(&mut self, original: TextureId) -> Result<TextureId> {
        let Texture { dimension, format, size, .. } = self.textures[original];
        let copy = self.create_texture(TextureDescriptor::new(dimension, format));
        let copy = copy.inspect_err(|_| self.free_texture(original))?;
        self.textures[copy].resolve_source = Some(ResolveSource::Mirrored(original));
        self.allocate_texels(copy, size).inspect_err(|_| {
            self.state.restore();
            self.free_texture(copy);
        })?;
        Ok(copy)
    }

    pub fn new_texture_object(&self) -> Result<glow::Texture> {
        // SAFETY: the context is current.
        unsafe { self.gl.create_texture() }.map_err(|_| self.failure("make a texture"))
    }

    /// Runs `work` while a texture is bound to the active unit, and then undoes all changes of state.
    ///
    /// The unit may already hold one of the textures that the next draw samples.
    pub fn with_texture_bound<R>(&mut self, texture: TextureId, work: impl FnOnce(&mut Self) -> R) -> R {
        let Texture { raw, dimension, .. } = self.textures[texture];
        self.restoring_state(|device| {
            device.state.force(StateItem::Texture(
                device.texture_unit(0),
                formats::texture_target(dimension),
                Some(raw),
            ));
            work(device)
        })
    }

    /// Makes pixel transfers use our own memory, without gaps. Memory safety rests on this.
    ///
    /// `direction` is `GL_PIXEL_PACK_BUFFER` for reading back, and `GL_PIXEL_UNPACK_BUFFER` for uploading.
    pub fn pack_tightly(&mut self, direction: u32) {
        let (alignment, zeroed) = match direction {
            glow::PIXEL_PACK_BUFFER => (glow::PACK_ALIGNMENT, &self.capabilities.pack_parameters),
            _ => (glow::UNPACK_ALIGNMENT, &self.capabilities.unpack_parameters),
        };
        // These are forced, so that safety does not depend on the host making no GL calls inside a scope.
        self.state.force(StateItem::Buffer(direction, None));
        self.state.force(StateItem::PixelStore(alignment, 1));
        for &parameter in zeroed {
            self.state.force(StateItem::PixelStore(parameter, 0));
        }
    }

    pub fn free_texture(&mut self, id: TextureId) {
        let texture = self.textures.remove(id);
        self.narrowed_textures.retain(|&narrowed| narrowed != id);
        match texture.resolve_source {
            Some(ResolveSource::Mirrored(original)) => self.free_texture(original),
            Some(ResolveSource::Samples(samples)) => self.free_samples(samples),
            None => {}
        }
        if !texture.is_borrowed {
            // SAFETY: the context is current, and the texture and its buffer are ours.
            unsafe {
                self.gl.delete_texture(texture.raw);
                if let Some(buffer) = texture.buffer {
                    self.gl.delete_buffer(buffer);
                }
            }
        }
    }
}
