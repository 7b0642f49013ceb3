//! The light of the surroundings, which comes from the host. Without one, the sky is 1 in every
//! direction.

use crate::dag::Expr;
use crate::material::Extern;
use crate::value::Type;

/// The radiance from `direction`, blurred by facets of the width `alpha`.
pub(super) fn radiance<'b>(direction: Expr<'b>, alpha: Expr<'b>) -> Expr<'b> {
    call(
        "environment_radiance",
        &[("direction", direction), ("roughness", alpha.sqrt())],
    )
}

/// The same, for a ray that has passed through the surface.
pub(super) fn transmission<'b>(direction: Expr<'b>, alpha: Expr<'b>) -> Expr<'b> {
    call(
        "environment_transmission",
        &[("direction", direction), ("roughness", alpha.sqrt())],
    )
}

/// The radiance of a white diffuse surface with this normal.
pub(super) fn irradiance(normal: Expr<'_>) -> Expr<'_> {
    call("environment_irradiance", &[("normal", normal)])
}

fn call<'b>(name: &str, arguments: &[(&str, Expr<'b>)]) -> Expr<'b> {
    let builder = arguments[0].1.builder();
    let inputs = arguments.iter().map(|&(input, value)| (input, value.ty()));
    let callee = builder.declare_extern(Extern::new(name, inputs, Type::Float3));
    let values = Vec::from_iter(arguments.iter().map(|&(_, value)| value));
    builder.call_extern(callee, &values, builder.constant([1.0; 3]))
}
