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

/// One position of the camera's orbit. Each cut moves on to the next shot.
struct Shot {
    distance: f32,
    height: f32,
}

const SHOTS: [Shot; 3] =
    [Shot { distance: 8.0, height: 3.3 }, Shot { distance: 5.0, height: 1.0 }, Shot { distance: 6.0, height: 6.5 }];

#[derive(Clone, Copy, Default)]
pub struct Camera {
    pub epoch: Epoch,
    cuts: usize,
}

impl Camera {
    /// Jumps to the next shot.
    pub fn cut(&mut self) {
        self.cuts += 1;
        // A new epoch tells the temporal filters that nothing of the last frame can be used.
        self.epoch = Epoch::new();
    }

    pub fn eye(&self, seconds: f32) -> Vec3 {
        let Shot { distance, height } = SHOTS[self.cuts % SHOTS.len()];
        let angle = 0.3 + 2.0 * self.cuts as f32 + RADIANS_PER_SECOND * seconds;
        vec3(distance * angle.sin(), height, distance * angle.cos())
    }

    pub fn view_projection(&self, seconds: f32, size: UVec2) -> Mat4 {
        let size = size.max(UVec2::ONE).as_vec2();
        opengl::perspective(36f32.to_radians(), size.x / size.y, 0.5, 100.0)
            * view::look_at_mat4(self.eye(seconds), vec3(0.0, 0.95, 0.0), Vec3::Y)
    }
}
