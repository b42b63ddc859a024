//! From a chain to the key `passes`.
//!
//! Each pass is opened again from what was written for it, and compared with the original. So what a preset cannot hold
//! is an error now, and not a different picture later.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{
    CHAIN_FILTER, GLSL_FILTER, glsl, paths,
    read::{FileOfFilter, make_pass, read_values},
    slot, too_many_passes,
};
use crate::{
    chain::{Catalog, Chain, ChainPass, Input, PassId, PassSlot},
    error::{Error, Result},
    preset::{
        MAX_DEPTH, MAX_PASSES, VERSION, declarations,
        document::Document,
        json::{Fault, Json, Kind, Member, Object},
        samplers,
        serde_impls::write_declared,
        too_deep, values,
    },
    shader::Shader,
    source::Source,
    uniform::{Fingerprint, Reflect, Uniforms, Values},
};

pub(super) fn write(chain: &Chain, catalog: &Catalog, folder: Option<&Path>) -> Result<Document> {
    // This also bounds the recursion of the writer. Each chain takes a list and an object.
    if chain.nests_deeper_than(MAX_DEPTH / 2) {
        return Err(Error::Usage(too_deep()));
    }
    let mut writer = ChainWriter { catalog, folder, pass_count: 0, fingerprints_on_disk: HashMap::new() };
    Document::new(writer.write_chain(chain, &HashSet::new())?)
}

struct ChainWriter<'a> {
    catalog: &'a Catalog,
    folder: Option<&'a Path>,
    /// How many passes the chains so far have had, nested ones included.
    pass_count: usize,
    /// The fingerprint of a new pass that has read each file as it is now. No file is parsed twice.
    fingerprints_on_disk: HashMap<FileOfFilter, Option<u128>>,
}

impl<'a> ChainWriter<'a> {
    /// The keys of the chain's own values, and `passes`. The chain around it fills the values named in `connected_fields`.
    fn write_chain(&mut self, chain: &Chain, connected_fields: &HashSet<&str>) -> Result<Vec<Member>> {
        self.pass_count += chain.len();
        if self.pass_count > MAX_PASSES {
            return Err(Error::Usage(too_many_passes()));
        }
        let referenced = referenced_passes(chain);
        let mut passes = Vec::new();
        for (index, slot) in chain.slots().iter().enumerate() {
            passes.push(self.write_slot(chain, slot, &referenced).map_err(|cause| slot.failed(index, cause))?);
        }
        let mut members = self.write_own_values(chain.values(), connected_fields)?;
        members.push(Member::new("passes", Json::list(passes)));
        Ok(members)
    }

    fn write_own_values(&self, own: &Values, connected_fields: &HashSet<&str>) -> Result<Vec<Member>> {
        if !own.external().is_empty() {
            return Err(Error::Usage("a chain's own values cannot be external".into()));
        }
        if own.describe_at(0).is_none() {
            return Ok(Vec::new());
        }
        write_declared(own, &|field| self.may_lose_texture(field, connected_fields))
    }

    /// Whether a field's texture may be missing from the preset: the chain supplies it, or the catalog leaves it out.
    fn may_lose_texture(&self, field: &str, connected_fields: &HashSet<&str>) -> bool {
        connected_fields.contains(field) || self.catalog.leaves_out_textures()
    }

    fn write_slot(&mut self, chain: &Chain, slot: &PassSlot, referenced: &HashSet<PassId>) -> Result<Json> {
        let mut members =
            vec![Member::new("filter", self.filter_of(slot.pass())?), Member::new("name", slot.name.as_str())];
        if referenced.contains(&slot.id()) {
            members.push(Member::new("id", name_of_input(chain, slot.id().into())));
        }
        members.extend(slot::write(slot, self.catalog, self.folder)?);
        if chain.output() == Some(slot.id()) {
            members.push(Member::new("output", Kind::Bool(true)));
        }
        members.extend(write_connections(chain, slot));

        let connected_fields = fields_connected_in_chain(chain, slot);
        if let Some(nested) = slot.pass().downcast_ref::<Chain>() {
            members.extend(self.write_chain(nested, &connected_fields)?);
            return Ok(Json::object(members));
        }
        self.write_pass(slot.pass(), members, &connected_fields)
    }

    fn filter_of(&self, pass: &dyn ChainPass) -> Result<&'a str> {
        if pass.downcast_ref::<Chain>().is_some() {
            return Ok(CHAIN_FILTER);
        }
        if pass.downcast_ref::<Shader<Values>>().is_some() {
            return Ok(GLSL_FILTER);
        }
        let name = self.catalog.name_of(pass).filter(|name| ![CHAIN_FILTER, GLSL_FILTER].contains(name));
        name.ok_or_else(|| Error::Usage("its type is not in the catalog; add it with `Catalog::with`".into()))
    }

    /// Adds the keys of the pass itself to the `members` of its slot, and returns the whole object.
    ///
    /// It fails if reopening would lose a texture, unless the chain supplies that texture or the catalog leaves it out.
    fn write_pass(
        &mut self,
        pass: &dyn ChainPass,
        mut members: Vec<Member>,
        connected_fields: &HashSet<&str>,
    ) -> Result<Json> {
        let stored_values = pass.values_to_store()?;
        members.push(Member::new("values", values::write(&pass.values().describe(), &stored_values)));
        if let Some(shader) = pass.downcast_ref::<Shader<Values>>() {
            members.extend(declarations::write(shader)?);
            members.extend(glsl::write(pass, &Source::new())?);
        } else if let Some(new_pass) = self.catalog.make(self.filter_of(pass)?) {
            if let Some(path) = pass.file() {
                members.push(Member::new("file", self.name_of_file(pass, path)?.as_str()));
            } else if new_pass.file().is_some() {
                return Err(Error::Usage("it has no file, but its catalog gives it one".into()));
            }
            members.extend(glsl::write(pass, new_pass.glsl().unwrap_or(&Source::new()))?);
        }

        let mut json = Json::object(members);
        let reopened = self.reopen(&json).map_err(|fault| Error::Usage(fault.reason))?;
        let may_lose_texture = |field: &str| self.may_lose_texture(field, connected_fields);
        samplers::write(&mut json, &stored_values, reopened.values(), &may_lose_texture)?;
        Ok(json)
    }

    /// Makes a pass from what was written for it, without opening its file.
    fn reopen(&self, json: &Json) -> Result<Box<dyn ChainPass>, Fault> {
        let object = Object::of(json, "a pass")?;
        let mut pass = make_pass(object, self.catalog)?;
        read_values(object, VERSION, &mut *pass)?;
        Ok(pass)
    }

    /// The name under which the preset finds the file of `pass`. It fails unless the file holds what the pass has read.
    fn name_of_file(&mut self, pass: &dyn ChainPass, path: &Path) -> Result<String> {
        let name = paths::stored_name(self.folder, path)?;
        paths::locate(self.folder, &name, self.catalog)?;

        // The probe has default values throughout, so its fingerprint changes only with the file's contents.
        let filter = self.filter_of(pass)?;
        let Some(mut probe) = self.catalog.make(filter) else { return Ok(name) };
        let file = FileOfFilter { filter: filter.to_owned(), path: path.to_owned() };
        if !self.fingerprints_on_disk.contains_key(&file) {
            probe.open_file(path).map_err(|cause| {
                Error::Usage(format!("a preset stores only the path of its file, and could not open that: {cause}"))
            })?;
            self.fingerprints_on_disk.insert(file.clone(), fingerprint_of(&*probe));
        }
        let has_contents_of_pass = probe.share_file(pass);
        if has_contents_of_pass && fingerprint_of(&*probe) != self.fingerprints_on_disk[&file] {
            let cause = "a preset stores only this path, and the file is not what the pass has read; open it again";
            return Err(Error::File { path: path.to_owned(), cause: cause.into() });
        }
        Ok(name)
    }
}

/// The passes that some connection names. Only these need an `id`.
fn referenced_passes(chain: &Chain) -> HashSet<PassId> {
    let connections = chain.slots().iter().flat_map(|slot| chain.connections(slot.id()));
    connections
        .filter_map(|(_, input)| if let Input::Pass(id) | Input::LastFrame(id) = input { Some(id) } else { None })
        .collect()
}

/// The keys `input` and `inputs`, where they differ from their defaults.
fn write_connections(chain: &Chain, slot: &PassSlot) -> Vec<Member> {
    let mut members = Vec::new();
    let mut fields = Vec::new();
    for (field, input) in chain.connections(slot.id()) {
        match field {
            Some(field) => fields.push(Member::new(field, name_of_input(chain, input))),
            None if input == Input::Previous => {}
            None => members.push(Member::new("input", name_of_input(chain, input))),
        }
    }
    if !fields.is_empty() {
        members.push(Member::new("inputs", Json::object(fields)));
    }
    members
}

fn name_of_input(chain: &Chain, input: Input) -> Json {
    match input {
        Input::Previous => "previous".into(),
        Input::Chain => "input".into(),
        Input::Pass(id) => format!("pass{}", chain.position(id).unwrap_or(0) + 1).as_str().into(),
        Input::LastFrame(id) => Json::object([Member::new("last_frame", name_of_input(chain, id.into()))]),
    }
}

/// The sampler fields that get their textures from the chain, so that a texture of their own does not affect the picture.
fn fields_connected_in_chain<'c>(chain: &'c Chain, slot: &'c PassSlot) -> HashSet<&'c str> {
    // A chain that is drawn without an input uses the passes' own textures.
    if chain.had_no_input() {
        return HashSet::new();
    }
    let connected = chain.connections(slot.id()).filter_map(|(field, _)| field);
    connected.chain(slot.pass().input_field()).collect()
}

fn fingerprint_of(pass: &dyn ChainPass) -> Option<u128> {
    Fingerprint::of(|fingerprint| pass.fingerprint(fingerprint))
}
