//! Taking out of a material what a node graph has no words for: loops, externs and stages.

use crate::closure::Closures;
use crate::dag::{Builder, Dag, Expr, Parts};
use crate::depends::Depends;
use crate::diagnostic::Error;
use crate::export::Job;
use crate::material::{Layer, Port};
use crate::op::{Loop, Op, PACKED};

/// Closures that the fixed surface matches this well are only another spelling of it.
const SAME: f32 = 1e-4;

/// The material as a surface and its cutoff, or else with all of a BSDF, an EDF and an opacity.
pub(super) fn prepared(dag: &Dag, job: &mut Job<'_>) -> Result<Dag, Error> {
    let has_own_look = job
        .surface_error(dag)?
        .is_some_and(|own| own.relative() > SAME);
    let builder = Builder::new(dag.options());
    let root = builder.copy(dag, dag.root().id(), |node, operands| match node.op()? {
        Op::Extern(_) | Op::PerVertex => Some(operands[0]),
        Op::LoopResult(value) => match operands[0].op()? {
            Op::Repeat(own) => unrolled(operands[0], own)?.get(value.position()).copied(),
            _ => None,
        },
        _ => None,
    });
    let parts = Parts::of(root);
    // `gltf_pbr` lacks this one layer.
    let root = if has_own_look || dag.layers().contains(Layer::DiffuseTransmission) {
        Closures::of_material(&parts, dag.properties()).beside(parts.surface)
    } else if let Some(cutoff) = parts[Port::AlphaCutoff] {
        builder.material(parts.surface, [(Port::AlphaCutoff, cutoff)], [])
    } else {
        parts.surface
    };
    let root = root.id();
    builder.finish(root, dag.properties().clone())
}

/// The state after all rounds of a loop.
fn unrolled(repeat: Expr<'_>, own: Loop) -> Option<Vec<Expr<'_>>> {
    let (builder, depth) = (repeat.builder(), own.depth());
    let [start, until, next] = repeat.operands(Op::Repeat(own))?;
    let (mut state, mut body) = (unpacked(start), unpacked(next));
    body.push(until);
    let mut has_ended = builder.constant(false);
    for round in 0..own.count() {
        let mut next = builder.substitute(&body, Depends::on_loop(depth), |call, _| {
            match call.op()? {
                Op::LoopState(value) if value.depth() == depth => Some(state[value.position()]),
                Op::LoopIndex(own) if own == depth => {
                    Some(builder.constant(round as i32).widen(call.ty()))
                }
                _ => None,
            }
        });
        has_ended = has_ended | next.pop()?;
        state = Vec::from_iter(
            state
                .iter()
                .zip(next)
                .map(|(&old, new)| has_ended.select(old, new)),
        );
    }
    Some(state)
}

fn unpacked(pack: Expr<'_>) -> Vec<Expr<'_>> {
    let packs = std::iter::successors(Some(pack), |pack| pack.argument(PACKED));
    packs
        .flat_map(|pack| pack.arguments().take(PACKED))
        .collect()
}
