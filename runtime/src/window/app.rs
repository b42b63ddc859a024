//! The answers to winit's callbacks: when the window opens, when a frame is drawn, and when the loop ends.

use std::time::Instant;

use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::ActiveEventLoop,
    window::{WindowAttributes, WindowId},
};

use super::{Backend, Screen, canvas::Canvas};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, window_surface::WindowSurface},
};

/// X11 counts a window's pixels in signed 16 bits.
const LONGEST_SIDE: usize = i16::MAX as usize;

#[derive(Debug)]
pub(super) struct Settings {
    pub attributes: WindowAttributes,
    pub backend: Option<Backend>,
    pub validation: Option<fn(&str)>,
    pub samples: u32,
    pub is_on_demand: bool,
}

pub(super) struct App<L, D, S, E> {
    settings: Settings,
    /// The user's closure that makes the state. It is taken when the window opens.
    load: Option<L>,
    draw: D,
    open: Option<OpenWindow<S>>,
    is_suspended: bool,
    is_occluded: bool,
    /// winit's callbacks cannot return an error, so it is kept here until the event loop ends.
    outcome: Result<(), E>,
}

// The fields are dropped in this order, so the user's state goes while its context is alive.
struct OpenWindow<S> {
    state: S,
    canvas: Canvas,
    /// The events that no frame has been given yet.
    events: Vec<WindowEvent>,
    first_frame: Option<Instant>,
    surface: Box<dyn WindowSurface>,
}

impl<L, D, S, E> App<L, D, S, E>
where
    L: FnOnce(&mut Gpu) -> Result<S, E>,
    D: FnMut(&mut S, &mut Gpu, &Screen) -> Result<(), E>,
    E: From<Error>,
{
    pub fn new(settings: Settings, load: L, draw: D) -> Self {
        Self { settings, load: Some(load), draw, open: None, is_suspended: false, is_occluded: false, outcome: Ok(()) }
    }

    pub fn into_outcome(self) -> Result<(), E> {
        self.outcome
    }

    /// Opens the window hidden, so that it does not flash up when loading or the first frame fails.
    fn open(&mut self, event_loop: &ActiveEventLoop, load: L) -> Result<(), E> {
        let settings = &self.settings;
        if let Some(size) = settings.attributes.inner_size {
            let size = size.to_physical::<u32>(1.0);
            Error::check_limit("the side of a window", size.width.max(size.height) as usize, LONGEST_SIDE)?;
        }
        let backend = settings.backend.map_or_else(Backend::from_environment, Ok)?;
        let surface = backend.open(event_loop, settings.attributes.clone().with_visible(false), settings.validation)?;
        surface.gpu().show_labels(cfg!(debug_assertions));
        let canvas = Canvas::new(&mut surface.gpu(), settings.samples)?;
        let state = load(&mut surface.gpu())?;
        self.open = Some(OpenWindow { state, canvas, events: Vec::new(), first_frame: None, surface });

        // A hidden window may never be asked to redraw.
        self.draw_frame(event_loop)?;
        if let Some(open) = &self.open
            && self.settings.attributes.visible
            && !event_loop.exiting()
        {
            open.surface.window().set_visible(true);
        }
        Ok(())
    }

    fn draw_frame(&mut self, event_loop: &ActiveEventLoop) -> Result<(), E> {
        let Some(OpenWindow { state, canvas, events, first_frame, surface }) = &mut self.open else { return Ok(()) };
        if self.is_suspended {
            return Ok(());
        }
        // A window without pixels rests until its next event.
        let Some(size) = surface.prepare()? else { return Ok(()) };
        let now = Instant::now();
        let time = now - *first_frame.get_or_insert(now);
        let target = canvas.fitted(&mut surface.gpu(), size)?;
        let screen = Screen { target, events, time, window: surface.window(), event_loop };
        // The user gets a `Gpu` that we do not use again, since safe code can swap it for another.
        (self.draw)(state, &mut surface.gpu(), &screen)?;
        events.clear();

        if canvas.is_lost(&surface.gpu()) {
            surface.window().request_redraw();
            return Ok(());
        }
        surface.present(&mut |gpu, window| canvas.copy_to(gpu, window))?;
        // On macOS, nothing would limit the rate of frames that cannot be seen.
        if !self.settings.is_on_demand && !self.is_occluded {
            surface.window().request_redraw();
        }
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), E>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl<L, D, S, E> ApplicationHandler for App<L, D, S, E>
where
    L: FnOnce(&mut Gpu) -> Result<S, E>,
    D: FnMut(&mut S, &mut Gpu, &Screen) -> Result<(), E>,
    E: From<Error>,
{
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.is_suspended = false;
        if let Some(load) = self.load.take() {
            let opened = self.open(event_loop, load);
            self.stop_on_error(event_loop, opened);
        }
        if let Some(open) = &self.open {
            open.surface.window().request_redraw();
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.is_suspended = true;
        if let Some(open) = &mut self.open {
            open.surface.suspend();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = self.draw_frame(event_loop);
                self.stop_on_error(event_loop, drawn);
            }
            _ => {
                if let WindowEvent::Occluded(is_occluded) = event {
                    self.is_occluded = is_occluded;
                }
                open.events.push(event);
                open.surface.window().request_redraw();
            }
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // On some platforms the process ends without a return from the event loop.
        self.open = None;
    }
}
