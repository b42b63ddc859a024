//! Bringing a program up to date with a shader's values.
//!
//! `walk` visits the fields beside their bindings. `uploader` compares each value with what the program holds, and calls
//! the backend, through `textures` for a sampler or an image. Both are generic and inlined, so for each struct they compile to straight code with no dispatch on types.

mod textures;
mod uploader;
mod walk;

use uploader::Uploader;
use walk::{FieldWalk, Mode};

use super::{Shader, bindings::count_values, destination::Destination};
use crate::{
    backend::{ApiFunctions, Linked, Turn},
    error::{Error, Result},
    gpu::{BoundTextures, Context, Gpu, Program, Tally},
    uniform::{FieldMask, Type, Uniforms, validate::validate},
};

impl<U: Uniforms> Shader<U> {
    /// Checks the `range` and the `check` of each dirty field. This must come before any of them is sent.
    #[inline(always)]
    pub(super) fn check_rules(&self) -> Result<()> {
        if const { U::SCHEMA.treats_color() } {
            self.check_meanings()?;
        }
        let fields = self.dirty.intersection(self.links.selected().bindings.fields_with_rules);
        if fields == FieldMask::EMPTY { Ok(()) } else { self.validate(fields) }
    }

    #[inline(never)]
    fn validate(&self, fields: FieldMask) -> Result<()> {
        let turn = Turn::current();
        validate(&self.values, fields)?;
        // A `check` function is the user's code. If it has used another context, ours may no longer be current.
        if Turn::current() == turn { Ok(()) } else { Err(Gpu::used_during_draw()) }
    }

    /// Updates the selected program, which is in use. Other shaders may have used it since this one last did.
    #[inline(always)]
    pub(super) fn upload_all_stale(&mut self, context: &mut Context, destination: Destination) -> Result<()> {
        self.upload(context, destination, Mode::Full)
    }

    /// Readies the selected program, which is up to date, for [`upload_dirty`](Self::upload_dirty).
    pub(super) fn begin_steady_uploads(&mut self, context: &mut Context) {
        // The shader's other programs will miss what those send. That is noted once, here, and not at each draw.
        self.writer.generation += 1;
        context.programs[self.links.selected().program].writer = Some(self.writer);
    }

    /// Updates the selected program inside a pass, where the [`Turn`] has not advanced since
    /// [`begin_steady_uploads`](Self::begin_steady_uploads).
    #[inline(always)]
    pub(super) fn upload_dirty(
        &mut self,
        context: &mut Context,
        destination: Destination,
        functions: &ApiFunctions,
    ) -> Result<()> {
        // Each API gets a walk of its own, in which no field asks which it is.
        if functions.stages_values() {
            self.upload(context, destination, Mode::Staged)
        } else {
            self.upload(context, destination, Mode::Direct(functions))
        }
    }

    #[inline(always)]
    fn upload(&mut self, context: &mut Context, destination: Destination, mode: Mode) -> Result<()> {
        let link = self.links.selected();
        let bindings = &link.bindings;
        let Context { backend, owner, programs, fallback_textures, bound_textures, stats, gathered_words, .. } =
            context;
        let program = &mut programs[link.program];
        // Any further values of a vast struct are found through their nodes.
        let value_count = const { count_values(&Type::Struct(U::SCHEMA)) }.min(Tally::CAPACITY);

        let holds_our_values = mode.is_steady() || program.writer == Some(self.writer);
        if !mode.is_steady() {
            // Until all is sent, the program holds nobody's values. That stays true after an error or a panic.
            program.writer = None;
            bound_textures.clear();
        }
        if !holds_our_values {
            program.arrange_values(&bindings.value_order[..value_count]);
        }
        let Program { writer, uniforms, values, blocks, linked, .. } = program;
        // Textures and buffers are bound to the context, so outside a steady run they are bound again at each draw.
        let resource_fields = if mode.is_steady() { bindings.block_fields } else { bindings.resource_fields };
        let wanted = if holds_our_values { self.dirty.union(resource_fields) } else { FieldMask::ALL };
        let wanted = wanted.intersection(bindings.active_fields);

        let uploader = &mut Uploader {
            backend: &mut **backend,
            owner,
            fallback_textures,
            bound_textures,
            uniforms,
            values,
            blocks,
            stats,
            tally: Tally::default(),
            gathered_words,
            destination,
            has_images: bindings.has_images,
            are_blocks_bound: mode.is_steady(),
            error: None,
        };
        let positions = 0..value_count;
        // With this one assertion, the compiler can drop the bounds check for each value.
        assert!(uploader.values.len() >= value_count);
        self.values.visit_fields(&mut FieldWalk { nodes: &bindings.fields, wanted, positions, uploader, mode });
        if !holds_our_values {
            for node in &bindings.unfed {
                uploader.restore_initializer(node);
            }
        }
        uploader.tally.add_to(uploader.stats);
        if let Some(error) = uploader.error.take() {
            return Err(*error);
        }
        if bindings.has_images {
            check_images_are_not_sampled(bound_textures, linked)?;
        }

        if !mode.is_steady() {
            if self.dirty != FieldMask::EMPTY {
                // The shader's other programs have missed this change.
                self.writer.generation += 1;
            }
            *writer = Some(self.writer);
        }
        self.dirty = FieldMask::EMPTY;
        Ok(())
    }
}

#[inline(never)]
fn check_images_are_not_sampled(bound: &BoundTextures, linked: &Linked) -> Result<()> {
    let Some(pair) = bound.sampler_of_image() else { return Ok(()) };
    let [sampler, image] = pair.map(|element| &linked.uniforms[element.uniform].name);
    let reason = format!("samples the level that is the image `{image}`; use `imageLoad`, or a view of other levels");
    Err(Error::Value { field: format!("`{sampler}`"), reason })
}
