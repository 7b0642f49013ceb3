//! Help, completions and the schema.

use std::process::Command;

use super::{PAINT, Workspace, every_command};
use crate::common::{Run, files_under, shared};

/// The names under `Commands:` in the help.
fn commands(workspace: &Workspace) -> Vec<String> {
    let help = workspace.stdout("--help");
    let (_, list) = help.split_once("Commands:\n").unwrap();
    let names = list
        .lines()
        .map_while(|line| line.split_whitespace().next());
    names
        .filter(|&name| name != "help")
        .map(String::from)
        .collect()
}

fn run_examples(workspace: &Workspace, command: &str) {
    let help = workspace.stdout(&format!("{command} --help"));
    let examples = help
        .lines()
        .filter_map(|line| line.strip_prefix("  matdag "));
    let examples: Vec<_> = examples.collect();
    assert!(
        examples.iter().any(|line| line.starts_with(command)),
        "{help}"
    );
    for example in examples {
        workspace.stdout(example);
    }
}

#[test]
fn the_examples_of_each_command_work() {
    let workspace = Workspace::new();
    run_examples(&workspace, "");
    // `view` never ends, and its own tests run its examples.
    for command in commands(&workspace)
        .iter()
        .filter(|&name| name != "preview" && name != "view")
    {
        run_examples(&workspace, command);
        assert!(
            every_command().any(|line| line.starts_with(command)),
            "the other tests lack `{command}`"
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_examples_of_preview_work() {
    run_examples(&Workspace::new(), "preview");
}

#[test]
fn completions_know_every_command() {
    let workspace = Workspace::new();
    let words = [commands(&workspace), vec!["no-optimize".into()]].concat();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = workspace.stdout(&format!("completions {shell}"));
        assert!(words.iter().all(|word| script.contains(word)), "{shell}");
    }
}

#[test]
#[ignore = "needs python3-jsonschema and ../shared"]
fn the_schema_accepts_graph_assets_and_finds_mistakes() {
    const VALIDATE: &str = "
import json, sys, jsonschema
schema, *assets = (json.load(open(name, encoding='utf-8')) for name in sys.argv[1:])
jsonschema.Draft7Validator.check_schema(schema)
for name, asset in zip(sys.argv[2:], assets):
    if not jsonschema.Draft7Validator(schema).is_valid(asset):
        print(name)";
    let workspace = Workspace::new();
    workspace.stdout("schema -o schema");
    workspace.stdout("bake fixtures/layers.json --size 4 -o baked");
    let design = std::fs::read_to_string(shared("DESIGN.md")).unwrap();
    let (_, example) = design.split_once("```json").unwrap();
    workspace.write("design.json", example.split_once("```").unwrap().0);
    let mut assets = files_under(workspace.path(), "json");
    assets.retain(|file| {
        let json: serde_json::Value =
            serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        json.get("version").is_some() && json.get("format").is_none()
    });
    assert!(assets.len() >= 14, "{assets:?}");

    let mistakes = ["lerp", "outputs", "float4", "t", "semantic", "base_color"];
    for word in mistakes {
        let misspelt = workspace
            .read(PAINT)
            .replace(&format!("\"{word}\""), "\"other\"");
        workspace.write(word, &misspelt);
    }
    let mut python = Command::new("python3");
    python
        .args(["-c", VALIDATE, "schema"])
        .args(assets)
        .args(mistakes);
    let run = Run::of(python.current_dir(workspace.path()));
    assert_eq!(
        Vec::from_iter(run.stdout.lines()),
        mistakes,
        "{}",
        run.stderr
    );
}
