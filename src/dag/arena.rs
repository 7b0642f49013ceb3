//! Node storage and interning.

use hashbrown::HashTable;
use slotmap::{DefaultKey, SlotMap};
use twox_hash::XxHash3_128;

use super::NodeId;
use crate::depends::Depends;
use crate::material::{ExternIndex, ParameterIndex, Scope};
use crate::op::Op;
use crate::op::calls::Calls;
use crate::op::range::Range;
use crate::value::{Rate, Type, Value};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    Constant(Value),
    Call {
        op: Op,
        operands: Operands,
        depends: Depends,
    },
    Parameter(ParameterIndex, Depends),
    Temporary {
        index: u32,
        expression: Operands,
        depends: Depends,
    },
}

/// A run of the arena's shared operand list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operands {
    first: u32,
    count: u32,
}

impl Operands {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// A node, apart from the type and rate in its handle. Packed, it fills a slot of 48 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(4))]
pub(crate) struct Record {
    pub body: Body,
    pub range: Range,
    /// A hash of the structure, in which a parameter is only its type.
    pub shape: u64,
    /// A hash of the names of the parameters below, which breaks ties between equal shapes.
    pub names: u32,
    /// The first call whose newest operand this is. Most calls are found here, next to a node
    /// that is still in the cache, and never enter the hash table.
    first_user: Option<NodeId>,
}

impl Record {
    #[inline]
    pub fn op(&self) -> Option<Op> {
        match self.body {
            Body::Call { op, .. } => Some(op),
            _ => None,
        }
    }

    #[inline]
    pub fn depends(&self) -> Depends {
        match self.body {
            Body::Constant(_) => Depends::NOTHING,
            Body::Call { depends, .. }
            | Body::Parameter(_, depends)
            | Body::Temporary { depends, .. } => depends,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Arena {
    records: SlotMap<DefaultKey, Record>,
    operands: Vec<NodeId>,
    /// Each handle with its hash, so that growing the table touches no node.
    interner: HashTable<(NodeId, u32)>,
    /// A hash of each extern's name, which counts like that of a parameter.
    extern_names: Vec<u32>,
}

/// Whether interning made the node or found it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interned {
    New,
    Existing,
}

/// A folded multiply. Not a library's hasher, because operand order and thus every output depends
/// on it, and must not change with a dependency or the platform.
#[inline]
pub(crate) fn mix(state: u64, word: u64) -> u64 {
    let product = u128::from(state.rotate_left(23) ^ word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64 ^ state
}

fn name_hash(name: &str) -> u32 {
    XxHash3_128::oneshot(name.as_bytes()) as u32
}

#[inline]
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Arena {
    pub fn with_capacity(nodes: usize) -> Arena {
        Arena {
            records: SlotMap::with_capacity(nodes),
            operands: Vec::with_capacity(2 * nodes),
            interner: HashTable::with_capacity(nodes / 2),
            extern_names: Vec::new(),
        }
    }

    /// The number of nodes ever made, reachable or not.
    pub fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    fn insert(&mut self, rate: Rate, ty: Type, record: Record) -> NodeId {
        NodeId::new(self.records.insert(record), rate, ty)
    }

    /// A call's arguments or a temporary's expression.
    #[inline]
    pub fn operands(&self, id: NodeId) -> &[NodeId] {
        &self.operands[self.operand_places(id)]
    }

    #[inline]
    pub fn operand_at(&self, place: usize) -> NodeId {
        self.operands[place]
    }

    /// Where [`Arena::operands`] lie in the shared list.
    #[inline]
    pub fn operand_places(&self, id: NodeId) -> std::ops::Range<usize> {
        match self[id].body {
            Body::Call { operands, .. }
            | Body::Temporary {
                expression: operands,
                ..
            } => operands.range(),
            Body::Constant(_) | Body::Parameter(..) => 0..0,
        }
    }

    #[inline]
    pub fn constant(&mut self, value: Value) -> NodeId {
        let [x, y, z, w] = value.bits().map(u64::from);
        let shape = mix(mix(value.ty() as u64 + 1, x | y << 32), z | w << 32);
        let hash = shape as u32;
        let is_same = |&(id, _): &(NodeId, u32)| matches!(self.records[id.key()].body, Body::Constant(other) if other.is_identical(&value));
        if let Some(&(id, _)) = self.interner.find(spread(hash), is_same) {
            return id;
        }
        let id = self.insert(
            Rate::Constant,
            value.ty(),
            Record {
                body: Body::Constant(value),
                range: Range::of_value(&value),
                shape,
                names: 0,
                first_user: None,
            },
        );
        self.interner
            .insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        id
    }

    pub fn parameter(
        &mut self,
        index: ParameterIndex,
        ty: Type,
        scope: Scope,
        name: &str,
    ) -> NodeId {
        let depends = scope.depends();
        self.insert(
            depends.rate(),
            ty,
            Record {
                body: Body::Parameter(index, depends),
                range: Range::of_parameter(ty),
                shape: mix(0x70_61_72_61_6d, (scope as u64) << 8 | ty as u64),
                names: name_hash(name),
                first_user: None,
            },
        )
    }

    pub fn name_extern(&mut self, name: &str) {
        self.extern_names.push(name_hash(name));
    }

    /// The call with these operands; an equal one that exists already, if `share` is set.
    #[inline]
    pub fn call(
        &mut self,
        op: Op,
        ty: Type,
        operands: impl Iterator<Item = NodeId>,
        share: bool,
    ) -> (NodeId, Interned) {
        // Most calls are new, so the operands go straight to where they will stay.
        let run = self.push_operands(operands);
        let (id, interned) = match share {
            true => self.intern_call(op, ty, run),
            false => (self.push_call(op, ty, run), Interned::New),
        };
        if interned == Interned::Existing {
            self.operands.truncate(run.first as usize);
        }
        (id, interned)
    }

    #[inline]
    fn intern_call(&mut self, op: Op, ty: Type, run: Operands) -> (NodeId, Interned) {
        let operands = &self.operands[run.range()];
        let is_same = |id: NodeId| {
            matches!(self[id].body, Body::Call { op: other, operands: theirs, .. }
                if other == op && self.operands[theirs.range()] == *operands)
        };
        if let Some(&newest) = operands.iter().max_by_key(|id| id.index()) {
            match self[newest].first_user {
                Some(user) if is_same(user) => return (user, Interned::Existing),
                Some(_) => {}
                None => {
                    let id = self.push_call(op, ty, run);
                    self.records[newest.key()].first_user = Some(id);
                    return (id, Interned::New);
                }
            }
        }
        let hash = operands
            .iter()
            .fold(op.seed(), |hash, id| mix(hash, id.index() as u64)) as u32;
        let found = self
            .interner
            .find(spread(hash), |&(id, own)| own == hash && is_same(id));
        if let Some(&(id, _)) = found {
            return (id, Interned::Existing);
        }
        let id = self.push_call(op, ty, run);
        self.interner
            .insert_unique(spread(hash), (id, hash), |&(_, hash)| spread(hash));
        (id, Interned::New)
    }

    #[inline]
    fn push_call(&mut self, op: Op, ty: Type, run: Operands) -> NodeId {
        let operands = &self.operands[run.range()];
        let mut depends = Depends::NOTHING;
        let (mut shape, mut names) = (op.seed(), 0);
        if let Op::Extern(index) = op {
            names = self
                .extern_names
                .get(index.index())
                .map_or(0, |&name| name.into());
        }
        for &operand in operands {
            let operand = &self[operand];
            depends = depends | operand.depends();
            shape = mix(shape, operand.shape);
            names = mix(names, u64::from(operand.names));
        }
        let depends = op.depends(depends);
        self.insert(
            depends.rate(),
            ty,
            Record {
                body: Body::Call {
                    op,
                    operands: run,
                    depends,
                },
                range: Range::of_call(op, operands, |at| self[operands[at]].range),
                shape,
                names: names as u32,
                first_user: None,
            },
        )
    }

    #[inline]
    fn push_operands(&mut self, operands: impl Iterator<Item = NodeId>) -> Operands {
        let first = self.operands.len() as u32;
        self.operands.extend(operands);
        let count = self.operands.len() as u32 - first;
        Operands { first, count }
    }

    /// Ends interning, after which nodes may be edited in place.
    pub fn seal(&mut self) {
        self.interner = HashTable::new();
    }

    pub fn renumber_parameter(&mut self, id: NodeId, index: ParameterIndex) {
        self.records[id.key()].body = Body::Parameter(index, self[id].depends());
    }

    /// Gives a call of an extern the position that `renumber` says.
    pub fn renumber_extern(&mut self, id: NodeId, renumber: impl Fn(ExternIndex) -> ExternIndex) {
        if let Body::Call {
            op: Op::Extern(index),
            ..
        } = &mut self.records[id.key()].body
        {
            *index = renumber(*index);
        }
    }

    pub fn temporary(&mut self, index: u32, expression: NodeId) -> NodeId {
        let body = Body::Temporary {
            index,
            expression: self.push_operands(std::iter::once(expression)),
            depends: self[expression].depends(),
        };
        self.insert(
            expression.rate(),
            expression.ty(),
            Record {
                body,
                ..self[expression]
            },
        )
    }

    /// The arguments of a call, to redirect them; empty for other nodes.
    pub fn arguments_mut(&mut self, id: NodeId) -> &mut [NodeId] {
        match self[id].body {
            Body::Call { operands, .. } => &mut self.operands[operands.range()],
            _ => &mut [],
        }
    }

    /// The nodes that `root` reaches, each after its operands. The order depends on structure
    /// alone.
    pub fn post_order(&self, root: NodeId) -> Vec<NodeId> {
        let mut order = Vec::with_capacity(self.len());
        let mut seen = vec![false; self.len()];
        let mut users = Vec::with_capacity(16);
        let (mut id, mut rest) = (root, self.operands(root).iter());
        loop {
            if let Some(&next) = rest.find(|x| !std::mem::replace(&mut seen[x.index()], true)) {
                users.push((id, rest));
                (id, rest) = (next, self.operands(next).iter());
                continue;
            }
            order.push(id);
            let Some(user) = users.pop() else {
                return order;
            };
            (id, rest) = user;
        }
    }
}

impl std::ops::Index<NodeId> for Arena {
    type Output = Record;

    #[inline]
    fn index(&self, id: NodeId) -> &Record {
        &self.records[id.key()]
    }
}

impl Calls for Arena {
    type Id = NodeId;

    fn op_of(&self, id: NodeId) -> Option<Op> {
        self[id].op()
    }

    fn type_of(&self, id: NodeId) -> Type {
        id.ty()
    }

    fn depends_of(&self, id: NodeId) -> Depends {
        self[id].depends()
    }

    fn operands_of(&self, id: NodeId) -> &[NodeId] {
        self.operands(id)
    }
}
