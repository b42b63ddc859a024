//! Where each field of a struct goes in one program. It is worked out once, at the link.

mod build;

use uniform_glsl::ImageAccess;

use crate::{
    backend::{BlockIndex, SamplerElement, UniformIndex},
    resource::SamplerType,
    uniform::{Field, FieldMask, Numeric, Type},
};

pub(super) struct Bindings {
    /// One node for each field.
    pub fields: Box<[Node]>,
    /// The uniform of each value that [`count_values`] counts, in order. It is `None` if the driver did not keep it.
    pub value_order: Box<[Option<UniformIndex>]>,
    /// The fields of which the driver kept any part.
    pub active_fields: FieldMask,
    /// The fields that have a `range` or a `check`.
    pub fields_with_rules: FieldMask,
    /// The fields that hold samplers or blocks.
    pub resource_fields: FieldMask,
    /// The fields that hold blocks.
    pub block_fields: FieldMask,
    pub has_images: bool,
    /// The uniforms that no field feeds, and that should hold their initializers. Another struct that shares the program
    /// may have overwritten them.
    pub unfed: Box<[Node]>,
}

/// Where a value goes. The nodes form a tree that has the shape of the value.
pub(super) enum Node {
    /// The driver kept no part of the value.
    Inactive,
    /// One scalar, vector or matrix.
    Value {
        uniform: UniformIndex,
        word_count: usize,
    },
    /// An array of scalars, vectors or matrices, which is one uniform.
    Array(Box<ArrayNode>),
    Sampler(Box<SamplerNode>),
    Block(Box<BlockNode>),
    /// The members of a struct, or the elements of any other array, up to the last that the driver kept.
    Group {
        nodes: Box<[Node]>,
        capacity: Option<Box<Capacity>>,
    },
}

/// The length that the GLSL declares for an array, which a `Vec` must not pass.
pub(super) struct Capacity {
    /// Names the field in an error.
    pub label: String,
    pub length: usize,
}

pub(super) struct ArrayNode {
    pub uniform: UniformIndex,
    pub element: Numeric,
    /// How many elements the driver kept, which may be fewer than were declared.
    pub length: usize,
    pub capacity: Option<Box<Capacity>>,
}

pub(super) struct SamplerNode {
    /// Names the field in an error.
    pub label: String,
    pub sampler: SamplerElement,
    pub ty: SamplerType,
    /// Whether the field may be unset.
    pub optional: bool,
    /// What the GLSL declares of an image. For a sampler it is empty.
    pub image: ImageAccess,
}

pub(super) struct BlockNode {
    /// Names the field in an error.
    pub label: String,
    pub index: BlockIndex,
    /// How many bytes the shader may read. An unsized array counts as one element.
    pub size: usize,
    /// Whether it is a storage block that ends in an unsized array.
    pub is_unsized: bool,
}

impl Node {
    /// Whether this node, or any below it, passes `test`.
    fn any(&self, test: fn(&Self) -> bool) -> bool {
        test(self) || matches!(self, Self::Group { nodes, .. } if nodes.iter().any(|node| node.any(test)))
    }
}

impl ArrayNode {
    pub fn word_count(&self) -> usize {
        self.length * self.element.words()
    }
}

/// How many scalars, vectors and matrices a value of this type has, outside its arrays and blocks.
pub(super) const fn count_values(ty: &Type) -> usize {
    match *ty {
        Type::Numeric(_) => 1,
        Type::Struct(schema) => {
            let mut fields = schema.fields;
            let mut count = 0;
            while let [field, rest @ ..] = fields {
                count += count_values(&field.ty);
                fields = rest;
            }
            count
        }
        Type::Array(..) | Type::Sampler(_) | Type::Block(..) => 0,
    }
}

/// Adds the uniform of each value that [`count_values`] counts in these fields. An inactive struct has no nodes.
fn list_values(fields: &[Field], nodes: &[Node], order: &mut Vec<Option<UniformIndex>>) {
    for (index, field) in fields.iter().enumerate() {
        match (field.ty, nodes.get(index)) {
            (Type::Numeric(_), Some(&Node::Value { uniform, .. })) => order.push(Some(uniform)),
            (Type::Struct(schema), Some(Node::Group { nodes, .. })) => list_values(schema.fields, nodes, order),
            (ty, _) => order.resize(order.len() + count_values(&ty), None),
        }
    }
}
