//! What it takes to draw per-pixel filters with a joined shader, in a chain or alone.
//!
//! Joining is only ever an attempt. If it fails, the filters are drawn one by one, and then give either the picture or an
//! error in the user's own terms.

use std::{collections::HashMap, sync::Arc};

use super::pass::ChainPass;
use crate::{
    error::{Error, Result},
    gpu::Gpu,
    resource::Owner,
    shader::color::{Joinable, JoinedShader, Route, VariantFinder, Workspace},
};

/// The GLSL that has been read and the shaders that have been made, for one context.
#[derive(Default)]
pub(super) struct Joiner {
    /// Identifies the context. It is `None` before the first draw.
    owner: Option<Arc<Owner>>,
    /// What the GLSL of each [key](crate::shader::color::PerPixel::key) has turned out to be.
    readings: HashMap<u128, Reading>,
    /// Every variant that the present filters have needed, so that going back to one links nothing.
    shaders: Vec<Entry>,
    finder: VariantFinder,
}

#[derive(Default)]
struct Reading {
    /// It is `None` if the filter cannot be joined.
    filter: Option<Arc<Joinable>>,
    is_in_use: bool,
}

struct Entry {
    /// Identifies the series of filters that the shader draws.
    series: u128,
    shader: JoinedShader,
    has_linked: bool,
}

impl Joiner {
    /// Starts to [read](Self::read) the filters of one draw.
    pub fn begin(&mut self, gpu: &Gpu) -> Result<()> {
        let owner = &gpu.context()?.owner;
        if self.owner.as_ref().is_none_or(|known| !Arc::ptr_eq(known, owner)) {
            *self = Self { owner: Some(owner.clone()), ..Self::default() };
        }
        Ok(())
    }

    /// The function of a pass that can be joined. It links the pass's own shader if that is new.
    pub fn read(&mut self, gpu: &mut Gpu, pass: &mut dyn ChainPass) -> Result<Option<Arc<Joinable>>> {
        let Some(shader) = pass.per_pixel(gpu) else { return Ok(None) };
        let Some(key) = shader.key() else { return Ok(None) };
        let filter = match self.readings.get(&key).map(|reading| &reading.filter) {
            Some(None) => None,
            _ if !has_worked(shader.link(gpu))? => None,
            Some(known) => known.clone(),
            None => shader.read(gpu, key)?.map(Arc::new),
        };
        let reading = self.readings.entry(key).or_default();
        reading.filter.clone_from(&filter);
        reading.is_in_use = true;
        Ok(filter)
    }

    /// Drops what was not read since [`begin`](Self::begin), and the shaders of each series that is not in use.
    pub fn end(&mut self, is_in_use: impl Fn(u128) -> bool) {
        self.readings.retain(|_, reading| std::mem::take(&mut reading.is_in_use));
        self.shaders.retain(|entry| is_in_use(entry.series));
    }

    /// The shader of a series of filters, in the variant that `describe` finds. It is `None` if the driver refuses it.
    pub fn shader<'a>(
        &mut self,
        gpu: &mut Gpu,
        series: u128,
        filters: impl Iterator<Item = &'a Arc<Joinable>>,
        describe: impl FnOnce(&mut VariantFinder),
    ) -> Result<Option<&mut JoinedShader>> {
        describe(&mut self.finder);
        let known = self.shaders.iter().position(|entry| entry.series == series && entry.shader.is(&self.finder));
        let index = known.unwrap_or(self.shaders.len());
        if known.is_none() {
            let mut shader = JoinedShader::new(filters, &self.finder);
            let has_linked = has_worked(shader.link(gpu))?;
            self.shaders.push(Entry { series, shader, has_linked });
        }
        let entry = &mut self.shaders[index];
        Ok(entry.has_linked.then_some(&mut entry.shader))
    }
}

/// Gives `shader` the values of its next filter, which is `pass`, with the pictures converted.
///
/// The caller has connected any inputs besides the main one, and must roll the workspace back.
pub(super) fn add_pass(
    gpu: &mut Gpu,
    workspace: &mut Workspace,
    shader: &mut JoinedShader,
    pass: &mut dyn ChainPass,
    route: Route,
    share: f32,
) -> Result<()> {
    let field = pass.input_field().ok_or_else(|| Error::Usage("it has no field for its input".into()))?;
    if shader.next_filter().function.reads_input {
        // Such a filter is the first of its draw. It needs a converted texture, which the draw then starts from.
        let input = workspace.converted(gpu, shader.input(), route.given)?;
        workspace.connect_input(pass.values(), field, input.clone());
        shader.begin(input, shader.meanings().result);
    } else {
        workspace.leave_unset(field);
    }
    workspace.fill_fields(gpu, pass.values_mut())?;
    match pass.per_pixel(gpu) {
        Some(filter) if filter.key() == Some(shader.next_filter().key) => shader.add(filter, route, share),
        _ => Err(Error::Usage("its shader has changed during the draw".into())),
    }
}

/// Whether an attempt to join succeeded. An error is handed on only if drawing one by one would not mend it or explain it.
pub(super) fn has_worked(attempt: Result<()>) -> Result<bool> {
    match attempt {
        Err(error) if error.is_device_failure() => Err(error),
        other => Ok(other.is_ok()),
    }
}
