//! The `eval` command.

use serde_json::{Value, json};

use crate::common::{Run, matdag};

const ASSET: &str = r#"{
  "version": 1,
  "parameters": {
    "gain": { "type": "float", "default": 2 },
    "image": { "type": "texture2d", "file": "absent.png", "semantic": "normal" },
    "linear": { "type": "sampler" }
  },
  "nodes": {
    "uv": { "op": "texcoord0" },
    "scaled": { "op": "multiply", "a": "uv", "b": "gain" },
    "inverse": { "op": "divide", "a": 1, "b": "uv" },
    "left": { "op": "less", "a": "uv.x", "b": 0.5 },
    "texel": { "op": "sample_texture2d", "texture": "image", "sampler": "linear", "uv": "uv" }
  },
  "outputs": { "base_color": [0.1, 0.2, 0.3], "roughness": "scaled.x" }
}"#;

fn eval(points: &str, flags: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let [asset, points] = [("a.json", ASSET), ("points.json", points)].map(|(name, text)| {
        let path = folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    });
    matdag([&["eval", &asset, "--points", &points], flags].concat())
}

fn printed(flags: &[&str]) -> Value {
    let run = eval(r#"[{"uv": [0.25, 0]}, {"uv": [2, 0.5]}]"#, flags);
    assert_eq!(run.code, Some(0), "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

#[test]
fn a_surface_prints_each_output_as_an_array() {
    let surface = |roughness: f64| {
        json!({ "base_color": [0.1, 0.2, 0.3, 1.0], "metallic": [0.0], "roughness": [roughness],
            "normal": [0.0, 0.0, 1.0], "ambient_occlusion": [1.0], "emissive": [0.0, 0.0, 0.0] })
    };
    assert_eq!(printed(&[]), json!([surface(0.5), surface(1.0)]));
}

#[test]
fn a_node_prints_as_a_value() {
    for (flags, first, second) in [
        (
            &["--output", "scaled"][..],
            json!([0.5, 0.0]),
            json!([4.0, 1.0]),
        ),
        (
            &["--output", "scaled", "--set", "gain=4"],
            json!([1.0, 0.0]),
            json!([8.0, 2.0]),
        ),
        (
            &["--output", "inverse"],
            json!([4.0, null]),
            json!([0.5, 2.0]),
        ),
        (&["--output", "left"], json!([1]), json!([0])),
    ] {
        assert_eq!(
            printed(flags),
            json!([{ "value": first }, { "value": second }])
        );
    }
}

#[test]
fn an_absent_image_is_a_warning() {
    let run = eval("[{}]", &["--output", "texel"]);
    assert_eq!(
        (run.code, &*run.stdout),
        (Some(0), "[\n  {\"value\": [0.5, 0.5, 1.0, 1.0]}\n]\n")
    );
    assert!(run.stderr.contains("warning[image]") && run.stderr.contains("absent.png"));
}

#[test]
fn no_points_give_an_empty_array_and_bad_ones_an_error() {
    assert_eq!(eval("[]", &[]).stdout, "[\n]\n");
    let run = eval(r#"[{"uv": 1}]"#, &[]);
    assert_eq!((run.code, &*run.stdout), (Some(1), ""));
    assert!(run.stderr.contains("points.json:1:"), "{}", run.stderr);
}
