//! Asks before unsaved GLSL is lost.

use std::path::PathBuf;

use eframe::egui::{Id, Modal, Ui};
use uniformly::chain::PassId;

use crate::document::{Document, is_preset};

/// All that may lose what was typed in the code pane.
pub enum Action {
    Open(Vec<PathBuf>),
    Remove(PassId),
    Reload(PassId),
    Quit,
}

impl Action {
    /// The names of the scripts whose unsaved text it would lose.
    pub fn losses<'a>(&self, document: &'a Document) -> Vec<&'a str> {
        let loses = |id: &PassId| match self {
            Self::Open(paths) => paths.iter().any(|path| is_preset(path)),
            Self::Remove(own) | Self::Reload(own) => own == id,
            Self::Quit => true,
        };
        let ids = document.chain.slots().iter().map(|slot| slot.id()).filter(loses);
        let scripts = ids.filter_map(|id| document.scripts.get(&id));
        scripts.filter(|script| script.is_unsaved()).map(|script| script.name()).collect()
    }

    /// Whether it may go ahead, or `None` until the user has answered.
    pub fn confirm(&self, ui: &Ui, document: &Document) -> Option<bool> {
        let losses = self.losses(document);
        if losses.is_empty() {
            return Some(true);
        }
        let doing = match self {
            Self::Open(_) => "Opening a preset",
            Self::Remove(_) => "Removing the filter",
            Self::Reload(_) => "Reloading the file",
            Self::Quit => "Closing the editor",
        };
        let modal = Modal::new(Id::unique("discard")).show(ui, |ui| {
            ui.set_width(420.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading("Unsaved GLSL");
            ui.label(format!("{doing} loses what you typed in {}.", losses.join(", ")));
            let buttons = ui.horizontal(|ui| (ui.button("Discard").clicked(), ui.button("Cancel").clicked()));
            buttons.inner
        });
        let (discards, cancels) = modal.inner;
        (discards || cancels || modal.should_close()).then_some(discards)
    }
}
