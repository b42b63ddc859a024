//! The `denoise` example.

use crate::support::{Folder, distance};

#[test]
fn one_denoised_path_a_pixel_comes_near_to_hundreds() {
    let folder = Folder::new();
    let picture = |flags| folder.picture(&format!("denoise --still {flags} --size 128x72"));
    let truth = picture("--no-denoise --paths 512 --frames 1");
    let [noisy, first, settled] =
        ["--no-denoise --frames 1", "--frames 1", "--frames 16"].map(|flags| distance(&picture(flags), &truth));
    println!("error {noisy:.2} as traced, {first:.2} in the first denoised frame, {settled:.2} in the 16th");
    assert!(first < noisy / 2.5 && settled < noisy / 6.0);
}
