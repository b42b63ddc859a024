//! Passes in series or as a graph.
//!
//! A chain is a list of [`Slot`]s, each with its `links` to the results that it reads. The list never holds a cycle:
//! `edit` refuses one. At a draw, `plan` gives each result a key, a hash of its pass and of the keys that it reads;
//! `keep` chooses which results to hold on to; and `run` draws those that are needed and not held under their key.

mod catalog;
mod edit;
mod keep;
mod links;
mod mix;
mod pass;
mod passes;
mod plan;
mod pool;
mod run;
mod slot;

use std::fmt;

use glam::UVec2;

pub use catalog::Catalog;
use keep::Candidate;
pub use links::Input;
use links::Links;
use mix::Mixer;
pub use pass::{ChainContext, ChainPass};
use plan::State;
use pool::Pool;
pub use slot::{Key, PassId, Slot};

use super::Frame;
use crate::{Gpu, Result, Sampler2D, Target};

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
    pool: Pool,
    mixer: Mixer,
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
            pool: Pool::default(),
            mixer: Mixer::default(),
        }
    }

    /// Filters `input` into `output`. A result of another size than `output` is stretched to fit it.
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
    ///
    /// A preset does not store it.
    pub fn set_output(&mut self, pass: Option<PassId>) {
        self.output = pass;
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
        self.pool = Pool::default();
    }

    /// What the last draw did, and what the chain holds now.
    pub fn stats(&self) -> ChainStats {
        ChainStats { kept_bytes: self.kept_bytes(), ..self.pool.stats() }
    }

    fn draw_outermost(
        &mut self,
        gpu: &mut Gpu,
        input: &Sampler2D,
        frame: Option<&Frame>,
        output: &Target,
    ) -> Result<()> {
        self.granted = usize::MAX;
        self.pool.begin(gpu);
        // Outside the scope, since a task may call the API itself.
        self.prepare(gpu)?;
        let mut pool = std::mem::take(&mut self.pool);
        let context = &mut ChainContext { pool: &mut pool, input, frame, goal: output.size(), skips: true };
        let result = gpu.scope(|gpu| self.run_graph(gpu, context, output));
        pool.trim();
        self.pool = pool;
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
