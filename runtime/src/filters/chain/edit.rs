//! Adding, finding, moving and removing passes.

use std::ops::{Index, IndexMut};

use super::{Chain, ChainPass, Key, Links, PassId, Slot, State, links::Link};
use crate::{Error, Result};

impl Chain {
    /// Adds a pass at the end. It reads the one before it.
    pub fn push<P: ChainPass>(&mut self, pass: P) -> Key<P> {
        self.insert(self.len(), pass)
    }

    /// Adds a pass before the one at `index`, or past the end, at the end.
    pub fn insert<P: ChainPass>(&mut self, index: usize, pass: P) -> Key<P> {
        Key::new(self.insert_boxed(index, Box::new(pass)))
    }

    /// [`push`](Self::push), for a pass from a [`Catalog`](super::Catalog) or another chain.
    pub fn push_boxed(&mut self, pass: Box<dyn ChainPass>) -> PassId {
        self.insert_boxed(self.len(), pass)
    }

    /// [`insert`](Self::insert), for a pass from a [`Catalog`](super::Catalog) or another chain.
    pub fn insert_boxed(&mut self, index: usize, pass: Box<dyn ChainPass>) -> PassId {
        let (index, is_last) = (index.min(self.len()), index >= self.len());
        self.slots.insert(index, Slot::new(pass));
        self.states.insert(index, State::default());
        self.links.insert(index, Links::default());
        if is_last {
            self.order.push(index);
        } else {
            self.renumber(|old| old + usize::from(old >= index));
            self.sort().expect("a new pass only lengthens a link");
        }
        self.slots[index].id()
    }

    /// Takes a pass out. Those that read it now read its input, as if it were bypassed.
    pub fn remove(&mut self, pass: impl Into<PassId>) -> Option<Box<dyn ChainPass>> {
        let index = self.position(pass)?;
        let input = self.links[index].main.source(index).map_or(Link::Chain, Link::Pass);
        let is_in_series = self.links[index].main == Link::Previous;
        for (reader, links) in self.links.iter_mut().enumerate() {
            for link in links.iter_mut().filter(|link| link.source(reader) == Some(index)) {
                if !(is_in_series && *link == Link::Previous) {
                    *link = input;
                }
            }
        }
        self.links.remove(index);
        self.states.remove(index);
        let removed = self.slots.remove(index);
        self.renumber(|old| old - usize::from(old > index));
        self.sort().expect("removing a pass only shortens links");
        Some(removed.into_pass())
    }

    /// Moves a pass so that it has this index, or past the end, the last. Connections to a certain pass stay.
    ///
    /// If that makes a cycle, the error names its passes, and nothing is changed.
    pub fn move_to(&mut self, pass: impl Into<PassId>, index: usize) -> Result<()> {
        let from = self.index_of(pass.into())?;
        let to = index.min(self.len() - 1);
        self.shift(from, to);
        self.sort().inspect_err(|_| self.shift(to, from))
    }

    /// How many passes there are. A nested chain is one.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there is no pass.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The index of a pass, if it is in this chain.
    pub fn position(&self, pass: impl Into<PassId>) -> Option<usize> {
        let id = pass.into();
        self.slots.iter().position(|slot| slot.id() == id)
    }

    /// All passes in order, without their types.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// [`slots`](Self::slots), to change.
    pub fn slots_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Slot> + DoubleEndedIterator {
        self.slots.iter_mut()
    }

    /// The pass, if it is in this chain.
    pub fn get<P: ChainPass>(&self, key: Key<P>) -> Option<&P> {
        self.slots[self.position(key)?].pass().downcast_ref()
    }

    /// [`get`](Self::get), to change.
    pub fn get_mut<P: ChainPass>(&mut self, key: Key<P>) -> Option<&mut P> {
        let index = self.position(key)?;
        self.slots[index].pass_mut().downcast_mut()
    }

    /// The key of the first pass that is a `P`: how to get at the passes of a preset with their types.
    pub fn find<P: ChainPass>(&self) -> Option<Key<P>> {
        self.slots.iter().find_map(Slot::key)
    }

    pub(super) fn index_of(&self, id: PassId) -> Result<usize> {
        self.position(id).ok_or_else(|| Error::Usage(MISSING.into()))
    }

    fn shift(&mut self, from: usize, to: usize) {
        fn shift<T>(items: &mut Vec<T>, from: usize, to: usize) {
            let item = items.remove(from);
            items.insert(to, item);
        }
        shift(&mut self.slots, from, to);
        shift(&mut self.links, from, to);
        shift(&mut self.states, from, to);
        self.renumber(|old| {
            let without = old - usize::from(old > from);
            if old == from { to } else { without + usize::from(without >= to) }
        });
    }

    fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        for link in self.links.iter_mut().flat_map(Links::iter_mut) {
            if let Link::Pass(index) = link {
                *index = new(*index);
            }
        }
    }
}

pub(super) const MISSING: &str = "the pass is not in this chain: it was removed, or belongs to another";

/// Panics if the pass is not in this chain; [`Chain::get`] does not.
impl<P: ChainPass> Index<Key<P>> for Chain {
    type Output = P;

    #[track_caller]
    fn index(&self, key: Key<P>) -> &P {
        self.get(key).expect(MISSING)
    }
}

impl<P: ChainPass> IndexMut<Key<P>> for Chain {
    #[track_caller]
    fn index_mut(&mut self, key: Key<P>) -> &mut P {
        self.get_mut(key).expect(MISSING)
    }
}

/// Panics if the pass is not in this chain; [`Chain::position`] tells.
impl Index<PassId> for Chain {
    type Output = Slot;

    #[track_caller]
    fn index(&self, id: PassId) -> &Slot {
        &self.slots[self.position(id).expect(MISSING)]
    }
}

impl IndexMut<PassId> for Chain {
    #[track_caller]
    fn index_mut(&mut self, id: PassId) -> &mut Slot {
        let index = self.position(id).expect(MISSING);
        &mut self.slots[index]
    }
}
