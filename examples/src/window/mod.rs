//! The event loop that shows an example.

mod gl;
mod screen;
#[cfg(feature = "vulkan")]
mod swapchain;
#[cfg(feature = "vulkan")]
mod vulkan;

use std::time::Instant;

use anyhow::Result;
use uniformly::{Gpu, glam::UVec2};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{Key, NamedKey},
    window::{Window, WindowId},
};

use crate::{Example, Options, present::Presenter};
use screen::Screen;
#[cfg(feature = "vulkan")]
pub use vulkan::VulkanWindow;

pub fn run<E: Example>(
    event_loop: EventLoop<()>,
    options: &Options,
    make: impl FnOnce(&mut Gpu) -> Result<E>,
) -> Result<()> {
    let mut app = App { options: options.clone(), make: Some(make), showing: None, outcome: Ok(()) };
    event_loop.run_app(&mut app)?;
    app.outcome
}

struct App<E, F> {
    options: Options,
    /// Makes the example, once there is a context to make it with.
    make: Option<F>,
    showing: Option<Showing<E>>,
    /// winit's callbacks cannot return an error, so it is kept here until the event loop ends.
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

impl<E: Example, F: FnOnce(&mut Gpu) -> Result<E>> ApplicationHandler for App<E, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(make) = self.make.take() else { return };
        match Showing::new(event_loop, &self.options, make) {
            Ok(showing) => self.showing = Some(showing),
            Err(error) => self.stop_on_error(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(showing) = self.showing.as_mut().filter(|_| !event_loop.exiting()) else { return };
        let is_consumed = showing.example.event(showing.screen.window(), &event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let result = showing.draw();
                self.stop_on_error(event_loop, result);
            }
            _ if is_consumed => showing.refresh(),
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => showing.refresh(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) => event_loop.exit(),
                    Key::Character(text) => showing.key(Key::Character(&text.to_lowercase())),
                    key => showing.key(key),
                }
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The context must go while the connection to the display is still open.
        self.showing = None;
    }
}

/// An example, and the open window that shows it.
struct Showing<E> {
    example: E,
    presenter: Presenter,
    start: Instant,
    title: String,
    screen: Screen,
}

impl<E: Example> Showing<E> {
    fn new(event_loop: &ActiveEventLoop, options: &Options, make: impl FnOnce(&mut Gpu) -> Result<E>) -> Result<Self> {
        let mut screen = Screen::open(event_loop, options)?;
        let example = make(screen.gpu())?;
        let presenter = Presenter::new(screen.gpu(), example.canvas())?;
        let mut showing = Self { example, presenter, start: Instant::now(), title: String::new(), screen };
        showing.refresh();
        showing.screen.window().set_visible(true);
        Ok(showing)
    }

    fn key(&mut self, key: Key<&str>) {
        self.example.key(key);
        self.refresh();
    }

    fn refresh(&mut self) {
        self.update_title();
        self.screen.window().request_redraw();
    }

    fn update_title(&mut self) {
        let title = self.example.title();
        if title != self.title {
            self.screen.window().set_title(&format!("{title} | Esc: quit"));
            self.title = title;
        }
    }

    fn draw(&mut self) -> Result<()> {
        let Self { example, presenter, start, screen, .. } = self;
        let has_pixels =
            screen.draw(|gpu, window| presenter.draw(gpu, example, window, start.elapsed().as_secs_f32()))?;
        example.after_frame(screen.gpu());
        if example.is_animated() && has_pixels {
            screen.window().request_redraw();
        }
        self.update_title();
        Ok(())
    }
}

fn size_of_window(window: &Window) -> UVec2 {
    let size = window.inner_size();
    UVec2::new(size.width, size.height)
}
