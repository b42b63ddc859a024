//! A program's pipelines: one for each kind of target and each state that it is drawn with.

use ash::vk::{self, BlendFactor as Factor};

use super::{
    Blend, MeshState, StencilTest, capabilities::need, compile::ZERO_TO_ONE, device::Device, error::Doing,
    link::stage_flag, passes::Aim, program::Program, textures::Texture,
};
use crate::{
    error::{Error, Result},
    resource::{Format, Sampled},
    source::Stage,
};

/// The render pass, the index of the state, the outputs that are written, and whether the picture is mirrored.
pub(super) type PipelineKey = Option<(vk::RenderPass, usize, u32, bool)>;

impl Device {
    /// The index of a state, which is the same for equal ones.
    pub fn intern(&mut self, state: &MeshState) -> usize {
        self.states.iter().position(|known| known == state).unwrap_or_else(|| {
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }

    /// The pipeline for drawing at a target, or without one for a dispatch.
    pub fn pipeline(&mut self, program: usize, aim: Option<(usize, Aim)>) -> Result<vk::Pipeline> {
        let key =
            aim.map(|(id, aim)| (self.targets[id].render_pass, aim.state, aim.written, aim.canvas.flip.is_some()));
        if let Some(&(_, pipeline)) = self.programs[program].pipelines.iter().find(|(known, _)| *known == key) {
            return Ok(pipeline);
        }
        let pipeline = match aim {
            Some((target, aim)) => self.graphics_pipeline(&self.programs[program], target, aim),
            None => self.with_stages(&self.programs[program], 0, false, |stages| {
                let info =
                    vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(self.programs[program].layout);
                // SAFETY: the layout was made from the module.
                unsafe { self.timeline.device().create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
            }),
        }?;
        self.programs[program].pipelines.push((key, pipeline));
        Ok(pipeline)
    }

    fn graphics_pipeline(&self, program: &Program, target: usize, aim: Aim) -> Result<vk::Pipeline> {
        let (state, target) = (&self.states[aim.state], &self.targets[target]);
        let (bindings, attributes) = vertex_input(program, state)?;
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(state.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);

        // Vulkan takes the first row for the top one. Where it is the bottom one, every winding is the reverse.
        let is_clockwise = (state.front_face == vk::FrontFace::CLOCKWISE) == aim.canvas.flip.is_some();
        let [slope, units] = state.depth_bias.unwrap_or_default();
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(state.cull)
            .front_face(if is_clockwise { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE })
            .depth_bias_enable(state.depth_bias.is_some())
            .depth_bias_slope_factor(slope)
            .depth_bias_constant_factor(units)
            .line_width(1.0);
        let samples = self.textures[target.attachments[0]].image.shape.samples;
        let multisample = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(samples);
        let stencil = state.stencil.map(stencil_state).unwrap_or_default();
        let depth_stencil = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(state.depth_test.is_some())
            .depth_write_enable(state.depth_test.is_some() && state.depth_write)
            .depth_compare_op(state.depth_test.unwrap_or_default())
            .stencil_test_enable(state.stencil.is_some())
            .front(stencil)
            .back(stencil);

        let colors =
            target.attachments.iter().map(|&id| &self.textures[id]).filter(|it| !it.image.shape.format.is_depth());
        let is_written = |location: u32| {
            aim.written >> location & 1 == 1
                && program.outputs.iter().any(|it| it.is_used && it.locations.contains(&location))
        };
        for (location, output) in (0..).zip(colors.clone()) {
            let format = output.image.shape.format;
            // OpenGL does not blend integers either.
            let must_blend = state.blend.is_some() && is_written(location) && format.sampled() == Sampled::Float;
            if must_blend && !output.can.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND) {
                let device = &self.capabilities.name;
                return Err(Error::Driver(format!("{device} cannot blend into {format:?}; use 16-bit floats")));
            }
        }
        let blends: Vec<_> =
            (0..).zip(colors).map(|(location, it)| blend_state(it, is_written(location), state.blend)).collect();
        let what_may_differ = |it: &vk::PipelineColorBlendAttachmentState| {
            (it.color_write_mask, it.blend_enable, it.src_color_blend_factor, it.dst_color_blend_factor)
        };
        if blends.windows(2).any(|two| what_may_differ(&two[0]) != what_may_differ(&two[1])) {
            need(self.capabilities.raw.features.independent_blend, "independentBlend").map_err(Error::Driver)?;
        }
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        self.with_stages(program, blends.len() as u32, state.zero_to_one, |stages| {
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(stages)
                .vertex_input_state(&vertex_input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&rasterization)
                .multisample_state(&multisample)
                .depth_stencil_state(&depth_stencil)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(program.layout)
                .render_pass(target.render_pass);
            // SAFETY: the layout was made from the modules, and the state is ours or was vouched for by the host.
            unsafe { self.timeline.device().create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
        })
    }

    /// Lends `create` the program's stages, without the outputs that a target with `outputs` lacks.
    fn with_stages(
        &self,
        program: &Program,
        outputs: u32,
        zero_to_one: bool,
        create: impl FnOnce(
            &[vk::PipelineShaderStageCreateInfo],
        ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        let (device, switch) = (self.timeline.device(), u32::from(zero_to_one).to_ne_bytes());
        let entry = [vk::SpecializationMapEntry { constant_id: ZERO_TO_ONE, offset: 0, size: switch.len() }];
        let specialization = vk::SpecializationInfo::default().map_entries(&entry).data(&switch);
        let mut stages = Vec::new();
        let compiled = program.modules.iter().try_for_each(|(stage, module)| {
            let mut module = module.clone();
            if *stage == Stage::Fragment {
                module.disconnect(
                    program.outputs.iter().filter(|it| it.locations.start >= outputs).map(|it| it.id).collect(),
                );
            }
            // SAFETY: it is glslang's, with edits that keep it valid, and its capabilities were checked.
            let module = unsafe {
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&module.words()), None)
            }?;
            let info =
                vk::PipelineShaderStageCreateInfo::default().stage(stage_flag(*stage)).module(module).name(c"main");
            stages.push(if *stage == Stage::Vertex { info.specialization_info(&specialization) } else { info });
            Ok(())
        });
        let pipeline = compiled.and_then(|()| create(&stages).map(|made| made[0]).map_err(|(_, result)| result));
        // SAFETY: a pipeline does not need its modules.
        stages.iter().for_each(|stage| unsafe { device.destroy_shader_module(stage.module, None) });
        pipeline.doing("make a pipeline")
    }
}

/// The buffers, and those of their attributes that the program reads.
fn vertex_input(
    program: &Program,
    state: &MeshState,
) -> Result<(Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>)> {
    let mut attributes = Vec::new();
    for attribute in &program.attributes {
        for location in attribute.locations.clone() {
            let found = (0..).zip(&state.buffers).find_map(|(binding, buffer)| {
                let &(_, format, offset) = buffer.attributes.iter().find(|(own, ..)| *own == location)?;
                Some(vk::VertexInputAttributeDescription { location, binding, format, offset })
            });
            attributes.push(found.ok_or_else(|| {
                let name = &attribute.name;
                Error::Usage(format!("the mesh state has no attribute at location {location}, where `{name}` is read"))
            })?);
        }
    }
    let bindings = (0..).zip(&state.buffers).map(|(binding, buffer)| {
        let input_rate = if buffer.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        vk::VertexInputBindingDescription { binding, stride: buffer.stride, input_rate }
    });
    Ok((bindings.collect(), attributes))
}

fn stencil_state(StencilTest { compare, reference, actions }: StencilTest) -> vk::StencilOpState {
    let [fail_op, depth_fail_op, pass_op] = actions;
    // With no bit to write, a driver can test before the shader runs, even one that discards.
    let write_mask = if actions == [vk::StencilOp::KEEP; 3] { 0 } else { 0xff };
    let (compare_op, compare_mask, reference) = (compare, 0xff, reference.into());
    vk::StencilOpState { fail_op, pass_op, depth_fail_op, compare_op, compare_mask, write_mask, reference }
}

fn blend_state(output: &Texture, is_written: bool, blend: Option<Blend>) -> vk::PipelineColorBlendAttachmentState {
    let mask = if is_written { vk::ColorComponentFlags::RGBA } else { vk::ColorComponentFlags::empty() };
    let plain = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let blend = blend.filter(|_| output.can.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND));
    // `Rgb8` is stored with an alpha, which must count as 1.
    let factor = |factor| match (output.image.shape.format, factor) {
        (Format::Rgb8, Factor::DST_ALPHA) => Factor::ONE,
        (Format::Rgb8, Factor::ONE_MINUS_DST_ALPHA | Factor::SRC_ALPHA_SATURATE) => Factor::ZERO,
        _ => factor,
    };
    blend.map_or(plain, |Blend { color, alpha }| {
        let colored = plain
            .src_color_blend_factor(factor(color.0))
            .dst_color_blend_factor(factor(color.1))
            .color_blend_op(color.2);
        colored
            .src_alpha_blend_factor(alpha.0)
            .dst_alpha_blend_factor(alpha.1)
            .alpha_blend_op(alpha.2)
            .blend_enable(true)
    })
}
