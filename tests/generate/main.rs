//! The build script. It writes the code that the tests include: random structs, the README's program, and the manual.

mod random_structs;

use std::{error::Error, fmt::Write, fs, path::Path};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The Rust of this page needs eframe, so `examples/editor` compiles it instead.
const PAGE_WITH_EFRAME: &str = "live-editing";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=../README.md");
    println!("cargo::rerun-if-changed=../docs");
    let out = std::env::var("OUT_DIR")?;
    let out = Path::new(&out);
    fs::write(out.join("random_structs.rs"), random_structs::source()?)?;
    fs::write(out.join("readme.rs"), readme_program()?)?;
    fs::write(out.join("manual.rs"), manual_modules()?)?;
    Ok(())
}

fn readme_program() -> Result<String> {
    let readme = fs::read_to_string("../README.md")?;
    let (_, rest) = readme.split_once("```rust\n").ok_or("the README has no Rust")?;
    let (program, _) = rest.split_once("```").ok_or("the README's Rust has no end")?;
    Ok(program.to_owned())
}

/// One empty module for each page in `docs`, with the page as its documentation, so that the page's Rust runs as doctests.
fn manual_modules() -> Result<String> {
    let mut modules = String::new();
    for entry in fs::read_dir("../docs")? {
        let path = std::path::absolute(entry?.path())?;
        let page = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        if let Some(page) = page
            && page != PAGE_WITH_EFRAME
        {
            writeln!(modules, "#[doc = include_str!({path:?})] mod {}_md {{}}", page.replace('-', "_"))?;
        }
    }
    Ok(modules)
}
