//! What a device has, asked once.

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::{Raw, formats::FORMATS};
use crate::{
    backend::{Limits, MAX_OUTPUTS, StageLimits},
    error::{Error, Result},
    resource::Format,
    source::PerStage,
};

pub(super) struct Capabilities {
    pub name: String,
    pub limits: Limits,
    pub device: vk::PhysicalDeviceLimits,
    pub raw: Raw,
    sample_counts: vk::SampleCountFlags,
}

/// The Vulkan format in which a device holds one of ours.
pub(super) struct StoredFormat {
    pub raw: vk::Format,
    pub features: Feature,
}

impl Capabilities {
    pub fn query(raw: Raw) -> Result<Self> {
        // SAFETY: the device is the instance's.
        let properties = unsafe { raw.instance.get_physical_device_properties(raw.physical_device) };
        let device = properties.limits;
        let version = properties.api_version;
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        let name = format!("{name}, Vulkan {}.{}", vk::api_version_major(version), vk::api_version_minor(version));
        if version < vk::API_VERSION_1_1 {
            return Err(Error::Unsupported(format!("Vulkan 1.1 is needed, and this is {name}")));
        }
        let sample_counts = device.framebuffer_color_sample_counts
            & device.framebuffer_depth_sample_counts
            & device.framebuffer_stencil_sample_counts
            & device.sampled_image_color_sample_counts
            & device.sampled_image_depth_sample_counts
            & device.sampled_image_stencil_sample_counts;
        let uniform_blocks =
            device.max_per_stage_descriptor_uniform_buffers.min(device.max_descriptor_set_uniform_buffers_dynamic);
        // Some devices allow a million, for which the pools would have to be made.
        const SAMPLERS: u32 = 1024;
        let stage = StageLimits {
            samplers: SAMPLERS
                .min(device.max_per_stage_descriptor_samplers)
                .min(device.max_per_stage_descriptor_sampled_images) as usize,
            components: device.max_uniform_buffer_range as usize / 4,
            uniform_blocks: uniform_blocks as usize,
            storage_blocks: device.max_per_stage_descriptor_storage_buffers as usize,
        };
        // Any texture may be drawn to later, and an image with that usage must fit in a framebuffer.
        let drawable = |side: u32| side.min(device.max_framebuffer_width).min(device.max_framebuffer_height) as usize;
        let if_enabled = |feature, limit: u32| if feature == vk::TRUE { limit as usize } else { 0 };
        let mut limits = Limits {
            texture_size: drawable(device.max_image_dimension2_d),
            texture_3d_size: drawable(device.max_image_dimension3_d),
            cube_size: drawable(device.max_image_dimension_cube),
            layers: device.max_image_array_layers as usize,
            buffer_texels: device.max_texel_buffer_elements as usize,
            anisotropy: if raw.features.sampler_anisotropy == vk::TRUE {
                device.max_sampler_anisotropy as usize
            } else {
                1
            },
            images: SAMPLERS.min(device.max_descriptor_set_storage_images) as usize,
            outputs: MAX_OUTPUTS.min(device.max_color_attachments as usize),
            samples: 1 << sample_counts.as_raw().max(1).ilog2(),
            samplers: device.max_descriptor_set_samplers.min(device.max_descriptor_set_sampled_images) as usize,
            uniform_block_size: device.max_uniform_buffer_range as usize,
            block_alignment: device.min_uniform_buffer_offset_alignment as usize,
            storage_block_size: device.max_storage_buffer_range as usize,
            work_groups: device.max_compute_work_group_count.into(),
            patch_vertices: if_enabled(raw.features.tessellation_shader, device.max_tessellation_patch_size),
            tessellation_level: if_enabled(raw.features.tessellation_shader, device.max_tessellation_generation_level),
            geometry_vertices: if_enabled(raw.features.geometry_shader, device.max_geometry_output_vertices),
            stages: PerStage::default(),
        };
        limits.stages = PerStage::from_fn(|each| if limits.has_stage(each) { stage } else { StageLimits::default() });
        Ok(Self { name, limits, device, raw, sample_counts })
    }

    /// What the device can do with a format. All images that we make or borrow have optimal tiling.
    pub fn format_properties(&self, format: vk::Format) -> vk::FormatProperties {
        // SAFETY: the device is the instance's.
        unsafe { self.raw.instance.get_physical_device_format_properties(self.raw.physical_device, format) }
    }

    /// The first of the Vulkan formats that could hold `format` which this device can use.
    pub fn stored_format(&self, format: Format) -> Option<StoredFormat> {
        let (_, candidates) = FORMATS.iter().find(|(known, _)| *known == format)?;
        let needed = Feature::SAMPLED_IMAGE
            | if format.is_depth() { Feature::DEPTH_STENCIL_ATTACHMENT } else { Feature::empty() };
        candidates
            .iter()
            .map(|&raw| StoredFormat { raw, features: self.format_properties(raw).optimal_tiling_features })
            .find(|stored| stored.features.contains(needed))
    }

    /// The least count of samples that the device has and that is enough, as OpenGL chooses it.
    pub fn samples(&self, wanted: u32) -> vk::SampleCountFlags {
        let mut counts = (0..7).map(|bit| vk::SampleCountFlags::from_raw(1 << bit));
        let enough = counts.find(|&count| count.as_raw() >= wanted && self.sample_counts.contains(count));
        enough.unwrap_or(vk::SampleCountFlags::TYPE_1)
    }
}

/// Fails with a message that names the feature, unless it is enabled.
pub(super) fn need(enabled: vk::Bool32, feature: &str) -> Result<()> {
    if enabled == vk::TRUE {
        return Ok(());
    }
    Err(Error::Unsupported(format!("the device's feature `{feature}` is needed, and is not enabled")))
}
