//! Nodes that a document defines.

use super::*;

const SCALE: &str = r#"
    <nodedef name="ND_scale" node="scale_by">
      <input name="x" type="float" value="3"/>
      <input name="by" type="float" value="2"/>
      <output name="out" type="float"/>
    </nodedef>
    <nodegraph name="NG_scale" nodedef="ND_scale">
      <multiply name="product" type="float">
        <input name="in1" type="float" interfacename="x"/>
        <input name="in2" type="float" interfacename="by"/>
      </multiply>
      <output name="out" type="float" nodename="product"/>
    </nodegraph>"#;

#[test]
fn inputs_replace_defaults() {
    let body = SCALE.to_owned()
        + r#"<scale_by name="plain" type="float"/>
             <scale_by name="again" type="float"><input name="by" type="float" nodename="plain"/></scale_by>"#;
    assert_gives(import(&body, "plain"), &[6.0], &[]);
    assert_gives(import(&body, "again"), &[18.0], &[]);
    assert!(parameter_names(&import(&body, "again").unwrap()).is_empty());
}

#[test]
fn a_derived_definition_keeps_the_graph_and_changes_defaults() {
    let body = SCALE.to_owned()
        + r#"<nodedef name="ND_tenfold" node="tenfold" inherit="ND_scale"><input name="by" type="float" value="10"/></nodedef>
             <tenfold name="derived" type="float"/>
             <nodedef name="ND_next" node="next" inherit="ND_add_float">
               <input name="in2" type="float" value="1"/><output name="out" type="float"/>
             </nodedef>
             <next name="from_standard" type="float"><input name="in1" type="float" value="4"/></next>"#;
    assert_gives(import(&body, "derived"), &[30.0], &[]);
    assert_gives(import(&body, "from_standard"), &[5.0], &[]);
}

/// A node `number` that gives `value`, with further attributes on its nodedef.
fn number(id: &str, ty: &str, value: &str, attributes: &str) -> String {
    let constant = constant(ty, &format!(r#"value="{value}""#));
    format!(
        r#"<nodedef name="ND_{id}" node="number" {attributes}><output name="out" type="{ty}"/></nodedef>
           <implementation name="IM_{id}" nodedef="ND_{id}" nodegraph="NG_{id}"/>
           <nodegraph name="NG_{id}">{constant}<output name="out" type="{ty}" nodename="c"/></nodegraph>"#
    )
}

#[test]
fn type_and_version_choose_the_definition() {
    let body = number("old", "float", "1", r#"version="1""#)
        + &number(
            "new",
            "float",
            "2",
            r#"version="2" isdefaultversion="true""#,
        )
        + &number("pair", "vector2", "3, 4", "")
        + r#"<number name="a" type="float" version="1"/><number name="b" type="float"/>
             <number name="c" type="vector2"/><number name="d" type="float" nodedef="ND_old"/>"#;
    for (node, wanted) in [
        ("a", &[1.0][..]),
        ("b", &[2.0]),
        ("c", &[3.0, 4.0]),
        ("d", &[1.0]),
    ] {
        assert_gives(import(&body, node), wanted, &[]);
    }
}

#[test]
fn namespaces_keep_libraries_apart() {
    let library = |space, value| {
        format!(
            r#"<materialx version="1.39" namespace="{space}">{}</materialx>"#,
            number("n", "float", value, "")
        )
    };
    let body = r#"<xi:include href="a.mtlx"/><xi:include href="b.mtlx"/>
        <a:number name="x" type="float"/><b:number name="y" type="float"/>"#;
    let files = [
        ("a.mtlx", &*library("a", "1")),
        ("b.mtlx", &*library("b", "2")),
    ];
    assert_gives(import_with(&document(body), Some("x"), &files), &[1.0], &[]);
    assert_gives(import_with(&document(body), Some("y"), &files), &[2.0], &[]);
}

#[test]
fn only_the_outputs_in_use_are_built() {
    let body = r#"
        <nodedef name="ND_two" node="two">
          <input name="uv" type="vector2" defaultgeomprop="UV0"/>
          <output name="broken" type="float"/><output name="place" type="vector2"/>
        </nodedef>
        <nodegraph name="NG_two" nodedef="ND_two">
          <output name="broken" type="float" nodename="absent"/>
          <output name="place" type="vector2" interfacename="uv"/>
        </nodegraph>
        <two name="t" type="multioutput"/>
        <output name="good" type="vector2" nodename="t" output="place"/>
        <output name="bad" type="float" nodename="t" output="broken"/>"#;
    assert_gives(import(body, "good"), &[0.25, 0.75], &[]);
    assert!(refusal(import(body, "bad")).contains("`NG_two` has no node `absent`"));
}

/// `f0` doubles its input. Each further `f` adds two uses of the one below; the second takes `second`.
fn tower(levels: usize, second: &str) -> String {
    let x = r#"interfacename="x""#;
    let level = |n: usize| {
        let call = |name, input| {
            format!(
                r#"<f{0} name="{name}" type="float"><input name="x" type="float" {input}/></f{0}>"#,
                n - 1
            )
        };
        let nodes = match n {
            0 => add("sum", x, x),
            _ => {
                call("a", x)
                    + &call("b", second)
                    + &add("sum", r#"nodename="a""#, r#"nodename="b""#)
            }
        };
        format!(
            r#"<nodedef name="ND_f{n}" node="f{n}"><input name="x" type="float" value="1"/><output name="out" type="float"/></nodedef>
               <nodegraph name="NG_f{n}" nodedef="ND_f{n}">{nodes}<output name="out" type="float" nodename="sum"/></nodegraph>"#
        )
    };
    (0..=levels).map(level).collect::<String>()
        + &format!(r#"<f{levels} name="top" type="float"/>"#)
}

#[test]
fn equal_uses_are_inlined_once() {
    assert_gives(
        import(&tower(40, r#"interfacename="x""#), "top"),
        &[2f32.powi(41)],
        &[],
    );
}

#[test]
fn nesting_has_a_limit() {
    let error = refusal(import(&tower(200, r#"interfacename="x""#), "top"));
    assert!(
        error.contains("custom nodes nest deeper than the limit of 128"),
        "{error}"
    );
}

#[test]
fn a_definition_cannot_use_or_inherit_itself() {
    let body = SCALE
        .replace("multiply", "scale_by")
        .replace("in1", "x")
        .replace("in2", "by")
        + r#"<scale_by name="n" type="float"/>"#;
    assert!(
        refusal(import(&body, "n"))
            .contains("`scale_by` is defined by itself: NG_scale -> NG_scale")
    );
    let body = r#"<nodedef name="ND_a" node="a" inherit="ND_a"><output name="out" type="float"/></nodedef><a name="n" type="float"/>"#;
    assert!(refusal(import(body, "n")).contains("`ND_a` inherits from itself"));
}
