//! Making and filling textures.

use glam::{UVec2, UVec3};
use glow::{HasContext, PixelUnpackData};

use super::{device::Device, formats, setting::Setting};
use crate::{
    backend::{Readable, Textures, Viewport},
    error::{Error, Result},
    resource::{Dimension, Format},
};

const DEPTH_TEXTURE_MODE: u32 = 0x884B;

pub(super) struct Texture {
    pub raw: glow::Texture,
    pub dimension: Dimension,
    pub format: Format,
    /// Zero while it has no storage: before the first allocation, and after one that failed.
    pub size: UVec3,
    /// The host made it, keeps its mipmaps and frees it.
    pub borrowed: bool,
    /// The host may draw into it at any time, so nothing derived from it stays current.
    pub exposed: bool,
    pub mipmaps: Mipmaps,
    /// The target whose samples are resolved into it.
    pub multisampled_by: Option<usize>,
    /// The host's texture that it is a mirrored copy of.
    pub mirrors: Option<usize>,
}

/// The state of a texture's smaller levels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mipmaps {
    /// They have no memory at the texture's present size.
    Unallocated,
    /// The first level has changed since they were made.
    Stale,
    Current,
}

impl Mipmaps {
    pub fn invalidate(&mut self) {
        if *self == Self::Current {
            *self = Self::Stale;
        }
    }
}

impl Texture {
    /// GL would read a texture without storage as black.
    pub fn check_storage(&self) -> Result<()> {
        if self.size == UVec3::ZERO && !self.borrowed {
            let fault = "the texture lost its texels when the device ran out of memory; \
                         write all of it again, or resize its target again";
            return Err(Error::Usage(fault.into()));
        }
        Ok(())
    }

    pub fn new(raw: glow::Texture, dimension: Dimension, format: Format) -> Self {
        Self {
            raw,
            dimension,
            format,
            size: UVec3::ZERO,
            borrowed: false,
            exposed: false,
            mipmaps: Mipmaps::Unallocated,
            multisampled_by: None,
            mirrors: None,
        }
    }
}

impl Textures for Device {
    fn can_draw_to(&self, format: Format) -> bool {
        self.capabilities.can_draw_to(format)
    }

    fn can_filter(&self, format: Format) -> bool {
        self.capabilities.can_filter(format)
    }

    fn create_texture(&mut self, dimension: Dimension, format: Format) -> Result<usize> {
        // SAFETY: current.
        let raw = unsafe { self.gl.create_texture() }.map_err(Error::Driver)?;
        Ok(self.textures.insert(Texture::new(raw, dimension, format)))
    }

    fn write_texture(&mut self, texture: usize, part: Option<UVec2>, size: UVec3, bytes: &[u8]) -> Result<()> {
        if part.is_some() {
            self.textures[texture].check_storage()?;
        }
        self.check_pixel_transfer()?;
        self.store_texels(texture, part, size, Some(bytes))
    }

    #[cfg(feature = "image")]
    fn allocate_texture(&mut self, texture: usize, size: UVec3) -> Result<()> {
        self.allocate_texels(texture, size)
    }

    fn create_target(&mut self, colors: &[usize], depth: Option<usize>, samples: u32) -> Result<usize> {
        self.create_framebuffer(colors, depth, samples)
    }

    fn resize_target(&mut self, target: usize, size: UVec3) -> Result<()> {
        self.resize_framebuffer(target, size).inspect_err(|_| {
            // Even those that have storage no longer hold the target's picture.
            for &texture in &self.targets[target].textures {
                self.textures[texture].size = UVec3::ZERO;
            }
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
    /// Gives a texture its size, with undefined texels. It keeps its name, so what refers to it follows.
    pub fn allocate_texels(&mut self, id: usize, size: UVec3) -> Result<()> {
        self.store_texels(id, None, size, None)
    }

    fn store_texels(&mut self, id: usize, part: Option<UVec2>, size: UVec3, bytes: Option<&[u8]>) -> Result<()> {
        let Texture { raw, dimension, format, size: old_size, .. } = self.textures[id];
        let texels = size.x as usize * size.y as usize * size.z as usize;
        assert!(bytes.is_none_or(|bytes| bytes.len() == texels * format.bytes()), "GL would read past the bytes");
        // On the web glow views the bytes as an array of their type, which must be aligned.
        let misaligned =
            bytes.filter(|bytes| cfg!(target_arch = "wasm32") && !bytes.as_ptr().cast::<u32>().is_aligned());
        let copy = misaligned.map(bytemuck::pod_collect_to_vec::<u8, u32>);
        let bytes = bytes.map(|bytes| copy.as_ref().map_or(bytes, |copy| &bytemuck::cast_slice(copy)[..bytes.len()]));
        let target = formats::texture_target(dimension);
        self.state.force(Setting::Texture(self.unit(0), target, Some(raw)));
        self.pack_tightly(glow::PIXEL_UNPACK_BUFFER);

        let (internal, layout, ty) = formats::texel(format);
        let (gl, internal, [width, height, depth]) = (&self.gl, internal as i32, size.as_ivec3().to_array());
        let overwrite = bytes.is_some() && (size == old_size || part.is_some());
        if !overwrite {
            // A driver that finds no memory may have dropped the old storage, so the next write must ask for new.
            self.textures[id].size = UVec3::ZERO;
            self.textures[id].mipmaps = Mipmaps::Unallocated;
        }
        let [x, y] = part.unwrap_or_default().as_ivec2().to_array();
        // SAFETY: current; GL reads tightly packed texels, and the length of the bytes was checked above.
        self.checked("fill a texture", || unsafe {
            let plane = |target, bytes| match (overwrite, PixelUnpackData::Slice(bytes)) {
                (true, data) => gl.tex_sub_image_2d(target, 0, x, y, width, height, layout, ty, data),
                (false, data) => gl.tex_image_2d(target, 0, internal, width, height, 0, layout, ty, data),
            };
            match (dimension, PixelUnpackData::Slice(bytes)) {
                (Dimension::D2, _) => plane(target, bytes),
                (Dimension::Cube, _) => (0..6).for_each(|face| {
                    let bytes = bytes.and_then(|bytes| bytes.chunks(bytes.len() / 6).nth(face));
                    plane(glow::TEXTURE_CUBE_MAP_POSITIVE_X + face as u32, bytes)
                }),
                (_, data) if overwrite => {
                    gl.tex_sub_image_3d(target, 0, 0, 0, 0, width, height, depth, layout, ty, data)
                }
                (_, data) => gl.tex_image_3d(target, 0, internal, width, height, depth, 0, layout, ty, data),
            }
        })?;
        if old_size == UVec3::ZERO {
            // Our sampler objects override these. A host that has none would find GL's defaults incomplete, and black.
            let filter = if self.capabilities.can_filter(format) { glow::LINEAR } else { glow::NEAREST };
            let filters = [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER].map(|name| (name, filter));
            let wraps = [glow::TEXTURE_WRAP_S, glow::TEXTURE_WRAP_T, glow::TEXTURE_WRAP_R]
                .map(|name| (name, glow::CLAMP_TO_EDGE));
            // A compatibility profile would put depth in green and blue too.
            let depth =
                (self.capabilities.compatibility && format.is_depth()).then_some((DEPTH_TEXTURE_MODE, glow::RED));
            for (name, value) in filters.into_iter().chain(wraps).chain(depth) {
                // SAFETY: current.
                unsafe { gl.tex_parameter_i32(target, name, value as i32) };
            }
        }
        let texture = &mut self.textures[id];
        texture.size = if part.is_some() { old_size } else { size };
        texture.mipmaps.invalidate();
        Ok(())
    }

    /// Makes transfers in one direction use our memory, without gaps. Memory safety rests on this.
    pub fn pack_tightly(&mut self, direction: u32) {
        let (alignment, zeroed) = match direction {
            glow::PIXEL_PACK_BUFFER => (glow::PACK_ALIGNMENT, &self.capabilities.pack_parameters),
            _ => (glow::UNPACK_ALIGNMENT, &self.capabilities.unpack_parameters),
        };
        // Forced, so that safety does not depend on the host keeping out of a scope.
        self.state.force(Setting::Buffer(direction, None));
        self.state.force(Setting::PixelStore(alignment, 1));
        zeroed.iter().for_each(|&parameter| self.state.force(Setting::PixelStore(parameter, 0)));
    }

    pub fn free_texture(&mut self, id: usize) {
        let texture = self.textures.remove(id);
        texture.mirrors.into_iter().for_each(|original| self.free_texture(original));
        if !texture.borrowed {
            // SAFETY: current, and the texture is ours.
            unsafe { self.gl.delete_texture(texture.raw) };
        }
    }
}
