//! Many objects: the transform graph, batches, and the way through `bound`.

mod batches;
mod bound;
mod host_draws;
mod rewriting;
mod sampler_indices;
mod stage;
mod transform_fields;
mod transforms;
mod unset_samplers;
