//! A material's own answer to light beside that of its fixed surface.

use crate::closure::Closures;
use crate::dag::{Builder, Dag, Expr, Parts};
use crate::diagnostic::Error;
use crate::material::{Output, Port, Properties};
use crate::op::Op;

/// The material's closures; its surface as `gltf_pbr` lights it; and that with all its layers.
pub(crate) const SIDES: usize = 3;

/// A lambda with three colours for each of the [`SIDES`]: what is seen under a lamp, under a white
/// sky, and in the dark. `None` if the surface is all that the material has.
pub(crate) fn side_by_side(dag: &Dag) -> Result<Option<Dag>, Error> {
    if dag.port(Port::Bsdf).is_none() {
        return Ok(None);
    }
    let mut options = dag.options().clone();
    options.provenance = false;
    let builder = Builder::new(&options);
    let parts = Parts::of(builder.copy(dag, dag.root().id(), |_, _| None));
    let properties = dag.properties();
    let lit = |surface| {
        let mut bare = Parts::of(surface);
        bare[Port::AlphaCutoff] = parts[Port::AlphaCutoff];
        Closures::of_material(&bare, properties)
    };
    let own = Closures::of_material(&parts, properties);
    let sides: [_; SIDES] = [own, lit(as_gltf_pbr(parts.surface)), lit(parts.surface)];
    let results = sides.map(|closures| {
        let ([direct, ambient, transmitted, emitted], a) = (closures.terms(), closures.opacity);
        let sky = (ambient + transmitted) * a + (1.0 - a);
        [direct * a, sky, emitted * a]
    });
    let root = builder.apply(Op::Tuple, results.as_flattened()).id();
    builder.finish(root, Properties::default()).map(Some)
}

/// The surface without the layers that MaterialX's `gltf_pbr` does not light.
fn as_gltf_pbr(surface: Expr<'_>) -> Expr<'_> {
    let outputs = surface.op().into_iter().flat_map(|op| op.outputs());
    let is_lit = |&(output, _): &(Output, Expr<'_>)| {
        !matches!(output, Output::Thickness | Output::DiffuseTransmission)
    };
    (surface.builder()).conformed_surface(outputs.zip(surface.arguments()).filter(is_lit))
}
