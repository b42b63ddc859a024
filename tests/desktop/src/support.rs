//! Runs examples in a folder of their own, and measures pictures.

use std::{
    path::PathBuf,
    process::{Command, Output},
};

use image::{Rgba, RgbaImage};
use tempfile::TempDir;

pub const RED: Rgba<u8> = Rgba([255, 0, 0, 255]);
pub const GREEN: Rgba<u8> = Rgba([0, 255, 0, 255]);
pub const BLUE: Rgba<u8> = Rgba([0, 0, 255, 255]);
pub const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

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

    /// An example's name and its arguments, to be run here with no display.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let variable = format!("CARGO_BIN_EXE_{}", words.next().unwrap());
        let mut command =
            Command::new(std::env::var_os(&variable).unwrap_or_else(|| panic!("cargo set no {variable}")));
        command.args(words).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    /// Hides every EGL and Vulkan driver from a command.
    pub fn without_driver(&self, line: &str) -> Command {
        let mut command = self.command(line);
        for variable in ["__EGL_VENDOR_LIBRARY_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            command.env(variable, self.path("absent.json"));
        }
        command
    }

    /// The picture that a command writes with `--out`.
    #[track_caller]
    pub fn picture(&self, line: &str) -> RgbaImage {
        succeeds(self.command(line).args(["--out", "out.png"]));
        self.open("out.png")
    }

    #[track_caller]
    pub fn assert_fails(&self, line: &str, parts: &[&str]) {
        assert_fails(&mut self.command(line), parts);
    }
}

/// All that a command prints.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; `tests/run` installs the tools"));
    let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert!(status.success(), "{command:?}: {status}\n{text}");
    text
}

/// Asserts an error of ours (1) or of clap's (2), not a panic, whose message holds each of `parts`.
#[track_caller]
pub fn assert_fails(command: &mut Command, parts: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    // Drivers differ in how they quote a name.
    let says = |part: &&str| message.replace('"', "'").contains(&part.replace('"', "'"));
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?}: {}\n{message}", output.status);
    assert!(parts.iter().all(says), "one of {parts:?} is missing from:\n{message}");
}

pub fn is_near(a: Rgba<u8>, b: Rgba<u8>) -> bool {
    a.0.iter().zip(b.0).all(|(a, b)| a.abs_diff(b) <= 1)
}

pub fn count_colors(picture: &RgbaImage) -> usize {
    picture.pixels().collect::<std::collections::HashSet<_>>().len()
}

/// The root mean square of the differences in red, green and blue, in steps of 1/255.
pub fn distance(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let channels = a.pixels().zip(b.pixels()).flat_map(|(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])));
    let squares: f64 = channels.map(|difference| f64::from(difference).powi(2)).sum();
    (squares / f64::from(3 * a.width() * a.height())).sqrt()
}

/// How many pixels differ sharply from the one on their left, as those on a jagged edge do.
fn hard_edges(picture: &RgbaImage) -> usize {
    let green = |x, y| picture.get_pixel(x, y)[1];
    picture.enumerate_pixels().filter(|&(x, y, _)| x > 0 && green(x, y).abs_diff(green(x - 1, y)) > 80).count()
}

/// The mean of each block of `factor` by `factor` pixels, in roughly linear light.
pub fn shrink(picture: &RgbaImage, factor: u32) -> RgbaImage {
    RgbaImage::from_fn(picture.width() / factor, picture.height() / factor, |x, y| {
        Rgba(std::array::from_fn(|channel| {
            let block = (0..factor * factor).map(|i| picture[(x * factor + i % factor, y * factor + i / factor)]);
            let light: f32 = block.map(|pixel| f32::from(pixel[channel]).powf(2.2)).sum();
            (light / (factor * factor) as f32).powf(1.0 / 2.2).round() as u8
        }))
    })
}

/// Whether `picture` shows what `jagged` shows, with under a third of its hard edges.
pub fn is_smoothed(picture: &RgbaImage, jagged: &RgbaImage) -> bool {
    hard_edges(picture) * 3 < hard_edges(jagged) && distance(&shrink(picture, 8), &shrink(jagged, 8)) < 6.0
}
