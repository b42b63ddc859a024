//! Shows the filtered photo, fitted to the window, over a checkerboard that shows its alpha.

use eframe::egui::{Color32, ColorImage, Context, Pos2, Rect, TextureHandle, TextureOptions, Ui, Vec2};
use uniformly::{
    Chain, Encoding, Gl, View,
    chain::PassKey,
    image::{CropResize, Staged},
};

use crate::photo::Photo;

pub struct Preview {
    /// Why the last frame's preview could not be drawn.
    pub error: Option<anyhow::Error>,
    view: View,
    /// Shrinks the result without aliasing. The filters run at full size, so that a radius looks as it will in the file.
    fit: Chain,
    resize: PassKey<Staged<CropResize>>,
    checkerboard: TextureHandle,
}

impl Preview {
    pub fn new(context: &Context) -> Self {
        let squares = ColorImage::from_gray([2, 2], &[150, 200, 200, 150]);
        let checkerboard = context.load_texture("checkerboard", squares, TextureOptions::NEAREST_REPEAT);
        let mut fit = Chain::new();
        let resize = fit.push(Staged::<CropResize>::default());
        Self { error: None, view: View::new(Encoding::Srgb), fit, resize, checkerboard }
    }

    pub fn show(&mut self, ui: &Ui, gl: &mut Gl, photo: &Photo) {
        let Some(result) = &photo.result else { return };
        let available = ui.max_rect();
        let size = Vec2::from(result.size().as_vec2().to_array());
        let rect = Rect::from_center_size(available.center(), size * (available.size() / size).min_elem());
        let rect = eframe::emath::GuiRounding::round_to_pixels(rect, ui.pixels_per_point());
        let repeats = Rect::from_min_size(Pos2::ZERO, rect.size() / 24.0);
        ui.painter().image(self.checkerboard.id(), rect, repeats, Color32::WHITE);

        let shown = self.view.show(ui, gl, rect, |gl, target| {
            let resize = &mut *self.fit[self.resize];
            resize.width = target.size().x;
            resize.height = target.size().y;
            self.fit.draw(gl, &result.sampler(), target)
        });
        self.error = shown.err().map(Into::into);
    }
}
