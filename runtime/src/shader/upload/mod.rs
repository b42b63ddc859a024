//! Bringing a program up to date with a shader's values.
//!
//! `walk` visits the fields beside their bindings. `uploader` compares each value with what the program holds, and calls
//! the backend, through `textures` for a sampler or an image. Both are generic and inlined, so for each struct they compile to straight code with no dispatch on types.

mod textures;
mod uploader;
mod walk;

use uploader::Uploader;
use walk::{FieldWalk, Mode};

use super::{Shader, destination::Destination};
use crate::{
    backend::{ApiFunctions, Linked, Turn},
    error::{Error, Result},
    gpu::{BoundTextures, Context, Gpu, Program},
    uniform::{FieldMask, Uniforms, validate::validate},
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

    /// Updates the selected program inside a pass, where the [`Turn`] has not advanced since the last upload.
    #[inline(always)]
    pub(super) fn upload_dirty(
        &mut self,
        context: &mut Context,
        destination: Destination,
        functions: &ApiFunctions,
    ) -> Result<()> {
        self.upload(context, destination, Mode::Steady(functions))
    }

    #[inline(always)]
    fn upload(&mut self, context: &mut Context, destination: Destination, mode: Mode) -> Result<()> {
        let link = self.links.selected();
        let bindings = &link.bindings;
        let Context { backend, owner, programs, fallback_textures, bound_textures, stats, gathered_words, .. } =
            context;
        let Program { writer, uniforms, blocks, linked, .. } = &mut programs[link.program];

        let holds_our_values = mode.is_steady() || *writer == Some(self.writer);
        if !mode.is_steady() {
            // Until all is sent, the program holds nobody's values. That stays true after an error or a panic.
            *writer = None;
            bound_textures.clear();
        }
        // Textures and buffers are bound to the context, so outside a steady run they are bound again at each draw.
        let resource_fields = if mode.is_steady() { bindings.block_fields } else { bindings.resource_fields };
        let wanted = if holds_our_values { self.dirty.union(resource_fields) } else { FieldMask::ALL };

        let uploader = &mut Uploader {
            backend: &mut **backend,
            owner,
            fallback_textures,
            bound_textures,
            uniforms,
            blocks,
            stats,
            gathered_words,
            destination,
            has_images: bindings.has_images,
            are_blocks_bound: mode.is_steady(),
            error: None,
        };
        // With this one assertion, the compiler can drop the bounds check for each field's node.
        assert!(bindings.fields.len() >= U::SCHEMA.fields.len());
        self.values.visit_fields(&mut FieldWalk { nodes: &bindings.fields, wanted, uploader, mode });
        if !holds_our_values {
            for node in &bindings.unfed {
                uploader.restore_initializer(node);
            }
        }
        if let Some(error) = uploader.error.take() {
            return Err(*error);
        }
        if bindings.has_images {
            check_images_are_not_sampled(bound_textures, linked)?;
        }

        if self.dirty != FieldMask::EMPTY {
            // The shader's other programs have missed this change.
            self.writer.generation += 1;
        }
        *writer = Some(self.writer);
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
