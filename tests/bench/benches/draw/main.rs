//! What drawing many objects costs, beside glium and hand-written glow: `cargo bench -p uniformly-bench --bench draw
//! [-- TABLE..]`.

mod arrays;
mod contexts;
mod memory;
mod scaling;
mod scene;
mod sixteen;
mod table;
mod transforms;
#[path = "../shared/workload.rs"]
mod workload;

use std::process::ExitCode;

use uniformly::{Gl, Result};

type Table = fn(&mut Gl) -> Result<()>;

const TABLES: [(&str, Table); 6] = [
    ("sixteen", sixteen::beside_peers),
    ("own", sixteen::own_time),
    ("scene", scene::run),
    ("arrays", arrays::run),
    // Before other tables leave spare nodes in the pool, which would hide their memory.
    ("scaling", scaling::run),
    ("transforms", transforms::run),
];

fn main() -> Result<ExitCode> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names = TABLES.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no table `{unknown}`; choose from {}", names.join(", "));
        return Ok(ExitCode::FAILURE);
    }
    let gl = &mut Gl::headless()?;
    println!("{}", gl.name());
    let _target = contexts::bind_target(gl)?;
    for (_, table) in TABLES.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        table(gl)?;
    }
    Ok(ExitCode::SUCCESS)
}
