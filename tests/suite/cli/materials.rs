//! `list` and `check`, which take all the materials of a file.

use super::{PAINT, Workspace};

#[test]
fn list_gives_each_name_on_a_line() {
    let workspace = Workspace::new();
    let materials = r#"[{ "name": "木 wood" }, {}, { "name": "two\nlines" }]"#;
    workspace.write(
        "three.gltf",
        &format!(r#"{{ "asset": {{ "version": "2.0" }}, "materials": {materials} }}"#),
    );
    workspace.write("cut.gltf", "{");
    assert_eq!(
        workspace.stdout("list three.gltf"),
        "木 wood\nmaterial_1\ntwo\\nlines\n"
    );
    assert_eq!(
        workspace.stdout("list fixtures/frozen/cooked-1.mdag"),
        "painted_metal\n"
    );
    assert_eq!(workspace.stdout("list fixtures/library/patterns.json"), "");
    assert_eq!(workspace.run("list cut.gltf").code, Some(1));
}

#[test]
fn check_accepts_a_sound_library_and_no_other_file_without_materials() {
    let workspace = Workspace::new();
    let library = workspace.read("fixtures/library/patterns.json");
    workspace.write("broken.json", &library.replace("\"fract\"", "\"fraction\""));
    workspace.write("empty.mtlx", r#"<materialx version="1.39"/>"#);
    workspace.write(
        "nodes.mtlx",
        r#"<materialx version="1.39"><nodedef name="ND_one" node="one"><output name="out" type="float"/></nodedef></materialx>"#,
    );
    let run = workspace.run("check fixtures/library/patterns.json nodes.mtlx");
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    for (file, code) in [("broken.json", "unknown-op"), ("empty.mtlx", "no-material")] {
        let run = workspace.run(&format!("check {file}"));
        assert!(
            run.code == Some(1) && run.stderr.contains(code),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn check_and_cook_warn_of_a_missing_image_even_from_the_cache() {
    let workspace = Workspace::new();
    let lines = [
        format!("check {PAINT}"),
        format!("cook {PAINT} -o out --cache cache"),
    ];
    let warns = |line: &String| {
        let run = workspace.run(line);
        assert_eq!(run.code, Some(0));
        run.stderr
            .contains("`fixtures/paint.png` of `albedo` is missing")
    };
    assert!(!lines.iter().any(warns));
    std::fs::remove_file(workspace.path().join("fixtures/paint.png")).unwrap();
    assert!(lines.iter().all(warns));
}

#[test]
fn a_report_on_stdout_is_nothing_but_json() {
    let workspace = Workspace::new();
    let line = format!("cook {PAINT} -o out --report -");
    let report: serde_json::Value = serde_json::from_str(&workspace.stdout(&line)).unwrap();
    assert_eq!(report["compiled"], 1);
    assert_eq!(workspace.run(&format!("{line} --depfile -")).code, Some(2));
}

#[test]
fn check_and_explain_tell_the_error_of_the_fixed_surface() {
    let workspace = Workspace::new();
    let toon = workspace.run("check fixtures/closures/cel.json");
    assert_eq!(toon.code, Some(0));
    assert!(
        toon.stderr.contains("% off its closures"),
        "{}",
        toon.stderr
    );
    for quiet in [
        "check fixtures/closures/cel.json --lighting",
        "compile fixtures/closures/cel.json",
        "check fixtures/closures/lacquer.json",
    ] {
        assert_eq!(workspace.run(quiet).stderr, "", "{quiet}");
    }
    let explained = workspace.stdout("explain fixtures/closures/lacquer.json");
    assert!(explained.contains("% off the material's closures"));
}
