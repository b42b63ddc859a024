//! Sending texels to a texture.
//!
//! GL takes them straight from the caller's memory where it can. It cannot reverse rows, and its stride is whole texels, so
//! other rows are first gathered, in strips that are small enough to stay in the CPU's cache. A large write is
//! gathered whole, in the [unpack buffer](super::unpack_buffer).

use glow::{CompressedPixelUnpackData, HasContext, PixelUnpackData};

use super::{
    device::Device,
    formats::{self, PixelType},
    state_item::StateItem,
    textures::Texture,
};
use crate::{
    backend::{SourceRows, TexelBox, texels},
    error::Result,
    resource::{Dimension, Format, TextureId},
};

const BYTES_A_STRIP: usize = 512 << 10;

impl Device {
    /// Writes a box of a texture that has storage. No binding changes.
    pub fn upload_rows(&mut self, id: TextureId, texels: TexelBox, rows: SourceRows) -> Result<()> {
        let Texture { dimension, format, .. } = self.textures[id];
        assert!(rows.fit(format, texels.size), "GL would read past the bytes");
        let es = self.capabilities.dialect.es;
        let sent_format = sent_format(format, es);
        let direct = rows.in_order().filter(|bytes| sent_format == format && PixelType::can_lie_at(bytes, format));
        let direct = direct.zip(unpack_row_length(format, rows));
        let mut gathered = std::mem::take(&mut self.helpers.gathered_rows);
        let sent = self.with_texture_bound(id, |device| {
            device.pack_tightly(glow::PIXEL_UNPACK_BUFFER);
            if let Some((_, row_length)) = direct {
                device.state.set(StateItem::PixelStore(glow::UNPACK_ROW_LENGTH, row_length));
            }
            let sender = Sender { gl: &device.gl, dimension, format, pixel_type: PixelType::of(format, es) };
            // SAFETY: the context is current, and the rows fit the box. GL unpacks at their stride if they are sent as they
            // are, and otherwise tightly.
            device.checked("fill a texture", || unsafe {
                match direct {
                    Some((bytes, _)) => {
                        sender.send_all(texels, Source::Memory(bytes), rows.stride() * rows.per_layer())
                    }
                    None => sender.send_strips(texels, rows, sent_format, &mut gathered),
                }
            })
        });
        self.helpers.gathered_rows = gathered;
        sent
    }

    /// [`upload_rows`](Self::upload_rows), by way of the unpack buffer. The format is not compressed.
    pub fn upload_through_buffer(&mut self, id: TextureId, texels: TexelBox, rows: SourceRows) -> Result<()> {
        let Texture { dimension, format, .. } = self.textures[id];
        let es = self.capabilities.dialect.es;
        let convert = |from: &[u8], to: &mut [u8]| texels::convert(format, sent_format(format, es), from, to);
        self.with_texture_bound(id, |device| {
            device.pack_tightly(glow::PIXEL_UNPACK_BUFFER);
            let length = rows.count() * rows.row_length();
            device.fill_unpack_buffer(length, |room| rows.copy_rows(0..rows.count(), room, convert))?;
            let sender = Sender { gl: &device.gl, dimension, format, pixel_type: PixelType::of(format, es) };
            // SAFETY: the context is current, and the buffer is bound. GL checks the room in it.
            device.checked("fill a texture", || unsafe {
                sender.send_all(texels, Source::Buffer { offset: 0 }, rows.row_length() * rows.per_layer())
            })
        })
    }
}

/// The format in which GL takes a texture's texels. It has the size of the texture's own.
fn sent_format(format: Format, es: bool) -> Format {
    if es && format.has_blue_first() { Format::Rgba8 } else { format }
}

/// The `GL_UNPACK_ROW_LENGTH` that gives the rows' stride, if there is one.
fn unpack_row_length(format: Format, rows: SourceRows) -> Option<i32> {
    if rows.stride() == rows.row_length() {
        return Some(0);
    }
    let is_whole_texels = !format.is_compressed() && rows.stride().is_multiple_of(format.bytes());
    i32::try_from(rows.stride()).ok().filter(|_| is_whole_texels).map(|stride| stride / format.bytes() as i32)
}

/// Where GL reads the texels.
#[derive(Clone, Copy)]
enum Source<'a> {
    Memory(&'a [u8]),
    /// The unpack buffer, which never holds compressed blocks.
    Buffer {
        offset: usize,
    },
}

impl Source<'_> {
    /// One of the layers, which start `stride` bytes apart.
    fn layer(self, index: usize, stride: usize) -> Self {
        match self {
            Self::Memory(bytes) => Self::Memory(bytes.chunks(stride).nth(index).expect("the rows fit the box")),
            Self::Buffer { offset } => Self::Buffer { offset: offset + index * stride },
        }
    }
}

/// Writes to the bound texture.
struct Sender<'a> {
    gl: &'a glow::Context,
    dimension: Dimension,
    format: Format,
    pixel_type: PixelType,
}

impl Sender<'_> {
    /// Sends a box whose layers start `layer_stride` bytes apart.
    ///
    /// # Safety
    ///
    /// The context must be current. Memory must hold all that GL reads for the box as it now unpacks, and a buffer must be bound.
    unsafe fn send_all(&self, texels: TexelBox, source: Source, layer_stride: usize) {
        if self.dimension != Dimension::Cube {
            // SAFETY: the caller makes the same promise.
            return unsafe { self.send(texels, source) };
        }
        for layer in 0..texels.size.z {
            // SAFETY: these are the bytes of that face.
            unsafe { self.send(one_layer(texels, layer), source.layer(layer as usize, layer_stride)) };
        }
    }

    /// Gathers the rows as `sent_format`, which has the size of the texture's own, and sends them.
    ///
    /// # Safety
    ///
    /// The context must be current and unpack tightly, and the rows must fit the box.
    unsafe fn send_strips(&self, texels: TexelBox, rows: SourceRows, sent_format: Format, gathered: &mut Vec<u32>) {
        let rows_a_strip = (BYTES_A_STRIP / rows.row_length()).clamp(1, rows.per_layer());
        gathered.resize(gathered.len().max((rows_a_strip * rows.row_length()).div_ceil(4)), 0);
        let format = self.format;
        let block = format.block_side();
        for layer in 0..texels.size.z {
            for first in (0..rows.per_layer()).step_by(rows_a_strip) {
                let count = rows_a_strip.min(rows.per_layer() - first);
                let bytes = &mut bytemuck::cast_slice_mut(gathered)[..count * rows.row_length()];
                let start = layer as usize * rows.per_layer() + first;
                rows.copy_rows(start..start + count, bytes, |from, to| texels::convert(format, sent_format, from, to));
                let mut strip = one_layer(texels, layer);
                strip.origin.y += first as u32 * block;
                strip.size.y = (count as u32 * block).min(texels.size.y - first as u32 * block);
                // SAFETY: the bytes are the tightly packed rows of the strip.
                unsafe { self.send(strip, Source::Memory(bytes)) };
            }
        }
    }

    /// # Safety
    ///
    /// As for [`send_all`](Self::send_all), and of a cube map the box has one face.
    unsafe fn send(&self, texels: TexelBox, source: Source) {
        let Self { gl, dimension, format, pixel_type: PixelType { channels, data_type } } = *self;
        let internal = formats::texel(format).internal;
        let level = texels.level as i32;
        let [x, y, z] = texels.origin.as_ivec3().to_array();
        let [width, height, depth] = texels.size.as_ivec3().to_array();
        let target = match dimension {
            Dimension::Cube => glow::TEXTURE_CUBE_MAP_POSITIVE_X + texels.origin.z,
            _ => formats::texture_target(dimension),
        };
        let (plain, blocks) = match source {
            Source::Memory(bytes) => (PixelUnpackData::Slice(Some(bytes)), format.is_compressed().then_some(bytes)),
            Source::Buffer { offset } => (PixelUnpackData::BufferOffset(offset as u32), None),
        };
        // SAFETY: the caller promises what these calls need.
        unsafe {
            match (matches!(dimension, Dimension::D2 | Dimension::Cube), blocks.map(CompressedPixelUnpackData::Slice)) {
                (true, Some(blocks)) => {
                    gl.compressed_tex_sub_image_2d(target, level, x, y, width, height, internal, blocks)
                }
                (true, None) => gl.tex_sub_image_2d(target, level, x, y, width, height, channels, data_type, plain),
                (false, Some(blocks)) => {
                    gl.compressed_tex_sub_image_3d(target, level, x, y, z, width, height, depth, internal, blocks)
                }
                (false, None) => {
                    gl.tex_sub_image_3d(target, level, x, y, z, width, height, depth, channels, data_type, plain)
                }
            }
        }
    }
}

/// One layer of a box, counted from its first.
fn one_layer(texels: TexelBox, layer: u32) -> TexelBox {
    TexelBox { origin: texels.origin.with_z(texels.origin.z + layer), size: texels.size.with_z(1), ..texels }
}
