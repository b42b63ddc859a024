//! Where the camera, the moving things and the sun are at each moment.

use std::ops::Range;

use uniformly::{
    Uniforms,
    glam::{
        Mat3, Mat4, Vec3,
        camera::rh::{proj::opengl::perspective, view::look_to_mat4},
        vec3,
    },
};

/// The first frame after the cut or the change of light. Other shots are best framed around it too.
pub const EVENT: u64 = 48;

/// The camera's vertical angle, in radians.
pub const FIELD_OF_VIEW: f32 = 0.8;
/// The distance of the camera's near plane.
pub const NEAR: f32 = 0.2;
/// The distance of its far plane.
pub const FAR: f32 = 400.0;

/// Each has wires thinner than a pixel, fine texture, a sky, a small lamp far brighter than white, and a fast object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scene {
    /// Noon: power lines, a picket fence, bricks and gravel.
    Yard,
    /// Dusk: bright strings before a dark wall, and a chequered floor.
    Hall,
    /// Morning: rigging, a net, planks and water. Held out: never tune on it.
    Pier,
}

impl Scene {
    /// Those that filters are tuned on.
    pub const TUNING: [Self; 2] = [Self::Yard, Self::Hall];
    /// With the held-out one last.
    pub const ALL: [Self; 3] = [Self::Yard, Self::Hall, Self::Pier];
}

/// What happens in a clip. Speeds in pixels are for a picture 180 high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shot {
    /// Nothing moves.
    Still,
    /// The camera turns by about 1.5 pixels a frame.
    Pan,
    /// The camera travels forwards and to the side, so near things slide over far ones.
    Dolly,
    /// The object, its shadow and the lamp cross a still picture at 3 to 5 pixels a frame.
    Object,
    /// The camera jumps at [`EVENT`], with a new epoch.
    Cut,
    /// The sun changes its strength and colour at [`EVENT`], unannounced. The sky and the shade stay as they were.
    Light,
    /// The camera turns by about 12 pixels a frame.
    FastPan,
    /// The sun sinks and changes little by little, so shadows creep over a still picture.
    Drift,
}

impl Shot {
    /// The frames that a filter is given.
    pub fn frames(self) -> Range<u64> {
        let first = match self {
            Self::Still => 0,
            Self::Light | Self::Drift => EVENT - 32,
            Self::Pan | Self::Dolly | Self::Object => EVENT - 24,
            Self::Cut | Self::FastPan => EVENT - 8,
        };
        first..self.scored().last().unwrap() + 1
    }

    /// The frames whose errors count. After a cut or a change of light they are the first eight.
    pub fn scored(self) -> impl Iterator<Item = u64> {
        let (frames, step) = match self {
            Self::Still => (72..80, 1),
            Self::Cut | Self::Light => (EVENT..EVENT + 8, 1),
            Self::Object => (EVENT - 4..EVENT + 12, 2),
            Self::Pan | Self::Dolly | Self::FastPan | Self::Drift => (EVENT..EVENT + 10, 3),
        };
        frames.step_by(step)
    }
}

/// Everything that changes with time.
#[derive(Uniforms, Clone, Copy, Debug, Default)]
pub(super) struct Pose {
    pub view_projection: Mat4,
    /// From (x, y, 1) in normalised device coordinates to a direction.
    rays: Mat3,
    eye: Vec3,
    object: Vec3,
    lamp: Vec3,
    sun: Vec3,
    sunlight: Vec3,
}

impl Pose {
    pub fn at(scene: Scene, shot: Shot, time: f32, aspect: f32) -> Self {
        let (way, mut sun, mut sunlight, change) = match scene {
            Scene::Yard => (1.0, vec3(0.5, 0.75, 0.45), vec3(1.0, 0.93, 0.8), vec3(0.3, 0.33, 0.45)),
            Scene::Hall => (-1.0, vec3(-0.55, 0.6, 0.6), vec3(0.6, 0.42, 0.3), vec3(1.9, 2.5, 3.0)),
            Scene::Pier => (1.0, vec3(-0.35, 0.8, 0.3), vec3(0.8, 0.76, 0.68), vec3(0.6, 0.35, 0.2)),
        };
        let mut eye = vec3(0.2, 1.9, 6.5);
        let mut yaw = 0.03;
        let mut pitch = -0.07;
        let mut object = vec3(-0.7, 0.95, 0.8);
        let mut lamp = vec3(0.9, 2.1, -0.5);
        let since = time - EVENT as f32;
        match shot {
            Shot::Pan => {
                yaw += 0.0063 * way * since;
                pitch += 0.0011 * since;
            }
            Shot::FastPan => {
                yaw += 0.052 * way * since;
                pitch += 0.002 * since;
            }
            Shot::Dolly => eye += vec3(0.017 * way, -0.003, -0.045) * since,
            Shot::Object => {
                object += vec3(0.115 * way * since, 0.2 * (0.11 * since).sin(), 0.012 * since);
                lamp += vec3(-0.105 * way, 0.013, 0.0) * since;
            }
            Shot::Cut if since >= 0.0 => {
                eye = vec3(-3.4 * way, 1.4, 5.0);
                yaw = -0.5 * way;
                pitch = -0.02;
            }
            Shot::Light if since >= 0.0 => sunlight *= change,
            Shot::Drift => {
                sun.y -= 0.004 * since;
                sunlight *= change.powf(since / 100.0);
            }
            _ => {}
        }

        let turn = Mat3::from_rotation_y(yaw) * Mat3::from_rotation_x(pitch);
        let view = look_to_mat4(eye, -turn.z_axis, Vec3::Y);
        let half_height = (FIELD_OF_VIEW / 2.0).tan();
        Self {
            view_projection: perspective(FIELD_OF_VIEW, aspect, NEAR, FAR) * view,
            rays: turn * Mat3::from_diagonal(vec3(half_height * aspect, half_height, -1.0)),
            eye,
            object,
            lamp,
            sun: sun.normalize(),
            sunlight,
        }
    }
}
