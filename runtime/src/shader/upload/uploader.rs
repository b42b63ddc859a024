//! Compares a value with what its program holds, and uploads or binds it if need be.

use std::{
    mem,
    sync::{Arc, atomic::Ordering},
};

use crate::{
    backend::{ApiFunctions, Backend, UniformIndex, piece_length},
    error::Error,
    gpu::{BlockState, BoundTextures, FallbackTextures, Stats, Tally, UniformState, ValueState},
    resource::{BufferRecord, Owner},
    shader::{
        bindings::{ArrayNode, BlockNode, Capacity, Node},
        block::{buffer_range, update_buffer},
        destination::Destination,
    },
    uniform::{Numeric, SharedBytes, Uniform, UnpaddedWriter, update_copy},
};

/// The parts of a context, and of the program in use, that one walk needs.
pub(super) struct Uploader<'a> {
    pub backend: &'a mut dyn Backend,
    pub owner: &'a Arc<Owner>,
    pub fallback_textures: &'a mut FallbackTextures,
    pub bound_textures: &'a mut BoundTextures,
    pub uniforms: &'a mut [UniformState],
    pub values: &'a mut [ValueState],
    pub blocks: &'a mut [BlockState],
    pub stats: &'a mut Stats,
    /// Counts the direct sends, which are added to `stats` after the walk.
    pub tally: Tally,
    pub gathered_words: &'a mut Vec<u32>,
    pub destination: Destination<'a>,
    /// Whether the program has images.
    pub has_images: bool,
    /// Whether each block is still bound as its [`BlockState`] says.
    pub are_blocks_bound: bool,
    /// The first error. A visit cannot be stopped, so the walk goes on after it.
    pub error: Option<Box<Error>>,
}

/// What a uniform gets where the struct has no value for it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Absent {
    /// Its initializer, or zero if it has none. This stands for `None`.
    Initializer,
    /// Zero. This stands for the elements after the end of a `Vec`.
    Zero,
}

impl Uploader<'_> {
    /// The index in `values` of a uniform's last scalar, vector or matrix.
    #[inline(always)]
    pub fn position(&self, uniform: UniformIndex) -> usize {
        self.uniforms[uniform].position
    }

    /// Sends a scalar, vector or matrix, unless the program holds it already.
    #[inline(always)]
    pub fn send_value(&mut self, position: usize, words: &[u32]) {
        let state = &mut self.values[position];
        let was_sent = match state.try_stage(None, words) {
            Some(has_changed) => has_changed,
            None => send_through_backend(self.backend, state, words),
        };
        if was_sent {
            self.stats.count_upload(size_of_val(words));
        } else {
            self.stats.skips += 1;
        }
    }

    /// [`send_value`](Self::send_value) in a steady walk, where the value can be written to its staging block directly.
    #[inline(always)]
    pub fn stage_value(&mut self, position: usize, numeric: Numeric, words: &[u32]) {
        let state = &mut self.values[position];
        let was_sent = match state.try_stage(Some(numeric), words) {
            Some(has_changed) => has_changed,
            None => stage_and_find_direct_way(self.backend, state, words),
        };
        if was_sent {
            self.tally.count_upload(words.len());
        } else {
            self.tally.count_skip();
        }
    }

    /// [`send_value`](Self::send_value) in a steady walk, where the API can be called directly.
    #[inline(always)]
    pub fn send_value_directly(&mut self, functions: &ApiFunctions, position: usize, numeric: Numeric, words: &[u32]) {
        let state = &mut self.values[position];
        let has_changed = state.last_sent.update_after_first(words);
        if !has_changed {
            return self.tally.count_skip();
        }
        let was_sent = state.direct.try_send(functions, numeric, words)
            || send_and_find_direct_way(self.backend, state, words.len());
        if was_sent {
            self.tally.count_upload(words.len());
        }
    }

    /// Sends the part of an array that differs from what the program holds.
    pub fn send_array(&mut self, array: &ArrayNode, words: &[u32]) {
        let state = &mut self.uniforms[array.uniform];
        state.array_keys.clear();
        let Some(changed) = update_copy(&mut state.array, words) else {
            self.stats.skips += 1;
            return;
        };
        let element_words = array.element.words();
        let piece = piece_length(array.element);
        let first_element = changed.start / element_words / piece * piece;
        let sent = &words[first_element * element_words..changed.end.next_multiple_of(element_words)];
        self.stats.count_upload(size_of_val(sent));
        self.backend.upload(array.uniform, first_element, sent);
    }

    /// Sends an array that is shorter than its uniform, or whose elements are not stored as their words.
    pub fn gather_and_send_array<T: Uniform>(&mut self, array: &ArrayNode, items: &[T]) {
        let state = &mut self.uniforms[array.uniform];
        // The keys are taken out, so that a panic below cannot leave behind the keys of words that were never sent.
        let mut keys = mem::take(&mut state.array_keys);
        let mut words = mem::take(self.gathered_words);
        // An element whose key is unchanged is not written again, so the words start as they were last sent.
        words.clone_from(&state.array);
        words.resize(array.word_count(), 0);
        let mut writer = UnpaddedWriter::new(&mut words, 0, &mut keys, |_| ());
        for item in items {
            writer.put(item, array.element.words());
        }
        writer.finish();
        self.send_array(array, &words);
        *self.gathered_words = words;
        self.uniforms[array.uniform].array_keys = keys;
    }

    /// Uploads what changed in a block, and binds its buffer.
    #[inline]
    pub fn bind_block(&mut self, node: &BlockNode, block: &SharedBytes) {
        let state = &mut self.blocks[node.index];
        if state.version != block.version.load(Ordering::Acquire) {
            match update_buffer(block, node, self.backend, self.owner, self.stats) {
                Ok(updated) => *state = updated,
                Err(error) => return self.fail(error),
            }
        } else if self.are_blocks_bound {
            return;
        }
        self.backend.bind_buffer(node.index, state.range);
    }

    /// Binds a `Buffer` to a storage block.
    pub fn bind_buffer(&mut self, node: &BlockNode, buffer: &BufferRecord) {
        let range = match buffer_range(buffer, node, self.backend.limits(), self.owner) {
            Ok(range) => range,
            Err(error) => return self.fail(error),
        };
        let state = &mut self.blocks[node.index];
        if !(self.are_blocks_bound && state.range == range) {
            // No block has the version 0, so one that is bound here later is not taken for current.
            *state = BlockState { version: 0, range };
            self.backend.bind_buffer(node.index, range);
        }
    }

    /// Gives every uniform under `node` what stands for an absent value. A sampler reads black.
    pub fn reset(&mut self, node: &Node, absent: Absent) {
        match node {
            Node::Inactive => {}
            &Node::Value { uniform, word_count } => {
                let words = &mut [0; 16][..word_count];
                self.write_absent(uniform, absent, words);
                self.send_value(self.position(uniform), words);
            }
            Node::Array(array) => {
                let mut words = mem::take(self.gathered_words);
                words.resize(array.word_count(), 0);
                self.write_absent(array.uniform, absent, &mut words);
                self.send_array(array, &words);
                *self.gathered_words = words;
            }
            Node::Sampler(sampler) => self.bind_fallback_texture(sampler),
            Node::Block(block) => self.fail_field(&block.label, "is missing, but the shader reads that block"),
            Node::Group { nodes, .. } => {
                for node in nodes {
                    self.reset(node, absent);
                }
            }
        }
    }

    /// Gives a uniform its initializer back, if any shader has ever overwritten it.
    pub fn restore_initializer(&mut self, node: &Node) {
        let was_overwritten = match node {
            &Node::Value { uniform, .. } => self.values[self.position(uniform)].last_sent.was_uploaded(),
            Node::Array(array) => !self.uniforms[array.uniform].array.is_empty(),
            _ => false,
        };
        if was_overwritten {
            self.reset(node, Absent::Initializer);
        }
    }

    /// This is inlined and passes `self` to no other function, so that in a plain walk the uploader can stay in registers.
    #[inline(always)]
    pub fn fail_wrong_type(&mut self) {
        #[cold]
        fn error() -> Box<Error> {
            Error::Usage("a hand-written `Uniform::visit` shows a value that is not of its `TYPE`".into()).into()
        }
        self.error.get_or_insert_with(error);
    }

    #[cold]
    pub fn fail_too_long(&mut self, capacity: &Capacity, count: usize) {
        self.fail_field(&capacity.label, &format!("has {count} elements, but its GLSL array has {}", capacity.length));
    }

    fn write_absent(&self, uniform: UniformIndex, absent: Absent, words: &mut [u32]) {
        words.fill(0);
        if absent == Absent::Initializer {
            for (word, &initial) in words.iter_mut().zip(&self.uniforms[uniform].initializer) {
                *word = initial;
            }
        }
    }

    #[cold]
    pub fn fail_field(&mut self, label: &str, reason: &str) {
        self.fail(Error::Value { field: label.to_owned(), reason: reason.to_owned() });
    }

    #[cold]
    pub fn fail(&mut self, error: Error) {
        self.error.get_or_insert(Box::new(error));
    }
}

/// Sends a value unless it is the last that was sent, and returns whether it did.
#[inline(always)]
fn send_through_backend(backend: &mut dyn Backend, state: &mut ValueState, words: &[u32]) -> bool {
    let has_changed = state.last_sent.update(words);
    let Some(uniform) = state.uniform.filter(|_| has_changed) else { return false };
    backend.upload(uniform, 0, words);
    true
}

/// A staged value is compared where it lies, so the way to it is needed even if it has not changed.
#[cold]
#[inline(never)]
fn stage_and_find_direct_way(backend: &mut dyn Backend, state: &mut ValueState, words: &[u32]) -> bool {
    let was_sent = send_through_backend(backend, state, words);
    if let Some(uniform) = state.uniform {
        state.direct = backend.direct_upload(uniform);
    }
    was_sent
}

/// The first upload of a uniform in a steady walk goes through the backend's trait, which then tells the direct way.
///
/// It returns false for an inactive member of a struct, which has no uniform.
#[cold]
#[inline(never)]
fn send_and_find_direct_way(backend: &mut dyn Backend, state: &mut ValueState, word_count: usize) -> bool {
    let Some(uniform) = state.uniform else { return false };
    backend.upload(uniform, 0, &state.last_sent.words()[..word_count]);
    state.direct = backend.direct_upload(uniform);
    true
}
