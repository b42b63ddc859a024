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
    /// Makes the uniforms that read a G-buffer. This is needed only once, since samplers follow their target through a resize.
    pub fn of(gbuffer_target: &Target) -> Self {
        Self {
            lights: Lights::default(),
            albedo_occlusion: gbuffer_target.output_sampler(gbuffer::ALBEDO),
            normal_roughness: gbuffer_target.output_sampler(gbuffer::NORMAL),
            emission_metallic: gbuffer_target.output_sampler(gbuffer::EMISSION),
            depths: gbuffer_target.depth_sampler(),
        }
    }
}
