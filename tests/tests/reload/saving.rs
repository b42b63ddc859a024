//! However its files change, a shader draws the newest text that works.

use std::{fs, io::Write, path::Path};

use uniformly::{
    __private::{Embedded, Embeds},
    Format, Gl, Sampler2D, Shader, Source, Stage, Target, Uniforms, Values,
    glam::{UVec2, Vec4},
    source::HasSource,
};
use uniformly_tests::{assert_says, bind_for_host_draws, draw_error, fragment, on, on_each_api, solid, triangle};

use crate::support::{Folder, Level, TIMEOUT, Watched, green_glsl, save_by_rename};

#[test]
fn three_saves_by_rename_give_three_reloads_and_a_broken_one_keeps_the_last_good_program() {
    on_each_api(|gpu| {
        let folder = Folder::new();
        let mut watched = folder.watch(&green_glsl("", "1.0"));
        watched.assert_shows(gpu, 1.0);
        for number in [2.0, 3.0, 4.0] {
            folder.save("a.frag", &green_glsl("", &format!("{number:?}")));
            watched.assert_reloads_to(gpu, number);
        }
        for (text, parts) in [
            (green_glsl("", "unheard_of"), ["a.frag:3", "unheard_of"]),
            (green_glsl("uniform float extra;", "extra"), ["a.frag:2", "no field feeds `extra`"]),
            (green_glsl("#include \"absent.glsl\"", "1.0"), ["a.frag:2", "absent.glsl"]),
        ] {
            folder.save("a.frag", &text);
            assert_says(watched.outcome(gpu).unwrap_err(), &parts);
            watched.assert_shows(gpu, 4.0);
        }
        // Undoing the mistake is reported too, so that a program can stop showing the error.
        folder.save("a.frag", &green_glsl("", "4.0"));
        watched.assert_reloads_to(gpu, 4.0);
    });
}

#[test]
fn every_value_arrives_when_locations_move_and_an_unused_uniform_comes_into_use() {
    #[derive(Uniforms)]
    struct Many {
        first: f32,
        photo: Sampler2D,
        last: [f32; 2],
    }
    on_each_api(|gpu| {
        let folder = Folder::new();
        folder.save("a.frag", &fragment("#include <uniforms>", "vec4(last[0])"));
        let many = Many { first: 7.0, photo: solid(gpu, [255; 4]), last: [2.0, 3.0] };
        let mut watched = Watched::new(Shader::with_source(many, folder.open("a.frag")));
        assert_eq!(watched.pixel(gpu), Vec4::splat(2.0));
        folder.save("a.frag", &fragment("#include <uniforms>", "vec4(first, texture(photo, uv).r, last[0], last[1])"));
        assert_eq!((watched.outcome(gpu), watched.pixel(gpu)), (Ok(()), Vec4::new(7.0, 1.0, 2.0, 3.0)));
    });
}

#[test]
fn a_file_that_is_truncated_or_moved_away_and_then_written_is_read_once_it_is_whole() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let mut watched = folder.watch(&green_glsl("", "1.0"));
        watched.assert_shows(gl, 1.0);

        let mut file = fs::File::create(folder.path("a.frag")).unwrap();
        assert_says(watched.outcome(gl).unwrap_err(), &["a.frag"]);
        watched.assert_shows(gl, 1.0);
        write!(file, "\u{feff}{}", green_glsl("// déjà", "2.0").replace('\n', "\r\n")).unwrap();
        // The watcher may see the file while it is half written.
        while watched.outcome(gl).is_err() {}
        watched.assert_shows(gl, 2.0);

        fs::rename(folder.path("a.frag"), folder.path("a.frag~")).unwrap();
        assert_says(watched.outcome(gl).unwrap_err(), &["a.frag", "cannot read"]);
        watched.assert_shows(gl, 2.0);
        folder.save("a.frag", &green_glsl("", "3.0"));
        watched.assert_reloads_to(gl, 3.0);
    });
}

#[test]
fn includes_are_followed_be_they_old_new_or_missing_or_in_a_folder_that_is_replaced() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        folder.save("lib/old.glsl", "const float G = 1.0;");
        let mut watched = folder.watch(&green_glsl("#include \"lib/old.glsl\"", "G"));
        watched.assert_shows(gl, 1.0);
        folder.save("lib/old.glsl", "\n\nconst float G = oops;");
        assert_says(watched.outcome(gl).unwrap_err(), &["lib/old.glsl:3", "oops"]);

        folder.save("lib/old.glsl", "#include \"../new/deep/new.glsl\"");
        assert_says(watched.outcome(gl).unwrap_err(), &["lib/old.glsl:1", "new.glsl"]);
        for number in [2.0, 3.0] {
            folder.save("new/deep/new.glsl", &format!("const float G = {number:?};"));
            watched.assert_reloads_to(gl, number);
        }

        // Checking out another git branch removes and replaces whole folders.
        fs::remove_dir_all(folder.path("new")).unwrap();
        assert_says(watched.outcome(gl).unwrap_err(), &["lib/old.glsl:1", "new.glsl"]);
        folder.save("other/deep/new.glsl", "const float G = 4.0;");
        fs::rename(folder.path("other"), folder.path("new")).unwrap();
        watched.assert_reloads_to(gl, 4.0);

        folder.save("other/new.glsl", "const float G = 5.0;");
        fs::rename(folder.path("new/deep"), folder.path("gone")).unwrap();
        fs::rename(folder.path("other"), folder.path("new/deep")).unwrap();
        while watched.outcome(gl).is_err() {}
        watched.assert_shows(gl, 5.0);
        folder.save("new/deep/new.glsl", "const float G = 6.0;");
        watched.assert_reloads_to(gl, 6.0);
    });
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_to_its_file_and_may_be_replaced() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        folder.save("far/real.frag", &green_glsl("", "1.0"));
        std::os::unix::fs::symlink("far/real.frag", folder.path("a.frag")).unwrap();
        let mut watched = Watched::new(Shader::with_source(Level { level: 0.5 }, folder.open("a.frag")));
        watched.assert_shows(gl, 1.0);
        for (name, number) in [("far/real.frag", 2.0), ("a.frag", 3.0)] {
            folder.save(name, &green_glsl("", &format!("{number:?}")));
            watched.assert_reloads_to(gl, number);
        }
    });
}

#[test]
fn defines_and_given_text_outlast_a_save_and_a_define_starts_from_the_last_good_text() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let head = "#include \"given.glsl\"";
        folder.save("given.glsl", "not this");
        folder.save("a.frag", &green_glsl(head, "G"));
        let given = folder.path("given.glsl");
        let source = folder.open("a.frag").include(given.to_str().unwrap(), "const float G = 1.0;").define("D", 10.0);
        let mut watched = Watched::new(Shader::with_source(Level { level: 0.5 }, source));
        watched.assert_shows(gl, 1.0);
        folder.save("a.frag", &green_glsl(head, "G + D"));
        watched.assert_reloads_to(gl, 11.0);

        folder.save("a.frag", "broken");
        watched.outcome(gl).unwrap_err();
        watched.shader.define("D", 20.0);
        watched.assert_shows(gl, 21.0);
    });
}

#[test]
fn a_shader_that_never_worked_fails_with_its_newest_error_until_it_is_mended() {
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        let mut watched = folder.watch(&green_glsl("", "first"));
        assert_says(draw_error(gl, &mut watched.shader), &["first"]);
        folder.save("a.frag", &green_glsl("", "second"));
        watched.outcome(gl).unwrap_err();
        assert_says(draw_error(gl, &mut watched.shader), &["second"]);
        folder.save("a.frag", &green_glsl("", "2.0"));
        watched.assert_reloads_to(gl, 2.0);
    });
}

#[test]
fn a_derived_shader_follows_the_files_under_its_crate_from_before_its_first_draw() {
    // `Moved` imitates the derive's output for a crate in a folder that this test may write to.
    const ROOT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/reload");
    struct Moved;
    impl Embeds for Moved {
        const EMBEDDED: &'static Embedded = &Embedded { root: Some(ROOT), ..*Level::EMBEDDED };
    }
    assert_eq!(Level::EMBEDDED.root, Some(env!("CARGO_MANIFEST_DIR")));
    let file = Path::new(ROOT).join("tests/reload/level.frag");
    let level = || Level { level: 0.5 };

    on(Gl::headless, |gl| {
        let mut unchanged = Watched::new(Shader::new(level()));
        unchanged.assert_shows(gl, 1.0);
        assert!(unchanged.reports.try_recv().is_err());

        _ = fs::remove_dir_all(ROOT);
        assert_says(Shader::with_source(level(), Moved::source()).watch(drop).unwrap_err(), &["level.frag"]);

        save_by_rename(&file, "broken since the build");
        let mut watched = Watched::new(Shader::with_source(level(), Moved::source()));
        watched.assert_shows(gl, 1.0);
        assert_says(watched.outcome(gl).unwrap_err(), &["tests/reload/level.frag:1"]);
        save_by_rename(&file, &green_glsl("", "2.0"));
        watched.assert_reloads_to(gl, 2.0);
    });
}

#[test]
fn a_vertex_stage_reloads_in_the_middle_of_bound() {
    let vertex = |shade: &str| {
        let corner = "vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0";
        format!("out vec2 uv; void main() {{ uv = vec2({shade}); gl_Position = vec4({corner}, 0.0, 1.0); }}")
    };
    on(Gl::headless, |gl| {
        let folder = Folder::new();
        folder.save("a.vert", &vertex("1.0"));
        let source = Source::from(green_glsl("", "uv.x")).open(Stage::Vertex, folder.path("a.vert")).unwrap();
        let Watched { mut shader, reports } =
            Watched::new(Shader::with_source(Values::new().with("level", 0.5), source));
        let target = Target::new(gl, UVec2::ONE, Format::Rgba32F).unwrap();
        bind_for_host_draws(gl, &target);
        let drawn = shader.bound(gl, |pass| {
            pass.draw(triangle)?;
            folder.save("a.vert", &vertex("2.0"));
            while !matches!(reports.recv_timeout(TIMEOUT).unwrap(), uniformly::Reload::Linked) {
                pass.draw(triangle)?;
            }
            Ok(())
        });
        drawn.unwrap();
        assert_eq!(target.read(gl).unwrap(), [Vec4::new(0.5, 2.0, 0.0, 1.0)]);
    });
}
