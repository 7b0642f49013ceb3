//! `wasm-bindgen --target web`, without the test runner that takes most of its time to build.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, wasm, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        bail!("usage: bindgen WASM FOLDER NAME");
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(wasm)
        .out_name(name)
        .web(true)?
        .typescript(true)
        .reset_state_function(true)
        .omit_default_module_path(true)
        .demangle(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
