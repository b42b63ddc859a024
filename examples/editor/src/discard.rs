//! Asks the user before an action loses GLSL that was typed and not saved.

use std::path::PathBuf;

use eframe::egui::{Id, Modal, Ui};
use uniformly::chain::PassId;

use crate::document::{Document, is_preset};

/// An action that may lose what was typed in the code pane.
pub enum Action {
    Open(Vec<PathBuf>),
    Remove(PassId),
    Reload(PassId),
    Quit,
}

/// The user's answer to "Unsaved GLSL".
pub enum Answer {
    Proceed,
    Cancel,
}

impl Action {
    pub fn loses_glsl(&self, document: &Document) -> bool {
        !self.lost_scripts(document).is_empty()
    }

    /// The names of the scripts whose unsaved text this action would lose.
    fn lost_scripts<'a>(&self, document: &'a Document) -> Vec<&'a str> {
        let loses = |id: &PassId| match self {
            Self::Open(paths) => paths.iter().any(|path| is_preset(path)),
            Self::Remove(affected) | Self::Reload(affected) => affected == id,
            Self::Quit => true,
        };
        let ids = document.chain.slots().iter().map(|slot| slot.id()).filter(loses);
        let scripts = ids.filter_map(|id| document.scripts.get(&id));
        scripts.filter(|script| script.is_unsaved()).map(|script| script.name()).collect()
    }

    /// Shows the question if the action would lose anything. Returns `None` until the user has answered.
    pub fn confirm(&self, ui: &Ui, document: &Document) -> Option<Answer> {
        let losses = self.lost_scripts(document);
        if losses.is_empty() {
            return Some(Answer::Proceed);
        }
        let description = match self {
            Self::Open(_) => "Opening a preset",
            Self::Remove(_) => "Removing the filter",
            Self::Reload(_) => "Reloading the file",
            Self::Quit => "Closing the editor",
        };
        let modal = Modal::new(Id::unique("discard")).show(ui, |ui| {
            ui.set_width(420.0);
            ui.spacing_mut().item_spacing.y = 8.0;
            ui.heading("Unsaved GLSL");
            ui.label(format!("{description} loses what you typed in {}.", losses.join(", ")));
            let buttons = ui.horizontal(|ui| {
                let discard = ui.button("Discard").clicked().then_some(Answer::Proceed);
                let cancel = ui.button("Cancel").clicked().then_some(Answer::Cancel);
                discard.or(cancel)
            });
            buttons.inner
        });
        let dismissal = modal.should_close().then_some(Answer::Cancel);
        modal.inner.or(dismissal)
    }
}
