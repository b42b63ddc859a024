//! Render passes and framebuffers.

use ash::vk;

use super::{device::Device, error::Doing, image::Use, timeline::Timeline};
use crate::{error::Result, resource::Format};

pub(super) struct Target {
    /// The textures that a draw changes: the colour outputs, then the depth.
    pub textures: Vec<usize>,
    /// Those, or their sources.
    pub attachments: Vec<usize>,
    pub render_pass: vk::RenderPass,
    framebuffer: vk::Framebuffer,
    /// The images that the framebuffer was made of. A resize or the first mipmaps replace them.
    serials: Vec<u64>,
}

/// What a render pass depends on, for each attachment.
pub(super) type PassKey = Vec<(Format, vk::Format, vk::SampleCountFlags)>;

impl Device {
    pub fn target_of(&mut self, textures: Vec<usize>) -> Result<usize> {
        let attachments = textures.iter().map(|&id| self.textures[id].source.unwrap_or(id)).collect();
        self.framed(textures, attachments)
    }

    pub fn framed(&mut self, textures: Vec<usize>, attachments: Vec<usize>) -> Result<usize> {
        let shapes = attachments.iter().map(|&id| self.textures[id].image.shape);
        let key: PassKey = shapes.map(|shape| (shape.format, shape.stored, shape.samples)).collect();
        let render_pass = match self.render_passes.get(&key) {
            Some(&known) => known,
            None => {
                let made = render_pass(self.timeline.device(), &key)?;
                *self.render_passes.entry(key).or_insert(made)
            }
        };
        let (framebuffer, serials) = Default::default();
        Ok(self.targets.insert(Target { textures, attachments, render_pass, framebuffer, serials }))
    }

    /// Opens the target's render pass, unless it is open.
    pub fn begin_pass(&mut self, id: usize) -> Result<vk::CommandBuffer> {
        let Self { timeline, textures, targets, .. } = self;
        let (commands, target) = (timeline.commands()?, &mut targets[id]);
        if timeline.bound.pass == Some(id) {
            return Ok(commands);
        }
        for &attachment in &target.attachments {
            let image = &mut textures[attachment].image;
            image.prepare(timeline, Use::attachment(image.shape.format))?;
        }
        target.textures.iter().for_each(|&texture| textures[texture].note_change());

        let size = textures[target.attachments[0]].image.shape.size;
        if !target.attachments.iter().map(|&id| &textures[id].image.serial).eq(&target.serials) {
            let views = target.attachments.iter().map(|&id| textures[id].image.view(timeline.device(), true));
            let views = views.collect::<Result<Vec<_>>>()?;
            let info = vk::FramebufferCreateInfo::default().render_pass(target.render_pass).attachments(&views);
            // SAFETY: the views have the pass's formats, and this size.
            let made =
                unsafe { timeline.device().create_framebuffer(&info.width(size.x).height(size.y).layers(1), None) };
            free_framebuffer(timeline, std::mem::replace(&mut target.framebuffer, made.doing("make a framebuffer")?));
            target.serials = target.attachments.iter().map(|&id| textures[id].image.serial).collect();
        }
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(target.render_pass)
            .framebuffer(target.framebuffer)
            .render_area(vk::Extent2D { width: size.x, height: size.y }.into());
        // SAFETY: recording; the barriers above ended any pass, and left the images in this one's layouts.
        unsafe { timeline.device().cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE) };
        timeline.bound.pass = Some(id);
        Ok(commands)
    }

    pub fn free_target(&mut self, id: usize) {
        if self.timeline.bound.pass == Some(id) {
            self.timeline.end_pass();
        }
        self.handed_over.take_if(|canvas| canvas.target == Some(id));
        free_framebuffer(&mut self.timeline, self.targets.remove(id).framebuffer);
    }
}

fn free_framebuffer(timeline: &mut Timeline, framebuffer: vk::Framebuffer) {
    // SAFETY: the GPU is done with it, and it may be null.
    timeline.discard(0, move |device, _| unsafe { device.destroy_framebuffer(framebuffer, None) });
}

/// A pass that keeps what its images hold, and leaves their layouts and barriers to us.
fn render_pass(device: &ash::Device, key: &PassKey) -> Result<vk::RenderPass> {
    let layout = |format| Use::attachment(format).layout;
    let describe = |&(format, stored, samples)| {
        let (load, store) = (vk::AttachmentLoadOp::LOAD, vk::AttachmentStoreOp::STORE);
        let kept = vk::AttachmentDescription::default()
            .load_op(load)
            .store_op(store)
            .stencil_load_op(load)
            .stencil_store_op(store);
        kept.format(stored).samples(samples).initial_layout(layout(format)).final_layout(layout(format))
    };
    let attachments: Vec<_> = key.iter().map(describe).collect();
    let references: Vec<_> = (0..)
        .zip(key)
        .map(|(attachment, &(format, ..))| vk::AttachmentReference { attachment, layout: layout(format) })
        .collect();
    let (colors, depth) = references.split_at(key.iter().filter(|(format, ..)| !format.is_depth()).count());
    let subpass = vk::SubpassDescription::default().color_attachments(colors);
    let subpass = [depth.first().map_or(subpass, |depth| subpass.depth_stencil_attachment(depth))];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpass);
    // SAFETY: the formats can be drawn to, and there are no more than the device allows.
    unsafe { device.create_render_pass(&info, None) }.doing("make a render pass")
}
