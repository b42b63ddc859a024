//! The build script: writes the test code that has to be generated.

mod random_structs;

use std::{error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../README.md");
    println!("cargo::rerun-if-changed=../docs");
    let out = std::env::var("OUT_DIR")?;
    let write = |name, text: &str| fs::write(Path::new(&out).join(name), text);

    write("random_structs.rs", &random_structs::source()?)?;

    let readme = fs::read_to_string("../README.md")?;
    let program = readme.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next());
    write("readme.rs", program.ok_or("the README has no Rust")?)?;

    let mut manual = String::new();
    for entry in fs::read_dir("../docs")? {
        let path = std::path::absolute(entry?.path())?;
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        // That page needs eframe, so examples/editor compiles it.
        if let Some(name) = name.filter(|&name| name != "live-editing") {
            writeln!(manual, "#[doc = include_str!({path:?})] mod {}_md {{}}", name.replace('-', "_"))?;
        }
    }
    Ok(write("manual.rs", &manual)?)
}
