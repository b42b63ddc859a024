//! The public methods that add, find, move, connect and remove passes. The graph does the work.

use std::ops::{Index, IndexMut};

use super::{
    Chain,
    graph::{Input, NOT_IN_CHAIN},
    pass::ChainPass,
    slot::{PassId, PassKey, PassSlot},
};
use crate::error::{Error, Result};

impl Chain {
    /// Adds a pass at the end. It reads the one before it.
    pub fn push<P: ChainPass>(&mut self, pass: P) -> PassKey<P> {
        self.insert(self.len(), pass)
    }

    /// Adds a pass before the one at `index`, or past the end, at the end.
    pub fn insert<P: ChainPass>(&mut self, index: usize, pass: P) -> PassKey<P> {
        PassKey::new(self.insert_boxed(index, Box::new(pass)))
    }

    /// [`push`](Self::push), for a pass from a [`Catalog`](super::Catalog) or another chain.
    pub fn push_boxed(&mut self, pass: Box<dyn ChainPass>) -> PassId {
        self.insert_boxed(self.len(), pass)
    }

    /// [`insert`](Self::insert), for a pass from a [`Catalog`](super::Catalog) or another chain.
    pub fn insert_boxed(&mut self, index: usize, pass: Box<dyn ChainPass>) -> PassId {
        let slot = PassSlot::new(pass);
        let id = slot.id();
        self.graph.insert(index, slot);
        id
    }

    /// Takes a pass out. The passes that read it now read its input, as if it were bypassed.
    pub fn remove(&mut self, pass: impl Into<PassId>) -> Option<Box<dyn ChainPass>> {
        let removed = self.graph.remove(self.position(pass)?);
        self.cache.remove(removed.id());
        Some(removed.into_pass())
    }

    /// Moves a pass so that it has this index, or past the end, the last. Connections to a certain pass stay.
    ///
    /// If that makes a cycle, the error names its passes, and nothing is changed.
    pub fn move_to(&mut self, pass: impl Into<PassId>, index: usize) -> Result<()> {
        let from = self.position(pass).ok_or_else(|| Error::Usage(NOT_IN_CHAIN.into()))?;
        self.graph.move_pass(from, index.min(self.len() - 1))
    }

    /// How many passes there are. A nested chain is one.
    pub fn len(&self) -> usize {
        self.slots().len()
    }

    /// Whether there is no pass.
    pub fn is_empty(&self) -> bool {
        self.slots().is_empty()
    }

    /// The index of a pass, if it is in this chain.
    pub fn position(&self, pass: impl Into<PassId>) -> Option<usize> {
        self.graph.position(pass.into())
    }

    /// All passes in order, without their types.
    pub fn slots(&self) -> &[PassSlot] {
        self.graph.slots()
    }

    /// [`slots`](Self::slots), to change.
    pub fn slots_mut(&mut self) -> impl ExactSizeIterator<Item = &mut PassSlot> + DoubleEndedIterator {
        self.graph.slots_mut().iter_mut()
    }

    /// The pass, if it is in this chain.
    pub fn get<P: ChainPass>(&self, key: PassKey<P>) -> Option<&P> {
        self.slots()[self.position(key)?].pass().downcast_ref()
    }

    /// [`get`](Self::get), to change.
    pub fn get_mut<P: ChainPass>(&mut self, key: PassKey<P>) -> Option<&mut P> {
        let index = self.position(key)?;
        self.graph.slots_mut()[index].pass_mut().downcast_mut()
    }

    /// The key of the first pass that is a `P`: how to get at the passes of a preset with their types.
    pub fn find<P: ChainPass>(&self) -> Option<PassKey<P>> {
        self.slots().iter().find_map(PassSlot::key)
    }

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
        self.graph.connect(all)
    }

    /// Undoes [`connect_field`](Self::connect_field), so that the field's own texture counts again.
    pub fn disconnect_field(&mut self, pass: impl Into<PassId>, field: &str) {
        if let Some(index) = self.position(pass) {
            self.graph.disconnect_field(index, field);
        }
    }

    /// What a pass reads: first its main input, with no name, and then each field that is connected.
    pub fn connections(&self, pass: impl Into<PassId>) -> impl Iterator<Item = (Option<&str>, Input)> {
        self.position(pass).into_iter().flat_map(|index| {
            let fields = std::iter::once(None).chain(self.graph.connected_fields(index).map(Some));
            fields.zip(self.graph.inputs(index))
        })
    }

    /// Makes the result of this pass the chain's, to look at it. `None`, or a pass that is not in the chain, is the last.
    pub fn set_output(&mut self, pass: Option<PassId>) {
        self.graph.set_output(pass);
    }

    /// The pass that [`set_output`](Self::set_output) chose, if it is in the chain.
    pub fn output(&self) -> Option<PassId> {
        self.graph.chosen_output().map(|index| self.slots()[index].id())
    }
}

/// Panics if the pass is not in this chain; [`Chain::get`] does not.
impl<P: ChainPass> Index<PassKey<P>> for Chain {
    type Output = P;

    #[track_caller]
    fn index(&self, key: PassKey<P>) -> &P {
        self.get(key).expect(NOT_IN_CHAIN)
    }
}

impl<P: ChainPass> IndexMut<PassKey<P>> for Chain {
    #[track_caller]
    fn index_mut(&mut self, key: PassKey<P>) -> &mut P {
        self.get_mut(key).expect(NOT_IN_CHAIN)
    }
}

/// Panics if the pass is not in this chain; [`Chain::position`] tells.
impl Index<PassId> for Chain {
    type Output = PassSlot;

    #[track_caller]
    fn index(&self, id: PassId) -> &PassSlot {
        &self.slots()[self.position(id).expect(NOT_IN_CHAIN)]
    }
}

impl IndexMut<PassId> for Chain {
    #[track_caller]
    fn index_mut(&mut self, id: PassId) -> &mut PassSlot {
        let index = self.position(id).expect(NOT_IN_CHAIN);
        &mut self.graph.slots_mut()[index]
    }
}
