//! Colour on its way through a filter, and the temporary targets that carry it.
//!
//! A filter says which [`Meaning`] each of its pictures must have. A [`Route`] works out what has to be converted, and
//! a [`Workspace`] converts it: [`Present`] draws a copy to a target from the pool, and the copy overrides the filter's
//! field for one run. This file does that for a [`Shader`] that is drawn alone. Chains use the same parts.
//!
//! A chain draws neighbouring per-pixel filters with one `JoinedShader`, which converts their main input inside the draw.

#[cfg(feature = "chain")]
mod curves;
#[cfg(feature = "chain")]
mod joined;
mod overrides;
#[cfg(feature = "chain")]
mod per_pixel;
mod pool;
mod present;
mod route;
mod scratch;
mod workspace;

pub use present::Present;
pub(crate) use route::{Route, main_field, picture_in};
pub use scratch::Scratch;
pub(crate) use workspace::Workspace;
#[cfg(feature = "chain")]
pub(crate) use {
    curves::{Meanings, VariantFinder},
    joined::JoinedShader,
    per_pixel::{Joinable, PerPixel},
    pool::texture_bytes,
};

use super::{Coverage, Shader};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::Meaning,
    uniform::{FieldMask, Uniforms},
};

impl<U: Uniforms> Shader<U> {
    /// Draws a struct that has a field with `expects` or `converts_to`, and converts its inputs and its result.
    ///
    /// The caller has run the shader's tasks, and taken in what its remotes have set.
    pub(super) fn draw_as_filter(&mut self, gpu: &mut Gpu, target: &Target, coverage: Coverage) -> Result<()> {
        if target.viewport().is_empty() {
            return Ok(());
        }
        let mut workspace = self.workspace.take().unwrap_or_default();
        let drawn = gpu.scope(|gpu| self.draw_converting(gpu, &mut workspace, target, coverage));
        workspace.pool.end();
        self.workspace = Some(workspace);
        drawn
    }

    fn draw_converting(
        &mut self,
        gpu: &mut Gpu,
        workspace: &mut Workspace,
        target: &Target,
        coverage: Coverage,
    ) -> Result<()> {
        let field = main_field(&self.values);
        let input = field.map(|field| picture_in(&self.values, field)).unwrap_or_default();
        let route = Route::through(&self.values, field, input.meaning());
        workspace.pool.begin(gpu, &input, target);
        if route.is_copy {
            return workspace.copy_covering(gpu, &input, route.result, target, coverage);
        }

        // The fields are changed in place, since `DerefMut` would take in a remote's new picture unconverted.
        let checkpoint = workspace.checkpoint();
        let filled = workspace.fill_fields(gpu, &mut self.values);
        let overridden = if workspace.has_overrides() { FieldMask::ALL } else { FieldMask::EMPTY };
        self.dirty = self.dirty.union(overridden);
        let drawn = filled.and_then(|()| self.draw_and_store(gpu, workspace, route, target, coverage));
        workspace.roll_back(checkpoint, &mut self.values);
        self.dirty = self.dirty.union(overridden);
        drawn
    }

    /// Draws to `target`: directly if it takes the numbers that the GLSL writes, and otherwise through a conversion.
    fn draw_and_store(
        &mut self,
        gpu: &mut Gpu,
        workspace: &mut Workspace,
        route: Route,
        target: &Target,
        coverage: Coverage,
    ) -> Result<()> {
        if !route.written.differs_from(coverage.meaning_in(target, route.result)) {
            self.draw_unconverted(gpu, target, coverage)?;
            target.note_meaning(route.written);
            return Ok(());
        }
        if target.output_view(1).is_some() && self.writes_output(gpu, 1)? {
            let advice = "give its first output the format `Srgba8`, or declare that linear";
            let name = U::SCHEMA.name;
            return Err(Error::Usage(format!("`{name}` has several outputs, which cannot be converted; {advice}")));
        }
        if coverage.has_state() {
            self.check_can_be_copied(gpu)?;
        }
        let unconverted = workspace.pool.lend(gpu, target.size())?;
        self.draw_unconverted(gpu, &unconverted, Coverage::Whole)?;
        unconverted.note_meaning(route.written);
        workspace.copy_covering(gpu, &unconverted.sampler(), route.result, target, coverage)
    }

    /// Refuses a picture of the wrong meaning, for the draws that cannot convert it.
    pub(super) fn check_meanings(&self) -> Result<()> {
        route::try_each_mismatch(&self.values, |mismatch| {
            let fault = match mismatch.expected {
                Meaning::Linear => "expects linear light, and holds encoded colour; open it with `open_srgb`",
                _ => "expects encoded colour, and holds linear light; open it with `open`",
            };
            let reason = format!("{fault}, as only `draw` and chains convert");
            Err(Error::Value { field: format!("`{}`", mismatch.field), reason })
        })
    }
}
