//! Compute shaders read and write storage blocks, and what they write stays until the program sets that field.

use uniformly::{
    Block, Format, Reflect, Shader, Storage, Texture, Uniforms, Values,
    glam::{UVec2, UVec3, Vec3, Vec4, uvec3, vec4},
};
use uniformly_tests::*;

#[derive(Uniforms, Clone, Debug, Default, PartialEq)]
struct Samples {
    calls: u32,
    length_seen: i32,
    values: Vec<Vec3>,
}

#[derive(Uniforms)]
#[shader(compute = "tests/storage/scale.comp")]
struct Scale {
    gain: f32,
    samples: Storage<Samples>,
}

fn samples(calls: u32, length_seen: i32, values: &[f32]) -> Samples {
    Samples { calls, length_seen, values: values.iter().copied().map(Vec3::splat).collect() }
}

#[test]
fn what_a_compute_shader_writes_stays_until_its_own_field_is_set() {
    on_each_api(|gpu| {
        let data = Storage::new(samples(0, 0, &[1.0, 2.0]));
        let mut scale = Shader::new(Scale { gain: 2.0, samples: data.clone() });
        scale.dispatch(gpu, uvec3(2, 1, 1)).unwrap();
        scale.dispatch(gpu, uvec3(2, 1, 1)).unwrap();
        assert_eq!(data.read(gpu).unwrap(), samples(4, 2, &[4.0, 8.0]));

        // Zero is also the last value that was set, but it must be uploaded, because the shader has changed the field.
        data.set_calls(0);
        assert_eq!(data.read(gpu).unwrap(), samples(0, 2, &[4.0, 8.0]));

        for (calls, length) in [(1, 9), (2, 1), (3, 0)] {
            data.set_values(vec![Vec3::ONE; length]);
            scale.dispatch(gpu, UVec3::ONE).unwrap();
            let read = data.read(gpu).unwrap();
            assert_eq!((read.calls, read.length_seen as usize, read.values.len()), (calls, length, length));
            assert!(read.values.first().is_none_or(|first| first.x == 2.0));
        }
        data.edit(|data| {
            data.set_calls(0);
            data.set_length_seen(0);
        });
        assert_eq!(data.read(gpu).unwrap(), Samples::default());
    });
}

#[test]
fn setting_one_field_by_name_leaves_what_shaders_wrote_to_the_others() {
    on_each_api(|gpu| {
        let mut scale = Shader::new(Scale { gain: 2.0, samples: Storage::new(samples(0, 0, &[1.0, 2.0])) });
        scale.dispatch(gpu, uvec3(2, 1, 1)).unwrap();
        assert_says(scale.set_by_name("samples.calls", (-1).into()).unwrap_err(), &["`samples.calls`"]);
        assert_eq!(scale.samples.read(gpu).unwrap(), samples(2, 2, &[2.0, 4.0]));
        scale.set_by_name("samples.calls", 7.into()).unwrap();
        assert_eq!(scale.samples.read(gpu).unwrap(), samples(7, 2, &[2.0, 4.0]));
        scale.set_by_name("samples.values", vec![Vec3::ONE].into()).unwrap();
        assert_eq!(scale.samples.read(gpu).unwrap(), samples(7, 2, &[1.0]));
    });
}

#[test]
fn a_draw_sees_what_a_dispatch_wrote_and_storage_blocks_get_their_own_bindings() {
    #[derive(Uniforms)]
    struct Show {
        first: Storage<Samples>,
        list: [Storage<Samples>; 2],
    }
    on_each_api(|gpu| {
        let [first, a, b] = [1.0, 2.0, 3.0].map(|value| Storage::new(samples(0, 0, &[value])));
        Shader::new(Scale { gain: 10.0, samples: b.clone() }).dispatch(gpu, UVec3::ONE).unwrap();
        let expression = "vec4(first.values[0].x, list[0].values[0].x, list[1].values[0].x, list[1].calls)";
        assert_eq!(
            pixel(gpu, &mut shader(Show { first, list: [a, b] }, "#include <uniforms>", expression)),
            vec4(1.0, 2.0, 30.0, 1.0)
        );
    });
}

#[test]
fn a_vec_in_a_sized_storage_array_is_padded_or_refused() {
    #[derive(Uniforms)]
    struct Show {
        samples: Storage<Samples>,
    }
    on_each_api(|gpu| {
        let declaration = "layout(std430) buffer Samples { uint calls; int length_seen; vec3 values[2]; };";
        let mut show = shader(
            Show { samples: Storage::new(samples(0, 0, &[1.0, 2.0])) },
            declaration,
            "vec4(values[0].xy, values[1].xy)",
        );
        assert_eq!(pixel(gpu, &mut show), vec4(1.0, 1.0, 2.0, 2.0));
        show.samples.set_values(vec![Vec3::ONE; 3]);
        assert_says(draw_error(gpu, &mut show), &["`samples`", "too long"]);
        show.samples.set_values(vec![Vec3::ONE]);
        assert_eq!(pixel(gpu, &mut show), vec4(1.0, 1.0, 0.0, 0.0));
    });
}

#[test]
fn misuse_of_compute_and_storage_is_named() {
    #[derive(Uniforms)]
    struct Wrong {
        samples: Block<Samples>,
    }
    on_each_api(|gpu| {
        let mut scale = Shader::new(Scale { gain: 1.0, samples: Storage::default() });
        assert_says(try_pixels(gpu, &mut scale, UVec2::ONE).unwrap_err(), &["`Scale`", "`dispatch`"]);
        let limit = gpu.limits().work_groups.y;
        assert_says(
            scale.dispatch(gpu, uvec3(1, limit + 1, 1)).unwrap_err(),
            &[&format!("along y is {}, but this device allows {limit}", limit + 1)],
        );
        let mut wrong = Shader::with_source(Wrong { samples: Block::default() }, scale.source().clone());
        assert_says(
            wrong.dispatch(gpu, UVec3::ONE).unwrap_err(),
            &["`Block`", "storage block", "no field feeds `gain`"],
        );
    });
}

#[test]
fn arrays_of_arrays_arrive() {
    on_each_api(|gpu| {
        let values = Values::new().with("grid", [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]);
        let mut shader =
            shader(values, "uniform float grid[3][2];", "vec4(grid[0][1], grid[1][0], grid[2][0], grid[2][1])");
        assert_eq!(pixel(gpu, &mut shader), Vec4::new(2.0, 3.0, 5.0, 6.0));
    });
}

#[test]
fn a_storage_block_costs_what_it_holds_now_and_grows_in_few_steps() {
    on_each_gl(|gl| {
        let data = Storage::new(samples(0, 0, &[1.0]));
        let mut scale = Shader::new(Scale { gain: 1.0, samples: data.clone() });
        let mut dispatch_with_length = |gl: &mut uniformly::Gl, length| {
            data.set_values(vec![Vec3::ONE; length]);
            scale.dispatch(gl, UVec3::ONE).unwrap();
        };
        let calls = recorder::record(|| {
            for length in 1..=200 {
                dispatch_with_length(gl, length);
            }
        });
        assert!(calls.count("glMapBufferRange") < 16);
        dispatch_with_length(gl, 1);
        let before = gl.stats();
        dispatch_with_length(gl, 1);
        assert!((gl.stats() - before).bytes <= 32);
        assert_eq!(data.read(gl).unwrap(), samples(202, 1, &[1.0]));
    });
}

#[test]
fn a_barrier_comes_between_the_hosts_dispatch_and_ours() {
    use uniformly::glow::HasContext;
    on_each_gl(|gl| {
        let mut scale = Shader::new(Scale { gain: 2.0, samples: Storage::new(samples(0, 0, &[1.0])) });
        let calls = recorder::record(|| {
            // SAFETY: the context is current, and a compute program is in use.
            scale.bound(gl, |pass| pass.draw(|glow| unsafe { glow.dispatch_compute(1, 1, 1) })).unwrap();
            scale.dispatch(gl, UVec3::ONE).unwrap();
        });
        let mut names = calls.names();
        names.retain(|name| ["glDispatchCompute", "glMemoryBarrier"].contains(name));
        // One barrier follows the host's stores, and another keeps ours behind all earlier reads.
        let [dispatch, barrier] = ["glDispatchCompute", "glMemoryBarrier"];
        assert_eq!(names, [dispatch, barrier, barrier, dispatch, barrier]);
        assert_eq!(scale.samples.read(gl).unwrap(), samples(2, 1, &[4.0]));
    });
}

#[test]
fn a_call_between_bind_and_the_hosts_dispatch_does_not_use_up_the_barrier() {
    use uniformly::glow::HasContext;
    on_each_gl(|gl| {
        let mut scale = Shader::new(Scale { gain: 2.0, samples: Storage::new(samples(0, 0, &[1.0])) });
        scale.bind(gl).unwrap();
        solid(gl, [0; 4]);
        // The library reads a compressed texture with a program of its own.
        Texture::empty(gl, UVec2::splat(4), Format::Bc1, 1).unwrap().read(gl).unwrap();
        let calls = recorder::record(|| {
            // SAFETY: the context is current, and a compute program is in use.
            unsafe { gl.glow().dispatch_compute(1, 1, 1) };
            scale.dispatch(gl, UVec3::ONE).unwrap();
        });
        let mut names = calls.names();
        names.retain(|name| ["glDispatchCompute", "glMemoryBarrier"].contains(name));
        // The second barrier is the one that comes before any dispatch of ours.
        assert_eq!(names[..3], ["glDispatchCompute", "glMemoryBarrier", "glMemoryBarrier"]);
        assert_eq!(scale.samples.read(gl).unwrap(), samples(2, 1, &[4.0]));
    });
}
