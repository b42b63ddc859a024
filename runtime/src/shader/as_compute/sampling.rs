//! Whether a pass's texture lookups depend on neighbouring fragments.

use crate::{
    gpu::Program,
    uniform::{ResourceRef, Uniforms, for_each_resource},
};

/// The lookups that take their level of detail from derivatives. In a compute stage they would read the first level.
const IMPLICIT_LOOKUPS: [&str; 9] = [
    "texture",
    "textureOffset",
    "textureProj",
    "textureProjOffset",
    "texture2D",
    "texture2DProj",
    "texture3D",
    "texture3DProj",
    "textureCube",
];

/// Whether the program may look up a texture of `values` at an implicit level, for which the level matters.
pub(super) fn needs_derivatives(program: &Program, values: &impl Uniforms) -> bool {
    // A sampler with a footprint reads differently as a pixel covers more of its texture.
    let mut has_footprint = false;
    for_each_resource(values, |resource| match resource {
        ResourceRef::Sampler(sampler) => {
            let state = sampler.state;
            has_footprint |= state.sampling.mipmaps.is_some() || state.anisotropy > 1 || state.uses_host_parameters;
        }
        ResourceRef::Block(_) | ResourceRef::Buffer(_) => {}
    });
    has_footprint && IMPLICIT_LOOKUPS.iter().any(|name| program.facts.may_name(name))
}
