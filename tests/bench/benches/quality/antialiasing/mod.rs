//! `Taa` and `Upscale`, beside supersampling and the textbook's TAA.

use std::path::Path;

use uniformly::{
    Gl,
    glam::{UVec2, vec2},
};
use uniformly_tests::quality::{Clip, Ghosts, Method, Picture, Scene, Score, Shot, psnr};

const SHOTS: [Shot; 8] =
    [Shot::Still, Shot::Pan, Shot::FastPan, Shot::Dolly, Shot::Object, Shot::Cut, Shot::Light, Shot::Drift];

pub fn taa(gl: &mut Gl, size: UVec2, folder: &Path) {
    use Method::*;
    let methods = [Samples(1), Samples(4), Samples(8), Textbook, Taa, TaaFromDepth, HighestTaa];
    compare(gl, size, &methods, &folder.join("taa"));
}

pub fn upscale(gl: &mut Gl, size: UVec2, folder: &Path) {
    use Method::*;
    let methods = [Samples(1), Bilinear(2.0), Upscale(2.0), Upscale(1.5), Upscale(3.0)];
    compare(gl, size, &methods, &folder.join("upscale"));
}

fn compare(gl: &mut Gl, size: UVec2, methods: &[Method], folder: &Path) {
    println!("\nPSNR in dB; flicker in 255ths. Crops show the reference and then the rows, from the top left.");
    for scene in Scene::ALL {
        let mut rows = vec![Vec::new(); methods.len()];
        for shot in SHOTS {
            let mut clip = Clip::new(scene, shot, size);
            let scores: Vec<_> = methods.iter().map(|&method| Score::new(gl, &mut clip, method)).collect();
            crops(gl, &mut clip, &scores).save(&folder.join(format!("{scene:?}-{shot:?}.png").to_lowercase()));
            for (row, score) in rows.iter_mut().zip(&scores) {
                row.extend(figures(shot, score));
            }
        }

        let title = format!("{scene:?}");
        println!("\n{title:17}{}", rows[0].iter().map(|(heading, _)| format!(" {heading:>6}")).collect::<String>());
        for (method, row) in methods.iter().zip(rows) {
            let cell = |(heading, figure): &(String, f64)| format!(" {figure:0$.2}", heading.len().max(6));
            println!("{:17}{}", method.name(), row.iter().map(cell).collect::<String>());
        }
    }
}

/// Columns of the table, with their headings.
fn figures(shot: Shot, score: &Score) -> Vec<(String, f64)> {
    let further = match (shot, score.ghosts) {
        (Shot::Still, _) => vec![("flicker", score.flicker())],
        (Shot::Cut, _) => vec![("1st", psnr([score.errors[0]])), ("8th", psnr([score.errors[7]]))],
        (_, Some(Ghosts { uncovered, shadow, shadow_trail, lamp_trail, .. })) => {
            vec![("uncovered", uncovered), ("shadow", shadow), ("its trail", shadow_trail), ("lamp's", lamp_trail)]
        }
        _ => vec![],
    };
    let further = further.into_iter().map(|(heading, figure)| (heading.to_owned(), figure));
    [(format!("{shot:?}"), score.psnr())].into_iter().chain(further).collect()
}

/// The middle of the second scored frame, enlarged.
fn crops(gl: &mut Gl, clip: &mut Clip, scores: &[Score]) -> Picture {
    let reference = clip.reference(gl, clip.shot.scored().nth(1).unwrap());
    let [origin, size] = [vec2(0.25, 0.14), vec2(0.42, 0.62)].map(|share| (share * clip.size.as_vec2()).as_uvec2());
    let pictures = [&*reference].into_iter().chain(scores.iter().map(|score| &score.pictures[1]));
    let crops: Vec<_> = pictures.map(|picture| picture.crop(origin, size, 3)).collect();
    Picture::sheet(&crops, crops.len().div_ceil(2) as u32)
}
