//! The command line.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::common::{Run, command_in, fixture};

const WALL: &str = r#"{ "version": 1, "name": "<wall>",
    "parameters": { "bricks": { "type": "texture2d", "file": "bricks.png" }, "linear": { "type": "sampler" } },
    "nodes": { "grain": { "expr": "perlin2d(texcoord0() * 9)" } },
    "outputs": { "base_color": { "expr": "sample_texture2d(bricks, linear, texcoord0()).rgb + 0.03 * grain" } } }"#;

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    fs::write(folder.path().join("wall.json"), WALL).unwrap();
    fs::copy(fixture("bricks.png"), folder.path().join("bricks.png")).unwrap();
    folder
}

fn run(folder: &Path, threads: &str, line: &str) -> Run {
    let mut command = command_in(folder, line);
    Run::of(command.env("RAYON_NUM_THREADS", threads))
}

#[test]
fn the_asset_works_where_it_is_written_and_a_seed_gives_the_same_bytes() {
    let folder = folder();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let line = "simplify wall.json --max-error 3% --seed 5 -o out/wall.json";
    let first = run(folder.path(), "1", line);
    assert_eq!((first.code, &*first.stderr), (Some(0), ""));
    assert!(first.stdout.contains("gone: `grain`"), "{}", first.stdout);
    let asset = read("out/wall.json");
    assert!(asset.contains("sample_texture2d") && !asset.contains("perlin2d"));
    let check = run(folder.path(), "1", "check out/wall.json");
    assert!(
        check.code == Some(0) && !check.stderr.contains("warning"),
        "{}",
        check.stderr
    );

    let second = run(folder.path(), "3", line);
    assert_eq!(
        (second.stdout, read("out/wall.json")),
        (first.stdout, asset)
    );
}

#[test]
fn the_report_and_the_chart_are_written() {
    let folder = folder();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let line = "simplify wall.json --max-error 0.03 --report report.json --chart chart.svg";
    assert!(
        run(folder.path(), "2", line)
            .stdout
            .contains(r#""outputs""#)
    );
    let report: Value = serde_json::from_str(&read("report.json")).unwrap();
    let level = &report["levels"][0];
    assert!(level["cost"].as_u64() < report["original_cost"].as_u64());
    assert!(level["mean_error"].as_f64() < level["worst_error"].as_f64());
    assert_eq!(level["errors"][0]["name"], "base_color");
    let chart = read("chart.svg");
    assert_eq!(chart.matches("<image").count(), 2);
    assert!(chart.contains("&lt;wall&gt;"));
}

#[test]
fn bad_flags_are_refused_and_no_input_is_overwritten() {
    let folder = folder();
    for (flags, code, cause) in [
        ("0.03 -o wall.json", 1, "wall.json"),
        ("0.03 -o a.json --report bricks.png", 1, "bricks.png"),
        ("0.03 -o a.json --fix brick", 1, "`bricks`"),
        ("0.03 -o a.json --fix bricks", 1, "cannot be fixed"),
        ("0.03 -o a.mtlx", 2, "`.json`"),
        ("-1 -o a.json", 2, "0 or more"),
        ("nan -o a.json", 2, "finite"),
        ("0.03 -o a.json --levels 0", 2, "from 1 to 8 levels"),
        ("0.03 -o a.json --uv 1..0", 2, "from 1 to 0"),
        ("0.03 -o a.json --position 0,0..1", 2, "LOW..HIGH"),
    ] {
        let run = run(
            folder.path(),
            "1",
            &format!("simplify wall.json --max-error {flags}"),
        );
        assert!(
            run.code == Some(code) && run.stderr.contains(cause),
            "{flags}: {}",
            run.stderr
        );
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("wall.json")).unwrap(),
        WALL
    );
    assert!(!folder.path().join("a.json").exists());
}
