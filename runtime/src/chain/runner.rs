//! Drawing one filter outside a chain.

use std::{cell::Cell, fmt, sync::Arc};

use glam::UVec2;

use super::{
    Chain,
    context::ChainContext,
    frame::Frame,
    joiner::{Joiner, add_pass, has_worked},
    pass::ChainPass,
};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::color::{Joinable, Meanings, VariantFinder, Workspace},
};

/// Draws any filter alone, with the colour conversions and the temporary targets that a chain would give it.
///
/// It keeps those targets from draw to draw, so keep one runner for each filter. It never skips a draw.
/// [`Shader`](crate::Shader) and [`Staged`](super::Staged) need none, as they have a `draw` of their own.
///
/// ```
/// use uniformly::{ChainPass, Gpu, Sampler2D, Target, chain::FilterRunner};
///
/// struct Preview {
///     filter: Box<dyn ChainPass>,
///     runner: FilterRunner,
/// }
///
/// impl Preview {
///     fn show(&mut self, gpu: &mut Gpu, photo: &Sampler2D, target: &Target) -> uniformly::Result<()> {
///         self.runner.draw(gpu, &mut *self.filter, photo, target)
///     }
/// }
/// ```
#[derive(Default)]
pub struct FilterRunner {
    workspace: Workspace,
    joiner: Joiner,
}

/// The pictures of one draw.
pub(super) struct Job<'a> {
    pub input: &'a Sampler2D,
    pub frame: Option<&'a Frame>,
    pub output: &'a Target,
    pub sizing: Sizing,
}

/// Who chooses the size that a filter draws at.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sizing {
    /// The filter does, as in a chain. Its result is stretched to an output of another size.
    ByFilter,
    /// The output does. The filter checks that size itself, and can draw to any part of a window.
    ByOutput,
}

impl FilterRunner {
    /// A runner that holds no targets yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Filters `input` into `output`, as [`Chain::draw`] would with this one pass.
    pub fn draw(
        &mut self,
        gpu: &mut Gpu,
        filter: &mut dyn ChainPass,
        input: &Sampler2D,
        output: &Target,
    ) -> Result<()> {
        self.run(gpu, filter, &Job { input, frame: None, output, sizing: Sizing::ByFilter })
    }

    /// Filters `frame` into `output`, as [`Chain::draw_frame`] would with this one pass.
    pub fn draw_frame(
        &mut self,
        gpu: &mut Gpu,
        filter: &mut dyn ChainPass,
        frame: &Frame,
        output: &Target,
    ) -> Result<()> {
        self.run(gpu, filter, &Job { input: &frame.color, frame: Some(frame), output, sizing: Sizing::ByFilter })
    }

    pub(super) fn run(&mut self, gpu: &mut Gpu, filter: &mut dyn ChainPass, job: &Job) -> Result<()> {
        if let Some(chain) = filter.downcast_mut::<Chain>() {
            return chain.draw_outermost(gpu, job.input, job.frame, job.output);
        }
        // This comes before the scope, since a shader's task may call the graphics API itself.
        filter.prepare(gpu)?;
        let Some(size) = job.result_size(filter) else { return Ok(()) };

        self.joiner.begin(gpu)?;
        let per_pixel = self.joiner.read(gpu, filter)?;
        self.joiner.end(|series| per_pixel.as_ref().is_some_and(|per_pixel| per_pixel.key == series));

        self.workspace.pool.begin(gpu, job.input, job.output);
        let checkpoint = self.workspace.checkpoint();
        let drawn = gpu.scope(|gpu| match &per_pixel {
            Some(per_pixel) if self.draw_joined(gpu, filter, per_pixel, job, size)? => Ok(()),
            _ => self.draw_converting(gpu, filter, job, size),
        });
        self.workspace.roll_back(checkpoint, filter.values_mut());
        self.workspace.pool.end();
        drawn
    }

    /// Tries to draw a per-pixel filter together with its conversions, as a chain does, and returns whether it could.
    fn draw_joined(
        &mut self,
        gpu: &mut Gpu,
        filter: &mut dyn ChainPass,
        per_pixel: &Arc<Joinable>,
        &Job { input, output, .. }: &Job,
        size: UVec2,
    ) -> Result<bool> {
        if input.size() != Some(size) {
            return Ok(false);
        }
        let fits = super::can_run_into(output, size);
        let route = filter.route(Some(input.meaning()));
        let written_for = |color: Meanings| if fits { output.meaning_for(color.result) } else { color.stored };
        let describe = |finder: &mut VariantFinder| {
            finder.start(Meanings { stored: input.meaning(), result: input.meaning() });
            finder.add_pass(|_| route);
            finder.finish(written_for);
        };
        let Some(shader) = self.joiner.shader(gpu, per_pixel.key, [per_pixel].into_iter(), describe)? else {
            return Ok(false);
        };
        let target = if fits { output.clone() } else { self.workspace.pool.lend(gpu, size)? };

        let checkpoint = self.workspace.checkpoint();
        shader.begin(input.clone(), input.meaning());
        let added = add_pass(gpu, &mut self.workspace, shader, filter, route, 1.0);
        let drawn = added.and_then(|()| shader.draw(gpu, written_for(shader.meanings()), &target));
        shader.end();
        self.workspace.roll_back(checkpoint, filter.values_mut());
        let is_drawn = has_worked(drawn)?;
        if is_drawn && !fits {
            self.workspace.copy(gpu, &target.sampler(), route.result, output)?;
        }
        Ok(is_drawn)
    }

    /// Converts the input, runs the filter at `size`, and brings its result to the output.
    fn draw_converting(&mut self, gpu: &mut Gpu, filter: &mut dyn ChainPass, job: &Job, size: UVec2) -> Result<()> {
        let Job { input, frame, output, sizing } = *job;
        let workspace = &mut self.workspace;
        let route = filter.route(input.size().map(|_| input.meaning()));
        let input = &workspace.converted(gpu, input.clone(), route.given)?;
        if let Some(field) = filter.input_field() {
            workspace.connect_input(filter.values(), field, input.clone());
        }

        let passes_run = &Cell::new(0);
        let mut context = ChainContext::outermost(workspace, passes_run, input, frame, output.size());
        context.skips = false;
        let fits = sizing == Sizing::ByOutput || super::can_run_into(output, size);
        if fits && route.suits(output) {
            return context.run_pass(gpu, filter, route, output);
        }
        let result = context.scratch(gpu, size)?;
        context.run_pass(gpu, filter, route, &result)?;
        context.workspace.copy(gpu, &result.sampler(), route.result, output)
    }
}

impl fmt::Debug for FilterRunner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FilterRunner").finish_non_exhaustive()
    }
}

impl Job<'_> {
    /// The size that `filter` is to draw at. It is `None` if there is nothing to draw, as for a minimised window.
    fn result_size(&self, filter: &dyn ChainPass) -> Option<UVec2> {
        let non_empty = |size: UVec2| (size.min_element() > 0).then_some(size);
        let goal = non_empty(self.output.size())?;
        match self.sizing {
            Sizing::ByOutput => Some(goal),
            Sizing::ByFilter => non_empty(filter.output_size(non_empty(self.input.size().unwrap_or(goal))?, goal)),
        }
    }
}
