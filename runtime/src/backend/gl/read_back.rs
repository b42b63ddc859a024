//! Reading texels back, to our memory or to a buffer.

use glam::UVec2;
use glow::{DRAW_FRAMEBUFFER, HasContext, PixelPackData, READ_FRAMEBUFFER};

use super::{capabilities::Driver, device::Device, formats::PixelType, framebuffers::Attached, state_item::StateItem};
use crate::{
    backend::{Readable, Subresource, TextureBox, TextureRead, Textures, Viewport, texels},
    error::Result,
    resource::{Dimension, Format, TextureDescriptor, TextureId, memory},
};

/// How a read's texels leave GL.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    /// The format of the bytes that GL writes.
    pub format: Format,
    pixel_type: PixelType,
    route: Route,
}

#[derive(Clone, Copy, PartialEq)]
enum Route {
    Direct,
    /// GL reverses the rows, because this parameter of `glPixelStore` is set.
    PackedInReverse(u32),
    /// The texels are first blitted upside down to another texture.
    BlittedInReverse,
    /// A shader first copies their bits to a texture of integers.
    CopiedBits,
}

/// Where GL writes the texels.
pub(super) enum Destination<'a> {
    Memory(&'a mut [u8]),
    Buffer(glow::Buffer),
}

impl Device {
    pub fn read_now(&mut self, mut read: TextureRead, bytes: &mut [u8]) -> Result<()> {
        let mut transfer = self.plan_transfer(read)?;
        self.finish_before_read();
        if read.reverses_rows
            && let Some(route) = self.reversing_route(read, transfer)
        {
            transfer.route = route;
            read.reverses_rows = false;
        }
        receive(read, transfer.format, bytes, |room| self.read_layers(read, transfer, Destination::Memory(room)))
    }

    /// Waits for all queued work. A read would wait by itself, but after half a minute NVIDIA's has been seen to give zeros.
    pub fn finish_before_read(&self) {
        // SAFETY: the context is current.
        unsafe { self.gl.finish() };
    }

    /// Checks that a read can be done, and chooses the format that leaves the least to the CPU.
    pub fn plan_transfer(&mut self, read: TextureRead) -> Result<Transfer> {
        let es = self.capabilities.dialect.es;
        let (stored, is_texture) = match read.source {
            Readable::Texture(texture) => {
                self.textures[texture].check_storage()?;
                (self.textures[texture].format, true)
            }
            Readable::Framebuffer(_, format) => (format, false),
        };
        self.check_state_for_read(stored)?;
        if es && read.format == Format::Depth24Stencil8 {
            return Err(
                self.unsupported("`read` gives the depth, but reading a stencil needs desktop OpenGL or Vulkan")
            );
        }
        if is_texture && (!self.can_draw_to(stored) || es && stored.is_depth()) {
            let pixel_type = PixelType::of(Format::Rgba32Ui, es);
            return Ok(Transfer { format: Format::Rgba32F, pixel_type, route: Route::CopiedBits });
        }
        let direct = |format| Transfer { format, pixel_type: PixelType::of(format, es), route: Route::Direct };
        // GLES guarantees one format that loses nothing, and a driver may offer one more.
        let guaranteed = direct(match stored {
            Format::Rgb10A2 => Format::Rgb10A2,
            Format::R16 | Format::Rg16 | Format::Rgba16 => Format::Rgba16,
            _ if stored.is_normalized_bytes() => Format::Rgba8,
            _ => stored.widest(),
        });
        Ok(match stored {
            // GL fills the low bits of a depth with anything, and converting the word clears them.
            Format::Depth24 => Transfer { format: Format::Depth24Stencil8, ..direct(stored) },
            _ if stored.is_depth() => direct(stored),
            _ if texels::have_same_bytes(guaranteed.format, read.format) => guaranteed,
            _ if !es => direct(stored),
            _ if PixelType::of(stored, es) == guaranteed.pixel_type => guaranteed,
            _ if self.offered_pixel_type(read)? == PixelType::of(stored, es) => direct(stored),
            _ => guaranteed,
        })
    }

    /// Has GL write all layers, one after the other.
    pub fn read_layers(&mut self, read: TextureRead, transfer: Transfer, mut destination: Destination) -> Result<()> {
        let size = read.texels.size;
        let layer_bytes = transfer.format.byte_count(size.with_z(1));
        for layer in 0..size.z {
            let start = u64::from(layer) * layer_bytes;
            let (buffer, pixels) = match &mut destination {
                Destination::Memory(bytes) => {
                    let room = &mut bytes[start as usize..][..layer_bytes.try_into().unwrap_or(usize::MAX)];
                    (None, PixelPackData::Slice(Some(room)))
                }
                Destination::Buffer(buffer) => (Some(*buffer), PixelPackData::BufferOffset(start as u32)),
            };
            self.with_layer_to_read(read, layer, transfer.route, |device, origin| {
                device.pack_tightly(glow::PIXEL_PACK_BUFFER);
                device.state.set(StateItem::Buffer(glow::PIXEL_PACK_BUFFER, buffer));
                if let Route::PackedInReverse(parameter) = transfer.route {
                    device.state.set(StateItem::PixelStore(parameter, 1));
                }
                device.set_srgb_encoding(false);
                let (origin, size) = (origin.as_ivec2(), size.as_ivec3());
                let PixelType { channels, data_type } = transfer.pixel_type;
                // SAFETY: the context is current, and GL writes tightly packed pixels, for which a slice has exactly the room.
                // It checks the room in a buffer itself.
                device.checked("read pixels back", || unsafe {
                    device.gl.read_pixels(origin.x, origin.y, size.x, size.y, channels, data_type, pixels);
                })
            })?;
        }
        Ok(())
    }

    /// Frees the texture that is kept for reading upside down.
    pub fn free_reversed_copy(&mut self) {
        if let Some(copy) = self.helpers.reversed_copy.take() {
            self.state.restore();
            self.free_texture(copy);
        }
    }

    /// The route on which rows arrive reversed, if there is one that beats swapping them afterwards.
    fn reversing_route(&self, read: TextureRead, transfer: Transfer) -> Option<Route> {
        /// A smaller picture is still in the CPU's cache when its rows are swapped.
        const LEAST_BYTES_TO_BLIT: u64 = 1 << 20;
        if transfer.route != Route::Direct || transfer.format.is_depth() {
            return None;
        }
        if let Some(parameter) = self.capabilities.reverse_pack_parameter {
            return Some(Route::PackedInReverse(parameter));
        }
        // A blit keeps bytes as they are, but need not keep a NaN or a very small float.
        let Readable::Texture(texture) = read.source else { return None };
        let is_large = transfer.format.byte_count(read.texels.size.with_z(1)) >= LEAST_BYTES_TO_BLIT;
        (is_large && self.textures[texture].format.is_normalized_bytes()).then_some(Route::BlittedInReverse)
    }

    /// The one format and type that GLES can read this source in, beside the guaranteed one.
    fn offered_pixel_type(&mut self, read: TextureRead) -> Result<PixelType> {
        self.with_layer_to_read(read, 0, Route::Direct, |device, _| {
            let driver = Driver(&device.gl);
            Ok(PixelType {
                channels: driver.word(glow::IMPLEMENTATION_COLOR_READ_FORMAT),
                data_type: driver.word(glow::IMPLEMENTATION_COLOR_READ_TYPE),
            })
        })
    }

    /// Runs `work` while one of a read's layers is bound for reading. It is told where the texels lie there.
    fn with_layer_to_read<R>(
        &mut self,
        read: TextureRead,
        layer: u32,
        route: Route,
        work: impl FnOnce(&mut Self, UVec2) -> Result<R>,
    ) -> Result<R> {
        let area = Viewport { origin: read.texels.origin.truncate(), size: read.texels.size.truncate() };
        let view = match read.source {
            Readable::Texture(texture) => TextureBox { texture, texels: read.texels }.layer(layer),
            Readable::Framebuffer(framebuffer, _) => {
                self.bind_to_read(self.raw_framebuffer(framebuffer)?);
                return work(self, area.origin);
            }
        };
        match route {
            Route::Direct | Route::PackedInReverse(_) => {
                self.with_view_to_read(view, |device| work(device, area.origin))
            }
            Route::BlittedInReverse => {
                let copy = self.reversed_copy(self.textures[view.texture].format, area.size)?;
                self.copy_reversed(view, area, copy)?;
                self.with_view_to_read(Subresource::whole(copy), |device| work(device, UVec2::ZERO))
            }
            Route::CopiedBits => {
                let copy = self.create_texture(TextureDescriptor::new(Dimension::D2, Format::Rgba32Ui))?;
                let outcome = self.copy_bits(view, copy, area).and_then(|()| {
                    self.with_view_to_read(Subresource::whole(copy), |device| work(device, area.origin))
                });
                self.state.restore();
                self.free_texture(copy);
                outcome
            }
        }
    }

    fn with_view_to_read<R>(&mut self, view: Subresource, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let framebuffer = self.scratch_framebuffer(READ_FRAMEBUFFER, self.textures[view.texture].format)?;
        self.bind_to_read(Some(framebuffer));
        self.with_attached(READ_FRAMEBUFFER, Attached::Texels(view), work)
    }

    fn bind_to_read(&mut self, framebuffer: Option<glow::Framebuffer>) {
        self.state.set(StateItem::Framebuffer(READ_FRAMEBUFFER, framebuffer));
        // llvmpipe reads too early if a draw that samples a texture is queued before the draw to it, unless the texture is
        // bound for drawing. `glFinish` would serve too, but would stall every other driver.
        self.state.set(StateItem::Framebuffer(DRAW_FRAMEBUFFER, framebuffer));
    }

    /// A texture of this format and size. It is kept, since the next frame's read is likely to need the same.
    fn reversed_copy(&mut self, format: Format, size: UVec2) -> Result<TextureId> {
        let fits =
            |&copy: &TextureId| (self.textures[copy].format, self.textures[copy].size) == (format, size.extend(1));
        if let Some(copy) = self.helpers.reversed_copy.filter(fits) {
            return Ok(copy);
        }
        self.free_reversed_copy();
        let copy = self.create_texture(TextureDescriptor::new(Dimension::D2, format))?;
        self.helpers.reversed_copy = Some(copy);
        self.allocate_texels(copy, size.extend(1))?;
        Ok(copy)
    }
}

/// Has `fill` write a read's texels in `format` and in their stored order, and makes `bytes` of them.
///
/// Unless they must be converted, it writes straight to `bytes`.
pub(super) fn receive(
    read: TextureRead,
    format: Format,
    bytes: &mut [u8],
    fill: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    if texels::have_same_bytes(format, read.format) && PixelType::can_lie_at(bytes, format) {
        fill(bytes)?;
        read.order_rows(bytes);
        return Ok(());
    }
    let length = format.byte_count(read.texels.size);
    let mut words = memory::zeroed::<u32>(length.div_ceil(4))?;
    let room = &mut bytemuck::cast_slice_mut(&mut words)[..length as usize];
    fill(room)?;
    read.copy_rows(room, bytes, |from, to| texels::convert(format, read.format, from, to));
    Ok(())
}
