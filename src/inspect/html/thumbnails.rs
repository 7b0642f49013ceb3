//! Pictures of nodes' values over the unit square of UV space.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::layout::METRICS;
use crate::backend::cpu::{Evaluator, Point};
use crate::dag::{BuildOptions, Dag, NodeId};
use crate::diagnostic::Error;
use crate::images::{Image, Texels};
use crate::ir::linearize;
use crate::op::{Op, color};
use crate::value::{Type, Value};

const SIDE: u32 = METRICS.thumbnail;

pub(super) struct Thumbnail {
    /// A PNG as a data URL.
    pub url: String,
    /// The value, or the range that the picture spans.
    pub caption: String,
    pub flat: bool,
}

/// A thumbnail of each of `nodes`, all of which have a value.
pub(super) fn render(
    dag: &Dag,
    nodes: &[NodeId],
    prepare: &mut dyn FnMut(&mut Evaluator),
) -> Result<Vec<Thumbnail>, Error> {
    if nodes.is_empty() {
        return Ok(Vec::new());
    }
    let all = Dag::build_with(
        dag.properties().clone(),
        &BuildOptions::unoptimized(),
        |builder| {
            let slot = |&id: &NodeId| dag.node(id).skip_temporary().id().index();
            let mut copies = vec![None; dag.arena_len()];
            let root = builder.copy(dag, dag.root().id(), |node, operands| {
                for (id, &copy) in node.operands().iter().zip(operands) {
                    copies[slot(id)] = Some(copy);
                }
                None
            });
            let parts: Vec<_> = nodes
                .iter()
                .map(|id| copies[slot(id)].unwrap_or(root))
                .collect();
            builder.apply(Op::Tuple, &parts)
        },
    )?;
    let mut evaluator = Evaluator::new(&linearize(&all));
    prepare(&mut evaluator);
    let offset = |at: u32| (at as f32 + 0.5) / SIDE as f32 - 0.5;
    let point = |at| Point::at_uv([0.5; 2]).shifted(offset(at % SIDE), offset(at / SIDE));
    let points: Vec<Point> = (0..SIDE * SIDE).map(point).collect();
    let values = evaluator.evaluate(&points);
    let texels = |node| (0..points.len()).map(|at| values.get(at, node)).collect();
    (0..nodes.len()).map(|node| picture(texels(node))).collect()
}

fn picture(mut values: Vec<Value>) -> Result<Thumbnail, Error> {
    let first = values[0];
    let lanes = values.iter().flat_map(|value| value.components().take(3));
    let finite = lanes.filter(|x| x.is_finite());
    let (low, high) = finite.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), x| {
        (low.min(x), high.max(x))
    });
    let (side, caption) = if values.iter().all(|value| value.is_identical(&first)) {
        values.truncate(1);
        (1, first.to_string())
    } else {
        (SIDE, format!("{low:.3} to {high:.3}"))
    };
    // A picture that leaves the unit range is stretched over its own, or it would be blank.
    let is_stretched = side > 1 && high > low && (low < 0.0 || high > 1.0);
    let shade = |value: &Value, x: f32| match value.ty() {
        _ if is_stretched => (x - low) / (high - low),
        Type::Float3 | Type::Float4 => color::linear_to_srgb(x),
        _ => x,
    };
    let texel = |value: &Value| {
        let [r, g, b, _] = value
            .broadcast()
            .map(|x| (shade(value, x) * 255.0).round() as u8);
        if value.is_finite() {
            [r, g, b, 255]
        } else {
            [255, 0, 255, 255]
        }
    };
    let png = Image::new(side, side, Texels::U8(values.iter().map(texel).collect()))?.encode()?;
    Ok(Thumbnail {
        url: format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)),
        caption,
        flat: side == 1,
    })
}
