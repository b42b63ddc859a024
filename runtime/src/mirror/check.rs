//! Compares a struct's layout with a block of a module that the user compiled.

use rspirv::spirv::{Decoration, StorageClass, Word};

use crate::{
    spirv_reader::{ArrayType, Declarations, Variable},
    uniform::{Field, Layout, Numeric, Scalar, Type},
};

/// Where a SPIR-V module expects a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A uniform or a storage block.
    Descriptor {
        /// Its `set`.
        set: u32,
        /// Its `binding`.
        binding: u32,
    },
    /// The push constants.
    Push,
}

/// Describes each way in which `fields` in `layout` differ from the block at `binding`.
///
/// Fields and members are paired by their positions, since a module's names may have been stripped.
pub(super) fn layout_faults(module: &Declarations, binding: Binding, fields: &[Field], layout: Layout) -> Vec<String> {
    let is_at_binding = |variable: &&Variable| match binding {
        Binding::Descriptor { set, binding } => {
            matches!(variable.class, StorageClass::Uniform | StorageClass::StorageBuffer)
                && module.decoration(variable.id, Decoration::DescriptorSet) == Some(set)
                && module.decoration(variable.id, Decoration::Binding) == Some(binding)
        }
        Binding::Push => variable.class == StorageClass::PushConstant,
    };
    let Some(variable) = module.variables.iter().find(is_at_binding) else {
        return vec![format!("the module has no block at {binding:?}")];
    };
    let mut comparison = Comparison { module, layout, faults: Vec::new() };
    comparison.compare_struct(fields, module.element_or_self(variable.ty));
    comparison.faults
}

struct Comparison<'a> {
    module: &'a Declarations,
    layout: Layout,
    faults: Vec<String>,
}

/// A field, and the byte of its struct at which it starts.
struct FieldAt<'a> {
    field: &'a Field<'a>,
    offset: usize,
}

impl Comparison<'_> {
    fn compare_struct(&mut self, fields: &[Field], structure: Word) {
        let mut placed = Vec::new();
        self.place_fields(fields, 0, &mut placed);
        for (member, field) in (0..).zip(&placed) {
            if let Err(fault) = self.compare_member(field, structure, member) {
                self.faults.push(format!("{} {fault}", field.field.label("")));
            }
        }
        if self.module.members(structure).unwrap_or_default().len() > placed.len() {
            let name = self.module.member_name(structure, placed.len() as u32);
            self.faults.push(format!("no field feeds member {} of the module's block, `{name}`", placed.len()));
        }
    }

    /// Lists the fields from the byte `start` on. The fields of a flattened struct take that struct's place.
    fn place_fields<'f>(&self, fields: &'f [Field<'f>], start: usize, placed: &mut Vec<FieldAt<'f>>) {
        let mut cursor = start;
        for field in fields {
            let bytes = self.layout.place(field, cursor);
            match field.flattened() {
                Some(schema) => self.place_fields(schema.fields, cursor, placed),
                None => placed.push(FieldAt { field, offset: bytes.start }),
            }
            cursor = bytes.end;
        }
    }

    fn compare_member(
        &mut self,
        &FieldAt { field, offset }: &FieldAt,
        structure: Word,
        member: u32,
    ) -> Result<(), String> {
        let module = self.module;
        let Some(&member_type) = module.members(structure).unwrap_or_default().get(member as usize) else {
            return Err("has no member in the module".into());
        };
        let name = module.member_name(structure, member);
        if !name.is_empty() && name != field.name {
            return Err(format!("stands where the module has `{name}`"));
        }
        let decoration = |kind| module.member_decoration(structure, member, kind).map(|value| value as usize);
        let module_offset = decoration(Decoration::Offset);
        if module_offset != Some(offset) {
            return Err(format!("is at byte {offset}, but the module reads it at {}", module_offset.unwrap_or(0)));
        }
        let is_column_major = decoration(Decoration::RowMajor).is_none();
        self.compare_type(&field.ty, member_type, decoration(Decoration::MatrixStride).filter(|_| is_column_major))
    }

    /// Checks that a member has the same type and layout in the struct as in the module, or says how they differ.
    ///
    /// `column_stride` is the module's distance between the columns of any matrix in the member.
    fn compare_type(&mut self, ours: &Type, theirs: Word, column_stride: Option<usize>) -> Result<(), String> {
        let Self { module, layout, .. } = *self;
        match (*ours, module.numeric(theirs), module.array(theirs)) {
            (Type::Numeric(ours), Some(theirs), _) => {
                // A block holds a `bool` as a `uint`.
                let stored = if ours.scalar == Scalar::Bool { Numeric { scalar: Scalar::Uint, ..ours } } else { ours };
                if stored != theirs {
                    return Err(format!("is `{}`, but the module has `{}`", ours.glsl(), theirs.glsl()));
                }
                let stride = layout.column_stride(ours);
                if ours.columns > 1 && column_stride != Some(stride) {
                    return Err(format!("has columns {stride} bytes apart in {layout:?}, but not in the module"));
                }
                Ok(())
            }
            (Type::Array(element, length), _, Some(ArrayType { element: their_element, length: their_length })) => {
                if let (Some(ours), Some(theirs)) = (length, their_length)
                    && ours != theirs
                {
                    return Err(format!("has {ours} elements, but the module has {theirs}"));
                }
                let stride = layout.stride(element);
                let their_stride = module.decoration(theirs, Decoration::ArrayStride).unwrap_or(0) as usize;
                if their_stride != stride {
                    return Err(format!(
                        "has elements {stride} bytes apart in {layout:?}, but {their_stride} in the module"
                    ));
                }
                self.compare_type(element, their_element, column_stride)
            }
            (Type::Struct(schema), ..) if module.members(theirs).is_some() => {
                self.compare_struct(schema.fields, theirs);
                Ok(())
            }
            _ => Err("has another type in the module".into()),
        }
    }
}
