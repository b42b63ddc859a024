//! Filling a texture from the one that is drawn to in its place: by resolving samples, or by turning the rows over.

use ash::vk;

use super::{device::Device, image::ImageDescription, mipmaps::BLIT_FEATURES, usage::Use};
use crate::{
    backend::{ProgramDescriptor, Subresource, TextureBinding, Viewport},
    error::{Error, Result},
    resource::{Compare, DrawState, ProgramId, TargetId, TextureId},
    source::{FULL_SCREEN_VERTEX, Stage},
};

impl Device {
    pub fn resolve_from(&mut self, source: TextureId, texture: TextureId) -> Result<()> {
        let description = self.textures[texture].image.description();
        let features = self.textures[texture].features;
        if !features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE) {
            return Err(Error::Unsupported(format!("this device cannot sample {:?}", description.stored)));
        }
        let is_mirrored = self.textures[source].image.is_borrowed();
        if description.format.is_depth() && !is_mirrored {
            return self.resolve_depth(source, texture);
        }
        self.textures[source].image.prepare(&mut self.timeline, Use::COPY_FROM)?;
        self.textures[texture].image.prepare(&mut self.timeline, Use::COPY_TO)?;
        let commands = self.timeline.commands()?;
        let device = self.timeline.device();
        let from = self.textures[source].image.raw();
        let from_layout = Use::COPY_FROM.layout;
        let to = self.textures[texture].image.raw();
        let to_layout = Use::COPY_TO.layout;
        // SAFETY: the buffer is recording, and both images have this size and format.
        unsafe {
            if !is_mirrored {
                let level = description.level(0).layers;
                let whole = vk::ImageResolve::default().src_subresource(level).dst_subresource(level);
                device.cmd_resolve_image(
                    commands,
                    from,
                    from_layout,
                    to,
                    to_layout,
                    &[whole.extent(description.extent())],
                );
            } else if features.contains(BLIT_FEATURES) {
                let blit = [mirroring_blit(&description)];
                device.cmd_blit_image(commands, from, from_layout, to, to_layout, &blit, vk::Filter::NEAREST);
            } else {
                device.cmd_copy_image(commands, from, from_layout, to, to_layout, &mirroring_copies(&description));
            }
        }
        Ok(())
    }

    /// Vulkan 1.1 has no command that resolves depth, so a shader copies the first sample of each pixel.
    fn resolve_depth(&mut self, source: TextureId, texture: TextureId) -> Result<()> {
        let program = self.depth_resolve_program()?;
        let target = self.depth_resolve_target(texture)?;
        self.programs[program].samplers[0].texture = Some(TextureBinding::nearest(source));
        let whole = Viewport::whole(self.textures[texture].image.description().level_size(0));
        let setup = self.draw_setup(target, &DrawState::new().depth(Compare::Always), whole);
        self.draw_full_screen(program, setup)
    }

    fn depth_resolve_program(&mut self) -> Result<ProgramId> {
        if let Some(program) = self.depth_resolve_program {
            return Ok(program);
        }
        let [vertex, fragment] =
            [FULL_SCREEN_VERTEX, include_str!("first_sample.frag")].map(|text| format!("#version 450\n{text}"));
        let stages = [(Stage::Vertex, vertex.as_str()), (Stage::Fragment, fragment.as_str())];
        let descriptor = ProgramDescriptor {
            stages: &stages,
            prefix: "",
            storage_bindings: &[],
            pushed: &[],
            is_batch: false,
            clip_distances: 0,
        };
        let program = self.link_program(descriptor)?.id;
        self.depth_resolve_program = Some(program);
        Ok(program)
    }

    fn depth_resolve_target(&mut self, texture: TextureId) -> Result<TargetId> {
        if let Some(target) = self.textures[texture].depth_resolve_target {
            return Ok(target);
        }
        let target = self.create_internal_target(Subresource::whole(texture))?;
        self.textures[texture].depth_resolve_target = Some(target);
        Ok(target)
    }
}

fn mirroring_blit(description: &ImageDescription) -> vk::ImageBlit {
    let mut blit = description.level(0).blit_to(description.level(0));
    blit.src_offsets[0].y = description.size.y as i32;
    blit.src_offsets[1].y = 0;
    blit
}

/// One copy for each row. They stand in for the blit, which a device need not have for depth.
fn mirroring_copies(description: &ImageDescription) -> Vec<vk::ImageCopy> {
    let level = description.level(0).layers;
    let row = vk::ImageCopy::default().src_subresource(level).dst_subresource(level);
    let row = row.extent(description.extent().height(1));
    let height = description.size.y as i32;
    let at = |y| vk::Offset3D { x: 0, y, z: 0 };
    (0..height).map(|y| row.src_offset(at(y)).dst_offset(at(height - 1 - y))).collect()
}
