//! What a node gives. The DAG knows only values: matrices and several results end here.

use std::fmt;
use std::rc::Rc;

use crate::dag::{Builder, Expr};
use crate::value::Type;

#[derive(Clone)]
pub(super) enum Item<'b, 'd> {
    Value(Expr<'b>),
    /// Two to four columns of one vector type.
    Matrix(Rc<[Expr<'b>]>),
    /// The results of a function, by name. None of them is a record.
    Record(Rc<[(&'d str, Item<'b, 'd>)]>),
    /// What a call passes for an input that it leaves to its default.
    Omitted,
}

/// A type that an author can declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Value(Type),
    /// So many columns of this type.
    Matrix(u8, Type),
    /// A float or a vector, as the call gives it. All such inputs of one call have one width.
    Floats,
}

impl Shape {
    /// Named as in WGSL: columns, then rows.
    pub const MATRICES: [(&str, Shape); 9] = [
        ("float2x2", Shape::Matrix(2, Type::Float2)),
        ("float2x3", Shape::Matrix(2, Type::Float3)),
        ("float2x4", Shape::Matrix(2, Type::Float4)),
        ("float3x2", Shape::Matrix(3, Type::Float2)),
        ("float3x3", Shape::Matrix(3, Type::Float3)),
        ("float3x4", Shape::Matrix(3, Type::Float4)),
        ("float4x2", Shape::Matrix(4, Type::Float2)),
        ("float4x3", Shape::Matrix(4, Type::Float3)),
        ("float4x4", Shape::Matrix(4, Type::Float4)),
    ];

    /// What a function's input can be.
    pub fn of_inputs() -> impl Iterator<Item = Shape> + Clone {
        let is_root = |ty: &Type| matches!(ty, Type::Surface | Type::Tuple);
        let types = Type::ALL.iter().copied().filter(move |ty| !is_root(ty));
        let matrices = Shape::MATRICES.into_iter().map(|(_, shape)| shape);
        types
            .map(Shape::Value)
            .chain([Shape::Floats])
            .chain(matrices)
    }

    pub fn name(self) -> &'static str {
        match self {
            Shape::Value(ty) => ty.name(),
            Shape::Matrix(columns, ty) => {
                Shape::MATRICES[(usize::from(columns) - 2) * 3 + ty.width() - 2].0
            }
            Shape::Floats => "floats",
        }
    }

    /// The shape in a call whose `floats` are of this type.
    pub fn given(self, floats: Type) -> Shape {
        match self {
            Shape::Floats => Shape::Value(floats),
            _ => self,
        }
    }

    /// Something of this shape, for checking types.
    pub fn stand_in<'b, 'd>(self, builder: &'b Builder) -> Item<'b, 'd> {
        let value = |ty| builder.stand_in(ty);
        match self {
            Shape::Value(ty) => Item::Value(value(ty)),
            Shape::Matrix(columns, ty) => Item::Matrix((0..columns).map(|_| value(ty)).collect()),
            Shape::Floats => Item::Value(value(Type::Float)),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl<'b, 'd> Item<'b, 'd> {
    pub fn value(&self) -> Option<Expr<'b>> {
        match *self {
            Item::Value(value) => Some(value),
            _ => None,
        }
    }

    /// `None` for a record.
    pub fn shape(&self) -> Option<Shape> {
        match self {
            Item::Value(value) => Some(Shape::Value(value.ty())),
            Item::Matrix(columns) => Some(Shape::Matrix(columns.len() as u8, columns[0].ty())),
            Item::Record(_) | Item::Omitted => None,
        }
    }

    /// The nodes of a value or a matrix.
    pub fn columns(&self) -> &[Expr<'b>] {
        match self {
            Item::Value(value) => std::slice::from_ref(value),
            Item::Matrix(columns) => columns,
            Item::Record(_) | Item::Omitted => &[],
        }
    }

    pub fn members(&self) -> &[(&'d str, Item<'b, 'd>)] {
        match self {
            Item::Record(members) => members,
            _ => &[],
        }
    }

    /// Every node in it.
    pub fn values(&self) -> impl Iterator<Item = Expr<'b>> {
        let inner = self.members().iter().flat_map(|(_, item)| item.columns());
        self.columns().iter().chain(inner).copied()
    }

    /// An item of the same form, whose nodes are the next of `values`.
    pub fn with_values(&self, values: &mut dyn Iterator<Item = Expr<'b>>) -> Item<'b, 'd> {
        let mut next = |&old: &Expr<'b>| values.next().unwrap_or(old);
        match self {
            Item::Value(value) => Item::Value(next(value)),
            Item::Matrix(columns) => Item::Matrix(columns.iter().map(next).collect()),
            Item::Record(members) => {
                let member = |(name, item): &(_, Item<'b, 'd>)| (*name, item.with_values(values));
                Item::Record(members.iter().map(member).collect())
            }
            Item::Omitted => Item::Omitted,
        }
    }

    /// The item as `shape`: a scalar fills a vector, and a float loses its fraction for an `int`.
    pub fn fitted(&self, shape: Shape) -> Option<Item<'b, 'd>> {
        match (self, shape) {
            (Item::Value(value), Shape::Value(Type::Int)) if value.ty() == Type::Float => {
                Some(Item::Value(value.trunc()))
            }
            (Item::Value(value), Shape::Value(ty)) => {
                let widened = value.widen(ty);
                (widened.ty() == ty).then_some(Item::Value(widened))
            }
            _ => (self.shape() == Some(shape)).then(|| self.clone()),
        }
    }
}

/// The item's type, as a message names it.
impl fmt::Display for Item<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape() {
            Some(shape) => shape.fmt(f),
            None => {
                let names: Vec<_> = self.members().iter().map(|&(name, _)| name).collect();
                write!(f, "the results `{}`", names.join("`, `"))
            }
        }
    }
}
