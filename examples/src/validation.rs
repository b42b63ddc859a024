//! `--validate`: every message of Vulkan's validation layer is printed, and fails the program.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};

static MESSAGE_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Prints and counts a message of the validation layer.
pub fn complain(message: &str) {
    eprintln!("{message}");
    MESSAGE_COUNT.fetch_add(1, Ordering::Relaxed);
}

/// Fails if the layer has sent any message. Call it after the device is destroyed, since leaks are reported only then.
pub fn check() -> Result<()> {
    let count = MESSAGE_COUNT.load(Ordering::Relaxed);
    ensure!(count == 0, "the validation layer had {count} messages");
    Ok(())
}
