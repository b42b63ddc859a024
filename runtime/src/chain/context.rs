//! What a filter is given for one run, in a chain or alone.

use std::cell::Cell;

use glam::UVec2;

use super::{frame::Frame, pass::ChainPass};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::{Format, Meaning, Sampler2D},
    shader::color::{Route, Workspace},
};

/// What [`ChainPass::run`] is given: the input, the frame, and a pool of temporary targets.
pub struct ChainContext<'a> {
    pub(super) workspace: &'a mut Workspace,
    /// The counter for [`ChainStats::passes_run`](super::ChainStats::passes_run), which nested chains share.
    pub(super) passes_run: &'a Cell<usize>,
    pub(super) input: &'a Sampler2D,
    pub(super) frame: Option<&'a Frame>,
    pub(super) is_alpha_coverage: bool,
    /// The size of the outermost chain's target, or that which a slot around the pass states.
    pub(super) goal: UVec2,
    /// Whether every chain around the pass has skipping switched on.
    pub(super) skips: bool,
}

impl<'a> ChainContext<'a> {
    /// The context of a draw that no chain is around.
    pub(super) fn outermost(
        workspace: &'a mut Workspace,
        passes_run: &'a Cell<usize>,
        input: &'a Sampler2D,
        frame: Option<&'a Frame>,
        goal: UVec2,
    ) -> Self {
        let is_alpha_coverage = frame.is_none_or(|frame| frame.transparent);
        Self { workspace, passes_run, input, frame, is_alpha_coverage, goal, skips: true }
    }

    /// The picture to filter.
    pub fn input(&self) -> Sampler2D {
        self.input.clone()
    }

    /// The frame that is being drawn, with the [`input`](Self::input) as its colour, for a pass that
    /// [reads it](ChainPass::reads_frame). Colour and albedo of a known meaning come as linear light.
    pub fn frame(&self) -> Result<Frame> {
        let missing =
            "it needs a `Frame`: draw with `draw_frame` or `apply` (a filter of your own must also set `reads_frame`)";
        let mut frame = self.frame.cloned().ok_or_else(|| Error::Usage(missing.into()))?;
        frame.color = self.input();
        Ok(frame)
    }

    /// Whether alpha says how much of a pixel is covered. It does, except in a [`Frame`] that is not
    /// [`transparent`](Frame::transparent()): a renderer often leaves zero there, or numbers of its own.
    pub fn is_alpha_coverage(&self) -> bool {
        self.is_alpha_coverage
    }

    /// Lends a target for a picture until the end of the run. Its contents are undefined.
    ///
    /// Its format is `Rgba16F`, or `Rgba32F` where the chain's input or target has 32-bit floats.
    pub fn scratch(&mut self, gpu: &mut Gpu, size: UVec2) -> Result<Target> {
        self.workspace.pool.lend(gpu, size)
    }

    /// [`scratch`](Self::scratch), with one colour output for each of `formats`.
    pub fn scratch_with_formats(&mut self, gpu: &mut Gpu, size: UVec2, formats: &[Format]) -> Result<Target> {
        self.workspace.pool.lend_with_formats(gpu, size, formats)
    }

    /// Returns a scratch target before the end of the run, so that it can be lent again.
    pub fn give_back(&mut self, scratch: Target) {
        self.workspace.pool.give_back(&scratch.sampler());
    }

    /// Runs one pass into `output`. Chains and [`FilterRunner`](super::FilterRunner) both run their passes here.
    ///
    /// The caller has converted the input to `route.given`, and connected it to the pass's field. Afterwards it must
    /// roll the workspace back.
    pub(super) fn run_pass(
        &mut self,
        gpu: &mut Gpu,
        pass: &mut dyn ChainPass,
        route: Route,
        output: &Target,
    ) -> Result<()> {
        self.workspace.fill_fields(gpu, pass.values_mut())?;
        if route.is_copy && self.input.size().is_some() {
            self.workspace.copy(gpu, self.input, route.given, output)?;
        } else {
            let frame = self.frame_for(gpu, pass)?;
            pass.run(gpu, &mut ChainContext { workspace: self.workspace, frame: frame.as_ref(), ..*self }, output)?;
        }
        output.note_meaning(route.written);
        Ok(())
    }

    /// The frame with its albedo in linear light. A pass that does not say that it reads the frame gets none, since it
    /// would be skipped when only the frame has changed.
    fn frame_for(&mut self, gpu: &mut Gpu, pass: &dyn ChainPass) -> Result<Option<Frame>> {
        let Some(mut frame) = self.frame.filter(|_| pass.reads_frame()).cloned() else { return Ok(None) };
        if let Some(albedo) = frame.albedo {
            frame.albedo = Some(self.workspace.converted(gpu, albedo, Meaning::Linear)?);
        }
        Ok(Some(frame))
    }
}
