//! The draw that stretches a picture to a target, converts it, and can show another over it.

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::{Shader, draw_once},
    source::HasSource,
    uniform::Uniforms,
};

#[derive(Uniforms, Default)]
#[shader(fragment = "src/shader/color/copy.frag")]
struct Copy {
    #[uniform(optional)]
    picture: Sampler2D,
    has_picture: bool,
    #[uniform(optional)]
    overlay: Sampler2D,
    amount: f32,
}

/// Each variant is a program of its own, since a software driver runs both sides of a branch.
#[derive(Clone, Copy, PartialEq)]
struct Variant {
    /// The GLSL function that converts the picture, if any does.
    curve: Option<&'static str>,
    has_overlay: bool,
}

/// Its shaders are made on first need, as most chains need few of them.
#[derive(Default)]
pub(super) struct Copier {
    shaders: Vec<(Variant, Shader<Copy>)>,
}

impl Copier {
    /// Copies `picture`, converted to `meaning`.
    pub fn copy(&mut self, gpu: &mut Gpu, picture: &Sampler2D, meaning: Meaning, output: &Target) -> Result<()> {
        let values = Copy { picture: picture.clone(), has_picture: true, ..Copy::default() };
        self.draw(gpu, values, meaning, output)
    }

    /// Shows `amount` of `overlay` over `picture`, in the overlay's meaning. An unset `picture` is transparent.
    pub fn mix(
        &mut self,
        gpu: &mut Gpu,
        picture: &Sampler2D,
        overlay: &Sampler2D,
        amount: f32,
        output: &Target,
    ) -> Result<()> {
        let has_picture = picture.size().is_some();
        let values = Copy { picture: picture.clone(), has_picture, overlay: overlay.clone(), amount };
        self.draw(gpu, values, overlay.meaning(), output)
    }

    fn draw(&mut self, gpu: &mut Gpu, values: Copy, meaning: Meaning, output: &Target) -> Result<()> {
        let curve = match (values.picture.meaning(), meaning) {
            (Meaning::Linear, Meaning::Encoded) => Some("srgb_encode"),
            (Meaning::Encoded, Meaning::Linear) => Some("srgb_decode"),
            _ => None,
        };
        let shader = self.shader(Variant { curve, has_overlay: values.overlay.size().is_some() });
        draw_once(shader, values, gpu, output)?;
        output.note_meaning(meaning);
        Ok(())
    }

    fn shader(&mut self, variant: Variant) -> &mut Shader<Copy> {
        let known = self.shaders.iter().position(|(known, _)| *known == variant);
        let index = known.unwrap_or_else(|| {
            let source =
                Copy::source().define("OVERLAY", variant.has_overlay).define("CURVE", variant.curve.unwrap_or(""));
            self.shaders.push((variant, Shader::with_source(Copy::default(), source)));
            self.shaders.len() - 1
        });
        &mut self.shaders[index].1
    }
}
