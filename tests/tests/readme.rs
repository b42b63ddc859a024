//! The README's program, compiled as it stands and run. It has a binary of its own, as it uses the working directory.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

include!(concat!(env!("OUT_DIR"), "/readme.rs"));

const PROGRAM: &str = include_str!(concat!(env!("OUT_DIR"), "/readme.rs"));
const SHADER: &str = include_str!("../shaders/opacity.frag");

/// Asserts that `run` fades a photo in the folder that it is given.
fn assert_fades(run: impl FnOnce(&Path)) {
    let folder = tempfile::tempdir().unwrap();
    let photo = folder.path().join("photo.jpg");
    let faded = folder.path().join("faded.png");
    image::RgbImage::from_fn(16, 32, |_, y| image::Rgb([if y < 16 { 200 } else { 40 }; 3])).save(&photo).unwrap();
    run(folder.path());

    let photo = image::open(photo).unwrap().into_rgb8();
    let faded = image::open(faded).unwrap().into_rgba8();
    assert_eq!(faded.dimensions(), photo.dimensions());
    for (faded, photo) in faded.pixels().zip(photo.pixels()) {
        assert!(faded.0[..3] == photo.0 && faded[3].abs_diff(128) <= 1, "{faded:?} from {photo:?}");
    }
}

#[test]
fn the_readmes_program_fades_a_photo() {
    let readme = include_str!("../../README.md");
    assert_eq!(readme.matches("```rust").count(), 1, "only the first program is tested");
    assert!(readme.contains(SHADER), "the README shows the shader that is tested");
    assert_fades(|folder| {
        std::env::set_current_dir(folder).unwrap();
        main().unwrap();
    });
}

/// The tutorial's Rust is compiled against the files in `tests/shaders`, and its reader copies the GLSL from the page.
#[test]
fn the_tutorial_shows_the_shaders_that_it_is_compiled_with() {
    let tutorial = include_str!("../../docs/tutorial.md");
    let names = ["triangle.vert", "triangle.frag", "cube.vert", "plain.frag", "painted.frag"];
    assert_eq!(tutorial.matches("```glsl").count(), names.len());
    for name in names {
        let glsl = fs::read_to_string(checkout().join("tests/shaders").join(name)).unwrap();
        assert!(tutorial.contains(&format!("```glsl\n{glsl}```")), "{name}");
    }
}

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The target folder of the projects that these tests build, which is apart from the workspace's own.
fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-project")
}

/// Runs a program in `folder`, and asserts that it succeeds.
#[track_caller]
fn run(folder: &Path, program: &str, arguments: &[&str]) {
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", target_folder())
        .output()
        .unwrap();
    assert!(output.status.success(), "{program} {arguments:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Writes a package that holds the README's program, and knows the library as `library_name`.
fn write_package(folder: &Path, package: &str, library_name: &str, source: &str, rest_of_manifest: &str) {
    let manifest = format!(
        r#"[package]
name = "{package}"
edition = "2024"
[dependencies]
{library_name} = {{ package = "uniformly", {source}, features = ["headless", "image"] }}
{rest_of_manifest}"#
    );
    let program = PROGRAM.replace("uniformly::", &format!("{library_name}::"));
    for (file, text) in [("Cargo.toml", &*manifest), ("src/main.rs", &program), ("shaders/opacity.frag", SHADER)] {
        let path = folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// Builds and runs a workspace whose root uses the library by its own name, and whose member renames it.
///
/// `source` holds the keys of the dependency that say where the library comes from.
fn assert_a_new_project_works(source: &str, patches: &str) {
    let project = tempfile::tempdir().unwrap();
    let workspace = format!("[workspace]\nmembers = [\"member\"]\n[profile.dev]\ndebug = false\n{patches}");
    write_package(project.path(), "plain", "uniformly", source, &workspace);
    write_package(&project.path().join("member"), "member", "shaders", source, "");
    run(project.path(), env!("CARGO"), &["build", "--workspace"]);
    for package in ["plain", "member"] {
        assert_fades(|folder| run(folder, target_folder().join("debug").join(package).to_str().unwrap(), &[]));
    }
}

#[test]
#[ignore = "builds every dependency anew; tests/release runs it"]
fn it_works_in_a_new_project_from_the_packages() {
    const CRATES: [&str; 3] = ["uniform-glsl", "uniform-derive", "uniformly"];
    let mut arguments = vec!["package", "--locked", "--allow-dirty"];
    for name in CRATES {
        arguments.extend(["-p", name]);
    }
    run(checkout(), env!("CARGO"), &arguments);

    let unpacked = tempfile::tempdir().unwrap();
    let version = env!("CARGO_PKG_VERSION");
    let mut patches = String::from("[patch.crates-io]\n");
    for name in CRATES {
        let archive = target_folder().join(format!("package/{name}-{version}.crate"));
        run(unpacked.path(), "tar", &["xzf", archive.to_str().unwrap()]);
        let folder = unpacked.path().join(format!("{name}-{version}"));
        assert!(folder.join("LICENSE-MIT").exists() && folder.join("LICENSE-APACHE").exists(), "{name}");
        patches += &format!("{name}.path = {folder:?}\n");
    }
    assert_a_new_project_works(&format!("version = \"{version}\""), &patches);
}

#[test]
#[ignore = "builds every dependency anew; tests/release runs it"]
fn it_works_in_a_new_project_from_the_last_commit() {
    let clone = tempfile::tempdir().unwrap();
    run(checkout(), "git", &["clone", "--quiet", ".", clone.path().to_str().unwrap()]);
    assert_a_new_project_works(&format!("git = \"file://{}\"", clone.path().display()), "");
}
