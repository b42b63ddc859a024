//! A link: one program on one context, paired with the fields of the struct that feeds it.

mod as_compute;
mod set;

use std::sync::Arc;

pub(super) use as_compute::ComputeLink;
pub(super) use set::{LinkSet, SourceEdit};
use uniform_glsl::Report;

use super::{bindings::Bindings, block::check_block_size, objects::ObjectBindings};
use crate::{
    backend::Limits,
    error::{Error, Result},
    gpu::{Context, ProgramRequest},
    resource::{Owner, ProgramId},
    source::{ObjectLayout, Source, StoredOutput},
    uniform::{Field, Type, Uniforms, check_names, declarations, leaves, push},
};

pub(super) struct Link {
    /// Identifies the context.
    owner: Arc<Owner>,
    source: Arc<Source>,
    /// The [`revision`](crate::Uniforms::revision) of the values that the bindings were made for.
    revision: u64,
    /// The objects that the program reads, if it is a batch's.
    objects: Option<ObjectLayout>,
    pub program: ProgramId,
    pub bindings: Bindings,
    pub object_bindings: ObjectBindings,
    /// Keeps the context from freeing the program.
    _program_user: Arc<()>,
}

/// What a link needs to know about a shader's struct. Linking is not generic, so that it is compiled only once.
struct StructDescription<'a> {
    name: &'static str,
    fields: &'a [Field<'a>],
    external: &'a [&'a str],
    revision: u64,
}

impl Link {
    fn new<U: Uniforms>(
        context: &mut Context,
        source: Arc<Source>,
        values: &U,
        objects: Option<ObjectLayout>,
        as_compute: Option<&[StoredOutput]>,
    ) -> Result<Self> {
        let (fields, external) = (values.fields(), values.external());
        let description = StructDescription {
            name: U::SCHEMA.name,
            fields: &fields,
            external: &external,
            revision: values.revision(),
        };
        Self::of_description(context, source, description, objects, as_compute)
    }

    fn of_description(
        context: &mut Context,
        source: Arc<Source>,
        description: StructDescription,
        objects: Option<ObjectLayout>,
        as_compute: Option<&[StoredOutput]>,
    ) -> Result<Self> {
        let StructDescription { name, fields, external, revision } = description;
        // The declarations must be known before the GLSL is read, so this cannot wait for the reader. A mention in a
        // comment only costs them needlessly.
        let includes_declarations = source.mentions("<uniforms>");
        check_names(fields, external, includes_declarations)?;
        check_block_sizes(fields, context.backend.limits())?;
        let push_faults = Report::text(|report| _ = push::pushed_end(fields, false, 0, report));
        if !push_faults.is_empty() {
            return Err(Error::Mismatch { name, faults: push_faults.lines().map(str::to_owned).collect() });
        }

        // Declarations that are not included are left out, so that different structs with one source share a program.
        let declarations = if includes_declarations { declarations_of(fields, objects) } else { String::new() };
        let pushed = push::pushed_names(fields, false);
        let request = ProgramRequest {
            source: &source,
            declarations: &declarations,
            external,
            pushed: &pushed,
            objects,
            as_compute,
        };
        let id = context.programs.get_or_link(&mut *context.backend, request)?;
        context.backend.label_program(id, name);
        let program = &context.programs[id];
        let object_bindings = match objects {
            Some(layout) => ObjectBindings::new(program, layout)?,
            None => ObjectBindings::default(),
        };
        let bindings = Bindings::new(program, fields, external).map_err(|faults| Error::Mismatch { name, faults })?;
        Ok(Self {
            owner: context.owner.clone(),
            source,
            revision,
            objects,
            program: id,
            bindings,
            object_bindings,
            _program_user: program.add_user(),
        })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // The program may be idle now, and the context's next call should see whether to free it.
        self.owner.note_drop();
    }
}

/// The text that `#include <uniforms>` stands for. It declares the fields, and any further ones of a batch's object.
fn declarations_of(fields: &[Field], objects: Option<ObjectLayout>) -> String {
    let object_fields = leaves(objects.map_or(&[], |objects| objects.schema.fields));
    let further = object_fields.filter(|field| leaves(fields).all(|shared| shared.name != field.name));
    declarations(&fields.iter().copied().chain(further).collect::<Vec<_>>())
}

/// Refuses a block that the device cannot hold. A driver would refuse it too, but without naming the field.
fn check_block_sizes(fields: &[Field], limits: &Limits) -> Result<()> {
    for field in fields.iter().filter(|field| !field.optional) {
        match *field.ty.innermost() {
            Type::Struct(schema) => check_block_sizes(schema.fields, limits)?,
            Type::Block(schema, layout) => {
                check_block_size(&field.label(""), layout, layout.block_size(schema.fields), limits)?;
            }
            _ => {}
        }
    }
    Ok(())
}
