//! What every layer knows about GPU objects: their ids and handles, texel formats, samplers, draw state, and the records
//! of textures and buffers.

mod blending;
mod buffer_record;
mod compare;
mod draw_state;
mod format;
mod handle;
mod id;
mod image;
mod meaning;
pub(crate) mod memory;
mod sampler;
mod sampling;
mod selection;
mod shape;
mod stencil;
mod texture_record;
mod topology;

pub use blending::{BlendEquation, BlendFactor, BlendOperation, Blending};
pub use buffer_record::BufferRecord;
pub(crate) use buffer_record::{BufferKind, IndexSummary};
pub use compare::Compare;
pub use draw_state::{Cull, DrawState, Winding};
pub(crate) use draw_state::{DepthBias, MAX_OUTPUTS, OutputState};
pub use format::Format;
pub(crate) use format::{Compression, clamp_depth};
pub(crate) use handle::{Handle, Owner};
pub(crate) use id::{BufferId, Id, IdMap, MeshId, PendingId, ProgramId, ResourceId, TargetId, TextureId};
pub use image::*;
pub use meaning::Meaning;
pub use sampler::*;
pub use sampling::{Border, Filter, Sampling, Wrap};
pub(crate) use sampling::{SamplerKey, SamplerState};
pub(crate) use selection::{Levels, Selection};
pub use shape::{Dimension, Sampled, SamplerType, marker};
pub use stencil::{Stencil, StencilOperation, StencilState};
pub(crate) use texture_record::{Dependent, Role, SampledCopy, TextureDescriptor, TextureRecord};
pub use topology::Topology;
