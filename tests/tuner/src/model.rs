//! What the runs of one step say about the loss.

use crate::loss::{Shown, Term, dot};

/// The natural logarithm of the most that a step may change a constant by.
const LONGEST_STEP: f64 = 1.0;
/// The curvature need not be exact, and is taken from about this many of a term's errors.
const MOST_ERRORS: usize = 6000;

/// The loss near some constants, as a quadratic in their logarithms.
pub struct Model {
    slope: Vec<f64>,
    curvature: Vec<Vec<f64>>,
}

impl Model {
    pub fn flat(constants: usize) -> Self {
        Self { slope: vec![0.0; constants], curvature: vec![vec![0.0; constants]; constants] }
    }

    /// `runs` holds the pictures as they are, and then those with each constant's logarithm moved by `probe`.
    pub fn of_term(term: &Term, runs: &[Vec<Shown>], probe: f64) -> Self {
        let errors = term.errors(&runs[0]);
        let error = dot(&errors, &errors);
        let nudge = 1e-3 * error + 1e-12;
        let weight = 2.0 * (term.loss(error + nudge) - term.loss(error)) / nudge;
        // An odd stride that 3 does not divide meets every channel and column.
        let stride = errors.len() / MOST_ERRORS / 6 * 6 + 1;

        let mut model = Self::flat(runs.len() - 1);
        let mut samples: Vec<Vec<f32>> = Vec::new();
        for (row, pictures) in runs[1..].iter().enumerate() {
            let change: Vec<f32> = term.errors(pictures).iter().zip(&errors).map(|(new, old)| new - old).collect();
            model.slope[row] = weight * dot(&change, &errors) / probe;
            samples.push(change.iter().copied().step_by(stride).collect());
            for (column, other) in samples.iter().enumerate() {
                let curvature = weight * stride as f64 * dot(&samples[row], other) / (probe * probe);
                model.curvature[row][column] = curvature;
                model.curvature[column][row] = curvature;
            }
        }
        model
    }

    pub fn add(&mut self, part: &Self, share: f64) {
        let sums = self.slope.iter_mut().chain(self.curvature.iter_mut().flatten());
        for (sum, value) in sums.zip(part.slope.iter().chain(part.curvature.iter().flatten())) {
            *sum += share * value;
        }
    }

    /// The step to its lowest point within the limits, once `damping` is added to each constant's own curvature.
    pub fn step(&self, damping: f64) -> Vec<f64> {
        let mut step = vec![0.0; self.slope.len()];
        // Each constant in turn goes to its own best value, which converges since the model is convex.
        for index in (0..step.len()).cycle().take(500 * step.len()) {
            let row = &self.curvature[index];
            let slope =
                self.slope[index] + damping * step[index] + row.iter().zip(&step).map(|(a, b)| a * b).sum::<f64>();
            step[index] = (step[index] - slope / (row[index] + damping)).clamp(-LONGEST_STEP, LONGEST_STEP);
        }
        step
    }
}
