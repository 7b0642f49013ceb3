//! Generated from the `.rules` files of the folder above. Edit those, and run `cargo test --lib tables`.

use super::Term::{self, Literal, Variable};
use super::{Assume, Condition::*, Law};
use crate::dag::rules::{Method, Rule};
use crate::op::Op;
use crate::value::{Type, Value};

#[rustfmt::skip]
pub const ARITHMETIC: &[Rule] = &[
    Rule { name: "multiply-one", group: "arithmetic", laws: "x * 1 => x\nx / 1 => x\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(1.0)), Term::call(Op::Multiply, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(1.0)), Term::call(Op::Divide, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "subtract-zero", group: "arithmetic", laws: "x - 0 => x\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(0.0)), Term::call(Op::Subtract, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "double-negation", group: "arithmetic", laws: "-(-x) => x\n-x * -y => x * y\n-x / -y => x / y\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::Negate, &[0]), Term::call(Op::Negate, &[1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Negate, &[0]), Variable, Term::call(Op::Negate, &[2]), Term::call(Op::Multiply, &[1, 3]), Term::call(Op::Multiply, &[0, 2])], left: 4, right: 5, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Negate, &[0]), Variable, Term::call(Op::Negate, &[2]), Term::call(Op::Divide, &[1, 3]), Term::call(Op::Divide, &[0, 2])], left: 4, right: 5, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "absorb-negation", group: "arithmetic", laws: "x + -y => x - y\nx - -y => x + y\n-x * a => x * -a if a is slower than x\n-(x * a) => x * -a if a is slower than x\nabs(-x) => abs(x)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Variable, Term::call(Op::Negate, &[1]), Term::call(Op::Add, &[0, 2]), Term::call(Op::Subtract, &[0, 1])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Term::call(Op::Negate, &[1]), Term::call(Op::Subtract, &[0, 2]), Term::call(Op::Add, &[0, 1])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Negate, &[0]), Variable, Term::call(Op::Multiply, &[1, 2]), Term::call(Op::Negate, &[2]), Term::call(Op::Multiply, &[0, 4])], left: 3, right: 5, conditions: &[(2, SlowerThan(0))], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Term::call(Op::Multiply, &[0, 1]), Term::call(Op::Negate, &[2]), Term::call(Op::Negate, &[1]), Term::call(Op::Multiply, &[0, 4])], left: 3, right: 5, conditions: &[(1, SlowerThan(0))], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Negate, &[0]), Term::call(Op::Abs, &[1]), Term::call(Op::Abs, &[0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "multiply-minus-one", group: "arithmetic", laws: "x * -1 => -x\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(-1.0)), Term::call(Op::Multiply, &[0, 1]), Term::call(Op::Negate, &[0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "modulo-one", group: "arithmetic", laws: "modulo(x, 1) => fract(x)\nx - floor(x) => fract(x)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(1.0)), Term::call(Op::Modulo, &[0, 1]), Term::call(Op::Fract, &[0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Floor, &[0]), Term::call(Op::Subtract, &[0, 1]), Term::call(Op::Fract, &[0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
    ]) },
];

#[rustfmt::skip]
pub const CHOICE: &[Rule] = &[
    Rule { name: "select-constant", group: "choice", laws: "select(true, x, y) => x\nselect(false, x, y) => y\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Literal(Value::Bool(true)), Variable, Variable, Term::call(Op::Select, &[0, 1, 2])], left: 3, right: 1, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Literal(Value::Bool(false)), Variable, Variable, Term::call(Op::Select, &[0, 1, 2])], left: 3, right: 2, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "select-equal", group: "choice", laws: "select(p, x, x) => x\nif_less(y, z, x, x) => x\nif_less(z, z, x, y) => y\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Variable, Term::call(Op::Select, &[0, 1, 1])], left: 2, right: 1, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Variable, Term::call(Op::IfLess, &[0, 1, 2, 2])], left: 3, right: 2, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Variable, Term::call(Op::IfLess, &[0, 0, 1, 2])], left: 3, right: 2, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "select-opposite", group: "choice", laws: "select(!p, x, y) => select(p, y, x)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::Not, &[0]), Variable, Variable, Term::call(Op::Select, &[1, 2, 3]), Term::call(Op::Select, &[0, 3, 2])], left: 4, right: 5, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "select-nested", group: "choice", laws: "select(p, select(p, x, y), z) => select(p, x, z)\nselect(p, x, select(p, y, z)) => select(p, x, z)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Variable, Variable, Term::call(Op::Select, &[0, 1, 2]), Variable, Term::call(Op::Select, &[0, 3, 4]), Term::call(Op::Select, &[0, 1, 4])], left: 5, right: 6, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Variable, Variable, Term::call(Op::Select, &[0, 2, 3]), Term::call(Op::Select, &[0, 1, 4]), Term::call(Op::Select, &[0, 1, 3])], left: 5, right: 6, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "select-truth", group: "choice", laws: "select(p, q, false) => p & q\nselect(p, true, q) => p | q\nselect(p, false, true) => !p\nselect(p, 1, 0) => to_float(p)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Variable, Literal(Value::Bool(false)), Term::call(Op::Select, &[0, 1, 2]), Term::call(Op::And, &[0, 1])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(true)), Variable, Term::call(Op::Select, &[0, 1, 2]), Term::call(Op::Or, &[0, 2])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(false)), Literal(Value::Bool(true)), Term::call(Op::Select, &[0, 1, 2]), Term::call(Op::Not, &[0])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(1.0)), Literal(Value::Float(0.0)), Term::call(Op::Select, &[0, 1, 2]), Term::call(Op::ToFloat, &[0])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "hoist-comparison", group: "choice", laws: "if_less(i, j, x, y) => select(i < j, x, y) if i is uniform float, j is uniform float\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Variable, Variable, Variable, Term::call(Op::IfLess, &[0, 1, 2, 3]), Term::call(Op::Less, &[0, 1]), Term::call(Op::Select, &[5, 2, 3])], left: 4, right: 6, conditions: &[(0, NotVarying), (0, Is(Type::Float)), (1, NotVarying), (1, Is(Type::Float))], assume: Assume::Nothing },
    ]) },
];

#[rustfmt::skip]
pub const IDEMPOTENCE: &[Rule] = &[
    Rule { name: "repeated-abs", group: "idempotence", laws: "abs(abs(x)) => abs(x)\nsign(sign(x)) => sign(x)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::Abs, &[0]), Term::call(Op::Abs, &[1])], left: 2, right: 1, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Sign, &[0]), Term::call(Op::Sign, &[1])], left: 2, right: 1, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "repeated-bound", group: "idempotence", laws: "min(x, x) => x\nmax(x, x) => x\nmin(min(x, y), y) => min(x, y)\nmax(max(x, y), y) => max(x, y)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::Min, &[0, 0])], left: 1, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Max, &[0, 0])], left: 1, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Term::call(Op::Min, &[0, 1]), Term::call(Op::Min, &[2, 1])], left: 3, right: 2, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Term::call(Op::Max, &[0, 1]), Term::call(Op::Max, &[2, 1])], left: 3, right: 2, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "repeated-clamp", group: "idempotence", laws: "saturate(saturate(x)) => saturate(x)\nclamp(clamp(x, y, z), y, z) => clamp(x, y, z)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::Saturate, &[0]), Term::call(Op::Saturate, &[1])], left: 2, right: 1, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Variable, Term::call(Op::Clamp, &[0, 1, 2]), Term::call(Op::Clamp, &[3, 1, 2])], left: 4, right: 3, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "clamp-to-saturate", group: "idempotence", laws: "clamp(x, 0, 1) => saturate(x)\nmin(max(x, 0), 1) => saturate(x)\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(0.0)), Literal(Value::Float(1.0)), Term::call(Op::Clamp, &[0, 1, 2]), Term::call(Op::Saturate, &[0])], left: 3, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(0.0)), Term::call(Op::Max, &[0, 1]), Literal(Value::Float(1.0)), Term::call(Op::Min, &[2, 3]), Term::call(Op::Saturate, &[0])], left: 4, right: 5, conditions: &[], assume: Assume::Nothing },
    ]) },
];

#[rustfmt::skip]
pub const LOGIC: &[Rule] = &[
    Rule { name: "logic-constant", group: "logic", laws: "p & true => p\np & false => false\np | true => true\np | false => p\np ^ true => !p\np ^ false => p\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Bool(true)), Term::call(Op::And, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(false)), Term::call(Op::And, &[0, 1]), Literal(Value::Bool(false))], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(true)), Term::call(Op::Or, &[0, 1]), Literal(Value::Bool(true))], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(false)), Term::call(Op::Or, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(true)), Term::call(Op::Xor, &[0, 1]), Term::call(Op::Not, &[0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Bool(false)), Term::call(Op::Xor, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "logic-self", group: "logic", laws: "p & p => p\np | p => p\np ^ p => false\np & !p => false\np | !p => true\ns < s => false\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::And, &[0, 0])], left: 1, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Or, &[0, 0])], left: 1, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Xor, &[0, 0]), Literal(Value::Bool(false))], left: 1, right: 2, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Not, &[0]), Term::call(Op::And, &[0, 1]), Literal(Value::Bool(false))], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Not, &[0]), Term::call(Op::Or, &[0, 1]), Literal(Value::Bool(true))], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::Less, &[0, 0]), Literal(Value::Bool(false))], left: 1, right: 2, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "double-not", group: "logic", laws: "!!p => p\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::Not, &[0]), Term::call(Op::Not, &[1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "compare-truth", group: "logic", laws: "to_float(p) == 1 => p if p is bool\nto_float(p) == 0 => !p if p is bool\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Term::call(Op::ToFloat, &[0]), Literal(Value::Float(1.0)), Term::call(Op::Equal, &[1, 2])], left: 3, right: 0, conditions: &[(0, Is(Type::Bool))], assume: Assume::Nothing },
        Law { terms: &[Variable, Term::call(Op::ToFloat, &[0]), Literal(Value::Float(0.0)), Term::call(Op::Equal, &[1, 2]), Term::call(Op::Not, &[0])], left: 3, right: 4, conditions: &[(0, Is(Type::Bool))], assume: Assume::Nothing },
    ]) },
];

#[rustfmt::skip]
pub const POWERS: &[Rule] = &[
    Rule { name: "power-zero", group: "powers", laws: "pow(x, 0) => 1\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(0.0)), Term::call(Op::Pow, &[0, 1]), Literal(Value::Float(1.0))], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "power-one", group: "powers", laws: "pow(x, 1) => x\npow(1, x) => 1\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(1.0)), Term::call(Op::Pow, &[0, 1])], left: 2, right: 0, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Literal(Value::Float(1.0)), Variable, Term::call(Op::Pow, &[0, 1]), Literal(Value::Float(1.0))], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
    ]) },
    Rule { name: "small-power", group: "powers", laws: "pow(x, 2) => x * x\npow(x, 3) => x * x * x\npow(x, 4) => (x * x) * (x * x)\npow(x, 5) => (x * x) * (x * x) * x\npow(x, 0.5) => sqrt(x)\npow(x, -1) => 1 / x\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Literal(Value::Float(2.0)), Term::call(Op::Pow, &[0, 1]), Term::call(Op::Multiply, &[0, 0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(3.0)), Term::call(Op::Pow, &[0, 1]), Term::call(Op::Multiply, &[0, 0]), Term::call(Op::Multiply, &[3, 0])], left: 2, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(4.0)), Term::call(Op::Pow, &[0, 1]), Term::call(Op::Multiply, &[0, 0]), Term::call(Op::Multiply, &[3, 3])], left: 2, right: 4, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(5.0)), Term::call(Op::Pow, &[0, 1]), Term::call(Op::Multiply, &[0, 0]), Term::call(Op::Multiply, &[3, 3]), Term::call(Op::Multiply, &[4, 0])], left: 2, right: 5, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(0.5)), Term::call(Op::Pow, &[0, 1]), Term::call(Op::Sqrt, &[0])], left: 2, right: 3, conditions: &[], assume: Assume::Nothing },
        Law { terms: &[Variable, Literal(Value::Float(-1.0)), Term::call(Op::Pow, &[0, 1]), Literal(Value::Float(1.0)), Term::call(Op::Divide, &[3, 0])], left: 2, right: 4, conditions: &[], assume: Assume::Nothing },
    ]) },
];

#[rustfmt::skip]
pub const REASSOCIATION: &[Rule] = &[
    Rule { name: "merge-bounds", group: "reassociation", laws: "min(min(x, a), b) => min(x, min(a, b)) if a is slower than x, b is slower than x\nmax(max(x, a), b) => max(x, max(a, b)) if a is slower than x, b is slower than x\n", assume: Assume::Nothing, method: Method::Text(&[
        Law { terms: &[Variable, Variable, Term::call(Op::Min, &[0, 1]), Variable, Term::call(Op::Min, &[2, 3]), Term::call(Op::Min, &[1, 3]), Term::call(Op::Min, &[0, 5])], left: 4, right: 6, conditions: &[(1, SlowerThan(0)), (3, SlowerThan(0))], assume: Assume::Nothing },
        Law { terms: &[Variable, Variable, Term::call(Op::Max, &[0, 1]), Variable, Term::call(Op::Max, &[2, 3]), Term::call(Op::Max, &[1, 3]), Term::call(Op::Max, &[0, 5])], left: 4, right: 6, conditions: &[(1, SlowerThan(0)), (3, SlowerThan(0))], assume: Assume::Nothing },
    ]) },
];
