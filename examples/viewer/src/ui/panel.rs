//! The inspector. Each pass's struct makes its own widgets.

use egui::{CollapsingHeader, ComboBox, Grid, Panel, ScrollArea, Ui};
use uniformly::{Gpu, inspect};

use super::{Command, Viewer};
use crate::{Counters, Renderer};

impl Viewer {
    pub(super) fn inspect(&mut self, ui: &mut Ui, gpu: &Gpu, elapsed: f32) {
        Panel::left("inspector").resizable(false).exact_size(310.0).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.tell(ui);
                CollapsingHeader::new("Frame").default_open(true).show(ui, |ui| self.frame(ui));
                CollapsingHeader::new("Counters").default_open(true).show(ui, |ui| self.count(ui, gpu, elapsed));
                ui.collapsing("Animation", |ui| self.animation(ui));
                self.passes(ui);
            });
        });
    }

    fn tell(&self, ui: &mut Ui) {
        ui.add_space(4.0);
        match &self.news {
            Ok(news) => ui.label(news),
            Err(error) => ui.colored_label(ui.visuals().error_fg_color, format!("{error:#}")),
        };
        if !self.scene.lacks.is_empty() {
            ui.colored_label(ui.visuals().warn_fg_color, format!("Drawn without {}.", self.scene.lacks.join(", ")));
        }
    }

    fn frame(&mut self, ui: &mut Ui) {
        inspect(ui, &mut self.renderer.settings);
        ui.horizontal(|ui| {
            for (label, extension, hint) in
                [("Save PNG", "png", "As it is shown"), ("Save EXR", "exr", "Its exact values")]
            {
                if ui.button(label).on_hover_text(hint).clicked() {
                    self.commands.push(Command::Save(extension));
                }
            }
        });
    }

    fn count(&self, ui: &mut Ui, gpu: &Gpu, elapsed: f32) {
        let Counters { drawn, culled, gpu: stats } = self.renderer.counters;
        let rows = [
            ("parts", format!("{drawn} drawn, {culled} culled")),
            ("shadow casters", self.renderer.shadows.casters.to_string()),
            ("draws", stats.draws.to_string()),
            ("uploads", format!("{}, of {} bytes", stats.uploads, stats.bytes)),
            ("skipped uploads", stats.skips.to_string()),
            ("location lookups", stats.lookups.to_string()),
        ];
        // The frames of a picture file are not timed.
        let time = self.window_input.is_some().then(|| ("frame", format!("{:.1} ms", 1000.0 * elapsed)));
        ui.weak(gpu.name());
        Grid::new("counters").min_row_height(0.0).show(ui, |ui| {
            for (label, value) in time.into_iter().chain(rows) {
                ui.label(label);
                ui.label(value);
                ui.end_row();
            }
        });
    }

    fn animation(&mut self, ui: &mut Ui) {
        let (animations, mut playing) = (&self.scene.animations, self.scene.playing);
        let name = |index: Option<usize>| index.map_or("None", |index| &animations[index].name);
        ComboBox::from_id_salt("animation").selected_text(name(playing)).show_ui(ui, |ui| {
            for choice in [None].into_iter().chain((0..animations.len()).map(Some)) {
                ui.selectable_value(&mut playing, choice, name(choice));
            }
        });
        ui.checkbox(&mut self.clock.is_running, "running");
        if playing != self.scene.playing {
            self.news = self.scene.play(playing).map(|()| String::new());
            self.renderer.cut();
        }
    }

    fn passes(&mut self, ui: &mut Ui) {
        let Renderer { environment, shadows, post, .. } = &mut self.renderer;
        ui.collapsing("Camera", |ui| inspect(ui, &mut self.camera));
        ui.collapsing("Sun", |ui| inspect(ui, &mut environment.sun));
        ui.collapsing("Sky", |ui| inspect(ui, &mut environment.sky));
        ui.collapsing("Shadows", |ui| inspect(ui, &mut shadows.settings));
        let optional = [post.bloom.id(), post.tone_map.id()];
        for slot in post.chain.slots_mut() {
            ui.collapsing(slot.name.clone(), |ui| {
                if optional.contains(&slot.id()) {
                    ui.checkbox(&mut slot.bypass, "bypass");
                }
                inspect(ui, slot.pass_mut().values_mut())
            });
        }
    }
}
