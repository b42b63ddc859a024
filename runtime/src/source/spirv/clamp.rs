//! Keeps each index inside its array, matrix or vector. Vulkan promises nothing for one that is not.

use std::collections::HashMap;

use super::{Index, Instruction, Module, is_type, op};

// Of `GLSL.std.450`.
const S_MAX: u32 = 42;
const U_CLAMP: u32 = 44;
const S_CLAMP: u32 = 45;

impl Module {
    /// Makes an index that is out of range choose the nearest element. Fails if something's length cannot be had.
    pub fn clamp_indices(&mut self) -> Option<()> {
        let original = self.clone();
        let index = original.index();
        // Past the names and decorations, only a value has a type as its first operand.
        let values = original.instructions.iter().skip_while(|it| !is_type(it.0)).filter(|it| !is_type(it.0));
        let types = values.filter_map(|it| match it.1[..] {
            [ty, id, ..] if is_type(index.definition(ty).0) => Some((id, ty)),
            _ => None,
        });
        // glslang imports `GLSL.std.450` first.
        let library = original.instructions.iter().find(|it| it.0 == op::EXT_INST_IMPORT)?.1[0];
        let code = self.instructions.split_off(self.instructions.iter().position(|it| it.0 == op::FUNCTION)?);
        let mut clamper = Clamper { module: self, index: &index, types: types.collect(), library, code: Vec::new() };
        for Instruction(code, mut operands) in code {
            match code {
                op::ACCESS_CHAIN => clamper.chain(&mut operands[2..])?,
                op::VECTOR_EXTRACT_DYNAMIC => {
                    let count = *index.definition(*clamper.types.get(&operands[2])?).1.get(1)?;
                    operands[3] = clamper.below(operands[3], count)?;
                }
                _ => {}
            }
            clamper.code.push(Instruction(code, operands));
        }
        clamper.module.instructions.extend(clamper.code);
        Some(())
    }
}

struct Clamper<'a> {
    /// Without its functions, so that a new declaration moves nothing.
    module: &'a mut Module,
    index: &'a Index<'a>,
    /// The type of each value.
    types: HashMap<u32, u32>,
    library: u32,
    code: Vec<Instruction>,
}

impl Clamper<'_> {
    /// `chain` is a pointer, and the indices that lead on from it.
    fn chain(&mut self, chain: &mut [u32]) -> Option<()> {
        let index = self.index;
        let (op::TYPE_POINTER, &[class, mut ty]) = index.definition(*self.types.get(&chain[0])?) else { return None };
        let mut outer = None;
        for at in 1..chain.len() {
            let (position, whole) = (chain[at], ty);
            (ty, chain[at]) = match index.definition(whole) {
                (op::TYPE_STRUCT, members) => (*members.get(index.constant(position)? as usize)?, position),
                (op::TYPE_VECTOR | op::TYPE_MATRIX, &[part, count]) => (part, self.below(position, count)?),
                (op::TYPE_ARRAY, &[element, length]) => (element, self.below(position, index.constant(length)?)?),
                (op::TYPE_RUNTIME_ARRAY, &[element]) => {
                    let length = self.length(class, outer?, &chain[..at])?;
                    let last = |this: &mut Self, ty| {
                        let [zero, one] = [0, 1].map(|value| this.module.constant(ty, value));
                        let last = this.emit(op::I_SUB, ty, &[length, one]);
                        this.emit(op::EXT_INST, ty, &[this.library, S_MAX, last, zero])
                    };
                    (element, self.clamp(position, last)?)
                }
                _ => return None,
            };
            outer = Some(whole);
        }
        Some(())
    }

    /// The length of the array that `chain` leads to, which is the last member of a `block`.
    fn length(&mut self, class: u32, block: u32, chain: &[u32]) -> Option<u32> {
        let (&member, to_block) = chain.split_last()?;
        let block = match to_block {
            &[variable] => variable,
            _ => {
                let pointer = self.module.declare(op::TYPE_POINTER, &[class, block]);
                self.emit(op::ACCESS_CHAIN, pointer, to_block)
            }
        };
        let uint = self.module.declare(op::TYPE_INT, &[32, 0]);
        Some(self.emit(op::ARRAY_LENGTH, uint, &[block, self.index.constant(member)?]))
    }

    fn below(&mut self, position: u32, count: u32) -> Option<u32> {
        if self.index.constant(position).is_some_and(|constant| constant < count) {
            return Some(position);
        }
        let last = count.checked_sub(1)?;
        self.clamp(position, |this, ty| this.module.constant(ty, last))
    }

    /// `last` gives the greatest index, in the type that it is asked for.
    fn clamp(&mut self, mut position: u32, last: impl FnOnce(&mut Self, u32) -> u32) -> Option<u32> {
        let (op::TYPE_INT, &[bits, signed]) = self.index.definition(*self.types.get(&position)?) else { return None };
        let ty = self.module.declare(op::TYPE_INT, &[32, signed]);
        if bits != 32 {
            position = self.emit(op::S_CONVERT, ty, &[position]);
        }
        let (zero, last) = (self.module.constant(ty, 0), last(self, ty));
        let clamp = if signed == 1 { S_CLAMP } else { U_CLAMP };
        Some(self.emit(op::EXT_INST, ty, &[self.library, clamp, position, zero, last]))
    }

    fn emit(&mut self, code: u16, ty: u32, operands: &[u32]) -> u32 {
        let id = self.module.new_id();
        self.code.push(Instruction(code, [&[ty, id], operands].concat()));
        id
    }
}
