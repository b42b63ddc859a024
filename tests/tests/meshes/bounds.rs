//! No draw reads outside a buffer, however the buffers are refilled.

use proptest::prelude::*;
use uniformly::{Buffer, Gl, Gpu, Mesh, Shader, Topology, Values, Vertex, glam::Vec4};
use uniformly_tests::{vulkan::on_host, *};

use crate::stage::*;

#[derive(Vertex, Clone, Copy)]
struct Extra {
    extra: f32,
}

fn error<V>(gpu: &mut Gpu, mesh: &Mesh<V>) -> uniformly::Error {
    let target = row(gpu);
    let error = paint(Vec4::ONE).draw_mesh(gpu, &target, &PLAIN, mesh).unwrap_err();
    assert_eq!(reds(gpu, &target), [0; 4]);
    error
}

#[test]
fn an_index_past_the_vertices_is_an_error_that_loses_nothing() {
    on_each_api(|gpu| {
        let corners = span(0, 1, 0.0);
        assert_says(Mesh::indexed(gpu, &corners, &[0u16, 1, 6]).unwrap_err(), &["index 6", "6 vertices", "`Corner`"]);

        let mesh = Mesh::indexed(gpu, &corners, &[0u16, 1, 2, 3, 4, 5]).unwrap();
        assert_says(mesh.refill_indexed(gpu, &span(3, 4, 0.0), &[0u16, 1, 9]).unwrap_err(), &["index 9"]);
        assert_says(mesh.refill_indexed(gpu, &span(3, 4, 0.0), &[0u32, 1, 2]).unwrap_err(), &["`u32`"]);
        let target = row(gpu);
        paint(Vec4::ONE).draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap();
        assert_eq!(reds(gpu, &target), [255, 0, 0, 0]);

        mesh.refill(gpu, &corners[..3]).unwrap();
        assert_says(error(gpu, &mesh), &["index 5", "3 vertices"]);
    });
}

#[test]
fn too_few_vertices_indices_or_instances_are_errors_that_name_the_buffer() {
    on_each_api(|gpu| {
        let mesh = span_mesh(gpu, 0, 4, 0.0);
        let two = Buffer::vertices(gpu, &[Extra { extra: 0.0 }; 2]).unwrap();
        let indices = Buffer::indices(gpu, &[0u32, 1, 2]).unwrap();
        assert_says(error(gpu, &mesh.part(3..9)), &["vertices 3..9", "6 vertices of `Corner`"]);
        assert_says(error(gpu, &mesh.clone().with_stream(&two)), &["vertices 0..6", "2 vertices of `Extra`"]);
        assert_says(error(gpu, &mesh.clone().with_indices(&indices).part(0..6)), &["indices 0..6", "3 indices"]);
        assert_says(
            error(gpu, &mesh.clone().with_instances(&two).instances(1..3)),
            &["1..3", "2 instances of `Extra`"],
        );
        assert_says(error(gpu, &mesh.instances(0..u32::MAX)), &["instances"]);
        assert_says(two.write(gpu, 1, &[Extra { extra: 0.0 }; 2]).unwrap_err(), &["outside", "`Extra`"]);
        assert_says(two.write(gpu, usize::MAX, &[Extra { extra: 0.0 }]).unwrap_err(), &["outside"]);

        indices.write(gpu, 1, &[6]).unwrap();
        assert_says(error(gpu, &mesh.with_indices(&indices)), &["index 6"]);
    });
}

#[test]
fn a_mesh_of_another_context_is_refused() {
    let mut other = Gl::headless().unwrap();
    let never_drawn = span_mesh(&mut other, 0, 4, 0.0);
    let drawn = span_mesh(&mut other, 0, 4, 0.0);
    let target = row(&mut other);
    paint(Vec4::ONE).draw_mesh(&mut other, &target, &PLAIN, &drawn).unwrap();
    on_each_api(|gpu| {
        for mesh in [&never_drawn, &drawn] {
            assert!(!mesh.belongs_to(gpu));
            assert_says(error(gpu, mesh), &["mesh", "another context"]);
            assert_says(mesh.refill(gpu, &span(0, 1, 0.0)).unwrap_err(), &["buffer", "another context"]);
        }
    });
}

#[test]
fn a_task_that_shrinks_the_mesh_is_seen_by_the_draw_that_runs_it() {
    on_each_api(|gpu| {
        let target = row(gpu);
        let mesh = Mesh::indexed(gpu, &span(0, 4, 0.0), &[0u16, 1, 2, 3, 4, 5]).unwrap();
        let mut shader = paint(Vec4::ONE);
        let shared = mesh.clone();
        shader.run_on_draw(move |gpu| shared.refill(gpu, &[]));
        assert_says(shader.draw_mesh(gpu, &target, &PLAIN, &mesh).unwrap_err(), &["index 5", "0 vertices"]);
    });
}

#[test]
fn frames_in_flight_keep_the_vertices_that_they_were_recorded_with() {
    on_host(|host, vulkan| {
        let mesh = host.record_frame(vulkan, |gpu| Mesh::new(gpu, &span(0, 0, 0.0)));
        let mut shader = paint(Vec4::ONE);
        let mut targets = Vec::new();
        for frame in 0..12 {
            host.record_frame(vulkan, |gpu| {
                // The mesh grows too, so that its memory is replaced.
                mesh.refill(gpu, &span(frame % 4, frame % 4 + 1, 0.0).repeat(1 + frame as usize))?;
                targets.push(row(gpu));
                shader.draw_mesh(gpu, &targets[frame as usize], &PLAIN, &mesh)
            });
        }
        for (frame, target) in targets.iter().enumerate() {
            let seen = host.lend_queue(vulkan, |gpu| Ok(reds(gpu, target)));
            assert_eq!(seen, [0, 1, 2, 3].map(|pixel| if pixel == frame % 4 { 255 } else { 0 }), "frame {frame}");
        }
    });
}

#[derive(Vertex, Clone, Copy, Debug)]
struct Dot {
    pixel: u8,
}

#[derive(Vertex, Clone, Copy, Debug)]
struct Level {
    level: u8,
}

#[derive(Clone, Debug)]
enum Step {
    Vertices(Vec<u8>),
    Indices(Vec<u16>),
    Instances(Vec<u8>),
    Draw { is_indexed: bool, elements: Option<(u32, u32)>, instances: Option<(u32, u32)> },
}

fn step() -> impl Strategy<Value = Step> {
    let range = || proptest::option::of((0..3u32, 0..7u32));
    prop_oneof![
        1 => proptest::collection::vec(0..4u8, 0..9).prop_map(Step::Vertices),
        1 => proptest::collection::vec(0..5u16, 0..7).prop_map(Step::Indices),
        1 => proptest::collection::vec(1..=255u8, 0..6).prop_map(Step::Instances),
        4 => (any::<bool>(), range(), range())
            .prop_map(|(is_indexed, elements, instances)| Step::Draw { is_indexed, elements, instances }),
    ]
}

/// The elements that a range picks, if they are all there.
fn pick<T: Clone>(all: &[T], range: Option<(u32, u32)>) -> Option<Vec<T>> {
    let (start, end) = range.unwrap_or((0, all.len() as u32));
    all.get(start as usize..end as usize).map(<[T]>::to_vec)
}

#[test]
fn any_refills_and_draws_in_one_pass_do_what_plain_vectors_would_or_fail() {
    let vertex = "in uint pixel; in uint level; out float shade;
        void main() { shade = float(level) / 255.0; gl_Position = vec4(float(pixel) / 2.0 - 0.75, 0, 0, 1); }";
    let fragment = "in float shade; out vec4 color; void main() { color = vec4(shade); }";
    on_each_api(|gpu| {
        let gpu = std::cell::RefCell::new(gpu);
        proptest!(seeded(40), |(steps in proptest::collection::vec(step(), 1..30))| {
            let gpu = &mut **gpu.borrow_mut();
            let target = row(gpu);
            let dots = Buffer::<Dot>::vertices(gpu, &[]).unwrap();
            let order = Buffer::<u16>::indices(gpu, &[]).unwrap();
            let shades = Buffer::<Level>::vertices(gpu, &[]).unwrap();
            let plain = Mesh::of(&dots).with_instances(&shades).with_topology(Topology::Points);
            let indexed = plain.clone().with_indices(&order);

            let (mut pixels, mut indices, mut levels) = (Vec::new(), Vec::new(), Vec::new());
            let mut expected = [0; 4];
            let mut shader = Shader::with_source(Values::new(), source(vertex, fragment));
            shader.draw_meshes(gpu, &target, &PLAIN, |pass| {
                for step in steps.clone() {
                    match step {
                        Step::Vertices(new) => {
                            dots.replace(pass.gpu(), &new.iter().map(|&pixel| Dot { pixel }).collect::<Vec<_>>())?;
                            pixels = new;
                        }
                        Step::Indices(new) => {
                            order.replace(pass.gpu(), &new)?;
                            indices = new;
                        }
                        Step::Instances(new) => {
                            shades.replace(pass.gpu(), &new.iter().map(|&level| Level { level }).collect::<Vec<_>>())?;
                            levels = new;
                        }
                        Step::Draw { is_indexed, elements, instances } => {
                            let mut mesh = if is_indexed { indexed.clone() } else { plain.clone() };
                            if let Some((start, end)) = elements {
                                mesh = mesh.part(start..end);
                            }
                            if let Some((start, end)) = instances {
                                mesh = mesh.instances(start..end);
                            }
                            let looked_up = indices.iter().map(|&index| pixels.get(usize::from(index)).copied());
                            let all = if is_indexed { looked_up.collect() } else { Some(pixels.clone()) };
                            let drawn = all.and_then(|all: Vec<u8>| pick(&all, elements)).zip(pick(&levels, instances));
                            assert_eq!(pass.mesh(&mesh).is_ok(), drawn.is_some());
                            if let Some((pixels, levels)) = drawn && let Some(&last) = levels.last() {
                                for pixel in pixels {
                                    expected[usize::from(pixel)] = last;
                                }
                            }
                        }
                    }
                }
                Ok(())
            }).unwrap();
            prop_assert_eq!(reds(gpu, &target), expected);
        });
    });
}
