//! The rows that use plain ash, and know exactly what changed. They use uniformly only to make the target's image and the meshes' buffers.

use uniformly::{
    Vulkan,
    ash::{self, vk},
    vulkan::{LentImage, MeshBuffer, Raw},
};

use crate::{
    Result, Row, SIDE, Times,
    peers::{self, PUSHED, Packed},
    submitter::Submitter,
    workload::{Changed, Coverage, DRAWS, DrawValues, INDICES, MESHES, assign, corners},
};

const LAYOUT: vk::ImageLayout = vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL;
const WHOLE: vk::Extent2D = vk::Extent2D { width: SIDE, height: SIDE };
const VERTEX: vk::ShaderStageFlags = vk::ShaderStageFlags::VERTEX;
const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// With `PUSHES`, the two uniforms that change most are push constants. With `HAS_MESHES`, each draw binds a mesh.
pub struct ByHand<const PUSHES: bool, const HAS_MESHES: bool = false> {
    /// The vertices and the indices of each mesh.
    meshes: Vec<[MeshBuffer; 2]>,
    values: Packed,
    ring: Ring,
    pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    submitter: Submitter,
}

/// A uniform buffer that holds one frame's values and stays mapped, and the descriptor set that points into it.
struct Ring {
    start: *mut u8,
    /// The distance between the values of two draws, in bytes.
    step: usize,
    set: vk::DescriptorSet,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
}

impl<const PUSHES: bool, const HAS_MESHES: bool> Row for ByHand<PUSHES, HAS_MESHES> {
    fn frame(&mut self, changed: Changed, number: usize) -> Result<Times> {
        lend(&mut self.submitter)?;
        let Self { values: uniforms, ring, .. } = self;
        // SAFETY: the buffer is recording, the ring has room for every draw, and the GPU is done with the last frame.
        self.submitter.time(|Submitter { device, .. }, commands| unsafe {
            let clear = [vk::ClearValue::default()];
            let begin = vk::RenderPassBeginInfo::default().render_pass(self.pass).framebuffer(self.framebuffer);
            device.cmd_begin_render_pass(
                commands,
                &begin.render_area(WHOLE.into()).clear_values(&clear),
                Default::default(),
            );
            device.cmd_bind_pipeline(commands, GRAPHICS, self.pipeline);
            let mut offset = 0;
            for draw in 0..DRAWS {
                assign!(uniforms, changed, DrawValues::new(number, draw));
                let (pushed, rest) = uniforms.split(PUSHES);
                if draw == 0 || changed == Changed::All || (changed == Changed::Two && !PUSHES) {
                    ring.start.add(offset).copy_from_nonoverlapping(rest.as_ptr(), rest.len());
                    device.cmd_bind_descriptor_sets(commands, GRAPHICS, self.layout, 0, &[ring.set], &[offset as u32]);
                    offset += ring.step;
                }
                if PUSHES && (draw == 0 || changed != Changed::None) {
                    device.cmd_push_constants(commands, self.layout, VERTEX, 0, pushed);
                }
                if HAS_MESHES {
                    let [vertices, indices] = &self.meshes[draw % MESHES];
                    device.cmd_bind_vertex_buffers(commands, 0, &[vertices.raw()], &[0]);
                    device.cmd_bind_index_buffer(commands, indices.raw(), 0, vk::IndexType::UINT16);
                    device.cmd_draw_indexed(commands, 3, 1, 0, 0, 0);
                } else {
                    device.cmd_draw(commands, 3, 1, 0, 0);
                }
            }
            device.cmd_end_render_pass(commands);
            Ok(())
        })
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        self.submitter.picture()
    }
}

/// Moves the target's image to the layout that the render pass expects.
fn lend(Submitter { target, vulkan, .. }: &mut Submitter) -> Result<LentImage> {
    // SAFETY: the render pass leaves the image in this layout.
    let image = unsafe { target.output(0).ok_or("no output")?.lend(vulkan, LAYOUT) }?;
    vulkan.finish()?;
    Ok(image)
}

impl<const PUSHES: bool, const HAS_MESHES: bool> ByHand<PUSHES, HAS_MESHES> {
    pub fn new(vulkan: &mut Vulkan, coverage: Coverage) -> Result<Self> {
        let mut submitter = Submitter::new(vulkan)?;
        let image = lend(&mut submitter)?;
        let ring = Ring::new(&vulkan.raw()?, Packed::buffer_bytes(PUSHES))?;
        let mut meshes = Vec::new();
        for mesh in 0..MESHES {
            let vertices = MeshBuffer::new(vulkan, bytemuck::cast_slice(&corners(mesh)))?;
            meshes.push([vertices, MeshBuffer::new(vulkan, bytemuck::cast_slice(&INDICES))?]);
        }
        let device = &submitter.device;
        let views = [image.view];

        let cleared = vk::AttachmentDescription::default().load_op(vk::AttachmentLoadOp::CLEAR).format(image.format);
        let attachments = [cleared.samples(vk::SampleCountFlags::TYPE_1).initial_layout(LAYOUT).final_layout(LAYOUT)];
        let colors = [vk::AttachmentReference { attachment: 0, layout: LAYOUT }];
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colors)];
        let sets = [ring.set_layout];
        let pushed = [vk::PushConstantRange { stage_flags: VERTEX, offset: 0, size: PUSHED as u32 }];
        // SAFETY: the pass suits the image, and the layout suits the shader.
        unsafe {
            let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
            let pass = device.create_render_pass(&info, None)?;
            let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
            let framebuffer = device.create_framebuffer(&info.width(SIDE).height(SIDE).layers(1), None)?;
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
            let layout =
                device.create_pipeline_layout(&info.push_constant_ranges(if PUSHES { &pushed } else { &[] }), None)?;
            let code = peers::spirv(&peers::wgsl(PUSHES, HAS_MESHES, coverage))?;
            let pipeline = pipeline(device, &code, HAS_MESHES, layout, pass)?;
            Ok(Self { meshes, values: Packed::default(), ring, pass, framebuffer, layout, pipeline, submitter })
        }
    }
}

impl Ring {
    fn new(Raw { instance, physical_device, device, .. }: &Raw, bytes: usize) -> Result<Self> {
        let ty = vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC;
        // SAFETY: the buffer is bound once, to memory that can be mapped, and the pool has room for the set.
        unsafe {
            let limits = instance.get_physical_device_properties(*physical_device).limits;
            let step = bytes.next_multiple_of(limits.min_uniform_buffer_offset_alignment as usize);
            let info =
                vk::BufferCreateInfo::default().size((step * DRAWS) as u64).usage(vk::BufferUsageFlags::UNIFORM_BUFFER);
            let buffer = device.create_buffer(&info, None)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            // This is the type of memory that gpu-allocator chooses for uniformly's ring.
            let types = instance.get_physical_device_memory_properties(*physical_device).memory_types;
            let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let index = [mappable | vk::MemoryPropertyFlags::DEVICE_LOCAL, mappable].into_iter().find_map(|flags| {
                (0..32).find(|&at| {
                    needs.memory_type_bits >> at & 1 == 1 && types[at as usize].property_flags.contains(flags)
                })
            });
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory = device.allocate_memory(&info.memory_type_index(index.ok_or("no mappable memory")?), None)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();

            let bindings =
                [vk::DescriptorSetLayoutBinding::default().descriptor_type(ty).descriptor_count(1).stage_flags(VERTEX)];
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layouts = [device.create_descriptor_set_layout(&info, None)?];
            let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 1 }];
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            let range = [vk::DescriptorBufferInfo { buffer, offset: 0, range: bytes as u64 }];
            device.update_descriptor_sets(
                &[vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(ty).buffer_info(&range)],
                &[],
            );
            Ok(Self { start, step, set, set_layout: layouts[0], pool, buffer, memory })
        }
    }
}

/// Creates the pipeline of the shader in `code`, which `layout` and `pass` must suit.
unsafe fn pipeline(
    device: &ash::Device,
    code: &[u32],
    has_meshes: bool,
    layout: vk::PipelineLayout,
    pass: vk::RenderPass,
) -> Result<vk::Pipeline> {
    // SAFETY: naga has validated the code.
    let module = unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None) }?;
    let stages = [(VERTEX, c"vertex"), (vk::ShaderStageFlags::FRAGMENT, c"fragment")]
        .map(|(stage, name)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(name));
    let viewports = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
    let scissors = [WHOLE.into()];
    let outputs = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let bindings = [vk::VertexInputBindingDescription::default().stride(8)];
    let attributes = [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32_SFLOAT)];
    let mut vertices = vk::PipelineVertexInputStateCreateInfo::default();
    if has_meshes {
        vertices = vertices.vertex_binding_descriptions(&bindings).vertex_attribute_descriptions(&attributes);
    }
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&outputs);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&vertices)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .layout(layout)
        .render_pass(pass);
    // SAFETY: the caller's layout and pass suit the shader, and a pipeline does not need its module.
    unsafe {
        let made = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        device.destroy_shader_module(module, None);
        Ok(made.map_err(|(_, result)| result)?[0])
    }
}

impl<const PUSHES: bool, const HAS_MESHES: bool> Drop for ByHand<PUSHES, HAS_MESHES> {
    fn drop(&mut self) {
        let device = &self.submitter.device;
        // SAFETY: the queue is idle.
        unsafe {
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_framebuffer(self.framebuffer, None);
            device.destroy_render_pass(self.pass, None);
            device.destroy_descriptor_pool(self.ring.pool, None);
            device.destroy_descriptor_set_layout(self.ring.set_layout, None);
            device.destroy_buffer(self.ring.buffer, None);
            device.free_memory(self.ring.memory, None);
        }
    }
}
