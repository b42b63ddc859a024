//! Puts an example's picture in the middle of the window, over a checkerboard that shows its alpha.

use anyhow::Result;
use uniformly::{
    Encoding, Format, Gl, Sampler2D, Sampling, Shader, Target, Uniforms,
    glam::{UVec2, Vec4},
};

use crate::{Canvas, Example};

#[derive(Uniforms)]
#[shader(fragment = "shaders/present.frag")]
struct Present {
    picture: Sampler2D,
    encode: bool,
}

pub struct Presenter {
    canvas: Canvas,
    picture: Target,
    shader: Shader<Present>,
}

impl Presenter {
    pub fn new(gl: &mut Gl, canvas: Canvas) -> Result<Self> {
        let picture = Target::new(gl, UVec2::ZERO, canvas.format())?;
        let encode = canvas.format() == Format::Srgba8;
        let shader = Shader::new(Present { picture: picture.sampler_with(Sampling::NEAREST), encode });
        Ok(Self { canvas, picture, shader })
    }

    pub fn draw(&mut self, gl: &mut Gl, example: &mut impl Example, window_size: UVec2, seconds: f32) -> Result<()> {
        let size = self.canvas.fit(window_size);
        self.picture.resize(gl, size)?;
        example.draw(gl, &self.picture, seconds)?;

        let window = Target::window(window_size, Encoding::Plain);
        window.clear(gl, Vec4::W, 1.0)?;
        Ok(self.shader.draw(gl, &window.region((window_size - size) / 2, size))?)
    }
}
