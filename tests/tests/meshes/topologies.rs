//! Each topology joins its vertices in the same way on every backend.

use uniformly::{
    Format, Gpu, Mesh, Shader, Target, Topology, Values,
    glam::{Vec4, uvec2, vec3},
};
use uniformly_tests::{vulkan::on_validated_device, *};

use crate::stage::*;

/// Vertices at these places of a 4x4 target, in pixels.
fn at(places: &[(f32, f32)]) -> Vec<Corner> {
    places.iter().map(|&(x, y)| Corner { position: vec3(x / 2.0 - 1.0, y / 2.0 - 1.0, 0.0) }).collect()
}

/// The rows that a mesh covers, top first.
fn picture(gpu: &mut Gpu, mesh: &Mesh<Corner>) -> uniformly::Result<String> {
    let target = Target::new(gpu, uvec2(4, 4), Format::Rgba8)?;
    paint(Vec4::ONE).draw_mesh(gpu, &target, &PLAIN, mesh)?;
    let marks: Vec<_> = reds(gpu, &target).into_iter().map(|level| if level > 0 { "#" } else { "." }).collect();
    Ok(marks.rchunks(4).map(<[_]>::concat).collect::<Vec<_>>().join(" "))
}

#[test]
fn points_lines_strips_and_fans_cover_the_same_pixels_everywhere() {
    let cases = [
        (Topology::Points, at(&[(0.5, 0.5), (2.5, 3.5)]), "..#. .... .... #..."),
        (Topology::Lines, at(&[(-1.0, 0.5), (5.0, 0.5), (-1.0, 2.5), (5.0, 2.5)]), ".... #### .... ####"),
        (Topology::LineStrip, at(&[(-1.0, 0.5), (5.0, 0.5), (5.0, 3.5), (-1.0, 3.5)]), "#### .... .... ####"),
        (Topology::TriangleStrip, at(&[(0.0, 0.0), (2.0, 0.0), (0.0, 3.0), (2.0, 3.0)]), ".... ##.. ##.. ##.."),
        (Topology::TriangleFan, at(&[(1.0, 1.0), (4.0, 1.0), (4.0, 3.0), (1.0, 3.0)]), ".... .### .### ...."),
    ];
    on_each_api(|gpu| {
        for (topology, vertices, expected) in &cases {
            let mesh = Mesh::new(gpu, vertices).unwrap().with_topology(*topology);
            assert_eq!(picture(gpu, &mesh).unwrap(), *expected, "{topology:?}");
        }
    });
}

#[test]
fn the_greatest_index_starts_a_new_strip_and_is_an_error_in_a_list() {
    let vertices =
        at(&[(0.0, 0.0), (4.0, 0.0), (0.0, 1.0), (4.0, 1.0), (0.0, 3.0), (4.0, 3.0), (0.0, 4.0), (4.0, 4.0)]);
    on_each_api(|gpu| {
        let short = Mesh::indexed(gpu, &vertices, &[0, 1, 2, 3, u16::MAX, 4, 5, 6, 7]).unwrap();
        let long = Mesh::indexed(gpu, &vertices, &[0, 1, 2, 3, u32::MAX, 4, 5, 6, 7]).unwrap();
        for mesh in [short, long] {
            assert_says(picture(gpu, &mesh).unwrap_err(), &["::MAX", "no strip"]);
            let strips = mesh.with_topology(Topology::TriangleStrip);
            assert_eq!(picture(gpu, &strips).unwrap(), "#### .... .... ####");
            assert_eq!(picture(gpu, &strips.part(5..9)).unwrap(), "#### .... .... ....");
        }
    });
}

#[test]
fn a_wide_point_stays_inside_its_region() {
    let vertex = "void main() { gl_PointSize = 8.0; gl_Position = vec4(0, 0, 0, 1); }";
    on_each_api(|gpu| {
        let target = row(gpu);
        let point = Mesh::without_attributes(1).with_topology(Topology::Points);
        let mut shader = Shader::with_source(Values::new(), source(vertex, "out vec4 c; void main() { c = vec4(1); }"));
        shader.draw_mesh(gpu, &target.region(uvec2(1, 0), uvec2(2, 1)), &PLAIN, &point).unwrap();
        assert_eq!(reds(gpu, &target), [0, 255, 255, 0]);
    });
}

#[test]
fn a_flat_input_comes_from_the_last_vertex() {
    let vertex =
        "in vec3 position; flat out int id; void main() { id = gl_VertexID; gl_Position = vec4(position, 1); }";
    let fragment = "flat in int id; out vec4 c; void main() { c = vec4(float(id) / 255.0); }";
    let test = |gpu: &mut Gpu| {
        let target = row(gpu);
        let triangle = Mesh::new(gpu, &at(&[(-9.0, -9.0), (30.0, -9.0), (-9.0, 30.0)])).unwrap();
        Shader::with_source(Values::new(), source(vertex, fragment))
            .draw_mesh(gpu, &target, &PLAIN, &triangle)
            .unwrap();
        assert_eq!(reds(gpu, &target), [2; 4]);
    };
    on_each_gl(|gl| test(gl));
    on_validated_device(|vulkan| test(vulkan));
}

#[test]
fn patches_without_tessellation_stages_are_an_error() {
    on_each_api(|gpu| {
        let mesh = span_mesh(gpu, 0, 4, 0.0).with_topology(Topology::Patches(3));
        assert_says(picture(gpu, &mesh).unwrap_err(), &["`Paint`", "patches", "no tessellation"]);
    });
}
