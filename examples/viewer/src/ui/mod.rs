//! The viewer as an example: its window's input, its inspector, and the files that it opens and saves.

mod painter;
mod panel;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use egui::{Color32, PointerButton, Pos2, RawInput, Rect, Sense, Theme, Ui, ViewportId};
use egui_winit::winit::{event::WindowEvent, window::Window};
use uniformly::{Format, Gpu, Shader, Target, Texture, glam::Vec2};
use uniformly_examples::{Canvas, Clock, Example, Frames, Key, NamedKey, unused_name};

use crate::{Antialiasing, Camera, Renderer, Scene, model::Model, passes::show::Show};
use painter::Painter;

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
    painter: Painter,
    egui: egui::Context,
    /// What a window has given egui, and what egui asks of it in turn.
    window_input: Option<(egui_winit::State, RawInput, egui::PlatformOutput)>,
    /// They wait for the end of the frame, since Vulkan cannot read back while it records.
    commands: Vec<Command>,
    /// How the last command went.
    news: Result<String>,
}

enum Command {
    Open(PathBuf),
    /// The shown target, in a file with this extension.
    Save(&'static str),
}

impl Viewer {
    /// With the viewer's own scene.
    pub fn new(gpu: &mut Gpu, frames: Frames) -> Result<Self> {
        let (scene, egui) = (Scene::new(gpu, Model::showroom())?, egui::Context::default());
        egui.set_theme(Theme::Dark);
        egui.all_styles_mut(|style| style.visuals.error_fg_color = Color32::from_rgb(255, 140, 130));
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
            painter: Painter::new(gpu)?,
            egui,
            window_input: None,
            commands: Vec::new(),
            news: Ok("Drop a .gltf, a .glb or an .hdr on the window.".into()),
        })
    }

    /// Opens a model, or a panorama to light it by. After an error, all is as it was.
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

    fn run(&mut self, gpu: &mut Gpu, command: Command) -> Result<String> {
        match command {
            Command::Open(path) => self.open(gpu, &path).map(|()| format!("Opened {}", path.display())),
            Command::Save(extension) => {
                let path = unused_name(&name_of(self.renderer.settings.shown), extension)?;
                let (texture, look) = self.renderer.shown();
                if extension == "exr" && texture.meaning().is_known() {
                    // Colour would be premultiplied, and the G-buffer's alpha is no coverage. A copy is plain numbers.
                    let numbers = texture.read(gpu)?;
                    Texture::new(gpu, texture.size(), Format::Rgba32F, bytemuck::cast_slice(&numbers))?
                        .save(gpu, &path)?;
                } else if extension == "exr" {
                    texture.save(gpu, &path)?;
                } else {
                    let picture = Target::new(gpu, texture.size(), Format::Srgba8)?;
                    let overlay = Texture::new(gpu, (1, 1).into(), Format::Rgba8, &[0; 4])?.sampler();
                    Shader::new(Show { source: texture.sampler(), look, width: 1.0, overlay }).draw(gpu, &picture)?;
                    picture.save(gpu, &path)?;
                }
                Ok(format!("Saved {}", path.display()))
            }
        }
    }

    /// What the inspector leaves free steers the camera.
    fn steer(&mut self, ui: &mut Ui) {
        let area = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::drag());
        // In a drag's first frame, the pointer's motion includes its way to the press.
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

fn name_of(value: impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

impl Example for Viewer {
    fn canvas(&self) -> Canvas {
        Canvas::Scene
    }

    fn draw(&mut self, gpu: &mut Gpu, target: &Target, seconds: f32) -> Result<()> {
        let (size, elapsed) = (target.size(), self.clock.advance_to(seconds));
        let input = self.window_input.as_mut().map(|(_, input, _)| input.take()).unwrap_or_else(|| RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size.as_vec2().to_array().into())),
            ..RawInput::default()
        });
        let mut free = size;
        let mut output = self.egui.clone().run_ui(input, |ui| {
            if self.shows_inspector {
                self.inspect(ui, gpu, elapsed);
            }
            free.x = ((ui.available_width() * ui.pixels_per_point()).round() as u32).min(size.x).max(1);
            self.steer(ui);
        });
        if let Some((_, _, requests)) = &mut self.window_input {
            requests.append(output.platform_output.take());
        }
        let overlay = self.painter.paint(gpu, &self.egui, output, size)?;

        self.frame_id += 1;
        self.frames_to_settle = self.frames_to_settle.saturating_sub(1);
        self.scene.advance_to(self.clock.seconds());
        self.renderer.draw(gpu, &self.scene, &self.camera, self.frame_id, free)?;
        let (texture, look) = self.renderer.shown();
        *self.show = Show { source: texture.sampler(), look, width: free.x as f32 / size.x as f32, overlay };
        Ok(self.show.draw(gpu, target)?)
    }

    fn after_frame(&mut self, gpu: &mut Gpu) {
        for command in std::mem::take(&mut self.commands) {
            self.news = self.run(gpu, command).inspect_err(|error| eprintln!("error: {error:#}"));
            self.shows_inspector |= self.news.is_err();
        }
    }

    fn title(&self) -> String {
        let (name, settings) = (&self.name, &self.renderer.settings);
        let antialiasing = name_of(settings.antialiasing);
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
            Key::Character("i") => self.shows_inspector ^= true,
            Key::Character("f") => self.reset_camera(),
            Key::Character("s") => self.commands.push(Command::Save("png")),
            Key::Named(NamedKey::Space) => self.clock.is_running ^= true,
            _ => {}
        }
    }

    fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let (state, input, requests) = self.window_input.get_or_insert_with(|| {
            let state = egui_winit::State::new(self.egui.clone(), ViewportId::ROOT, window, None, None, None);
            (state, RawInput::default(), Default::default())
        });
        match event {
            WindowEvent::RedrawRequested => {
                state.handle_platform_output(window, requests.take());
                input.append(state.take_egui_input(window));
                return false;
            }
            WindowEvent::DroppedFile(path) => self.commands.push(Command::Open(path.clone())),
            _ => {}
        }
        let response = state.on_window_event(window, event);
        if response.repaint {
            self.frames_to_settle = SETTLING_FRAMES;
            window.request_redraw();
        }
        response.consumed
    }

    fn is_animated(&self) -> bool {
        self.frames_to_settle > 0 || (self.clock.is_running && self.scene.playing.is_some())
    }

    fn times_for_file(&self) -> impl Iterator<Item = f32> + use<> {
        self.frames.times()
    }
}
