//! Running a full-screen pass as a compute shader, on a device where that is faster.
//!
//! The pass is linked and checked as a fragment shader in any case, so both ways give the same errors. `source` rewrites
//! its GLSL, `choice` decides for the device, and this file decides for each draw.

mod choice;
mod sampling;

use std::cell::Cell;

use glam::UVec2;

use super::{Coverage, Present, Shader, destination::Destination, link::ComputeLink};
use crate::{
    backend::{Groups, HostState, Viewport},
    error::{Error, Result},
    gpu::{Context, Gpu, ImageFormats, Target},
    resource::{Format, Sampled},
    source::{GROUP_SIZE, Stage},
    uniform::Uniforms,
};

/// The format of the image that stands in for a target. A half float would round a value that is then rounded again, and
/// could change a byte.
const DETOUR_FORMAT: Format = Format::Rgba32F;

/// What a shader keeps in order to run as compute.
#[derive(Default)]
pub(super) struct AsCompute {
    permission: Permission,
    /// Copies the image of a detour to the target. It is made when a target first cannot be an image.
    copy: Option<Box<Present>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Permission {
    #[default]
    Never,
    /// Only where the target can be an image. That suits a pass which costs no more than the copy would.
    WithoutCopy,
    Always,
}

/// How one draw runs as compute.
#[derive(Clone, Copy)]
pub(super) struct ComputePlan {
    formats: ImageFormats,
    /// Whether an image stands in for the target, which cannot be one itself, and is then copied to it.
    has_detour: bool,
}

impl Clone for AsCompute {
    fn clone(&self) -> Self {
        Self { permission: self.permission, copy: None }
    }
}

impl<U: Uniforms> Shader<U> {
    /// Sets whether full-screen draws may run as a compute shader, on a device whose [`pass_stage`](Gpu::pass_stage) is that.
    ///
    /// The GLSL stays a fragment shader, and gives the same picture. A draw that needs real fragments still gets them: one
    /// with derivatives, implicit mipmap levels, `discard`, a vertex stage, a [`DrawState`](crate::DrawState) or several samples.
    /// `#[shader(allow_compute)]` sets this for [`new`](Self::new).
    pub fn allow_compute(&mut self, allow: bool) {
        self.as_compute.permission = if allow { Permission::Always } else { Permission::Never };
    }

    /// [`allow_compute`](Self::allow_compute), for a shader that is itself only a copy.
    pub(super) fn allow_compute_without_copy(&mut self) {
        self.as_compute.permission = Permission::WithoutCopy;
    }

    #[cfg(feature = "chain")]
    pub(super) fn allows_compute(&self) -> bool {
        self.as_compute.permission == Permission::Always
    }

    /// How a full-screen draw would run as compute. It is `None` if the draw needs fragments, or is better off with them.
    pub(super) fn plan_compute(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        coverage: Coverage,
    ) -> Result<Option<ComputePlan>> {
        let permission = self.as_compute.permission;
        if permission == Permission::Never || coverage.has_state() || gpu.pass_stage() != Stage::Compute {
            return Ok(None);
        }
        let planned = gpu.run(HostState::Restore, |context| {
            let plan = match target.image_formats(context) {
                Some(formats) => ComputePlan { formats, has_detour: false },
                None if permission == Permission::WithoutCopy => return Ok(None),
                None => match ComputePlan::with_detour(context, target) {
                    Some(plan) => plan,
                    None => return Ok(None),
                },
            };
            self.link_with_fallback(context, None)?;
            Ok(self.compute_link(context, plan)?.map(|_| plan))
        });
        #[cfg(feature = "reload")]
        if planned.is_err() {
            self.report_reload();
        }
        planned
    }

    /// Runs the draw that [`plan_compute`](Self::plan_compute) planned.
    pub(super) fn draw_as_compute(
        &mut self,
        gpu: &mut Gpu,
        target: &Target,
        coverage: Coverage,
        plan: ComputePlan,
    ) -> Result<()> {
        let images = match plan.has_detour.then(|| gpu.temporary_image(target.size(), DETOUR_FORMAT)) {
            // Fragments need no memory of their own.
            Some(Err(Error::OutOfMemory(_))) => return self.draw_fragments(gpu, target, coverage),
            Some(image) => image?,
            None => target.clone(),
        };
        // If the GLSL fails here, the last good one takes its place, and that may need fragments.
        let needs_fragments = Cell::new(false);
        let prepare = |shader: &mut Self, context: &mut Context| {
            shader.select_link(context, None)?;
            shader.check_target(context, target, coverage.state())?;
            let link = shader.compute_link(context, plan)?;
            needs_fragments.set(link.is_none());
            if let Some(link) = &link {
                shader.upload_to(context, link, target)?;
            }
            Ok(link)
        };
        let is_refused = Cell::new(false);
        let dispatch = |link: Option<ComputeLink>, context: &mut Context| {
            let Some(link) = link else { return Ok(()) };
            let outcome = dispatch(context, U::SCHEMA.name, &link, &images, target.viewport());
            // Vulkan makes the pipeline only now, so the driver may still refuse the compute form.
            is_refused.set(matches!(outcome, Err(Error::Driver(_) | Error::Unsupported(_))));
            if is_refused.get() { Ok(()) } else { outcome }
        };
        self.with_fallback(gpu, HostState::Restore, prepare, dispatch)?;
        if is_refused.get() {
            self.links.refuse_compute(plan.formats);
        }
        if needs_fragments.get() || is_refused.get() {
            return self.draw_fragments(gpu, target, coverage);
        }
        gpu.count_draw();
        if plan.has_detour {
            self.as_compute.copy.get_or_insert_default().draw(gpu, images.sampler(), target)?;
        }
        Ok(())
    }

    /// The compute form of the selected link, unless the GLSL or the present values need fragments.
    fn compute_link(&mut self, context: &mut Context, plan: ComputePlan) -> Result<Option<ComputeLink>> {
        if sampling::needs_derivatives(&context.programs[self.links.selected().program], &self.values) {
            return Ok(None);
        }
        self.links.as_compute(context, &self.values, plan.formats)
    }

    /// Uses a compute form of the selected link, and brings its values, textures and blocks up to date.
    fn upload_to(&mut self, context: &mut Context, compute: &ComputeLink, target: &Target) -> Result<()> {
        context.backend.use_program(compute.link.program)?;
        self.check_rules()?;
        self.links.substitute(Some(compute));
        let uploaded = self.upload_all_stale(context, Destination::Target { target, writes_depth: false });
        self.links.substitute(None);
        uploaded
    }
}

impl ComputePlan {
    /// The plan for a target that cannot be an image, if one copy can fill it.
    fn with_detour(context: &Context, target: &Target) -> Option<Self> {
        let format = target.format();
        if target.color_formats().count() != 1 || format.sampled() != Sampled::Float || target.is_multisampled() {
            return None;
        }
        let mut formats = ImageFormats::default();
        formats[0] = Some(DETOUR_FORMAT);
        context.backend.can_draw_to(DETOUR_FORMAT).then_some(Self { formats, has_detour: true })
    }
}

/// Runs the program of `compute`, which is in use, once for each pixel of `images`.
fn dispatch(
    context: &mut Context,
    label: &str,
    compute: &ComputeLink,
    images: &Target,
    viewport: Viewport,
) -> Result<()> {
    let Viewport { origin, size } = viewport;
    let words = [origin.x, origin.y, size.x, size.y];
    let has_changed = context.programs[compute.link.program].last_sent(compute.viewport).update(&words);
    if has_changed {
        context.backend.upload(compute.viewport, 0, &words);
    }
    for (output, image) in compute.images.iter().enumerate() {
        if let Some(image) = *image {
            images.bind_as_image(context, output, image)?;
        }
    }
    let groups = UVec2::new(size.x.div_ceil(GROUP_SIZE.x), size.y.div_ceil(GROUP_SIZE.y));
    context.backend.dispatch(label, Groups::Direct(groups.extend(1)))
}

impl Target {
    /// A target with this one's colour outputs and then the first of `other`, so that one pass can write both.
    ///
    /// It is `None` if they cannot share a pass: if `other` has another size, or is a window, a region, multisampled or
    /// mirrored. It is also `None` if `other` would keep the pass from running as compute. Draw a copy to it then.
    ///
    /// The context keeps the result for as long as both targets live, so call this in every frame, and do not keep it.
    pub fn followed_by(&self, gpu: &mut Gpu, other: &Self) -> Result<Option<Self>> {
        let (Some(own), Some([added, ..])) = (self.plain_outputs(), other.plain_outputs()) else { return Ok(None) };
        if self.size() != other.size() || own.len() >= gpu.limits().outputs || !other.belongs_to(gpu) {
            return Ok(None);
        }
        let can_be_images = |context: &mut Context| Ok([self, other].map(|each| each.image_formats(context).is_some()));
        if gpu.pass_stage() == Stage::Compute && gpu.run(HostState::Restore, can_be_images)? == [true, false] {
            return Ok(None);
        }
        gpu.combined_target([self, other], own.iter().chain([added])).map(Some)
    }
}
