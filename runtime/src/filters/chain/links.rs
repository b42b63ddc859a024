//! Which results a pass reads, and the order that follows from that.

use std::{collections::HashMap, iter::once};

use uniform_glsl::shown;

use super::{Chain, ChainPass, Key, PassId, Slot, edit::MISSING};
use crate::{Error, Result, Sampler2D, Uniform};

/// Where a pass gets a picture from. A [`Key`] or a [`PassId`] converts into one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Input {
    /// Whichever pass is before it in the list; for the first, the chain's input.
    #[default]
    Previous,
    /// The chain's input.
    Chain,
    /// This pass, wherever it is in the list.
    Pass(PassId),
}

impl From<PassId> for Input {
    fn from(id: PassId) -> Self {
        Self::Pass(id)
    }
}

impl<P> From<Key<P>> for Input {
    fn from(key: Key<P>) -> Self {
        Self::Pass(key.id())
    }
}

/// An [`Input`], by index.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Link {
    #[default]
    Previous,
    Chain,
    Pass(usize),
}

impl Link {
    /// The pass that it leads to from the one at `reader`. `None` is the chain's input.
    pub fn source(self, reader: usize) -> Option<usize> {
        match self {
            Self::Previous => reader.checked_sub(1),
            Self::Chain => None,
            Self::Pass(index) => Some(index),
        }
    }
}

#[derive(Clone, Default, Hash)]
pub(super) struct Links {
    pub main: Link,
    /// By the name of the field that each fills.
    pub fields: Vec<(String, Link)>,
}

impl Links {
    /// The main one, and then the others.
    pub fn get(&self, index: usize) -> Option<Link> {
        index.checked_sub(1).map_or(Some(self.main), |index| Some(self.fields.get(index)?.1))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Link> {
        once(&mut self.main).chain(self.fields.iter_mut().map(|(_, link)| link))
    }
}

impl Chain {
    /// Makes `from` the input of the pass `to`: what it filters, what `mix` shows it over, and what `bypass` passes on.
    ///
    /// If that makes a cycle, the error names its passes, and nothing is changed.
    pub fn connect(&mut self, from: impl Into<Input>, to: impl Into<PassId>) -> Result<()> {
        self.connect_all([(from.into(), to.into(), None)])
    }

    /// Makes `from` a further input of the pass `to`, which gets it in the `sampler2D` field of this name.
    ///
    /// A cycle, or a name that is not such a field, is an error, and nothing is changed.
    pub fn connect_field(&mut self, from: impl Into<Input>, to: impl Into<PassId>, field: &str) -> Result<()> {
        self.connect_all([(from.into(), to.into(), Some(field))])
    }

    /// Makes all these connections or none: from where, to which pass, and unless it is the main input, to which
    /// field. Only the graph at the end must be without a cycle.
    pub fn connect_all<'a>(&mut self, all: impl IntoIterator<Item = (Input, PassId, Option<&'a str>)>) -> Result<()> {
        let before = self.links.clone();
        let linked = self.link_all(all);
        linked.and_then(|()| self.sort()).inspect_err(|_| self.links = before)
    }

    /// Undoes [`connect_field`](Self::connect_field), so that the field's own texture counts again.
    pub fn disconnect_field(&mut self, pass: impl Into<PassId>, field: &str) {
        if let Some(index) = self.position(pass) {
            self.links[index].fields.retain(|(known, _)| known != field);
        }
    }

    /// What a pass reads: first its main input, with no name, and then each field that is connected.
    pub fn connections(&self, pass: impl Into<PassId>) -> impl Iterator<Item = (Option<&str>, Input)> {
        let links = self.position(pass).into_iter().map(|index| &self.links[index]);
        let named = links.flat_map(|Links { main, fields }| {
            once((None, main)).chain(fields.iter().map(|(field, link)| (Some(field.as_str()), link)))
        });
        named.map(|(field, link)| match *link {
            Link::Previous => (field, Input::Previous),
            Link::Chain => (field, Input::Chain),
            Link::Pass(index) => (field, Input::Pass(self.slots[index].id())),
        })
    }

    /// Its cost grows with the number of connections, however many of them go to one pass.
    fn link_all<'a>(&mut self, all: impl IntoIterator<Item = (Input, PassId, Option<&'a str>)>) -> Result<()> {
        let indices: HashMap<PassId, usize> = self.slots.iter().map(Slot::id).zip(0..).collect();
        let index_of = |id| indices.get(&id).copied().ok_or_else(|| Error::Usage(MISSING.into()));
        let mut main_fields = HashMap::new();
        for (from, to, field) in all {
            let link = match from {
                Input::Previous => Link::Previous,
                Input::Chain => Link::Chain,
                Input::Pass(id) => Link::Pass(index_of(id)?),
            };
            let index = index_of(to)?;
            let (slot, links) = (&self.slots[index], &mut self.links[index]);
            let main_field = main_fields.entry(index).or_insert_with(|| slot.pass().input_field().map(str::to_owned));
            match field.filter(|&field| main_field.as_deref() != Some(field)) {
                None => links.main = link,
                Some(field) => {
                    check_field(slot.pass(), field).map_err(|cause| slot.failed(index, cause))?;
                    links.fields.push((field.to_owned(), link));
                }
            }
        }
        for &index in main_fields.keys() {
            // The sort is stable and `dedup` keeps the first, so a field's newest link is put first.
            let fields = &mut self.links[index].fields;
            fields.reverse();
            fields.sort_by(|(one, _), (other, _)| one.cmp(other));
            fields.dedup_by(|(one, _), (other, _)| one == other);
        }
        Ok(())
    }

    /// Renews the order, depth first, so that few results wait at a time. After an error it is as it was.
    pub(super) fn sort(&mut self) -> Result<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum Mark {
            New,
            OnPath,
            Sorted,
        }
        let (mut marks, mut order) = (vec![Mark::New; self.len()], Vec::with_capacity(self.len()));
        // Each pass on the way down, with how many of its links were followed.
        let mut path = Vec::new();
        for start in (0..self.len()).rev() {
            path.extend((marks[start] == Mark::New).then_some((start, 0)));
            while let Some((index, followed)) = path.pop() {
                let Some(link) = self.links[index].get(followed) else {
                    marks[index] = Mark::Sorted;
                    order.push(index);
                    continue;
                };
                marks[index] = Mark::OnPath;
                path.push((index, followed + 1));
                match link.source(index).map(|source| (source, marks[source])) {
                    Some((source, Mark::New)) => path.push((source, 0)),
                    Some((source, Mark::OnPath)) => {
                        let cycle = path.iter().map(|&(index, _)| index).skip_while(|&index| index != source);
                        return Err(self.cycle(source, cycle.skip(1).chain([source])));
                    }
                    _ => {}
                }
            }
        }
        self.order = order;
        Ok(())
    }

    fn cycle(&self, first: usize, rest: impl Iterator<Item = usize>) -> Error {
        let label = |index: usize| self.slots[index].label(index);
        let rest = rest.map(label).collect::<Vec<_>>().join(", which reads ");
        Error::Usage(format!("the passes would form a cycle: {} reads {rest}", label(first)))
    }
}

fn check_field(pass: &dyn ChainPass, field: &str) -> Result<()> {
    pass.values().get_by_name(field)?;
    if pass.values().type_by_name(field) == Some(Sampler2D::TYPE) {
        return Ok(());
    }
    let reason = "is not a `sampler2D`, so no pass can be connected to it".into();
    Err(Error::Value { field: format!("`{}`", shown(field)), reason })
}
