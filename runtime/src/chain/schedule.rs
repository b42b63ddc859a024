//! What a draw has to do, worked out before anything is drawn and without a GPU.
//!
//! A schedule has one step for each pass that is switched on and that the output depends on, in the order of drawing.
//! It is made anew for each draw, in four stages: the steps, and then the size, the meaning and the fingerprint of each result.

use std::ops::Range;

use glam::UVec2;

use super::{frame::Frame, graph::Graph, groups::Groups};
use crate::{
    gpu::Target,
    resource::{Format, Meaning},
    shader::color::Route,
    uniform::Fingerprint,
};

/// Where a picture comes from, once the passes that are switched off have been left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// The chain's input.
    #[default]
    Input,
    /// The result of the step with this index.
    Step(usize),
}

/// One pass whose result the draw needs, be it drawn or taken from the cache.
#[derive(Default)]
pub(super) struct Step {
    /// The index of the pass's slot in the graph.
    pub slot: usize,
    /// The range of [`Schedule::origins`] that holds the step's inputs.
    origins: Range<usize>,
    pub size: UVec2,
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
    /// Whether `output` can take what the pass writes when it is not joined.
    pub fn suits(&self, graph: &Graph, output: &Target) -> bool {
        // A shader that is a filter converts for its target by itself, and knows nothing of the meaning in its slot.
        self.route.suits(output) && graph.slots()[self.slot].meaning.is_none()
    }
}

/// What the fingerprints of a draw depend on, besides the passes.
pub(super) struct FingerprintInputs<'a> {
    /// The fingerprint of the chain's input.
    pub input: Option<u128>,
    pub frame: Option<&'a Frame>,
    /// The format of the results between passes.
    pub format: Format,
}

/// The steps of one draw. The vectors are kept between draws, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct Schedule {
    steps: Vec<Step>,
    /// The inputs of all steps, one after the other.
    origins: Vec<Origin>,
    output: Origin,
    /// For each slot, whether the output depends on it.
    is_needed: Vec<bool>,
    /// For each slot that is needed, what its readers get.
    results: Vec<Origin>,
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

    /// The step of the pass in this slot, if that is needed and switched on.
    pub fn step_of(&self, slot: usize) -> Option<usize> {
        match self.results[slot] {
            Origin::Step(step) if self.is_needed[slot] && self.steps[step].slot == slot => Some(step),
            _ => None,
        }
    }

    /// Starts the schedule afresh, with the steps that the graph now needs.
    pub fn find_steps(&mut self, graph: &Graph, groups: &Groups) {
        self.mark_needed(graph);
        self.origins.clear();
        self.results.resize(graph.slots().len(), Origin::Input);
        let mut step_count = 0;
        for &slot in graph.order() {
            if !self.is_needed[slot] {
                continue;
            }
            if graph.slots()[slot].is_off() {
                self.results[slot] = self.origin_of(graph.main_source(slot));
            } else {
                self.put_step(graph, step_count, slot);
                self.results[slot] = Origin::Step(step_count);
                step_count += 1;
            }
        }
        self.steps.truncate(step_count);
        self.output = self.origin_of(graph.output());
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
    /// The step keeps its size until [`find_sizes`](Self::find_sizes). A nested chain finds its steps again when its
    /// fingerprint is taken, and the sizes are part of that.
    fn put_step(&mut self, graph: &Graph, index: usize, slot: usize) {
        let first_origin = self.origins.len();
        for source in graph.sources(slot) {
            self.origins.push(self.origin_of(source));
        }
        if index == self.steps.len() {
            self.steps.push(Step::default());
        }
        let origins = first_origin..self.origins.len();
        self.steps[index] = Step { slot, origins, size: self.steps[index].size, ..Step::default() };
    }

    /// Where the result of a slot that has been scheduled comes from. `None` is the chain's input.
    fn origin_of(&self, slot: Option<usize>) -> Origin {
        slot.map_or(Origin::Input, |slot| self.results[slot])
    }

    /// Works back from the output, and marks each slot that it depends on.
    fn mark_needed(&mut self, graph: &Graph) {
        self.is_needed.clear();
        self.is_needed.resize(graph.slots().len(), false);
        if let Some(output) = graph.output() {
            self.is_needed[output] = true;
        }
        for &slot in graph.order().iter().rev() {
            if self.is_needed[slot] {
                // A pass that is off only hands its main input on.
                let inputs_read = if graph.slots()[slot].is_off() { 1 } else { usize::MAX };
                for source in graph.sources(slot).take(inputs_read).flatten() {
                    self.is_needed[source] = true;
                }
            }
        }
    }

    /// Notes the size of each result, and returns that of the output, or zero if any size is zero.
    pub fn find_sizes(&mut self, graph: &Graph, input: UVec2, goal: UVec2) -> UVec2 {
        let size_of = |schedule: &Self, origin| match origin {
            Origin::Input => input,
            Origin::Step(step) => schedule.steps[step].size,
        };
        if input.min_element() == 0 {
            return UVec2::ZERO;
        }
        for step in 0..self.steps.len() {
            let pass = graph.slots()[self.steps[step].slot].pass();
            let size = pass.output_size(size_of(self, self.origins(step)[0]), goal);
            if size.min_element() == 0 {
                return UVec2::ZERO;
            }
            self.steps[step].size = size;
        }
        size_of(self, self.output)
    }

    /// Notes the route of each step, and returns the meaning of the output. `input` is `None` if the input is unset.
    pub fn find_routes(&mut self, graph: &Graph, input: Option<Meaning>) -> Meaning {
        for step in 0..self.steps.len() {
            let slot = &graph.slots()[self.steps[step].slot];
            let main = match self.origins(step)[0] {
                Origin::Input => input,
                Origin::Step(source) => Some(self.steps[source].route.result),
            };
            self.steps[step].route = slot.route(main);
        }
        self.meaning_of(self.output, input.unwrap_or_default())
    }

    /// The meaning of the picture from `origin`, if the chain's input has the meaning `input`.
    pub fn meaning_of(&self, origin: Origin, input: Meaning) -> Meaning {
        match origin {
            Origin::Input => input,
            Origin::Step(step) => self.steps[step].route.result,
        }
    }

    /// Notes the fingerprint of each result, and returns that of the output. The sizes must have been found.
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
        self.fingerprint_of(self.output, inputs)
    }

    fn fingerprint_of(&self, origin: Origin, inputs: &FingerprintInputs) -> Option<u128> {
        match origin {
            Origin::Input => inputs.input,
            Origin::Step(step) => self.steps[step].fingerprint,
        }
    }

    /// Hashes a step together with the fingerprints of its inputs. The result is `None` if any part is unknown.
    fn fingerprint_of_step(&self, graph: &Graph, step: usize, inputs: &FingerprintInputs) -> Option<u128> {
        let mut fingerprint = Fingerprint::default();
        for &origin in self.origins(step) {
            fingerprint.add(self.fingerprint_of(origin, inputs)?);
        }
        fingerprint.add(inputs.format);
        self.add_step(graph, step, &mut fingerprint);
        if graph.slots()[self.steps[step].slot].pass().reads_frame() {
            inputs.frame?.add_to(&mut fingerprint);
        }
        fingerprint.finish()
    }

    /// Adds every step with what it reads, for a chain that is itself a pass.
    pub fn add_to(&self, graph: &Graph, fingerprint: &mut Fingerprint) {
        fingerprint.add(self.output);
        for step in 0..self.steps.len() {
            fingerprint.add(self.origins(step));
            self.add_step(graph, step, fingerprint);
        }
    }

    /// Adds the size, the group, the names of the connected fields, and the pass with its slot.
    fn add_step(&self, graph: &Graph, step: usize, fingerprint: &mut Fingerprint) {
        let Step { slot, size, group, .. } = self.steps[step];
        fingerprint.add((size, group));
        for field in graph.connected_fields(slot) {
            fingerprint.add(field);
        }
        graph.slots()[slot].add_to(fingerprint);
    }
}

#[cfg(test)]
mod tests {
    use glam::uvec2;

    use super::{
        super::{graph::Input, slot::PassSlot},
        *,
    };
    use crate::{resource::Sampler2D, shader::Shader, uniform::Values};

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
        schedule.find_sizes(graph, uvec2(4, 4), uvec2(4, 4));
        schedule.find_fingerprints(graph, &FingerprintInputs { input: Some(1), frame: None, format: Format::Rgba16F });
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
