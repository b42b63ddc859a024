//! Compares a value with what its program holds, and uploads or binds it.

use std::sync::{Arc, atomic::Ordering};

use super::{
    Destination, block_sync,
    plan::{ArrayNode, BlockNode, Capacity, Node, SamplerNode},
};
use crate::{
    backend::{Backend, piece_length},
    error::Error,
    gpu::{BlockSlot, Context, Slot, Stats},
    resource::{AnySampler, Owner, Sampled},
    uniform::{SharedBytes, Uniform, UnpaddedWriter, update_copy},
};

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
        let Slot { sent, keys, .. } = &mut self.slots[array.uniform];
        keys.clear();
        let Some(changed) = update_copy(sent, words) else { return self.stats.skips += 1 };
        let (width, piece) = (array.element.words(), piece_length(array.element));
        let first = changed.start / width / piece * piece;
        let span = &words[first * width..changed.end.next_multiple_of(width)];
        self.stats.count_upload(size_of_val(span));
        self.backend.upload(array.uniform, first, span);
    }

    /// Sends an array whose elements are not stored as their words, with zeros after them.
    pub fn gathered_array<T: Uniform>(&mut self, array: &ArrayNode, items: &[T]) {
        let Slot { sent, keys, .. } = &mut self.slots[array.uniform];
        // Both are taken, so that a panic below cannot leave keys of words that were never sent.
        let (mut words, mut keys) = (std::mem::take(self.scratch), std::mem::take(keys));
        words.clone_from(sent);
        words.resize(array.length * array.element.words(), 0);
        let mut tight = UnpaddedWriter::new(&mut words, 0, &mut keys, |_| ());
        items.iter().for_each(|item| tight.put(item, array.element.words()));
        tight.finish();
        self.array(array, &words);
        (*self.scratch, self.slots[array.uniform].keys) = (words, keys);
    }

    /// Whether this is the texture that the sampler was last given.
    #[inline(always)]
    pub fn holds(&self, node: &SamplerNode, sampler: &AnySampler) -> bool {
        let id = sampler.image.as_ref().and_then(|image| image.handle.id_in(self.owner));
        id.is_some_and(|id| self.slots[node.uniform].texture == Some((id, sampler.sampling)))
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

    fn bind_texture(&mut self, node: &SamplerNode, texture: Option<(usize, crate::resource::Sampling)>) {
        match self.backend.bind_texture(node.uniform, node.element, texture) {
            Ok(()) => self.slots[node.uniform].texture = texture,
            Err(error) => self.refuse(&node.label, &format!("cannot be bound: {error}")),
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
        let fill = |words: &mut [u32], initializer: &[u32]| {
            words.iter_mut().zip(initializer).filter(|_| initial).for_each(|(word, first)| *word = *first)
        };
        match node {
            Node::Inactive => {}
            &Node::Value(uniform, count) => {
                let words = &mut [0; 16][..count];
                fill(words, &self.slots[uniform].initial);
                self.value(uniform, words);
            }
            Node::Array(array) => {
                let mut words = std::mem::take(self.scratch);
                words.clear();
                words.resize(array.length * array.element.words(), 0);
                fill(&mut words, &self.slots[array.uniform].initial);
                self.array(array, &words);
                *self.scratch = words;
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

    /// Inlined, so that a sink which is passed nowhere else can stay in registers.
    #[inline(always)]
    pub fn misshapen(&mut self) {
        #[cold]
        fn error() -> Box<Error> {
            Error::Usage("a hand-written `Uniform::visit` shows a value that is not of its `TYPE`".into()).into()
        }
        self.error.get_or_insert_with(error);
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
