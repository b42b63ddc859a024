//! The `swarm` example.

use crate::support::{Folder, count_colors, distance};

#[test]
fn the_batch_draws_the_loops_picture_on_either_backend() {
    let folder = Folder::new();
    let picture = |flags| folder.picture(&format!("swarm --objects 12345 {flags}--size 160x90"));
    let batched = picture("");
    assert!(count_colors(&batched) > 100);
    assert_eq!(distance(&batched, &picture("--loop ")), 0.0);
    #[cfg(feature = "vulkan")]
    assert!(distance(&batched, &picture("--backend vulkan --validate ")) < 1.0);
}
