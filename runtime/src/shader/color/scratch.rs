//! A target that its owner keeps from frame to frame.

use glam::UVec2;

use crate::{
    error::Result,
    gpu::{Attachments, Gpu, Target},
    resource::Format,
};

/// A target of your own, which is made when it is first needed, and again when it no longer fits.
///
/// A filter needs none for the targets between its draws: it borrows those from a pool, with `ChainContext::scratch`.
#[derive(Debug, Default)]
pub struct Scratch(Option<Target>);

impl Scratch {
    /// A target of this size and these formats, on this context: the same as last time, if that one fits.
    pub fn get(&mut self, gpu: &mut Gpu, size: UVec2, formats: &[Format]) -> Result<&Target> {
        self.get_with_depth(gpu, size, formats, None)
    }

    /// [`get`](Self::get), with a depth buffer of this format.
    pub fn get_with_depth(
        &mut self,
        gpu: &mut Gpu,
        size: UVec2,
        formats: &[Format],
        depth: Option<Format>,
    ) -> Result<&Target> {
        let has_depth = |target: &Target| target.depth().map(|own| own.format()) == depth;
        // A target that does not fit is dropped first, so that the two never take memory at once.
        let reusable = self.0.take().filter(|target| fits(target, gpu, size, formats) && has_depth(target));
        let target = match reusable {
            Some(target) => target,
            None => Target::with(gpu, size, Attachments { colors: formats, depth, ..Attachments::default() })?,
        };
        Ok(self.0.insert(target))
    }

    /// The target that was last made, if any was.
    pub fn target(&self) -> Option<&Target> {
        self.0.as_ref()
    }

    /// The target that was last made, if it has this size and these formats, and belongs to this context.
    pub fn target_that_fits(&self, gpu: &Gpu, size: UVec2, formats: &[Format]) -> Option<&Target> {
        self.target().filter(|target| fits(target, gpu, size, formats))
    }
}

/// Whether `target` can serve where one of this size and these colour formats is wanted.
pub(super) fn fits(target: &Target, gpu: &Gpu, size: UVec2, formats: &[Format]) -> bool {
    target.size() == size && target.color_formats().eq(formats.iter().copied()) && target.belongs_to(gpu)
}
