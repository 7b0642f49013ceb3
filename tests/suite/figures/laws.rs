use std::process::Command;

use serde_json::json;

use super::{asset, folder_with, json};
use crate::common::Run;

/// Runs the commands of the manual's first section, and holds their output against its own.
#[test]
fn the_manual_leads_from_a_law_to_a_chart() {
    let manual = include_str!("../../../docs/experiments.md");
    let section = manual.split("\n## ").nth(1).unwrap();
    let (law, file) = section
        .lines()
        .find_map(|line| line.strip_prefix("echo '")?.split_once("' > "))
        .unwrap();
    let folder = folder_with(&[(file, law)]);
    let mut printed = String::new();
    for line in section
        .lines()
        .filter_map(|line| line.strip_prefix("matdag "))
    {
        let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/");
        let arguments = line
            .split(' ')
            .map(|word| word.replace("examples/", examples));
        let mut command = Command::new(env!("CARGO_BIN_EXE_matdag"));
        let run = Run::of(command.args(arguments).current_dir(folder.path()));
        assert_eq!(run.code, Some(0), "{line}: {}", run.stderr);
        printed = run.stdout;
    }
    // The name, the nodes, the instructions, the samples and the cost.
    let figures = |text: &str, name| {
        let mut rows = text
            .lines()
            .map(|line| Vec::from_iter(line.split_whitespace().take(5)));
        rows.find(|row| row.first() == Some(&name))
            .unwrap()
            .join(" ")
    };
    let chart = std::fs::read_to_string(folder.path().join("law.svg")).unwrap();
    for name in ["without", "with"] {
        let figures = [section, &printed].map(|text| figures(text, name));
        assert_eq!(figures[0], figures[1]);
        assert!(
            figures[0]
                .split(' ')
                .all(|x| chart.contains(&format!(">{x}<")))
        );
    }
}

#[test]
fn a_run_records_its_laws_and_its_cost_model() {
    // The law has the name of a column.
    let (law, prices) = (
        "cost: exp(x) * exp(y) => exp(x + y)\n",
        "exp: 1000\ninstruction: 0\n",
    );
    let material = asset(
        "unused",
        "vertex_color() * (exp(time() / 8) * exp(texcoord0().x))",
    );
    let folder = folder_with(&[
        ("m.json", &material),
        ("mine.rules", law),
        ("slow.costs", prices),
    ]);
    let line = "experiment FOLDER/m.json --rules FOLDER/mine.rules --cost-model FOLDER/slow.costs --format";
    let report = json(&format!("{line} json"), folder.path());
    assert_eq!(report["rule_files"].as_array().unwrap().len(), 1);
    assert_eq!(report["rule_files"][0]["text"], law);
    let without = &report["configurations"][5];
    assert_eq!(
        json!([
            without["recipe"],
            without["baseline"],
            without["cost_model"]["text"]
        ]),
        json!(["fast,-mine", "fast", prices])
    );

    let records = json(&format!("{line} records"), folder.path());
    for (at, fired, exponentials) in [(0, 0, 2), (4, 1, 1), (5, 0, 2)] {
        assert_eq!(records[at]["rule:cost"], fired);
        assert_eq!(
            records[at]["model_price"].as_u64().unwrap() / 1000,
            exponentials
        );
        assert!(records[at]["cost"].as_u64().unwrap() < 100);
    }
}
