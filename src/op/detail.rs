//! What the ops of loops, externs and the root hold besides their name, and how files spell it.

use super::Op;
use crate::limits;
use crate::material::{ExternIndex, Port};
use crate::value::Type;

/// How many loops enclose a loop. That is all that ties a body to its loop, so equal bodies are
/// one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopDepth(pub(crate) u8);

/// The depth of a loop, and the most rounds that it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    depth: LoopDepth,
    /// As bytes, which keeps an `Op` at four.
    count: [u8; 2],
}

impl Loop {
    pub(crate) const fn new(depth: LoopDepth, count: u16) -> Loop {
        let count = count.to_le_bytes();
        Loop { depth, count }
    }

    /// The depth, which the body's [`Op::LoopState`] and [`Op::LoopIndex`] name.
    pub const fn depth(self) -> LoopDepth {
        self.depth
    }

    /// The most rounds.
    pub const fn count(self) -> u32 {
        u16::from_le_bytes(self.count) as u32
    }
}

/// One value of a loop's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateValue {
    pub(crate) depth: LoopDepth,
    pub(crate) position: u8,
    pub(crate) ty: Type,
}

impl StateValue {
    /// The depth of its loop.
    pub const fn depth(self) -> LoopDepth {
        self.depth
    }

    /// Its place in the state.
    pub const fn position(self) -> usize {
        self.position as usize
    }
}

impl Op {
    /// The detail of any op as a number, for hashes. Externs differ by name, not by position.
    #[inline]
    pub(super) fn detail_bits(self) -> u32 {
        match self {
            Op::Swizzle(swizzle) => swizzle.bits().into(),
            Op::Surface(layers) => layers.bits().into(),
            Op::Material(ports) => ports.bits().into(),
            Op::LoopIndex(depth) => depth.0.into(),
            Op::Repeat(own) => own.count() << 8 | u32::from(own.depth.0),
            Op::LoopState(x) | Op::LoopResult(x) => {
                u32::from_le_bytes([x.depth.0, x.position, x.ty as u8, 0])
            }
            _ => 0,
        }
    }

    /// The detail as dumps spell it. Lanes and layers have keys of their own there.
    pub(crate) fn detail(self) -> Option<String> {
        Some(match self {
            Op::Material(ports) => Vec::from_iter(ports.iter().map(Port::name)).join("."),
            Op::Extern(index) => index.0.to_string(),
            Op::LoopIndex(depth) => depth.0.to_string(),
            Op::Repeat(own) => format!("{}.{}", own.depth.0, own.count()),
            Op::LoopState(x) | Op::LoopResult(x) => {
                format!("{}.{}.{}", x.depth.0, x.position, x.ty)
            }
            _ => return None,
        })
    }

    /// The inverse of [`Op::name`] and [`Op::detail`].
    pub(crate) fn with_detail(name: &str, detail: &str) -> Option<Op> {
        let parts: Vec<&str> = detail.split_terminator('.').collect();
        let depth = |text: &str| {
            let depth = text.parse().ok().filter(|&x| x < limits::LOOP_DEPTH);
            depth.map(LoopDepth)
        };
        let value = |[own, position, ty]: [&str; 3]| {
            Some(StateValue {
                depth: depth(own)?,
                position: position.parse().ok()?,
                ty: Type::from_name(ty).filter(|ty| ty.width() > 0)?,
            })
        };
        Some(match (name, &parts[..]) {
            ("material", ports) => {
                let ports = ports.iter().map(|port| Port::from_name(port));
                Op::Material(ports.collect::<Option<_>>()?)
            }
            ("extern", [index]) => Op::Extern(ExternIndex(index.parse().ok()?)),
            ("loop_index", [own]) => Op::LoopIndex(depth(own)?),
            ("repeat", [own, count]) => Op::Repeat(Loop::new(depth(own)?, count.parse().ok()?)),
            ("loop_state", &[a, b, c]) => Op::LoopState(value([a, b, c])?),
            ("loop_result", &[a, b, c]) => Op::LoopResult(value([a, b, c])?),
            _ => return None,
        })
    }
}
