//! A camera that circles the scene.

use uniformly::{
    Epoch,
    glam::{
        Mat4, UVec2, Vec3,
        camera::rh::{proj::opengl, view},
        vec3,
    },
};

const RADIANS_PER_SECOND: f32 = 0.12;
/// The distance from the axis and the height of each shot that a cut goes through.
const SHOTS: [(f32, f32); 3] = [(8.0, 3.3), (5.0, 1.0), (6.0, 6.5)];

#[derive(Clone, Copy, Default)]
pub struct Camera {
    pub epoch: Epoch,
    cuts: usize,
}

impl Camera {
    pub fn cut(&mut self) {
        self.cuts += 1;
        // Nothing of the last frame can be used after a cut.
        self.epoch = Epoch::new();
    }

    pub fn eye(&self, seconds: f32) -> Vec3 {
        let (distance, height) = SHOTS[self.cuts % SHOTS.len()];
        let angle = 0.3 + 2.0 * self.cuts as f32 + RADIANS_PER_SECOND * seconds;
        vec3(distance * angle.sin(), height, distance * angle.cos())
    }

    pub fn view_projection(&self, seconds: f32, size: UVec2) -> Mat4 {
        let size = size.max(UVec2::ONE).as_vec2();
        opengl::perspective(36f32.to_radians(), size.x / size.y, 0.5, 100.0)
            * view::look_at_mat4(self.eye(seconds), vec3(0.0, 0.95, 0.0), Vec3::Y)
    }
}
