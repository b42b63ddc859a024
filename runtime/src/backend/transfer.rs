//! How texels lie in the caller's memory, on their way to a texture or from one.

use std::ops::Range;

use glam::UVec3;

use super::{Framebuffer, Rows, TexelBox, copy_threads};
use crate::resource::{Format, TextureId};

/// What a read is from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Readable {
    /// A texture that has been resolved.
    Texture(TextureId),
    /// The window, or a framebuffer of the host's, whose textures we do not know, and the format that it is said to have.
    Framebuffer(Framebuffer, Format),
}

/// One read of texels. It gives them tightly packed, layer after layer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureRead {
    pub source: Readable,
    /// It lies within the source, and is not empty.
    pub texels: TexelBox,
    /// The format of the bytes, which is never compressed. It is the source's, or its [widest](Format::widest), or `Rgba8`
    /// for a source of bytes. sRGB stays encoded.
    pub format: Format,
    /// Whether each layer's rows are wanted in the reverse of the order in which they are stored.
    pub reverses_rows: bool,
}

impl TextureRead {
    /// Puts all rows, which `from` has in their stored order, in the wanted order. `convert` gets any run of whole rows.
    pub fn copy_rows(&self, from: &[u8], to: &mut [u8], convert: impl Fn(&[u8], &mut [u8]) + Sync) {
        let per_layer = self.texels.size.y as usize;
        let count = per_layer * self.texels.size.z as usize;
        let length = from.len() / count;
        let order = if self.reverses_rows { Rows::TopFirst } else { Rows::BottomFirst };
        SourceRows { bytes: from, length, stride: length, per_layer, count, order }.copy_rows(0..count, to, convert);
    }

    /// Puts all rows, which are in their stored order, in the wanted order where they lie.
    pub fn order_rows(&self, bytes: &mut [u8]) {
        if !self.reverses_rows {
            return;
        }
        let row = self.texels.size.x as usize * self.format.bytes();
        for layer in bytes.chunks_exact_mut(row * self.texels.size.y as usize) {
            let mut rows = layer.chunks_exact_mut(row);
            while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
                first.swap_with_slice(last);
            }
        }
    }
}

/// The rows that a copy takes, such as the caller's bytes for a write. In a compressed format, a row is one of blocks.
#[derive(Clone, Copy)]
pub(crate) struct SourceRows<'a> {
    /// They end where the last row does.
    bytes: &'a [u8],
    /// The length of one row.
    length: usize,
    /// How far apart the rows start. Layers follow each other as rows do.
    stride: usize,
    per_layer: usize,
    count: usize,
    order: Rows,
}

impl<'a> SourceRows<'a> {
    /// The rows of a box that is not empty. It is `None` if they would overlap, or reach past the bytes.
    pub fn new(bytes: &'a [u8], format: Format, size: UVec3, stride: Option<usize>, order: Rows) -> Option<Self> {
        let length = usize::try_from(format.byte_count(UVec3::new(size.x, 1, 1))).ok()?;
        let stride = Some(stride.unwrap_or(length)).filter(|&stride| stride >= length)?;
        let per_layer = size.y.div_ceil(format.block_side()) as usize;
        let count = per_layer.checked_mul(size.z as usize)?;
        let bytes = bytes.get(..stride.checked_mul(count.checked_sub(1)?)?.checked_add(length)?)?;
        Some(Self { bytes, length, stride: if count == 1 { length } else { stride }, per_layer, count, order })
    }

    /// Whether these are the rows of this box. A driver reads past our memory unless they are.
    pub fn fit(&self, format: Format, size: UVec3) -> bool {
        Self::new(self.bytes, format, size, Some(self.stride), self.order).is_some_and(|other| {
            (other.length, other.per_layer, other.count) == (self.length, self.per_layer, self.count)
        })
    }

    pub fn row_length(&self) -> usize {
        self.length
    }

    pub fn stride(&self) -> usize {
        self.stride
    }

    pub fn per_layer(&self) -> usize {
        self.per_layer
    }

    /// The rows of all layers together.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The bytes with their gaps, if the rows are in the order in which they are stored.
    pub fn in_order(&self) -> Option<&'a [u8]> {
        (self.order == Rows::BottomFirst).then_some(self.bytes)
    }

    /// The bytes, if the rows are in that order and have no gaps.
    pub fn packed(&self) -> Option<&'a [u8]> {
        self.in_order().filter(|_| self.stride == self.length)
    }

    /// Fills `to` with some rows, which count in the stored order and through all layers. `convert` gets any run of whole rows.
    pub fn copy_rows(&self, rows: Range<usize>, to: &mut [u8], convert: impl Fn(&[u8], &mut [u8]) + Sync) {
        copy_threads::fill_rows(rows, to, |rows, to| self.copy_on_this_thread(rows, to, &convert));
    }

    fn copy_on_this_thread(&self, rows: Range<usize>, to: &mut [u8], convert: impl Fn(&[u8], &mut [u8])) {
        if let Some(packed) = self.packed() {
            return convert(&packed[rows.start * self.length..rows.end * self.length], to);
        }
        for (to, row) in to.chunks_exact_mut(to.len() / rows.len()).zip(rows) {
            let in_layer = row % self.per_layer;
            let given =
                if self.order == Rows::TopFirst { row - in_layer + (self.per_layer - 1 - in_layer) } else { row };
            convert(&self.bytes[given * self.stride..][..self.length], to);
        }
    }
}
