//! Measures what drawing many objects costs, beside glium and hand-written glow.
//!
//! Usage: `cargo bench -p uniformly-bench --bench draw [-- TABLE.. --seconds N]`

#[path = "../shared/arguments.rs"]
mod arguments;
mod arrays;
#[path = "../../../src/counting_allocator.rs"]
mod counting_allocator;
mod gl_calls;
mod glium_context;
mod nine;
mod scaling;
mod scene;
mod sixteen;
mod table;
mod transforms;
#[path = "../shared/workload.rs"]
mod workload;

use uniformly::{Gl, Result};

#[global_allocator]
static ALLOCATOR: counting_allocator::CountingAllocator = counting_allocator::CountingAllocator;

struct Table {
    name: &'static str,
    run: fn(&mut Gl) -> Result<()>,
}

const TABLES: [Table; 8] = [
    Table { name: "sixteen", run: sixteen::beside_peers },
    Table { name: "own", run: sixteen::own_time },
    Table { name: "nine", run: nine::run },
    Table { name: "scene", run: scene::run },
    Table { name: "arrays", run: arrays::run },
    // This must come before `transforms`, whose spare nodes in the pool would hide the memory that it measures.
    Table { name: "scaling", run: scaling::run },
    Table { name: "transforms", run: transforms::run },
    // This must come last, since it binds a target of its own.
    Table { name: "meshes", run: sixteen::meshes_beside_peers },
];

fn main() -> Result<()> {
    let tables = arguments::chosen(&TABLES, |table| table.name);
    let gl = &mut Gl::headless()?;
    println!("{}", gl.name());
    let _target = gl_calls::bind_target(gl)?;
    for table in tables {
        (table.run)(gl)?;
    }
    Ok(())
}
