//! Filters, and chains that run them in series or as a graph.
//!
//! A filter is a [`ChainPass`]. A [`Chain`] is made of three parts, each with its own state:
//!
//! | Part | Holds |
//! |---|---|
//! | The graph | The passes, and which results each of them reads |
//! | The schedule | The passes that one draw needs, in order, with the size, the meaning and the key of each result |
//! | The cache | The results that are kept from draw to draw, under their keys |
//!
//! A draw makes the schedule from the graph, lets the cache choose what to keep, and runs the passes whose results the
//! cache does not hold. A key is a hash of a pass and of the keys of all that it reads.

mod cache;
mod catalog;
mod edit;
mod feed;
mod graph;
mod pass;
mod passes;
mod run;
mod schedule;
mod slot;

use std::{
    cell::{Cell, RefCell, RefMut},
    fmt,
};

use glam::UVec2;

use cache::{Budget, Cache, bytes_of};
pub use catalog::Catalog;
use graph::Graph;
pub use graph::Input;
pub use pass::{ChainContext, ChainPass};
use run::{Progress, Run};
use schedule::{KeyInputs, Origin, Schedule};
pub use slot::{PassId, PassKey, PassSlot};

use crate::{
    error::{Error, Result},
    filters::temporal::Frame,
    gpu::{Gpu, Target},
    resource::{Format, Meaning, Sampler2D},
    shader::color::Workspace,
    uniform::{Fingerprint, Reflect},
};

/// Passes in series or as a graph. One whose values and inputs are unchanged is not run again.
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
    /// Questions such as [`size_for`](Self::size_for) take `&self`, and make a schedule too.
    schedule: RefCell<Schedule>,
    cache: Cache,
    progress: Progress,
    /// A nested chain uses that of the outermost one, and its own stays empty.
    workspace: Workspace,
    memory_limit: usize,
    /// The share of its limit that the chain around this one has left to it.
    granted: usize,
    skips: bool,
    /// A hash of the last result together with the target, as that was just after the draw.
    shown: Option<u128>,
    /// Whether the last draw had no input, so that the passes' own textures stood in for it.
    had_no_input: bool,
    passes_run: usize,
    values: no_values::Chain,
}

/// A pass must have values, and a chain has none of its own. The struct's name is what a slot calls the pass at first.
mod no_values {
    #[derive(crate::uniform::Uniforms)]
    pub struct Chain;
}

/// What a [`Chain`] did at its last draw, and what it holds now. Nested chains are included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChainStats {
    /// The passes that were run.
    pub passes_run: usize,
    /// The targets that carry results from one pass to the next, or serve as scratch.
    pub pooled_targets: usize,
    /// Their size.
    pub pooled_bytes: usize,
    /// The size of the results that are kept for skipping: at most the [limit](Chain::set_memory_limit).
    pub kept_bytes: usize,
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
            schedule: RefCell::default(),
            cache: Cache::default(),
            progress: Progress::default(),
            workspace: Workspace::default(),
            memory_limit: Self::DEFAULT_MEMORY_LIMIT,
            granted: usize::MAX,
            skips: true,
            shown: None,
            had_no_input: false,
            passes_run: 0,
            values: no_values::Chain,
        }
    }

    /// Filters `input` into `output`. A result of another size than `output` is stretched to fit it.
    ///
    /// Colour of a known [`Meaning`](crate::Meaning) is converted as the passes and `output` need it.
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

    /// Drops all the targets that the chain holds. The next draw makes them again.
    pub fn free_targets(&mut self) {
        self.drop_results();
        self.workspace = Workspace::default();
    }

    /// What the last draw did, and what the chain holds now.
    pub fn stats(&self) -> ChainStats {
        let pool = &self.workspace.pool;
        ChainStats {
            passes_run: self.passes_run,
            pooled_targets: pool.targets().len(),
            pooled_bytes: pool.targets().map(|target| bytes_of(target.size(), target.format())).sum(),
            kept_bytes: self.kept_bytes(),
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn had_no_input(&self) -> bool {
        self.had_no_input
    }

    /// Whether more than `levels` chains lie inside each other, this one included.
    fn nests_deeper_than(&self, levels: usize) -> bool {
        levels == 0 || self.nested().any(|nested| nested.nests_deeper_than(levels - 1))
    }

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
        // Outside the scope, since a task may call the API itself.
        self.prepare(gpu)?;
        let mut workspace = std::mem::take(&mut self.workspace);
        workspace.pool.begin(gpu, input, output);
        let passes_run = &Cell::new(0);
        let goal = output.size();
        let context = &mut ChainContext { workspace: &mut workspace, passes_run, input, frame, goal, skips: true };
        let result = gpu.scope(|gpu| self.draw_in(gpu, context, output));
        workspace.pool.trim();
        self.workspace = workspace;
        self.passes_run = passes_run.get();
        result
    }

    /// Draws with the pool and the inputs of `context`, as the outermost chain or as a pass of another.
    fn draw_in(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        let size = self.output_size(context.input.size().unwrap_or(context.goal), context.goal);
        if size.min_element() == 0 || output.viewport().is_empty() {
            return Ok(());
        }
        let skips = context.skips && self.skips;
        let format = context.workspace.pool.format();
        let bytes = if skips { self.allowance() } else { 0 };
        self.had_no_input = context.input.size().is_none();

        let schedule = self.schedule.get_mut();
        let meaning = schedule.find_routes(&self.graph, (!self.had_no_input).then(|| context.input.meaning()));
        let input_key = Fingerprint::of(|fingerprint| fingerprint.add_value(context.input));
        let key = schedule.find_keys(&self.graph, &KeyInputs { input: input_key, frame: context.frame, format });
        let shown = shown_key(key, output).filter(|_| output.belongs_to(gpu));

        // An output that may be overwritten, as a window is, gets a copy, so that the last pass can be skipped too.
        // None of this asks whether skipping is on: a copy may round to half floats, and the two results must be equal.
        let fits = size == output.size() && output.viewport().origin == UVec2::ZERO;
        let may_draw_directly = fits && (shown.is_some() || key.is_none());
        let direct = match schedule.output() {
            Origin::Step(last) if may_draw_directly => {
                let step = &schedule.steps()[last];
                // A filter converts for its target by itself, and knows nothing of a meaning that its slot states.
                let states_meaning = self.graph.slots()[step.slot].meaning.is_some();
                (!states_meaning && step.route.written == output.meaning_for(meaning)).then_some(last)
            }
            _ => None,
        };

        self.cache.note_keys(&self.graph, schedule, input_key);
        self.cache.choose(gpu, &mut self.graph, schedule, &Budget { bytes, format, direct });
        if skips && shown.is_some() && shown == self.shown {
            return Ok(());
        }
        self.shown = None;
        let context = &mut ChainContext { workspace: context.workspace, skips, ..*context };
        let run =
            Run { graph: &mut self.graph, schedule, cache: &mut self.cache, progress: &mut self.progress, context };
        run.draw(gpu, direct, output)?;
        self.shown = shown_key(key, output);
        Ok(())
    }

    fn nested(&self) -> impl Iterator<Item = &Self> {
        self.slots().iter().filter_map(PassSlot::nested)
    }

    /// The schedule, with the steps that the graph needs now.
    fn scheduled(&self) -> RefMut<'_, Schedule> {
        let mut schedule = self.schedule.borrow_mut();
        schedule.find_steps(&self.graph);
        schedule
    }

    /// The meaning of the result for an input of this meaning.
    fn meaning_for(&self, input: Option<Meaning>) -> Meaning {
        self.scheduled().find_routes(&self.graph, input)
    }

    /// The bytes that it would keep at the sizes that were last found. Its last result is for the chain around it to keep.
    fn bytes_wanted(&self, format: Format) -> usize {
        if !self.skips {
            return 0;
        }
        let schedule = self.schedule.borrow();
        let mut bytes: usize = 0;
        for (index, step) in schedule.steps().iter().enumerate() {
            if schedule.output() != Origin::Step(index) {
                bytes = bytes.saturating_add(bytes_of(step.size, format));
            }
            if let Some(nested) = self.slots()[step.slot].nested() {
                bytes = bytes.saturating_add(nested.bytes_wanted(format));
            }
        }
        bytes.min(self.memory_limit)
    }

    /// Sets the share that the chain around this one leaves to it, and holds to it at once.
    fn grant(&mut self, bytes: usize) {
        self.granted = bytes;
        if self.kept_bytes() > self.allowance() {
            self.drop_results();
        }
    }

    fn allowance(&self) -> usize {
        self.memory_limit.min(self.granted)
    }

    fn kept_bytes(&self) -> usize {
        self.cache.bytes() + self.nested().map(Self::kept_bytes).sum::<usize>()
    }

    fn drop_results(&mut self) {
        self.cache.drop_results();
        for nested in self.slots_mut().filter_map(PassSlot::nested_mut) {
            nested.drop_results();
        }
    }
}

/// The key of a picture together with the contents of the target that shows it.
fn shown_key(picture: Option<u128>, output: &Target) -> Option<u128> {
    let picture = picture?;
    // A window, or a framebuffer of the host's, has no texture whose version could be asked.
    let texels = output.output(0)?.sampler();
    let viewport = output.viewport();
    Fingerprint::of(|fingerprint| {
        fingerprint.add((picture, viewport.origin, viewport.size));
        fingerprint.add_value(&texels);
    })
}

/// A nested chain shares the pool and the memory limit of the chain around it.
impl ChainPass for Chain {
    fn values(&self) -> &dyn Reflect {
        &self.values
    }

    fn values_mut(&mut self) -> &mut dyn Reflect {
        &mut self.values
    }

    fn run(&mut self, gpu: &mut Gpu, context: &mut ChainContext, output: &Target) -> Result<()> {
        self.workspace = Workspace::default();
        self.draw_in(gpu, context, output)
    }

    fn output_size(&self, input: UVec2, goal: UVec2) -> UVec2 {
        self.scheduled().find_sizes(&self.graph, input, goal)
    }

    fn prepare(&mut self, gpu: &mut Gpu) -> Result<()> {
        let schedule = self.schedule.get_mut();
        schedule.find_steps(&self.graph);
        for step in schedule.steps() {
            let slot = &mut self.graph.slots_mut()[step.slot];
            let prepared = slot.check_mix().and_then(|()| slot.pass_mut().prepare(gpu));
            prepared.map_err(|cause| slot.failed(step.slot, cause))?;
        }
        Ok(())
    }

    fn fingerprint(&self, fingerprint: &mut Fingerprint) {
        if !self.skips {
            fingerprint.add_unknown();
        }
        self.scheduled().add_to(&self.graph, fingerprint);
    }

    fn reads_frame(&self) -> bool {
        self.scheduled().steps().iter().any(|step| self.slots()[step.slot].pass().reads_frame())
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
