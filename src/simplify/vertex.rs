//! Moving work to the vertex stage, and measuring what interpolation makes of it.

use hashbrown::HashMap;

use super::edit::{Purpose, Rebuild};
use crate::dag::{Builder, Dag, Expr, Node, NodeId, NodeKind, View};
use crate::depends::Depends;
use crate::material::{Port, Scope};
use crate::op::{OCTAVES, Op};

/// By index, whether a node's value at a point's vertices follows from the point.
pub(super) fn movable(dag: &Dag) -> Vec<bool> {
    let beyond = Depends::BEYOND_VERTICES | Depends::STRUCTURE | Depends::LOOPS;
    // A vertex has its position before the offset, and a pixel after it.
    let is_still = dag.port(Port::PositionOffset).is_none();
    let mut movable = vec![false; dag.arena_len()];
    for node in dag.nodes().filter(|x| !x.depends().intersects(beyond)) {
        movable[node.id().index()] = match node.kind() {
            NodeKind::Parameter(index) => dag.parameters()[index.index()].scope != Scope::Vertex,
            NodeKind::Call(Op::Position | Op::ViewDirection) => is_still,
            NodeKind::Call(Op::TexCoord0 | Op::TexCoord1 | Op::TexCoord2 | Op::TexCoord3) => true,
            NodeKind::Call(Op::ObjectPosition | Op::Normal | Op::ObjectNormal) => true,
            NodeKind::Call(op) if op.is_input() => !node.depends().intersects(Depends::VERTEX),
            _ => node.operands().iter().all(|id| movable[id.index()]),
        };
    }
    movable
}

/// What `call` makes of the operands of `node`, computed for each vertex. Vertices are few, so
/// they get the operands without any edits.
pub(super) fn moved<'b>(
    rebuild: &Rebuild<'b>,
    node: Node<'_>,
    call: impl Fn(&[Expr<'b>]) -> Expr<'b>,
) -> Expr<'b> {
    let (builder, dag) = (rebuild.builder, &rebuild.subject.dag);
    let mut below = Vec::from_iter(dag.walk(node.id(), View::Dag).skip(1));
    below.sort_unstable_by_key(|own| own.id());
    let with_inputs = |input: &dyn Fn(Op) -> Expr<'b>| {
        let mut copies: HashMap<NodeId, Expr<'b>> = HashMap::new();
        let operands = |copies: &HashMap<NodeId, Expr<'b>>, of: Node<'_>| {
            Vec::from_iter(of.operands().iter().map(|id| copies[id]))
        };
        for &own in &below {
            let copy = match own.op() {
                Some(op) if op.is_input() => input(op),
                Some(op) => builder.apply(op, &operands(&copies, own)),
                None => rebuild.copy_of(own.id()),
            };
            copies.insert(own.id(), copy);
        }
        call(&operands(&copies, node))
    };
    if rebuild.purpose != Purpose::Measure {
        return with_inputs(&|op| builder.input(op)).per_vertex();
    }
    let [a, b, c] = triangle(builder, rebuild.subject.options.edge())
        .map(|(offset, weight)| with_inputs(&|op| input_at(offset, op)) * weight);
    a + b + c
}

/// A fractal noise whose first `count` octaves are computed for each vertex, if it has more.
pub(super) fn split_octaves<'b>(
    rebuild: &Rebuild<'b>,
    node: Node<'_>,
    operands: &[Expr<'b>],
    count: u32,
) -> Option<Expr<'b>> {
    let (builder, op, count) = (rebuild.builder, node.op()?, count as f32);
    let &[p, octaves, lacunarity, diminish] = operands else {
        return None;
    };
    let coarse = moved(rebuild, node, |own| {
        let mut own = own.to_vec();
        own[OCTAVES] = own[OCTAVES].min(count);
        builder.apply(op, &own)
    });
    let rest = octaves - count;
    if rest.value().is_some_and(|rest| rest.lanes()[0] < 1.0) {
        return Some(coarse);
    }
    let fine = builder.apply(op, &[p * lacunarity.pow(count), rest, lacunarity, diminish]);
    Some(coarse + fine * diminish.pow(count))
}

/// The corners of the triangle around a point, as offsets in its tangent plane, with their weights.
/// Each pixel has a random instance, and so a random place in its triangle.
fn triangle(builder: &Builder, edge: f32) -> [(Expr<'_>, Expr<'_>); 3] {
    let origin = builder.input(Op::InstanceIndex) * [0.754_877_7, 0.569_840_3];
    let place = (builder.input(Op::ScreenUv) / edge + origin).fract();
    let (x, y) = (place.lane(0), place.lane(1));
    let is_far = (x + y).step(1.0);
    let corners = [
        (builder.constant([1.0, 0.0]), x.min(1.0 - y)),
        (builder.constant([0.0, 1.0]), y.min(1.0 - x)),
        (is_far.extend(is_far), (x + y - 1.0).abs()),
    ];
    corners.map(|(corner, weight)| ((corner - place) * edge, weight))
}

/// An input at the vertex that lies `offset` away. Normals turn as on a ball of radius 1.
fn input_at(offset: Expr<'_>, op: Op) -> Expr<'_> {
    let builder = offset.builder();
    let step = |normal, tangent| {
        let flat = (offset * [1.0, -1.0]).extend(0.0);
        let frame = [flat, builder.input(normal), builder.input(tangent)];
        builder.apply(Op::TangentToWorld, &frame)
    };
    let in_world = || step(Op::Normal, Op::Tangent);
    let in_object = || step(Op::ObjectNormal, Op::ObjectTangent);
    let own = builder.input(op);
    match op {
        Op::TexCoord0 | Op::TexCoord1 | Op::TexCoord2 | Op::TexCoord3 => own + offset,
        Op::Position => own + in_world(),
        Op::ObjectPosition => own + in_object(),
        Op::Normal => (own + in_world()).normalize(),
        Op::ObjectNormal => (own + in_object()).normalize(),
        Op::ViewDirection => {
            (input_at(offset, Op::Position) - builder.input(Op::CameraPosition)).normalize()
        }
        _ => own,
    }
}
