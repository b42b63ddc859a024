//! Shaders that were written for other programs, as ordinary [`Chain`]s.
//!
//! An import needs no GPU, so a mistake in the GLSL shows at the first draw. The chain's [values](Chain::values) are the
//! shader's sliders, and [`Chain::set_time`] animates it.
//!
//! An imported file is held to the [limits of presets](crate::preset#constants), and may name only pictures in its own folder.
//! Its GLSL is trusted code, like any other.

mod isf;
mod kind;
mod origin;
mod pass;
mod shadertoy;
mod words;

use std::path::Path;

pub use isf::isf;
pub use kind::Kind;
use origin::Origin;
pub use shadertoy::{ShadertoyMouse, shadertoy};

use crate::{chain::Chain, error::Result};

/// Imports a file as [`isf`] does if it begins with ISF's header, and otherwise as [`shadertoy`] does. The pictures are
/// found beside it.
///
/// # Errors
///
/// Fails as those do, or with [`Error::File`](crate::Error::File) if the file cannot be read as text.
pub fn open(path: impl AsRef<Path>) -> Result<Chain> {
    let origin = Origin::of_file(path.as_ref())?;
    if isf::has_header(&origin.text) { isf::import(&origin) } else { shadertoy::import(&origin) }
}
