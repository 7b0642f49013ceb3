//! Documents as tools and people really write them.

use super::*;

fn literal(ty: &str, value: &str) -> Result<Imported, Error> {
    import(&constant(ty, &format!(r#"value="{value}""#)), "c")
}

#[test]
fn numbers_have_many_spellings() {
    for spelling in [
        "1, 0, 0.25",
        "1 0 0.25",
        " 1.,+0,.25 ",
        "1e0,\n0.0 , 2.5E-1",
    ] {
        assert_gives(literal("vector3", spelling), &[1.0, 0.0, 0.25], &[]);
    }
    assert_gives(literal("integer", "3.0"), &[3.0], &[]);
    assert_gives(literal("boolean", "True"), &[1.0], &[]);
    assert_gives(literal("float", ""), &[0.0], &[]);
}

#[test]
fn irregular_numbers_get_a_warning() {
    assert_gives(literal("float", "0.5 0.7"), &[0.5], &[Code::Ambiguous]);
    assert_gives(literal("float", "0.5.0"), &[0.5], &[Code::Ambiguous]);
    assert_gives(literal("color3", "0.5"), &[0.5; 3], &[Code::Ambiguous]);
}

#[test]
fn a_decimal_comma_is_an_error() {
    for (ty, value) in [
        ("float", "0,5"),
        ("float", "-1,5e-3"),
        ("vector2", "0,5, 1"),
        ("color3", "0,8,0,1,0,1"),
        ("color3", "0,8 0,1 0,1"),
    ] {
        assert!(
            refusal(literal(ty, value)).contains("decimal comma"),
            "{value}"
        );
    }
}

#[test]
fn other_bad_numbers_are_errors() {
    for (ty, value) in [
        ("float", "half"),
        ("float", "nan"),
        ("float", "1e99"),
        ("vector3", "1, 2"),
        ("integer", "1.5"),
        ("boolean", "yes"),
    ] {
        assert_eq!(
            codes(literal(ty, value).unwrap_err().diagnostics()),
            [Code::InvalidValue],
            "{value}"
        );
    }
}

#[test]
fn xml_need_not_be_well_formed() {
    let body = constant("float", "doc='a <b> & c' value = '2' ui:colour=\"red\"");
    let text = format!(
        "  junk\r\n<?xml version=\"1.0\"?><!-- a -- b -->{}\r\n</more> <junk",
        document(&body)
    );
    assert_gives(import_with(&text, Some("c"), &[]), &[2.0], &[]);
}

#[test]
fn a_connection_wins_over_a_value() {
    let body = constant("float", r#"value="2""#)
        + &add(
            "sum",
            r#"value="9" nodename="c""#,
            r#"nodename="" value="1""#,
        );
    assert_gives(import(&body, "sum"), &[3.0], &[]);
}

#[test]
fn a_color_wired_to_a_float_gives_its_red() {
    let body =
        constant("color3", r#"value="2, 3, 4""#) + &add("sum", r#"nodename="c""#, r#"value="1""#);
    assert_gives(import(&body, "sum"), &[3.0], &[Code::TypeMismatch]);
}

#[test]
fn outputs_that_name_a_component_are_understood() {
    let parts = r#"<separate3 name="s" type="multioutput"><input name="in" type="color3" nodename="c"/></separate3>"#;
    let import = |port| {
        import(
            &(constant("color3", r#"value="2, 3, 4""#) + parts + &add("sum", port, "")),
            "sum",
        )
    };
    assert_gives(import(r#"nodename="s" output="outy""#), &[3.0], &[]);
    assert_gives(import(r#"nodename="s" output="b""#), &[4.0], &[]);
    assert_gives(import(r#"nodename="s""#), &[2.0], &[Code::Ambiguous]);
    assert_gives(
        import(r#"nodename="c" output="outz""#),
        &[4.0],
        &[Code::Ambiguous],
    );
}

#[test]
fn a_nodename_does_not_reach_a_graph() {
    let body = r#"<nodegraph name="g"><output name="out" type="float" value="1"/></nodegraph>
        <output name="out" type="float" nodename="g"/>"#;
    assert_gives(
        import(body, "out"),
        &[0.0],
        &[Code::Dropped, Code::MissingInput],
    );
}

#[test]
fn an_undeclared_input_is_ignored_unread() {
    let body =
        r#"<add name="sum" type="float"><input name="in3" type="float" nodename="absent"/></add>"#;
    assert_gives(import(body, "sum"), &[0.0], &[Code::UnknownInput]);
}

#[test]
fn the_first_of_two_namesakes_is_taken() {
    let body = constant("float", r#"value="1""#)
        + &constant("float", r#"value="2""#)
        + &add("sum", r#"nodename="c""#, "");
    assert_gives(import(&body, "sum"), &[1.0], &[Code::Duplicate]);
    let body = add("sum", r#"value="1""#, r#"value="2""#).replace("in2", "in1");
    assert_gives(import(&body, "sum"), &[1.0], &[Code::Duplicate]);
}

#[test]
fn zeros_in_place_of_the_geometry_are_no_direction_and_a_doubtful_place() {
    let zero = |name: &str| format!(r#"<input name="{name}" type="vector3" value="0,0,0"/>"#);
    let axes = ["normal", "tangent", "bitangent"].map(zero).concat();
    let flat = format!(r#"<normalmap name="n" type="vector3">{axes}</normalmap>"#);
    assert_gives(import(&flat, "n"), &[0.0, 0.0, 1.0], &[]);

    let ramp = |texcoord: &str| {
        let inputs = format!(
            r#"<input name="valuer" type="float" value="1"/><input name="texcoord" type="vector2" value="{texcoord}"/>"#
        );
        import(
            &format!(r#"<ramplr name="n" type="float">{inputs}</ramplr>"#),
            "n",
        )
    };
    assert_gives(ramp(""), &[0.25], &[]);
    assert_gives(ramp("0.5, 0"), &[0.5], &[]);
    assert_gives(ramp("0, 0"), &[0.0], &[Code::Ambiguous]);
}
