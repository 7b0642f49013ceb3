//! The macro that turns the table of closures into their enum and the records of their inputs.

use crate::op::signature::Accepts;

/// What an input is when it is not given.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Omitted {
    Literal(crate::value::Value),
    /// The mesh's own.
    Normal,
    Tangent,
    /// The closure that does nothing.
    Empty,
}

pub(super) type Input = (&'static str, Accepts);

/// `first`, then `second`, which have `N` items together.
pub(super) const fn joined<T: Copy, const N: usize>(
    filler: T,
    first: &[T],
    second: &[T],
) -> [T; N] {
    let mut all = [filler; N];
    let (head, tail) = all.split_at_mut(first.len());
    head.copy_from_slice(first);
    tail.copy_from_slice(second);
    all
}

/// A record with a field for each input. A group of inputs that several lobes share comes last.
macro_rules! inputs {
    ($(#[$doc:meta])* $record:ident {
        $($(#[$field_doc:meta])* $field:ident: $accepts:ident = $default:tt,)* $(..$group:ident: $Group:ident)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $record<T> {
            $($(#[$field_doc])* pub $field: T,)*
            $(pub $group: $Group<T>,)?
        }

        impl $record<()> {
            const COUNT: usize = [$(Accepts::$accepts),*].len() $(+ $Group::COUNT)?;
            const INPUTS: [Input; $record::COUNT] = joined(
                ("", Accepts::Float),
                &[$((stringify!($field), Accepts::$accepts)),*],
                inputs!(@of INPUTS $($Group)?),
            );
            const DEFAULTS: [Omitted; $record::COUNT] = joined(
                Omitted::Empty,
                &[$(inputs!(@default $accepts $default)),*],
                inputs!(@of DEFAULTS $($Group)?),
            );
        }

        impl<T> $record<T> {
            /// Takes the inputs in the order of the signature.
            #[inline]
            pub fn take(next: &mut impl FnMut() -> T) -> $record<T> {
                $record { $($field: next(),)* $($group: $Group::take(next),)? }
            }

            #[inline]
            fn give(self, to: &mut impl FnMut(T)) {
                $(to(self.$field);)*
                $(self.$group.give(to);)?
            }
        }

        #[allow(dead_code, reason = "few callers leave inputs out")]
        impl<'b> $record<Expr<'b>> {
            /// Every input at its default.
            pub fn new(builder: &'b Builder) -> $record<Expr<'b>> {
                let mut inputs = $record::INPUTS.iter().zip(&$record::DEFAULTS);
                $record::take(&mut || {
                    let (&(_, accepts), &omitted) = inputs.next().expect("each field is an input");
                    builder.omitted_input(omitted, accepts.exact().unwrap_or(Type::Bsdf))
                })
            }
        }
    };
    (@of $table:ident) => { &[] };
    (@of $table:ident $Group:ident) => { &$Group::$table };
    (@default $accepts:ident normal) => { Omitted::Normal };
    (@default $accepts:ident tangent) => { Omitted::Tangent };
    (@default $accepts:ident empty) => { Omitted::Empty };
    (@default Float3 $grey:literal) => { Omitted::Literal(Value::Float3([$grey; 3])) };
    (@default $accepts:ident $value:tt) => { Omitted::Literal(Value::$accepts($value)) };
}

macro_rules! closures {
    ($($(#[$doc:meta])* $variant:ident $name:literal -> $result:ident $({ $($inputs:tt)* })?;)*) => {
        named_enum! {
            /// A lobe, an emitter, a volume, or a way to combine them: the op [`Op::Closure`](crate::Op::Closure).
            pub enum Closure {
                $($(#[$doc])* $variant = $name,)*
            }
        }

        $(closures!(@record $variant $({ $($inputs)* })?);)*

        closures!(@calls [] $($variant [$({ $($inputs)* })?])*);

        impl Closure {
            pub(crate) const fn declaration(self) -> &'static Declaration {
                match self {
                    $(Closure::$variant => const { &Declaration {
                        arguments: closures!(@of INPUTS $variant $({ $($inputs)* })?),
                        result: Accepts::$result,
                        ..Declaration::new($name, stringify!($variant))
                    } },)*
                }
            }

            /// What each input is when it is not given.
            pub(crate) const fn defaults(self) -> &'static [Omitted] {
                match self {
                    $(Closure::$variant => closures!(@of DEFAULTS $variant $({ $($inputs)* })?),)*
                }
            }
        }

        impl<T: Copy> Call<T> {
            /// Names the `operands` of a call of `closure`, which has passed the type check.
            pub fn new(closure: Closure, operands: impl IntoIterator<Item = T>) -> Call<T> {
                let mut operands = operands.into_iter();
                let next = &mut || operands.next().expect("the call has been typechecked");
                match closure {
                    $(Closure::$variant => closures!(@take next $variant $({ $($inputs)* })?),)*
                }
            }
        }
    };
    (@record $variant:ident) => {};
    (@record $variant:ident $inputs:tt) => {
        inputs! {
            #[doc = concat!("The inputs of [`Closure::", stringify!($variant), "`].")]
            $variant $inputs
        }

        #[allow(dead_code, reason = "some closures are only made by name")]
        impl<'b> $variant<Expr<'b>> {
            /// Makes the call.
            pub fn call(self) -> Expr<'b> {
                let mut arguments = SmallVec::<[Expr<'b>; MOST_INPUTS]>::new();
                self.give(&mut |argument| arguments.push(argument));
                arguments[0].builder().apply(Op::Closure(Closure::$variant), &arguments)
            }
        }
    };
    (@calls [$($done:tt)*]) => {
        /// A call of a closure, with its inputs by name: nodes, expressions or anything else.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Call<T> { $($done)* }
    };
    (@calls [$($done:tt)*] $variant:ident [] $($rest:tt)*) => {
        closures!(@calls [$($done)* $variant,] $($rest)*);
    };
    (@calls [$($done:tt)*] $variant:ident [$inputs:tt] $($rest:tt)*) => {
        closures!(@calls [$($done)* $variant($variant<T>),] $($rest)*);
    };
    (@of $table:ident $variant:ident) => { &[] };
    (@of $table:ident $variant:ident $inputs:tt) => { &$variant::$table };
    (@take $next:ident $variant:ident) => { Call::$variant };
    (@take $next:ident $variant:ident $inputs:tt) => { Call::$variant($variant::take($next)) };
}

pub(super) use {closures, inputs};
