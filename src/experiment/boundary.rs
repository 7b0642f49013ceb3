//! The places where guards matter, which random values never hit: zeros, whole numbers, equal
//! edges, and the material's own numbers with their multiples.

use fastrand::Rng;

use crate::backend::cpu::Point;
use crate::dag::{Dag, NodeKind};
use crate::material::Parameter;
use crate::value::Value;

/// So many of the material's numbers are tried.
const NUMBERS: usize = 24;
/// The points at which each input has a value of its own.
const MIXED_POINTS: usize = 64;
/// UVs and colours stay within this; times and positions do not.
const LARGEST_UV: f32 = 16.0;

/// How a set of parameters is chosen.
#[derive(Clone, Copy)]
pub(super) enum Setting {
    SomeAtZero,
    AtEnds,
    AllEqual,
    Whole,
}

impl Setting {
    pub const ALL: [Setting; 4] = [
        Setting::SomeAtZero,
        Setting::AtEnds,
        Setting::AllEqual,
        Setting::Whole,
    ];

    /// `None` leaves the default.
    pub fn value(self, parameter: &Parameter, rng: &mut Rng) -> Option<Value> {
        let ty = Some(parameter.ty()).filter(|ty| ty.is_float())?;
        let lane = match self {
            Setting::SomeAtZero => rng.bool().then_some(0.0)?,
            Setting::AtEnds if rng.bool() => parameter.min.unwrap_or(0.0),
            Setting::AtEnds => parameter.max.unwrap_or(1.0),
            Setting::AllEqual => 0.5,
            Setting::Whole => rng.u8(1..64).into(),
        };
        let lane = parameter.min.map_or(lane, |min| lane.max(min));
        let lane = parameter.max.map_or(lane, |max| lane.min(max));
        Some(Value::from_lanes(ty, [lane; 4]))
    }
}

/// Points whose inputs lie on boundaries. `random` gives the rest of each.
pub(super) fn points(dag: &Dag, rng: &mut Rng, random: fn(&mut Rng) -> Point) -> Vec<Point> {
    let mut own = numbers(dag);
    rng.shuffle(&mut own);
    own.truncate(NUMBERS);
    own.extend([0.0, 0.5, 1.0]);
    let around = |&x: &f32| {
        let multiples = (1..=7u8).map(move |times| x * f32::from(times));
        multiples.chain([-x, 1.0 - x, 1.0 / x, x + 1.0 / 128.0])
    };
    let mut values: Vec<f32> = own.iter().flat_map(around).collect();
    values.extend((0..128u8).map(f32::from));
    values.retain(|x| x.abs() < 1e9);
    values.sort_by(f32::total_cmp);
    values.dedup();
    let even = values.iter().map(|&x| with_inputs(random(rng), || x));
    let mut points: Vec<Point> = even.collect();
    let mixed = |_| with_inputs(random(rng), || own[rng.usize(..own.len())]);
    points.extend((0..MIXED_POINTS).map(mixed));
    points
}

/// The distinct lanes of the constants and defaults.
fn numbers(dag: &Dag) -> Vec<f32> {
    let values = dag.nodes().filter_map(|node| match node.kind() {
        NodeKind::Constant(value) => Some(value),
        NodeKind::Parameter(index) => dag.parameters()[index.index()].default_value(),
        _ => None,
    });
    let lanes = values.flat_map(|value| value.components());
    let mut numbers: Vec<f32> = lanes.filter(|x| x.abs() < 1e9).collect();
    numbers.sort_by(f32::total_cmp);
    numbers.dedup();
    numbers
}

fn with_inputs(point: Point, mut next: impl FnMut() -> f32) -> Point {
    let mut small = |random: f32| {
        Some(next())
            .filter(|x| x.abs() <= LARGEST_UV)
            .unwrap_or(random)
    };
    Point {
        uv: point.uv.map(&mut small),
        uv1: point.uv1.map(&mut small),
        color: point.color.map(&mut small),
        position: [(); 3].map(|()| next()),
        time: next(),
        frame: next(),
        ..point
    }
}
