//! The user's photos, and pictures to stand in for them.

use std::path::Path;

use uniformly::{
    Format, Gpu, Meaning, Result, Sampler2D, Shader, Target, Texture, Uniforms,
    glam::UVec2,
    image::{Direction, Transfer},
};

use crate::Options;

/// A picture of our own, for when no photo is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestCard {
    /// Hills under the sun.
    Day,
    /// Other hills under the moon.
    Night,
}

#[derive(Uniforms)]
#[shader(fragment = "shaders/test_card.frag")]
struct Landscape {
    night: bool,
    ratio: f32,
}

/// The photo at `path` and its size, or `card` if there is no path. Its colour is encoded, whatever the file's kind.
pub fn open_photo(gpu: &mut Gpu, path: Option<&Path>, card: TestCard) -> Result<(Sampler2D, UVec2)> {
    if let Some(path) = path {
        let photo = Texture::open(gpu, path)?;
        if photo.meaning() == Meaning::Encoded {
            return Ok((photo.sampler(), photo.size()));
        }
        let encoded = Target::new(gpu, photo.size(), Format::Rgba16F)?;
        Shader::new(Transfer { source: photo.sampler(), direction: Direction::Encode }).draw(gpu, &encoded)?;
        return Ok((encoded.sampler(), photo.size()));
    }
    let size = Options::WINDOW_SIZE;
    let target = Target::new(gpu, size, Format::Rgba8)?;
    let landscape = Landscape { night: card == TestCard::Night, ratio: size.x as f32 / size.y as f32 };
    Shader::new(landscape).draw(gpu, &target)?;
    Ok((target.sampler(), size))
}
