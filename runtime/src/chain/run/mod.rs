//! Drawing the results that a schedule needs and the cache does not hold.

mod inputs;
mod joined;

use glam::Vec4;

use super::{
    cache::Cache,
    context::ChainContext,
    feed::State,
    graph::Graph,
    groups::Groups,
    joiner::Joiner,
    schedule::{Origin, Schedule},
    timing::Timing,
};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::Sampler2D,
};

/// How far a run has come. The chain keeps it between draws, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Progress {
    steps: Vec<StepProgress>,
}

#[derive(Clone, Default)]
struct StepProgress {
    /// How often the step's result has yet to be read in this run.
    reads_left: usize,
    /// The result, which is unset before the step has run, and again after its last read.
    result: Sampler2D,
    /// The result of the frame before, if the step is remembered.
    past: Sampler2D,
}

/// One run of a chain's schedule.
pub(super) struct Run<'a, 'c> {
    pub graph: &'a mut Graph,
    pub groups: &'a Groups,
    pub schedule: &'a Schedule,
    pub cache: &'a mut Cache,
    pub state: &'a mut State,
    pub progress: &'a mut Progress,
    pub timing: &'a mut Timing,
    pub context: &'a mut ChainContext<'c>,
}

impl Run<'_, '_> {
    /// Draws the chain's result to `output`. The step `direct` draws there itself; without one, the result is copied.
    pub fn draw(mut self, gpu: &mut Gpu, joiner: &mut Joiner, direct: Option<usize>, output: &Target) -> Result<()> {
        self.count_reads();
        let drawn = self.find_pasts(gpu).and_then(|()| self.draw_needed(gpu, joiner, direct, output));
        self.progress.steps.clear();
        drawn
    }

    /// Counts the reads of each result, working back from the output. A step whose result is cached reads nothing.
    fn count_reads(&mut self) {
        let steps = &mut self.progress.steps;
        steps.clear();
        steps.resize(self.schedule.steps().len(), StepProgress::default());
        if let Origin::Step(output) = self.schedule.output() {
            steps[output].reads_left = 1;
        }
        for (index, step) in self.schedule.steps().iter().enumerate().rev() {
            // The next frame is a reader too.
            steps[index].reads_left += usize::from(step.is_remembered);
            if steps[index].reads_left == 0 {
                continue;
            }
            let pass = self.graph.slots()[step.slot].id();
            let kept = match step.fingerprint {
                Some(fingerprint) if step.is_remembered && self.context.skips => {
                    self.state.history.take_up(pass, fingerprint)
                }
                _ => self.cache.result(pass).map(Target::sampler),
            };
            if let Some(kept) = kept {
                steps[index].result = kept;
                continue;
            }
            for &origin in self.schedule.origins(index) {
                if let Origin::Step(source) = origin {
                    steps[source].reads_left += 1;
                }
            }
        }
    }

    /// Gets the result of the frame before for each step that is remembered.
    fn find_pasts(&mut self, gpu: &mut Gpu) -> Result<()> {
        for (index, step) in self.schedule.steps().iter().enumerate().filter(|(_, step)| step.is_remembered) {
            let format = step.format.unwrap_or(self.context.workspace.pool.picture_format());
            let past = self.state.history.past(gpu, self.graph.slots()[step.slot].id(), step.size, format);
            self.progress.steps[index].past = past.map_err(|cause| self.failed(index, cause))?;
        }
        Ok(())
    }

    /// Runs each step whose result is read and is not cached.
    fn draw_needed(
        &mut self,
        gpu: &mut Gpu,
        joiner: &mut Joiner,
        direct: Option<usize>,
        output: &Target,
    ) -> Result<()> {
        for (index, step) in self.schedule.steps().iter().enumerate() {
            let progress = &self.progress.steps[index];
            // An inner step is drawn with the last step of its group.
            if progress.reads_left == 0 || progress.result.size().is_some() || step.is_inner {
                continue;
            }
            self.draw_and_time(gpu, joiner, index, (direct == Some(index)).then_some(output))?;
        }
        if direct.is_some() {
            return Ok(());
        }
        let timer = self.timing.start(gpu, None, std::iter::empty())?;
        self.copy_result(gpu, output)?;
        self.timing.stop(gpu, timer)
    }

    /// Draws a step, or the group that ends with it.
    fn draw_and_time(
        &mut self,
        gpu: &mut Gpu,
        joiner: &mut Joiner,
        index: usize,
        output: Option<&Target>,
    ) -> Result<()> {
        let slot = self.schedule.steps()[index].slot;
        let group = self.groups.of_slot(slot);
        let members = group.into_iter().flat_map(|group| &group.members).map(|member| member.slot);
        let inner = members.filter(|&member| member != slot && self.schedule.step_of(member).is_some());
        let passes = inner.chain([slot]).map(|slot| self.graph.slots()[slot].id());
        let timer = self.timing.start(gpu, Some(index), passes)?;
        match group {
            Some(group) => self.draw_group(gpu, joiner, group, index, output)?,
            None => self.draw_step(gpu, index, output)?,
        }
        self.timing.stop(gpu, timer)
    }

    /// Copies the chain's result, which has been drawn, to `output`.
    fn copy_result(&mut self, gpu: &mut Gpu, output: &Target) -> Result<()> {
        let result = self.picture_of(self.schedule.output());
        if result.size().is_none() {
            return Err(Error::Usage("the chain's input is unset, and it has no pass that is switched on".into()));
        }
        let meaning = self.schedule.meaning_of(self.schedule.output(), self.context.input.meaning());
        self.context.workspace.copy(gpu, &result, meaning, output)
    }

    /// Draws the result of a step to `output`, or without one to a target of the cache or of the pool.
    fn draw_step(&mut self, gpu: &mut Gpu, index: usize, output: Option<&Target>) -> Result<()> {
        let target = self.target_for(gpu, index, output).map_err(|cause| self.failed(index, cause))?;
        let checkpoint = self.context.workspace.checkpoint();
        let drawn = if self.schedule.steps()[index].is_off {
            self.copy_input(gpu, index, &target)
        } else {
            self.connect_inputs(gpu, index).and_then(|input| self.run_and_fit(gpu, index, &input, &target))
        };
        let slot = &mut self.graph.slots_mut()[self.schedule.steps()[index].slot];
        self.context.workspace.roll_back(checkpoint, slot.pass_mut().values_mut());
        drawn.map_err(|cause| self.failed(index, cause))?;
        self.note_result(index, &target);
        self.release_inputs(index);
        Ok(())
    }

    /// `output`, or without one the target that the history or the cache keeps for this step, or else one of the pool.
    fn target_for(&mut self, gpu: &mut Gpu, index: usize, output: Option<&Target>) -> Result<Target> {
        if let Some(output) = output {
            return Ok(output.clone());
        }
        let step = &self.schedule.steps()[index];
        let pass = self.graph.slots()[step.slot].id();
        let format = step.format.unwrap_or(self.context.workspace.pool.picture_format());
        if step.is_remembered {
            return self.state.history.target(gpu, pass, step.size, format);
        }
        match self.cache.target_to_keep(gpu, pass, step.size, format)? {
            Some(kept) => Ok(kept),
            None => self.context.scratch_with_formats(gpu, step.size, &[format]),
        }
    }

    fn note_result(&mut self, index: usize, target: &Target) {
        let step = &self.schedule.steps()[index];
        let pass = self.graph.slots()[step.slot].id();
        if step.is_remembered {
            self.state.history.mark_drawn(pass, step.fingerprint);
        } else {
            self.cache.mark_drawn(pass);
        }
        self.progress.steps[index].result = target.sampler();
    }

    /// The picture that comes from `origin` at this point of the run.
    fn picture_of(&self, origin: Origin) -> Sampler2D {
        match origin {
            Origin::Input => self.context.input.clone(),
            Origin::Step(step) => self.progress.steps[step].result.clone(),
            Origin::LastFrame(slot) => self.progress.steps[self.schedule.remembered_step(slot)].past.clone(),
        }
    }

    /// Wraps an error of a step, so that it names the pass.
    fn failed(&self, index: usize, cause: Error) -> Error {
        let slot = self.schedule.steps()[index].slot;
        self.graph.slots()[slot].failed(slot, cause)
    }

    /// Draws the step of a pass that is off. An unset input counts as transparent.
    fn copy_input(&mut self, gpu: &mut Gpu, index: usize, target: &Target) -> Result<()> {
        let input = self.picture_of(self.schedule.origins(index)[0]);
        if input.size().is_none() {
            return target.clear_color(gpu, Vec4::ZERO);
        }
        self.context.workspace.copy(gpu, &input, self.schedule.steps()[index].route.result, target)
    }

    /// Runs the pass of a step, and stretches or converts its result where the slot's size or format needs that.
    fn run_and_fit(&mut self, gpu: &mut Gpu, index: usize, input: &Sampler2D, target: &Target) -> Result<()> {
        let step = &self.schedule.steps()[index];
        // Floats hold numbers of any meaning. Up to 10 bits hold encoded colour, and an sRGB format is written as linear light.
        let has_fixed_meaning = step.format.is_some_and(|format| format.is_srgb() || format.is_for_display());
        let needs_conversion = has_fixed_meaning && !step.suits(self.graph, target);
        if step.sizes.drawn == step.size && !needs_conversion {
            return self.run_and_mix(gpu, index, input, target);
        }
        let drawn = self.context.scratch(gpu, step.sizes.drawn)?;
        self.run_and_mix(gpu, index, input, &drawn)?;
        self.context.workspace.copy(gpu, &drawn.sampler(), step.route.result, target)
    }

    /// Runs the pass of a step, and shows its result over its main input as the slot's `mix` says.
    fn run_and_mix(&mut self, gpu: &mut Gpu, index: usize, input: &Sampler2D, target: &Target) -> Result<()> {
        let step = &self.schedule.steps()[index];
        let slot = &mut self.graph.slots_mut()[step.slot];
        // A nested chain counts its own passes.
        if slot.nested().is_none() {
            self.context.passes_run.update(|count| count + 1);
        }
        let mut context =
            ChainContext { workspace: self.context.workspace, input, goal: step.sizes.goal, ..*self.context };
        if slot.mix == 1.0 {
            return context.run_pass(gpu, slot.pass_mut(), step.route, target);
        }
        let unmixed = context.scratch(gpu, target.size())?;
        context.run_pass(gpu, slot.pass_mut(), step.route, &unmixed)?;
        context.workspace.mix(gpu, input.clone(), unmixed.sampler(), slot.mix, target)
    }

    /// Gives each result that this step was the last to read back to the pool.
    fn release_inputs(&mut self, index: usize) {
        for &origin in self.schedule.origins(index) {
            let Origin::Step(source) = origin else { continue };
            let source = &mut self.progress.steps[source];
            source.reads_left -= 1;
            if source.reads_left == 0 {
                self.context.workspace.pool.give_back(&source.result);
                source.result = Sampler2D::default();
            }
        }
    }
}
