//! The filter that lays one picture over another.

use glam::Vec2;

use super::Space;
use crate::{resource::Sampler2D, uniform::Uniforms};

/// Lays one picture over another, as W3C's Compositing and Blending Level 1 does: `mode`, then source-over.
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/image/blend.frag", allow_compute)]
pub struct Blend {
    /// The picture below, which the specification calls the backdrop.
    #[uniform(expects = self.space.expected())]
    pub source: Sampler2D,
    /// The picture on top. It is stretched to fit, unless it has a `size`.
    #[uniform(expects = self.space.expected())]
    pub layer: Sampler2D,
    /// How the colours combine where both pictures are opaque.
    pub mode: BlendMode,
    /// Scales the layer's alpha.
    #[uniform(range = 0.0..=1.0)]
    pub opacity: f32,
    /// The values that the formula is applied to.
    pub space: Space,
    /// Above 0, the layer keeps its shape, and just fits in this share of the width and the height inside the margin.
    #[uniform(range = 0.0..=1.0)]
    pub size: f32,
    /// Where a layer with a `size` lies inside the margin, from (0, 0) at the bottom left to (1, 1) at the top right.
    #[uniform(range = 0.0..=1.0)]
    pub anchor: Vec2,
    /// How far a layer with a `size` stays from each edge, as a share of the picture's shorter side.
    #[uniform(range = 0.0..0.5)]
    pub margin: f32,
}

impl Default for Blend {
    fn default() -> Self {
        Self {
            source: Sampler2D::default(),
            layer: Sampler2D::default(),
            mode: BlendMode::Normal,
            opacity: 1.0,
            space: Space::Srgb,
            size: 0.0,
            anchor: Vec2::splat(0.5),
            margin: 0.0,
        }
    }
}

/// A mode of [`Blend`]. All but `Normal` see their colours clamped to 0 to 1.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlendMode {
    /// The layer.
    #[default]
    Normal,
    /// The product, which is darker than either.
    Multiply,
    /// The complement of the product of the complements, which is lighter than either.
    Screen,
    /// Multiplies where the backdrop is dark, and screens where it is light.
    Overlay,
    /// The darker of each channel.
    Darken,
    /// The lighter of each channel.
    Lighten,
    /// Brightens the backdrop by the layer.
    ColorDodge,
    /// Darkens the backdrop by the layer.
    ColorBurn,
    /// Multiplies where the layer is dark, and screens where it is light.
    HardLight,
    /// A gentler `HardLight`.
    SoftLight,
    /// The lighter minus the darker.
    Difference,
    /// `Difference` with less contrast.
    Exclusion,
    /// The layer's hue, with the backdrop's saturation and luminosity.
    Hue,
    /// The layer's saturation, with the backdrop's hue and luminosity.
    Saturation,
    /// The layer's hue and saturation, with the backdrop's luminosity.
    Color,
    /// The layer's luminosity, with the backdrop's hue and saturation.
    Luminosity,
    /// The sum, up to 1.
    Add,
    /// The backdrop minus the layer, down to 0.
    Subtract,
    /// The backdrop divided by the layer, up to 1. Black stays black.
    Divide,
}
