//! The programs of one context, which shaders with the same GLSL share.

use std::{
    cmp::Reverse,
    collections::HashMap,
    ops::{Index, IndexMut},
};

use super::{Program, ProgramRequest};
use crate::{
    backend::Backend,
    error::{Error, Result},
    resource::{Id, ProgramId},
    sync::unique_id,
    uniform::hash_of,
};

/// Programs that no shader uses are kept up to this count, so that a shader which is made anew in each frame links once.
pub(in crate::gpu) const IDLE_PROGRAMS: usize = 8;

#[derive(Default)]
pub(crate) struct ProgramCache {
    /// Each program is at the index of its id. Backends reuse ids, so this stays short.
    programs: Vec<Option<Program>>,
    /// The programs by the hashes of their requests.
    entries: HashMap<u128, Entry>,
    /// This is kept so that a frame loop does not compile the same broken text in every frame.
    last_failure: Option<Failure>,
}

struct Entry {
    id: ProgramId,
    /// It is greater for a program that was requested later.
    last_requested: u64,
}

struct Failure {
    request_hash: u128,
    /// The variant of the error, which cannot be cloned.
    variant: fn(String) -> Error,
    message: String,
}

impl ProgramCache {
    pub fn get_or_link(&mut self, backend: &mut dyn Backend, request: ProgramRequest) -> Result<ProgramId> {
        let request_hash = hash_of(request);
        if let Some(entry) = self.entries.get_mut(&request_hash) {
            entry.last_requested = unique_id();
            return Ok(entry.id);
        }
        if let Some(failure) = self.last_failure.as_ref().filter(|failure| failure.request_hash == request_hash) {
            return Err((failure.variant)(failure.message.clone()));
        }

        self.free_idle(backend, IDLE_PROGRAMS);
        let linked = Program::link(backend, request);
        let failure = |variant, message: &String| Some(Failure { request_hash, variant, message: message.clone() });
        match &linked {
            Err(Error::Glsl(message)) => self.last_failure = failure(Error::Glsl, message),
            Err(Error::Unsupported(message)) => self.last_failure = failure(Error::Unsupported, message),
            // Any other failure may not happen again.
            _ => {}
        }
        let program = linked?;
        let id = program.linked.id;
        if self.programs.len() <= id.index() {
            self.programs.resize_with(id.index() + 1, || None);
        }
        self.programs[id.index()] = Some(program);
        self.entries.insert(request_hash, Entry { id, last_requested: unique_id() });
        Ok(id)
    }

    /// Frees the programs that no shader uses, except for the `keep` that were requested last.
    pub fn free_idle(&mut self, backend: &mut dyn Backend, keep: usize) {
        let idle = self.entries.iter().filter(|(_, entry)| self[entry.id].is_idle());
        let mut idle: Vec<u128> = idle.map(|(&request_hash, _)| request_hash).collect();
        idle.sort_unstable_by_key(|request_hash| Reverse(self.entries[request_hash].last_requested));
        for request_hash in idle.iter().skip(keep) {
            if let Some(Entry { id, .. }) = self.entries.remove(request_hash) {
                self.programs[id.index()] = None;
                backend.free(id.into());
            }
        }
    }
}

impl Index<ProgramId> for ProgramCache {
    type Output = Program;

    #[inline(always)]
    fn index(&self, id: ProgramId) -> &Program {
        self.programs[id.index()].as_ref().expect("a program is kept while a shader uses it")
    }
}

impl IndexMut<ProgramId> for ProgramCache {
    #[inline(always)]
    fn index_mut(&mut self, id: ProgramId) -> &mut Program {
        self.programs[id.index()].as_mut().expect("a program is kept while a shader uses it")
    }
}
