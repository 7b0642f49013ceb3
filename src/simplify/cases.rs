//! The cases in each of which the bound is to hold: parameter values, a moment, and pixels.

use std::sync::Arc;

use fastrand::Rng;

use super::points::{Pixels, Scene};
use super::subject::{Subject, drawn};
use crate::backend::cpu::Evaluator;
use crate::dag::Node;
use crate::images::{Image, Stack, Texels};
use crate::material::{Parameter, ParameterKind, TextureShape};
use crate::op::Op;
use crate::op::math::{exp2, lerp};
use crate::value::{Type, Value};

const IN_BOTH_SPACES: [[Op; 2]; 3] = [
    [Op::Position, Op::ObjectPosition],
    [Op::Normal, Op::ObjectNormal],
    [Op::Tangent, Op::ObjectTangent],
];
/// So coarse that a footprint does not average a stand-in away.
const STAND_IN_SIDE: u32 = 4;

#[derive(Clone)]
pub(super) struct Case {
    /// One for each of the subject's parameters.
    pub values: Vec<Value>,
    /// An image for each of the subject's blank textures, unless they keep their fallbacks.
    pub stand_ins: Vec<Option<Stack>>,
    pub pixels: Arc<Pixels>,
}

#[derive(Clone, Copy)]
pub(super) enum Effort {
    Search,
    Check,
}

/// The first two cases have the defaults, and the next two the ends of all ranges. Of the others,
/// half have corners of the ranges.
pub(super) fn draw(
    subject: &Subject<'_>,
    effort: Effort,
    footprint: f32,
    rng: &mut Rng,
) -> Vec<Case> {
    let reads =
        |ops: &[Op]| (subject.dag.nodes()).any(|x| x.op().is_some_and(|op| ops.contains(&op)));
    // Lobes turn with the normal, but a pattern that reads it can differ on each face of a cube.
    let patterns = drawn(&subject.dag, false);
    let is_normal = |node: &Node<'_>| matches!(node.op(), Some(Op::Normal | Op::ObjectNormal));
    let varies = patterns.iter().any(is_normal)
        || !subject.parameters.is_empty()
        || !subject.blanks.is_empty()
        || reads(&[Op::Time, Op::Frame, Op::Ddx, Op::Ddy, Op::ObjectOrigin]);
    let (count, pixels) = match (effort, varies) {
        (Effort::Search, false) => (2, 1024),
        (Effort::Search, true) => (8, 512),
        (Effort::Check, false) => (2, 8192),
        (Effort::Check, true) => (24, 2048),
    };
    // Only then does it matter where the object stands.
    let moves_object = reads(&[Op::ObjectOrigin, Op::ObjectScale])
        || (subject.dag.nodes()).any(|node| node.op().is_some_and(Op::is_transform))
        || IN_BOTH_SPACES
            .iter()
            .any(|ops| ops.iter().all(|&op| reads(&[op])));
    let case = |at: usize| {
        let value = |parameter: &Parameter| match at {
            0 | 1 => default_of(parameter),
            2 => within(parameter, || 1.0),
            3 => within(parameter, || 0.0),
            _ if at % 4 < 2 => within(parameter, || f32::from(rng.bool())),
            _ => within(parameter, || rng.f32()),
        };
        let values = subject.parameters.iter().map(value).collect();
        let stand_in = |&(_, shape): &(String, _)| match at {
            1 => None,
            2 => Some(stand_in(shape, 1, || u32::MAX)),
            3 => Some(stand_in(shape, 1, || 0)),
            _ if at.is_multiple_of(3) => Some(stand_in(shape, STAND_IN_SIDE, || rng.u32(..))),
            _ => Some(stand_in(shape, 1, || rng.u32(..))),
        };
        let stand_ins = subject.blanks.iter().map(stand_in).collect();
        let scene = Scene {
            face: (at % 2 == 1).then_some(at / 2),
            moves_object: moves_object && at.is_multiple_of(4),
            moment: match at {
                0 => None,
                1 => Some(0.0),
                _ => Some(rng.f32()),
            },
            footprint,
            // With no footprint, the material may be seen from any distance.
            step: match at {
                _ if footprint > 0.0 => footprint,
                0 | 1 => Evaluator::DEFAULT_STEP,
                _ => Evaluator::DEFAULT_STEP * exp2(6.0 * rng.f32() - 2.0),
            },
        };
        Case {
            values,
            stand_ins,
            pixels: Arc::new(Pixels::new(subject.options, scene, pixels, rng)),
        }
    };
    (0..count).map(case).collect()
}

fn stand_in(shape: TextureShape, side: u32, mut texel: impl FnMut() -> u32) -> Stack {
    let texels = (0..side * side).map(|_| texel().to_le_bytes());
    let image = Image::new(side, side, Texels::U8(texels.collect()));
    Stack::uniform(shape, Arc::new(image.expect("the texels fill it")))
}

fn default_of(parameter: &Parameter) -> Value {
    let default = parameter.default_value();
    default.expect("the subject lists only parameters with a value")
}

/// The value whose lanes lie at the shares of the parameter's range that `share` gives.
pub(super) fn within(parameter: &Parameter, mut share: impl FnMut() -> f32) -> Value {
    let default = default_of(parameter);
    let ty = default.ty();
    let lanes = default.lanes().map(|lane| {
        let [low, high] = range(parameter, lane);
        match ty {
            Type::Bool | Type::Int => (low + (high + 1.0 - low) * share()).floor().min(high),
            _ => lerp(low, high, share()),
        }
    });
    Value::from_lanes(ty, lanes)
}

/// Evenly spaced values from one end of a parameter's range to the other. Of whole numbers it
/// gives each, unless there are very many.
pub(super) fn across(parameter: &Parameter) -> Vec<Value> {
    let steps: u16 = if parameter.ty().is_float() { 32 } else { 256 };
    let value = |step| within(parameter, || f32::from(step) / f32::from(steps));
    let mut values = Vec::from_iter((0..=steps).map(value));
    values.dedup();
    values
}

/// An end that is not stated is that of the unit range, or half or twice a larger default.
fn range(parameter: &Parameter, default: f32) -> [f32; 2] {
    let [low, high] = match &parameter.kind {
        ParameterKind::Enum { values, .. } => return [0.0, values.len() as f32 - 1.0],
        _ if parameter.ty() == Type::Bool => return [0.0, 1.0],
        _ if default > 1.0 => [default / 2.0, default * 2.0],
        _ if default < -1.0 => [default * 2.0, default / 2.0],
        _ if default < 0.0 => [-1.0, 1.0],
        _ => [0.0, 1.0],
    };
    let low = (parameter.min).unwrap_or(low.min(parameter.max.unwrap_or(low)));
    [low, parameter.max.unwrap_or(high.max(low))]
}
