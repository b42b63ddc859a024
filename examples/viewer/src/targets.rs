//! The choice of what the window shows: the finished picture, or any target that a frame draws on the way.

use uniformly::{Texture, Uniforms};

use crate::{
    Antialiasing, Renderer,
    passes::{gbuffer, show::Look},
};

/// What the window shows.
#[derive(Uniforms, clap::ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    #[default]
    Picture,
    Sky,
    BlurredSky,
    SpecularResponse,
    ShadowMaps,
    Albedo,
    Occlusion,
    Normal,
    Roughness,
    Emission,
    Metallic,
    Motion,
    Depth,
    Light,
    AfterTaa,
    AfterMotionBlur,
    AfterUpscale,
    AfterExposure,
    AfterBloom,
}

impl Shown {
    /// Whether this is in the G-buffer alone, which must then be drawn even under MSAA.
    pub(crate) fn needs_gbuffer(self) -> bool {
        matches!(
            self,
            Self::Albedo | Self::Occlusion | Self::Normal | Self::Roughness | Self::Emission | Self::Metallic
        )
    }
}

impl Renderer {
    /// The texture that `settings.shown` names, as the last frame left it, and how to turn its texels into colours.
    pub fn shown(&self) -> (&Texture, Look) {
        let environment = &self.environment;
        let surfaces = &self.gbuffer.target;
        let is_forward = self.settings.antialiasing == Antialiasing::Msaa;
        let (texture, look) = match self.settings.shown {
            Shown::Sky => (environment.radiance.output(0), Look::Color),
            Shown::BlurredSky => (environment.blurred.output(0), Look::Color),
            Shown::SpecularResponse => (environment.response.output(0), Look::Color),
            Shown::ShadowMaps => (self.shadows.maps.depth(), Look::Red),
            Shown::Albedo => (surfaces.output(gbuffer::ALBEDO), Look::Color),
            Shown::Occlusion => (surfaces.output(gbuffer::ALBEDO), Look::Alpha),
            Shown::Normal => (surfaces.output(gbuffer::NORMAL), Look::Direction),
            Shown::Roughness => (surfaces.output(gbuffer::NORMAL), Look::Alpha),
            Shown::Emission => (surfaces.output(gbuffer::EMISSION), Look::Color),
            Shown::Metallic => (surfaces.output(gbuffer::EMISSION), Look::Alpha),
            Shown::Motion if is_forward => (self.multisampled.output(1), Look::Motion),
            Shown::Motion => (surfaces.output(gbuffer::MOTION), Look::Motion),
            Shown::Depth => (if is_forward { &self.multisampled } else { surfaces }.depth(), Look::Depth),
            Shown::Light => (if is_forward { &self.multisampled } else { &self.lit }.output(0), Look::Color),
            _ => (self.post.target.output(0), Look::Color),
        };
        (texture.expect("each target was made with these outputs"), look)
    }
}
