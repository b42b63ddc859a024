//! The types of a SPIR-V module.

use rspirv::{
    dr::Operand::{self, IdRef, LiteralBit32},
    spirv::{Dim, Op, StorageClass, Word},
};

use super::Declarations;
use crate::uniform::{Numeric, Scalar};

/// A type. It names the types that it is made of by their ids.
pub(crate) enum SpirvType {
    Bool,
    Int {
        bits: u32,
        is_signed: bool,
    },
    Float {
        bits: u32,
    },
    Vector {
        component: Word,
        count: u32,
    },
    Matrix {
        column: Word,
        count: u32,
    },
    /// `length` is the id of a constant.
    Array {
        element: Word,
        length: Word,
    },
    /// An array that is as long as its buffer allows.
    RuntimeArray {
        element: Word,
    },
    Struct {
        members: Vec<Word>,
    },
    Pointer {
        class: StorageClass,
        pointee: Word,
    },
    Image {
        texel: Word,
        dimension: Dim,
        is_depth: bool,
        is_arrayed: bool,
        is_multisampled: bool,
        is_storage: bool,
    },
    SampledImage {
        image: Word,
    },
    /// Any other type, or an id that is no type.
    Unknown,
}

/// An array of either kind.
#[derive(Clone, Copy)]
pub(crate) struct ArrayType {
    pub element: Word,
    /// It is `None` for a runtime array, and for a length that only the driver can work out.
    pub length: Option<usize>,
}

/// A scalar, vector or matrix type, taken apart.
pub(crate) struct Shape {
    pub component: Word,
    pub columns: usize,
    pub rows: usize,
}

impl SpirvType {
    pub(super) fn of(op: Op, operands: &[Operand]) -> Option<Self> {
        Some(match (op, operands) {
            (Op::TypeBool, _) => Self::Bool,
            (Op::TypeInt, &[LiteralBit32(bits), LiteralBit32(sign)]) => Self::Int { bits, is_signed: sign == 1 },
            (Op::TypeFloat, &[LiteralBit32(bits), ..]) => Self::Float { bits },
            (Op::TypeVector, &[IdRef(component), LiteralBit32(count @ 2..=4)]) => Self::Vector { component, count },
            (Op::TypeMatrix, &[IdRef(column), LiteralBit32(count @ 2..=4)]) => Self::Matrix { column, count },
            (Op::TypeArray, &[IdRef(element), IdRef(length)]) => Self::Array { element, length },
            (Op::TypeRuntimeArray, &[IdRef(element)]) => Self::RuntimeArray { element },
            (Op::TypeStruct, members) => {
                Self::Struct { members: members.iter().filter_map(Operand::id_ref_any).collect() }
            }
            (Op::TypePointer, &[Operand::StorageClass(class), IdRef(pointee)]) => Self::Pointer { class, pointee },
            (Op::TypeSampledImage, &[IdRef(image)]) => Self::SampledImage { image },
            (
                Op::TypeImage,
                &[
                    IdRef(texel),
                    Operand::Dim(dimension),
                    LiteralBit32(depth),
                    LiteralBit32(arrayed),
                    LiteralBit32(samples),
                    LiteralBit32(sampled),
                    ..,
                ],
            ) => Self::Image {
                texel,
                dimension,
                is_depth: depth == 1,
                is_arrayed: arrayed == 1,
                is_multisampled: samples == 1,
                is_storage: sampled == 2,
            },
            _ => return None,
        })
    }
}

impl Declarations {
    pub fn ty(&self, id: Word) -> &SpirvType {
        self.types.get(&id).unwrap_or(&SpirvType::Unknown)
    }

    pub fn array(&self, ty: Word) -> Option<ArrayType> {
        match *self.ty(ty) {
            SpirvType::Array { element, length } => {
                Some(ArrayType { element, length: self.constant_word(length).map(|length| length as usize) })
            }
            SpirvType::RuntimeArray { element } => Some(ArrayType { element, length: None }),
            _ => None,
        }
    }

    /// The type of an array's elements. Any other type is returned as it is.
    pub fn element_or_self(&self, ty: Word) -> Word {
        self.array(ty).map_or(ty, |array| array.element)
    }

    /// The types of a struct's members.
    pub fn members(&self, ty: Word) -> Option<&[Word]> {
        if let SpirvType::Struct { members } = self.ty(ty) { Some(members) } else { None }
    }

    /// A type that is no matrix and no vector is its own one component.
    pub fn shape(&self, ty: Word) -> Shape {
        let mut shape = Shape { component: ty, columns: 1, rows: 1 };
        if let SpirvType::Matrix { column, count } = *self.ty(shape.component) {
            shape.component = column;
            shape.columns = count as usize;
        }
        if let SpirvType::Vector { component, count } = *self.ty(shape.component) {
            shape.component = component;
            shape.rows = count as usize;
        }
        shape
    }

    /// The type as a field could have it, if it is a scalar, vector or matrix of 32-bit numbers.
    pub fn numeric(&self, ty: Word) -> Option<Numeric> {
        let Shape { component, columns, rows } = self.shape(ty);
        let scalar = match self.ty(component) {
            SpirvType::Bool => Scalar::Bool,
            SpirvType::Int { bits: 32, is_signed: false } => Scalar::Uint,
            SpirvType::Int { bits: 32, is_signed: true } => Scalar::Int,
            SpirvType::Float { bits: 32 } => Scalar::Float,
            _ => return None,
        };
        Some(Numeric { scalar, columns: columns as u8, rows: rows as u8 })
    }
}
