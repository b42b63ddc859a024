//! Making and filling textures, and making their mipmaps.

use glam::{UVec2, UVec3};
use glow::{HasContext, PixelUnpackData};

use super::{device::Device, formats, state_item::StateItem};
use crate::{
    backend::{Readable, ResizeFailure, TargetDescriptor, TextureDescriptor, TextureWrite, Textures, Viewport},
    error::{Error, Result},
    resource::{Dimension, Format, TargetId, TextureId},
};

/// A parameter of the compatibility profile, which glow has no name for.
const DEPTH_TEXTURE_MODE: u32 = 0x884B;

pub(super) struct Texture {
    pub raw: glow::Texture,
    pub dimension: Dimension,
    pub format: Format,
    /// The size of its storage. It is zero before the first allocation, and after one that failed.
    pub size: UVec3,
    /// What [`Textures::resolve`] fills it from, if anything.
    pub resolve_source: Option<ResolveSource>,
    /// The host made it, and frees it.
    is_borrowed: bool,
    /// Its smaller levels have storage that fits its present size.
    has_levels: bool,
}

#[derive(Clone, Copy)]
pub(super) enum ResolveSource {
    /// The samples of a multisampled target, and the index of this texture among its views.
    Samples { target: TargetId, view: usize },
    /// A texture of the host's whose top row is first. This texture owns that id.
    Mirrored(TextureId),
}

impl Texture {
    fn new(raw: glow::Texture, dimension: Dimension, format: Format) -> Self {
        Self { raw, dimension, format, size: UVec3::ZERO, resolve_source: None, is_borrowed: false, has_levels: false }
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
        self.capabilities.can_draw_to(format)
    }

    fn can_filter(&self, format: Format) -> bool {
        self.capabilities.can_filter(format)
    }

    fn create_texture(&mut self, descriptor: TextureDescriptor) -> Result<TextureId> {
        // SAFETY: the context is current.
        let raw = unsafe { self.gl.create_texture() }.map_err(|_| self.failure("make a texture"))?;
        Ok(self.textures.insert(Texture::new(raw, descriptor.dimension, descriptor.format)))
    }

    #[cfg(feature = "image")]
    fn allocate_texture(&mut self, texture: TextureId, size: UVec3) -> Result<()> {
        self.allocate_texels(texture, size)
    }

    fn write_texture(&mut self, texture: TextureId, write: TextureWrite, bytes: &[u8]) -> Result<()> {
        if let TextureWrite::Region(_) = write {
            self.textures[texture].check_storage()?;
        }
        self.check_pixel_transfer()?;
        // The unit may already hold one of the textures that the next draw samples.
        self.restoring_state(|device| device.store_texels(texture, write, Some(bytes)))
    }

    #[cfg(feature = "image")]
    fn finish_uploads(&mut self) -> Result<()> {
        // The driver does its own staging.
        Ok(())
    }

    fn resolve(&mut self, texture: TextureId) -> Result<()> {
        match self.textures[texture].resolve_source {
            Some(ResolveSource::Samples { target, view }) => self.resolve_samples(target, view),
            Some(ResolveSource::Mirrored(original)) => self.copy_mirrored(original, texture),
            None => Ok(()),
        }
    }

    fn generate_mipmaps(&mut self, texture: TextureId) -> Result<()> {
        self.textures[texture].check_storage()?;
        let Texture { raw, dimension, format, has_levels, .. } = self.textures[texture];
        if !(self.can_filter(format) && self.can_draw_to(format)) {
            return Err(Error::Unsupported(format!("this device cannot make mipmaps of {format:?}")));
        }
        // The unit may already hold another of the textures that the next draw samples.
        self.restoring_state(|device| {
            let target = formats::texture_target(dimension);
            device.state.force(StateItem::Texture(device.texture_unit(0), target, Some(raw)));
            // SAFETY: the context is current.
            let generate = || unsafe { device.gl.generate_mipmap(target) };
            // Asking for errors can stall the driver, so that is done only when the levels take new memory.
            if has_levels {
                generate();
                return Ok(());
            }
            device.checked("make mipmaps", generate)
        })?;
        self.textures[texture].has_levels = true;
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

    fn read(&mut self, source: Readable, format: Format, area: Viewport, texels: &mut [[u32; 4]]) -> Result<()> {
        if let Readable::Texture(texture) = source {
            self.textures[texture].check_storage()?;
        }
        self.check_state_for_read(format)?;
        self.read_back(source, format, area, texels)
    }
}

impl Device {
    /// Gives an id to a texture of the host's.
    pub fn borrow_texture(
        &mut self,
        raw: glow::Texture,
        dimension: Dimension,
        format: Format,
        size: UVec3,
    ) -> TextureId {
        self.textures.insert(Texture { size, is_borrowed: true, ..Texture::new(raw, dimension, format) })
    }

    /// Makes the texture that is sampled in place of a borrowed one whose top row is first. It takes over `original`.
    pub fn create_mirrored_copy(&mut self, original: TextureId) -> Result<TextureId> {
        let Texture { dimension, format, size, .. } = self.textures[original];
        let copy = self.create_texture(TextureDescriptor { dimension, format, is_attachment: true });
        let copy = copy.inspect_err(|_| self.free_texture(original))?;
        self.textures[copy].resolve_source = Some(ResolveSource::Mirrored(original));
        self.allocate_texels(copy, size).inspect_err(|_| {
            self.state.restore();
            self.free_texture(copy);
        })?;
        Ok(copy)
    }

    /// Gives a texture this size, with undefined texels. It keeps its name, so whatever refers to it follows.
    pub fn allocate_texels(&mut self, texture: TextureId, size: UVec3) -> Result<()> {
        self.store_texels(texture, TextureWrite::Whole(size), None)
    }

    /// Writes texels, to new storage unless they fit the old. Without `bytes`, it only makes new storage.
    fn store_texels(&mut self, texture: TextureId, write: TextureWrite, bytes: Option<&[u8]>) -> Result<()> {
        let Texture { raw, dimension, format, size: old_size, .. } = self.textures[texture];
        assert!(
            bytes.is_none_or(|bytes| bytes.len() as u64 == write.byte_count(format)),
            "GL would read past the bytes"
        );
        // On the web glow views the bytes as an array of their type, which must be aligned.
        let aligned: Vec<u32>;
        let bytes = match bytes {
            Some(bytes) if cfg!(target_arch = "wasm32") && !bytes.as_ptr().cast::<u32>().is_aligned() => {
                aligned = bytemuck::pod_collect_to_vec(bytes);
                Some(&bytemuck::cast_slice(&aligned)[..bytes.len()])
            }
            bytes => bytes,
        };
        self.state.force(StateItem::Texture(self.texture_unit(0), formats::texture_target(dimension), Some(raw)));
        self.pack_tightly(glow::PIXEL_UNPACK_BUFFER);

        let keeps_storage = match write {
            TextureWrite::Whole(size) => bytes.is_some() && size == old_size,
            TextureWrite::Region(_) => true,
        };
        if !keeps_storage {
            // A driver that finds no memory may have dropped the old storage, so the next write must ask for new.
            self.textures[texture].size = UVec3::ZERO;
            self.textures[texture].has_levels = false;
        }
        let upload = TexelUpload { dimension, format, write, keeps_storage };
        // SAFETY: the context is current, GL reads tightly packed texels, and the length of the bytes was checked above.
        self.checked("fill a texture", || unsafe { upload.send(&self.gl, bytes) })?;
        if old_size == UVec3::ZERO {
            self.set_default_parameters(dimension, format);
        }
        if let TextureWrite::Whole(size) = write {
            self.textures[texture].size = size;
        }
        Ok(())
    }

    /// Makes the bound texture read as `Texture::sampler` does, for a host that uses no sampler objects.
    ///
    /// With GL's own defaults a texture without mipmaps is incomplete, and reads as black.
    fn set_default_parameters(&self, dimension: Dimension, format: Format) {
        // SAFETY: the context is current.
        let set = |name, value: u32| unsafe {
            self.gl.tex_parameter_i32(formats::texture_target(dimension), name, value as i32);
        };
        let filter = if self.can_filter(format) { glow::LINEAR } else { glow::NEAREST };
        set(glow::TEXTURE_MIN_FILTER, filter);
        set(glow::TEXTURE_MAG_FILTER, filter);
        for wrap in [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R] {
            set(wrap, glow::CLAMP_TO_EDGE);
        }
        // A compatibility profile would put depth in green and blue too.
        if self.capabilities.compatibility && format.is_depth() {
            set(DEPTH_TEXTURE_MODE, glow::RED);
        }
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

    pub fn free_texture(&mut self, texture: TextureId) {
        let texture = self.textures.remove(texture);
        if let Some(ResolveSource::Mirrored(original)) = texture.resolve_source {
            self.free_texture(original);
        }
        if !texture.is_borrowed {
            // SAFETY: the context is current, and the texture is ours.
            unsafe { self.gl.delete_texture(texture.raw) };
        }
    }
}

/// The choice among GL's calls that write the first level of the bound texture.
struct TexelUpload {
    dimension: Dimension,
    format: Format,
    write: TextureWrite,
    /// Whether to use `glTexSubImage`, and not `glTexImage`.
    keeps_storage: bool,
}

impl TexelUpload {
    /// # Safety
    ///
    /// The context must be current and unpack tightly, and `bytes` must hold all texels of the write.
    unsafe fn send(&self, gl: &glow::Context, bytes: Option<&[u8]>) {
        let formats::TexelFormat { internal, channels: layout, data_type: ty } = formats::texel(self.format);
        let internal = internal as i32;
        let [width, height, depth] = self.write.size().as_ivec3().to_array();
        let [x, y] = self.write.origin().as_ivec2().to_array();
        let target = formats::texture_target(self.dimension);
        // SAFETY: the caller promises what these calls need.
        unsafe {
            let send_2d = |target, bytes| {
                let data = PixelUnpackData::Slice(bytes);
                if self.keeps_storage {
                    gl.tex_sub_image_2d(target, 0, x, y, width, height, layout, ty, data);
                } else {
                    gl.tex_image_2d(target, 0, internal, width, height, 0, layout, ty, data);
                }
            };
            let data = PixelUnpackData::Slice(bytes);
            match self.dimension {
                Dimension::D2 => send_2d(target, bytes),
                Dimension::Cube => {
                    for face in 0..6 {
                        let face_bytes = bytes.and_then(|bytes| bytes.chunks(bytes.len() / 6).nth(face));
                        send_2d(glow::TEXTURE_CUBE_MAP_POSITIVE_X + face as u32, face_bytes);
                    }
                }
                Dimension::D3 | Dimension::D2Array if self.keeps_storage => {
                    gl.tex_sub_image_3d(target, 0, 0, 0, 0, width, height, depth, layout, ty, data);
                }
                Dimension::D3 | Dimension::D2Array => {
                    gl.tex_image_3d(target, 0, internal, width, height, depth, 0, layout, ty, data);
                }
            }
        }
    }
}
