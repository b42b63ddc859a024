//! Where a write goes, and how its bytes are laid out.

use glam::{UVec2, UVec3};

use crate::{
    backend::{Rows, SourceRows, TexelBox, Viewport},
    error::{Error, Result},
    resource::Format,
};

/// How [`TextureView::write_with`](super::TextureView::write_with) takes its bytes. The default is all texels, tightly packed,
/// bottom row first.
#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    rows: Rows,
    stride: Option<usize>,
    region: Option<Viewport>,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { rows: Rows::BottomFirst, stride: None, region: None }
    }
}

impl WriteOptions {
    /// Sets which row of each layer comes first in the bytes. Decoders and cameras give the top one first.
    pub fn rows(self, rows: Rows) -> Self {
        Self { rows, ..self }
    }

    /// Sets how many bytes lie between the start of one row and the start of the next. Layers follow each other as rows do.
    ///
    /// The bytes may then end anywhere after the last row. In a compressed format, a row is one of blocks.
    pub fn stride(self, bytes: usize) -> Self {
        Self { stride: Some(bytes), ..self }
    }

    /// Keeps the write to a rectangle of each layer. Its origin is from the bottom left, whichever row comes first.
    pub fn region(self, origin: UVec2, size: UVec2) -> Self {
        Self { region: Some(Viewport { origin, size }), ..self }
    }

    /// The part of a view's texels that is written.
    pub(super) fn part_of(self, texels: TexelBox, format: Format) -> Result<TexelBox> {
        let Some(Viewport { origin, size }) = self.region else { return Ok(texels) };
        let whole = texels.size.truncate();
        let end = origin.saturating_add(size);
        if end.cmpgt(whole).any() {
            return Err(Error::Usage(format!("a region of {size} at {origin} lies outside a texture of {whole}")));
        }
        let block = format.block_side();
        let ends_with_block = (end % block).cmpeq(UVec2::ZERO) | end.cmpeq(whole);
        if origin % block != UVec2::ZERO || !ends_with_block.all() {
            return Err(Error::Usage(format!(
                "a region of {size} at {origin} cuts through the 4x4 blocks of {format:?}"
            )));
        }
        Ok(TexelBox { origin: origin.extend(texels.origin.z), size: size.extend(texels.size.z), ..texels })
    }

    /// Finds the rows of these texels in the bytes. An empty box has none.
    pub(super) fn rows_in(self, bytes: &[u8], format: Format, texels: TexelBox) -> Result<Option<SourceRows<'_>>> {
        let TexelBox { level, size, .. } = texels;
        if format.is_compressed() && self.rows == Rows::TopFirst {
            let advice = "write them as they are, and flip `v` where you sample them";
            return Err(Error::Usage(format!("the blocks of {format:?} cannot be turned upside down; {advice}")));
        }
        let row = format.byte_count(UVec3::new(size.x, 1, 1));
        let packed = format.byte_count(size);
        let given = bytes.len() as u64;
        let rows = SourceRows::new(bytes, format, size, self.stride, self.rows).filter(|_| packed > 0);
        let fault = match self.stride.map(|stride| stride as u64) {
            None if given > packed => {
                format!("needs {packed} bytes, but {given} were given; for padded rows, write with a `stride`")
            }
            None if given < packed => format!("needs {packed} bytes, but {given} were given"),
            Some(stride) if stride < row => format!("has rows of {row} bytes, which do not fit a stride of {stride}"),
            Some(stride) if packed > 0 && rows.is_none() => {
                let needed = u128::from(packed / row - 1) * u128::from(stride) + u128::from(row);
                format!("needs at least {needed} bytes at a stride of {stride}, but {given} were given")
            }
            _ => return Ok(rows),
        };
        let what = if level == 0 { "texture".into() } else { format!("texture's level {level}") };
        Err(Error::Usage(format!("a {format:?} {what} of {size} {fault}")))
    }
}
