//! The dialog in which the user types the path to open or to save to.

use std::path::{Path, PathBuf};

use eframe::egui::{
    Id, Key, Modal, TextEdit, Ui,
    text::{CCursor, CCursorRange},
};
use uniformly::chain::PassId;

use crate::document::Document;

/// A command that needs a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Open,
    SavePicture,
    SavePreset,
    SaveScript(PassId),
}

impl Command {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => "Open",
            Self::SavePicture => "Save picture",
            Self::SavePreset => "Save preset",
            Self::SaveScript(_) => "Save GLSL",
        }
    }

    fn hint(self) -> &'static str {
        match self {
            Self::Open => "A photo, a preset (.json), a shader (.frag) or a lookup table (.cube).",
            Self::SavePicture => "At full size, as .png, .jpg, .webp, .tif, .exr or .hdr.",
            Self::SavePreset => "The filters, with their values and their GLSL.",
            Self::SaveScript(_) => "From then on, the filter follows this file.",
        }
    }
}

pub struct Prompt {
    pub command: Command,
    pub is_open: bool,
    path: String,
    needs_focus: bool,
    error: Option<String>,
    /// The existing file that the user has been warned of.
    warned_of: Option<PathBuf>,
}

impl Prompt {
    /// Opens a prompt that suggests a path.
    pub fn new(command: Command, document: &Document) -> Self {
        let photo = document.photo.path.as_deref().unwrap_or(Path::new("picture.png"));
        let beside_photo =
            |end| photo.with_file_name(format!("{}{end}", photo.file_stem().unwrap_or_default().display()));
        let path = match command {
            Command::Open => PathBuf::new(),
            Command::SavePicture => beside_photo("-edited.png"),
            Command::SavePreset => beside_photo("-look.json"),
            Command::SaveScript(id) => document.scripts[&id].name().into(),
        };
        Self {
            command,
            is_open: true,
            path: path.display().to_string(),
            needs_focus: true,
            error: None,
            warned_of: None,
        }
    }

    pub fn show_error(&mut self, error: &anyhow::Error) {
        self.error = Some(format!("{error:#}"));
    }

    /// Shows the dialog. Returns the path once the user has entered one that the command may use.
    pub fn show(&mut self, ui: &Ui, document: &Document) -> Option<PathBuf> {
        let modal = Modal::new(Id::unique("prompt")).show(ui, |ui| self.contents(ui));
        if modal.should_close() {
            self.is_open = false;
        }
        let path = PathBuf::from(self.path.trim());
        if !modal.inner || self.path.trim().is_empty() {
            return None;
        }
        ui.request_repaint();
        if self.command == Command::Open {
            return Some(path);
        }
        let is_scripts_own_file = matches!(self.command, Command::SaveScript(id)
            if document.scripts.get(&id).is_some_and(|script| script.owns(&path)));
        if let Err(error) = document.refuse_to_overwrite_photo(&path) {
            self.show_error(&error);
            return None;
        }
        if path.exists() && !is_scripts_own_file && self.warned_of.as_ref() != Some(&path) {
            self.error = Some(format!("{} exists. Save again to replace it.", path.display()));
            self.warned_of = Some(path);
            return None;
        }
        Some(path)
    }

    /// Shows the dialog's widgets, and returns whether the user pressed Enter or the command's button.
    fn contents(&mut self, ui: &mut Ui) -> bool {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(self.command.title());
        ui.label(self.command.hint());
        let mut field = TextEdit::singleline(&mut self.path).desired_width(f32::INFINITY).show(ui);
        let is_entered = field.response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        // egui's first pass over a modal only measures it, and cannot give focus. Enter takes the focus away, so the field
        // gets it back in case the path is refused.
        if self.needs_focus && !ui.is_sizing_pass() || is_entered {
            let all = CCursorRange::two(CCursor::default(), CCursor::new(self.path.chars().count()));
            field.state.cursor.set_char_range(Some(all));
            field.state.store(ui, field.response.id);
            field.response.request_focus();
            self.needs_focus = false;
        }
        if let Some(error) = &self.error {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        let buttons = ui.horizontal(|ui| {
            let is_clicked = ui.button(self.command.title()).clicked();
            if ui.button("Cancel").clicked() {
                self.is_open = false;
            }
            is_clicked
        });
        is_entered || buttons.inner
    }
}
