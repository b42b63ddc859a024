//! Reads and edits the SPIR-V that glslang made. rspirv parses and writes it.
//!
//! This file has the module and the small edits that the passes share. The passes are changes that would be fragile in
//! the GLSL text:
//!
//! - `relocate` gives uniforms, resources and varyings their places.
//! - `built_ins` makes two built-in variables mean what they do in OpenGL.
//! - `primitives` knows the arrays in which tessellation and geometry stages get their vertices.
//! - `clamp` and `guard` keep every read and write inside its array.

mod built_ins;
mod clamp;
mod guard;
mod interface;
mod primitives;
mod relocate;
mod sizes;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub(crate) use interface::{Interface, Leaf, LooseUniform, Resource, ResourceKind, Varying};
pub(crate) use relocate::{DescriptorBinding, PlacedUniform};
use rspirv::{
    binary::Assemble,
    dr::{self, Instruction, Operand},
    spirv::{Capability, Decoration, ExecutionMode, Op, StorageClass, Word},
};

use crate::spirv_reader::{Declarations, SpirvType};

/// One compiled stage.
#[derive(Clone)]
pub(crate) struct Module {
    raw: dr::Module,
    /// The ids of the types and constants that passes ask for, so that asking takes no search.
    shared_globals: HashMap<SharedGlobal, Word>,
}

/// A type or a constant without its id. SPIR-V allows most types to be declared only once.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SharedGlobal {
    op: Op,
    ty: Option<Word>,
    operands: Vec<Operand>,
}

impl Module {
    /// Parses glslang's output.
    pub fn parse(words: &[u32]) -> Result<Self, String> {
        let raw = dr::load_words(words).map_err(|error| format!("its SPIR-V is not supported: {error}"))?;
        let mut shared_globals = HashMap::new();
        for Instruction { class, result_type, result_id, operands } in &raw.types_global_values {
            let op = class.opcode;
            let is_shared = matches!(op, Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix)
                || matches!(op, Op::TypePointer | Op::Constant | Op::ConstantNull);
            if is_shared && let Some(id) = result_id {
                shared_globals.insert(SharedGlobal { op, ty: *result_type, operands: operands.clone() }, *id);
            }
        }
        Ok(Self { raw, shared_globals })
    }

    pub fn words(&self) -> Vec<u32> {
        self.raw.assemble()
    }

    pub fn interface(&self) -> Interface<'_> {
        Interface::of(self)
    }

    /// Changes the name of each variable, type and member.
    pub fn map_names(&mut self, rename: impl Fn(&str) -> String) {
        for operand in self.raw.debug_names.iter_mut().flat_map(|instruction| &mut instruction.operands) {
            if let Operand::LiteralString(name) = operand {
                *name = rename(name);
            }
        }
    }

    pub fn capabilities(&self) -> impl Iterator<Item = Capability> {
        self.raw.capabilities.iter().map(|instruction| instruction.operands[0].unwrap_capability())
    }

    /// The names of the extensions that it declares, and of the instruction sets that it imports.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        let instructions = self.raw.extensions.iter().chain(&self.raw.ext_inst_imports);
        instructions.map(|instruction| instruction.operands[0].unwrap_literal_string())
    }

    /// Whether some array's length is worked out from a specialisation constant, which only the driver can do.
    pub fn has_array_of_unknown_length(&self) -> bool {
        let declarations = self.declarations();
        let mut arrays = self.raw.types_global_values.iter().filter(|ty| ty.class.opcode == Op::TypeArray);
        arrays.any(|array| declarations.constant_word(id_operand(array, 1)).is_none())
    }

    /// Whether it has an atomic operation on floats. An exchange, a load or a store declares no capability.
    pub fn has_float_atomics(&self) -> bool {
        let declarations = self.declarations();
        self.code().filter(|instruction| is_atomic(instruction)).any(|atomic| {
            // A store has no result, and its last operand is the value.
            let stored_type =
                || self.raw.all_inst_iter().find(|value| value.result_id == Some(id_operand(atomic, 3)))?.result_type;
            let ty = atomic.result_type.or_else(stored_type);
            ty.is_some_and(|ty| matches!(declarations.ty(ty), SpirvType::Float { .. }))
        })
    }

    /// How many invocations a work group has.
    pub fn invocations(&self) -> usize {
        self.execution_mode(ExecutionMode::LocalSize).fold(1, usize::saturating_mul)
    }

    /// The numbers that an execution mode has. There are none if the stage lacks the mode.
    pub fn execution_mode(&self, wanted: ExecutionMode) -> impl Iterator<Item = usize> {
        let operands = self.raw.execution_modes.iter().find_map(|instruction| match &instruction.operands[..] {
            [_, Operand::ExecutionMode(mode), operands @ ..] if *mode == wanted => Some(operands),
            _ => None,
        });
        operands.unwrap_or_default().iter().map(|operand| operand.unwrap_literal_bit32() as usize)
    }

    fn declarations(&self) -> Declarations {
        Declarations::of(&self.raw)
    }

    /// The instructions inside all functions.
    fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.raw.functions.iter().flat_map(|function| &function.blocks).flat_map(|block| &block.instructions)
    }

    /// Passes each instruction inside a function to `rewrite`, which pushes whatever is to stand in its place.
    ///
    /// Meanwhile the module has no functions, and `rewrite` may add types and constants to it.
    fn rewrite_code(&mut self, mut rewrite: impl FnMut(&mut Self, Site, Instruction)) {
        let mut functions = std::mem::take(&mut self.raw.functions);
        for function in &mut functions {
            let function_id = function.def_id();
            for block in &mut function.blocks {
                for instruction in std::mem::take(&mut block.instructions) {
                    rewrite(self, Site { function: function_id, output: &mut block.instructions }, instruction);
                }
            }
        }
        self.raw.functions = functions;
    }

    /// Adds an instruction that has a result to `output`, and returns the id of that result.
    fn emit(&mut self, output: &mut Vec<Instruction>, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        output.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    fn new_id(&mut self) -> Word {
        let header = self.raw.header.as_mut().expect("a parsed module has a header");
        header.bound += 1;
        header.bound - 1
    }

    /// The id of the instruction set `GLSL.std.450`, which glslang always imports first.
    fn glsl_instructions(&self) -> Word {
        self.raw.ext_inst_imports.first().and_then(|import| import.result_id).expect("glslang imports GLSL.std.450")
    }

    /// The operands of `OpEntryPoint`: the stage, the function, its name, and then each input and output.
    fn entry_point(&mut self) -> &mut Vec<Operand> {
        &mut self.raw.entry_points.first_mut().expect("glslang links no stage without `main`").operands
    }

    fn decorate(&mut self, id: Word, decoration: Decoration, operand: Option<Operand>) {
        let operands = [Operand::IdRef(id), Operand::Decoration(decoration)].into_iter().chain(operand).collect();
        self.raw.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    fn add_capability(&mut self, capability: Capability) {
        self.raw.capabilities.push(Instruction::new(Op::Capability, None, None, vec![Operand::Capability(capability)]));
    }

    fn add_variable(&mut self, ty: Word, class: StorageClass) -> Word {
        let pointer = self.pointer_type(class, ty);
        self.add_global(Op::Variable, Some(pointer), vec![Operand::StorageClass(class)])
    }

    fn bool_type(&mut self) -> Word {
        self.find_or_add_global(Op::TypeBool, None, Vec::new())
    }

    /// The type of 32-bit integers.
    fn int_type(&mut self, is_signed: bool) -> Word {
        self.find_or_add_global(
            Op::TypeInt,
            None,
            vec![Operand::LiteralBit32(32), Operand::LiteralBit32(is_signed.into())],
        )
    }

    fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.find_or_add_global(Op::TypePointer, None, vec![Operand::StorageClass(class), Operand::IdRef(pointee)])
    }

    /// A constant of a 32-bit type.
    fn constant(&mut self, ty: Word, bits: u32) -> Word {
        self.find_or_add_global(Op::Constant, Some(ty), vec![Operand::LiteralBit32(bits)])
    }

    /// The zero of any type.
    fn null_constant(&mut self, ty: Word) -> Word {
        self.find_or_add_global(Op::ConstantNull, Some(ty), Vec::new())
    }

    fn find_or_add_global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let global = SharedGlobal { op, ty, operands };
        if let Some(&id) = self.shared_globals.get(&global) {
            return id;
        }
        let id = self.add_global(op, ty, global.operands.clone());
        self.shared_globals.insert(global, id);
        id
    }

    fn add_global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        self.raw.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }
}

/// Where an instruction that is being rewritten stood.
struct Site<'a> {
    /// The id of its function.
    function: Option<Word>,
    /// The new instructions of its block so far.
    output: &'a mut Vec<Instruction>,
}

/// The operand at `index`, which the specification says is an id. Neither the result nor its type counts as an operand.
fn id_operand(instruction: &Instruction, index: usize) -> Word {
    instruction.operands[index].unwrap_id_ref()
}

fn ids(ids: &[Word]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}

fn is_atomic(instruction: &Instruction) -> bool {
    // The core atomic operations are numbered one after another.
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(instruction.class.opcode as u32))
}

/// Whether the instruction makes a pointer to a part of what its first operand points to. The other operands are indices.
fn is_access_chain(instruction: &Instruction) -> bool {
    matches!(instruction.class.opcode, Op::AccessChain | Op::InBoundsAccessChain)
}
