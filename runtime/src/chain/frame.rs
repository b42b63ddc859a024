//! What a temporal filter is given.

use glam::{UVec2, Vec2};

use crate::{
    error::{Error, Result},
    history::HistorySnapshot,
    resource::{Format, Sampler2D, WHY_UNSET},
    uniform::Fingerprint,
};

/// One rendered frame, with its camera. Every texture has the size that was captured.
///
/// ```
/// use uniformly::{Frame, FrameHistory, Sampler2D, glam::Vec2};
///
/// /// `history` has just captured this frame's camera.
/// fn frame(history: &FrameHistory, jitter: Vec2, color: Sampler2D, depth: Sampler2D, motion: Sampler2D) -> Frame {
///     Frame::new(history, jitter, color, depth).motion(motion)
/// }
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The cameras of this frame and the last.
    pub history: HistorySnapshot,
    /// The jitter that the frame was drawn with, in pixels.
    pub jitter: Vec2,
    /// Linear colour. Alpha is filtered as a fourth channel, unless the frame is [`transparent`](Self::transparent()).
    pub color: Sampler2D,
    /// The depth buffer.
    pub depth: Sampler2D,
    /// See [`motion`](Self::motion()).
    pub motion: Option<Sampler2D>,
    /// See [`normal`](Self::normal()).
    pub normal: Option<Sampler2D>,
    /// See [`albedo`](Self::albedo()).
    pub albedo: Option<Sampler2D>,
    /// See [`mask`](Self::mask()).
    pub mask: Option<Sampler2D>,
    /// See [`transparent`](Self::transparent()).
    pub transparent: bool,
    /// See [`pre_exposure`](Self::pre_exposure()).
    pub pre_exposure: f32,
}

impl Frame {
    /// A frame as of the history's last capture. `&history` may be a `FrameHistory` or a snapshot.
    pub fn new(history: &HistorySnapshot, jitter: Vec2, color: Sampler2D, depth: Sampler2D) -> Self {
        Self {
            history: *history,
            jitter,
            color,
            depth,
            motion: None,
            normal: None,
            albedo: None,
            mask: None,
            transparent: false,
            pre_exposure: 1.0,
        }
    }

    /// Adds motion vectors in red and green: now minus a frame ago, in uv, without jitter.
    ///
    /// `<uniformly/motion.glsl>` writes them. Without them, and at the far plane, motion comes from depth and the
    /// cameras.
    pub fn motion(self, motion: Sampler2D) -> Self {
        Self { motion: Some(motion), ..self }
    }

    /// Adds normals in world space, with components from -1 to 1.
    pub fn normal(self, normal: Sampler2D) -> Self {
        Self { normal: Some(normal), ..self }
    }

    /// Adds the surfaces' own linear colour, without light.
    pub fn albedo(self, albedo: Sampler2D) -> Self {
        Self { albedo: Some(albedo), ..self }
    }

    /// Adds a mask, in red, of what moves without motion vectors, such as particles: 0 keeps the history, 1 drops it.
    pub fn mask(self, mask: Sampler2D) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Declares that the colour's alpha is coverage, and that it is straight: the colour is not multiplied by it.
    ///
    /// A filter then weighs each colour by its alpha, so a transparent background tints no edge. The result has
    /// straight alpha too.
    pub fn transparent(self) -> Self {
        Self { transparent: true, ..self }
    }

    /// Declares what the renderer multiplied this frame's light by, if that changes from frame to frame.
    ///
    /// [`Taa`](crate::Taa) and [`Upscale`](crate::Upscale) then rescale their history, where they would otherwise take
    /// the step for a change of light. Their result has this frame's exposure.
    pub fn pre_exposure(self, pre_exposure: f32) -> Self {
        Self { pre_exposure, ..self }
    }

    /// Does [`check_inputs`](Self::check_inputs), and checks that `output` has the size that was captured too.
    pub fn check_sizes(&self, output: UVec2) -> Result<()> {
        self.check_inputs()?;
        self.check_size("output", output)
    }

    /// Checks that the jitter is finite, that the pre-exposure is positive, that the inputs have the size that was captured,
    /// and that the colour is no depth buffer.
    pub fn check_inputs(&self) -> Result<()> {
        if self.history.frame_id().is_none() {
            return Err(Error::Usage("the frame's history is empty; call `capture` before making the `Frame`".into()));
        }
        if !self.jitter.is_finite() {
            return Err(Error::Usage(format!("the frame's `jitter` is {}, but must be finite", self.jitter)));
        }
        if !(self.pre_exposure.is_normal() && self.pre_exposure > 0.0) {
            let given = self.pre_exposure;
            return Err(Error::Usage(format!("the frame's `pre_exposure` is {given}, but must be finite and above 0")));
        }
        let inputs = [
            ("color", Some(&self.color)),
            ("depth", Some(&self.depth)),
            ("motion", self.motion.as_ref()),
            ("normal", self.normal.as_ref()),
            ("albedo", self.albedo.as_ref()),
            ("mask", self.mask.as_ref()),
        ];
        for (name, input) in inputs {
            let Some(input) = input else { continue };
            let Some(size) = input.size() else {
                return Err(Error::Usage(format!("the frame's `{name}` is unset; {WHY_UNSET}")));
            };
            self.check_size(name, size)?;
        }
        if self.color.format().is_some_and(Format::is_depth) {
            return Err(Error::Usage(
                "the frame's `color` is a depth buffer; `Frame::new` takes the colour first".into(),
            ));
        }
        Ok(())
    }

    /// Adds everything but the colour, since in a chain each pass's own input takes the colour's place.
    pub(super) fn add_to(&self, fingerprint: &mut Fingerprint) {
        // `Upscale` can use a frame of another size. Whether other passes can use it too is part of `packed`.
        fingerprint.add((self.history.serial(), self.history.across_resize().previous_serial()));
        // A second capture may correct the camera of a frame, which then keeps its serial.
        fingerprint.add_value(&self.history.packed());
        fingerprint.add_value(&self.history.camera_change());
        fingerprint.add_value(&self.jitter);
        fingerprint.add_value(&self.pre_exposure);
        fingerprint.add(self.transparent);
        fingerprint.add_value(&self.depth);
        for map in [&self.motion, &self.normal, &self.albedo, &self.mask] {
            fingerprint.add_value(map);
        }
    }

    fn check_size(&self, name: &str, size: UVec2) -> Result<()> {
        let captured = self.history.size();
        if size == captured {
            return Ok(());
        }
        Err(Error::Usage(format!(
            "`{name}` is {}x{}, but the history was captured at {}x{}",
            size.x, size.y, captured.x, captured.y
        )))
    }
}
