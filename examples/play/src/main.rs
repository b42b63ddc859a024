//! Plays other people's shaders: a .frag, a Shadertoy or an ISF file, in a window with sliders, or into picture files.

mod frames;
mod player;
mod window;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::Result;
use clap::Parser;
use uniformly_examples::{Frames, NamedText, Options, parse_setting, report, show};

use player::Player;

/// Plays a fragment shader, a Shadertoy or an ISF file, and reads it again whenever it is saved.
#[derive(Parser)]
#[command(
    name = "play",
    after_help = "Example: play glitch.fs photo.jpg --set amount=0.4 --out-dir frames --frames 120"
)]
struct Arguments {
    /// A .frag, the text or the exported JSON of a Shadertoy, or an ISF file [default: ripples on water]
    shader: Option<PathBuf>,

    /// The picture that the shader filters [default: a test card]
    photo: Option<PathBuf>,

    /// Set a value: a number, true or false, a vector as A,B, the name of a choice, or a picture's path. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<NamedText>,

    /// The time of the first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_negative_numbers = true)]
    time: f64,

    /// Write every frame to this folder, as 0000.png and so on, and open no window
    #[arg(long, value_name = "FOLDER", conflicts_with = "out")]
    out_dir: Option<PathBuf>,

    #[command(flatten)]
    frames: Frames,

    #[command(flatten)]
    options: Options,
}

impl Arguments {
    fn shader(&self) -> &Path {
        self.shader.as_deref().unwrap_or(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/ripples.json")))
    }

    /// The files that may be read, which no result may replace.
    fn inputs(&self) -> Vec<&Path> {
        let pictures = self.set.iter().map(|setting| Path::new(&setting.text));
        pictures.chain([self.shader()]).chain(self.photo.as_deref()).collect()
    }
}

fn play(arguments: &Arguments) -> Result<()> {
    if let Some(folder) = &arguments.out_dir {
        return frames::write(arguments, folder);
    }
    show("play", &arguments.options, &arguments.inputs(), |gpu| {
        let player = Player::new(gpu, arguments)?;
        window::PlayerWindow::new(gpu, player, arguments.frames)
    })
}

fn main() -> ExitCode {
    report(play(&Arguments::parse()))
}
