//! A pass in its place in a chain, and the ways to name it.

use std::{
    fmt,
    marker::PhantomData,
    sync::atomic::{AtomicU64, Ordering},
};

use uniform_glsl::shown;

use super::{Chain, ChainPass};
use crate::{
    error::{Error, Result},
    resource::Meaning,
    shader::Shader,
    uniform::{Fingerprint, Values},
};

/// Names a pass of a [`Chain`] for as long as it is in it. It is never given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassId(u64);

/// A [`PassId`] that knows the type of its pass: `chain[blur].radius = 4.0`.
pub struct PassKey<P>(PassId, PhantomData<fn() -> P>);

impl<P> PassKey<P> {
    pub(super) fn new(id: PassId) -> Self {
        Self(id, PhantomData)
    }

    /// The id without the type. `chain[key.id()]` is the pass's [`PassSlot`].
    pub fn id(self) -> PassId {
        self.0
    }
}

impl<P> From<PassKey<P>> for PassId {
    fn from(key: PassKey<P>) -> Self {
        key.0
    }
}

impl<P> Clone for PassKey<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for PassKey<P> {}

impl<P> fmt::Debug for PassKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PassKey").field(&self.0).finish()
    }
}

/// A pass in its place in a [`Chain`].
pub struct PassSlot {
    /// What errors and menus call it. At first it is the name of its struct, or of its file of GLSL.
    pub name: String,
    /// The pass is not run, and its input stands for its result.
    pub bypass: bool,
    /// How much of the result shows over the input, from 0 to 1. Colours are weighed by their alpha.
    pub mix: f32,
    /// What the numbers that the pass writes stand for, if not what its input's do: for GLSL that encodes, or makes a mask.
    pub meaning: Option<Meaning>,
    id: PassId,
    pass: Box<dyn ChainPass>,
}

impl PassSlot {
    pub(super) fn new(pass: Box<dyn ChainPass>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let file = pass.downcast_ref::<Shader<Values>>().and_then(|shader| shader.source().stages().last());
        let name = match (file, pass.values().struct_name()) {
            (Some((_, path)), _) => path.rsplit('/').next().unwrap_or(path),
            (None, name) => name.strip_suffix("Settings").filter(|stem| !stem.is_empty()).unwrap_or(name),
        };
        Self {
            name: name.to_owned(),
            bypass: false,
            mix: 1.0,
            meaning: None,
            id: PassId(NEXT.fetch_add(1, Ordering::Relaxed)),
            pass,
        }
    }

    /// Its id.
    pub fn id(&self) -> PassId {
        self.id
    }

    /// Its typed key, if the pass is a `P`.
    pub fn key<P: ChainPass>(&self) -> Option<PassKey<P>> {
        self.pass().downcast_ref::<P>().map(|_| PassKey::new(self.id))
    }

    /// The pass.
    pub fn pass(&self) -> &dyn ChainPass {
        &*self.pass
    }

    /// The pass, to change.
    pub fn pass_mut(&mut self) -> &mut dyn ChainPass {
        &mut *self.pass
    }

    pub(super) fn into_pass(self) -> Box<dyn ChainPass> {
        self.pass
    }

    pub(super) fn nested(&self) -> Option<&Chain> {
        self.pass().downcast_ref()
    }

    pub(super) fn nested_mut(&mut self) -> Option<&mut Chain> {
        self.pass_mut().downcast_mut()
    }

    pub(super) fn is_off(&self) -> bool {
        self.bypass || self.mix == 0.0
    }

    pub(super) fn add_to(&self, fingerprint: &mut Fingerprint) {
        fingerprint.add((self.id, self.mix.to_bits(), self.meaning));
        self.pass.fingerprint(fingerprint);
    }

    pub(crate) fn check_mix(&self) -> Result<()> {
        if (0.0..=1.0).contains(&self.mix) {
            return Ok(());
        }
        Err(Error::Value {
            field: "`mix`".into(),
            reason: format!("holds {}, which is outside its range 0..=1", self.mix),
        })
    }

    /// With its number, since several passes may have one name.
    pub(super) fn label(&self, index: usize) -> String {
        format!("`{}` (pass {})", shown(&self.name), index + 1)
    }

    pub(crate) fn failed(&self, index: usize, cause: Error) -> Error {
        Error::Pass { pass: self.label(index), cause: Box::new(cause) }
    }
}

impl fmt::Debug for PassSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, bypass, mix, .. } = self;
        f.debug_struct("PassSlot").field("name", name).field("bypass", bypass).field("mix", mix).finish_non_exhaustive()
    }
}
