//! The host's own drawing. It uses only uniformly's derive and `Mirror`, to fill its uniform buffers.

use anyhow::Result;
use uniformly::{
    Binding, Layout, Mirror, Uniforms,
    ash::{self, vk},
    glam::{Mat4, UVec2, Vec3, vec3},
};

use crate::{
    host::{Buffer, Host, Image, extent},
    pipeline,
};

const BOXES: u32 = 27;
const SKY: [f32; 4] = [0.35, 0.55, 0.9, 1.0];
const TO_SUN: Vec3 = vec3(-0.36, 0.8, 0.48);
/// The size of a `Camera` in std140.
const CAMERA_BYTES: usize = 80;

#[derive(Uniforms)]
struct Camera {
    view_projection: Mat4,
    to_sun: Vec3,
}

/// The uniform buffer of one frame in flight.
struct CameraBuffer {
    set: vk::DescriptorSet,
    buffer: Buffer,
    /// Remembers what the buffer holds, so that only changed bytes are written.
    mirror: Mirror<Camera>,
}

pub struct Scene {
    pub color: Image,
    pub depth: Image,
    size: UVec2,
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    /// One for each frame in flight.
    cameras: Vec<CameraBuffer>,
}

impl Scene {
    pub fn new(host: &Host, size: UVec2, frames_in_flight: usize) -> Result<Self> {
        let vertex = pipeline::compile("vert", include_str!("scene.vert"))?;
        let fragment = pipeline::compile("frag", include_str!("scene.frag"))?;
        // This fails, and names the field, if the struct and the shader's block disagree.
        let mirror = Mirror::<Camera>::checked(Layout::Std140, &vertex, Binding::Descriptor { set: 0, binding: 0 })?;

        // uniformly samples an image whose top row comes first through a flipped copy, so both images need `TRANSFER_SRC`.
        use vk::ImageUsageFlags as Usage;
        let color = host.image(size, vk::Format::R16G16B16A16_SFLOAT, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
        let depth = host.image(size, vk::Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::TRANSFER_SRC)?;
        let pass = pipeline::render_pass(host, [color.format, depth.format])?;

        let device = &host.device;
        let ty = vk::DescriptorType::UNIFORM_BUFFER;
        let count = frames_in_flight as u32;
        // SAFETY: the layout is that of the shaders, and the pool has room for one set a frame.
        unsafe {
            let views = [color.view, depth.view];
            let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
            let info = info.width(size.x).height(size.y).layers(1);
            let framebuffer = host.own(device.create_framebuffer(&info, None), ash::Device::destroy_framebuffer)?;

            let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(ty).descriptor_count(1);
            let bindings = [binding.stage_flags(vk::ShaderStageFlags::VERTEX)];
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let sets =
                [host.own(
                    device.create_descriptor_set_layout(&info, None),
                    ash::Device::destroy_descriptor_set_layout,
                )?];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let layout = host.own(device.create_pipeline_layout(&info, None), ash::Device::destroy_pipeline_layout)?;
            let pipeline = pipeline::pipeline(host, [&vertex, &fragment], layout, pass, size)?;

            let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: count }];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
            let pool = host.own(device.create_descriptor_pool(&info, None), ash::Device::destroy_descriptor_pool)?;
            let mut cameras = Vec::new();
            for _ in 0..count {
                let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
                let set = device.allocate_descriptor_sets(&info)?[0];
                let buffer = host.buffer(CAMERA_BYTES, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
                let whole = [vk::DescriptorBufferInfo { buffer: buffer.raw, offset: 0, range: vk::WHOLE_SIZE }];
                let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(ty).buffer_info(&whole);
                device.update_descriptor_sets(&[write], &[]);
                cameras.push(CameraBuffer { set, buffer, mirror: mirror.clone() });
            }
            Ok(Self { color, depth, size, pass, framebuffer, layout, pipeline, cameras })
        }
    }

    /// Records the scene's render pass.
    ///
    /// # Safety
    ///
    /// `commands` must be recording outside a render pass, and the last frame of this `slot` must have finished.
    pub unsafe fn draw(
        &mut self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        slot: usize,
        view_projection: Mat4,
    ) {
        let CameraBuffer { set, buffer, mirror } = &mut self.cameras[slot];
        let clears = [
            vk::ClearValue { color: vk::ClearColorValue { float32: SKY } },
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } },
        ];
        let begin = vk::RenderPassBeginInfo::default().render_pass(self.pass).framebuffer(self.framebuffer);
        let begin = begin.render_area(extent(self.size).into()).clear_values(&clears);
        // SAFETY: the caller keeps the contract above.
        unsafe {
            // Only what changed is written: the sun once for each buffer, and then parts of the matrix.
            let mapped = &mut *buffer.bytes;
            mirror.update(&Camera { view_projection, to_sun: TO_SUN }, |offset, bytes| {
                mapped[offset..][..bytes.len()].copy_from_slice(bytes)
            });
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::GRAPHICS, self.layout, 0, &[*set], &[]);
            device.cmd_draw(commands, 36, BOXES, 0, 0);
            device.cmd_end_render_pass(commands);
        }
    }
}
