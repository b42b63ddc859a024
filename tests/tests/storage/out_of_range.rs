//! A write past the end of an array changes nothing.

use uniformly::{
    Gpu, Shader, Source, Stage, Storage, Uniforms,
    glam::{IVec2, UVec3, ivec2, uvec3},
};
use uniformly_tests::*;

#[derive(Uniforms, Clone, Debug, PartialEq)]
struct Numbers {
    seen: i32,
    pairs: [IVec2; 2],
    values: Vec<i32>,
}

#[derive(Uniforms)]
struct Change {
    pick: i32,
    numbers: Storage<Numbers>,
}

fn initial_numbers() -> Numbers {
    Numbers { seen: 0, pairs: [ivec2(1, 2), ivec2(3, 4)], values: vec![1, 2] }
}

/// A compute shader whose `main` is `body`.
fn shader_running(body: &str) -> Shader<Change> {
    let glsl = format!(
        "#include <uniforms>
        layout(local_size_x = 1) in;
        shared int together[2];
        void give(out int to) {{ to = 9; }}
        void main() {{ {body} }}"
    );
    let values = Change { pick: 0, numbers: Storage::new(initial_numbers()) };
    Shader::with_source(values, Source::new().stage(Stage::Compute, "a.comp", glsl))
}

/// Runs the shader once on the initial numbers with `pick` as its index, and reads the numbers back.
fn dispatch_with_pick(gpu: &mut Gpu, shader: &mut Shader<Change>, pick: i32) -> Numbers {
    **shader = Change { pick, numbers: Storage::new(initial_numbers()) };
    shader.dispatch(gpu, UVec3::ONE).unwrap();
    shader.numbers.read(gpu).unwrap()
}

#[test]
fn threads_past_the_end_of_a_vec_write_nothing() {
    on_each_api(|gpu| {
        for (body, values) in [
            ("numbers.values[gl_GlobalInvocationID.x] *= 3;", [3, 6]),
            ("atomicAdd(numbers.values[gl_GlobalInvocationID.x], 10);", [11, 12]),
        ] {
            let mut shader = shader_running(body);
            shader.dispatch(gpu, uvec3(4, 1, 1)).unwrap();
            assert_eq!(shader.numbers.read(gpu).unwrap().values, values, "{body}");
        }
    });
}

#[test]
fn on_vulkan_every_kind_of_write_is_dropped_out_of_range_and_made_in_range() {
    let bodies = [
        "numbers.values[pick] = 9;",
        "numbers.pairs[pick] = ivec2(9);",
        "numbers.pairs[0][pick]++;",
        "numbers.pairs[0].yx[pick] = 9;",
        "numbers.pairs[pick].yx = ivec2(9);",
        "give(numbers.values[pick]);",
        "numbers.seen = atomicExchange(numbers.values[pick], 9);",
        "atomicCompSwap(numbers.values[pick], numbers.values[pick], 9);",
        "if (pick != 77 && atomicMax(numbers.values[pick], 9) > 0) numbers.seen = 1;",
        "for (int i = 0; i < 2 && (numbers.values[pick] += 1) > 0; numbers.values[pick]++) i++;",
        "int own[2] = int[](0, 0); own[pick] = 9; numbers.seen = own[0] + own[1];",
        "float own[2] = float[](0.0, 0.0); modf(9.5, own[pick]); numbers.seen = int(own[0] + own[1]);",
        "together = int[](0, 0); atomicAdd(together[pick], 9); numbers.seen = together[0] + together[1];",
    ];
    on_vulkan(|vulkan| {
        for body in bodies {
            let mut shader = shader_running(body);
            assert_ne!(dispatch_with_pick(vulkan, &mut shader, 1), initial_numbers(), "{body}");
            for pick in [2, -1, i32::MAX, i32::MIN] {
                assert_eq!(dispatch_with_pick(vulkan, &mut shader, pick), initial_numbers(), "{body} with {pick}");
            }
        }
    });
}
