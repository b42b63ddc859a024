//! The short way between two draws of a `bound`, where the program is known to hold this shader's last values.
//!
//! A field that is one scalar, vector or matrix is compared and handed straight to the API's own call, and a texture or
//! block that stands is passed over. Inlined, that leaves a few instructions a field. The rest is left for `send`.

use std::sync::{Arc, atomic::Ordering};

use super::{Shader, plan::Node};
use crate::{
    Gpu, Uniforms,
    backend::{Backend, BlockSlot, Context, Program, Slot, Upload},
    uniform::{AnySampler, FieldVisitor, Key, Numeric, Owner, Queue, SharedBytes, Type, Uniform, Visitor},
};

impl<U: Uniforms> Shader<U> {
    /// Sends what it can of the `wanted` fields, and leaves the others in the queue.
    #[inline(always)]
    pub(super) fn send_directly(&mut self, gpu: &Gpu, context: &mut Context, wanted: Queue) {
        let link = self.links.selected();
        let Context { backend, owner, programs, stats, .. } = context;
        let Program { writer, slots, blocks, .. } = &mut programs.all[link.program];
        let mut fields = Fields {
            gpu,
            backend: &mut **backend,
            owner,
            // Cut to a constant length, so that no index below needs a check.
            uniforms: &link.plan.uniforms[..U::SCHEMA.fields.len()],
            nodes: &link.plan.fields,
            slots,
            blocks,
            wanted,
            left: Queue::EMPTY,
            counts: Counts::default(),
        };
        self.values.visit_fields(&mut fields);
        let Fields { left, counts, .. } = fields;
        counts.add_to(stats);
        self.stamp.1 += u64::from(self.queue != Queue::EMPTY);
        (*writer, self.queue) = (Some(self.stamp), left);
    }
}

/// Uploads, skips and bytes in one register, 20 bits each, which is more than the fields of any struct need.
#[derive(Default)]
struct Counts(u64);

impl Counts {
    #[inline(always)]
    fn upload(&mut self, bytes: usize) {
        self.0 += 1 + ((bytes as u64) << 40);
    }

    #[inline(always)]
    fn skip(&mut self) {
        self.0 += 1 << 20;
    }

    #[inline(always)]
    fn add_to(self, stats: &mut crate::Stats) {
        stats.uploads += self.0 & 0xf_ffff;
        stats.skips += self.0 >> 20 & 0xf_ffff;
        stats.bytes += self.0 >> 40;
    }
}

struct Fields<'a> {
    gpu: &'a Gpu,
    backend: &'a mut dyn Backend,
    owner: &'a Arc<Owner>,
    uniforms: &'a [u32],
    nodes: &'a [Node],
    slots: &'a mut [Slot],
    blocks: &'a [BlockSlot],
    wanted: Queue,
    left: Queue,
    counts: Counts,
}

impl FieldVisitor for Fields<'_> {
    #[inline(always)]
    fn field<T: Uniform>(&mut self, index: usize, value: &T) {
        if self.wanted.contains(index) {
            let numeric = const { if let Type::Numeric(numeric) = T::TYPE { Some(numeric) } else { None } };
            value.visit(&mut Field { fields: self, index, numeric });
        }
    }
}

struct Field<'a, 'f> {
    fields: &'a mut Fields<'f>,
    index: usize,
    numeric: Option<Numeric>,
}

impl Field<'_, '_> {
    #[inline(always)]
    fn leave(&mut self) {
        self.fields.left.insert(self.index);
    }

    #[inline(always)]
    fn uniform(&self) -> usize {
        self.fields.uniforms.get(self.index).map_or(usize::MAX, |&uniform| uniform as usize)
    }
}

impl Visitor for Field<'_, '_> {
    #[inline(always)]
    fn numbers(&mut self, words: &[u32]) {
        let Some(numeric) = self.numeric.filter(|numeric| numeric.words() == words.len()) else { return self.leave() };
        let uniform = self.uniform();
        let Fields { gpu, backend, slots, counts, .. } = self.fields;
        // Without a slot, the driver did not keep it.
        let Some(slot) = slots.get_mut(uniform) else { return };
        if slot.hash.replace(words) {
            counts.upload(size_of_val(words));
            Upload { backend: *backend, uniform, slot, numeric, words }.send(gpu);
        } else {
            counts.skip();
        }
    }

    #[inline(always)]
    fn keyed<T: Uniform>(&mut self, key: Key, value: impl FnOnce() -> T) {
        let uniform = self.uniform();
        match self.fields.slots.get(uniform) {
            _ if self.numeric.is_none() => self.leave(),
            Some(slot) if slot.hash.key == key => self.fields.counts.skip(),
            Some(_) => {
                value().visit(self);
                self.fields.slots[uniform].hash.key = key;
            }
            None => {}
        }
    }

    #[inline(always)]
    fn elements<T: Uniform>(&mut self, _: &[T]) {
        self.leave();
    }

    #[inline(always)]
    fn structure(&mut self, _: &impl Uniforms) {
        self.leave();
    }

    #[inline(always)]
    fn sampler(&mut self, sampler: &AnySampler) {
        let Fields { owner, nodes, slots, .. } = &*self.fields;
        let texture = sampler.image.as_ref().and_then(|image| Some((image.handle.id_in(owner)?, sampler.sampling)));
        match nodes.get(self.index) {
            Some(Node::Sampler(node)) if texture.is_some() && slots[node.uniform].texture == texture => {}
            _ => self.leave(),
        }
    }

    #[inline(always)]
    fn block(&mut self, bytes: &SharedBytes) {
        let Fields { nodes, blocks, .. } = &*self.fields;
        match nodes.get(self.index) {
            Some(Node::Block(node)) if blocks[node.index].version == bytes.version.load(Ordering::Acquire) => {}
            _ => self.leave(),
        }
    }

    #[inline(always)]
    fn absent(&mut self) {
        self.leave();
    }
}
