//! Constants, conversions, and taking values apart and putting them together.

use super::compose::{Compose, join, switch};
use super::matrix;
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::{Data, Input, Kind, Node, definitions};
use crate::value::Type;

definitions! {
    "constant" (node, value) { pass(node, value) }
    "dot" (node, x "in"; note) { pass(node, x) }
    "convert" (node, x "in") {
        // Only the name of the definition can tell the type of an absent input.
        let declared = || Kind::from_name(node.nodedef()?.split('_').nth(2)?).ty();
        let zero = || node.expr(0.0).widen(declared().unwrap_or(Type::Float));
        convert(if x.is_authored() { x.any(0.0) } else { zero() }, node.kind())
    }
    "extract" (node, v "in", index "index" | "which") { extract(node, v, index) }

    // 1.36 has `combine` and `separate` for all widths.
    "combine2" | "combine3" | "combine4" | "combine" (node, in1, in2, in3, in4) {
        let width = |input: Input<'_, 'b>| input.kind().map(Kind::width);
        match (node.kind().width(), width(in1), width(in2)) {
            (4, Some(2), _) | (4, _, Some(2)) => in1.float2(0.0).extend(in2.float2(0.0)),
            (4, Some(3), _) => in1.float3(0.0).extend(in2.float(0.0)),
            (4, ..) if node.category() == "combine2" => in1.float3(0.0).extend(in2.float(0.0)),
            (4, ..) => join(&[in1, in2, in3, in4].map(|input| input.float(0.0))),
            (3, ..) => join(&[in1, in2, in3].map(|input| input.float(0.0))),
            _ => in1.float(0.0).extend(in2.float(0.0)),
        }
    }
    "separate2" (node, v "in": float2(0.0)) { separate(v) }
    "separate3" (node, v "in": float3(0.0)) { separate(v) }
    "separate4" (node, v "in": float4(0.0)) { separate(v) }
    "separate" (node, v "in": any([0.0; 4])) { separate(v) }
    // Up to 1.38.
    "swizzle" (node, v "in": any(0.0), channels) {
        let (letters, width) = (channels.text("x"), node.kind().width());
        let picked = node.context.pick_channels(node.element, v, letters, width);
        picked.map_or(Data::Failed, Data::from)
    }
}

/// Hands on an input of any type, or gives the type's default.
pub(super) fn pass<'b>(node: &Node<'b>, input: Input<'_, 'b>) -> Data<'b> {
    match node.kind() {
        Kind::Boolean => input.boolean(false).into(),
        kind if kind.is_matrix() => matrix::read(input, kind.width(), 1.0).into(),
        kind if kind.ty().is_some() => input.same(0.0).into(),
        _ => input.data(),
    }
}

/// A scalar fills all lanes. A vector loses its last lanes, or gains z = 0 and w = 1.
pub(super) fn convert(x: Expr<'_>, to: Kind) -> Expr<'_> {
    match (x.ty(), to.width()) {
        (Type::Bool, _) if to == Kind::Boolean => x,
        _ if to == Kind::Boolean => !x.truncate(1).equal(0.0),
        (Type::Float2, 3) => x.extend(0.0),
        (Type::Float2, 4) => x.extend([0.0, 1.0]),
        (Type::Float3, 4) => x.extend(1.0),
        (Type::Float, _) if to == Kind::Integer => x.trunc(),
        (_, width) => x.to_float().truncate(width.max(1)),
    }
}

fn extract<'b>(node: &Node<'b>, v: Input<'_, 'b>, index: Input<'_, 'b>) -> Expr<'b> {
    let pick = |count: usize, part: &dyn Fn(usize) -> Expr<'b>| {
        let which = index.float(0.0);
        let at = which.value().map_or(0.0, |which| which.lanes()[0]);
        if !(0.0..count as f32).contains(&at) {
            let message = format!("the index {at} is not between 0 and {}", count - 1);
            index.warn(Code::InvalidValue, message);
        }
        switch(which, count, part)
    };
    if v.kind().is_some_and(Kind::is_matrix) {
        let rows = matrix::read(v, v.kind().map_or(4, Kind::width), 0.0);
        pick(rows.len(), &|row| rows[row])
    } else if v.is_authored() {
        let v = v.any(0.0).to_float();
        pick(v.ty().width(), &|lane| v.lane(lane))
    } else {
        node.expr(0.0)
    }
}

/// A connection may also ask for a lane by its name in a colour, such as `outr`.
fn separate(v: Expr<'_>) -> Data<'_> {
    let names = &["outx", "outy", "outz", "outw"][..v.ty().width()];
    let output = |(lane, &name)| (name, v.lane(lane).into());
    Data::Outputs(names.iter().enumerate().map(output).collect())
}
