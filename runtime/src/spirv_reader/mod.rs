//! Reads what a SPIR-V module declares: its types, constants, global variables, names and decorations.
//!
//! The Vulkan backend reads glslang's modules with this, and `Mirror` reads the user's.

mod types;

use std::collections::HashMap;

use rspirv::{
    dr::{self, Instruction, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};
pub(crate) use types::{ArrayType, SpirvType};

/// The declarations of a module, by their ids. Whatever is missing or malformed reads as absent.
#[derive(Default)]
pub(crate) struct Declarations {
    types: HashMap<Word, SpirvType>,
    constants: HashMap<Word, Constant>,
    names: HashMap<Subject, String>,
    /// The operand of each decoration, or zero for one that has none.
    decorations: HashMap<(Subject, Decoration), u32>,
    pub variables: Vec<Variable>,
}

/// What a name or a decoration belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Subject {
    id: Word,
    /// The index of a member, if `id` is a struct and the subject is that member.
    member: Option<u32>,
}

pub(crate) enum Constant {
    /// The bits of a number of up to 32 bits. For a specialisation constant, they are its default.
    Word(u32),
    Bool(bool),
    /// The bits of a 64-bit number.
    DoubleWord(u64),
    /// The ids of the parts of a vector, a matrix, an array or a struct.
    Composite(Vec<Word>),
}

/// A global variable.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub id: Word,
    /// The type of its value, and not that of the pointer which its id stands for.
    pub ty: Word,
    pub class: StorageClass,
    pub initializer: Option<Word>,
}

impl Declarations {
    pub fn of(module: &dr::Module) -> Self {
        let mut declarations = Self::default();
        for instruction in module.debug_names.iter().chain(&module.annotations) {
            declarations.read_name_or_decoration(instruction);
        }
        for instruction in &module.types_global_values {
            declarations.read_definition(instruction);
        }
        declarations
    }

    /// Reads words that may be damaged, or come from any compiler. It is `None` if they are not SPIR-V.
    ///
    /// rspirv refuses opcodes that are newer than itself, and panics on some malformed instructions, such as a string
    /// that runs past the end. So it is shown only complete instructions of the kinds that declare something.
    pub fn of_words(words: &[u32]) -> Option<Self> {
        const HEADER_WORDS: usize = 5;
        let (header, mut unread) = words.split_at_checked(HEADER_WORDS)?;
        let mut kept = header.to_vec();
        while let Some(&first) = unread.first() {
            // An instruction's first word holds its length in the upper half, and its opcode in the lower.
            let (instruction, rest) = unread.split_at_checked(first as usize >> 16).filter(|_| first >> 16 > 0)?;
            match Op::from_u32(first & 0xffff) {
                Some(Op::Function) => break,
                Some(op) if is_read(op) => kept.extend(instruction),
                _ => {}
            }
            unread = rest;
        }
        Some(Self::of(&dr::load_words(kept).ok()?))
    }

    /// The name of a variable or a type. It is empty if the module has none for it.
    pub fn name(&self, id: Word) -> &str {
        self.names.get(&Subject { id, member: None }).map_or("", String::as_str)
    }

    pub fn member_name(&self, structure: Word, member: u32) -> &str {
        self.names.get(&Subject { id: structure, member: Some(member) }).map_or("", String::as_str)
    }

    /// The operand of a decoration, or zero for one that has none.
    pub fn decoration(&self, id: Word, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(Subject { id, member: None }, decoration)).copied()
    }

    pub fn member_decoration(&self, structure: Word, member: u32, decoration: Decoration) -> Option<u32> {
        self.decorations.get(&(Subject { id: structure, member: Some(member) }, decoration)).copied()
    }

    pub fn constant(&self, id: Word) -> Option<&Constant> {
        self.constants.get(&id)
    }

    /// The value of `id`, if it is a constant of one word.
    pub fn constant_word(&self, id: Word) -> Option<u32> {
        if let Constant::Word(value) = self.constant(id)? { Some(*value) } else { None }
    }

    fn read_name_or_decoration(&mut self, instruction: &Instruction) {
        let (subject, rest) = match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Name | Op::Decorate, &[Operand::IdRef(id), ref rest @ ..]) => (Subject { id, member: None }, rest),
            (
                Op::MemberName | Op::MemberDecorate,
                &[Operand::IdRef(id), Operand::LiteralBit32(member), ref rest @ ..],
            ) => (Subject { id, member: Some(member) }, rest),
            _ => return,
        };
        match rest {
            [Operand::LiteralString(name)] => {
                self.names.insert(subject, name.clone());
            }
            [Operand::Decoration(decoration), operands @ ..] => {
                let operand = match operands.first() {
                    Some(&Operand::LiteralBit32(number)) => number,
                    Some(&Operand::BuiltIn(built_in)) => built_in as u32,
                    _ => 0,
                };
                self.decorations.insert((subject, *decoration), operand);
            }
            _ => {}
        }
    }

    fn read_definition(&mut self, instruction: &Instruction) {
        let Some(id) = instruction.result_id else { return };
        let operands = &instruction.operands[..];
        let constant = match (instruction.class.opcode, operands) {
            (Op::Constant | Op::SpecConstant, &[Operand::LiteralBit32(bits)]) => Constant::Word(bits),
            (Op::Constant | Op::SpecConstant, &[Operand::LiteralBit64(bits)]) => Constant::DoubleWord(bits),
            (Op::ConstantTrue, _) => Constant::Bool(true),
            (Op::ConstantFalse, _) => Constant::Bool(false),
            (Op::ConstantComposite, parts) => {
                Constant::Composite(parts.iter().filter_map(Operand::id_ref_any).collect())
            }
            (Op::Variable, &[Operand::StorageClass(class), ref initializer @ ..]) => {
                if let Some(&SpirvType::Pointer { pointee, .. }) = instruction.result_type.map(|ty| self.ty(ty)) {
                    let initializer = initializer.first().and_then(Operand::id_ref_any);
                    self.variables.push(Variable { id, ty: pointee, class, initializer });
                }
                return;
            }
            (op, _) => {
                if let Some(ty) = SpirvType::of(op, operands) {
                    self.types.insert(id, ty);
                }
                return;
            }
        };
        self.constants.insert(id, constant);
    }
}

/// Whether [`Declarations`] needs instructions of this kind in order to describe a block.
fn is_read(op: Op) -> bool {
    use Op::*;
    matches!(op, Name | MemberName | Decorate | MemberDecorate | Constant | SpecConstant | Variable)
        || matches!(op, TypeBool | TypeInt | TypeFloat | TypeVector | TypeMatrix)
        || matches!(op, TypeArray | TypeRuntimeArray | TypeStruct | TypePointer)
}
