//! Puts each write through a pointer that may be out of range under an `if`.

use std::collections::HashMap;

use super::{Instruction, Module, op};

impl Module {
    /// Returns `code` with each write through a key of `conditions` made only if that key's `bool` is true. An atomic
    /// operation that is left out gives zero.
    pub(super) fn guard_writes(&mut self, code: Vec<Instruction>, conditions: &HashMap<u32, u32>) -> Vec<Instruction> {
        let mut guarded = Vec::with_capacity(code.len());
        let mut block = 0;
        // A guard splits its block, and a phi must then name the last part.
        let mut last_parts = HashMap::new();
        let mut phis = Vec::new();
        for instruction in code {
            match instruction.0 {
                op::LABEL => block = instruction.1[0],
                op::PHI => phis.push(guarded.len()),
                _ => {}
            }
            match written_pointer(&instruction).and_then(|pointer| conditions.get(&pointer)) {
                Some(&condition) => {
                    let part = last_parts.entry(block).or_insert(block);
                    *part = self.guard(instruction, condition, *part, &mut guarded);
                }
                None => guarded.push(instruction),
            }
        }
        for phi in phis {
            for parent in guarded[phi].1.iter_mut().skip(3).step_by(2) {
                *parent = *last_parts.get(parent).unwrap_or(parent);
            }
        }
        guarded
    }

    /// Ends the block `before` with an `if` around `write`, and returns the label of the block that follows.
    fn guard(&mut self, mut write: Instruction, condition: u32, before: u32, code: &mut Vec<Instruction>) -> u32 {
        let [inside, after] = [(); 2].map(|()| self.new_id());
        let mut phi = None;
        if !is_store(write.0) {
            let (ty, result) = (write.1[0], write.1[1]);
            write.1[1] = self.new_id();
            phi = Some(Instruction(op::PHI, vec![ty, result, write.1[1], inside, self.zero(ty), before]));
        }
        code.extend([
            Instruction(op::SELECTION_MERGE, vec![after, 0]),
            Instruction(op::BRANCH_CONDITIONAL, vec![condition, inside, after]),
            Instruction(op::LABEL, vec![inside]),
            write,
            Instruction(op::BRANCH, vec![after]),
            Instruction(op::LABEL, vec![after]),
        ]);
        code.extend(phi);
        after
    }
}

/// Whether the operation writes through its first operand, and has no result.
fn is_store(code: u16) -> bool {
    matches!(code, op::STORE | op::COPY_MEMORY | op::ATOMIC_STORE)
}

/// glslang passes `out` arguments through copies, so no call writes through an index.
fn written_pointer(Instruction(code, operands): &Instruction) -> Option<u32> {
    match *code {
        code if is_store(code) => Some(operands[0]),
        op::ATOMIC_LOAD..=op::ATOMIC_XOR => Some(operands[2]),
        _ => None,
    }
}
