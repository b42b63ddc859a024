//! The `hints` of a `"glsl"` pass: the ranges, labels and variants that its values were declared with.

use std::ops::Bound;

use uniform_glsl::shown;

use super::{Fault, Json, Kind, Members};
use crate::uniform::{Declaration, Field, Form, Range};

/// The hints of one value, if it has any.
pub(super) fn write(field: &Field) -> Option<Json> {
    let mut members = Vec::new();
    if let Some(Range { start, end, inclusive }) = field.range {
        members.extend(start.is_finite().then(|| ("min", Json::number(start))));
        members.extend(end.is_finite().then(|| (if inclusive { "max" } else { "below" }, Json::number(end))));
    }
    for (key, text) in [("label", field.label), ("doc", field.doc)] {
        members.extend((!text.is_empty()).then(|| (key, text.into())));
    }
    members.extend(field.color.then(|| ("color", Kind::Bool(true).into())));
    if let Form::Enum(variants) = field.form {
        let numbers = variants.iter().map(|variant| (&*variant.name, Json::number(variant.word.cast_signed().into())));
        members.push(("variants", Json::object(numbers)));
    }
    (!members.is_empty()).then(|| Json::object(members))
}

pub(super) fn read(json: &Json, mut declaration: Declaration) -> Result<Declaration, Fault> {
    let hints = Members::of(json, "a hint")?.only(&["min", "max", "below", "label", "doc", "color", "variants"])?;
    let bound = |key: &str| hints.get(key).map(|json| json.to_number(&format!("`{key}`"))).transpose();
    let start = bound("min")?.map_or(Bound::Unbounded, Bound::Included);
    let end = match (bound("max")?, bound("below")?) {
        (Some(_), Some(_)) => return Err(json.fault("a hint takes `max` or `below`, not both")),
        (Some(max), None) => Bound::Included(max),
        (None, Some(below)) => Bound::Excluded(below),
        (None, None) => Bound::Unbounded,
    };
    if (start, end) != (Bound::Unbounded, Bound::Unbounded) {
        declaration = declaration.range((start, end));
    }
    if let Some(label) = hints.get("label") {
        declaration = declaration.label(label.text("`label`")?);
    }
    if let Some(doc) = hints.get("doc") {
        declaration = declaration.doc(doc.text("`doc`")?);
    }
    if let Some(color) = hints.get("color") {
        declaration = declaration.color(color.flag("`color`")?);
    }
    let mut variants = Vec::new();
    for (name, json) in hints.within("variants")? {
        let number = if let Kind::Int(int) = json.kind { i32::try_from(int).ok() } else { None };
        variants
            .push((name, number.ok_or_else(|| json.is_not(&format!("the variant `{}`", shown(name)), "an `int`"))?));
    }
    Ok(declaration.variants(variants))
}
