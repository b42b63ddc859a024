//! A draw whose values last for that draw alone.

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    shader::Shader,
    uniform::Uniforms,
};

impl<U: Uniforms + Default> Shader<U> {
    /// [Draws](Self::draw) with these values, and then resets the struct to its default.
    ///
    /// A sampler keeps its texture alive. A filter draws its passes in this way, so that no shader holds on to the
    /// caller's pictures or to pooled targets between frames.
    pub fn draw_values(&mut self, gpu: &mut Gpu, values: U, target: &Target) -> Result<()> {
        **self = values;
        let drawn = self.draw(gpu, target);
        **self = U::default();
        drawn
    }
}
