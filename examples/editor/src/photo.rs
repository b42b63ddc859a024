//! A photo on its way from a file, through a chain, to a file. Filters work on linear light.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use uniformly::{
    Chain, Format, Gl, Sampler2D, Shader, Target,
    image::{Direction, Transfer},
};
use uniformly_examples::{TestCard, open_photo};

#[derive(Default)]
pub struct Photo {
    /// `None` for the test card.
    pub path: Option<PathBuf>,
    /// It has more than 8 bits a channel, so its result should too.
    is_deep: bool,
    original: Sampler2D,
    /// The chain's last result, at full size.
    pub result: Option<Target>,
}

impl Photo {
    /// After an error, the photo is as it was.
    pub fn open(&mut self, gl: &mut Gl, path: Option<&Path>) -> Result<()> {
        let (stored, size) = open_photo(gl, path, TestCard::Day)?;
        let is_deep = stored.format() != Some(Format::Rgba8);
        let original = if path.is_some_and(is_linear) {
            stored
        } else {
            let decoded = Target::new(gl, size, Format::Rgba16F)?;
            Shader::new(Transfer { source: stored, direction: Direction::Decode }).draw(gl, &decoded)?;
            decoded.sampler()
        };
        *self = Self { path: path.map(Path::to_owned), is_deep, original, result: None };
        Ok(())
    }

    /// Brings the result up to date. The chain runs only the passes that have changed.
    pub fn filter(&mut self, gl: &mut Gl, chain: &mut Chain) -> Result<()> {
        let size = chain.size_for(self.original.size().unwrap_or_default());
        // A target of a new size takes the old one's place only once it holds a picture.
        let same = self.result.clone().filter(|result| result.size() == size);
        let result = same.map_or_else(|| Target::new(gl, size, Format::Rgba16F), Ok)?;
        chain.draw(gl, &self.original, &result)?;
        self.result = Some(result);
        Ok(())
    }

    pub fn save(&self, gl: &mut Gl, path: &Path) -> Result<()> {
        let result = self.result.as_ref().context("there is no picture to save")?;
        if is_linear(path) {
            return Ok(result.save(gl, path)?);
        }
        let encoded = Target::new(gl, result.size(), if self.is_deep { Format::Rgba16F } else { Format::Rgba8 })?;
        Shader::new(Transfer { source: result.sampler(), direction: Direction::Encode }).draw(gl, &encoded)?;
        Ok(encoded.save(gl, path)?)
    }
}

fn is_linear(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exr"))
}
