//! One frame's history, and the forms in which a shader takes it.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec4, Mat4, UVec2, Vec4};

use super::Convention;
use crate::uniform::Uniforms;

/// A [`FrameHistory`](super::FrameHistory) as it stood after one capture. No matrix here has jitter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HistorySnapshot {
    pub(super) convention: Convention,
    pub(super) frame_id: Option<u64>,
    pub(super) size: UVec2,
    pub(super) current: DMat4,
    pub(super) inverse: DMat4,
    pub(super) serial: u64,
    /// The frame before this one, if nothing forbids its use except perhaps its size.
    pub(super) before: Option<PreviousFrame>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PreviousFrame {
    pub camera: DMat4,
    pub serial: u64,
    pub has_other_size: bool,
}

impl HistorySnapshot {
    pub(super) fn empty(convention: Convention) -> Self {
        Self {
            convention,
            frame_id: None,
            size: UVec2::ZERO,
            current: DMat4::IDENTITY,
            inverse: DMat4::IDENTITY,
            serial: 0,
            before: None,
        }
    }

    /// Whether the frame before this one can be used.
    pub fn available(&self) -> bool {
        self.previous_frame().is_some()
    }

    /// The same snapshot, in which the frame before can be used even if it had another size.
    ///
    /// It is for a pass whose history has the size of its output, as that of [`Upscale`](crate::Upscale) has.
    pub fn across_resize(&self) -> Self {
        Self { before: self.before.map(|before| PreviousFrame { has_other_size: false, ..before }), ..*self }
    }

    /// The convention that the history was made with.
    pub fn convention(&self) -> Convention {
        self.convention
    }

    /// The id of the last capture.
    pub fn frame_id(&self) -> Option<u64> {
        self.frame_id
    }

    /// The size of the last capture.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// This frame's view-projection; the identity if the one given was not finite.
    pub fn current(&self) -> Mat4 {
        self.current.as_mat4()
    }

    /// The last frame's view-projection; this frame's when the history is unavailable.
    pub fn previous(&self) -> Mat4 {
        self.previous_camera().as_mat4()
    }

    /// The inverse of [`current`](Self::current); the identity if it has none.
    pub fn inverse(&self) -> Mat4 {
        self.inverse.as_mat4()
    }

    /// From this frame's clip space to the last one's; exactly the identity when the history is unavailable.
    ///
    /// It is composed in f64. In f32, a still camera 1,000 units from the origin would drift by 0.6 px at 1080p.
    pub fn reprojection(&self) -> Mat4 {
        (DMat4::IDENTITY + self.change_in_clip_space()).as_mat4()
    }

    /// The reprojection less the identity, for points given as (uv, depth, 1) and not in clip space.
    ///
    /// Unlike the whole matrix, it keeps a small motion exact in f32.
    pub fn camera_change(&self) -> Mat4 {
        let to_clip = self.convention.to_clip();
        (to_clip.inverse() * self.change_in_clip_space() * to_clip).as_mat4()
    }

    /// Takes (uv, depth, 1) to a vector whose x / w is the point's linear depth now, and whose y / w is that of a frame
    /// ago: from the eye along its axis, or from the near plane of an orthographic camera.
    pub fn depth_planes(&self) -> Mat4 {
        let [now, before] = [self.current, self.previous_camera()].map(|camera| self.convention.depth_plane(camera));
        let planes = DMat4::from_cols(now, before, DVec4::ZERO, DVec4::W).transpose();
        (planes * self.inverse * self.convention.to_clip()).as_mat4()
    }

    /// A number that names this frame of this history, and no other frame of any history.
    ///
    /// A temporal pass stores it with its picture, and may use that picture when it equals
    /// [`previous_serial`](Self::previous_serial).
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// The [`serial`](Self::serial) of the frame before, if that frame can be used.
    pub fn previous_serial(&self) -> Option<u64> {
        self.previous_frame().map(|previous| previous.serial)
    }

    /// The width, the height, 1 if the history is available or else 0, and 0.
    pub fn params(&self) -> Vec4 {
        self.size.as_vec2().extend(self.available().into()).extend(0.0)
    }

    /// Everything, as a uniform struct that is also 68 floats.
    pub fn packed(&self) -> PackedHistory {
        PackedHistory {
            current: self.current(),
            previous: self.previous(),
            inverse_current: self.inverse(),
            reprojection: self.reprojection(),
            params: self.params(),
        }
    }

    /// What reprojection needs, in 80 bytes: inside the 128 that Vulkan guarantees for push constants.
    pub fn push(&self) -> PushHistory {
        PushHistory { reprojection: self.reprojection(), params: self.params() }
    }

    fn previous_frame(&self) -> Option<PreviousFrame> {
        self.before.filter(|before| !before.has_other_size)
    }

    fn previous_camera(&self) -> DMat4 {
        self.previous_frame().map_or(self.current, |previous| previous.camera)
    }

    /// This equals `previous * inverse` less the identity, but is exactly 0 for a still camera, however far out it stands.
    fn change_in_clip_space(&self) -> DMat4 {
        (self.previous_camera() - self.current) * self.inverse
    }
}

/// The whole history as uniforms, declared by `#include <uniformly/frame_history.glsl>`.
///
/// It derefs to 68 floats, columns first, which the constants index.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PackedHistory {
    /// See [`HistorySnapshot::current`].
    pub current: Mat4,
    /// See [`HistorySnapshot::previous`].
    pub previous: Mat4,
    /// See [`HistorySnapshot::inverse`]. GLSL has a function called `inverse`, which that name would hide in a block.
    pub inverse_current: Mat4,
    /// See [`HistorySnapshot::reprojection`].
    pub reprojection: Mat4,
    /// See [`HistorySnapshot::params`].
    pub params: Vec4,
}

impl PackedHistory {
    /// The offset of `current`.
    pub const CURRENT: usize = 0;
    /// The offset of `previous`.
    pub const PREVIOUS: usize = 16;
    /// The offset of `inverse_current`.
    pub const INVERSE: usize = 32;
    /// The offset of `reprojection`.
    pub const REPROJECTION: usize = 48;
    /// The offset of the width.
    pub const WIDTH: usize = 64;
    /// The offset of the height.
    pub const HEIGHT: usize = 65;
    /// The offset of the float that is 1 when the history is available, and else 0.
    pub const AVAILABLE: usize = 66;
    /// The offset of a float that is 0.
    pub const RESERVED: usize = 67;
}

impl std::ops::Deref for PackedHistory {
    type Target = [f32; 68];

    fn deref(&self) -> &[f32; 68] {
        bytemuck::cast_ref(self)
    }
}

/// What reprojection needs as uniforms, declared by `#include <uniformly/frame_history.glsl>`.
///
/// On Vulkan, a field of this type travels as push constants.
#[derive(Uniforms, Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PushHistory {
    /// See [`HistorySnapshot::reprojection`].
    #[uniform(push)]
    pub reprojection: Mat4,
    /// See [`HistorySnapshot::params`].
    #[uniform(push)]
    pub params: Vec4,
}
