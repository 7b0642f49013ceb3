//! Other people's validators, run on files.

use std::path::PathBuf;
use std::process::Command;

/// Files for a tool to judge.
pub struct Batch {
    folder: tempfile::TempDir,
    files: Vec<PathBuf>,
}

impl Batch {
    pub fn new() -> Batch {
        Batch {
            folder: tempfile::tempdir().unwrap(),
            files: Vec::new(),
        }
    }

    /// Adds a file whose name ends in `name`, so that the tool's report tells what failed.
    pub fn add(&mut self, name: &str, bytes: impl AsRef<[u8]>) {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let path = self
            .folder
            .path()
            .join(format!("{}-{name}", self.files.len()));
        std::fs::write(&path, bytes).unwrap();
        self.files.push(path);
    }

    /// Runs `command` on `at_once` files at a time; each run must succeed.
    pub fn passes(&self, command: impl Fn() -> Command, at_once: usize) {
        assert!(!self.files.is_empty());
        for files in self.files.chunks(at_once) {
            let mut command = command();
            let output = command.args(files).output();
            let output = output.unwrap_or_else(|cause| {
                panic!("this test needs {:?}: {cause}", command.get_program())
            });
            let report = [output.stdout, output.stderr].concat();
            assert!(
                output.status.success(),
                "{}: {}",
                files[0].display(),
                String::from_utf8_lossy(&report)
            );
        }
    }

    pub fn passes_tint(&self) {
        self.passes(
            || Command::new(crate::common::shared("tools/tint-check")),
            2000,
        );
    }
}
