//! Compares the fields of vertices with the attributes of a vertex stage, while the user's crate is built.

use uniform_glsl::{Length, Report, edit_distance, equal};

use super::{AttributeFormat, VertexField};

/// The format of a field that is marked `normalized`. It stops the build if the field's type has none.
#[track_caller]
pub const fn normalized(format: AttributeFormat) -> AttributeFormat {
    format.normalized().expect("`normalized` needs a field of `u8`, `u16`, `i8` or `i16`, or an array of those")
}

/// Stops the build unless exactly one field of `streams` feeds the attribute `name`, and has its type.
#[track_caller]
pub const fn assert_attribute(streams: &[&[VertexField]], name: &str, ty: &str, lengths: &[Length], place: &str) {
    let mut report = Report::new();
    let Feeders { first, second, nearest } = Feeders::find(streams, name);
    match (first, second) {
        _ if !lengths.is_empty() => {
            report.say(&["the attribute `", name, "` (", place, ") is an array, which is not supported; "]);
            report.say(&["declare a matrix, or one attribute for each element"]);
        }
        (None, _) => {
            report.say(&["no field feeds the attribute `", name, "` (", place, "); "]);
            match nearest {
                Some(field) => report.say(&["did you mean `", field.name, "` (", field.place, ")?"]),
                None => report.say(&["add one to the vertex, or remove the attribute"]),
            };
        }
        (Some(first), Some(second)) => {
            report.say(&["two fields feed the attribute `", name, "` (", place, "), at ", first.place]);
            report.say(&[" and ", second.place, "; rename one"]);
        }
        (Some(field), None) if !equal(field.format.numeric().glsl(), ty) => {
            report.say(&["`", field.ident, "` (", field.place, ") is `", field.format.numeric().glsl()]);
            report.say(&["` in Rust, but `", name, "` is `", ty, "` in ", place, "; ", remedy(field.format, ty)]);
        }
        (Some(_), None) => {}
    }
    report.assert_clean();
}

/// The fields that have an attribute's name, or nearly.
struct Feeders<'a> {
    first: Option<&'a VertexField>,
    second: Option<&'a VertexField>,
    /// If no field has the name, this is the one whose name is closest, provided that it is close.
    nearest: Option<&'a VertexField>,
}

impl<'a> Feeders<'a> {
    const fn find(streams: &[&'a [VertexField]], name: &str) -> Self {
        let mut found = Self { first: None, second: None, nearest: None };
        let mut index = 0;
        while let Some(field) = field_at(streams, index) {
            if equal(field.name, name) {
                *(if found.first.is_none() { &mut found.first } else { &mut found.second }) = Some(field);
            }
            index += 1;
        }
        // The compiler interprets a `const fn` slowly, so distances are worked out only for an error.
        if found.first.is_some() {
            return found;
        }
        let mut least_distance = name.len().div_ceil(2) + 1;
        let mut index = 0;
        while let Some(field) = field_at(streams, index) {
            let distance = edit_distance(field.name.as_bytes(), name.as_bytes());
            if distance < least_distance {
                found.nearest = Some(field);
                least_distance = distance;
            }
            index += 1;
        }
        found
    }
}

/// The field at `index`, counting through one stream after another.
const fn field_at<'a>(streams: &[&'a [VertexField]], index: usize) -> Option<&'a VertexField> {
    match streams {
        [] => None,
        [fields, ..] if index < fields.len() => Some(&fields[index]),
        [fields, later @ ..] => field_at(later, index - fields.len()),
    }
}

/// The advice that ends the message about a wrong type.
pub(crate) const fn remedy(format: AttributeFormat, declared: &str) -> &'static str {
    match format.normalized() {
        Some(normalized) if equal(normalized.numeric().glsl(), declared) => {
            "to read it as a fraction, mark it `#[vertex(normalized)]`"
        }
        _ => "change one to match the other",
    }
}
