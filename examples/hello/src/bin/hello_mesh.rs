//! A lit, textured, antialiased cube. To run this as your `src/main.rs`, add uniformly with the feature `window`.
#![forbid(unsafe_code)]

use uniformly::glam::{Mat4, Vec2, Vec3, camera::rh, uvec2, vec2, vec3, vec4};
use uniformly::{Compare, Cull, DrawState, Format, Gpu, Mesh, Sampler2D, Sampling, Shader, Source, Stage};
use uniformly::{Texture, Uniforms, Vertex, Window};

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

#[derive(Uniforms, Default)]
struct Lit {
    camera: Mat4,
    model: Mat4,
    paint: Sampler2D,
}

const VERTEX: &str = "
    uniform mat4 camera, model;
    in vec3 position, normal; in vec2 uv;
    out vec3 world_normal; out vec2 paint_uv;
    void main() {
        world_normal = mat3(model) * normal;
        paint_uv = uv;
        gl_Position = camera * model * vec4(position, 1.0);
    }";

const FRAGMENT: &str = "
    uniform sampler2D paint;
    in vec3 world_normal; in vec2 paint_uv;
    out vec4 color;
    void main() {
        float light = 0.1 + max(dot(normalize(world_normal), vec3(0.48, 0.8, 0.36)), 0.0);
        color = vec4(light * texture(paint, paint_uv).rgb, 1.0);
    }";

fn load(gpu: &mut Gpu) -> uniformly::Result<(Shader<Lit>, Mesh<Corner>)> {
    let mut corners = Vec::new();
    for normal in [Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z] {
        let right = vec3(normal.z, normal.x, normal.y);
        for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
            let position = normal + x * right + y * normal.cross(right);
            corners.push(Corner { position, normal, uv: 0.5 * vec2(x, y) + 0.5 });
        }
    }
    let colors = [[240, 120, 30, 255], [240, 240, 240, 255]];
    let checks: Vec<u8> = (0..256 * 256).flat_map(|i| colors[(i % 256 / 64 + i / 256 / 64) % 2]).collect();
    let paint = Texture::new(gpu, uvec2(256, 256), Format::Srgba8, &checks)?.sampler_with(Sampling::TRILINEAR);
    let source = Source::new().stage(Stage::Vertex, "lit.vert", VERTEX).stage(Stage::Fragment, "lit.frag", FRAGMENT);
    Ok((Shader::with_source(Lit { paint, ..Lit::default() }, source), Mesh::new(gpu, &corners)?))
}

fn main() -> uniformly::Result<()> {
    let state = DrawState::default().depth(Compare::Less).cull(Cull::Back);
    Window::new("hello_mesh").samples(4).run_with(load, |(lit, cube), gpu, screen| {
        let size = screen.size().as_vec2();
        let view = rh::view::look_at_mat4(vec3(0.0, 3.0, 5.0), Vec3::ZERO, Vec3::Y);
        lit.camera = rh::proj::opengl::perspective(0.7, size.x / size.y, 0.1, 100.0) * view;
        lit.model = Mat4::from_rotation_y(0.6 + 0.5 * screen.time().as_secs_f32());
        screen.clear(gpu, vec4(0.0, 0.01, 0.04, 1.0), 1.0)?;
        lit.draw_mesh(gpu, screen, &state, cube)
    })
}
