//! SPIR-V, as far as its interface goes: types, names and decorations. The numbers are those of the specification.

mod layout;

use std::collections::HashMap;

pub use layout::Binding;

use crate::uniform::{Numeric, Scalar};

#[cfg_attr(not(feature = "vulkan"), expect(dead_code))]
mod number {
    pub mod op {
        pub const NAME: u16 = 5;
        pub const MEMBER_NAME: u16 = 6;
        pub const EXTENSION: u16 = 10;
        pub const EXT_INST_IMPORT: u16 = 11;
        pub const EXT_INST: u16 = 12;
        pub const ENTRY_POINT: u16 = 15;
        pub const EXECUTION_MODE: u16 = 16;
        pub const CAPABILITY: u16 = 17;
        pub const TYPE_VOID: u16 = 19;
        pub const TYPE_BOOL: u16 = 20;
        pub const TYPE_INT: u16 = 21;
        pub const TYPE_FLOAT: u16 = 22;
        pub const TYPE_VECTOR: u16 = 23;
        pub const TYPE_MATRIX: u16 = 24;
        pub const TYPE_IMAGE: u16 = 25;
        pub const TYPE_SAMPLED_IMAGE: u16 = 27;
        pub const TYPE_ARRAY: u16 = 28;
        pub const TYPE_RUNTIME_ARRAY: u16 = 29;
        pub const TYPE_STRUCT: u16 = 30;
        pub const TYPE_POINTER: u16 = 32;
        pub const TYPE_FUNCTION: u16 = 33;
        pub const CONSTANT_TRUE: u16 = 41;
        pub const CONSTANT_FALSE: u16 = 42;
        pub const CONSTANT: u16 = 43;
        pub const CONSTANT_COMPOSITE: u16 = 44;
        pub const CONSTANT_NULL: u16 = 46;
        pub const SPEC_CONSTANT: u16 = 50;
        pub const FUNCTION: u16 = 54;
        pub const FUNCTION_CALL: u16 = 57;
        pub const VARIABLE: u16 = 59;
        pub const IMAGE_TEXEL_POINTER: u16 = 60;
        pub const LOAD: u16 = 61;
        pub const STORE: u16 = 62;
        pub const COPY_MEMORY: u16 = 63;
        pub const ACCESS_CHAIN: u16 = 65;
        pub const ARRAY_LENGTH: u16 = 68;
        pub const DECORATE: u16 = 71;
        pub const MEMBER_DECORATE: u16 = 72;
        pub const VECTOR_EXTRACT_DYNAMIC: u16 = 77;
        pub const U_CONVERT: u16 = 113;
        pub const S_CONVERT: u16 = 114;
        pub const I_SUB: u16 = 130;
        pub const LOGICAL_AND: u16 = 167;
        pub const I_EQUAL: u16 = 170;
        pub const U_LESS_THAN: u16 = 176;
        pub const ATOMIC_LOAD: u16 = 227;
        pub const ATOMIC_STORE: u16 = 228;
        pub const ATOMIC_XOR: u16 = 242;
        pub const PHI: u16 = 245;
        pub const SELECTION_MERGE: u16 = 247;
        pub const LABEL: u16 = 248;
        pub const BRANCH: u16 = 249;
        pub const BRANCH_CONDITIONAL: u16 = 250;
        pub const RETURN: u16 = 253;
    }

    pub mod decoration {
        pub const BLOCK: u32 = 2;
        pub const BUFFER_BLOCK: u32 = 3;
        pub const ROW_MAJOR: u32 = 4;
        pub const ARRAY_STRIDE: u32 = 6;
        pub const MATRIX_STRIDE: u32 = 7;
        pub const BUILT_IN: u32 = 11;
        pub const NON_WRITABLE: u32 = 24;
        pub const LOCATION: u32 = 30;
        pub const COMPONENT: u32 = 31;
        pub const BINDING: u32 = 33;
        pub const DESCRIPTOR_SET: u32 = 34;
        pub const OFFSET: u32 = 35;
    }

    pub mod storage {
        pub const UNIFORM_CONSTANT: u32 = 0;
        pub const INPUT: u32 = 1;
        pub const UNIFORM: u32 = 2;
        pub const OUTPUT: u32 = 3;
        pub const WORKGROUP: u32 = 4;
        pub const PRIVATE: u32 = 6;
        pub const PUSH_CONSTANT: u32 = 9;
        pub const STORAGE_BUFFER: u32 = 12;
    }
}
pub(crate) use number::{decoration, op, storage};

const MAGIC: u32 = 0x0723_0203;

pub(crate) fn is_type(code: u16) -> bool {
    (op::TYPE_VOID..=op::TYPE_FUNCTION).contains(&code)
}

pub(crate) fn text(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

#[derive(Clone)]
pub(crate) struct Instruction(pub u16, pub Vec<u32>);

#[derive(Clone)]
pub(crate) struct Module {
    #[cfg_attr(not(feature = "vulkan"), expect(dead_code))]
    pub header: [u32; 5],
    pub instructions: Vec<Instruction>,
}

impl Module {
    pub fn parse(words: &[u32]) -> Option<Self> {
        let (&header, mut rest) = words.split_first_chunk().filter(|(header, _)| header[0] == MAGIC)?;
        let mut instructions = Vec::new();
        while let Some(&first) = rest.first() {
            let (instruction, after) = rest.split_at_checked(first as usize >> 16)?;
            instructions.push(Instruction(first as u16, instruction.get(1..)?.to_vec()));
            rest = after;
        }
        Some(Self { header, instructions })
    }

    pub fn index(&self) -> Index<'_> {
        let mut index = Index::default();
        for instruction in self.instructions.iter().take_while(|instruction| instruction.0 != op::FUNCTION) {
            match (instruction.0, &instruction.1[..]) {
                (op::NAME, [id, text @ ..]) => _ = index.names.insert((*id, None), text),
                (op::MEMBER_NAME, [id, member, text @ ..]) => _ = index.names.insert((*id, Some(*member)), text),
                (op::DECORATE, [id, kind, rest @ ..]) => _ = index.decorations.insert((*id, None, *kind), rest),
                (op::MEMBER_DECORATE, [id, member, kind, rest @ ..]) => {
                    index.decorations.insert((*id, Some(*member), *kind), rest);
                }
                (code, [id, rest @ ..]) if is_type(code) => _ = index.definitions.insert(*id, (code, rest)),
                (code @ op::CONSTANT_TRUE..=op::SPEC_CONSTANT, [_, id, rest @ ..]) => {
                    index.definitions.insert(*id, (code, rest));
                }
                (op::VARIABLE, &[pointer, id, storage, ref rest @ ..]) => {
                    let ty = index.definition(pointer).1.get(1).copied().unwrap_or(0);
                    index.variables.push(Variable { id, ty, storage, initializer: rest.first().copied() });
                }
                _ => {}
            }
        }
        index
    }
}

/// A global variable.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub id: u32,
    pub ty: u32,
    pub storage: u32,
    #[cfg_attr(not(feature = "vulkan"), expect(dead_code))]
    pub initializer: Option<u32>,
}

/// A module's declarations by id. What is missing or malformed reads as nothing.
#[derive(Default)]
pub(crate) struct Index<'a> {
    definitions: HashMap<u32, (u16, &'a [u32])>,
    names: HashMap<(u32, Option<u32>), &'a [u32]>,
    decorations: HashMap<(u32, Option<u32>, u32), &'a [u32]>,
    pub variables: Vec<Variable>,
}

impl<'a> Index<'a> {
    /// The opcode of a type or a constant, and the operands after its id.
    pub fn definition(&self, id: u32) -> (u16, &'a [u32]) {
        self.definitions.get(&id).copied().unwrap_or_default()
    }

    pub fn name(&self, id: u32, member: Option<u32>) -> String {
        text(self.names.get(&(id, member)).copied().unwrap_or_default())
    }

    /// The operand of a decoration, or zero for one that has none.
    pub fn decoration(&self, id: u32, member: Option<u32>, kind: u32) -> Option<u32> {
        self.decorations.get(&(id, member, kind)).map(|operands| operands.first().copied().unwrap_or(0))
    }

    pub fn constant(&self, id: u32) -> Option<u32> {
        let (op::CONSTANT | op::SPEC_CONSTANT, &[value]) = self.definition(id) else { return None };
        Some(value)
    }

    /// The element of an array, and its length if that is known.
    pub fn array(&self, ty: u32) -> Option<(u32, Option<usize>)> {
        match self.definition(ty) {
            (op::TYPE_ARRAY, &[element, length]) => {
                Some((element, self.constant(length).map(|length| length as usize)))
            }
            (op::TYPE_RUNTIME_ARRAY, &[element]) => Some((element, None)),
            _ => None,
        }
    }

    pub fn members(&self, ty: u32) -> Option<&'a [u32]> {
        let (op::TYPE_STRUCT, members) = self.definition(ty) else { return None };
        Some(members)
    }

    /// The type of a component, the columns and the rows. What is no matrix or vector is its own one component.
    pub fn shape(&self, ty: u32) -> (u32, usize, usize) {
        let split = |ty, code| match self.definition(ty) {
            (found, &[part, count @ 2..=4]) if found == code => (part, count as usize),
            _ => (ty, 1),
        };
        let (column, columns) = split(ty, op::TYPE_MATRIX);
        let (component, rows) = split(column, op::TYPE_VECTOR);
        (component, columns, rows)
    }

    pub fn numeric(&self, ty: u32) -> Option<Numeric> {
        let (component, columns, rows) = self.shape(ty);
        let scalar = match self.definition(component) {
            (op::TYPE_BOOL, _) => Scalar::Bool,
            (op::TYPE_INT, [32, 0]) => Scalar::Uint,
            (op::TYPE_INT, [32, 1]) => Scalar::Int,
            (op::TYPE_FLOAT, [32]) => Scalar::Float,
            _ => return None,
        };
        Some(Numeric { scalar, columns: columns as u8, rows: rows as u8 })
    }
}
