//! Where each field of a struct goes in one program.

use crate::{
    resource::SamplerType,
    uniform::{FieldMask, Numeric},
};

pub(super) struct Plan {
    /// One for each field.
    pub fields: Box<[Node]>,
    /// The fields with a `range` or a `check`.
    pub rules: FieldMask,
    /// The fields that hold samplers or blocks.
    pub bindings: FieldMask,
    /// The fields that hold blocks.
    pub blocks: FieldMask,
    /// Uniforms that live on their initializers. Another struct with the same program may have overwritten them.
    pub unfed: Box<[Node]>,
}

/// Where a value goes. The tree has the shape of the value.
pub(super) enum Node {
    /// The driver kept none of it.
    Inactive,
    /// One number, vector or matrix, with its uniform's index and its count of words.
    Value(usize, usize),
    Array(Box<ArrayNode>),
    Sampler(Box<SamplerNode>),
    Block(Box<BlockNode>),
    /// The members of a struct, or the elements of an array of anything but numbers as far as the driver kept any.
    Group(Box<[Node]>, Option<Box<Capacity>>),
}

/// How many elements the GLSL declares for a `Vec`.
pub(super) struct Capacity {
    pub label: String,
    pub length: usize,
}

pub(super) struct ArrayNode {
    pub uniform: usize,
    pub element: Numeric,
    /// What the driver kept, which may be less than was declared.
    pub length: usize,
    pub capacity: Option<Box<Capacity>>,
}

pub(super) struct SamplerNode {
    pub label: String,
    pub uniform: usize,
    pub element: usize,
    pub ty: SamplerType,
    pub optional: bool,
}

pub(super) struct BlockNode {
    pub label: String,
    pub index: usize,
    /// The bytes that the shader may read; with an unsized array, counting one element.
    pub size: usize,
    pub is_unsized: bool,
}

impl Node {
    pub fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || matches!(self, Self::Group(nodes, _) if nodes.iter().any(|node| node.any(test)))
    }
}
