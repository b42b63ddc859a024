//! Facts about a program's code, taken from its tokens so that neither a comment nor a part of a longer name counts.

use std::collections::{HashMap, HashSet};

use crate::images::{self, ImageAccess};
use crate::program::StageReading;
use crate::token;

/// The statements that end a fragment without writing it. The last two come from extensions.
const DISCARDS: [&str; 3] = ["discard", "demote", "terminateInvocation"];

/// What the code of a program does. Where the source is too malformed to tell, each answer is yes.
#[derive(Clone, Debug)]
pub struct Facts {
    may_discard: bool,
    /// Every token in the program's lines, active or not.
    tokens: HashSet<Box<str>>,
    images: HashMap<String, ImageAccess>,
}

impl Facts {
    pub(crate) fn of(readings: &[StageReading]) -> Self {
        let stages = || readings.iter().map(|reading| &reading.preprocessed);
        let may_discard = stages().any(|stage| {
            stage.first_mistake.is_some() || stage.tokens.iter().any(|token| DISCARDS.contains(&token.text))
        });
        let tokens: HashSet<&str> =
            stages().flat_map(|stage| &stage.lines).flat_map(|line| token::all(line.text)).collect();
        Self { may_discard, tokens: tokens.into_iter().map(Box::from).collect(), images: images::accesses(readings) }
    }

    /// What the program declares of the image uniform of this name.
    pub fn image(&self, name: &str) -> Option<&ImageAccess> {
        self.images.get(name)
    }

    /// Whether the active code can discard a fragment.
    pub fn may_discard(&self) -> bool {
        self.may_discard
    }

    /// Whether the code can have `name` as a word, in any branch of its conditionals. With `##`, it can have any word.
    pub fn may_name(&self, name: &str) -> bool {
        self.tokens.contains(name) || self.tokens.contains("##")
    }
}
