//! What `cargo build` checks about the struct that a batch holds for each object.
//!
//! These functions are `const`, so they loop with `while let` where other code would use an iterator.

use uniform_glsl::{Report, equal};

use crate::uniform::{Field, Schema, Type, first_not_plain};

/// Stops the build unless an object is plain data.
pub(super) const fn assert_plain(object: &Schema) {
    let mut report = Report::new();
    if let Some(field) = first_not_plain(object.fields) {
        let fault = match field.ty.innermost() {
            Type::Sampler(_) | Type::Block(..) => {
                "one draw has one of each sampler and block; move it to the shared struct, and change it between runs"
            }
            _ => "objects are all of one size; use an array in place of the `Vec`",
        };
        report.fault().say(&["`", field.ident, "` (", field.place, ") cannot vary in a batch, as ", fault]);
    }
    if object.fields.is_empty() {
        report.fault().say(&[
            "`",
            object.name,
            "` cannot be a batch's object; derive `Uniforms` on a struct with fields",
        ]);
    }
    report.assert_clean();
}

/// Stops the build unless each of an object's fields stands for one that `shared` had checked against the GLSL.
pub(super) const fn assert_known_to(shared: &Schema, mut fields: &[Field]) {
    while let [field, rest @ ..] = fields {
        let mut report = Report::new();
        match (field.ty, field_named(shared.fields, field.name)) {
            (Type::Struct(schema), _) if field.flatten => assert_known_to(shared, schema.fields),
            (_, Some(shared_field)) if !is_alike(&field.ty, &shared_field.ty) => {
                report.say(&["`", field.ident, "` (", field.place, ") has another type than in `", shared.name]);
                report.say(&["` (", shared_field.place, "); change one to match the other"]);
            }
            (_, None) if !field.optional && !is_listed(shared.external, field.name) => {
                report.say(&["`", field.ident, "` (", field.place, ") names no uniform of `", shared.name]);
                report.say(&["`; give that the same field, or `#[uniform(external(", field.name, "))]`"]);
            }
            _ => {}
        }
        report.assert_clean();
        fields = rest;
    }
}

/// The field that feeds the uniform of this name, among `fields` and their flattened structs.
const fn field_named<'a>(mut fields: &'a [Field<'a>], name: &str) -> Option<&'a Field<'a>> {
    while let [field, rest @ ..] = fields {
        let found = match field.ty {
            Type::Struct(schema) if field.flatten => field_named(schema.fields, name),
            _ if equal(field.name, name) => Some(field),
            _ => None,
        };
        if found.is_some() {
            return found;
        }
        fields = rest;
    }
    None
}

const fn is_listed(mut names: &[&str], name: &str) -> bool {
    while let [first, rest @ ..] = names {
        if equal(first, name) {
            return true;
        }
        names = rest;
    }
    false
}

/// Whether two fields can feed one uniform. The members of structs are compared later, at the link.
const fn is_alike(ours: &Type, theirs: &Type) -> bool {
    match (*ours, *theirs) {
        (Type::Array(_, Some(ours)), Type::Array(_, Some(theirs))) if ours != theirs => false,
        (Type::Array(ours, _), Type::Array(theirs, _)) => is_alike(ours, theirs),
        (Type::Numeric(ours), Type::Numeric(theirs)) => equal(ours.glsl(), theirs.glsl()),
        (Type::Struct(_), Type::Struct(_)) => true,
        _ => false,
    }
}
