//! A camera that orbits a point, with reversed depth and no far plane.

use uniformly::{
    Convention, Uniforms,
    glam::{EulerRot, Mat3, Mat4, Quat, UVec2, Vec2, Vec3, Vec4, vec4},
    history::PackedHistory,
};

use crate::Bounds;

#[derive(Uniforms, Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point that it turns around.
    pub target: Vec3,
    /// Degrees from +z towards +x.
    #[uniform(range = -180.0..=180.0)]
    pub yaw: f32,
    /// Degrees above the horizon.
    #[uniform(range = -90.0..=90.0)]
    pub pitch: f32,
    #[uniform(range = 1e-9..)]
    pub distance: f32,
    /// Degrees across the picture's shorter side.
    #[uniform(range = 5.0..=120.0)]
    pub field_of_view: f32,
}

/// The block of `view.glsl`.
#[derive(Uniforms, Clone, Copy)]
pub struct View {
    pub history: PackedHistory,
    pub convention: Convention,
    pub rays: Mat3,
    pub eye: Vec3,
    pub near: f32,
    pub jitter: Vec2,
    pub texture_bias: f32,
}

impl Default for View {
    fn default() -> Self {
        let (history, rays, eye, near, jitter, texture_bias) = Default::default();
        Self { history, convention: Convention::OPENGL, rays, eye, near, jitter, texture_bias }
    }
}

impl Camera {
    pub fn framing(bounds: Bounds) -> Self {
        Self { target: bounds.center, yaw: 25.0, pitch: 14.0, distance: 3.0 * bounds.radius(), field_of_view: 40.0 }
    }

    /// A drag is in lengths of the picture's shorter side, from its top left.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw = (self.yaw - 180.0 * drag.x + 180.0).rem_euclid(360.0) - 180.0;
        self.pitch = (self.pitch + 180.0 * drag.y).clamp(-90.0, 90.0);
    }

    pub fn pan(&mut self, drag: Vec2) {
        self.target +=
            self.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * 2.0 * self.slopes(UVec2::ONE).y * self.distance;
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(1e-9, 1e12);
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    pub fn near(&self) -> f32 {
        0.01 * self.distance
    }

    /// From (x, y, 1) in normalised device coordinates to the way there from the eye.
    pub fn rays(&self, size: UVec2) -> Mat3 {
        Mat3::from_quat(self.rotation()) * Mat3::from_diagonal(self.slopes(size).extend(-1.0))
    }

    pub fn view_projection(&self, size: UVec2, convention: Convention) -> Mat4 {
        let scale = self.slopes(size).recip();
        // Either way the depth buffer gets `near / distance`. Through -1 to 1, that keeps only 24 bits after the point.
        let (slope, offset) = if convention.zero_to_one { (0.0, self.near()) } else { (1.0, 2.0 * self.near()) };
        let projection =
            Mat4::from_cols(Vec4::X * scale.x, Vec4::Y * scale.y, vec4(0.0, 0.0, slope, -1.0), Vec4::Z * offset);
        projection * Mat4::from_quat(self.rotation().inverse()) * Mat4::from_translation(-self.eye())
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw.to_radians(), -self.pitch.to_radians(), 0.0)
    }

    fn slopes(&self, size: UVec2) -> Vec2 {
        size.as_vec2() / size.min_element() as f32 * (0.5 * self.field_of_view.to_radians()).tan()
    }
}
