//! The `glsl`, `defines` and `uniforms` of a pass.

use std::collections::BTreeMap;

use uniform_glsl::shown;

use super::{Fault, Json, Kind, MAX_UNIFORMS, Members, hints};
use crate::{
    error::{Error, Result},
    source::{Source, Stage},
    uniform::{Declaration, Reflect, Type, Uniforms, Values},
};

const STAGES: [(Stage, &str); 2] = [(Stage::Vertex, "vertex"), (Stage::Fragment, "fragment")];

/// Only what differs from the GLSL of a `new` pass, so that a filter's later improvements reach old presets.
pub(super) fn write_source(source: &Source, new: &Source) -> Result<Vec<(&'static str, Json)>> {
    if source.stages().any(|(stage, _)| stage == Stage::Compute) {
        return Err(Error::Usage("it has a compute stage, which a preset cannot store".into()));
    }
    let mut members = Vec::new();
    if !(source.stages().eq(new.stages()) && source.files().eq(new.files())) {
        let key_of = |stage| Some(STAGES.iter().find(|(known, _)| *known == stage)?.1);
        let stages = source.stages().filter_map(|(stage, name)| Some((key_of(stage)?, name.into())));
        let files = Json::object(source.files().map(|(name, text)| (name, text.into())));
        members.push(("glsl", Json::object(stages.chain([("files", files)]))));
    }
    let [defines, usual] = [source, new].map(|source| source.defines().collect::<BTreeMap<_, _>>());
    let set = defines.iter().filter(|(name, text)| usual.get(*name) != Some(text));
    let unset = usual.keys().filter(|name| !defines.contains_key(*name));
    let changes: Vec<_> =
        set.map(|(&name, &text)| (name, text.into())).chain(unset.map(|&name| (name, Kind::Null.into()))).collect();
    members.extend((!changes.is_empty()).then(|| ("defines", Json::object(changes))));
    Ok(members)
}

pub(super) fn read_source(pass: Members, new: &Source) -> Result<Source, Fault> {
    let mut source = new.clone();
    if let Some(glsl) = pass.get("glsl") {
        let glsl = Members::of(glsl, "`glsl`")?.only(&["vertex", "fragment", "files"])?;
        let files = Members::of(glsl.require("files")?, "`files`")?;
        glsl.require("fragment")?;
        source = new.defines().fold(Source::new(), |source, (name, text)| source.define(name, text));
        for (name, text) in files.all {
            source = source.include(name, text.text("a file of GLSL")?.to_owned());
        }
        for (stage, json) in STAGES.into_iter().filter_map(|(stage, key)| Some((stage, glsl.get(key)?))) {
            let name = json.text("a stage")?;
            let text =
                files.get(name).ok_or_else(|| json.fault(format!("`{}` is not among the `files`", shown(name))))?;
            source = source.stage(stage, name, text.text("a file of GLSL")?.to_owned());
        }
    }
    // In order, so that each goes to the end of the source's sorted list.
    let defines: BTreeMap<_, _> = pass.within("defines")?.iter().map(|(name, json)| (name, json)).collect();
    for (name, json) in defines.iter().filter(|(_, json)| !matches!(json.kind, Kind::Null)) {
        source = source.define(name, json.text(&format!("the define `{}`", shown(name)))?);
    }
    let is_unset = |name: &&str| matches!(defines.get(&(*name).to_owned()), Some(Json { kind: Kind::Null, .. }));
    Ok(new.defines().map(|(name, _)| name).filter(is_unset).fold(source, Source::undefine))
}

/// The names and types of a set of [`Values`], which no struct will tell the reader.
pub(super) fn write_uniforms(values: &Values) -> Result<Vec<(&'static str, Json)>> {
    let fields = values.describe();
    let types = fields.iter().map(|field| {
        let ty = match field.ty {
            Type::Array(Type::Array(..), _) => {
                let reason = "is an array of arrays, which a preset holds only as a field of a struct".into();
                return Err(Error::Value { field: format!("`{}`", shown(field.ident)), reason });
            }
            Type::Array(element, Some(length)) => format!("{}[{length}]", element.glsl()),
            Type::Array(element, None) => format!("{}[]", element.glsl()),
            ty => ty.glsl().to_owned(),
        };
        Ok((field.ident, ty.as_str().into()))
    });
    let mut members = vec![("uniforms", Json::object(types.collect::<Result<Vec<_>>>()?))];
    let optional = fields.iter().filter(|field| field.optional).map(|field| field.ident).collect();
    for (key, names) in [("optional", optional), ("external", values.external().into_owned())] {
        members.extend((!names.is_empty()).then(|| (key, Json::list(names.into_iter().map(Json::from)))));
    }
    let hints: Vec<_> = fields.iter().filter_map(|field| Some((field.ident, hints::write(field)?))).collect();
    members.extend((!hints.is_empty()).then(|| ("hints", Json::object(hints))));
    Ok(members)
}

/// Each starts as `None`, and a sampler as unset.
pub(super) fn read_uniforms(pass: Members) -> Result<Values, Fault> {
    let mut values = Values::new();
    for key in ["uniforms", "external"] {
        if let Some(json) = pass.get(key).filter(|json| json.len() > MAX_UNIFORMS) {
            return Err(json.fault(format!("`{key}` may have at most {MAX_UNIFORMS} names")));
        }
    }
    for (name, json) in pass.within("uniforms")? {
        let what = format!("the type of `{}`", shown(name));
        let ty = parse_type(json.text(&what)?);
        let ty = ty.ok_or_else(|| json.is_not(&what, "one such as \"float\", \"vec3[4]\" or \"sampler2D\""))?;
        values.declare(name, Declaration::new(ty)).map_err(|refusal| json.fault(refusal))?;
    }
    let declared = |values: &Values, name: &str, json: &Json| {
        let declaration = values.declaration(name).cloned();
        declaration.ok_or_else(|| json.fault(format!("`{}` is not among the `uniforms`", shown(name))))
    };
    let names = |key, what| pass.get(key).map_or(Ok(&[][..]), |names| names.items(what));
    for json in names("optional", "`optional`")? {
        let name = json.text("a name")?;
        values.declare(name, declared(&values, name, json)?.optional(true)).map_err(|refusal| json.fault(refusal))?;
    }
    for (name, json) in pass.within("hints")? {
        values
            .declare(name, hints::read(json, declared(&values, name, json)?)?)
            .map_err(|refusal| json.fault(refusal))?;
    }
    let mut external = names("external", "`external`")?.iter();
    external.try_fold(values, |values, json| Ok(values.with_external(json.text("a name")?)))
}

fn parse_type(text: &str) -> Option<Type> {
    let element = |name: &str| Type::elements().iter().find(|ty| ty.glsl() == name);
    match text.strip_suffix(']').and_then(|text| text.split_once('[')) {
        None => element(text).copied(),
        Some((name, "")) => Some(Type::Array(element(name)?, None)),
        Some((name, length)) => Some(Type::Array(element(name)?, Some(length.parse().ok()?))),
    }
}
