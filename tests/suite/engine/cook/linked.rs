//! Cooked instances that hold only their differences.

use matdag::{CompiledMaterial, Value};

use super::*;

/// The project with an instance of an instance, and the options that link them.
fn family() -> (Project, CookOptions) {
    let project = Project::new();
    let asset = |parent: &str, values: &str| {
        format!(
            r#"{{ "format": "matdag-instance", "version": 1, "parent": "{parent}", "values": {{ {values} }} }}"#
        )
    };
    project.write(
        "a/worn.json",
        asset("../painted_metal.json", r#""worn": true, "wear": 0.25"#),
    );
    project.write(
        "a/blue.json",
        asset("worn.json", r#""tint": [0, 0, 1, 1], "albedo": "blue.png""#),
    );
    let mut options = project.options();
    options.link_instances = true;
    (project, options)
}

#[test]
fn a_linked_instance_is_small_and_loads_as_the_whole_one() {
    let (project, options) = family();
    let whole = project.cook("whole").manifest;
    assert!(project.cook_with("out", &options).succeeded());
    let manifest = Manifest::open(project.path("out")).unwrap();
    for name in ["worn", "blue"] {
        let entry = manifest
            .materials()
            .iter()
            .find(|own| own.name == name)
            .unwrap();
        assert_eq!(entry.parent.as_deref(), Some("painted_metal.mdag"));
        let file = project.path("out").join(&entry.file);
        assert!(fs::read(&file).unwrap().len() < 300);
        let mut expected = whole.load(name).unwrap();
        expected.flush();
        for mut linked in [
            manifest.load(name).unwrap(),
            Instance::open(&file).unwrap().0,
        ] {
            linked.flush();
            assert_eq!(linked.material().ir(), expected.material().ir());
            assert_eq!(linked.uniforms(), expected.uniforms());
            assert_eq!(
                [linked.shader().hash(), entry.shaders[0]],
                [expected.shader().hash(); 2]
            );
            assert_eq!(linked.value("wear"), Some(Value::Float(0.25)));
        }
    }
    let image = manifest.load("blue").unwrap().image("albedo");
    assert_eq!(image, Some(project.path("out/../src/a/blue.png")));
}

#[test]
fn a_linked_instance_needs_the_parent_that_it_was_cooked_with() {
    let (project, mut options) = family();
    project.cook_with("out", &options);
    let file = project.path("out/blue.mdag");
    let earlier = fs::read(&file).unwrap();
    let error = CompiledMaterial::from_cooked(&earlier)
        .unwrap_err()
        .to_string();
    assert!(error.contains("`painted_metal.mdag`"), "{error}");

    options.compile.prefix = "new_".into();
    project.cook_with("out", &options);
    assert_eq!(Instance::open(&file).unwrap().0.shader().prefix(), "new_");
    fs::write(&file, earlier).unwrap();
    let error = Instance::open(&file).unwrap_err().to_string();
    assert!(error.contains("has been cooked again"), "{error}");
    fs::remove_file(project.path("out/painted_metal.mdag")).unwrap();
    assert_eq!(
        Instance::open(&file).unwrap_err().diagnostics()[0].code(),
        Code::Io
    );
}

#[test]
fn an_instance_stays_whole_without_its_parent_or_with_its_values_folded_in() {
    let (project, mut options) = family();
    let alone = cook::cook(
        &[project.path("src/a")],
        project.path("alone"),
        &options,
        |_, _| {},
    );
    options.instantiate = true;
    for report in [alone.unwrap(), project.cook_with("folded", &options)] {
        assert!(report.succeeded());
        assert!(
            report
                .manifest
                .materials()
                .iter()
                .all(|entry| entry.parent.is_none())
        );
    }
}
