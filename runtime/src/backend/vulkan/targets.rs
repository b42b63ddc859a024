//! Targets as render passes and framebuffers.
//!
//! A render pass stays open from one draw to the next for as long as they go to one target and need no barrier. So each
//! loads and stores all of its attachments, and a clear is a command inside it.

use std::collections::HashMap;

use ash::vk;
use glam::{UVec2, UVec3};

use super::{device::Device, error::Doing, timeline::Timeline, usage::Use};
use crate::{
    backend::{Framebuffer, Subresource},
    error::{Error, Result},
    resource::{Format, Levels, TargetId},
};

pub(super) struct Target {
    /// The views that the caller knows: the colour outputs, then the depth buffer. A target of our own has none.
    views: Vec<Subresource>,
    /// What is really drawn to: each view, or the same part of its texture's resolve source.
    attachments: Vec<Subresource>,
    render_pass: vk::RenderPass,
    /// It is null until the first draw.
    framebuffer: vk::Framebuffer,
    /// The serials of the images that the framebuffer was made of. A resize, the first mipmaps or a new usage replace those.
    image_serials: Vec<u64>,
}

impl Target {
    pub fn views(&self) -> &[Subresource] {
        &self.views
    }

    pub fn attachments(&self) -> &[Subresource] {
        &self.attachments
    }

    pub fn render_pass(&self) -> vk::RenderPass {
        self.render_pass
    }
}

/// The target of a framebuffer, which fails for the window.
pub(super) fn target_of(framebuffer: Framebuffer) -> Result<TargetId> {
    let advice = "Vulkan has no window; borrow the swapchain's image with `Target::from_vulkan`";
    framebuffer.target().ok_or_else(|| Error::Usage(advice.into()))
}

impl Device {
    pub fn create_target_of(&mut self, views: Vec<Subresource>) -> Result<TargetId> {
        let drawn_to = |view: &Subresource| {
            let texture = self.textures[view.texture].resolve_source.unwrap_or(view.texture);
            Subresource { texture, ..*view }
        };
        let attachments = views.iter().map(drawn_to).collect();
        self.insert_target(views, attachments)
    }

    /// Makes a target that draws to the view itself, even if its texture has a resolve source.
    pub fn create_internal_target(&mut self, view: Subresource) -> Result<TargetId> {
        self.insert_target(Vec::new(), vec![view])
    }

    fn insert_target(&mut self, views: Vec<Subresource>, attachments: Vec<Subresource>) -> Result<TargetId> {
        let format_of = |view: &Subresource| {
            let image = self.textures[view.texture].image.description();
            AttachmentFormat { format: image.format, stored: image.stored, samples: image.samples }
        };
        let render_pass =
            self.render_passes.get(self.timeline.device(), attachments.iter().map(format_of).collect())?;
        let framebuffer = vk::Framebuffer::null();
        Ok(self.targets.insert(Target { views, attachments, render_pass, framebuffer, image_serials: Vec::new() }))
    }

    pub fn target_size(&self, target: TargetId) -> UVec2 {
        self.extent_of(self.targets[target].attachments[0]).truncate()
    }

    /// How many layers `gl_Layer` can choose among. It is 1 unless the target is layered.
    pub fn target_layers(&self, target: TargetId) -> u32 {
        self.extent_of(self.targets[target].attachments[0]).z
    }

    fn extent_of(&self, view: Subresource) -> UVec3 {
        let size = self.textures[view.texture].image.description().all_of(view.level).size;
        if view.layer.is_some() { size.with_z(1) } else { size }
    }

    pub fn check_layer_count(&self, view: Subresource) -> Result<()> {
        let most = self.capabilities.device.max_framebuffer_layers;
        Error::check_limit("the number of a target's layers", self.extent_of(view).z as usize, most as usize)
    }

    /// Fails unless a target's views still exist, and have one size. A texture may have been replaced since the host bound it.
    fn check_attachments(&self, id: TargetId) -> Result<()> {
        let attachments = &self.targets[id].attachments;
        let fits = |&view: &Subresource| {
            let layers = self.textures[view.texture].image.description().all_of(view.level).size.z;
            view.layer.unwrap_or(0) < layers && self.extent_of(view) == self.extent_of(attachments[0])
        };
        if !attachments.iter().all(fits) {
            return Err(Error::Usage("a texture of the target has changed its size, and no longer fits it".into()));
        }
        self.check_layer_count(attachments[0])
    }

    /// Opens the target's render pass, unless it is open.
    pub fn begin_pass(&mut self, id: TargetId) -> Result<vk::CommandBuffer> {
        let commands = self.timeline.commands()?;
        if self.timeline.bound.pass == Some(id) {
            return Ok(commands);
        }
        self.check_attachments(id)?;
        for view in &self.targets[id].attachments {
            let texture = &mut self.textures[view.texture];
            let next = Use::attachment(texture.format());
            texture.image.prepare_levels(&mut self.timeline, Levels::one(view.level), next)?;
        }
        // The host may draw in this pass. Whatever reads the textures ends it first, so one note covers all such draws.
        for view in &self.targets[id].views {
            self.textures[view.texture].note_host_write();
        }
        self.update_framebuffer(id)?;
        let size = self.target_size(id);
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(self.targets[id].render_pass)
            .framebuffer(self.targets[id].framebuffer)
            .render_area(vk::Extent2D { width: size.x, height: size.y }.into());
        // SAFETY: the buffer is recording. The barriers above ended any pass, and left the images in this one's layouts.
        unsafe { self.timeline.device().cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE) };
        self.timeline.bound.pass = Some(id);
        Ok(commands)
    }

    /// Makes the target's framebuffer anew if any of its images has been replaced.
    fn update_framebuffer(&mut self, id: TargetId) -> Result<()> {
        let (size, layers) = (self.target_size(id), self.target_layers(id));
        let Self { timeline, textures, targets, .. } = self;
        let target = &mut targets[id];
        let serials = target.attachments.iter().map(|view| textures[view.texture].image.serial());
        if serials.clone().eq(target.image_serials.iter().copied()) {
            return Ok(());
        }
        let serials = serials.collect();
        let mut views = Vec::new();
        for &view in &target.attachments {
            views.push(textures[view.texture].image.attachment_view(timeline.device(), view)?);
        }
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(target.render_pass)
            .attachments(&views)
            .width(size.x)
            .height(size.y)
            .layers(layers);
        // SAFETY: the views have the pass's formats, and this size.
        let framebuffer = unsafe { timeline.device().create_framebuffer(&info, None) }.doing("make a framebuffer")?;
        free_framebuffer(timeline, target.framebuffer);
        target.framebuffer = framebuffer;
        target.image_serials = serials;
        Ok(())
    }

    pub fn free_target(&mut self, id: TargetId) {
        if self.timeline.bound.pass == Some(id) {
            self.timeline.end_pass();
        }
        self.host_area.take_if(|area| area.framebuffer == Framebuffer::Target(id));
        free_framebuffer(&mut self.timeline, self.targets.remove(id).framebuffer);
    }
}

fn free_framebuffer(timeline: &mut Timeline, framebuffer: vk::Framebuffer) {
    // SAFETY: the GPU is done with it, and Vulkan allows it to be null.
    timeline.discard(0, move |device, _| unsafe { device.destroy_framebuffer(framebuffer, None) });
}

/// What a render pass depends on, of one attachment.
#[derive(PartialEq, Eq, Hash)]
struct AttachmentFormat {
    format: Format,
    stored: vk::Format,
    samples: vk::SampleCountFlags,
}

/// One render pass for each list of formats. Targets that share one also share their pipelines.
#[derive(Default)]
pub(super) struct RenderPasses(HashMap<Vec<AttachmentFormat>, vk::RenderPass>);

impl RenderPasses {
    fn get(&mut self, device: &ash::Device, formats: Vec<AttachmentFormat>) -> Result<vk::RenderPass> {
        if let Some(&known) = self.0.get(&formats) {
            return Ok(known);
        }
        let render_pass = create_render_pass(device, &formats)?;
        self.0.insert(formats, render_pass);
        Ok(render_pass)
    }

    pub fn free_all(&mut self, timeline: &mut Timeline) {
        for (_, render_pass) in self.0.drain() {
            // SAFETY: the GPU is done with it.
            timeline.discard(0, move |device, _| unsafe { device.destroy_render_pass(render_pass, None) });
        }
    }
}

/// Makes a render pass that keeps what its images hold, and leaves their layouts and barriers to us.
fn create_render_pass(device: &ash::Device, formats: &[AttachmentFormat]) -> Result<vk::RenderPass> {
    let mut attachments = Vec::new();
    let mut colors = Vec::new();
    let mut depth = None;
    for (index, attachment) in (0..).zip(formats) {
        let layout = Use::attachment(attachment.format).layout;
        attachments.push(
            vk::AttachmentDescription::default()
                .format(attachment.stored)
                .samples(attachment.samples)
                .load_op(vk::AttachmentLoadOp::LOAD)
                .store_op(vk::AttachmentStoreOp::STORE)
                .stencil_load_op(vk::AttachmentLoadOp::LOAD)
                .stencil_store_op(vk::AttachmentStoreOp::STORE)
                .initial_layout(layout)
                .final_layout(layout),
        );
        let reference = vk::AttachmentReference { attachment: index, layout };
        if attachment.format.is_depth() { depth = Some(reference) } else { colors.push(reference) }
    }
    let mut subpass = vk::SubpassDescription::default().color_attachments(&colors);
    if let Some(depth) = &depth {
        subpass = subpass.depth_stencil_attachment(depth);
    }
    let subpasses = [subpass];
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: the formats can be drawn to, and there are no more than the device allows.
    unsafe { device.create_render_pass(&info, None) }.doing("make a render pass")
}
