//! Closures that do nothing. In these laws `f` and `g` are BSDFs, and `e` is an EDF; inputs that a
//! call leaves out may be anything.

use super::Change;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::Op;
use crate::op::closure::{Call, Closure};

rules! { "closures";
    "weightless-closure" assumes Finite {
        "dielectric_bsdf(0) => empty_bsdf()": (Closure.op ..inputs)
            if inputs[0].is_all(0.0) => weightless(op, inputs[0])?, risks Change::NONE;
    }
    "closure-mix-end" assumes Finite {
        "lerp(f, g, 0) => f": (Closure.Mix f _ 0.0) => f, risks Change::NONE;
        "lerp(f, g, 1) => g": (Closure.Mix _ g 1.0) => g, risks Change::NONE;
    }
    "closure-mix-equal" assumes Rounding {
        "lerp(f, f, s) => f": (Closure.Mix f (= f) _) => f, risks Change::NONE;
    }
    "closure-scale" assumes Finite {
        "f * 1 => f": (Closure.Multiply f 1.0) => f, risks Change::NONE;
        "e * 0 => empty_edf()": (Closure.Multiply e 0.0) if e.ty() != crate::Type::Bsdf => e.builder().empty(e.ty()), risks Change::NONE;
        "black_bsdf() * s => black_bsdf()": (Closure.Multiply f _) if is_empty(f) || is(f, Closure::BlackBsdf) => f, risks Change::NONE;
    }
    "empty-closure" assumes Finite {
        "f + empty_bsdf() => f": (Closure.Add f g) if is_empty(g) => f, risks Change::NONE;
        "empty_bsdf() + f => f": (Closure.Add g f) if is_empty(g) => f, risks Change::NONE;
        "layer(empty_bsdf(), f) => f": (Closure.Layer g f) if is_empty(g) => f, risks Change::NONE;
        "layer(f, empty_bsdf()) => f": (Closure.Layer f g) if is_empty(g) => f, risks Change::NONE;
        "layer(f, empty_vdf()) => f": (Closure.LayerVolume f g) if is_empty(g) => f, risks Change::NONE;
        "generalized_schlick_edf(empty_edf()) => empty_edf()": (Closure.SchlickEdf e) if is_empty(e) => e, risks Change::NONE;
    }
    "hidden-layer" assumes Finite {
        "layer(conductor_bsdf(s), f) => conductor_bsdf(s)": (Closure.Layer top _) if is_opaque(top) => top, risks Change::NONE;
    }
}

fn is(x: Expr<'_>, closure: Closure) -> bool {
    x.op() == Some(Op::Closure(closure))
}

fn is_empty(x: Expr<'_>) -> bool {
    is(x, Closure::empty(x.ty()))
}

fn is_opaque(x: Expr<'_>) -> bool {
    match (x.op(), x.closure()) {
        (_, Some(Call::Custom(lobe))) => lobe.weight.is_all(1.0) && lobe.throughput.is_all(0.0),
        (op, _) => matches!(op, Some(Op::Closure(closure)) if closure.is_opaque()),
    }
}

/// What is left of a closure whose first input is 0. An opaque lobe still hides what is below it.
fn weightless(op: Op, zero: Expr<'_>) -> Option<Expr<'_>> {
    let left = match op {
        Op::Closure(lobe) if lobe.is_opaque() => Closure::BlackBsdf,
        Op::Closure(lobe) if lobe.is_lobe() => Closure::EmptyBsdf,
        Op::Closure(Closure::UniformEdf) => Closure::EmptyEdf,
        Op::Closure(Closure::AbsorptionVdf) => Closure::EmptyVdf,
        _ => return None,
    };
    Some(zero.builder().input(Op::Closure(left)))
}
