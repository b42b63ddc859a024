//! What is made from a texture's texels when it is next sampled: resolved samples, a mirrored copy, and mipmaps.

use ash::vk::{self, FormatFeatureFlags as Can};

use super::{
    MeshState,
    device::Device,
    image::{Image, Shape, Use},
    passes::Aim,
    program::Program,
};
use crate::{
    backend::{Canvas, Viewport},
    error::{Error, Result},
    resource::Sampling,
    source::{FULL_SCREEN_VERTEX, Stage},
};

const BLITS: Can = Can::from_raw(Can::BLIT_SRC.as_raw() | Can::BLIT_DST.as_raw());

impl Device {
    /// Brings a texture up to date with what was drawn to its source, if it has one.
    pub fn resolve(&mut self, id: usize) -> Result<()> {
        let texture = &self.textures[id];
        let (Some(source), true) = (texture.source, texture.source_changed) else { return Ok(()) };
        let (shape, mirrors) = (texture.image.shape, self.textures[source].image.is_borrowed());
        if !texture.can.contains(Can::SAMPLED_IMAGE) {
            return Err(Error::Driver(format!("this device cannot sample {:?}", shape.stored)));
        }
        if shape.format.is_depth() && !mirrors {
            self.resolve_depth(source, id)?;
        } else {
            self.textures[source].image.prepare(&mut self.timeline, Use::COPY_FROM)?;
            self.textures[id].image.prepare(&mut self.timeline, Use::COPY_TO)?;
            let (commands, device) = (self.timeline.commands()?, self.timeline.device());
            let (from, to) = (self.textures[source].image.raw, self.textures[id].image.raw);
            let (reading, writing) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
            // SAFETY: recording, and both images have this shape's size and format.
            unsafe {
                if mirrors && !self.textures[id].can.contains(BLITS) {
                    device.cmd_copy_image(commands, from, reading, to, writing, &mirrored_rows(&shape));
                } else if mirrors {
                    let mut mirror = blit(&shape, 0, 0);
                    (mirror.src_offsets[0].y, mirror.src_offsets[1].y) = (shape.size.y as i32, 0);
                    device.cmd_blit_image(commands, from, reading, to, writing, &[mirror], vk::Filter::NEAREST);
                } else {
                    let whole =
                        vk::ImageResolve::default().src_subresource(shape.level(0)).dst_subresource(shape.level(0));
                    device.cmd_resolve_image(commands, from, reading, to, writing, &[whole.extent(shape.extent())]);
                }
            }
        }
        self.textures[id].source_changed = false;
        Ok(())
    }

    /// Vulkan 1.1 has no command for this, so a shader copies the first sample.
    fn resolve_depth(&mut self, source: usize, id: usize) -> Result<()> {
        let program = match self.depth_resolver {
            Some(program) => program,
            None => {
                let [vertex, fragment] =
                    [FULL_SCREEN_VERTEX, include_str!("first_sample.frag")].map(|text| format!("#version 450\n{text}"));
                let linked = Program::link(self, &[(Stage::Vertex, &vertex), (Stage::Fragment, &fragment)], &[], false);
                *self.depth_resolver.insert(linked.map_err(|logs| Error::Driver(format!("{logs:?}")))?.id)
            }
        };
        let target = match self.textures[id].resolver {
            Some(target) => target,
            None => {
                let target = self.framed(Vec::new(), vec![id])?;
                *self.textures[id].resolver.insert(target)
            }
        };
        self.programs[program].samplers[0].texture = Some((source, Sampling::NEAREST));
        let viewport = Viewport::whole(self.textures[id].image.shape.size.truncate());
        let canvas = Canvas { target: Some(target), viewport, region: None, flip: None, srgb: false };
        let state = self.intern(&MeshState { depth_test: Some(vk::CompareOp::ALWAYS), ..MeshState::default() });
        self.cover(program, Aim { canvas, state, written: 0 })
    }

    /// A texture gets room for its mipmaps only when they are first needed.
    pub fn update_mipmaps(&mut self, id: usize) -> Result<()> {
        let texture = &self.textures[id];
        let shape = texture.image.shape;
        if texture.image.is_borrowed() || texture.mipmaps_current {
            return Ok(());
        }
        if !(texture.is_filtered() && texture.can.contains(BLITS)) {
            return Err(Error::Driver(format!("this device cannot make mipmaps of {:?}", shape.format)));
        }
        let (commands, extent) = (self.timeline.commands()?, shape.extent());
        let levels = extent.width.max(extent.height).max(extent.depth).ilog2() + 1;
        if shape.levels < levels {
            self.textures[id].image.prepare(&mut self.timeline, Use::COPY_FROM)?;
            let mut taller = Image::new(&mut self.timeline, Shape { levels, ..shape })?;
            taller.prepare(&mut self.timeline, Use::COPY_TO)?;
            let copy =
                vk::ImageCopy::default().src_subresource(shape.level(0)).dst_subresource(shape.level(0)).extent(extent);
            let (device, from) = (self.timeline.device(), self.textures[id].image.raw);
            // SAFETY: recording, and the first level of both has this extent.
            unsafe {
                device.cmd_copy_image(commands, from, Use::COPY_FROM.layout, taller.raw, Use::COPY_TO.layout, &[copy])
            };
            self.replace_image(id, taller);
        }
        let texture = &mut self.textures[id];
        let (image, reading, writing) = (texture.image.raw, Use::COPY_FROM.layout, Use::COPY_TO.layout);
        // SAFETY: recording, and the image has these levels, in these layouts, and can be filtered.
        texture.image.descend(&mut self.timeline, |device, level| unsafe {
            let halve = [blit(&shape, level - 1, level)];
            device.cmd_blit_image(commands, image, reading, image, writing, &halve, vk::Filter::LINEAR)
        })?;
        texture.mipmaps_current = true;
        Ok(())
    }
}

/// What stands in for a mirroring blit, which a device need not have for depth.
fn mirrored_rows(shape: &Shape) -> Vec<vk::ImageCopy> {
    let row = vk::ImageCopy::default().src_subresource(shape.level(0)).dst_subresource(shape.level(0));
    let (row, height) = (row.extent(shape.extent().height(1)), shape.size.y as i32);
    let at = |y| vk::Offset3D { x: 0, y, z: 0 };
    (0..height).map(|y| row.src_offset(at(y)).dst_offset(at(height - 1 - y))).collect()
}

fn blit(shape: &Shape, from: u32, to: u32) -> vk::ImageBlit {
    let corners = |level: u32| {
        let vk::Extent3D { width, height, depth } = shape.extent();
        let [x, y, z] = [width, height, depth].map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z }]
    };
    let (src_subresource, dst_subresource) = (shape.level(from), shape.level(to));
    vk::ImageBlit { src_subresource, src_offsets: corners(from), dst_subresource, dst_offsets: corners(to) }
}
