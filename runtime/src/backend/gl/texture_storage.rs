//! The storage of textures, and the range of their levels that is sampled.
//!
//! Storage is mutable where it can be, so that a texture keeps its name through a resize. Two uses need it immutable.
//! Only then may a level be drawn to while it lies outside the sampled range, and only then is it an image on GLES.

use glam::UVec3;
use glow::{HasContext, PixelUnpackData};

use super::{device::Device, formats, state_item::StateItem, textures::Texture};
use crate::{
    backend::{TexelBox, TextureBox, Textures},
    error::{Error, Result},
    resource::{Compression, Dimension, Format, Levels, TextureDescriptor, TextureId},
};

/// A parameter of the compatibility profile, which glow has no name for.
const DEPTH_TEXTURE_MODE: u32 = 0x884B;

impl Device {
    /// Gives a texture this size, with undefined texels. Targets follow, and no binding changes.
    pub fn allocate_texels(&mut self, id: TextureId, size: UVec3) -> Result<()> {
        self.check_whole_blocks(self.textures[id].format, size)?;
        if self.textures[id].is_immutable {
            self.renew_name(id)?;
        }
        let Texture { dimension, format, levels, size: old_size, .. } = self.textures[id];
        // A driver that finds no memory may have dropped the old storage, so the next write must ask for new.
        self.textures[id].size = UVec3::ZERO;
        self.textures[id].has_mipmaps = false;
        let is_immutable = levels > 1 && self.capabilities.textures.immutable_storage;
        self.with_texture_bound(id, |device| {
            if is_immutable {
                device.allocate_immutable(dimension, format, size, levels)?;
            } else {
                device.allocate_mutable(dimension, format, size, levels)?;
            }
            if old_size == UVec3::ZERO {
                device.set_default_parameters(dimension, format, levels);
            }
            Ok::<_, Error>(())
        })?;
        self.textures[id].size = size;
        self.textures[id].is_immutable = is_immutable;
        Ok(())
    }

    /// Moves the texels of a texture with one level to immutable storage, under the same name. No binding changes.
    pub fn make_immutable(&mut self, id: TextureId) -> Result<()> {
        let Texture { dimension, format, size, has_mipmaps, .. } = self.textures[id];
        let texels = TexelBox::whole(0, size);
        let spare = self.create_texture(TextureDescriptor::new(dimension, format))?;
        let (original, kept) = (TextureBox { texture: id, texels }, TextureBox { texture: spare, texels });
        let mut convert = || {
            self.allocate_texels(spare, size)?;
            self.copy_box(original, kept)?;
            // Immutable storage cannot grow later, so it has room for the mipmaps from the start.
            let levels = if self.can_filter(format) { dimension.most_levels(size) } else { 1 };
            self.textures[id].size = UVec3::ZERO;
            self.with_texture_bound(id, |device| {
                // After `glTexStorage` alone, Mesa goes on sampling the old texels. Shrinking them first makes it let go.
                device.allocate_mutable(dimension, format, size.with_x(1).with_y(1), 1)?;
                device.allocate_immutable(dimension, format, size, levels)
            })?;
            self.textures[id].is_immutable = true;
            self.textures[id].size = size;
            self.copy_box(kept, original)?;
            if has_mipmaps { self.generate_mipmaps(id) } else { Ok(()) }
        };
        let converted = convert();
        self.free_texture(spare);
        converted
    }

    /// Gives a buffer texture these bytes, which are `size` texels.
    pub fn fill_buffer_texture(&mut self, id: TextureId, size: UVec3, bytes: &[u8]) -> Result<()> {
        if self.textures[id].buffer.is_none() {
            self.textures[id].buffer = Some(self.new_buffer_object()?);
        }
        let Texture { buffer, format, .. } = self.textures[id];
        self.textures[id].size = UVec3::ZERO;
        self.with_texture_bound(id, |device| {
            device.state.force(StateItem::Buffer(glow::COPY_WRITE_BUFFER, buffer));
            // SAFETY: the context is current and has buffer textures, and glow passes the slice's own length.
            device.checked("fill a buffer texture", || unsafe {
                device.gl.buffer_data_u8_slice(glow::COPY_WRITE_BUFFER, bytes, glow::STATIC_DRAW);
                device.gl.tex_buffer(glow::TEXTURE_BUFFER, formats::texel(format).internal, buffer);
            })
        })?;
        self.textures[id].size = size;
        Ok(())
    }

    /// Makes samplers read these levels of a texture. No binding changes.
    pub fn select_levels(&mut self, id: TextureId, levels: Levels) {
        let Texture { dimension, levels: count, selected_levels, is_lent, .. } = self.textures[id];
        if count == 1 || selected_levels == levels {
            return;
        }
        self.textures[id].selected_levels = levels;
        if is_lent && levels != Levels::ALL && self.state.restores_changes() {
            self.narrowed_textures.push(id);
        }
        let range = levels.within(count).range();
        // SAFETY: the context is current.
        self.with_texture_bound(id, |device| unsafe {
            let target = formats::texture_target(dimension);
            device.gl.tex_parameter_i32(target, glow::TEXTURE_BASE_LEVEL, range.start as i32);
            device.gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, range.end as i32 - 1);
        });
    }

    /// The name of a texture, for the host, which expects it to have all of its levels.
    pub fn lend_texture(&mut self, id: TextureId) -> glow::Texture {
        self.textures[id].is_lent = true;
        self.select_levels(id, Levels::ALL);
        self.textures[id].raw
    }

    /// Gives the host all levels of its lent textures back, at the end of a scope.
    pub fn widen_lent_textures(&mut self) {
        while let Some(id) = self.narrowed_textures.pop() {
            self.select_levels(id, Levels::ALL);
        }
    }

    /// WebGL has Direct3D's rule for the compressed formats that come from there.
    fn check_whole_blocks(&self, format: Format, size: UVec3) -> Result<()> {
        let has_rule =
            cfg!(target_arch = "wasm32") && format.compression().is_some_and(|kind| kind != Compression::Etc2);
        let UVec3 { x, y, .. } = size;
        if has_rule && !(x.is_multiple_of(4) && y.is_multiple_of(4)) {
            return Err(Error::Unsupported(format!(
                "on WebGL the sides of a texture of {format:?} must be multiples of 4, and not {x}x{y}"
            )));
        }
        Ok(())
    }

    /// Replaces a texture's object by one without storage. It is never called in the middle of a draw.
    fn renew_name(&mut self, id: TextureId) -> Result<()> {
        let raw = self.new_texture_object()?;
        let texture = &mut self.textures[id];
        let old = std::mem::replace(&mut texture.raw, raw);
        texture.is_immutable = false;
        texture.size = UVec3::ZERO;
        // A name becomes a texture, which can be attached, when it is first bound.
        self.with_texture_bound(id, |_| ());
        self.attach_again(id);
        // Neither the cache nor the host's saved state may keep the old name, since GL reuses names.
        self.state.restore();
        // SAFETY: the context is current, and the texture is ours.
        unsafe { self.gl.delete_texture(old) };
        Ok(())
    }

    fn allocate_immutable(&self, dimension: Dimension, format: Format, size: UVec3, levels: u32) -> Result<()> {
        let (target, internal) = (formats::texture_target(dimension), formats::texel(format).internal);
        let [width, height, depth] = size.as_ivec3().to_array();
        // SAFETY: the context is current and has these functions, and no memory is passed.
        self.checked("make a texture", || unsafe {
            match dimension {
                Dimension::D2 | Dimension::Cube => {
                    self.gl.tex_storage_2d(target, levels as i32, internal, width, height)
                }
                _ => self.gl.tex_storage_3d(target, levels as i32, internal, width, height, depth),
            }
        })
    }

    fn allocate_mutable(&mut self, dimension: Dimension, format: Format, size: UVec3, levels: u32) -> Result<()> {
        self.pack_tightly(glow::PIXEL_UNPACK_BUFFER);
        // glow cannot allocate compressed texels without sending some.
        let length = if format.is_compressed() { format.byte_count(size) } else { 0 };
        let length = usize::try_from(length).unwrap_or(usize::MAX);
        Error::check_limit("the size in bytes of a compressed texture's level", length, i32::MAX as usize)?;
        let zeros = bytemuck::try_zeroed_vec(length)
            .map_err(|()| Error::OutOfMemory(format!("out of memory: there is no room for {length} bytes")))?;
        self.checked("fill a texture", || {
            for level in 0..levels {
                let size = dimension.level_size(size, level);
                if dimension != Dimension::Cube {
                    self.allocate_level(formats::texture_target(dimension), format, level, size, &zeros);
                    continue;
                }
                for face in glow::TEXTURE_CUBE_MAP_POSITIVE_X..=glow::TEXTURE_CUBE_MAP_NEGATIVE_Z {
                    self.allocate_level(face, format, level, size.with_z(1), &zeros);
                }
            }
        })
    }

    /// Allocates one level of the bound texture, or of one face. A compressed one is filled from `zeros`.
    fn allocate_level(&self, target: u32, format: Format, level: u32, size: UVec3, zeros: &[u8]) {
        let formats::TexelFormat { internal, channels, data_type } = formats::texel(format);
        let (level, internal) = (level as i32, internal as i32);
        let [width, height, depth] = size.as_ivec3().to_array();
        let has_depth = matches!(target, glow::TEXTURE_3D | glow::TEXTURE_2D_ARRAY | glow::TEXTURE_CUBE_MAP_ARRAY);
        let gl = &*self.gl;
        if format.is_compressed() {
            let zeros = &zeros[..format.byte_count(size) as usize];
            let length = zeros.len() as i32;
            // SAFETY: the context is current and unpacks from our memory, and `length` is that of the bytes.
            unsafe {
                if has_depth {
                    gl.compressed_tex_image_3d(target, level, internal, width, height, depth, 0, length, zeros);
                } else {
                    gl.compressed_tex_image_2d(target, level, internal, width, height, 0, length, zeros);
                }
            }
            return;
        }
        let nothing = PixelUnpackData::Slice(None);
        // SAFETY: the context is current, and with no unpack buffer bound it reads no memory.
        unsafe {
            if has_depth {
                gl.tex_image_3d(target, level, internal, width, height, depth, 0, channels, data_type, nothing);
            } else {
                gl.tex_image_2d(target, level, internal, width, height, 0, channels, data_type, nothing);
            }
        }
    }

    /// Makes the bound texture read as `Texture::sampler` does, for a host that uses no sampler objects.
    ///
    /// With GL's own defaults a texture without all mipmaps is incomplete, and reads as black.
    fn set_default_parameters(&self, dimension: Dimension, format: Format, levels: u32) {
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
        if levels > 1 {
            set(glow::TEXTURE_MAX_LEVEL, levels - 1);
        }
        // A compatibility profile would put depth in green and blue too.
        if self.capabilities.compatibility && format.is_depth() {
            set(DEPTH_TEXTURE_MODE, glow::RED);
        }
    }
}
