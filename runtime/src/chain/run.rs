//! Drawing the results that a schedule needs and the cache does not hold.

use super::{
    cache::Cache,
    feed::FedFields,
    graph::Graph,
    pass::ChainContext,
    schedule::{Origin, Schedule},
};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::color::Route,
};

/// The state of a run. It is kept between draws for its memory.
#[derive(Default)]
pub(super) struct Progress {
    steps: Vec<StepProgress>,
    fed: FedFields,
}

#[derive(Clone, Default)]
struct StepProgress {
    /// How often its result has yet to be read in this run.
    reads_left: usize,
    /// It is unset before the step has run, and again after the last read.
    result: Sampler2D,
}

/// One run of a chain's schedule.
pub(super) struct Run<'a, 'c> {
    pub graph: &'a mut Graph,
    pub schedule: &'a Schedule,
    pub cache: &'a mut Cache,
    pub progress: &'a mut Progress,
    pub context: &'a mut ChainContext<'c>,
}

impl Run<'_, '_> {
    /// Draws the chain's result to `output`: by the step `direct` itself, or without one by a copy.
    pub fn draw(mut self, gpu: &mut Gpu, direct: Option<usize>, output: &Target) -> Result<()> {
        self.count_reads();
        let drawn = self.draw_needed(gpu, direct, output);
        self.progress.steps.clear();
        drawn
    }

    /// Works back from the output. A step whose result is cached reads nothing.
    fn count_reads(&mut self) {
        let steps = &mut self.progress.steps;
        steps.clear();
        steps.resize(self.schedule.steps().len(), StepProgress::default());
        if let Origin::Step(output) = self.schedule.output() {
            steps[output].reads_left = 1;
        }
        for (index, step) in self.schedule.steps().iter().enumerate().rev() {
            if steps[index].reads_left == 0 {
                continue;
            }
            if let Some(kept) = self.cache.result(self.graph.slots()[step.slot].id()) {
                steps[index].result = kept.sampler();
                continue;
            }
            for &origin in self.schedule.origins(index) {
                if let Origin::Step(source) = origin {
                    steps[source].reads_left += 1;
                }
            }
        }
    }

    fn draw_needed(&mut self, gpu: &mut Gpu, direct: Option<usize>, output: &Target) -> Result<()> {
        for (index, step) in self.schedule.steps().iter().enumerate() {
            let progress = &self.progress.steps[index];
            if progress.reads_left > 0 && progress.result.size().is_none() {
                let drawn = self.draw_step(gpu, index, (direct == Some(index)).then_some(output));
                drawn.map_err(|cause| self.graph.slots()[step.slot].failed(step.slot, cause))?;
            }
        }
        if direct.is_some() {
            return Ok(());
        }
        let result = picture_of(self.schedule.output(), &self.progress.steps, self.context.input);
        if result.size().is_none() {
            return Err(Error::Usage("the chain's input is unset, and it has no pass that is switched on".into()));
        }
        let meaning = self.schedule.meaning_of(self.schedule.output(), self.context.input.meaning());
        self.context.workspace.copy(gpu, &result, meaning, output)
    }

    fn draw_step(&mut self, gpu: &mut Gpu, index: usize, output: Option<&Target>) -> Result<()> {
        let step = &self.schedule.steps()[index];
        let id = self.graph.slots()[step.slot].id();
        let target = match output {
            Some(output) => output.clone(),
            None => match self.cache.target_to_keep(gpu, id, step.size, self.context.workspace.pool.format())? {
                Some(kept) => kept,
                None => self.context.scratch(gpu, step.size)?,
            },
        };

        let mark = self.context.workspace.pool.mark();
        let drawn = self.feed(gpu, index).and_then(|input| self.run_pass(gpu, index, &input, &target));
        self.progress.fed.restore(self.graph.slots_mut()[step.slot].pass_mut().values_mut());
        self.context.workspace.pool.give_back_since(mark);
        drawn?;

        self.cache.mark_drawn(id);
        self.progress.steps[index].result = target.sampler();
        self.release_inputs(index);
        Ok(())
    }

    /// Puts each input of a step into its field, converted as the pass needs it. Returns the main input.
    fn feed(&mut self, gpu: &mut Gpu, index: usize) -> Result<Sampler2D> {
        let (pass, mut connected_fields) = self.graph.pass_and_fields(self.schedule.steps()[index].slot);
        let mut main = None;
        for &origin in self.schedule.origins(index) {
            let field = if main.is_none() { pass.input_field() } else { connected_fields.next() };
            let meaning = self.schedule.meaning_of(origin, self.context.input.meaning());
            let needed = Route::through(pass.values(), field, meaning).given;
            let picture = picture_of(origin, &self.progress.steps, self.context.input);
            let picture = self.context.workspace.converted(gpu, picture, needed)?;
            if let Some(field) = field {
                self.progress.fed.name_next(field);
                self.progress.fed.fill(pass.values_mut(), picture.clone())?;
            }
            main.get_or_insert(picture);
        }
        Ok(main.unwrap_or_default())
    }

    /// Runs a pass that has been fed, and mixes its result with its main input.
    fn run_pass(&mut self, gpu: &mut Gpu, index: usize, input: &Sampler2D, target: &Target) -> Result<()> {
        let step = &self.schedule.steps()[index];
        let slot = &mut self.graph.slots_mut()[step.slot];
        if slot.nested().is_none() {
            self.context.passes_run.set(self.context.passes_run.get() + 1);
        }
        let frame = self.context.frame.filter(|_| slot.pass().reads_frame());
        let context = &mut ChainContext { workspace: self.context.workspace, input, frame, ..*self.context };
        let unmixed = if slot.mix < 1.0 { context.scratch(gpu, target.size())? } else { target.clone() };

        if step.route.is_copy && input.size().is_some() {
            context.workspace.copy(gpu, input, step.route.given, &unmixed)?;
        } else {
            let originals = context.workspace.convert_inputs(gpu, slot.pass_mut().values_mut())?;
            let ran = slot.pass_mut().run(gpu, context, &unmixed);
            originals.restore(slot.pass_mut().values_mut());
            ran?;
        }
        unmixed.note_meaning(step.route.written);
        if slot.mix < 1.0 { context.workspace.mix(gpu, input, &unmixed.sampler(), slot.mix, target) } else { Ok(()) }
    }

    /// Gives each result that this step was the last to read back to the pool.
    fn release_inputs(&mut self, index: usize) {
        for &origin in self.schedule.origins(index) {
            let Origin::Step(source) = origin else { continue };
            let source = &mut self.progress.steps[source];
            source.reads_left -= 1;
            if source.reads_left == 0 {
                self.context.workspace.pool.give_back(&std::mem::take(&mut source.result));
            }
        }
    }
}

fn picture_of(origin: Origin, steps: &[StepProgress], input: &Sampler2D) -> Sampler2D {
    match origin {
        Origin::Input => input.clone(),
        Origin::Step(step) => steps[step].result.clone(),
    }
}
