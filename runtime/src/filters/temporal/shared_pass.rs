//! Writing a history and another target in one pass.

use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Sampler2D,
};

/// A pair that has not been asked for in this many frames is dropped. That covers two sides of a history, each with any
/// of four outputs.
const FRAMES_KEPT: u64 = 8;

/// Keeps the results of [`Target::followed_by`] for the pairs of targets that take turns from frame to frame.
#[derive(Debug, Default)]
pub(super) struct SharedPass {
    pairs: Vec<Pair>,
    frame: u64,
}

#[derive(Debug)]
struct Pair {
    /// These identify the two targets.
    samplers: [Sampler2D; 2],
    both: Target,
    last_frame: u64,
}

impl SharedPass {
    /// The target of both, if one pass can write them. Call it once in each frame.
    pub fn get(&mut self, gpu: &mut Gpu, first: &Target, second: &Target) -> Result<Option<Target>> {
        self.frame += 1;
        let size = Some(first.size());
        let fits = |pair: &Pair| pair.samplers.iter().all(|sampler| sampler.size() == size);
        self.pairs.retain(|pair| self.frame - pair.last_frame <= FRAMES_KEPT && fits(pair));

        let samplers = [first.sampler(), second.sampler()];
        // A region has the sampler of its whole target.
        let known = self.pairs.iter_mut().find(|pair| pair.samplers == samplers && second.size() == first.size());
        if let Some(pair) = known {
            pair.last_frame = self.frame;
            return Ok(Some(pair.both.clone()));
        }
        let both = first.followed_by(gpu, second)?;
        if let Some(both) = both.clone() {
            self.pairs.push(Pair { samplers, both, last_frame: self.frame });
        }
        Ok(both)
    }
}
