//! Nodes under construction, with operators.

use std::{fmt, ops};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::arena::Body;
use super::{Builder, NodeId};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::op::range::Range;
use crate::op::{Op, Swizzle};
use crate::value::{Rate, Type, Value};

/// A node in a [`Builder`]. Arithmetic on it makes further nodes; scalars broadcast.
#[derive(Clone, Copy)]
pub struct Expr<'b> {
    builder: &'b Builder,
    id: NodeId,
}

/// An [`Expr`], or a literal that can become one.
pub trait IntoExpr<'b> {
    /// The node for `self` in `builder`.
    fn into_expr(self, builder: &'b Builder) -> Expr<'b>;
}

impl<'b> IntoExpr<'b> for Expr<'b> {
    #[inline]
    fn into_expr(self, _: &'b Builder) -> Expr<'b> {
        self
    }
}

impl<'b, T: Into<Value>> IntoExpr<'b> for T {
    #[inline]
    fn into_expr(self, builder: &'b Builder) -> Expr<'b> {
        builder.constant(self)
    }
}

/// Looking at a node.
impl<'b> Expr<'b> {
    #[inline]
    pub(super) fn new(builder: &'b Builder, id: NodeId) -> Expr<'b> {
        Expr { builder, id }
    }

    /// The builder that owns the node.
    #[inline]
    pub fn builder(self) -> &'b Builder {
        self.builder
    }

    /// The node's handle.
    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    /// The node's type.
    #[inline]
    pub fn ty(self) -> Type {
        self.id.ty()
    }

    /// The node's rate.
    #[inline]
    pub fn rate(self) -> Rate {
        self.id.rate()
    }

    /// What the node's value changes with.
    #[inline]
    pub fn depends(self) -> Depends {
        self.builder.arena.borrow()[self.id].depends()
    }

    #[inline]
    pub(crate) fn varies(self) -> bool {
        self.rate() == Rate::Varying
    }

    #[inline]
    pub(crate) fn range(self) -> Range {
        self.builder.arena.borrow()[self.id].range
    }

    /// Whether the two are the same expression, be they merged or not.
    pub(crate) fn is_alike(self, other: Expr<'b>) -> bool {
        let arena = self.builder.arena.borrow();
        let hashes = |id| (arena[id].shape, arena[id].names);
        hashes(self.id) == hashes(other.id)
    }

    /// The value, if the node is a constant.
    #[inline]
    pub fn value(self) -> Option<Value> {
        if self.rate() != Rate::Constant {
            return None;
        }
        match self.builder.arena.borrow()[self.id].body {
            Body::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the node is a constant that equals `x` in every lane.
    #[inline]
    pub fn is_all(self, x: f32) -> bool {
        self.value()
            .is_some_and(|value| value.components().all(|lane| lane == x))
    }

    /// The op, if the node is a call.
    #[inline]
    pub fn op(self) -> Option<Op> {
        self.builder.arena.borrow()[self.id].op()
    }

    /// The argument at `index`, if the node is a call with so many.
    #[inline]
    pub fn argument(self, index: usize) -> Option<Expr<'b>> {
        let id = *self.builder.arena.borrow().operands(self.id).get(index)?;
        Some(self.builder.expr(id))
    }

    /// The arguments of a call; none for other nodes.
    #[inline]
    pub fn arguments(self) -> impl Iterator<Item = Expr<'b>> {
        // The arena cannot stay borrowed, since the caller may make nodes between two steps.
        let places = self.builder.arena.borrow().operand_places(self.id);
        places.map(move |place| {
            let id = self.builder.arena.borrow().operand_at(place);
            self.builder.expr(id)
        })
    }

    /// The arguments, if the node is a call of `op` with `N` of them.
    #[inline]
    pub fn operands<const N: usize>(self, op: Op) -> Option<[Expr<'b>; N]> {
        if self.op()? != op {
            return None;
        }
        let ids: [NodeId; N] = self
            .builder
            .arena
            .borrow()
            .operands(self.id)
            .try_into()
            .ok()?;
        Some(ids.map(|id| self.builder.expr(id)))
    }

    /// The value while every parameter has its default, whatever the options; `None` if it
    /// varies. Importers infer blend modes from it.
    pub(crate) fn default_value(self) -> Option<Value> {
        let (arena, parameters) = (
            self.builder.arena.borrow(),
            self.builder.parameters.borrow(),
        );
        let mut computed: HashMap<NodeId, Value> = HashMap::new();
        let known = |computed: &HashMap<NodeId, Value>, id| match arena[id].body {
            Body::Constant(value) => Some(value),
            Body::Parameter(index, _) => parameters[index.index()].0.default_value(),
            _ => computed.get(&id).copied(),
        };
        let mut stack: SmallVec<[NodeId; 16]> = smallvec::smallvec![self.id];
        while let Some(&id) = stack.last().filter(|_| known(&computed, self.id).is_none()) {
            let Body::Call { op, .. } = arena[id].body else {
                return None;
            };
            let operands = arena.operands(id);
            if id.rate() == Rate::Varying {
                return None;
            } else if let Some(&next) = operands.iter().find(|&&x| known(&computed, x).is_none()) {
                stack.push(next);
            } else {
                let values: SmallVec<[Value; 4]> = operands
                    .iter()
                    .filter_map(|&x| known(&computed, x))
                    .collect();
                computed.insert(id, op.fold(id.ty(), &values)?);
                stack.pop();
            }
        }
        known(&computed, self.id)
    }
}

macro_rules! call_methods {
    ($($method:ident($($argument:ident),*) => $op:ident;)*) => {$(
        #[doc = concat!("Calls [`Op::", stringify!($op), "`] with `self` as its first argument.")]
        #[inline]
        pub fn $method(self $(, $argument: impl IntoExpr<'b>)*) -> Expr<'b> {
            self.builder.apply(Op::$op, &[self $(, $argument.into_expr(self.builder))*])
        }
    )*};
}

/// Making nodes. [`Builder::apply`] reaches the ops that have no method.
impl<'b> Expr<'b> {
    call_methods! {
        modulo(divisor) => Modulo;
        pow(exponent) => Pow;
        min(other) => Min;
        max(other) => Max;
        abs() => Abs;
        sign() => Sign;
        floor() => Floor;
        ceil() => Ceil;
        round() => Round;
        trunc() => Trunc;
        fract() => Fract;
        sqrt() => Sqrt;
        exp() => Exp;
        exp2() => Exp2;
        log() => Log;
        log2() => Log2;
        sin() => Sin;
        cos() => Cos;
        tan() => Tan;
        asin() => Asin;
        acos() => Acos;
        atan2(x) => Atan2;
        saturate() => Saturate;
        clamp(low, high) => Clamp;
        lerp(to, t) => Lerp;
        select(if_true, if_false) => Select;
        if_less(other, if_true, if_false) => IfLess;
        less(other) => Less;
        less_equal(other) => LessEqual;
        equal(other) => Equal;
        dot(other) => Dot;
        cross(other) => Cross;
        length() => Length;
        normalize() => Normalize;
        normal_decode(scale) => NormalDecode;
        sample(sampler, uv) => SampleTexture2D;
    }

    /// 1 where `self` has reached `edge`, else 0.
    pub fn step(self, edge: impl IntoExpr<'b>) -> Expr<'b> {
        self.builder
            .apply(Op::Step, &[edge.into_expr(self.builder), self])
    }

    /// The Hermite curve of `self` between two edges.
    pub fn smoothstep(self, low: impl IntoExpr<'b>, high: impl IntoExpr<'b>) -> Expr<'b> {
        let builder = self.builder;
        builder.apply(
            Op::Smoothstep,
            &[low.into_expr(builder), high.into_expr(builder), self],
        )
    }

    /// Picks lanes by letters from `xyzw` or `rgba`.
    pub fn swizzle(self, letters: &str) -> Expr<'b> {
        match Swizzle::parse(letters) {
            Some(swizzle) => self.builder.apply(Op::Swizzle(swizzle), &[self]),
            None => self.not_a_swizzle(&letters),
        }
    }

    /// Picks one lane.
    pub fn lane(self, lane: usize) -> Expr<'b> {
        match Swizzle::new([lane]) {
            Some(swizzle) => self.builder.apply(Op::Swizzle(swizzle), &[self]),
            None => self.not_a_swizzle(&lane),
        }
    }

    fn not_a_swizzle(self, lanes: &dyn fmt::Display) -> Expr<'b> {
        let message = format!("`{lanes}` does not name one to four lanes");
        self.builder
            .fail(Diagnostic::error(Code::InvalidValue, message))
    }

    /// The lanes of `self` followed by those of `more`.
    pub fn extend(self, more: impl IntoExpr<'b>) -> Expr<'b> {
        self.builder
            .apply(Op::Construct, &[self, more.into_expr(self.builder)])
    }

    /// An integer or boolean as a float; anything else unchanged.
    pub fn to_float(self) -> Expr<'b> {
        match self.ty() {
            Type::Int | Type::Bool => self.builder.make(Op::ToFloat, Type::Float, &[self]),
            _ => self,
        }
    }

    /// A float or integer scalar repeated to fill the float type `ty`; anything else unchanged.
    #[inline]
    pub fn widen(self, ty: Type) -> Expr<'b> {
        if self.ty() == ty || !ty.is_float() || !matches!(self.ty(), Type::Int | Type::Float) {
            return self;
        }
        match Swizzle::new(std::iter::repeat_n(0, ty.width())) {
            Some(splat) if ty != Type::Float => {
                self.builder
                    .make(Op::Swizzle(splat), ty, &[self.to_float()])
            }
            _ => self.to_float(),
        }
    }
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident => $op:ident for $scalar:ty;)*) => {$(
        impl<'b, T: IntoExpr<'b>> ops::$trait<T> for Expr<'b> {
            type Output = Expr<'b>;

            #[inline]
            fn $method(self, other: T) -> Expr<'b> {
                self.builder.apply(Op::$op, &[self, other.into_expr(self.builder)])
            }
        }

        impl<'b> ops::$trait<Expr<'b>> for $scalar {
            type Output = Expr<'b>;

            #[inline]
            fn $method(self, other: Expr<'b>) -> Expr<'b> {
                other.builder.apply(Op::$op, &[other.builder.constant(self), other])
            }
        }
    )*};
}

binary_operators! {
    Add add => Add for f32;
    Sub sub => Subtract for f32;
    Mul mul => Multiply for f32;
    Div div => Divide for f32;
    BitAnd bitand => And for bool;
    BitOr bitor => Or for bool;
    BitXor bitxor => Xor for bool;
}

impl<'b> ops::Neg for Expr<'b> {
    type Output = Expr<'b>;

    fn neg(self) -> Expr<'b> {
        self.builder.apply(Op::Negate, &[self])
    }
}

impl<'b> ops::Not for Expr<'b> {
    type Output = Expr<'b>;

    fn not(self) -> Expr<'b> {
        self.builder.apply(Op::Not, &[self])
    }
}

/// The same node, which with CSE means the same expression.
impl PartialEq for Expr<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.builder, other.builder)
    }
}

impl Eq for Expr<'_> {}

impl fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Expr({}: {})", self.id.index(), self.ty())
    }
}
