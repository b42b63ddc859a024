//! The host's own SPIR-V, render pass and pipeline, in plain ash.

use std::{
    io::Write,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use uniformly::{
    ash::{self, prelude::VkResult, vk},
    glam::UVec2,
};

use crate::host::{Host, extent};

pub const COLOR_LAYOUT: vk::ImageLayout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
pub const DEPTH_LAYOUT: vk::ImageLayout = vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL;

/// Compiles GLSL to SPIR-V with `glslangValidator`. A real program would do this at build time.
pub fn compile(stage: &str, glsl: &str) -> Result<Vec<u32>> {
    let mut spirv = tempfile::NamedTempFile::new()?;
    let mut command = Command::new("glslangValidator");
    command.args(["-V", "--quiet", "--stdin", "-S", stage, "-o"]).arg(spirv.path()).stdin(Stdio::piped());
    let mut compiler = command.spawn().context("cannot run glslangValidator; on Debian it is in glslang-tools")?;
    compiler.stdin.take().context("glslangValidator has no input")?.write_all(glsl.as_bytes())?;
    ensure!(compiler.wait()?.success(), "glslangValidator refused scene.{stage}");
    Ok(ash::util::read_spv(&mut spirv)?)
}

/// Creates a render pass that clears a colour and a depth attachment, and leaves them in their attachment layouts.
pub fn render_pass(host: &Host, [color, depth]: [vk::Format; 2]) -> VkResult<vk::RenderPass> {
    let attachments = [(color, COLOR_LAYOUT), (depth, DEPTH_LAYOUT)].map(|(format, layout)| {
        let cleared = vk::AttachmentDescription::default().load_op(vk::AttachmentLoadOp::CLEAR);
        cleared
            .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1)
            .final_layout(layout)
    });
    let colors = [vk::AttachmentReference { attachment: 0, layout: COLOR_LAYOUT }];
    let depth = vk::AttachmentReference { attachment: 1, layout: DEPTH_LAYOUT };
    let subpasses = [vk::SubpassDescription::default().color_attachments(&colors).depth_stencil_attachment(&depth)];
    // This dependency orders the pass after the same pass of the previous frame. uniformly records the barriers around its
    // own work.
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let stages = Stage::COLOR_ATTACHMENT_OUTPUT | Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
    let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    let dependency = vk::SubpassDependency::default()
        .src_subpass(vk::SUBPASS_EXTERNAL)
        .src_stage_mask(stages)
        .src_access_mask(writes);
    let dependency =
        [dependency.dst_stage_mask(stages).dst_access_mask(writes | Access::DEPTH_STENCIL_ATTACHMENT_READ)];
    let info =
        vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses).dependencies(&dependency);
    // SAFETY: the caller has already created attachments of these formats, so the device supports them.
    unsafe { host.own(host.device.create_render_pass(&info, None), ash::Device::destroy_render_pass) }
}

/// Creates the scene's pipeline from the SPIR-V of its vertex and its fragment stage.
///
/// # Safety
///
/// Both modules must be valid, and suit the layout and the render pass.
pub unsafe fn pipeline(
    host: &Host,
    modules: [&[u32]; 2],
    layout: vk::PipelineLayout,
    pass: vk::RenderPass,
    size: UVec2,
) -> VkResult<vk::Pipeline> {
    let mut stages = Vec::new();
    for (code, stage) in modules.into_iter().zip([vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT]) {
        let info = vk::ShaderModuleCreateInfo::default().code(code);
        // SAFETY: the caller keeps the contract above.
        let module =
            unsafe { host.own(host.device.create_shader_module(&info, None), ash::Device::destroy_shader_module) }?;
        stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
    }
    // The viewport is not flipped: clip y points down, and the image's first row is the top one.
    let viewports = [vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0)];
    let scissors = [extent(size).into()];
    let outputs = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];

    let no_vertices = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
    let depth = depth.depth_compare_op(vk::CompareOp::LESS);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&outputs);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&no_vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&samples)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: the caller keeps the contract above.
    unsafe {
        let created = host.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        host.own(created.map(|created| created[0]).map_err(|(_, result)| result), ash::Device::destroy_pipeline)
    }
}
