//! The mask of what transparent drawing has changed.

use crate::{resource::Sampler2D, uniform::Uniforms};

/// Makes a [`Frame::mask`](crate::Frame::mask()) from the frame before and after its transparent parts are drawn.
///
/// Particles, smoke and glass write neither depth nor motion, so a temporal filter would leave a trail behind them.
/// This pass finds them by how much they changed each pixel: the largest difference in a channel, as a share of the
/// brightest channel of either picture. So the mask is the same at any exposure. A NaN counts as black.
///
/// Every colour channel of the output gets the mask, and `R8` is enough to hold it.
///
/// ```
/// use uniformly::{Frame, Gpu, Shader, Target, temporal::ReactiveMask};
///
/// /// `opaque` is a copy of the frame's colour, from before the particles were drawn.
/// fn masked(gpu: &mut Gpu, pass: &mut Shader<ReactiveMask>, frame: Frame, opaque: &Target, mask: &Target) -> uniformly::Result<Frame> {
///     pass.source = frame.color.clone();
///     pass.opaque = opaque.sampler();
///     pass.draw(gpu, mask)?;
///     Ok(frame.mask(mask.sampler()))
/// }
/// ```
#[derive(Uniforms, Clone, Debug, PartialEq)]
#[shader(fragment = "src/filters/temporal/reactive_mask.frag", allow_compute)]
pub struct ReactiveMask {
    /// The frame's final colour, in linear light.
    pub source: Sampler2D,
    /// Its colour when only the opaque parts had been drawn.
    pub opaque: Sampler2D,
    /// The change up to which the mask is 0. The default allows for the rounding of an `R11G11B10F` copy.
    #[uniform(range = 0.0..=1.0)]
    pub threshold: f32,
    /// How steeply the mask rises beyond the threshold. More leaves less of a trail, and less antialiasing behind smoke.
    #[uniform(range = 0.0..=64.0)]
    pub gain: f32,
    /// Whether alpha is coverage, as in a [`transparent`](crate::Frame::transparent()) frame. Otherwise it is ignored.
    pub transparent: bool,
}

impl Default for ReactiveMask {
    fn default() -> Self {
        Self {
            source: Sampler2D::default(),
            opaque: Sampler2D::default(),
            threshold: 0.04,
            gain: 4.0,
            transparent: false,
        }
    }
}
