//! Provenance and `explain`.

use matdag::inspect::explain;
use matdag::{BuildOptions, Code, CompileOptions, Dag, Op, Properties, Source};

use crate::common::{HOSTILE, fixture, hostile_asset, traced};

fn open(name: &str) -> Dag {
    traced(
        &Source::open(fixture(name)).unwrap(),
        BuildOptions::default(),
    )
}

/// A material with the float parameters `p` and `q`, and the nodes `u`, `v` and `nodes`.
pub fn asset(nodes: &str, outputs: &str) -> Dag {
    let text = format!(
        r#"{{ "version": 1, "name": "test", "shading_model": "standard",
        "parameters": {{ "p": {{ "type": "float", "default": 2 }}, "q": {{ "type": "float", "default": 3 }} }},
        "nodes": {{ {nodes}, "u": {{ "op": "time" }}, "v": {{ "op": "frame" }} }}, "outputs": {{ {outputs} }} }}"#
    );
    traced(
        &Source::from_text("test.json", text),
        BuildOptions::default(),
    )
}

fn story(dag: &Dag, node: &str) -> String {
    explain(dag, Some(node), &CompileOptions::default()).unwrap()
}

fn origins(dag: &Dag, op: Op) -> Vec<&str> {
    let node = dag.nodes().find(|node| node.op() == Some(op)).unwrap();
    let mut names: Vec<_> = dag.origins(node.id()).collect();
    names.sort_unstable();
    names
}

#[test]
fn each_fate_is_told() {
    let dag = open("inspect/tiles.json");
    for (node, fate) in [
        ("joint", "folded to 0.25"),
        ("grid_again", "merged with `grid`"),
        (
            "plain",
            "rewritten by rule multiply-one, then merged with `shade`",
        ),
        ("grout", "hoisted: the CPU computes 2 of its 2 calls"),
        ("sketch", "dead: no output needs it"),
        ("cracks", "dead after specialise: select(false, "),
        ("tile", " = smoothstep(0.1, 0.25, "),
        ("damp", "changes base_color\nread by\n"),
        ("count", "changes base_color, roughness\n"),
        ("crazed", "folded into this variant"),
    ] {
        let story = story(&dag, node);
        assert!(story.contains(fate), "{story}");
    }
}

#[test]
fn the_lines_of_wgsl_are_those_of_the_compiled_shader() {
    let mut dag = open("inspect/tiles.json");
    dag.set_default("crazed", true).unwrap();
    let story = story(&dag, "cracks");
    let (number, line) = story.lines().last().unwrap().split_once(" | ").unwrap();
    let compiled = matdag::compile(&dag, &CompileOptions::default()).unwrap();
    let actual = compiled
        .wgsl()
        .lines()
        .nth(number.trim().parse::<usize>().unwrap() - 1);
    assert!(line.contains("perlin2d("), "{story}");
    assert_eq!(actual.unwrap().trim(), line);
}

#[test]
fn a_literal_has_the_line_of_its_reader_and_not_of_an_equal_one() {
    // The `low` of `tile` is 0.1 too, and comes first.
    let story = story(&open("inspect/tiles.json"), "gloss");
    let (_, wgsl) = story.split_once("WGSL\n").unwrap();
    assert!(wgsl.contains("mix(0.9, 0.1, "), "{story}");
    assert_eq!(wgsl.lines().count(), 1, "{story}");
}

#[test]
fn a_rule_hands_on_what_it_absorbs_but_not_what_it_drops() {
    let dag = asset(
        r#""twice": { "op": "multiply", "a": "u", "b": 2.5 }, "more": { "op": "multiply", "a": "twice", "b": 3 },
        "wave": { "op": "sin", "x": "u" }, "pick": { "op": "select", "condition": true, "true": "more", "false": "wave" }"#,
        r#""ior": "pick""#,
    );
    assert_eq!(origins(&dag, Op::Multiply), ["more", "pick", "twice"]);
    assert!(story(&dag, "twice").contains("absorbed into n"));
    assert!(story(&dag, "p").contains("dead: no output"));
    let wave = story(&dag, "wave");
    assert!(
        wave.contains("dead after rule") && wave.contains("in `pick`"),
        "{wave}"
    );
}

#[test]
fn origins_survive_every_rebuild() {
    let dag = asset(
        r#""a": { "op": "sin", "x": "u" }, "b": { "op": "sin", "x": "u" },
        "scale": { "op": "add", "a": "p", "b": "q" }, "c": { "op": "atan2", "y": "b", "x": "scale" }"#,
        r#""ior": "c""#,
    );
    let instance = dag.instantiate().unwrap();
    assert!(story(&instance, "scale").contains("folded to 5.0"));
    let lambda = dag
        .lambda(dag.output(matdag::Output::Ior).unwrap())
        .unwrap();
    let rebuilt = dag.rebuild(dag.options()).unwrap();
    for dag in [instance, lambda, rebuilt, dag.with_temporaries()] {
        assert_eq!(origins(&dag, Op::Sin), ["a", "b"]);
        assert_eq!(origins(&dag, Op::Atan2), ["c"]);
    }
}

#[test]
fn inlined_nodes_are_named_by_their_paths() {
    let dag = open("functions.json");
    let names: Vec<_> = dag
        .nodes()
        .flat_map(|node| dag.origins(node.id()))
        .collect();
    for call in ["bands/", "threads/"] {
        assert!(names.iter().any(|name| name.starts_with(call)), "{names:?}");
    }
    assert!(story(&dag, "threads").matches(" | ").count() > 1);
}

#[test]
fn each_call_of_an_imported_material_has_an_origin() {
    for name in [
        "three_ways/tiles.gltf",
        "three_ways/tiles.mtlx",
        "materialx/stained_wood.mtlx",
    ] {
        let dag = open(name);
        for call in dag.nodes().filter(|node| node.op().is_some()) {
            assert!(dag.origins(call.id()).next().is_some(), "{name}: {call:?}");
        }
    }
}

#[test]
fn nothing_is_recorded_unasked() {
    let dag = Dag::build(Properties::default(), |b| b.input(Op::Time) * 1.0).unwrap();
    assert_eq!(dag.origins(dag.root().id()).count(), 0);
    let error = explain(&dag, None, &CompileOptions::default()).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), Code::Unsupported);
}

#[test]
fn costs_are_ranked_and_split_by_output() {
    // A sine costs 5, an arctangent 24 and a square root 4. The sum is hoisted.
    let dag = asset(
        r#""wave": { "op": "sin", "x": "u" }, "sum": { "op": "add", "a": "p", "b": "q" },
        "angle": { "op": "atan2", "y": "wave", "x": "sum" }, "root": { "op": "sqrt", "x": "wave" }"#,
        r#""ior": "angle", "dispersion": "root""#,
    );
    let expected = "`test` per pixel: cost 33, instructions 3, texture samples 0

    cost  share  authored node
      24    73%  angle (line 4)
       5    15%  wave (line 3)
       4    12%  root (line 4)

    cost  alone  output
      29     24  ior
       9      4  dispersion
";
    assert_eq!(
        explain(&dag, None, &CompileOptions::default()).unwrap(),
        expected
    );
}

#[test]
fn a_wrong_name_gets_a_suggestion_and_a_hostile_one_stays_on_its_line() {
    let error = explain(
        &open("inspect/tiles.json"),
        Some("tiel"),
        &CompileOptions::default(),
    );
    assert_eq!(
        error.unwrap_err().diagnostics()[0].suggestion(),
        Some("tile")
    );
    let story = story(
        &traced(&hostile_asset(), BuildOptions::default()),
        &format!("{HOSTILE}!"),
    );
    assert!(
        story
            .lines()
            .next()
            .unwrap()
            .contains("<b>!` at hostile.json"),
        "{story}"
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_commands_print_their_findings() {
    use crate::common::matdag;
    let run = matdag(["explain", "fixtures/painted_metal.json", "scuffed"]);
    assert!(
        run.stdout.contains("dead after"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    let run = matdag([
        "explain",
        "fixtures/painted_metal.json",
        "scuffed",
        "--set",
        "worn=true",
    ]);
    assert!(
        run.stdout.contains("WGSL\n"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    let run = matdag(["diff", "fixtures/unlit.json", "fixtures/painted_metal.json"]);
    assert_eq!(run.code, Some(0));
    assert!(
        run.stdout
            .starts_with("shading_model: unlit in A, standard in B\n"),
        "{}",
        run.stdout
    );
}
