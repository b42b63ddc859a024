//! Views: a face, a layer, a level or a range of levels of a texture of any shape.

use std::{
    fmt,
    ops::{Bound, RangeBounds},
    sync::Arc,
};

use glam::{UVec2, UVec3, Vec4};

use super::{Context, Gpu, Target, WriteOptions, memory, refresh_texture};
use crate::{
    backend::{HostState, Subresource, TexelBox, TextureBox, TextureWrite},
    error::{Error, Result},
    resource::{
        AnySampler, Dimension, Format, Image, Image2D, Levels, Role, Sampler, Sampler2D, Sampling, Selection,
        TextureId, TextureRecord, marker::Shape,
    },
};

/// A part of a texture, to [draw to](Target::over), write, read, copy or sample. It keeps the texture alive.
///
/// Making one costs nothing and cannot fail. A level or a layer that the texture lacks is an error when the view is used.
/// Only a sampler can use several levels. Elsewhere, a view that names none is of the first.
#[derive(Clone)]
pub struct TextureView {
    record: Arc<TextureRecord>,
    selection: Selection,
}

impl TextureView {
    /// The same layers, at this mipmap level of the texture. Level 0 is the largest.
    pub fn level(&self, level: u32) -> Self {
        self.select(Selection { levels: Some(Levels::one(level)), ..self.selection })
    }

    /// The same layers, at these mipmap levels of the texture. To a sampler, the first of them is level 0.
    pub fn levels(&self, levels: impl RangeBounds<u32>) -> Self {
        let first = match levels.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match levels.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.record.levels,
        };
        self.select(Selection { levels: Some(Levels { first, count: end.saturating_sub(first) }), ..self.selection })
    }

    /// The same levels of one layer of an array, one slice of a volume, or one face of a cube map.
    ///
    /// Faces are in the order +x, -x, +y, -y, +z, -z. In a cube array, face `f` of cube `c` is layer `6 * c + f`.
    pub fn layer(&self, layer: u32) -> Self {
        self.select(Selection { layer: Some(layer), ..self.selection })
    }

    /// The width and height of its first level.
    pub fn size(&self) -> UVec2 {
        self.extent().truncate()
    }

    /// How many faces, layers or slices it has.
    pub fn layer_count(&self) -> u32 {
        self.extent().z
    }

    /// Its texture's format.
    pub fn format(&self) -> Format {
        self.record.format
    }

    /// A linear, clamped sampler of a 2D texture's levels. For any other shape, convert the view with `into()`.
    pub fn sampler(&self) -> Sampler2D {
        self.clone().into()
    }

    /// [`sampler`](Self::sampler), reading as you choose.
    pub fn sampler_with(&self, sampling: Sampling) -> Sampler2D {
        self.sampler().with(sampling)
    }

    /// An image of one level of a 2D texture, or of one face or layer. For any other shape, convert the view with `into()`.
    pub fn image(&self) -> Image2D {
        self.clone().into()
    }

    /// Overwrites all of its texels. The bytes are tightly packed: layer after layer, each with its bottom row first.
    pub fn write(&self, gpu: &mut Gpu, bytes: &[u8]) -> Result<()> {
        self.write_with(gpu, bytes, WriteOptions::default())
    }

    /// Overwrites a rectangle in each of its layers. The bytes are those rectangles' alone.
    pub fn write_region(&self, gpu: &mut Gpu, origin: UVec2, size: UVec2, bytes: &[u8]) -> Result<()> {
        self.write_with(gpu, bytes, WriteOptions::default().region(origin, size))
    }

    /// Overwrites its texels, or a rectangle of them, from bytes that may have a stride and either row first.
    pub fn write_with(&self, gpu: &mut Gpu, bytes: &[u8], options: WriteOptions) -> Result<()> {
        let texels = options.part_of(self.texels()?, self.format())?;
        self.store(gpu, TextureWrite::Part(texels), bytes, options)
    }

    /// Copies its texels on the GPU, to a view of the same format, size and number of layers. The shapes may differ.
    pub fn copy_to(&self, gpu: &mut Gpu, destination: &Self) -> Result<()> {
        let (from, to) = (self.texels()?, destination.texels()?);
        if self.format() != destination.format() || from.size != to.size {
            let advice = "a copy keeps the format and the size, so draw to change those";
            return Err(Error::Usage(format!("{self:?} cannot be copied to {destination:?}; {advice}")));
        }
        if self.overlaps(destination) {
            return Err(Error::Usage(format!("{self:?} cannot be copied onto itself")));
        }
        destination.check_writable()?;
        gpu.run(HostState::Restore, |context| {
            let from = TextureBox { texture: self.resolved_id(context)?, texels: from };
            let to = TextureBox { texture: destination.id_in(context)?, texels: to };
            if to.texels.size.min_element() == 0 {
                return Ok(());
            }
            let meaning = self.record.meaning();
            destination.record.note_write();
            context.backend.copy_texels(from, to)?;
            if destination.is_whole_texture() {
                destination.record.note_meaning(meaning);
            }
            Ok(())
        })
    }

    pub(super) fn whole(record: Arc<TextureRecord>) -> Self {
        Self { record, selection: Selection::default() }
    }

    pub(super) fn record(&self) -> &Arc<TextureRecord> {
        &self.record
    }

    pub(super) fn first_level(&self) -> u32 {
        self.selection.first_level()
    }

    /// The width, height and number of layers of its first level.
    pub(super) fn extent(&self) -> UVec3 {
        let size = self.record.level_size(self.first_level());
        if self.selection.layer.is_some() { size.with_z(1) } else { size }
    }

    /// Whether `gl_Layer` chooses among its layers when it is drawn to.
    pub(super) fn is_layered(&self) -> bool {
        self.selection.layer.is_none() && self.record.dimension.has_layers()
    }

    /// Whether its texture has no texels that lie outside it, generated mipmaps aside.
    pub(super) fn is_whole_texture(&self) -> bool {
        self.record.levels == 1 && (self.selection.layer.is_none() || !self.record.dimension.has_layers())
    }

    /// Whether the two, which are of one level each, have a texel in common.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let share_layer = self.selection.layer.zip(other.selection.layer).is_none_or(|(ours, theirs)| ours == theirs);
        Arc::ptr_eq(&self.record, &other.record) && self.first_level() == other.first_level() && share_layer
    }

    /// Its texels. It is an error unless it is of one level that the texture has.
    pub(super) fn texels(&self) -> Result<TexelBox> {
        let fault = match (self.record.check(self.selection), self.record.dimension, self.selection.levels) {
            (_, Dimension::Buffer, _) => "is of a buffer texture, which is only written whole, and fetched".to_owned(),
            (_, Dimension::External, _) => "is of an external texture, which is only sampled".to_owned(),
            (Err(fault), ..) => fault,
            (_, _, Some(levels)) if levels.count > 1 => format!("names the {levels}; choose one, with `level`"),
            _ => {
                let origin = UVec3::Z * self.selection.layer.unwrap_or(0);
                return Ok(TexelBox { level: self.first_level(), origin, size: self.extent() });
            }
        };
        Err(Error::Usage(format!("the view {fault}")))
    }

    /// The view as a pass draws to it. The caller has checked its [`texels`](Self::texels).
    pub(super) fn subresource(&self, context: &Context) -> Result<Subresource> {
        let layer = (!self.is_layered()).then(|| self.selection.layer.unwrap_or(0));
        Ok(Subresource { texture: self.id_in(context)?, level: self.first_level(), layer })
    }

    /// The backend's id of the texture, after its first level has been brought up to date.
    pub(super) fn resolved_id(&self, context: &mut Context) -> Result<TextureId> {
        let id = self.id_in(context)?;
        refresh_texture(&mut *context.backend, &self.record, id, false)?;
        Ok(id)
    }

    /// Writes texels, once the caller has checked where they go.
    pub(super) fn store(&self, gpu: &mut Gpu, write: TextureWrite, bytes: &[u8], options: WriteOptions) -> Result<()> {
        gpu.run(HostState::Restore, |context| {
            let id = self.id_in(context)?;
            self.check_writable()?;
            let Some(rows) = options.rows_in(bytes, self.format(), write.texels())? else { return Ok(()) };
            self.record.note_write();
            context.backend.write_texture(id, write, rows)
        })
    }

    /// Fills each layer of one level with zeros, or with a depth of 1. Clearing spares the upload, where it is possible.
    pub(super) fn fill_as_new(&self, gpu: &mut Gpu, can_clear: bool) -> Result<()> {
        let layer_bytes = if can_clear { 0 } else { self.format().byte_count(self.size().extend(1)) };
        let zeros = memory::zeroed(layer_bytes)?;
        for layer in (0..self.layer_count()).map(|layer| self.layer(layer)) {
            let target = match (can_clear, self.format().is_depth()) {
                (true, true) => Target::over(gpu, &[], Some(layer))?,
                (true, false) => Target::over(gpu, &[layer], None)?,
                (false, _) => {
                    layer.write(gpu, &zeros)?;
                    continue;
                }
            };
            target.clear(gpu, Vec4::ZERO, 1.0)?;
        }
        Ok(())
    }

    /// Refuses a texture whose texels are not ours to write, or would be replaced by the next resolve.
    fn check_writable(&self) -> Result<()> {
        let fault = match self.record.role {
            _ if self.record.dimension == Dimension::External => "an external texture is the host's to write",
            Role::Borrowed if self.record.dimension == Dimension::Buffer => "a borrowed buffer is the host's to write",
            Role::Standalone | Role::Attachment | Role::Borrowed => return Ok(()),
            Role::ResolveTarget => "a target with several samples can be drawn to or cleared, but not written",
            Role::MirroredCopy => "a borrowed texture whose top row is first is the host's to write",
        };
        Err(Error::Usage(fault.into()))
    }

    fn id_in(&self, context: &Context) -> Result<TextureId> {
        context.id_of(&self.record.handle, "the texture")
    }

    fn select(&self, selection: Selection) -> Self {
        Self { record: self.record.clone(), selection }
    }

    fn into_any(self) -> AnySampler {
        // Every way to name the same texels gives an equal sampler, so that pools and chains know it again.
        let layer = self.selection.layer.filter(|&layer| layer > 0 || self.record.dimension.has_layers());
        let selection = Selection { layer, ..self.selection };
        let state = self.record.default_sampling(selection).into();
        AnySampler { texture: Some(self.record), selection, state }
    }
}

/// A sampler of any type, which must suit the texture when it is drawn with. It is clamped, and linear within and
/// between its levels.
impl<S: Shape, R> From<TextureView> for Sampler<S, R> {
    fn from(view: TextureView) -> Self {
        Self::from_any(view.into_any())
    }
}

/// An image of any type, which must suit the view when it is drawn with.
impl<S: Shape, R> From<TextureView> for Image<S, R> {
    fn from(view: TextureView) -> Self {
        Self::from_any(view.into_any())
    }
}

impl fmt::Debug for TextureView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "View({:?} {:?} {}", self.record.dimension, self.format(), self.extent())?;
        if let Some(layer) = self.selection.layer {
            write!(f, ", layer {layer}")?;
        }
        if let Some(levels) = self.selection.levels {
            write!(f, ", {levels}")?;
        }
        write!(f, ")")
    }
}
