//! The `values` of a struct or a pass.

use super::{Fault, Json, Kind, Members};
use crate::{
    error::Result,
    uniform::{Field, Reflect, Setting, Type},
};

pub(super) fn write(values: &(impl Reflect + ?Sized)) -> Result<Json> {
    values.check_rules()?;
    Ok(write_fields(&values.describe(), &values.get_by_name("")?))
}

pub(super) fn write_fields(fields: &[Field], setting: &Setting) -> Json {
    let Setting::Struct(settings) = setting else { return Kind::Null.into() };
    let stored = fields.iter().zip(settings).filter(|(field, _)| !matches!(field.ty.innermost(), Type::Sampler(_)));
    Json::object(stored.map(|(field, (_, setting))| (field.ident, to_json(setting, field.ty.innermost()))))
}

fn to_json(setting: &Setting, innermost: &Type) -> Json {
    match (setting, innermost) {
        (Setting::Struct(_), Type::Struct(schema) | Type::Block(schema, _)) => write_fields(schema.fields, setting),
        (Setting::None | Setting::Sampler(..) | Setting::Struct(_), _) => Kind::Null.into(),
        (&Setting::Bool(flag), _) => Kind::Bool(flag).into(),
        (&Setting::Int(int), _) => Kind::Int(int).into(),
        (&Setting::Float(float), _) => Setting::name_of_float(float).map_or(Kind::Float(float).into(), Json::from),
        (Setting::Variant(name), _) => name.as_str().into(),
        (Setting::List(items), _) => Json::list(items.iter().map(|item| to_json(item, innermost))),
    }
}

pub(super) fn read(json: &Json, values: &mut (impl Reflect + ?Sized)) -> Result<(), Fault> {
    Members::of(json, "`values`")?;
    values.set_by_name("", to_setting(json)).map_err(|refusal| part(json, &refusal.name).fault(refusal))
}

fn to_setting(json: &Json) -> Setting {
    match &json.kind {
        Kind::Null => Setting::None,
        &Kind::Bool(flag) => Setting::Bool(flag),
        &Kind::Int(int) => Setting::Int(int),
        &Kind::Float(float) => Setting::Float(float),
        Kind::Text(name) => name.as_str().into(),
        Kind::List(items) => Setting::List(items.iter().map(to_setting).collect()),
        Kind::Object(members) => {
            Setting::Struct(members.iter().map(|(key, json)| (key.clone(), to_setting(json))).collect())
        }
    }
}

/// What a name such as `lights[1].power` leads to, or the nearest around it that the preset has.
fn part<'a>(mut json: &'a Json, name: &str) -> &'a Json {
    for step in name.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        let inner = match &json.kind {
            Kind::List(items) => step.parse().ok().and_then(|index: usize| items.get(index)),
            _ => Members::of(json, "").ok().and_then(|members| members.get(step)),
        };
        let Some(inner) = inner else { break };
        json = inner;
    }
    json
}
