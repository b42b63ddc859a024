//! A temporary folder of GLSL files, and a shader that watches them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, channel},
    time::Duration,
};

use tempfile::TempDir;
use uniformly::{
    Gpu, Reload, Shader, Source, Stage, Uniforms,
    glam::{UVec2, Vec4},
};
use uniformly_tests::{fragment, pixel, try_pixels};

/// How long a test waits for a report. The time allows for a loaded machine, and only a failing test waits it out.
pub const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Uniforms, Clone)]
#[shader(fragment = "tests/reload/level.frag")]
pub struct Level {
    pub level: f32,
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, text: &str) {
        save_by_rename(&self.path(name), text);
    }

    pub fn open(&self, name: &str) -> Source {
        Source::new().open(Stage::Fragment, self.path(name)).unwrap()
    }

    /// Saves `text` as `a.frag`, and makes a shader with a level of 0.5 that watches the file.
    pub fn watch(&self, text: &str) -> Watched<Level> {
        self.save("a.frag", text);
        Watched::new(Shader::with_source(Level { level: 0.5 }, self.open("a.frag")))
    }
}

/// Replaces a file in one step, as many editors do.
pub fn save_by_rename(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path.with_extension("new"), text).unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
}

/// A fragment stage whose red is `level` and whose green is `expression`, on the line after `head`.
pub fn green_glsl(head: &str, expression: &str) -> String {
    fragment(&format!("uniform float level;\n{head}"), &format!("vec4(level, {expression}, 0.0, 1.0)"))
}

/// A shader that watches its files, and the reports of its reloads.
pub struct Watched<U> {
    pub shader: Shader<U>,
    pub reports: Receiver<Reload>,
}

impl<U: Uniforms + 'static> Watched<U> {
    pub fn new(mut shader: Shader<U>) -> Self {
        let (sender, reports) = channel();
        shader.watch(move |report| _ = sender.send(report)).unwrap();
        Self { shader, reports }
    }

    /// Waits until a reload has linked or failed. It draws after each other report, as a program that sleeps does.
    #[track_caller]
    pub fn outcome(&mut self, gpu: &mut Gpu) -> Result<(), String> {
        loop {
            match self.reports.recv_timeout(TIMEOUT).expect("no reload came") {
                Reload::Linked => return Ok(()),
                Reload::Failed(error) => return Err(error.to_string()),
                _ => _ = try_pixels(gpu, &mut self.shader, UVec2::ONE),
            }
        }
    }

    #[track_caller]
    pub fn pixel(&mut self, gpu: &mut Gpu) -> Vec4 {
        pixel(gpu, &mut self.shader)
    }

    /// Asserts that the shader draws a level of 0.5 and this green.
    #[track_caller]
    pub fn assert_shows(&mut self, gpu: &mut Gpu, green: f32) {
        assert_eq!(self.pixel(gpu), Vec4::new(0.5, green, 0.0, 1.0));
    }

    #[track_caller]
    pub fn assert_reloads_to(&mut self, gpu: &mut Gpu, green: f32) {
        assert_eq!(self.outcome(gpu), Ok(()));
        self.assert_shows(gpu, green);
    }
}
