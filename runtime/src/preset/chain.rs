//! The `passes` of a chain.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{Fault, Json, Kind, MAX_PASSES, Members, file, glsl, values};
use crate::{
    Catalog, Chain, ChainPass, Error, Input, PassId, Result, Shader, Slot, Source, Values, uniform::reflect::one_of,
};

/// The filters that need no catalog.
const CHAIN: &str = "chain";
const GLSL: &str = "glsl";

const PLACE_KEYS: &[&str] = &["filter", "name", "id", "bypass", "mix", "input", "inputs"];

pub(super) fn write(chain: &Chain, catalog: &Catalog, folder: Option<&Path>) -> Result<Json> {
    Writer { catalog, folder, count: 0 }.chain(chain)
}

pub(super) fn read(passes: &Json, catalog: &Catalog, folder: &Path) -> Result<Chain, Fault> {
    Reader { catalog, folder, count: 0 }.chain(passes)
}

fn too_many() -> String {
    format!("a preset may have at most {MAX_PASSES} passes")
}

struct Writer<'a> {
    catalog: &'a Catalog,
    folder: Option<&'a Path>,
    count: usize,
}

impl Writer<'_> {
    fn chain(&mut self, chain: &Chain) -> Result<Json> {
        self.count += chain.len();
        if self.count > MAX_PASSES {
            return Err(Error::Usage(too_many()));
        }
        let inputs = chain.slots().iter().flat_map(|slot| chain.connections(slot.id()));
        let read: HashSet<_> =
            inputs.filter_map(|(_, input)| if let Input::Pass(id) = input { Some(id) } else { None }).collect();
        let passes = chain.slots().iter().enumerate().map(|(index, slot)| {
            self.slot(chain, slot, read.contains(&slot.id())).map_err(|cause| slot.failed(index, cause))
        });
        Ok(Json::list(passes.collect::<Result<Vec<_>>>()?))
    }

    fn slot(&mut self, chain: &Chain, slot: &Slot, is_read: bool) -> Result<Json> {
        slot.check_mix()?;
        let reference = |input| match input {
            Input::Previous => "previous".into(),
            Input::Chain => "input".into(),
            Input::Pass(id) => Json::from(format!("pass{}", chain.position(id).unwrap_or(0) + 1).as_str()),
        };
        let (filter, own) = self.pass(slot.pass())?;
        let mut members = vec![("filter", filter), ("name", slot.name.as_str().into())];
        members.extend(is_read.then(|| ("id", reference(slot.id().into()))));
        members.extend(slot.bypass.then(|| ("bypass", Kind::Bool(true).into())));
        members.extend((slot.mix != 1.0).then(|| ("mix", Kind::Float(slot.mix).into())));
        let mut fields = Vec::new();
        for (field, input) in chain.connections(slot.id()) {
            match field {
                Some(field) => fields.push((field, reference(input))),
                None => members.extend((input != Input::Previous).then(|| ("input", reference(input)))),
            }
        }
        members.extend((!fields.is_empty()).then(|| ("inputs", Json::object(fields))));
        Ok(Json::object(members.into_iter().chain(own)))
    }

    /// The name of its filter, and the members that belong to the pass itself.
    fn pass(&mut self, pass: &dyn ChainPass) -> Result<(Json, Vec<(&'static str, Json)>)> {
        if let Some(nested) = pass.downcast_ref::<Chain>() {
            return Ok((CHAIN.into(), vec![("passes", self.chain(nested)?)]));
        }
        let mut members = vec![("values", values::write(pass.values())?)];
        if let Some(shader) = pass.downcast_ref::<Shader<Values>>() {
            members.extend(glsl::write_uniforms(shader)?);
            members.extend(glsl::write_source(shader.source(), &Source::new()));
            return Ok((GLSL.into(), members));
        }
        let name = self.catalog.name_of(pass).filter(|name| ![CHAIN, GLSL].contains(name));
        let name =
            name.ok_or_else(|| Error::Usage("its type is not in the catalog; add it with `Catalog::with`".into()))?;
        if let Some(path) = pass.file() {
            members.push(("file", file::name_from(self.folder, path)?.as_str().into()));
        }
        if let Some(source) = pass.glsl()
            && let Some(new) = self.catalog.make(name)
        {
            members.extend(glsl::write_source(source, new.glsl().unwrap_or(&Source::new())));
        }
        Ok((name.into(), members))
    }
}

struct Reader<'a> {
    catalog: &'a Catalog,
    folder: &'a Path,
    count: usize,
}

impl Reader<'_> {
    fn chain(&mut self, list: &Json) -> Result<Chain, Fault> {
        let passes = list.items("`passes`")?;
        self.count += passes.len();
        if self.count > MAX_PASSES {
            return Err(list.fault(too_many()));
        }
        let mut chain = Chain::new();
        let mut known = HashMap::from([("previous", Input::Previous), ("input", Input::Chain)]);
        let mut links = Vec::new();
        for json in passes {
            let members = Members::of(json, "a pass")?;
            let id = chain.push_boxed(self.pass(members)?);
            place(members, &mut chain[id])?;
            if let Some(json) = members.get("id")
                && known.insert(json.text("`id`")?, id.into()).is_some()
            {
                return Err(json.fault(format!("the `id` {json} is taken")));
            }
            links.extend(members.get("input").map(|from| (from, id, None)));
            links.extend(members.within("inputs")?.iter().map(|(field, from)| (from, id, Some(field.as_str()))));
        }
        connect(&mut chain, list, &known, &links).map(|()| chain)
    }

    fn pass(&mut self, members: Members) -> Result<Box<dyn ChainPass>, Fault> {
        let filter = members.require("filter")?;
        let only = |own: &[&str]| members.only(&[PLACE_KEYS, own].concat());
        let mut pass: Box<dyn ChainPass> = match filter.text("`filter`")? {
            CHAIN => return Ok(Box::new(self.chain(only(&["passes"])?.require("passes")?)?)),
            GLSL => {
                only(&["values", "glsl", "defines", "uniforms", "optional", "external"])?.require("glsl")?;
                Box::new(Shader::with_source(
                    glsl::read_uniforms(members)?,
                    glsl::read_source(members, &Source::new())?,
                ))
            }
            name => {
                let mut pass = self.catalog.make(name).ok_or_else(|| {
                    let known = one_of([CHAIN, GLSL].into_iter().chain(self.catalog.names()));
                    filter.fault(format!("`{name}` is not a filter of this program, which has {known}"))
                })?;
                only(if pass.glsl().is_some() { &["values", "file", "glsl", "defines"] } else { &["values", "file"] })?;
                if let Some(new) = pass.glsl() {
                    pass.replace_glsl(glsl::read_source(members, new)?);
                }
                pass
            }
        };
        if let Some(json) = members.get("file") {
            pass.open_file(&self.folder.join(json.text("`file`")?)).map_err(|error| json.fault(error))?;
        }
        members.get("values").map_or(Ok(()), |json| values::read(json, pass.values_mut())).map(|()| pass)
    }
}

fn place(members: Members, slot: &mut Slot) -> Result<(), Fault> {
    if let Some(json) = members.get("name") {
        json.text("`name`")?.clone_into(&mut slot.name);
    }
    if let Some(json) = members.get("bypass") {
        let Kind::Bool(flag) = json.kind else { return Err(json.is_not("`bypass`", "true or false")) };
        slot.bypass = flag;
    }
    let Some(json) = members.get("mix") else { return Ok(()) };
    slot.mix = match json.kind {
        Kind::Float(float) => float,
        Kind::Int(int) => int as f32,
        _ => return Err(json.is_not("`mix`", "a number")),
    };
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
