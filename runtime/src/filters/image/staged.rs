//! The filters that need more than one draw of one shader.

use std::{
    fmt,
    ops::{Deref, DerefMut},
    path::Path,
};

use glam::UVec2;

use super::Cube;
use crate::{
    chain::{ChainContext, ChainPass},
    error::{Error, Result},
    gpu::{Gpu, Target},
    shader::{Holder, Store},
    uniform::{Fingerprint, Reflect, Uniforms},
};

/// The draws of a filter that one shader cannot do. Its input is its field `source`.
pub trait Stages: Uniforms + Send + 'static {
    /// The shaders, and whatever else is kept between runs.
    type Passes: Default + Send;

    /// Draws the result. Every `range` has been checked.
    fn run(&self, passes: &mut Self::Passes, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()>;

    /// The size of the result.
    fn output_size(&self, input: UVec2) -> UVec2 {
        input
    }

    /// The lookup table that it holds beside its uniforms, which a preset stores by its path.
    #[doc(hidden)]
    fn table(&self) -> Option<&Cube> {
        None
    }

    /// See [`table`](Self::table).
    #[doc(hidden)]
    fn table_mut(&mut self) -> Option<&mut Cube> {
        None
    }
}

/// What [`Shader`](crate::Shader) is to the other filters, for those with [`Stages`]: a pass that derefs to its struct and has its
/// setters. It runs in a [`Chain`](crate::Chain), whose pool has the targets between its draws.
#[derive(Default)]
pub struct Staged<U: Stages<Passes = P>, P = <U as Stages>::Passes> {
    values: U,
    passes: P,
}

impl<U: Stages> Staged<U> {
    /// A pass with these values. Nothing reaches the GPU before its first run.
    pub fn new(values: U) -> Self {
        Self { values, passes: U::Passes::default() }
    }
}

impl<U: Stages> ChainPass for Staged<U> {
    fn values(&self) -> &dyn Reflect {
        &self.values
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut self.values
    }

    fn input_field(&self) -> Option<&str> {
        Some("source")
    }

    fn output_size(&self, input: UVec2, _: UVec2) -> UVec2 {
        self.values.output_size(input)
    }

    // No shader sees the struct itself, so no draw would check it.
    fn prepare(&mut self, _: &mut Gpu) -> Result<()> {
        self.values.check_rules()
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        self.values.run(&mut self.passes, gpu, context, output)
    }

    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        self.values().add_to(fingerprint);
        fingerprint.add(self.values.table());
    }

    fn file(&self) -> Option<&Path> {
        self.values.table()?.path()
    }

    fn open_file(&mut self, path: &Path) -> Result<()> {
        let refusal =
            || Error::Usage(format!("`{}` reads no file, so it cannot take {}", U::SCHEMA.name, path.display()));
        let table = self.values.table_mut().ok_or_else(refusal)?;
        Cube::open(path).map(|cube| *table = cube)
    }

    fn share_file(&mut self, other: &dyn ChainPass) -> bool {
        let theirs = other.downcast_ref::<Self>().and_then(|other| other.values.table());
        let (Some(own), Some(theirs)) = (self.values.table_mut(), theirs) else { return false };
        own.clone_from(theirs);
        true
    }
}

impl<U: Stages> Deref for Staged<U> {
    type Target = U;

    fn deref(&self) -> &U {
        &self.values
    }
}

impl<U: Stages> DerefMut for Staged<U> {
    fn deref_mut(&mut self) -> &mut U {
        &mut self.values
    }
}

impl<U: Stages> Holder for &mut Staged<U> {
    type Values = U;
}

impl<U: Stages, T> Store<T> for &mut Staged<U> {
    fn store(self, _: usize, field: fn(&mut U) -> &mut T, value: T) {
        *field(&mut self.values) = value;
    }
}

impl<U: Stages + fmt::Debug> fmt::Debug for Staged<U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Staged").field(&self.values).finish()
    }
}
