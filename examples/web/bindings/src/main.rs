//! `wasm-bindgen --target web`, at the version in the lock file, and quicker to build than the whole CLI.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindings MODULE.wasm FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(module).web(true)?.omit_default_module_path(false).demangle(false).generate(folder)?)
}
