//! The command line that every example shares.

use std::path::PathBuf;

use anyhow::ensure;
use uniformly::glam::{UVec2, uvec2};

/// Where the picture goes, how large it is, and what draws it.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct Options {
    /// Write a picture (.png, .jpg, .webp, .tif, .exr or .hdr) and open no window
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// The size of the window or the picture; a photo is fitted inside [default: 960x540, or a file of the photo's size]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<UVec2>,

    /// The API that draws
    #[arg(long, value_enum, default_value_t = Backend::Gl)]
    pub backend: Backend,

    /// Turn on Vulkan's validation layer, and fail if it has anything to say
    #[arg(long)]
    pub validate: bool,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Gl,
    Vulkan,
}

impl Options {
    pub(crate) const WINDOW_SIZE: UVec2 = uvec2(960, 540);
}

impl Backend {
    /// Refuses a backend that this build lacks, and validation on one that has none.
    pub(crate) fn check(self, validate: bool) -> anyhow::Result<()> {
        let is_vulkan = self == Self::Vulkan;
        ensure!(is_vulkan || !validate, "`--validate` needs `--backend vulkan`");
        ensure!(!is_vulkan || cfg!(feature = "vulkan"), "`--backend vulkan` needs a build with the feature `vulkan`");
        Ok(())
    }
}

/// Reads `WxH`, for clap.
pub fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    // X11 counts a window's pixels in signed 16 bits.
    let parse_side = |text: &str| text.parse::<i16>().ok().filter(|&side| side > 0).map(|side| side as u32);
    let size = text.split_once('x').and_then(|(width, height)| Some(uvec2(parse_side(width)?, parse_side(height)?)));
    size.ok_or("expected a width and a height from 1 to 32767, such as 1280x720")
}

/// One `--set`.
#[derive(Clone)]
pub struct NamedText {
    pub name: String,
    pub text: String,
}

/// Reads `NAME=VALUE`, for clap.
pub fn parse_setting(argument: &str) -> Result<NamedText, &'static str> {
    let (name, text) = argument.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok(NamedText { name: name.trim().to_owned(), text: text.to_owned() })
}

/// Reads a number from 0 to 1, for clap.
pub fn parse_fraction(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("expected a number from 0 to 1")
}
