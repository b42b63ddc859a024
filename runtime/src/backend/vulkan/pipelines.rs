//! A program's pipelines: one for each kind of target and each state that it is drawn with.

use ash::vk::{self, BlendFactor};

use super::{
    Blend,
    capabilities::need,
    compile::ZERO_TO_ONE,
    device::Device,
    draw_state::{FixedState, Output, StencilFace},
    error::Doing,
    link::stage_flag,
    meshes::VertexInput,
    passes::DrawSetup,
    program::Program,
    textures::Texture,
};
use crate::{
    backend::{OutputMask, Rows, VertexLayoutId},
    error::{Error, Result},
    resource::{Format, ProgramId, Sampled},
    source::Stage,
};

/// All that tells one pipeline of a program from another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PipelineKey {
    Graphics { render_pass: vk::RenderPass, fixed: usize, input: VertexLayoutId, outputs: OutputMask, rows: Rows },
    Compute,
}

/// What `vkCreate*Pipelines` returns.
type CreatedPipelines = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Device {
    /// The pipeline for a draw, or without a `setup` for a dispatch. It is made if this is its first use.
    pub fn pipeline(&mut self, id: ProgramId, setup: Option<DrawSetup>) -> Result<vk::Pipeline> {
        let key = match setup {
            Some(DrawSetup { target, fixed, input, outputs, rows, .. }) => {
                PipelineKey::Graphics { render_pass: self.targets[target].render_pass(), fixed, input, outputs, rows }
            }
            None => PipelineKey::Compute,
        };
        let program = &self.programs[id];
        if let Some(&(_, pipeline)) = program.pipelines.iter().find(|(known, _)| *known == key) {
            return Ok(pipeline);
        }
        let pipeline = match setup {
            Some(setup) => self.create_graphics_pipeline(program, setup)?,
            None => self.create_compute_pipeline(program)?,
        };
        self.timeline.labels.name_object(pipeline, &program.label);
        self.programs[id].pipelines.push((key, pipeline));
        Ok(pipeline)
    }

    fn create_compute_pipeline(&self, program: &Program) -> Result<vk::Pipeline> {
        self.with_stages(program, 0, false, |stages| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(program.layout);
            // SAFETY: the layout was made from the module.
            unsafe { self.timeline.device().create_compute_pipelines(self.pipeline_cache.raw(), &[info], None) }
        })
    }

    fn create_graphics_pipeline(&self, program: &Program, setup: DrawSetup) -> Result<vk::Pipeline> {
        let state = &self.fixed_states[setup.fixed];
        let input = &self.vertex_inputs[setup.input.0];
        let target = &self.targets[setup.target];
        let bindings = vertex_bindings(input);
        let attributes = vertex_attributes(program, input)?;
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(input.topology)
            .primitive_restart_enable(input.restarts);
        // With OpenGL's origin, `cw` and `ccw` mean what they do there.
        let mut domain_origin = vk::PipelineTessellationDomainOriginStateCreateInfo::default()
            .domain_origin(vk::TessellationDomainOrigin::LOWER_LEFT);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(input.patch_size)
            .push_next(&mut domain_origin);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let dynamic = state.dynamic_states();
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut last_vertex = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
            .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
        let mut rasterization = rasterization_state(state, setup.rows);
        if self.has_last_provoking_vertex {
            rasterization = rasterization.push_next(&mut last_vertex);
        }
        let samples = self.textures[target.attachments()[0].texture].image.description().samples;
        // OpenGL ignores alpha to coverage where there is one sample, and Vulkan would not.
        let alpha_to_coverage = state.alpha_to_coverage && samples != vk::SampleCountFlags::TYPE_1;
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(samples)
            .alpha_to_coverage_enable(alpha_to_coverage);
        let depth_stencil = depth_stencil_state(state);
        let blends = self.blend_states(program, setup)?;
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

        // Coverage comes from the first output, even in a depth pass.
        let output_count = (blends.len() as u32).max(alpha_to_coverage.into());
        self.with_stages(program, output_count, state.zero_to_one, |stages| {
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
                .render_pass(target.render_pass());
            let info = if input.patch_size > 0 { info.tessellation_state(&tessellation) } else { info };
            // SAFETY: the layout was made from the modules, and the state is ours or was vouched for by the host.
            unsafe { self.timeline.device().create_graphics_pipelines(self.pipeline_cache.raw(), &[info], None) }
        })
    }

    /// The blending and the write mask of each colour output. One that the program does not write is masked.
    fn blend_states(&self, program: &Program, setup: DrawSetup) -> Result<Vec<vk::PipelineColorBlendAttachmentState>> {
        let textures = self.targets[setup.target].attachments().iter().map(|view| &self.textures[view.texture]);
        let mut states = Vec::new();
        for (location, texture) in (0..).zip(textures.filter(|texture| !texture.format().is_depth())) {
            let output = self.fixed_states[setup.fixed].outputs[location as usize];
            let is_written = setup.outputs.contains(location as usize)
                && program.outputs.iter().any(|output| output.is_used && output.locations.contains(&location));
            // OpenGL does not blend integers either.
            let must_blend = output.blend.is_some() && is_written && texture.format().sampled() == Sampled::Float;
            if must_blend && !can_blend(texture) {
                let device = &self.capabilities.name;
                let format = texture.format();
                return Err(Error::Unsupported(format!("{device} cannot blend into {format:?}; use 16-bit floats")));
            }
            states.push(blend_state(texture, is_written, output));
        }
        let what_may_differ = |state: &vk::PipelineColorBlendAttachmentState| {
            (state.color_write_mask, state.blend_enable, state.src_color_blend_factor, state.dst_color_blend_factor)
        };
        if states.windows(2).any(|pair| what_may_differ(&pair[0]) != what_may_differ(&pair[1])) {
            need(self.capabilities.raw.features.independent_blend, "independentBlend")?;
        }
        Ok(states)
    }

    /// Makes the program's shader modules, lends them to `create`, and destroys them.
    ///
    /// The fragment stage loses the outputs that a target with `output_count` of them lacks.
    fn with_stages(
        &self,
        program: &Program,
        output_count: u32,
        zero_to_one: bool,
        create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo]) -> CreatedPipelines,
    ) -> Result<vk::Pipeline> {
        let device = self.timeline.device();
        let zero_to_one = u32::from(zero_to_one).to_ne_bytes();
        let entry = [vk::SpecializationMapEntry { constant_id: ZERO_TO_ONE, offset: 0, size: zero_to_one.len() }];
        // A stage that lacks the constant ignores it.
        let specialization = vk::SpecializationInfo::default().map_entries(&entry).data(&zero_to_one);
        let mut stages = Vec::new();
        let compiled = program.modules.iter().try_for_each(|(stage, module)| {
            let mut module = module.clone();
            if *stage == Stage::Fragment {
                let surplus = program.outputs.iter().filter(|output| output.locations.start >= output_count);
                module.disconnect(surplus.map(|output| output.id).collect());
            }
            // SAFETY: it is glslang's, with edits that keep it valid, and its capabilities were checked.
            let module = unsafe {
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&module.words()), None)
            }?;
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage_flag(*stage)).module(module);
            stages.push(info.name(c"main").specialization_info(&specialization));
            Ok(())
        });
        let pipeline = compiled.and_then(|()| create(&stages).map(|made| made[0]).map_err(|(_, result)| result));
        for stage in &stages {
            // SAFETY: a pipeline does not need its modules.
            unsafe { device.destroy_shader_module(stage.module, None) };
        }
        pipeline.doing("make a pipeline")
    }
}

fn vertex_bindings(input: &VertexInput) -> Vec<vk::VertexInputBindingDescription> {
    let bindings = (0..).zip(&input.buffers).map(|(binding, buffer)| {
        let input_rate = if buffer.per_instance { vk::VertexInputRate::INSTANCE } else { vk::VertexInputRate::VERTEX };
        vk::VertexInputBindingDescription { binding, stride: buffer.stride, input_rate }
    });
    bindings.collect()
}

/// The attributes of the input's buffers that the program reads. It fails if the program reads any other.
fn vertex_attributes(program: &Program, input: &VertexInput) -> Result<Vec<vk::VertexInputAttributeDescription>> {
    let mut attributes = Vec::new();
    for attribute in &program.attributes {
        for location in attribute.locations.clone() {
            let found = (0..).zip(&input.buffers).find_map(|(binding, buffer)| {
                let &(_, format, offset) = buffer.attributes.iter().find(|(own, ..)| *own == location)?;
                Some(vk::VertexInputAttributeDescription { location, binding, format, offset })
            });
            attributes.push(found.ok_or_else(|| {
                let name = &attribute.name;
                Error::Usage(format!("the mesh state has no attribute at location {location}, where `{name}` is read"))
            })?);
        }
    }
    Ok(attributes)
}

fn rasterization_state<'a>(state: &FixedState, rows: Rows) -> vk::PipelineRasterizationStateCreateInfo<'a> {
    // Vulkan takes the first row for the top one. Where it is the bottom one, every winding is the reverse.
    let front_face = match rows {
        Rows::TopFirst => state.front_face,
        Rows::BottomFirst if state.front_face == vk::FrontFace::CLOCKWISE => vk::FrontFace::COUNTER_CLOCKWISE,
        Rows::BottomFirst => vk::FrontFace::CLOCKWISE,
    };
    vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(state.cull)
        .front_face(front_face)
        .depth_bias_enable(state.has_depth_bias)
        .depth_clamp_enable(state.depth_clamp)
        .line_width(1.0)
}

fn depth_stencil_state(state: &FixedState) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let [front, back] = state.stencil.map(|faces| faces.map(stencil_state)).unwrap_or_default();
    vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(state.depth_test.is_some())
        .depth_write_enable(state.depth_write)
        .depth_compare_op(state.depth_test.unwrap_or_default())
        .stencil_test_enable(state.stencil.is_some())
        .front(front)
        .back(back)
}

fn stencil_state(face: StencilFace) -> vk::StencilOpState {
    let [fail_op, depth_fail_op, pass_op] = face.operations;
    vk::StencilOpState {
        fail_op,
        pass_op,
        depth_fail_op,
        compare_op: face.compare,
        compare_mask: face.read_mask.into(),
        write_mask: face.write_mask.into(),
        // A command sets it.
        reference: 0,
    }
}

fn can_blend(texture: &Texture) -> bool {
    texture.features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND)
}

fn blend_state(output: &Texture, is_written: bool, state: Output) -> vk::PipelineColorBlendAttachmentState {
    let mask = if is_written { state.mask } else { vk::ColorComponentFlags::empty() };
    let plain = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let Some(Blend { color, alpha }) = state.blend.filter(|_| can_blend(output)) else { return plain };
    // `Rgb8` is stored with an alpha, which must count as 1.
    let factor = |factor| match (output.format(), factor) {
        (Format::Rgb8, BlendFactor::DST_ALPHA) => BlendFactor::ONE,
        (Format::Rgb8, BlendFactor::ONE_MINUS_DST_ALPHA | BlendFactor::SRC_ALPHA_SATURATE) => BlendFactor::ZERO,
        _ => factor,
    };
    let (color_source, color_destination, color_operation) = color;
    let (alpha_source, alpha_destination, alpha_operation) = alpha;
    plain
        .blend_enable(true)
        .src_color_blend_factor(factor(color_source))
        .dst_color_blend_factor(factor(color_destination))
        .color_blend_op(color_operation)
        .src_alpha_blend_factor(alpha_source)
        .dst_alpha_blend_factor(alpha_destination)
        .alpha_blend_op(alpha_operation)
}
