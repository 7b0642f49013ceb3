//! What is refused, and how it is told.

use super::*;

#[test]
fn every_fault_is_told_with_its_place() {
    let body = r#"<constant name="base" type="float"/>
<add name="sum" type="float">
  <input name="in1" type="float" nodename="bsae"/>
  <input name="in2" type="float" nodename="typo"/>
</add>
<multipy name="typo" type="float"/>"#;
    let error = import(body, "sum").unwrap_err();
    let [name, category] = error.diagnostics() else {
        panic!("{error}")
    };
    assert_eq!(
        name.to_string(),
        "main.mtlx:4:44: error[unknown-name]: the document has no node `bsae`; did you mean `base`?"
    );
    assert_eq!((name.node(), name.input()), (Some("sum"), Some("in1")));
    assert_eq!(
        (category.code(), category.node(), category.suggestion()),
        (Code::UnknownOp, Some("typo"), Some("multiply"))
    );
}

#[test]
fn a_cycle_is_told_with_its_path() {
    let body = add("a", r#"nodename="b""#, "")
        + &add("b", r#"nodename="c""#, "")
        + &add("c", "", r#"nodename="b""#);
    assert!(
        refusal(import(&body, "a")).ends_with("error[cycle]: `b` depends on itself: b -> c -> b")
    );
}

#[test]
fn types_that_cannot_fit_are_errors() {
    for (ty, value, given) in [
        ("string", "text", "string"),
        ("matrix33", "1,0,0,0,1,0,0,0,1", "matrix"),
    ] {
        let body =
            constant(ty, &format!(r#"value="{value}""#)) + &add("sum", r#"nodename="c""#, "");
        let error = refusal(import(&body, "sum"));
        assert!(
            error.contains("error[type-mismatch]: `in1` takes a number") && error.contains(given),
            "{error}"
        );
    }
}

#[test]
fn what_cannot_be_represented_is_named() {
    let cases = [
        (
            r#"<volumematerial name="n" type="material"/>"#,
            "volumes without a surface are not supported",
        ),
        (
            r#"<acme_glass name="n" type="surfaceshader"/>"#,
            "`n` is a `acme_glass` node, which nothing defines",
        ),
        (
            r#"<nodedef name="ND" node="coded"><output name="out" type="surfaceshader"/></nodedef>
               <implementation name="IM" nodedef="ND" file="coded.glsl"/><coded name="n" type="surfaceshader"/>"#,
            "implemented in source code",
        ),
        (
            r#"<surfacematerial name="n" type="material"/>"#,
            "`n` has no surface shader",
        ),
        ("", "the file has no material"),
    ];
    for (body, cause) in cases {
        let error = refusal(import_with(&document(body), None, &[]));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn broken_xml_is_told_with_its_place() {
    let cases = [
        (
            "",
            "1:1: error[syntax]: the file has no `<materialx>` element",
        ),
        (
            "<html/>",
            "1:2: error[syntax]: the root element is `<html>`",
        ),
        (
            "<materialx>\n<add>",
            "2:2: error[syntax]: the file ends before this `<add>` is closed",
        ),
        (
            "<materialx>\n<add>\n</mix>",
            "3:3: error[syntax]: `</mix>` does not close the `<add>` of line 2",
        ),
        (
            "<materialx>\n<add name=a/>",
            "2:2: error[syntax]: an attribute is malformed",
        ),
        (
            "<materialx><a value='1' value='2'/>",
            "1:25: error[duplicate]: the attribute `value` is given twice",
        ),
        (
            "<materialx version='2.0'/>",
            "1:21: error[version]: MaterialX version `2.0` is unknown",
        ),
        (
            &document(&"<a>".repeat(200)),
            "error[limit]: elements nest deeper than the limit of 128",
        ),
    ];
    for (text, cause) in cases {
        let error = refusal(import_with(text, None, &[]));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn endless_warnings_are_cut_short() {
    let inputs = r#"<input name="x" type="float"/>"#.repeat(1500);
    let imported = import(
        &format!(r#"<add name="n" type="float">{inputs}</add>"#),
        "n",
    );
    let warnings = codes(&imported.unwrap().warnings);
    assert_eq!((warnings.len(), warnings[1000]), (1001, Code::Limit));
}
