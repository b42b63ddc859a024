//! The key `values`: the contents of the fields of a struct or a pass.

use super::{
    json::{Fault, Json, Kind, Member, Object},
    migration::migrate,
    structs::Storable,
};
use crate::uniform::{Field, Setting, Type};

/// The object that stores a struct's `values`, whose description is `fields`. Samplers and buffers are left out.
pub(super) fn write(fields: &[Field], values: &Setting) -> Json {
    let Setting::Struct(values) = values else { return Kind::Null.into() };
    let mut members = Vec::new();
    for (field, (_, value)) in fields.iter().zip(values) {
        let json = match field.ty.innermost() {
            Type::Sampler(_) => continue,
            _ if field.is_buffer() => continue,
            Type::Struct(schema) | Type::Block(schema, _) => write_structs(schema.fields, value),
            _ => to_json(value),
        };
        members.push(Member::new(field.ident, json));
    }
    Json::object(members)
}

/// Does what [`write()`] does, for a struct, `None`, or an array of those.
fn write_structs(fields: &[Field], value: &Setting) -> Json {
    match value {
        Setting::List(items) => Json::list(items.iter().map(|item| write_structs(fields, item))),
        _ => write(fields, value),
    }
}

/// Translates a value that holds no sampler.
pub(super) fn to_json(setting: &Setting) -> Json {
    match setting {
        Setting::None | Setting::Sampler(..) => Kind::Null.into(),
        &Setting::Bool(flag) => Kind::Bool(flag).into(),
        &Setting::Int(int) => Kind::Int(int).into(),
        &Setting::Float(float) => Setting::name_of_float(float).map_or(Kind::Float(float).into(), Json::from),
        Setting::Variant(name) => name.as_str().into(),
        Setting::List(items) => Json::list(items.iter().map(to_json)),
        Setting::Struct(fields) => Json::object(fields.iter().map(|(name, value)| Member::new(name, to_json(value)))),
    }
}

/// Gives `storable` the object `values` of a preset of `version`. A refusal becomes a fault at the value that it names.
pub(super) fn read(values: &Json, version: u32, storable: &mut (impl Storable + ?Sized)) -> Result<(), Fault> {
    Object::of(values, "`values`")?;
    let mut setting = to_setting(values);
    migrate(&mut setting, &storable.stored_fields(), version);
    storable.set_stored_values(setting).map_err(|refusal| find_part(values, &refusal.name).fault(refusal))
}

pub(super) fn to_setting(json: &Json) -> Setting {
    match &json.kind {
        Kind::Null => Setting::None,
        &Kind::Bool(flag) => Setting::Bool(flag),
        &Kind::Int(int) => Setting::Int(int),
        &Kind::Float(float) => Setting::Float(float),
        Kind::Text(name) => name.as_str().into(),
        Kind::List(items) => Setting::List(items.iter().map(to_setting).collect()),
        Kind::Object(members) | Kind::OrderedObject(members) => {
            Setting::Struct(members.iter().map(|member| (member.key.clone(), to_setting(&member.value))).collect())
        }
    }
}

/// The value that a name such as `lights[1].power` leads to. If the preset lacks it, this is the nearest one around it.
fn find_part<'a>(mut json: &'a Json, name: &str) -> &'a Json {
    for step in name.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        let inner = match &json.kind {
            Kind::List(items) => step.parse().ok().and_then(|index: usize| items.get(index)),
            _ => Object::of(json, "").ok().and_then(|object| object.get(step)),
        };
        let Some(inner) = inner else { break };
        json = inner;
    }
    json
}
