//! The README's program, compiled as it stands and run. It has a binary of its own, as it uses the working directory.

use std::{fs, path::Path, process::Command};

include!(concat!(env!("OUT_DIR"), "/readme.rs"));

const PROGRAM: &str = include_str!(concat!(env!("OUT_DIR"), "/readme.rs"));
const SHADER: &str = include_str!("../shaders/opacity.frag");

/// Asserts that `run` fades a photo in the folder that it is given.
fn assert_fades(run: impl FnOnce(&Path)) {
    let folder = tempfile::tempdir().unwrap();
    let [photo, faded] = ["photo.jpg", "faded.png"].map(|name| folder.path().join(name));
    image::RgbImage::from_fn(16, 32, |_, y| image::Rgb([if y < 16 { 200 } else { 40 }; 3])).save(&photo).unwrap();
    run(folder.path());

    let (photo, faded) = (image::open(photo).unwrap().into_rgb8(), image::open(faded).unwrap().into_rgba8());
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

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// What these tests build, apart from the workspace's own.
fn built() -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("new-project")
}

#[track_caller]
fn run(folder: &Path, program: &str, arguments: &[&str]) {
    let output =
        Command::new(program).args(arguments).current_dir(folder).env("CARGO_TARGET_DIR", built()).output().unwrap();
    assert!(output.status.success(), "{program} {arguments:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Makes a project whose root uses the crate from `source` by its name, and whose member renames it, and runs both.
fn assert_a_new_project_works(source: &str, patches: &str) {
    let project = tempfile::tempdir().unwrap();
    let workspace = format!("[workspace]\nmembers = [\"member\"]\n[profile.dev]\ndebug = false\n{patches}");
    for (folder, package, name, rest) in [(".", "plain", "uniformly", &*workspace), ("member", "member", "shaders", "")]
    {
        let dependency =
            format!("{name} = {{ package = \"uniformly\", {source}, features = [\"headless\", \"image\"] }}");
        let manifest =
            format!("[package]\nname = \"{package}\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n{rest}");
        let program = PROGRAM.replace("uniformly::", &format!("{name}::"));
        for (file, text) in [("Cargo.toml", &*manifest), ("src/main.rs", &program), ("shaders/opacity.frag", SHADER)] {
            let path = project.path().join(folder).join(file);
            fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
        }
    }
    run(project.path(), env!("CARGO"), &["build", "--workspace"]);
    for package in ["plain", "member"] {
        assert_fades(|folder| run(folder, built().join("debug").join(package).to_str().unwrap(), &[]));
    }
}

#[test]
#[ignore = "builds every dependency anew; tests/release runs it"]
fn it_works_in_a_new_project_from_the_packages() {
    const CRATES: [&str; 3] = ["uniform-glsl", "uniform-derive", "uniformly"];
    run(
        checkout(),
        env!("CARGO"),
        &[&["package", "--locked", "--allow-dirty"], CRATES.map(|name| ["-p", name]).as_flattened()].concat(),
    );
    let (unpacked, version) = (tempfile::tempdir().unwrap(), env!("CARGO_PKG_VERSION"));
    let patches = CRATES.map(|name| {
        run(
            unpacked.path(),
            "tar",
            &["xzf", built().join(format!("package/{name}-{version}.crate")).to_str().unwrap()],
        );
        let folder = unpacked.path().join(format!("{name}-{version}"));
        assert!(folder.join("LICENSE-MIT").exists() && folder.join("LICENSE-APACHE").exists(), "{name}");
        format!("{name}.path = {folder:?}\n")
    });
    assert_a_new_project_works(
        &format!("version = \"{version}\""),
        &format!("[patch.crates-io]\n{}", patches.concat()),
    );
}

#[test]
#[ignore = "builds every dependency anew; tests/release runs it"]
fn it_works_in_a_new_project_from_the_last_commit() {
    let clone = tempfile::tempdir().unwrap();
    run(checkout(), "git", &["clone", "--quiet", ".", clone.path().to_str().unwrap()]);
    assert_a_new_project_works(&format!("git = \"file://{}\"", clone.path().display()), "");
}
