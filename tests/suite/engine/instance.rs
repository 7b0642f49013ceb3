//! Instances in code and as assets.

use std::fs;
use std::path::Path;

use matdag::{Code, CompiledMaterial, Error, Instance, Source, Value};

use crate::common::{compile_source, fixture};

const LAMP: &str = r#"{
  "version": 1, "name": "lamp", "shading_model": "standard", "permutation_budget": 2,
  "parameters": {
    "color": { "type": "float3", "default": [1, 0.5, 0] },
    "power": { "type": "float", "default": 2 },
    "rough": { "type": "float", "default": 0.5 },
    "count": { "type": "int", "default": 1 },
    "spare": { "type": "float2", "default": [0, 0] },
    "on": { "type": "bool", "default": true },
    "finish": { "type": "enum", "values": ["matte", "metal"], "default": "matte" },
    "decal": { "type": "texture2d", "file": "decal.png" },
    "painted": { "type": "static_switch", "default": false }
  },
  "outputs": {
    "base_color": { "op": "select", "condition": "painted", "true": { "op": "vertex_color" }, "false": 1 },
    "emissive": { "op": "select", "condition": "on", "true": { "op": "multiply", "a": "color", "b": "power" }, "false": 0 },
    "metallic": { "op": "select", "condition": "finish.metal", "true": 1, "false": 0 },
    "roughness": "rough"
  }
}"#;

fn compile(text: &str) -> CompiledMaterial {
    compile_source(&Source::from_text("lamp.json", text))
}

fn lamp() -> Instance {
    let mut lamp = Instance::new(compile(LAMP));
    assert_eq!(lamp.flush(), Some(0..lamp.uniforms().len()));
    lamp
}

/// The floats in the range that a flush gives.
fn flushed(instance: &mut Instance) -> Vec<f32> {
    let range = instance.flush().unwrap_or_default();
    instance.uniforms()[range]
        .as_chunks()
        .0
        .iter()
        .map(|&word| f32::from_le_bytes(word))
        .collect()
}

fn codes<T>(result: Result<T, Error>) -> Vec<Code> {
    result
        .err()
        .unwrap()
        .diagnostics()
        .iter()
        .map(|problem| problem.code())
        .collect()
}

fn asset(parent: &str, values: &str) -> String {
    format!(
        r#"{{ "format": "matdag-instance", "version": 1, "parent": "{parent}", "values": {{ {values} }} }}"#
    )
}

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> std::path::PathBuf {
    matdag::write_atomically(folder.join(name), contents).unwrap();
    folder.join(name)
}

#[test]
fn a_flush_gives_just_the_bytes_that_changed() {
    let cooked = CompiledMaterial::from_cooked(&compile(LAMP).to_cooked()).unwrap();
    for mut lamp in [lamp(), Instance::new(cooked)] {
        lamp.flush();
        assert_eq!(lamp.flush(), None);
        lamp.set("power", 4.0).unwrap();
        assert_eq!(flushed(&mut lamp), [4.0, 2.0, 0.0]);
        lamp.set("rough", 7.0).unwrap();
        assert_eq!(flushed(&mut lamp), [1.0], "roughness is clamped on the CPU");
        lamp.set_enum("finish", "metal").unwrap();
        assert_eq!(flushed(&mut lamp), [1.0]);
        lamp.set("on", false).unwrap();
        assert_eq!(flushed(&mut lamp), [0.0; 3]);
        lamp.set("power", 9.0).unwrap();
        assert_eq!(lamp.flush(), None, "the lamp is off");
    }
}

#[test]
fn an_unused_parameter_can_be_set() {
    let mut lamp = lamp();
    lamp.set("spare", [1.0, 2.0]).unwrap();
    assert_eq!(
        (lamp.flush(), lamp.value("spare")),
        (None, Some(Value::Float2([1.0, 2.0])))
    );
}

#[test]
fn setting_and_flushing_allocate_nothing() {
    let mut lamp = lamp();
    let power = lamp.handle("power").unwrap();
    let counted = allocation_counter::measure(|| {
        lamp.set(power, 3.0).unwrap();
        lamp.set("color", [0.0, 1.0, 0.0]).unwrap();
        lamp.set_enum("finish", "metal").unwrap();
        assert!(lamp.flush().is_some());
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn parameters_that_share_a_dirty_bit_are_told_apart() {
    let dag = matdag::Dag::build(Default::default(), |b| {
        (1..200).fold(b.parameter("p0", 1.0), |sum, at| {
            sum + b.parameter(format!("p{at}"), 1.0)
        })
    });
    let mut sum = Instance::new(matdag::compile(&dag.unwrap(), &Default::default()).unwrap());
    assert_eq!(flushed(&mut sum)[0], 200.0);
    for at in 0..200 {
        sum.set(format!("p{at}").as_str(), 2.0).unwrap();
        assert_eq!(flushed(&mut sum), [201.0 + at as f32]);
    }
}

#[test]
fn a_wrong_name_type_or_value_is_refused() {
    let mut lamp = lamp();
    assert_eq!(
        lamp.set("powr", 1.0).unwrap_err().diagnostics()[0].suggestion(),
        Some("power")
    );
    assert_eq!(codes(lamp.set("color", 1.0)), [Code::TypeMismatch]);
    assert_eq!(codes(lamp.set("decal", 1.0)), [Code::TypeMismatch]);
    assert_eq!(
        codes(lamp.set_texture("power", "a.png")),
        [Code::TypeMismatch]
    );
    assert_eq!(codes(lamp.set_enum("power", "1")), [Code::TypeMismatch]);
    assert_eq!(
        codes(lamp.set_enum("finish", "gloss")),
        [Code::InvalidValue]
    );
    assert_eq!(codes(lamp.set("finish", 2)), [Code::InvalidValue]);
    assert_eq!(codes(lamp.set("power", f32::NAN)), [Code::InvalidValue]);
    assert_eq!(lamp.flush(), None);
}

#[test]
fn a_static_switch_picks_a_compiled_variant() {
    let mut lamp = lamp();
    lamp.set("power", 4.0).unwrap();
    let plain = lamp.shader().hash();
    lamp.set("painted", true).unwrap();
    assert_ne!(lamp.shader().hash(), plain);
    assert_eq!(flushed(&mut lamp)[..3], [4.0, 2.0, 0.0]);
    assert_eq!(lamp.to_material().shader().hash(), lamp.shader().hash());
    lamp.reset("painted").unwrap();
    assert_eq!(lamp.shader().hash(), plain);
}

#[test]
fn a_child_follows_its_parent_where_it_has_no_value() {
    let mut parent = lamp();
    parent.set("power", 4.0).unwrap();
    let mut child = parent.child();
    child.set("color", [0.0, 0.0, 1.0]).unwrap();
    assert_eq!(flushed(&mut child)[..3], [0.0, 0.0, 4.0]);

    parent.set("power", 8.0).unwrap();
    parent.set("color", [1.0; 3]).unwrap();
    child.inherit(&parent);
    assert_eq!(flushed(&mut child), [0.0, 0.0, 8.0]);
    child.reset("color").unwrap();
    assert_eq!(flushed(&mut child), [8.0; 3]);
    parent.reset("power").unwrap();
    child.inherit(&parent);
    assert_eq!(flushed(&mut child), [2.0; 3]);
}

#[test]
fn a_recompile_keeps_the_values_that_still_fit() {
    let mut lamp = lamp();
    let stale = lamp.handle("rough").unwrap();
    lamp.set("power", 4.0).unwrap();
    lamp.set("spare", [1.0, 2.0]).unwrap();
    lamp.set("count", 5).unwrap();
    lamp.set_enum("finish", "metal").unwrap();
    lamp.set_texture("decal", "other.png").unwrap();
    let edited = LAMP
        .replace(r#""float2", "default": [0, 0]"#, r#""float", "default": 3"#)
        .replace(r#"["matte", "metal"]"#, r#"["metal", "satin", "matte"]"#)
        .replace("\"count\"", "\"total\"");
    assert_eq!(lamp.replace_material(compile(&edited)), ["count", "spare"]);
    assert_eq!(flushed(&mut lamp)[..3], [4.0, 2.0, 0.0]);
    assert_eq!(lamp.value("spare"), Some(Value::Float(3.0)));
    assert_eq!(lamp.value("finish"), Some(Value::Int(0)));
    assert_eq!(lamp.image("decal"), Some("other.png".into()));
    assert_eq!(codes(lamp.set(stale, 1.0)), [Code::UnknownName]);
}

#[test]
fn assets_chain_over_a_source_or_a_cooked_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write(folder, "base/lamp.json", LAMP);
    write(folder, "base/lamp.mdag", compile(LAMP).to_cooked());
    for root in ["base/lamp.json", "base\\\\lamp.mdag"] {
        write(
            folder,
            "bright.json",
            asset(root, r#""power": 4, "color": [1, 1, 1], "count": 3.0"#),
        );
        let blue = write(
            folder,
            "sub/blue.json",
            asset(
                "../bright.json",
                r#""color": [0, 0, 1e0], "decal": "b.png""#,
            ),
        );
        let (mut blue, _) = Instance::open(blue).unwrap();
        assert_eq!(flushed(&mut blue)[..3], [0.0, 0.0, 4.0]);
        assert_eq!(blue.value("count"), Some(Value::Int(3)));
        assert_eq!(blue.image("decal"), Some(folder.join("sub/b.png")));
        blue.reset("color").unwrap();
        assert_eq!(flushed(&mut blue), [4.0; 3]);
    }
}

#[test]
fn importing_an_asset_gives_its_values_as_defaults() {
    let folder = tempfile::tempdir().unwrap();
    let parent = write(folder.path(), "base/lamp.json", LAMP);
    let bright = write(
        folder.path(),
        "bright.json",
        asset("base/lamp.json", r#""power": 4"#),
    );
    let imported = matdag::import(&Source::open(bright).unwrap(), &Default::default()).unwrap();
    assert_eq!(imported.dependencies, [parent]);
    assert_eq!(imported.dag.properties().name, "bright");

    let baked = matdag::compile(&imported.dag.instantiate().unwrap(), &Default::default()).unwrap();
    assert_eq!(baked.shader().layout().uniform_size, 0);
    assert!(
        baked.wgsl().contains("vec3f(4.0, 2.0, 0.0)"),
        "{}",
        baked.wgsl()
    );
    assert_eq!(
        Instance::new(baked).image("decal"),
        Some("base/decal.png".into())
    );
}

#[test]
fn an_instance_survives_being_saved() {
    let folder = tempfile::tempdir().unwrap();
    let parent = write(folder.path(), "lamp.json", LAMP);
    let mut lamp = lamp();
    lamp.set("color", [0.1, 0.2, 1e-20]).unwrap();
    lamp.set("painted", true).unwrap();
    lamp.set_enum("finish", "metal").unwrap();
    lamp.set_texture("decal", folder.path().join("saved/é \"x\".png"))
        .unwrap();
    let text = lamp.to_asset(parent, folder.path().join("saved"));
    assert!(
        text.contains(r#""parent": "../lamp.json""#) && text.contains(r#""finish": "metal""#),
        "{text}"
    );

    let (loaded, _) = Instance::open(write(folder.path(), "saved/mine.json", text)).unwrap();
    for name in ["color", "painted", "finish", "power"] {
        assert_eq!(loaded.value(name), lamp.value(name));
    }
    assert_eq!(loaded.image("decal"), lamp.image("decal"));
}

#[test]
fn a_saved_instance_remembers_which_material_of_a_file_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let materials =
        r#"{ "asset": { "version": "2.0" }, "materials": [{ "name": "a" }, { "name": "b" }] }"#;
    let parent = write(folder.path(), "two.gltf", materials);
    let mut options = matdag::ImportOptions::default();
    options.material = Some("b".into());
    let imported = matdag::import(&Source::open(&parent).unwrap(), &options).unwrap();
    let second = Instance::new(matdag::compile(&imported.dag, &Default::default()).unwrap());
    let saved = write(
        folder.path(),
        "mine.json",
        second.to_asset(parent, folder.path()),
    );
    assert_eq!(
        Instance::open(saved)
            .unwrap()
            .0
            .material()
            .properties()
            .name,
        "b"
    );
}

#[test]
fn a_bad_asset_reports_every_problem_and_changes_nothing() {
    let mut lamp = lamp();
    let mut apply = |text: String| lamp.apply_asset(&Source::from_text("bad.json", text));
    let values = "\"power\": 3,\n\"powr\": 1, \"color\": [1, 2], \"power\": 4, \"on\": \"yes\", \"rough\": 1e99";
    let error = apply(asset("lamp.json", values)).unwrap_err();
    assert_eq!(error.diagnostics()[0].location().unwrap().line(), 2);
    use Code::{Duplicate, TypeMismatch, UnknownName};
    assert_eq!(
        codes::<()>(Err(error)),
        [
            UnknownName,
            TypeMismatch,
            Duplicate,
            TypeMismatch,
            TypeMismatch
        ]
    );
    assert_eq!(
        codes(apply(asset("lamp.json", "").replace(": 1,", ": 2,"))),
        [Code::Version]
    );
    assert!(
        apply(asset("lamp.json", r#""rough": "0,5""#))
            .unwrap_err()
            .to_string()
            .contains("decimal comma")
    );
    assert_eq!(lamp.flush(), None);
}

#[test]
fn an_asset_reads_the_same_as_other_programs_save_it() {
    let text = r#"{ "values": { "editor": { "folded": true }, "power": 40E-1, "count": 2.0 },
        "parent": "lamp.json", "version": 1.0, "format": "matdag-instance" }"#;
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, text.into_bytes()] {
        let mut lamp = lamp();
        lamp.apply_asset(&Source::from_bytes("BRIGHT.JSON", bytes))
            .unwrap();
        assert_eq!(flushed(&mut lamp), [4.0, 2.0, 0.0]);
        assert_eq!(lamp.value("count"), Some(Value::Int(2)));
    }
}

#[test]
fn a_missing_or_circular_parent_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let a = write(folder.path(), "a.json", asset("sub/b.json", ""));
    assert_eq!(codes(Instance::open(&a)), [Code::Io]);
    write(folder.path(), "sub/b.json", asset("../a.json", ""));
    assert_eq!(codes(Instance::open(&a)), [Code::Cycle]);
}

#[test]
fn the_frozen_asset_and_cooked_file_open() {
    let (instance, _) = Instance::open(fixture("frozen/instance-1.json")).unwrap();
    assert_eq!(
        instance.value("tint"),
        Some(Value::Float4([0.1, 0.3, 0.9, 1.0]))
    );
    assert_eq!(
        instance.image("albedo"),
        Some(fixture("frozen/../bricks.png"))
    );
    assert_eq!(instance.variant().keys()[0].len(), 1);
    assert!(instance.variant().keys()[0][0].1, "`worn` is on");

    let stored = fs::read(fixture("frozen/cooked-1.mdag")).unwrap();
    let mut cooked = Instance::new(CompiledMaterial::from_cooked(&stored).unwrap());
    let upgraded = fs::read(fixture("frozen/cooked-2.mdag")).unwrap();
    assert!(cooked.material().to_cooked() == upgraded, "a part was lost");
    assert_eq!(cooked.material().properties().name, "painted_metal");
    assert_eq!(cooked.material().variants().len(), 2);
    assert_eq!(flushed(&mut cooked), [0.8, 0.1, 0.1, 1.0]);
    assert!(cooked.shader().library().contains("fn evaluate_material"));
}
