//! Puts each write through a pointer that may be out of range under an `if`.

use std::collections::HashMap;

use rspirv::{
    dr::{Block, Function, Instruction, Operand},
    spirv::{Op, SelectionControl, Word},
};

use super::{Module, id_operand, ids, is_atomic};

impl Module {
    /// `conditions` maps pointers to the ids of `bool`s. A write through such a pointer is made only if its `bool` is
    /// true. An atomic operation that is left out gives zero.
    pub(super) fn guard_writes(&mut self, conditions: &HashMap<Word, Word>) {
        let mut functions = std::mem::take(&mut self.raw.functions);
        for function in &mut functions {
            self.guard_writes_in(function, conditions);
        }
        self.raw.functions = functions;
    }

    fn guard_writes_in(&mut self, function: &mut Function, conditions: &HashMap<Word, Word>) {
        // A guard splits its block. This maps the label of each block that was split to the label of its last part.
        let mut last_parts = HashMap::new();
        // These phis are the guards' own. Unlike the others, they name the right parts already.
        let mut guard_phis = std::collections::HashSet::new();
        for block in std::mem::take(&mut function.blocks) {
            let label = block.label_id();
            let mut part = Block { label: block.label, instructions: Vec::new() };
            for instruction in block.instructions {
                let Some(&condition) = written_pointer(&instruction).and_then(|pointer| conditions.get(&pointer))
                else {
                    part.instructions.push(instruction);
                    continue;
                };
                guard_phis.extend(instruction.result_id);
                part = self.guard(part, instruction, condition, &mut function.blocks);
                last_parts.extend(label.zip(part.label_id()));
            }
            function.blocks.push(part);
        }

        // A phi's operands are pairs of a value and the block that it comes from. Control now leaves by the last part.
        for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            if instruction.class.opcode == Op::Phi && !instruction.result_id.is_some_and(|id| guard_phis.contains(&id))
            {
                for parent in instruction.operands.iter_mut().skip(1).step_by(2).filter_map(Operand::id_ref_any_mut) {
                    *parent = last_parts.get(parent).copied().unwrap_or(*parent);
                }
            }
        }
    }

    /// Ends the block `before` with an `if` around `write`, adds both to `blocks`, and returns the block after the `if`.
    fn guard(&mut self, mut before: Block, mut write: Instruction, condition: Word, blocks: &mut Vec<Block>) -> Block {
        let inside_label = self.new_id();
        let after_label = self.new_id();
        let mut after = labelled_block(after_label);
        if let (Some(ty), Some(result), Some(before_label)) = (write.result_type, write.result_id, before.label_id()) {
            // The phi takes over the result's id, so the code that uses the result need not change.
            let written = self.new_id();
            write.result_id = Some(written);
            let sources = ids(&[written, inside_label, self.null_constant(ty), before_label]);
            after.instructions.push(Instruction::new(Op::Phi, Some(ty), Some(result), sources));
        }

        let merge = vec![Operand::IdRef(after_label), Operand::SelectionControl(SelectionControl::NONE)];
        before.instructions.push(Instruction::new(Op::SelectionMerge, None, None, merge));
        before.instructions.push(Instruction::new(
            Op::BranchConditional,
            None,
            None,
            ids(&[condition, inside_label, after_label]),
        ));
        let mut inside = labelled_block(inside_label);
        inside.instructions = vec![write, Instruction::new(Op::Branch, None, None, ids(&[after_label]))];
        blocks.extend([before, inside]);
        after
    }
}

fn labelled_block(label: Word) -> Block {
    Block { label: Some(Instruction::new(Op::Label, None, Some(label), Vec::new())), instructions: Vec::new() }
}

/// The pointer that an instruction writes through. glslang passes `out` arguments through copies, so a call never does.
fn written_pointer(instruction: &Instruction) -> Option<Word> {
    let is_store = matches!(instruction.class.opcode, Op::Store | Op::CopyMemory);
    (is_store || is_atomic(instruction)).then(|| id_operand(instruction, 0))
}
