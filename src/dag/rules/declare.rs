//! The notation for rules that text cannot state: they need code, or state their own change.
//!
//! ```text
//! "name" assumes Finite {
//!     "law": pattern if guard => result, risks change;
//! }
//! ```
//!
//! The **law** is what users read and what the tests check. In it `x`, `y` and `z` vary; `a`, `b`,
//! `c` and `d` are uniform; `A` and `B` are constant; `s`, `t` and `u` are varying scalars; `i` and
//! `j` are uniform scalars; `p` and `q` are booleans. `if x in 0..1` gives a known range. A rule
//! may match more than its law shows: `x * 1 => x` holds at any rate.
//!
//! The **pattern** gives both the matching code and the filter that `dispatch` reads. If its
//! outermost op is commutative, both orders are tried.
//!
//! | Pattern | Matches |
//! |---|---|
//! | `x`, `_` | anything |
//! | `(= x)` | the node that `x` already names |
//! | `0.0`, `true` | a constant with that value in every lane; `(zero @ 0.0)` names it too |
//! | `[c]` | a constant |
//! | `{a}` | anything that does not vary |
//! | `(Add x y)` | a call; `(sum @ Add x y)` names it too |
//! | `(Swizzle.lanes x)` | a swizzle |
//! | `(Closure.Mix f g t)` | outermost only: that closure |
//! | `(Construct ..parts)` | outermost only: any number of arguments |
//! | `(Lanewise.op ..parts)` | outermost only: any lanewise op that gives a vector |
//!
//! The **result** is an `Expr` or a literal, and may give up with `?`.
//!
//! The **change** is the [`Change`](super::Change) that the law can make to the value of this very
//! call, given the ranges of its arguments. Fast math applies the law at once if that is none, and
//! else when finishing has seen that the call's users allow it. A law that assumes something and
//! states no change is only for aggressive math.

use super::Apply;
use crate::op::OpKind;

/// One law of a rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    pub call: Shape,
    /// The leading arguments.
    pub arguments: &'static [Shape],
    pub apply: Apply,
}

/// What can be told of a pattern from one node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Any,
    Literal(f32),
    Constant,
    NotVarying,
    Call(OpKind),
    Lanewise,
}

macro_rules! rules {
    ($group:literal; $($name:literal assumes $assume:ident {
        $($law:literal: $pattern:tt $(if $guard:expr)? => $result:expr $(, risks $change:expr)?;)+
    })+) => {
        pub(super) const RULES: &[super::Rule] = {
            use super::declare::{Case, Shape, bind, permit, shape};
            use crate::dag::IntoExpr;
            use crate::op::OpKind;
            &[$(super::Rule {
                name: $name,
                group: $group,
                laws: concat!($($law, "\n"),+),
                assume: super::Assume::$assume,
                method: super::Method::Cases(&[$(Case {
                    call: shape!($pattern),
                    arguments: shape!(arguments of $pattern),
                    apply: |_op, arguments| {
                        bind!(call _op, arguments, $pattern);
                        $($guard.then_some(())?;)?
                        permit!($assume, arguments $(, $change)?);
                        Some($result.into_expr(arguments[0].builder()))
                    },
                }),+]),
            }),+]
        };
    };
}

/// Returns `None` unless the change is allowed here.
macro_rules! permit {
    (Nothing, $arguments:ident) => {};
    ($assume:ident, $arguments:ident) => {
        permit!($assume, $arguments, super::Change::ANY)
    };
    ($assume:ident, $arguments:ident, $change:expr) => {
        $arguments[0].builder().permits(|| $change).then_some(())?
    };
}

macro_rules! shape {
    (arguments of ($op:ident $(. $name:ident)? .. $parts:ident)) => { &[] };
    (arguments of (Swizzle . $name:ident $x:tt)) => { &[shape!($x)] };
    (arguments of (Closure . $name:ident $($x:tt)*)) => { &[$(shape!($x)),*] };
    (arguments of ($op:ident $($x:tt)*)) => { &[$(shape!($x)),*] };
    (true) => { Shape::Literal(1.0) };
    (false) => { Shape::Literal(0.0) };
    ($value:literal) => { Shape::Literal($value) };
    ([$x:tt]) => { Shape::Constant };
    ({$x:tt}) => { Shape::NotVarying };
    (($whole:ident @ $value:literal)) => { Shape::Literal($value) };
    (($whole:ident @ $op:ident $($rest:tt)*)) => { Shape::Call(OpKind::$op) };
    ((Lanewise $($rest:tt)*)) => { Shape::Lanewise };
    (($op:ident $($rest:tt)*)) => { Shape::Call(OpKind::$op) };
    ($anything:tt) => { Shape::Any };
}

/// Binds the names of a pattern, or returns `None`. The outermost op has been checked already.
macro_rules! bind {
    (call $op:ident, $all:ident, ($kind:ident . $name:ident .. $parts:ident)) => {
        let ($name, $parts) = ($op, $all);
    };
    (call $op:ident, $all:ident, ($kind:ident .. $parts:ident)) => { let $parts = $all; };
    (call $op:ident, $all:ident, (Swizzle . $lanes:ident $x:tt)) => {
        let crate::Op::Swizzle($lanes) = $op else { return None };
        bind!($all[0], $x);
    };
    (call $op:ident, $all:ident, (Closure . $name:ident $($x:tt)*)) => {
        ($op == crate::Op::Closure(crate::Closure::$name)).then_some(())?;
        bind!(call $op, $all, (Closure $($x)*));
    };
    (call $op:ident, $all:ident, ($kind:ident $($x:tt)*)) => {
        let mut rest = $all.iter();
        $(bind!(*rest.next()?, $x);)*
    };
    ($node:expr, _) => { let _ = $node; };
    ($node:expr, true) => { bind!($node, 1.0); };
    ($node:expr, false) => { bind!($node, 0.0); };
    ($node:expr, $value:literal) => { $node.is_all($value).then_some(())?; };
    ($node:expr, $x:ident) => { let $x = $node; };
    ($node:expr, [$x:ident]) => {
        let $x = $node;
        $x.value()?;
    };
    ($node:expr, {$x:ident}) => {
        let $x = $node;
        ($x.rate() < crate::value::Rate::Varying).then_some(())?;
    };
    ($node:expr, (= $x:ident)) => { ($node == $x).then_some(())?; };
    ($node:expr, ($whole:ident @ $value:literal)) => {
        let $whole = $node;
        bind!($whole, $value);
    };
    ($node:expr, ($whole:ident @ $($rest:tt)*)) => {
        let $whole = $node;
        bind!($whole, ($($rest)*));
    };
    ($node:expr, (Swizzle . $lanes:ident $x:tt)) => {
        let call = $node;
        let crate::Op::Swizzle($lanes) = call.op()? else { return None };
        bind!(call.argument(0)?, $x);
    };
    ($node:expr, ($op:ident $($x:tt)*)) => {
        let call = $node;
        (call.op()? == crate::Op::$op).then_some(())?;
        let mut _rest = call.arguments();
        $(bind!(_rest.next()?, $x);)*
    };
}

pub(super) use {bind, permit, rules, shape};
