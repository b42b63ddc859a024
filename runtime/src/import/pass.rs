//! What the passes of every imported format have in common.

use crate::{
    chain::{Chain, Feed, PassId, PassSize},
    error::Result,
    resource::{Format, Meaning},
    shader::Shader,
    source::Source,
    uniform::{Type, Values},
};

/// A number that the chain gives to a pass.
pub(super) struct FedUniform {
    pub name: &'static str,
    pub ty: Type,
    pub feed: Feed,
}

/// A pass that is ready to be added to a chain.
pub(super) struct ImportedPass<'a> {
    pub name: &'a str,
    pub source: Source,
    pub values: Values,
    /// What the chain puts in each of these values.
    pub feeds: Vec<(&'a str, Feed)>,
    pub size: PassSize,
    pub format: Option<Format>,
    /// Whether the result is the picture that is shown, and not a buffer for other passes.
    pub is_shown: bool,
}

impl ImportedPass<'_> {
    /// Adds the pass with its feeds. Its inputs are left for the caller to connect.
    pub fn add_to(self, chain: &mut Chain) -> Result<PassId> {
        let id = chain.push(Shader::with_source(self.values, self.source)).id();
        let slot = &mut chain[id];
        slot.name = self.name.to_owned();
        slot.size = Some(self.size);
        slot.format = self.format;
        // The other programs give a shader encoded colour, and show its picture as that. Buffers hold any numbers.
        slot.expects = Some(Meaning::Encoded);
        slot.meaning = Some(if self.is_shown { Meaning::Encoded } else { Meaning::Unknown });
        for (field, feed) in self.feeds {
            slot.feed(field, feed)?;
        }
        Ok(id)
    }
}
