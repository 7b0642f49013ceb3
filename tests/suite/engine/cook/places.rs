//! Where files lie and how they are reached never changes a cook in silence.

#[cfg(unix)]
use std::os::unix::fs::symlink;

use super::*;

/// The source of each cooked file.
fn sources(report: &CookReport) -> BTreeMap<String, String> {
    let entries = report.manifest.materials().iter();
    entries
        .map(|entry| (entry.file.clone(), entry.source.clone()))
        .collect()
}

#[cfg(unix)]
#[test]
fn the_cache_follows_the_way_to_a_parent() {
    let project = Project::new();
    let child = |parent: &str| {
        format!(r#"{{ "format": "matdag-instance", "version": 1, "parent": {parent:?} }}"#)
    };
    let absolute = child(project.path("src/painted_metal.json").to_str().unwrap());
    project.write("a/child.json", &absolute);
    project.write("b/c/child.json", &absolute);
    project.write("linked.json", child("../current/painted_metal.json"));
    for version in ["one", "two"] {
        let parent = fs::read(fixture("painted_metal.json")).unwrap();
        project.write(&format!("../{version}/painted_metal.json"), parent);
        _ = fs::remove_file(project.path("current"));
        symlink(version, project.path("current")).unwrap();
        assert!(
            project
                .cook_with("plain", &CookOptions::default())
                .succeeded()
        );
        for is_warm in [false, true] {
            assert_eq!(compiled(&project.cook("cached")).is_empty(), is_warm);
            assert!(
                project.contents("cached") == project.contents("plain"),
                "{version}"
            );
        }
    }
}

#[test]
fn the_cache_notices_a_new_file_on_the_search_path() {
    let project = Project(tempfile::tempdir().unwrap());
    let library = |value: &str| {
        format!(
            r#"<materialx version="1.39"><nodedef name="ND_own" node="own"><output name="out" type="float"/></nodedef>
            <nodegraph name="NG" nodedef="ND_own"><output name="out" type="float" value="{value}"/></nodegraph></materialx>"#
        )
    };
    project.write(
        "m.mtlx",
        r#"<materialx version="1.39"><own name="o" type="float"/><surface_unlit name="s" type="surfaceshader">
           <input name="emission" type="float" nodename="o"/></surface_unlit></materialx>"#,
    );
    project.write("../vendor/sub/b.mtlx", library("0.25"));
    let mut options = project.options();
    options.import.search_paths.push(project.path("vendor"));
    assert_eq!(compiled(&project.cook_with("out", &options)), ["m"]);
    let cached = project.cook_with("out", &options);
    assert!(compiled(&cached).is_empty() && cached.depfile().contains("vendor/sub:"));
    project.write("../vendor/sub/a.mtlx", library("0.75"));
    assert_eq!(compiled(&project.cook_with("out", &options)), ["m"]);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_take_the_place_of_its_file() {
    let project = Project::new();
    let before = sources(&project.cook("out"));
    fs::create_dir(project.path("src/a")).unwrap();
    symlink("../functions.json", project.path("src/a/alias.json")).unwrap();
    symlink("library", project.path("src/early")).unwrap();
    let report = project.cook("out");
    assert!(report.succeeded());
    assert_eq!(sources(&report), before);
    assert!(
        messages(&report)
            .iter()
            .any(|own| own.contains("alias.json: note"))
    );
}

#[cfg(unix)]
#[test]
fn two_dots_after_a_link_lead_where_the_file_system_says() {
    use matdag::backend::cpu::{Evaluator, Point};
    let project = Project(tempfile::tempdir().unwrap());
    fs::create_dir_all(project.path("far/inner")).unwrap();
    let library = |value: f32| {
        format!(r#"{{ "version": 1, "functions": {{ "f": {{ "result": {value} }} }} }}"#)
    };
    project.write("lib.json", library(0.25));
    project.write("../far/lib.json", library(0.5));
    symlink("../far/inner", project.path("src/link")).unwrap();
    project.write(
        "m.json",
        r#"{ "version": 1, "shading_model": "unlit", "imports": { "near": "lib.json", "far": "link/../lib.json" },
            "outputs": { "surface_color": { "op": "add", "a": { "call": "near.f" }, "b": { "call": "far.f" } } } }"#,
    );
    project.write("shader.inc", r#"<materialx version="1.39"/>"#);
    project.write("../far/shader.inc", unlit_shader("0.75"));
    project.write(
        "m.mtlx",
        INCLUDING.replace(
            "/><surf",
            r#"/><xi:include href="link/../shader.inc"/><surf"#,
        ),
    );
    for file in ["src/m.json", "src/m.mtlx"] {
        let (instance, _) = Instance::open(project.path(file)).unwrap();
        let values = Evaluator::new(instance.material().ir()).evaluate(&[Point::at_uv([0.0; 2])]);
        let color = values.get(0, 0);
        assert!(
            matches!(color, matdag::Value::Float4([0.75, ..])),
            "{file}: {color}"
        );
    }
    // The file beside the link does not stand in for one that is gone.
    project.write("shader.inc", unlit_shader("0.25"));
    project.write(
        "m.mtlx",
        INCLUDING.replace("shader.inc", "link/../shader.inc"),
    );
    fs::remove_file(project.path("far/shader.inc")).unwrap();
    assert!(Instance::open(project.path("src/m.mtlx")).is_err());
}

#[test]
fn sources_in_the_folder_of_the_output_or_the_cache_are_cooked() {
    let project = Project::new();
    project.write("out/inside.json", flat("inside"));
    project.write("cache/cached.json", flat("cached"));
    let mut options = project.options();
    options.cache = Some(project.path("src/cache"));
    for _ in 0..2 {
        let report = project.cook_with("src/out", &options);
        assert_eq!(
            (report.manifest.materials().len(), report.files.len()),
            (4, 5)
        );
        let depfile = report.depfile();
        assert_eq!(depfile.matches("/cache/").count(), 2, "{depfile}");
        assert_eq!(depfile.matches("manifest.json").count(), 1, "{depfile}");
    }
}

#[test]
fn a_name_never_comes_to_mean_another_material() {
    let project = Project(tempfile::tempdir().unwrap());
    let (mut meanings, mut files) = (BTreeMap::new(), Vec::new());
    for (file, name) in [
        ("z/m.json", "x"),
        ("y/m.json", "x"),
        ("a/z/m.json", "X"),
        ("m-x.json", "m-x"),
    ] {
        project.write(file, flat(name));
        files.push(project.path("src").join(file));
        let report =
            cook::cook(&files, project.path("out"), &project.options(), |_, _| {}).unwrap();
        assert_eq!(sources(&report), sources(&project.cook("elsewhere")));
        assert_eq!(sources(&report).len(), files.len());
        let warns = messages(&report)
            .iter()
            .any(|own| own.contains("`m-x.mdag` is out of date"));
        assert_eq!(warns, files.len() == 2);
        for (file, source) in sources(&report) {
            assert_eq!(*meanings.entry(file).or_insert(source.clone()), source);
        }
    }
    // Nor does a namesake get the plain name while the others are broken.
    for file in ["z/m.json", "a/z/m.json", "m-x.json"] {
        project.write(file, "{");
    }
    assert!(
        sources(&project.cook("out"))
            .iter()
            .all(|(file, source)| meanings[file] == *source)
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_current_folder_changes_no_byte() {
    let project = Project(tempfile::tempdir().unwrap());
    project.write("a/m.json", flat("m"));
    project.write("b/m.json", flat("m"));
    for (folder, line) in [
        ("", "cook src -o 0"),
        ("src", "cook . -o ../1"),
        ("src/a", "cook m.json ../b/m.json -o ../../2"),
        ("src/b", "cook ../a . -o ../../3"),
    ] {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_matdag"));
        let run = command
            .args(line.split(' '))
            .current_dir(project.path(folder))
            .output();
        assert!(run.unwrap().status.success(), "{line}");
        assert!(
            project.contents(&line[line.len() - 1..]) == project.contents("0"),
            "{line}"
        );
    }
}
