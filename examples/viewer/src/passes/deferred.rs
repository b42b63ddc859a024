//! Lights the G-buffer, once for each pixel.

use uniformly::{Sampler2D, Target, Uniforms};

use super::{Lights, gbuffer};

#[derive(Uniforms)]
#[shader(fragment = "shaders/deferred.frag")]
pub struct Deferred {
    #[uniform(flatten)]
    pub lights: Lights,
    albedo_occlusion: Sampler2D,
    normal_roughness: Sampler2D,
    emission_metallic: Sampler2D,
    depths: Sampler2D,
}

impl Deferred {
    /// The samplers follow the target through every resize.
    pub fn of(surfaces: &Target) -> Self {
        Self {
            lights: Lights::default(),
            albedo_occlusion: surfaces.output_sampler(gbuffer::ALBEDO),
            normal_roughness: surfaces.output_sampler(gbuffer::NORMAL),
            emission_metallic: surfaces.output_sampler(gbuffer::EMISSION),
            depths: surfaces.depth_sampler(),
        }
    }
}
