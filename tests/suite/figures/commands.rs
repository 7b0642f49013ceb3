use std::path::Path;

use serde_json::{Value, json};

use super::{asset, folder_with, json, printed};
use crate::common::matdag;

#[test]
fn the_costs_are_those_of_reflection() {
    let cases = [
        ("painted_metal.json", "--config fast", "--math fast"),
        ("painted_metal.json", "--config fast,-hoist", "--no-hoist"),
        (
            "painted_metal.json",
            "--config fast --lighting",
            "--lighting",
        ),
        ("procedural.json", "--config none", "--no-optimize"),
        (
            "gallery/parallax_occlusion.json",
            "--config fast",
            "--math fast",
        ),
        (
            "gallery/wind_foliage.json",
            "--config fast,-hoist",
            "--disable hoist",
        ),
    ];
    for (file, configuration, flags) in cases {
        let file = Path::new("fixtures").join(file);
        let ours = json(
            &format!("experiment FOLDER --points 1 --format records {configuration}"),
            &file,
        );
        let reflection = json(&format!("reflect FOLDER {flags}"), &file);
        let theirs = &reflection["estimates"];
        assert!(theirs["cost"].as_u64().unwrap() > 0);
        for key in [
            "instructions",
            "cost",
            "vertex_cost",
            "prepare_cost",
            "light_cost",
        ] {
            assert_eq!(ours[0][key], theirs[key], "{key} of {file:?} {flags}");
        }
    }
}

#[test]
fn a_dump_keeps_its_switch_for_hoisting() {
    let folder = folder_with(&[("m.json", &asset("gain", "vertex_color() * exp2(gain)"))]);
    for (switch, instructions) in [("hoist", 2), ("fold", 1), ("fold,hoist", 2)] {
        printed(
            &format!("dump FOLDER/m.json --format json --disable {switch} -o FOLDER/dump.json"),
            folder.path(),
        );
        let reflection = json("reflect FOLDER/dump.json", folder.path());
        assert_eq!(
            reflection["estimates"]["instructions"], instructions,
            "{switch}"
        );
    }
}

#[test]
fn records_are_flat_and_agree_with_the_csv() {
    let folder = folder_with(&[("m.json", &asset("gain", "vertex_color() * 1 * gain"))]);
    let line = "experiment FOLDER --config none --config mine=none,+multiply-one --format";
    let records = json(&format!("{line} records"), folder.path());
    let record = records[1].as_object().unwrap();
    assert!(record.values().all(|x| !x.is_object() && !x.is_array()));
    assert_eq!(
        json!(
            [
                "recipe",
                "baseline",
                "cost_ratio",
                "multiply-one",
                "draw_us"
            ]
            .map(|key| &record[key])
        ),
        json!(["none,+multiply-one", "none", 0.5, 1, null])
    );
    let csv = printed(&format!("{line} csv"), folder.path());
    let header = csv.lines().next().unwrap();
    let released = "material,configuration,nodes,instructions,texture_samples,cost,\
        peak_live_values,wgsl_bytes,compile_us,draw_us,error,blame,";
    assert!(header.starts_with(released));
    let mut keys = Vec::from_iter(header.split(','));
    keys.sort_unstable();
    assert_eq!(keys, Vec::from_iter(record.keys()));
}

#[test]
fn a_material_that_lacks_a_parameter_is_skipped() {
    let folder = folder_with(&[
        ("a.json", &asset("gain", "vertex_color() * gain")),
        ("b.json", &asset("grain", "vertex_color() * grain")),
    ]);
    let line = "experiment FOLDER --config fast --mode instance --format json --set gain=1";
    let report = json(line, folder.path());
    assert_eq!(report["measurements"].as_array().unwrap().len(), 1);
    assert_eq!(report["totals"][0]["instructions"], 0);
    assert!(
        report["skipped"][0]["material"]
            .as_str()
            .unwrap()
            .ends_with("b.json#m")
    );
    assert_eq!(report["failures"], json!([]));

    for (set, complaint) in [("gian=1", "did you mean `gain`"), ("gain=high", "high")] {
        let run = matdag(["experiment", folder.path().to_str().unwrap(), "--set", set]);
        assert_eq!((run.code, &*run.stdout), (Some(1), ""));
        assert!(run.stderr.contains(complaint), "{}", run.stderr);
    }
}

#[test]
fn supplied_points_take_the_place_of_all_others() {
    // Adding 1.5 * 2^23 rounds to a whole number, which `aggressive` undoes.
    let folder = folder_with(&[
        (
            "m.json",
            &asset("unused", "vertex_color() * (time() + 12582912 - 12582912)"),
        ),
        ("whole.json", r#"[{"time": 3}, {"time": 4}]"#),
        ("quarter.json", r#"[{"time": 0.25}]"#),
        ("empty.json", "[]"),
    ]);
    let line = "experiment FOLDER/m.json --config aggressive --format json --points FOLDER";
    for (file, count, error) in [("whole", 2, 0.0), ("quarter", 1, 0.25)] {
        let report = json(&format!("{line}/{file}.json"), folder.path());
        assert_eq!(
            json!([report["points"], report["totals"][0]["error"]]),
            json!([count, error])
        );
        assert!(
            report["points_file"]["text"]
                .as_str()
                .unwrap()
                .contains("time")
        );
    }
    let line = format!("{line}/empty.json");
    let run = matdag(
        line.split(' ')
            .map(|x| x.replace("FOLDER", folder.path().to_str().unwrap())),
    );
    assert_eq!(run.code, Some(1));
    assert!(run.stderr.contains("empty.json") && run.stderr.contains("no points"));
}

fn without_times(report: &Value) -> Value {
    let mut measurements = report["measurements"].clone();
    for measurement in measurements.as_array_mut().unwrap() {
        measurement["compile_us"] = Value::Null;
    }
    measurements
}

#[test]
fn the_json_is_enough_to_repeat_the_run() {
    let folder = folder_with(&[
        ("broken.json", "{\n\"version\": }"),
        (
            "m.json",
            &asset("gain", "vertex_color() * 3 * exp2(gain) * 7"),
        ),
    ]);
    let path = folder.path().to_str().unwrap();
    let report = |arguments: &[&str]| -> Value {
        let run = matdag(arguments);
        assert_eq!(run.code, Some(1));
        serde_json::from_str(&run.stdout).expect(&run.stderr)
    };
    let common = ["experiment", path, "--format=json", "--seed=5"];
    let first = report(&[&common[..], &["--disable=hoist", "--leave-one-out=groups"]].concat());
    assert_eq!(first["version"], env!("CARGO_PKG_VERSION"));
    let failure = &first["failures"][0];
    assert!(failure["file"].as_str().unwrap().ends_with("broken.json"));
    assert_eq!(
        json!([failure["code"], failure["line"]]),
        json!(["syntax", 2])
    );

    let command: Vec<&str> = first["command"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(Value::as_str)
        .collect();
    assert_eq!(without_times(&report(&command)), without_times(&first));

    let flag = |x: &Value| {
        format!(
            "--config={}={}",
            x["name"].as_str().unwrap(),
            x["recipe"].as_str().unwrap()
        )
    };
    let flags = Vec::from_iter(first["configurations"].as_array().unwrap().iter().map(flag));
    let arguments = Vec::from_iter(common.into_iter().chain(flags.iter().map(String::as_str)));
    assert_eq!(without_times(&report(&arguments)), without_times(&first));
}

#[test]
fn flags_that_cannot_apply_are_bad_usage() {
    for flag in [
        "--rounds=9",
        "--points=0",
        "--points=1.5",
        "--leave-one-out=files",
    ] {
        let run = matdag(["experiment", "fixtures/unlit.json", flag]);
        assert_eq!(run.code, Some(2), "{flag}: {}", run.stderr);
    }
}
