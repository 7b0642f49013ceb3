//! Swizzles, constructors and splats.

use smallvec::SmallVec;

use super::declare::rules;
use crate::dag::Expr;
use crate::op::{Op, Swizzle};
use crate::value::Type;

rules! { "lanes";
    "swizzle-identity" assumes Nothing {
        "position.xyz => position": (Swizzle.picked x) if picked.lanes().eq(0..x.ty().width()) => x;
    }
    "swizzle-of-swizzle" assumes Nothing {
        "x.zyx.xz => x.zx": (Swizzle.outer (Swizzle.inner x)) => pick(x, outer.lanes().filter_map(|at| inner.lanes().nth(at)))?;
    }
    "swizzle-of-construct" assumes Nothing {
        "construct(s, t, u).zx => construct(u, s) if t is float": (Swizzle.picked (whole @ Construct)) => {
            let lanes = lanes_of(whole.arguments());
            assemble(picked.lanes().map(|at| lanes[at]).collect())?
        };
    }
    "construct-of-lanes" assumes Nothing {
        "construct(x.z, x.y, s) => construct(x.zy, s)": (Construct ..parts)
            if parts.windows(2).any(|pair| share_a_vector(pair[0], pair[1])) => assemble(lanes_of(parts.iter().copied()))?;
        "construct(s, s, s) => s.xxx": (Construct ..parts)
            if parts.iter().all(|&part| part == parts[0]) => assemble(lanes_of(parts.iter().copied()))?;
    }
    "flatten-construct" assumes Nothing {
        "construct(construct(s, t), u.xx) => construct(s, t, u, u)": (Construct ..parts) if parts.iter().any(|&part| is_nested(part)) => {
            let flat = parts.iter().flat_map(|&part| opened(part)).collect::<Parts<'_>>();
            parts[0].builder().apply(Op::Construct, &flat)
        };
    }
    "splat-stays-scalar" assumes Nothing {
        "sin(s.xxx * [2, 2, 2]) => sin(s * 2).xxx": (Lanewise.op ..parts) if parts.iter().any(|&part| is_splat(part)) => {
            let scalars: Parts<'_> = parts.iter().map(|&part| if is_splat(part) { scalar_of(part) } else { part }).collect();
            parts[0].builder().apply(op, &scalars)
        };
    }
}

type Parts<'b> = SmallVec<[Expr<'b>; 4]>;

/// Where each lane of a value comes from: a node that is not a swizzle, and a lane of it.
type Lanes<'b> = SmallVec<[(Expr<'b>, usize); 4]>;

/// These lanes of `x`; `None` unless there are one to four.
pub(in crate::dag) fn pick<'b>(
    x: Expr<'b>,
    lanes: impl IntoIterator<Item = usize>,
) -> Option<Expr<'b>> {
    let picked = Swizzle::new(lanes)?;
    Some(if picked.lanes().eq(0..x.ty().width()) {
        x
    } else {
        x.builder().apply(Op::Swizzle(picked), &[x])
    })
}

fn swizzled(x: Expr<'_>) -> Option<(Expr<'_>, Swizzle)> {
    match x.op()? {
        Op::Swizzle(picked) => Some((x.argument(0)?, picked)),
        _ => None,
    }
}

fn lanes_of<'b>(parts: impl Iterator<Item = Expr<'b>>) -> Lanes<'b> {
    let mut lanes = Lanes::new();
    for part in parts {
        match swizzled(part) {
            Some((source, picked)) => lanes.extend(picked.lanes().map(|lane| (source, lane))),
            None => lanes.extend((0..part.ty().width()).map(|lane| (part, lane))),
        }
    }
    lanes
}

/// The value with these lanes, of as few parts as can be had without making a splat for one.
fn assemble(lanes: Lanes<'_>) -> Option<Expr<'_>> {
    let (first, _) = lanes[0];
    let is_one_source = lanes.iter().all(|&(source, _)| source == first);
    let runs = lanes.chunk_by(|a, b| a.0 == b.0 && (is_one_source || a.0.ty() != Type::Float));
    let parts = runs.map(|run| pick(run[0].0, run.iter().map(|&(_, lane)| lane)));
    Some(match parts.collect::<Option<Parts<'_>>>()?[..] {
        [whole] => whole,
        ref parts => first.builder().apply(Op::Construct, parts),
    })
}

fn share_a_vector<'b>(a: Expr<'b>, b: Expr<'b>) -> bool {
    let source = |x: Expr<'b>| swizzled(x).map_or(x, |(source, _)| source);
    source(a) == source(b) && source(a).ty() != Type::Float
}

/// The scalar that `x` repeats, if it is a swizzle of one.
fn repeated(x: Expr<'_>) -> Option<Expr<'_>> {
    swizzled(x)
        .map(|(source, _)| source)
        .filter(|source| source.ty() == Type::Float)
}

fn is_nested(part: Expr<'_>) -> bool {
    part.op() == Some(Op::Construct) || repeated(part).is_some()
}

fn opened(part: Expr<'_>) -> Parts<'_> {
    match repeated(part) {
        Some(scalar) => smallvec::smallvec![scalar; part.ty().width()],
        None if is_nested(part) => part.arguments().collect(),
        None => smallvec::smallvec![part],
    }
}

/// Whether `x` is a vector whose lanes are plainly all the same.
fn is_splat(x: Expr<'_>) -> bool {
    let width = x.ty().width();
    width > 1
        && match (x.value(), x.op()) {
            (Some(value), _) => value.bits()[..width]
                .windows(2)
                .all(|pair| pair[0] == pair[1]),
            (_, Some(Op::Swizzle(picked))) => picked.lanes().min() == picked.lanes().max(),
            _ => false,
        }
}

fn scalar_of(splat: Expr<'_>) -> Expr<'_> {
    match splat.value() {
        Some(value) => splat.builder().constant(value.lanes()[0]),
        None => repeated(splat).unwrap_or_else(|| splat.lane(0)),
    }
}
