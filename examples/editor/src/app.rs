//! The window: a row of commands, the filters on the left, the picture over the code pane, and a line of news.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use eframe::{
    CreationContext,
    egui::{
        self, Align, CentralPanel, Color32, Frame, Key, KeyboardShortcut, Layout, Modifiers, Panel, Theme, Ui,
        ViewportCommand,
    },
};
use uniformly::Gl;

use crate::{
    cards,
    code::{self, Request},
    discard::Action,
    document::Document,
    preview::Preview,
    prompt::{Command, Prompt},
    script::Script,
};

pub struct App {
    gl: Gl,
    document: Document,
    preview: Preview,
    prompt: Option<Prompt>,
    /// It waits for the user's answer, if it would lose anything.
    action: Option<Action>,
    /// The user has agreed to lose what is unsaved.
    is_quitting: bool,
    /// How the last command went.
    news: Result<String>,
}

impl App {
    pub fn new(creation: &CreationContext, preset: Option<PathBuf>, files: Vec<PathBuf>) -> Result<Self> {
        // SAFETY: eframe keeps its one context current on this thread while it calls the app.
        let mut gl = unsafe { Gl::from_glow(creation.gl.clone().context("eframe has no OpenGL context")?) }?;
        let context = &creation.egui_ctx;
        context.set_theme(Theme::Dark);
        context.all_styles_mut(|style| {
            style.visuals.error_fg_color = Color32::from_rgb(255, 140, 130);
            (style.visuals.slider_trailing_fill, style.spacing.slider_width) = (true, 160.0);
        });

        let mut document = Document::new(&mut gl, context)?;
        preset.map_or(Ok(()), |preset| document.open_preset(&preset))?;
        document.open_all(&mut gl, files)?;
        let news = Ok("Drop a photo, a preset, a .frag or a .cube on the window.".into());
        Ok(Self { gl, document, preview: Preview::new(context), prompt: None, action: None, is_quitting: false, news })
    }

    fn commands(&mut self, ui: &mut Ui) {
        for (command, key) in [(Command::Open, Key::O), (Command::SavePicture, Key::S), (Command::SavePreset, Key::P)] {
            let shortcut = KeyboardShortcut::new(Modifiers::COMMAND, key);
            let button = ui.button(format!("{}…", command.title())).on_hover_text(ui.format_shortcut(&shortcut));
            if button.clicked() || ui.input_mut(|input| input.consume_shortcut(&shortcut)) {
                self.prompt = Some(Prompt::new(command, &self.document));
            }
        }
        let photo = &self.document.photo;
        let name =
            photo.path.as_deref().and_then(Path::file_name).map_or("Test card".into(), |name| name.to_string_lossy());
        let size = photo.result.as_ref().map(|result| result.size()).unwrap_or_default();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(format!("{name}, {} × {}", size.x, size.y)));
    }

    fn run(&mut self, command: Command, path: &Path) -> Result<String> {
        let (Self { gl, document, action, .. }, open) = (self, Action::Open(vec![path.to_owned()]));
        match command {
            Command::Open if !open.losses(document).is_empty() => {
                *action = Some(open);
                return Ok(String::new());
            }
            Command::Open => return document.open(gl, path).map(|()| format!("Opened {}", path.display())),
            // Not the last good picture, if the filters have failed since.
            Command::SavePicture => document.update(gl).and_then(|()| document.photo.save(gl, path))?,
            Command::SavePreset => document.save_preset(path)?,
            Command::SaveScript(id) => document.save_script(id, path)?,
        }
        Ok(format!("Saved {}", path.display()))
    }

    fn perform(&mut self, ui: &Ui, action: Action) {
        match action {
            Action::Open(paths) => {
                let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
                self.news =
                    self.document.open_all(&mut self.gl, paths).map(|()| format!("Opened {}", names.join(", ")));
            }
            Action::Remove(id) => self.document.remove(id),
            Action::Reload(id) => self.document.scripts.get_mut(&id).into_iter().for_each(Script::reload),
            Action::Quit => {
                self.is_quitting = true;
                ui.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    fn ask(&mut self, ui: &Ui) {
        if let Some(action) = self.action.take() {
            match action.confirm(ui, &self.document) {
                Some(true) => self.perform(ui, action),
                Some(false) => {}
                None => return self.action = Some(action),
            }
            ui.request_repaint();
        }
        let Some(mut prompt) = self.prompt.take() else { return };
        if let Some(path) = prompt.show(ui, &self.document) {
            match self.run(prompt.command, &path) {
                Ok(news) => (self.news, prompt.is_open) = (Ok(news), false),
                Err(error) => prompt.refuse(&error),
            }
            ui.request_repaint();
        }
        self.prompt = prompt.is_open.then_some(prompt);
    }
}

impl eframe::App for App {
    // Not in `ui`, which a minimised window does not run.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let is_closing = context.input(|input| input.viewport().close_requested());
        if is_closing && !self.is_quitting && !Action::Quit.losses(&self.document).is_empty() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.action = Some(Action::Quit);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let dropped: Vec<_> =
            ui.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            self.action = Some(Action::Open(dropped));
        }
        self.ask(ui);
        let filtered = self.document.update(&mut self.gl).and(self.preview.error.take().map_or(Ok(()), Err));

        let frame = Frame::side_top_panel(ui.style()).inner_margin(8);
        Panel::top("commands").frame(frame).show(ui, |ui| ui.horizontal(|ui| self.commands(ui)));
        Panel::bottom("news").frame(frame).show(ui, |ui| match filtered.as_ref().and(self.news.as_ref()) {
            Ok(news) => ui.label(news),
            Err(error) => ui.colored_label(ui.visuals().error_fg_color, format!("{error:#}")),
        });
        Panel::left("filters").frame(frame).resizable(false).exact_size(350.0).show(ui, |ui| {
            match cards::show(ui, &mut self.document) {
                Ok(action) => self.action = action.or(self.action.take()),
                Err(error) => self.news = Err(error),
            }
        });
        if let Some(id) = self.document.editing
            && let Some(script) = self.document.scripts.get_mut(&id)
        {
            let panel = Panel::bottom("code").frame(frame).resizable(true).default_size(290.0);
            match panel.show(ui, |ui| code::show(ui, script)).inner {
                Some(Request::Save) => self.prompt = Some(Prompt::new(Command::SaveScript(id), &self.document)),
                Some(Request::Reload) => self.action = Some(Action::Reload(id)),
                None => {}
            }
        }
        let backdrop = frame.fill(ui.visuals().extreme_bg_color).inner_margin(12);
        CentralPanel::default()
            .frame(backdrop)
            .show(ui, |ui| self.preview.show(ui, &mut self.gl, &self.document.photo));
    }
}
