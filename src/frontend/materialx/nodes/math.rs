//! Arithmetic on scalars and vectors, and on matrices where they share a node.

use super::compose::{Compose, fold_lanes, largest_lane};
use super::matrix;
use crate::dag::Expr;
use crate::frontend::materialx::{Data, Geometry, Input, Node, definitions};
use crate::op::Op;
use crate::value::Type;

definitions! {
    "add" (node, in1, in2) { sum(node, Op::Add, in1, in2) }
    "subtract" (node, in1, in2) { sum(node, Op::Subtract, in1, in2) }
    "multiply" (node, in1, in2) { product(node, Op::Multiply, in1, in2) }
    "divide" (node, in1, in2) { product(node, Op::Divide, in1, in2) }
    "modulo" (node, in1: same(0.0), in2: wide(1.0)) { in1.modulo(in2) }
    "power" (node, in1: same(0.0), in2: optional_wide()) { in1.then(Op::Pow, in2) }
    "safepower" (node, in1: same(0.0), in2: wide(1.0)) { signed_power(in1, in2) }
    "min" (node, in1: same(0.0), in2: wide(0.0)) { in1.min(in2) }
    "max" (node, in1: same(0.0), in2: wide(0.0)) { in1.max(in2) }
    "clamp" (node, x "in": same(0.0), low, high) {
        if low.is_authored() || high.is_authored() {
            x.clamp(low.wide(0.0), high.wide(1.0))
        } else {
            x.saturate()
        }
    }
    "invert" (node, x "in", amount) {
        if node.kind().is_matrix() {
            // The name of `invertmatrix` in 1.36.
            Data::from(matrix::inverse(&matrix::read(x, node.kind().width(), 1.0)))
        } else {
            Data::from(amount.wide(1.0) - x.same(0.0))
        }
    }

    "absval" (node, x "in": same(0.0)) { x.abs() }
    "sign" (node, x "in": same(0.0)) { x.sign() }
    "floor" (node, x "in": same(0.0)) { x.floor() }
    "ceil" (node, x "in": same(0.0)) { x.ceil() }
    "round" (node, x "in": same(0.0)) { x.round() }
    "fract" (node, x "in": same(0.0)) { x.fract() }
    "trianglewave" (node, x "in": float(0.0)) { 0.5 - (x.abs().fract() - 0.5).abs() }
    "sqrt" (node, x "in": same(0.0)) { x.sqrt() }
    "ln" (node, x "in": same(1.0)) { x.log() }
    "exp" (node, x "in": same(0.0)) { x.exp() }
    "sin" (node, x "in": same(0.0)) { x.sin() }
    "cos" (node, x "in": same(0.0)) { x.cos() }
    "tan" (node, x "in": same(0.0)) { x.tan() }
    "asin" (node, x "in": same(0.0)) { x.asin() }
    "acos" (node, x "in": same(0.0)) { x.acos() }
    "atan2" (node, y "iny" | "in1", x "inx" | "in2") {
        // Before 1.38, `in1` was x.
        let (y, x) = if node.is_before(38) { (x, y) } else { (y, x) };
        y.same(0.0).atan2(x.same(1.0))
    }

    "normalize" (node, v "in": same(0.0)) {
        if v.ty() == Type::Float { v.sign() } else { v.normalize() }
    }
    "magnitude" (node, v "in") { v.typed(vector_type(&[v]), 0.0).length() }
    "distance" (node, in1, in2) {
        let ty = vector_type(&[in1, in2]);
        in1.typed(ty, 0.0).then(Op::Subtract, in2.optional(ty)).length()
    }
    "dotproduct" (node, in1, in2) {
        let ty = vector_type(&[in1, in2]);
        in1.typed(ty, 0.0).dot(in2.typed(ty, 0.0))
    }
    "mincomponent" (node, v "in": any(0.0)) { fold_lanes(v.to_float(), Expr::min) }
    "maxcomponent" (node, v "in": any(0.0)) { largest_lane(v.to_float()) }
    "crossproduct" (node, in1: float3(0.0), in2: float3(0.0)) { in1.cross(in2) }
    "reflect" (node, v "in": float3([1.0, 0.0, 0.0]), normal: direction(Geometry::WorldNormal)) {
        reflect(v, normal)
    }
    "refract" (
        node, v "in": float3([1.0, 0.0, 0.0]), normal: direction(Geometry::WorldNormal),
        ior: float(1.0),
    ) {
        let cos_in = v.dot(normal);
        let cos_out_squared = 1.0 - ior.squared() * (1.0 - cos_in.squared());
        let bent = v * ior - normal * (ior * cos_in + cos_out_squared.max(0.0).sqrt());
        cos_out_squared.less(0.0).select(0.0, bent)
    }
}

fn sum<'b>(node: &Node<'b>, op: Op, a: Input<'_, 'b>, b: Input<'_, 'b>) -> Data<'b> {
    if node.kind().is_matrix() {
        matrix::elementwise(node, op, a, b).into()
    } else {
        a.same(0.0).then(op, b.optional_wide()).into()
    }
}

fn product<'b>(node: &Node<'b>, op: Op, a: Input<'_, 'b>, b: Input<'_, 'b>) -> Data<'b> {
    if !node.kind().is_matrix() {
        return a.same(0.0).then(op, b.optional_wide()).into();
    }
    let [a, b] = [a, b].map(|input| matrix::read(input, node.kind().width(), 1.0));
    match op {
        Op::Divide => matrix::product(&a, &matrix::inverse(&b)).into(),
        _ => matrix::product(&a, &b).into(),
    }
}

/// The signature of a node whose own type does not tell it.
fn vector_type(inputs: &[Input<'_, '_>]) -> Type {
    let mut types = inputs.iter().filter_map(|input| input.kind()?.ty());
    types.find(|ty| ty.width() > 1).unwrap_or(Type::Float2)
}

/// The power of the magnitude, with the sign of `base`.
pub(super) fn signed_power<'b>(base: Expr<'b>, exponent: Expr<'b>) -> Expr<'b> {
    if exponent.is_all(1.0) {
        base
    } else {
        base.abs().pow(exponent) * base.sign()
    }
}

pub(super) fn reflect<'b>(v: Expr<'b>, normal: Expr<'b>) -> Expr<'b> {
    v - normal * (v.dot(normal) * 2.0)
}
