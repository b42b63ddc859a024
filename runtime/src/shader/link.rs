//! A shader's programs, one on each context that it has drawn on.

use std::sync::Arc;

use super::plan::Plan;
use crate::{
    Error, Result, Source, Uniforms,
    backend::{Context, Limits},
    uniform::{Field, Layout, Owner, Type, declarations},
};

pub(super) struct Link {
    owner: Arc<Owner>,
    source: Arc<Source>,
    revision: u64,
    /// Its index in the context.
    pub program: usize,
    _user: Arc<()>,
    pub plan: Plan,
}

#[derive(Clone)]
pub(super) struct Links {
    wanted: Arc<Source>,
    /// The revision of the fields with which `wanted` failed while another source worked.
    refused_at: Option<u64>,
    /// The one selected last comes first.
    links: Vec<Arc<Link>>,
}

impl Links {
    pub fn new(source: Source) -> Self {
        Self { wanted: Arc::new(source), refused_at: None, links: Vec::new() }
    }

    pub fn source(&self) -> &Source {
        &self.wanted
    }

    pub fn replace_source(&mut self, source: Source) {
        if *self.wanted != source {
            (self.wanted, self.refused_at) = (Arc::new(source), None);
        }
    }

    /// The link of the last [`select`](Self::select), which must have succeeded.
    #[inline(always)]
    pub fn selected(&self) -> &Link {
        &self.links[0]
    }

    /// Finds or makes the link for this context, and returns whether it is new.
    pub fn select<U: Uniforms>(&mut self, context: &mut Context, values: &U) -> Result<bool> {
        let revision = values.revision();
        let last_good = self.links.first().map(|link| &link.source);
        let source = last_good.filter(|_| self.refused_at == Some(revision)).unwrap_or(&self.wanted);
        let is_here = |link: &Link, context: &Context| Arc::ptr_eq(&link.owner, &context.owner);
        let fits =
            |link: &Arc<Link>| is_here(link, context) && Arc::ptr_eq(&link.source, source) && link.revision == revision;
        if let Some(index) = self.links.iter().position(fits) {
            self.links.swap(0, index);
            return Ok(false);
        }
        match Link::new(context, source, U::SCHEMA.name, &values.fields(), &values.external(), revision) {
            Ok(link) => {
                self.links.retain(|old| !is_here(old, context) && !old.owner.is_gone());
                self.links.insert(0, Arc::new(link));
                Ok(true)
            }
            Err(error) => {
                self.refused_at = last_good.is_some_and(|good| !Arc::ptr_eq(good, &self.wanted)).then_some(revision);
                Err(error)
            }
        }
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
    ) -> Result<Self> {
        check_blocks(fields, context.backend.limits())?;
        // Left out where it is not used, so that different structs with one source still share their program.
        let own = if source.mentions("<uniforms>") { declarations(fields) } else { String::new() };
        let index = context.program(source, &own, external)?;
        let program = &context.programs.all[index];
        let plan = Plan::new(program, source, fields, external).map_err(|faults| Error::Mismatch { name, faults })?;
        let (owner, source, _user) = (context.owner.clone(), source.clone(), program.users.clone());
        Ok(Self { owner, source, revision, program: index, _user, plan })
    }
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
