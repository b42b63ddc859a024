//! The `fractal` example.

use crate::support::{Folder, count_colors, distance};

#[test]
fn at_rest_it_equals_the_full_picture() {
    let folder = Folder::new();
    let full = folder.picture("fractal --full --frames 1 --size 96x54");
    assert!(count_colors(&full) > 500);
    assert!(distance(&folder.picture("fractal --still --frames 4 --size 96x54"), &full) < 0.5);
}

#[test]
fn in_motion_reprojection_keeps_the_waiting_tiles_nearer_to_the_full_picture() {
    let folder = Folder::new();
    let [full, stale, reprojected] = ["--full", "--share 0.02 --no-reprojection", "--share 0.02"]
        .map(|flags| folder.picture(&format!("fractal {flags} --frames 16 --size 192x108")));
    let stale = distance(&stale, &full);
    let reprojected = distance(&reprojected, &full);
    assert!(
        reprojected > 1.0 && reprojected < 0.75 * stale,
        "error {stale:.2} without reprojection, {reprojected:.2} with"
    );
}

#[test]
fn a_share_of_nothing_is_refused() {
    Folder::new().assert_fails("fractal --share 0 --size 8x8 --out out.png", &["share", "range"]);
}
