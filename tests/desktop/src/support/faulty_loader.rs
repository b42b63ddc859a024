//! Makes a Vulkan program's swapchain go out of date, through `faulty_loader.c`.

use std::{process::Command, thread::sleep, time::Duration};

use super::{Folder, succeeds};
use crate::x11::wait_for;

impl Folder {
    /// Makes a command of this folder's reach Vulkan through `faulty_loader.c`.
    pub fn use_faulty_loader<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let real = succeeds(Command::new("cc").arg("-print-file-name=libvulkan.so.1"));
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/support/faulty_loader.c");
        let define = format!("-DREAL_LOADER=\"{}\"", real.trim());
        succeeds(Command::new("cc").args(["-shared", "-fPIC", &define, source, "-o"]).arg(self.path("libvulkan.so.1")));
        command.env("LD_LIBRARY_PATH", self.path(""))
    }

    /// Asserts that a program which draws without pause builds one swapchain for each fault, and otherwise never idles.
    ///
    /// The window must not have been resized yet. It is left without pixels, and at rest.
    pub fn assert_swapchain_recovers(&self) {
        let calls = || std::fs::read_to_string(self.path("calls")).unwrap_or_default();
        let runs_steadily = |since: usize| {
            let twenty_frames = "P".repeat(20);
            wait_for("20 frames with nothing between them", || calls()[since..].ends_with(&twenty_frames).then_some(()))
        };
        runs_steadily(0);
        assert_eq!(calls().trim_end_matches('P'), "WS", "only the first swapchain is made or waited for");

        for answer in ["acquire-out-of-date", "acquire-suboptimal", "present-out-of-date", "present-suboptimal"] {
            let before = calls().len();
            self.write(answer, "");
            wait_for(answer, || calls()[before..].contains('S').then_some(()));
            runs_steadily(before);
            assert_eq!(calls()[before..].trim_matches('P'), "WS", "{answer}");
        }

        self.write("size-zero", "");
        self.write("present-out-of-date", "");
        wait_for("a size of zero", || (!self.path("size-zero").exists()).then_some(()));
        let resting = calls();
        sleep(Duration::from_millis(200));
        assert_eq!(calls(), resting, "a window without pixels is not drawn");
    }
}
