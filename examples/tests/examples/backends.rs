//! The examples must draw the same on Vulkan as on OpenGL.

use uniformly::{
    Attachments, Blending, Buffer, Compare, Cull, DrawState, Format, Gl, Gpu, Mesh, Shader, Source, Stage, Target,
    Values, Vertex, Winding,
    glam::{Vec3, Vec4, uvec2, vec3, vec4},
};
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

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec3,
}

/// A colour, and a shift along x.
#[derive(Vertex, Clone, Copy)]
struct Instance {
    #[vertex(normalized)]
    paint: [u8; 4],
    shift: u32,
}

const VERTEX: &str = "in vec3 position; in vec4 paint; in uint shift; out vec4 tint;
    void main() { tint = paint; gl_Position = vec4(position + vec3(shift, 0, 0), 1); }";
const FRAGMENT: &str = "in vec4 tint; out vec4 color; void main() { color = tint; }";
const RED: [u8; 4] = [255, 0, 0, 255];
const GLASS: [u8; 4] = [0, 100, 0, 51];
const BACKDROP: [u8; 4] = [0, 0, 200, 255];

/// A front-facing quad over the left pixel. Each further instance lies one pixel to the right.
fn quad(z: f32) -> [Corner; 4] {
    [vec3(-1.0, -1.0, z), vec3(0.0, -1.0, z), vec3(0.0, 1.0, z), vec3(-1.0, 1.0, z)].map(|position| Corner { position })
}

#[test]
fn a_mesh_is_refilled_between_draws_and_each_draw_state_of_the_examples_means_the_same_everywhere() {
    on_each_api(|gpu| {
        let attachments = Attachments { colors: &[Format::Rgba8], depth: Some(Format::Depth24), samples: 1 };
        let target = Target::with(gpu, uvec2(2, 1), attachments).unwrap();
        let source =
            Source::new().stage(Stage::Vertex, "quad.vert", VERTEX).stage(Stage::Fragment, "quad.frag", FRAGMENT);
        let mut shader = Shader::with_source(Values::new(), source);
        // This draws each layer, a depth and its instances' colours, over a depth of 0.5, and returns the two pixels. The
        // mesh is refilled, and then dropped, before the GPU has drawn it.
        let mut draw = |gpu: &mut Gpu, state: DrawState, layers: &[(f32, &[[u8; 4]])]| {
            let instances = Buffer::vertices(gpu, &[]).unwrap();
            let mesh = Mesh::indexed(gpu, &quad(0.0), &[0u16, 1, 2, 0, 2, 3]).unwrap().with_instances(&instances);
            target.clear(gpu, vec4(0.0, 0.0, 200.0 / 255.0, 1.0), 0.5).unwrap();
            for &(z, paints) in layers {
                let painted: Vec<_> = (0..).zip(paints).map(|(shift, &paint)| Instance { paint, shift }).collect();
                instances.replace(gpu, &painted).unwrap();
                mesh.refill(gpu, &quad(z)).unwrap();
                shader.draw_mesh(gpu, &target, &state, &mesh).unwrap();
            }
            drop((mesh, instances));
            let texels: Vec<Vec4> = target.read(gpu).unwrap();
            [bytes(texels[0]), bytes(texels[1])]
        };
        let plain = DrawState::default();
        let opaque = plain.depth(Compare::Less);
        assert_eq!(draw(gpu, plain, &[(0.9, &[GLASS, RED]), (0.9, &[RED])]), [RED, RED]);
        assert_eq!(draw(gpu, opaque, &[(-0.5, &[RED]), (-0.2, &[GLASS, GLASS])]), [RED, GLASS]);
        assert_eq!(draw(gpu, opaque.depth_write(false), &[(-0.5, &[RED]), (-0.2, &[GLASS])])[0], GLASS);

        for (state, z, expected) in [
            (opaque, 0.2, BACKDROP),
            (plain.depth(Compare::Greater), 0.2, GLASS),
            (opaque.zero_to_one(true), 0.2, GLASS),
            (opaque.depth_bias(0.0, -64.0), 0.0, GLASS),
            (opaque.depth_bias(0.0, 64.0), 0.0, BACKDROP),
            (plain.cull(Cull::Back), 0.0, GLASS),
            (plain.cull(Cull::Front), 0.0, BACKDROP),
            (plain.cull(Cull::Back).front_face(Winding::Clockwise), 0.0, BACKDROP),
            (plain.blend(Blending::ALPHA), 0.0, [0, 20, 160, 255]),
            (plain.blend(Blending::PREMULTIPLIED), 0.0, [0, 100, 160, 255]),
            (plain.blend(Blending::ADD), 0.0, [0, 100, 200, 255]),
        ] {
            assert_eq!(draw(gpu, state, &[(z, &[GLASS])]), [expected, BACKDROP], "{state:?}");
        }
    });
}

#[test]
fn a_mesh_that_the_gpu_would_read_past_is_refused() {
    on_each_api(|gpu| {
        assert_says(Mesh::indexed(gpu, &quad(0.0)[..2], &[0u16, 1, 2]).unwrap_err(), &["2 vertices", "index 2"]);
    });
}
