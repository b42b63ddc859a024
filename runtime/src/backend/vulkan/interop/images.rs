//! Borrowing the host's images, and lending ours.

use ash::vk;
use glam::UVec2;

use super::Vulkan;
use crate::{
    backend::{
        HostState, Rows,
        vulkan::{
            device::Device,
            formats,
            image::{HostLayouts, Image, ImageDescription},
            usage::Use,
        },
    },
    error::{Error, Result},
    gpu::{Target, Texture, TextureOf},
    resource::{Dimension, Levels, TextureDescriptor, marker::Shape},
};

/// An image of the host's, with one sample and optimal tiling.
#[derive(Clone, Copy, Debug)]
pub struct HostImage {
    /// The image.
    pub raw: vk::Image,
    /// Its format.
    pub format: vk::Format,
    /// The usage that it was made with. A call that needs another is an error.
    pub usage: vk::ImageUsageFlags,
    /// How many levels it has, which is 1 without mipmaps.
    pub levels: u32,
    /// Its layout at the start of each `record` that uses it. With `UNDEFINED`, its texels are given up.
    pub entry: vk::ImageLayout,
    /// The layout that such a `record` leaves it in.
    pub exit: vk::ImageLayout,
}

/// An image of ours, for the host to use.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LentImage {
    /// The image, whose first row is the bottom one.
    pub raw: vk::Image,
    /// A view of all of it, for sampling.
    pub view: vk::ImageView,
    /// Its format.
    pub format: vk::Format,
}

impl<S: Shape> TextureOf<S> {
    /// Borrows an image of the host's. Its mipmaps are left alone, and it is not freed.
    ///
    /// [`Rows::TopFirst`] costs a copy in each frame that samples it, and is for uncompressed 2D images with `TRANSFER_SRC`.
    ///
    /// # Safety
    ///
    /// `image` must describe an image of this device and this shape and size, which belongs to the queue's family. It
    /// must live until every frame that used it has finished, and no frame may use two handles to it.
    pub unsafe fn from_vulkan(vulkan: &mut Vulkan, image: HostImage, size: S::Size, rows: Rows) -> Result<Self> {
        let HostImage { raw, format: stored, usage, levels, entry, exit } = image;
        let size = S::extent(size);
        let format = formats::of_host(stored).ok_or_else(|| Error::Usage(format!("{stored:?} cannot be borrowed")))?;
        if [vk::ImageLayout::UNDEFINED, vk::ImageLayout::PREINITIALIZED].contains(&exit) {
            return Err(Error::Usage(format!("no image can be left in the layout {exit:?}")));
        }
        if size.min_element() == 0 || levels == 0 {
            let fault = format!("a borrowed image needs texels and a level, and this one is {size} with {levels}");
            return Err(Error::Usage(fault));
        }
        if rows == Rows::TopFirst && format.is_compressed() {
            let advice = "borrow it as `Rows::BottomFirst`, and turn `uv` over in the GLSL";
            return Err(Error::Usage(format!("the rows of {format:?} cannot be mirrored; {advice}")));
        }
        let samples = vk::SampleCountFlags::TYPE_1;
        let description = ImageDescription { dimension: S::DIMENSION, format, stored, size, levels, samples, usage };
        let descriptor = TextureDescriptor { levels, ..TextureDescriptor::new(S::DIMENSION, format) };
        vulkan.run(HostState::Overwrite, |context| {
            if matches!(S::DIMENSION, Dimension::Buffer | Dimension::External) {
                return Err(Error::Usage(format!("no image has the shape `{:?}`", S::DIMENSION)));
            }
            Self::borrow_from_host(context, size, descriptor, rows, |context| {
                let device = Device::of(context)?;
                let borrowed = device.borrow_texture(Image::borrowed(description, raw, HostLayouts { entry, exit }));
                Ok(match rows {
                    Rows::BottomFirst => borrowed,
                    Rows::TopFirst => device.create_mirrored_copy(borrowed),
                })
            })
        })
    }

    /// Records the barrier that puts the texture in `layout` for any work of the host's, and returns its image.
    ///
    /// No render pass is open afterwards. Call it in each frame, after our last use. The image changes when it is resized, and when it is first
    /// sampled with mipmaps, drawn to, or bound as a shader's image.
    ///
    /// # Safety
    ///
    /// `layout` must suit an image that is sampled and copied, or drawn to if it is a target's. The host must leave it in
    /// that layout, and be done with it in a frame that is recorded while the handle lives.
    pub unsafe fn lend(&self, vulkan: &mut Vulkan, layout: vk::ImageLayout) -> Result<LentImage> {
        vulkan.run(HostState::Overwrite, |context| {
            let id = self.lend_to_host(context)?;
            let device = Device::of(context)?;
            let texture = &mut device.textures[id];
            if texture.image.is_borrowed() {
                return Err(Error::Usage("this image is the host's own".into()));
            }
            if S::DIMENSION == Dimension::Buffer {
                return Err(Error::Usage("a buffer texture has no image".into()));
            }
            texture.image.prepare(&mut device.timeline, Use::by_host(layout))?;
            texture.note_host_write();
            let view = texture.image.sampled_view(device.timeline.device(), Levels::ALL)?;
            Ok(LentImage { raw: texture.image.raw(), view, format: texture.image.description().stored })
        })
    }
}

impl Target {
    /// Borrows images of the host's to draw to: the colour outputs, then any depth. A swapchain's is [`Rows::TopFirst`].
    ///
    /// # Safety
    ///
    /// As for [`Texture::from_vulkan`], for each image.
    pub unsafe fn from_vulkan(vulkan: &mut Vulkan, images: &[HostImage], size: UVec2, rows: Rows) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        let textures = images.iter().map(|&image| unsafe { Texture::from_vulkan(vulkan, image, size, rows) });
        let textures = textures.collect::<Result<Vec<_>>>()?;
        vulkan.run(HostState::Overwrite, |context| Self::of_borrowed(context, &textures, rows))
    }
}
