//! Each item of GL state that we change, and how to query it and set it.

use glow::*;

use super::{
    device::Functions,
    formats::{TEXTURE_BINDING_EXTERNAL_OES, TEXTURE_EXTERNAL_OES},
    images::ImageUnit,
};

/// One item of GL state, with a value. Where GL has several of an item, the leading numbers say which.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StateItem {
    /// A capability of `glEnable`, and whether it is enabled.
    Switch(u32, bool),
    /// An output, and whether it blends.
    Blend(u32, bool),
    /// An output, and which of its channels are written.
    ColorMask(u32, [bool; 4]),
    /// An output, or all of them, and the factors of the source and of the destination: for colour, and then for alpha.
    BlendFactors(Option<u32>, [u32; 4]),
    /// An output, or all of them, and the equations of colour and of alpha.
    BlendEquations(Option<u32>, [u32; 2]),
    BlendColor([f32; 4]),
    DepthFunction(u32),
    /// The factor and the units.
    PolygonOffset([f32; 2]),
    CullFace(u32),
    LineWidth(f32),
    PatchVertices(i32),
    RestartIndex(u32),
    DepthMask(bool),
    DepthRange([f32; 2]),
    FrontFace(u32),
    /// The origin and the depth mode of `glClipControl`.
    ClipControl([u32; 2]),
    ProvokingVertex(u32),
    /// The corner from which `gl_PointCoord` counts.
    PointOrigin(u32),
    /// A face, and the stencil bits that it writes.
    StencilMask(u32, u32),
    /// A face, and the comparison, the reference and the mask of its stencil test.
    StencilTest(u32, [u32; 3]),
    /// A face, and what happens when the stencil test fails, when the depth test fails, and when both pass.
    StencilActions(u32, [u32; 3]),
    /// The modes of front faces and of back faces.
    PolygonMode([u32; 2]),
    Viewport([i32; 4]),
    Scissor([i32; 4]),
    /// A parameter of `glPixelStore`, and its value.
    PixelStore(u32, i32),
    /// Whether a transform feedback is active and not paused.
    Feedback(bool),
    Program(Option<Program>),
    VertexArray(Option<VertexArray>),
    /// `GL_DRAW_FRAMEBUFFER` or `GL_READ_FRAMEBUFFER`, and what is bound there.
    Framebuffer(u32, Option<Framebuffer>),
    Renderbuffer(Option<Renderbuffer>),
    ActiveUnit(u32),
    /// A unit, a texture target, and what is bound there. Querying or setting it makes the unit active.
    Texture(u32, u32, Option<Texture>),
    /// A unit, and its sampler object. Querying it makes the unit active.
    Sampler(u32, Option<Sampler>),
    /// An image unit, and what is bound there.
    Image(u32, ImageUnit),
    /// A buffer target, and what is bound there.
    Buffer(u32, Option<Buffer>),
    /// A buffer target and an index, then the buffer, offset and size there. Setting it sets the target's `Buffer` too.
    Range(u32, u32, Option<Buffer>, i32, i32),
}

/// Identifies an item of state, whatever its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ItemKey {
    kind: std::mem::Discriminant<StateItem>,
    which: [u32; 2],
}

impl StateItem {
    #[inline]
    pub fn key(self) -> ItemKey {
        use StateItem::*;
        let which = match self {
            Texture(first, second, _) | Range(first, second, ..) => [first, second],
            Switch(which, _) | Blend(which, _) | ColorMask(which, _) | PixelStore(which, _) => [which, 0],
            Framebuffer(which, _) | Sampler(which, _) | Image(which, _) | Buffer(which, _) => [which, 0],
            StencilMask(face, _) | StencilTest(face, _) | StencilActions(face, _) => [face, 0],
            BlendFactors(output, _) | BlendEquations(output, _) => [output.unwrap_or(0), 0],
            _ => [0, 0],
        };
        ItemKey { kind: std::mem::discriminant(&self), which }
    }

    /// Whether its value is a GL object.
    #[cfg(target_arch = "wasm32")]
    pub fn is_binding(self) -> bool {
        use StateItem::*;
        matches!(self, Program(_) | VertexArray(_) | Framebuffer(..) | Renderbuffer(_))
            || matches!(self, Texture(..) | Sampler(..) | Buffer(..) | Range(..))
    }

    /// The value that GL has for the same item now.
    pub fn query(self, gl: &Functions) -> Self {
        use StateItem::*;
        // SAFETY: the context is current, and each parameter has at most as many values as the room that is passed for it.
        unsafe {
            let integers = |parameter| {
                let mut values = [0; 4];
                gl.get_parameter_i32_slice(parameter, &mut values);
                values
            };
            let word = |parameter| gl.get_parameter_i32(parameter).cast_unsigned();
            let of_output = |output, parameter| match output {
                Some(output) => gl.get_parameter_indexed_i32(parameter, output).cast_unsigned(),
                None => word(parameter),
            };
            match self {
                Switch(switch, _) => Switch(switch, gl.is_enabled(switch)),
                Blend(output, _) if !reports_any_blending(gl) => match gl.extras.is_enabled_indexed {
                    Some(is_enabled) => Blend(output, is_enabled(BLEND, output) != 0),
                    None if output == 0 => Blend(0, gl.is_enabled(BLEND)),
                    None => Blend(output, gl.get_parameter_indexed_i32(BLEND, output) != 0),
                },
                Blend(output, _) => Blend(output, gl.get_parameter_indexed_i32(BLEND, output) != 0),
                ColorMask(output, _) => match gl.extras.get_indexed_booleans {
                    Some(get) => {
                        let mut mask = [0; 4];
                        get(COLOR_WRITEMASK, output, mask.as_mut_ptr());
                        ColorMask(output, mask.map(|channel| channel != 0))
                    }
                    None => ColorMask(output, gl.get_parameter_bool_array(COLOR_WRITEMASK)),
                },
                BlendFactors(output, _) => {
                    let parameters = [BLEND_SRC_RGB, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_DST_ALPHA];
                    BlendFactors(output, parameters.map(|parameter| of_output(output, parameter)))
                }
                BlendEquations(output, _) => {
                    let parameters = [BLEND_EQUATION_RGB, BLEND_EQUATION_ALPHA];
                    BlendEquations(output, parameters.map(|parameter| of_output(output, parameter)))
                }
                BlendColor(mut color) => {
                    gl.get_parameter_f32_slice(BLEND_COLOR, &mut color);
                    BlendColor(color)
                }
                DepthFunction(_) => DepthFunction(word(DEPTH_FUNC)),
                PolygonOffset(_) => {
                    PolygonOffset([POLYGON_OFFSET_FACTOR, POLYGON_OFFSET_UNITS].map(|name| gl.get_parameter_f32(name)))
                }
                CullFace(_) => CullFace(word(CULL_FACE_MODE)),
                LineWidth(_) => LineWidth(gl.get_parameter_f32(LINE_WIDTH)),
                PatchVertices(_) => PatchVertices(gl.get_parameter_i32(PATCH_VERTICES)),
                RestartIndex(_) => RestartIndex(word(PRIMITIVE_RESTART_INDEX)),
                ClipControl(_) => ClipControl([CLIP_ORIGIN, CLIP_DEPTH_MODE].map(word)),
                ProvokingVertex(_) => ProvokingVertex(word(PROVOKING_VERTEX)),
                PointOrigin(_) => PointOrigin(word(POINT_SPRITE_COORD_ORIGIN)),
                DepthMask(_) => DepthMask(gl.get_parameter_bool(DEPTH_WRITEMASK)),
                DepthRange(mut range) => {
                    gl.get_parameter_f32_slice(DEPTH_RANGE, &mut range);
                    DepthRange(range)
                }
                FrontFace(_) => FrontFace(word(FRONT_FACE)),
                StencilMask(FRONT, _) => StencilMask(FRONT, word(STENCIL_WRITEMASK)),
                StencilMask(back, _) => StencilMask(back, word(STENCIL_BACK_WRITEMASK)),
                StencilTest(FRONT, _) => StencilTest(FRONT, [STENCIL_FUNC, STENCIL_REF, STENCIL_VALUE_MASK].map(word)),
                StencilTest(back, _) => {
                    StencilTest(back, [STENCIL_BACK_FUNC, STENCIL_BACK_REF, STENCIL_BACK_VALUE_MASK].map(word))
                }
                StencilActions(FRONT, _) => {
                    StencilActions(FRONT, [STENCIL_FAIL, STENCIL_PASS_DEPTH_FAIL, STENCIL_PASS_DEPTH_PASS].map(word))
                }
                StencilActions(back, _) => StencilActions(
                    back,
                    [STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_PASS].map(word),
                ),
                PolygonMode(_) => match integers(POLYGON_MODE).map(i32::cast_unsigned) {
                    // A core profile has one mode, and may give it once.
                    [both, 0, ..] => PolygonMode([both; 2]),
                    [front, back, ..] => PolygonMode([front, back]),
                },
                Viewport(_) => Viewport(integers(VIEWPORT)),
                Scissor(_) => Scissor(integers(SCISSOR_BOX)),
                #[cfg(target_arch = "wasm32")]
                PixelStore(parameter, _) if super::web::UNPACK_SWITCHES.contains(&parameter) => {
                    PixelStore(parameter, gl.get_parameter_bool(parameter).into())
                }
                PixelStore(parameter, _) => PixelStore(parameter, gl.get_parameter_i32(parameter)),
                Feedback(_) => Feedback(is_feedback_recording(gl)),
                Program(_) => Program(name(|| gl.get_parameter_program(CURRENT_PROGRAM))),
                VertexArray(_) => VertexArray(name(|| gl.get_parameter_vertex_array(VERTEX_ARRAY_BINDING))),
                Framebuffer(target, _) => {
                    Framebuffer(target, name(|| gl.get_parameter_framebuffer(binding_of(target))))
                }
                Renderbuffer(_) => Renderbuffer(name(|| gl.get_parameter_renderbuffer(RENDERBUFFER_BINDING))),
                // A lost context answers 0.
                ActiveUnit(_) => ActiveUnit(word(ACTIVE_TEXTURE).saturating_sub(TEXTURE0)),
                Texture(unit, target, _) => {
                    gl.active_texture(TEXTURE0 + unit);
                    Texture(unit, target, name(|| gl.get_parameter_texture(binding_of(target))))
                }
                Sampler(unit, _) => {
                    gl.active_texture(TEXTURE0 + unit);
                    Sampler(unit, name(|| gl.get_parameter_sampler(SAMPLER_BINDING)))
                }
                Image(unit, _) => Image(unit, ImageUnit::query(gl, unit)),
                Buffer(target, _) => Buffer(target, name(|| gl.get_parameter_buffer(binding_of(target)))),
                Range(target, index, ..) => {
                    let parameters = match target {
                        UNIFORM_BUFFER => [UNIFORM_BUFFER_START, UNIFORM_BUFFER_SIZE],
                        _ => [SHADER_STORAGE_BUFFER_START, SHADER_STORAGE_BUFFER_SIZE],
                    };
                    let [offset, size] = parameters.map(|parameter| gl.get_parameter_indexed_i32(parameter, index));
                    #[cfg(not(target_arch = "wasm32"))]
                    let buffer = std::num::NonZero::new(gl.get_parameter_indexed_i32(binding_of(target), index) as u32)
                        .map(NativeBuffer);
                    #[cfg(target_arch = "wasm32")]
                    let buffer = None;
                    Range(target, index, buffer, offset, size)
                }
            }
        }
    }

    /// Gives GL this value. Without `indexed_outputs`, blending and the colour mask are set for all outputs at once.
    pub fn apply(self, gl: &Functions, indexed_outputs: bool) {
        use StateItem::*;
        // SAFETY: the context is current, and no memory is passed.
        unsafe {
            let switch = |switch, on| if on { gl.enable(switch) } else { gl.disable(switch) };
            match self {
                Switch(which, on) => switch(which, on),
                Blend(output, true) if indexed_outputs => gl.enable_draw_buffer(BLEND, output),
                Blend(output, false) if indexed_outputs => gl.disable_draw_buffer(BLEND, output),
                Blend(_, on) => switch(BLEND, on),
                ColorMask(output, [r, g, b, a]) if indexed_outputs => gl.color_mask_draw_buffer(output, r, g, b, a),
                ColorMask(_, [r, g, b, a]) => gl.color_mask(r, g, b, a),
                BlendFactors(Some(output), [a, b, c, d]) => gl.blend_func_separate_draw_buffer(output, a, b, c, d),
                BlendFactors(None, [a, b, c, d]) => gl.blend_func_separate(a, b, c, d),
                // Only the functions that set both at once take an advanced equation of the host's, such as `GL_MULTIPLY`.
                BlendEquations(Some(output), [color, alpha]) if color == alpha => {
                    gl.blend_equation_draw_buffer(output, color)
                }
                BlendEquations(None, [color, alpha]) if color == alpha => gl.blend_equation(color),
                BlendEquations(Some(output), [color, alpha]) => {
                    gl.blend_equation_separate_draw_buffer(output, color, alpha)
                }
                BlendEquations(None, [color, alpha]) => gl.blend_equation_separate(color, alpha),
                BlendColor([r, g, b, a]) => gl.blend_color(r, g, b, a),
                DepthFunction(comparison) => gl.depth_func(comparison),
                PolygonOffset([factor, units]) => gl.polygon_offset(factor, units),
                CullFace(face) => gl.cull_face(face),
                LineWidth(width) => gl.line_width(width),
                PatchVertices(count) => gl.patch_parameter_i32(PATCH_VERTICES, count),
                RestartIndex(index) => {
                    if let Some(primitive_restart_index) = gl.extras.primitive_restart_index {
                        primitive_restart_index(index);
                    }
                }
                DepthMask(on) => gl.depth_mask(on),
                DepthRange([near, far]) if gl.version().is_embedded => gl.depth_range_f32(near, far),
                DepthRange([near, far]) => gl.depth_range_f64(near.into(), far.into()),
                ClipControl([origin, mode]) => {
                    if let Some(clip_control) = gl.extras.clip_control {
                        clip_control(origin, mode);
                    }
                }
                PointOrigin(corner) => {
                    if let Some(point_parameter) = gl.extras.point_parameter {
                        point_parameter(POINT_SPRITE_COORD_ORIGIN, corner as i32);
                    }
                }
                ProvokingVertex(convention) => {
                    if let Some(provoking_vertex) = gl.extras.provoking_vertex {
                        provoking_vertex(convention);
                    }
                }
                FrontFace(winding) => gl.front_face(winding),
                StencilMask(face, mask) => gl.stencil_mask_separate(face, mask),
                StencilTest(face, [comparison, reference, mask]) => {
                    gl.stencil_func_separate(face, comparison, reference.cast_signed(), mask)
                }
                StencilActions(face, [fail, depth_fail, pass]) => gl.stencil_op_separate(face, fail, depth_fail, pass),
                PolygonMode([front, back]) => {
                    gl.polygon_mode(FRONT_AND_BACK, front);
                    if back != front {
                        gl.polygon_mode(BACK, back);
                    }
                }
                Viewport([x, y, width, height]) => gl.viewport(x, y, width, height),
                Scissor([x, y, width, height]) => gl.scissor(x, y, width, height),
                PixelStore(parameter, value) => gl.pixel_store_i32(parameter, value),
                Feedback(true) => gl.resume_transform_feedback(),
                Feedback(false) => gl.pause_transform_feedback(),
                Program(program) => gl.use_program(program),
                VertexArray(array) => gl.bind_vertex_array(array),
                Framebuffer(target, framebuffer) => gl.bind_framebuffer(target, framebuffer),
                Renderbuffer(renderbuffer) => gl.bind_renderbuffer(RENDERBUFFER, renderbuffer),
                ActiveUnit(unit) => gl.active_texture(TEXTURE0 + unit),
                Texture(unit, target, texture) => {
                    gl.active_texture(TEXTURE0 + unit);
                    gl.bind_texture(target, texture);
                }
                Sampler(unit, sampler) => gl.bind_sampler(unit, sampler),
                Image(unit, image) => image.apply(gl, unit),
                Buffer(target, buffer) => gl.bind_buffer(target, buffer),
                Range(target, index, buffer, _, 0) | Range(target, index, buffer @ None, ..) => {
                    gl.bind_buffer_base(target, index, buffer)
                }
                Range(target, index, buffer, offset, size) => gl.bind_buffer_range(target, index, buffer, offset, size),
            }
        }
    }
}

/// Queries a binding. On the web glow cannot do that, so there the answer is always `None`, and `web` takes over.
fn name<T>(query: impl FnOnce() -> Option<T>) -> Option<T> {
    if cfg!(target_arch = "wasm32") { None } else { query() }
}

/// The parameter that tells what is bound to `target`.
pub(super) fn binding_of(target: u32) -> u32 {
    match target {
        DRAW_FRAMEBUFFER => DRAW_FRAMEBUFFER_BINDING,
        READ_FRAMEBUFFER => READ_FRAMEBUFFER_BINDING,
        TEXTURE_2D => TEXTURE_BINDING_2D,
        TEXTURE_3D => TEXTURE_BINDING_3D,
        TEXTURE_CUBE_MAP => TEXTURE_BINDING_CUBE_MAP,
        TEXTURE_2D_ARRAY => TEXTURE_BINDING_2D_ARRAY,
        TEXTURE_CUBE_MAP_ARRAY => TEXTURE_BINDING_CUBE_MAP_ARRAY,
        TEXTURE_2D_MULTISAMPLE => TEXTURE_BINDING_2D_MULTISAMPLE,
        TEXTURE_BUFFER => TEXTURE_BINDING_BUFFER,
        TEXTURE_EXTERNAL_OES => TEXTURE_BINDING_EXTERNAL_OES,
        PIXEL_PACK_BUFFER => PIXEL_PACK_BUFFER_BINDING,
        PIXEL_UNPACK_BUFFER => PIXEL_UNPACK_BUFFER_BINDING,
        ARRAY_BUFFER => ARRAY_BUFFER_BINDING,
        DRAW_INDIRECT_BUFFER => DRAW_INDIRECT_BUFFER_BINDING,
        DISPATCH_INDIRECT_BUFFER => DISPATCH_INDIRECT_BUFFER_BINDING,
        COPY_READ_BUFFER => COPY_READ_BUFFER_BINDING,
        COPY_WRITE_BUFFER => COPY_WRITE_BUFFER_BINDING,
        QUERY_BUFFER => QUERY_BUFFER_BINDING,
        UNIFORM_BUFFER => UNIFORM_BUFFER_BINDING,
        SHADER_STORAGE_BUFFER => SHADER_STORAGE_BUFFER_BINDING,
        _ => unreachable!("nothing is bound to {target:#x}"),
    }
}

/// Whether a transform feedback is active and not paused.
#[inline]
pub(super) fn is_feedback_recording(gl: &Context) -> bool {
    // SAFETY: the context is current.
    unsafe { gl.get_parameter_bool(TRANSFORM_FEEDBACK_ACTIVE) && !gl.get_parameter_bool(TRANSFORM_FEEDBACK_PAUSED) }
}

/// Whether `glIsEnabled(GL_BLEND)` is true if any output blends, as on NVIDIA. The specification means the first output.
/// That driver's `glGetIntegeri_v` tells them apart, on GLES too.
pub(super) fn reports_any_blending(gl: &Functions) -> bool {
    let version = gl.version();
    version.vendor_info.starts_with("NVIDIA") && (version.major, version.minor) >= (3, 2)
}
