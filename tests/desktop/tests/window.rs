//! The library's window, under Xvfb, on each backend. The program is `window_probe`, which prints any message of validation.

use std::{fs, process::Command, thread::sleep, time::Duration};

use image::{Rgba, RgbaImage};
use uniformly_desktop::{
    support::{Folder, RED, assert_fails, is_near},
    x11::{Server, Window, wait_for},
};

/// Half the light, encoded as sRGB.
const GREY: Rgba<u8> = Rgba([188, 188, 188, 255]);

/// Whether this is the probe's pattern at this size: red in the top left quarter, and grey elsewhere.
fn is_pattern(width: u32, height: u32) -> impl Fn(&RgbaImage) -> bool {
    move |screen| {
        let expected = |x, y| if x < width / 2 && y < height / 2 { RED } else { GREY };
        screen.dimensions() == (width, height)
            && screen.enumerate_pixels().all(|(x, y, &pixel)| is_near(pixel, expected(x, y)))
    }
}

struct Desk {
    server: Server,
    folder: Folder,
    backend: &'static str,
}

impl Desk {
    fn new(backend: &'static str) -> Self {
        Self { server: Server::start(), folder: Folder::new(), backend }
    }

    fn probe(&self, words: &str) -> Command {
        let mut command = self.folder.command(format!("window_probe {words}").trim());
        command.env("UNIFORMLY_BACKEND", self.backend).env("DISPLAY", &self.server.display);
        command
    }

    /// Starts the probe, and waits for its pattern.
    fn open(&self, command: &mut Command) -> Window<'_> {
        let printed = fs::File::create(self.folder.path("printed")).unwrap();
        let window = self.server.open(command.stdout(printed));
        window.wait_for_picture("the pattern", is_pattern(64, 48));
        window
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path(name)).unwrap_or_default()
    }

    fn assert_ends_silently(&self, window: Window) {
        window.assert_exits_cleanly();
        assert_eq!(self.read("printed"), "");
    }
}

fn on_each_backend(test: impl Fn(&Desk)) {
    for backend in ["gl", "vulkan"] {
        println!("on {backend}");
        test(&Desk::new(backend));
    }
}

fn frames(window: &Window) -> u32 {
    window.title().rsplit(' ').next().unwrap().trim().parse().unwrap()
}

fn wait_for_more_frames(window: &Window) {
    let before = frames(window);
    wait_for("more frames", || (frames(window) > before + 5).then_some(()));
}

fn wait_until_at_rest(window: &Window) {
    wait_for("the frames to stop", || {
        let before = frames(window);
        sleep(Duration::from_millis(300));
        (frames(window) == before).then_some(())
    });
}

#[test]
fn the_picture_follows_resizing_and_comes_back_after_minimising() {
    on_each_backend(|desk| {
        for words in ["", "on-demand multisampled"] {
            let window = desk.open(&mut desk.probe(words));
            for (width, height) in [(200, 90), (2, 2), (62, 150), (300, 300)] {
                window.resize(width, height);
                window.wait_for_picture("the new size", is_pattern(width, height));
            }
            window.set_mapped(false);
            window.set_mapped(true);
            window.wait_for_picture("the pattern to come back", is_pattern(300, 300));
            window.set_mapped(false);
            window.resize(100, 70);
            window.set_mapped(true);
            window.wait_for_picture("the size that it got while it was hidden", is_pattern(100, 70));
            if words.is_empty() {
                wait_for_more_frames(&window);
            }
            window.close();
            desk.assert_ends_silently(window);
        }
    });
}

#[test]
fn the_oldest_opengl_and_gles_show_the_same_picture() {
    let desk = Desk::new("gl");
    // Mesa refuses a context that is newer than its override, so with OpenGL 2.1 only GLES is left.
    for version in ["3.3", "2.1"] {
        let mut command = desk.probe("multisampled");
        command.env("MESA_GL_VERSION_OVERRIDE", version).env("MESA_GLES_VERSION_OVERRIDE", "3.0");
        let window = desk.open(&mut command);
        window.close();
        desk.assert_ends_silently(window);
    }
}

#[test]
fn on_demand_each_event_arrives_once_and_nothing_is_drawn_between_them() {
    on_each_backend(|desk| {
        let window = desk.open(&mut desk.probe("on-demand"));
        wait_until_at_rest(&window);
        window.type_text("abc");
        window.wait_for_title("keys [abc]");
        wait_until_at_rest(&window);
        window.press("q");
        desk.assert_ends_silently(window);
    });
}

#[test]
fn the_screen_can_be_read_in_the_middle_of_a_frame() {
    on_each_backend(|desk| {
        let window = desk.open(&mut desk.probe("multisampled"));
        window.type_text("sq");
        desk.assert_ends_silently(window);
        let saved = desk.folder.open("screen.png");
        assert!(is_near(saved[(63, 47)], GREY) && saved[(0, 0)] == Rgba([255, 0, 0, 0]));
    });
}

#[test]
fn the_window_goes_on_after_a_frame_swaps_or_resets_its_gpu_or_resizes_its_target() {
    on_each_backend(|desk| {
        let window = desk.open(&mut desk.probe(""));
        for (key, width) in [("h", 70), ("l", 80), ("r", 90)] {
            window.press(key);
            window.wait_for_title(&format!("{key}]"));
            wait_for_more_frames(&window);
            window.resize(width, 48);
            window.wait_for_picture("the pattern", is_pattern(width, 48));
        }
        window.close();
        desk.assert_ends_silently(window);
    });
}

#[test]
fn a_gpu_that_outlives_its_window_works_or_says_why_not() {
    on_each_backend(|desk| {
        let window = desk.open(&mut desk.probe("keeping-the-gpu"));
        window.close();
        window.assert_exits_cleanly();
        let expected = match desk.backend {
            "gl" => "Err(could not use the context: its window has closed)\n",
            _ => "Ok([Vec4(0.0, 0.0, 0.0, 0.0)])\n",
        };
        assert_eq!(desk.read("printed"), expected);
    });
}

#[test]
fn errors_come_back_from_the_call_and_name_their_cause() {
    on_each_backend(|desk| {
        assert_fails(&mut desk.probe("failing-load"), &["loading failed"]);
        assert_fails(&mut desk.probe("too-many-samples"), &["samples is 1000"]);
        assert_fails(&mut desk.probe("too-wide"), &["window is 100000"]);
        assert_fails(desk.probe("").env_remove("DISPLAY"), &["no display"]);
        assert_fails(desk.probe("").env("UNIFORMLY_BACKEND", "metal"), &["metal", "`gl` or `vulkan`"]);
        for (words, key, cause) in [("", "e", "the frame failed"), ("twice", "q", "only one `Window`")] {
            let window = desk.open(desk.probe(words).stderr(fs::File::create(desk.folder.path("error")).unwrap()));
            window.press(key);
            assert_eq!(window.exit_status().code(), Some(1));
            assert!(desk.read("error").contains(cause), "{}", desk.read("error"));
            assert_eq!(desk.read("printed"), "");
        }
    });
}

#[test]
fn the_swapchain_is_built_again_only_when_it_is_out_of_date_and_a_window_without_pixels_rests() {
    let desk = Desk::new("vulkan");
    let window = desk.open(desk.folder.use_faulty_loader(&mut desk.probe("")));
    desk.folder.assert_swapchain_recovers();
    window.resize(90, 110);
    window.wait_for_picture("the pattern after a size of zero", is_pattern(90, 110));
    window.close();
    desk.assert_ends_silently(window);
}
