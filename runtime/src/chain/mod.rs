//! Filters, and chains that run them in series or as a graph.
//!
//! A filter is a [`ChainPass`]. A [`Shader`](crate::Shader) is a filter of one draw, a [`Staged`] is one of several,
//! and a [`Chain`] is a filter too. Each can be drawn alone, or be a pass of a chain.
//!
//! A chain is made of five parts, each with its own state:
//!
//! | Part | Holds |
//! |---|---|
//! | The graph | The passes, and which results each of them reads |
//! | The groups | The per-pixel filters that share a draw |
//! | The schedule | The passes that one draw needs, in order, with the size, the meaning and the fingerprint of each result |
//! | The cache | The results that are kept from draw to draw, under their fingerprints |
//! | The state | What passes are given besides the input: the time, the results of the frame before, and the chain's own values and pictures |
//!
//! A draw makes the schedule from the graph, lets the cache choose what to keep, and runs the passes whose results the
//! cache does not hold. The [`Fingerprint`] of a result covers its pass, and the fingerprints of all that the pass reads.

mod by_name;
mod cache;
mod catalog;
mod clock;
mod context;
mod edit;
mod feed;
mod frame;
mod graph;
mod groups;
mod history;
mod joiner;
mod pass;
#[cfg(feature = "image")]
mod pictures;
mod reach;
mod run;
mod runner;
mod schedule;
mod shader;
mod size;
mod slot;
mod staged;
mod timing;

use std::{
    cell::{Cell, RefCell, RefMut},
    fmt,
};

use glam::UVec2;

use cache::{Budget, Cache};
pub use catalog::Catalog;
pub use context::ChainContext;
pub use feed::Feed;
use feed::State;
pub use frame::Frame;
use graph::Graph;
pub use graph::Input;
use groups::Groups;
use joiner::Joiner;
pub use pass::ChainPass;
#[cfg(feature = "image")]
pub use pictures::PictureFile;
use run::{Progress, Run};
pub use runner::FilterRunner;
use schedule::{FingerprintInputs, Origin, Schedule};
pub use size::{PassSize, SizeOf};
pub use slot::{PassId, PassKey, PassSlot};
pub use staged::{Staged, Technique};
pub use timing::PassTime;
use timing::Timing;

use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::{Format, Meaning, Sampler2D},
    shader::color::{Workspace, texture_bytes},
    uniform::{Fingerprint, Reflect, Values},
};

/// Passes in series or as a graph. A pass whose values and inputs are unchanged is not run again.
///
/// Neighbouring per-pixel filters share one draw.
///
/// Each pass reads the one before it unless it is [connected](Self::connect) otherwise, and the last is the output.
/// `chain[key]` is a pass with its own type, and `chain[key.id()]` is its [`PassSlot`], with `bypass` and `mix`.
///
/// ```
/// use uniformly::{Chain, Gpu, Sampler2D, Shader, Target, Uniforms};
///
/// #[derive(Uniforms, Default)]
/// struct Gain {
///     source: Sampler2D,
///     gain: f32,
/// }
///
/// fn brighten(gpu: &mut Gpu, photo: &Sampler2D, target: &Target) -> uniformly::Result<()> {
///     let glsl = "#include <uniforms>
///                 in vec2 uv; out vec4 color; void main() { color = texture(source, uv) * gain; }";
///     let mut chain = Chain::new();
///     let gain = chain.push(Shader::with_source(Gain::default(), glsl));
///     chain[gain].gain = 2.0;
///     chain[gain.id()].mix = 0.5;
///     chain.draw(gpu, photo, target)
/// }
/// ```
pub struct Chain {
    graph: Graph,
    groups: Groups,
    joiner: Joiner,
    /// The schedule is in a cell because questions such as [`size_for`](Self::size_for) take `&self`, and make one too.
    schedule: RefCell<Schedule>,
    cache: Cache,
    progress: Progress,
    timing: Timing,
    /// The pool and the converter. A nested chain uses those of the outermost chain, and its own stay empty.
    workspace: Workspace,
    memory_limit: usize,
    /// The bytes of its own memory limit that the chain around this one grants to it.
    granted: usize,
    skips: bool,
    /// The [`output_fingerprint`] just after the last draw. While it stays the same, a draw has nothing to do.
    last_output: Option<u128>,
    /// Whether the last draw had no input, so that the passes' own textures stood in for it.
    had_no_input: bool,
    passes_run: usize,
    state: State,
}

/// What a [`Chain`] did at its last draw, and what it holds now. Nested chains are included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChainStats {
    /// The passes that were run. Each of those that share a draw counts.
    pub passes_run: usize,
    /// The targets that carry results from one pass to the next, or serve as scratch.
    pub pooled_targets: usize,
    /// The memory of those targets.
    pub pooled_bytes: usize,
    /// The memory of the results that are kept for skipping: at most the [limit](Chain::set_memory_limit).
    pub kept_bytes: usize,
    /// The memory of the results that passes read [a frame later](Input::LastFrame), which no limit bounds.
    pub history_bytes: usize,
}

impl Chain {
    /// The [limit](Self::set_memory_limit) of a new chain: 32 results of 1920x1080, or 2 of 24 megapixels.
    pub const DEFAULT_MEMORY_LIMIT: usize = 512 << 20;

    /// How many chains may lie inside each other, the outermost included. A deeper one is an error at its draw.
    pub const MAX_NESTING: usize = 64;

    /// A chain without passes, which copies its input.
    pub fn new() -> Self {
        Self {
            graph: Graph::default(),
            groups: Groups::default(),
            joiner: Joiner::default(),
            schedule: RefCell::default(),
            cache: Cache::default(),
            progress: Progress::default(),
            timing: Timing::default(),
            workspace: Workspace::default(),
            memory_limit: Self::DEFAULT_MEMORY_LIMIT,
            granted: usize::MAX,
            skips: true,
            last_output: None,
            had_no_input: false,
            passes_run: 0,
            state: State::default(),
        }
    }

    /// Filters `input` into `output`. A result of another size than `output` is stretched to fit it.
    ///
    /// Colour of a known [`Meaning`] is converted as the passes and `output` need it.
    ///
    /// If the first pass reads no picture, `input` may be unset, and then counts as having the size of `output`. With
    /// a size of zero anywhere, nothing is drawn and nothing fails.
    pub fn draw(&mut self, gpu: &mut Gpu, input: &Sampler2D, output: &Target) -> Result<()> {
        self.draw_outermost(gpu, input, None, output)
    }

    /// [`draw`](Self::draw) with the frame's colour as the input, for a chain with temporal filters. Each of those
    /// gets the frame, with its own input as the colour.
    pub fn draw_frame(&mut self, gpu: &mut Gpu, frame: &Frame, output: &Target) -> Result<()> {
        self.draw_outermost(gpu, &frame.color, Some(frame), output)
    }

    /// The size of the result for an input of this size: that of the target to make.
    pub fn size_for(&self, input: UVec2) -> UVec2 {
        self.output_size(input, input)
    }

    /// The chain's own values, which are its sliders. A pass takes one through [`Feed::Value`], and a [`PassSize`] by name.
    pub fn values(&self) -> &Values {
        &self.state.values
    }

    /// [`values`](Self::values), to change or to add to.
    pub fn values_mut(&mut self) -> &mut Values {
        &mut self.state.values
    }

    /// Bounds the bytes of the results that are kept for skipping, those of nested chains included.
    ///
    /// Where not all fit, the inputs of the passes that changed last are kept.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.memory_limit = bytes;
        self.grant(self.granted);
    }

    /// See [`set_memory_limit`](Self::set_memory_limit).
    pub fn memory_limit(&self) -> usize {
        self.memory_limit
    }

    /// With `false`, every draw runs every pass and keeps nothing: for a chain that sees each picture once.
    pub fn set_skipping(&mut self, skips: bool) {
        self.skips = skips;
    }

    /// Drops the targets that the chain holds, but for the results of the frame before. The next draw makes them again.
    pub fn free_targets(&mut self) {
        self.drop_results();
        self.workspace = Workspace::default();
    }

    /// What the last draw did, and what the chain holds now.
    pub fn stats(&self) -> ChainStats {
        let pool = &self.workspace.pool;
        ChainStats {
            passes_run: self.passes_run,
            pooled_targets: pool.target_count(),
            pooled_bytes: pool.bytes(),
            kept_bytes: self.kept_bytes(),
            history_bytes: self.history_bytes(),
        }
    }

    /// Whether the last draw had an unset input. A preset must then account for the passes' own textures.
    #[cfg(feature = "serde")]
    pub(crate) fn had_no_input(&self) -> bool {
        self.had_no_input
    }

    /// Whether more than `levels` chains lie inside each other, this one included.
    pub(crate) fn nests_deeper_than(&self, levels: usize) -> bool {
        levels == 0 || self.nested().any(|nested| nested.nests_deeper_than(levels - 1))
    }

    /// Draws a chain that is not a pass of another, and so uses its own pool.
    fn draw_outermost(
        &mut self,
        gpu: &mut Gpu,
        input: &Sampler2D,
        frame: Option<&Frame>,
        output: &Target,
    ) -> Result<()> {
        if self.nests_deeper_than(Self::MAX_NESTING) {
            return Err(Error::Usage(format!("at most {} chains may lie inside each other", Self::MAX_NESTING)));
        }
        self.granted = usize::MAX;
        self.passes_run = 0;
        // This comes before the scope, since a shader's task may call the graphics API itself.
        self.prepare(gpu)?;
        let mut workspace = std::mem::take(&mut self.workspace);
        workspace.pool.begin(gpu, input, output);
        let passes_run = &Cell::new(0);
        let context = &mut ChainContext::outermost(&mut workspace, passes_run, input, frame, output.size());
        let result = gpu.scope(|gpu| self.draw_in(gpu, context, output));
        workspace.pool.end();
        self.workspace = workspace;
        self.passes_run = passes_run.get();
        if result.is_err() && self.history_bytes() > 0 {
            // A nested chain may now remember other results than those from which the kept ones were made.
            self.drop_results();
        }
        result
    }

    /// Draws with the pool and the inputs of `context`, as the outermost chain or as a pass of another.
    fn draw_in(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let size = self.output_size(context.input.size().unwrap_or(context.goal), context.goal);
        if size.min_element() == 0 || output.viewport().is_empty() {
            return Ok(());
        }
        let skips = context.skips && self.skips;
        let format = context.workspace.pool.picture_format();
        self.had_no_input = context.input.size().is_none();

        let schedule = self.schedule.get_mut();
        schedule.take_size_error()?;
        schedule.find_routes(&self.graph, context.input.size().map(|_| context.input.meaning()));
        let input_fingerprint = Fingerprint::of(|fingerprint| fingerprint.add_value(context.input));
        let fingerprint_inputs = FingerprintInputs {
            input: input_fingerprint,
            frame: context.frame,
            is_alpha_coverage: context.is_alpha_coverage,
            format,
            state: &self.state,
        };
        let result_fingerprint = schedule.find_fingerprints(&self.graph, &fingerprint_inputs);
        let output_now = output_fingerprint(result_fingerprint, output).filter(|_| output.belongs_to(gpu));

        // Others may overwrite an output that has no fingerprint, such as a window. It gets a copy of a kept result, so that
        // the last pass can be skipped too. The choice must not depend on whether skipping is on: the copy may round to
        // half floats, and the picture has to be the same either way.
        let is_worth_a_copy = result_fingerprint.is_some() && output_now.is_none();
        let direct = if is_worth_a_copy { None } else { self.step_that_can_draw_to(output) };

        let budget = Budget { bytes: if skips { self.allowance() } else { 0 }, format, direct };
        let schedule = self.schedule.get_mut();
        self.cache.note_fingerprints(&self.graph, schedule, input_fingerprint);
        self.cache.choose(gpu, &mut self.graph, schedule, &budget);
        self.timing.keep_for(&self.graph, schedule, direct.is_none());
        self.state.history.retain(|pass| {
            let step = self.graph.position(pass).and_then(|slot| schedule.step_of(slot));
            step.is_some_and(|step| schedule.steps()[step].is_remembered)
        });
        if skips && output_now.is_some() && output_now == self.last_output {
            self.note_frame_drawn();
            return Ok(());
        }
        self.last_output = None;
        let context = &mut ChainContext { workspace: context.workspace, skips, ..*context };
        let run = Run {
            graph: &mut self.graph,
            groups: &self.groups,
            schedule,
            cache: &mut self.cache,
            state: &mut self.state,
            progress: &mut self.progress,
            timing: &mut self.timing,
            context,
        };
        run.draw(gpu, &mut self.joiner, direct, output)?;
        self.last_output = output_fingerprint(result_fingerprint, output);
        self.note_frame_drawn();
        Ok(())
    }

    /// The step of the chain's result, if that needs no texture of its own, and no draw to stretch or convert it for `output`.
    fn step_that_can_draw_to(&self, output: &Target) -> Option<usize> {
        let schedule = self.schedule.borrow();
        let Origin::Step(last) = schedule.output() else { return None };
        let step = &schedule.steps()[last];
        if step.is_remembered || step.format.is_some() || schedule.is_read_by_a_step(last) {
            return None;
        }
        let is_joined = self.groups.of_slot(step.slot).is_some();
        (can_run_into(output, step.size) && (is_joined || step.suits(&self.graph, output))).then_some(last)
    }

    /// The passes that are chains themselves.
    fn nested(&self) -> impl Iterator<Item = &Self> {
        self.slots().iter().filter_map(PassSlot::nested)
    }

    /// The schedule, with the steps that the graph needs now.
    fn scheduled(&self) -> RefMut<'_, Schedule> {
        let mut schedule = self.schedule.borrow_mut();
        schedule.find_steps(&self.graph, &self.groups);
        schedule
    }

    /// The meaning of the result for an input of this meaning. `input` is `None` if the input is unset.
    fn result_meaning(&self, input: Option<Meaning>) -> Meaning {
        self.scheduled().find_routes(&self.graph, input)
    }

    /// The bytes that a nested chain would like to keep, at the sizes that were last found.
    ///
    /// Its final result is not counted, since the chain around it keeps that.
    fn bytes_wanted(&self, format: Format) -> usize {
        if !self.skips {
            return 0;
        }
        let schedule = self.schedule.borrow();
        let mut bytes: usize = 0;
        for (index, step) in schedule.steps().iter().enumerate() {
            if schedule.output() != Origin::Step(index) && !step.is_inner && !step.is_remembered {
                bytes = bytes.saturating_add(texture_bytes(step.size, step.format.unwrap_or(format)));
            }
            if let Some(nested) = step.slot_that_runs(&self.graph).and_then(PassSlot::nested) {
                bytes = bytes.saturating_add(nested.bytes_wanted(format));
            }
        }
        bytes.min(self.memory_limit)
    }

    /// Sets the bytes that the chain around this one grants to it. If it holds more, it drops its results at once.
    fn grant(&mut self, bytes: usize) {
        self.granted = bytes;
        if self.kept_bytes() > self.allowance() {
            self.drop_results();
        }
    }

    /// The bytes that this chain may keep, its nested chains included.
    fn allowance(&self) -> usize {
        self.memory_limit.min(self.granted)
    }

    fn kept_bytes(&self) -> usize {
        self.cache.bytes() + self.nested().map(Self::kept_bytes).sum::<usize>()
    }

    fn history_bytes(&self) -> usize {
        self.state.history.bytes() + self.nested().map(Self::history_bytes).sum::<usize>()
    }

    /// Brings the state up to date: the frame, the pictures from files, and the time of each nested chain.
    fn prepare_state(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.begin_frame(gpu)?;
        #[cfg(feature = "image")]
        self.state.pictures.drop_unused(gpu, self.graph.slots());
        let schedule = self.schedule.get_mut();
        schedule.find_steps(&self.graph, &self.groups);
        for step in schedule.steps().iter().filter(|step| !step.is_off) {
            let slot = &mut self.graph.slots_mut()[step.slot];
            #[cfg(feature = "image")]
            self.state.pictures.open_for(gpu, slot).map_err(|cause| slot.failed(step.slot, cause))?;
            if let Some(nested) = slot.nested_mut() {
                nested.state.clock.moment = self.state.clock.moment;
            }
        }
        Ok(())
    }

    fn drop_results(&mut self) {
        self.cache.drop_results();
        for nested in self.slots_mut().filter_map(PassSlot::nested_mut) {
            nested.drop_results();
        }
    }
}

/// Whether `output` is what [`ChainPass::run`] is promised for a result of this size.
fn can_run_into(output: &Target, size: UVec2) -> bool {
    output.size() == size && output.viewport().origin == UVec2::ZERO
}

/// Hashes a result together with the present contents of the target that is to show it.
///
/// It is `None` if either has no fingerprint. A window, or a framebuffer of the host's, has no texture with a content version.
fn output_fingerprint(result_fingerprint: Option<u128>, output: &Target) -> Option<u128> {
    let result_fingerprint = result_fingerprint?;
    let texels = output.output_view(0)?.sampler();
    let viewport = output.viewport();
    Fingerprint::of(|fingerprint| {
        fingerprint.add((result_fingerprint, viewport.origin, viewport.size));
        fingerprint.add_value(&texels);
    })
}

/// A nested chain shares the pool and the memory limit of the chain around it.
impl ChainPass for Chain {
    fn values(&self) -> &dyn Reflect {
        &self.state.values
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut self.state.values
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        // The chain may have been drawn on its own before, and would otherwise keep that pool for ever.
        self.workspace = Workspace::default();
        // A filter that wraps this chain may not have prepared it, and the groups must be those of the present graph.
        self.prepare_state(gpu)?;
        self.groups.find(gpu, &mut self.graph, &mut self.joiner)?;
        self.draw_in(gpu, context, output)
    }

    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        self.scheduled().find_sizes(&self.graph, &self.state.values, input, goal)
    }

    fn prepare(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.timing.poll(gpu);
        self.prepare_state(gpu)?;
        for step in self.schedule.get_mut().steps().iter().filter(|step| !step.is_off) {
            let slot = &mut self.graph.slots_mut()[step.slot];
            let prepared = slot.check().and_then(|()| slot.pass_mut().prepare(gpu));
            prepared.map_err(|cause| slot.failed(step.slot, cause))?;
        }
        // This comes last, since a pass may have reloaded its GLSL as it was prepared.
        self.groups.find(gpu, &mut self.graph, &mut self.joiner)
    }

    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        if !self.skips {
            fingerprint.add_unknown();
        }
        self.scheduled().add_to(&self.graph, &self.state, fingerprint);
    }

    fn reads_frame(&self) -> bool {
        self.scheduled()
            .steps()
            .iter()
            .filter_map(|step| step.slot_that_runs(&self.graph))
            .any(|slot| slot.pass().reads_frame())
    }
}

impl Default for Chain {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Chain").field(&self.slots()).finish()
    }
}
