//! The room that a type takes. The lengths of arrays are the user's, so every sum saturates.

use rspirv::spirv::{Decoration, Word};

use crate::spirv_reader::{Declarations, SpirvType};

/// The size and the alignment of a type, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Footprint {
    pub size: usize,
    alignment: usize,
}

/// A scalar, a vector or a matrix, as so many columns. A scalar or a vector is one.
struct Columns {
    count: usize,
    each: Footprint,
}

impl Declarations {
    /// The size of a type inside a block, as std140 rounds it. An array without a length counts as empty.
    pub(super) fn size_in_block(&self, ty: Word) -> usize {
        if let Some(array) = self.array(ty) {
            return self.array_stride(ty).saturating_mul(array.length.unwrap_or(0));
        }
        if let Some([earlier @ .., last]) = self.members(ty) {
            let last_offset = self.member_offset(ty, earlier.len() as u32);
            return round_up(last_offset.saturating_add(self.size_in_block(*last)), 16);
        }
        let Columns { count, each } = self.columns(ty);
        if count == 1 { each.size } else { count * round_up(each.size, 16) }
    }

    /// The footprint in std430 of a struct that has members of these types.
    pub(super) fn std430_struct(&self, members: impl IntoIterator<Item = Word>) -> Footprint {
        let mut end = 0;
        let mut alignment = 1;
        for member in members.into_iter().map(|ty| self.std430(ty)) {
            end = round_up(end, member.alignment).saturating_add(member.size);
            alignment = alignment.max(member.alignment);
        }
        Footprint { size: round_up(end, alignment), alignment }
    }

    /// How many locations an input or an output of this type takes. Each holds 16 bytes.
    pub(super) fn location_count(&self, ty: Word) -> usize {
        self.sum_over_columns(ty, |size| size.div_ceil(16))
    }

    /// How many 32-bit components an input or an output of this type has.
    pub(super) fn component_count(&self, ty: Word) -> usize {
        self.sum_over_columns(ty, |size| size.div_ceil(4))
    }

    pub(super) fn member_offset(&self, structure: Word, member: u32) -> usize {
        self.member_decoration(structure, member, Decoration::Offset).unwrap_or(0) as usize
    }

    pub(super) fn array_stride(&self, array: Word) -> usize {
        self.decoration(array, Decoration::ArrayStride).unwrap_or(0) as usize
    }

    /// Adds up what `weigh` makes of the size of each column in a type.
    fn sum_over_columns(&self, ty: Word, weigh: fn(usize) -> usize) -> usize {
        if let Some(array) = self.array(ty) {
            return self.sum_over_columns(array.element, weigh).saturating_mul(array.length.unwrap_or(1));
        }
        if let Some(members) = self.members(ty) {
            return members.iter().map(|&member| self.sum_over_columns(member, weigh)).fold(0, usize::saturating_add);
        }
        let Columns { count, each } = self.columns(ty);
        count * weigh(each.size)
    }

    fn std430(&self, ty: Word) -> Footprint {
        if let Some(array) = self.array(ty) {
            // An element is padded as a struct of one member would be.
            let element = self.std430_struct([array.element]);
            return Footprint { size: element.size.saturating_mul(array.length.unwrap_or(1)), ..element };
        }
        if let Some(members) = self.members(ty) {
            return self.std430_struct(members.iter().copied());
        }
        let Columns { count, each } = self.columns(ty);
        if count == 1 { each } else { Footprint { size: count * each.alignment, ..each } }
    }

    fn columns(&self, ty: Word) -> Columns {
        let shape = self.shape(ty);
        let component_size = match *self.ty(shape.component) {
            SpirvType::Int { bits, .. } | SpirvType::Float { bits } => bits.div_ceil(8) as usize,
            _ => 4,
        };
        let each =
            Footprint { size: shape.rows * component_size, alignment: shape.rows.next_power_of_two() * component_size };
        Columns { count: shape.columns, each }
    }
}

fn round_up(size: usize, alignment: usize) -> usize {
    size.checked_next_multiple_of(alignment).unwrap_or(usize::MAX)
}
