//! The keys `uniforms`, `optional`, `external` and `hints`, which declare a set of [`Values`].
//!
//! A derived struct tells the reader its names and types. For `Values`, the preset must.

use uniform_glsl::shown;

use super::{
    MAX_UNIFORMS, hints,
    json::{Fault, Json, Kind, Member, Object},
};
use crate::{
    error::{Error, Result},
    uniform::{Declaration, Field, Reflect, Type, Uniforms, Values},
};

pub(super) fn write(values: &Values) -> Result<Vec<Member>> {
    let mut types = Vec::new();
    let mut optional = Vec::new();
    let mut all_hints = Vec::new();
    for field in values.describe() {
        types.push(Member::new(field.ident, type_name(&field)?.as_str()));
        if field.optional {
            optional.push(Json::from(field.ident));
        }
        if let Some(hints) = hints::write(&field) {
            all_hints.push(Member::new(field.ident, hints));
        }
    }
    let external = values.external();

    // The order of the uniforms is that of the sliders, and decides which sampler is a pass's main input.
    let mut members = vec![Member::new("uniforms", Kind::OrderedObject(types))];
    if !optional.is_empty() {
        members.push(Member::new("optional", Json::list(optional)));
    }
    if !external.is_empty() {
        members.push(Member::new("external", Json::list(external.iter().copied().map(Json::from))));
    }
    if !all_hints.is_empty() {
        members.push(Member::new("hints", Json::object(all_hints)));
    }
    Ok(members)
}

/// Declares the values that `object` lists. Each has the contents that [`Values::declare`] starts it with.
pub(super) fn read(object: Object) -> Result<Values, Fault> {
    let uniforms = object.pairs_at("uniforms")?;
    let external = object.items_at("external")?;
    for (key, count) in [("uniforms", uniforms.len()), ("external", external.len())] {
        if count > MAX_UNIFORMS {
            return Err(object.require(key)?.fault(format!("`{key}` may have at most {MAX_UNIFORMS} names")));
        }
    }

    let mut values = Values::new();
    for (name, json) in uniforms {
        let what = format!("the type of `{}`", shown(name));
        let Some(ty) = parse_type(json.to_text(&what)?) else {
            return Err(json.must_be(&what, "one such as \"float\", \"vec3[4]\" or \"sampler2D\""));
        };
        values.declare(name, Declaration::new(ty)).map_err(|refusal| json.fault(refusal))?;
    }
    for json in object.items_at("optional")? {
        amend(&mut values, json.to_text("a name")?, json, |declaration| Ok(declaration.optional(true)))?;
    }
    for Member { key: name, value: json } in object.members_at("hints")? {
        amend(&mut values, name, json, |declaration| hints::read(json, declaration))?;
    }
    for json in external {
        values = values.with_external(json.to_text("a name")?);
    }
    Ok(values)
}

/// Changes the declaration of a value that `uniforms` has listed. A fault is reported at `json`.
fn amend(
    values: &mut Values,
    name: &str,
    json: &Json,
    change: impl FnOnce(Declaration) -> Result<Declaration, Fault>,
) -> Result<(), Fault> {
    let Some(declaration) = values.declaration(name).cloned() else {
        return Err(json.fault(format!("`{}` is not among the `uniforms`", shown(name))));
    };
    values.declare(name, change(declaration)?).map_err(|refusal| json.fault(refusal))
}

fn type_name(field: &Field) -> Result<String> {
    match field.ty {
        Type::Array(Type::Array(..), _) => {
            let reason = "is an array of arrays, which a preset holds only as a field of a struct".into();
            Err(Error::Value { field: format!("`{}`", shown(field.ident)), reason })
        }
        Type::Array(element, Some(length)) => Ok(format!("{}[{length}]", element.glsl())),
        Type::Array(element, None) => Ok(format!("{}[]", element.glsl())),
        ty => Ok(ty.glsl().to_owned()),
    }
}

/// The reverse of [`type_name`].
fn parse_type(text: &str) -> Option<Type> {
    let element = |name: &str| Type::numbers_and_samplers().iter().find(|ty| ty.glsl() == name);
    match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        None => element(text).copied(),
        Some((name, "")) => Some(Type::Array(element(name)?, None)),
        Some((name, length)) => Some(Type::Array(element(name)?, Some(length.parse().ok()?))),
    }
}
