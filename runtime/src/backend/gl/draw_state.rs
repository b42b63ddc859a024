//! A [`DrawState`] as OpenGL's state. Whatever else could change a draw is turned off.

use glow::HasContext;

use super::{device::Device, passes::rectangle, state_item::StateItem};
use crate::{
    backend::{Framebuffer, PassDescriptor, Rows, Viewport},
    error::{Error, Result},
    resource::{
        BlendFactor, BlendOperation, Blending, Cull, DrawState, Format, OutputState, StencilOperation, StencilState,
        Winding,
    },
};

impl Device {
    pub fn check_state_support(&self, state: &DrawState, outputs: usize) -> Result<()> {
        let outputs = &state.outputs[..outputs];
        let differ_in = |part: fn(&OutputState) -> _| outputs.windows(2).any(|pair| part(&pair[0]) != part(&pair[1]));
        let mut blendings = outputs.iter().filter_map(|output| output.blending);
        let has_several_blendings = blendings.next().is_some_and(|first| blendings.any(|other| other != first));

        let fault = if state.depth_clamp && !self.capabilities.pass_switches.contains(&glow::DEPTH_CLAMP) {
            "`depth_clamp` needs desktop OpenGL, or GLES with `GL_EXT_depth_clamp`"
        } else if state.zero_to_one && self.gl.extras.clip_control.is_none() {
            "`zero_to_one` needs OpenGL 4.5 or a `clip_control` extension, and a `Gl` that is not made by `from_glow`"
        } else if has_several_blendings && !self.features.indexed_blend_equations {
            "blending two outputs in different ways needs OpenGL 4.0 or GLES 3.2"
        } else if !self.capabilities.indexed_outputs && differ_in(|output| (output.blending.is_some(), output.mask)) {
            "blending or masking only some outputs needs OpenGL 3.3 or GLES 3.2"
        } else if cfg!(target_arch = "wasm32") && state.stencil.is_some_and(differ_in_numbers) {
            "stencil faces with different references or masks need OpenGL or GLES outside a browser"
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(format!("{fault}, and this is {}", self.capabilities.name)))
    }

    /// Refuses what GL would ignore or drop in silence. The pass's framebuffer is bound for drawing.
    pub fn check_framebuffer_suits(&self, pass: &PassDescriptor) -> Result<()> {
        if self.views_of(pass.area.framebuffer).is_empty() {
            self.check_host_framebuffer(pass)?;
        }
        if self.features.blends_floats {
            return Ok(());
        }
        for (index, (format, output)) in
            self.outputs_of(pass.area.framebuffer).iter().zip(&pass.state.outputs).enumerate()
        {
            let is_blended = output.blending.is_some() && pass.stored_outputs().contains(index);
            if is_blended && matches!(format, Format::R32F | Format::Rg32F | Format::Rgba32F) {
                let fault = "needs desktop OpenGL or `GL_EXT_float_blend`; use 16-bit floats";
                return Err(Error::Unsupported(format!("blending into {format:?} {fault}")));
            }
        }
        Ok(())
    }

    fn check_host_framebuffer(&self, pass: &PassDescriptor) -> Result<()> {
        let [depth, stencil] = match pass.area.framebuffer {
            Framebuffer::Window => [glow::DEPTH, glow::STENCIL],
            Framebuffer::Target(_) => [glow::DEPTH_ATTACHMENT, glow::STENCIL_ATTACHMENT],
        };
        let lacks = |attachment| {
            let parameter = glow::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE;
            // SAFETY: the context is current, and the parameter is one integer.
            unsafe {
                self.gl.get_framebuffer_attachment_parameter_i32(glow::DRAW_FRAMEBUFFER, attachment, parameter) == 0
            }
        };
        let missing = if pass.state.depth_test.is_some() && lacks(depth) {
            "depth"
        } else if pass.state.stencil.is_some() && lacks(stencil) {
            "stencil"
        } else {
            return Ok(());
        };
        Err(Error::Usage(format!("the draw state has a {missing} test, but the framebuffer has no {missing} buffer")))
    }

    /// Sets all that a draw depends on, for a framebuffer with this many outputs and a program with this many clip distances.
    pub fn set_draw_state(&mut self, pass: &PassDescriptor, outputs: usize, clip_distances: u32) {
        let state = pass.state;
        let scissor = pass.scissor();
        // Even without a scissor of the user's, a point or a line could reach out of a region.
        let has_scissor = scissor != Viewport::whole(pass.area.size);
        for &switch in &self.capabilities.pass_switches {
            let is_on = match switch {
                glow::MULTISAMPLE => true,
                glow::DEPTH_TEST => state.depth_test.is_some(),
                glow::POLYGON_OFFSET_FILL => state.depth_bias.is_some(),
                glow::DEPTH_CLAMP => state.depth_clamp,
                glow::STENCIL_TEST => state.stencil.is_some(),
                glow::CULL_FACE => state.cull != Cull::None,
                glow::SCISSOR_TEST => has_scissor,
                glow::SAMPLE_ALPHA_TO_COVERAGE => state.alpha_to_coverage,
                glow::CLIP_DISTANCE0..=glow::CLIP_DISTANCE7 => switch - glow::CLIP_DISTANCE0 < clip_distances,
                _ => false,
            };
            self.state.set(StateItem::Switch(switch, is_on));
        }
        self.state.set(StateItem::Viewport(rectangle(pass.area.viewport())));
        if has_scissor {
            self.state.set(StateItem::Scissor(rectangle(scissor)));
        }
        self.set_rasterization(state, pass.area.rows);
        self.set_depth(state);
        if let Some([front, back]) = state.stencil {
            let [front_mask, back_mask] = write_masks([front, back]);
            self.set_stencil(glow::FRONT, front, front_mask);
            self.set_stencil(glow::BACK, back, back_mask);
        }
        self.set_outputs(pass, outputs);
    }

    fn set_rasterization(&mut self, state: &DrawState, rows: Rows) {
        // Drawing upside down reverses the winding.
        let is_clockwise = (state.front_face == Winding::Clockwise) != (rows == Rows::TopFirst);
        self.state.set(StateItem::FrontFace(if is_clockwise { glow::CW } else { glow::CCW }));
        match state.cull {
            Cull::None => {}
            Cull::Back => self.state.set(StateItem::CullFace(glow::BACK)),
            Cull::Front => self.state.set(StateItem::CullFace(glow::FRONT)),
        }
        if !self.capabilities.dialect.es {
            self.state.set(StateItem::PolygonMode([glow::FILL; 2]));
        }
        if self.gl.extras.provoking_vertex.is_some() {
            self.state.set(StateItem::ProvokingVertex(glow::LAST_VERTEX_CONVENTION));
        }
    }

    fn set_depth(&mut self, state: &DrawState) {
        self.state.set(StateItem::DepthRange(state.depth_range));
        if self.gl.extras.clip_control.is_some() {
            let mode = if state.zero_to_one { glow::ZERO_TO_ONE } else { glow::NEGATIVE_ONE_TO_ONE };
            self.state.set(StateItem::ClipControl([glow::LOWER_LEFT, mode]));
        }
        if let Some(compare) = state.depth_test {
            self.state.set(StateItem::DepthFunction(compare.to_gl()));
            self.state.set(StateItem::DepthMask(state.writes_depth()));
        }
        if let Some(bias) = state.depth_bias {
            self.state.set(StateItem::PolygonOffset([bias.slope, bias.units]));
        }
    }

    fn set_stencil(&mut self, face: u32, stencil: StencilState, write_mask: u8) {
        let test = [stencil.compare.to_gl(), stencil.reference.into(), stencil.read_mask.into()];
        self.state.set(StateItem::StencilTest(face, test));
        self.state.set(StateItem::StencilActions(face, stencil.operations.map(stencil_operation)));
        self.state.set(StateItem::StencilMask(face, write_mask.into()));
    }

    fn set_outputs(&mut self, pass: &PassDescriptor, count: usize) {
        // The draw buffers leave out what the shader does not write, but those of the host's framebuffer are not ours.
        let must_mask = self.views_of(pass.area.framebuffer).is_empty() && !pass.stored_outputs().contains(0);
        for (index, output) in (0..).zip(&pass.state.outputs[..count]) {
            self.state.set(StateItem::ColorMask(index, if must_mask { [false; 4] } else { output.mask }));
            self.state.set(StateItem::Blend(index, output.blending.is_some()));
            if let Some(Blending { color, alpha }) = output.blending {
                let which = self.features.indexed_blend_equations.then_some(index);
                let factors = [color.source, color.destination, alpha.source, alpha.destination];
                self.state.set(StateItem::BlendFactors(which, factors.map(blend_factor)));
                self.state
                    .set(StateItem::BlendEquations(which, [color.operation, alpha.operation].map(blend_equation)));
            }
        }
        if pass.state.reads_blend_constant() {
            self.state.set(StateItem::BlendColor(pass.state.blend_constant));
        }
    }
}

/// The write mask of each face. One that keeps every value takes the other's, since WebGL wants the two equal.
fn write_masks([front, back]: [StencilState; 2]) -> [u8; 2] {
    let mask_of = |face: StencilState, other: StencilState| {
        if face.operations == [StencilOperation::Keep; 3] { other.written_bits() } else { face.written_bits() }
    };
    [mask_of(front, back), mask_of(back, front)]
}

/// WebGL draws nothing if the faces differ in these.
fn differ_in_numbers([front, back]: [StencilState; 2]) -> bool {
    let [front_mask, back_mask] = write_masks([front, back]);
    front.reference != back.reference || front.read_mask != back.read_mask || front_mask != back_mask
}

fn stencil_operation(operation: StencilOperation) -> u32 {
    match operation {
        StencilOperation::Keep => glow::KEEP,
        StencilOperation::Zero => glow::ZERO,
        StencilOperation::Replace => glow::REPLACE,
        StencilOperation::Increment => glow::INCR,
        StencilOperation::Decrement => glow::DECR,
        StencilOperation::Invert => glow::INVERT,
        StencilOperation::IncrementWrap => glow::INCR_WRAP,
        StencilOperation::DecrementWrap => glow::DECR_WRAP,
    }
}

fn blend_factor(factor: BlendFactor) -> u32 {
    match factor {
        BlendFactor::Zero => glow::ZERO,
        BlendFactor::One => glow::ONE,
        BlendFactor::Source => glow::SRC_COLOR,
        BlendFactor::OneMinusSource => glow::ONE_MINUS_SRC_COLOR,
        BlendFactor::Destination => glow::DST_COLOR,
        BlendFactor::OneMinusDestination => glow::ONE_MINUS_DST_COLOR,
        BlendFactor::SourceAlpha => glow::SRC_ALPHA,
        BlendFactor::OneMinusSourceAlpha => glow::ONE_MINUS_SRC_ALPHA,
        BlendFactor::DestinationAlpha => glow::DST_ALPHA,
        BlendFactor::OneMinusDestinationAlpha => glow::ONE_MINUS_DST_ALPHA,
        BlendFactor::Constant => glow::CONSTANT_COLOR,
        BlendFactor::OneMinusConstant => glow::ONE_MINUS_CONSTANT_COLOR,
    }
}

fn blend_equation(operation: BlendOperation) -> u32 {
    match operation {
        BlendOperation::Add => glow::FUNC_ADD,
        BlendOperation::Subtract => glow::FUNC_SUBTRACT,
        BlendOperation::ReverseSubtract => glow::FUNC_REVERSE_SUBTRACT,
        BlendOperation::Min => glow::MIN,
        BlendOperation::Max => glow::MAX,
    }
}
