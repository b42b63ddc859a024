//! What a shader does for a batch: it links a program that reads objects from a buffer, and points it at some of them.
//!
//! `source/objects.rs` writes the GLSL of such a program, and `batch` fills the buffer.

use std::ops::Range;

use uniform_glsl::Kind;

use super::{Shader, link::Link};
use crate::{
    backend::{BlockIndex, BufferRange, HostState, UniformIndex},
    error::{Error, Result},
    gpu::{Context, Gpu, Program},
    resource::{BufferId, Handle},
    source::{FIRST_OBJECT, OBJECTS, ObjectLayout},
    uniform::{PlacedField, Uniforms, placed_fields, words_of},
};

/// The part of a batch's buffer that one draw reads.
#[derive(Clone, Copy)]
pub(crate) struct ObjectRange<'a> {
    pub layout: ObjectLayout,
    pub buffer: &'a Handle<BufferId>,
    /// The byte of the buffer at which the uniform block starts.
    pub block_start: usize,
    /// The byte of the buffer at which the draw's first object starts.
    pub first_object: usize,
}

/// Where a program takes in its objects. The driver drops the block and the uniform if no field of the object is read.
#[derive(Default)]
pub(super) struct ObjectBindings {
    block: Option<BlockIndex>,
    first_object: Option<UniformIndex>,
    initialized: Vec<InitializedField>,
}

/// A field of the object whose uniform has an initializer in the GLSL.
pub(crate) struct InitializedField {
    pub label: String,
    /// Where it lies within an object.
    pub words: Range<usize>,
}

impl<U: Uniforms> Shader<U> {
    /// Runs the tasks that wait, and links the program that reads objects of this layout.
    ///
    /// It returns the object's fields that have initializers.
    pub(crate) fn link_for_objects(
        &mut self,
        gpu: &mut Gpu,
        layout: ObjectLayout,
        host_state: HostState,
    ) -> Result<&[InitializedField]> {
        // A task may reload the GLSL, which must then be linked for these objects too.
        self.links.objects = Some(layout);
        self.run_tasks(gpu)?;
        gpu.run(host_state, |context| self.link_with_fallback(context, Some(layout)))?;
        Ok(&self.links.selected().object_bindings.initialized)
    }
}

impl ObjectRange<'_> {
    /// Points the program of `link`, which is in use, at this range. `previous` is the range that it reads now, if any.
    pub(super) fn bind(&self, context: &mut Context, link: &Link, previous: Option<&Self>) -> Result<()> {
        let buffer = context.id_of(self.buffer, "the batch's buffer")?;
        if let Some(block) = link.object_bindings.block
            && previous.is_none_or(|previous| previous.block_start != self.block_start)
        {
            let range = BufferRange { buffer, offset: self.block_start, size: self.layout.block_size };
            context.backend.bind_buffer(block, range);
        }
        if let Some(uniform) = link.object_bindings.first_object {
            let first_vec4 = [((self.first_object - self.block_start) / 16) as u32];
            let has_changed = context.programs[link.program].last_sent(uniform).update(&first_vec4);
            if has_changed {
                context.backend.upload(uniform, 0, &first_vec4);
            }
        }
        Ok(())
    }
}

impl ObjectBindings {
    pub fn new(program: &Program, layout: ObjectLayout) -> Result<Self> {
        let mut initialized = Vec::new();
        for PlacedField { field, first_word } in placed_fields(layout.schema.fields, 0) {
            // The rewrite turns each of these uniforms into a plain variable, so the driver should know none of them.
            if program.linked.uniforms.iter().any(|uniform| uniform.root() == field.name) {
                let reason = "cannot vary in a batch, as its declaration could not be read; write it without macros";
                return Err(Error::Value { field: field.label(""), reason: reason.into() });
            }
            let has_initializer = program.interface.with_table(|table| {
                let declared = table.top_level().iter().find(|declared| declared.name == field.name);
                declared.is_some_and(|declared| declared.kind == Kind::Initialized)
            });
            if has_initializer {
                let words = first_word..first_word + words_of(&field.ty);
                initialized.push(InitializedField { label: field.label(""), words });
            }
        }
        Ok(Self {
            block: program.linked.blocks.iter().position(|block| block.name == OBJECTS).map(BlockIndex),
            first_object: program.uniforms_by_name.get(FIRST_OBJECT).copied(),
            initialized,
        })
    }
}
