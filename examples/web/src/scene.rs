//! A wheel of thin spokes and a lamp, over a chequered floor: all of it aliases badly.

use std::f32::consts::{FRAC_PI_2, PI};

use uniformly::{
    Gl, Shader, Target, Uniforms,
    glam::{
        Mat4, UVec2, Vec3,
        camera::rh::{proj::opengl, view},
        vec3,
    },
    glow::{self, HasContext},
};

const SKY: Vec3 = vec3(0.1, 0.2, 0.45);

#[derive(Uniforms, Default)]
#[shader(vertex = "src/square.vert", fragment = "src/square.frag")]
struct SquareUniforms {
    view_projection: Mat4,
    model: Mat4,
    #[uniform(color)]
    light: Vec3,
    /// How many checks there are along each side.
    checks: f32,
}

#[derive(Default)]
pub struct Scene {
    shader: Shader<SquareUniforms>,
}

/// One object of the scene. Every object is a chequered square, scaled to its shape.
struct Square {
    model: Mat4,
    light: Vec3,
    checks: f32,
}

/// Returns the projection matrix and the view matrix.
pub fn camera(angle: f32, size: UVec2) -> (Mat4, Mat4) {
    let eye = vec3(5.0 * angle.sin(), 1.4, 5.0 * angle.cos());
    let aspect = size.x as f32 / size.y.max(1) as f32;
    (opengl::perspective(0.7, aspect, 0.1, 100.0), view::look_at_mat4(eye, vec3(0.0, 1.2, 0.0), Vec3::Y))
}

fn squares() -> impl Iterator<Item = Square> {
    let floor = Mat4::from_rotation_x(FRAC_PI_2) * Mat4::from_scale(Vec3::splat(20.0));
    let lamp =
        Mat4::from_translation(vec3(-2.0, 2.2, 0.0)) * Mat4::from_rotation_z(0.4) * Mat4::from_scale(Vec3::splat(0.2));
    let spokes = (0..12).map(|index| {
        let turn = Mat4::from_rotation_z((index as f32 + 0.3) * PI / 12.0);
        let model = Mat4::from_translation(1.3 * Vec3::Y) * turn * Mat4::from_scale(vec3(1.2, 0.012, 1.0));
        Square { model, light: Vec3::splat(0.9), checks: 1.0 }
    });
    let floor = Square { model: floor, light: vec3(0.5, 0.45, 0.3), checks: 80.0 };
    let lamp = Square { model: lamp, light: vec3(4.0, 0.5, 0.1), checks: 1.0 };
    [floor, lamp].into_iter().chain(spokes)
}

impl Scene {
    pub fn draw(&mut self, gl: &mut Gl, target: &Target, view_projection: Mat4) -> uniformly::Result<()> {
        target.clear(gl, SKY.extend(1.0), 1.0)?;
        target.bind(gl)?;
        // SAFETY: a WebGL context is always current.
        unsafe { gl.glow().enable(glow::DEPTH_TEST) };
        self.shader.set_view_projection(view_projection);
        self.shader.bound(gl, |pass| {
            for Square { model, light, checks } in squares() {
                pass.set_model(model);
                pass.set_light(light);
                pass.set_checks(checks);
                // SAFETY: a WebGL context is always current, and the vertex stage reads no attributes.
                pass.draw(|glow| unsafe { glow.draw_arrays(glow::TRIANGLE_STRIP, 0, 4) })?;
            }
            Ok(())
        })
    }
}
