//! Walks the queued fields beside their plan.

use uniform_glsl::Output;

use super::{Shader, plan::Node, sink::Sink};
use crate::{
    Error, Result, Target, Uniforms,
    backend::{Context, Program},
    uniform::{AnySampler, FieldVisitor, Key, Queue, Sampled, SharedBytes, Uniform, Visitor, validate::validate},
};

/// What the values are sent for.
#[derive(Clone, Copy)]
pub(super) enum Destination<'a> {
    /// Our full-screen draw.
    Target(&'a Target),
    /// The host's draw, which comes at once.
    Host,
    /// The host's work, before which it may still change its target.
    Unknown,
    /// Our dispatch.
    Compute,
}

impl Destination<'_> {
    pub fn check(self, program: &Program, name: &str) -> Result<()> {
        Err(Error::Usage(match (self, program.is_compute, &program.linked.attribute) {
            (Self::Target(_), true, _) => format!("`{name}` is a compute shader; use `dispatch`"),
            (Self::Compute, false, _) => format!("`{name}` is not a compute shader; use `draw`"),
            (Self::Target(_), _, Some(attribute)) => {
                format!(
                    "`{name}` reads the vertex attribute `{attribute}`, and `draw` has no mesh; use `bound` or `bind`"
                )
            }
            _ => return Ok(()),
        }))
    }
}

/// The outputs of `target` that the program writes, as a bit set.
pub(super) fn written_outputs(program: &Program, target: &Target) -> Result<u32> {
    let Some(outputs) = &program.outputs else { return Ok(u32::MAX) };
    let later = (1..).map_while(|index| Some(target.output(index)?.format()));
    let formats = std::iter::once(target.format()).chain(later).filter(|format| !format.is_depth());
    let mut indices = 0;
    for (index, (format, output)) in formats.zip(outputs).enumerate() {
        let Some(Output { name: variable, ty, place, .. }) = output else { continue };
        indices |= 1 << index;
        let written = match ty.as_bytes().first() {
            Some(b'i') => Sampled::Int,
            Some(b'u') => Sampled::Uint,
            _ => Sampled::Float,
        };
        if written != format.sampled() {
            return Err(Error::Usage(format!("{place}: `out {ty} {variable}` cannot be written to {format:?}")));
        }
    }
    Ok(indices)
}

impl<U: Uniforms> Shader<U> {
    /// Checks the `range` and `check` of these fields, which must come before any of them is sent.
    #[inline(always)]
    pub(super) fn check_rules(&self, fields: Queue) -> Result<()> {
        let ruled = fields.intersection(self.links.selected().plan.rules);
        if ruled == Queue::EMPTY { Ok(()) } else { self.validate(ruled) }
    }

    #[inline(never)]
    fn validate(&self, ruled: Queue) -> Result<()> {
        validate(&self.values, ruled).map_err(|(field, reason)| Error::Value { field, reason })
    }

    /// Brings the selected program, which is in use, up to date. Unless `rebind`, the bindings of the last call stand.
    #[inline(always)]
    pub(super) fn send(&mut self, context: &mut Context, destination: Destination, rebind: bool) -> Result<()> {
        let link = self.links.selected();
        let plan = &link.plan;
        let Context { backend, owner, programs, stats, scratch } = context;
        let Program { writer, slots, blocks, .. } = &mut programs.all[link.program];
        // Until all is sent the program holds nobody's values, even if this unwinds.
        let holds_ours = writer.take() == Some(self.stamp);
        let bindings = if rebind { plan.bindings } else { plan.blocks };
        let wanted = if holds_ours { self.queue.union(bindings) } else { Queue::ALL };
        let mut sink =
            Sink { backend: &mut **backend, owner, slots, blocks, stats, scratch, destination, rebind, error: None };
        self.values.visit_fields(&mut Members { nodes: &plan.fields, wanted, sink: &mut sink });
        if !holds_ours {
            plan.unfed.iter().for_each(|node| sink.restore_initializer(node));
        }
        if let Some(error) = sink.error {
            return Err(*error);
        }

        self.stamp.1 += u64::from(self.queue != Queue::EMPTY);
        (*writer, self.queue) = (Some(self.stamp), Queue::EMPTY);
        Ok(())
    }
}

struct Members<'a, 's> {
    nodes: &'a [Node],
    wanted: Queue,
    sink: &'a mut Sink<'s>,
}

impl FieldVisitor for Members<'_, '_> {
    #[inline(always)]
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        if self.wanted.contains(index)
            && let Some(node) = self.nodes.get(index)
        {
            value.visit(&mut At { node, sink: self.sink });
        }
    }
}

/// One value's node.
struct At<'a, 's> {
    node: &'a Node,
    sink: &'a mut Sink<'s>,
}

impl Visitor for At<'_, '_> {
    #[inline(always)]
    fn numbers(&mut self, words: &[u32]) {
        match *self.node {
            Node::Value(uniform, count) if count == words.len() => self.sink.value(uniform, words),
            Node::Inactive => {}
            _ => self.sink.misshapen(),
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

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        match self.node {
            Node::Array(array) if self.sink.fits(items.len(), &array.capacity) => {
                let items = &items[..items.len().min(array.length)];
                match T::as_words(items) {
                    Some(words) if words.len() == array.length * array.element.words() => self.sink.array(array, words),
                    _ => self.sink.gathered_array(array, items),
                }
            }
            Node::Group(nodes, capacity) if self.sink.fits(items.len(), capacity) => {
                items.iter().zip(nodes).for_each(|(item, node)| item.visit(&mut At { node, sink: self.sink }));
                nodes.iter().skip(items.len()).for_each(|node| self.sink.reset(node, false));
            }
            Node::Array(_) | Node::Group(..) | Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    #[inline]
    fn structure(&mut self, value: &impl Uniforms) {
        match self.node {
            Node::Group(nodes, _) => value.visit_fields(&mut Members { nodes, wanted: Queue::ALL, sink: self.sink }),
            Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    fn sampler(&mut self, sampler: &AnySampler) {
        match self.node {
            Node::Sampler(node) => self.sink.sampler(node, sampler),
            Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    #[inline]
    fn block(&mut self, bytes: &SharedBytes) {
        match self.node {
            Node::Block(node) => self.sink.block(node, bytes),
            Node::Inactive => {}
            _ => self.sink.misshapen(),
        }
    }

    fn absent(&mut self) {
        self.sink.reset(self.node, true);
    }
}
