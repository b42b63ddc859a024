//! What a chain needs of a shader in order to draw it together with others.

use std::any::TypeId;

use uniform_glsl::Driver;

use super::main_field;
use crate::{
    backend::HostState,
    error::Result,
    gpu::Gpu,
    shader::Shader,
    source::{ColorFunction, MAIN_INPUT, Source},
    uniform::{Field, FieldMask, Type, Uniforms, Values, declarations, hash_of, leaves, validate::validate},
};

/// A [`Shader`] without its type. It may or may not be a per-pixel filter.
pub trait PerPixel {
    /// A hash of all that [`read`](Self::read) depends on. It is `None` if the GLSL was edited, or is plainly not per-pixel.
    fn key(&self) -> Option<u128>;

    /// Links the shader alone, which must succeed before it is joined.
    ///
    /// So a mistake is found in the user's own text, and a later edit that fails has a program to go back to.
    fn link(&mut self, gpu: &mut Gpu) -> Result<()>;

    /// Reads the GLSL, which has linked and has this key. The result is `None` if the shader cannot be joined.
    fn read(&self, gpu: &mut Gpu, key: u128) -> Result<Option<Joinable>>;

    /// Checks the values' rules, and copies them to those of a joined draw, from the index `first` on.
    fn copy_values(&self, joined: &mut Values, first: usize) -> Result<()>;
}

/// A per-pixel filter as one context reads it. Shaders with the same [key](PerPixel::key) share one.
pub struct Joinable {
    pub(crate) key: u128,
    pub(crate) function: ColorFunction,
    pub(super) allows_compute: bool,
    /// The [`leaves`] of the struct.
    pub(super) uniforms: Vec<JoinedUniform>,
}

pub(super) struct JoinedUniform {
    pub name: String,
    pub ty: Type,
    /// Whether it is a sampler that must be set. In a joined draw all are optional, since their filter may be off.
    pub needs_texture: bool,
}

impl<U: Uniforms + 'static> PerPixel for Shader<U> {
    fn key(&self) -> Option<u128> {
        let may_join = !self.links.is_edited() && self.source().may_be_per_pixel();
        may_join.then(|| hash_of((self.source(), TypeId::of::<U>(), self.values.revision(), self.allows_compute())))
    }

    fn link(&mut self, gpu: &mut Gpu) -> Result<()> {
        let is_linked = self.links.is_selected(&*gpu.context()?, &self.values);
        if !is_linked {
            gpu.run(HostState::Restore, |context| self.select_link(context, None))?;
        }
        // This program may never draw, and so the link must end its trial.
        self.links.accept();
        #[cfg(feature = "reload")]
        self.report_reload();
        Ok(())
    }

    fn read(&self, gpu: &mut Gpu, key: u128) -> Result<Option<Joinable>> {
        let fields = self.values.fields();
        let main = main_field(&self.values).and_then(|ident| fields.iter().find(|field| field.ident == ident));
        let Some(main) = main.filter(|main| main.name == MAIN_INPUT) else { return Ok(None) };
        if !self.values.external().is_empty() || !leaves(&fields).all(|field| can_be_copied(&field.ty)) {
            return Ok(None);
        }
        let Some(mut function) = read_function(gpu, self.source(), &fields)? else { return Ok(None) };
        // A `check` must be shown the picture, so the picture has to exist.
        function.reads_input |= main.checked;
        let uniforms = leaves(&fields).map(JoinedUniform::of).collect();
        Ok(Some(Joinable { key, function, allows_compute: self.allows_compute(), uniforms }))
    }

    fn copy_values(&self, joined: &mut Values, first: usize) -> Result<()> {
        validate(&self.values, FieldMask::ALL)?;
        joined.copy_from(first, &self.values);
        Ok(())
    }
}

impl JoinedUniform {
    fn of(field: Field) -> Self {
        let needs_texture = matches!(field.ty, Type::Sampler(_)) && !field.optional && field.name != MAIN_INPUT;
        Self { name: field.name.to_owned(), ty: field.ty, needs_texture }
    }
}

fn read_function(gpu: &mut Gpu, source: &Source, fields: &[Field]) -> Result<Option<ColorFunction>> {
    gpu.run(HostState::Restore, |context| {
        let backend = &*context.backend;
        let driver = Driver { dialect: backend.dialect(), defines: &|question| backend.defines(question) };
        Ok(source.color_function(&driver, &declarations(fields)))
    })
}

/// Whether a joined draw can hold a copy of a field of this type.
fn can_be_copied(ty: &Type) -> bool {
    match ty {
        Type::Sampler(sampler) => !sampler.is_image(),
        _ => is_numbers(ty),
    }
}

fn is_numbers(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Struct(schema) => schema.fields.iter().all(|field| is_numbers(&field.ty)),
        innermost => matches!(innermost, Type::Numeric(_)),
    }
}
