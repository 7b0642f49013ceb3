//! Dumps as text, trees and DOT.

use matdag::inspect::{DumpFormat, Stage, dump};
use matdag::{BuildOptions, Dag, ImportOptions, Op, Properties, Source};

use super::round_trip::{assert_round_trip, reload};
use crate::common::{HOSTILE, files_under, fixture, hostile_asset, traced};

/// `s / (s - gain)`, where `s` is the sine of the time.
pub fn wave() -> Dag {
    let dag = Dag::build(Properties::new("wave"), |b| {
        let sine = b.apply(Op::Sin, &[b.input(Op::Time)]);
        sine / (sine - b.parameter("gain", 2.0))
    });
    dag.unwrap()
}

#[test]
fn text_has_one_line_a_node_and_the_table_of_temporaries() {
    let expected = r#"dag "wave" lambda
parameter "gain": float = 2.0
n0: float = time  ; varying
n1: float = sin(x: n0)  ; varying
n2: float = temporary t0(expr: n1)  ; varying
n3: float = parameter "gain"  ; uniform
n4: float = subtract(a: n2, b: n3)  ; varying
n5: float = divide(a: n2, b: n4)  ; varying
temporary t0 = n1
root n5
"#;
    assert_eq!(
        dump(&wave().with_temporaries(), Stage::Dag, DumpFormat::Text),
        expected
    );
}

#[test]
fn trees_are_split_at_shared_calls() {
    let expected = r#"t0 = sin : float
└─ x: time : float
divide : float
├─ a: t0
└─ b: subtract : float
   ├─ a: t0
   └─ b: "gain" : float
"#;
    assert_eq!(dump(&wave(), Stage::Dag, DumpFormat::Tree), expected);
    let expected = r#"%1 = Sin : float
└─ x: LoadTime : float
WriteResult.0 : float
└─ value: Divide : float
   ├─ a: %1
   └─ b: Subtract : float
      ├─ a: %1
      └─ b: "gain" : float
"#;
    assert_eq!(dump(&wave(), Stage::Ir, DumpFormat::Tree), expected);
}

#[test]
fn trees_of_doubling_graphs_and_long_chains_stay_linear() {
    for (op, uses, levels) in [(Op::Atan2, 2, 100), (Op::Sin, 1, 20_000)] {
        let dag = Dag::build(Properties::default(), |b| {
            (0..levels).fold(b.input(Op::Time), |x, _| b.apply(op, &[x, x][..uses]))
        });
        for &stage in Stage::ALL {
            let tree = dump(dag.as_ref().unwrap(), stage, DumpFormat::Tree);
            assert!(tree.len() < 100 * levels, "{} bytes for {op}", tree.len());
        }
    }
}

#[test]
fn dot_tells_kinds_apart_and_points_from_user_to_definition() {
    let dot = dump(&wave().with_temporaries(), Stage::Dag, DumpFormat::Dot);
    for line in [
        r##"n1 [shape=box, fillcolor="#fde3bf", label="sin\nn1: float"];"##,
        r##"n2 [shape=hexagon, fillcolor="#fde3bf", label="t0\nn2: float"];"##,
        r##"n3 [shape=ellipse, fillcolor="#cfe3fb", label="\"gain\"\nn3: float"];"##,
        r#"n2 -> n1 [label="expr (0)"];"#,
        r#"n4 -> n3 [label="b (1)"];"#,
    ] {
        assert!(dot.contains(line), "{line} is not in {dot}");
    }
}

#[test]
fn the_text_of_the_painted_metal_names_its_authored_nodes() {
    let source = Source::open(fixture("painted_metal.json")).unwrap();
    let dag = traced(&source, BuildOptions::default())
        .default_variant()
        .unwrap();
    let expected = r#"dag "painted_metal" surface opaque
parameter "albedo": texture2d srgb base_color = "paint.png"
parameter "linear": sampler repeat repeat linear
parameter "tint": float4 = [0.8, 0.1, 0.1, 1.0]
parameter "wear": float = 0.3
n0: texture2d = parameter "albedo"  ; uniform
n1: sampler = parameter "linear"  ; uniform
n2: float2 = texcoord0  ; varying, from "uv"
n3: float4 = sample_texture2d(texture: n0, sampler: n1, uv: n2)  ; varying, from "texel"
n4: float4 = parameter "tint"  ; uniform
n5: float4 = multiply(a: n3, b: n4)  ; varying, from "paint"
n6: float = constant 0.0  ; constant
n7: float = constant 0.3  ; constant, from "roughness"
n8: float3 = constant [0.0, 0.0, 1.0]  ; constant
n9: float = constant 1.0  ; constant
n10: float3 = constant [0.0, 0.0, 0.0]  ; constant
n11: surface = surface(base_color: n5, metallic: n6, roughness: n7, normal: n8, ambient_occlusion: n9, emissive: n10)  ; varying
root n11
"#;
    assert_eq!(dump(&dag, Stage::Dag, DumpFormat::Text), expected);
    let instructions = dump(&dag, Stage::Ir, DumpFormat::Text);
    let product = instructions.lines().find(|line| line.contains("Multiply"));
    assert!(
        product.unwrap().ends_with(r#"; from "paint""#),
        "{instructions}"
    );
}

#[test]
fn hostile_names_stay_text() {
    let dag = traced(&hostile_asset(), BuildOptions::default());
    let quoted = r#""</script><!--\"q\" \\N &lt; {木目}\n<b>""#;
    for &stage in Stage::ALL {
        for format in [DumpFormat::Text, DumpFormat::Tree] {
            let text = dump(&dag, stage, format);
            assert!(text.contains(quoted) && !text.contains("\n<b>"), "{text}");
        }
        let dot = dump(&dag, stage, DumpFormat::Dot);
        let label = r#"label="</script><!--\"q\" \\N &amp;lt; {木目}\\n<b>""#;
        assert!(dot.contains(label) && !dot.contains("\n<b>"), "{dot}");
        assert_eq!(reload(&dag, stage).parameters()[0].name, HOSTILE);
    }
}

/// What Graphviz makes of a graph, as SVG.
fn graphviz(dot: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, dot).unwrap();
    let run = std::process::Command::new("dot")
        .arg("-Tsvg")
        .arg(file.path())
        .output();
    let run = run.expect("this test needs Graphviz");
    assert!(
        run.status.success(),
        "{}",
        String::from_utf8_lossy(&run.stderr)
    );
    String::from_utf8(run.stdout).unwrap()
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_shows_a_hostile_name_as_it_is() {
    let dag = traced(&hostile_asset(), BuildOptions::default());
    let expected =
        r"&lt;/script&gt;&lt;!&#45;&#45;&quot;q&quot; \N &amp;lt; {木目}\n&lt;b&gt;</text>";
    for &stage in Stage::ALL {
        let svg = graphviz(&dump(&dag, stage, DumpFormat::Dot));
        assert!(svg.contains(expected), "{svg}");
    }
}

#[test]
#[ignore = "needs Graphviz and ../shared"]
fn every_example_is_laid_out_and_survives_the_round_trip() {
    let mut refused = Vec::new();
    let files = files_under(&crate::common::shared("corpus/materialx-examples"), "mtlx");
    assert!(files.len() >= 50);
    for file in files {
        let source = Source::open(&file).unwrap();
        let mut options = ImportOptions::default();
        for name in matdag::material_names(&source, &options).unwrap() {
            options.material = Some(name);
            let Ok(imported) = matdag::import(&source, &options) else {
                refused.push(file.clone());
                continue;
            };
            assert_round_trip(&imported.dag);
            let svg = graphviz(&dump(&imported.dag, Stage::Dag, DumpFormat::Dot));
            assert_eq!(
                svg.matches(r#"class="node""#).count(),
                imported.dag.nodes().len()
            );
            graphviz(&dump(&imported.dag, Stage::Ir, DumpFormat::Dot));
        }
    }
    assert!(refused.is_empty(), "{refused:?}");
}

#[cfg(feature = "cli")]
#[test]
fn the_command_picks_variants_and_cuts_out_outputs() {
    let dump = |flags: &str| {
        let arguments = ["dump", "fixtures/painted_metal.json"].into_iter();
        crate::common::matdag(arguments.chain(flags.split_whitespace()))
    };
    assert!(
        dump("--output roughness")
            .stdout
            .ends_with("n0: float = constant 0.3  ; constant\nroot n0\n")
    );
    assert!(
        dump("--output roughness --set worn=true")
            .stdout
            .contains("sample_texture2d")
    );
    assert!(
        dump("--output uv --stage ir")
            .stdout
            .ends_with("%0: float2 = LoadTexCoord0\nWriteResult.0 %0\n")
    );
    assert!(
        dump("--set worn=true --temporaries")
            .stdout
            .contains("temporary t0 = n3\n")
    );
    assert!(dump("--format json").stdout.contains("static_switch"));
    assert!(
        !dump("--format json --set worn=true")
            .stdout
            .contains("static_switch")
    );
    let unknown = dump("--output scufed");
    assert_eq!(unknown.code, Some(1));
    assert!(unknown.stderr.contains("`scuffed`"), "{}", unknown.stderr);
    assert_eq!(dump("--format svg").code, Some(2));
}
