//! Drawing the results that are needed and not kept.

use glam::UVec2;

use super::{Chain, ChainContext, plan::shown_key};
use crate::{Error, Gpu, Meaning, Result, Sampler2D, Target};

impl Chain {
    pub(super) fn run_graph(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let size = self.measure(context.input.size().unwrap_or(context.goal), context.goal);
        if size.min_element() == 0 || output.viewport().is_empty() {
            return Ok(());
        }
        let context =
            &mut ChainContext { workspace: context.workspace, skips: context.skips && self.skips, ..*context };
        self.had_no_input = context.input.size().is_none();
        let meaning = self.find_routes((!self.had_no_input).then(|| context.input.meaning()));
        let (key, last) = (self.find_keys(context), self.last_source());
        let shown = shown_key(key, output).filter(|_| output.belongs_to(gpu));

        // An output that may be overwritten, as a window is, gets a copy, so that the last pass can be skipped too.
        // None of this asks whether skipping is on: a copy rounds to half floats, and the two results must be equal.
        let fits = size == output.size() && output.viewport().origin == UVec2::ZERO;
        let needs_no_conversion = |last: usize| {
            // A filter converts for its target by itself, and knows nothing of a meaning that its slot states.
            self.slots[last].meaning.is_none() && self.states[last].route.get().written == output.meaning_for(meaning)
        };
        let direct = last.filter(|&last| fits && needs_no_conversion(last) && (shown.is_some() || key.is_none()));
        self.choose_kept(gpu, context.workspace.pool.format(), context.skips, direct);
        if context.skips && shown.is_some() && shown == self.shown {
            return Ok(());
        }

        self.shown = None;
        self.count_readers();
        let drawn = self.run_needed(gpu, context, direct, meaning, output);
        self.states.iter_mut().for_each(|state| state.result = None);
        drawn.map(|()| self.shown = shown_key(key, output))
    }

    fn count_readers(&mut self) {
        self.states.iter_mut().for_each(|state| state.readers = 0);
        self.last_source().into_iter().for_each(|last| self.states[last].readers = 1);
        for place in (0..self.order.len()).rev() {
            let index = self.order[place];
            if self.states[index].readers > 0 && self.states[index].kept_result().is_none() {
                for link in 0..=self.links[index].fields.len() {
                    self.source(index, link).flatten().into_iter().for_each(|source| self.states[source].readers += 1);
                }
            }
        }
    }

    fn run_needed(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        direct: Option<usize>,
        meaning: Meaning,
        output: &Target,
    ) -> Result<()> {
        for place in 0..self.order.len() {
            let index = self.order[place];
            let state = &mut self.states[index];
            state.result = state.kept_result().map(Target::sampler);
            if state.readers > 0 && state.result.is_none() {
                let made = self.make_result(gpu, context, index, (direct == Some(index)).then_some(output));
                made.map_err(|cause| self.slots[index].failed(index, cause))?;
            }
        }
        if direct.is_some() {
            return Ok(());
        }
        let result = self.picture(self.last_source(), context.input);
        if result.size().is_none() {
            return Err(Error::Usage("the chain's input is unset, and it has no pass that is switched on".into()));
        }
        context.workspace.copy(gpu, &result, meaning, output)
    }

    fn make_result(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        index: usize,
        output: Option<&Target>,
    ) -> Result<()> {
        let state = &mut self.states[index];
        let (size, kept) = (state.size.get(), state.kept.take());
        let target = match (output, kept) {
            (Some(output), _) => output.clone(),
            (None, Some((target, _))) => target,
            (None, None) if state.should_keep => Target::new(gpu, size, context.workspace.pool.format())?,
            (None, None) => context.scratch(gpu, size)?,
        };

        let mark = context.workspace.pool.mark();
        let drawn = self.feed(gpu, context, index).and_then(|input| self.run_fed(gpu, context, index, &input, &target));
        self.unfeed(index);
        context.workspace.pool.give_back_since(mark);

        for link in 0..=self.links[index].fields.len() {
            if let Some(source) = self.source(index, link).flatten() {
                let source = &mut self.states[source];
                source.readers -= 1;
                source
                    .result
                    .take_if(|_| source.readers == 0)
                    .inspect(|result| context.workspace.pool.give_back(result));
            }
        }
        let state = &mut self.states[index];
        state.result = Some(target.sampler());
        state.kept = state.should_keep.then(|| (target, state.key.filter(|_| drawn.is_ok())));
        drawn
    }

    /// Runs a pass that has its inputs, and mixes its result with the main one.
    fn run_fed(
        &mut self,
        gpu: &mut Gpu,
        context: &mut ChainContext,
        index: usize,
        input: &Sampler2D,
        target: &Target,
    ) -> Result<()> {
        let (slot, route) = (&mut self.slots[index], self.states[index].route.get());
        if slot.nested().is_none() {
            context.passes_run.set(context.passes_run.get() + 1);
        }
        let frame = context.frame.filter(|_| slot.pass().reads_frame());
        let context = &mut ChainContext { workspace: context.workspace, input, frame, ..*context };
        let unmixed = if slot.mix < 1.0 { context.scratch(gpu, target.size())? } else { target.clone() };

        if route.is_copy && input.size().is_some() {
            context.workspace.copy(gpu, input, route.given, &unmixed)?;
        } else {
            let originals = context.workspace.convert_inputs(gpu, slot.pass_mut().values_mut())?;
            let ran = slot.pass_mut().run(gpu, context, &unmixed);
            originals.restore(slot.pass_mut().values_mut());
            ran?;
        }
        unmixed.note_meaning(route.written);
        if slot.mix < 1.0 { context.workspace.mix(gpu, input, &unmixed.sampler(), slot.mix, target) } else { Ok(()) }
    }

    pub(super) fn picture(&self, source: Option<usize>, input: &Sampler2D) -> Sampler2D {
        source.map_or(Some(input), |source| self.states[source].result.as_ref()).cloned().unwrap_or_default()
    }
}
