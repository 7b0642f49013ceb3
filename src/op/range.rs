//! What is known of the values that a node can take.

use super::Op;
use crate::value::Value;

/// Bounds that hold for every lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f32,
    pub high: f32,
}

impl Range {
    pub const ANY: Range = Range {
        low: f32::NEG_INFINITY,
        high: f32::INFINITY,
    };

    pub fn of_value(value: &Value) -> Range {
        let fold = |start, pick: fn(f32, f32) -> f32| value.components().fold(start, pick);
        Range {
            low: fold(f32::INFINITY, f32::min),
            high: fold(f32::NEG_INFINITY, f32::max),
        }
    }

    pub fn of_call(op: Op, argument: impl Fn(usize) -> Range) -> Range {
        match op {
            Op::Saturate => Range {
                low: 0.0,
                high: 1.0,
            },
            Op::Swizzle(_) => argument(0),
            _ => Range::ANY,
        }
    }
}
