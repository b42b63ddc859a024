//! What the examples share: the window, the picture file, their options, and meshes. The examples are in `src/bin`.

mod clock;
mod file;
pub mod mesh;
mod options;
mod photo;
mod present;
pub mod transitions;
pub mod validation;
mod window;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use uniformly::{Format, Gpu, Target, glam::UVec2};
use winit::{event::WindowEvent, event_loop::EventLoop, window::Window};

pub use clock::{Clock, Frames};
pub use file::unused_name;
pub use options::{Backend, Options, parse_fraction, parse_size};
pub use photo::{TestCard, open_photo};
#[cfg(feature = "vulkan")]
pub use window::VulkanWindow;
pub use winit::keyboard::{Key, NamedKey};

/// Something to show in a window, or to write to a file.
pub trait Example {
    /// The target that [`draw`](Self::draw) wants.
    fn canvas(&self) -> Canvas;

    /// Draws the frame at this many seconds from the start. It must not read back: Vulkan is still recording.
    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()>;

    /// Runs in a window after each frame, when it may read back.
    fn after_frame(&mut self, _gpu: &mut Gpu) {}

    /// The window's title, which tells the keys and the state.
    fn title(&self) -> String;

    /// Reacts to a key. Letters come in lower case.
    fn key(&mut self, _key: Key<&str>) {}

    /// Sees each event first, `RedrawRequested` included. Return true to keep a key from [`key`](Self::key) and from
    /// quitting, and to have the window drawn again.
    fn event(&mut self, _window: &Window, _event: &WindowEvent) -> bool {
        false
    }

    /// Whether the window must draw again although nothing has happened.
    fn is_animated(&self) -> bool;

    /// The times of the frames that lead up to a picture file.
    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<Self> {
        std::iter::once(0.0)
    }
}

/// What an example draws on.
#[derive(Clone, Copy, Debug)]
pub enum Canvas {
    /// Any size, in linear light, which is encoded as sRGB for the screen and the file.
    Scene,
    /// The shape of a photo of this size, with encoded colour and straight alpha.
    Photo(UVec2),
}

impl Canvas {
    fn format(self) -> Format {
        match self {
            Self::Scene => Format::Srgba8,
            Self::Photo(_) => Format::Rgba8,
        }
    }

    fn natural_size(self) -> UVec2 {
        match self {
            Self::Scene => Options::WINDOW_SIZE,
            Self::Photo(size) => size,
        }
    }

    /// The largest size inside `room` that has the canvas's shape.
    fn fit(self, room: UVec2) -> UVec2 {
        let Self::Photo(size) = self else { return room };
        let scale = (room.as_dvec2() / size.as_dvec2()).min_element();
        (size.as_dvec2() * scale).round().as_uvec2().max(UVec2::ONE).min(room)
    }
}

/// Shows the example that `make` returns, or writes its picture to a file that is none of its `inputs`.
pub fn show<E: Example>(
    name: &str,
    options: &Options,
    inputs: &[&Path],
    make: impl FnOnce(&mut Gpu) -> Result<E>,
) -> Result<()> {
    options.check()?;
    if let Some(path) = &options.out {
        file::refuse_to_overwrite(path, inputs)?;
        return file::write(path, options, make);
    }
    match EventLoop::new() {
        Ok(event_loop) => window::run(event_loop, options, make),
        Err(_) => {
            eprintln!("No display could be opened, so the picture goes to a file.");
            file::write(&file::unused_name(name, "png")?, options, make)
        }
    }
}

/// Prints an error with its causes. Returning it from `main` would add a backtrace, which bad input does not call for.
pub fn report(result: Result<()>) -> ExitCode {
    let Err(error) = result.and(validation::check()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
