//! The room that a type takes. Lengths are the user's, so sums saturate.

use super::{Index, decoration, op};

impl Index<'_> {
    /// The size of a type in a block, as std140 rounds it. An array without a length counts as empty.
    pub(super) fn size(&self, ty: u32) -> usize {
        match (self.array(ty), self.members(ty), self.columns(ty)) {
            (Some((_, length)), ..) => self.stride(ty).saturating_mul(length.unwrap_or(0)),
            (_, Some([earlier @ .., last]), _) => {
                pad(self.offset(ty, earlier.len() as u32).saturating_add(self.size(*last)), 16)
            }
            (.., (1, bytes, _)) => bytes,
            (.., (columns, bytes, _)) => columns * pad(bytes, 16),
        }
    }

    /// The size and the alignment of a struct of these members in std430.
    pub(super) fn packed(&self, members: impl IntoIterator<Item = u32>) -> (usize, usize) {
        let (end, alignment) = members
            .into_iter()
            .map(|ty| self.std430(ty))
            .fold((0, 1), |(end, most), (size, own)| (pad(end, own).saturating_add(size), own.max(most)));
        (pad(end, alignment), alignment)
    }

    pub(super) fn locations(&self, ty: u32) -> usize {
        match (self.array(ty), self.members(ty), self.columns(ty)) {
            (Some((element, length)), ..) => self.locations(element).saturating_mul(length.unwrap_or(1)),
            (_, Some(members), _) => members.iter().map(|&ty| self.locations(ty)).fold(0, usize::saturating_add),
            (.., (columns, bytes, _)) => columns * bytes.div_ceil(16),
        }
    }

    pub(super) fn offset(&self, ty: u32, member: u32) -> usize {
        self.decoration(ty, Some(member), decoration::OFFSET).unwrap_or(0) as usize
    }

    pub(super) fn stride(&self, array: u32) -> usize {
        self.decoration(array, None, decoration::ARRAY_STRIDE).unwrap_or(0) as usize
    }

    fn std430(&self, ty: u32) -> (usize, usize) {
        match (self.array(ty), self.members(ty), self.columns(ty)) {
            (Some((element, length)), ..) => {
                let (stride, alignment) = self.packed([element]);
                (stride.saturating_mul(length.unwrap_or(1)), alignment)
            }
            (_, Some(members), _) => self.packed(members.iter().copied()),
            (.., (1, bytes, alignment)) => (bytes, alignment),
            (.., (columns, _, alignment)) => (columns * alignment, alignment),
        }
    }

    /// How many columns a scalar, a vector or a matrix has, and the size and the alignment of each.
    fn columns(&self, ty: u32) -> (usize, usize, usize) {
        let (component, columns, rows) = self.shape(ty);
        let bytes = match self.definition(component) {
            (op::TYPE_INT | op::TYPE_FLOAT, &[bits, ..]) => bits.div_ceil(8) as usize,
            _ => 4,
        };
        (columns, rows * bytes, rows.next_power_of_two() * bytes)
    }
}

fn pad(size: usize, alignment: usize) -> usize {
    size.checked_next_multiple_of(alignment).unwrap_or(usize::MAX)
}
