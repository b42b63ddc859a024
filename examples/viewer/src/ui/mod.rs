//! The viewer as an [`Example`]: its window's input, its inspector, and the files that it opens and saves.

mod panel;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use egui::{PointerButton, Sense, Ui};
use uniformly::{
    Format, Gpu, SaveOptions, Shader, Target, Texture,
    glam::{UVec2, Vec2},
    winit::{event::WindowEvent, window::Window},
};
use uniformly_examples::{Canvas, Clock, Example, Frames, Key, NamedKey, overlay::Overlay, unused_name};

use crate::{Antialiasing, Camera, Renderer, Scene, model::Model, passes::show::Show};

/// After a change, TAA has settled within this many frames.
const SETTLING_FRAMES: u32 = 96;

pub struct Viewer {
    pub renderer: Renderer,
    pub scene: Scene,
    pub camera: Camera,
    pub shows_inspector: bool,
    name: String,
    clock: Clock,
    frames: Frames,
    frame_id: u64,
    frames_to_settle: u32,
    show: Shader<Show>,
    overlay: Overlay,
    /// Commands wait here until the end of the frame, so that a file that is saved holds that frame.
    commands: Vec<Command>,
    /// The outcome of the last command, which the inspector shows.
    status: Result<String>,
}

enum Command {
    Open(PathBuf),
    /// Saves the shown target as it looks on the screen.
    SavePng,
    /// Saves the exact values of the shown target.
    SaveExr,
}

impl Viewer {
    pub fn new(gpu: &mut Gpu, model: Model, frames: Frames) -> Result<Self> {
        let scene = Scene::new(gpu, model)?;
        Ok(Self {
            renderer: Renderer::new(gpu)?,
            camera: Camera::framing(scene.focus),
            scene,
            shows_inspector: true,
            name: "viewer".into(),
            clock: Clock::new(true),
            frames,
            frame_id: 0,
            frames_to_settle: SETTLING_FRAMES,
            show: Shader::default(),
            overlay: Overlay::new(gpu)?,
            commands: Vec::new(),
            status: Ok("Drop a .gltf, a .glb or an .hdr on the window.".into()),
        })
    }

    /// Opens a model, or a panorama to light it by. An error leaves the current ones in place.
    pub fn open(&mut self, gpu: &mut Gpu, path: &Path) -> Result<()> {
        if path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("hdr") || kind.eq_ignore_ascii_case("exr")) {
            return Ok(self.renderer.environment.open(gpu, path)?);
        }
        self.scene = Scene::new(gpu, Model::open(path)?).with_context(|| format!("cannot show {}", path.display()))?;
        if !self.scene.lacks.is_empty() {
            eprintln!("warning: {} is drawn without {}", path.display(), self.scene.lacks.join(", "));
        }
        self.name = path.file_name().unwrap_or_default().to_string_lossy().into();
        self.reset_camera();
        Ok(())
    }

    fn reset_camera(&mut self) {
        self.camera = Camera::framing(self.scene.focus);
        self.renderer.cut();
    }

    fn run_commands(&mut self, gpu: &mut Gpu) {
        for command in std::mem::take(&mut self.commands) {
            self.status = self.run_command(gpu, command);
            if let Err(error) = &self.status {
                eprintln!("error: {error:#}");
                self.shows_inspector = true;
            }
        }
    }

    /// Carries out a command, and returns the text for the inspector's status line.
    fn run_command(&mut self, gpu: &mut Gpu, command: Command) -> Result<String> {
        let (texture, look) = self.renderer.shown();
        let name = name_of(self.renderer.settings.shown);
        match command {
            Command::Open(path) => {
                self.open(gpu, &path)?;
                Ok(format!("Opened {}", path.display()))
            }
            Command::SavePng => {
                let path = unused_name(&name, "png")?;
                let picture = Target::new(gpu, texture.size(), Format::Srgba8)?;
                let overlay = Texture::empty(gpu, UVec2::ONE, Format::Rgba8, 1)?.sampler();
                Shader::new(Show { source: texture.sampler(), look, width: 1.0, overlay }).draw(gpu, &picture)?;
                picture.save(gpu, &path)?;
                Ok(format!("Saved {}", path.display()))
            }
            Command::SaveExr => {
                let path = unused_name(&name, "exr")?;
                texture.save_with(gpu, &path, &SaveOptions::default().data())?;
                Ok(format!("Saved {}", path.display()))
            }
        }
    }

    /// Orbits, pans and zooms the camera by the pointer's input in the area beside the inspector.
    fn steer_camera(&mut self, ui: &mut Ui) {
        let area = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::drag());
        // In a drag's first frame, `drag_delta` also has the pointer's motion from before the button was pressed.
        let drag = if area.drag_started() { area.total_drag_delta().unwrap_or_default() } else { area.drag_delta() };
        let drag = Vec2::new(drag.x, drag.y) / area.rect.size().min_elem().max(1.0);
        if area.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            self.camera.orbit(drag);
        } else {
            self.camera.pan(drag);
        }
        if area.hovered() {
            self.camera.zoom(ui.input(|input| input.zoom_delta() * (0.003 * input.smooth_scroll_delta.y).exp()));
        }
    }
}

/// The name that the command line has for a variant.
fn name_of(value: impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

impl Example for Viewer {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        let size = target.size();
        let elapsed = self.clock.advance_to(seconds);
        let input = self.overlay.take_input(size);
        // egui runs first, since the scene gets only the part of the window that the inspector leaves free.
        let mut scene_size = size;
        let output = self.overlay.context().run_ui(input, |ui| {
            if self.shows_inspector {
                self.show_inspector(ui, gpu, elapsed);
            }
            scene_size.x = ((ui.available_width() * ui.pixels_per_point()).round() as u32).min(size.x).max(1);
            self.steer_camera(ui);
        });
        let overlay = self.overlay.paint(gpu, output, size)?;

        self.frame_id += 1;
        self.frames_to_settle = self.frames_to_settle.saturating_sub(1);
        self.scene.advance_to(gpu, self.clock.seconds())?;
        self.renderer.set_timing(self.shows_inspector && gpu.can_time());
        self.renderer.draw(gpu, &self.scene, &self.camera, self.frame_id, scene_size)?;
        let (texture, look) = self.renderer.shown();
        *self.show = Show { source: texture.sampler(), look, width: scene_size.x as f32 / size.x as f32, overlay };
        self.show.draw(gpu, target)?;
        self.run_commands(gpu);
        Ok(())
    }

    fn before_frame(&mut self, window: &Window) {
        self.overlay.before_frame(window);
    }

    fn title(&self) -> String {
        let name = &self.name;
        let antialiasing = name_of(self.renderer.settings.antialiasing);
        format!("{name} | A: {antialiasing} | I: inspector | F: frame | S: save | Space: pause")
    }

    fn key(&mut self, key: Key<&str>) {
        let settings = &mut self.renderer.settings;
        match key {
            Key::Character("a") => {
                settings.antialiasing = match settings.antialiasing {
                    Antialiasing::None => Antialiasing::Msaa,
                    Antialiasing::Msaa => Antialiasing::Taa,
                    Antialiasing::Taa => Antialiasing::None,
                }
            }
            Key::Character("i") => self.shows_inspector = !self.shows_inspector,
            Key::Character("f") => self.reset_camera(),
            Key::Character("s") => self.commands.push(Command::SavePng),
            Key::Named(NamedKey::Space) => self.clock.toggle(),
            _ => {}
        }
    }

    fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        if let WindowEvent::DroppedFile(path) = event {
            self.commands.push(Command::Open(path.clone()));
        }
        let response = self.overlay.event(window, event);
        if response.repaint {
            self.frames_to_settle = SETTLING_FRAMES;
        }
        response.consumed
    }

    fn is_animated(&self) -> bool {
        self.frames_to_settle > 0 || (self.clock.is_running && self.scene.is_moving())
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        self.frames.times()
    }
}
