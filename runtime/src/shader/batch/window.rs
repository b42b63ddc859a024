//! The part of a batch's buffer that one draw reads, and where a program takes it in.

use std::ops::Range;

use uniform_glsl::Kind;

use crate::{
    backend::Limits,
    error::{Error, Result},
    gpu::{Context, Program},
    resource::Handle,
    shader::link::Link,
    source::{FIRST_OBJECT, OBJECTS, Objects},
    uniform::{Schema, object_stride, placed_fields, words_of},
};

/// Some drivers allow far larger blocks, and then compile slowly or copy all of one at each draw.
const MAX_BLOCK_SIZE: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(in crate::shader) struct Window<'a> {
    pub(in crate::shader) layout: Objects,
    buffer: &'a Handle,
    alignment: usize,
    /// The byte at which the block starts.
    offset: usize,
    /// The byte at which the draw's first object does.
    first: usize,
}

impl<'a> Window<'a> {
    pub(super) fn layout(schema: &'static Schema, limits: &Limits) -> Result<Objects> {
        let block_size = limits.uniform_block_size.min(MAX_BLOCK_SIZE) / 16 * 16;
        // An object may start anywhere after an aligned offset.
        let largest = (block_size + 16).saturating_sub(alignment(limits));
        let what = format_args!("the size in bytes of `{}` in a batch", schema.name);
        Error::check_limit(what, object_stride(schema) * 16, largest)?;
        Ok(Objects { schema, block_size })
    }

    pub(super) fn new(layout: Objects, buffer: &'a Handle, limits: &Limits) -> Self {
        Self { layout, buffer, alignment: alignment(limits), offset: 0, first: 0 }
    }

    /// Moves on to `objects`, and returns how many of them fit. The block stays where it is if all of them do.
    pub(super) fn show(&mut self, objects: Range<usize>) -> usize {
        let stride = object_stride(self.layout.schema) * 16;
        self.first = objects.start * stride;
        if objects.end * stride > self.offset + self.layout.block_size {
            self.offset = self.first / self.alignment * self.alignment;
        }
        objects.len().min((self.offset + self.layout.block_size - self.first) / stride)
    }

    /// Gives it to a program that is in use, and has `bound` already.
    pub(in crate::shader) fn bind(&self, bound: Option<&Self>, context: &mut Context, link: &Link) -> Result<()> {
        let Link { program, inlets: at, .. } = link;
        let buffer = context.id(self.buffer, "the batch's buffer")?;
        if let Some(block) = at.block.filter(|_| bound.is_none_or(|bound| bound.offset != self.offset)) {
            context.backend.bind_buffer(block, buffer, self.offset, self.layout.block_size);
        }
        let first = &[((self.first - self.offset) / 16) as u32];
        if let Some(uniform) = at.first
            && context.programs.all[*program].slots[uniform].hash.update(first)
        {
            context.backend.upload(uniform, 0, first);
        }
        Ok(())
    }
}

fn alignment(limits: &Limits) -> usize {
    limits.block_alignment.max(16)
}

/// What a batch must know of its program. The driver drops the block and the uniform if no field is read.
#[derive(Default)]
pub(in crate::shader) struct Inlets {
    block: Option<usize>,
    first: Option<usize>,
    pub(super) initialized: Vec<Initialized>,
}

/// A field of the object whose uniform has an initializer.
pub(super) struct Initialized {
    pub label: String,
    pub words: Range<usize>,
}

impl Inlets {
    pub(in crate::shader) fn find(program: &Program, objects: Objects) -> Result<Self> {
        let mut initialized = Vec::new();
        for (field, word) in placed_fields(objects.schema.fields, 0) {
            let (label, words) = (field.label(""), word..word + words_of(&field.ty));
            let kind = program.interface.with_table(|table| {
                table.top_level().iter().find(|declared| declared.name == field.name).map(|declared| declared.kind)
            });
            if program.linked.uniforms.iter().any(|uniform| uniform.root() == field.name) {
                let reason = "cannot vary in a batch, as its declaration could not be read; write it without macros";
                return Err(Error::Value { field: label, reason: reason.into() });
            }
            initialized.extend((kind == Some(Kind::Initialized)).then_some(Initialized { label, words }));
        }
        let block = program.linked.blocks.iter().position(|block| block.name == OBJECTS);
        Ok(Self { block, first: program.by_name.get(FIRST_OBJECT).copied(), initialized })
    }
}
