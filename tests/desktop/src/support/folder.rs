//! A temporary folder in which a test runs the examples, and finds the files that they write.

use std::{path::PathBuf, process::Command};

use image::RgbaImage;
use tempfile::TempDir;

use super::{
    commands::{assert_fails, succeeds},
    pictures::{BLUE, RED},
};

/// A temporary folder, which is deleted when this is dropped.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self::new()
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with the 32x16 photos `red.png` and `blue.png`.
    pub fn with_photos() -> Self {
        let folder = Self::new();
        folder.save("red.png", &RgbaImage::from_pixel(32, 16, RED));
        folder.save("blue.png", &RgbaImage::from_pixel(32, 16, BLUE));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, picture: &RgbaImage) {
        picture.save(self.path(name)).unwrap();
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn open(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// The command for `line`, which is an example's name and its arguments. It runs in this folder, with no display.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let variable = format!("CARGO_BIN_EXE_{}", words.next().unwrap());
        let mut command =
            Command::new(std::env::var_os(&variable).unwrap_or_else(|| panic!("cargo set no {variable}")));
        command.args(words).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// The same as [`Self::command`], but the example finds no EGL or Vulkan driver.
    pub fn without_driver(&self, line: &str) -> Command {
        let mut command = self.command(line);
        for variable in ["__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            command.env(variable, self.path("absent.json"));
        }
        command
    }

    /// Runs an example with `--out`, and returns the picture that it writes.
    #[track_caller]
    pub fn picture(&self, line: &str) -> RgbaImage {
        succeeds(self.command(line).args(["--out", "out.png"]));
        self.open("out.png")
    }

    /// Runs an example, and asserts that it fails with a message that holds each of `parts`.
    #[track_caller]
    pub fn assert_fails(&self, line: &str, parts: &[&str]) {
        assert_fails(&mut self.command(line), parts);
    }
}
