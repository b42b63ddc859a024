//! A pass in its place in a chain, and the ways to name it.

use std::{fmt, marker::PhantomData};

use uniform_glsl::shown;

use super::{Chain, ChainPass};
use crate::{
    error::{Error, Result},
    resource::Meaning,
    shader::{Shader, color::Route},
    sync::unique_id,
    uniform::{Fingerprint, Values},
};

/// Names one pass of a [`Chain`] until the pass is removed. No other pass ever gets the same id.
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

/// A pass in its place in a [`Chain`], with the settings that the chain applies to any pass.
pub struct PassSlot {
    /// What errors and menus call the pass. At first it is the name of the pass's struct, or of its GLSL file.
    pub name: String,
    /// Whether the pass is left out, so that its input stands for its result.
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
        let name = default_name(&*pass).to_owned();
        Self { name, bypass: false, mix: 1.0, meaning: None, id: PassId(unique_id()), pass }
    }

    /// The pass's id.
    pub fn id(&self) -> PassId {
        self.id
    }

    /// The pass's typed key, if it is a `P`.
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

    /// The pass, if it is a chain itself.
    pub(super) fn nested(&self) -> Option<&Chain> {
        self.pass().downcast_ref()
    }

    pub(super) fn nested_mut(&mut self) -> Option<&mut Chain> {
        self.pass_mut().downcast_mut()
    }

    /// Whether the pass would have no effect on the picture, and so is not run.
    pub(super) fn is_off(&self) -> bool {
        self.bypass || self.mix == 0.0
    }

    /// The route through the pass, with the meaning that the slot states. `input` is `None` if the main input is unset.
    pub(super) fn route(&self, input: Option<Meaning>) -> Route {
        let route = self.pass.route(input);
        match self.meaning {
            Some(stated) => Route { written: stated, result: stated, ..route },
            None => route,
        }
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

    /// What an error calls the pass at `index`. The label has its number too, since several passes may have one name.
    pub(super) fn label(&self, index: usize) -> String {
        format!("`{}` (pass {})", shown(&self.name), index + 1)
    }

    /// Wraps an error of the pass at `index`, so that it names the pass.
    pub(crate) fn failed(&self, index: usize, cause: Error) -> Error {
        let pass = self.label(index);
        cause.located(format!("in {pass}"), |cause| Error::Pass { pass, cause: Box::new(cause) })
    }
}

/// The name of a new slot: `Taa` for a struct `TaaSettings`, and the name of the GLSL file where there is no struct.
fn default_name(pass: &dyn ChainPass) -> &str {
    if let Some(shader) = pass.downcast_ref::<Shader<Values>>()
        && let Some((_, path)) = shader.source().stages().last()
    {
        return path.rsplit('/').next().unwrap_or(path);
    }
    let name = pass.values().struct_name();
    name.strip_suffix("Settings").filter(|stem| !stem.is_empty()).unwrap_or(name)
}

impl fmt::Debug for PassSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, bypass, mix, .. } = self;
        f.debug_struct("PassSlot").field("name", name).field("bypass", bypass).field("mix", mix).finish_non_exhaustive()
    }
}
