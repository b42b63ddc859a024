//! Starts an X server for one test, sends keys and clicks to an example's window, and takes screenshots of it.

use std::{
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use image::{Rgba, RgbaImage};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xproto::{
            ClientMessageEvent, ConnectionExt, EventMask, ImageFormat, PropMode, SELECTION_NOTIFY_EVENT,
            SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
        },
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use crate::support::succeeds;

/// A child process that does not outlive a failed test.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// An Xvfb server, which ends when this is dropped.
pub struct Server {
    pub display: String,
    connection: RustConnection,
    _process: Process,
}

impl Server {
    pub fn start() -> Self {
        let mut xvfb = Command::new("Xvfb");
        // `-terminate` ends the server when our connection closes, even if the test is killed.
        xvfb.args("-displayfd 1 -nolisten tcp -terminate -screen 0 1280x800x24".split(' ')).stdout(Stdio::piped());
        // Xvfb complains of each display number that it finds taken.
        xvfb.stderr(Stdio::null());
        let mut process = Process(xvfb.spawn().expect("`tests/run` installs Xvfb"));
        let number = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.expect("Xvfb did not start").unwrap());
        let (connection, _) = x11rb::connect(Some(&display)).unwrap();
        Self { display, connection, _process: process }
    }

    /// Starts an example, and waits for its window.
    pub fn open(&self, command: &mut Command) -> Window<'_> {
        let mut process =
            Process(command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1").spawn().unwrap());
        let id = wait_for("a window", || {
            assert_eq!(process.0.try_wait().unwrap(), None, "the example ended");
            let found = self.xdotool("search --onlyvisible --name .").output().expect("`tests/run` installs xdotool");
            String::from_utf8_lossy(&found.stdout).trim().parse().ok()
        });
        Window { server: self, id, process }
    }

    fn xdotool(&self, line: &str) -> Command {
        let mut command = Command::new("xdotool");
        command.args(line.split(' ')).env("DISPLAY", &self.display);
        command
    }
}

/// The window of a running example. Dropping it kills the example.
pub struct Window<'a> {
    server: &'a Server,
    id: u32,
    process: Process,
}

impl Window<'_> {
    /// Presses and releases a key, named as xdotool names it.
    pub fn press(&self, key: &str) {
        succeeds(&mut self.server.xdotool(&format!("windowfocus --sync {} key {key}", self.id)));
    }

    pub fn type_text(&self, text: &str) {
        succeeds(self.server.xdotool(&format!("windowfocus --sync {} type --", self.id)).arg(text));
    }

    pub fn click(&self, at: (u32, u32)) {
        self.pointer(at, "click 1");
    }

    /// Moves the pointer and presses the left button. If the button is down already, this drags.
    pub fn hold(&self, at: (u32, u32)) {
        self.pointer(at, "mousedown 1");
    }

    /// Moves the pointer and releases the left button.
    pub fn release(&self, at: (u32, u32)) {
        self.pointer(at, "mouseup 1");
    }

    fn pointer(&self, (x, y): (u32, u32), action: &str) {
        let id = self.id;
        succeeds(
            &mut self.server.xdotool(&format!("windowfocus --sync {id} mousemove --window {id} {x} {y} {action}")),
        );
    }

    pub fn resize(&self, width: u32, height: u32) {
        succeeds(&mut self.server.xdotool(&format!("windowsize --sync {} {width} {height}", self.id)));
    }

    /// Hides or shows the window, as a window manager does to minimise and restore it.
    pub fn set_mapped(&self, is_mapped: bool) {
        let action = if is_mapped { "windowmap" } else { "windowunmap" };
        succeeds(&mut self.server.xdotool(&format!("{action} --sync {}", self.id)));
    }

    /// Sends what a window manager sends when the close button is clicked.
    pub fn close(&self) {
        self.send("WM_PROTOCOLS", [self.atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
    }

    /// Does what a file manager does when files are dragged onto the window, by the XDND protocol.
    pub fn drop_files(&self, paths: &[PathBuf]) {
        let connection = &self.server.connection;
        let source = connection.generate_id().unwrap();
        let root = connection.setup().roots[0].root;
        connection
            .create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
            .unwrap();
        connection.set_selection_owner(source, self.atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        let protocol_version = 5;
        self.send("XdndEnter", [source, protocol_version << 24, self.atom("text/uri-list"), 0, 0]);
        self.send("XdndPosition", [source, 0, 0, x11rb::CURRENT_TIME, self.atom("XdndActionCopy")]);
        let SelectionRequestEvent { time, requestor, selection, target, property, .. } =
            wait_for("the window to ask for the files", || match connection.poll_for_event().unwrap()? {
                Event::SelectionRequest(request) => Some(request),
                _ => None,
            });
        let list =
            paths.iter().map(|path| format!("file://{}\r\n", path.display())).collect::<String>().replace(' ', "%20");
        connection.change_property8(PropMode::REPLACE, requestor, property, target, list.as_bytes()).unwrap();
        let response_type = SELECTION_NOTIFY_EVENT;
        let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor, selection, target, property };
        connection.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        self.send("XdndDrop", [source, 0, x11rb::CURRENT_TIME, 0, 0]);
    }

    /// Sends a client message to the window.
    fn send(&self, message: &str, data: [u32; 5]) {
        let event = ClientMessageEvent::new(32, self.id, self.atom(message), data);
        self.server.connection.send_event(false, self.id, EventMask::NO_EVENT, event).unwrap();
        self.server.connection.flush().unwrap();
    }

    fn atom(&self, name: &str) -> u32 {
        self.server.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom
    }

    pub fn title(&self) -> String {
        succeeds(&mut self.server.xdotool(&format!("getwindowname {}", self.id)))
    }

    /// Waits until the window's title holds `part`.
    #[track_caller]
    pub fn wait_for_title(&self, part: &str) {
        wait_for(part, || self.title().contains(part).then_some(()));
    }

    /// Takes screenshots until one passes `test`, and returns it. `what` names the awaited picture if none does.
    #[track_caller]
    pub fn wait_for_picture(&self, what: &str, test: impl Fn(&RgbaImage) -> bool) -> RgbaImage {
        wait_for(what, || Some(self.screenshot()).filter(&test))
    }

    /// Waits until the example ends.
    #[track_caller]
    pub fn exit_status(mut self) -> ExitStatus {
        wait_for("the example to end", || self.process.0.try_wait().unwrap())
    }

    #[track_caller]
    pub fn assert_exits_cleanly(self) {
        let status = self.exit_status();
        assert!(status.success(), "{status}");
    }

    fn screenshot(&self) -> RgbaImage {
        let connection = &self.server.connection;
        let shape = connection.get_geometry(self.id).unwrap().reply().unwrap();
        let request = connection.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, shape.width, shape.height, !0);
        let bytes = request.unwrap().reply().unwrap().data;
        let (pixels, _) = bytes.as_chunks();
        let width = u32::from(shape.width);
        RgbaImage::from_fn(width, shape.height.into(), |x, y| {
            let [blue, green, red, _] = pixels[(y * width + x) as usize];
            Rgba([red, green, blue, 255])
        })
    }
}

/// Calls `poll` until it returns a value. `what` names the awaited thing if the time runs out.
#[track_caller]
pub fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    // The time allows for a loaded machine, and only a failing test waits it out.
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(found) = poll() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
