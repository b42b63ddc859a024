//! Suspending and resuming, which no desktop does by itself. The suite `window` tests the rest through the public API.

use std::{
    cell::Cell,
    env,
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use glam::Vec4;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::x11::EventLoopBuilderExtX11,
    window::WindowId,
};

use super::{Screen, Window, app::App};
use crate::{
    error::Result,
    gpu::{Gpu, Target},
    resource::Format,
};

const SUSPENSIONS: u32 = 3;

/// Passes winit's callbacks on, and after each frame does what Android does when the user leaves the app and comes back.
struct Interrupting<'a, A> {
    app: A,
    frames: &'a Cell<u32>,
}

impl<A: ApplicationHandler> ApplicationHandler for Interrupting<'_, A> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let is_frame = event == WindowEvent::RedrawRequested;
        self.app.window_event(event_loop, id, event);
        if is_frame {
            let frames = self.frames.get();
            // winit may repeat either callback.
            self.app.suspended(event_loop);
            self.app.suspended(event_loop);
            self.app.window_event(event_loop, id, WindowEvent::RedrawRequested);
            assert_eq!(self.frames.get(), frames, "a suspended window is not drawn");
            self.app.resumed(event_loop);
            self.app.resumed(event_loop);
        }
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}

fn run_with_interruptions() {
    let frames = Cell::new(0);
    let load = |gpu: &mut Gpu| {
        let target = Target::new(gpu, (1, 1).into(), Format::Rgba8)?;
        target.clear(gpu, Vec4::Y, 1.0)?;
        Ok(target)
    };
    let draw = |loaded: &mut Target, gpu: &mut Gpu, screen: &Screen| -> Result<()> {
        assert_eq!(loaded.read(gpu)?, [Vec4::Y]);
        frames.set(frames.get() + 1);
        // The first two frames come before the first suspension.
        if frames.get() == 2 + SUSPENSIONS {
            screen.close();
        }
        Ok(())
    };
    let window = Window::new("test").size((8, 8).into()).on_demand().validation(|message| panic!("{message}"));
    let mut interrupting = Interrupting { app: App::new(window.settings, load, draw), frames: &frames };
    EventLoop::builder().with_x11().with_any_thread(true).build().unwrap().run_app(&mut interrupting).unwrap();
    interrupting.app.into_outcome().unwrap();
    assert_eq!(frames.get(), 2 + SUSPENSIONS);
}

#[test]
fn frames_go_on_after_a_suspension_with_all_that_was_loaded() {
    // A process has only one event loop, so the test runs itself again for each backend.
    const IS_CHILD: &str = "UNIFORMLY_TEST_IS_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        return run_with_interruptions();
    }
    for backend in ["gl", "vulkan"] {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut xvfb = xvfb.spawn().expect("`tests/run` installs Xvfb");
        let number = BufReader::new(xvfb.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["frames_go_on_after_a_suspension", "--nocapture"]).env(IS_CHILD, "1");
        let output = child.env("DISPLAY", format!(":{number}")).env("UNIFORMLY_BACKEND", backend).output();
        xvfb.kill().unwrap();
        xvfb.wait().unwrap();
        let output = output.unwrap();
        let has_passed = String::from_utf8_lossy(&output.stdout).contains("1 passed");
        assert!(has_passed, "on {backend}: {}", String::from_utf8_lossy(&output.stderr));
    }
}
