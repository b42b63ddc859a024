//! Which fields travel as push constants.

use uniform_glsl::Report;

use super::{Field, Layout, Schema, Type, object::first_not_plain};

/// The bytes of push constants that every Vulkan device has.
pub(crate) const PUSH_LIMIT: usize = 128;

/// The names of the uniforms that `fields` push, in order.
pub(crate) fn pushed_names<'a>(fields: &[Field<'a>], all: bool) -> Vec<&'a str> {
    let names = |field: &Field<'a>| match field.ty {
        Type::Struct(schema) if field.flatten => pushed_names(schema.fields, all || field.push),
        _ if all || is_pushed(field) => vec![field.name],
        _ => Vec::new(),
    };
    fields.iter().flat_map(names).collect()
}

/// Stops the build unless what the struct pushes is plain data, and fits.
#[track_caller]
pub const fn assert_push(schema: &Schema) {
    let mut report = Report::new();
    pushed_end(schema.fields, false, 0, &mut report);
    report.assert_clean();
}

/// Where the pushed fields end, if they start at `cursor`.
pub(crate) const fn pushed_end(mut fields: &[Field], all: bool, mut cursor: usize, report: &mut Report) -> usize {
    while let [field, rest @ ..] = fields {
        let start = cursor;
        match field.ty {
            Type::Struct(schema) if field.flatten => {
                cursor = pushed_end(schema.fields, all || field.push, cursor, report);
            }
            _ if !all && !is_pushed(field) => {}
            _ if first_not_plain(std::slice::from_ref(field)).is_some() => {
                report.fault().say(&["`", field.ident, "` cannot be pushed: it holds a sampler, a block or a `Vec`"]);
            }
            _ => {
                cursor = Layout::Std140.place(field, cursor).end;
                if start <= PUSH_LIMIT && cursor > PUSH_LIMIT {
                    report.fault().say(&["with `", field.ident, "`, the push constants take "]).number(cursor);
                    report.say(&[" bytes, and Vulkan guarantees 128; push fewer fields"]);
                }
            }
        }
        fields = rest;
    }
    cursor
}

/// A struct whose fields are all `push` is pushed wherever it is a field.
const fn is_pushed(field: &Field) -> bool {
    let Type::Struct(Schema { fields: members @ [_, ..], .. }) = field.ty else { return field.push };
    let mut members: &[Field] = members;
    while let [member, rest @ ..] = members
        && is_pushed(member)
    {
        members = rest;
    }
    field.push || members.is_empty()
}
