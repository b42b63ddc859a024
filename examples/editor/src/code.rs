//! The code pane, in which the user edits a script's GLSL and sees its errors.

use eframe::egui::{
    Align, Frame, Label, Layout, Panel, RichText, ScrollArea, TextEdit, TextStyle, Ui, text::LayoutJob,
};

use crate::script::Script;

/// A button of the pane that the app must act on.
pub enum Request {
    Save,
    Reload,
}

pub fn show(ui: &mut Ui, script: &mut Script) -> Option<Request> {
    let mut request = None;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.button("Save GLSL…").clicked() {
                request = Some(Request::Save);
            }
            if script.is_behind {
                if ui.button("Reload").clicked() {
                    request = Some(Request::Reload);
                }
                ui.colored_label(ui.visuals().error_fg_color, "The file has changed.");
            }
            let name = format!("{}{}", script.name(), if script.is_unsaved() { " (unsaved)" } else { "" });
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        })
    });
    ui.add_space(4.0);
    // The errors' panel is always shown and has a fixed width, so that the text does not jump while it is typed.
    Panel::right("errors")
        .frame(Frame::NONE.inner_margin(6))
        .resizable(false)
        .exact_size(ui.available_width() / 3.0)
        .show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| match &script.error {
                Some(error) => ui.label(RichText::new(error).monospace().color(ui.visuals().error_fg_color)),
                None => ui.weak("No errors."),
            });
        });
    Frame::NONE.fill(ui.visuals().extreme_bg_color).inner_margin(4).show(ui, |ui| {
        ScrollArea::both().auto_shrink(false).show(ui, |ui| ui.horizontal_top(|ui| show_text(ui, script)));
    });
    request
}

/// Shows the text beside its line numbers. Lines are never wrapped, so that the numbers are those of the errors.
fn show_text(ui: &mut Ui, script: &mut Script) {
    let numbers: Vec<_> = (1..=script.text.split('\n').count()).map(|number| format!("{number:>3}")).collect();
    ui.add(Label::new(RichText::new(numbers.join("\n")).monospace().weak()).selectable(false).extend());
    let mut unwrapped = |ui: &Ui, text: &dyn eframe::egui::TextBuffer, _| {
        let font = TextStyle::Monospace.resolve(ui.style());
        let color = ui.visuals().widgets.inactive.text_color();
        ui.painter().layout_job(LayoutJob::simple(text.as_str().to_owned(), font, color, f32::INFINITY))
    };
    let edit = TextEdit::multiline(&mut script.text).code_editor().frame(Frame::NONE).layouter(&mut unwrapped);
    if ui.add(edit.desired_width(ui.available_width()).min_size(ui.available_size())).changed() {
        script.is_stale = true;
        ui.request_repaint();
    }
}
