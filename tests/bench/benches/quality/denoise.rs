//! `Denoise` against its own noisy input.

use std::path::Path;

use uniformly::{Gl, glam::UVec2};
use uniformly_tests::quality::{NoisyClip, Picture, Scene, Shot, Trial, psnr};

const SHOTS: [Shot; 7] = [Shot::Still, Shot::Pan, Shot::Dolly, Shot::Object, Shot::Drift, Shot::Cut, Shot::Light];

pub fn run(gl: &mut Gl, size: UVec2, folder: &Path) {
    println!(
        "\nDenoise: dB gained, and (the input's dB)\n{:44}{}",
        "",
        Scene::ALL.map(|scene| format!("{:>14}", format!("{scene:?}"))).concat()
    );
    for shot in SHOTS {
        let scenes = Scene::ALL.map(|scene| measure(gl, scene, shot, size, folder));
        for row in 0..scenes[0].len() {
            let cells = scenes.each_ref().map(|rows| format!("{:7.1} ({:4.1})", rows[row].gain, rows[row].input));
            println!("{:44}{}", format!("{shot:?}{}", scenes[0][row].name), cells.concat());
        }
    }
}

struct Row {
    name: &'static str,
    input: f64,
    gain: f64,
}

impl Row {
    fn of(name: &'static str, trials: &[Trial]) -> Self {
        Self { name, input: Trial::input_psnr(trials), gain: Trial::gain(trials) }
    }
}

fn measure(gl: &mut Gl, scene: Scene, shot: Shot, size: UVec2, folder: &Path) -> Vec<Row> {
    let mut noisy = NoisyClip::new(gl, scene, shot, size);
    let trials = noisy.denoise(gl, 1, |_| ());
    let shown = if matches!(shot, Shot::Cut | Shot::Light) { &trials[0] } else { &trials[trials.len() / 2] };
    shown.sheet().save(&folder.join(format!("denoise-{scene:?}-{shot:?}.png").to_lowercase()));

    let mut rows = vec![Row::of("", &trials)];
    match shot {
        Shot::Cut | Shot::Light => rows.push(Row::of(", the first frame alone", &trials[..1])),
        Shot::Object => rows.push(shadow_trail(gl, &mut noisy, &trials)),
        Shot::Pan => {
            let bare = noisy.denoise(gl, 1, |frame| {
                frame.motion = None;
                frame.normal = None;
                frame.albedo = None;
            });
            rows.push(Row::of(", with depth alone", &bare));
        }
        _ => {}
    }
    if matches!(shot, Shot::Still | Shot::Pan | Shot::Cut) {
        rows.push(Row::of(", two rays", &noisy.denoise(gl, 2, |_| ())));
    }
    rows
}

fn shadow_trail(gl: &mut Gl, noisy: &mut NoisyClip, trials: &[Trial]) -> Row {
    let trails: Vec<_> = trials.iter().map(|trial| noisy.clip.regions(gl, trial.id).shadow_trail).collect();
    let score = |picture: fn(&Trial) -> &Picture| {
        psnr(trials.iter().zip(&trails).map(|(trial, trail)| picture(trial).error_in(&trial.reference, trail)))
    };
    let input = score(|trial| &trial.input);
    Row { name: ", where its shadow just was", input, gain: score(|trial| &trial.output) - input }
}
