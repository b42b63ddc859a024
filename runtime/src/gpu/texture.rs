//! Textures: making them, filling them, and keeping what is made from their texels up to date.

use std::{fmt, marker::PhantomData, sync::Arc};

use glam::{UVec2, UVec3};

use super::{Context, Gpu};
use crate::{
    backend::{Backend, HostState, Limits, Rows, TextureDescriptor, TextureWrite, Viewport},
    error::{Error, Result},
    resource::{
        AnySampler, Dependent, Dimension, Format, Meaning, Role, Sampler, Sampling, TextureId, TextureRecord,
        marker::{Cube, D2, D2Array, D3, Float, Shape},
    },
};

/// A handle to a texture of any shape. Clones and samplers share it, and the last one dropped frees it.
#[derive(Clone)]
pub struct TextureOf<S> {
    record: Arc<TextureRecord>,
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
            let texture = gpu.run(HostState::Restore, |context| Self::create(context, format, Role::Standalone))?;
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
        if self.record.role != Role::Standalone && size != self.record.size() {
            return Err(Error::Usage("this texture's size is its target's or the host's to change".into()));
        }
        self.store(gpu, TextureWrite::Whole(size), bytes)?;
        self.record.set_size(size);
        Ok(())
    }

    /// Its size.
    pub fn size(&self) -> S::Size {
        S::size(self.record.size())
    }

    /// Its format.
    pub fn format(&self) -> Format {
        self.record.format
    }

    /// What the numbers that a shader samples from it stand for. `Srgba8` always samples as linear light.
    pub fn meaning(&self) -> Meaning {
        self.record.meaning()
    }

    /// Declares what its numbers stand for, now and after any write. No texel changes.
    ///
    /// A filter or a chain that draws to it converts its result to this meaning.
    pub fn set_meaning(&self, meaning: Meaning) {
        self.record.declare_meaning(meaning);
    }

    /// Whether it can be used with this context. After a loss, or on another context, it must be made again.
    pub fn belongs_to(&self, gpu: &Gpu) -> bool {
        gpu.owns(&self.record.handle)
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
        Sampler::from_any(AnySampler { texture: Some(self.record.clone()), sampling })
    }

    /// A texture that has no texels yet.
    pub(super) fn create(context: &mut Context, format: Format, role: Role) -> Result<Self> {
        let descriptor = TextureDescriptor { dimension: S::DIMENSION, format, is_attachment: role != Role::Standalone };
        let id = context.backend.create_texture(descriptor)?;
        Ok(Self::of_id(context, id, UVec3::ZERO, format, role))
    }

    /// Checks a texture of the host's, and makes a handle to it. `register` gives the texture an id in the backend.
    pub(crate) fn borrow_from_host(
        context: &mut Context,
        size: UVec3,
        format: Format,
        rows: Rows,
        register: impl FnOnce(&mut Context) -> Result<TextureId>,
    ) -> Result<Self> {
        if rows == Rows::TopFirst && (S::DIMENSION != Dimension::D2 || size.min_element() == 0) {
            return Err(Error::Usage("only a 2D texture with texels can be borrowed with its top row first".into()));
        }
        check_size(context.backend.limits(), S::DIMENSION, size)?;
        let role = match rows {
            Rows::BottomFirst => Role::Borrowed,
            Rows::TopFirst => Role::MirroredCopy,
        };
        let id = register(context)?;
        Ok(Self::of_id(context, id, size, format, role))
    }

    /// Brings the texture up to date for the host, which may write it at any time from now on.
    pub(crate) fn lend_to_host(&self, context: &mut Context) -> Result<TextureId> {
        let id = self.resolved_id(context)?;
        self.record.expose();
        Ok(id)
    }

    /// The backend's id of the texture, after its first level has been brought up to date.
    pub(super) fn resolved_id(&self, context: &mut Context) -> Result<TextureId> {
        let id = self.id_in(context)?;
        refresh_texture(&mut *context.backend, &self.record, id, false)?;
        Ok(id)
    }

    pub(super) fn id_in(&self, context: &Context) -> Result<TextureId> {
        context.id_of(&self.record.handle, "the texture")
    }

    pub(super) fn record(&self) -> &Arc<TextureRecord> {
        &self.record
    }

    fn of_id(context: &Context, id: TextureId, size: UVec3, format: Format, role: Role) -> Self {
        let record = TextureRecord::new(context.own(id), S::DIMENSION, format, role, size);
        Self { record: Arc::new(record), shape: PhantomData }
    }

    fn store(&self, gpu: &mut Gpu, write: TextureWrite, bytes: &[u8]) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            let id = self.id_in(context)?;
            check_size(context.backend.limits(), S::DIMENSION, write.size())?;
            self.check_writable()?;
            let needed = write.byte_count(self.format());
            if needed != bytes.len() as u64 {
                let format = self.format();
                let size = write.size();
                let given = bytes.len();
                let fault = format!("a {format:?} texture of {size} needs {needed} bytes, but {given} were given");
                return Err(Error::Usage(fault));
            }
            if needed == 0 {
                return Ok(());
            }
            self.record.note_write();
            context.backend.write_texture(id, write, bytes)
        })
    }

    /// Refuses a texture whose texels the next resolve would replace.
    fn check_writable(&self) -> Result<()> {
        let fault = match self.record.role {
            Role::Standalone | Role::Attachment | Role::Borrowed => return Ok(()),
            Role::ResolveTarget => "a target with several samples can be drawn to or cleared, but not written",
            Role::MirroredCopy => "a borrowed texture whose top row is first is the host's to write",
        };
        Err(Error::Usage(fault.into()))
    }
}

impl Texture {
    /// Overwrites a rectangle, as for a glyph in an atlas. The bytes are that rectangle's alone, bottom row first.
    pub fn write_region(&self, gpu: &mut Gpu, origin: UVec2, size: UVec2, bytes: &[u8]) -> Result<()> {
        let whole = self.size();
        if origin.saturating_add(size).cmpgt(whole).any() {
            return Err(Error::Usage(format!("a region of {size} at {origin} lies outside a texture of {whole}")));
        }
        self.store(gpu, TextureWrite::Region(Viewport { origin, size }), bytes)
    }

    /// A texture whose texels are undefined until the caller has written them all.
    #[cfg(feature = "image")]
    pub(super) fn unfilled(gpu: &mut Gpu, size: UVec2, format: Format) -> Result<Self> {
        gpu.run(HostState::Restore, |context| {
            check_size(context.backend.limits(), Dimension::D2, size.extend(1))?;
            let texture = Self::create(context, format, Role::Standalone)?;
            let id = texture.id_in(context)?;
            context.backend.allocate_texture(id, size.extend(1))?;
            texture.record.set_size(size.extend(1));
            Ok(texture)
        })
    }
}

/// Resolves a texture, and makes its mipmaps if they are needed, unless those are up to date already.
///
/// Everything that samples, reads or lends a texture calls this first.
pub(crate) fn refresh_texture(
    backend: &mut dyn Backend,
    record: &TextureRecord,
    id: TextureId,
    needs_mipmaps: bool,
) -> Result<()> {
    // Most textures have nothing that can go stale, and this spares them the record's lock.
    if !needs_mipmaps && !record.has(Dependent::Resolved) {
        return Ok(());
    }
    let now = record.snapshot(|| backend.host_writes(id));
    if record.is_stale(Dependent::Resolved, now) {
        backend.resolve(id)?;
        record.note_made(Dependent::Resolved, now);
    }
    if needs_mipmaps && record.is_stale(Dependent::Mipmaps, now) {
        backend.generate_mipmaps(id)?;
        record.note_made(Dependent::Mipmaps, now);
    }
    Ok(())
}

pub(super) fn check_size(limits: &Limits, dimension: Dimension, size: UVec3) -> Result<()> {
    let (most_side, most_depth) = match dimension {
        Dimension::D2 => (limits.texture_size, 1),
        Dimension::D3 => (limits.texture_3d_size, limits.texture_3d_size),
        Dimension::Cube => (limits.cube_size, 6),
        Dimension::D2Array => (limits.texture_size, limits.layers),
    };
    let UVec2 { x, y } = size.truncate();
    Error::check_limit(format_args!("the longer side of a {x}x{y} texture"), x.max(y) as usize, most_side)?;
    Error::check_limit(format_args!("the depth of a {x}x{y} texture"), size.z as usize, most_depth)
}

impl<S: Shape> fmt::Debug for TextureOf<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({:?} {:?} {})", S::DIMENSION, self.format(), self.record.size())
    }
}
