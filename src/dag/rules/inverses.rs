//! There and back again: pairs that importers produce, and that cancel.

use super::Affine;
use super::Change;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::Op;

rules! { "inverses";
    "flip-twice" assumes Rounding {
        "flip_v(flip_v(x)) => x": (FlipV (FlipV x)) => x,
            risks Change::cancelling(1.0).unflipping();
    }
    "flip-unread" assumes Nothing {
        "flip_v(x).x => x.x": (Swizzle.picked (FlipV x)) if picked.lanes().all(|lane| lane == 0) => x.lane(0);
    }
    // MaterialX tiles a UV between the flip of its texcoord and the flip of its image look-up.
    "flip-around-tiling" assumes Rounding {
        "flip_v(flip_v(x) * i) => x * i + construct(0, 1 - i)": (FlipV (x @ Multiply)) if tiling(x).is_some() => unflipped(x)?,
            risks UNTILED;
        "flip_v(flip_v(x) + a) => x + a * [1, -1]": (FlipV (x @ Add)) if tiling(x).is_some() => unflipped(x)?,
            risks UNTILED;
        "flip_v(flip_v(x) - a) => x + -a * [1, -1]": (FlipV (x @ Subtract)) if tiling(x).is_some() => unflipped(x)?,
            risks UNTILED;
        "flip_v(flip_v(x) / 3) => x * (1 / 3) + construct(0, 1 - 1 / 3)": (FlipV (x @ Divide))
            if tiling(x).is_some() => unflipped(x)?,
            risks UNTILED;
    }
    "srgb-and-back" assumes Rounding {
        "linear_to_srgb(srgb_to_linear(x)) => x": (LinearToSrgb (SrgbToLinear x)) => x,
            risks Change::relative(16.0);
        "srgb_to_linear(linear_to_srgb(x)) => x": (SrgbToLinear (LinearToSrgb x)) => x,
            risks Change::relative(16.0);
    }
    // A colour with no positive lane comes back grey.
    "hsv-and-back" assumes Rounding {
        "hsv_to_rgb(rgb_to_hsv(x)) => x if x in 0..8": (HsvToRgb (RgbToHsv x)) if x.range().low >= 0.0 => x,
            risks Change::cancelling(8.0 * x.range().size()).provided(x.range().is_finite());
    }
    "log-and-back" assumes Rounding {
        "exp(log(x)) => x": (Exp (Log x)) => x,
            risks unlogging(x);
        "log(exp(x)) => x": (Log (Exp x)) => x,
            risks unraising(x);
        "exp2(log2(x)) => x": (Exp2 (Log2 x)) => x,
            risks unlogging(x);
        "log2(exp2(x)) => x": (Log2 (Exp2 x)) => x,
            risks unraising(x);
    }
    "square-and-back" assumes Rounding {
        "sqrt(x * x) => abs(x)": (Sqrt (Multiply x (= x))) => x.abs(),
            risks Change::product([x.range()]);
        "sqrt(x) * sqrt(x) => x": (Multiply (root @ Sqrt x) (= root)) => x,
            risks Change::relative(1.0).signing_zero(x.range().may_be_minus_zero()).clearing_nan(x.range().low < 0.0);
    }
    "add-and-back" assumes Rounding {
        "(x + y) - y => x": (Subtract (Add x y) z) if z == x || z == y => if z == y { x } else { y },
            risks unadding(z);
        "(x - y) + y => x": (Add (Subtract x y) (= y)) => x,
            risks unadding(y);
        "x - (x - y) => y": (Subtract x (Subtract (= x) y)) => y,
            risks unadding(x);
    }
    "multiply-and-back" assumes Rounding {
        "(x * y) / y => x": (Divide (Multiply x y) z) if z == x || z == y => if z == y { x } else { y },
            risks unscaling(z);
        "(x / y) * y => x": (Multiply (Divide x y) (= y)) => x,
            risks unscaling(y);
    }
}

const UNTILED: Change = Change::ANY.unflipping();

/// The rounding of a logarithm grows with it, up to 88.
fn unlogging(x: Expr<'_>) -> Change {
    let x = x.range();
    Change::relative(44.0)
        .signing_zero(x.may_be_minus_zero())
        .clearing_nan(x.low < 0.0)
}

/// An exponential soon overflows, or comes to nothing.
fn unraising(x: Expr<'_>) -> Change {
    Change::cancelling(1.0).provided(x.range().size() <= 80.0)
}

fn unadding(term: Expr<'_>) -> Change {
    Change::cancelling(term.range().size()).clearing_nan(!term.range().is_finite())
}

fn unscaling(factor: Expr<'_>) -> Change {
    Change::product([factor.range(); 2]).clearing_nan(!factor.range().can_divide())
}

type Steps<'b> = smallvec::SmallVec<[Expr<'b>; 6]>;

/// The few scales and offsets that lead from `tiled` to a flip, and what is flipped.
fn tiling(tiled: Expr<'_>) -> Option<(Steps<'_>, Expr<'_>)> {
    let mut steps = Steps::new();
    let mut inner = tiled;
    while inner.op()? != Op::FlipV && steps.len() < steps.inline_size() {
        steps.push(inner);
        inner = match inner.operands(Op::Divide) {
            Some([x, size]) if x.varies() && !size.varies() => x,
            _ => Affine::input_of(inner)?,
        };
    }
    let [uv] = inner.operands(Op::FlipV)?;
    Some((steps, uv))
}

/// `flip_v(tiled)` without flips.
fn unflipped(tiled: Expr<'_>) -> Option<Expr<'_>> {
    let (steps, uv) = tiling(tiled)?;
    let mut steps = steps.into_iter().rev();
    let map = steps.try_fold(Affine::identity(uv.builder()), Affine::then)?;
    map.between_flips()?.of(uv).into()
}
