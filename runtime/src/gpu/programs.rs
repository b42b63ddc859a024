//! The linked programs of a context, each with what was last sent to it.
//!
//! What was sent belongs to the program and not to a shader, because shaders of one source share a program.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use slab::Slab;
use uniform_glsl::{Assembled, Driver, Interface, Kind, Length, Output, Table, Variable};

use super::Context;
use crate::{
    backend::{ActiveUniform, Backend, Limits, Linked, Log, NotLinked},
    error::{Error, Result},
    resource::{Object, Sampling},
    source::{FIRST_OBJECT, FLIP, Objects, Source, Stage, added_name, translate},
    sync::unique_id,
    uniform::{Keys, LastSent, Numeric, Scalar, Type, hash_of},
};

/// Programs that no shader uses are kept up to this count, so that a shader made anew each frame links once.
pub(crate) const IDLE_PROGRAMS: usize = 8;

#[derive(Default)]
pub(crate) struct Programs {
    pub all: Slab<Program>,
    by_key: HashMap<u128, usize>,
    /// The key and the log of the last source that failed, so that a frame loop does not compile it every frame.
    failed: Option<(u128, String)>,
}

pub(crate) struct Program {
    key: u128,
    last_wanted: u64,
    /// Each shader that uses the program holds a clone.
    pub users: Arc<()>,
    pub linked: Linked,
    pub interface: Interface,
    pub is_compute: bool,
    /// What the fragment stage writes to each location, if that could be read.
    pub outputs: Option<Vec<Option<Output>>>,
    /// The index of each of `linked.uniforms`.
    pub by_name: BTreeMap<String, usize>,
    /// The shader whose values the program holds, and their generation.
    pub writer: Option<(u64, u64)>,
    /// The index of the uniform that flips its picture, and what that was last set for.
    pub flip: (Option<usize>, Option<u32>),
    /// One for each of `linked.uniforms`.
    pub slots: Vec<Slot>,
    /// One for each of `linked.blocks`.
    pub blocks: Vec<BlockSlot>,
}

impl Program {
    /// Makes the program, which is in use, draw for a canvas with this [`flip`](super::Canvas::flip).
    pub fn set_flip(&mut self, backend: &mut dyn Backend, flip: Option<u32>) {
        if let (Some(uniform), true) = (self.flip.0, std::mem::replace(&mut self.flip.1, flip) != flip) {
            backend.upload(uniform, 0, &flip.map_or([0.0; 2], |height| [1.0, height as f32]).map(f32::to_bits));
        }
    }
}

#[derive(Default)]
pub(crate) struct Slot {
    /// Of the single value last sent.
    pub hash: LastSent,
    /// The array last sent. Empty if none was.
    pub sent: Vec<u32>,
    /// Of the elements of `sent`.
    pub keys: Keys,
    /// The texture that a sampler was last given. It is known to stand only within one turn.
    pub texture: Option<(usize, Sampling)>,
    /// Where it is in a GL program, once an [`Upload`](super::Upload) has needed that.
    #[cfg(feature = "gl")]
    pub location: Option<glow::UniformLocation>,
    /// The same for a Vulkan program.
    #[cfg(feature = "vulkan")]
    pub place: Option<crate::backend::vulkan::Place>,
    /// What the GLSL starts with, which `None` goes back to. Empty for zero.
    pub initial: Box<[u32]>,
}

/// The buffer that a block was last given, and the version of the bytes in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockSlot {
    pub version: u64,
    pub buffer: usize,
    pub size: usize,
}

impl Context {
    /// The index of the program for `source`, linked now if it is new. `own` is the text of `#include <uniforms>`.
    pub fn program(
        &mut self,
        source: &Source,
        own: &str,
        external: &[&str],
        pushed: &[&str],
        objects: Option<Objects>,
    ) -> Result<usize> {
        // What other code sets is unknown to the hashes, so only shaders that leave the same uniforms to it may share.
        let key = hash_of((source, own, external, pushed, objects));
        let index = match self.programs.by_key.get(&key) {
            Some(&index) => index,
            None => {
                if let Some((_, log)) = self.programs.failed.as_ref().filter(|(failed, _)| *failed == key) {
                    return Err(Error::Glsl(log.clone()));
                }
                self.free_idle_programs(IDLE_PROGRAMS);
                let program = self.link(key, source, own, pushed, objects).inspect_err(|error| {
                    if let Error::Glsl(log) = error {
                        self.programs.failed = Some((key, log.clone()));
                    }
                })?;
                let index = self.programs.all.insert(program);
                self.programs.by_key.insert(key, index);
                index
            }
        };
        self.programs.all[index].last_wanted = unique_id();
        Ok(index)
    }

    pub fn free_idle_programs(&mut self, keep: usize) {
        let idle = self.programs.all.iter().filter(|(_, program)| Arc::strong_count(&program.users) == 1);
        let mut idle: Vec<_> = idle.map(|(index, program)| (program.last_wanted, index)).collect();
        idle.sort_unstable();
        for (_, index) in idle.into_iter().rev().skip(keep) {
            let program = self.programs.all.remove(index);
            self.programs.by_key.remove(&program.key);
            self.backend.free(Object::Program(program.linked.id));
        }
    }

    fn link(
        &mut self,
        key: u128,
        source: &Source,
        own: &str,
        pushed: &[&str],
        objects: Option<Objects>,
    ) -> Result<Program> {
        let backend = &*self.backend;
        let is_compute = source.stages().map(|(stage, _)| stage).eq([Stage::Compute]);
        if is_compute && backend.limits().work_groups.x == 0 {
            let name = backend.name();
            return Err(Error::Driver(format!("compute shaders need OpenGL 4.3 or GLES 3.1, and this is {name}")));
        }
        let driver = Driver { dialect: backend.dialect(), defines: &|question| backend.defines(question) };
        let assembled = source.assemble(&driver, own, objects)?;
        for stage in &assembled.stages {
            stage.interface.with_table(|table| backend.limits().refuse_excess(stage.stage, table))?;
        }
        let stages: Vec<_> = assembled.stages.iter().map(|stage| (stage.stage, stage.text.as_str())).collect();
        let storage = assembled.interface.with_table(|table| storage_blocks(table, &assembled.storage_bindings))?;
        let linked = self.backend.link(&stages, &storage, pushed, objects.is_some());
        let mut linked = linked.map_err(|cause| match cause {
            NotLinked::Refused(logs) => self.explain(&assembled, &logs),
            NotLinked::Failed(error) => error,
        })?;
        let uniforms = linked.uniforms.iter_mut().map(|uniform| &mut uniform.name);
        for name in uniforms.chain(linked.blocks.iter_mut().map(|block| &mut block.name)) {
            if let Some(added) = added_name(&assembled.prefix, name) {
                *name = added.to_owned();
            }
        }
        assembled
            .interface
            .with_table(|table| linked.uniforms.iter_mut().for_each(|uniform| uniform.restore_bool(table)));

        // NVIDIA's driver links more samplers than it says that it has, and then nothing is promised.
        if let Err(error) = check_samplers(&assembled, &linked, self.backend.limits()) {
            self.backend.free(Object::Program(linked.id));
            return Err(error);
        }

        let slots = assembled.interface.with_table(|table| {
            let slot = |(index, uniform)| {
                let wanted = may_have_initializer(uniform, table);
                let initial = if wanted { self.backend.read_uniform(linked.id, index) } else { Vec::new() };
                Slot { initial: initial.into(), ..Slot::default() }
            };
            linked.uniforms.iter().enumerate().map(slot).collect()
        });
        Ok(Program {
            key,
            last_wanted: 0,
            users: Arc::default(),
            outputs: self.outputs(&assembled, linked.id),
            interface: assembled.interface,
            is_compute,
            by_name: linked.uniforms.iter().map(|uniform| uniform.name.clone()).zip(0..).collect(),
            writer: None,
            flip: (linked.uniforms.iter().position(|uniform| uniform.name == FLIP), None),
            slots,
            blocks: vec![BlockSlot::default(); linked.blocks.len()],
            linked,
        })
    }

    fn outputs(&mut self, assembled: &Assembled, program: usize) -> Option<Vec<Option<Output>>> {
        let fragment = assembled.stages.iter().find(|stage| stage.stage == Stage::Fragment)?;
        let writes_otherwise =
            || ["gl_FragColor", "gl_FragData", "inout"].iter().any(|way| fragment.text.contains(way));
        let outputs = fragment.outputs.as_ref().filter(|outputs| !outputs.is_empty() || !writes_otherwise())?;
        let mut by_location = vec![None; self.backend.limits().outputs];
        for output in outputs {
            let first = self.backend.output_location(program, &output.name).unwrap_or(usize::MAX);
            by_location.iter_mut().skip(first).take(output.count).for_each(|slot| *slot = Some(output.clone()));
        }
        Some(by_location)
    }

    fn explain(&self, assembled: &Assembled, logs: &[Log]) -> Error {
        let mut lines = Vec::new();
        for Log(stage, log) in logs {
            let text = assembled.stages.iter().find(|text| Some(text.stage) == *stage);
            let (interface, verb) = text.map_or((&assembled.interface, "link"), |text| (&text.interface, "compile"));
            lines.push(interface.with_table(|table| format!("`{}` does not {verb}:", table.origin)));
            // A missing brace shows only in the lines that we add, or at the end, so those stand for the user's last.
            let places: Vec<_> =
                text.iter().flat_map(|text| (1..=text.text.lines().count()).map(|line| text.place(line))).collect();
            lines.push(translate(log, |line| places.iter().take(line).rev().find_map(Clone::clone)));
        }
        for stage in &assembled.stages {
            let fits = stage.interface.with_table(|table| self.backend.limits().check_stage(stage.stage, table));
            lines.extend(fits.err().map(|limit| limit.to_string()));
        }
        Error::Glsl(lines.join("\n"))
    }
}

/// Counts, for each stage, the active samplers that no other stage declares.
fn check_samplers(assembled: &Assembled, linked: &Linked, limits: &Limits) -> Result<()> {
    let samplers = || linked.uniforms.iter().filter(|uniform| matches!(uniform.ty, Some(Type::Sampler(_))));
    assembled.stages.iter().try_for_each(|stage| {
        let others = || assembled.stages.iter().filter(|other| other.stage != stage.stage);
        let shared = |sampler: &ActiveUniform| {
            others().any(|other| other.interface.with_table(|table| sampler.declaration(table).is_some()))
        };
        let count = samplers().filter(|sampler| !shared(sampler)).map(|sampler| sampler.length.unwrap_or(1)).sum();
        let what = stage.interface.with_table(|table| format!("the number of samplers in `{}`", table.origin));
        Error::check_limit(what, count, limits.stages[stage.stage as usize].samplers)
    })
}

/// The driver's name and the binding of each storage block, and of each element of an array of them.
fn storage_blocks(table: &Table, bindings: &[(String, u32)]) -> Result<Vec<(String, u32)>> {
    let mut blocks = Vec::new();
    for block in table.top_level().iter().filter(|block| matches!(block.kind, Kind::StorageBlock(_))) {
        match (bindings.iter().find(|(name, _)| name == block.ty), block.lengths) {
            (Some(bound), []) => blocks.push(bound.clone()),
            (Some((name, first)), &[Length::Known(length @ ..=1024)]) => {
                blocks.extend((0..length as u32).map(|index| (format!("{name}[{index}]"), first.saturating_add(index))))
            }
            _ => {
                return Err(Error::Glsl(format!(
                    "{}: the storage block `{}` cannot be given a binding; write `buffer` outside macros, \
                     and any binding or array length as one small number",
                    block.place, block.ty
                )));
            }
        }
    }
    Ok(blocks)
}

fn may_have_initializer(uniform: &ActiveUniform, table: &Table) -> bool {
    let surely_none =
        uniform.declaration(table).is_some_and(|declared| declared.certain && declared.kind == Kind::Loose);
    matches!(uniform.ty, Some(Type::Numeric(_))) && !surely_none && !uniform.is_injected()
}

impl ActiveUniform {
    /// Whether one of our rewrites declared it, and not the user.
    pub(crate) fn is_injected(&self) -> bool {
        [FLIP, FIRST_OBJECT].contains(&&*self.name)
    }

    /// The uniform that this is, or is a part of.
    pub(crate) fn root(&self) -> &str {
        self.name.split(['.', '[']).next().unwrap_or_default()
    }

    /// SPIR-V has no `bool` in a block, so only the declaration tells one from a `uint`.
    fn restore_bool(&mut self, table: &Table) {
        let mut path = self.name.split('.').skip(1).map(|member| member.split('[').next().unwrap_or_default());
        let member = |parent, name| table.members(parent).iter().find(|member| member.name == name);
        let declared = self.declaration(table).and_then(|root| path.try_fold(root, member));
        if let Some(Type::Numeric(numeric @ Numeric { scalar: Scalar::Uint, .. })) = &mut self.ty
            && declared.and_then(|leaf| Numeric::from_glsl(leaf.ty)).is_some_and(|leaf| leaf.scalar == Scalar::Bool)
        {
            numeric.scalar = Scalar::Bool;
        }
    }

    pub(crate) fn declaration<'a>(&self, table: &Table<'a>) -> Option<&'a Variable<'a>> {
        table.top_level().iter().find(|declared| declared.name == self.root())
    }
}
