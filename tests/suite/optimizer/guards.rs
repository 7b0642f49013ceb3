//! The default keeps what artists guard by hand, at the very values where the guard matters.

use fastrand::Rng;
use matdag::backend::cpu::{Evaluator, Point};
use matdag::{
    BlendMode, BuildOptions, Builder, Dag, Expr, Filter, Math, Op, Output, Properties, Sampler,
    Source, Texture, ir,
};

use super::properties::{keeps_the_picture, options};
use crate::common::algebra;
use crate::common::random_graph::{BOUNDARIES, seeds};

/// Arithmetic that rules rewrite. `#` is the level below; `a` to `d` are numbers, and `e` is tiny.
const ARITHMETIC: [&str; 44] = [
    "# / a",
    "# / a * b",
    "# * a * b",
    "(# * a) / a",
    "(# / a) * a",
    "a / (# * b)",
    "1 - # + e",
    "# * 2 - 1 + e",
    "# - a + e",
    "# + a - b",
    "(# + a) - a",
    "(# - v) + v",
    "(# - a) * b + c",
    "(# - a) / b + 0.5",
    "(# - a) / (b - a)",
    "(# - a) / max(b - a, e)",
    "(# - a) * ((d - c) / (b - a)) + c",
    "(# - (a - b)) / ((a + b) - (a - b))",
    "(v - #) + v * e",
    "# * a - v * a",
    "(# + a) - (v + b)",
    "(# * a) * (v * b)",
    "1 - (1 - #)",
    "1 - (1 - clamp(#, a, 1)) / (1 - a)",
    "fract(#) * a + b",
    "sin(#) * 0.5 + 0.5",
    "lerp(a, b, #)",
    "lerp(a, a, #)",
    "lerp(#, v, a)",
    "lerp(v, v * a, b) - #",
    "# * a + 0",
    "0 - #",
    "-(# - a)",
    "v / # * 0 + a",
    "(# - a) / (# - a)",
    "pow(#, a)",
    "pow(pow(abs(#), a), b)",
    "sqrt(#) * sqrt(#)",
    "sqrt(# * #)",
    "exp(log(#))",
    "log(exp(#))",
    "srgb_to_linear(linear_to_srgb(#))",
    "flip_v(flip_v([v, #]) * a).y",
    "dot([#, v] * a, [b, c])",
];

/// What shows the smallest change of `#`, or hides a NaN.
const GUARDED: [&str; 26] = [
    "#",
    "saturate(#)",
    "max(#, 0)",
    "min(#, 1)",
    "clamp(#, a, b)",
    "sqrt(max(#, 0))",
    "max(sqrt(#), 0)",
    "pow(max(#, 0), 2.2)",
    "pow(saturate(#), a)",
    "log(#)",
    "log(max(#, e))",
    "acos(clamp(#, -1, 1))",
    "normalize([#, #]).x",
    "saturate(normalize([#, 0]).x * 0.4 + 0.5)",
    "saturate(v / #)",
    "atan2(#, -1)",
    "floor(#)",
    "ceil(#)",
    "fract(#)",
    "modulo(#, a)",
    "sign(#)",
    "step(a, #)",
    "smoothstep(a, b, #)",
    "select(# == a, 1, 2)",
    "select(!(# < a), 1, 2)",
    "fract(sin(#) * 43758.5)",
];

/// The lambda of a formula in `u`, `v`, `time` and the named numbers, each of which is a parameter
/// or a constant.
fn lambda(text: &str, numbers: &[(&str, f32, bool)], options: &BuildOptions) -> Dag {
    let dag = Dag::build_with(Properties::default(), options, |builder| {
        let make = |&(name, value, is_parameter): &(&str, f32, bool)| match is_parameter {
            true => builder.parameter(name, value),
            false => builder.constant(value),
        };
        let made: Vec<_> = numbers.iter().map(make).collect();
        let variable = |name: &str| match name {
            "u" => builder.input(Op::TexCoord0).lane(0),
            "v" => builder.input(Op::TexCoord0).lane(1),
            "time" => builder.input(Op::Time),
            _ => made[numbers.iter().position(|x| x.0 == name).expect(name)],
        };
        algebra::parse(builder, text, variable).pop().unwrap()
    });
    dag.unwrap()
}

fn point(u: f32, v: f32) -> Point {
    let mut point = Point::default();
    (point.uv, point.time) = ([u, v], u);
    point
}

/// The first change that this level makes to the idiom of a seed.
fn fault(seed: u64, math: Math) -> Option<String> {
    let rng = &mut Rng::with_seed(seed);
    let mut text = rng.choice(GUARDED).unwrap().to_owned();
    for _ in 0..rng.u8(1..3) {
        let forms = if rng.u8(..6) == 0 {
            &GUARDED[..]
        } else {
            &ARITHMETIC
        };
        text = text.replace('#', &format!("({})", rng.choice(forms).unwrap()));
    }
    let text = text.replace('#', "u");
    let pool = [0; 4].map(|_| rng.choice(BOUNDARIES).unwrap());
    let mut numbers = ["a", "b", "c", "d", "e"].map(|x| (x, pool[rng.usize(..4)], rng.bool()));
    numbers[4].1 = rng.choice([1e-4, 1e-6, 1e-8, 1e-12]).unwrap();
    let [a, b] = [numbers[0].1, numbers[1].1];
    let near = [
        0.0,
        0.5,
        1.0,
        -1.0,
        a,
        b,
        -a,
        a - b,
        a + b,
        a * b,
        a + 0.01,
        3.0 * a,
        7.0 * a,
    ];
    let points = near
        .iter()
        .flat_map(|&u| [u, 0.0, 0.3].map(|v| point(u, v)));
    let points: Vec<Point> = points.collect();
    let [want, got] = [BuildOptions::unoptimized(), options(math)].map(|options| {
        Evaluator::new(&ir::linearize(&lambda(&text, &numbers, &options))).evaluate(&points)
    });
    let mut samples = (0..points.len()).map(|at| (points[at].uv, want.get(at, 0), got.get(at, 0)));
    let (uv, want, got) = samples.find(|&(_, want, got)| !keeps_the_picture(want, got))?;
    Some(format!(
        "seed {seed}: {text} is {got}, not {want}, at {uv:?} with {numbers:?}"
    ))
}

#[test]
fn no_guarded_idiom_changes() {
    let faults: Vec<_> = seeds(3000).filter_map(|x| fault(x, Math::Fast)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn aggressive_math_changes_many() {
    let changed = (0..300).filter_map(|seed| fault(seed, Math::Aggressive));
    assert!(changed.count() > 10);
}

#[test]
fn guards_give_the_values_worked_out_by_hand() {
    let cases = [
        ("log(1 - u + a)", [1e-8, 0.0], 1.0, -18.420_68),
        ("log(v - u + v * a)", [1e-8, 0.0], 0.25, -19.806_98),
        (
            "normalize([u, u] * 2 - 1 + a).x",
            [1e-8, 0.0],
            0.5,
            0.5f32.sqrt(),
        ),
        ("floor(u / a)", [41.0, 0.0], 41.0, 1.0),
        ("ceil(u / a)", [7.0, 0.0], 21.0, 3.0),
        ("saturate((u - a) / b + 0.5)", [0.5, 0.0], 0.8, 1.0),
        ("(time - a) * b + 0.1", [86400.0, 30.0], 86400.0, 0.1),
        (
            "pow(max(1 - (1 - clamp(u, a, 1)) / b, 0), 2.2)",
            [0.25, 0.75],
            0.1,
            0.0,
        ),
        ("max(sqrt(u - a), 0)", [0.5, 0.0], 0.25, 0.0),
        (
            "atan2(-(u - a), -1)",
            [0.5, 0.0],
            0.5,
            -std::f32::consts::PI,
        ),
        (
            "saturate(u / max(a, b) * 10 + 0.5)",
            [0.0, 1.2e-38],
            0.0,
            0.5,
        ),
    ];
    for (text, [a, b], u, want) in cases {
        for is_parameter in [false, true] {
            let numbers = [
                ("a", a, is_parameter),
                ("b", b, is_parameter && b != 1.2e-38),
            ];
            let program = ir::linearize(&lambda(text, &numbers, &BuildOptions::default()));
            let got = Evaluator::new(&program).evaluate(&[point(u, u)]).get(0, 0);
            assert!(keeps_the_picture(want.into(), got), "{text} is {got}");
        }
    }
}

fn count(dag: &Dag, op: Op) -> usize {
    dag.nodes().filter(|node| node.op() == Some(op)).count()
}

#[test]
fn a_division_becomes_a_product_only_where_that_cannot_show() {
    let divisions = |text| count(&lambda(text, &[], &BuildOptions::default()), Op::Divide);
    for text in [
        "u / 3",
        "sqrt(u / 3) * v",
        "sin(fract(u) / 3) + v",
        "saturate(u / 3 + 1)",
    ] {
        assert_eq!(divisions(text), 0, "{text}");
    }
    for text in [
        "floor(u / 3)",
        "sin(u / 3)",
        "u / 3 - v",
        "u / 3 * fract(u / 3)",
    ] {
        assert_eq!(divisions(text), 1, "{text}");
    }
}

#[test]
fn a_guard_that_a_gpu_may_need_stays() {
    let guards = |text| count(&lambda(text, &[], &BuildOptions::default()), Op::Max);
    assert_eq!(
        guards("sqrt(max(1 - (1 - clamp(u, 0.25, 1)) / 0.75, 0))"),
        1
    );
    assert_eq!(guards("sqrt(max(sin(u) * 0.5 + 0.5, 0))"), 1);
    assert_eq!(guards("max(sin(u) * 0.5 + 0.5, 0)"), 0);
    assert_eq!(guards("sqrt(max(sin(u) * 0.4 + 0.5, 0))"), 0);
    assert_eq!(guards("sqrt(max(u * u, 0))"), 0);
}

#[test]
fn an_alpha_that_meets_a_cutoff_is_kept() {
    fn color(b: &Builder) -> Expr<'_> {
        let rgb = b.input(Op::Position) / 7.0;
        b.surface([(Output::SurfaceColor, rgb.extend(b.input(Op::Frame) / 82.0))])
    }
    let divisions = [BlendMode::Blend, BlendMode::Masked].map(|blend_mode| {
        let mut properties = Properties::default();
        properties.blend_mode = blend_mode;
        count(&Dag::build(properties, color).unwrap(), Op::Divide)
    });
    assert_eq!(divisions, [0, 1]);
}

#[test]
fn flips_cancel_only_before_a_filtered_look_up() {
    let flips = [Filter::Linear, Filter::Nearest].map(|filter| {
        let dag = Dag::build(Properties::default(), |b| {
            let mut sampler = Sampler::default();
            sampler.mag_filter = filter;
            let uv = b.apply(Op::FlipV, &[b.apply(Op::FlipV, &[b.input(Op::TexCoord0)])]);
            let image = b.texture("image", Texture::new(None));
            image.sample(b.sampler("sampler", sampler), uv)
        });
        count(&dag.unwrap(), Op::FlipV)
    });
    assert_eq!(flips, [0, 2]);
}

#[test]
fn an_asset_names_its_level() {
    let level = |key: &str, asked: Math| {
        let text = format!(r#"{{"version": 1, {key} "outputs": {{"metallic": 1}}}}"#);
        let mut options = matdag::ImportOptions::default();
        options.build.math = asked;
        let imported = matdag::import(&Source::from_text("a.json", text), &options);
        imported.ok().map(|imported| imported.dag.options().math)
    };
    let [fast, strict, aggressive] = [Math::Fast, Math::Strict, Math::Aggressive];
    assert_eq!(level("", aggressive), Some(aggressive));
    assert_eq!(level(r#""math": "aggressive","#, fast), Some(aggressive));
    assert_eq!(level(r#""math": "fast","#, aggressive), Some(fast));
    assert_eq!(level(r#""math": "aggressive","#, strict), Some(strict));
    assert_eq!(level(r#""math": "loose","#, fast), None);
}
