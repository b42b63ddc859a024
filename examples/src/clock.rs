//! The time of an animated example.

/// The frames that lead up to a picture file.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Frames {
    /// How many frames to draw, at 60 a second, for a picture file, which gets the last
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
}

impl Frames {
    /// The time of each, in seconds.
    pub fn times(self) -> impl Iterator<Item = f32> {
        (0..self.frames).map(|frame| frame as f32 / 60.0)
    }
}

/// A scene's own time, which can be stopped.
pub struct Clock {
    pub is_running: bool,
    own: f32,
    wall: f32,
}

impl Clock {
    pub fn new(is_running: bool) -> Self {
        Self { is_running, own: 0.0, wall: 0.0 }
    }

    /// Follows the time that `draw` was given, and returns the seconds since the last frame.
    pub fn advance_to(&mut self, wall: f32) -> f32 {
        // An idle window draws nothing, and the time that it waited must not become a jump.
        let elapsed = (wall - std::mem::replace(&mut self.wall, wall)).min(0.25);
        if self.is_running {
            self.own += elapsed;
        }
        elapsed
    }

    /// For how long it has run.
    pub fn seconds(&self) -> f32 {
        self.own
    }
}
