//! Whether a pass's texture lookups depend on neighbouring fragments.

use crate::{
    gpu::Program,
    uniform::{FieldVisitor, ResourceRef, Uniform, Uniforms, Visitor},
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
    let mut samplers = SamplerSearch { has_footprint: false };
    values.visit_fields(&mut samplers);
    samplers.has_footprint && IMPLICIT_LOOKUPS.iter().any(|name| program.facts.may_name(name))
}

struct SamplerSearch {
    /// Whether any sampler so far reads differently as a pixel covers more of its texture.
    has_footprint: bool,
}

impl FieldVisitor for SamplerSearch {
    fn field<T: Uniform>(&mut self, _: usize, value: &T) {
        value.visit(self);
    }
}

impl Visitor for SamplerSearch {
    fn numbers(&mut self, _: &[u32]) {}

    fn elements<T: Uniform>(&mut self, items: &[T]) {
        if T::as_words(items).is_none() {
            for item in items {
                item.visit(self);
            }
        }
    }

    fn structure(&mut self, value: &impl Uniforms) {
        value.visit_fields(self);
    }

    fn resource(&mut self, resource: ResourceRef) {
        match resource {
            ResourceRef::Sampler(sampler) => {
                let state = sampler.state;
                self.has_footprint |=
                    state.sampling.mipmaps.is_some() || state.anisotropy > 1 || state.uses_host_parameters;
            }
            ResourceRef::Block(_) | ResourceRef::Buffer(_) => {}
        }
    }
}
