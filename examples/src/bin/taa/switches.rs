//! The example's settings. Each has a command-line flag for its first value, and a key that changes it in the window.

use clap::ValueEnum;
use uniformly_examples::Key;

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Switches, with their keys")]
pub struct Switches {
    #[command(flatten)]
    pub filters: Filters,

    /// N: Sample soft shadows, which is noisy
    #[arg(long)]
    pub noise: bool,

    /// F: Let clouds cast shadows, drawn with `Frameless`
    #[arg(long)]
    pub clouds: bool,

    /// S: What the left half of a split screen shows
    #[arg(long, value_enum, default_value_t)]
    pub split: Split,
}

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Filters {
    /// T: Turn TAA off
    #[arg(long)]
    pub no_taa: bool,

    /// U: Draw a picture this many times smaller along each axis, and let `Upscale` take the place of TAA
    #[arg(long, value_name = "RATIO", value_parser = parse_ratio)]
    pub upscale: Option<f32>,

    /// B: Blur what moves
    #[arg(long)]
    pub blur: bool,

    /// D: Denoise
    #[arg(long)]
    pub denoise: bool,

    /// V: What to show
    #[arg(long, value_enum, default_value_t)]
    pub view: View,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq)]
pub enum View {
    #[default]
    Picture,
    Motion,
    Depth,
    /// How much of its history each pixel has just lost
    Rejection,
    /// How many samples each pixel's history is worth
    Age,
}

#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq)]
pub enum Split {
    /// There is one picture
    #[default]
    Off,
    /// The same camera, with no filter
    Unfiltered,
    /// Another camera, with the same filters
    Camera,
}

impl Switches {
    pub fn key(&mut self, key: Key<&str>) {
        match key {
            Key::Character("t") => self.filters.no_taa = !self.filters.no_taa,
            Key::Character("u") => self.filters.upscale = next_ratio(self.filters.upscale),
            Key::Character("b") => self.filters.blur = !self.filters.blur,
            Key::Character("d") => self.filters.denoise = !self.filters.denoise,
            Key::Character("v") => self.filters.view = next_variant(self.filters.view),
            Key::Character("n") => self.noise = !self.noise,
            Key::Character("f") => self.clouds = !self.clouds,
            Key::Character("s") => self.split = next_variant(self.split),
            _ => {}
        }
    }

    pub fn title(&self) -> String {
        let Self { filters: Filters { no_taa, upscale, blur, denoise, view }, noise, clouds, split } = *self;
        let flags = [
            ("T: TAA", !no_taa),
            ("B: blur", blur),
            ("D: denoise", denoise),
            ("N: noise", noise),
            ("F: clouds", clouds),
        ];
        let flags = flags.map(|(name, is_on)| format!("{name} {}", if is_on { "on" } else { "off" })).join(" | ");
        format!("{flags} | U: {}x | V: {view:?} | S: split {split:?}", upscale.unwrap_or(1.0))
    }

    /// Whether one frame differs from the next, even in a scene that stands still.
    pub fn changes_every_frame(&self) -> bool {
        let Filters { no_taa, blur, denoise, view, .. } = self.filters;
        !no_taa || blur || denoise || view != View::Picture || self.noise || self.clouds
    }
}

fn parse_ratio(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|ratio| (1.0..=3.0).contains(ratio)).ok_or("expected a number from 1 to 3")
}

/// Cycles through no upscaling, 1.5, 2 and 3.
fn next_ratio(current: Option<f32>) -> Option<f32> {
    [1.5, 2.0, 3.0].into_iter().find(|&ratio| current.is_none_or(|current| ratio > current))
}

/// Returns the variant after `value`, or the first one after the last.
fn next_variant<T: ValueEnum + Copy + PartialEq>(value: T) -> T {
    let all = T::value_variants();
    *all.iter().skip_while(|other| **other != value).nth(1).unwrap_or(&all[0])
}
