//! Two targets that take turns as last frame's picture and this frame's.

use glam::UVec2;

use crate::{Attachments, Format, Gpu, HistorySnapshot, Result, Target};

/// The history of a temporal pass: two targets that take turns, and the knowledge of which frame each holds.
#[derive(Debug, Default)]
pub struct PingPong {
    /// Each with the serial of the frame that was drawn into it.
    sides: Vec<(Target, Option<u64>)>,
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
        let fits = |target: &Target| {
            let own_formats = (0..).map_while(|index| Some(target.output(index)?.format()));
            target.belongs_to(gpu) && target.size() == size && own_formats.eq(formats.iter().copied())
        };
        if !self.sides.first().is_some_and(|(target, _)| fits(target)) {
            let attachments = Attachments { colors: formats, ..Attachments::default() };
            self.sides =
                vec![(Target::with(gpu, size, attachments)?, None), (Target::with(gpu, size, attachments)?, None)];
        }
        let past = self.sides.iter().position(|&(_, serial)| serial.is_some() && serial == history.previous_serial());
        // Without a past, a side that already holds this frame is reused, so that only one ever does.
        let now = past.map_or(usize::from(self.sides[1].1 == Some(history.serial())), |past| 1 - past);
        self.sides[now].1 = None;
        draw(gpu, &self.sides[now].0, past.map(|past| &self.sides[past].0))?;
        self.sides[now].1 = Some(history.serial());
        Ok(&self.sides[now].0)
    }
}
