//! The code that the examples share. The examples themselves are in `src/bin`.
//!
//! An example implements [`Example`] and passes itself to [`show`], which makes an OpenGL or a Vulkan context and then
//! either runs a window or writes a picture file.

#![forbid(unsafe_code)]

mod clock;
mod file;
mod headless;
mod options;
#[cfg(feature = "overlay")]
pub mod overlay;
mod photo;
mod present;
#[cfg(feature = "shader_file")]
pub mod shader_file;
pub mod transitions;
pub mod validation;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use uniformly::{
    Format, Gpu, Target,
    glam::UVec2,
    winit::{event::WindowEvent, event_loop::EventLoop, window::Window},
};

pub use clock::{Clock, Frames};
pub use file::{refuse_to_overwrite, unused_name};
pub use headless::with_headless;
pub use options::{Backend, NamedText, Options, parse_fraction, parse_setting, parse_size};
pub use photo::{TestCard, open_photo};
pub use uniformly::winit::keyboard::{Key, NamedKey};

/// Something to show in a window, or to write to a file.
pub trait Example {
    /// The kind of target that [`draw`](Self::draw) expects.
    fn canvas(&self) -> Canvas;

    /// Draws the frame at this many seconds from the start.
    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()>;

    /// Runs before each frame of a window, after the frame's events.
    fn before_frame(&mut self, _window: &Window) {}

    /// The window's title, which lists the keys and shows the current settings.
    fn title(&self) -> String;

    /// Reacts to a key. Letters come in lower case.
    fn key(&mut self, _key: Key<&str>) {}

    /// Receives each event of the window. Returning true consumes it: a key then neither reaches [`key`](Self::key) nor quits.
    fn event(&mut self, _window: &Window, _event: &WindowEvent) -> bool {
        false
    }

    /// Whether the window must draw again although nothing has happened.
    fn is_animated(&self) -> bool;

    /// The times of the frames to draw for a picture file, which gets the last one.
    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<Self> {
        std::iter::once(0.0)
    }
}

/// The kind of target that an example draws to.
#[derive(Clone, Copy, Debug)]
pub enum Canvas {
    /// A target of any size. The example writes linear light, and the target encodes it as sRGB.
    Scene,
    /// A target with the aspect ratio of a photo of this size. The example writes encoded colour and straight alpha.
    Photo(UVec2),
}

impl Canvas {
    fn format(self) -> Format {
        match self {
            Self::Scene => Format::Srgba8,
            Self::Photo(_) => Format::Rgba8,
        }
    }

    /// The size of a picture file when `--size` is not given.
    fn natural_size(self) -> UVec2 {
        match self {
            Self::Scene => Options::WINDOW_SIZE,
            Self::Photo(size) => size,
        }
    }

    /// The largest size inside `max_size` that keeps the canvas's aspect ratio.
    pub fn fit(self, max_size: UVec2) -> UVec2 {
        let Self::Photo(size) = self else { return max_size };
        let scale = (max_size.as_dvec2() / size.as_dvec2()).min_element();
        (size.as_dvec2() * scale).round().as_uvec2().max(UVec2::ONE).min(max_size)
    }
}

/// Shows the example that `make` returns in a window, or writes its picture to a file if there is `--out` or no display.
///
/// `inputs` are the files that the example reads, which `--out` may not overwrite.
pub fn show<E: Example>(
    name: &str,
    options: &Options,
    inputs: &[&Path],
    make: impl FnOnce(&mut Gpu) -> Result<E>,
) -> Result<()> {
    options.backend.check(options.validate)?;
    if let Some(path) = &options.out {
        file::refuse_to_overwrite(path, inputs)?;
        return file::write(path, options, make);
    }
    match EventLoop::new() {
        Ok(event_loop) => present::run(event_loop, name, options, make),
        Err(_) => {
            eprintln!("No display could be opened, so the picture goes to a file.");
            file::write(&file::unused_name(name, "png")?, options, make)
        }
    }
}

/// Prints an error with its causes, and gives the exit status. Returning the error from `main` would print a backtrace
/// too, which does not help a user who mistyped a path.
pub fn report(result: Result<()>) -> ExitCode {
    let Err(error) = result.and(validation::check()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
