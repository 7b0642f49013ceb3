//! Experiments: their figures, their blame, their reports and the commands.

use std::sync::Arc;

use matdag::dag::{Assume, Node, Rule};
use matdag::experiment::{Configuration, Experiment, ReportFormat};
use matdag::ir::Schedule;
use matdag::{BuildOptions, Builder, Dag, Expr, Op, Output, Properties};

fn run(
    name: &str,
    configurations: Vec<Configuration>,
    root: fn(&Builder) -> Expr<'_>,
) -> Experiment {
    let mut experiment = Experiment::new(configurations);
    experiment
        .run(name, |options| {
            Dag::build_with(Properties::default(), options, root)
        })
        .unwrap();
    experiment
}

/// Gives each standard configuration something to remove.
fn wasteful(b: &Builder) -> Expr<'_> {
    let time = b.input(Op::Time);
    (time.sin() * 1.0 + time.sin()) * (b.constant(1.0) + 2.0) * 5.0
}

#[test]
fn each_standard_configuration_adds_to_the_one_before() {
    let experiment = run("waste", Configuration::standard(), wasteful);
    let figures = experiment
        .measurements()
        .iter()
        .map(|x| (&*x.configuration, x.nodes, x.instructions));
    // `fast` leaves `sin(time) * 30`.
    let expected = [
        ("none", 11, 7),
        ("cse", 10, 6),
        ("folding", 9, 5),
        ("strict", 7, 4),
        ("fast", 4, 2),
    ];
    assert_eq!(figures.collect::<Vec<_>>(), expected);
    assert_eq!(
        experiment.measurements()[3].rules,
        [("multiply-one", 1)].into()
    );
    assert!(
        experiment.measurements()[..4]
            .iter()
            .all(|x| x.error == 0.0)
    );
    assert!((1e-9..1e-6).contains(&experiment.measurements()[4].error));
}

const SINE_IS_ANGLE: Rule = Rule::new(
    "small-angle",
    "sin(x) => x",
    Assume::Rounding,
    |op, arguments| (op == Op::Sin).then(|| arguments[0]),
);
const DOUBLE: Rule = Rule::new(
    "double",
    "x + x => x * 2",
    Assume::Nothing,
    |op, arguments| (op == Op::Add && arguments[0] == arguments[1]).then(|| arguments[0] * 2.0),
);

#[test]
fn a_wrong_rule_is_caught_and_named() {
    let mut options = BuildOptions::default();
    options.rules.add(DOUBLE);
    options.rules.add(SINE_IS_ANGLE);
    let experiment = run("ripple", vec![Configuration::new("mine", options)], |b| {
        let u = b.input(Op::TexCoord0).lane(0);
        let ripple = ((u + u) * 3.0).sin() * b.input(Op::Time).sin() * 1.0;
        b.surface([(
            Output::Emissive,
            ripple.abs() + b.input(Op::VertexColor).lane(0),
        )])
    });
    let blame = experiment
        .deviations()
        .next()
        .unwrap()
        .blame
        .as_ref()
        .unwrap();
    assert_eq!(blame.rules, ["small-angle"]);
    assert_eq!(blame.before, "sin : float\n└─ x: time : float\n");
    assert_eq!(blame.after, "time : float\n");
    assert!((blame.found.sin() - blame.expected).abs() < 1e-6);
    assert!(
        experiment
            .report(ReportFormat::Table)
            .contains("`small-angle` turns")
    );
}

#[test]
fn a_rule_that_is_right_only_for_the_default_is_caught_by_random_parameters() {
    let mut options = BuildOptions::default();
    options.rules.add(Rule::new(
        "no-gain",
        "x * a => x",
        Assume::Finite,
        |op, arguments| (op == Op::Multiply).then(|| arguments[0]),
    ));
    let experiment = run("gain", vec![Configuration::new("mine", options)], |b| {
        b.input(Op::Time) * b.parameter("gain", 1.0)
    });
    assert_eq!(
        experiment.measurements()[0].blame.as_ref().unwrap().rules,
        ["no-gain"]
    );
}

fn fast_and_aggressive() -> Vec<Configuration> {
    let parse = |name| Configuration::parse(name).unwrap();
    vec![parse("fast"), parse("aggressive")]
}

#[test]
fn the_places_where_guards_matter_are_probed() {
    let roots: [fn(&Builder) -> Expr<'_>; 4] = [
        |b| (b.input(Op::Frame) / b.parameter("columns", 41.0)).floor(),
        |b| (1.0 - b.input(Op::TexCoord0).lane(0) + 1e-8).log(),
        |b| (b.input(Op::Time) - b.parameter("start", 86400.0)) * 30.0 + 0.1,
        |b| ((b.input(Op::Time) - 0.5) / b.parameter("softness", 0.2) + 0.5).saturate(),
    ];
    for (at, root) in roots.into_iter().enumerate() {
        let experiment = run("guard", fast_and_aggressive(), root);
        let changed = experiment.deviations().map(|x| &*x.configuration);
        assert_eq!(changed.collect::<Vec<_>>(), ["aggressive"], "{at}");
    }
}

#[test]
fn a_built_in_rule_is_blamed_where_its_assumption_fails() {
    let experiment = run("rounded", fast_and_aggressive(), |b| {
        b.input(Op::Time) + 12_582_912.0 - 12_582_912.0
    });
    let deviations: Vec<_> = experiment.deviations().collect();
    assert_eq!(
        (deviations.len(), &*deviations[0].configuration),
        (1, "aggressive")
    );
    assert_eq!(
        deviations[0].blame.as_ref().unwrap().rules,
        ["add-and-back"]
    );
}

#[test]
fn leaving_one_out_shows_what_each_rule_is_worth() {
    let configurations = Configuration::parse("fast,-finish")
        .unwrap()
        .leave_one_out();
    let experiment = run("waste", configurations, wasteful);
    let [all, others @ ..] = experiment.measurements() else {
        panic!()
    };
    let missed = others
        .iter()
        .filter(|x| x.instructions > all.instructions)
        .map(|x| &*x.configuration);
    assert_eq!(
        missed.collect::<Vec<_>>(),
        ["fast,-finish,-multiply-one", "fast,-finish,-merge-scales"]
    );
}

#[test]
fn a_schedule_changes_the_peak_of_live_values() {
    #[derive(Debug)]
    struct InSignatureOrder;
    impl Schedule for InSignatureOrder {
        fn priority(&self, _: Node<'_>, _: &[u32]) -> u32 {
            0
        }
    }
    let mut configurations = vec![Configuration::parse("cse").unwrap(); 2];
    configurations[1].schedule = Some(Arc::new(InSignatureOrder));
    let experiment = run("nest", configurations, |b| {
        let time = b.input(Op::Time);
        (1..=8u8).fold(time, |inner, k| (time + f32::from(k)).sin() - inner)
    });
    let peaks: Vec<_> = experiment
        .measurements()
        .iter()
        .map(|x| x.peak_live_values)
        .collect();
    assert_eq!(peaks, [3, 9]);
}

#[test]
fn names_stay_text_in_csv_and_svg() {
    let experiment = run(
        "=a,\"b\" <c>",
        vec![Configuration::parse("x&y=none").unwrap()],
        wasteful,
    );
    assert!(
        experiment
            .report(ReportFormat::Csv)
            .contains("\n\"'=a,\"\"b\"\" <c>\",x&y,11,7,0,")
    );
    let svg = experiment.report(ReportFormat::Svg);
    assert!(svg.contains(">=a,&quot;b&quot; &lt;c&gt;<") && svg.contains(">x&amp;y<"));
}

#[cfg(feature = "cli")]
mod commands {
    use serde_json::Value;

    use crate::common::matdag;

    fn json(command: &str) -> Value {
        let run = matdag(command.split(' '));
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    #[test]
    fn rules_are_listed_with_their_laws() {
        assert!(
            matdag(["rules"])
                .stdout
                .contains("  multiply-one             nothing   x * 1 => x\n")
        );
        assert_eq!(json("rules --format json")[0]["laws"][1], "x / 1 => x");
    }

    #[test]
    fn a_folder_is_measured_under_each_configuration() {
        let folder = tempfile::tempdir().unwrap();
        let asset = |gain: &str| {
            format!(
                r#"{{"version": 1, "name": "m", "shading_model": "unlit", "outputs": {{"surface_color": {{"op": "multiply", "a": {{"op": "vertex_color"}}, "b": {gain}}}}}}}"#
            )
        };
        for (file, text) in [
            ("a.json", asset("1")),
            ("b.json", asset("2")),
            ("other.json", "[]".into()),
        ] {
            std::fs::write(folder.path().join(file), text).unwrap();
        }
        let path = folder.path().to_str().unwrap();
        let run = matdag([
            "experiment",
            path,
            "--format",
            "json",
            "--config",
            "none",
            "--config",
            "one=none,+multiply-one",
        ]);
        let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
        assert_eq!(report["measurements"].as_array().unwrap().len(), 4);
        let [none, one] = [0, 1].map(|at| &report["totals"][at]);
        assert_eq!(
            (&none["instructions"], &one["instructions"]),
            (&2.into(), &1.into())
        );
        assert_eq!(
            (&one["configuration"], &one["rules"]["multiply-one"]),
            (&"one".into(), &1.into())
        );

        std::fs::write(folder.path().join("broken.json"), "{").unwrap();
        let run = matdag(["experiment", path, "--format", "csv"]);
        assert_eq!((run.code, run.stdout.lines().count()), (Some(1), 11));
        assert!(run.stderr.contains("broken.json"));
    }

    #[test]
    fn a_misspelt_switch_is_bad_usage() {
        for command in [
            "compile fixtures/unlit.json --disable merge-scale",
            "experiment fixtures/unlit.json --config fast,-merge-scale",
        ] {
            let run = matdag(command.split(' '));
            assert_eq!(run.code, Some(2));
            assert!(run.stderr.contains("merge-scales"), "{}", run.stderr);
        }
    }

    #[test]
    fn a_dump_records_what_is_switched_off() {
        let dump = json(
            "dump fixtures/unlit.json --format json --disable cse,powers --enable power-zero,power-one",
        );
        assert_eq!(dump["options"]["cse"], false);
        assert_eq!(
            dump["options"]["disabled_rules"],
            serde_json::json!(["small-power", "power-of-power", "power-of-two"])
        );
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn draw_time_is_measured_on_a_gpu() {
        let report =
            json("experiment fixtures/painted_metal.json --config fast --device gpu --format json");
        assert!(report["totals"][0]["draw_us"].as_f64().unwrap() > 0.0);
    }
}
