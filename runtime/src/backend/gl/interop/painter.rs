//! Drawing in the middle of egui_glow's painting.

use egui::PaintCallbackInfo;
use egui_glow::CallbackFn;
use glow::HasContext;

use super::Gl;
use crate::error::{Error, Result};

impl Gl {
    /// A callback that covers its rectangle with the program that `bind` leaves in use, which must have the built-in
    /// vertex stage. egui's clipping and blending apply.
    pub(crate) fn egui_callback(
        bind: impl Fn(&mut Self, PaintCallbackInfo) -> Result<()> + Send + Sync + 'static,
        fail: impl Fn(Error) + Send + Sync + 'static,
    ) -> CallbackFn {
        CallbackFn::new(move |info, painter| {
            // SAFETY: a painter calls back between its own GL calls, so its context is current. The `Gl` ends here.
            let drawn = unsafe { Self::from_glow(painter.gl().clone()) }.and_then(|mut gl| {
                bind(&mut gl, info)?;
                // SAFETY: the context is current, and the built-in vertex stage reads no attribute of egui's vertex array.
                unsafe { gl.glow().draw_arrays(glow::TRIANGLES, 0, 3) };
                Ok(())
            });
            drawn.unwrap_or_else(&fail);
        })
    }
}
