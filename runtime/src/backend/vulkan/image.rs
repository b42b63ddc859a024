//! An image, its views, and the barriers between its uses.

use ash::vk;
use glam::{UVec2, UVec3};
use gpu_allocator::{MemoryLocation, vulkan::Allocation};

use super::{error::Doing, formats, timeline::Timeline, usage::Use};
use crate::{
    backend::TextureView,
    error::{Error, Result},
    resource::{Dimension, Format},
    sync::unique_id,
};

/// All that an image is made with.
#[derive(Clone, Copy)]
pub(super) struct ImageDescription {
    pub dimension: Dimension,
    /// The format that the user knows it by.
    pub format: Format,
    /// The format that holds that one on this device, which may have more channels or bits.
    pub stored: vk::Format,
    /// Its `z` is the depth of a 3D image, and otherwise the number of layers or faces.
    pub size: UVec3,
    pub levels: u32,
    pub samples: vk::SampleCountFlags,
    pub usage: vk::ImageUsageFlags,
}

impl ImageDescription {
    pub fn extent(&self) -> vk::Extent3D {
        let depth = if self.dimension == Dimension::D3 { self.size.z } else { 1 };
        vk::Extent3D { width: self.size.x, height: self.size.y, depth }
    }

    /// The width and the height of one level.
    pub fn level_size(&self, level: u32) -> UVec2 {
        (self.size.truncate() >> level).max(UVec2::ONE)
    }

    /// All layers of one level.
    pub fn level(&self, mip_level: u32) -> vk::ImageSubresourceLayers {
        let layer_count = if self.dimension == Dimension::D3 { 1 } else { self.size.z };
        let aspect_mask = formats::aspects(self.format);
        vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count }
    }

    /// All layers of all levels.
    fn whole(&self) -> vk::ImageSubresourceRange {
        let vk::ImageSubresourceLayers { aspect_mask, layer_count, .. } = self.level(0);
        vk::ImageSubresourceRange { aspect_mask, level_count: self.levels, layer_count, ..Default::default() }
    }
}

pub(super) struct Image {
    description: ImageDescription,
    /// It is null until the image has memory.
    raw: vk::Image,
    /// Unlike the raw handle, which a driver may give out again, this names no other image.
    serial: u64,
    /// It is null until it is first needed.
    sampled_view: vk::ImageView,
    attachment_views: Vec<AttachmentView>,
    /// It is `None` while the host has the image, between frames.
    last_use: Option<Use>,
    owner: Owner,
}

struct AttachmentView {
    level: u32,
    layer: u32,
    raw: vk::ImageView,
}

enum Owner {
    Us(Allocation),
    Host(HostLayouts),
}

/// The layouts in which the host gives us its image in each frame, and wants it back.
#[derive(Clone, Copy)]
pub(super) struct HostLayouts {
    pub entry: vk::ImageLayout,
    pub exit: vk::ImageLayout,
}

impl Image {
    /// An image that gets its memory when it is first used.
    pub fn planned(description: ImageDescription) -> Self {
        Self {
            description,
            raw: vk::Image::null(),
            serial: unique_id(),
            sampled_view: vk::ImageView::null(),
            attachment_views: Vec::new(),
            last_use: Some(Use::NONE),
            owner: Owner::Us(Allocation::default()),
        }
    }

    pub fn borrowed(description: ImageDescription, raw: vk::Image, layouts: HostLayouts) -> Self {
        Self { raw, last_use: None, owner: Owner::Host(layouts), ..Self::planned(description) }
    }

    /// An image with memory, and undefined texels.
    pub fn new(timeline: &mut Timeline, description: ImageDescription) -> Result<Self> {
        let is_cube = description.dimension == Dimension::Cube;
        let is_3d = description.dimension == Dimension::D3;
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(if is_3d { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(description.stored)
            .extent(description.extent())
            .mip_levels(description.levels)
            .array_layers(description.whole().layer_count)
            .samples(description.samples)
            .usage(description.usage);
        let functions = timeline.functions().clone();
        let device = &functions.device;
        // SAFETY: the size, the samples and the format's features were checked. It is bound once, or destroyed unused.
        unsafe {
            let raw = device.create_image(&info, None).doing("make an image")?;
            let bind = |memory, offset| device.bind_image_memory(raw, memory, offset);
            let requirements = device.get_image_memory_requirements(raw);
            let allocation = timeline.memory.allocate(requirements, MemoryLocation::GpuOnly, false, bind);
            let allocation = allocation.inspect_err(|_| device.destroy_image(raw, None))?;
            Ok(Self { raw, owner: Owner::Us(allocation), ..Self::planned(description) })
        }
    }

    pub fn description(&self) -> ImageDescription {
        self.description
    }

    /// The handle, which is valid once the image has been [prepared](Self::prepare).
    pub fn raw(&self) -> vk::Image {
        self.raw
    }

    pub fn serial(&self) -> u64 {
        self.serial
    }

    pub fn is_borrowed(&self) -> bool {
        matches!(self.owner, Owner::Host(_))
    }

    /// Records the barrier between the image's last use and the next, if one is needed. A barrier ends any render pass.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        let last = match (self.last_use, &self.owner) {
            (Some(last), _) => last,
            (None, Owner::Host(layouts)) => Use::by_host(layouts.entry),
            (None, Owner::Us(_)) => Use::NONE,
        };
        if next.can_follow(last) {
            return Ok(());
        }
        if !self.description.usage.contains(next.usage) {
            return Err(Error::Usage(format!("this needs an image with the usage {:?}, which it lacks", next.usage)));
        }
        if self.raw == vk::Image::null() {
            *self = Self::new(timeline, self.description)?;
        }
        self.barrier(timeline, self.description.whole(), last, next)?;
        self.last_use = Some(next);
        Ok(())
    }

    /// Calls `fill` for each level after the first, while that level can be copied to and the one before it copied from.
    pub fn fill_each_mipmap(&mut self, timeline: &mut Timeline, fill: impl Fn(&ash::Device, u32)) -> Result<()> {
        self.prepare(timeline, Use::COPY_TO)?;
        for level in 0..self.description.levels {
            if level > 0 {
                fill(timeline.device(), level);
            }
            let one_level = self.description.whole().base_mip_level(level).level_count(1);
            self.barrier(timeline, one_level, Use::COPY_TO, Use::COPY_FROM)?;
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
        timeline.barrier(last, next, &[], &[barrier])
    }

    /// Leaves a borrowed image that this frame has used in the layout that the host asked for.
    pub fn hand_back(&mut self, timeline: &mut Timeline) -> Result<()> {
        if let Owner::Host(layouts) = self.owner
            && self.last_use.is_some()
        {
            self.prepare(timeline, Use::by_host(layouts.exit))?;
            self.last_use = None;
        }
        Ok(())
    }

    /// The view of all levels and layers, for sampling. The image must have been prepared.
    pub fn sampled_view(&mut self, device: &ash::Device) -> Result<vk::ImageView> {
        if self.sampled_view == vk::ImageView::null() {
            let ImageDescription { dimension, format, .. } = self.description;
            let view_type = match dimension {
                Dimension::D2 => vk::ImageViewType::TYPE_2D,
                Dimension::D3 => vk::ImageViewType::TYPE_3D,
                Dimension::Cube => vk::ImageViewType::CUBE,
                Dimension::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
            };
            let range = self.description.whole().aspect_mask(formats::sampled_aspect(format));
            let mut info = vk::ImageViewCreateInfo::default().view_type(view_type).subresource_range(range);
            // `Rgb8` is stored with an alpha, which a draw may have set to anything.
            if format == Format::Rgb8 {
                info.components.a = vk::ComponentSwizzle::ONE;
            }
            self.sampled_view = self.create_view(device, info)?;
        }
        Ok(self.sampled_view)
    }

    /// The view of one level and layer, for drawing to. The image must have been prepared.
    pub fn attachment_view(&mut self, device: &ash::Device, view: TextureView) -> Result<vk::ImageView> {
        let TextureView { level, layer, .. } = view;
        if let Some(known) = self.attachment_views.iter().find(|known| known.level == level && known.layer == layer) {
            return Ok(known.raw);
        }
        let whole = self.description.whole();
        assert!(level < whole.level_count && layer < whole.layer_count, "the GPU would draw outside the image");
        let range = whole.base_mip_level(level).level_count(1).base_array_layer(layer).layer_count(1);
        let info = vk::ImageViewCreateInfo::default().view_type(vk::ImageViewType::TYPE_2D).subresource_range(range);
        let raw = self.create_view(device, info)?;
        self.attachment_views.push(AttachmentView { level, layer, raw });
        Ok(raw)
    }

    fn create_view(&self, device: &ash::Device, info: vk::ImageViewCreateInfo) -> Result<vk::ImageView> {
        let info = info.image(self.raw).format(self.description.stored);
        // SAFETY: the image has memory, and the levels and layers of the view.
        unsafe { device.create_image_view(&info, None) }.doing("make an image's view")
    }

    /// Frees the image once the GPU is done with it. Of a borrowed one, only our views are freed.
    pub fn free(mut self, timeline: &mut Timeline) {
        // Only a frame that has begun can have used the image, so this cannot fail.
        _ = self.hand_back(timeline);
        let Self { raw, sampled_view, attachment_views, owner, .. } = self;
        let bytes = if let Owner::Us(allocation) = &owner { allocation.size() as usize } else { 0 };
        // SAFETY: the GPU is done with these objects, and Vulkan allows each to be null.
        timeline.discard(bytes, move |device, allocator| unsafe {
            device.destroy_image_view(sampled_view, None);
            for view in attachment_views {
                device.destroy_image_view(view.raw, None);
            }
            if let Owner::Us(allocation) = owner {
                device.destroy_image(raw, None);
                _ = allocator.free(allocation);
            }
        });
    }
}
