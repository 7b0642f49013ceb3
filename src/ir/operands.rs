//! The operands of an instruction, held in place so that lists copy and drop as plain bytes.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::ValueId;
use crate::op::{Op, PACKED};

/// As many as any op takes. Of those with no fixed number, a pack takes the most.
const CAPACITY: usize = {
    let (mut most, mut ops) = (PACKED + 1, Op::FIXED);
    while let [op, rest @ ..] = ops {
        let count = op.declaration().arguments.len();
        most = if count > most { count } else { most };
        ops = rest;
    }
    most
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Operands {
    /// Those past `count` are zero.
    values: [ValueId; CAPACITY],
    count: u8,
}

impl Operands {
    pub const NONE: Operands = Operands {
        values: [ValueId(0); _],
        count: 0,
    };

    #[inline]
    pub fn one(value: ValueId) -> Operands {
        Operands::from_iter([value])
    }
}

/// Panics on more values than a call that typechecks can have.
impl FromIterator<ValueId> for Operands {
    #[inline]
    fn from_iter<I: IntoIterator<Item = ValueId>>(values: I) -> Operands {
        let mut operands = Operands::NONE;
        for value in values {
            operands.values[usize::from(operands.count)] = value;
            operands.count += 1;
        }
        operands
    }
}

impl Deref for Operands {
    type Target = [ValueId];

    #[inline]
    fn deref(&self) -> &[ValueId] {
        &self.values[..usize::from(self.count)]
    }
}

impl DerefMut for Operands {
    #[inline]
    fn deref_mut(&mut self) -> &mut [ValueId] {
        &mut self.values[..usize::from(self.count)]
    }
}

impl fmt::Debug for Operands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
