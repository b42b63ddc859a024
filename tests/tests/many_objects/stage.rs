//! What the tests of this suite share: a target for the host's own draw calls, and sources of two stages.

use uniformly::{
    Format, Gpu, Result, Source, Stage, Target,
    glam::{UVec2, Vec4},
    glow::{self, HasContext},
    vulkan::{Blend, MeshState},
};
use uniformly_tests::*;

pub const SIZE: UVec2 = UVec2::splat(32);

pub const COVER: &str = FULL_SCREEN_TRIANGLE;

/// A source whose stages are called `a.vert` and `a.frag` in messages.
pub fn source(vertex: &str, fragment: &str) -> Source {
    Source::new().stage(Stage::Vertex, "a.vert", vertex.to_owned()).stage(
        Stage::Fragment,
        "a.frag",
        fragment.to_owned(),
    )
}

/// The pixels that `draws` leaves on a cleared target.
pub fn picture(gpu: &mut Gpu, format: Format, draws: impl FnOnce(&mut Gpu) -> Result<()>) -> Result<Vec<Vec4>> {
    let target = Target::new(gpu, SIZE, format)?;
    target.clear(gpu, Vec4::ZERO, 1.0)?;
    bind_for_host_draws(gpu, &target);
    draws(gpu)?;
    target.read(gpu)
}

/// The first pixel that `draws` leaves on a float target.
pub fn first_pixel(gpu: &mut Gpu, draws: impl FnOnce(&mut Gpu) -> Result<()>) -> Result<Vec4> {
    Ok(picture(gpu, Format::Rgba32F, draws)?[0])
}

/// Makes the host's draws blend over the target by their alpha.
pub fn enable_blending(gpu: &Gpu) {
    // SAFETY: `Gl::glow` makes the context current, and blending needs no feature.
    unsafe {
        if let Some(gl) = gpu.as_gl() {
            gl.glow().enable(glow::BLEND);
            gl.glow().blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
        } else if let Some(mut vulkan) = gpu.as_vulkan() {
            vulkan.set_mesh_state(&MeshState { blend: Some(Blend::ALPHA), ..MeshState::default() });
        }
    }
}
