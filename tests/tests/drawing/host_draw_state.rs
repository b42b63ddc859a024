//! Whatever draw state and vertex array a host has set, a mesh is drawn the same, and all of that state comes back.

use proptest::prelude::*;
use uniformly::{
    Attachments, Batch, BlendFactor, Blending, Buffer, Compare, Cull, DrawState, Format, Gl, Mesh, Rows, Shader,
    Source, Stage, Stencil, StencilOperation, StencilState, Target, Topology, Uniforms, Vertex, Winding,
    glam::{Vec2, Vec4, uvec2, vec2},
    glow,
};
use uniformly_tests::*;

fn switches(gl: &Gl) -> Vec<u32> {
    use glow::*;
    let mut switches = vec![BLEND, DEPTH_TEST, STENCIL_TEST, CULL_FACE, SCISSOR_TEST, POLYGON_OFFSET_FILL];
    switches.extend([SAMPLE_ALPHA_TO_COVERAGE, RASTERIZER_DISCARD, PRIMITIVE_RESTART_FIXED_INDEX]);
    if !is_es(gl) {
        switches.extend([DEPTH_CLAMP, PRIMITIVE_RESTART, PROGRAM_POINT_SIZE, LINE_SMOOTH]);
    }
    switches
}

/// Gives each item of draw state a value that `seed` chooses.
fn set_random_state(gl: &Gl, seed: u64) {
    use glow::*;
    let random = &mut fastrand::Rng::with_seed(seed);
    let switches = switches(gl);
    let gl = gl.glow();
    // SAFETY: the context is current, and the attribute's offset is into the buffer that is bound.
    unsafe {
        for switch in switches {
            if random.bool() { gl.enable(switch) } else { gl.disable(switch) }
        }
        let mut one_of = |values: &[u32]| values[random.usize(..values.len())];
        let factors = [ZERO, ONE, SRC_ALPHA, DST_COLOR, CONSTANT_COLOR];
        gl.blend_func_separate(one_of(&factors), one_of(&factors), one_of(&factors), one_of(&factors));
        gl.blend_equation_separate(one_of(&[FUNC_ADD, MIN, FUNC_SUBTRACT]), one_of(&[FUNC_ADD, MAX]));
        gl.depth_func(one_of(&[NEVER, GREATER, ALWAYS]));
        gl.cull_face(one_of(&[FRONT, BACK, FRONT_AND_BACK]));
        gl.front_face(one_of(&[CW, CCW]));
        for face in [FRONT, BACK] {
            gl.stencil_func_separate(face, one_of(&[NEVER, LESS, EQUAL]), 0, one_of(&[1, 0xf0]));
            gl.stencil_op_separate(face, one_of(&[KEEP, INCR]), one_of(&[ZERO, DECR]), one_of(&[INVERT, KEEP]));
            gl.stencil_mask_separate(face, one_of(&[0, 3]));
        }
        gl.blend_color(random.f32(), random.f32(), random.f32(), random.f32());
        gl.polygon_offset(random.f32() * 9.0, random.f32() * 1e6);
        gl.depth_range_f32(random.f32(), random.f32());
        gl.depth_mask(random.bool());
        gl.color_mask(random.bool(), random.bool(), random.bool(), random.bool());
        gl.scissor(random.i32(0..9), 0, random.i32(0..3), 1);
        gl.line_width(random.u8(1..4).into());

        gl.bind_vertex_array(gl.create_vertex_array().ok());
        for target in [ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, COPY_WRITE_BUFFER] {
            gl.bind_buffer(target, gl.create_buffer().ok());
        }
        gl.vertex_attrib_pointer_f32(0, random.i32(1..5), FLOAT, false, 32, 0);
        gl.vertex_attrib_divisor(0, random.u32(..3));
        gl.enable_vertex_attrib_array(0);
    }
}

fn snapshot(gl: &Gl) -> Vec<[f32; 4]> {
    use glow::*;
    let mut parameters = switches(gl);
    parameters.extend([BLEND_SRC_RGB, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_DST_ALPHA, BLEND_COLOR, COLOR_WRITEMASK]);
    parameters.extend([BLEND_EQUATION_RGB, BLEND_EQUATION_ALPHA, DEPTH_FUNC, DEPTH_RANGE, DEPTH_WRITEMASK, LINE_WIDTH]);
    parameters.extend([CULL_FACE_MODE, FRONT_FACE, POLYGON_OFFSET_FACTOR, POLYGON_OFFSET_UNITS, SCISSOR_BOX, VIEWPORT]);
    parameters.extend([STENCIL_FUNC, STENCIL_VALUE_MASK, STENCIL_FAIL, STENCIL_PASS_DEPTH_PASS, STENCIL_WRITEMASK]);
    parameters.extend([
        STENCIL_BACK_FUNC,
        STENCIL_BACK_VALUE_MASK,
        STENCIL_BACK_PASS_DEPTH_FAIL,
        STENCIL_BACK_WRITEMASK,
    ]);
    parameters.extend([VERTEX_ARRAY_BINDING, ARRAY_BUFFER_BINDING, ELEMENT_ARRAY_BUFFER_BINDING, CURRENT_PROGRAM]);
    parameters.extend([COPY_WRITE_BUFFER_BINDING, UNIFORM_BUFFER_BINDING, DRAW_FRAMEBUFFER_BINDING]);
    let gl = gl.glow();
    let mut state = Vec::new();
    // SAFETY: the context is current, and no parameter has more than four values.
    unsafe {
        for parameter in parameters {
            let mut values = [0.0; 4];
            gl.get_parameter_f32_slice(parameter, &mut values);
            state.push(values);
        }
        for parameter in [VERTEX_ATTRIB_ARRAY_SIZE, VERTEX_ATTRIB_ARRAY_DIVISOR, VERTEX_ATTRIB_ARRAY_BUFFER_BINDING] {
            let mut values = [0.0; 4];
            gl.get_vertex_attrib_parameter_f32_slice(0, parameter, &mut values);
            state.push(values);
        }
    }
    state
}

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec2,
}

#[derive(Vertex, Clone, Copy)]
struct Lift {
    lift: f32,
}

#[derive(Uniforms, Clone, Copy)]
struct Paint {
    color: Vec4,
}

fn paint(color: Vec4) -> Shader<Paint> {
    let vertex = "in vec2 position; in float lift; void main() { gl_Position = vec4(position + vec2(0, lift), position.x * 0.5, 1); }";
    let fragment = "uniform vec4 color; out vec4 painted; void main() { painted = color; }";
    Shader::with_source(Paint { color }, Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex))
}

/// A state that has the parts which the bits of `parts` choose.
fn draw_state(parts: u8) -> DrawState {
    let options: [fn(DrawState) -> DrawState; 8] = [
        |state| state.depth(Compare::LessOrEqual),
        |state| state.depth_bias(1.0, 4.0).depth_range(0.25, 0.75),
        |state| state.stencil(StencilState::new(Compare::NotEqual, 2).on_pass(StencilOperation::Increment)),
        |state| state.cull(Cull::Front).front_face(Winding::Clockwise),
        |state| state.blend(Blending::sum(BlendFactor::Constant, BlendFactor::One)).blend_constant(Vec4::splat(0.5)),
        |state| state.color_mask([true, false, true, true]),
        |state| state.scissor(uvec2(1, 1), uvec2(5, 6)),
        |state| state.alpha_to_coverage(true),
    ];
    (0..8).filter(|bit| parts >> bit & 1 == 1).fold(DrawState::default(), |state, bit| options[bit](state))
}

/// Makes, refills and draws meshes in each way, and calls `after_each` between the calls. It returns the colours and the depths.
fn draw_scene(gl: &mut Gl, state: &DrawState, after_each: impl Fn(&Gl)) -> uniformly::Result<[Vec<Vec4>; 2]> {
    let attachments = Attachments { colors: &[Format::Rgba8; 2], depth: Some(Format::Depth24Stencil8), samples: 1 };
    let target = Target::with(gl, uvec2(8, 8), attachments)?;
    let corners =
        [vec2(-0.9, -0.9), vec2(0.9, -0.8), vec2(-0.7, 0.4), vec2(0.8, 0.3)].map(|position| Corner { position });
    let lifts = Buffer::vertices(gl, &[0.0, 0.2, 0.45].map(|lift| Lift { lift }))?;
    let mesh = Mesh::indexed(gl, &corners[..3], &[0u16, 1, 2])?.with_instances(&lifts);
    after_each(gl);
    let mut shader = paint(Vec4::new(0.25, 0.5, 0.125, 1.0));
    shader.draw_mesh(gl, &target, state, &mesh)?;
    after_each(gl);
    mesh.refill_indexed(gl, &corners, &[0, 1, 2, u16::MAX, 2, 1, 3])?;
    after_each(gl);
    let strips = mesh.clone().with_topology(Topology::TriangleStrip);
    shader.draw_meshes(gl, &target, state, |pass| {
        pass.mesh(&strips.instances(1..3))?;
        pass.color = Vec4::ONE;
        pass.mesh(&mesh.clone().with_topology(Topology::LineStrip).instances(0..1))
    })?;
    after_each(gl);
    assert!(shader.draw_meshes(gl, &target, state, |pass| pass.mesh(&strips).and_then(|()| pass.mesh(&mesh))).is_err());
    after_each(gl);
    let mut batch = Batch::<Paint, Paint>::from(shader);
    batch.push(Paint { color: Vec4::splat(0.0625) });
    batch.draw_mesh(gl, &target, &state.blend(Blending::ADD), &strips)?;
    after_each(gl);
    Ok([target.read(gl)?, target.depth().unwrap().read(gl)?])
}

#[test]
fn any_state_of_the_hosts_changes_no_picture_and_comes_back_after_each_call() {
    on_each_gl(|gl| {
        let gl = std::cell::RefCell::new(gl);
        proptest!(seeded(16), |(seed: u64, parts: u8)| {
            let gl = &mut **gl.borrow_mut();
            let state = draw_state(parts);
            set_random_state(gl, seed);
            let before = snapshot(gl);
            let first = draw_scene(gl, &state, |gl| assert_eq!(snapshot(gl), before)).unwrap();
            prop_assert!(first[0].iter().any(|&pixel| pixel != Vec4::ZERO));
            set_random_state(gl, !seed);
            prop_assert_eq!(first, draw_scene(gl, &state, |_| ()).unwrap());
        });
    });
}

#[test]
fn a_test_of_a_buffer_that_the_hosts_framebuffer_lacks_is_an_error() {
    on_each_gl(|gl| {
        let owner = Target::new(gl, uvec2(1, 1), Format::Rgba8).unwrap();
        let raw = owner.raw(gl).unwrap().unwrap();
        // SAFETY: the framebuffer is complete, and outlives the target.
        let borrowed = unsafe { Target::from_raw(gl, raw, owner.size(), Format::Rgba8, Rows::BottomFirst) }.unwrap();
        let mut white = shader(uniformly::Values::new(), "", "vec4(1)");
        for (state, fault) in
            [(draw_state(1), "no depth buffer"), (DrawState::default().stencil(Stencil::Mark), "no stencil buffer")]
        {
            assert_says(white.draw_with(gl, &borrowed, &state).unwrap_err(), &[fault]);
        }
    });
}
