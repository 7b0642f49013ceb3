//! Targets, versions, disabled nodes, tokens and geometric properties.

use matdag::BuildOptions;

use super::*;

/// A definition of the float node `category`, and a graph for it that gives `value`.
fn defined(category: &str, name: &str, attributes: &str, value: f32) -> String {
    format!(
        r#"<nodedef name="{name}" node="{category}" {attributes}><output name="out" type="float"/></nodedef>"#
    ) + &implemented(name, "", value)
}

fn implemented(definition: &str, target: &str, value: f32) -> String {
    format!(
        r#"<nodegraph name="NG{definition}{value}" nodedef="{definition}" target="{target}">{}<output name="out" type="float" nodename="c"/></nodegraph>"#,
        constant("float", &format!(r#"value="{value}""#))
    )
}

#[test]
fn another_target_replaces_nothing() {
    let body = defined("add", "A", r#"target="maya""#, 9.0) + r#"<add name="n" type="float"/>"#;
    assert_gives(import(&body, "n"), &[0.0], &[]);
    let both = defined("k", "A", r#"target="maya""#, 9.0) + &defined("k", "B", "", 1.0);
    let body = both + &implemented("B", "genosl", 2.0) + r#"<k name="n" type="float"/>"#;
    assert_gives(import(&body, "n"), &[1.0], &[]);
    let ours = body + &implemented("B", "genmdl, genglsl", 3.0);
    assert_gives(import(&ours, "n"), &[3.0], &[]);
}

#[test]
fn versions_are_numbers_and_an_undefined_one_is_refused() {
    let version = |wanted: &str| {
        let body = defined("k", "A", r#"version="1.0""#, 1.0)
            + &defined("k", "B", r#"version="10""#, 10.0)
            + &defined("k", "C", r#"version="2.0" isdefaultversion="true""#, 2.0);
        import(
            &format!(r#"{body}<k name="n" type="float" version="{wanted}"/>"#),
            "n",
        )
    };
    for (wanted, value) in [("", 2.0), ("1", 1.0), ("2", 2.0), ("10.0", 10.0)] {
        assert_gives(version(wanted), &[value], &[]);
    }
    assert!(refusal(version("3")).contains("nothing defines version 3 of `k`"));
}

#[test]
fn a_disabled_node_hands_on_its_default_input_and_builds_no_other() {
    let node = |category: &str, disable: &str, inputs: [&str; 2]| {
        let body = format!(
            r#"<nodedef name="ND_k" node="k"><input name="a" type="float"/><input name="b" type="float"/>
            <output name="out" type="float" defaultinput="a" default="7"/></nodedef>
            <input name="off" type="boolean" value="true"/>
            <{category} name="n" type="float"><input name="disable" type="boolean" {disable}/>
            <input name="{}" type="float" value="3"/><input name="{}" type="float" nodename="absent"/></{category}>"#,
            inputs[0], inputs[1]
        );
        import(&body, "n")
    };
    let off = r#"value="true""#;
    assert_gives(node("multiply", off, ["in1", "in2"]), &[3.0], &[]);
    assert_gives(
        node("mix", r#"interfacename="off""#, ["bg", "fg"]),
        &[3.0],
        &[],
    );
    assert_gives(node("noise2d", off, ["pivot", "amplitude"]), &[0.0], &[]);
    assert_gives(node("k", off, ["a", "b"]), &[3.0], &[]);
    assert_gives(node("k", off, ["b", "c"]), &[7.0], &[]);
    let on = node("multiply", r#"value="false""#, ["in1", "in2"]);
    assert_eq!(codes(on.unwrap_err().diagnostics()), [Code::UnknownName]);
}

#[test]
fn tokens_come_through_interfaces_and_from_bases() {
    let body = r#"<nodedef name="ND_t" node="t"><token name="c" type="string" value="blue"/><output name="out" type="float"/></nodedef>
        <nodegraph name="NG_t" nodedef="ND_t"><image name="i" type="float"><input name="file" type="filename" value="a[c].png"/></image>
          <output name="out" type="float" nodename="i"/></nodegraph>
        <nodedef name="ND_u" node="u"><token name="d" type="string" value="green"/><output name="out" type="float"/></nodedef>
        <nodegraph name="NG_u" nodedef="ND_u"><t name="i" type="float"><token name="c" type="string" interfacename="d"/></t>
          <output name="out" type="float" nodename="i"/></nodegraph>
        <u name="plain" type="float"/><u name="red" type="float"><token name="d" type="string" value="red"/></u>
        <u name="heir" type="float" inherit="red"/><t name="empty" type="float"><token name="c" type="string" value=""/></t>"#;
    for (node, file) in [
        ("plain", "agreen.png"),
        ("red", "ared.png"),
        ("heir", "ared.png"),
        ("empty", "a.png"),
    ] {
        assert_eq!(image_files(&import(body, node).unwrap()), [file]);
    }
}

#[test]
fn an_empty_prefix_overrides_and_a_placeholder_is_a_warning() {
    let image = |name: &str| {
        let body = format!(
            r#"<image name="i" type="float" fileprefix="maps/"><input name="file" type="filename" fileprefix="" value="{name}"/></image>"#
        );
        import(&body, "i").unwrap()
    };
    let plain = image("100% oak [2 of 3] #1.png");
    assert_eq!(image_files(&plain), ["100% oak [2 of 3] #1.png"]);
    assert!(plain.warnings.is_empty());
    for left in ["[size]", "<albedo>", "{04frame}", "$F4", "####", "%04d"] {
        let warnings = image(&format!("a.{left}.png")).warnings;
        assert!(warnings[0].message().contains(&format!("`{left}`")));
    }
}

#[test]
fn character_references_are_replaced_everywhere() {
    let body = constant("vector2", r#"value="0.25,&#10;&#x30;.5""#)
        + r#"<output name="a&amp;b" type="vector2" nodename="&#99;"/>"#;
    assert_gives(import(&body, "a&b"), &[0.25, 0.5], &[]);
}

#[test]
fn a_geompropdef_names_a_vertex_semantic() {
    let body = r#"<geompropdef name="flat" type="vector2" geomprop="texcoord" index="0" unit="centimeter"/>
        <geompropvalue name="n" type="vector2"><input name="geomprop" type="string" value="flat"/></geompropvalue>"#;
    assert_gives(import(body, "n"), &[0.0025, 0.0075], &[]);
}

#[test]
fn a_material_without_a_type_is_blamed_for_that() {
    for tag in ["surfacematerial", "standard_surface"] {
        let text = document(&format!(r#"<{tag} name="m"/>"#));
        let message = refusal(import_with(&text, None, &[]));
        assert!(message.starts_with("main.mtlx:2:") && message.contains("has no `type`"));
    }
}

#[test]
fn an_old_normal_map_means_the_same_without_merging() {
    let text = r#"<materialx version="1.38"><normalmap name="n" type="vector3"><input name="in" type="vector3" value="0.5,0.9,0.8"/>
        <input name="tangent" type="vector3" defaultgeomprop="Tworld"/></normalmap>
        <gltf_pbr name="s" type="surfaceshader"><input name="normal" type="vector3" nodename="n"/></gltf_pbr></materialx>"#;
    let mut mirrored = Point::default();
    mirrored.tangent = [1.0, 0.0, 0.0, -1.0];
    for build in [BuildOptions::default(), BuildOptions::unoptimized()] {
        let mut options = ImportOptions::default();
        options.build = build;
        let dag = matdag::import(&Source::from_text("a.mtlx", text), &options)
            .unwrap()
            .dag;
        surfaces::assert_outputs(&dag, mirrored, &[("normal", &[0.0, 0.8, 0.6])]);
    }
}

#[test]
fn an_instance_binds_a_file_once() {
    let files = ["filex", "filey", "filez"]
        .map(|x| format!(r#"<input name="{x}" type="filename" value="a.png"/>"#));
    let body = format!(
        r#"<triplanarprojection name="n" type="float">{}</triplanarprojection>"#,
        files.concat()
    );
    let mut imported = import(&body, "n").unwrap();
    assert_eq!(image_files(&imported).len(), 3);
    imported.dag = imported.dag.instantiate().unwrap();
    assert_eq!(image_files(&imported), ["a.png"]);
}
