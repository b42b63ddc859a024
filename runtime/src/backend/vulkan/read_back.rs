//! Reading back. A command copies to a staging buffer, which the CPU reads once that frame has finished.

use ash::vk;

use super::{
    device::Device,
    formats,
    image::{Image, ImageDescription},
    memory::Buffer,
    targets::target_of,
    textures::{buffer_copy, check_texel_layout_is_known},
    timeline::Timeline,
    usage::Use,
};
use crate::{
    backend::{Readable, TexelBox, TextureBox, TextureRead},
    error::Result,
    resource::{Format, Levels, memory},
};

/// Bytes on their way to the CPU.
pub(super) struct Staging {
    buffer: Buffer,
    length: usize,
    /// The frame that writes them.
    frame: u64,
}

/// The texels of a read, as their image stores them. Any stencil follows all the depths.
pub(super) struct StagedTexels {
    staging: Staging,
    read: TextureRead,
    /// The format of the image that was copied, and the Vulkan format that holds it.
    format: Format,
    stored: vk::Format,
}

impl Staging {
    /// Its frame must have finished.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer.allocation.mapped_slice().unwrap_or_default()[..self.length]
    }

    pub fn free(self, timeline: &mut Timeline) {
        timeline.return_read_buffer(self.buffer, self.frame);
    }
}

impl StagedTexels {
    /// Gives the bytes of the read. Its frame must have finished.
    pub fn copy_to(&self, bytes: &mut [u8]) {
        let Self { read, format, stored, .. } = *self;
        let count = bytes.len() / read.format.bytes();
        let (texels, stencils) = self.staging.bytes().split_at(count * formats::stored_bytes(format));
        read.copy_rows(texels, bytes, |from, to| formats::from_stored(format, stored, read.format, from, to));
        if !stencils.is_empty() {
            read.copy_rows(stencils, bytes, formats::add_stencils);
        }
    }

    pub fn free(self, timeline: &mut Timeline) {
        self.staging.free(timeline);
    }
}

impl Device {
    /// Has `copy` record the commands that fill a buffer of `length` bytes, and readies that for the CPU.
    pub fn copy_to_cpu(
        &mut self,
        length: usize,
        copy: impl FnOnce(&mut Self, vk::Buffer) -> Result<()>,
    ) -> Result<Staging> {
        self.timeline.commands()?;
        let staging = Staging { buffer: self.timeline.take_read_buffer(length)?, length, frame: self.timeline.frame() };
        let mut last_use = Use::COPY_TO;
        let copied = copy(self, staging.buffer.raw);
        match copied.and_then(|()| last_use.advance_buffer(&mut self.timeline, staging.buffer.raw, Use::CPU_READ)) {
            Ok(()) => Ok(staging),
            Err(error) => {
                staging.free(&mut self.timeline);
                Err(error)
            }
        }
    }

    /// Records the commands of a read.
    pub fn stage_texels(&mut self, read: TextureRead) -> Result<StagedTexels> {
        let texture = match read.source {
            Readable::Texture(texture) => texture,
            Readable::Framebuffer(framebuffer, _) => self.targets[target_of(framebuffer)?].views()[0].texture,
        };
        let image = self.textures[texture].image.description();
        check_texel_layout_is_known(image.stored)?;
        let ImageDescription { format, stored, .. } =
            if image.format.is_compressed() { image.decompressed() } else { image };
        let size = read.texels.size;
        let count = memory::area(size.truncate()) * u64::from(size.z);
        let texel_bytes = count * formats::stored_bytes(format) as u64;
        let has_stencil = read.format == Format::Depth24Stencil8;
        let length = texel_bytes + if has_stencil { count } else { 0 };
        let length = usize::try_from(length).map_err(|_| memory::out_of_memory::<u8>(length))?;
        let source = TextureBox { texture, texels: read.texels };
        let staging = self.copy_to_cpu(length, |device, buffer| {
            if image.format.is_compressed() {
                return device.copy_decompressed(source, buffer, texel_bytes / u64::from(size.z));
            }
            let (image, timeline) = (&mut device.textures[texture].image, &mut device.timeline);
            copy_aspect(timeline, image, read.texels, formats::sampled_aspect(format), buffer, 0)?;
            if has_stencil {
                copy_aspect(timeline, image, read.texels, vk::ImageAspectFlags::STENCIL, buffer, texel_bytes)?;
            }
            Ok(())
        })?;
        Ok(StagedTexels { staging, read, format, stored })
    }

    /// Decodes each layer of a box in an image of its own, and copies it to the next `layer_bytes` of the buffer.
    fn copy_decompressed(&mut self, source: TextureBox, buffer: vk::Buffer, layer_bytes: u64) -> Result<()> {
        let TexelBox { level, origin, size } = source.texels;
        let whole_size = self.textures[source.texture].image.description().level_size(level).extend(1);
        for layer in 0..size.z {
            let whole_layer = TexelBox { level, origin: glam::UVec3::Z * (origin.z + layer), size: whole_size };
            let mut plain = self.decompressed(TextureBox { texels: whole_layer, ..source })?;
            let wanted = TexelBox { level: 0, origin: origin.with_z(0), size: size.with_z(1) };
            let offset = u64::from(layer) * layer_bytes;
            let copied =
                copy_aspect(&mut self.timeline, &mut plain, wanted, vk::ImageAspectFlags::COLOR, buffer, offset);
            plain.free(&mut self.timeline);
            copied?;
        }
        Ok(())
    }
}

/// Copies one aspect of a box to a buffer, which must have room for it after `offset`.
fn copy_aspect(
    timeline: &mut Timeline,
    image: &mut Image,
    texels: TexelBox,
    aspect: vk::ImageAspectFlags,
    buffer: vk::Buffer,
    offset: u64,
) -> Result<()> {
    image.prepare_levels(timeline, Levels::one(texels.level), Use::COPY_FROM)?;
    let commands = timeline.transfer_commands()?;
    let copy = [buffer_copy(image.description().region(texels), aspect).buffer_offset(offset)];
    // SAFETY: the buffer is recording, outside a pass, the box lies in the image, and the destination has room for it.
    unsafe { timeline.device().cmd_copy_image_to_buffer(commands, image.raw(), Use::COPY_FROM.layout, buffer, &copy) };
    Ok(())
}
