//! Materials, their parameters, and real documents.

use super::*;
use crate::common::{files_under, fixture, shared};

fn unlit(name: &str, emission: f32) -> String {
    format!(
        r#"<surface_unlit name="{name}" type="surfaceshader"><input name="emission" type="float" value="{emission}"/></surface_unlit>"#
    )
}

fn material(name: &str, shader: &str, more: &str) -> String {
    format!(
        r#"<surfacematerial name="{name}" type="material"><input name="surfaceshader" type="surfaceshader" nodename="{shader}"/>{more}</surfacematerial>"#
    )
}

#[test]
fn a_material_is_chosen_by_name_and_others_may_be_broken() {
    let text = document(
        &(unlit("s", 2.0) + &material("broken", "absent", "") + &material("good", "s", "")),
    );
    let (source, mut options) = (
        Source::from_text("two.mtlx", text),
        ImportOptions::default(),
    );
    assert_eq!(
        matdag::material_names(&source, &options).unwrap(),
        ["broken", "good"]
    );
    assert!(matdag::import(&source, &options).is_err());
    options.material = Some("good".into());
    assert_gives(
        matdag::import(&source, &options),
        &[2.0, 2.0, 2.0, 1.0],
        &[],
    );
}

#[test]
fn a_shader_needs_no_material() {
    assert_gives(
        import_with(&document(&unlit("s", 3.0)), None, &[]),
        &[3.0, 3.0, 3.0, 1.0],
        &[],
    );
}

#[test]
fn displacement_becomes_the_position_offset() {
    let displaced = |nodes: &str, amount: &str| {
        let shader = format!(
            r#"{nodes}<displacement name="d" type="displacementshader"><input name="displacement" {amount}/>
            <input name="scale" type="float" value="2"/></displacement>"#
        );
        let input = r#"<input name="displacementshader" type="displacementshader" nodename="d"/>"#;
        import_with(
            &document(&(unlit("s", 1.0) + &shader + &material("m", "s", input))),
            None,
            &[],
        )
    };
    let height = displaced("", r#"type="float" value="0.25""#);
    assert_gives(height, &[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.5], &[]);
    let vector = displaced("", r#"type="vector3" value="1, 2, 3""#);
    assert_gives(vector, &[1.0, 1.0, 1.0, 1.0, 2.0, 4.0, 6.0], &[]);
    let slope = r#"<noise2d name="n" type="float"/>
        <heighttonormal name="h" type="vector3"><input name="in" type="float" nodename="n"/></heighttonormal>"#;
    assert_gives(
        displaced(slope, r#"type="vector3" nodename="h""#),
        &[1.0; 4],
        &[Code::Dropped],
    );
}

#[test]
fn shaderrefs_and_parameters_of_version_1_36_are_read() {
    let text = r#"<materialx version="1.36">
        <nodegraph name="g">
          <constant name="c" type="color3"><parameter name="value" type="color3" value="1, 2, 3"/></constant>
          <output name="out" type="color3" nodename="c"/>
        </nodegraph>
        <material name="m"><shaderref name="s" node="surface_unlit">
          <bindinput name="emission_color" type="color3" nodegraph="g" output="out"/>
          <bindparam name="emission" type="float" value="2"/>
        </shaderref></material></materialx>"#;
    assert_gives(import_with(text, None, &[]), &[2.0, 4.0, 6.0, 1.0], &[]);
}

#[test]
fn a_shader_inherits_the_inputs_that_it_does_not_set() {
    let shader = |name: &str, base: &str, inputs: &str| {
        format!(
            r#"<surface_unlit name="{name}" type="surfaceshader" inherit="{base}">{inputs}</surface_unlit>"#
        )
    };
    let body = [
        constant("color3", r#"value="1, 2, 3""#),
        unlit("a", 2.0),
        shader(
            "b",
            "a",
            r#"<input name="emission_color" type="color3" nodename="c"/>"#,
        ),
        shader(
            "d",
            "b",
            r#"<input name="emission" type="float" value="5"/>"#,
        ),
        shader("orphan", "absent", ""),
        shader("loop", "loop", ""),
    ]
    .concat();
    assert_gives(import(&body, "b"), &[2.0, 4.0, 6.0, 1.0], &[]);
    assert_gives(import(&body, "d"), &[5.0, 10.0, 15.0, 1.0], &[]);
    assert_gives(import(&body, "orphan"), &[1.0; 4], &[Code::UnknownName]);
    assert!(refusal(import(&body, "loop")).contains("inherits from itself"));
}

#[test]
fn a_material_of_version_1_36_inherits_bindings() {
    let text = r#"<materialx version="1.36">
        <material name="bright" inherit="plain"><shaderref name="s" node="surface_unlit">
          <bindinput name="emission" type="float" value="3"/>
        </shaderref></material>
        <material name="plain"><shaderref name="s" node="surface_unlit">
          <bindinput name="emission" type="float" value="2"/>
          <bindinput name="emission_color" type="color3" value="1, 2, 3"/>
        </shaderref></material></materialx>"#;
    assert_gives(
        import_with(text, None, &[]),
        &[3.0, 6.0, 9.0, 1.0],
        &[Code::SeveralMaterials],
    );
}

#[test]
fn parameters_are_shader_inputs_interface_inputs_and_images() {
    let source = Source::open(fixture("materialx/stained_wood.mtlx")).unwrap();
    let imported = matdag::import(&source, &ImportOptions::default()).unwrap();
    let names = [
        "/sampler/linear_repeat_repeat",
        "coat",
        "coat_roughness",
        "wood/grain/file",
        "wood/stain",
        "wood/strength",
    ];
    assert_eq!(parameter_names(&imported), names);
    let strength = &imported.dag.parameters()[5];
    assert_eq!(
        (strength.label.as_deref(), strength.min, strength.max),
        (Some("Stain strength"), Some(0.0), Some(1.0))
    );
    assert!(imported.warnings.is_empty());
}

/// The diagnostics of each document under `folder` that has a material and is refused.
fn refused(folder: &str) -> (usize, Vec<(String, Error)>) {
    let (mut imported, mut refused) = (0, Vec::new());
    for path in files_under(&shared(folder), "mtlx") {
        match matdag::import(&Source::open(&path).unwrap(), &ImportOptions::default()) {
            Ok(_) => imported += 1,
            Err(error) => refused.push((path.to_string_lossy().into_owned(), error)),
        }
    }
    (imported, refused)
}

#[test]
#[ignore = "needs ../shared"]
fn every_official_example_is_imported() {
    let (imported, refused) = refused("corpus/materialx-examples");
    assert_eq!(imported, 50, "{refused:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn real_documents_are_imported_where_materialx_generates_code() {
    let (imported, refused) = refused("corpus/mtlx");
    let index = std::fs::read_to_string(shared("corpus/index.tsv")).unwrap();
    let rows = index.lines().map(|row| row.split('\t').collect::<Vec<_>>());
    let generated: Vec<&str> = rows
        .filter(|row| row[5] == "yes")
        .map(|row| row[0])
        .collect();
    let missed: Vec<_> = refused
        .iter()
        .filter(|(path, _)| generated.iter().any(|name| path.ends_with(name)))
        .collect();
    assert!(
        imported >= 117 && missed.len() <= 2,
        "{imported} imported; missed {missed:?}"
    );
}
