//! The shading models as graphs of closures, with the values of MaterialX's own graphs.
//!
//! Most compiles never lower them, so a lobe whose weight is not authored is not built.

mod disney;
mod open_pbr;
mod standard_surface;
mod usd_preview;

use crate::dag::Expr;
use crate::frontend::materialx::Input;
use crate::frontend::materialx::nodes::{alpha, stretch};
use crate::op::closure::{SchlickEdf, UniformEdf};
use crate::value::Type;

/// Declares a shading model as `definitions!` does. The body gets the followed inputs as a record
/// too, which is called `Inputs`.
macro_rules! model {
    ($($category:literal)|+ (
        $node:ident, $all:ident $(, $input:ident $($spelling:literal)|* $(: $read:ident $arguments:tt)?)*;
        $($unread:tt)*
    ) $body:block) => {
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "some inputs only shape the fixed surface")]
        pub(super) struct Inputs<'n, 'b> {
            pub node: &'n $crate::frontend::materialx::Node<'b>,
            $(pub $input: $crate::frontend::materialx::Input<'n, 'b>,)*
        }

        definitions! {
            $($category)|+ ($node $(, $input $($spelling)|* $(: $read $arguments)?)*; $($unread)*) {
                let $all = Inputs { node: $node, $($input: $node.input(Ordinal::$input as usize),)* };
                $body
            }
        }
    };
}
pub(super) use model;

/// `base` with `other` mixed in by a weight whose default is 0. Only what can be seen is built.
fn mixed<'b>(
    weight: Input<'_, 'b>,
    base: impl FnOnce() -> Expr<'b>,
    other: impl FnOnce() -> Expr<'b>,
) -> Expr<'b> {
    match weight.optional(Type::Float) {
        Some(t) if t.is_all(1.0) => other(),
        Some(t) if !t.is_all(0.0) => base().lerp(other(), t),
        _ => base(),
    }
}

/// The widths that the node `roughness_anisotropy` gives. A lobe clamps its own.
fn widths<'b>(roughness: Expr<'b>, anisotropy: Input<'_, 'b>) -> Expr<'b> {
    match anisotropy.weight() {
        None => (roughness * roughness).widen(Type::Float2),
        some => stretch(alpha(roughness), some),
    }
}

/// A clear coat, as the layers below it feel it.
#[derive(Clone, Copy)]
struct Coat<'b> {
    weight: Expr<'b>,
    ior: Expr<'b>,
    color: Option<Expr<'b>>,
}

impl<'b> Coat<'b> {
    fn new(
        weight: Input<'_, 'b>,
        ior: (Input<'_, 'b>, f32),
        color: Input<'_, 'b>,
    ) -> Option<Coat<'b>> {
        Some(Coat {
            weight: weight.weight()?,
            ior: ior.0.float(ior.1),
            color: color.optional(Type::Float3),
        })
    }

    fn tint(self, bsdf: Expr<'b>) -> Expr<'b> {
        let white = || bsdf.builder().constant(1.0);
        self.color
            .map_or(bsdf, |color| bsdf * white().lerp(color, self.weight))
    }
}

/// An emitter of `color` times `strength`, whose default is 0, below any coat.
fn emission<'b>(strength: Input<'_, 'b>, color: Input<'_, 'b>, coat: Option<Coat<'b>>) -> Expr<'b> {
    let builder = strength.node.builder();
    let Some(strength) = strength.weight() else {
        return builder.empty(Type::Edf);
    };
    let bare = UniformEdf {
        color: color.float3(1.0) * strength,
    }
    .call();
    coat.map_or(bare, |coat| {
        let coated = SchlickEdf {
            base: coat.color.map_or(bare, |color| bare * color),
            color0: 1.0 - crate::closure::reflectance(coat.ior),
            color90: builder.constant([0.0; 3]),
            exponent: builder.constant(5.0),
        };
        bare.lerp(coated.call(), coat.weight)
    })
}
