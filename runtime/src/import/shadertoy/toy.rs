//! What a Shadertoy consists of, whether it came as one text or as JSON.

use std::collections::HashSet;

use crate::{chain::PictureFile, import::words::set_of_words, resource::Sampling};

const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

pub(super) struct Toy {
    /// The code that stands before that of every pass.
    pub common: Option<Code>,
    /// The passes in the order of drawing: the buffers, and then the image.
    pub passes: Vec<ToyPass>,
}

impl Toy {
    pub fn mentions<'a>(&'a self, pass: &'a ToyPass) -> Mentions<'a> {
        Mentions { common: self.common.as_ref(), code: &pass.code }
    }

    /// The channels that a pass declares, with their names.
    pub fn channels_of<'a>(&'a self, pass: &'a ToyPass) -> impl Iterator<Item = (&'static str, &'a Channel)> {
        let declared = (0..CHANNELS.len()).filter(|&index| self.mentions(pass).has_channel(index));
        declared.map(|index| (CHANNELS[index], &pass.channels[index]))
    }
}

pub(super) struct Code {
    /// What errors call the code. It becomes part of an `#include`, so it is never copied from a file's contents.
    pub name: String,
    pub text: String,
    words: HashSet<String>,
}

impl Code {
    pub fn new(name: String, text: String) -> Self {
        Self { name, words: set_of_words([&*text]), text }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word)
    }
}

/// The words of a pass's code and of the common code.
pub(super) struct Mentions<'a> {
    pub common: Option<&'a Code>,
    pub code: &'a Code,
}

impl Mentions<'_> {
    pub fn has(&self, word: &str) -> bool {
        self.code.has(word) || self.common.is_some_and(|common| common.has(word))
    }

    /// Whether the code may read a channel or its size. A macro may paste the channel's number to `iChannel`.
    pub fn has_channel(&self, index: usize) -> bool {
        [CHANNELS[index], "iChannel", "iChannelResolution"].into_iter().any(|word| self.has(word))
    }
}

pub(super) struct ToyPass {
    pub code: Code,
    pub is_buffer: bool,
    pub channels: [Channel; 4],
}

#[derive(Clone, Default)]
pub(super) struct Channel {
    pub contents: Contents,
    pub sampling: Sampling,
}

/// What a channel reads.
#[derive(Clone, Default)]
pub(super) enum Contents {
    /// Nothing, so it is black.
    #[default]
    Empty,
    /// The chain's input.
    Input,
    /// The chain's value of the channel's name, which the user must set.
    Value,
    /// The newest result of the pass with this index.
    Buffer(usize),
    Picture(PictureFile),
}
