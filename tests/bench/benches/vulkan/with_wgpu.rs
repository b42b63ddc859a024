//! The rows that use wgpu in its cheapest way: one `write_buffer` a frame, dynamic offsets, and no debugging flags.

use std::{
    pin::pin,
    task::{Context, Poll, Waker},
    time::Instant,
};

use uniformly::Vulkan;
use wgpu::{BufferUsages, TextureUsages};

use crate::{
    Result, Row, SIDE, Times,
    peers::{self, PUSHED, Packed},
    workload::{Changed, Coverage, DRAWS, DrawValues, INDICES, MESHES, assign, corners},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone)]
pub struct Wgpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Wgpu {
    pub fn on_the_device_of(vulkan: &Vulkan) -> Result<Self> {
        let backends = wgpu::Backends::VULKAN;
        let flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapters = expect_ready(instance.enumerate_adapters(backends));
        let adapter = adapters
            .iter()
            .find(|adapter| vulkan.name().contains(&adapter.get_info().name))
            .ok_or("wgpu lacks the device")?;
        // The adapter's own limits have the finest alignment of offsets.
        let required_features = wgpu::Features::IMMEDIATES;
        let required_limits = adapter.limits();
        let (device, queue) = expect_ready(adapter.request_device(&wgpu::DeviceDescriptor {
            required_features,
            required_limits,
            ..Default::default()
        }))?;
        Ok(Self { device, queue })
    }

    fn buffer(&self, size: usize, usage: BufferUsages) -> wgpu::Buffer {
        let usage = usage | BufferUsages::COPY_DST;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage,
            mapped_at_creation: false,
        })
    }
}

/// The value of a future that is already complete.
fn expect_ready<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => unreachable!("wgpu's futures wait only on the web"),
    }
}

/// With `PUSHES`, the two uniforms that change most are immediates, as wgpu calls push constants.
pub struct WithWgpu<const PUSHES: bool, const HAS_MESHES: bool = false> {
    /// The vertices and the indices of each mesh.
    meshes: Vec<[wgpu::Buffer; 2]>,
    wgpu: Wgpu,
    values: Packed,
    staged: Vec<u8>,
    step: usize,
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
    pipeline: wgpu::RenderPipeline,
    target: wgpu::TextureView,
}

impl<const PUSHES: bool, const HAS_MESHES: bool> Row for WithWgpu<PUSHES, HAS_MESHES> {
    fn frame(&mut self, changed: Changed, number: usize) -> Result<Times> {
        let Wgpu { device, queue } = &self.wgpu;
        let uniforms = &mut self.values;
        let start = Instant::now();
        let mut encoder = device.create_command_encoder(&Default::default());
        let cleared = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(cleared)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        let mut offset = 0;
        for draw in 0..DRAWS {
            assign!(uniforms, changed, DrawValues::new(number, draw));
            let (pushed, rest) = uniforms.split(PUSHES);
            if draw == 0 || changed == Changed::All || (changed == Changed::Two && !PUSHES) {
                self.staged[offset..][..rest.len()].copy_from_slice(rest);
                pass.set_bind_group(0, &self.group, &[offset as u32]);
                offset += self.step;
            }
            if PUSHES && (draw == 0 || changed != Changed::None) {
                pass.set_immediates(0, pushed);
            }
            if HAS_MESHES {
                let [vertices, indices] = &self.meshes[draw % MESHES];
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed(0..3, 0, 0..1);
            } else {
                pass.draw(0..3, 0..1);
            }
        }
        drop(pass);
        queue.write_buffer(&self.buffer, 0, &self.staged[..offset]);
        let commands = encoder.finish();
        let recorded = start.elapsed();
        queue.submit([commands]);
        let submitted = start.elapsed();
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(Times { recorded, submitted })
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        let Wgpu { device, queue } = &self.wgpu;
        let texture = self.target.texture();
        let buffer = self.wgpu.buffer((4 * SIDE * SIDE) as usize, BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

impl<const PUSHES: bool, const HAS_MESHES: bool> WithWgpu<PUSHES, HAS_MESHES> {
    pub fn new(wgpu: &Wgpu, coverage: Coverage) -> Self {
        let device = &wgpu.device;
        let label = None;
        let bytes = Packed::buffer_bytes(PUSHES);
        let step = bytes.next_multiple_of(device.limits().min_uniform_buffer_offset_alignment as usize);
        let buffer = wgpu.buffer(step * DRAWS, BufferUsages::UNIFORM);
        let size = wgpu::BufferSize::new(bytes as u64);
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: size,
        };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX, ty, count: None }];
        let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &buffer, offset: 0, size });
        let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries });

        let bind_group_layouts = &[Some(layout)];
        let immediate_size = if PUSHES { PUSHED as u32 } else { 0 };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts,
            immediate_size,
        });
        let source = wgpu::ShaderSource::Wgsl(peers::wgsl(PUSHES, HAS_MESHES, coverage).into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let entry_point = None;
        let attributes = &wgpu::vertex_attr_array![0 => Float32x2];
        let corner = [Some(wgpu::VertexBufferLayout { array_stride: 8, step_mode: Default::default(), attributes })];
        let buffers = if HAS_MESHES { &corner[..] } else { &[] };
        let targets = &[Some(FORMAT.into())];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState { module, entry_point, compilation_options: Default::default(), buffers },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let target = texture.create_view(&Default::default());
        let staged = vec![0; step * DRAWS];
        let filled = |bytes: &[u8], usage| {
            let buffer = wgpu.buffer(bytes.len(), usage);
            wgpu.queue.write_buffer(&buffer, 0, bytes);
            buffer
        };
        let mesh = |index| {
            [
                filled(bytemuck::cast_slice(&corners(index)), BufferUsages::VERTEX),
                filled(bytemuck::cast_slice(&INDICES), BufferUsages::INDEX),
            ]
        };
        Self {
            meshes: (0..MESHES).map(mesh).collect(),
            wgpu: wgpu.clone(),
            values: Packed::default(),
            staged,
            step,
            buffer,
            group,
            pipeline,
            target,
        }
    }
}
