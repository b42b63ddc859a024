//! From a chain to its `passes`.
//!
//! Each pass is opened again from what was written for it, and compared. So what a preset cannot hold is an error here,
//! and not another picture later.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use super::{
    CHAIN, GLSL, Json, Kind, MAX_PASSES, Members, file, glsl, meaning, read_chain::make_pass, samplers,
    too_many_passes, values,
};
use crate::{
    chain::{Catalog, Chain, ChainPass, Input, PassSlot},
    error::{Error, Result},
    shader::Shader,
    source::Source,
    uniform::{Fingerprint, Values},
};

pub(super) fn write(chain: &Chain, catalog: &Catalog, folder: Option<&Path>) -> Result<Json> {
    Writer { catalog, folder, count: 0, reread: HashMap::new() }.chain(chain)
}

struct Writer<'a> {
    catalog: &'a Catalog,
    folder: Option<&'a Path>,
    count: usize,
    /// For each filter and path, the fingerprint of a new pass which has read the file as it is now.
    reread: HashMap<(String, PathBuf), Option<u128>>,
}

type Member = (&'static str, Json);

impl<'a> Writer<'a> {
    fn chain(&mut self, chain: &Chain) -> Result<Json> {
        self.count += chain.len();
        if self.count > MAX_PASSES {
            return Err(Error::Usage(too_many_passes()));
        }
        let inputs = chain.slots().iter().flat_map(|slot| chain.connections(slot.id()));
        let read: HashSet<_> =
            inputs.filter_map(|(_, input)| if let Input::Pass(id) = input { Some(id) } else { None }).collect();
        let passes = chain.slots().iter().enumerate().map(|(index, slot)| {
            self.slot(chain, slot, read.contains(&slot.id())).map_err(|cause| slot.failed(index, cause))
        });
        Ok(Json::list(passes.collect::<Result<Vec<_>>>()?))
    }

    fn slot(&mut self, chain: &Chain, slot: &PassSlot, is_read: bool) -> Result<Json> {
        slot.check_mix()?;
        let reference = |input| match input {
            Input::Previous => "previous".into(),
            Input::Chain => "input".into(),
            Input::Pass(id) => Json::from(format!("pass{}", chain.position(id).unwrap_or(0) + 1).as_str()),
        };
        let filter = self.filter_of(slot.pass())?;
        let mut members = vec![("filter", filter.into()), ("name", slot.name.as_str().into())];
        members.extend(is_read.then(|| ("id", reference(slot.id().into()))));
        members.extend(slot.bypass.then(|| ("bypass", Kind::Bool(true).into())));
        members.extend((slot.mix != 1.0).then(|| ("mix", Kind::Float(slot.mix).into())));
        members.extend(slot.meaning.map(|stated| ("meaning", meaning::write(stated))));
        members.extend((chain.output() == Some(slot.id())).then(|| ("output", Kind::Bool(true).into())));
        let mut fields = Vec::new();
        for (field, input) in chain.connections(slot.id()) {
            match field {
                Some(field) => fields.push((field, reference(input))),
                None => members.extend((input != Input::Previous).then(|| ("input", reference(input)))),
            }
        }
        members.extend((!fields.is_empty()).then(|| ("inputs", Json::object(fields))));

        if let Some(nested) = slot.pass().downcast_ref::<Chain>() {
            members.push(("passes", self.chain(nested)?));
            return Ok(Json::object(members));
        }
        // A field's own texture counts only where no input takes its place.
        let mut fed: HashSet<&str> = chain.connections(slot.id()).filter_map(|(field, _)| field).collect();
        fed.extend(slot.pass().input_field());
        if chain.had_no_input() {
            fed.clear();
        }
        self.pass(slot.pass(), members, &fed)
    }

    fn filter_of(&self, pass: &dyn ChainPass) -> Result<&'a str> {
        if pass.downcast_ref::<Chain>().is_some() {
            return Ok(CHAIN);
        }
        if pass.downcast_ref::<Shader<Values>>().is_some() {
            return Ok(GLSL);
        }
        let name = self.catalog.name_of(pass).filter(|name| ![CHAIN, GLSL].contains(name));
        name.ok_or_else(|| Error::Usage("its type is not in the catalog; add it with `Catalog::with`".into()))
    }

    /// Adds what belongs to the pass itself to the `members` of its slot.
    fn pass(&mut self, pass: &dyn ChainPass, mut members: Vec<Member>, fed: &HashSet<&str>) -> Result<Json> {
        let settings = pass.values_to_store()?;
        members.push(("values", values::write_fields(&pass.values().describe(), &settings)));
        if let Some(shader) = pass.downcast_ref::<Shader<Values>>() {
            members.extend(glsl::write_uniforms(shader)?);
            members.extend(glsl::write_source(shader.source(), &Source::new())?);
        } else if let Some(new) = self.catalog.make(self.filter_of(pass)?) {
            match (pass.file(), new.file()) {
                (Some(path), _) => members.push(("file", self.file_name(pass, path)?.as_str().into())),
                (None, None) => {}
                (None, Some(_)) => return Err(Error::Usage("it has no file, but its catalog gives it one".into())),
            }
            if let Some(source) = pass.glsl() {
                members.extend(glsl::write_source(source, new.glsl().unwrap_or(&Source::new()))?);
            }
        }

        let mut json = Json::object(members);
        let reopen = || {
            let members = Members::of(&json, "a pass")?;
            let mut reopened = make_pass(members, self.catalog)?;
            values::read(members.require("values")?, reopened.values_mut()).map(|()| reopened)
        };
        let reopened = reopen().map_err(|fault| Error::Usage(fault.reason))?;
        let may_leave_out = |field: &str| fed.contains(field) || self.catalog.leaves_out_textures();
        if let Some(samplers) = samplers::write(&settings, reopened.values(), &may_leave_out)? {
            json.add_member("samplers", samplers);
        }
        Ok(json)
    }

    /// The name under which the preset finds the file of `pass`, if that still holds what the pass has read.
    fn file_name(&mut self, pass: &dyn ChainPass, path: &Path) -> Result<String> {
        let name = file::name_from(self.folder, path)?;
        file::locate(self.folder, &name, self.catalog.allows_outside_files())?;

        let filter = self.filter_of(pass)?;
        let Some(mut probe) = self.catalog.make(filter) else { return Ok(name) };
        let key = (filter.to_owned(), path.to_owned());
        if !self.reread.contains_key(&key) {
            probe.open_file(path).map_err(|cause| {
                Error::Usage(format!("a preset stores only the path of its file, and could not open that: {cause}"))
            })?;
            self.reread.insert(key.clone(), fingerprint_of(&*probe));
        }
        if probe.share_file(pass) && fingerprint_of(&*probe) != self.reread[&key] {
            let cause = "a preset stores only this path, and the file is not what the pass has read; open it again";
            return Err(Error::File { path: path.to_owned(), cause: cause.into() });
        }
        Ok(name)
    }
}

fn fingerprint_of(pass: &dyn ChainPass) -> Option<u128> {
    Fingerprint::of(|fingerprint| pass.fingerprint(fingerprint))
}
