//! Lowering the loss by the method of Levenberg and Marquardt.
//!
//! The loss is a function of sums of squares. So one run for each constant shows how every pixel answers to it, and
//! that gives the loss's curvature as well as its slope: a few steps do what takes a blind search thousands of runs.
//! The constants are positive, and are changed by factors.

use std::path::Path;

use uniformly::{Gpu, Staged};
use uniformly_tests::quality::Picture;

use crate::{
    Result,
    constants::{Constants, rounded},
    filter::Candidate,
    footage::Footage,
    loss::{Score, Shown},
};

/// The natural logarithm of the factor by which a constant is probed, and of the most that a step may change it by.
const PROBE: f64 = 0.12;
const LONGEST_STEP: f64 = 1.0;
/// A step that gains fewer dB than this counts as none.
const LEAST_GAIN: f64 = 0.002;

pub struct Trainer<'a> {
    pub gpu: &'a mut Gpu,
    pub footage: Vec<Footage>,
    pub candidate: Staged<Candidate>,
}

/// The loss near some constants, as a quadratic in their logarithms.
struct Model {
    slope: Vec<f64>,
    curvature: Vec<Vec<f64>>,
}

impl Model {
    /// The step to its lowest point within the limits, once `damping` is added to each constant's own curvature.
    fn step(&self, damping: f64) -> Vec<f64> {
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

impl Trainer<'_> {
    pub fn tune(&mut self, constants: &mut Constants, chosen: &[usize], steps: u32) -> Result<()> {
        // No factor can move a constant that is 0, which is how a variant does without a term.
        let chosen: Vec<usize> = chosen.iter().copied().filter(|&index| constants.values[index] != 0.0).collect();
        let mut best = self.score(&constants.values)?;
        println!("At first: {:.3}", best.loss());
        let mut failures = 0;
        for number in 0..steps {
            // A threshold can hide a slope on one side, so the probes change sides.
            let probe = if number % 2 == 0 { PROBE } else { -PROBE };
            let model = self.model(&constants.values, &chosen, probe, &best)?;
            let start = constants.values.clone();
            let before = best.loss();
            // Pixels that flip at a threshold make the model too steep, so longer steps are tried too.
            for (damping, stretch) in [(0.01, 1.0), (0.01, 2.0), (0.1, 1.5), (0.5, 1.0), (0.002, 3.0)] {
                let mut values = start.clone();
                for (&index, step) in chosen.iter().zip(model.step(damping)) {
                    values[index] = rounded(values[index] * (stretch * step).exp() as f32);
                }
                let score = self.score(&values)?;
                if score.loss() < best.loss() {
                    best = score;
                    constants.values = values;
                }
            }
            constants.save()?;
            println!("Step {}: {:.3}", number + 1, best.loss());
            failures = if best.loss() > before - LEAST_GAIN { failures + 1 } else { 0 };
            if failures == 2 {
                break;
            }
        }
        print!("{best}");
        Ok(())
    }

    pub fn prune(&mut self, constants: &Constants, chosen: &[usize]) -> Result<()> {
        let whole = self.score(&constants.values)?;
        println!("{:20}{:>8}  The row that loses most", "At 0, in dB", "Loss");
        for &index in chosen {
            let mut values = constants.values.clone();
            values[index] = 0.0;
            let without = self.score(&values)?;
            let losses = whole.rows().zip(without.rows()).map(|((row, with), (_, without))| (row, with - without));
            let (row, lost) = losses.max_by(|a, b| a.1.total_cmp(&b.1)).ok_or("there are no scenes")?;
            println!("{:20}{:8.3}  {row:?}, {lost:.2}", constants.names[index], without.loss() - whole.loss());
        }
        Ok(())
    }

    pub fn score(&mut self, values: &[f32]) -> Result<Score> {
        let mut score = Score::default();
        for index in 0..self.footage.len() {
            let pictures = self.shown(index, values)?;
            for term in &self.footage[index].terms {
                score.add(term, term.mean_square(&pictures));
            }
        }
        Ok(score)
    }

    pub fn save_pictures(&mut self, values: &[f32], folder: &Path) -> Result<()> {
        self.candidate.values = values.to_vec();
        for footage in &self.footage {
            let last = footage.filtered(self.gpu, &mut self.candidate)?.pop().ok_or("no frame is scored")?;
            let pair = [&last, &footage.last_reference].map(|picture| picture.crop([0, 0].into(), picture.size, 4));
            Picture::sheet(&pair, 2).save(&folder.join(format!("{}.png", footage.name)));
        }
        Ok(())
    }

    fn model(&mut self, values: &[f32], chosen: &[usize], probe: f64, score: &Score) -> Result<Model> {
        let mut model =
            Model { slope: vec![0.0; chosen.len()], curvature: vec![vec![0.0; chosen.len()]; chosen.len()] };
        for index in 0..self.footage.len() {
            let base = self.shown(index, values)?;
            let mut probed = Vec::new();
            for &constant in chosen {
                let mut values = values.to_vec();
                values[constant] *= probe.exp() as f32;
                probed.push(self.shown(index, &values)?);
            }
            for term in &self.footage[index].terms {
                let errors = term.errors(&base);
                let change = |pictures: &Vec<Shown>| -> Vec<f32> {
                    term.errors(pictures).iter().zip(&errors).map(|(probed, base)| probed - base).collect()
                };
                let changes: Vec<_> = probed.iter().map(change).collect();
                let error = dot(&errors, &errors);
                let nudge = 1e-3 * error + 1e-12;
                let weight = score.share(term.row) * (term.loss(error + nudge) - term.loss(error)) / nudge;
                for (row, change) in changes.iter().enumerate() {
                    model.slope[row] += 2.0 * weight * dot(change, &errors) / probe;
                    for (column, other) in changes.iter().enumerate().take(row + 1) {
                        model.curvature[row][column] += 2.0 * weight * dot(change, other) / (probe * probe);
                        model.curvature[column][row] = model.curvature[row][column];
                    }
                }
            }
        }
        Ok(model)
    }

    fn shown(&mut self, footage: usize, values: &[f32]) -> Result<Vec<Shown>> {
        self.candidate.values = values.to_vec();
        let pictures = self.footage[footage].filtered(self.gpu, &mut self.candidate)?;
        Ok(pictures.iter().map(|picture| picture.shown().collect()).collect())
    }
}

/// It keeps sixteen sums, which the compiler can add at once.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let [(a, a_rest), (b, b_rest)] = [a, b].map(<[f32]>::as_chunks::<16>);
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).map(f64::from).sum()
}
