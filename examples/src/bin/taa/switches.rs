//! What can be switched, by a flag at the start and by a key later.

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
            Key::Character("t") => self.filters.no_taa ^= true,
            Key::Character("b") => self.filters.blur ^= true,
            Key::Character("d") => self.filters.denoise ^= true,
            Key::Character("v") => self.filters.view = next(self.filters.view),
            Key::Character("n") => self.noise ^= true,
            Key::Character("f") => self.clouds ^= true,
            Key::Character("s") => self.split = next(self.split),
            _ => {}
        }
    }

    pub fn title(&self) -> String {
        let Self { filters: Filters { no_taa, blur, denoise, view }, noise, clouds, split } = *self;
        let flags = [
            ("T: TAA", !no_taa),
            ("B: blur", blur),
            ("D: denoise", denoise),
            ("N: noise", noise),
            ("F: clouds", clouds),
        ];
        let flags = flags.map(|(name, is_on)| format!("{name} {}", if is_on { "on" } else { "off" })).join(" | ");
        format!("{flags} | V: {view:?} | S: split {split:?}")
    }

    /// Whether one frame differs from the next, even in a scene that stands still.
    pub fn need_frames(&self) -> bool {
        let Filters { no_taa, blur, denoise, view } = self.filters;
        !no_taa || blur || denoise || view != View::Picture || self.noise || self.clouds
    }
}

fn next<T: ValueEnum + Copy + PartialEq>(value: T) -> T {
    let all = T::value_variants();
    *all.iter().skip_while(|other| **other != value).nth(1).unwrap_or(&all[0])
}
