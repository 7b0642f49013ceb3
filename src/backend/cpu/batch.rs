//! Running one step for a batch of points.
//!
//! Each op's meaning is inlined into a loop over the batch, which the compiler vectorises once
//! for each instruction set. Results go to the stack first, so no store can alias a load.

use fearless_simd::Level;

use super::Point;
use super::tape::Step;
use crate::op::Op;
use crate::op::kernel::{Kernel, Loop};
use crate::value::Lanes;

/// Points in a batch: enough to hide the cost of a step, and few enough for the first-level
/// cache. Unoptimised builds would only pay for the padding.
pub(super) const BATCH: usize = if cfg!(debug_assertions) { 8 } else { 128 };

/// One lane of a value at each point of a batch.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Column(pub [f32; BATCH]);

impl Column {
    pub const ZERO: Column = Column([0.0; BATCH]);
}

/// Compiles `$body` for each instruction set, and runs the one for `$level`.
macro_rules! vectorized {
    ($level:expr, $body:expr) => {
        fearless_simd::dispatch!($level, _ => $body)
    };
}
pub(super) use vectorized;

/// A step, with the columns that it works on.
pub(super) struct Batch<'a> {
    pub level: Level,
    pub step: &'a Step,
    pub columns: &'a mut [Column],
}

impl Batch<'_> {
    #[inline(always)]
    pub fn input(&self, index: usize) -> &[f32; BATCH] {
        &self.columns[self.step.inputs[index] as usize].0
    }

    #[inline(always)]
    pub fn store(&mut self, lane: usize, result: &Column) {
        if let Some(column) = self.step.outputs[lane] {
            self.columns[column as usize] = *result;
        }
    }

    #[inline(always)]
    fn arguments<const N: usize>(&self) -> Arguments<'_, N> {
        let mut arguments = [[&Column::ZERO.0; 4]; N];
        for (index, column) in arguments.as_flattened_mut().iter_mut().enumerate() {
            *column = self.input(index);
        }
        Arguments(arguments)
    }

    #[inline(always)]
    fn store_all(&mut self, results: &[Column; 4]) {
        for (lane, result) in results.iter().enumerate() {
            self.store(lane, result);
        }
    }

    pub fn fill(mut self, x: f32) {
        vectorized!(self.level, self.store(0, &Column([x; BATCH])));
    }

    pub fn load(self, input: Op, points: &[Point]) {
        // The usual inputs get a loop each, in which no match is left.
        match input {
            Op::TexCoord0 => self.transpose(points, |point| point.uv),
            Op::Position => self.transpose(points, |point| point.position),
            Op::Normal => self.transpose(points, |point| point.normal),
            Op::Tangent => self.transpose(points, |point| point.tangent),
            _ => self.transpose(points, |point| point.input(input)),
        }
    }

    /// Stores the lanes that `at` gives for each place in the batch.
    pub fn generate(mut self, lanes: impl Fn(usize) -> Lanes) {
        let mut results = [Column::ZERO; 4];
        (0..BATCH).for_each(|at| set(&mut results, at, lanes(at)));
        self.store_all(&results);
    }

    pub fn transform(mut self, op: Op, points: &[Point]) {
        let (arguments, mut results) = (self.arguments::<1>(), [Column::ZERO; 4]);
        for (at, point) in points.iter().enumerate() {
            set(&mut results, at, point.transform(op, arguments.at(at)[0]));
        }
        self.store_all(&results);
    }

    fn transpose<const N: usize>(mut self, points: &[Point], field: impl Fn(&Point) -> [f32; N]) {
        let mut lanes = [Column::ZERO; N];
        for (at, point) in points.iter().take(BATCH).enumerate() {
            for (lane, x) in lanes.iter_mut().zip(field(point)) {
                lane.0[at] = x;
            }
        }
        for (lane, result) in lanes.iter().enumerate() {
            self.store(lane, result);
        }
    }

    /// Both points of a pair get the difference between them, as on a GPU.
    pub fn difference(mut self, apart: usize) {
        let x = self.input(0);
        let result = Column(std::array::from_fn(|at| x[at | apart] - x[at & !apart]));
        self.store(0, &result);
    }
}

struct Arguments<'a, const N: usize>([[&'a [f32; BATCH]; 4]; N]);

impl<const N: usize> Arguments<'_, N> {
    #[inline(always)]
    fn at(&self, at: usize) -> [Lanes; N] {
        let mut values = [[0.0; 4]; N];
        for (value, [x, y, z, w]) in values.iter_mut().zip(&self.0) {
            *value = [x[at], y[at], z[at], w[at]];
        }
        values
    }
}

#[inline(always)]
fn get<const N: usize>(columns: &[Column; N], at: usize) -> [f32; N] {
    let mut lanes = [0.0; N];
    for (x, column) in lanes.iter_mut().zip(columns) {
        *x = column.0[at];
    }
    lanes
}

#[inline(always)]
fn set<const N: usize>(columns: &mut [Column; N], at: usize, lanes: [f32; N]) {
    for (column, x) in columns.iter_mut().zip(&lanes) {
        column.0[at] = *x;
    }
}

impl Kernel for Batch<'_> {
    type Output = ();

    fn lanewise<const N: usize>(mut self, meaning: impl Fn([f32; N]) -> f32) {
        vectorized!(self.level, {
            let mut inputs = [&Column::ZERO.0; N];
            for (index, input) in inputs.iter_mut().enumerate() {
                *input = self.input(index);
            }
            let mut result = Column::ZERO;
            for (at, result) in result.0.iter_mut().enumerate() {
                let mut arguments = [0.0; N];
                for (argument, input) in arguments.iter_mut().zip(&inputs) {
                    *argument = input[at];
                }
                *result = meaning(arguments);
            }
            self.store(0, &result);
        });
    }

    fn vector<const N: usize>(mut self, meaning: impl Fn([Lanes; N]) -> Lanes) {
        vectorized!(self.level, {
            let (arguments, mut results) = (self.arguments(), [Column::ZERO; 4]);
            for at in 0..BATCH {
                set(&mut results, at, meaning(arguments.at(at)));
            }
            self.store_all(&results);
        });
    }

    fn looped<const N: usize, L: Loop>(mut self, meaning: impl Fn([Lanes; N]) -> L) {
        vectorized!(self.level, {
            let (arguments, mut results) = (self.arguments(), [Column::ZERO; 4]);
            let (mut carried, mut rounds) = ([Column::ZERO; 5], 0);
            for at in 0..BATCH {
                set(&mut carried, at, L::START);
                rounds = meaning(arguments.at(at)).rounds().max(rounds);
            }
            for index in 0..rounds {
                for at in 0..BATCH {
                    let next = meaning(arguments.at(at)).round(index, get(&carried, at));
                    set(&mut carried, at, next);
                }
            }
            for at in 0..BATCH {
                set(
                    &mut results,
                    at,
                    meaning(arguments.at(at)).finish(get(&carried, at)),
                );
            }
            self.store_all(&results);
        });
    }

    fn external(self) {
        unreachable!(
            "the tape has an action of its own for {:?}",
            self.step.action
        )
    }
}
