//! What a batch asks of the struct that it holds for each object.

use uniform_glsl::{Report, equal};

use super::{Field, Schema, Type, words_of, words_of_fields};

/// The distance between two objects, in `vec4`s.
pub(crate) const fn object_stride(object: &Schema) -> usize {
    words_of_fields(object.fields).div_ceil(4)
}

/// The fields with those of flattened structs in their place, and the first word of each.
pub(crate) fn placed_fields<'a>(fields: &'a [Field<'a>], mut word: usize) -> Vec<(&'a Field<'a>, usize)> {
    let mut placed = Vec::new();
    for field in fields {
        match field.ty {
            Type::Struct(schema) if field.flatten => placed.extend(placed_fields(schema.fields, word)),
            _ => placed.push((field, word)),
        }
        word += words_of(&field.ty);
    }
    placed
}

/// Stops the build unless an object is plain data.
pub(crate) const fn assert_plain(object: &Schema) {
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

/// The first field at any depth that is a sampler, a block or a `Vec`, or an array of those.
pub(super) const fn first_not_plain<'a>(mut fields: &'a [Field<'a>]) -> Option<&'a Field<'a>> {
    while let [field, rest @ ..] = fields {
        let mut ty = &field.ty;
        while let Type::Array(element, Some(_)) = ty {
            ty = element;
        }
        let found = match ty {
            Type::Numeric(_) => None,
            Type::Struct(schema) => first_not_plain(schema.fields),
            Type::Array(..) | Type::Sampler(_) | Type::Block(..) => Some(field),
        };
        if found.is_some() {
            return found;
        }
        fields = rest;
    }
    None
}

/// Stops the build unless each of an object's fields stands for one that `shared` had checked against the GLSL.
pub(crate) const fn assert_known_to(shared: &Schema, mut fields: &[Field]) {
    while let [field, rest @ ..] = fields {
        let mut report = Report::new();
        match (field.ty, namesake(shared.fields, field.name)) {
            (Type::Struct(schema), _) if field.flatten => assert_known_to(shared, schema.fields),
            (_, Some(twin)) if !is_alike(&field.ty, &twin.ty) => {
                report.say(&["`", field.ident, "` (", field.place, ") has another type than in `", shared.name]);
                report.say(&["` (", twin.place, "); change one to match the other"]);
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

const fn namesake<'a>(mut fields: &'a [Field<'a>], name: &str) -> Option<&'a Field<'a>> {
    while let [field, rest @ ..] = fields {
        let found = match field.ty {
            Type::Struct(schema) if field.flatten => namesake(schema.fields, name),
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

/// The members of structs are left to the link.
const fn is_alike(ours: &Type, theirs: &Type) -> bool {
    match (*ours, *theirs) {
        (Type::Array(_, Some(ours)), Type::Array(_, Some(theirs))) if ours != theirs => false,
        (Type::Array(ours, _), Type::Array(theirs, _)) => is_alike(ours, theirs),
        (Type::Numeric(ours), Type::Numeric(theirs)) => equal(ours.glsl(), theirs.glsl()),
        (Type::Struct(_), Type::Struct(_)) => true,
        _ => false,
    }
}
