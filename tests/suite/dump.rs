//! Dumps: their formats, and JSON as input.

use matdag::inspect::{DumpFormat, Stage, dump};
use matdag::{
    BuildOptions, Code, CompileOptions, Dag, Error, ImportOptions, Math, Op, Properties, Source,
};

use crate::common::{HOSTILE, files_under, fixture, hostile_asset, traced};

fn load(text: &str, options: &ImportOptions) -> Result<Dag, Error> {
    Ok(matdag::import(&Source::from_text("dump.json", text), options)?.dag)
}

fn reload(dag: &Dag, stage: Stage) -> Dag {
    load(
        &dump(dag, stage, DumpFormat::Json),
        &ImportOptions::default(),
    )
    .unwrap()
}

/// The hash of each variant's shader.
fn hashes(dag: &Dag) -> Vec<String> {
    let compiled = matdag::compile(dag, &CompileOptions::default()).unwrap();
    let variants = compiled.variants().iter();
    variants
        .map(|variant| variant.shader().hash().to_string())
        .collect()
}

fn assert_round_trip(dag: &Dag) {
    let name = &dag.properties().name;
    for &stage in Stage::ALL {
        let loaded = reload(dag, stage);
        assert_eq!(hashes(&loaded), hashes(dag), "{name}, {stage}");
        assert_eq!(
            dump(&loaded, stage, DumpFormat::Json),
            dump(dag, stage, DumpFormat::Json)
        );
        let instance = |dag: &Dag| hashes(&dag.instantiate().unwrap());
        assert_eq!(instance(&loaded), instance(dag), "{name}, {stage}");
    }
}

/// `s / (s - gain)`, where `s` is the sine of the time.
fn wave() -> Dag {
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

#[test]
fn every_fixture_survives_the_round_trip_under_any_options() {
    let mut strict = BuildOptions::default();
    (strict.math, strict.use_temporaries) = (Math::Strict, true);
    let mut files = files_under(&fixture("inspect"), "json");
    files.extend(
        ["painted_metal", "layers", "functions", "masked", "unlit"]
            .map(|name| fixture(&format!("{name}.json"))),
    );
    for file in files {
        for build in [
            BuildOptions::default(),
            BuildOptions::unoptimized(),
            strict.clone(),
        ] {
            let mut options = ImportOptions::default();
            options.build = build;
            assert_round_trip(
                &matdag::import(&Source::open(&file).unwrap(), &options)
                    .unwrap()
                    .dag,
            );
        }
    }
}

#[test]
fn lambdas_and_odd_constants_survive_the_round_trip() {
    let dag = Dag::build_with(Properties::default(), &BuildOptions::unoptimized(), |b| {
        let odd = b.constant([f32::INFINITY, f32::NAN, -0.0, 1e-45]);
        b.apply(
            Op::Tuple,
            &[
                odd * b.input(Op::Time),
                b.constant(true),
                b.constant(i32::MIN),
            ],
        )
    });
    assert_round_trip(&dag.unwrap());
}

#[test]
fn a_loaded_dump_honours_a_switch() {
    let source = Source::open(fixture("painted_metal.json")).unwrap();
    let mut original = matdag::import(&source, &ImportOptions::default())
        .unwrap()
        .dag;
    let dumps = [Stage::Dag, Stage::Ir].map(|stage| reload(&original, stage));
    let unworn = hashes(&original);
    original.set_default("worn", true).unwrap();
    assert_ne!(hashes(&original)[0], unworn[0]);
    for mut loaded in dumps {
        loaded.set_default("worn", true).unwrap();
        assert_eq!(hashes(&loaded), hashes(&original));
    }
}

#[test]
fn the_frozen_dump_opens() {
    let source = Source::open(fixture("frozen/dag-1.json")).unwrap();
    let mut options = ImportOptions::default();
    let dag = matdag::import(&source, &options).unwrap().dag;
    assert_eq!((dag.parameters().len(), dag.temporaries().len()), (5, 1));

    // With the white fallback texel: lerp(0.3, 0.9, 0.3 * 1).
    options.output = Some("roughness".into());
    let mut roughness = matdag::import(&source, &options).unwrap().dag;
    roughness.set_default("worn", true).unwrap();
    let evaluator = matdag::backend::cpu::Evaluator::new(&matdag::ir::linearize(&roughness));
    let value = evaluator.evaluate(&[Default::default()]).get(0, 0);
    assert!(
        (value.components().next().unwrap() - 0.48).abs() < 1e-6,
        "{value}"
    );
}

#[test]
fn a_damaged_dump_is_refused_with_its_cause() {
    let json = dump(&wave().with_temporaries(), Stage::Dag, DumpFormat::Json);
    for (from, to, code, cause) in [
        (
            r#""version": 1"#,
            r#""version": 2"#,
            Code::Version,
            "version 2",
        ),
        (
            "matdag-dag",
            "matdag-dog",
            Code::UnknownFormat,
            "did you mean `matdag-dag`",
        ),
        (
            r#""sin""#,
            r#""sine""#,
            Code::Corrupt,
            "node 1: `sine` is no op",
        ),
        (
            r#""node":0"#,
            r#""node":4"#,
            Code::Corrupt,
            "argument 4 is no earlier node",
        ),
        (
            r#""name":"x""#,
            r#""name":"y""#,
            Code::Corrupt,
            "is not argument 0 of `sin`",
        ),
        (
            r#""type":"float""#,
            r#""type":"bool""#,
            Code::Corrupt,
            "not a varying bool",
        ),
        (
            r#""uniform","index":0"#,
            r#""uniform","index":1"#,
            Code::Corrupt,
            "no parameter 1",
        ),
        (
            r#""varying","index":0"#,
            r#""varying","index":1"#,
            Code::Corrupt,
            "`temporaries`",
        ),
        (
            r#""kind":"call""#,
            r#""kind":"constant""#,
            Code::Corrupt,
            "do not fit",
        ),
        (
            r#""root": 5"#,
            r#""root": 6"#,
            Code::Corrupt,
            "`root` is no node",
        ),
        (
            r#""root": 5"#,
            r#""root": "#,
            Code::Syntax,
            "expected value",
        ),
    ] {
        let error = load(&json.replacen(from, to, 1), &ImportOptions::default()).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), code, "{error}");
        assert!(
            error.to_string().starts_with("dump.json") && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn what_a_dump_ignores_gets_a_warning() {
    let json = dump(&wave(), Stage::Dag, DumpFormat::Json).replace(r#""root": 4"#, r#""root": 3"#);
    let mut options = ImportOptions::default();
    options.build.math = Math::Strict;
    let imported = matdag::import(&Source::from_text("dump.json", json), &options).unwrap();
    let messages: Vec<_> = imported
        .warnings
        .iter()
        .map(|warning| warning.message())
        .collect();
    let expected = [
        "node 4 is left out, since nothing uses it",
        "a dump is already built, and keeps the options that it records",
    ];
    assert_eq!(messages, expected);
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
    refused.retain(|file| !file.to_string_lossy().contains("hair"));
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

#[cfg(feature = "cli")]
#[test]
fn a_dump_that_is_saved_elsewhere_finds_its_images() {
    let folder = tempfile::tempdir().unwrap();
    let [dump, points] =
        ["dump.json", "points.json"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&points, r#"[{ "uv": [0.25, 0.25] }]"#).unwrap();
    let source = "fixtures/textured.json";
    let eval = |file| crate::common::matdag(["eval", file, "--points", &points]);
    for stage in ["dag", "ir"] {
        crate::common::matdag([
            "dump", source, "--stage", stage, "--format", "json", "-o", &dump,
        ]);
        let run = eval(&dump);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
        assert_eq!(run.stdout, eval(source).stdout);
    }
}
