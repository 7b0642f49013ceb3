//! The figures of experiments: their statistics, their records and their draw times.

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod laws;
mod recipes;
mod statistics;
#[cfg(feature = "cli")]
mod timing;

#[cfg(feature = "cli")]
use {crate::common::matdag, serde_json::Value, std::path::Path};

/// What a command that succeeds prints. `FOLDER` stands for `folder`.
#[cfg(feature = "cli")]
fn printed(line: &str, folder: &Path) -> String {
    let folder = folder.to_str().unwrap();
    let run = matdag(line.split(' ').map(|word| word.replace("FOLDER", folder)));
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    run.stdout
}

#[cfg(feature = "cli")]
fn json(line: &str, folder: &Path) -> Value {
    serde_json::from_str(&printed(line, folder)).unwrap()
}

#[cfg(feature = "cli")]
fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// An unlit asset with one float parameter.
#[cfg(feature = "cli")]
fn asset(parameter: &str, color: &str) -> String {
    let asset = serde_json::json!({
        "version": 1,
        "name": "m",
        "shading_model": "unlit",
        "parameters": { parameter: { "type": "float", "default": 2 } },
        "outputs": { "surface_color": { "expr": color } },
    });
    asset.to_string()
}
