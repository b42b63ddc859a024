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
    reads_depth_range: bool,
    clip_distances: Option<u32>,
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
        Self {
            may_discard,
            reads_depth_range: stages().flat_map(|stage| &stage.tokens).any(|token| token.text == "gl_DepthRange"),
            clip_distances: count_clip_distances(readings),
            tokens: tokens.into_iter().map(Box::from).collect(),
            images: images::accesses(readings),
        }
    }

    /// What the program declares of the image uniform of this name.
    pub fn image(&self, name: &str) -> Option<&ImageAccess> {
        self.images.get(name)
    }

    /// Whether the active code can discard a fragment.
    pub fn may_discard(&self) -> bool {
        self.may_discard
    }

    /// Whether the active code names `gl_DepthRange`.
    pub fn reads_depth_range(&self) -> bool {
        self.reads_depth_range
    }

    /// The length of `gl_ClipDistance` in the last stage before rasterisation. It is `None` if that cannot be read.
    pub fn clip_distances(&self) -> Option<u32> {
        self.clip_distances
    }

    /// Whether the code can have `name` as a word, in any branch of its conditionals. With `##`, it can have any word.
    pub fn may_name(&self, name: &str) -> bool {
        self.tokens.contains(name) || self.tokens.contains("##")
    }
}

/// The array has the length that the stage declares, or else reaches to the greatest index that the stage uses.
fn count_clip_distances(readings: &[StageReading]) -> Option<u32> {
    let Some(last) = readings.iter().rfind(|reading| reading.stage.is_pre_rasterization()) else { return Some(0) };
    let mut count = Some(0);
    let mut is_in_inputs = false;
    for tokens in last.preprocessed.tokens.windows(5) {
        let [before, name, open, inside, close] = std::array::from_fn(|index| tokens[index].text);
        is_in_inputs = (is_in_inputs || (before, name) == ("in", "gl_PerVertex")) && name != "}";
        // After a point, the name is that of an input: `gl_in[0].gl_ClipDistance`.
        if name != "gl_ClipDistance" || before == "." || is_in_inputs {
            continue;
        }
        let number = inside.trim_end_matches(['u', 'U']).parse::<u32>().ok().filter(|_| (open, close) == ("[", "]"));
        match before {
            "float" if number.is_some() => return number,
            "float" if inside == "]" => {}
            _ => count = count.zip(number).map(|(count, index)| index.saturating_add(1).max(count)),
        }
    }
    count
}
