//! The costly shader, and its camera.

use uniformly::{
    Uniforms,
    glam::{
        Mat4, UVec2, Vec3,
        camera::rh::{proj::opengl, view},
        vec3,
    },
};

const RADIANS_PER_SECOND: f32 = 0.1;

#[derive(Uniforms, Clone, Default)]
#[shader(fragment = "src/bin/fractal/bulb.frag")]
pub struct Bulb {
    eye: Vec3,
    forward: Vec3,
    clip_to_world: Mat4,
    #[uniform(range = 2.0..=16.0)]
    power: f32,
}

impl Bulb {
    /// The bulb after the camera has circled it for `seconds`, and the camera's view-projection.
    pub fn seen_after(seconds: f32, power: f32, size: UVec2) -> (Self, Mat4) {
        let angle = 0.3 + RADIANS_PER_SECOND * seconds;
        let (eye, size) = (vec3(2.1 * angle.sin(), 1.0, 2.1 * angle.cos()), size.max(UVec2::ONE).as_vec2());
        let forward = (Vec3::Y * 0.25 - eye).normalize();
        let camera = opengl::perspective(0.7, size.x / size.y, 0.1, 100.0) * view::look_to_mat4(eye, forward, Vec3::Y);
        (Self { eye, forward, clip_to_world: camera.inverse(), power }, camera)
    }
}
