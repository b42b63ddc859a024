//! A draw sees the values of its own time, even if the GPU runs it only after later ones were uploaded.

use uniformly::{
    Batch, Buffer, DrawState, Format, Gpu, Mesh, Shader, Source, Stage, Target, Uniforms, Values,
    glam::{UVec2, uvec2},
    glow::{self, HasContext},
};
use uniformly_tests::*;

const ROUNDS: u32 = 24;

/// Returns its argument after a millisecond or so of a GPU's time, which lets the CPU run ahead.
const SLOWLY: &str = "float slowly(float value) {
    float wave = value;
    for (int turn = 0; turn < 50000; turn++) wave = sin(wave + float(turn));
    return wave > 2.0 ? -1.0 : value;
}";

/// Has each round draw its number to a pixel of its own, and reads nothing back until the end.
fn assert_each_round_draws_its_number(gpu: &mut Gpu, mut draw: impl FnMut(&mut Gpu, &Target, u32)) {
    let row = Target::new(gpu, uvec2(ROUNDS, 1), Format::Rgba32F).unwrap();
    for round in 0..ROUNDS {
        draw(gpu, &row.region(uvec2(round, 0), UVec2::ONE), round);
    }
    let drawn: Vec<_> = row.read(gpu).unwrap().iter().map(|pixel| pixel.x as u32).collect();
    assert_eq!(drawn, Vec::from_iter(0..ROUNDS));
}

#[derive(Uniforms)]
struct Reader {
    numbers: Buffer<f32>,
}

#[test]
fn a_storage_buffer_that_is_written_or_replaced_keeps_its_old_numbers_for_earlier_draws() {
    type Upload = fn(&mut Gpu, &Buffer<f32>, u32) -> uniformly::Result<()>;
    let uploads: [Upload; 3] = [
        |gpu, numbers, round| numbers.write(gpu, 0, &[round as f32]),
        |gpu, numbers, round| numbers.replace(gpu, &[round as f32; 30_000]),
        |gpu, numbers, round| numbers.replace(gpu, &vec![round as f32; 1 << (round % 5 * 4)]),
    ];
    on_each_api(|gpu| {
        let numbers = Buffer::storage(gpu, &[0.0]).unwrap();
        let declarations = format!("#include <uniforms>\n{SLOWLY}");
        let mut reader = shader(Reader { numbers: numbers.clone() }, &declarations, "vec4(slowly(numbers.items[0]))");
        for upload in uploads {
            assert_each_round_draws_its_number(gpu, |gpu, pixel, round| {
                upload(gpu, &numbers, round).unwrap();
                reader.draw(gpu, pixel).unwrap();
            });
        }
    });
}

/// Only NVIDIA's driver shows the fault in the test above, so this one holds the remedy on any driver.
#[test]
fn on_opengl_a_storage_buffer_is_written_by_a_copy_that_leaves_the_hosts_binding() {
    on_each_gl(|gl| {
        let glow = gl.glow().clone();
        // SAFETY: the context is current.
        let bound = || unsafe { glow.get_parameter_i32(glow::COPY_READ_BUFFER_BINDING) };
        // SAFETY: as above.
        unsafe { glow.bind_buffer(glow::COPY_READ_BUFFER, glow.create_buffer().ok()) };
        let before = bound();
        let numbers = Buffer::storage(gl, &[1.0, 2.0f32]).unwrap();
        let calls = recorder::record(|| numbers.write(gl, 1, &[3.0]).unwrap());
        assert_eq!([calls.count("glCopyBufferSubData"), calls.count("glBufferSubData")], [1, 0]);
        assert_eq!(bound(), before);
        assert_eq!(numbers.read(gl).unwrap(), [1.0, 3.0]);
    });
}

#[derive(Uniforms, Clone)]
struct Object {
    number: f32,
}

#[test]
fn a_batch_that_is_pushed_anew_keeps_its_old_objects_for_earlier_draws() {
    let vertex = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
    on_each_api(|gpu| {
        let source = Source::from(fragment(&format!("uniform float number;\n{SLOWLY}"), "vec4(slowly(number))"));
        let mut batch =
            Batch::from(Shader::with_source(Values::new(), source.stage(Stage::Vertex, "big.vert", vertex)));
        assert_each_round_draws_its_number(gpu, |gpu, pixel, round| {
            batch.clear();
            batch.push(Object { number: round as f32 });
            batch.draw_mesh(gpu, pixel, &DrawState::default(), &Mesh::without_attributes(3)).unwrap();
        });
    });
}
