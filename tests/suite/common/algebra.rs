//! Graphs that are written as formulas, like the laws of rules.

use matdag::{BuildOptions, Builder, Dag, Expr, Formula, Op, Properties, Step, Value};

/// Makes a formula, and gives all its subexpressions, the whole last.
pub fn parse<'b>(
    builder: &'b Builder,
    text: &str,
    mut variable: impl FnMut(&str) -> Expr<'b>,
) -> Vec<Expr<'b>> {
    let mut made = Vec::new();
    let make = |step: Step<'_>, arguments: &[Expr<'b>]| {
        // The products inside a `lerp` are rounded like any other subexpression.
        if let (Step::Op(Op::Lerp), &[a, b, t]) = (step, arguments)
            && arguments.iter().all(|x| x.value().is_some())
        {
            made.extend([a * t, b * t]);
        }
        let value = match step {
            Step::Literal(value) => builder.constant(value),
            Step::Name(name) => variable(name),
            Step::Op(op) => builder.apply(op, arguments),
            other => panic!("{other:?} has no meaning here"),
        };
        made.push(value);
        value
    };
    let whole = Formula::parse(text).and_then(|formula| formula.fold(make));
    whole.unwrap_or_else(|error| panic!("in `{text}`: {error}"));
    made
}

pub const VARIABLES: &str = "x y z a b c d A B s t u i j p q";

/// The lanes of a variable, where `x`, `a` and their like have `width`.
pub fn width_of(variable: &str, width: usize) -> usize {
    match variable {
        "s" | "t" | "u" | "i" | "j" | "p" | "q" => 1,
        "position" | "normal" => 3,
        "tangent" => 4,
        _ => width,
    }
}

/// A variable with known bounds.
pub type Bounded<'a> = Option<(&'a str, f32, f32)>;

/// The lambda of a formula, with variables of the rates that their letters stand for. `None` if it
/// does not typecheck at this width.
pub fn lambda(
    text: &str,
    width: usize,
    bounded: Bounded<'_>,
    options: &BuildOptions,
) -> Option<Dag> {
    let dag = Dag::build_with(Properties::default(), options, |builder| {
        let declare = |name| {
            let lanes =
                |lanes: [f32; 4]| Value::from_floats(&lanes[..width_of(name, width)]).unwrap();
            let uniform = || builder.parameter(name, lanes([0.0; 4]));
            let varying = || builder.apply(Op::Ddx, &[uniform()]);
            match (name, bounded) {
                ("A", _) => builder.constant(lanes([3.0, 5.0, 7.0, 9.0])),
                ("B", _) => builder.constant(lanes([6.0, 1.5, 11.0, 13.0])),
                ("a" | "b" | "c" | "d" | "i" | "j", _) => uniform(),
                ("p" | "q", _) => builder.parameter(name, false),
                (_, Some((own, low, high))) if own == name => {
                    varying().fract() * (high - low) + low
                }
                _ => varying(),
            }
        };
        let variables: Vec<_> = VARIABLES
            .split(' ')
            .map(|name| (name, declare(name)))
            .collect();
        let variable = |name: &str| match variables.iter().find(|(own, _)| *own == name) {
            Some(&(_, variable)) => variable,
            None => builder.input(Op::from_name(name).expect(name)),
        };
        parse(builder, text, variable).pop().unwrap()
    });
    dag.ok()
}

/// Whether two values have the same bits, any NaN counting as NaN.
pub fn same_bits(a: Value, b: Value) -> bool {
    let same = |(a, b): (f32, f32)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    a.ty() == b.ty() && a.components().zip(b.components()).all(same)
}
