//! The uniforms of the fractal's shader, which is costly enough to need `Frameless`, and its camera.

use uniformly::{
    Uniforms,
    glam::{
        Mat3, Mat4, UVec2, Vec3,
        camera::rh::{proj::opengl, view},
        vec3,
    },
};

const RADIANS_PER_SECOND: f32 = 0.1;
const FIELD_OF_VIEW: f32 = 0.7;

#[derive(Uniforms, Clone, Default)]
#[shader(fragment = "src/bin/fractal/bulb.frag")]
pub struct Bulb {
    eye: Vec3,
    rays: Mat3,
    #[uniform(range = 2..=15)]
    power: i32,
}

impl Bulb {
    /// Returns the uniforms and the view-projection matrix, after the camera has circled the fractal for `seconds`.
    pub fn seen_after(seconds: f32, power: i32, size: UVec2) -> (Self, Mat4) {
        let angle = 0.3 + RADIANS_PER_SECOND * seconds;
        let eye = vec3(2.1 * angle.sin(), 1.0, 2.1 * angle.cos());
        let size = size.max(UVec2::ONE).as_vec2();
        let view = view::look_to_mat4(eye, (Vec3::Y * 0.25 - eye).normalize(), Vec3::Y);
        let half_extent = size / size.y * (0.5 * FIELD_OF_VIEW).tan();
        let rays = Mat3::from_mat4(view).transpose() * Mat3::from_diagonal(half_extent.extend(-1.0));
        (Self { eye, rays, power }, opengl::perspective(FIELD_OF_VIEW, size.x / size.y, 0.1, 100.0) * view)
    }
}
