//! Colour on its way through a filter.
//!
//! A filter says which [`Meaning`] each of its pictures must have. `route` works out what has to be converted, and a
//! `Workspace` does it, with the targets of its `pool` and the shader of `copy`. Chains use the same parts.

mod copy;
mod pool;
mod route;
mod workspace;

pub(crate) use pool::Pool;
pub(crate) use route::{Route, main_field, picture_in};
pub(crate) use workspace::Workspace;

use super::{Coverage, Shader};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::Meaning,
    uniform::{FieldMask, Uniforms},
};

impl<U: Uniforms> Shader<U> {
    /// Draws a struct that treats colour. Its tasks have run, and what remotes set has been taken in.
    pub(super) fn draw_as_filter(&mut self, gpu: &mut Gpu, target: &Target) -> Result<()> {
        if target.viewport().is_empty() {
            return Ok(());
        }
        let mut workspace = self.workspace.take().unwrap_or_default();
        let drawn = gpu.scope(|gpu| self.draw_converting(gpu, &mut workspace, target));
        workspace.pool.trim();
        self.workspace = Some(workspace);
        drawn
    }

    fn draw_converting(&mut self, gpu: &mut Gpu, workspace: &mut Workspace, target: &Target) -> Result<()> {
        let field = main_field(&self.values);
        let input = field.map(|field| picture_in(&self.values, field)).unwrap_or_default();
        let route = Route::through(&self.values, field, input.meaning());
        workspace.pool.begin(gpu, &input, target);
        if route.is_copy {
            return workspace.copy(gpu, &input, route.result, target);
        }

        let originals = workspace.convert_inputs(gpu, &mut self.values)?;
        let changed = if originals.is_empty() { FieldMask::EMPTY } else { FieldMask::ALL };
        self.queue = self.queue.union(changed);
        let drawn = workspace.draw_result(gpu, route.written, route.result, target, |gpu, drawn_to| {
            let is_between = !std::ptr::eq(drawn_to, target);
            if is_between && target.output(1).is_some() && self.writes_output(gpu, 1)? {
                let advice = "give its first output the format `Srgba8`, or declare that linear";
                let name = U::SCHEMA.name;
                return Err(Error::Usage(format!("`{name}` has several outputs, which cannot be converted; {advice}")));
            }
            self.draw_numbers(gpu, drawn_to, Coverage::Whole)
        });
        originals.restore(&mut self.values);
        self.queue = self.queue.union(changed);
        drawn
    }

    /// Refuses a picture of the wrong meaning, for the draws that cannot convert it.
    pub(super) fn check_meanings(&self) -> Result<()> {
        let Some(mismatch) = route::mismatches(&self.values).into_iter().next() else { return Ok(()) };
        let fault = match mismatch.expected {
            Meaning::Linear => "expects linear light, and holds encoded colour; open it with `open_srgb`",
            _ => "expects encoded colour, and holds linear light; open it with `open`",
        };
        let reason = format!("{fault}, as only `draw` and chains convert");
        Err(Error::Value { field: format!("`{}`", mismatch.field), reason })
    }
}
