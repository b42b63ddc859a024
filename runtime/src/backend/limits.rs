//! What a device allows, and how much of it a program declares.

use std::collections::HashMap;

use glam::UVec3;
use uniform_glsl::{Kind, PerStage, Table, Variable, limits::ELEMENTS, shown};

use crate::{
    error::{Error, Result},
    source::Stage,
    uniform::Numeric,
};

/// What a device allows. A limit of zero means that it lacks the feature.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The width and height of a 2D or array texture.
    pub texture_size: usize,
    /// Each side of a 3D texture.
    pub texture_3d_size: usize,
    /// The side of a cube map.
    pub cube_size: usize,
    /// The layers of an array texture.
    pub layers: usize,
    /// The texels of a buffer texture.
    pub buffer_texels: usize,
    /// The taps of an anisotropic sampler. It is 1 on a device that has none.
    pub anisotropy: usize,
    /// The images of all stages together.
    pub images: usize,
    /// The colour outputs of a target.
    pub outputs: usize,
    /// The samples of a target.
    pub samples: usize,
    /// The samplers of all stages together.
    pub samplers: usize,
    /// The bytes of a uniform block.
    pub uniform_block_size: usize,
    /// A uniform block starts at a multiple of this many bytes.
    pub block_alignment: usize,
    /// The bytes of a storage block.
    pub storage_block_size: usize,
    /// The work groups of one dispatch.
    pub work_groups: UVec3,
    /// The vertices of a patch, which tessellation divides.
    pub patch_vertices: usize,
    /// The greatest tessellation level. A greater one counts as this.
    pub tessellation_level: usize,
    /// The vertices that one run of a geometry stage emits.
    pub geometry_vertices: usize,
    pub(crate) stages: PerStage<StageLimits>,
}

/// What one stage may use.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StageLimits {
    /// Samplers.
    pub samplers: usize,
    /// 32-bit words of uniforms outside blocks.
    pub components: usize,
    /// Uniform blocks.
    pub uniform_blocks: usize,
    /// Storage blocks.
    pub storage_blocks: usize,
}

/// How much of one thing a stage declares.
struct Demand {
    what: String,
    needed: usize,
    limit: usize,
    /// The most that a compiler is shown. It may drop what is unused, but may crash or stall on far more than this.
    tolerated: usize,
}

const TOLERATED_SAMPLERS: usize = 4096;
const TOLERATED_BLOCKS: usize = 1024;
const TOLERATED_BLOCK_SIZE: usize = 4 * ELEMENTS;

impl Limits {
    /// What one stage may use.
    pub fn stage(&self, stage: Stage) -> StageLimits {
        self.stages[stage]
    }

    /// Whether the device has a stage.
    pub fn has_stage(&self, stage: Stage) -> bool {
        let has = PerStage {
            vertex: true,
            tess_control: self.patch_vertices > 0,
            tess_evaluation: self.patch_vertices > 0,
            geometry: self.geometry_vertices > 0,
            fragment: true,
            compute: self.work_groups.x > 0,
        };
        has[stage]
    }

    /// Finds a limit that a stage's declarations pass.
    ///
    /// Only what the driver keeps counts against a limit, so this explains a failed link and does not prevent one.
    pub(crate) fn check_stage(&self, stage: Stage, table: &Table) -> Result<()> {
        let mut demands = self.demands(stage, table).into_iter();
        demands.try_for_each(|Demand { what, needed, limit, .. }| Error::check_limit(what, needed, limit))
    }

    /// Refuses declarations that are so far past a limit that no compiler should see them.
    pub(crate) fn refuse_excess(&self, stage: Stage, table: &Table) -> Result<()> {
        match self.demands(stage, table).into_iter().find(|demand| demand.needed > demand.tolerated) {
            Some(Demand { what, needed, limit, tolerated }) => Error::check_limit(what, needed, limit.min(tolerated)),
            None => Ok(()),
        }
    }

    fn demands(&self, stage: Stage, table: &Table) -> Vec<Demand> {
        let limits = self.stages[stage];
        let count = |what: &str, weigh: fn(&Variable) -> usize, limit, tolerated| Demand {
            what: format!("the number of {what} in `{}`", table.origin),
            needed: Tally::new(table, weigh).total(table.top_level()),
            limit,
            tolerated,
        };
        let is_uniform_block = |variable: &Variable| matches!(variable.kind, Kind::UniformBlock(_)).into();
        let is_storage_block = |variable: &Variable| matches!(variable.kind, Kind::StorageBlock(_)).into();
        let mut demands = vec![
            count("samplers", |leaf| is_sampler(leaf).into(), limits.samplers, TOLERATED_SAMPLERS),
            count("uniform components", components, limits.components, ELEMENTS),
            count("uniform components, padded to vec4s,", padded_components, limits.components, 4 * ELEMENTS),
            count("uniform blocks", is_uniform_block, limits.uniform_blocks, TOLERATED_BLOCKS),
            count("storage blocks", is_storage_block, limits.storage_blocks, TOLERATED_BLOCKS),
        ];
        let mut std140 = Tally::new(table, least_std140_size);
        let mut std430 = Tally::new(table, |leaf| 4 * components(leaf));
        for block in table.top_level() {
            let (needed, limit) = match block.kind {
                Kind::UniformBlock(_) => (std140.total(table.members(block)), self.uniform_block_size),
                Kind::StorageBlock(_) => (std430.total(table.members(block)), self.storage_block_size),
                _ => continue,
            };
            let what = format!("the least size in bytes of the block `{}` ({})", shown(block.ty), block.place);
            demands.push(Demand { what, needed, limit, tolerated: limit.max(TOLERATED_BLOCK_SIZE) });
        }
        demands
    }
}

fn is_sampler(leaf: &Variable) -> bool {
    !leaf.is_block() && leaf.ty.contains("sampler")
}

/// A type that no field can have, such as a `double`, counts as one, and so does an image.
fn components(leaf: &Variable) -> usize {
    Numeric::from_glsl(leaf.ty).map_or(usize::from(!leaf.is_block() && !is_sampler(leaf)), Numeric::words)
}

fn padded_components(leaf: &Variable) -> usize {
    Numeric::from_glsl(leaf.ty).map_or(0, |numeric| 4 * numeric.columns())
}

fn least_std140_size(leaf: &Variable) -> usize {
    match Numeric::from_glsl(leaf.ty) {
        Some(numeric) if numeric.columns > 1 || !leaf.lengths.is_empty() => 16 * numeric.columns(),
        _ => 4 * components(leaf),
    }
}

/// Adds up a weight over all the elements of variables, through their structs but not their blocks.
struct Tally<'a> {
    table: &'a Table<'a>,
    weigh: fn(&Variable) -> usize,
    /// The weight of each struct by its members, since structs that each hold two of the last have exponentially many.
    structs: HashMap<(usize, usize), usize>,
}

impl<'a> Tally<'a> {
    fn new(table: &'a Table<'a>, weigh: fn(&Variable) -> usize) -> Self {
        Self { table, weigh, structs: HashMap::new() }
    }

    fn total(&mut self, scope: &[Variable]) -> usize {
        let weights = scope.iter().map(|variable| {
            let lengths = variable.lengths.iter().map(|length| length.at_least());
            lengths.fold(self.of_one_element(variable), usize::saturating_mul)
        });
        weights.fold(0, usize::saturating_add)
    }

    fn of_one_element(&mut self, variable: &Variable) -> usize {
        let members = self.table.members(variable);
        if members.is_empty() || variable.is_block() {
            return (self.weigh)(variable);
        }
        if let Some(&known) = self.structs.get(&variable.members) {
            return known;
        }
        let weight = self.total(members);
        self.structs.insert(variable.members, weight);
        weight
    }
}
