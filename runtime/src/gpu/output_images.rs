//! A target's outputs as the images that a compute stage stores to.

use super::{Context, Target, TextureView};
use crate::{
    backend::{SamplerElement, TextureBinding, UniformIndex},
    error::Result,
    resource::{Dimension, Format, Levels, MAX_OUTPUTS, Role},
};

/// The format of the image for each output, by its location.
pub(crate) type ImageFormats = [Option<Format>; MAX_OUTPUTS];

impl Target {
    /// The colour outputs, if a draw to them as views is the same as a draw to this target.
    pub(crate) fn plain_outputs(&self) -> Option<&[TextureView]> {
        let colors = self.views().get(..self.color_formats().count())?;
        let is_plain = |view: &TextureView| {
            let record = view.record();
            record.dimension == Dimension::D2
                && record.levels == 1
                && !matches!(record.role, Role::ResolveTarget | Role::MirroredCopy)
                && view.size() == self.size()
        };
        (self.flip_height().is_none() && colors.iter().all(is_plain)).then_some(colors)
    }

    /// The formats of the colour outputs, if each of them can be an image.
    pub(crate) fn image_formats(&self, context: &mut Context) -> Option<ImageFormats> {
        let mut formats = ImageFormats::default();
        for (format, view) in formats.iter_mut().zip(self.plain_outputs()?) {
            let record = view.record();
            let texture = record.handle.id_in(&context.owner)?;
            let is_exposed = record.version().is_none();
            if view.format().image_qualifier().is_none() || !context.backend.can_be_image(texture, is_exposed) {
                return None;
            }
            *format = Some(view.format());
        }
        Some(formats)
    }

    /// Binds an output to an image uniform of the program in use, which is about to write it.
    ///
    /// The target must have [`image_formats`](Self::image_formats).
    pub(crate) fn bind_as_image(&self, context: &mut Context, output: usize, uniform: UniformIndex) -> Result<()> {
        let record = self.views()[output].record();
        let texture = context.id_of(&record.handle, "the target")?;
        record.note_write();
        let binding = TextureBinding { levels: Levels::one(0), ..TextureBinding::nearest(texture) };
        context.backend.bind_texture(SamplerElement { uniform, element: 0 }, binding)
    }
}
