//! Lowering the loss by the method of Levenberg and Marquardt.
//!
//! The loss is a function of sums of squares. So one run for each constant shows how every pixel answers to it, and
//! that gives the loss's curvature as well as its slope: a few steps do what takes a blind search thousands of runs.
//! The constants are positive, and are changed by factors.

use std::{path::Path, sync::Mutex, thread};

use rayon::prelude::*;
use uniformly::{Gpu, Staged};

use crate::{
    Result,
    constants::{Constants, rounded},
    filter::Candidate,
    footage::Reel,
    loss::{Score, Shown, Term},
    model::Model,
};

/// The natural logarithm of the factor by which a constant is probed.
const PROBE: f64 = 0.12;
/// A step that gains fewer dB than this counts as none.
const LEAST_GAIN: f64 = 0.002;

pub struct Trainer<'a> {
    pub gpu: &'a mut Gpu,
    pub reels: Vec<Reel>,
    pub candidate: Staged<Candidate>,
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
            let before = best.loss();
            // Pixels that flip at a threshold make the model too steep, so longer steps are tried too.
            let tries =
                [0.003, 0.03, 0.3].into_iter().flat_map(|damping| [0.7, 1.4, 2.5].map(|stretch| (damping, stretch)));
            let stepped = |(damping, stretch): (f64, f64)| {
                let mut values = constants.values.clone();
                for (&index, step) in chosen.iter().zip(model.step(damping)) {
                    values[index] = rounded(values[index] * (stretch * step).exp() as f32);
                }
                values
            };
            let sets: Vec<_> = tries.map(stepped).collect();
            for (score, values) in self.scores(&sets)?.into_iter().zip(sets) {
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
        let sets = each_changed(&constants.values, chosen, |_| 0.0);
        for (&index, without) in chosen.iter().zip(self.scores(&sets)?) {
            let losses = whole.rows().zip(without.rows()).map(|((row, with), (_, without))| (row, with - without));
            let (row, lost) = losses.max_by(|a, b| a.1.total_cmp(&b.1)).ok_or("there are no scenes")?;
            println!("{:20}{:8.3}  {row:?}, {lost:.2}", constants.names[index], without.loss() - whole.loss());
        }
        Ok(())
    }

    pub fn score(&mut self, values: &[f32]) -> Result<Score> {
        Ok(self.scores(&[values.to_vec()])?.remove(0))
    }

    pub fn save_pictures(&mut self, values: &[f32], folder: &Path) -> Result<()> {
        for reel in &self.reels {
            reel.filtered(self.gpu, &mut self.candidate, &[values.to_vec()])?;
            let picture = reel.last_picture(self.gpu);
            picture.crop([0, 0].into(), picture.size, 4).save(&folder.join(format!("{}.png", reel.judge.name)));
        }
        Ok(())
    }

    fn scores(&mut self, sets: &[Vec<f32>]) -> Result<Vec<Score>> {
        let scores: Vec<Mutex<Score>> = sets.iter().map(|_| Mutex::default()).collect();
        self.judge_each_scene(sets, &|terms, runs| {
            for (score, pictures) in scores.iter().zip(runs) {
                for term in terms {
                    let error = term.mean_square(pictures);
                    score.lock().unwrap().add(term, error);
                }
            }
        })?;
        Ok(scores.into_iter().map(|score| score.into_inner().unwrap()).collect())
    }

    fn model(&mut self, values: &[f32], chosen: &[usize], probe: f64, score: &Score) -> Result<Model> {
        let mut sets = vec![values.to_vec()];
        sets.extend(each_changed(values, chosen, |value| value * probe.exp() as f32));
        let model = Mutex::new(Model::flat(chosen.len()));
        self.judge_each_scene(&sets, &|terms, runs| {
            for term in terms {
                let part = Model::of_term(term, runs, probe);
                model.lock().unwrap().add(&part, score.share(term.row));
            }
        })?;
        Ok(model.into_inner().unwrap())
    }

    /// Calls `judge` with each scene's terms, and its pictures under each set of constants. That happens on other
    /// threads, while the GPU filters the next reel.
    fn judge_each_scene(&mut self, sets: &[Vec<f32>], judge: &(impl Fn(&[Term], &[Vec<Shown>]) + Sync)) -> Result<()> {
        let Self { gpu, reels, candidate } = self;
        thread::scope(|scope| {
            let mut judging = None;
            for reel in &*reels {
                let runs = reel.filtered(gpu, candidate, sets)?;
                let reel = &reel.judge;
                let judge_scenes = move || {
                    reel.scenes.par_iter().enumerate().for_each(|(scene, terms)| {
                        judge(terms, &runs.par_iter().map(|prints| reel.shown(prints, scene)).collect::<Vec<_>>());
                    });
                };
                // Waiting for the reel before this one bounds the memory.
                if let Some(earlier) = judging.replace(scope.spawn(judge_scenes)) {
                    earlier.join().map_err(|_| "judging a reel failed")?;
                }
            }
            Ok(())
        })
    }
}

/// One copy of `values` for each of the `chosen` constants, in which only that one is changed.
fn each_changed(values: &[f32], chosen: &[usize], change: impl Fn(f32) -> f32) -> Vec<Vec<f32>> {
    let mut sets = vec![values.to_vec(); chosen.len()];
    for (set, &index) in sets.iter_mut().zip(chosen) {
        set[index] = change(set[index]);
    }
    sets
}
