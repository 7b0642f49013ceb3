//! What holds for every command.

mod contract;
mod dumps;
mod harm;
mod help;
mod materials;

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{Run, fixture};

const PAINT: &str = "fixtures/painted_metal.json";
/// A material that gets no warning.
const QUIET: &str = "fixtures/textured.json";

/// Each command that reads a material and needs no GPU. `FILE` stands for the material.
const READERS: [&str; 12] = [
    "check FILE",
    "compile FILE",
    "reflect FILE",
    "dump FILE",
    "explain FILE",
    "diff FILE FILE",
    "eval FILE --points fixtures/conformance/points.json",
    "experiment FILE --config fast --format json",
    "bake FILE --size 4 -o baked",
    "export FILE -o exported.mtlx",
    "simplify FILE --max-error 0.001 -o simple.json",
    "cook FILE -o cooked",
];

/// The commands that build no material.
const LISTS: [&str; 4] = [
    "schema",
    "rules",
    "completions bash",
    "list fixtures/unlit.json",
];

/// Each command as a line that succeeds, with nothing on stderr.
fn every_command() -> impl Iterator<Item = String> {
    let lines = READERS.into_iter().chain(LISTS);
    lines.map(|line| line.replace("FILE", QUIET))
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy_folder(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

/// A folder with a copy of the fixtures, in which commands can write.
struct Workspace(tempfile::TempDir);

impl Workspace {
    fn new() -> Workspace {
        let folder = tempfile::tempdir().unwrap();
        copy_folder(&fixture(""), &folder.path().join("fixtures"));
        Workspace(folder)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// The binary with the words of `line` as its arguments.
    fn command(&self, line: &str) -> Command {
        crate::common::command_in(self.path(), line)
    }

    fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The stdout of a line that must succeed.
    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.code, Some(0), "{line}\n{}", run.stderr);
        run.stdout
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path().join(name), text).unwrap();
    }
}
