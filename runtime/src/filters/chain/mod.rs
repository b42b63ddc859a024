//! Passes in series or as a graph.
//!
//! A chain is a list of [`Slot`]s, each with its `links` to the results that it reads. The list never holds a cycle:
//! `edit` refuses one. At a draw, `plan` gives each result a key, a hash of its pass and of the keys that it reads;
//! `keep` chooses which results to hold on to; and `run` draws those that are needed and not held under their key.

mod catalog;
mod edit;
mod feed;
mod keep;
mod links;
mod pass;
mod passes;
mod plan;
mod run;
mod slot;

use std::{cell::Cell, fmt};

use glam::UVec2;

pub use catalog::Catalog;
use keep::{Candidate, bytes_of};
pub use links::Input;
use links::Links;
pub use pass::{ChainContext, ChainPass};
use plan::State;
pub use slot::{Key, PassId, Slot};

use super::Frame;
use crate::{Error, Gpu, Result, Sampler2D, Target, shader::color::Workspace};

/// Passes in series or as a graph. One whose values and inputs are unchanged is not run again.
///
/// Each pass reads the one before it unless it is [connected](Self::connect) otherwise, and the last is the output.
/// `chain[key]` is a pass with its own type, and `chain[key.id()]` is its [`Slot`], with `bypass` and `mix`.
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
    slots: Vec<Slot>,
    /// One for each slot, apart from them so that a `&mut Slot` cannot spoil the graph.
    links: Vec<Links>,
    states: Vec<State>,
    /// Every index, each after those that it reads.
    order: Vec<usize>,
    output: Option<PassId>,
    memory_limit: usize,
    /// The share of its limit that the chain around this one has left to it.
    granted: usize,
    skips: bool,
    /// Counts the draws at which something had changed.
    edits: u64,
    input_key: Option<u128>,
    /// A hash of the last result, together with the target as it was just after.
    shown: Option<u128>,
    candidates: Vec<Candidate>,
    /// Whether the last draw had no input, so that the passes' own textures stood in for it.
    had_no_input: bool,
    passes_run: usize,
    workspace: Workspace,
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
            slots: Vec::new(),
            links: Vec::new(),
            states: Vec::new(),
            order: Vec::new(),
            output: None,
            memory_limit: Self::DEFAULT_MEMORY_LIMIT,
            granted: usize::MAX,
            skips: true,
            edits: 0,
            input_key: None,
            shown: None,
            candidates: Vec::new(),
            had_no_input: false,
            passes_run: 0,
            workspace: Workspace::default(),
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

    /// Makes the result of this pass the chain's, to look at it. `None`, or a pass that is not in the chain, is the last.
    pub fn set_output(&mut self, pass: Option<PassId>) {
        self.output = pass;
    }

    /// The pass that [`set_output`](Self::set_output) chose, if it is in the chain.
    pub fn output(&self) -> Option<PassId> {
        self.output.filter(|&pass| self.position(pass).is_some())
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
        self.forget_results();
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
        levels == 0 || self.slots.iter().filter_map(Slot::nested).any(|nested| nested.nests_deeper_than(levels - 1))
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
        let result = gpu.scope(|gpu| self.run_graph(gpu, context, output));
        workspace.pool.trim();
        self.workspace = workspace;
        self.passes_run = passes_run.get();
        result
    }
}

impl Default for Chain {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Chain").field(&self.slots).finish()
    }
}
