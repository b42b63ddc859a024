//! Drawing one filter outside a chain.

use std::cell::Cell;

use glam::UVec2;

use super::{Chain, context::ChainContext, frame::Frame, pass::ChainPass};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::color::Workspace,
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
#[derive(Debug, Default)]
pub struct FilterRunner {
    workspace: Workspace,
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

        self.workspace.pool.begin(gpu, job.input, job.output);
        let checkpoint = self.workspace.checkpoint();
        let drawn = gpu.scope(|gpu| self.draw_converting(gpu, filter, job, size));
        self.workspace.roll_back(checkpoint, filter.values_mut());
        self.workspace.pool.end();
        drawn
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
        let mut context = ChainContext { workspace, passes_run, input, frame, goal: output.size(), skips: false };
        let fits = sizing == Sizing::ByOutput || super::can_run_into(output, size);
        if fits && route.suits(output) {
            return context.run_pass(gpu, filter, route, output);
        }
        let result = context.scratch(gpu, size)?;
        context.run_pass(gpu, filter, route, &result)?;
        context.workspace.copy(gpu, &result.sampler(), route.result, output)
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
