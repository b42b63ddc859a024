//! Compares a struct's layout with a block of a module that the user compiled.

use super::{Index, Module, decoration, storage};
use crate::uniform::{Field, Layout, Numeric, Scalar, Type};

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

impl Module {
    /// How `fields` in `layout` differ from the block at `binding`. Members pair by position, since names may be stripped.
    pub fn layout_faults(&self, binding: Binding, fields: &[Field], layout: Layout) -> Vec<String> {
        let index = self.index();
        let is_at = |id, kind, number| index.decoration(id, None, kind) == Some(number);
        let variable = index.variables.iter().find(|variable| match (binding, variable.storage) {
            (Binding::Descriptor { set, binding }, storage::UNIFORM | storage::STORAGE_BUFFER) => {
                is_at(variable.id, decoration::DESCRIPTOR_SET, set) && is_at(variable.id, decoration::BINDING, binding)
            }
            (Binding::Push, class) => class == storage::PUSH_CONSTANT,
            _ => false,
        });
        let Some(variable) = variable else { return vec![format!("the module has no block at {binding:?}")] };
        let block = index.array(variable.ty).map_or(variable.ty, |(element, _)| element);
        let mut comparison = Comparison { index: &index, layout, faults: Vec::new() };
        comparison.structure(fields, block);
        comparison.faults
    }
}

struct Comparison<'a> {
    index: &'a Index<'a>,
    layout: Layout,
    faults: Vec<String>,
}

impl Comparison<'_> {
    fn structure(&mut self, fields: &[Field], ty: u32) {
        let (members, mut placed) = (self.index.members(ty).unwrap_or_default(), Vec::new());
        self.flatten(fields, 0, &mut placed);
        for (position, &(field, ours)) in (0..).zip(&placed) {
            let decoration = |kind| self.index.decoration(ty, Some(position), kind).map(|value| value as usize);
            let matrices =
                decoration(decoration::MATRIX_STRIDE).filter(|_| decoration(decoration::ROW_MAJOR).is_none());
            let (name, offset) = (self.index.name(ty, Some(position)), decoration(decoration::OFFSET));
            let fault = match members.get(position as usize) {
                None => Some("has no member in the module".to_owned()),
                Some(_) if !name.is_empty() && name != field.name => {
                    Some(format!("stands where the module has `{name}`"))
                }
                Some(_) if offset != Some(ours) => {
                    Some(format!("is at byte {ours}, but the module reads it at {}", offset.unwrap_or(0)))
                }
                Some(&member) => self.value(&field.ty, member, matrices),
            };
            self.faults.extend(fault.map(|fault| format!("{} {fault}", field.label(""))));
        }
        if members.len() > placed.len() {
            let name = self.index.name(ty, Some(placed.len() as u32));
            self.faults.push(format!("no field feeds member {} of the module's block, `{name}`", placed.len()));
        }
    }

    fn flatten<'f>(&self, fields: &'f [Field<'f>], mut cursor: usize, placed: &mut Vec<(&'f Field<'f>, usize)>) {
        for field in fields {
            let bytes = self.layout.place(field, cursor);
            match field.ty {
                Type::Struct(schema) if field.flatten => self.flatten(schema.fields, cursor, placed),
                _ => placed.push((field, bytes.start)),
            }
            cursor = bytes.end;
        }
    }

    /// `matrices` is the distance between the columns of any matrix in the member.
    fn value(&mut self, ours: &Type, ty: u32, matrices: Option<usize>) -> Option<String> {
        let Self { index, layout, .. } = *self;
        match (*ours, index.numeric(ty), index.array(ty)) {
            (Type::Numeric(ours), Some(theirs), _) => {
                // A block holds a `bool` as a `uint`.
                let stored = if ours.scalar == Scalar::Bool { Numeric { scalar: Scalar::Uint, ..ours } } else { ours };
                if stored != theirs {
                    return Some(format!("is `{}`, but the module has `{}`", ours.glsl(), theirs.glsl()));
                }
                let stride = layout.column_stride(ours);
                (ours.columns > 1 && matrices != Some(stride))
                    .then(|| format!("has columns {stride} bytes apart in {layout:?}, but not in the module"))
            }
            (Type::Array(element, length), _, Some((their_element, their_length))) => {
                let (stride, theirs) = (layout.stride(element), index.decoration(ty, None, decoration::ARRAY_STRIDE));
                match (length, their_length) {
                    (Some(ours), Some(theirs)) if ours != theirs => {
                        Some(format!("has {ours} elements, but the module has {theirs}"))
                    }
                    _ if theirs != Some(stride as u32) => Some(format!(
                        "has elements {stride} bytes apart in {layout:?}, but {} in the module",
                        theirs.unwrap_or(0)
                    )),
                    _ => self.value(element, their_element, matrices),
                }
            }
            (Type::Struct(schema), ..) if index.members(ty).is_some() => {
                self.structure(schema.fields, ty);
                None
            }
            _ => Some("has another type in the module".to_owned()),
        }
    }
}
