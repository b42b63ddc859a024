//! The fixed-function state of a draw.

use glam::{UVec2, Vec4};

use super::{Blending, Compare, StencilState};
use crate::error::{Error, Result};

/// The most colour outputs that we let a target have. No known device has more.
pub(crate) const MAX_OUTPUTS: usize = 8;

/// How a draw tests, culls and blends. It is plain data, and means the same on every backend and every target.
///
/// The default has no depth test, stencil test, culling or blending.
///
/// ```
/// use uniformly::{Blending, Compare, Cull, DrawState};
///
/// let opaque = DrawState::default().depth(Compare::Less).cull(Cull::Back);
/// let glass = opaque.depth_write(false).blend(Blending::ALPHA);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use = "each method returns a changed copy"]
pub struct DrawState {
    pub(crate) depth_test: Option<Compare>,
    depth_write: bool,
    pub(crate) depth_bias: Option<DepthBias>,
    pub(crate) depth_clamp: bool,
    pub(crate) depth_range: [f32; 2],
    pub(crate) zero_to_one: bool,
    /// The tests of front faces and of back faces.
    pub(crate) stencil: Option<[StencilState; 2]>,
    pub(crate) cull: Cull,
    pub(crate) front_face: Winding,
    pub(crate) outputs: [OutputState; MAX_OUTPUTS],
    pub(crate) blend_constant: [f32; 4],
    pub(crate) scissor: Option<Scissor>,
    pub(crate) alpha_to_coverage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DepthBias {
    pub slope: f32,
    pub units: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scissor {
    pub origin: UVec2,
    pub size: UVec2,
}

/// How one colour output is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OutputState {
    pub blending: Option<Blending>,
    /// Whether red, green, blue and alpha are written.
    pub mask: [bool; 4],
}

/// The triangles that are not drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// All are drawn.
    #[default]
    None,
    /// Those that face away.
    Back,
    /// Those that face the viewer.
    Front,
}

/// The way round in which a triangle's corners go in the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Winding {
    /// Against the clock.
    #[default]
    CounterClockwise,
    /// With the clock.
    Clockwise,
}

impl Default for DrawState {
    fn default() -> Self {
        Self::new()
    }
}

impl DrawState {
    /// The default, for a `const`.
    pub const fn new() -> Self {
        Self {
            depth_test: None,
            depth_write: true,
            depth_bias: None,
            depth_clamp: false,
            depth_range: [0.0, 1.0],
            zero_to_one: false,
            stencil: None,
            cull: Cull::None,
            front_face: Winding::CounterClockwise,
            outputs: [OutputState { blending: None, mask: [true; 4] }; MAX_OUTPUTS],
            blend_constant: [0.0; 4],
            scissor: None,
            alpha_to_coverage: false,
        }
    }

    /// Draws a fragment only if its depth compares with the stored one in this way, and then stores its depth.
    pub const fn depth(self, compare: Compare) -> Self {
        Self { depth_test: Some(compare), ..self }
    }

    /// Sets whether a fragment that passes the [`depth`](Self::depth) test stores its depth. Without a test, none does.
    pub const fn depth_write(self, depth_write: bool) -> Self {
        Self { depth_write, ..self }
    }

    /// Adds to each triangle's depth, as `glPolygonOffset` does: `slope` times its change of depth from one pixel to the
    /// next, and `units` times the least step of the depth buffer.
    pub const fn depth_bias(self, slope: f32, units: f32) -> Self {
        Self { depth_bias: Some(DepthBias { slope, units }), ..self }
    }

    /// Sets whether what lies beyond the near or the far plane is drawn at that plane's depth, and not cut off.
    pub const fn depth_clamp(self, depth_clamp: bool) -> Self {
        Self { depth_clamp, ..self }
    }

    /// Sets the depths that the near and the far plane are stored as. Both lie from 0 to 1, and `near` is not the greater.
    pub const fn depth_range(self, near: f32, far: f32) -> Self {
        Self { depth_range: [near, far], ..self }
    }

    /// Sets whether the projection gives depths from 0 to 1, as a reversed one should, and not from -1 to 1.
    pub const fn zero_to_one(self, zero_to_one: bool) -> Self {
        Self { zero_to_one, ..self }
    }

    /// Gives both faces this stencil test. It takes a [`StencilState`] or a [`Stencil`](super::Stencil).
    pub fn stencil(self, test: impl Into<StencilState>) -> Self {
        let test = test.into();
        self.stencil_faces(test, test)
    }

    /// Gives front faces and back faces a stencil test each, as shadow volumes need.
    pub const fn stencil_faces(self, front: StencilState, back: StencilState) -> Self {
        Self { stencil: Some([front, back]), ..self }
    }

    /// Leaves these triangles out.
    pub const fn cull(self, cull: Cull) -> Self {
        Self { cull, ..self }
    }

    /// Sets the winding of a triangle that faces the viewer. A transform that mirrors needs [`Winding::Clockwise`].
    pub const fn front_face(self, front_face: Winding) -> Self {
        Self { front_face, ..self }
    }

    /// Blends every output, except those of integers.
    pub const fn blend(mut self, blending: Blending) -> Self {
        let mut output = 0;
        while output < MAX_OUTPUTS {
            self.outputs[output].blending = Some(blending);
            output += 1;
        }
        self
    }

    /// Sets how the output of one `layout(location = ..)` is blended. One that the target lacks is ignored.
    pub const fn blend_output(mut self, output: usize, blending: Option<Blending>) -> Self {
        if output < MAX_OUTPUTS {
            self.outputs[output].blending = blending;
        }
        self
    }

    /// Sets the colour that [`BlendFactor::Constant`](super::BlendFactor::Constant) stands for. Each channel lies from 0 to 1.
    pub const fn blend_constant(self, color: Vec4) -> Self {
        Self { blend_constant: color.to_array(), ..self }
    }

    /// Sets whether red, green, blue and alpha are written, in every output.
    pub const fn color_mask(mut self, mask: [bool; 4]) -> Self {
        let mut output = 0;
        while output < MAX_OUTPUTS {
            self.outputs[output].mask = mask;
            output += 1;
        }
        self
    }

    /// [`color_mask`](Self::color_mask), for one output. One that the target lacks is ignored.
    pub const fn color_mask_output(mut self, output: usize, mask: [bool; 4]) -> Self {
        if output < MAX_OUTPUTS {
            self.outputs[output].mask = mask;
        }
        self
    }

    /// Draws only inside this rectangle, which is measured from the bottom left of the target or of its region.
    ///
    /// Unlike [`Target::region`](crate::Target::region), it cuts the picture, and does not fit it in.
    pub const fn scissor(self, origin: UVec2, size: UVec2) -> Self {
        Self { scissor: Some(Scissor { origin, size }), ..self }
    }

    /// Sets whether the first output's alpha decides how many of a pixel's samples are covered, as for foliage.
    /// It does nothing in a target with one sample.
    pub const fn alpha_to_coverage(self, alpha_to_coverage: bool) -> Self {
        Self { alpha_to_coverage, ..self }
    }

    pub(crate) fn writes_depth(&self) -> bool {
        self.depth_test.is_some() && self.depth_write
    }

    pub(crate) fn writes_depth_or_stencil(&self) -> bool {
        self.writes_depth() || self.stencil.iter().flatten().any(|face| face.written_bits() != 0)
    }

    pub(crate) fn reads_blend_constant(&self) -> bool {
        self.outputs.iter().any(|output| output.blending.is_some_and(Blending::reads_constant))
    }

    /// Refuses the numbers that some API forbids, or treats in a way of its own.
    pub(crate) fn check_numbers(&self) -> Result<()> {
        let [near, far] = self.depth_range;
        let fault = if !(0.0 <= near && near <= far && far <= 1.0) {
            format!("`depth_range` is {near} to {far}, but must rise within 0 to 1; reverse depth in the projection")
        } else if self.depth_bias.is_some_and(|bias| !(bias.slope.is_finite() && bias.units.is_finite())) {
            "`depth_bias` is not finite".into()
        } else if !self.blend_constant.iter().all(|channel| (0.0..=1.0).contains(channel)) {
            format!("`blend_constant` is {:?}, but each channel must lie from 0 to 1", self.blend_constant)
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("the draw state's {fault}")))
    }
}
