//! An image, its views, and the barriers between its uses.
//!
//! Each level remembers its own last use, so that one can be sampled while the next is drawn to. The layers of a level
//! move together, since a draw never uses two of them in different ways.

use ash::vk;
use glam::{UVec2, UVec3};
use gpu_allocator::{MemoryLocation, vulkan::Allocation};

use super::{error::Doing, formats, timeline::Timeline, usage::Use};
use crate::{
    backend::{Subresource, TexelBox},
    error::{Error, Result},
    resource::{Dimension, Format, Levels},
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
        self.level(0).extent
    }

    /// The same image, in a format that holds what its compressed one decodes to. sRGB stays encoded.
    pub fn decompressed(self) -> Self {
        if self.format.is_srgb() {
            Self { format: Format::Srgba8, stored: vk::Format::R8G8B8A8_SRGB, ..self }
        } else {
            Self { format: Format::Rgba32F, stored: vk::Format::R32G32B32A32_SFLOAT, ..self }
        }
    }

    /// The width and the height of one level.
    pub fn level_size(&self, level: u32) -> UVec2 {
        self.all_of(level).size.truncate()
    }

    /// All texels of one level.
    pub fn all_of(&self, level: u32) -> TexelBox {
        TexelBox::whole(level, self.dimension.level_size(self.size, level))
    }

    /// All texels of one level, in Vulkan's terms.
    pub fn level(&self, level: u32) -> Region {
        self.region(self.all_of(level))
    }

    /// A box in Vulkan's terms, in which the `z` of a volume is a coordinate, and that of any other shape a layer.
    pub fn region(&self, texels: TexelBox) -> Region {
        let TexelBox { level, origin, size } = texels;
        let is_inside = level < self.levels && origin.saturating_add(size).cmple(self.all_of(level).size).all();
        assert!(is_inside, "the GPU would reach outside the image");
        let (z, depth, base_array_layer, layer_count) =
            if self.dimension == Dimension::D3 { (origin.z, size.z, 0, 1) } else { (0, 1, origin.z, size.z) };
        let aspect_mask = formats::aspects(self.format);
        Region {
            layers: vk::ImageSubresourceLayers { aspect_mask, mip_level: level, base_array_layer, layer_count },
            offset: vk::Offset3D { x: origin.x as i32, y: origin.y as i32, z: z as i32 },
            extent: vk::Extent3D { width: size.x, height: size.y, depth },
        }
    }

    /// All layers of these levels.
    fn range(&self, levels: Levels) -> vk::ImageSubresourceRange {
        let vk::ImageSubresourceLayers { aspect_mask, layer_count, .. } = self.level(0).layers;
        let Levels { first: base_mip_level, count: level_count } = levels.within(self.levels);
        vk::ImageSubresourceRange { aspect_mask, base_mip_level, level_count, base_array_layer: 0, layer_count }
    }
}

/// A box of texels, as the commands that copy take it.
#[derive(Clone, Copy)]
pub(super) struct Region {
    pub layers: vk::ImageSubresourceLayers,
    pub offset: vk::Offset3D,
    pub extent: vk::Extent3D,
}

impl Region {
    /// The blit that stretches this region over `to`.
    pub fn blit_to(self, to: Self) -> vk::ImageBlit {
        vk::ImageBlit {
            src_subresource: self.layers,
            src_offsets: self.corners(),
            dst_subresource: to.layers,
            dst_offsets: to.corners(),
        }
    }

    fn corners(self) -> [vk::Offset3D; 2] {
        let Self { offset, extent, .. } = self;
        let (x, y, z) =
            (offset.x + extent.width as i32, offset.y + extent.height as i32, offset.z + extent.depth as i32);
        [offset, vk::Offset3D { x, y, z }]
    }
}

pub(super) struct Image {
    description: ImageDescription,
    /// It is null until the image has memory.
    raw: vk::Image,
    /// Unlike the raw handle, which a driver may give out again, this names no other image.
    serial: u64,
    /// The views that have been needed so far.
    views: Vec<(ViewKey, vk::ImageView)>,
    /// The last use of each level.
    last_uses: Vec<Use>,
    /// Whether the host has the image, as it has a borrowed one between frames.
    is_with_host: bool,
    owner: Owner,
}

/// What a view of an image is for, and of which part.
#[derive(Clone, Copy, PartialEq)]
enum ViewKey {
    Sampled(Levels),
    Storage { level: u32, layer: Option<u32> },
    Attachment { level: u32, layer: Option<u32> },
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
            views: Vec::new(),
            last_uses: vec![Use::NONE; description.levels as usize],
            is_with_host: false,
            owner: Owner::Us(Allocation::default()),
        }
    }

    pub fn borrowed(description: ImageDescription, raw: vk::Image, layouts: HostLayouts) -> Self {
        let last_uses = vec![Use::by_host(layouts.entry); description.levels as usize];
        Self { raw, last_uses, is_with_host: true, owner: Owner::Host(layouts), ..Self::planned(description) }
    }

    /// An image with memory, and undefined texels.
    pub fn new(timeline: &mut Timeline, description: ImageDescription) -> Result<Self> {
        let flags = match description.dimension {
            Dimension::Cube | Dimension::CubeArray => vk::ImageCreateFlags::CUBE_COMPATIBLE,
            // The slices of a volume are drawn to as the layers of an array.
            Dimension::D3 if description.usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT) => {
                vk::ImageCreateFlags::TYPE_2D_ARRAY_COMPATIBLE
            }
            _ => vk::ImageCreateFlags::empty(),
        };
        let is_3d = description.dimension == Dimension::D3;
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(if is_3d { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(description.stored)
            .extent(description.extent())
            .mip_levels(description.levels)
            .array_layers(description.level(0).layers.layer_count)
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

    /// [`prepare_levels`](Self::prepare_levels), for all of them.
    pub fn prepare(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        self.prepare_levels(timeline, Levels::ALL, next)
    }

    /// Records the barriers between these levels' last uses and the next, if any are needed. A barrier ends any render pass.
    pub fn prepare_levels(&mut self, timeline: &mut Timeline, levels: Levels, next: Use) -> Result<()> {
        let std::ops::Range { start: mut first, end } = levels.within(self.description.levels).range();
        while first < end {
            // Neighbours that had the same use share one barrier.
            let last = self.last_uses[first as usize];
            let count = self.last_uses[first as usize..end as usize].iter().take_while(|&&other| other == last).count();
            if !next.can_follow(last) {
                self.ready_for(timeline, next)?;
                self.barrier(timeline, self.description.range(Levels { first, count: count as u32 }), last, next)?;
                self.last_uses[first as usize..][..count].fill(next);
                self.is_with_host = false;
            }
            first += count as u32;
        }
        Ok(())
    }

    /// Fails unless the image can be used in this way, and gives it memory if it has none.
    fn ready_for(&mut self, timeline: &mut Timeline, next: Use) -> Result<()> {
        let ImageDescription { stored, usage, .. } = self.description;
        if !usage.contains(next.usage) {
            let mut fault = format!("this needs the usage {:?}, which the {stored:?} image lacks", next.usage);
            if next == Use::COPY_FROM {
                fault += "; with `Rows::TopFirst`, an image is sampled through a mirrored copy";
            }
            return Err(Error::Usage(fault));
        }
        let is_discarded = self.is_with_host && self.last_uses[0].layout == vk::ImageLayout::UNDEFINED;
        if is_discarded && [Use::SHADER_READ, Use::COPY_FROM].contains(&next) {
            return Err(Error::Usage(format!(
                "the {stored:?} image that was borrowed is read, but its `entry` layout is UNDEFINED, which discards it"
            )));
        }
        if self.raw == vk::Image::null() {
            *self = Self::new(timeline, self.description)?;
        }
        Ok(())
    }

    fn barrier(&self, timeline: &mut Timeline, range: vk::ImageSubresourceRange, last: Use, next: Use) -> Result<()> {
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.raw)
            // With `maintenance9`, which a host may enable, the one layer of a volume would mean only its first slice.
            .subresource_range(range.layer_count(vk::REMAINING_ARRAY_LAYERS))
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
            && !self.is_with_host
        {
            self.prepare(timeline, Use::by_host(layouts.exit))?;
            self.last_uses.fill(Use::by_host(layouts.entry));
            self.is_with_host = true;
        }
        Ok(())
    }

    /// The view of all layers of these levels, for sampling. They must have been prepared.
    pub fn sampled_view(&mut self, device: &ash::Device, levels: Levels) -> Result<vk::ImageView> {
        self.view(device, ViewKey::Sampled(levels))
    }

    /// The view of one level, and of one layer or all, for a shader's image. The level must have been prepared.
    pub fn storage_view(&mut self, device: &ash::Device, level: u32, layer: Option<u32>) -> Result<vk::ImageView> {
        self.view(device, ViewKey::Storage { level, layer })
    }

    /// The view for drawing to. Its level must have been prepared.
    pub fn attachment_view(&mut self, device: &ash::Device, view: Subresource) -> Result<vk::ImageView> {
        self.view(device, ViewKey::Attachment { level: view.level, layer: view.layer })
    }

    fn view(&mut self, device: &ash::Device, key: ViewKey) -> Result<vk::ImageView> {
        if let Some(&(_, known)) = self.views.iter().find(|(known, _)| *known == key) {
            return Ok(known);
        }
        let info = self.describe_view(key).image(self.raw).format(self.description.stored);
        // SAFETY: the image has memory, and the levels and layers of the view.
        let view = unsafe { device.create_image_view(&info, None) }.doing("make an image's view")?;
        self.views.push((key, view));
        Ok(view)
    }

    fn describe_view(&self, key: ViewKey) -> vk::ImageViewCreateInfo<'static> {
        use vk::ImageViewType as Type;
        let description = &self.description;
        let own_type = match description.dimension {
            Dimension::D3 => Type::TYPE_3D,
            Dimension::Cube => Type::CUBE,
            Dimension::D2Array => Type::TYPE_2D_ARRAY,
            Dimension::CubeArray => Type::CUBE_ARRAY,
            _ => Type::TYPE_2D,
        };
        let mut info = vk::ImageViewCreateInfo::default();
        let (view_type, range) = match key {
            ViewKey::Sampled(levels) => {
                // `Rgb8` is stored with an alpha, which a draw may have set to anything.
                if description.format == Format::Rgb8 {
                    info.components.a = vk::ComponentSwizzle::ONE;
                }
                (own_type, description.range(levels).aspect_mask(formats::sampled_aspect(description.format)))
            }
            ViewKey::Storage { level, layer: None } => (own_type, description.range(Levels::one(level))),
            ViewKey::Attachment { level, layer: None } => {
                let layers = description.all_of(level).size.z;
                (Type::TYPE_2D_ARRAY, description.range(Levels::one(level)).layer_count(layers))
            }
            ViewKey::Storage { level, layer: Some(layer) } | ViewKey::Attachment { level, layer: Some(layer) } => {
                assert!(layer < description.all_of(level).size.z, "the GPU would write outside the image");
                (Type::TYPE_2D, description.range(Levels::one(level)).base_array_layer(layer).layer_count(1))
            }
        };
        assert!(range.level_count > 0, "the GPU would reach outside the image");
        info.view_type(view_type).subresource_range(range)
    }

    /// Frees the image once the GPU is done with it. Of a borrowed one, only our views are freed.
    pub fn free(mut self, timeline: &mut Timeline) {
        // Only a frame that has begun can have used the image, so this cannot fail.
        _ = self.hand_back(timeline);
        let Self { raw, views, owner, .. } = self;
        let bytes = if let Owner::Us(allocation) = &owner { allocation.size() as usize } else { 0 };
        // SAFETY: the GPU is done with these objects, and Vulkan allows each to be null.
        timeline.discard(bytes, move |device, allocator| unsafe {
            for (_, view) in views {
                device.destroy_image_view(view, None);
            }
            if let Owner::Us(allocation) = owner {
                device.destroy_image(raw, None);
                _ = allocator.free(allocation);
            }
        });
    }
}
