//! The compute forms of a full-screen pass's link.
//!
//! Each is made from a fragment program that has linked. So every error is that program's, and a compute form that the
//! driver refuses only leaves the pass as it was.

use std::sync::Arc;

use super::Link;
use crate::{
    backend::UniformIndex,
    error::Result,
    gpu::{Context, ImageFormats, Program},
    resource::MAX_OUTPUTS,
    source::{OUTPUT_IMAGES, StoredOutput, VIEWPORT},
    uniform::Uniforms,
};

/// A full-screen pass as a compute program, and the uniforms that the rewrite has added to it.
#[derive(Clone)]
pub(in crate::shader) struct ComputeLink {
    pub link: Arc<Link>,
    pub viewport: UniformIndex,
    /// The image of each output that is written, by its location.
    pub images: [Option<UniformIndex>; MAX_OUTPUTS],
}

/// GLSL names an image's format, so each combination of formats has a program of its own.
#[derive(Clone, Default)]
pub(super) struct ComputeLinks(Vec<Attempt>);

#[derive(Clone)]
struct Attempt {
    formats: ImageFormats,
    link: Option<ComputeLink>,
}

impl ComputeLinks {
    pub fn get_or_link(
        &mut self,
        context: &mut Context,
        fragment: &Link,
        values: &impl Uniforms,
        formats: ImageFormats,
    ) -> Result<Option<ComputeLink>> {
        if let Some(known) = self.0.iter().find(|known| known.formats == formats) {
            return Ok(known.link.clone());
        }
        let link = match link_as_compute(context, fragment, values, formats) {
            Err(error) if error.is_device_failure() => return Err(error),
            outcome => outcome.unwrap_or(None),
        };
        self.0.push(Attempt { formats, link: link.clone() });
        Ok(link)
    }

    pub fn refuse(&mut self, formats: ImageFormats) {
        for attempt in self.0.iter_mut().filter(|attempt| attempt.formats == formats) {
            attempt.link = None;
        }
    }
}

fn link_as_compute(
    context: &mut Context,
    fragment: &Link,
    values: &impl Uniforms,
    formats: ImageFormats,
) -> Result<Option<ComputeLink>> {
    let program = &context.programs[fragment.program];
    // Other code sets an external uniform in the fragment program alone.
    let is_self_contained = values.external().is_empty() && !program.may_store();
    let Some(outputs) = program.outputs.clone().filter(|_| is_self_contained) else { return Ok(None) };
    let mut stored = Vec::new();
    for (location, (output, format)) in outputs.iter().zip(formats).enumerate() {
        if let (Some(output), Some(format)) = (output, format) {
            stored.push(StoredOutput { location, name: &output.name, ty: &output.ty, format });
        }
    }

    let link = Arc::new(Link::new(context, fragment.source.clone(), values, None, Some(&stored))?);
    let Program { uniforms_by_name, .. } = &context.programs[link.program];
    let images = OUTPUT_IMAGES.map(|name| uniforms_by_name.get(name).copied());
    Ok(uniforms_by_name.get(VIEWPORT).map(|&viewport| ComputeLink { link, viewport, images }))
}
