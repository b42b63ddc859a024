//! The examples and their mesh helper must draw the same on Vulkan as on OpenGL.

use uniformly::{
    Attachments, Format, Gl, Gpu, Native, Shader, Source, Stage, Target, Values,
    glam::{Vec3, Vec4, uvec2, vec3, vec4},
};
use uniformly_examples::mesh::{Attribute, Blending, Compare, Cull, DrawState, Mesh, Stream};
use uniformly_tests::{assert_says, bytes, on_each_api};

use crate::support::{Folder, count_colors, distance};

/// Runs an example on both backends, and checks that the two pictures have at least this PSNR.
#[track_caller]
fn assert_backends_agree(line: &str, min_decibels: f64) {
    let folder = Folder::new();
    let gl = folder.picture(&format!("{line} --backend gl"));
    let vulkan = folder.picture(&format!("{line} --backend vulkan --validate"));
    let decibels = 20.0 * (255.0 / distance(&gl, &vulkan)).log10();
    println!("{line}: {decibels:.1} dB");
    assert!(count_colors(&gl) > 100, "{line} is blank");
    assert!(decibels >= min_decibels, "{line}: {decibels:.1} dB");
}

/// On the way down to 64x36, the 960x540 test card has mipmap levels of odd sizes. OpenGL leaves the filter for those to
/// the driver. Mesa's is the bilinear blit that the Vulkan backend uses, but NVIDIA's is another: there the
/// backends agree to 41 dB at 120x67 and to 36 dB at 60x33, which are the two levels that this picture blends.
#[test]
fn mipmaps_of_odd_sizes_differ_only_by_the_drivers_filter() {
    let is_nvidia = Gl::headless().unwrap().name().contains("NVIDIA");
    assert_backends_agree("opacity --size 64x36", if is_nvidia { 35.0 } else { 50.0 });
}

#[test]
fn each_example_draws_on_vulkan_what_it_draws_on_opengl() {
    for line in [
        "denoise --frames 3 --size 64x36",
        "fractal --frames 3 --size 64x36",
        // This is the last mipmap level that is an exact half of the one before.
        "opacity --size 240x135",
        "taa --frames 3 --clouds --size 64x36",
        "transition --size 64x36",
    ] {
        assert_backends_agree(line, 50.0);
    }
}

#[test]
fn validation_needs_vulkan() {
    Folder::new().assert_fails("opacity --validate", &["--backend vulkan"]);
}

/// One buffer of positions, and one with a colour and a shift along x for each instance.
const LAYOUT: &[Stream] = &[
    Stream::of::<Vec3>(&[(0, Attribute::Vec3, 0)]),
    Stream { stride: 8, per_instance: true, attributes: &[(1, Attribute::Color, 0), (2, Attribute::Uint, 4)] },
];
const VERTEX: &str = "layout(location = 0) in vec3 position; layout(location = 1) in vec4 paint;
    layout(location = 2) in uint shift; out vec4 tint;
    void main() { tint = paint; gl_Position = vec4(position + vec3(shift, 0, 0), 1); }";
const FRAGMENT: &str = "in vec4 tint; out vec4 color; void main() { color = tint; }";
const RED: [u8; 4] = [255, 0, 0, 255];
const GLASS: [u8; 4] = [0, 100, 0, 51];
const BACKDROP: [u8; 4] = [0, 0, 200, 255];

/// Fills the mesh with a front-facing quad over the left pixel. Each further instance lies one pixel to the right.
fn fill(gpu: &mut Gpu, mesh: &mut Mesh, z: f32, instances: &[[u8; 4]]) {
    let corners = [vec3(-1.0, -1.0, z), vec3(0.0, -1.0, z), vec3(0.0, 1.0, z), vec3(-1.0, 1.0, z)];
    let instances: Vec<_> = (0u32..).zip(instances).map(|(shift, &paint)| [paint, shift.to_ne_bytes()]).collect();
    mesh.refill(gpu, &[bytemuck::cast_slice(&corners), bytemuck::cast_slice(&instances)], &[0, 1, 2, 0, 2, 3]).unwrap();
}

#[test]
fn a_mesh_is_refilled_between_draws_and_each_draw_state_means_the_same_everywhere() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24), samples: 1 };
        let target = Target::with(gpu, uvec2(2, 1), attachments).unwrap();
        let source =
            Source::new().stage(Stage::Vertex, "quad.vert", VERTEX).stage(Stage::Fragment, "quad.frag", FRAGMENT);
        let mut shader = Shader::with_source(Values::new(), source);
        // This draws each layer, a depth and its instances' colours, over a depth of 0.5, and returns the two pixels. The
        // mesh is refilled, and then dropped, before the GPU has drawn it.
        let mut draw = |gpu: &mut Gpu, state: DrawState, layers: &[(f32, &[[u8; 4]])]| {
            let mut mesh = Mesh::new(gpu, LAYOUT, &[&[], &[]], &[]).unwrap();
            target.clear(gpu, vec4(0.0, 0.0, 200.0 / 255.0, 1.0), 0.5).unwrap();
            target.bind(gpu).unwrap();
            // SAFETY: the layout has the three attributes of `VERTEX`.
            unsafe { state.apply(gpu, LAYOUT) }.unwrap();
            for &(z, instances) in layers {
                fill(gpu, &mut mesh, z, instances);
                // SAFETY: the draw state has the mesh's layout, and the mesh was made on this context.
                let draw_mesh = |api: Native| unsafe { mesh.draw_instanced(api, instances.len() as u32) };
                shader.bound(gpu, |pass| pass.draw(draw_mesh)).unwrap();
            }
            drop(mesh);
            let texels: Vec<Vec4> = target.read(gpu).unwrap();
            [bytes(texels[0]), bytes(texels[1])]
        };
        let plain = DrawState::default();
        let opaque = DrawState::OPAQUE;
        assert_eq!(draw(gpu, plain, &[(0.9, &[GLASS, RED]), (0.9, &[RED])]), [RED, RED]);
        assert_eq!(draw(gpu, opaque, &[(-0.5, &[RED]), (-0.2, &[GLASS, GLASS])]), [RED, GLASS]);
        assert_eq!(
            draw(gpu, DrawState { depth_write: false, ..opaque }, &[(-0.5, &[RED]), (-0.2, &[GLASS])])[0],
            GLASS
        );

        let greater = DrawState { depth_test: Some(Compare::Greater), ..opaque };
        for (state, z, expected) in [
            (opaque, 0.2, BACKDROP),
            (greater, 0.2, GLASS),
            (DrawState { zero_to_one: true, ..opaque }, 0.2, GLASS),
            (DrawState { depth_bias: Some([0.0, -64.0]), ..opaque }, 0.0, GLASS),
            (DrawState { depth_bias: Some([0.0, 64.0]), ..opaque }, 0.0, BACKDROP),
            (DrawState { cull: Some(Cull::Back), ..plain }, 0.0, GLASS),
            (DrawState { cull: Some(Cull::Front), ..plain }, 0.0, BACKDROP),
            (DrawState { cull: Some(Cull::Back), clockwise: true, ..plain }, 0.0, BACKDROP),
            (DrawState { blending: Some(Blending::Alpha), ..plain }, 0.0, [0, 20, 160, 255]),
            (DrawState { blending: Some(Blending::Premultiplied), ..plain }, 0.0, [0, 100, 160, 255]),
            (DrawState { blending: Some(Blending::Add), ..plain }, 0.0, [0, 100, 200, 255]),
        ] {
            assert_eq!(draw(gpu, state, &[(z, &[GLASS])]), [expected, BACKDROP], "{state:?}");
        }
    });
}

#[test]
fn a_mesh_that_the_gpu_would_read_past_is_refused() {
    on_each_api(|gpu| {
        assert_says(Mesh::new(gpu, LAYOUT, &[&[0; 24], &[]], &[0, 1, 2]).err().unwrap(), &["2 vertices", "index 2"]);
        let overhanging = [Stream::of::<Vec3>(&[(0, Attribute::Vec3, 4)])];
        assert_says(Mesh::new(gpu, &overhanging, &[&[0; 12]], &[0]).err().unwrap(), &["attribute 0", "stride of 12"]);
    });
}
