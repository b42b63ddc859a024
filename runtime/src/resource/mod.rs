//! What every layer knows about GPU objects: their ids and handles, texel formats, samplers, and a texture's state.

mod compare;
mod format;
mod handle;
mod id;
mod meaning;
mod sampler;
mod texture_record;

pub use compare::Compare;
pub use format::Format;
pub(crate) use format::clamp_depth;
pub(crate) use handle::{Handle, Owner};
pub(crate) use id::{BufferId, FenceId, Id, IdMap, ProgramId, ResourceId, TargetId, TextureId};
pub use meaning::Meaning;
pub use sampler::*;
pub(crate) use texture_record::{Dependent, Role, TextureRecord};
