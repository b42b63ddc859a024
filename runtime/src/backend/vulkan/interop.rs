//! Borrowing the host's images, and lending ours.

use std::sync::Arc;

use ash::vk::{self, ImageUsageFlags as Usage};
use glam::UVec2;

use super::{
    Vulkan,
    device::Device,
    formats,
    image::{self, Image, Use},
    textures,
};
use crate::{
    backend::{Access, Rows},
    error::{Error, Result},
    gpu::{
        Attachments, Target, Texture, TextureOf,
        target::{Own, Surface, check_attachments},
        texture::check_borrowed,
    },
    resource::{Object, marker::Shape},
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
    /// [`Rows::TopFirst`] costs a copy in each frame that samples it, and is for 2D images with `TRANSFER_SRC`.
    ///
    /// # Safety
    ///
    /// `image` must describe an image of this device and this shape and size, which belongs to the queue's family. It
    /// must live until every frame that used it has finished, and no frame may use two handles to it.
    pub unsafe fn from_vulkan(vulkan: &mut Vulkan, image: HostImage, size: S::Size, rows: Rows) -> Result<Self> {
        let (HostImage { raw, format: stored, usage, levels, entry, exit }, size) = (image, S::extent(size));
        let format = formats::of_host(stored).ok_or_else(|| Error::Usage(format!("{stored:?} cannot be borrowed")))?;
        if [vk::ImageLayout::UNDEFINED, vk::ImageLayout::PREINITIALIZED].contains(&exit) {
            return Err(Error::Usage(format!("no image can be left in the layout {exit:?}")));
        }
        if size.min_element() == 0 || levels == 0 {
            let fault = format!("a borrowed image needs texels and a level, and this one is {size} with {levels}");
            return Err(Error::Usage(fault));
        }
        vulkan.run(Access::Leave, |context| {
            check_borrowed(context.backend.limits(), S::DIMENSION, size, rows)?;
            let device = Device::of(context)?;
            let can = device.capabilities.features(stored).optimal_tiling_features;
            let samples = vk::SampleCountFlags::TYPE_1;
            let shape = image::Shape { dimension: S::DIMENSION, format, stored, size, levels, samples, usage };
            let mut id = device.textures.insert(textures::Texture::new(Image::borrowed(shape, raw, entry, exit), can));
            device.borrowers.push(id);
            if rows == Rows::TopFirst {
                let usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
                let copy = textures::Texture::new(Image::planned(image::Shape { levels: 1, usage, ..shape }), can);
                id = device.textures.insert(textures::Texture { source: Some(id), source_changed: true, ..copy });
                device.borrowers.push(id);
            }
            Ok(Self::adopt(context, id, size, format, rows))
        })
    }

    /// Records the barrier that puts the texture in `layout` for any work of the host's, and returns its image.
    ///
    /// No render pass is open afterwards. Call it in each frame, after our last use. The image changes when it is resized or first sampled with mipmaps.
    ///
    /// # Safety
    ///
    /// `layout` must suit an image that is sampled and copied, or drawn to if it is a target's. The host must leave it in
    /// that layout, and be done with it in a frame that is recorded while the handle lives.
    pub unsafe fn lend(&self, vulkan: &mut Vulkan, layout: vk::ImageLayout) -> Result<LentImage> {
        vulkan.run(Access::Leave, |context| {
            let id = context.id(&self.image.handle, "the texture")?;
            let device = Device::of(context)?;
            device.resolve(id)?;
            self.image.content.expose();
            let texture = &mut device.textures[id];
            if texture.image.is_borrowed() {
                return Err(Error::Usage("this image is the host's own".into()));
            }
            texture.image.prepare(&mut device.timeline, Use::hosts(layout))?;
            texture.mipmaps_current = false;
            let view = texture.image.view(device.timeline.device(), false)?;
            Ok(LentImage { raw: texture.image.raw, view, format: texture.image.shape.stored })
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
        // SAFETY: the caller's promise.
        let textures = images.iter().map(|&image| unsafe { Texture::from_vulkan(vulkan, image, size, rows) });
        let textures = textures.collect::<Result<Vec<_>>>()?;
        let mut colors: Vec<_> = textures.iter().map(Texture::format).collect();
        let depth = colors.pop_if(|format| format.is_depth());
        vulkan.run(Access::Leave, |context| {
            check_attachments(context, Attachments { colors: &colors, depth, samples: 1 })?;
            let ids = textures.iter().filter_map(|texture| texture.image.handle.id_in(&context.owner)).collect();
            let id = Device::of(context)?.target_of(ids)?;
            let own = Own { handle: context.handle(Object::Target(id)), textures };
            Ok(Self::whole(Surface::Own(Arc::new(own)), rows))
        })
    }
}
