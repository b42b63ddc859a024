//! What a draw has to do, worked out before anything is drawn and without a GPU.
//!
//! A schedule has one step for each pass that is switched on and that the output depends on, in the order of drawing.
//! A pass that is read a frame later has a step even while it is off, which copies its input.
//! It is made anew for each draw, in four stages: the steps, and then the size, the meaning and the fingerprint of each result.

use std::ops::Range;

use glam::UVec2;

use super::{
    feed::State,
    frame::Frame,
    graph::{Graph, Upstream},
    groups::Groups,
    reach::Reach,
    slot::PassSlot,
};
use crate::{
    error::{Error, Result},
    gpu::Target,
    resource::{Format, Meaning},
    shader::color::Route,
    uniform::{Fingerprint, Values},
};

/// Where a picture comes from, once the passes that are switched off have been left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// The chain's input.
    #[default]
    Input,
    /// The result of the step with this index.
    Step(usize),
    /// The result that the pass in this slot had in the frame before. That pass always has a step, which may be a later one.
    LastFrame(usize),
}

/// The sizes on the way through one pass.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    /// What the pass is told that its main input has. A picture from the frame before may have another size.
    pub input: UVec2,
    /// What the pass is told that the target has.
    pub goal: UVec2,
    /// What the pass draws. Its result is stretched from this to the step's size.
    pub drawn: UVec2,
}

/// One pass whose result the draw needs, be it drawn or taken from the cache.
#[derive(Default)]
pub(super) struct Step {
    /// The index of the pass's slot in the graph.
    pub slot: usize,
    /// The range of [`Schedule::origins`] that holds the step's inputs.
    origins: Range<usize>,
    /// The size of the result.
    pub size: UVec2,
    pub sizes: Sizes,
    /// The format that the slot states for the result.
    pub format: Option<Format>,
    /// Whether the result is read a frame later.
    pub is_remembered: bool,
    /// Whether the pass is switched off, so that the step only copies its input.
    pub is_off: bool,
    /// The meanings on the way through the pass. A result is converted only for a reader that needs another meaning.
    pub route: Route,
    /// A hash of all that the result depends on. A result without a fingerprint is never reused.
    pub fingerprint: Option<u128>,
    /// The fingerprint of the pass's group, if it is in one.
    group: Option<u128>,
    /// Whether a later step is drawn together with this one, so that this result is never in a texture.
    pub is_inner: bool,
}

impl Step {
    /// The slot of the pass, unless the step only copies.
    pub fn slot_that_runs<'g>(&self, graph: &'g Graph) -> Option<&'g PassSlot> {
        (!self.is_off).then(|| &graph.slots()[self.slot])
    }

    /// Whether `output` can take what the pass writes when it is not joined.
    pub fn suits(&self, graph: &Graph, output: &Target) -> bool {
        self.route.suits(output) && !graph.slots()[self.slot].may_convert_wrongly()
    }
}

/// What the fingerprints of a draw depend on, besides the passes.
pub(super) struct FingerprintInputs<'a> {
    /// The fingerprint of the chain's input.
    pub input: Option<u128>,
    pub frame: Option<&'a Frame>,
    pub is_alpha_coverage: bool,
    /// The format of the results between passes.
    pub format: Format,
    pub state: &'a State,
}

/// The steps of one draw. The vectors are kept between draws, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Schedule {
    steps: Vec<Step>,
    /// The inputs of all steps, one after the other.
    origins: Vec<Origin>,
    output: Origin,
    reach: Reach,
    /// For each slot that is needed, what its readers get.
    results: Vec<Origin>,
    /// Why the first formula failed, when the sizes were last found.
    size_error: Option<Error>,
}

impl Schedule {
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// What a step reads: its main input, and then one picture for each connected field.
    pub fn origins(&self, step: usize) -> &[Origin] {
        &self.origins[self.steps[step].origins.clone()]
    }

    /// Where the chain's result comes from.
    pub fn output(&self) -> Origin {
        self.output
    }

    /// The step of the pass in this slot, if it has one.
    pub fn step_of(&self, slot: usize) -> Option<usize> {
        match self.results[slot] {
            Origin::Step(step) if self.reach.of_slot(slot).is_needed() && self.steps[step].slot == slot => Some(step),
            _ => None,
        }
    }

    /// The step of a pass that an [`Origin::LastFrame`] names.
    pub fn remembered_step(&self, slot: usize) -> usize {
        self.step_of(slot).expect("a pass that is remembered has a step")
    }

    /// Whether a step reads the result of the step `index` in this frame.
    pub fn is_read_by_a_step(&self, index: usize) -> bool {
        self.origins.contains(&Origin::Step(index))
    }

    /// Starts the schedule afresh, with the steps that the graph now needs.
    pub fn find_steps(&mut self, graph: &Graph, groups: &Groups) {
        self.reach.find(graph, |slot| graph.slots()[slot].is_off());
        self.origins.clear();
        self.results.resize(graph.slots().len(), Origin::Input);
        let mut step_count = 0;
        for &slot in graph.order() {
            let usage = self.reach.of_slot(slot);
            if !usage.is_needed() {
                continue;
            }
            if graph.slots()[slot].is_off() && !usage.is_remembered {
                self.results[slot] = self.origin_of(graph.main_source(slot));
            } else {
                self.put_step(graph, step_count, slot);
                self.results[slot] = Origin::Step(step_count);
                step_count += 1;
            }
        }
        self.steps.truncate(step_count);
        self.output = self.origin_of(graph.output().map_or(Upstream::Input, Upstream::Pass));
        self.mark_groups(groups);
    }

    fn mark_groups(&mut self, groups: &Groups) {
        for index in 0..self.steps.len() {
            let Some(group) = groups.of_slot(self.steps[index].slot) else { continue };
            self.steps[index].group = Some(group.fingerprint);
            if let Origin::Step(source) = self.origins(index)[0] {
                // The fingerprints cover the ids of the members, so those of two groups differ.
                self.steps[source].is_inner |= self.steps[source].group == Some(group.fingerprint);
            }
        }
    }

    /// Makes the step at `index` that of `slot`.
    ///
    /// The step keeps its sizes until [`find_sizes`](Self::find_sizes). A nested chain finds its steps again when its
    /// fingerprint is taken, and the sizes are part of that.
    fn put_step(&mut self, graph: &Graph, index: usize, slot: usize) {
        let first_origin = self.origins.len();
        let is_off = graph.slots()[slot].is_off();
        for source in graph.sources(slot).take(if is_off { 1 } else { usize::MAX }) {
            self.origins.push(self.origin_of(source));
        }
        if index == self.steps.len() {
            self.steps.push(Step::default());
        }
        let origins = first_origin..self.origins.len();
        let Step { size, sizes, .. } = self.steps[index];
        let format = graph.slots()[slot].format.filter(|_| !is_off);
        let is_remembered = self.reach.of_slot(slot).is_remembered;
        self.steps[index] = Step { slot, origins, size, sizes, format, is_remembered, is_off, ..Step::default() };
    }

    /// Where a picture comes from. A pass of this frame must have been scheduled.
    fn origin_of(&self, upstream: Upstream) -> Origin {
        match upstream {
            Upstream::Input => Origin::Input,
            Upstream::Pass(slot) => self.results[slot],
            Upstream::LastFrame(slot) => Origin::LastFrame(slot),
        }
    }

    /// Notes the size of each result, and returns that of the output, or zero if any size is zero.
    ///
    /// A formula that fails counts as one pixel here, and [`take_size_error`](Self::take_size_error) tells why.
    pub fn find_sizes(&mut self, graph: &Graph, values: &Values, input: UVec2, goal: UVec2) -> UVec2 {
        // A size cannot follow from that of the frame before, since a pass may read itself.
        let size_of = |schedule: &Self, origin| match origin {
            Origin::Input | Origin::LastFrame(_) => input,
            Origin::Step(step) => schedule.steps[step].size,
        };
        self.size_error = None;
        if input.min_element() == 0 {
            return UVec2::ZERO;
        }
        for index in 0..self.steps.len() {
            let input = size_of(self, self.origins(index)[0]);
            let step = &mut self.steps[index];
            let slot = &graph.slots()[step.slot];
            let stated = slot.size.as_ref().filter(|_| !step.is_off);
            let stated = match stated.map(|size| size.evaluate(input, goal, values)).transpose() {
                Ok(stated) => stated,
                Err(cause) => {
                    self.size_error.get_or_insert_with(|| slot.failed(step.slot, cause));
                    Some(UVec2::ONE)
                }
            };
            let goal = stated.unwrap_or(goal);
            let drawn = match stated {
                _ if step.is_off => input,
                Some(stated) if slot.pass().takes_any_size() => stated,
                _ => slot.pass().output_size(input, goal),
            };
            if drawn.min_element() == 0 {
                return UVec2::ZERO;
            }
            step.sizes = Sizes { input, goal, drawn };
            step.size = stated.unwrap_or(drawn);
        }
        size_of(self, self.output)
    }

    /// Fails if a formula failed when the sizes were last found.
    pub fn take_size_error(&mut self) -> Result<()> {
        self.size_error.take().map_or(Ok(()), Err)
    }

    /// Notes the route of each step, and returns the meaning of the output. `input` is `None` if the input is unset.
    pub fn find_routes(&mut self, graph: &Graph, input: Option<Meaning>) -> Meaning {
        let chain_input = input.unwrap_or_default();
        // A result of the frame before may be that of a later step. The first round guesses its meaning, for the second.
        let mut rounds = 1;
        for step in self.steps.iter_mut().filter(|step| step.is_remembered) {
            step.route.result = graph.slots()[step.slot].meaning.unwrap_or(chain_input);
            rounds = 2;
        }
        for _ in 0..rounds {
            for index in 0..self.steps.len() {
                let main = match self.origins(index)[0] {
                    Origin::Input => input,
                    origin => Some(self.meaning_of(origin, chain_input)),
                };
                let step = &mut self.steps[index];
                step.route = if step.is_off {
                    Route::expecting(Meaning::Unknown, main.unwrap_or_default())
                } else {
                    graph.slots()[step.slot].route(main)
                };
            }
        }
        self.meaning_of(self.output, chain_input)
    }

    /// The meaning of the picture from `origin`, if the chain's input has the meaning `input`.
    pub fn meaning_of(&self, origin: Origin, input: Meaning) -> Meaning {
        match origin {
            Origin::Input => input,
            Origin::Step(step) => self.steps[step].route.result,
            Origin::LastFrame(slot) => self.steps[self.remembered_step(slot)].route.result,
        }
    }

    /// Notes the fingerprint of each result, and returns one of all that a draw leaves behind: the output, and the results
    /// that are remembered. The sizes and the routes must have been found.
    pub fn find_fingerprints(&mut self, graph: &Graph, inputs: &FingerprintInputs) -> Option<u128> {
        for step in 0..self.steps.len() {
            self.steps[step].fingerprint = self.fingerprint_of_step(graph, step, inputs);
        }
        // A group is drawn as a whole, so a change of one member counts as a change of all.
        for step in (0..self.steps.len()).rev() {
            if let Origin::Step(source) = self.origins(step)[0]
                && self.steps[source].is_inner
            {
                self.steps[source].fingerprint = self.steps[step].fingerprint;
            }
        }
        let mut fingerprint = Fingerprint::default();
        self.add_origin(graph, self.output, inputs, &mut fingerprint)?;
        for step in self.steps.iter().filter(|step| step.is_remembered) {
            fingerprint.add(step.fingerprint?);
        }
        fingerprint.finish()
    }

    /// Adds the picture from `origin`. The result is `None` if that has no fingerprint.
    fn add_origin(
        &self,
        graph: &Graph,
        origin: Origin,
        inputs: &FingerprintInputs,
        fingerprint: &mut Fingerprint,
    ) -> Option<()> {
        match origin {
            Origin::Input => fingerprint.add(inputs.input?),
            Origin::Step(step) => fingerprint.add(self.steps[step].fingerprint?),
            Origin::LastFrame(slot) => {
                let step = &self.steps[self.remembered_step(slot)];
                fingerprint.add(step.route.result);
                inputs.state.history.add_past_to(graph.slots()[slot].id(), step.size, fingerprint);
            }
        }
        Some(())
    }

    /// Hashes a step together with the fingerprints of its inputs. The result is `None` if any part is unknown.
    fn fingerprint_of_step(&self, graph: &Graph, step: usize, inputs: &FingerprintInputs) -> Option<u128> {
        let mut fingerprint = Fingerprint::default();
        for &origin in self.origins(step) {
            self.add_origin(graph, origin, inputs, &mut fingerprint)?;
        }
        fingerprint.add((inputs.format, inputs.is_alpha_coverage, self.steps[step].route));
        self.add_step(graph, step, inputs.state, &mut fingerprint);
        if self.steps[step].slot_that_runs(graph).is_some_and(|slot| slot.pass().reads_frame()) {
            inputs.frame?.add_to(&mut fingerprint);
        }
        fingerprint.finish()
    }

    /// Adds every step with what it reads, for a chain that is itself a pass.
    pub fn add_to(&self, graph: &Graph, state: &State, fingerprint: &mut Fingerprint) {
        fingerprint.add(self.output);
        for (index, step) in self.steps.iter().enumerate() {
            fingerprint.add(self.origins(index));
            self.add_step(graph, index, state, fingerprint);
            if step.is_remembered {
                fingerprint.add(step.slot);
                state.history.add_past_to(graph.slots()[step.slot].id(), step.size, fingerprint);
            }
        }
    }

    /// Adds the sizes, the group, the names of the connected fields, and the pass with its slot.
    fn add_step(&self, graph: &Graph, step: usize, state: &State, fingerprint: &mut Fingerprint) {
        let Step { slot, size, sizes, group, is_off, .. } = self.steps[step];
        fingerprint.add((size, sizes.input, sizes.drawn, group, is_off, graph.slots()[slot].id()));
        if is_off {
            return;
        }
        for field in graph.connected_fields(slot) {
            fingerprint.add(field);
        }
        graph.slots()[slot].add_to(state, fingerprint);
    }
}

#[cfg(test)]
mod tests {
    use glam::uvec2;

    use super::{super::graph::Input, *};
    use crate::{resource::Sampler2D, shader::Shader};

    fn pass() -> PassSlot {
        let values = Values::new().with("source", Sampler2D::default()).with("other", Sampler2D::default());
        PassSlot::new(Box::new(Shader::with_source(values.with("gain", 1.0), "")))
    }

    fn series(length: usize) -> Graph {
        let mut graph = Graph::default();
        for index in 0..length {
            graph.insert(index, pass());
        }
        graph
    }

    fn connect(graph: &mut Graph, from: usize, to: usize, field: Option<&str>) {
        let from = Input::Pass(graph.slots()[from].id());
        graph.connect([(from, graph.slots()[to].id(), field)]).unwrap();
    }

    fn schedule_of(graph: &Graph) -> Schedule {
        let mut schedule = Schedule::default();
        schedule.find_steps(graph, &Groups::default());
        let state = &State::default();
        schedule.find_sizes(graph, &state.values, uvec2(4, 4), uvec2(4, 4));
        schedule.find_fingerprints(
            graph,
            &FingerprintInputs { input: Some(1), frame: None, is_alpha_coverage: true, format: Format::Rgba16F, state },
        );
        schedule
    }

    fn slots_of(schedule: &Schedule) -> Vec<usize> {
        schedule.steps().iter().map(|step| step.slot).collect()
    }

    #[test]
    fn a_pass_that_is_off_hands_on_its_main_input_and_needs_no_other() {
        let mut graph = series(4);
        connect(&mut graph, 0, 2, None);
        connect(&mut graph, 1, 2, Some("other"));
        assert_eq!(slots_of(&schedule_of(&graph)), [0, 1, 2, 3]);

        graph.slots_mut()[2].bypass = true;
        let schedule = schedule_of(&graph);
        assert_eq!(slots_of(&schedule), [0, 3]);
        assert_eq!(schedule.origins(1), [Origin::Step(0)]);
    }

    #[test]
    fn a_pass_runs_after_those_that_it_reads_wherever_they_are_in_the_list() {
        let mut graph = series(3);
        graph.connect([(Input::Chain, graph.slots()[1].id(), None)]).unwrap();
        connect(&mut graph, 1, 0, None);
        connect(&mut graph, 0, 2, None);
        assert_eq!(slots_of(&schedule_of(&graph)), [1, 0, 2]);
    }

    #[test]
    fn with_every_pass_off_the_output_is_the_input() {
        let mut graph = series(2);
        graph.slots_mut()[0].mix = 0.0;
        graph.slots_mut()[1].bypass = true;
        let schedule = schedule_of(&graph);
        assert_eq!((schedule.steps().len(), schedule.output()), (0, Origin::Input));
    }

    #[test]
    fn a_new_value_changes_the_fingerprints_of_its_pass_and_of_those_after_it() {
        let mut graph = series(3);
        let before = schedule_of(&graph);
        graph.slots_mut()[1].pass_mut().values_mut().set_by_name("gain", 2.0.into()).unwrap();
        let after = schedule_of(&graph);
        let is_same: Vec<_> =
            before.steps().iter().zip(after.steps()).map(|(old, new)| old.fingerprint == new.fingerprint).collect();
        assert_eq!(is_same, [true, false, false]);
    }

    #[test]
    fn a_pass_that_the_output_does_not_depend_on_has_no_step() {
        let mut graph = series(3);
        graph.set_output(Some(graph.slots()[1].id()));
        let schedule = schedule_of(&graph);
        assert_eq!(slots_of(&schedule), [0, 1]);
        assert!(schedule.step_of(2).is_none());
    }

    #[test]
    fn a_stated_meaning_reaches_the_passes_after_it_and_the_output() {
        let mut graph = series(3);
        graph.slots_mut()[1].meaning = Some(Meaning::Encoded);
        let mut schedule = schedule_of(&graph);
        assert_eq!(schedule.find_routes(&graph, Some(Meaning::Linear)), Meaning::Encoded);
        let given: Vec<_> = schedule.steps().iter().map(|step| step.route.given).collect();
        assert_eq!(given, [Meaning::Linear, Meaning::Linear, Meaning::Encoded]);
    }
}
