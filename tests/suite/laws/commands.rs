//! `--rules`, `--cost-model` and `rules --verify`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{Run, command_in};

/// A folder with the examples, and a false law in `wrong.rules`.
fn workplace() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/laws");
    for name in ["ripples.json", "trigonometry.rules", "mobile.costs"] {
        fs::copy(examples.join(name), folder.path().join(name)).unwrap();
    }
    fs::write(
        folder.path().join("wrong.rules"),
        "small-angle: sin(x) => x\n",
    )
    .unwrap();
    folder
}

fn run(folder: &TempDir, command: &str) -> Run {
    Run::of(&mut command_in(folder.path(), command))
}

#[track_caller]
fn stdout(folder: &TempDir, command: &str) -> String {
    let run = run(folder, command);
    assert_eq!(run.code, Some(0), "{command}: {}", run.stderr);
    run.stdout
}

#[test]
fn loaded_rules_change_the_shader_and_are_switched_and_traced() {
    let folder = &workplace();
    let has_arccosine =
        |flags| stdout(folder, &format!("compile ripples.json{flags}")).contains("acos(");
    assert!(has_arccosine(""));
    assert!(!has_arccosine(" --rules trigonometry.rules"));
    assert!(has_arccosine(
        " --disable sine-of-arccosine --rules trigonometry.rules"
    ));
    assert!(has_arccosine(" --rules trigonometry.rules --no-optimize"));
    assert!(!has_arccosine(
        " --rules trigonometry.rules --no-optimize --enable trigonometry"
    ));
    for (node, rule) in [
        ("energy", "pythagoras"),
        ("crest", "double-angle"),
        ("fade", "join-exponentials"),
    ] {
        let trace = stdout(
            folder,
            &format!("explain ripples.json {node} --rules trigonometry.rules"),
        );
        assert!(trace.contains(&format!("\n  rule {rule}: ")), "{trace}");
    }
}

#[test]
fn a_false_law_is_counted_and_blamed() {
    let command = "experiment ripples.json --rules wrong.rules --config aggressive --format json";
    let report: Value = serde_json::from_str(&stdout(&workplace(), command)).unwrap();
    let measurement = &report["measurements"][0];
    assert_eq!(measurement["rules"]["small-angle"], 4);
    assert_eq!(
        measurement["blame"]["rules"],
        serde_json::json!(["small-angle"])
    );
}

#[test]
fn verifying_names_only_the_false_laws() {
    let folder = &workplace();
    assert_eq!(
        stdout(folder, "rules --rules trigonometry.rules --verify"),
        "6 of 6 laws hold\n"
    );
    let both = "rules --rules trigonometry.rules --rules wrong.rules --verify";
    let failed = run(folder, both);
    assert_eq!(failed.code, Some(1));
    assert!(
        failed
            .stdout
            .starts_with("`small-angle` is false: sin(x) => x\n    with x = ")
    );
    assert!(failed.stdout.ends_with("\n6 of 7 laws hold, 1 false\n"));
    let verdicts: Value =
        serde_json::from_str(&run(folder, &format!("{both} --format json")).stdout).unwrap();
    assert_eq!(
        [&verdicts[0]["finding"], &verdicts[6]["finding"]],
        ["holds", "false"]
    );
    assert!(
        stdout(folder, "rules --rules wrong.rules")
            .contains("  small-angle              rounding  sin(x) => x\n")
    );
}

#[test]
fn every_command_reports_a_faulty_file_before_it_runs() {
    let folder = &workplace();
    fs::write(folder.path().join("bad.txt"), "# One.\nbad: sin(x) => y\n").unwrap();
    for command in [
        "check",
        "compile",
        "reflect",
        "dump",
        "explain",
        "experiment",
        "cook -o out",
    ] {
        let run = run(folder, &format!("{command} ripples.json --rules bad.txt"));
        assert_eq!((run.code, &*run.stdout), (Some(1), ""), "{command}");
        assert!(
            run.stderr.contains("bad.txt:2:16") && run.stderr.contains("`y` is not a variable")
        );
    }
    for (flag, cause) in [
        ("--rules absent", "absent"),
        ("--cost-model bad.txt", "bad.txt:2:1"),
    ] {
        let run = run(folder, &format!("compile ripples.json {flag}"));
        assert!(
            run.code == Some(1) && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_cook_is_cached_by_its_rules_and_prices_and_depends_on_them() {
    let folder = &workplace();
    let command = "cook ripples.json -o out --cache cache --depfile out.d --rules trigonometry.rules --cost-model mobile.costs";
    let is_cached = || stdout(folder, command).contains("0 compiled, 1 cached");
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    assert_eq!([is_cached(), is_cached()], [false, true]);
    write(
        "trigonometry.rules",
        "a: sin(x) * cos(x) => sin(2 * x) * 0.5",
    );
    assert_eq!([is_cached(), is_cached()], [false, true]);
    write(
        "trigonometry.rules",
        "a: sin(x) * cos(x) => sin(2 * x) * 0.5 assumes finite",
    );
    assert!(!is_cached());
    write("mobile.costs", "sin: 17");
    assert_eq!([is_cached(), is_cached()], [false, true]);
    let depfile = fs::read_to_string(folder.path().join("out.d")).unwrap();
    assert!(
        depfile.contains("  trigonometry.rules") && depfile.contains("  mobile.costs"),
        "{depfile}"
    );
}

#[test]
fn rules_are_not_dropped_in_silence_or_overwritten() {
    let folder = &workplace();
    stdout(folder, "dump ripples.json --format json -o dump.json");
    assert!(
        run(folder, "compile dump.json --rules wrong.rules")
            .stderr
            .contains("already built")
    );
    stdout(folder, "cook ripples.json -o out");
    assert!(
        run(folder, "compile out/ripples.mdag --rules wrong.rules")
            .stderr
            .contains("a cooked material cannot")
    );
    assert_eq!(
        run(
            folder,
            "compile ripples.json --rules wrong.rules -o wrong.rules"
        )
        .code,
        Some(1)
    );
}
