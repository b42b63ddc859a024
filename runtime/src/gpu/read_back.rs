//! Reading the texels of textures and targets back to the CPU. Every way to read is one [`Request`].

use bytemuck::Pod;
use glam::{UVec2, UVec4, Vec4};

use super::{Context, Gpu, Pending, Target, Texture, TextureView, memory};
use crate::{
    backend::{HostState, Readable, Rows, TexelBox, TextureRead, Viewport},
    error::{Error, Result},
    resource::{Format, Sampled},
};

impl Target {
    /// The pixels of the first output as they are stored, bottom row first. See [`Texture::read`].
    ///
    /// Of a layered target it reads the first layer. To read the others, use their views.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.request()?.floats(gpu)
    }

    /// The pixels of the first output in its own [format](Self::format), tightly packed. It waits for the GPU.
    ///
    /// # Errors
    ///
    /// Waiting is not allowed inside Vulkan's `record`; use [`read_later`](Self::read_later) there. GLES and WebGL cannot
    /// read a stencil, and so refuse `Depth24Stencil8`.
    pub fn read_bytes(&self, gpu: &mut Gpu, rows: Rows) -> Result<Vec<u8>> {
        self.request()?.bytes(gpu, rows)
    }

    /// [`read_bytes`](Self::read_bytes), into a slice of yours, which must have exactly the length of the result.
    pub fn read_bytes_into(&self, gpu: &mut Gpu, rows: Rows, bytes: &mut [u8]) -> Result<()> {
        self.request()?.bytes_into(gpu, rows, bytes)
    }

    /// [`read_bytes`](Self::read_bytes), without waiting. The result holds the pixels as they are now, whatever becomes of the target.
    pub fn read_later(&self, gpu: &mut Gpu, rows: Rows) -> Result<Pending<Vec<u8>>> {
        self.request()?.later(gpu, rows)
    }

    pub(super) fn request(&self) -> Result<Request<'_>> {
        let Some(view) = self.views().first() else {
            let texels = TexelBox::whole(0, self.size().extend(1));
            return Ok(Request { source: Source::Framebuffer(self), texels, format: self.format() });
        };
        let mut request = view.request()?.within(self.viewport());
        request.texels.size.z = 1;
        Ok(request)
    }
}

impl Texture {
    /// The texels as they are stored, bottom row first. Missing colours are 0 and a missing alpha is 1; depth is in x.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.view().read(gpu)
    }

    /// The texels of an integer format, exactly. For a signed one, add `as_ivec4()`.
    pub fn read_integers(&self, gpu: &mut Gpu) -> Result<Vec<UVec4>> {
        self.view().read_integers(gpu)
    }

    /// The texels in its own format, which must not be compressed. See [`Target::read_bytes`].
    pub fn read_bytes(&self, gpu: &mut Gpu, rows: Rows) -> Result<Vec<u8>> {
        self.view().read_bytes(gpu, rows)
    }

    /// See [`Target::read_bytes_into`].
    pub fn read_bytes_into(&self, gpu: &mut Gpu, rows: Rows, bytes: &mut [u8]) -> Result<()> {
        self.view().read_bytes_into(gpu, rows, bytes)
    }

    /// See [`Target::read_later`].
    pub fn read_later(&self, gpu: &mut Gpu, rows: Rows) -> Result<Pending<Vec<u8>>> {
        self.view().read_later(gpu, rows)
    }
}

impl TextureView {
    /// The texels, layer after layer. See [`Texture::read`]. A compressed format is decoded.
    pub fn read(&self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        self.request()?.floats(gpu)
    }

    /// The texels of an integer format, layer after layer. See [`Texture::read_integers`].
    pub fn read_integers(&self, gpu: &mut Gpu) -> Result<Vec<UVec4>> {
        if self.format().sampled() == Sampled::Float {
            return Err(Error::Usage(format!("{:?} is not an integer format; use `read`", self.format())));
        }
        self.request()?.widest(gpu)
    }

    /// The texels in its own format, layer after layer. See [`Texture::read_bytes`].
    pub fn read_bytes(&self, gpu: &mut Gpu, rows: Rows) -> Result<Vec<u8>> {
        self.request()?.bytes(gpu, rows)
    }

    /// See [`Target::read_bytes_into`].
    pub fn read_bytes_into(&self, gpu: &mut Gpu, rows: Rows, bytes: &mut [u8]) -> Result<()> {
        self.request()?.bytes_into(gpu, rows, bytes)
    }

    /// See [`Target::read_later`].
    pub fn read_later(&self, gpu: &mut Gpu, rows: Rows) -> Result<Pending<Vec<u8>>> {
        self.request()?.later(gpu, rows)
    }

    pub(super) fn request(&self) -> Result<Request<'_>> {
        Ok(Request { source: Source::View(self), texels: self.texels()?, format: self.format() })
    }
}

/// Some texels to read, and the format that they are wanted in.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    source: Source<'a>,
    /// For a framebuffer, this is measured from the bottom left of the target's viewport.
    texels: TexelBox,
    format: Format,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    View(&'a TextureView),
    /// The window, or a framebuffer of the host's.
    Framebuffer(&'a Target),
}

impl Request<'_> {
    pub fn size(self) -> UVec2 {
        self.texels.size.truncate()
    }

    pub fn format(self) -> Format {
        self.format
    }

    /// The same, for the part of each layer that `area` covers.
    pub fn within(self, area: Viewport) -> Self {
        let TexelBox { origin, size, .. } = self.texels;
        let part = Viewport { origin: origin.truncate(), size: size.truncate() }.crop(area);
        let texels = TexelBox { origin: part.origin.extend(origin.z), size: part.size.extend(size.z), ..self.texels };
        Self { texels, ..self }
    }

    /// The same, in another of the formats that [`TextureRead::format`] allows.
    pub fn in_format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// The texels as floats. Those of an integer format have the integers' values.
    pub fn floats(self, gpu: &mut Gpu) -> Result<Vec<Vec4>> {
        let mut texels = self.widest(gpu)?;
        let convert: fn(UVec4) -> Vec4 = match self.format.sampled() {
            Sampled::Uint => |words| words.as_vec4(),
            Sampled::Int => |words| words.as_ivec4().as_vec4(),
            _ => return Ok(texels),
        };
        for texel in &mut texels {
            *texel = convert(bytemuck::cast(*texel));
        }
        Ok(texels)
    }

    pub fn bytes_into(self, gpu: &mut Gpu, rows: Rows, bytes: &mut [u8]) -> Result<()> {
        let (needed, given) = (self.byte_count(gpu)?, bytes.len());
        if needed != given as u64 {
            let (format, size) = (self.format, self.texels.size);
            return Err(Error::Usage(format!(
                "{size} texels of {format:?} are {needed} bytes, but there is room for {given}"
            )));
        }
        gpu.run(HostState::Restore, |context| {
            let read = self.resolve(context, rows)?;
            if bytes.is_empty() { Ok(()) } else { context.backend.read(read, bytes) }
        })
    }

    fn bytes(self, gpu: &mut Gpu, rows: Rows) -> Result<Vec<u8>> {
        let mut bytes = memory::zeroed(self.byte_count(gpu)?)?;
        self.bytes_into(gpu, rows, &mut bytes)?;
        Ok(bytes)
    }

    /// The texels in the widest format, as a type of four words.
    fn widest<T: Pod>(self, gpu: &mut Gpu) -> Result<Vec<T>> {
        let wide = self.in_format(self.format.widest());
        let mut texels = memory::zeroed(wide.byte_count(gpu)? / size_of::<T>() as u64)?;
        wide.bytes_into(gpu, Rows::BottomFirst, bytemuck::cast_slice_mut(&mut texels))?;
        Ok(texels)
    }

    fn later(self, gpu: &mut Gpu, rows: Rows) -> Result<Pending<Vec<u8>>> {
        let byte_count = self.byte_count(gpu)?;
        gpu.run(HostState::Restore, |context| {
            let read = self.resolve(context, rows)?;
            let id = if byte_count == 0 { context.backend.create_fence() } else { context.backend.start_read(read) }?;
            Ok(Pending::of_read(context.own(id), byte_count))
        })
    }

    /// How many bytes the read gives. It fails for one that no device could do, before any memory is taken for it.
    fn byte_count(self, gpu: &Gpu) -> Result<u64> {
        if self.format.is_compressed() {
            let format = self.format;
            return Err(Error::Usage(format!("the blocks of {format:?} cannot be read as bytes; `read` decodes them")));
        }
        let (side, most) = (self.size().max_element() as usize, gpu.context()?.backend.limits().texture_size);
        Error::check_limit("the longer side of the picture to read", side, most)?;
        Ok(self.format.byte_count(self.texels.size))
    }

    /// Brings the source up to date, and describes the read to the backend.
    fn resolve(self, context: &mut Context, rows: Rows) -> Result<TextureRead> {
        let Self { texels, format, .. } = self;
        match self.source {
            Source::View(view) => {
                let source = Readable::Texture(view.resolved_id(context)?);
                Ok(TextureRead { source, texels, format, reverses_rows: rows == Rows::TopFirst })
            }
            Source::Framebuffer(target) => {
                let area = target.region(texels.origin.truncate(), self.size()).render_area(context)?;
                let source = Readable::Framebuffer(area.framebuffer, target.format());
                let texels = TexelBox { origin: area.viewport().origin.extend(0), ..texels };
                Ok(TextureRead { source, texels, format, reverses_rows: rows != area.rows })
            }
        }
    }
}
