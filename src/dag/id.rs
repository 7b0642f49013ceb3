//! The handle of a node.

use std::fmt;
use std::num::NonZeroU32;

use slotmap::{DefaultKey, Key, KeyData};

use crate::value::{Rate, Type};

const TYPE_BITS: u32 = 4;
const RATE_BITS: u32 = 2;
const INDEX_SHIFT: u32 = TYPE_BITS + RATE_BITS;
const _: () = assert!(Type::ALL.len() <= 1 << TYPE_BITS && Rate::ALL.len() <= 1 << RATE_BITS);

/// Nodes are never removed, so every key of the arena has this version.
const FIRST_VERSION: u64 = 1 << 32;

/// A handle to a node. It is meaningful in the builder that made it and in the finished DAG. The
/// default names no node.
// The arena's index, above the node's rate and type. So an `Expr` is two words and stays in
// registers, and asking for either reads no node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    #[inline]
    pub(super) fn new(key: DefaultKey, rate: Rate, ty: Type) -> NodeId {
        let index = key.data().as_ffi() ^ FIRST_VERSION;
        let packed = index << INDEX_SHIFT | (rate as u64) << TYPE_BITS | ty as u64;
        let packed = u32::try_from(packed).ok().and_then(NonZeroU32::new);
        NodeId(packed.expect("a DAG has fewer than 2^26 nodes"))
    }

    #[inline]
    pub(super) fn key(self) -> DefaultKey {
        KeyData::from_ffi(FIRST_VERSION | u64::from(self.0.get() >> INDEX_SHIFT)).into()
    }

    #[inline]
    pub(super) fn ty(self) -> Type {
        Type::ALL[self.0.get() as usize % (1 << TYPE_BITS)]
    }

    #[inline]
    pub(super) fn rate(self) -> Rate {
        Rate::ALL[(self.0.get() >> TYPE_BITS) as usize % (1 << RATE_BITS)]
    }

    /// The position in order of creation, for dense side tables.
    #[inline]
    pub(crate) fn index(self) -> usize {
        ((self.0.get() >> INDEX_SHIFT) as usize).wrapping_sub(1)
    }
}

impl Default for NodeId {
    /// The arena's first index is 1.
    fn default() -> NodeId {
        NodeId(NonZeroU32::MIN)
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeId").field(&self.index()).finish()
    }
}
