//! Keeps each index inside its array, matrix or vector. Vulkan promises nothing for one that is not.

use std::collections::HashMap;

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{GlslStd450Op, Op, StorageClass, Word},
};

use super::{Module, id_operand, ids, is_access_chain, primitives::PatchArrays};
use crate::spirv_reader::{Constant, Declarations, SpirvType};

impl Module {
    /// Makes a read at an index that is out of range find the nearest element, and a write there do nothing.
    ///
    /// It fails if the length of something that is indexed cannot be told.
    pub fn clamp_indices(&mut self) -> Result<(), String> {
        let patch = self.patch_arrays();
        let declarations = self.declarations();
        let values = self.raw.all_inst_iter();
        let value_types = values.filter_map(|instruction| instruction.result_id.zip(instruction.result_type)).collect();
        let mut in_range = HashMap::new();
        let mut has_failed = false;
        self.rewrite_code(|module, site, mut instruction| {
            let mut clamper = Clamper {
                module,
                output: site.output,
                declarations: &declarations,
                value_types: &value_types,
                patch: &patch,
                in_range: &mut in_range,
            };
            has_failed |= clamper.clamp_operands(&mut instruction).is_none();
            site.output.push(instruction);
        });
        if has_failed {
            return Err("it indexes an array whose length cannot be told".into());
        }
        self.guard_writes(&in_range);
        Ok(())
    }
}

/// Clamps the indices of one instruction. A method that returns `None` has met a type that it cannot follow.
struct Clamper<'a> {
    module: &'a mut Module,
    /// The code that comes before the instruction. The clamping is added to it.
    output: &'a mut Vec<Instruction>,
    declarations: &'a Declarations,
    value_types: &'a HashMap<Word, Word>,
    patch: &'a PatchArrays,
    /// For each pointer or index that may have been clamped, the id of a `bool` that is true if it was not.
    in_range: &'a mut HashMap<Word, Word>,
}

/// The greatest index that is allowed.
#[derive(Clone, Copy)]
enum LastIndex {
    Constant(u32),
    /// It is one less than this id's value, but at least zero.
    BelowLength(Word),
}

impl Clamper<'_> {
    fn clamp_operands(&mut self, instruction: &mut Instruction) -> Option<()> {
        if is_access_chain(instruction) {
            let mut chain: Vec<Word> = instruction.operands.iter().map(Operand::unwrap_id_ref).collect();
            self.clamp_chain(instruction.result_id?, &mut chain)?;
            instruction.operands = ids(&chain);
        } else if instruction.class.opcode == Op::VectorExtractDynamic {
            let vector = id_operand(instruction, 0);
            let SpirvType::Vector { count, .. } = *self.type_of(vector)? else { return None };
            // glslang turns `v.zyx[i]` into an index that it picks from the constant `(2, 1, 0)`. So a value that was
            // picked from a constant may be used as an index, and must then count as out of range if `i` was.
            let is_constant = matches!(self.declarations.constant(vector), Some(Constant::Composite(_)));
            let dependent = instruction.result_id.filter(|_| is_constant);
            instruction.operands[1] = Operand::IdRef(self.clamp_below(id_operand(instruction, 1), count, dependent)?);
        }
        Some(())
    }

    /// Keeps each index of an access chain within its array, vector or matrix.
    ///
    /// `chain` is a pointer, followed by the indices that lead from it to the pointer `result`.
    fn clamp_chain(&mut self, result: Word, chain: &mut [Word]) -> Option<()> {
        let declarations = self.declarations;
        let SpirvType::Pointer { class, pointee } = *self.type_of(chain[0])? else { return None };
        for operand in chain.iter() {
            if let Some(&condition) = self.in_range.get(operand) {
                self.require(result, condition);
            }
        }
        // Each step goes from a value of the type `ty` to one of its parts. `parent_type` is the type that held `ty`.
        let mut ty = pointee;
        let mut parent_type = None;
        for step in 1..chain.len() {
            let index = chain[step];
            let part_type = match *declarations.ty(ty) {
                // The index of a member is a constant that the compiler has checked.
                SpirvType::Struct { ref members } => *members.get(declarations.constant_word(index)? as usize)?,
                SpirvType::Vector { component: part, count } | SpirvType::Matrix { column: part, count } => {
                    chain[step] = self.clamp_below(index, count, Some(result))?;
                    part
                }
                SpirvType::Array { element, .. } if step == 1 && self.patch.inputs.contains(&chain[0]) => {
                    let int = self.module.int_type(true);
                    let length = self.emit(Op::Load, int, &[self.patch.input_length]);
                    chain[step] = self.clamp(index, LastIndex::BelowLength(length), None)?;
                    element
                }
                // This index is always in range, and drivers expect to see it unchanged where an output is written.
                SpirvType::Array { element, .. }
                    if step == 1
                        && self.patch.outputs.contains(&chain[0])
                        && self.patch.invocation_ids.contains(&index) =>
                {
                    element
                }
                SpirvType::Array { element, length } => {
                    chain[step] = self.clamp_below(index, declarations.constant_word(length)?, Some(result))?;
                    element
                }
                SpirvType::RuntimeArray { element } => {
                    let length = self.runtime_length(class, parent_type?, &chain[..step])?;
                    chain[step] = self.clamp(index, LastIndex::BelowLength(length), Some(result))?;
                    // In an empty array the index is clamped to 0, which is out of range too.
                    let exists = self.emit_test(Op::ULessThan, [chain[step], length]);
                    self.require(result, exists);
                    element
                }
                _ => return None,
            };
            parent_type = Some(ty);
            ty = part_type;
        }
        Some(())
    }

    /// The length of the runtime array that `chain` leads to. The array is the last member of a block of `block_type`.
    fn runtime_length(&mut self, class: StorageClass, block_type: Word, chain: &[Word]) -> Option<Word> {
        let (&member, chain_to_block) = chain.split_last()?;
        let block = match chain_to_block {
            &[variable] => variable,
            _ => {
                let pointer_type = self.module.pointer_type(class, block_type);
                self.emit(Op::AccessChain, pointer_type, chain_to_block)
            }
        };
        let operands = vec![Operand::IdRef(block), Operand::LiteralBit32(self.declarations.constant_word(member)?)];
        let uint = self.module.int_type(false);
        Some(self.module.emit(self.output, Op::ArrayLength, uint, operands))
    }

    /// [`clamp`](Self::clamp) for something of `count` parts. A constant index that is in range stays as it is.
    fn clamp_below(&mut self, index: Word, count: u32, dependent: Option<Word>) -> Option<Word> {
        if self.declarations.constant_word(index).is_some_and(|constant| constant < count) {
            return Some(index);
        }
        self.clamp(index, LastIndex::Constant(count.checked_sub(1)?), dependent)
    }

    /// Returns the clamped index. The value `dependent` counts as out of range wherever clamping changes the index.
    fn clamp(&mut self, index: Word, last: LastIndex, dependent: Option<Word>) -> Option<Word> {
        let index_type = *self.value_types.get(&index)?;
        let SpirvType::Int { bits, is_signed } = *self.declarations.ty(index_type) else { return None };
        let convert = if is_signed { Op::SConvert } else { Op::UConvert };
        let clamp = if is_signed { GlslStd450Op::SClamp } else { GlslStd450Op::UClamp };

        // Lengths have 32 bits, so the clamping is done in those.
        let ty = self.module.int_type(is_signed);
        let narrowed = if bits == 32 { index } else { self.emit(convert, ty, &[index]) };
        let zero = self.module.constant(ty, 0);
        let last = match last {
            LastIndex::Constant(last) => self.module.constant(ty, last),
            LastIndex::BelowLength(length) => {
                let one = self.module.constant(ty, 1);
                let last = self.emit(Op::ISub, ty, &[length, one]);
                self.module.emit_glsl(self.output, GlslStd450Op::SMax, ty, &[last, zero])
            }
        };
        let clamped = self.module.emit_glsl(self.output, clamp, ty, &[narrowed, zero, last]);

        if let Some(dependent) = dependent {
            let widened = if bits == 32 { clamped } else { self.emit(convert, index_type, &[clamped]) };
            let is_unchanged = self.emit_test(Op::IEqual, [index, widened]);
            self.require(dependent, is_unchanged);
        }
        Some(clamped)
    }

    /// Notes that `value` is in range only if `condition` holds, besides any that it had before.
    fn require(&mut self, value: Word, condition: Word) {
        let combined = match self.in_range.get(&value) {
            Some(&earlier) => self.emit_test(Op::LogicalAnd, [earlier, condition]),
            None => condition,
        };
        self.in_range.insert(value, combined);
    }

    fn type_of(&self, value: Word) -> Option<&SpirvType> {
        Some(self.declarations.ty(*self.value_types.get(&value)?))
    }

    /// Adds an operation whose result is a `bool`.
    fn emit_test(&mut self, op: Op, operands: [Word; 2]) -> Word {
        let ty = self.module.bool_type();
        self.emit(op, ty, &operands)
    }

    fn emit(&mut self, op: Op, ty: Word, operands: &[Word]) -> Word {
        self.module.emit(self.output, op, ty, ids(operands))
    }
}
