//! Graphs, connections, colour spaces and units.

use super::*;
use crate::common::on_a_small_stack;

#[test]
fn graphs_chain_and_nest() {
    let body = r#"
        <input name="global" type="float" value="100"/>
        <nodegraph name="second">
          <input name="x" type="float" nodegraph="first" output="out"/>
          <nodegraph name="inner">
            <input name="y" type="float" interfacename="x"/>
            <add name="sum" type="float">
              <input name="in1" type="float" interfacename="y"/>
              <input name="in2" type="float" value="20"/>
            </add>
            <output name="out" type="float" nodename="sum"/>
          </nodegraph>
          <output name="out" type="float" nodegraph="inner"/>
        </nodegraph>
        <nodegraph name="first">
          <input name="x" type="float" interfacename="global"/>
          <add name="sum" type="float">
            <input name="in1" type="float" interfacename="x"/>
            <input name="in2" type="float" value="3"/>
          </add>
          <output name="out" type="float" nodename="sum"/>
        </nodegraph>"#;
    assert_gives(import(body, "second/out"), &[123.0], &[]);
    assert_eq!(
        parameter_names(&import(body, "second/out").unwrap()),
        ["/global"]
    );
}

#[test]
fn an_output_path_names_an_output_a_node_or_an_input() {
    let body = r#"
        <texcoord name="uv" type="vector2"/>
        <separate2 name="parts" type="multioutput"><input name="in" type="vector2" nodename="uv"/></separate2>
        <output name="v" type="float" nodename="parts" output="outy"/>
        <surface_unlit name="shader" type="surfaceshader">
          <input name="emission" type="float" nodename="parts" output="outx"/>
          <input name="opacity" type="float" value="0.5"/>
        </surface_unlit>"#;
    assert_gives(import(body, "v"), &[0.75], &[]);
    assert_gives(import(body, "uv"), &[0.25, 0.75], &[]);
    assert_gives(import(body, "shader/emission"), &[0.25], &[]);
    assert_gives(import(body, "shader/opacity"), &[0.5], &[]);
    assert!(refusal(import(body, "shader/opacty")).contains("did you mean `opacity`?"));
}

#[test]
fn a_matrix_comes_row_by_row() {
    let body = r#"<nodegraph name="g">
        <input name="m" type="matrix33" value="1,2,3, 4,5,6, 7,8,9"/>
        <output name="out" type="matrix33" interfacename="m"/></nodegraph>"#;
    assert_gives(
        import(body, "g/out"),
        &[1., 2., 3., 4., 5., 6., 7., 8., 9.],
        &[],
    );
    assert_eq!(
        parameter_names(&import(body, "g/out").unwrap()),
        ["g/m/row0", "g/m/row1", "g/m/row2"]
    );
}

#[test]
fn the_nearest_color_space_converts_a_literal_once() {
    // Under a gamma of 2.2, a half is 0.217638; under 1.8 it is 0.287175.
    let import = |root: &str, graph: &str, input: &str| {
        let text = format!(
            r#"<materialx version="1.39" {root}><nodegraph name="g" {graph}>
                 <input name="tint" type="color4" value="0.5, 1, 0, 0.5" {input}/>
                 <dot name="pass" type="color4"><input name="in" type="color4" interfacename="tint"/></dot>
                 <output name="out" type="color4" nodename="pass"/>
               </nodegraph></materialx>"#
        );
        import_with(&text, Some("g/out"), &[])
    };
    let (g22, g18) = (r#"colorspace="g22_rec709""#, r#"colorspace="g18_rec709""#);
    assert_gives(import(g22, "", ""), &[0.217638, 1.0, 0.0, 0.5], &[]);
    assert_gives(import(g22, g18, ""), &[0.287175, 1.0, 0.0, 0.5], &[]);
    assert_gives(
        import(g22, g18, r#"colorspace="lin_rec709""#),
        &[0.5, 1.0, 0.0, 0.5],
        &[],
    );
    assert_gives(
        import(r#"colorspace="studio""#, "", ""),
        &[0.5, 1.0, 0.0, 0.5],
        &[Code::Unsupported],
    );
}

#[test]
fn a_color_space_leaves_vectors_alone() {
    let body = constant(
        "vector3",
        r#"value="0.5, 0.5, 0.5" colorspace="srgb_texture""#,
    );
    assert_gives(import(&body, "c"), &[0.5; 3], &[]);
}

#[test]
fn units_become_metres() {
    let own =
        r#"<unitdef name="UD" unittype="distance"><unit name="cubit" scale="0.45"/></unitdef>"#;
    let import = |unit: &str| {
        let node = constant(
            "float",
            &format!(r#"value="2" unittype="distance" unit="{unit}""#),
        );
        import(&(node + own), "c")
    };
    assert_gives(import("centimeter"), &[0.02], &[]);
    assert_gives(import("cubit"), &[0.9], &[]);
    assert_gives(import("furlong"), &[2.0], &[Code::Unsupported]);
}

#[test]
fn channels_pick_components_and_literals() {
    let text = format!(
        r#"<materialx version="1.38">{}<output name="out" type="vector4" nodename="c" channels="b01r"/></materialx>"#,
        constant("color3", r#"value="2, 3, 4""#)
    );
    assert_gives(
        import_with(&text, Some("out"), &[]),
        &[4.0, 0.0, 1.0, 2.0],
        &[],
    );
}

#[test]
fn channels_of_the_wrong_count_are_read_as_materialx_upgrades_them() {
    let picking = |from: &str, value: &str, to: &str, letters: &str| {
        let source = constant(from, &format!(r#"value="{value}""#));
        let output =
            format!(r#"<output name="out" type="{to}" nodename="c" channels="{letters}"/>"#);
        import(&(source + &output), "out")
    };
    let doubt = [Code::Ambiguous];
    assert_gives(
        picking("color3", "2 3 4", "color3", "b"),
        &[4.0, 2.0, 2.0],
        &doubt,
    );
    assert_gives(picking("color3", "2 3 4", "float", "gb"), &[3.0], &doubt);
    assert_gives(picking("float", "2", "vector2", "r"), &[2.0, 2.0], &[]);
    assert_gives(
        picking("color2", "2 3", "color3", "aar"),
        &[3.0, 3.0, 2.0],
        &[],
    );
    assert!(refusal(picking("color3", "2 3 4", "float", "a")).contains("does not name channels"));
}

#[test]
fn a_long_chain_needs_no_stack() {
    let link = |n| {
        add(
            &format!("n{}", n + 1),
            &format!(r#"nodename="n{n}""#),
            r#"value="1""#,
        )
    };
    let body = add("n0", "", "") + &(0..20_000).map(link).collect::<String>();
    on_a_small_stack(move || assert_gives(import(&body, "n20000"), &[20_000.0], &[]));
}
