//! A camera that circles the scene.

use uniformly::glam::{
    Mat4, UVec2, Vec3,
    camera::rh::{proj::opengl, view},
    vec3,
};

const RADIANS_PER_SECOND: f32 = 0.12;
/// The distance from the axis and the height of each shot that a cut goes through.
const SHOTS: [(f32, f32); 3] = [(8.0, 3.3), (7.0, 1.5), (6.5, 7.0)];

pub struct Camera {
    pub is_moving: bool,
    angle: f32,
    shot: usize,
    seconds: f32,
}

impl Camera {
    pub fn new(is_moving: bool) -> Self {
        Self { is_moving, angle: 0.3, shot: 0, seconds: 0.0 }
    }

    pub fn advance_to(&mut self, seconds: f32) {
        // An idle window draws nothing, and the time that it waited must not become a jump.
        let elapsed = (seconds - std::mem::replace(&mut self.seconds, seconds)).min(0.25);
        if self.is_moving {
            self.angle += RADIANS_PER_SECOND * elapsed;
        }
    }

    pub fn cut(&mut self) {
        self.angle += 2.0;
        self.shot = (self.shot + 1) % SHOTS.len();
    }

    pub fn view(&self) -> Mat4 {
        let (distance, height) = SHOTS[self.shot];
        let eye = vec3(distance * self.angle.sin(), height, distance * self.angle.cos());
        view::look_at_mat4(eye, vec3(0.0, 0.95, 0.0), Vec3::Y)
    }

    pub fn projection(&self, size: UVec2) -> Mat4 {
        let size = size.max(UVec2::ONE).as_vec2();
        opengl::perspective(36f32.to_radians(), size.x / size.y, 0.5, 100.0)
    }
}
