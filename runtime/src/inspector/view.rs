//! Shows what a shader or a chain draws inside an egui window.
//!
//! The picture is drawn at once, into a target, so the caller can borrow its shader and gets errors straight away.
//! Only the copy to the window waits for egui's callback, which must be `'static`.

use std::sync::{Arc, Mutex};

use egui::{PaintCallback, PaintCallbackInfo, Rect, Ui, emath::GuiRounding as _};
use glam::{UVec2, Vec2, vec2};

use crate::{
    backend::gl::interop::Gl,
    error::{Error, Result},
    gpu::{Encoding, Target},
    resource::{Format, Sampler2D},
    shader::Shader,
    sync::lock,
    uniform::Uniforms,
};

/// Shows what a shader or a chain draws in an egui rectangle. egui must paint with egui_glow, as eframe's `glow` does.
///
/// Keep one view for each rectangle. egui clips the picture, and blends it by its straight alpha.
#[derive(Debug)]
pub struct View {
    format: Format,
    target: Option<Target>,
    shared: Arc<Mutex<CallbackState>>,
}

/// What a view shares with its paint callback.
#[derive(Debug)]
struct CallbackState {
    present: Shader<CopyToWindow>,
    /// The error of the last callback, which the next [`View::show`] returns.
    error: Option<Error>,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/inspector/present.frag")]
struct CopyToWindow {
    picture: Sampler2D,
    /// The lower left corner of the rectangle, in the window's pixels.
    corner: Vec2,
    /// The size of the rectangle, in pixels.
    size: Vec2,
    /// Whether the picture samples as linear light, and so must be encoded as sRGB.
    encode: bool,
}

impl View {
    /// With [`Encoding::Plain`], the default, drawn colours are shown as they are. With `Srgb` they count as linear light.
    pub fn new(encoding: Encoding) -> Self {
        let encode = encoding == Encoding::Srgb;
        let shared =
            CallbackState { present: Shader::new(CopyToWindow { encode, ..CopyToWindow::default() }), error: None };
        Self {
            format: if encode { Format::Srgba8 } else { Format::Rgba8 },
            target: None,
            shared: Arc::new(shared.into()),
        }
    }

    /// Calls `draw` with a target of the size of `rect` in pixels, and shows that target in `rect`.
    ///
    /// `gl` must be egui's context. If `rect` is out of sight, `draw` is not called.
    ///
    /// # Errors
    ///
    /// Fails if the target cannot be made, or if egui could not paint it in the previous frame. If `draw` fails, the
    /// target is still shown, and the error is returned.
    pub fn show(
        &mut self,
        ui: &Ui,
        gl: &mut Gl,
        rect: Rect,
        draw: impl FnOnce(&mut Gl, &Target) -> Result<()>,
    ) -> Result<()> {
        let scale = ui.pixels_per_point();
        let rect = rect.round_to_pixels(scale);
        if !rect.is_positive() || !ui.is_rect_visible(rect) {
            return Ok(());
        }
        if self.target.as_ref().is_some_and(|target| !target.belongs_to(gl)) {
            self.target = None;
        }
        let target = match &mut self.target {
            Some(target) => target,
            none => none.insert(Target::new(gl, UVec2::ZERO, self.format)?),
        };
        target.resize(gl, (vec2(rect.width(), rect.height()) * scale).round().as_uvec2())?;
        let drawn = draw(gl, target);

        let picture = target.sampler();
        let shared = self.shared.clone();
        let bind = move |gl: &mut Gl, info: PaintCallbackInfo| {
            // egui clamps its viewport to the window, so sampling by `uv` would squeeze a picture that is partly outside.
            let pixels = (info.viewport * info.pixels_per_point).round_to_pixels(1.0);
            let present = &mut lock(&shared).present;
            present.set_picture(picture.clone());
            present.set_corner(vec2(pixels.left(), info.screen_size_px[1] as f32 - pixels.bottom()));
            present.set_size(vec2(pixels.width(), pixels.height()));
            present.bind(gl)
        };
        let shared = self.shared.clone();
        let callback = Gl::egui_callback(bind, move |error| lock(&shared).error = Some(error));
        ui.painter().add(PaintCallback { rect, callback: Arc::new(callback) });
        let callback_error = lock(&self.shared).error.take();
        drawn?;
        callback_error.map_or(Ok(()), Err)
    }
}

impl Default for View {
    fn default() -> Self {
        Self::new(Encoding::Plain)
    }
}
