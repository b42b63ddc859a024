//! The targets that hold a temporal filter's history from one frame to the next.

use glam::UVec2;

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    history::HistorySnapshot,
    resource::Format,
    shader::Scratch,
};

/// The history of a temporal pass: two targets that take turns, and the knowledge of which frame each holds.
#[derive(Debug, Default)]
pub struct PingPong {
    latest: Side,
    earlier: Side,
}

#[derive(Debug, Default)]
struct Side {
    storage: Scratch,
    /// The serial of the frame that the target holds. It is `None` before the first draw, and after one that failed.
    serial: Option<u64>,
}

impl PingPong {
    /// Calls `draw` with this frame's target, and with the last frame's if it can be used. Returns this frame's.
    ///
    /// The last frame's can be used only if this was run for the frame before, of the same history, with the same size
    /// and formats. Run twice for one frame, it reads the same past both times.
    pub fn advance(
        &mut self,
        gpu: &mut Gpu,
        history: &HistorySnapshot,
        size: UVec2,
        formats: &[Format],
        draw: impl FnOnce(&mut Gpu, &Target, Option<&Target>) -> Result<()>,
    ) -> Result<&Target> {
        self.advance_from_any_size(gpu, history, size, formats, |gpu, now, past| {
            draw(gpu, now, past.filter(|past| past.size() == size))
        })
    }

    /// [`advance`](Self::advance), for a pass that can read a past of another size. See
    /// [`across_resize`](HistorySnapshot::across_resize).
    pub fn advance_from_any_size(
        &mut self,
        gpu: &mut Gpu,
        history: &HistorySnapshot,
        size: UVec2,
        formats: &[Format],
        draw: impl FnOnce(&mut Gpu, &Target, Option<&Target>) -> Result<()>,
    ) -> Result<&Target> {
        let is_new_frame = self.latest.serial.is_some_and(|serial| serial != history.serial());
        if is_new_frame {
            std::mem::swap(&mut self.latest, &mut self.earlier);
        }
        let holds_previous_frame = history.available() && self.earlier.serial == history.previous_serial();
        let stored = self.earlier.storage.target().filter(|_| holds_previous_frame);
        let past = stored.and_then(|past| self.earlier.storage.target_that_fits(gpu, past.size(), formats));

        self.latest.serial = None;
        let now = self.latest.storage.get(gpu, size, formats)?;
        draw(gpu, now, past)?;
        self.latest.serial = Some(history.serial());
        Ok(now)
    }

    /// The target that [`advance`](Self::advance) last drew.
    pub fn latest(&self) -> Option<&Target> {
        self.latest.serial.and(self.latest.storage.target())
    }
}
