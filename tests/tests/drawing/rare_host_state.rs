//! GL state that hosts rarely set does not affect a pass and is restored after it, or else the call is refused.

use uniformly::{
    Attachments, Blending, DrawState, Format, Gl, Mesh, Shader, Source, Stage, Target, Texture, Topology, Values,
    glam::{UVec2, Vec4, uvec2, vec4},
    glow::{self, HasContext},
};
use uniformly_tests::{recorder::gl_function, *};

type TakesOneEnum = unsafe extern "C" fn(u32);
type TakesTwoEnums = unsafe extern "C" fn(u32, u32);

/// Four by four white texels of `Bc1`.
const WHITE_BLOCK: [u8; 8] = [255, 255, 0, 0, 0, 0, 0, 0];

#[test]
fn the_hosts_front_face_and_depth_range_do_not_affect_a_pass() {
    on_each_gl(|gl| {
        let glow = gl.glow().clone();
        let mut range = [0.0; 2];
        let mut probe = shader(Values::new(), "", "vec4(gl_FrontFacing, gl_FragCoord.z, 0, 0)");
        // SAFETY: the context is current, and the range has two values.
        unsafe {
            glow.front_face(glow::CW);
            glow.depth_range(0.0, 0.5);
            assert_eq!(pixel(gl, &mut probe), vec4(1.0, 0.5, 0.0, 0.0));
            glow.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range);
            assert_eq!((glow.get_parameter_i32(glow::FRONT_FACE) as u32, range), (glow::CW, [0.0, 0.5]));
        }
    });
}

#[test]
fn the_hosts_provoking_vertex_and_clip_depth_mode_do_not_affect_a_pass() {
    let vertex = "flat out int last; out vec2 uv; void main() { last = gl_VertexID; uv = vec2(0);
        gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, -0.5, 1); }";
    let source = Source::from(fragment("flat in int last;", "vec4(last, gl_FragCoord.z, 0, 0)"));
    on(Gl::headless, |gl| {
        let mut probe = Shader::with_source(Values::new(), source.stage(Stage::Vertex, "a.vert", vertex));
        let host_values = [glow::FIRST_VERTEX_CONVENTION, glow::ZERO_TO_ONE];
        // SAFETY: the context is current, and these are the signatures.
        unsafe {
            gl_function::<TakesOneEnum>(c"glProvokingVertex")(host_values[0]);
            gl_function::<TakesTwoEnums>(c"glClipControl")(glow::LOWER_LEFT, host_values[1]);
            assert_eq!(pixel(gl, &mut probe), vec4(2.0, 0.25, 0.0, 0.0));
            let kept = [glow::PROVOKING_VERTEX, glow::CLIP_DEPTH_MODE].map(|name| gl.glow().get_parameter_i32(name));
            assert_eq!(kept.map(i32::cast_unsigned), host_values);
        }
    });
}

#[test]
fn the_hosts_point_origin_does_not_affect_a_mesh() {
    let vertex = "void main() { gl_PointSize = 2.0; gl_Position = vec4(0, 0, 0, 1); }";
    let source = Source::from("out vec4 color; void main() { color = gl_PointCoord.yyyy; }");
    on(Gl::headless, |gl| {
        let mut point = Shader::with_source(Values::new(), source.stage(Stage::Vertex, "a.vert", vertex));
        let mesh = Mesh::without_attributes(1).with_topology(Topology::Points);
        let target = Target::new(gl, UVec2::splat(2), Format::Rgba32F).unwrap();
        // SAFETY: the context is current, and this is the signature.
        unsafe {
            gl_function::<TakesTwoEnums>(c"glPointParameteri")(glow::POINT_SPRITE_COORD_ORIGIN, glow::LOWER_LEFT)
        };
        point.draw_mesh(gl, &target, &DrawState::default(), &mesh).unwrap();
        assert_eq!(target.read(gl).unwrap(), [0.75, 0.75, 0.25, 0.25].map(Vec4::splat));
        // SAFETY: the context is current.
        assert_eq!(unsafe { gl.glow().get_parameter_i32(glow::POINT_SPRITE_COORD_ORIGIN) } as u32, glow::LOWER_LEFT);
    });
}

#[test]
fn the_mask_and_the_blending_of_a_later_output_are_put_back() {
    let glsl = "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; void main() { a = b = vec4(1); }";
    on_each_gl(|gl| {
        let version = gl.glow().version();
        if version.is_embedded && (version.major, version.minor) < (3, 2) {
            // Before GLES 3.2, all outputs share one colour mask.
            return;
        }
        let attachments = Attachments { colors: &[Format::Rgba8; 2], ..Attachments::default() };
        let target = Target::with(gl, UVec2::ONE, attachments).unwrap();
        let mut white = Shader::with_source(Values::new(), glsl);
        // SAFETY: the context is current.
        unsafe {
            gl.glow().color_mask_draw_buffer(1, true, false, false, false);
            gl.glow().blend_func(glow::ZERO, glow::ZERO);
            gl.glow().enable_draw_buffer(glow::BLEND, 1);
        }
        white.draw(gl, &target).unwrap();
        assert_eq!(target.output(1).unwrap().read(gl).unwrap(), [Vec4::ONE]);
        bind_for_host_draws(gl, &target);
        white.bound(gl, |pass| pass.draw(triangle)).unwrap();
        assert_eq!(target.output(1).unwrap().read(gl).unwrap(), [vec4(0.0, 1.0, 1.0, 1.0)]);
    });
}

#[test]
fn reading_floats_is_an_error_while_the_host_clamps_read_colours() {
    on(Gl::headless, |gl| {
        let floats = Texture::new(gl, UVec2::ONE, Format::R32F, &8f32.to_ne_bytes()).unwrap();
        let bytes = Texture::new(gl, UVec2::ONE, Format::R8, &[255]).unwrap();
        // SAFETY: the context is current, and this is the signature.
        let clamp = |mode| unsafe { gl_function::<TakesTwoEnums>(c"glClampColor")(glow::CLAMP_READ_COLOR, mode) };
        clamp(glow::TRUE.into());
        assert_says(floats.read(gl).unwrap_err(), &["glClampColor", "GL_FIXED_ONLY"]);
        assert_eq!(bytes.read(gl).unwrap()[0].x, 1.0);
        clamp(glow::FIXED_ONLY);
        assert_eq!(floats.read(gl).unwrap()[0].x, 8.0);
    });
}

#[test]
fn an_advanced_blend_equation_is_put_back() {
    const MULTIPLY: u32 = 0x9294;
    on_each_gl(|gl| {
        let target = Target::new(gl, UVec2::ONE, Format::Rgba8).unwrap();
        let adding = DrawState::default().blend(Blending::ADD);
        // SAFETY: the context is current.
        unsafe { gl.glow().blend_equation(MULTIPLY) };
        shader(Values::new(), "", "vec4(1)").draw_with(gl, &target, &adding).unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::ONE]);
        // SAFETY: the context is current.
        assert_eq!(unsafe { gl.glow().get_parameter_i32(glow::BLEND_EQUATION_RGB) } as u32, MULTIPLY);
    });
}

#[test]
fn the_hosts_size_of_compressed_blocks_does_not_affect_a_write() {
    use glow::{UNPACK_COMPRESSED_BLOCK_HEIGHT, UNPACK_COMPRESSED_BLOCK_SIZE};
    on(Gl::headless, |gl| {
        // SAFETY: the context is current.
        unsafe {
            gl.glow().pixel_store_i32(UNPACK_COMPRESSED_BLOCK_HEIGHT, 8);
            gl.glow().pixel_store_i32(UNPACK_COMPRESSED_BLOCK_SIZE, 16);
        }
        let white = Texture::new(gl, uvec2(4, 8), Format::Bc1, &WHITE_BLOCK.repeat(2)).unwrap();
        assert_eq!(white.read(gl).unwrap(), [Vec4::ONE; 32]);
        // SAFETY: the context is current.
        assert_eq!(unsafe { gl.glow().get_parameter_i32(UNPACK_COMPRESSED_BLOCK_SIZE) }, 16);
    });
}

#[test]
fn the_hosts_clip_origin_affects_no_pass_or_read_and_is_put_back() {
    on(Gl::headless, |gl| {
        let host_values = [glow::UPPER_LEFT, glow::ZERO_TO_ONE];
        // SAFETY: the context is current, and this is the signature.
        unsafe { gl_function::<TakesTwoEnums>(c"glClipControl")(host_values[0], host_values[1]) };
        // SAFETY: the context is current.
        let clip_control = |gl: &Gl| unsafe {
            [glow::CLIP_ORIGIN, glow::CLIP_DEPTH_MODE].map(|name| gl.glow().get_parameter_i32(name).cast_unsigned())
        };
        // Reading a compressed texture takes a draw.
        let white = Texture::new(gl, uvec2(4, 4), Format::Bc1, &WHITE_BLOCK).unwrap();
        assert_eq!(white.read(gl).unwrap(), [Vec4::ONE; 16]);
        assert_eq!(clip_control(gl), host_values);
        let mut ramp = shader(Values::new(), "", "uv.yyyy");
        assert_eq!(try_pixels(gl, &mut ramp, uvec2(1, 2)).unwrap(), [0.25, 0.75].map(Vec4::splat));
        assert_eq!(clip_control(gl), host_values);
    });
}
