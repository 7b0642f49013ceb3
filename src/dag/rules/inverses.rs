//! There and back again: pairs that importers produce, and that cancel.

use super::Affine;
use super::declare::rules;
use crate::dag::Expr;
use crate::op::Op;

rules! { "inverses";
    "flip-twice" assumes Rounding {
        "flip_v(flip_v(x)) => x": (FlipV (FlipV x)) => x;
    }
    "flip-unread" assumes Nothing {
        "flip_v(x).x => x.x": (Swizzle.picked (FlipV x)) if picked.lanes().all(|lane| lane == 0) => x.lane(0);
    }
    // MaterialX tiles a UV between the flip of its texcoord and the flip of its image look-up.
    "flip-around-tiling" assumes Rounding {
        "flip_v(flip_v(x) * i) => x * i + construct(0, 1 - i)": (FlipV (x @ Multiply)) => unflipped(x)?;
        "flip_v(flip_v(x) + a) => x + a * [1, -1]": (FlipV (x @ Add)) => unflipped(x)?;
        "flip_v(flip_v(x) - a) => x + -a * [1, -1]": (FlipV (x @ Subtract)) => unflipped(x)?;
    }
    "srgb-and-back" assumes Rounding {
        "linear_to_srgb(srgb_to_linear(x)) => x": (LinearToSrgb (SrgbToLinear x)) => x;
        "srgb_to_linear(linear_to_srgb(x)) => x": (SrgbToLinear (LinearToSrgb x)) => x;
    }
    // A colour with no positive lane comes back grey.
    "hsv-and-back" assumes Rounding {
        "hsv_to_rgb(rgb_to_hsv(x)) => x if x in 0..8": (HsvToRgb (RgbToHsv x)) if x.range().low >= 0.0 => x;
    }
    "log-and-back" assumes Rounding {
        "exp(log(x)) => x": (Exp (Log x)) => x;
        "log(exp(x)) => x": (Log (Exp x)) => x;
        "exp2(log2(x)) => x": (Exp2 (Log2 x)) => x;
        "log2(exp2(x)) => x": (Log2 (Exp2 x)) => x;
    }
    "square-and-back" assumes Rounding {
        "sqrt(x * x) => abs(x)": (Sqrt (Multiply x (= x))) => x.abs();
        "sqrt(x) * sqrt(x) => x": (Multiply (root @ Sqrt x) (= root)) => x;
    }
    "add-and-back" assumes Rounding {
        "(x + y) - y => x": (Subtract (Add x y) z) => other(x, y, z)?;
        "(x - y) + y => x": (Add (Subtract x y) (= y)) => x;
        "x - (x - y) => y": (Subtract x (Subtract (= x) y)) => y;
    }
    "multiply-and-back" assumes Rounding {
        "(x * y) / y => x": (Divide (Multiply x y) z) => other(x, y, z)?;
        "(x / y) * y => x": (Multiply (Divide x y) (= y)) => x;
    }
}

/// The one of `x` and `y` that is not `known`, if the other is.
fn other<'b>(x: Expr<'b>, y: Expr<'b>, known: Expr<'b>) -> Option<Expr<'b>> {
    (y == known).then_some(x).or((x == known).then_some(y))
}

/// `flip_v(tiled)` without flips, if a few scales and offsets lead from `tiled` to a flip.
fn unflipped(tiled: Expr<'_>) -> Option<Expr<'_>> {
    let mut steps = smallvec::SmallVec::<[Expr<'_>; 6]>::new();
    let mut inner = tiled;
    while inner.op()? != Op::FlipV && steps.len() < steps.inline_size() {
        steps.push(inner);
        inner = Affine::input_of(inner)?;
    }
    let [uv] = inner.operands(Op::FlipV)?;
    let mut map = Affine::identity(uv.builder());
    for &step in steps.iter().rev() {
        map = map.then(step)?;
    }
    map.between_flips()?.of(uv).into()
}
