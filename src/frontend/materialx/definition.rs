//! How built-in nodes and shading models are declared.

use super::{Data, Node};

/// A built-in node in all its type signatures.
pub(super) struct Definition {
    /// The names of the inputs, by ordinal.
    pub inputs: &'static [&'static str],
    /// Connections are followed for the ordinals below this one.
    pub followed: usize,
    /// The ordinal of an input, by its present or former name.
    pub ordinal: fn(&str) -> Option<usize>,
    pub build: for<'b> fn(&Node<'b>) -> Data<'b>,
}

/// Declares nodes, and with them the module's `find` and `CATEGORIES`.
///
/// ```text
/// "mix" (node, fg: same(0.0), bg: same(0.0), t "mix": wide(0.0)) { bg.lerp(fg, t) }
/// ```
///
/// `fg: same(0.0)` binds the result of that method of [`Input`](super::Input); a bare `fg` binds
/// the input itself, which costs nothing until it is read. Quoted spellings, the present one
/// first and joined by `|`, replace the variable's name. Inputs after a `;` are accepted, but
/// what they are connected to is never built. The body gives anything that converts to [`Data`].
macro_rules! definitions {
    ($($($category:literal)|+ (
        $node:ident
        $(, $input:ident $($spelling:literal)|* $(: $read:ident $arguments:tt)?)* $(,)?
        $(; $($unread:ident $($unread_spelling:literal)|* $(: $check:ident $settings:tt)?),* $(,)?)?
    ) $body:block)*) => {
        pub(super) const CATEGORIES: &[&str] = &[$($($category),+),*];

        #[allow(non_camel_case_types, unused_variables, dead_code, clippy::let_unit_value)]
        pub(super) fn find(category: &str) -> Option<&'static $crate::frontend::materialx::Definition> {
            use $crate::frontend::materialx::{Data, Definition, Node};
            match category {
                $($($category)|+ => {
                    enum Ordinal { $($input,)* $($($unread,)*)? }
                    fn ordinal(name: &str) -> Option<usize> {
                        match name {
                            $(definitions!(@any $input $($spelling)*) => Some(Ordinal::$input as usize),)*
                            $($(definitions!(@any $unread $($unread_spelling)*) => Some(Ordinal::$unread as usize),)*)?
                            _ => None,
                        }
                    }
                    fn build<'b>($node: &Node<'b>) -> Data<'b> {
                        $(let $input = $node.input(Ordinal::$input as usize)$(.$read $arguments)?;)*
                        $($(let $unread = $node.input(Ordinal::$unread as usize)$(.$check $settings)?;)*)?
                        Data::from($body)
                    }
                    static DEFINITION: Definition = Definition {
                        inputs: &[
                            $(definitions!(@first $input $($spelling)*),)*
                            $($(definitions!(@first $unread $($unread_spelling)*),)*)?
                        ],
                        followed: <[Ordinal]>::len(&[$(Ordinal::$input),*]),
                        ordinal,
                        build,
                    };
                    Some(&DEFINITION)
                })*
                _ => None,
            }
        }
    };
    (@any $name:ident) => { stringify!($name) };
    (@any $name:ident $($spelling:literal)+) => { $($spelling)|+ };
    (@first $name:ident) => { stringify!($name) };
    (@first $name:ident $first:literal $($former:literal)*) => { $first };
}
pub(super) use definitions;
