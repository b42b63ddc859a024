//! An image, and the barriers between its uses.

use ash::vk::{
    self, AccessFlags as Access, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags as Stage,
};
use glam::UVec3;
use gpu_allocator::{MemoryLocation, vulkan::Allocation};

use super::{error::Doing, formats, timeline::Timeline};
use crate::{
    error::{Error, Result},
    resource::{Dimension, Format},
    sync::unique_id,
};

/// A way to use an image or a buffer.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Use {
    pub layout: Layout,
    pub stages: Stage,
    pub access: Access,
    pub usage: Usage,
}

impl Use {
    const SHADERS: Stage = Stage::from_raw(
        Stage::VERTEX_SHADER.as_raw() | Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw(),
    );
    const fn new(layout: Layout, stages: Stage, [read, write]: [Access; 2], usage: Usage) -> Self {
        Self { layout, stages, access: Access::from_raw(read.as_raw() | write.as_raw()), usage }
    }

    pub const NONE: Self = Self::new(Layout::UNDEFINED, Stage::TOP_OF_PIPE, [Access::NONE; 2], Usage::empty());
    pub const READ: Self =
        Self::new(Layout::SHADER_READ_ONLY_OPTIMAL, Self::SHADERS, [Access::SHADER_READ; 2], Usage::SAMPLED);
    pub const UNIFORMS: Self = Self { access: Access::UNIFORM_READ, ..Self::READ };
    pub const STORE: Self =
        Self::new(Layout::GENERAL, Self::SHADERS, [Access::SHADER_READ, Access::SHADER_WRITE], Usage::STORAGE);
    pub const COPY_FROM: Self =
        Self::new(Layout::TRANSFER_SRC_OPTIMAL, Stage::TRANSFER, [Access::TRANSFER_READ; 2], Usage::TRANSFER_SRC);
    pub const COPY_TO: Self =
        Self::new(Layout::TRANSFER_DST_OPTIMAL, Stage::TRANSFER, [Access::TRANSFER_WRITE; 2], Usage::TRANSFER_DST);
    pub const CPU_READ: Self = Self::new(Layout::GENERAL, Stage::HOST, [Access::HOST_READ; 2], Usage::empty());

    pub fn attachment(format: Format) -> Self {
        if format.is_depth() {
            let access = [Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE];
            let stages = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
            Self::new(Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL, stages, access, Usage::DEPTH_STENCIL_ATTACHMENT)
        } else {
            let access = [Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE];
            Self::new(Layout::COLOR_ATTACHMENT_OPTIMAL, Stage::COLOR_ATTACHMENT_OUTPUT, access, Usage::COLOR_ATTACHMENT)
        }
    }

    /// Whatever the host does.
    pub fn hosts(layout: Layout) -> Self {
        Self::new(layout, Stage::ALL_COMMANDS, [Access::MEMORY_READ, Access::MEMORY_WRITE], Usage::empty())
    }

    /// Whether it can come straight after `last`, with no barrier.
    pub fn can_follow(self, last: Self) -> bool {
        self == last && [Self::READ, Self::UNIFORMS, Self::COPY_FROM].contains(&self)
    }
}

/// All that makes an image.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub dimension: Dimension,
    pub format: Format,
    pub stored: vk::Format,
    pub size: UVec3,
    pub levels: u32,
    pub samples: vk::SampleCountFlags,
    pub usage: Usage,
}

impl Shape {
    pub fn extent(&self) -> vk::Extent3D {
        let depth = if self.dimension == Dimension::D3 { self.size.z } else { 1 };
        vk::Extent3D { width: self.size.x, height: self.size.y, depth }
    }

    /// All layers of one level.
    pub fn level(&self, mip_level: u32) -> vk::ImageSubresourceLayers {
        let layer_count = if self.dimension == Dimension::D3 { 1 } else { self.size.z };
        vk::ImageSubresourceLayers {
            aspect_mask: formats::aspects(self.format),
            mip_level,
            base_array_layer: 0,
            layer_count,
        }
    }

    fn range(&self) -> vk::ImageSubresourceRange {
        let vk::ImageSubresourceLayers { aspect_mask, layer_count, .. } = self.level(0);
        vk::ImageSubresourceRange { aspect_mask, level_count: self.levels, layer_count, ..Default::default() }
    }
}

pub(super) struct Image {
    pub shape: Shape,
    /// Null until it has memory.
    pub raw: vk::Image,
    pub serial: u64,
    /// For sampling, and for drawing to. Each is made on first need.
    views: [vk::ImageView; 2],
    /// `None` while the host has it, between frames.
    last_use: Option<Use>,
    owner: Owner,
}

enum Owner {
    Us(Allocation),
    Host { entry: Layout, exit: Layout },
}

impl Image {
    /// An image with no memory yet.
    pub fn planned(shape: Shape) -> Self {
        let (raw, views, allocation) = Default::default();
        Self { shape, raw, serial: unique_id(), views, last_use: Some(Use::NONE), owner: Owner::Us(allocation) }
    }

    pub fn borrowed(shape: Shape, raw: vk::Image, entry: Layout, exit: Layout) -> Self {
        Self { raw, last_use: None, owner: Owner::Host { entry, exit }, ..Self::planned(shape) }
    }

    pub fn new(timeline: &mut Timeline, shape: Shape) -> Result<Self> {
        let is_cube = shape.dimension == Dimension::Cube;
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(if shape.dimension == Dimension::D3 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(shape.stored)
            .extent(shape.extent())
            .mip_levels(shape.levels)
            .array_layers(shape.range().layer_count)
            .samples(shape.samples)
            .usage(shape.usage);
        let device = &timeline.functions.device;
        // SAFETY: the size, the samples and the format's features were checked. It is bound once, or destroyed unused.
        unsafe {
            let raw = device.create_image(&info, None).doing("make an image")?;
            let bind = |memory, offset| device.bind_image_memory(raw, memory, offset);
            let requirements = device.get_image_memory_requirements(raw);
            let allocation = timeline.memory.allocate(requirements, MemoryLocation::GpuOnly, false, bind);
            let allocation = allocation.inspect_err(|_| device.destroy_image(raw, None))?;
            Ok(Self { raw, owner: Owner::Us(allocation), ..Self::planned(shape) })
        }
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self.owner, Owner::Host { .. })
    }

    /// Records what must come between its last use and this one.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        let last = match (self.last_use, &self.owner) {
            (None, &Owner::Host { entry, .. }) => Use::hosts(entry),
            (last, _) => last.unwrap_or(Use::NONE),
        };
        if next.can_follow(last) {
            return Ok(());
        }
        if !self.shape.usage.contains(next.usage) {
            return Err(Error::Usage(format!("this needs an image with the usage {:?}, which it lacks", next.usage)));
        }
        if self.raw == vk::Image::null() {
            *self = Self::new(timeline, self.shape)?;
        }
        self.barrier(timeline, self.shape.range(), last, next)?;
        self.last_use = Some(next);
        Ok(())
    }

    /// Lets `fill` write each level after the first, while the one before it can be read.
    pub fn descend(&mut self, timeline: &mut Timeline, fill: impl Fn(&ash::Device, u32)) -> Result<()> {
        self.prepare(timeline, Use::COPY_TO)?;
        for level in 0..self.shape.levels {
            if level > 0 {
                fill(timeline.device(), level);
            }
            let one = self.shape.range().base_mip_level(level).level_count(1);
            self.barrier(timeline, one, Use::COPY_TO, Use::COPY_FROM)?;
        }
        self.last_use = Some(Use::COPY_FROM);
        Ok(())
    }

    fn barrier(&self, timeline: &mut Timeline, range: vk::ImageSubresourceRange, last: Use, next: Use) -> Result<()> {
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.raw)
            .subresource_range(range)
            .old_layout(last.layout)
            .new_layout(next.layout)
            .src_access_mask(last.access)
            .dst_access_mask(next.access)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        timeline.barrier([last.stages, next.stages], &[], &[barrier])
    }

    /// Leaves a borrowed image that was used in the layout that the host asked for.
    pub fn hand_back(&mut self, timeline: &mut Timeline) -> Result<()> {
        if let (&Owner::Host { exit, .. }, Some(_)) = (&self.owner, self.last_use) {
            self.prepare(timeline, Use::hosts(exit))?;
            self.last_use = None;
        }
        Ok(())
    }

    /// Its view for sampling, or for drawing to. It must have been prepared for that.
    pub fn view(&mut self, device: &ash::Device, for_drawing: bool) -> Result<vk::ImageView> {
        let (shape, view) = (&self.shape, &mut self.views[usize::from(for_drawing)]);
        if *view == vk::ImageView::null() {
            use vk::ImageViewType as Kind;
            let kind = [Kind::TYPE_2D, Kind::TYPE_3D, Kind::CUBE, Kind::TYPE_2D_ARRAY][shape.dimension as usize];
            let mut info = vk::ImageViewCreateInfo::default().image(self.raw).view_type(kind).format(shape.stored);
            info.subresource_range = shape.range();
            if for_drawing {
                info.subresource_range.level_count = 1;
            } else {
                info.subresource_range.aspect_mask = formats::sampled_aspect(shape.format);
                info.components.a =
                    if shape.format == Format::Rgb8 { vk::ComponentSwizzle::ONE } else { info.components.a };
            }
            // SAFETY: the image has memory, and this shape.
            *view = unsafe { device.create_image_view(&info, None) }.doing("make an image's view")?;
        }
        Ok(*view)
    }

    pub fn free(mut self, timeline: &mut Timeline) {
        // Only a frame that has begun can have used it, so this cannot fail.
        _ = self.hand_back(timeline);
        let Self { raw, views, owner, .. } = self;
        let bytes = if let Owner::Us(allocation) = &owner { allocation.size() as usize } else { 0 };
        // SAFETY: the GPU is done with them, and any may be null.
        timeline.discard(bytes, move |device, allocator| unsafe {
            views.into_iter().for_each(|view| device.destroy_image_view(view, None));
            if let Owner::Us(allocation) = owner {
                device.destroy_image(raw, None);
                _ = allocator.free(allocation);
            }
        });
    }
}
