//! The photo that is being edited: opening it, filtering it through a chain, and saving the result.
//!
//! The photo is opened as linear light, since that is what the user's own GLSL is promised.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use uniformly::{
    Chain, Exif, Format, Gl, Meaning, Sampler2D, SaveOptions, Shader, Target, Texture,
    glam::UVec2,
    image::{Direction, Transfer},
};
use uniformly_examples::{TestCard, open_photo};

#[derive(Default)]
pub struct Photo {
    /// The photo's file, or `None` for the test card.
    pub path: Option<PathBuf>,
    /// Whether the photo has more than 8 bits a channel. The result then keeps that depth.
    is_deep: bool,
    original: Sampler2D,
    exif: Option<Exif>,
    /// The chain's last result, at full size.
    pub result: Option<Target>,
}

impl Photo {
    /// Opens the photo at `path`, or the test card if there is none. An error leaves the current photo in place.
    pub fn open(&mut self, gl: &mut Gl, path: Option<&Path>) -> Result<()> {
        let (original, exif) = match path {
            Some(path) => (Texture::open_srgb(gl, path)?.sampler(), Exif::open(path)?),
            None => (test_card(gl)?, None),
        };
        let is_deep = original.format() == Some(Format::Rgba32F);
        *self = Self { path: path.map(Path::to_owned), is_deep, original, exif, result: None };
        Ok(())
    }

    /// Brings the result up to date. The chain runs only the passes that have changed.
    pub fn filter(&mut self, gl: &mut Gl, chain: &mut Chain) -> Result<()> {
        let size = chain.size_for(self.original.size().unwrap_or_default());
        // A new target replaces the old one only after the draw succeeds, so that a failure keeps the last good picture.
        let result = match &self.result {
            Some(result) if result.size() == size => result.clone(),
            _ if self.is_deep && gl.can_draw_to(Format::Rgba32F) => linear_target(gl, size, Format::Rgba32F)?,
            _ => linear_target(gl, size, Format::Rgba16F)?,
        };
        chain.draw(gl, &self.original, &result)?;
        self.result = Some(result);
        Ok(())
    }

    pub fn save(&self, gl: &mut Gl, path: &Path) -> Result<()> {
        let result = self.result.as_ref().context("there is no picture to save")?;
        let options = SaveOptions::default().exif(self.exif.clone());
        if self.is_deep || holds_floats(path) {
            return Ok(result.save_with(gl, path, &options)?);
        }
        // `save` writes a float target with 16 bits a channel, so an 8-bit photo goes through an 8-bit target first.
        let bytes = Target::new(gl, result.size(), Format::Srgba8)?;
        Chain::new().draw(gl, &result.sampler(), &bytes)?;
        Ok(bytes.save_with(gl, path, &options)?)
    }
}

/// Makes a target that is declared to hold linear light.
fn linear_target(gl: &mut Gl, size: UVec2, format: Format) -> Result<Target> {
    let target = Target::new(gl, size, format)?;
    target.output(0).context("the target has no colour")?.set_meaning(Meaning::Linear);
    Ok(target)
}

fn test_card(gl: &mut Gl) -> Result<Sampler2D> {
    let (source, size) = open_photo(gl, None, TestCard::Day)?;
    let light = linear_target(gl, size, Format::Rgba16F)?;
    Shader::new(Transfer { source, direction: Direction::Decode }).draw(gl, &light)?;
    Ok(light.sampler())
}

/// Whether the path names a file format that stores floats.
fn holds_floats(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["exr", "hdr"].iter().any(|kind| extension.eq_ignore_ascii_case(kind)))
}
