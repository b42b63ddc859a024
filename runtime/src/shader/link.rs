//! One program on one context, paired with the fields of the struct that feeds it.

use std::sync::Arc;

use uniform_glsl::Report;

use super::plan::Plan;
use crate::{
    backend::Limits,
    error::{Error, Result},
    gpu::Context,
    resource::Owner,
    shader::batch::Inlets,
    source::{Objects, Source, Stage},
    uniform::{Field, Layout, Type, check_names, declarations, placed_fields, push},
};

pub(super) struct Link {
    pub owner: Arc<Owner>,
    pub source: Arc<Source>,
    /// The [`revision`](crate::Uniforms::revision) of the values that the plan was made for.
    pub revision: u64,
    /// Its index in the context.
    pub program: usize,
    _user: Arc<()>,
    pub plan: Plan,
    /// What it reads its objects from, if it is a batch's.
    pub objects: Option<Objects>,
    pub inlets: Inlets,
    /// Whether a full-screen draw may leave pixels as they were, by `discard` or by a vertex stage of its own.
    pub may_skip_pixels: bool,
}

impl Drop for Link {
    fn drop(&mut self) {
        self.owner.note_drop();
    }
}

impl Link {
    pub fn new(
        context: &mut Context,
        source: &Arc<Source>,
        name: &'static str,
        fields: &[Field],
        external: &[&str],
        revision: u64,
        objects: Option<Objects>,
    ) -> Result<Self> {
        let includes_own = source.mentions("<uniforms>");
        check_names(fields, external, includes_own)?;
        check_blocks(fields, context.backend.limits())?;
        let push_faults = Report::text(|report| _ = push::pushed_end(fields, false, 0, report));
        if !push_faults.is_empty() {
            return Err(Error::Mismatch { name, faults: push_faults.lines().map(str::to_owned).collect() });
        }
        // Left out where it is not used, so that different structs with one source still share their program.
        let own = if includes_own { own_declarations(fields, objects) } else { String::new() };
        let index = context.program(source, &own, external, &push::pushed_names(fields, false), objects)?;
        let program = &context.programs.all[index];
        let inlets = objects.map(|objects| Inlets::find(program, objects)).transpose()?.unwrap_or_default();
        let plan = Plan::new(program, source, fields, external).map_err(|faults| Error::Mismatch { name, faults })?;
        let (owner, source, _user) = (context.owner.clone(), source.clone(), program.users.clone());
        let may_skip_pixels = source.mentions("discard") || source.stages().any(|(stage, _)| stage == Stage::Vertex);
        Ok(Self { owner, source, revision, program: index, _user, plan, objects, inlets, may_skip_pixels })
    }
}

/// What `#include <uniforms>` stands for: the fields, and those of a batch's object that they do not have too.
fn own_declarations(fields: &[Field], objects: Option<Objects>) -> String {
    let shared = placed_fields(fields, 0);
    let own = placed_fields(objects.map_or(&[], |objects| objects.schema.fields), 0).into_iter();
    let own = own.map(|(field, _)| *field).filter(|field| shared.iter().all(|(twin, _)| twin.name != field.name));
    declarations(&fields.iter().copied().chain(own).collect::<Vec<_>>())
}

/// Refuses a block that the device cannot hold, which a driver would do too, but in its own words.
fn check_blocks(fields: &[Field], limits: &Limits) -> Result<()> {
    fields.iter().filter(|field| !field.optional).try_for_each(|field| match *field.ty.innermost() {
        Type::Struct(schema) => check_blocks(schema.fields, limits),
        Type::Block(schema, layout) => {
            check_block_size(&field.label(""), layout, layout.block_size(schema.fields), limits)
        }
        _ => Ok(()),
    })
}

pub(super) fn check_block_size(label: &str, layout: Layout, size: usize, limits: &Limits) -> Result<()> {
    let limit = match layout {
        Layout::Std140 => limits.uniform_block_size,
        Layout::Std430 => limits.storage_block_size,
    };
    if limit == 0 {
        return Err(Error::Driver(format!("{label} is a storage block, which needs OpenGL 4.3 or GLES 3.1")));
    }
    Error::check_limit(format_args!("the size in bytes of the block {label}"), size, limit)
}
