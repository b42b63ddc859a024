//! A picture of ours inside egui's.
//!
//! The picture is drawn at once, into a target, so the caller can borrow its shader and hears of errors on the spot.
//! Only the copy to the window waits for egui's callback, which must be `'static`.

use std::sync::{Arc, Mutex};

use egui::{PaintCallback, PaintCallbackInfo, Rect, Ui, emath::GuiRounding as _};
use glam::{UVec2, Vec2, vec2};

use crate::{
    backend::gl::Gl,
    error::{Error, Result},
    gpu::{Encoding, Target},
    resource::{Format, Sampler2D},
    shader::Shader,
    sync::lock,
    uniform::Uniforms,
};

/// Shows what a shader or a chain draws in a rectangle of an egui that is painted by egui_glow, as eframe's `glow` is.
///
/// Keep one for each rectangle. egui clips the picture, and blends it by its straight alpha.
#[derive(Debug)]
pub struct View {
    format: Format,
    target: Option<Target>,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Debug)]
struct Shared {
    present: Shader<Present>,
    error: Option<Error>,
}

#[derive(Uniforms, Debug, Default)]
#[shader(fragment = "src/inspector/present.frag")]
struct Present {
    picture: Sampler2D,
    corner: Vec2,
    size: Vec2,
    encode: bool,
}

impl View {
    /// With [`Encoding::Plain`], the default, colours are shown as they are. With `Srgb` they are linear light.
    pub fn new(encoding: Encoding) -> Self {
        let encode = encoding == Encoding::Srgb;
        let shared = Shared { present: Shader::new(Present { encode, ..Present::default() }), error: None };
        Self {
            format: if encode { Format::Srgba8 } else { Format::Rgba8 },
            target: None,
            shared: Arc::new(shared.into()),
        }
    }

    /// Calls `draw` with a target that has the pixels of `rect`, unless that is out of sight, and shows the target.
    ///
    /// `gl` must be egui's context. If `draw` fails, the target is shown as it stands, and the error is returned.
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
        self.target.take_if(|target| !target.belongs_to(gl));
        let target = match &mut self.target {
            Some(target) => target,
            none => none.insert(Target::new(gl, UVec2::ZERO, self.format)?),
        };
        target.resize(gl, (vec2(rect.width(), rect.height()) * scale).round().as_uvec2())?;
        let drawn = draw(gl, target);

        let (picture, shared, failed) = (target.sampler(), self.shared.clone(), self.shared.clone());
        let bind = move |gl: &mut Gl, info: PaintCallbackInfo| {
            // egui cuts its viewport off at the window's edges, so `uv` would squeeze the picture.
            let pixels = (info.viewport * info.pixels_per_point).round_to_pixels(1.0);
            let present = &mut lock(&shared).present;
            present.set_picture(picture.clone());
            present.set_corner(vec2(pixels.left(), info.screen_size_px[1] as f32 - pixels.bottom()));
            present.set_size(vec2(pixels.width(), pixels.height()));
            present.bind(gl)
        };
        let callback = Gl::egui_callback(bind, move |error| lock(&failed).error = Some(error));
        ui.painter().add(PaintCallback { rect, callback: Arc::new(callback) });
        // A callback has nobody to return to, so its error is the next frame's.
        drawn.and(lock(&self.shared).error.take().map_or(Ok(()), Err))
    }
}

impl Default for View {
    fn default() -> Self {
        Self::new(Encoding::Plain)
    }
}
