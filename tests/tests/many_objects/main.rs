//! Drawing many objects: transforms, batches, and a host's own draw calls inside `bound`.

mod batches;
mod bound;
mod host_draws;
mod rewriting;
mod sampler_indices;
mod stage;
mod transform_fields;
mod transforms;
mod unset_samplers;
