//! The targets that a filter owns, which are made when first needed and again when they no longer fit.

use glam::UVec2;

use crate::{
    error::Result,
    gpu::{Attachments, Gpu, Target},
    history::HistorySnapshot,
    resource::Format,
};

/// A target between two passes of one frame.
#[derive(Debug, Default)]
pub struct Scratch(Option<Target>);

impl Scratch {
    /// A target of this size and these formats, on this context: the same as last time, if that one fits.
    pub fn get(&mut self, gpu: &mut Gpu, size: UVec2, formats: &[Format]) -> Result<&Target> {
        self.get_with_depth(gpu, size, formats, None)
    }

    /// [`get`](Self::get), with a depth buffer of this format.
    pub fn get_with_depth(
        &mut self,
        gpu: &mut Gpu,
        size: UVec2,
        formats: &[Format],
        depth: Option<Format>,
    ) -> Result<&Target> {
        let has_depth = |target: &Target| target.depth().map(|own| own.format()) == depth;
        let target = match self.0.take().filter(|target| fits(target, gpu, size, formats) && has_depth(target)) {
            Some(target) => target,
            None => Target::with(gpu, size, Attachments { colors: formats, depth, samples: 1 })?,
        };
        Ok(self.0.insert(target))
    }

    fn last(&self) -> Option<&Target> {
        self.0.as_ref()
    }
}

/// The history of a temporal pass: two targets that take turns, and the knowledge of which frame each holds.
#[derive(Debug, Default)]
pub struct PingPong {
    sides: [Scratch; 2],
    /// The frame that was drawn into each side.
    serials: [Option<u64>; 2],
    latest: usize,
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
        if self.serials[self.latest].is_some_and(|serial| serial != history.serial()) {
            self.latest = 1 - self.latest;
        }
        let [first, second] = &mut self.sides;
        let (now, past) = if self.latest == 0 { (first, second) } else { (second, first) };
        let follows = history.available() && self.serials[1 - self.latest] == history.previous_serial();
        let past = past.last().filter(|past| follows && fits(past, gpu, size, formats));

        self.serials[self.latest] = None;
        let now = now.get(gpu, size, formats)?;
        draw(gpu, now, past)?;
        self.serials[self.latest] = Some(history.serial());
        Ok(now)
    }

    /// The target that [`advance`](Self::advance) last drew.
    pub fn latest(&self) -> Option<&Target> {
        self.serials[self.latest].and(self.sides[self.latest].last())
    }
}

fn fits(target: &Target, gpu: &Gpu, size: UVec2, formats: &[Format]) -> bool {
    let own_formats = (0..).map_while(|index| Some(target.output(index)?.format()));
    target.belongs_to(gpu) && target.size() == size && own_formats.eq(formats.iter().copied())
}
