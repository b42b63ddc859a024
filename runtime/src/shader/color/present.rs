//! The draw that copies a picture to a target. On the way it can resize the picture, convert its colour, and show
//! another picture over it.

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::{Coverage, Shader},
    source::HasSource,
    uniform::Uniforms,
};

/// Copies a texture to a target, which may be a window or one part of one.
#[derive(Debug, Default)]
pub struct Present {
    /// The shaders that have been needed so far. Most users need only one or two.
    shaders: Vec<VariantShader>,
    unpremultiplies: bool,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/shader/color/present.frag")]
struct PresentValues {
    source: Sampler2D,
    /// Whether the overlay is shown over transparent black, in place of the source.
    is_source_transparent: bool,
    #[uniform(optional)]
    overlay: Sampler2D,
    amount: f32,
}

/// The macros of `present.frag`. They are not uniforms, since a software driver runs both sides of a branch.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Variant {
    /// The GLSL function that reads the source.
    resample: &'static str,
    /// The GLSL function that converts the colour. It is empty if the numbers stay as they are.
    curve: &'static str,
    has_overlay: bool,
    unpremultiplies: bool,
}

impl Variant {
    const SAME_SIZE: Self = Self { resample: "same_texel", curve: "", has_overlay: false, unpremultiplies: false };
    const HALVED: Self = Self { resample: "mean_of_four", ..Self::SAME_SIZE };
    const STRETCHED: Self = Self { resample: "bilinear", ..Self::SAME_SIZE };

    /// The plain copy that fits `source` to `output`.
    fn fitting(source: &Sampler2D, output: &Target) -> Self {
        if source.size() == Some(output.size()) { Self::SAME_SIZE } else { Self::STRETCHED }
    }

    fn converting(self, from: Meaning, to: Meaning) -> Self {
        let curve = match (from, to) {
            (Meaning::Linear, Meaning::Encoded) => "srgb_encode",
            (Meaning::Encoded, Meaning::Linear) => "srgb_decode",
            _ => "",
        };
        Self { curve, ..self }
    }
}

#[derive(Debug)]
struct VariantShader {
    variant: Variant,
    shader: Shader<PresentValues>,
}

impl Present {
    /// Sets whether the draws that follow divide colour by alpha, as a premultiplied history needs. At first they do not.
    pub fn unpremultiply(&mut self, unpremultiply: bool) {
        self.unpremultiplies = unpremultiply;
    }

    /// Copies the numbers of `source` to `output`, whatever they mean.
    ///
    /// A source of the output's size is copied texel for texel. Of one that is twice the size, each 2x2 texels give
    /// their mean. Any other is stretched bilinearly, with its colours weighted by their alpha.
    pub fn draw(&mut self, gpu: &mut Gpu, source: Sampler2D, output: &Target) -> Result<()> {
        let is_twice_the_size = source.size() == Some(output.size() * 2);
        let copy = if is_twice_the_size { Variant::HALVED } else { Variant::fitting(&source, output) };
        let variant = Variant { unpremultiplies: self.unpremultiplies, ..copy };
        self.shader(variant).draw_values(gpu, PresentValues { source, ..PresentValues::default() }, output)
    }

    /// Stretches `source` to `output`, converted to `meaning`.
    pub(super) fn convert(
        &mut self,
        gpu: &mut Gpu,
        source: Sampler2D,
        meaning: Meaning,
        output: &Target,
        coverage: Coverage,
    ) -> Result<()> {
        let variant = Variant::fitting(&source, output).converting(source.meaning(), meaning);
        self.shader(variant).draw_values_covering(
            gpu,
            PresentValues { source, ..PresentValues::default() },
            output,
            coverage,
        )?;
        output.note_meaning(meaning);
        Ok(())
    }

    /// Shows `amount` of `overlay` over `source`, in the overlay's meaning. An unset `source` is transparent.
    pub(super) fn mix(
        &mut self,
        gpu: &mut Gpu,
        source: Sampler2D,
        overlay: Sampler2D,
        amount: f32,
        output: &Target,
    ) -> Result<()> {
        let meaning = overlay.meaning();
        let variant = Variant { has_overlay: true, ..Variant::STRETCHED }.converting(source.meaning(), meaning);
        let is_source_transparent = source.size().is_none();
        // A draw refuses an unset sampler, even one whose texels are not used.
        let source = if is_source_transparent { overlay.clone() } else { source };
        let values = PresentValues { source, is_source_transparent, overlay, amount };
        self.shader(variant).draw_values(gpu, values, output)?;
        output.note_meaning(meaning);
        Ok(())
    }

    /// The shader of a variant, which is made at its first use.
    fn shader(&mut self, variant: Variant) -> &mut Shader<PresentValues> {
        let index = self.shaders.iter().position(|known| known.variant == variant).unwrap_or(self.shaders.len());
        if index == self.shaders.len() {
            let source = PresentValues::source()
                .define("RESAMPLE", variant.resample)
                .define("CURVE", variant.curve)
                .define("OVERLAY", variant.has_overlay)
                .define("UNPREMULTIPLY", variant.unpremultiplies);
            let mut shader = Shader::with_source(PresentValues::default(), source);
            shader.allow_compute_without_copy();
            self.shaders.push(VariantShader { variant, shader });
        }
        &mut self.shaders[index].shader
    }
}
