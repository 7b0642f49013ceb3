//! The header, and C programs that link the static library.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use matdag::cook::{CookOptions, cook};
use matdag::{Instance, Source};

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Links the library that `cargo build` has made.
fn build(source: &str, folder: &Path) -> PathBuf {
    let library = env::current_exe()
        .unwrap()
        .with_file_name("../libmatdag_c.a");
    let program = folder.join("program");
    run(Command::new("cc")
        .args([
            "-std=c99",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Werror",
            "-Iinclude",
            source,
        ])
        .args([&library, Path::new("-o"), &program])
        .args(["-Wl,--gc-sections", "-lm", "-lpthread", "-ldl"]));
    program
}

fn cooked(source: &str, folder: &Path) -> PathBuf {
    let report = cook(&[source], folder, &CookOptions::default(), |_, _| {}).unwrap();
    assert!(report.succeeded(), "{:?}", report.files);
    folder.join(&report.manifest.materials()[0].file)
}

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/lib.rs");
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    if env::var_os("MATDAG_WRITE_HEADER").is_some() {
        fs::write("include/matdag.h", &header).unwrap();
    }
    assert!(
        fs::read("include/matdag.h").unwrap() == header,
        "run `bindings/c/check --write`"
    );
}

#[test]
fn c_gets_the_bytes_that_rust_gets() {
    let folder = tempfile::tempdir().unwrap();
    let program = build("examples/uniforms.c", folder.path());
    let cases: [(&str, &[[&str; 2]]); 3] = [
        (
            "tests/lamp.json",
            &[["stops", "1.7"], ["stops", "1.7"], ["tinted", "true"]],
        ),
        (
            "../../fixtures/painted_metal.json",
            &[["worn", "true"], ["wear", "0.8"]],
        ),
        ("../../fixtures/materialx/stained_wood.mtlx", &[]),
    ];
    for (source, edits) in cases {
        let file = cooked(source, folder.path());
        let mut instance = Instance::from_cooked(&Source::open(&file).unwrap())
            .unwrap()
            .unwrap();
        let mut expected = upload(&mut instance);
        for [name, value] in edits {
            instance.set_from_text(name, value).unwrap();
            expected += &upload(&mut instance);
        }
        expected += &serde_json::to_string(&instance.material().reflection()).unwrap();
        expected += instance.shader().wgsl();
        expected += instance.shader().library();
        assert_eq!(
            run(Command::new(&program).arg(file).args(edits.as_flattened())),
            expected
        );
    }
}

fn upload(instance: &mut Instance) -> String {
    let changed = instance.flush().unwrap_or_default();
    let mut line = format!(
        "{} {}+{} ",
        instance.shader().hash(),
        changed.start,
        changed.len()
    );
    for byte in instance.uniforms() {
        write!(line, "{byte:02x}").unwrap();
    }
    line + "\n"
}

#[test]
fn typed_calls_work_and_bad_ones_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let program = build("tests/calls.c", folder.path());
    run(Command::new(program).arg(cooked("tests/lamp.json", folder.path())));
}
