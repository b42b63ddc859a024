//! What a filter gains over its own input.

use std::rc::Rc;

use super::{Picture, psnr};

/// One frame before and after a filter, with its true picture.
pub struct Trial {
    /// The frame's id.
    pub id: u64,
    /// What the filter was given.
    pub input: Picture,
    /// What it made.
    pub output: Picture,
    /// What it should have made.
    pub reference: Rc<Picture>,
}

impl Trial {
    /// The input, the output and the reference, side by side.
    pub fn sheet(&self) -> Picture {
        Picture::sheet(&[self.input.clone(), self.output.clone(), (*self.reference).clone()], 3)
    }

    /// The PSNR of the inputs.
    pub fn input_psnr(trials: &[Self]) -> f64 {
        psnr(trials.iter().map(|trial| trial.input.error(&trial.reference)))
    }

    /// By how many dB the outputs are better than the inputs.
    pub fn gain(trials: &[Self]) -> f64 {
        psnr(trials.iter().map(|trial| trial.output.error(&trial.reference))) - Self::input_psnr(trials)
    }
}
