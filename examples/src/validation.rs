//! `--validate`: every message of Vulkan's validation layer is printed, and fails the program.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};

static MESSAGES: AtomicUsize = AtomicUsize::new(0);

/// Takes a message of the layer.
pub fn complain(message: &str) {
    eprintln!("{message}");
    MESSAGES.fetch_add(1, Ordering::Relaxed);
}

/// Call it once the device is gone, since leaks are reported only then.
pub fn check() -> Result<()> {
    let count = MESSAGES.load(Ordering::Relaxed);
    ensure!(count == 0, "the validation layer had {count} messages");
    Ok(())
}
