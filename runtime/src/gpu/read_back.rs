//! Reading the texels of textures and targets back to the CPU.

use bytemuck::Pod;
use glam::{UVec4, Vec4};

use super::{Context, Gpu, Target, Texture, TextureView, memory};
use crate::{
    backend::{HostState, Readable, Rows, TextureBox, Viewport},
    error::{Error, Result},
    resource::{Format, Sampled},
};

impl Texture {
    /// The texels as they are stored, bottom row first. Missing colours are 0 and a missing alpha is 1; depth is in x.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.view().read(gpu)
    }

    /// The texels of an integer format, exactly. For a signed one, add `as_ivec4()`.
    pub fn read_integers(&self, gpu: &mut Gpu) -> Result<Vec<UVec4>> {
        self.view().read_integers(gpu)
    }
}

impl TextureView {
    /// The texels, layer after layer. See [`Texture::read`]. A compressed format is decoded.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.read_area(gpu, Viewport::whole(self.size()))
    }

    /// The texels of an integer format, layer after layer. See [`Texture::read_integers`].
    pub fn read_integers(&self, gpu: &mut Gpu) -> Result<Vec<UVec4>> {
        if self.format().sampled() == Sampled::Float {
            return Err(Error::Usage(format!("{:?} is not an integer format; use `read`", self.format())));
        }
        self.read_bits(gpu, Viewport::whole(self.size()))
    }

    pub(super) fn read_area(&self, gpu: &mut Gpu, area: Viewport) -> Result<Vec<Vec4>> {
        let mut texels = self.read_bits(gpu, area)?;
        convert_integers_to_floats(&mut texels, self.format());
        Ok(texels)
    }

    fn read_bits<T: Pod>(&self, gpu: &mut Gpu, area: Viewport) -> Result<Vec<T>> {
        let texels = self.texels()?;
        gpu.run(HostState::Restore, |context| {
            let source = TextureBox { texture: self.resolved_id(context)?, texels };
            let layers = (0..texels.size.z).map(|layer| Readable::Texture(source.layer(layer)));
            read_bits(context, layers, self.format(), area)
        })
    }
}

impl Target {
    /// The pixels of the first output as they are stored, bottom row first. See [`Texture::read`].
    ///
    /// Of a layered target it reads the first layer. To read the others, use their views.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        if let Some(view) = self.views().first() {
            let first_layer = if view.is_layered() { &view.layer(0) } else { view };
            return first_layer.read_area(gpu, self.viewport());
        }
        // The window and a borrowed framebuffer have float or 8-bit outputs, so the bits are those of floats.
        gpu.run(HostState::Restore, |context| {
            let area = self.render_area(context)?;
            let source = Readable::Framebuffer(area.framebuffer);
            let mut pixels = read_bits(context, [source].into_iter(), self.format(), area.viewport())?;
            if area.rows == Rows::TopFirst {
                reverse_rows(&mut pixels, self.size().x as usize);
            }
            Ok(pixels)
        })
    }
}

/// The bits that the backend reads from each of the layers, in a type of four words.
fn read_bits<T: Pod>(
    context: &mut Context,
    layers: impl ExactSizeIterator<Item = Readable>,
    format: Format,
    area: Viewport,
) -> Result<Vec<T>> {
    let side = area.size.max_element() as usize;
    Error::check_limit("the longer side of the picture to read", side, context.backend.limits().texture_size)?;
    let layer_length = memory::area(area.size);
    let mut texels = memory::zeroed(layer_length * layers.len() as u64)?;
    for (source, layer) in layers.zip(texels.chunks_mut(layer_length.max(1) as usize)) {
        context.backend.read(source, format, area, bytemuck::cast_slice_mut(layer))?;
    }
    Ok(texels)
}

/// Turns a picture upside down. Reversing all pixels, and then each row, needs no second buffer.
fn reverse_rows(pixels: &mut [Vec4], width: usize) {
    pixels.reverse();
    for row in pixels.chunks_mut(width.max(1)) {
        row.reverse();
    }
}

/// Replaces the bits of an integer format by the floats of the same value. Other formats hold floats already.
fn convert_integers_to_floats(texels: &mut [Vec4], format: Format) {
    let convert: fn(UVec4) -> Vec4 = match format.sampled() {
        Sampled::Uint => |words| words.as_vec4(),
        Sampled::Int => |words| words.as_ivec4().as_vec4(),
        _ => return,
    };
    for texel in texels {
        *texel = convert(bytemuck::cast(*texel));
    }
}
