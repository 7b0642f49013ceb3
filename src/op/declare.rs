//! The macro that turns the op table into the `Op` enum, its facts and its meanings.

use super::signature::Accepts;
use crate::depends::Depends;

/// What the table says of an op, apart from its meaning.
pub(crate) struct Declaration {
    pub name: &'static str,
    pub variant: &'static str,
    pub arguments: &'static [(&'static str, Accepts)],
    pub result: Accepts,
    pub cost: u16,
    pub lanewise: bool,
    /// The first two arguments can be exchanged without changing a bit.
    pub commutative: bool,
    /// Varies whatever its arguments are; the evaluator supplies the value.
    pub varying: bool,
    /// What a call depends on besides its arguments.
    pub depends: Depends,
    pub wgsl: &'static str,
    /// Seeds structural hashes. Derived from the name, so the table's order does not matter.
    pub seed: u64,
}

impl Declaration {
    pub const fn new(name: &'static str, variant: &'static str) -> Declaration {
        // FNV-1a
        let (mut seed, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
        while at < name.len() {
            seed = (seed ^ name.as_bytes()[at] as u64).wrapping_mul(0x100_0000_01b3);
            at += 1;
        }
        Declaration {
            name,
            variant,
            arguments: &[],
            result: Accepts::Same,
            cost: 0,
            lanewise: false,
            commutative: false,
            varying: false,
            depends: Depends::NOTHING,
            wgsl: "",
            seed,
        }
    }
}

macro_rules! ops {
    (structural {$(
        $(#[$structural_doc:meta])*
        $structural:ident $(($detail:ty))? $structural_name:literal $(on $structural_depends:ident)?;
    )*} $(
        $(#[$doc:meta])*
        $variant:ident $name:literal ($($arg:ident $($alias:literal)?: $accepts:ident),*) -> $result:ident,
        cost $cost:literal $(, $flag:ident)* { $kind:ident $($meaning:expr)?; wgsl $wgsl:literal }
    )*) => {
        /// What a call computes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Op {
            $($(#[$structural_doc])* $structural $(($detail))?,)*
            $($(#[$doc])* $variant,)*
        }

        /// An op without its detail, such as a swizzle's lanes, to index tables by.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum OpKind {
            $($structural,)* $($variant,)*
        }

        impl OpKind {
            pub const COUNT: usize = [$(OpKind::$structural),*].len() + Op::FIXED.len();
        }

        impl Op {
            #[inline]
            pub(crate) const fn kind(self) -> OpKind {
                match self {
                    $(Op::$structural { .. } => OpKind::$structural,)*
                    $(Op::$variant => OpKind::$variant,)*
                }
            }

            /// The ops with a fixed list of arguments: all but those that give the graph its
            /// structure, such as swizzle, construct and the roots.
            pub const FIXED: &'static [Op] = &[$(Op::$variant),*];

            /// The op of this name, unless it needs a detail, such as lanes, to be complete.
            pub fn from_name(name: &str) -> Option<Op> {
                match name {
                    $($structural_name => ops!(@plain $structural $($detail)?),)*
                    $($name => Some(Op::$variant),)*
                    _ => Closure::from_name(name).map(Op::Closure),
                }
            }

            #[inline(always)]
            pub(crate) const fn declaration(self) -> &'static Declaration {
                // A `match` with so many arms is not inlined, and jumps where this only loads.
                static BY_KIND: [Declaration; OpKind::COUNT] = [
                    $(Declaration {
                        $(depends: Depends::$structural_depends,)?
                        ..Declaration::new($structural_name, stringify!($structural))
                    },)*
                    $(Declaration {
                        arguments: &[$((ops!(@name $arg $($alias)?), Accepts::$accepts)),*],
                        result: Accepts::$result,
                        cost: $cost,
                        lanewise: ops!(@is lanewise $kind),
                        varying: ops!(@is varying $kind),
                        depends: ops!(@depends $kind $($meaning)?),
                        wgsl: $wgsl,
                        $($flag: true,)*
                        ..Declaration::new($name, stringify!($variant))
                    },)*
                ];
                match self {
                    Op::Closure(closure) => closure.declaration(),
                    _ => &BY_KIND[self.kind() as usize],
                }
            }

            /// Hands the op's meaning to `kernel`.
            #[inline(always)]
            pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
                match self {
                    $(Op::$variant => ops!(@run kernel $kind [$($arg),*] $($meaning)?),)*
                    _ => kernel.external(),
                }
            }
        }
    };
    (@plain $structural:ident) => { Some(Op::$structural) };
    (@plain $structural:ident $detail:ty) => { None };
    (@depends varying $members:expr) => { Depends::of(&$members) };
    (@depends $kind:ident $meaning:expr) => { Depends::NOTHING };
    (@name $arg:ident) => { stringify!($arg) };
    (@name $arg:ident $alias:literal) => { $alias };
    (@is lanewise lanewise) => { true };
    (@is varying varying) => { true };
    (@is $wanted:ident $kind:ident) => { false };
    (@run $kernel:ident varying $args:tt $members:expr) => { $kernel.external() };
    (@run $kernel:ident $kind:ident [$($arg:ident),*] $meaning:expr) => {
        $kernel.$kind(#[inline(always)] |[$($arg),*]| $meaning)
    };
}
pub(super) use ops;
