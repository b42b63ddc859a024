//! A shader's programs, one on each context that it has drawn on.

use std::sync::Arc;

use uniform_glsl::Report;

use super::{batch::Inlets, plan::Plan};
use crate::{
    Error, Result, Source, Uniforms,
    backend::{Context, Limits},
    source::Objects,
    uniform::{Field, Layout, Owner, Type, declarations, placed_fields, push},
};

pub(super) struct Link {
    owner: Arc<Owner>,
    source: Arc<Source>,
    revision: u64,
    /// Its index in the context.
    pub program: usize,
    _user: Arc<()>,
    pub plan: Plan,
    /// What it reads its objects from, if it is a batch's.
    objects: Option<Objects>,
    pub inlets: Inlets,
}

#[derive(Clone)]
pub(super) struct Links {
    wanted: Arc<Source>,
    /// The links that stay in use because `wanted` failed on their contexts.
    fallbacks: Vec<Arc<Link>>,
    /// The one selected last comes first.
    links: Vec<Arc<Link>>,
    /// Those of the batch that drew last, unless the shader has drawn alone since. A reload links for the same.
    pub objects: Option<Objects>,
}

impl Links {
    pub fn new(source: Source) -> Self {
        Self { wanted: Arc::new(source), fallbacks: Vec::new(), links: Vec::new(), objects: None }
    }

    pub fn source(&self) -> &Source {
        &self.wanted
    }

    pub fn replace_source(&mut self, source: Source) {
        if *self.wanted != source {
            (self.wanted, self.fallbacks) = (Arc::new(source), Vec::new());
        }
    }

    /// The link of the last [`select`](Self::select), which must have succeeded.
    #[inline(always)]
    pub fn selected(&self) -> &Link {
        &self.links[0]
    }

    /// Finds or makes the link for this context, and returns whether it is new.
    pub fn select<U: Uniforms>(&mut self, context: &mut Context, values: &U, objects: Option<Objects>) -> Result<bool> {
        let revision = values.revision();
        self.objects = objects;
        let is_here =
            |link: &Link, context: &Context| Arc::ptr_eq(&link.owner, &context.owner) && link.objects == objects;
        let known = self.links.iter().position(|link| is_here(link, context) && link.revision == revision);
        let stands = |link: &Arc<Link>| {
            Arc::ptr_eq(&link.source, &self.wanted) || self.fallbacks.iter().any(|kept| Arc::ptr_eq(kept, link))
        };
        if let Some(index) = known.filter(|&index| stands(&self.links[index])) {
            self.links.swap(0, index);
            return Ok(false);
        }
        let link =
            Link::new(context, &self.wanted, U::SCHEMA.name, &values.fields(), &values.external(), revision, objects);
        let link = link.inspect_err(|_| self.fallbacks.extend(known.map(|index| self.links[index].clone())))?;
        for list in [&mut self.links, &mut self.fallbacks] {
            list.retain(|old| !is_here(old, context) && !old.owner.is_gone());
        }
        self.links.insert(0, Arc::new(link));
        Ok(true)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.owner.note_drop();
    }
}

impl Link {
    fn new(
        context: &mut Context,
        source: &Arc<Source>,
        name: &'static str,
        fields: &[Field],
        external: &[&str],
        revision: u64,
        objects: Option<Objects>,
    ) -> Result<Self> {
        check_blocks(fields, context.backend.limits())?;
        let push_faults = Report::text(|report| _ = push::pushed_end(fields, false, 0, report));
        if !push_faults.is_empty() {
            return Err(Error::Mismatch { name, faults: push_faults.lines().map(str::to_owned).collect() });
        }
        // Left out where it is not used, so that different structs with one source still share their program.
        let own = if source.mentions("<uniforms>") { own_declarations(fields, objects) } else { String::new() };
        let index = context.program(source, &own, external, &push::pushed_names(fields, false), objects)?;
        let program = &context.programs.all[index];
        let inlets = objects.map(|objects| Inlets::find(program, objects)).transpose()?.unwrap_or_default();
        let plan = Plan::new(program, source, fields, external).map_err(|faults| Error::Mismatch { name, faults })?;
        let (owner, source, _user) = (context.owner.clone(), source.clone(), program.users.clone());
        Ok(Self { owner, source, revision, program: index, _user, plan, objects, inlets })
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
