//! The pass that shows a history.

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Sampler2D,
    shader::Shader,
    uniform::Uniforms,
};

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/filters/temporal/present.frag")]
struct Texels {
    source: Sampler2D,
    halve: bool,
    unpremultiply: bool,
}

/// Copies a texture to a target of its size or half of it, which may be a window or one part of one.
#[derive(Debug, Default)]
pub struct Present(Shader<Texels>);

impl Present {
    /// Sets whether the draws that follow divide colour by alpha, as a premultiplied history needs. At first they do not.
    pub fn unpremultiply(&mut self, unpremultiply: bool) {
        self.0.set_unpremultiply(unpremultiply);
    }

    /// Copies `source` to `output`, texel for texel, or each 2x2 to its mean if `source` is twice the size.
    pub fn draw(&mut self, gpu: &mut Gpu, source: Sampler2D, output: &Target) -> Result<()> {
        self.0.set_halve(source.size() == Some(output.size() * 2));
        self.0.set_source(source);
        self.0.draw(gpu, output)
    }
}
