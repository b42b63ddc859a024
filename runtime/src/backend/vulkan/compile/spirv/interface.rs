//! What a stage that glslang compiled reads and writes.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use super::{Index, Module, Variable, decoration, op, storage, text};
use crate::{
    resource::{Dimension, Sampled, SamplerType},
    uniform::Numeric,
};

/// The block that glslang gathers the loose uniforms in.
const LOOSE_BLOCK: &str = "gl_DefaultUniformBlock";

/// A variable that needs a descriptor.
pub(crate) struct Resource {
    pub id: u32,
    /// For a block, its block name.
    pub name: String,
    pub kind: ResourceKind,
    pub length: Option<usize>,
    pub is_used: bool,
    /// It is an array, and some index into it is no constant.
    pub has_variable_index: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResourceKind {
    Sampler(SamplerType),
    Uniforms {
        size: usize,
    },
    Storage {
        /// Without a last array that has no length.
        size: usize,
        writes: bool,
    },
    /// Of a type that no field can have.
    Unsupported,
    /// An array of arrays, which Vulkan lacks, or a sampler that glslang made up because it could not follow an
    /// expression to the real one.
    Unreachable,
}

/// A loose uniform that the stage's code reads.
pub(crate) struct Loose {
    pub name: String,
    /// Its index in glslang's block.
    pub member: u32,
    pub(super) ty: u32,
    pub size: usize,
    pub alignment: usize,
    /// Some index into it is no constant.
    pub has_variable_index: bool,
    /// It is read past its end. For an array without a length, glslang takes the one that the first stage needs.
    pub is_overrun: bool,
}

/// A number or an array of numbers inside a loose uniform.
pub(crate) struct Leaf {
    pub name: String,
    pub offset: usize,
    pub numeric: Option<Numeric>,
    pub length: Option<usize>,
}

/// An input or an output of the user's.
#[derive(Clone)]
pub(crate) struct Varying {
    pub id: u32,
    pub name: String,
    pub locations: Range<u32>,
    pub component: u32,
    pub is_used: bool,
}

/// A stage, and which of its variables its code touches.
pub(crate) struct Interface<'a> {
    pub(super) index: Index<'a>,
    module: &'a Module,
    used: HashSet<u32>,
}

impl Module {
    pub fn interface(&self) -> Interface<'_> {
        let pointers = self.instructions.iter().flat_map(|instruction| match instruction.0 {
            op::STORE => &instruction.1[..1],
            op::LOAD | op::ACCESS_CHAIN | op::ARRAY_LENGTH | op::IMAGE_TEXEL_POINTER => &instruction.1[2..3],
            op::FUNCTION_CALL => &instruction.1[3..],
            op::EXT_INST => &instruction.1[4..],
            _ => &[],
        });
        Interface { index: self.index(), module: self, used: pointers.copied().collect() }
    }

    pub fn capabilities(&self) -> impl Iterator<Item = u32> {
        self.instructions.iter().filter(|instruction| instruction.0 == op::CAPABILITY).map(|capability| capability.1[0])
    }

    /// Those that it declares, and the sets of instructions that it imports.
    pub fn extensions(&self) -> impl Iterator<Item = String> {
        self.instructions.iter().filter_map(|instruction| match (instruction.0, &instruction.1[..]) {
            (op::EXTENSION, name) | (op::EXT_INST_IMPORT, [_, name @ ..]) => Some(text(name)),
            _ => None,
        })
    }

    /// Whether some array's length is worked out from a specialisation constant, which only the driver does.
    pub fn has_unknown_length(&self) -> bool {
        let index = self.index();
        self.instructions.iter().any(|it| it.0 == op::TYPE_ARRAY && index.constant(it.1[2]).is_none())
    }

    /// The invocations in a work group.
    pub fn invocations(&self) -> usize {
        const LOCAL_SIZE: u32 = 17;
        let size = self.instructions.iter().find_map(|instruction| match (instruction.0, &instruction.1[..]) {
            (op::EXECUTION_MODE, [_, LOCAL_SIZE, size @ ..]) => Some(size),
            _ => None,
        });
        size.unwrap_or_default().iter().map(|&side| side as usize).product()
    }
}

impl Interface<'_> {
    pub fn resources(&self) -> impl Iterator<Item = Resource> {
        let index = &self.index;
        let classes = [storage::UNIFORM_CONSTANT, storage::UNIFORM, storage::PUSH_CONSTANT];
        let loose = self.loose_block().map(|block| block.id);
        let variables = index.variables.iter().filter(move |it| classes.contains(&it.storage) && Some(it.id) != loose);
        let chains = self.module.instructions.iter().filter(|it| it.0 == op::ACCESS_CHAIN);
        let is_variable = |position: &u32| index.constant(*position).is_none();
        let indexed: HashSet<u32> =
            chains.filter(|it| it.1.get(3).is_some_and(is_variable)).map(|it| it.1[2]).collect();
        variables.map(move |&Variable { id, ty, storage, .. }| {
            let (element, length) = index.array(ty).unwrap_or((ty, None));
            let kind = match index.members(element) {
                _ if storage == storage::PUSH_CONSTANT || (element != ty && length.is_none()) => {
                    ResourceKind::Unsupported
                }
                _ if index.array(element).is_some() || index.decoration(id, None, decoration::BINDING).is_none() => {
                    ResourceKind::Unreachable
                }
                Some(members) if index.decoration(element, None, decoration::BUFFER_BLOCK).is_some() => {
                    let is_writable =
                        |member| index.decoration(element, Some(member), decoration::NON_WRITABLE).is_none();
                    ResourceKind::Storage {
                        size: index.size(element),
                        writes: (0..members.len() as u32).any(is_writable),
                    }
                }
                Some(_) => ResourceKind::Uniforms { size: index.size(element) },
                None => self.sampler(element).map_or(ResourceKind::Unsupported, ResourceKind::Sampler),
            };
            let name = index.name(if index.members(element).is_some() { element } else { id }, None);
            Resource {
                id,
                name,
                kind,
                length,
                is_used: self.used.contains(&id),
                has_variable_index: indexed.contains(&id),
            }
        })
    }

    pub fn loose(&self) -> Vec<Loose> {
        let Some(block) = self.loose_block() else { return Vec::new() };
        let chains = self.module.instructions.iter().filter(|it| it.0 == op::ACCESS_CHAIN && it.1[2] == block.id);
        let mut read: HashMap<_, (bool, Option<u32>)> = HashMap::new();
        for chain in chains {
            let mut indices = chain.1[3..].iter().map(|&index| self.index.constant(index));
            let (has_variable_index, last_element) = read.entry(indices.next().flatten()).or_default();
            *has_variable_index |= indices.clone().any(|index| index.is_none());
            *last_element = indices.next().flatten().max(*last_element);
        }
        let members = (0..).zip(self.index.members(block.ty).unwrap_or_default());
        let loose = members.filter_map(|(member, &ty)| {
            let (&(has_variable_index, last_element), size) = (read.get(&Some(member))?, self.index.size(ty));
            let (name, alignment) = (self.index.name(block.ty, Some(member)), if size < 12 { size } else { 16 });
            let length = self.index.array(ty).and_then(|(_, length)| length);
            let is_overrun = last_element.zip(length).is_some_and(|(last, length)| last as usize >= length);
            Some(Loose { name, member, ty, size, alignment, has_variable_index, is_overrun })
        });
        loose.collect()
    }

    /// The parts of a loose uniform that OpenGL would list, with their offsets from its start.
    pub fn leaves(&self, loose: &Loose) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.list(loose.ty, loose.name.clone(), 0, &mut leaves);
        leaves
    }

    pub fn varyings(&self, class: u32) -> Vec<Varying> {
        let variables = self.index.variables.iter().filter(|variable| variable.storage == class);
        let varyings = variables.filter_map(|&Variable { id, ty, .. }| {
            let first = self.index.decoration(id, None, decoration::LOCATION)?;
            let count = self.index.locations(ty).try_into().unwrap_or(u32::MAX);
            let (name, is_used) = (self.index.name(id, None), self.used.contains(&id));
            let component = self.index.decoration(id, None, decoration::COMPONENT).unwrap_or(0);
            Some(Varying { id, name, locations: first..first.saturating_add(count), component, is_used })
        });
        varyings.collect()
    }

    /// The bytes that a driver may take for its `shared` variables, with their padding.
    pub fn shared_bytes(&self) -> usize {
        let shared =
            self.index.variables.iter().filter(|it| it.storage == storage::WORKGROUP && self.used.contains(&it.id));
        self.index.packed(shared.map(|it| it.ty)).0
    }

    /// The name and the words of each uniform with an initializer, in a stage that was compiled for OpenGL.
    pub fn initializers(&self) -> impl Iterator<Item = (String, Vec<u32>)> {
        self.index.variables.iter().filter(|it| it.storage == storage::UNIFORM_CONSTANT).filter_map(|uniform| {
            let mut words = Vec::new();
            self.flatten(uniform.initializer?, &mut words);
            Some((self.index.name(uniform.id, None), words))
        })
    }

    pub(super) fn loose_block(&self) -> Option<Variable> {
        self.index.variables.iter().copied().find(|variable| self.index.name(variable.ty, None) == LOOSE_BLOCK)
    }

    pub(super) fn built_in(&self, which: u32) -> Option<Variable> {
        let is_it =
            |id| self.index.decoration(id, None, decoration::BUILT_IN) == Some(which) && self.used.contains(&id);
        self.index.variables.iter().copied().find(|variable| is_it(variable.id))
    }

    fn flatten(&self, constant: u32, words: &mut Vec<u32>) {
        match self.index.definition(constant) {
            (op::CONSTANT_COMPOSITE, parts) => parts.iter().for_each(|&part| self.flatten(part, words)),
            (code @ (op::CONSTANT_TRUE | op::CONSTANT_FALSE), _) => words.push((code == op::CONSTANT_TRUE).into()),
            (_, value) => words.extend(value),
        }
    }

    fn list(&self, ty: u32, name: String, offset: usize, leaves: &mut Vec<Leaf>) {
        let index = &self.index;
        let (element, length) = index.array(ty).unwrap_or((ty, None));
        if let Some(members) = index.members(ty) {
            for (member, &member_ty) in (0..).zip(members) {
                let name = format!("{name}.{}", index.name(ty, Some(member)));
                self.list(member_ty, name, offset + index.offset(ty, member), leaves);
            }
        } else if index.members(element).is_some() || index.array(element).is_some() {
            for position in 0..length.unwrap_or(0) {
                self.list(element, format!("{name}[{position}]"), offset + position * index.stride(ty), leaves);
            }
        } else {
            leaves.push(Leaf { name, offset, numeric: index.numeric(element), length });
        }
    }

    fn sampler(&self, ty: u32) -> Option<SamplerType> {
        let (op::TYPE_SAMPLED_IMAGE, &[image]) = self.index.definition(ty) else { return None };
        let (op::TYPE_IMAGE, &[texel, dimension, compares, arrayed, 0, ..]) = self.index.definition(image) else {
            return None;
        };
        let dimension = match (dimension, arrayed) {
            (1, 0) => Dimension::D2,
            (1, 1) => Dimension::D2Array,
            (2, 0) => Dimension::D3,
            (3, 0) => Dimension::Cube,
            _ => return None,
        };
        let sampled = match self.index.definition(texel) {
            (op::TYPE_INT, [32, 0]) => Sampled::Uint,
            (op::TYPE_INT, [32, 1]) => Sampled::Int,
            (op::TYPE_FLOAT, [32]) if compares == 1 => Sampled::Shadow,
            (op::TYPE_FLOAT, [32]) => Sampled::Float,
            _ => return None,
        };
        Some(SamplerType(dimension, sampled))
    }
}
