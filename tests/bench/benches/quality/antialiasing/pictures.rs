//! Enlarged crops of a take, side by side: as a still, as an animation, and as a strip of successive frames.

use std::{
    fs::{self, File},
    io::BufWriter,
    ops::Range,
    path::Path,
};

use uniformly::glam::{Vec2, vec2};
use uniformly_tests::quality::{EVENT, Picture, Shot};

use super::{
    Take,
    columns::{self, Column},
};

/// The columns that follow the reference, three to a row.
const PANELS: [Column; 8] = [
    columns::NO_ANTIALIASING,
    columns::TEXTBOOK,
    columns::FSR2,
    columns::STANDARD_TAA,
    columns::HIGHEST_TAA,
    columns::BILINEAR,
    columns::FSR2_BY_2,
    columns::UPSCALE_BY_2,
];
/// The columns that follow the reference in the manual's pictures of a dolly.
const MANUAL_TAA: [Column; 4] = [columns::NO_ANTIALIASING, columns::FSR2, columns::STANDARD_TAA, columns::HIGHEST_TAA];
const MANUAL_UPSCALE: [Column; 3] = [columns::BILINEAR, columns::FSR2_BY_2, columns::UPSCALE_BY_2];

/// The frames of an animation. They include all that are scored in a pan or a dolly.
const ANIMATED: Range<u64> = EVENT - 4..EVENT + 10;
const FRAMES_A_SECOND: u16 = 10;
const FRAMES_IN_A_STRIP: usize = 5;

/// A part of a picture, in shares of its size, and how much it is enlarged.
struct Window {
    origin: Vec2,
    size: Vec2,
    zoom: u32,
}

const WIDE: Window = Window { origin: vec2(0.25, 0.14), size: vec2(0.42, 0.62), zoom: 3 };
const NARROW: Window = Window { origin: vec2(0.35, 0.22), size: vec2(0.3, 0.46), zoom: 2 };
const ALL_WIRES: Window = Window { origin: vec2(0.26, 0.02), size: vec2(0.52, 0.96), zoom: 2 };
const MANUAL: Window = Window { origin: vec2(0.35, 0.3), size: vec2(0.28, 0.42), zoom: 3 };

impl Window {
    fn crop(&self, picture: &Picture) -> Picture {
        let [origin, size] = [self.origin, self.size].map(|share| (share * picture.size.as_vec2()).as_uvec2());
        picture.crop(origin, size, self.zoom)
    }

    /// One frame of each reel.
    fn sheet(&self, reels: &[&[Picture]], frame: usize, across: usize) -> Picture {
        Picture::sheet(&reels.iter().map(|reel| self.crop(&reel[frame])).collect::<Vec<_>>(), across as u32)
    }
}

/// The frames that are needed of a take, to score it and to show it.
pub fn frames_of(take: Take) -> Vec<u64> {
    let is_needed = |id: &u64| is_animated(take) && ANIMATED.contains(id) || take.shot().scored().any(|at| at == *id);
    take.shot().frames().filter(is_needed).collect()
}

fn is_animated(take: Take) -> bool {
    matches!(take, Take::Shot(Shot::Pan | Shot::Dolly | Shot::Object) | Take::Wires)
}

pub fn legend(columns: &[Column]) -> String {
    let names: Vec<_> = PANELS.iter().filter(|panel| columns.contains(panel)).map(|panel| panel.name()).collect();
    format!("From the top left, pictures show the reference; {}. A strip has a row for each.", names.join("; "))
}

/// `references`, and the reel of each column, hold the take's [frames](frames_of).
pub fn save(take: Take, references: &[Picture], columns: &[Column], reels: &[Vec<Picture>], folder: &Path) {
    if matches!(take, Take::Exposed(_)) {
        return;
    }
    let reels_of = |panels: &[Column]| -> Vec<&[Picture]> {
        let indices = panels.iter().filter_map(|panel| columns.iter().position(|column| column == panel));
        [references].into_iter().chain(indices.map(|index| &*reels[index])).collect()
    };
    let path = |suffix: &str| folder.join(format!("{:?}{suffix}.png", take.shot()).to_lowercase());
    let panels = reels_of(&PANELS);
    let middle = references.len() / 2;
    let [wide, narrow] = if take == Take::Wires { [ALL_WIRES, ALL_WIRES] } else { [WIDE, NARROW] };
    wide.sheet(&panels, middle, 3).save(&path(""));
    if is_animated(take) {
        let frames: Vec<_> =
            (0..ANIMATED.count()).map(|frame| Window { zoom: 2, ..wide }.sheet(&panels, frame, 3)).collect();
        save_animation(&frames, &path("-animated"));
        let successive = panels.iter().flat_map(|reel| &reel[middle..middle + FRAMES_IN_A_STRIP]);
        let crops: Vec<_> = successive.map(|picture| narrow.crop(picture)).collect();
        Picture::sheet(&crops, FRAMES_IN_A_STRIP as u32).save(&path("-strip"));
    }
    if take == Take::Shot(Shot::Dolly) {
        for (suffix, panels) in [("-manual-taa", reels_of(&MANUAL_TAA)), ("-manual-upscale", reels_of(&MANUAL_UPSCALE))]
        {
            MANUAL.sheet(&panels, middle, panels.len()).save(&path(suffix));
        }
    }
}

/// Saves an animated PNG that loops. A GIF's palette would add errors of its own.
fn save_animation(frames: &[Picture], path: &Path) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let size = frames[0].size;
    let mut encoder = png::Encoder::new(BufWriter::new(File::create(path).unwrap()), size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(frames.len() as u32, 0).unwrap();
    encoder.set_frame_delay(1, FRAMES_A_SECOND).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for frame in frames {
        writer.write_image_data(&frame.bytes()).unwrap();
    }
    writer.finish().unwrap();
}
