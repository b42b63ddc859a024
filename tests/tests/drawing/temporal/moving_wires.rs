//! A wire half a pixel wide keeps together while the camera pans.

use uniformly::{
    Gpu,
    glam::{Vec2, Vec3, uvec2, vec2},
};
use uniformly_tests::quality::Textbook;

use super::{Filter, TAA, boxed, rig::*};

const WIDTH: f32 = 0.5;
/// A cross-section that keeps less of its contrast than this is a gap. With four samples a pixel, each keeps about 0.45.
const GAP: f32 = 0.25;

/// The share of a dark and of a bright wire's cross-sections that are gaps, over eight frames.
fn gaps(gl: &mut Gpu, rig: &mut Rig, slope: f32, pan: Vec2) -> f32 {
    let mut shares = Vec::new();
    for (level, ground) in [(0.03, 0.6), (0.8, 0.05)] {
        rig.history.invalidate();
        let wire = |at: Vec2| (at.y - 12.0 - slope * (at.x - 16.0)).abs() < WIDTH / 2.0;
        for age in (0..24).rev() {
            rig.camera = -pan * age as f32;
            let shown = rig.show(gl, 1, |at| Vec3::splat(if wire(at) { level } else { ground }).extend(1.0));
            let light = |x| (0..SIZE.y).map(|y| shown.at(uvec2(x, y)).x - ground).sum::<f32>();
            if age < 8 {
                // The columns at the sides have just come into view.
                shares.extend((8..24).map(|x| light(x) / (WIDTH * (level - ground))));
            }
        }
    }
    shares.iter().filter(|&&share| share < GAP).count() as f32 / shares.len() as f32
}

#[test]
fn a_moving_wire_that_lies_aslant_has_hardly_any_gaps() {
    on_gles_rigs(&[TAA], |gl, rig| {
        for (slope, pan) in [(0.2, vec2(0.3, 0.05)), (0.45, vec2(-0.7, 0.0))] {
            let gaps = gaps(gl, rig, slope, pan);
            assert!(gaps < 0.02, "at a slope of {slope}, {gaps:.3} of it is gaps");
        }
    });
}

/// This is a known weakness. The wire moves with the jitter, so that five frames in a row can miss it.
#[test]
fn one_along_the_grid_has_fewer_gaps_than_under_the_textbooks_taa() {
    on_gles_rigs(&[TAA], |gl, rig| {
        let mut textbook = Rig::new(Filter { name: "textbook", ratio: 1, new: || boxed(Textbook::default()) });
        let [ours, theirs] = [rig, &mut textbook].map(|rig| gaps(gl, rig, 0.03, vec2(1.4, 0.23)));
        assert!(ours < 0.7 * theirs, "{ours:.3} of it is gaps, against {theirs:.3}");
    });
}
