//! Keeps each index inside its array, matrix or vector. Vulkan promises nothing for one that is not.

use std::collections::HashMap;

use super::{Index, Instruction, Module, is_type, op};

// Of `GLSL.std.450`.
const S_MAX: u32 = 42;
const U_CLAMP: u32 = 44;
const S_CLAMP: u32 = 45;

impl Module {
    /// Makes a read at an index that is out of range find the nearest element, and a write there do nothing.
    ///
    /// Fails if something's length cannot be had.
    pub fn clamp_indices(&mut self) -> Option<()> {
        let original = self.clone();
        let index = original.index();
        // Past the names and decorations, only a value has a type as its first operand.
        let values = original.instructions.iter().skip_while(|it| !is_type(it.0)).filter(|it| !is_type(it.0));
        let types = values.filter_map(|it| match it.1[..] {
            [ty, id, ..] if is_type(index.definition(ty).0) => Some((id, ty)),
            _ => None,
        });
        let library = original.library()?;
        let code = self.instructions.split_off(self.instructions.iter().position(|it| it.0 == op::FUNCTION)?);
        let mut clamper = Clamper {
            module: self,
            index: &index,
            types: types.collect(),
            library,
            code: Vec::new(),
            in_range: HashMap::new(),
        };
        for Instruction(code, mut operands) in code {
            match code {
                op::ACCESS_CHAIN => clamper.chain(operands[1], &mut operands[2..])?,
                op::VECTOR_EXTRACT_DYNAMIC => {
                    let count = *index.definition(*clamper.types.get(&operands[2])?).1.get(1)?;
                    let clamped = clamper.below(operands[3], count)?;
                    operands[3] = clamped.position;
                    // glslang turns `v.zyx[i]` into an index that it picks from the constant `(2, 1, 0)`.
                    if index.definition(operands[2]).0 == op::CONSTANT_COMPOSITE {
                        clamper.require(operands[1], clamped.in_range);
                    }
                }
                _ => {}
            }
            clamper.code.push(Instruction(code, operands));
        }
        let Clamper { code, in_range, .. } = clamper;
        let code = self.guard_writes(code, &in_range);
        self.instructions.extend(code);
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
    /// For each pointer that may have been clamped, the `bool` that is true if it was not.
    in_range: HashMap<u32, u32>,
}

/// An index after clamping.
struct Clamped {
    position: u32,
    /// The `bool` that is true if clamping did not change it. `None` if it surely did not.
    in_range: Option<u32>,
}

impl Clamper<'_> {
    /// `chain` is a pointer, and the indices that lead on from it to the pointer `result`.
    fn chain(&mut self, result: u32, chain: &mut [u32]) -> Option<()> {
        let index = self.index;
        let (op::TYPE_POINTER, &[class, mut ty]) = index.definition(*self.types.get(&chain[0])?) else { return None };
        for operand in chain.iter() {
            self.require(result, self.in_range.get(operand).copied());
        }
        let mut outer = None;
        for at in 1..chain.len() {
            let (position, whole) = (chain[at], ty);
            let (part, clamped) = match index.definition(whole) {
                (op::TYPE_STRUCT, members) => {
                    (*members.get(index.constant(position)? as usize)?, Clamped { position, in_range: None })
                }
                (op::TYPE_VECTOR | op::TYPE_MATRIX, &[part, count]) => (part, self.below(position, count)?),
                (op::TYPE_ARRAY, &[element, length]) => (element, self.below(position, index.constant(length)?)?),
                (op::TYPE_RUNTIME_ARRAY, &[element]) => {
                    let length = self.length(class, outer?, &chain[..at])?;
                    let last = |this: &mut Self, ty| {
                        let [zero, one] = [0, 1].map(|value| this.module.constant(ty, value));
                        let last = this.emit(op::I_SUB, ty, &[length, one]);
                        this.emit(op::EXT_INST, ty, &[this.library, S_MAX, last, zero])
                    };
                    let clamped = self.clamp(position, last)?;
                    // An empty array clamps to 0, which is outside it too.
                    let exists = self.test(op::U_LESS_THAN, [clamped.position, length]);
                    self.require(result, Some(exists));
                    (element, clamped)
                }
                _ => return None,
            };
            self.require(result, clamped.in_range);
            chain[at] = clamped.position;
            ty = part;
            outer = Some(whole);
        }
        Some(())
    }

    /// Notes that `value` is in range only if `condition` holds too.
    fn require(&mut self, value: u32, condition: Option<u32>) {
        let Some(mut condition) = condition else { return };
        if let Some(&earlier) = self.in_range.get(&value) {
            condition = self.test(op::LOGICAL_AND, [earlier, condition]);
        }
        self.in_range.insert(value, condition);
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

    fn below(&mut self, position: u32, count: u32) -> Option<Clamped> {
        if self.index.constant(position).is_some_and(|constant| constant < count) {
            return Some(Clamped { position, in_range: None });
        }
        let last = count.checked_sub(1)?;
        self.clamp(position, |this, ty| this.module.constant(ty, last))
    }

    /// `last` gives the greatest index, in the type that it is asked for.
    fn clamp(&mut self, given: u32, last: impl FnOnce(&mut Self, u32) -> u32) -> Option<Clamped> {
        let given_ty = *self.types.get(&given)?;
        let (op::TYPE_INT, &[bits, signed]) = self.index.definition(given_ty) else { return None };
        let (convert, clamp) = if signed == 1 { (op::S_CONVERT, S_CLAMP) } else { (op::U_CONVERT, U_CLAMP) };
        let ty = self.module.declare(op::TYPE_INT, &[32, signed]);
        let word = if bits == 32 { given } else { self.emit(convert, ty, &[given]) };
        let (zero, last) = (self.module.constant(ty, 0), last(self, ty));
        let position = self.emit(op::EXT_INST, ty, &[self.library, clamp, word, zero, last]);
        let as_given = if bits == 32 { position } else { self.emit(convert, given_ty, &[position]) };
        Some(Clamped { position, in_range: Some(self.test(op::I_EQUAL, [given, as_given])) })
    }

    /// Emits an operation whose result is a `bool`.
    fn test(&mut self, code: u16, operands: [u32; 2]) -> u32 {
        let ty = self.module.declare(op::TYPE_BOOL, &[]);
        self.emit(code, ty, &operands)
    }

    fn emit(&mut self, code: u16, ty: u32, operands: &[u32]) -> u32 {
        let id = self.module.new_id();
        self.code.push(Instruction(code, [&[ty, id], operands].concat()));
        id
    }
}
