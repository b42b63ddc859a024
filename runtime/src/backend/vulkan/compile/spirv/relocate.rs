//! Gives a stage's uniforms, resources and varyings the places that the linker has chosen for them.

use std::collections::{BTreeMap, HashMap, HashSet};

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};

use super::{LooseUniform, Module, Varying, id_operand, ids, is_access_chain};
use crate::spirv_reader::SpirvType;

/// A place in a pipeline's layout.
#[derive(Clone, Copy)]
pub(crate) struct DescriptorBinding {
    pub set: u32,
    pub binding: u32,
}

/// A loose uniform, and the byte of its new block at which it starts.
pub(crate) struct PlacedUniform<'a> {
    pub uniform: &'a LooseUniform,
    pub offset: usize,
}

impl Module {
    /// Gives each of these variables its set and binding.
    ///
    /// The map is sorted, so that one source always gives the same words, which a driver can then find in its cache.
    pub fn set_bindings(&mut self, bindings: &BTreeMap<Word, DescriptorBinding>) {
        self.raw.annotations.retain(|annotation| match annotation.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(Decoration::DescriptorSet | Decoration::Binding), ..] => {
                !bindings.contains_key(&id)
            }
            _ => true,
        });
        for (&variable, place) in bindings {
            self.decorate(variable, Decoration::DescriptorSet, Some(Operand::LiteralBit32(place.set)));
            self.decorate(variable, Decoration::Binding, Some(Operand::LiteralBit32(place.binding)));
        }
    }

    /// Moves each of these inputs and outputs to the first location that it now has.
    pub fn set_locations(&mut self, varyings: &[Varying]) {
        let starts: HashMap<_, _> = varyings.iter().map(|varying| (varying.id, varying.locations.start)).collect();
        for annotation in &mut self.raw.annotations {
            if let [Operand::IdRef(id), Operand::Decoration(Decoration::Location), location] =
                &mut annotation.operands[..]
                && let Some(&start) = starts.get(id)
            {
                *location = Operand::LiteralBit32(start);
            }
        }
    }

    /// Moves loose uniforms out of glslang's block to a new one of this storage class, and returns the new variable.
    ///
    /// glslang's block also holds the uniforms that are never read, and cannot be split between a buffer and push constants.
    pub fn move_to_new_block(&mut self, members: &[PlacedUniform], class: StorageClass) -> Option<Word> {
        if members.is_empty() {
            return None;
        }
        let interface = self.interface();
        let old_block = interface.loose_block()?;
        let declarations = interface.declarations;
        let new_index_of: HashMap<u32, u32> = members.iter().map(|placed| placed.uniform.member).zip(0..).collect();

        let member_types: Vec<_> = members.iter().map(|placed| placed.uniform.ty).collect();
        let block_type = self.add_global(Op::TypeStruct, None, ids(&member_types));
        self.decorate(block_type, Decoration::Block, None);
        // Each member keeps its decorations, such as a matrix's stride, except for its offset.
        let mut member_decorations = Vec::new();
        for annotation in self.raw.annotations.iter().filter(|annotation| annotation.class.opcode == Op::MemberDecorate)
        {
            let old_index = annotation.operands[1].unwrap_literal_bit32();
            let Some(&new_index) = new_index_of.get(&old_index).filter(|_| id_operand(annotation, 0) == old_block.ty)
            else {
                continue;
            };
            let mut moved = annotation.clone();
            moved.operands[0] = Operand::IdRef(block_type);
            moved.operands[1] = Operand::LiteralBit32(new_index);
            if let [_, _, Operand::Decoration(Decoration::Offset), offset] = &mut moved.operands[..] {
                *offset = Operand::LiteralBit32(members[new_index as usize].offset as u32);
            }
            member_decorations.push(moved);
        }
        self.raw.annotations.extend(member_decorations);

        let block = self.add_variable(block_type, StorageClass::Uniform);
        let int = self.int_type(true);
        self.rewrite_code(|module, site, mut instruction| {
            if is_access_chain(&instruction)
                && id_operand(&instruction, 0) == old_block.id
                && let Some(old_index) = declarations.constant_word(id_operand(&instruction, 1))
                && let Some(&new_index) = new_index_of.get(&old_index)
            {
                instruction.operands[0] = Operand::IdRef(block);
                instruction.operands[1] = Operand::IdRef(module.constant(int, new_index));
            }
            site.output.push(instruction);
        });
        if class != StorageClass::Uniform {
            self.change_storage_class(HashSet::from([block]), class);
        }
        Some(block)
    }

    /// Turns inputs or outputs into private variables. OpenGL lets them go unconnected, where Vulkan's validation objects.
    pub fn disconnect(&mut self, variables: HashSet<Word>) {
        if variables.is_empty() {
            return;
        }
        let is_disconnected = |operand: &Operand| operand.id_ref_any().is_some_and(|id| variables.contains(&id));
        self.raw.annotations.retain(|annotation| !is_disconnected(&annotation.operands[0]));
        self.entry_point().retain(|operand| !is_disconnected(operand));
        self.change_storage_class(variables, StorageClass::Private);
    }

    /// glslang gives a block between two stages a location even if its members have theirs, and SPIR-V allows only one of
    /// the two. The block's is kept, since glslang has kept that clear of the other variables.
    pub fn drop_member_locations(&mut self) {
        let declarations = self.declarations();
        let variables = declarations.variables.iter();
        let located = variables.filter(|variable| declarations.decoration(variable.id, Decoration::Location).is_some());
        let block_types: HashSet<Word> = located.map(|variable| declarations.element_or_self(variable.ty)).collect();
        self.raw.annotations.retain(|annotation| match annotation.operands[..] {
            [Operand::IdRef(ty), _, Operand::Decoration(Decoration::Location | Decoration::Component), ..] => {
                !block_types.contains(&ty)
            }
            _ => true,
        });
    }

    /// A pointer's type holds its storage class. So the variables get other types, and so does each pointer into them.
    fn change_storage_class(&mut self, variables: HashSet<Word>, class: StorageClass) {
        let declarations = self.declarations();
        let retype = |module: &mut Self, pointer: &mut Instruction| {
            if let Some(&SpirvType::Pointer { pointee, .. }) = pointer.result_type.map(|ty| declarations.ty(ty)) {
                pointer.result_type = Some(module.pointer_type(class, pointee));
            }
        };

        // A type must be declared before its use, and a new type is added at the end. So the variables move to the end.
        let is_changed = |global: &mut Instruction| global.result_id.is_some_and(|id| variables.contains(&id));
        let changed: Vec<_> = self.raw.types_global_values.extract_if(.., is_changed).collect();
        for mut variable in changed {
            retype(self, &mut variable);
            variable.operands[0] = Operand::StorageClass(class);
            self.raw.types_global_values.push(variable);
        }

        let mut pointers = variables;
        self.rewrite_code(|module, site, mut instruction| {
            if is_access_chain(&instruction) && pointers.contains(&id_operand(&instruction, 0)) {
                pointers.extend(instruction.result_id);
                retype(module, &mut instruction);
            }
            site.output.push(instruction);
        });
    }
}
