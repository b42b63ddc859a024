//! Shadow maps in a cube map and in an array, compared with rays that the CPU traces.

use std::f32::consts::{FRAC_PI_2, PI};

use uniformly::{
    Attachments, Compare, DrawState, Format, Gpu, Mesh, Sampler2DArrayShadow, SamplerCubeShadow, Shader, Stage, Target,
    Texture2DArray, TextureCube, Uniforms, Vertex,
    glam::{
        Mat4, UVec2, Vec2, Vec3, Vec4,
        camera::rh::{proj::opengl, view::look_to_mat4},
        uvec2, uvec3, vec3,
    },
};
use uniformly_tests::*;

use crate::rig::{covering, program};

const SIZE: UVec2 = uvec2(96, 64);
const NEAREST: DrawState = DrawState::new().depth(Compare::Less);

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec3,
}

/// A square that casts a shadow.
struct Blocker {
    center: Vec3,
    normal: Vec3,
    half_side: f32,
}

impl Blocker {
    fn corners(&self) -> [Corner; 6] {
        let (u, v) = self.normal.any_orthonormal_pair();
        [-u - v, u - v, u + v, -u - v, u + v, v - u]
            .map(|side| Corner { position: self.center + self.half_side * side })
    }

    /// Whether the square, grown by the factor `scale`, lies between two points.
    fn is_between(&self, from: Vec3, to: Vec3, scale: f32) -> bool {
        let fraction = (self.center - from).dot(self.normal) / (to - from).dot(self.normal);
        let offset = from.lerp(to, fraction) - self.center;
        let (u, v) = self.normal.any_orthonormal_pair();
        (0.0..1.0).contains(&fraction) && offset.dot(u).abs().max(offset.dot(v).abs()) < scale * self.half_side
    }
}

fn mesh_of(gpu: &mut Gpu, blockers: &[Blocker]) -> Mesh<Corner> {
    Mesh::new(gpu, &blockers.iter().flat_map(Blocker::corners).collect::<Vec<_>>()).unwrap()
}

/// Asserts that red is 0 where a blocker hides the light, and 1 elsewhere. Edges may fall either way.
///
/// `ray` gives the point that a pixel shows and the place of its light, from the pixel's `uv`. The result is how many
/// pixels each blocker has in its shadow.
fn assert_shadows(picture: &[Vec4], blockers: &[Blocker], ray: impl Fn(Vec2) -> [Vec3; 2]) -> Vec<usize> {
    let mut shadowed = vec![0; blockers.len()];
    let mut expected = picture.to_vec();
    for (index, pixel) in (0..).zip(&mut expected) {
        let [point, light] = ray((uvec2(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5) / SIZE.as_vec2());
        if let Some(blocker) = blockers.iter().position(|blocker| blocker.is_between(point, light, 0.85)) {
            shadowed[blocker] += 1;
            pixel.x = 0.0;
        } else if !blockers.iter().any(|blocker| blocker.is_between(point, light, 1.15)) {
            pixel.x = 1.0;
        }
    }
    assert_same_picture("shadows", SIZE, picture, &expected, 1e-3);
    shadowed
}

#[test]
fn one_pass_draws_a_point_lights_shadows_to_all_faces_of_a_cube_map() {
    #[derive(Uniforms)]
    #[shader(vertex = "shaders/blocker.vert", geometry = "shaders/cube_faces.geom", attributes = Corner)]
    #[shader(fragment = "shaders/light_distance.frag")]
    struct Caster {
        faces: [Mat4; 6],
        reach: f32,
    }
    #[derive(Uniforms)]
    struct Room {
        shadows: SamplerCubeShadow,
    }
    // The light is at the origin, in a round room of radius 4. Each face has one blocker, off both of its axes so that
    // no mirror image would pass. The next blocker spans three faces, and the last is outside the room.
    let centers = [
        vec3(2.0, 0.9, -0.5),
        vec3(-2.0, 0.5, 0.9),
        vec3(0.9, 2.0, -0.5),
        vec3(-0.5, -2.0, 0.9),
        vec3(-0.9, -0.5, 2.0),
        vec3(0.5, -0.9, -2.0),
        vec3(1.4, -1.4, 1.4),
        vec3(-3.0, 3.0, -3.0),
    ];
    let blockers = centers.map(|center| Blocker { center, normal: center.normalize(), half_side: 0.4 });
    let axes = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    let faces = axes.map(|axis| {
        let up = if axis.y == 0.0 { Vec3::NEG_Y } else { axis.y * Vec3::Z };
        opengl::perspective(FRAC_PI_2, 1.0, 0.1, 8.0) * look_to_mat4(Vec3::ZERO, axis, up)
    });
    let room = "uniform samplerCubeShadow shadows;
        float light(vec2 angles) {
            vec3 direction = vec3(sin(angles.y) * cos(angles.x), -cos(angles.y), sin(angles.y) * sin(angles.x));
            return texture(shadows, vec4(direction, 4.0 / 8.0));
        }";
    on_each_api(|gpu| {
        let cube = TextureCube::empty(gpu, 128, Format::Depth32F, 1).unwrap();
        let all_faces = Target::over(gpu, &[], Some(cube.view())).unwrap();
        let mesh = mesh_of(gpu, &blockers);
        all_faces.clear_depth(gpu, 1.0).unwrap();
        Shader::new(Caster { faces, reach: 8.0 }).draw_mesh(gpu, &all_faces, &NEAREST, &mesh).unwrap();

        let mut room = shader(Room { shadows: cube.view().into() }, room, "vec4(light(uv * vec2(2, 1) * 3.14159265))");
        let shadowed = assert_shadows(&try_pixels(gpu, &mut room, SIZE).unwrap(), &blockers, |uv| {
            let [around, up] = [2.0 * PI * uv.x, PI * uv.y];
            [4.0 * vec3(up.sin() * around.cos(), -up.cos(), up.sin() * around.sin()), Vec3::ZERO]
        });
        assert!(shadowed[..7].iter().all(|&pixels| pixels > 10) && shadowed[7] == 0, "{shadowed:?}");
    });
}

#[test]
fn cascades_are_drawn_to_the_layers_of_an_array_without_a_fragment_stage() {
    #[derive(Uniforms)]
    #[shader(vertex = "shaders/cascade.vert", attributes = Corner)]
    struct Caster {
        to_light: Mat4,
    }
    #[derive(Uniforms)]
    struct Ground {
        cascades: [Mat4; 3],
        shadows: Sampler2DArrayShadow,
    }
    // The ground is the plane z = 0, from -8 to 8. Each cascade has one blocker, and the last blocker is underground.
    let blocker = |center, half_side| Blocker { center, normal: Vec3::Z, half_side };
    let blockers = [
        blocker(vec3(1.0, 0.8, 1.0), 0.7),
        blocker(vec3(-2.6, 1.6, 2.0), 0.9),
        blocker(vec3(5.0, -5.0, 3.0), 1.5),
        blocker(vec3(-5.0, -5.0, -1.0), 1.5),
    ];
    let to_sun = vec3(0.2, 0.1, 1.0).normalize();
    let cascades = [2.5, 5.0, 10.0].map(|reach: f32| {
        opengl::orthographic(-reach, reach, -reach, reach, -10.0, 10.0) * look_to_mat4(Vec3::ZERO, -to_sun, Vec3::Y)
    });
    let ground = "uniform mat4 cascades[3]; uniform sampler2DArrayShadow shadows;
        vec4 light(vec2 ground) {
            float away = max(abs(ground.x), abs(ground.y));
            int cascade = away < 2.0 ? 0 : away < 4.0 ? 1 : 2;
            vec3 place = 0.5 * (cascades[cascade] * vec4(ground, 0, 1)).xyz + 0.5;
            return vec4(texture(shadows, vec4(place.xy, cascade, place.z)), float(cascade) / 2.0, 0, 1);
        }";
    on_each_api(|gpu| {
        let array = Texture2DArray::empty(gpu, uvec3(128, 128, 3), Format::Depth32F, 1).unwrap();
        let mesh = mesh_of(gpu, &blockers);
        let mut caster = Shader::new(Caster { to_light: Mat4::IDENTITY });
        for (layer, to_light) in (0..).zip(cascades) {
            let target = Target::over(gpu, &[], Some(array.layer(layer))).unwrap();
            target.clear_depth(gpu, 1.0).unwrap();
            caster.to_light = to_light;
            caster.draw_mesh(gpu, &target, &NEAREST, &mesh).unwrap();
        }

        let mut ground = shader(Ground { cascades, shadows: array.view().into() }, ground, "light(16.0 * uv - 8.0)");
        let shadowed = assert_shadows(&try_pixels(gpu, &mut ground, SIZE).unwrap(), &blockers, |uv| {
            let point = (16.0 * uv - 8.0).extend(0.0);
            [point, point + 10.0 * to_sun]
        });
        assert!(shadowed[..3].iter().all(|&pixels| pixels > 20) && shadowed[3] == 0, "{shadowed:?}");
    });
}

#[test]
fn a_depth_pass_leaves_the_colours_of_its_target_alone() {
    let vertex = covering("out float unread;", "unread = 1.0; gl_Position.z = 0.5;");
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba32F], depth: Some(Format::Depth32F), samples: 1 };
        let target = Target::with(gpu, UVec2::ONE, attachments).unwrap();
        target.clear(gpu, Vec4::splat(2.0), 1.0).unwrap();
        let mut depth_pass = program(&[(Stage::Vertex, &vertex)]);
        depth_pass.draw_mesh(gpu, &target, &NEAREST, &Mesh::without_attributes(3)).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::splat(2.0)]);
        assert_eq!(pixel(gpu, &mut copy_shader(target.depth_sampler())).x, 0.75);
        assert_says(depth_pass.draw(gpu, &target).unwrap_err(), &["a.vert", "writes to no colour output"]);
    });
}
