//! A batch draws meshes of ours, with a draw state.

use uniformly::{
    Batch, Blending, Buffer, Compare, Format, Mesh, Target, Topology, Uniforms, Vertex,
    glam::{Mat4, Vec3, Vec4, uvec2, vec3},
};
use uniformly_tests::*;

use crate::stage::*;

#[test]
fn each_run_draws_the_mesh_of_its_key_with_the_state() {
    on_each_api(|gpu| {
        let target = row(gpu);
        let meshes = [span_mesh(gpu, 0, 1, 0.0), span_mesh(gpu, 0, 2, 0.0)];
        let mut batch: Batch<Paint, Paint, usize> = paint(Vec4::ZERO).into();
        for (key, level, shift) in [(0, 1, vec3(0.0, 0.0, -0.5)), (0, 2, vec3(1.5, 0.0, 0.0)), (1, 3, Vec3::ZERO)] {
            batch.push_keyed(key, Paint { color: red(level), shift });
        }
        let before = gpu.stats();
        batch.draw_meshes(gpu, &target, &PLAIN.depth(Compare::Less), |pass, &key| pass.mesh(&meshes[key])).unwrap();
        assert_eq!((gpu.stats() - before).draws, 2);
        assert_eq!(reds(gpu, &target), [1, 3, 0, 2]);

        let counted = batch.draw_meshes(gpu, &target, &PLAIN, |pass, _| pass.mesh(&meshes[0].instances(0..2)));
        assert_says(counted.unwrap_err(), &["batch", "`instances`"]);
    });
}

#[derive(Uniforms, Clone, Copy)]
struct Heavy {
    model: Mat4,
}

#[derive(Vertex, Clone, Copy)]
struct Weight {
    weight: f32,
}

#[test]
fn a_stream_of_instances_follows_the_objects_through_several_calls() {
    const OBJECTS: u32 = 3000;
    let vertex =
        "uniform mat4 model; in float weight; out float seen; void main() { seen = weight; gl_Position = model[3]; }";
    let fragment = "in float seen; out vec4 color; void main() { color = vec4(seen); }";
    on_each_api(|gpu| {
        let size = uvec2(60, 50);
        let target = Target::new(gpu, size, Format::Rgba16F).unwrap();
        let weights: Vec<_> = (0..OBJECTS).map(|index| Weight { weight: (index % 2000) as f32 }).collect();
        let stream = Buffer::vertices(gpu, &weights).unwrap();
        let mesh = Mesh::without_attributes(1).with_topology(Topology::Points).with_instances(&stream);
        let mut batch = Batch::with_source(Heavy { model: Mat4::ZERO }, source(vertex, fragment));
        for index in 0..OBJECTS {
            let centre = (uvec2(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2() * 2.0 - 1.0;
            batch.push(Heavy { model: Mat4::from_translation(centre.extend(0.0)) });
        }
        let before = gpu.stats();
        batch.draw_mesh(gpu, &target, &PLAIN.blend(Blending::ADD), &mesh).unwrap();
        assert!((gpu.stats() - before).draws > 2);
        assert!(target.read(gpu).unwrap().iter().map(|pixel| pixel.x).eq(weights.iter().map(|weight| weight.weight)));

        batch.push(Heavy { model: Mat4::ZERO });
        assert_says(batch.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap_err(), &["3000 instances of `Weight`"]);
    });
}
