//! The keys `glsl`, `defines` and `last_good` of a pass.
//!
//! Throughout, `original` is the GLSL of a new pass of the same filter. Only what differs from it is stored, so that
//! later improvements to a filter reach old presets.

use std::collections::BTreeMap;

use uniform_glsl::shown;

use crate::{
    chain::ChainPass,
    error::{Error, Result},
    preset::json::{Fault, Json, Kind, Member, Object},
    source::{Source, Stage},
};

/// The stages that a pass may have. Each is stored under its name.
fn stored_stages() -> impl Iterator<Item = Stage> {
    Stage::ALL.iter().copied().filter(|&stage| stage != Stage::Compute)
}

pub(super) fn write(pass: &dyn ChainPass, original: &Source) -> Result<Vec<Member>> {
    let Some(source) = pass.glsl() else { return Ok(Vec::new()) };
    let mut members = write_source(source, original)?;
    if let Some(last_good) = pass.last_good_glsl() {
        members.push(Member::new("last_good", Json::object(write_source(last_good, original)?)));
    }
    Ok(members)
}

/// The keys `glsl` and `defines`.
fn write_source(source: &Source, original: &Source) -> Result<Vec<Member>> {
    let mut glsl = Vec::new();
    for (stage, file_name) in source.stages() {
        if stage == Stage::Compute {
            return Err(Error::Usage("it has a compute stage, which a preset cannot store".into()));
        }
        glsl.push(Member::new(stage.name(), file_name));
    }

    let mut members = Vec::new();
    let is_original_text = source.stages().eq(original.stages()) && source.files().eq(original.files());
    if !is_original_text {
        glsl.push(Member::new("files", Json::object(source.files().map(|(name, text)| Member::new(name, text)))));
        members.push(Member::new("glsl", Json::object(glsl)));
    }
    let defines = changed_defines(source, original);
    if !defines.is_empty() {
        members.push(Member::new("defines", Json::object(defines)));
    }
    Ok(members)
}

/// The text of each define that is new or different, and then a null for each that was removed.
fn changed_defines(source: &Source, original: &Source) -> Vec<Member> {
    let defines: BTreeMap<&str, &str> = source.defines().collect();
    let original_defines: BTreeMap<&str, &str> = original.defines().collect();
    let mut changes = Vec::new();
    for (&name, &text) in &defines {
        if original_defines.get(name) != Some(&text) {
            changes.push(Member::new(name, text));
        }
    }
    for &name in original_defines.keys() {
        if !defines.contains_key(name) {
            changes.push(Member::new(name, Kind::Null));
        }
    }
    changes
}

/// Gives a new pass the GLSL that `object` describes.
pub(super) fn read(object: Object, pass: &mut dyn ChainPass) -> Result<(), Fault> {
    let original = pass.glsl().cloned().unwrap_or_default();
    pass.replace_glsl(read_source(object, &original)?);
    read_last_good(object, &original, pass)
}

/// Gives a new pass the GLSL under the key `last_good`, if there is any.
pub(super) fn read_last_good(object: Object, original: &Source, pass: &mut dyn ChainPass) -> Result<(), Fault> {
    if let Some(last_good) = object.get("last_good") {
        let last_good = Object::of(last_good, "`last_good`")?;
        last_good.refuse_other_keys(&["glsl", "defines"])?;
        pass.set_last_good_glsl(read_source(last_good, original)?);
    }
    Ok(())
}

/// The reverse of [`write_source`].
pub(super) fn read_source(object: Object, original: &Source) -> Result<Source, Fault> {
    let mut source = match object.get("glsl") {
        Some(glsl) => read_text(glsl, original)?,
        None => original.clone(),
    };
    // A source keeps its defines sorted, so adding them in order takes linear time.
    let defines: BTreeMap<&str, &Json> =
        object.members_at("defines")?.iter().map(|member| (&*member.key, &member.value)).collect();
    for (name, json) in &defines {
        if !json.is_null() {
            source = source.define(name, json.to_text(&format!("the define `{}`", shown(name)))?);
        }
    }
    for (name, _) in original.defines() {
        if defines.get(name).is_some_and(|json| json.is_null()) {
            source = source.undefine(name);
        }
    }
    Ok(source)
}

/// A source with the files and stages of the object `glsl`, and the defines of `original`.
fn read_text(glsl: &Json, original: &Source) -> Result<Source, Fault> {
    let glsl = Object::of(glsl, "`glsl`")?;
    let keys: Vec<_> = stored_stages().map(Stage::name).chain(["files"]).collect();
    glsl.refuse_other_keys(&keys)?;
    let files = Object::of(glsl.require("files")?, "`files`")?;
    if glsl.get("vertex").is_none() {
        glsl.require("fragment")?;
    }

    let mut source = Source::new();
    for (name, text) in original.defines() {
        source = source.define(name, text);
    }
    for Member { key: name, value: text } in files.members() {
        source = source.include(name, text.to_text("a file of GLSL")?.to_owned());
    }
    for stage in stored_stages() {
        let Some(json) = glsl.get(stage.name()) else { continue };
        let name = json.to_text("a stage")?;
        let Some(text) = files.get(name) else {
            return Err(json.fault(format!("`{}` is not among the `files`", shown(name))));
        };
        source = source.stage(stage, name, text.to_text("a file of GLSL")?.to_owned());
    }
    Ok(source)
}
