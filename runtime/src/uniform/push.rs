//! Which fields are push constants on Vulkan, and whether they fit.

use uniform_glsl::Report;

use super::{Field, Layout, Schema, Type, first_not_plain, leaves};

/// The bytes of push constants that every Vulkan device has.
pub(crate) const PUSH_LIMIT: usize = 128;

/// The GLSL names of the fields that are pushed, in order. With `push_all`, that is every field.
pub(crate) fn pushed_names<'a>(fields: &[Field<'a>], push_all: bool) -> Vec<&'a str> {
    leaves(fields).filter(|field| push_all || is_pushed(field)).map(|field| field.name).collect()
}

/// Stops the build unless the struct's pushed fields are plain data, and fit.
#[track_caller]
pub const fn assert_push(schema: &Schema) {
    let mut report = Report::new();
    pushed_end(schema.fields, false, 0, &mut report);
    report.assert_clean();
}

/// Lays out the pushed fields from the offset `cursor`, reports those that cannot be pushed, and returns the end offset.
///
/// `push_all` says that the fields belong to a flattened struct that is marked `push`.
pub(crate) const fn pushed_end(mut fields: &[Field], push_all: bool, mut cursor: usize, report: &mut Report) -> usize {
    while let [field, rest @ ..] = fields {
        if let Some(schema) = field.flattened() {
            cursor = pushed_end(schema.fields, push_all || field.push, cursor, report);
        } else if push_all || is_pushed(field) {
            cursor = end_of_pushed_field(field, cursor, report);
        }
        fields = rest;
    }
    cursor
}

const fn end_of_pushed_field(field: &Field, cursor: usize, report: &mut Report) -> usize {
    if first_not_plain(std::slice::from_ref(field)).is_some() {
        report.fault().say(&["`", field.ident, "` cannot be pushed: it holds a sampler, a block or a `Vec`"]);
        return cursor;
    }
    let end = Layout::Std140.place(field, cursor).end;
    // Only the first field that passes the limit is reported.
    if cursor <= PUSH_LIMIT && end > PUSH_LIMIT {
        report.fault().say(&["with `", field.ident, "`, the push constants take "]).number(end);
        report.say(&[" bytes, and Vulkan guarantees 128; push fewer fields"]);
    }
    end
}

/// A field is pushed if it is marked `push`, or if it is a struct whose fields are all pushed.
const fn is_pushed(field: &Field) -> bool {
    match field.ty {
        _ if field.push => true,
        Type::Struct(schema) => !schema.fields.is_empty() && are_all_pushed(schema.fields),
        _ => false,
    }
}

const fn are_all_pushed(mut fields: &[Field]) -> bool {
    while let [field, rest @ ..] = fields {
        if !is_pushed(field) {
            return false;
        }
        fields = rest;
    }
    true
}
