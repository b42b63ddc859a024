//! A draw that keeps no texture alive.

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    shader::Shader,
    uniform::Uniforms,
};

/// Draws with these values and lets go of them, so that a chain's pool or the caller can free their textures.
pub(crate) fn draw_once<U>(shader: &mut Shader<U>, values: U, gpu: &mut Gpu, output: &Target) -> Result<()>
where
    U: Uniforms + Default,
{
    **shader = values;
    let drawn = shader.draw(gpu, output);
    **shader = U::default();
    drawn
}
