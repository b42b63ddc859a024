//! `MotionBlur` against a true shutter.

use std::path::Path;

use uniformly::{Gl, glam::UVec2};
use uniformly_tests::quality::{Clip, EVENT, Exposure, Scene, Shot, Trial};

/// A way to draw the input: its name, the samples a pixel of its colour, and whether it has motion vectors.
type Input = (&'static str, usize, bool);

const SMOOTH: Input = ("8x supersampled", 8, true);
const CASES: [(Shot, f32, &[Input]); 3] = [
    (Shot::FastPan, 180.0, &[SMOOTH, ("8x supersampled, depth alone", 8, false), ("not antialiased", 1, true)]),
    (Shot::Dolly, 360.0, &[SMOOTH]),
    (Shot::Object, 360.0, &[SMOOTH]),
];

pub fn run(gl: &mut Gl, size: UVec2, folder: &Path) {
    println!(
        "\nMotionBlur: dB gained, and (the input's dB)\n{:44}{}",
        "",
        Scene::ALL.map(|scene| format!("{:>14}", format!("{scene:?}"))).concat()
    );
    for (shot, shutter_angle, inputs) in CASES {
        let mut scenes = Scene::ALL.map(|scene| {
            let mut clip = Clip::new(scene, shot, size);
            let exposures = [EVENT, EVENT + 6].map(|id| Exposure::new(gl, &mut clip, id, shutter_angle, 256));
            (clip, exposures)
        });
        for &(name, samples, with_vectors) in inputs {
            let cells = scenes.each_mut().map(|(clip, exposures)| {
                let trials = exposures.each_ref().map(|exposure| exposure.blur(gl, clip, samples, with_vectors));
                if name == SMOOTH.0 {
                    trials[0]
                        .sheet()
                        .save(&folder.join(format!("motion-blur-{:?}-{shot:?}.png", clip.scene).to_lowercase()));
                }
                format!("{:7.1} ({:4.1})", Trial::gain(&trials), Trial::input_psnr(&trials))
            });
            println!("{:44}{}", format!("{shot:?}, {shutter_angle}°, {name}"), cells.concat());
        }
    }
}
