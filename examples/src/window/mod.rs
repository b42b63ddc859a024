//! The event loop that shows an example.

mod surface;

use std::time::Instant;

use anyhow::{Context, Result};
use uniformly::{Gl, glam::UVec2};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

use crate::{Example, present::Presenter};
use surface::GlWindow;

pub fn run<E: Example>(event_loop: EventLoop<()>, size: UVec2, make: impl FnOnce(&mut Gl) -> Result<E>) -> Result<()> {
    let mut app = App { size, make: Some(make), showing: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App<E, F> {
    size: UVec2,
    make: Option<F>,
    showing: Option<Showing<E>>,
    /// winit's callbacks cannot return an error, so it waits here.
    outcome: Result<()>,
}

impl<E, F> App<E, F> {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl<E: Example, F: FnOnce(&mut Gl) -> Result<E>> ApplicationHandler for App<E, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(make) = self.make.take() else { return };
        let result = Showing::new(event_loop, self.size, make).map(|showing| self.showing = Some(showing));
        self.stop_on_error(event_loop, result);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(showing) = self.showing.as_mut().filter(|_| !event_loop.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) => showing.resize(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) => event_loop.exit(),
                    Key::Character(text) => showing.key(Key::Character(&text.to_lowercase())),
                    key => showing.key(key),
                }
            }
            WindowEvent::RedrawRequested => {
                let result = showing.draw();
                self.stop_on_error(event_loop, result);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The context must go while the connection to the display is still open.
        self.showing = None;
    }
}

struct Showing<E> {
    example: E,
    presenter: Presenter,
    start: Instant,
    screen: GlWindow,
}

impl<E: Example> Showing<E> {
    fn new(event_loop: &ActiveEventLoop, size: UVec2, make: impl FnOnce(&mut Gl) -> Result<E>) -> Result<Self> {
        // Hidden at first, so that bad input does not flash a window.
        let attributes =
            Window::default_attributes().with_inner_size(LogicalSize::new(size.x, size.y)).with_visible(false);
        let mut screen = GlWindow::open(event_loop, attributes)
            .context("no usable OpenGL driver for a window; `examples/run` installs Mesa's")?;
        let example = make(&mut screen.gl)?;
        let presenter = Presenter::new(&mut screen.gl, example.canvas())?;
        let showing = Self { example, presenter, start: Instant::now(), screen };
        showing.refresh();
        showing.screen.window.set_visible(true);
        Ok(showing)
    }

    fn resize(&self) {
        self.screen.follow_resize();
        self.refresh();
    }

    fn key(&mut self, key: Key<&str>) {
        self.example.key(key);
        self.refresh();
    }

    fn refresh(&self) {
        self.screen.window.set_title(&format!("{} | Esc: quit", self.example.title()));
        self.screen.window.request_redraw();
    }

    fn draw(&mut self) -> Result<()> {
        let size = self.screen.size();
        self.presenter.draw(&mut self.screen.gl, &mut self.example, size, self.start.elapsed().as_secs_f32())?;
        self.screen.swap_buffers()?;
        if self.example.is_animated() {
            self.screen.window.request_redraw();
        }
        Ok(())
    }
}
