//! Clearing a pass's views.

use ash::vk;
use glam::Vec4;

use super::{device::Device, formats, passes::rectangle};
use crate::{
    backend::{Load, PassDescriptor},
    error::Result,
    resource::{Format, Sampled, TargetId},
};

impl Device {
    /// Clears the views that the pass loads with a value.
    pub fn clear(&mut self, target: TargetId, pass: &PassDescriptor) -> Result<()> {
        let commands = self.begin_pass(target)?;
        let layer_count = self.target_layers(target);
        let area = [vk::ClearRect { rect: rectangle(pass.area.viewport()), base_array_layer: 0, layer_count }];
        for (index, view) in self.targets[target].attachments().iter().enumerate() {
            let format = self.textures[view.texture].format();
            let clear_value = if format.is_depth() {
                let Load::Clear(depth) = pass.depth.load else { continue };
                vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }
            } else {
                let Load::Clear(color) = pass.colors[index].load else { continue };
                vk::ClearValue { color: clear_color(format, color) }
            };
            let clear = vk::ClearAttachment {
                aspect_mask: formats::aspects(format),
                color_attachment: index as u32,
                clear_value,
            };
            // SAFETY: the buffer is recording, in the target's pass, and the area lies in the target and is not empty.
            unsafe { self.timeline.device().cmd_clear_attachments(commands, &[clear], &area) };
        }
        Ok(())
    }
}

fn clear_color(format: Format, color: Vec4) -> vk::ClearColorValue {
    match format.sampled() {
        Sampled::Uint => vk::ClearColorValue { uint32: color.as_uvec4().into() },
        Sampled::Int => vk::ClearColorValue { int32: color.as_ivec4().into() },
        _ => vk::ClearColorValue { float32: color.into() },
    }
}
