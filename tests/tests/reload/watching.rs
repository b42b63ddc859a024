//! What a watch follows, what it costs, and when it ends.

use std::{fs, sync::mpsc::channel, time::Duration};

use uniformly::{Chain, Format, Gl, Reload, Sampler2D, Shader, Target, Watch, glam::UVec2};
use uniformly_tests::{assert_says, on};

use crate::support::{Folder, Level, TIMEOUT, Watched, green_glsl};

#[test]
fn text_without_a_file_cannot_be_watched() {
    let mut shader = Shader::with_source(Level { level: 0.5 }, green_glsl("", "1.0"));
    assert_says(shader.watch(drop).unwrap_err(), &["no file to watch", "Source::open"]);
}

#[test]
fn other_files_and_saves_that_change_nothing_cause_no_reload() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let mut watched = folder.watch(&green_glsl("", "1.0"));
        watched.assert_shows(gl, 1.0);
        let before = gl.stats();
        folder.save("a.frag.swp", "an editor's own");
        folder.save("a.frag", &green_glsl("", "1.0"));
        assert!(matches!(watched.reports.recv_timeout(TIMEOUT), Ok(Reload::Saved)));
        watched.assert_shows(gl, 1.0);
        assert!(watched.reports.try_iter().all(|report| matches!(report, Reload::Saved)));
        assert_eq!((gl.stats() - before).uploads, 0);
    });
}

#[test]
fn the_watch_moves_with_the_source_and_ends_when_told() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let mut watched = folder.watch(&green_glsl("", "1.0"));
        folder.save("far/b.frag", &green_glsl("", "2.0"));
        watched.shader.replace_source(folder.open("far/b.frag"));
        watched.assert_shows(gl, 2.0);
        folder.save("far/b.frag", &green_glsl("", "3.0"));
        watched.assert_reloads_to(gl, 3.0);

        // The reload of a second shader proves that the watcher has seen the save.
        let mut other = Watched::new(watched.shader.clone());
        watched.shader.unwatch();
        folder.save("far/b.frag", &green_glsl("", "4.0"));
        other.assert_reloads_to(gl, 4.0);
        watched.assert_shows(gl, 3.0);
    });
}

#[test]
fn a_pass_that_a_chain_skips_is_run_again_after_a_save() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let mut chain = Chain::new();
        let Watched { shader, reports } = folder.watch(&green_glsl("", "1.0"));
        chain.push(shader);
        let target = Target::new(gl, UVec2::ONE, Format::Rgba16F).unwrap();
        let mut draw = || {
            chain.draw(gl, &Sampler2D::default(), &target).unwrap();
            (target.read(gl).unwrap()[0].y, chain.stats().passes_run)
        };
        assert_eq!([draw(), draw()], [(1.0, 1), (1.0, 0)]);
        folder.save("a.frag", &green_glsl("", "2.0"));
        reports.recv_timeout(TIMEOUT).unwrap();
        assert_eq!(draw(), (2.0, 1));
    });
}

#[test]
fn a_listener_that_panics_ends_no_other() {
    let folder = Folder::new();
    let (sender, woken) = channel();
    folder.save("a.frag", "");
    let source = folder.open("a.frag");
    let _panics = Watch::new(&source, || panic!("as the test intends")).unwrap();
    let mut watch = Watch::new(&source, move || _ = sender.send(())).unwrap();
    for text in ["first", "second"] {
        folder.save("a.frag", text);
        let mut news = std::iter::repeat_with(|| woken.recv_timeout(TIMEOUT).unwrap());
        assert_eq!(news.find_map(|()| watch.poll(&source)).unwrap().unwrap(), folder.open("a.frag"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_hundred_shaders_share_one_watcher_which_ends_with_the_last() {
    let count = |path: &str, test: fn(std::path::PathBuf) -> bool| {
        fs::read_dir(path).unwrap().filter(|entry| entry.as_ref().is_ok_and(|entry| test(entry.path()))).count()
    };
    let instances =
        || count("/proc/self/fd", |fd| fs::read_link(fd).is_ok_and(|to| to.to_string_lossy().contains("inotify")));
    let threads = || count("/proc/self/task", |_| true);
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let before = threads();
        folder.save("shared.glsl", &green_glsl("", "1.0"));
        let watch = |number| {
            folder.save(&format!("{number}/a.frag"), "#include \"../shared.glsl\"");
            Watched::new(Shader::with_source(Level { level: 0.5 }, folder.open(&format!("{number}/a.frag"))))
        };
        let mut all: Vec<_> = (0..100).map(watch).collect();
        folder.save("shared.glsl", &green_glsl("", "2.0"));
        for watched in &mut all {
            watched.reports.recv_timeout(TIMEOUT).unwrap();
        }
        all[99].assert_shows(gl, 2.0);
        // The margin is for the tests that may run beside this one.
        assert!(instances() <= 2 && threads() < before + 50, "{} instances, {} threads", instances(), threads());
    });
    for _ in 0..3000 {
        std::thread::sleep(Duration::from_millis(10));
        if instances() == 0 {
            return;
        }
    }
    panic!("the watcher outlived its last shader");
}
