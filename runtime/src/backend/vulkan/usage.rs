//! The ways to use an image or a buffer. Two successive uses give the barrier that must come between them.

use ash::vk::{
    self, AccessFlags as Access, ImageLayout as Layout, ImageUsageFlags as Usage, PipelineStageFlags as Stage,
};

use super::timeline::Timeline;
use crate::{error::Result, resource::Format};

/// One way to use an image or a buffer. For a buffer, `layout` and `usage` mean nothing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Use {
    pub layout: Layout,
    pub stages: Stage,
    pub access: Access,
    /// The usage that an image must have been made with.
    pub usage: Usage,
}

impl Use {
    const TESSELLATION: Stage =
        Stage::from_raw(Stage::TESSELLATION_CONTROL_SHADER.as_raw() | Stage::TESSELLATION_EVALUATION_SHADER.as_raw());
    const SHADERS: Stage = Stage::from_raw(
        Stage::VERTEX_SHADER.as_raw()
            | Self::TESSELLATION.as_raw()
            | Stage::GEOMETRY_SHADER.as_raw()
            | Stage::FRAGMENT_SHADER.as_raw()
            | Stage::COMPUTE_SHADER.as_raw(),
    );

    /// What a new image or buffer has had.
    pub const NONE: Self =
        Self { layout: Layout::UNDEFINED, stages: Stage::TOP_OF_PIPE, access: Access::NONE, usage: Usage::empty() };
    /// A shader samples an image.
    pub const SHADER_READ: Self = Self {
        layout: Layout::SHADER_READ_ONLY_OPTIMAL,
        stages: Self::SHADERS,
        access: Access::SHADER_READ,
        usage: Usage::SAMPLED,
    };
    /// A draw or a dispatch reads a buffer. It covers every way, since one draw may read a buffer in several.
    pub const BUFFER_READ: Self = Self {
        stages: Stage::from_raw(Self::SHADERS.as_raw() | Stage::DRAW_INDIRECT.as_raw() | Stage::VERTEX_INPUT.as_raw()),
        access: Access::from_raw(
            Access::SHADER_READ.as_raw()
                | Access::UNIFORM_READ.as_raw()
                | Access::INDIRECT_COMMAND_READ.as_raw()
                | Access::INDEX_READ.as_raw()
                | Access::VERTEX_ATTRIBUTE_READ.as_raw(),
        ),
        ..Self::SHADER_READ
    };
    /// A shader reads and writes a storage block or an image.
    pub const SHADER_WRITE: Self = Self {
        layout: Layout::GENERAL,
        stages: Self::SHADERS,
        access: Access::from_raw(Access::SHADER_READ.as_raw() | Access::SHADER_WRITE.as_raw()),
        usage: Usage::STORAGE,
    };
    pub const COPY_FROM: Self = Self {
        layout: Layout::TRANSFER_SRC_OPTIMAL,
        stages: Stage::TRANSFER,
        access: Access::TRANSFER_READ,
        usage: Usage::TRANSFER_SRC,
    };
    pub const COPY_TO: Self = Self {
        layout: Layout::TRANSFER_DST_OPTIMAL,
        stages: Stage::TRANSFER,
        access: Access::TRANSFER_WRITE,
        usage: Usage::TRANSFER_DST,
    };
    pub const CPU_READ: Self =
        Self { layout: Layout::GENERAL, stages: Stage::HOST, access: Access::HOST_READ, usage: Usage::empty() };

    /// A render pass draws to an image of this format.
    pub fn attachment(format: Format) -> Self {
        if format.is_depth() {
            Self {
                layout: Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                stages: Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                access: Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                usage: Usage::DEPTH_STENCIL_ATTACHMENT,
            }
        } else {
            Self {
                layout: Layout::COLOR_ATTACHMENT_OPTIMAL,
                stages: Stage::COLOR_ATTACHMENT_OUTPUT,
                access: Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                usage: Usage::COLOR_ATTACHMENT,
            }
        }
    }

    /// The host does anything at all with an image in this layout.
    pub fn by_host(layout: Layout) -> Self {
        let access = Access::MEMORY_READ | Access::MEMORY_WRITE;
        Self { layout, stages: Stage::ALL_COMMANDS, access, usage: Usage::empty() }
    }

    /// The stages of our uses that a device with these features lacks.
    pub fn stages_missing_from(features: &ash::vk::PhysicalDeviceFeatures) -> Stage {
        let unless = |feature, stages| if feature == ash::vk::TRUE { Stage::empty() } else { stages };
        unless(features.geometry_shader, Stage::GEOMETRY_SHADER)
            | unless(features.tessellation_shader, Self::TESSELLATION)
    }

    /// Makes `next` the last use of a buffer, after the barrier that this one needs before it, if any.
    pub fn advance_buffer(&mut self, timeline: &mut Timeline, buffer: vk::Buffer, next: Self) -> Result<()> {
        if next.can_follow(*self) {
            return Ok(());
        }
        let barrier = vk::BufferMemoryBarrier::default()
            .buffer(buffer)
            .size(vk::WHOLE_SIZE)
            .src_access_mask(self.access)
            .dst_access_mask(next.access)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
        timeline.barrier(*self, next, &[barrier], &[])?;
        *self = next;
        Ok(())
    }

    /// Whether this use needs no barrier after `last`, because both only read, and in the same way.
    pub fn can_follow(self, last: Self) -> bool {
        self == last && [Self::SHADER_READ, Self::BUFFER_READ, Self::COPY_FROM].contains(&self)
    }
}
