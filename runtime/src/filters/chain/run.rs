//! Drawing the results that are needed and not kept.

use glam::UVec2;

use super::{Chain, ChainContext, Pool, plan::shown_key};
use crate::{Gpu, Result, Sampler2D, Sampling, Setting, Target};

impl Chain {
    pub(super) fn run_graph(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let size = self.measure(context.input.size().unwrap_or(context.goal), context.goal);
        if size.min_element() == 0 || output.viewport().is_empty() {
            return Ok(());
        }
        let context = &mut ChainContext { pool: context.pool, skips: context.skips && self.skips, ..*context };
        let (key, last) = (self.find_keys(context), self.last_source());
        let shown = shown_key(key, output).filter(|_| output.belongs_to(gpu));

        // An output that may be overwritten, as a window is, gets a copy, so that the last pass can be skipped too.
        // None of this asks whether skipping is on: a copy rounds to half floats, and the two results must be equal.
        let fits = size == output.size() && output.viewport().origin == UVec2::ZERO;
        let direct = last.filter(|_| fits && (shown.is_some() || key.is_none()));
        self.choose_kept(gpu, context.skips, direct);
        if context.skips && shown.is_some() && shown == self.shown {
            return Ok(());
        }

        self.shown = None;
        self.count_readers();
        let drawn = self.run_needed(gpu, context, direct, output);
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
        match direct {
            Some(_) => Ok(()),
            None => self.mixer.copy(gpu, self.picture(self.last_source(), context.input), output),
        }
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
            (None, None) if state.should_keep => Target::new(gpu, size, Pool::FORMAT)?,
            (None, None) => context.scratch(gpu, size)?,
        };

        let (input, mix) = (self.picture(self.main_source(index), context.input), self.slots[index].mix);
        let frame = context.frame.filter(|_| self.slots[index].pass().reads_frame());
        context.pool.passes_run += usize::from(self.slots[index].nested().is_none());
        let (chain_input, goal, skips) = (context.input, context.goal, context.skips);
        let drawn = context.pool.lend(|pool| {
            let context = &mut ChainContext { pool, input: &input, frame, goal, skips };
            let whole = if mix < 1.0 { context.scratch(gpu, size)? } else { target.clone() };
            let ran =
                self.feed(index, chain_input).and_then(|()| self.slots[index].pass_mut().run(gpu, context, &whole));
            self.unfeed(index);
            ran?;
            if mix < 1.0 { self.mixer.mix(gpu, input.clone(), whole.sampler(), mix, &target) } else { Ok(()) }
        });

        for link in 0..=self.links[index].fields.len() {
            if let Some(source) = self.source(index, link).flatten() {
                let source = &mut self.states[source];
                source.readers -= 1;
                source.result.take_if(|_| source.readers == 0).inspect(|result| context.pool.give_back(result));
            }
        }
        let state = &mut self.states[index];
        state.result = Some(target.sampler());
        state.kept = state.should_keep.then(|| (target, state.key.filter(|_| drawn.is_ok())));
        drawn
    }

    fn picture(&self, source: Option<usize>, input: &Sampler2D) -> Sampler2D {
        source.map_or(Some(input), |source| self.states[source].result.as_ref()).cloned().unwrap_or_default()
    }

    /// Puts the inputs of a pass into its fields, and notes what those held.
    fn feed(&mut self, index: usize, chain_input: &Sampler2D) -> Result<()> {
        let links = &self.links[index];
        self.states[index].fed.resize_with(links.fields.len() + 1, Default::default);
        for link in 0..=links.fields.len() {
            let mut picture = self.picture(self.source(index, link).flatten(), chain_input);
            let (pass, (field, held)) = (self.slots[index].pass_mut(), &mut self.states[index].fed[link]);
            let Some(name) = link.checked_sub(1).map_or(pass.input_field(), |at| Some(&links.fields[at].0)) else {
                continue;
            };
            name.clone_into(field);
            let own = pass.values().get_by_name(field)?;
            // A field that asks for a way of reading keeps it, and one that has a texture stands in for an unset input.
            if let Some(own) = matches!(own, Setting::Sampler(..)).then(|| own.to::<Sampler2D>()).flatten() {
                if picture.size().is_none() {
                    picture = own;
                } else if own.sampling() != Sampling::default() {
                    picture = picture.with(own.sampling());
                }
            }
            pass.values_mut().set_by_name(field, picture.into())?;
            *held = Some(own);
        }
        Ok(())
    }

    /// A pooled target that stayed in a field would be kept alive, and would make the pass look changed.
    fn unfeed(&mut self, index: usize) {
        for (field, held) in self.states[index].fed.iter_mut().rev() {
            // If a `check` refuses what the field held, the input stays in it, which costs only the skipping.
            if let Some(held) = held.take() {
                let _ = self.slots[index].pass_mut().values_mut().set_by_name(field, held);
            }
        }
    }
}
