//! What a stage that glslang compiled reads and writes.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use rspirv::{
    dr::Operand,
    spirv::{BuiltIn, Decoration, Dim, ImageFormat, StorageClass, Word},
};

use super::{Module, id_operand, is_access_chain};
use crate::{
    resource::{Dimension, Sampled, SamplerType},
    spirv_reader::{Constant, Declarations, SpirvType, Variable},
    uniform::Numeric,
};

/// The name of the block in which glslang gathers the loose uniforms.
const LOOSE_BLOCK: &str = "gl_DefaultUniformBlock";

/// A variable that needs a descriptor.
pub(crate) struct Resource {
    pub id: Word,
    /// For a block, this is its block name.
    pub name: String,
    pub kind: ResourceKind,
    /// Its length, if it is an array.
    pub length: Option<usize>,
    /// Whether it is an array, and some index into that is no constant.
    pub has_variable_index: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ResourceKind {
    Sampler(SamplerType),
    Image {
        ty: SamplerType,
        is_writable: bool,
        has_format_qualifier: bool,
    },
    UniformBlock {
        size: usize,
    },
    /// The size leaves out a last array that has no length.
    StorageBlock {
        size: usize,
        is_writable: bool,
    },
    /// Its type is one that no field can have.
    Unsupported,
    /// It is an array of arrays, which Vulkan lacks. Or it is a sampler that glslang made up, because it could not follow
    /// an expression to the real one.
    Unreachable,
}

/// A loose uniform that the stage's code reads.
pub(crate) struct LooseUniform {
    pub name: String,
    /// Its index in glslang's block.
    pub(super) member: u32,
    pub(super) ty: Word,
    pub size: usize,
    pub alignment: usize,
    /// Whether some index into it is no constant.
    pub has_variable_index: bool,
    /// Whether it is read past its end. An array without a length gets the length that the first stage needs, which may
    /// be too short for a later one.
    pub is_read_past_end: bool,
}

/// A part of a loose uniform that OpenGL would list as a uniform: a scalar, vector or matrix, or an array of those.
pub(crate) struct Leaf {
    pub name: String,
    /// The byte of the loose uniform at which it starts.
    pub offset: usize,
    /// It is `None` for a type that no field can have.
    pub numeric: Option<Numeric>,
    pub length: Option<usize>,
}

/// An input or an output of the user's.
#[derive(Clone)]
pub(crate) struct Varying {
    pub id: Word,
    pub name: String,
    pub locations: Range<u32>,
    pub component: u32,
    /// Its type, if that is a scalar, a vector or a matrix.
    pub numeric: Option<Numeric>,
    /// How many 32-bit components it has. Like `locations`, this counts one vertex of an array that has one for each.
    pub size: usize,
    /// Whether it is a `patch` variable, which belongs to no vertex.
    pub is_per_patch: bool,
    pub is_used: bool,
}

/// A stage's declarations, and which of its variables its code uses.
pub(crate) struct Interface<'a> {
    pub(super) declarations: Declarations,
    pub(super) module: &'a Module,
    /// Every id that the code has as an operand.
    used: HashSet<Word>,
}

/// How the code indexes one member of the block of loose uniforms.
#[derive(Default)]
struct MemberUse {
    has_variable_index: bool,
    /// The greatest constant that is used as the first index into the member.
    last_element: Option<u32>,
}

impl<'a> Interface<'a> {
    pub(super) fn of(module: &'a Module) -> Self {
        let used =
            module.code().flat_map(|instruction| &instruction.operands).filter_map(Operand::id_ref_any).collect();
        Self { declarations: module.declarations(), module, used }
    }

    /// The samplers and blocks that the code uses, except for the block of loose uniforms.
    pub fn used_resources(&self) -> Vec<Resource> {
        let declarations = &self.declarations;
        let mut indexed_by_variable = HashSet::new();
        for chain in self.module.code().filter(|instruction| is_access_chain(instruction)) {
            if chain.operands.len() > 1 && declarations.constant_word(id_operand(chain, 1)).is_none() {
                indexed_by_variable.insert(id_operand(chain, 0));
            }
        }
        let loose_block = self.loose_block().map(|block| block.id);
        let is_used_resource = |variable: &&Variable| {
            matches!(variable.class, StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::PushConstant)
                && Some(variable.id) != loose_block
                && self.used.contains(&variable.id)
        };
        let resources = declarations.variables.iter().filter(is_used_resource).map(|variable| {
            let element = declarations.element_or_self(variable.ty);
            let is_block = declarations.members(element).is_some();
            Resource {
                id: variable.id,
                name: declarations.name(if is_block { element } else { variable.id }).to_owned(),
                kind: self.resource_kind(variable),
                length: declarations.array(variable.ty).and_then(|array| array.length),
                has_variable_index: indexed_by_variable.contains(&variable.id),
            }
        });
        resources.collect()
    }

    /// The loose uniforms that the code reads, in the order of their declarations.
    pub fn loose_uniforms(&self) -> Vec<LooseUniform> {
        let declarations = &self.declarations;
        let Some(block) = self.loose_block() else { return Vec::new() };
        let mut uses: BTreeMap<u32, MemberUse> = BTreeMap::new();
        for chain in self.module.code().filter(|chain| is_access_chain(chain) && id_operand(chain, 0) == block.id) {
            let indices: Vec<_> =
                chain.operands[1..].iter().map(|index| declarations.constant_word(index.unwrap_id_ref())).collect();
            let [Some(member), ref within_member @ ..] = indices[..] else { continue };
            let member_use = uses.entry(member).or_default();
            member_use.has_variable_index |= within_member.contains(&None);
            member_use.last_element = member_use.last_element.max(within_member.first().copied().flatten());
        }

        let member_types = declarations.members(block.ty).unwrap_or_default();
        let uniforms = uses.into_iter().map(|(member, MemberUse { has_variable_index, last_element })| {
            let ty = member_types[member as usize];
            let size = declarations.size_in_block(ty);
            let length = declarations.array(ty).and_then(|array| array.length);
            LooseUniform {
                name: declarations.member_name(block.ty, member).to_owned(),
                member,
                ty,
                size,
                // In std140, a scalar and a two-component vector are aligned to their size, and all else to 16 bytes.
                alignment: if size < 12 { size } else { 16 },
                has_variable_index,
                is_read_past_end: last_element.zip(length).is_some_and(|(last, length)| last as usize >= length),
            }
        });
        uniforms.collect()
    }

    pub fn leaves(&self, uniform: &LooseUniform) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.collect_leaves(uniform.ty, uniform.name.clone(), 0, &mut leaves);
        // glslang takes the samplers out of a struct, and leaves an integer called `/*name*/` in the place of each.
        leaves.retain(|leaf| !leaf.name.contains("/*"));
        leaves
    }

    /// The inputs or the outputs that have a location, and so are not built in.
    pub fn varyings(&self, class: StorageClass) -> Vec<Varying> {
        let declarations = &self.declarations;
        let variables = declarations.variables.iter().filter(|variable| variable.class == class);
        let varyings = variables.filter_map(|variable| {
            let id = variable.id;
            let ty = if self.is_per_vertex_array(variable) {
                declarations.element_or_self(variable.ty)
            } else {
                variable.ty
            };
            let first = declarations.decoration(id, Decoration::Location)?;
            let count = declarations.location_count(ty).try_into().unwrap_or(u32::MAX);
            Some(Varying {
                id,
                name: declarations.name(id).to_owned(),
                locations: first..first.saturating_add(count),
                component: declarations.decoration(id, Decoration::Component).unwrap_or(0),
                numeric: declarations.numeric(ty),
                size: declarations.component_count(ty),
                is_per_patch: self.is_per_patch(variable),
                is_used: self.used.contains(&id),
            })
        });
        varyings.collect()
    }

    /// The bytes that a driver may take for the `shared` variables, with their padding.
    pub fn shared_bytes(&self) -> usize {
        let variables = self.declarations.variables.iter();
        let shared =
            variables.filter(|variable| variable.class == StorageClass::Workgroup && self.used.contains(&variable.id));
        self.declarations.std430_struct(shared.map(|variable| variable.ty)).size
    }

    /// The name and the words of each uniform that has an initializer. Only a stage that was compiled for OpenGL has any.
    pub fn initializers(&self) -> impl Iterator<Item = (String, Vec<u32>)> {
        let uniforms =
            self.declarations.variables.iter().filter(|variable| variable.class == StorageClass::UniformConstant);
        uniforms.filter_map(|uniform| {
            let mut words = Vec::new();
            self.collect_words(uniform.initializer?, &mut words);
            Some((self.declarations.name(uniform.id).to_owned(), words))
        })
    }

    pub(super) fn loose_block(&self) -> Option<Variable> {
        self.declarations.variables.iter().copied().find(|variable| self.declarations.name(variable.ty) == LOOSE_BLOCK)
    }

    pub(super) fn used_built_in(&self, built_in: BuiltIn) -> Option<Variable> {
        self.declarations.variables.iter().copied().find(|variable| {
            self.declarations.decoration(variable.id, Decoration::BuiltIn) == Some(built_in as u32)
                && self.used.contains(&variable.id)
        })
    }

    fn resource_kind(&self, variable: &Variable) -> ResourceKind {
        let declarations = &self.declarations;
        let element = declarations.element_or_self(variable.ty);
        let is_unsized_array = declarations.array(variable.ty).is_some_and(|array| array.length.is_none());
        if variable.class == StorageClass::PushConstant || is_unsized_array {
            return ResourceKind::Unsupported;
        }
        if declarations.array(element).is_some() || declarations.decoration(variable.id, Decoration::Binding).is_none()
        {
            return ResourceKind::Unreachable;
        }
        let Some(members) = declarations.members(element) else {
            let is_writable = declarations.decoration(variable.id, Decoration::NonWritable).is_none();
            return match self.sampler_type(element) {
                Some(ty) if ty.is_image() => {
                    ResourceKind::Image { ty, is_writable, has_format_qualifier: self.has_format_qualifier(element) }
                }
                Some(ty) => ResourceKind::Sampler(ty),
                None => ResourceKind::Unsupported,
            };
        };
        let size = declarations.size_in_block(element);
        // SPIR-V 1.0 keeps both kinds of block in one storage class, and tells them apart by this decoration.
        if declarations.decoration(element, Decoration::BufferBlock).is_none() {
            return ResourceKind::UniformBlock { size };
        }
        let is_writable = |member| declarations.member_decoration(element, member, Decoration::NonWritable).is_none();
        ResourceKind::StorageBlock { size, is_writable: (0..members.len() as u32).any(is_writable) }
    }

    fn has_format_qualifier(&self, image_type: Word) -> bool {
        let image = self.module.raw.types_global_values.iter().find(|ty| ty.result_id == Some(image_type));
        image.is_some_and(|image| !image.operands.contains(&Operand::ImageFormat(ImageFormat::Unknown)))
    }

    fn sampler_type(&self, ty: Word) -> Option<SamplerType> {
        let (image, is_combined) = match *self.declarations.ty(ty) {
            SpirvType::SampledImage { image } => (image, true),
            _ => (ty, false),
        };
        let SpirvType::Image { texel, dimension, is_depth, is_arrayed, is_multisampled, is_storage } =
            *self.declarations.ty(image)
        else {
            return None;
        };
        let dimension = match (dimension, is_arrayed, is_multisampled) {
            (Dim::Dim2D, false, false) => Dimension::D2,
            (Dim::Dim2D, false, true) => Dimension::D2Multisample,
            (Dim::Dim2D, true, false) => Dimension::D2Array,
            (Dim::Dim3D, false, _) => Dimension::D3,
            (Dim::DimCube, false, _) => Dimension::Cube,
            (Dim::DimCube, true, _) => Dimension::CubeArray,
            (Dim::DimBuffer, ..) => Dimension::Buffer,
            _ => return None,
        };
        let (as_sampler, as_image) = match self.declarations.ty(texel) {
            SpirvType::Int { bits: 32, is_signed: false } => (Sampled::Uint, Sampled::UintImage),
            SpirvType::Int { bits: 32, is_signed: true } => (Sampled::Int, Sampled::IntImage),
            SpirvType::Float { bits: 32 } if is_depth => (Sampled::Shadow, Sampled::FloatImage),
            SpirvType::Float { bits: 32 } => (Sampled::Float, Sampled::FloatImage),
            _ => return None,
        };
        // What is neither is a texture that is kept apart from its sampler.
        let sampled = match (is_storage, is_combined || dimension == Dimension::Buffer) {
            (true, _) => as_image,
            (false, true) => as_sampler,
            (false, false) => return None,
        };
        SamplerType::all().find(|&known| known == SamplerType(dimension, sampled))
    }

    /// Appends the words of a constant, with no padding.
    fn collect_words(&self, constant: Word, words: &mut Vec<u32>) {
        match self.declarations.constant(constant) {
            Some(&Constant::Word(word)) => words.push(word),
            Some(&Constant::Bool(value)) => words.push(value.into()),
            Some(&Constant::DoubleWord(bits)) => words.extend([bits as u32, (bits >> 32) as u32]),
            Some(Constant::Composite(parts)) => {
                for &part in parts {
                    self.collect_words(part, words);
                }
            }
            None => {}
        }
    }

    fn collect_leaves(&self, ty: Word, name: String, offset: usize, leaves: &mut Vec<Leaf>) {
        let declarations = &self.declarations;
        let element = declarations.element_or_self(ty);
        let length = declarations.array(ty).and_then(|array| array.length);
        if let Some(members) = declarations.members(ty) {
            for (member, &member_type) in (0..).zip(members) {
                let name = format!("{name}.{}", declarations.member_name(ty, member));
                self.collect_leaves(member_type, name, offset + declarations.member_offset(ty, member), leaves);
            }
        } else if declarations.members(element).is_some() || declarations.array(element).is_some() {
            for index in 0..length.unwrap_or(0) {
                self.collect_leaves(
                    element,
                    format!("{name}[{index}]"),
                    offset + index * declarations.array_stride(ty),
                    leaves,
                );
            }
        } else {
            leaves.push(Leaf { name, offset, numeric: declarations.numeric(element), length });
        }
    }
}
