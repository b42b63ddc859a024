//! A draw's state, split into what a pipeline holds and what a command sets.
//!
//! Numbers that may change from frame to frame are set by commands, so that no animation makes ever more pipelines.
//! Our own [`DrawState`] and the host's [`MeshState`] both end up here.

use ash::vk;
use glam::UVec2;

use super::{Blend, MeshState, passes::rectangle, timeline::Timeline};
use crate::{
    backend::{MAX_OUTPUTS, Viewport},
    resource::{
        BlendEquation, BlendFactor, BlendOperation, Cull, DepthBias, DrawState, OutputState, StencilOperation,
        StencilState, Winding,
    },
};

/// The part that a pipeline holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FixedState {
    pub cull: vk::CullModeFlags,
    /// The winding of a front face in the picture.
    pub front_face: vk::FrontFace,
    pub depth_test: Option<vk::CompareOp>,
    pub depth_write: bool,
    pub depth_clamp: bool,
    pub has_depth_bias: bool,
    pub zero_to_one: bool,
    /// The tests of front faces and of back faces.
    pub stencil: Option<[StencilFace; 2]>,
    pub outputs: [Output; MAX_OUTPUTS],
    pub has_blend_constant: bool,
    pub alpha_to_coverage: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct StencilFace {
    pub compare: vk::CompareOp,
    /// What happens if this test fails, if the depth test does, and if both pass.
    pub operations: [vk::StencilOp; 3],
    pub read_mask: u8,
    pub write_mask: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Output {
    pub blend: Option<Blend>,
    pub mask: vk::ColorComponentFlags,
}

/// The part that commands set. A member is `None` where the pipeline does not take it from a command.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DynamicState {
    pub viewport: Viewport,
    pub scissor: Viewport,
    depth_range: [f32; 2],
    depth_bias: Option<DepthBias>,
    stencil_references: Option<[u8; 2]>,
    blend_constant: Option<[f32; 4]>,
}

impl Default for FixedState {
    fn default() -> Self {
        Self::of_draw(&DrawState::new())
    }
}

impl FixedState {
    pub fn of_draw(state: &DrawState) -> Self {
        Self {
            cull: match state.cull {
                Cull::None => vk::CullModeFlags::NONE,
                Cull::Back => vk::CullModeFlags::BACK,
                Cull::Front => vk::CullModeFlags::FRONT,
            },
            front_face: match state.front_face {
                Winding::CounterClockwise => vk::FrontFace::COUNTER_CLOCKWISE,
                Winding::Clockwise => vk::FrontFace::CLOCKWISE,
            },
            depth_test: state.depth_test.map(|compare| compare.to_vulkan()),
            depth_write: state.writes_depth(),
            depth_clamp: state.depth_clamp,
            has_depth_bias: state.depth_bias.is_some(),
            zero_to_one: state.zero_to_one,
            stencil: state.stencil.map(|faces| faces.map(stencil_face)),
            outputs: state.outputs.map(output),
            has_blend_constant: state.reads_blend_constant(),
            alpha_to_coverage: state.alpha_to_coverage,
        }
    }

    pub fn of_host(state: &MeshState) -> Self {
        let stencil = state.stencil.map(|test| StencilFace {
            compare: test.compare,
            operations: test.actions,
            read_mask: 0xff,
            // With no bit to write, a driver can test before the shader runs, even one that discards.
            write_mask: if test.actions == [vk::StencilOp::KEEP; 3] { 0 } else { 0xff },
        });
        Self {
            cull: state.cull,
            front_face: state.front_face,
            depth_test: state.depth_test,
            depth_write: state.depth_test.is_some() && state.depth_write,
            has_depth_bias: state.depth_bias.is_some(),
            zero_to_one: state.zero_to_one,
            stencil: stencil.map(|face| [face; 2]),
            outputs: [Output { blend: state.blend, mask: vk::ColorComponentFlags::RGBA }; MAX_OUTPUTS],
            ..Self::default()
        }
    }

    /// What a pipeline of this state takes from commands.
    pub fn dynamic_states(&self) -> Vec<vk::DynamicState> {
        let mut states = vec![vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        states.extend(self.has_depth_bias.then_some(vk::DynamicState::DEPTH_BIAS));
        states.extend(self.stencil.map(|_| vk::DynamicState::STENCIL_REFERENCE));
        states.extend(self.has_blend_constant.then_some(vk::DynamicState::BLEND_CONSTANTS));
        states
    }
}

impl Default for DynamicState {
    fn default() -> Self {
        let nothing = Viewport::whole(UVec2::ZERO);
        Self::of_draw(&DrawState::new(), nothing, nothing)
    }
}

impl DynamicState {
    pub fn of_draw(state: &DrawState, viewport: Viewport, scissor: Viewport) -> Self {
        Self {
            viewport,
            scissor,
            depth_range: state.depth_range,
            depth_bias: state.depth_bias,
            stencil_references: state.stencil.map(|faces| faces.map(|face| face.reference)),
            blend_constant: state.reads_blend_constant().then_some(state.blend_constant),
        }
    }

    /// Its rectangles are empty, since the host gives those with its target.
    pub fn of_host(state: &MeshState) -> Self {
        Self {
            depth_bias: state.depth_bias.map(|[slope, units]| DepthBias { slope, units }),
            stencil_references: state.stencil.map(|test| [test.reference; 2]),
            ..Self::default()
        }
    }

    /// The same state, with these rectangles.
    pub fn within(self, viewport: Viewport, scissor: Viewport) -> Self {
        Self { viewport, scissor, ..self }
    }

    /// Records the commands, unless the command buffer has this state already. Both rectangles must lie in the target.
    pub fn record(self, timeline: &mut Timeline) {
        if timeline.bound.dynamic == Some(self) {
            return;
        }
        timeline.bound.dynamic = Some(self);
        let device = timeline.device();
        let commands = timeline.current_commands();
        // Vulkan allows an empty scissor, but no empty viewport.
        let [width, height] = self.viewport.size.max(UVec2::ONE).as_vec2().to_array();
        let [x, y] = self.viewport.origin.as_vec2().to_array();
        let [min_depth, max_depth] = self.depth_range;
        // SAFETY: the buffer is recording, both rectangles lie in the target, and both depths lie from 0 to 1.
        unsafe {
            device.cmd_set_viewport(commands, 0, &[vk::Viewport { x, y, width, height, min_depth, max_depth }]);
            device.cmd_set_scissor(commands, 0, &[rectangle(self.scissor)]);
            if let Some(DepthBias { slope, units }) = self.depth_bias {
                device.cmd_set_depth_bias(commands, units, 0.0, slope);
            }
            if let Some([front, back]) = self.stencil_references {
                device.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::FRONT, front.into());
                device.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::BACK, back.into());
            }
            if let Some(constant) = &self.blend_constant {
                device.cmd_set_blend_constants(commands, constant);
            }
        }
    }
}

fn stencil_face(face: StencilState) -> StencilFace {
    let operations = face.operations.map(|operation| match operation {
        StencilOperation::Keep => vk::StencilOp::KEEP,
        StencilOperation::Zero => vk::StencilOp::ZERO,
        StencilOperation::Replace => vk::StencilOp::REPLACE,
        StencilOperation::Increment => vk::StencilOp::INCREMENT_AND_CLAMP,
        StencilOperation::Decrement => vk::StencilOp::DECREMENT_AND_CLAMP,
        StencilOperation::Invert => vk::StencilOp::INVERT,
        StencilOperation::IncrementWrap => vk::StencilOp::INCREMENT_AND_WRAP,
        StencilOperation::DecrementWrap => vk::StencilOp::DECREMENT_AND_WRAP,
    });
    StencilFace {
        compare: face.compare.to_vulkan(),
        operations,
        read_mask: face.read_mask,
        write_mask: face.written_bits(),
    }
}

fn output(OutputState { blending, mask }: OutputState) -> Output {
    let blend = blending.map(|blending| Blend { color: equation(blending.color), alpha: equation(blending.alpha) });
    // Red is the lowest bit, and alpha the highest.
    let bits = (0..).zip(mask).map(|(channel, is_written)| u32::from(is_written) << channel).sum();
    Output { blend, mask: vk::ColorComponentFlags::from_raw(bits) }
}

fn equation(equation: BlendEquation) -> (vk::BlendFactor, vk::BlendFactor, vk::BlendOp) {
    let operation = match equation.operation {
        BlendOperation::Add => vk::BlendOp::ADD,
        BlendOperation::Subtract => vk::BlendOp::SUBTRACT,
        BlendOperation::ReverseSubtract => vk::BlendOp::REVERSE_SUBTRACT,
        BlendOperation::Min => vk::BlendOp::MIN,
        BlendOperation::Max => vk::BlendOp::MAX,
    };
    (factor(equation.source), factor(equation.destination), operation)
}

fn factor(factor: BlendFactor) -> vk::BlendFactor {
    match factor {
        BlendFactor::Zero => vk::BlendFactor::ZERO,
        BlendFactor::One => vk::BlendFactor::ONE,
        BlendFactor::Source => vk::BlendFactor::SRC_COLOR,
        BlendFactor::OneMinusSource => vk::BlendFactor::ONE_MINUS_SRC_COLOR,
        BlendFactor::Destination => vk::BlendFactor::DST_COLOR,
        BlendFactor::OneMinusDestination => vk::BlendFactor::ONE_MINUS_DST_COLOR,
        BlendFactor::SourceAlpha => vk::BlendFactor::SRC_ALPHA,
        BlendFactor::OneMinusSourceAlpha => vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
        BlendFactor::DestinationAlpha => vk::BlendFactor::DST_ALPHA,
        BlendFactor::OneMinusDestinationAlpha => vk::BlendFactor::ONE_MINUS_DST_ALPHA,
        BlendFactor::Constant => vk::BlendFactor::CONSTANT_COLOR,
        BlendFactor::OneMinusConstant => vk::BlendFactor::ONE_MINUS_CONSTANT_COLOR,
    }
}
