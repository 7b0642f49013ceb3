//! Tries two rules of one's own, one right and one wrong, and lets an experiment tell which.
//! A rule that needs no code is simpler as text: see `docs/rules.md`.
//!
//! `cargo run --example custom_rule`

use matdag::dag::{Assume, Rule};
use matdag::experiment::{Configuration, Experiment, ReportFormat};
use matdag::{BuildOptions, Dag, Error, Op, Output, Properties};

const JOIN_EXPONENTIALS: Rule = Rule::new(
    "join-exponentials",
    "exp(x) * exp(y) => exp(x + y)",
    Assume::Rounding,
    |op, arguments| {
        let (Op::Multiply, &[a, b]) = (op, arguments) else {
            return None;
        };
        let ([x], [y]) = (a.operands(Op::Exp)?, b.operands(Op::Exp)?);
        Some((x + y).exp())
    },
);

/// Only true where `x` is not negative.
const DROP_ABS: Rule = Rule::new(
    "drop-abs",
    "abs(x) => x",
    Assume::Finite,
    |op, arguments| (op == Op::Abs).then(|| arguments[0]),
);

fn fog(options: &BuildOptions) -> Result<Dag, Error> {
    Dag::build_with(Properties::new("fog"), options, |b| {
        let position = b.input(Op::Position);
        let by_height = (position.swizzle("y").abs() * b.parameter("falloff", -2.0)).exp();
        let by_distance = (position.length() * b.parameter("density", -0.3)).exp();
        b.surface([(Output::SurfaceColor, by_height * by_distance)])
    })
}

fn main() -> Result<(), Error> {
    let mut configurations = vec![Configuration::new("fast", BuildOptions::default())];
    for rule in [JOIN_EXPONENTIALS, DROP_ABS] {
        let mut options = BuildOptions::default();
        options.rules.add(rule);
        configurations.push(Configuration::new(format!("with {}", rule.name()), options));
    }
    let mut experiment = Experiment::new(configurations);
    experiment.run("fog", fog)?;
    print!("{}", experiment.report(ReportFormat::Table));
    Ok(())
}
