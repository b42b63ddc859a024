//! The smallest example: one struct of uniforms and one shader, which make a photo translucent.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use clap::Parser;
use uniformly::{Gpu, Sampler2D, Sampling, Shader, Target, Uniforms, glam::UVec2};
use uniformly_examples::{Canvas, Example, Key, NamedKey, Options, TestCard, open_photo, report, show};

#[derive(Uniforms)]
#[shader(fragment = "shaders/opacity.frag")]
struct Opacity {
    source: Sampler2D,
    #[uniform(range = 0.0..=1.0)]
    opacity: f32,
}

/// Makes a photo translucent. In the window, Up and Down change by how much.
#[derive(Parser)]
#[command(name = "opacity")]
struct Args {
    /// A PNG, JPEG, WebP, TIFF, EXR or .hdr [default: a test card]
    photo: Option<PathBuf>,

    /// What the photo's alpha is multiplied by, from 0 to 1
    #[arg(long, default_value_t = 0.5, allow_negative_numbers = true)]
    opacity: f32,

    #[command(flatten)]
    options: Options,
}

struct Translucent {
    shader: Shader<Opacity>,
    size: UVec2,
}

impl Example for Translucent {
    fn canvas(&self) -> Canvas {
        Canvas::Photo(self.size)
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, _seconds: f32) -> Result<()> {
        Ok(self.shader.draw(gpu, target)?)
    }

    fn title(&self) -> String {
        format!("opacity {:.2} | Up, Down: change", self.shader.opacity)
    }

    fn key(&mut self, key: Key<&str>) {
        let step = match key {
            Key::Named(NamedKey::ArrowUp) => 0.1,
            Key::Named(NamedKey::ArrowDown) => -0.1,
            _ => return,
        };
        // A plain assignment: the next draw sees that it changed, and uploads it.
        self.shader.opacity = (self.shader.opacity + step).clamp(0.0, 1.0);
    }

    fn is_animated(&self) -> bool {
        false
    }
}

fn main() -> ExitCode {
    let Args { photo, opacity, options } = Args::parse();
    let photo = photo.as_deref();
    report(show("opacity", &options, photo.as_slice(), |gpu| {
        let (source, size) = open_photo(gpu, photo, TestCard::Day)?;
        // The photo is sampled with mipmaps, since a window is smaller than most photos.
        let source = source.with(Sampling::TRILINEAR);
        Ok(Translucent { shader: Shader::new(Opacity { source, opacity }), size })
    }))
}
