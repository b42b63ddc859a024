//! The description of a target's parts, and whether a device can make such a target.

use crate::{
    backend::Backend,
    error::{Error, Result},
    resource::{Format, Sampled},
};

/// The parts of a [`Target`](super::Target). End its literal with `..Attachments::default()`.
#[derive(Clone, Copy, Debug)]
pub struct Attachments<'a> {
    /// The format of each `layout(location = i) out`.
    pub colors: &'a [Format],
    /// The format of the depth buffer, if it has one.
    pub depth: Option<Format>,
    /// The samples of each pixel. With more than 1, they are resolved for you whenever the target is sampled or read.
    pub samples: u32,
}

impl Default for Attachments<'_> {
    fn default() -> Self {
        Self { colors: &[], depth: None, samples: 1 }
    }
}

impl Attachments<'_> {
    pub(super) fn check(self, backend: &dyn Backend) -> Result<()> {
        let Self { colors, depth, samples } = self;
        Error::check_limit("the number of a target's outputs", colors.len(), backend.limits().outputs)?;
        Error::check_limit("the number of a target's samples", samples as usize, backend.limits().samples.max(1))?;
        let depth_among_colors = colors.iter().copied().find(|format| format.is_depth());
        let color_as_depth = depth.filter(|format| !format.is_depth());
        if let Some(format) = depth_among_colors.or(color_as_depth) {
            let advice = "`colors` takes colour formats, and `depth` a depth format";
            return Err(Error::Usage(format!("{format:?} is in the wrong place: {advice}")));
        }
        if colors.is_empty() && depth.is_none() {
            return Err(Error::Usage("a target needs a colour output or a depth buffer".into()));
        }
        if samples > 1 && colors.iter().any(|format| format.sampled() != Sampled::Float) {
            return Err(Error::Usage("an integer output cannot have several samples".into()));
        }
        if let Some(format) = colors.iter().find(|&&format| !backend.can_draw_to(format)) {
            return Err(Error::Unsupported(format!("{} cannot draw to {format:?}", backend.name())));
        }
        Ok(())
    }
}
