//! Fast math keeps its promise under any true law.

use fastrand::Rng;
use matdag::dag::NodeKind;
use matdag::{BuildOptions, Dag, Math, Properties, Value};

use super::{PYTHAGORAS, fires, with_rules};
use crate::common::algebra;

#[test]
fn a_law_that_rounds_waits_for_users_that_allow_it() {
    let one = "(sin(s) * sin(s) + cos(s) * cos(s))";
    for (user, is_allowed) in [
        ("#", true),
        ("# * x", true),
        ("sqrt(#)", true),
        ("floor(#)", false),
        ("(# - 1) * 1e6", false),
    ] {
        let formula = user.replace('#', one);
        assert_eq!(
            fires(PYTHAGORAS, Math::Fast, &formula),
            is_allowed,
            "{user}"
        );
        assert!(fires(PYTHAGORAS, Math::Aggressive, &formula));
        assert!(!fires(PYTHAGORAS, Math::Strict, &formula));
    }
}

#[test]
fn terms_that_may_cancel_need_bounds() {
    let law = "(x + y) * (x - y) => x * x - y * y";
    assert!(!fires(law, Math::Fast, "(s + t) * (s - t)"));
    assert!(fires(
        law,
        Math::Fast,
        "(sin(s) + sin(t)) * (sin(s) - sin(t))"
    ));
    assert!(fires(
        "exp(x) * exp(y) => exp(x + y)",
        Math::Fast,
        "exp(s) * exp(t)"
    ));
}

#[test]
fn a_nan_that_is_hidden_stays_hidden() {
    let law = "min(x, y) + max(x, y) => x + y assumes finite";
    assert!(fires(law, Math::Fast, "min(s, t) + max(s, t)"));
    assert!(!fires(law, Math::Fast, "min(sqrt(s), t) + max(sqrt(s), t)"));
    let one = "sin(sqrt(s)) * sin(sqrt(s)) + cos(sqrt(s)) * cos(sqrt(s))";
    assert!(fires(PYTHAGORAS, Math::Fast, one));
    assert!(!fires(PYTHAGORAS, Math::Fast, &format!("max({one}, 0.5)")));
}

#[test]
fn the_sign_of_a_zero_is_kept_where_it_shows() {
    let law = "sin(x) * 2 - sin(x) => sin(x) assumes finite";
    assert!(fires(law, Math::Fast, "sin(s) * 2 - sin(s)"));
    assert!(!fires(law, Math::Fast, "atan2(sin(s) * 2 - sin(s), -1)"));
}

/// True laws, most of which lose precision somewhere.
const LAWS: [&str; 10] = [
    PYTHAGORAS,
    "(x + y) * (x - y) => x * x - y * y",
    "sin(x) * cos(x) => sin(2 * x) * 0.5",
    "sin(x + y) => sin(x) * cos(y) + cos(x) * sin(y)",
    "exp(x) * exp(y) => exp(x + y)",
    "lerp(x, y, 0.3) => x + (y - x) * 0.3",
    "min(x, y) + max(x, y) => x + y",
    "floor(x) + fract(x) => x",
    "floor(x / 3) => floor(x * (1 / 3))",
    "1 - cos(x) => 2 * sin(x / 2) * sin(x / 2)",
];

/// The formula's value at these parameters, and whether the law fired.
fn value(formula: &str, parameters: [f32; 2], options: &BuildOptions) -> (f32, bool) {
    let dag = Dag::build_with(Properties::default(), options, |b| {
        let [a, c] = [("a", 0), ("c", 1)].map(|(name, at)| b.parameter(name, parameters[at]));
        *algebra::parse(b, formula, |name| if name == "a" { a } else { c })
            .last()
            .unwrap()
    });
    let dag = dag.unwrap();
    let mut plain = BuildOptions::unoptimized();
    plain.fold = true;
    match dag
        .rebuild(&plain)
        .unwrap()
        .instantiate()
        .unwrap()
        .root()
        .kind()
    {
        NodeKind::Constant(Value::Float(x)) => (x, dag.rewrites().any(|x| x == "law")),
        other => panic!("{formula} is {other:?}"),
    }
}

#[test]
fn true_laws_change_no_result_in_fast_math_though_they_do_in_aggressive() {
    const OPERANDS: [&str; 5] = ["#", "sin(#)", "saturate(#) + 1", "sqrt(#)", "sin(#) * 3000"];
    const USERS: [&str; 8] = [
        "#",
        "# * c",
        "floor(#)",
        "# * 1e5",
        "max(#, 0.5)",
        "1 / #",
        "sqrt(#)",
        "# - a",
    ];
    const NUMBERS: [f32; 9] = [0.0, 1.0, -1.0, 3.0, 21.0, 1e-4, 0.3, 12345.678, 12345.7];
    let rng = &mut Rng::with_seed(3);
    let (mut fired, mut spoiled) = (0, 0);
    for law in LAWS.into_iter().cycle().take(1500) {
        let [x, y] = ["a", "c"]
            .map(|name| format!("({})", rng.choice(OPERANDS).unwrap().replace('#', name)));
        let left = law
            .split(" => ")
            .next()
            .unwrap()
            .replace("exp", "E")
            .replace("max", "M");
        let left = left
            .replace('x', &x)
            .replace('y', &y)
            .replace('E', "exp")
            .replace('M', "max");
        let formula = rng
            .choice(USERS)
            .unwrap()
            .replace('#', &format!("({left})"));
        let parameters = [(); 2].map(|()| rng.choice(NUMBERS).unwrap());
        let (want, _) = value(&formula, parameters, &BuildOptions::unoptimized());
        let [(fast, has_fired), (aggressive, _)] = [Math::Fast, Math::Aggressive].map(|math| {
            value(
                &formula,
                parameters,
                &with_rules(&format!("law: {law}"), math),
            )
        });
        let is_kept =
            |got: f32| !want.is_finite() || (got - want).abs() <= 1e-3 * want.abs().max(1.0);
        assert!(
            is_kept(fast),
            "{law} makes {fast} of {want} in {formula} at {parameters:?}"
        );
        fired += usize::from(has_fired);
        spoiled += usize::from(!is_kept(aggressive));
    }
    assert!(
        fired > 200 && spoiled > 20,
        "{fired} fired, {spoiled} spoiled"
    );
}
