//! Rules and prices that are loaded from text.

#[cfg(feature = "cli")]
mod commands;
mod faults;
mod matching;
mod prices;
mod promise;
mod random;
mod verifying;

use matdag::{BuildOptions, Dag, Math, Source, ir};

use crate::common::algebra;

/// Default options with provenance, and the rules of `text`.
fn with_rules(text: &str, math: Math) -> BuildOptions {
    let mut options = BuildOptions::default();
    (options.math, options.provenance) = (math, true);
    let source = Source::from_text("mine.rules", text);
    options.rules.load(&source).unwrap();
    options
}

/// The lambda of a formula, whose letters have the rates of `algebra` and three lanes.
fn lambda(formula: &str, options: &BuildOptions) -> Dag {
    algebra::lambda(formula, 3, None, options).expect(formula)
}

/// Whether the rule called `law` fires on a formula.
fn fires(law: &str, math: Math, formula: &str) -> bool {
    let options = with_rules(&format!("law: {law}"), math);
    lambda(formula, &options).rewrites().any(|x| x == "law")
}

#[track_caller]
fn assert_rewrites(options: &BuildOptions, formula: &str, want: &str) {
    let mut plain = options.clone();
    plain.disable("mine").unwrap();
    let [got, want] = [lambda(formula, options), lambda(want, &plain)];
    assert_eq!(
        ir::linearize(&got).to_string(),
        ir::linearize(&want).to_string(),
        "{formula}"
    );
}

const PYTHAGORAS: &str = "sin(x) * sin(x) + cos(x) * cos(x) => 1";
