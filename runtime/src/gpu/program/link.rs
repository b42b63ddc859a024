//! From a [`Source`] to a [`Program`], or to an error in the user's own files and lines.

use std::sync::Arc;

use uniform_glsl::{Assembled, Draft, Driver, Kind, Length, Output, Table, Variable};

use super::{
    BlockState, Program, UniformState, ValueState,
    stages::{check_support, input_primitive},
};
use crate::{
    backend::{ActiveUniform, Backend, Limits, Linked, Log, NotLinked, OutputMask, ProgramDescriptor, UniformIndex},
    error::{Error, Result},
    resource::{Format, ProgramId, SamplerType},
    source::{
        FLIP, ObjectLayout, Renaming, Source, Stage, StoredOutput, accept_vulkan_style, added_name, is_added_name,
        translate_log,
    },
    uniform::{Numeric, Scalar, Type},
};

/// The most storage blocks that one array of them may have.
const MOST_BLOCKS_IN_ARRAY: usize = 1024;

/// All that a program depends on. Shaders with equal requests share one.
#[derive(Clone, Copy, Hash)]
pub(crate) struct ProgramRequest<'a> {
    pub source: &'a Source,
    /// The text that `#include <uniforms>` stands for.
    pub declarations: &'a str,
    /// The uniforms that other code sets. We keep no record of those, so a shader that feeds one needs its own program.
    pub external: &'a [&'a str],
    /// The uniforms that should be push constants.
    pub pushed: &'a [&'a str],
    /// The objects that the program reads, if it is a batch's.
    pub objects: Option<ObjectLayout>,
    /// The outputs to store, if the program is a full-screen pass that runs as compute.
    pub as_compute: Option<&'a [StoredOutput<'a>]>,
}

impl Program {
    pub(super) fn link(backend: &mut dyn Backend, request: ProgramRequest) -> Result<Self> {
        let has_stage = |wanted| request.source.stages().any(|(stage, _)| stage == wanted);
        let is_compute = has_stage(Stage::Compute) || request.as_compute.is_some();
        for (stage, file) in request.source.stages() {
            check_support(backend, stage, file)?;
        }
        let mut assembled = draft(backend, request)?.finish();
        let mut linked = link_assembled(backend, &assembled, request);
        if matches!(linked, Err(Error::Glsl(_))) {
            let mut drafts = draft(backend, request)?;
            if backend.rename_clashes(&mut drafts.stages, request.external) {
                assembled = drafts.finish();
                linked = link_assembled(backend, &assembled, request);
            }
        }
        if matches!(linked, Err(Error::Glsl(_))) {
            assembled.interface.with_table(|table| check_texture_types(backend, table))?;
        }
        let mut linked = linked?;
        restore_names_and_types(&mut linked, &assembled);
        // NVIDIA's driver links more samplers than it says that it has, and then nothing is promised.
        let checked = check_samplers(&assembled, &linked, backend.limits());
        let primitive = checked.and_then(|()| input_primitive(&assembled.stages));
        let primitive = primitive.inspect_err(|_| backend.free(linked.id.into()))?;

        let outputs = outputs_by_location(backend, &assembled, linked.id);
        let names = linked.uniforms.iter().map(|uniform| uniform.name.clone());
        Ok(Self {
            is_compute,
            has_vertex_stage: has_stage(Stage::Vertex),
            primitive,
            written: outputs.as_ref().map_or(OutputMask::ALL, |all| OutputMask::of(all.iter().map(Option::is_some))),
            unwritten_output: unwritten_output(&assembled, outputs.as_deref()),
            outputs,
            uniforms_by_name: names.zip((0..).map(UniformIndex)).collect(),
            vertex_layouts: Vec::new(),
            writer: None,
            uniforms: assembled.interface.with_table(|table| initial_states(backend, &linked, table)),
            values: ValueState::of_uniforms(linked.uniforms.len()),
            blocks: vec![BlockState::default(); linked.blocks.len()],
            flip_uniform: linked.uniforms.iter().position(|uniform| uniform.name == FLIP).map(UniformIndex),
            flip_height: None,
            users: Arc::default(),
            interface: assembled.interface,
            facts: assembled.facts,
            linked,
        })
    }
}

/// The stages with all their rewrites, and with no declaration that could crash this backend's compiler.
fn draft(backend: &dyn Backend, request: ProgramRequest) -> Result<Assembled<Draft>> {
    let driver = Driver { dialect: backend.dialect(), defines: &|question| backend.defines(question) };
    let mut drafts = match request.as_compute {
        Some(outputs) => request.source.draft_as_compute(&driver, request.declarations, outputs)?,
        None => request.source.draft(&driver, request.declarations, request.external, request.objects)?,
    };
    for stage in &mut drafts.stages {
        stage.interface.with_table(|table| backend.limits().refuse_excess(stage.stage, table))?;
        accept_vulkan_style(stage, request.external);
        backend.adapt(stage);
    }
    Ok(drafts)
}

fn link_assembled(backend: &mut dyn Backend, assembled: &Assembled, request: ProgramRequest) -> Result<Linked> {
    let stages: Vec<_> = assembled.stages.iter().map(|stage| (stage.stage, stage.text.as_str())).collect();
    let bindings = assembled.interface.with_table(|table| storage_bindings(table, &assembled.storage_bindings))?;
    let descriptor = ProgramDescriptor {
        stages: &stages,
        prefix: &assembled.prefix,
        storage_bindings: &bindings,
        pushed: request.pushed,
        is_batch: request.objects.is_some(),
        clip_distances: assembled.facts.clip_distances().unwrap_or(0),
    };
    backend.link(descriptor).map_err(|cause| match cause {
        NotLinked::Refused(logs) => explain_refusal(backend.limits(), assembled, &logs),
        NotLinked::Failed(error) => assembled
            .interface
            .with_table(|table| error.located(format_args!("`{}` does not link", table.origin), |other| other)),
    })
}

/// The driver's name and the binding of each storage block, and of each element of an array of them.
///
/// `assigned` holds the bindings that the assembled text gives to the blocks, by their block names.
fn storage_bindings(table: &Table, assigned: &[(String, u32)]) -> Result<Vec<(String, u32)>> {
    let mut bindings = Vec::new();
    for block in table.top_level().iter().filter(|block| matches!(block.kind, Kind::StorageBlock(_))) {
        match (assigned.iter().find(|(name, _)| name == block.ty), block.lengths) {
            (Some(binding), []) => bindings.push(binding.clone()),
            (Some((name, first)), &[Length::Known(length @ ..=MOST_BLOCKS_IN_ARRAY)]) => {
                for element in 0..length as u32 {
                    bindings.push((format!("{name}[{element}]"), first.saturating_add(element)));
                }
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
    Ok(bindings)
}

/// Gives the driver's logs the user's files and lines, and adds each limit that the declarations pass.
fn explain_refusal(limits: &Limits, assembled: &Assembled, logs: &[Log]) -> Error {
    let mut lines = Vec::new();
    for Log(stage, log) in logs {
        let Some(stage) = assembled.stages.iter().find(|assembled| Some(assembled.stage) == *stage) else {
            lines.push(assembled.interface.with_table(|table| format!("`{}` does not link:", table.origin)));
            lines.push(translate_log(log, |_| None));
            continue;
        };
        let origin = stage.interface.with_table(|table| table.origin.to_owned());
        lines.push(format!("`{origin}` does not compile:"));
        // A missing brace shows only in the lines that we add, or at the end. So a line that is not the user's stands
        // for the last one before it that is. An empty file has none.
        let places: Vec<_> = (1..=stage.text.lines().count()).map(|line| stage.place(line)).collect();
        let place = |line| places.iter().take(line).rev().find_map(Clone::clone);
        lines.push(translate_log(log, |line| Some(place(line).unwrap_or_else(|| origin.clone()))));
    }
    for stage in &assembled.stages {
        if let Err(limit) = stage.interface.with_table(|table| limits.check_stage(stage.stage, table)) {
            lines.push(limit.to_string());
        }
    }
    Error::Glsl(Renaming::new(&assembled.prefix).restore(&lines.join("\n")))
}

/// Explains a failed link by a sampler or an image of a type that the device lacks, for which a compiler's log is obscure.
fn check_texture_types(backend: &dyn Backend, table: &Table) -> Result<()> {
    for declared in table.variables {
        let Some(ty) = SamplerType::all().find(|ty| ty.glsl() == declared.ty) else { continue };
        let supported = if ty.is_image() && backend.limits().images == 0 {
            Err(Error::Unsupported(format!("images need OpenGL 4.2 or GLES 3.1, and this is {}", backend.name())))
        } else {
            backend.check_support(ty.0, Format::Rgba8)
        };
        supported
            .map_err(|error| error.located(format_args!("`{}` ({})", declared.name, declared.place), |other| other))?;
    }
    Ok(())
}

/// Holds each stage's active samplers to its limit.
///
/// The driver does not say which stage uses a sampler, so only those that no other stage declares are counted.
fn check_samplers(assembled: &Assembled, linked: &Linked, limits: &Limits) -> Result<()> {
    for stage in &assembled.stages {
        let is_declared_elsewhere = |sampler: &ActiveUniform| {
            let mut others = assembled.stages.iter().filter(|other| other.stage != stage.stage);
            others.any(|other| other.interface.with_table(|table| sampler.declaration(table).is_some()))
        };
        let samplers =
            linked.uniforms.iter().filter(|uniform| matches!(uniform.ty, Some(Type::Sampler(ty)) if !ty.is_image()));
        let own_samplers = samplers.filter(|sampler| !is_declared_elsewhere(sampler));
        let count = own_samplers.map(|sampler| sampler.length.unwrap_or(1)).sum();
        let what = stage.interface.with_table(|table| format!("the number of samplers in `{}`", table.origin));
        Error::check_limit(what, count, limits.stage(stage.stage).samplers)?;
    }
    Ok(())
}

/// Gives what we added to the GLSL, or hid in it, the names that the rest of the crate knows it by, and gives each `bool`
/// its type back.
fn restore_names_and_types(linked: &mut Linked, assembled: &Assembled) {
    let uniform_names = linked.uniforms.iter_mut().map(|uniform| &mut uniform.name);
    let block_names = linked.blocks.iter_mut().map(|block| &mut block.name);
    let attribute_names = linked.attributes.iter_mut().map(|attribute| &mut attribute.name);
    let renaming = Renaming::new(&assembled.prefix);
    for name in uniform_names.chain(block_names).chain(attribute_names) {
        *name = added_name(&assembled.prefix, name).map_or_else(|| renaming.restore(name), str::to_owned);
    }
    assembled.interface.with_table(|table| {
        for uniform in &mut linked.uniforms {
            uniform.restore_bool(table);
        }
    });
}

/// The state of each uniform before any upload. The driver is asked for the value of each that may have an initializer.
fn initial_states(backend: &mut dyn Backend, linked: &Linked, table: &Table) -> Vec<UniformState> {
    let mut states = Vec::new();
    for (index, uniform) in linked.uniforms.iter().enumerate() {
        let mut state = UniformState { position: index, ..UniformState::default() };
        if uniform.may_have_initializer(table) {
            state.initializer = backend.read_uniform(linked.id, UniformIndex(index)).into();
        }
        states.push(state);
    }
    states
}

fn outputs_by_location(
    backend: &mut dyn Backend,
    assembled: &Assembled,
    program: ProgramId,
) -> Option<Vec<Option<Output>>> {
    let fragment = assembled.stages.iter().find(|stage| stage.stage == Stage::Fragment)?;
    let outputs = fragment.outputs.as_ref()?;
    let mut by_location = vec![None; backend.limits().outputs];
    for output in outputs {
        let name = output.stand_in.as_ref().unwrap_or(&output.name);
        let Some(first) = backend.output_location(program, name) else { continue };
        for location in by_location.iter_mut().skip(first).take(output.count) {
            *location = Some(output.clone());
        }
    }
    Some(by_location)
}

fn unwritten_output(assembled: &Assembled, by_location: Option<&[Option<Output>]>) -> Option<Output> {
    let fragment = assembled.stages.iter().find(|stage| stage.stage == Stage::Fragment)?;
    let writes_none = by_location?.iter().all(Option::is_none);
    fragment.outputs.as_ref()?.iter().find(|output| writes_none && !output.name.starts_with("gl_")).cloned()
}

impl ActiveUniform {
    /// Whether one of our rewrites declared it, and not the user.
    pub(crate) fn is_added(&self) -> bool {
        is_added_name(&self.name)
    }

    /// The name of the declared uniform that this is, or is a part of: `lights` for `lights[1].color`.
    pub(crate) fn root(&self) -> &str {
        self.name.split(['.', '[']).next().unwrap_or_default()
    }

    /// The declaration of its [`root`](Self::root).
    pub(crate) fn declaration<'a>(&self, table: &Table<'a>) -> Option<&'a Variable<'a>> {
        table.top_level().iter().find(|declared| declared.name == self.root())
    }

    fn may_have_initializer(&self, table: &Table) -> bool {
        let surely_has_none =
            self.declaration(table).is_some_and(|declared| declared.certain && declared.kind == Kind::Loose);
        matches!(self.ty, Some(Type::Numeric(_))) && !surely_has_none && !self.is_added()
    }

    /// SPIR-V has no `bool` in a block, so only the declaration tells one from a `uint`.
    fn restore_bool(&mut self, table: &Table) {
        let mut member_names = self.name.split('.').skip(1).map(|member| member.split('[').next().unwrap_or_default());
        let find_member = |parent, name| table.members(parent).iter().find(|member| member.name == name);
        let declared = self.declaration(table).and_then(|root| member_names.try_fold(root, find_member));
        let declared_type = declared.and_then(|declared| Numeric::from_glsl(declared.ty));
        if let Some(Type::Numeric(numeric @ Numeric { scalar: Scalar::Uint, .. })) = &mut self.ty
            && declared_type.is_some_and(|declared| declared.scalar == Scalar::Bool)
        {
            numeric.scalar = Scalar::Bool;
        }
    }
}
