//! Compares a value with what its program holds, and uploads or binds it.

use std::sync::{Arc, atomic::Ordering};

use super::{
    Destination, block_sync,
    plan::{ArrayNode, BlockNode, Capacity, Node, SamplerNode},
};
use crate::{
    Error, Stats, Uniforms,
    backend::{Backend, BlockSlot, Context, Slot, piece_length},
    uniform::{AnySampler, Owner, Sampled, SharedBytes, Uniform, Visitor, update_copy},
};

/// Copies one element of an array into its room.
pub(super) struct Gather<'a>(pub &'a mut [u32]);

impl Visitor for Gather<'_> {
    #[inline]
    fn numbers(&mut self, words: &[u32]) {
        self.0.iter_mut().zip(words).for_each(|(room, word)| *room = *word);
    }

    fn elements<T: Uniform>(&mut self, _: &[T]) {}

    fn structure(&mut self, _: &impl Uniforms) {}
}

/// The program's side. It keeps the first error and goes on, so that the visit needs no way to stop.
pub(super) struct Sink<'a> {
    pub backend: &'a mut dyn Backend,
    pub owner: &'a Arc<Owner>,
    pub slots: &'a mut [Slot],
    pub blocks: &'a mut [BlockSlot],
    pub stats: &'a mut Stats,
    pub scratch: &'a mut Vec<u32>,
    pub destination: Destination<'a>,
    pub rebind: bool,
    pub error: Option<Box<Error>>,
}

impl Sink<'_> {
    #[inline(always)]
    pub fn value(&mut self, uniform: usize, words: &[u32]) {
        if self.slots[uniform].hash.update(words) {
            self.stats.count_upload(size_of_val(words));
            self.backend.upload(uniform, 0, words);
        } else {
            self.stats.skips += 1;
        }
    }

    pub fn array(&mut self, array: &ArrayNode, words: &[u32]) {
        let sent = &mut self.slots[array.uniform].sent;
        let Some(changed) = update_copy(sent, words) else { return self.stats.skips += 1 };
        let (width, piece) = (array.element.words(), piece_length(array.element));
        let first = changed.start / width / piece * piece;
        let span = &words[first * width..changed.end.next_multiple_of(width)];
        self.stats.count_upload(size_of_val(span));
        self.backend.upload(array.uniform, first, span);
    }

    /// Sends an array that is zero but for what `fill` writes.
    pub fn gathered_array(&mut self, array: &ArrayNode, fill: impl FnOnce(&mut [u32])) {
        let mut words = std::mem::take(self.scratch);
        words.clear();
        words.resize(array.length * array.element.words(), 0);
        fill(&mut words);
        self.array(array, &words);
        *self.scratch = words;
    }

    pub fn sampler(&mut self, node: &SamplerNode, sampler: &AnySampler) {
        let Some(image) = &sampler.image else {
            return match node.optional {
                true => self.bind_texture(node, None),
                false => self.refuse(&node.label, "is unset; give it a texture, or mark the field `optional`"),
            };
        };
        let Some(id) = image.handle.id_in(self.owner) else { return self.refuse(&node.label, Context::FOREIGN) };
        let readable =
            if node.ty.1 == Sampled::Shadow { image.format.is_depth() } else { node.ty.1 == image.format.sampled() };
        let is_drawn_to = match self.destination {
            Destination::Target(target) => target.holds(image),
            Destination::Host => self.backend.host_draws_to(id),
            Destination::Unknown | Destination::Compute => false,
        };
        if !readable || image.dimension != node.ty.0 {
            self.refuse(&node.label, &format!("is a `{}`, which cannot read {:?}", node.ty.glsl(), image.format));
        } else if is_drawn_to {
            self.refuse(&node.label, "samples the target that is being drawn to; draw to another target");
        } else {
            self.bind_texture(node, Some((id, sampler.sampling)));
        }
    }

    fn bind_texture(&mut self, node: &SamplerNode, texture: Option<(usize, crate::Sampling)>) {
        if let Err(error) = self.backend.bind_texture(node.uniform, node.element, texture) {
            self.refuse(&node.label, &format!("cannot be bound: {error}"));
        }
    }

    #[inline]
    pub fn block(&mut self, node: &BlockNode, bytes: &SharedBytes) {
        let slot = &mut self.blocks[node.index];
        if slot.version != bytes.version.load(Ordering::Acquire) {
            match block_sync::sync(bytes, node, self.backend, self.owner, self.stats) {
                Ok(synced) => *slot = synced,
                Err(error) => return self.fail(error),
            }
        } else if !self.rebind {
            return;
        }
        self.backend.bind_buffer(node.index, slot.buffer, 0, slot.size);
    }

    /// Gives everything under `node` its initializer if `initial` and it has one, and else zero or no texture.
    pub fn reset(&mut self, node: &Node, initial: bool) {
        let fill =
            |words: &mut [u32], initializer: &[u32]| Gather(words).numbers(if initial { initializer } else { &[] });
        match node {
            Node::Inactive => {}
            &Node::Value(uniform, count) => {
                let words = &mut [0; 16][..count];
                fill(words, &self.slots[uniform].initial);
                self.value(uniform, words);
            }
            Node::Array(array) => {
                let initializer = std::mem::take(&mut self.slots[array.uniform].initial);
                self.gathered_array(array, |words| fill(words, &initializer));
                self.slots[array.uniform].initial = initializer;
            }
            Node::Sampler(sampler) => self.bind_texture(sampler, None),
            Node::Block(block) => self.refuse(&block.label, "is missing, but the shader reads that block"),
            Node::Group(nodes, _) => nodes.iter().for_each(|node| self.reset(node, initial)),
        }
    }

    pub fn restore_initializer(&mut self, node: &Node) {
        let overwritten = match node {
            &Node::Value(uniform, _) => self.slots[uniform].hash.was_uploaded(),
            Node::Array(array) => !self.slots[array.uniform].sent.is_empty(),
            _ => false,
        };
        if overwritten {
            self.reset(node, true);
        }
    }

    #[inline]
    pub fn fits(&mut self, count: usize, capacity: &Option<Box<Capacity>>) -> bool {
        let exceeded = capacity.as_ref().filter(|capacity| count > capacity.length);
        if let Some(capacity) = exceeded {
            self.refuse(&capacity.label, &format!("has {count} elements, but its GLSL array has {}", capacity.length));
        }
        exceeded.is_none()
    }

    #[cold]
    pub fn misshapen(&mut self) {
        self.fail(Error::Usage("a hand-written `Uniform::visit` shows a value that is not of its `TYPE`".into()));
    }

    #[cold]
    fn refuse(&mut self, label: &str, reason: &str) {
        self.fail(Error::Value { field: label.to_owned(), reason: reason.to_owned() });
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(Box::new(error));
    }
}
