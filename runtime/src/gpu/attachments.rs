//! The description of a target's parts, and whether a target can be made of them.

use glam::UVec3;

use super::TextureView;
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

/// Fails unless the views, the colour outputs and then any depth buffer, can be drawn to together.
pub(super) fn check_views(colors: &[TextureView], depth: Option<&TextureView>, backend: &dyn Backend) -> Result<()> {
    let views: Vec<_> = colors.iter().chain(depth).cloned().collect();
    let formats: Vec<_> = colors.iter().map(TextureView::format).collect();
    Attachments { colors: &formats, depth: depth.map(TextureView::format), samples: 1 }.check(backend)?;
    for (index, view) in views.iter().enumerate() {
        check_texels(view, index)?;
        for (other_index, other) in views[..index].iter().enumerate() {
            let fault = if view.overlaps(other) {
                "are the same texels"
            } else if view.record().samples != other.record().samples {
                "differ in their numbers of samples"
            } else if view.is_layered() != other.is_layered() {
                "must both be of all layers, or both of one; choose one with `layer`"
            } else if view.is_layered()
                && !view.format().is_depth()
                && view.record().dimension != other.record().dimension
            {
                "are of all layers, and so must have one shape"
            } else {
                continue;
            };
            let (first, second) = (name_of(other, other_index), name_of(view, index));
            return Err(Error::Usage(format!("{first}, {other:?}, and {second}, {view:?}, {fault}")));
        }
    }
    check_sizes(&views)
}

/// Fails unless a target's views still exist, and have one size. Their textures can be resized apart from the target.
pub(super) fn check_sizes(views: &[TextureView]) -> Result<()> {
    for (index, view) in views.iter().enumerate().filter(|(_, view)| view.record().dimension.has_layers()) {
        check_texels(view, index)?;
    }
    let mut views = views.iter().enumerate();
    let Some((_, first)) = views.next() else { return Ok(()) };
    let Some((index, other)) = views.find(|(_, other)| other.extent() != first.extent()) else { return Ok(()) };
    let describe = |view: &TextureView, index| {
        let UVec3 { x, y, z } = view.extent();
        let layers = if view.is_layered() { format!(" in {z} layers") } else { String::new() };
        format!("{} is {x}x{y}{layers}", name_of(view, index))
    };
    let (first, other) = (describe(first, 0), describe(other, index));
    let advice = "if targets share a texture, resize each of them";
    Err(Error::Usage(format!("a target's attachments must have one size, but {first} and {other}; {advice}")))
}

fn check_texels(view: &TextureView, index: usize) -> Result<()> {
    view.texels().map(drop).map_err(|fault| Error::Usage(format!("for {}, {fault}", name_of(view, index))))
}

fn name_of(view: &TextureView, index: usize) -> String {
    if view.format().is_depth() { "the depth buffer".into() } else { format!("output {index}") }
}
