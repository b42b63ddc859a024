//! Walks the queued fields beside their plan.

use super::{Destination, Shader, plan::Node, sink::Sink};
use crate::{
    error::{Error, Result},
    gpu::{Context, Gpu, Program, Upload},
    resource::AnySampler,
    uniform::{
        FieldMask, FieldVisitor, Key, Numeric, SharedBytes, Type, Uniform, Uniforms, Visitor, validate::validate,
    },
};

impl<U: Uniforms> Shader<U> {
    /// Checks the `range` and `check` of the queued fields, which must come before any of them is sent.
    #[inline(always)]
    pub(super) fn check_rules(&self) -> Result<()> {
        if const { U::SCHEMA.treats_color() } {
            self.check_meanings()?;
        }
        let ruled = self.queue.intersection(self.links.selected().plan.rules);
        if ruled == FieldMask::EMPTY { Ok(()) } else { self.validate(ruled) }
    }

    #[inline(never)]
    fn validate(&self, ruled: FieldMask) -> Result<()> {
        validate(&self.values, ruled).map_err(|(field, reason)| Error::Value { field, reason })
    }

    /// Brings the selected program, which is in use, up to date.
    ///
    /// With `steady`, nothing has used that context since this last succeeded, so the program holds this shader's values
    /// and its bindings stand. Inlined, that leaves a few instructions for each scalar, vector or matrix.
    #[inline(always)]
    pub(super) fn send(&mut self, context: &mut Context, destination: Destination, steady: Option<&Gpu>) -> Result<()> {
        let link = self.links.selected();
        let (plan, rebind) = (&link.plan, steady.is_none());
        let Context { backend, owner, programs, stats, scratch } = context;
        let Program { writer, slots, blocks, .. } = &mut programs.all[link.program];
        // Another's values are overwritten, so until all is sent the program holds nobody's, even if this unwinds.
        let holds_ours = !rebind || writer.take() == Some(self.stamp);
        let bindings = if rebind { plan.bindings } else { plan.blocks };
        let wanted = if holds_ours { self.queue.union(bindings) } else { FieldMask::ALL };
        let sink = &mut Sink {
            backend: &mut **backend,
            owner,
            slots,
            blocks,
            stats,
            scratch,
            destination,
            rebind,
            error: None,
        };
        // Said once, so that no field's index needs a check.
        assert!(plan.fields.len() >= U::SCHEMA.fields.len());
        self.values.visit_fields(&mut Members { nodes: &plan.fields, wanted, sink, steady });
        if !holds_ours {
            plan.unfed.iter().for_each(|node| sink.restore_initializer(node));
        }
        if let Some(error) = sink.error.take() {
            return Err(*error);
        }

        self.stamp.1 += u64::from(self.queue != FieldMask::EMPTY);
        (*writer, self.queue) = (Some(self.stamp), FieldMask::EMPTY);
        Ok(())
    }
}

/// A struct's nodes.
struct Members<'a, 's> {
    nodes: &'a [Node],
    wanted: FieldMask,
    sink: &'a mut Sink<'s>,
    steady: Option<&'a Gpu>,
}

impl FieldVisitor for Members<'_, '_> {
    #[inline(always)]
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        if self.wanted.contains(index)
            && let Some(node) = self.nodes.get(index)
        {
            let numeric = const { if let Type::Numeric(numeric) = T::TYPE { Some(numeric) } else { None } };
            value.visit(&mut At { node, numeric, sink: self.sink, steady: self.steady });
        }
    }
}

/// One value's node.
struct At<'a, 's> {
    node: &'a Node,
    /// Its type, if that is a number and is known at compile time.
    numeric: Option<Numeric>,
    sink: &'a mut Sink<'s>,
    steady: Option<&'a Gpu>,
}

impl Visitor for At<'_, '_> {
    #[inline(always)]
    fn numbers(&mut self, words: &[u32]) {
        let uniform = match *self.node {
            Node::Value(uniform, count) if count == words.len() => uniform,
            Node::Inactive => return,
            _ => return self.sink.misshapen(),
        };
        let (Some(gpu), Some(numeric)) = (self.steady, self.numeric.filter(|numeric| numeric.words() == words.len()))
        else {
            return self.sink.value(uniform, words);
        };
        let slot = &mut self.sink.slots[uniform];
        if slot.hash.replace(words) {
            self.sink.stats.count_upload(size_of_val(words));
            Upload { backend: self.sink.backend, uniform, slot, numeric, words }.send(gpu);
        } else {
            self.sink.stats.skips += 1;
        }
    }

    #[inline(always)]
    fn keyed<T: Uniform>(&mut self, key: Key, value: impl FnOnce() -> T) {
        match *self.node {
            Node::Value(uniform, _) if self.sink.slots[uniform].hash.key == key => self.sink.stats.skips += 1,
            Node::Value(uniform, _) => {
                value().visit(self);
                self.sink.slots[uniform].hash.key = key;
            }
            Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    #[inline(always)]
    fn elements<T: Uniform>(&mut self, items: &[T]) {
        send_elements(self.node, items, self.sink);
    }

    #[inline(always)]
    fn structure(&mut self, value: &impl Uniforms) {
        let Self { sink, steady, .. } = self;
        match self.node {
            Node::Group(nodes, _) => {
                value.visit_fields(&mut Members { nodes, wanted: FieldMask::ALL, sink, steady: *steady })
            }
            Node::Inactive => {}
            _ => sink.misshapen(),
        }
    }

    #[inline(always)]
    fn sampler(&mut self, sampler: &AnySampler) {
        match self.node {
            Node::Sampler(node) if self.steady.is_some() && self.sink.holds(node, sampler) => {}
            Node::Sampler(node) => self.sink.sampler(node, sampler),
            Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    #[inline(always)]
    fn block(&mut self, bytes: &SharedBytes) {
        match self.node {
            Node::Block(node) => self.sink.block(node, bytes),
            Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    #[inline(always)]
    fn absent(&mut self) {
        self.sink.reset(self.node, true);
    }
}

/// Never steady, since the elements of an array of samplers share a slot.
fn send_elements<T: Uniform>(node: &Node, items: &[T], sink: &mut Sink) {
    match node {
        Node::Array(array) if sink.fits(items.len(), &array.capacity) => {
            let items = &items[..items.len().min(array.length)];
            match T::as_words(items) {
                Some(words) if words.len() == array.length * array.element.words() => sink.array(array, words),
                _ => sink.gathered_array(array, items),
            }
        }
        Node::Group(nodes, capacity) if sink.fits(items.len(), capacity) => {
            items
                .iter()
                .zip(nodes)
                .for_each(|(item, node)| item.visit(&mut At { node, numeric: None, sink, steady: None }));
            nodes.iter().skip(items.len()).for_each(|node| sink.reset(node, false));
        }
        Node::Array(_) | Node::Group(..) | Node::Inactive => {}
        _ => sink.misshapen(),
    }
}
