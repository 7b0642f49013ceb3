//! JSON dumps as input.

use matdag::inspect::{DumpFormat, Stage, dump};
use matdag::{
    BuildOptions, Code, CompileOptions, Dag, Error, ImportOptions, Math, Op, Properties, Source,
};

use super::dump::wave;
use crate::common::{files_under, fixture};

fn load(text: &str, options: &ImportOptions) -> Result<Dag, Error> {
    Ok(matdag::import(&Source::from_text("dump.json", text), options)?.dag)
}

pub fn reload(dag: &Dag, stage: Stage) -> Dag {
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

pub fn assert_round_trip(dag: &Dag) {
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
