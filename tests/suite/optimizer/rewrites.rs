//! What the rules and the finishing rebuild make of whole expressions, and what they leave alone.

use std::sync::Arc;

use matdag::dag::{Assume, CostModel, Rule};
use matdag::{BuildOptions, Dag, Math, Op, Properties, Rate, Type, ir};

use super::properties::options;
use crate::common::algebra;
use crate::common::on_a_small_stack;

fn listing(text: &str, options: &BuildOptions) -> String {
    ir::linearize(&algebra::lambda(text, 3, None, options).expect(text)).to_string()
}

/// `output` is built with no rule, so it is exactly what is expected.
#[track_caller]
fn check_with(options: &BuildOptions, input: &str, output: &str) {
    let [got, want] = [listing(input, options), listing(output, &without("rules"))];
    assert!(got == want, "{input} gives\n{got}\nand not\n{want}");
}

#[track_caller]
fn check(input: &str, output: &str) {
    check_with(&options(Math::Aggressive), input, output);
}

#[track_caller]
fn stays(input: &str) {
    check(input, input);
}

fn without(switch: &str) -> BuildOptions {
    let mut options = options(Math::Aggressive);
    options.disable(switch).unwrap();
    options
}

#[test]
fn constants_and_uniforms_are_gathered() {
    check("(x * 2) * 3", "x * 6");
    check("3 * (2 * x) / 4", "x * 1.5");
    check("(x * a) * i", "x * (a * i)");
    check("1 - (1 - x)", "x");
    check("(x * a).zx * i", "x.zx * (a.zx * i)");
    check("1 / (1 / x)", "x");
    check("(x * 2) * (y * 3)", "(x * y) * 6");
    check("(x + 1) + (y - 3)", "(x + y) + -2");
    check("((x * 2 + 1) * 3 + 4) / 2", "x * 3 + 3.5");
}

#[test]
fn fast_math_gathers_what_cannot_cancel() {
    let fast = |input, output| check_with(&BuildOptions::default(), input, output);
    fast("3 * (2 * x) / 4", "x * 1.5");
    fast("(x * a) * (y * b)", "(x * y) * (a * b)");
    fast("(x + 1) + 2", "x + 3");
    fast("((x * 2 + 1) * 3 + 4) / 2", "x * 3 + 3.5");
    fast("sin(x) * 2 + sin(x) * 3", "sin(x) * 5");
    fast("floor(x * 0 + y + 0)", "floor(y)");
    for text in [
        "(x + a) + b",
        "(x + 1e5) - 99999",
        "x * y + x * z",
        "floor((x * 3) * 5)",
    ] {
        fast(text, text);
    }
}

#[test]
fn constants_are_not_joined_out_of_range() {
    stays("(x * 1e30) * 1e30");
    stays("(x * (1 / 1e30)) * (1 / 1e30)");
    stays("1e30 / (x * (1 / 1e30))");
    stays("(x + 3e38) + 3e38");
    stays("(x * 1e30) * y * 1e30");
}

#[test]
fn a_shared_partial_result_is_not_taken_apart() {
    stays("sin(x * a) + (x * a) * (y * b)");
    stays("sin(x * y) * (x * y + x * z)");
    stays("sin(x * a + b) + (x * a + b) * c");
}

#[test]
fn factors_come_out_at_every_level() {
    check("x * y + z + x * a", "x * (y + a) + z");
    check("x * (y * a) + x * (y * b)", "x * (y * (a + b))");
    check("x + y + z - x", "y + z");
}

#[test]
fn lanes_that_nothing_reads_are_dropped() {
    check("(construct(x, s) * [2, 3, 4, 5]).w", "s * 5");
    check("(construct(x, sin(s)) + a.xyzx).xyz", "x + a");
}

#[test]
fn ranges_follow_arithmetic() {
    check("clamp(sin(x) * 0.5 + 0.5, 0, 1)", "sin(x) * 0.5 + 0.5");
    check(
        "saturate(lerp(0.3, 0.9, fract(x)))",
        "lerp(0.3, 0.9, fract(x))",
    );
    check("max(x * x, 0)", "x * x");
    stays("saturate(sin(x) * 0.6 + 0.5)");
    stays("acos(clamp(normalize(x), -1, 1))");
}

#[test]
fn only_an_orthonormal_frame_cancels() {
    stays("world_to_tangent(tangent_to_world(x, y, tangent), y, tangent)");
}

#[test]
fn strict_math_keeps_what_could_change_a_bit() {
    let mut strict = BuildOptions::default();
    strict.math = Math::Strict;
    for text in [
        "x + 0",
        "x * 0",
        "x - x",
        "(x * 2) * 3",
        "x / 3",
        "x * y + x * z",
    ] {
        check_with(&strict, text, text);
    }
    check_with(&strict, "-(-x) * 1 / 2", "x * 0.5");
}

#[test]
fn rules_are_switched_alone_and_by_group() {
    check_with(&without("merge-scales"), "(x * 2) * 3 * 1", "x * 6");
    let mut options = without("reassociation");
    options.disable("finish").unwrap();
    check_with(&options, "(x * 2) * 3 * 1", "(x * 2) * 3");
    options.enable("merge-scales").unwrap();
    check_with(&options, "(x * 2) * 3 + 1 + 2", "x * 6 + 1 + 2");
}

#[test]
fn the_cost_model_decides_whether_finishing_is_kept() {
    #[derive(Debug)]
    struct FreeProducts;
    impl CostModel for FreeProducts {
        fn cost(&self, op: Op, _: Type, _: Rate) -> u32 {
            u32::from(op != Op::Multiply)
        }
    }
    let mut options = options(Math::Aggressive);
    options.cost_model = Some(Arc::new(FreeProducts));
    check_with(&options, "x * y + x * z", "x * y + x * z");
}

#[test]
fn a_rule_that_never_settles_is_stopped() {
    let mut options = BuildOptions::default();
    options.rules.add(Rule::new(
        "again",
        "sin(x) => sin(x)",
        Assume::Nothing,
        |op, arguments| (op == Op::Sin).then(|| arguments[0].sin()),
    ));
    check_with(&options, "sin(x)", "sin(x)");
}

#[test]
fn long_chains_are_finished_on_a_small_stack() {
    const LINKS: usize = 20_000;
    let per_pixel_calls = || {
        let dag = Dag::build_with(Properties::default(), &options(Math::Aggressive), |b| {
            let (time, gain) = (b.input(Op::Time), b.parameter("gain", 1.0));
            let waves = std::iter::successors(Some(time.sin()), |wave| Some(wave.sin()));
            waves
                .take(LINKS)
                .fold(time, |sum, wave| sum + wave * gain + gain)
        });
        dag.unwrap()
            .nodes()
            .filter(|node| node.rate() == Rate::Varying)
            .count()
    };
    let calls = on_a_small_stack(per_pixel_calls);
    // `time + (1 + ... + 1 + the waves) * gain`: a sine and an add for each link, and three more.
    assert_eq!(calls, 2 * LINKS + 3);
}
