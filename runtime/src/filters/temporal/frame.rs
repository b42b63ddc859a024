//! What a temporal filter is given.

use glam::{UVec2, Vec2};

use crate::{Error, HistorySnapshot, Result, Sampler2D};

/// One rendered frame, with its camera.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// The cameras of this frame and the last.
    pub history: HistorySnapshot,
    /// The jitter that the frame was drawn with, in pixels.
    pub jitter: Vec2,
    /// Linear colour. Alpha is filtered as a fourth channel.
    pub color: Sampler2D,
    /// The depth buffer.
    pub depth: Sampler2D,
}

impl Frame {
    /// A frame as of the history's last capture. `&history` may be a `FrameHistory` or a snapshot.
    pub fn new(history: &HistorySnapshot, jitter: Vec2, color: Sampler2D, depth: Sampler2D) -> Self {
        Self { history: *history, jitter, color, depth }
    }

    /// Checks that the inputs, and `output`, have the size that was captured.
    pub(super) fn check_sizes(&self, output: UVec2) -> Result<()> {
        let size = self.history.size();
        if self.history.frame_id().is_none() {
            return Err(Error::Usage("the frame's history is empty; call `capture` before making the `Frame`".into()));
        }
        for (name, found) in [("color", self.color.size()), ("depth", self.depth.size()), ("output", Some(output))] {
            match found {
                None => return Err(Error::Usage(format!("the frame's `{name}` is unset"))),
                Some(UVec2 { x, y }) if found != Some(size) => {
                    let captured = format!("{}x{}", size.x, size.y);
                    return Err(Error::Usage(format!(
                        "`{name}` is {x}x{y}, but the history was captured at {captured}"
                    )));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
