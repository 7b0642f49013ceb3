//! Loops, externs, ports and scopes, from the builder to every back end.

mod assets;
mod cases;
mod faults;
mod loops;
mod shaders;

use matdag::backend::cpu::{Attributes, Evaluator, Point};
use matdag::{
    BuildOptions, Builder, Dag, Expr, Output, Parameter, ParameterKind, Properties, Scope, Value,
    ir,
};

type Recipe = for<'b> fn(&'b Builder) -> Expr<'b>;

fn build(recipe: Recipe) -> Dag {
    Dag::build(Properties::new("test"), recipe).unwrap()
}

fn build_both_ways(recipe: Recipe) -> [Dag; 2] {
    let plain = Dag::build_with(
        Properties::new("test"),
        &BuildOptions::unoptimized(),
        recipe,
    );
    [build(recipe), plain.unwrap()]
}

fn scoped<'b>(b: &'b Builder, scope: Scope, name: &str, default: impl Into<Value>) -> Expr<'b> {
    b.declare(Parameter::new(name, ParameterKind::Value(default.into())).with_scope(scope))
}

fn white(b: &Builder) -> Expr<'_> {
    b.surface([(Output::SurfaceColor, b.constant(1.0))])
}

/// Every lane of every result, point by point.
fn lanes(program: &ir::Program, points: &[Point], attributes: &Attributes) -> Vec<f32> {
    let values = Evaluator::new(program).evaluate_with(points, attributes);
    let results = (0..points.len()).flat_map(|point| values.at(point));
    results.flat_map(|value| value.components()).collect()
}
