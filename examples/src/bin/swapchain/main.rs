//! One shader, drawn straight to a swapchain of the program's own.
//!
//! This is for a host that already has a swapchain and frames in flight: `swapchain.rs` lends its images to uniformly, and
//! `frames.rs` has uniformly record into its command buffers. A program that has neither needs only `uniformly::Window`.

mod frames;
mod swapchain;

use std::{process::ExitCode, time::Instant};

use anyhow::{Context, Result};
use clap::Parser;
use uniformly::winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};
use uniformly::{
    Shader, Uniforms,
    glam::{UVec2, Vec2},
};
use uniformly_examples::{NamedKey, parse_size, report};

use frames::VulkanWindow;

/// Draws straight to a Vulkan swapchain, with two frames in flight. Resize the window, or minimise it.
#[derive(Parser)]
#[command(name = "swapchain")]
struct Args {
    /// The size of the window
    #[arg(long, value_name = "WxH", default_value = "960x540", value_parser = parse_size)]
    size: UVec2,

    /// Turn on Vulkan's validation layer, and fail if it has anything to say
    #[arg(long)]
    validate: bool,
}

#[derive(Uniforms, Default)]
#[shader(fragment = "shaders/dial.frag")]
struct Dial {
    size: Vec2,
    #[uniform(push)]
    seconds: f32,
}

struct App {
    args: Args,
    start: Instant,
    shader: Shader<Dial>,
    screen: Option<VulkanWindow>,
    /// winit's callbacks cannot return an error, so it is kept here until the event loop ends.
    outcome: Result<()>,
}

impl App {
    fn draw(&mut self) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        self.shader.seconds = self.start.elapsed().as_secs_f32();
        let has_pixels = screen.draw(|vulkan, target| {
            self.shader.size = target.size().as_vec2();
            Ok(self.shader.draw(vulkan, target)?)
        })?;
        // A minimised window is not drawn again until it is resized.
        if has_pixels {
            screen.window.request_redraw();
        }
        Ok(())
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let size = LogicalSize::new(self.args.size.x, self.args.size.y);
        let attributes = Window::default_attributes().with_title("swapchain | Esc: quit").with_inner_size(size);
        match VulkanWindow::open(event_loop, attributes, self.args.validate) {
            Ok(screen) => self.screen = Some(screen),
            Err(error) => self.stop_on_error(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => event_loop.exit(),
            WindowEvent::Resized(_) => {
                if let Some(screen) = &self.screen {
                    screen.window.request_redraw();
                }
            }
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let result = self.draw();
                self.stop_on_error(event_loop, result);
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the connection to the display is still open.
        self.screen = None;
    }
}

fn run(args: Args) -> Result<()> {
    let mut app = App { args, start: Instant::now(), shader: Shader::default(), screen: None, outcome: Ok(()) };
    EventLoop::new().context("no display could be opened")?.run_app(&mut app)?;
    app.outcome
}

fn main() -> ExitCode {
    report(run(Args::parse()))
}
