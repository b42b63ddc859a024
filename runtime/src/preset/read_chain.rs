//! From `passes` to a chain.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use uniform_glsl::shown;

use super::{CHAIN, Fault, GLSL, Json, MAX_PASSES, Members, file, glsl, meaning, samplers, too_many_passes, values};
use crate::{
    chain::{Catalog, Chain, ChainPass, Input, PassId, PassSlot},
    error::Result,
    shader::Shader,
    source::Source,
    uniform::reflect::one_of,
};

const SLOT_KEYS: &[&str] = &["filter", "name", "id", "bypass", "mix", "meaning", "output", "input", "inputs"];

pub(super) fn read(passes: &Json, catalog: &Catalog, folder: Option<&Path>) -> Result<Chain, Fault> {
    Reader { catalog, folder, count: 0, opened: HashMap::new() }.chain(passes)
}

struct Reader<'a> {
    catalog: &'a Catalog,
    folder: Option<&'a Path>,
    count: usize,
    /// For each filter and real path, a pass that holds that file for others to share.
    opened: HashMap<(String, PathBuf), Box<dyn ChainPass>>,
}

impl Reader<'_> {
    fn chain(&mut self, list: &Json) -> Result<Chain, Fault> {
        let passes = list.items("`passes`")?;
        self.count += passes.len();
        if self.count > MAX_PASSES {
            return Err(list.fault(too_many_passes()));
        }
        let mut chain = Chain::new();
        let mut known = HashMap::from([("previous", Input::Previous), ("input", Input::Chain)]);
        let mut links = Vec::new();
        for json in passes {
            let members = Members::of(json, "a pass")?;
            let id = chain.push_boxed(self.pass(members)?);
            read_slot(members, &mut chain[id])?;
            if let Some(json) = members.get("output")
                && json.flag("`output`")?
            {
                if chain.output().is_some() {
                    return Err(json.fault("an earlier pass of the list is the `output` already"));
                }
                chain.set_output(Some(id));
            }
            if let Some(json) = members.get("id") {
                let name = json.text("`id`")?;
                if known.insert(name, id.into()).is_some() {
                    return Err(json.fault(format!("the `id` \"{}\" is taken", shown(name))));
                }
            }
            links.extend(members.get("input").map(|from| (from, id, None)));
            links.extend(members.within("inputs")?.iter().map(|(field, from)| (from, id, Some(field.as_str()))));
        }
        connect(&mut chain, list, &known, &links).map(|()| chain)
    }

    fn pass(&mut self, members: Members) -> Result<Box<dyn ChainPass>, Fault> {
        let filter = members.require("filter")?.text("`filter`")?;
        if filter == CHAIN {
            return Ok(Box::new(self.chain(only(members, &["passes"])?.require("passes")?)?));
        }
        let mut pass = make_pass(members, self.catalog)?;
        if let Some(json) = members.get("file") {
            self.open_file(filter, &mut *pass, json.text("`file`")?).map_err(|error| json.fault(error))?;
        }
        if let Some(json) = members.get("values") {
            values::read(json, pass.values_mut())?;
        }
        samplers::read(members, pass.values_mut())?;
        Ok(pass)
    }

    fn open_file(&mut self, filter: &str, pass: &mut dyn ChainPass, name: &str) -> Result<()> {
        let key = (filter.to_owned(), file::locate(self.folder, name, self.catalog.allows_outside_files())?);
        if self.opened.get(&key).is_some_and(|holder| pass.share_file(&**holder)) {
            return Ok(());
        }
        // The pass gets the name as it was given, so that a link is saved as that link.
        pass.open_file(&self.folder.unwrap_or(Path::new("")).join(name))?;
        if let Some(mut holder) = self.catalog.make(filter)
            && holder.share_file(pass)
        {
            self.opened.insert(key, holder);
        }
        Ok(())
    }
}

/// The pass with its GLSL, but with neither its file nor its values yet.
pub(super) fn make_pass(members: Members, catalog: &Catalog) -> Result<Box<dyn ChainPass>, Fault> {
    let filter = members.require("filter")?;
    let name = filter.text("`filter`")?;
    let check_glsl_is_allowed = || match members.get("glsl").or(members.get("defines")) {
        Some(code) if !catalog.allows_glsl() => {
            Err(code.fault("the pass has GLSL of its own, which the catalog does not allow; see `Catalog::allow_glsl`"))
        }
        _ => Ok(()),
    };
    if name == GLSL {
        only(members, &["values", "samplers", "glsl", "defines", "uniforms", "optional", "external", "hints"])?
            .require("glsl")?;
        check_glsl_is_allowed()?;
        let source = glsl::read_source(members, &Source::new())?;
        return Ok(Box::new(Shader::with_source(glsl::read_uniforms(members)?, source)));
    }
    let mut pass = catalog.make(name).ok_or_else(|| {
        let known = one_of([CHAIN, GLSL].into_iter().chain(catalog.names()));
        filter.fault(format!("`{}` is not a filter of this program, which has {known}", shown(name)))
    })?;
    match pass.glsl() {
        Some(own) => {
            only(members, &["values", "samplers", "file", "glsl", "defines"])?;
            check_glsl_is_allowed()?;
            pass.replace_glsl(glsl::read_source(members, own)?);
        }
        None => _ = only(members, &["values", "samplers", "file"])?,
    }
    Ok(pass)
}

/// Refuses any key but those of a slot and `own`.
fn only<'a>(members: Members<'a>, own: &[&str]) -> Result<Members<'a>, Fault> {
    members.only(&[SLOT_KEYS, own].concat())
}

fn read_slot(members: Members, slot: &mut PassSlot) -> Result<(), Fault> {
    if let Some(json) = members.get("name") {
        json.text("`name`")?.clone_into(&mut slot.name);
    }
    if let Some(json) = members.get("bypass") {
        slot.bypass = json.flag("`bypass`")?;
    }
    slot.meaning = members.get("meaning").map(meaning::read).transpose()?;
    let Some(json) = members.get("mix") else { return Ok(()) };
    slot.mix = json.to_number("`mix`")? as f32;
    slot.check_mix().map_err(|error| json.fault(error))
}

fn connect(
    chain: &mut Chain,
    list: &Json,
    known: &HashMap<&str, Input>,
    links: &[(&Json, PassId, Option<&str>)],
) -> Result<(), Fault> {
    let resolved = links.iter().map(|&(json, to, field)| match known.get(json.text("an input")?) {
        Some(&from) => Ok((json, (from, to, field))),
        None => Err(json.is_not("an input", "\"input\", \"previous\" or the `id` of a pass in the same list")),
    });
    let resolved = resolved.collect::<Result<Vec<_>, _>>()?;
    // A bad field stops the chain at its own link, and a cycle after the last, which is then no one link's fault.
    let mut reached = list;
    let mut rest = resolved.into_iter();
    let connected = chain.connect_all(std::iter::from_fn(|| {
        let next = rest.next();
        reached = next.map_or(list, |(json, _)| json);
        Some(next?.1)
    }));
    connected.map_err(|error| reached.fault(error))
}
