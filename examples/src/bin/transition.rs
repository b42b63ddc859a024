//! Uniforms whose names are known only at run time: any shader of gl-transitions, between two photos.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::Parser;
use uniformly::{Gpu, Shader, Target, Values, glam::UVec2};
use uniformly_examples::{
    Canvas, Example, NamedText, Options, TestCard, open_photo, parse_fraction, parse_setting, report, show,
    transitions::{self, Transition},
};

/// Blends one photo into another with a shader of the npm package gl-transitions.
#[derive(Parser)]
#[command(name = "transition", after_help = "Example: transition directionalwipe a.jpg b.jpg --set direction=1,0")]
struct Args {
    /// A name from --list, or the path of a .glsl file [default: cube]
    transition: Option<String>,

    /// The first photo, which gives the picture its shape [default: a test card]
    from: Option<PathBuf>,

    /// The second photo, which is cropped to that shape [default: another test card]
    to: Option<PathBuf>,

    /// Set a parameter: a number, true or false, a vector as A,B, or an image's path. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<NamedText>,

    /// Stand still at this point from 0 to 1 [default: back and forth in a window, 0.4 in a file]
    #[arg(long, value_parser = parse_fraction, allow_negative_numbers = true)]
    progress: Option<f32>,

    /// List the transitions, or the one named, with their parameters and defaults
    #[arg(long)]
    list: bool,

    #[command(flatten)]
    options: Options,
}

struct Slideshow {
    name: String,
    shader: Shader<Values>,
    size: UVec2,
    progress: Option<f32>,
}

impl Example for Slideshow {
    fn canvas(&self) -> Canvas {
        Canvas::Photo(self.size)
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        // The sine overshoots 0 and 1 and is clamped, so that each photo stays for a moment.
        let swinging = (0.4 + 0.7 * seconds.sin()).clamp(0.0, 1.0);
        self.shader.set("progress", self.progress.unwrap_or(swinging));
        self.shader.draw(gpu, target).with_context(|| format!("cannot draw the transition `{}`", self.name))
    }

    fn title(&self) -> String {
        format!("transition {}", self.name)
    }

    fn is_animated(&self) -> bool {
        self.progress.is_none()
    }
}

/// Prints the transition `only`, or all of them, with their parameters.
fn list(only: Option<String>) -> Result<()> {
    let names = match only {
        Some(name) => vec![name],
        None => transitions::names()?,
    };
    for name in names {
        match writeln!(std::io::stdout(), "{}", Transition::open(&name)?) {
            // A reader such as `head` has seen enough.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

fn play(args: Args) -> Result<()> {
    let mut transition = Transition::open(args.transition.as_deref().unwrap_or("cube"))?;
    for NamedText { name, text } in &args.set {
        transition.set(name, text)?;
    }
    let from = args.from.as_deref();
    let to = args.to.as_deref();
    let inputs: Vec<&Path> = transition.files().chain(from).chain(to).collect();
    show("transition", &args.options, &inputs, |gpu| {
        let (from, size) = open_photo(gpu, from, TestCard::Day)?;
        let (to, _) = open_photo(gpu, to, TestCard::Night)?;
        let shader = Shader::with_source(transition.values(gpu, from, to)?, transition.source());
        Ok(Slideshow { name: transition.name.clone(), shader, size, progress: args.progress })
    })
}

fn main() -> ExitCode {
    let args = Args::parse();
    report(if args.list { list(args.transition) } else { play(args) })
}
