//! Puts an example's picture in the middle of the window, over a checkerboard that shows its alpha.

use anyhow::Result;
use uniformly::{Format, Gpu, Sampler2D, Sampling, Shader, Target, Uniforms, glam::UVec2};

use crate::{Canvas, Example};

#[derive(Uniforms)]
#[shader(fragment = "shaders/present.frag")]
struct Present {
    picture: Sampler2D,
    /// Whether sampling `picture` gives linear light, which the shader must encode for the window.
    encode: bool,
}

/// Owns the target that an example draws to, and copies it to the window.
pub struct Presenter {
    canvas: Canvas,
    picture: Target,
    shader: Shader<Present>,
}

impl Presenter {
    pub fn new(gpu: &mut Gpu, canvas: Canvas) -> Result<Self> {
        let picture = Target::new(gpu, UVec2::ZERO, canvas.format())?;
        let encode = canvas.format() == Format::Srgba8;
        let shader = Shader::new(Present { picture: picture.sampler_with(Sampling::NEAREST), encode });
        Ok(Self { canvas, picture, shader })
    }

    pub fn draw(&mut self, gpu: &mut Gpu, example: &mut impl Example, window: &Target, seconds: f32) -> Result<()> {
        let size = self.canvas.fit(window.size());
        self.picture.resize(gpu, size)?;
        example.draw(gpu, &self.picture, seconds)?;

        Ok(self.shader.draw(gpu, &window.region((window.size() - size) / 2, size))?)
    }
}
