//! Textures.

use std::{
    fmt,
    marker::PhantomData,
    sync::{Arc, Mutex},
};

use bytemuck::Pod;
use glam::{UVec2, UVec3, UVec4, Vec4};

use super::{Context, Gpu, memory};
use crate::{
    backend::{Access, Limits, Readable, Rows, Viewport},
    error::{Error, Result},
    resource::{
        AnySampler, Content, Dimension, Format, Image, Meaning, MeaningRecord, Object, Role, Sampled, Sampler,
        Sampling,
        marker::{Cube, D2, D2Array, D3, Float, Shape},
    },
    sync::lock,
};

/// A handle to a texture of any shape. Clones and samplers share it, and the last one dropped frees it.
#[derive(Clone)]
pub struct TextureOf<S> {
    pub(crate) image: Arc<Image>,
    shape: PhantomData<S>,
}

/// A 2D texture, whose size is a `UVec2`.
pub type Texture = TextureOf<D2>;
/// A 3D texture, whose size is a `UVec3`. Its bytes are slice after slice.
pub type Texture3D = TextureOf<D3>;
/// A cube map, whose size is its side. Its bytes are the faces +x, -x, +y, -y, +z and -z.
pub type TextureCube = TextureOf<Cube>;
/// An array of 2D textures, whose size is a `UVec3` with the layers in `z`.
pub type Texture2DArray = TextureOf<D2Array>;

impl<S: Shape> TextureOf<S> {
    /// A texture of these texels: tightly packed, bottom row first.
    pub fn new(gpu: &mut Gpu, size: S::Size, format: Format, bytes: &[u8]) -> Result<Self> {
        if S::DIMENSION == Dimension::D3 && format.is_depth() {
            return Err(Error::Usage(format!("a 3D texture cannot have the format {format:?}")));
        }
        gpu.scope(|gpu| {
            let texture = gpu.run(Access::Borrow, |context| Self::create(context, format, Role::Free))?;
            texture.replace(gpu, size, bytes)?;
            Ok(texture)
        })
    }

    /// Overwrites all texels.
    pub fn write(&self, gpu: &mut Gpu, bytes: &[u8]) -> Result<()> {
        self.replace(gpu, self.size(), bytes)
    }

    /// Gives the texture another size and other texels. Its samplers follow.
    ///
    /// If OpenGL runs out of memory, it keeps its size but must be written again.
    pub fn replace(&self, gpu: &mut Gpu, size: S::Size, bytes: &[u8]) -> Result<()> {
        let size = S::extent(size);
        if size.min_element() == 0 {
            return Err(Error::Usage(format!("a texture cannot be empty, and this one is {size}")));
        }
        if self.image.role != Role::Free && size != self.image.size() {
            return Err(Error::Usage("this texture's size is its target's or the host's to change".into()));
        }
        self.store(gpu, None, size, bytes).map(|()| *lock(&self.image.size) = size)
    }

    /// Its size.
    pub fn size(&self) -> S::Size {
        S::size(self.image.size())
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.image.format
    }

    /// What the numbers that a shader samples from it stand for. `Srgba8` always samples as linear light.
    pub fn meaning(&self) -> Meaning {
        self.image.meaning()
    }

    /// Declares what its numbers stand for, now and after any write. No texel changes.
    ///
    /// A filter or a chain that draws to it converts its result to this meaning.
    pub fn set_meaning(&self, meaning: Meaning) {
        self.image.meaning.declare(meaning);
    }

    /// Whether it can be used with this context. After a loss, or on another context, it must be made again.
    pub fn belongs_to(&self, gpu: &Gpu) -> bool {
        gpu.context().is_ok_and(|context| self.image.handle.id_in(&context.owner).is_some())
    }

    /// A linear, clamped sampler; nearest where the format cannot be filtered.
    ///
    /// For other sampler types, add [`shadow`](Sampler::shadow), [`signed`](Sampler::signed) or
    /// [`unsigned`](Sampler::unsigned).
    pub fn sampler(&self) -> Sampler<S, Float> {
        self.sampler_with(Sampling::LINEAR)
    }

    /// A sampler that reads as you choose.
    pub fn sampler_with(&self, sampling: Sampling) -> Sampler<S, Float> {
        Sampler::from_any(AnySampler { image: Some(self.image.clone()), sampling })
    }

    pub(crate) fn create(context: &mut Context, format: Format, role: Role) -> Result<Self> {
        let id = context.backend.create_texture(S::DIMENSION, format)?;
        Ok(Self::wrap(context, id, UVec3::ZERO, format, role))
    }

    /// A handle to a texture of the host's.
    pub(crate) fn adopt(context: &Context, id: usize, size: UVec3, format: Format, rows: Rows) -> Self {
        Self::wrap(context, id, size, format, if rows == Rows::TopFirst { Role::Mirrored } else { Role::Borrowed })
    }

    fn wrap(context: &Context, id: usize, size: UVec3, format: Format, role: Role) -> Self {
        let handle = context.handle(Object::Texture(id));
        let content = Content::new(matches!(role, Role::Borrowed | Role::Mirrored));
        let meaning = MeaningRecord::default();
        let image = Image { handle, dimension: S::DIMENSION, format, role, size: Mutex::new(size), content, meaning };
        Self { image: Arc::new(image), shape: PhantomData }
    }

    /// See [`Textures::write_texture`](super::Textures::write_texture).
    fn store(&self, gpu: &mut Gpu, part: Option<UVec2>, size: UVec3, bytes: &[u8]) -> Result<()> {
        gpu.run(Access::Borrow, |context| {
            let (id, format) = (context.id(&self.image.handle, "the texture")?, self.format());
            check_size(context.backend.limits(), S::DIMENSION, size)?;
            let needed = size.to_array().into_iter().fold(format.bytes() as u64, |bytes, side| bytes * u64::from(side));
            Err(Error::Usage(match self.image.role {
                Role::Resolved => "a target with several samples can be drawn to or cleared, but not written".into(),
                Role::Mirrored => "a borrowed texture whose top row is first is the host's to write".into(),
                _ if needed != bytes.len() as u64 => {
                    format!("a {format:?} texture of {size} needs {needed} bytes, but {} were given", bytes.len())
                }
                _ if needed == 0 => return Ok(()),
                _ => {
                    self.image.note_write();
                    return context.backend.write_texture(id, part, size, bytes);
                }
            }))
        })
    }
}

impl Texture {
    /// Overwrites a rectangle, as for a glyph in an atlas. The bytes are that rectangle's alone, bottom row first.
    pub fn write_region(&self, gpu: &mut Gpu, origin: UVec2, size: UVec2, bytes: &[u8]) -> Result<()> {
        let whole = self.size();
        if origin.saturating_add(size).cmpgt(whole).any() {
            return Err(Error::Usage(format!("a region of {size} at {origin} lies outside a texture of {whole}")));
        }
        self.store(gpu, Some(origin), size.extend(1), bytes)
    }

    /// The texels as they are stored, bottom row first. Missing colours are 0 and a missing alpha is 1; depth is in x.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.read_area(gpu, Viewport::whole(self.size()))
    }

    /// The texels of an integer format, exactly. For a signed one, add `as_ivec4()`.
    pub fn read_integers(&self, gpu: &mut Gpu) -> Result<Vec<UVec4>> {
        if self.format().sampled() == Sampled::Float {
            return Err(Error::Usage(format!("{:?} is not an integer format; use `read`", self.format())));
        }
        self.read_bits(gpu, Viewport::whole(self.size()))
    }

    pub(crate) fn read_area(&self, gpu: &mut Gpu, area: Viewport) -> Result<Vec<Vec4>> {
        Ok(to_floats(self.read_bits(gpu, area)?, self.format()))
    }

    fn read_bits<T: Pod>(&self, gpu: &mut Gpu, area: Viewport) -> Result<Vec<T>> {
        gpu.run(Access::Borrow, |context| {
            let source = Readable::Texture(context.id(&self.image.handle, "the texture")?);
            context.read(source, self.format(), area)
        })
    }

    /// A texture whose texels are undefined until the caller has written them all.
    #[cfg(feature = "image")]
    pub(crate) fn unfilled(gpu: &mut Gpu, size: UVec2, format: Format) -> Result<Self> {
        gpu.run(Access::Borrow, |context| {
            check_size(context.backend.limits(), Dimension::D2, size.extend(1))?;
            let texture = Self::create(context, format, Role::Free)?;
            let id = context.id(&texture.image.handle, "the texture")?;
            context.backend.allocate_texture(id, size.extend(1))?;
            *lock(&texture.image.size) = size.extend(1);
            Ok(texture)
        })
    }
}

impl Context {
    /// The bits that [`Textures::read`](super::Textures::read) gives, in a type of four words.
    pub(crate) fn read<T: Pod>(&mut self, source: Readable, format: Format, area: Viewport) -> Result<Vec<T>> {
        let side = area.size.max_element() as usize;
        Error::check_limit("the longer side of the picture to read", side, self.backend.limits().texture_size)?;
        let mut texels = memory::zeroed(memory::area(area.size))?;
        if !texels.is_empty() {
            self.backend.read(source, format, area, bytemuck::cast_slice_mut(&mut texels))?;
        }
        Ok(texels)
    }
}

/// Turns the bits of an integer format into floats, in place.
pub(crate) fn to_floats(mut texels: Vec<Vec4>, format: Format) -> Vec<Vec4> {
    let convert: fn(UVec4) -> Vec4 = match format.sampled() {
        Sampled::Uint => |words| words.as_vec4(),
        Sampled::Int => |words| words.as_ivec4().as_vec4(),
        Sampled::Float | Sampled::Shadow => return texels,
    };
    for texel in &mut texels {
        *texel = convert(bytemuck::cast(*texel));
    }
    texels
}

/// Vulkan forbids a depth outside 0 to 1, and OpenGL clamps only some. NaN becomes 0.
pub(crate) fn clamp_depth(depth: f32) -> f32 {
    if depth > 0.0 { depth.min(1.0) } else { 0.0 }
}

/// Checks a texture of the host's before it is borrowed.
pub(crate) fn check_borrowed(limits: &Limits, dimension: Dimension, size: UVec3, rows: Rows) -> Result<()> {
    if rows == Rows::TopFirst && (dimension != Dimension::D2 || size.min_element() == 0) {
        return Err(Error::Usage("only a 2D texture with texels can be borrowed with its top row first".into()));
    }
    check_size(limits, dimension, size)
}

pub(crate) fn check_size(limits: &Limits, dimension: Dimension, size: UVec3) -> Result<()> {
    let (side, depth) = match dimension {
        Dimension::D2 => (limits.texture_size, 1),
        Dimension::D3 => (limits.texture_3d_size, limits.texture_3d_size),
        Dimension::Cube => (limits.cube_size, 6),
        Dimension::D2Array => (limits.texture_size, limits.layers),
    };
    let UVec2 { x, y } = size.truncate();
    Error::check_limit(format_args!("the longer side of a {x}x{y} texture"), x.max(y) as usize, side)?;
    Error::check_limit(format_args!("the depth of a {x}x{y} texture"), size.z as usize, depth)
}

impl<S: Shape> fmt::Debug for TextureOf<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({:?} {:?} {})", S::DIMENSION, self.format(), self.image.size())
    }
}
