//! What a device allows, and how much of it a program declares.

use glam::UVec3;
use uniform_glsl::{Kind, Length, Table, Variable};

use crate::{Error, Result, Stage, uniform::Numeric};

/// What a device allows. A limit of zero means that it lacks the feature.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// The width and height of a 2D or array texture.
    pub texture_size: usize,
    /// Each side of a 3D texture.
    pub texture_3d_size: usize,
    /// The side of a cube map.
    pub cube_size: usize,
    /// The layers of an array texture.
    pub layers: usize,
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
    /// The vertex, fragment and compute stages.
    pub stages: [StageLimits; 3],
}

/// What one stage may use.
#[derive(Clone, Copy, Debug, Default)]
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

impl Limits {
    /// Finds a limit that a stage's declarations pass.
    ///
    /// Only what the driver keeps counts against a limit, so this explains a failed link and does not prevent one.
    pub(crate) fn check_stage(&self, stage: Stage, table: &Table) -> Result<()> {
        let limits = self.stages[stage as usize];
        let count = |weigh: &dyn Fn(&Variable) -> usize| total(table.top_level(), table, weigh);
        let numbers = |weigh: fn(Numeric) -> usize| count(&|leaf| Numeric::from_glsl(leaf.ty).map_or(0, weigh));
        let uses = [
            ("samplers", count(&|leaf| leaf.ty.contains("sampler").into()), limits.samplers),
            ("uniform components", numbers(Numeric::words), limits.components),
            ("uniform components, padded to vec4s,", numbers(|n| 4 * usize::from(n.columns)), limits.components),
            ("uniform blocks", count(&|leaf| matches!(leaf.kind, Kind::UniformBlock(_)).into()), limits.uniform_blocks),
            ("storage blocks", count(&|leaf| matches!(leaf.kind, Kind::StorageBlock(_)).into()), limits.storage_blocks),
        ];
        uses.into_iter().try_for_each(|(what, needed, limit)| {
            Error::check_limit(format_args!("the number of {what} in `{}`", table.origin), needed, limit)
        })?;
        let std140 = |leaf: &Variable| match Numeric::from_glsl(leaf.ty) {
            Some(vector) if vector.columns == 1 && leaf.lengths.is_empty() => 4 * vector.words(),
            other => other.map_or(0, |numeric| 16 * usize::from(numeric.columns)),
        };
        table.top_level().iter().filter(|block| matches!(block.kind, Kind::UniformBlock(_))).try_for_each(|block| {
            let what = format_args!("the least size in bytes of the block `{}` ({})", block.ty, block.place);
            Error::check_limit(what, total(table.members(block), table, &std140), self.uniform_block_size)
        })
    }
}

fn total(scope: &[Variable], table: &Table, weigh: &dyn Fn(&Variable) -> usize) -> usize {
    let of_one = |variable: &Variable| {
        let is_struct = variable.members.1 > 0 && !variable.is_block();
        let each = if is_struct { total(table.members(variable), table, weigh) } else { weigh(variable) };
        let lengths = variable.lengths.iter().map(|length| if let Length::Known(known) = length { *known } else { 1 });
        lengths.fold(each, usize::saturating_mul)
    };
    scope.iter().map(of_one).fold(0, usize::saturating_add)
}
