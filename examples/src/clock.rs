//! Time in an animated example: the frames that are drawn for a picture file, and a clock that can be paused.

/// The `--frames` option. A temporal filter needs several frames before its picture is worth saving.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Frames {
    /// How many frames to draw, at 60 a second, for a picture file, which gets the last
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
}

impl Frames {
    /// The time of each frame, in seconds.
    pub fn times(self) -> impl Iterator<Item = f32> {
        (0..self.frames).map(|frame| frame as f32 / 60.0)
    }
}

/// The time of a scene, which stands still while the clock is paused.
pub struct Clock {
    pub is_running: bool,
    scene_seconds: f32,
    last_wall_seconds: f32,
}

impl Clock {
    pub fn new(is_running: bool) -> Self {
        Self { is_running, scene_seconds: 0.0, last_wall_seconds: 0.0 }
    }

    /// Takes the time that `Example::draw` was given, and returns the seconds since the last frame, paused or not.
    pub fn advance_to(&mut self, wall_seconds: f32) -> f32 {
        // An idle window draws nothing, and the time that it waited must not make the scene jump.
        let elapsed = (wall_seconds - self.last_wall_seconds).min(0.25);
        self.last_wall_seconds = wall_seconds;
        if self.is_running {
            self.scene_seconds += elapsed;
        }
        elapsed
    }

    /// Pauses the clock, or lets it run again.
    pub fn toggle(&mut self) {
        self.is_running = !self.is_running;
    }

    /// How long the clock has run, without its pauses.
    pub fn seconds(&self) -> f32 {
        self.scene_seconds
    }
}
