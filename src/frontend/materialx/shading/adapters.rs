//! The libraries' plain surface shaders: one of closures, unlit ones, and the mix of two others.

use super::outputs::{Outputs, blend_mode, weighted};
use crate::closure::{self, Closures};
use crate::dag::Expr;
use crate::diagnostic::Code;
use crate::frontend::materialx::{Input, Node, Surface, definitions};
use crate::material::{BlendMode, Layer, Output};
use crate::op::Op;
use crate::value::Type;

definitions! {
    "surface" (node, bsdf: closure(Type::Bsdf), edf: closure(Type::Edf), opacity, thin_walled) {
        let solid = of_closures(bsdf, edf, opacity);
        match thin_walled.differs(false) {
            true => Surface { root: without_volume(solid.root), double_sided: true, ..solid },
            false => solid,
        }
    }

    "surface_unlit" (
        node, emission, emission_color: float3([1.0; 3]), opacity;
        transmission: lost(0.0), transmission_color,
    ) {
        let color = weighted(emission_color, emission).extend(opacity.float(1.0));
        unlit(node, color, blend_mode(opacity))
    }

    "convert" (node, value "in": any(0.0)) {
        let has_alpha = value.ty() == Type::Float4 && value.default_value().is_none_or(|color| color.lanes()[3] < 1.0);
        let color = if value.ty() == Type::Float2 { value.extend(0.0) } else { value.to_float() };
        unlit(node, color, if has_alpha { BlendMode::Blend } else { BlendMode::Opaque })
    }

    "mix" (node, fg: surface(), bg: surface(), t "mix": float(0.0)) {
        let black = || unlit(node, node.expr(0.0), BlendMode::Opaque);
        mix(node, bg.unwrap_or_else(black), fg.unwrap_or_else(black), t)
    }
}

/// A surface whose fixed outputs are distilled from its closures.
pub(in crate::frontend::materialx) fn of_closures<'b>(
    bsdf: Expr<'b>,
    edf: Expr<'b>,
    opacity: Input<'_, 'b>,
) -> Surface<'b> {
    let closures = Closures {
        bsdf,
        edf,
        opacity: opacity.float(1.0),
    };
    Surface::new(closure::distil(closures), blend_mode(opacity)).with(Some(closures))
}

fn without_volume(surface: Expr<'_>) -> Expr<'_> {
    let outputs = surface.op().into_iter().flat_map(|op| op.outputs());
    let others = (outputs.zip(surface.arguments())).filter(|own| own.0 != Output::Thickness);
    surface.builder().conformed_surface(others)
}

/// The closures of a mix. Each shader's light counts for as much as the shader is present.
fn mixed_closures<'b>(from: Surface<'b>, to: Surface<'b>, t: Expr<'b>) -> Closures<'b> {
    let [from, to] = [from, to].map(|end| {
        end.closures
            .unwrap_or_else(|| closure::of_surface(end.root))
    });
    let (opacity, share) = if from.opacity == to.opacity {
        (to.opacity, t)
    } else {
        let opacity = from.opacity.lerp(to.opacity, t);
        (opacity, to.opacity * t / opacity.max(1e-8))
    };
    Closures {
        bsdf: from.bsdf.lerp(to.bsdf, share),
        edf: from.edf.lerp(to.edf, share),
        opacity,
    }
}

fn unlit<'b>(node: &Node<'b>, color: Expr<'b>, blend_mode: BlendMode) -> Surface<'b> {
    let mut outputs = Outputs::new(node);
    outputs.write(Output::SurfaceColor, color);
    outputs.finish(blend_mode, &[])
}

/// The fixed surface is one, so its outputs are mixed in place of the two lit results.
fn mix<'b>(node: &Node<'b>, from: Surface<'b>, to: Surface<'b>, t: Expr<'b>) -> Surface<'b> {
    let ends = [from.root, to.root];
    let is_lit = ends.iter().any(|root| root.op() != Some(Op::UnlitSurface));
    if is_lit && node.surface_matters() {
        node.warn(
            Code::Dropped,
            "the two shaders' inputs are mixed, which only approximates a mix of their light",
        );
    }
    let mut outputs = Outputs::new(node);
    for &output in Output::ALL
        .iter()
        .filter(|&&output| (output == Output::SurfaceColor) != is_lit)
    {
        // Where a layer has no weight, its other outputs mean nothing and must not be mixed in.
        let is_detail = output
            .layer()
            .and_then(Layer::weight)
            .is_some_and(|weight| weight != output);
        let mixed = match ends.map(|root| output_of(root, output)) {
            [None, None] => continue,
            [Some(only), None] | [None, Some(only)] if is_detail => only,
            values => {
                let [from, to] =
                    values.map(|value| value.unwrap_or_else(|| node.expr(output.default_value())));
                from.lerp(to, t)
            }
        };
        let is_direction = matches!(output, Output::Normal | Output::ClearcoatNormal);
        outputs.write(
            output,
            if is_direction {
                mixed.normalize()
            } else {
                mixed
            },
        );
    }
    let decisive = if to.blend_mode > from.blend_mode {
        to
    } else {
        from
    };
    let displacement = from.displacement.or(to.displacement).map(|_| {
        let [from, to] =
            [from, to].map(|end| end.displacement.unwrap_or_else(|| node.expr([0.0; 3])));
        from.lerp(to, t)
    });
    Surface {
        displacement,
        closures: is_lit
            .then(|| node.closures(|| mixed_closures(from, to, t)))
            .flatten(),
        alpha_cutoff: decisive.alpha_cutoff,
        double_sided: from.double_sided || to.double_sided,
        ..outputs.finish(decisive.blend_mode, &[])
    }
}

/// An output of a surface. Among lit ones, an unlit surface is one that only emits.
fn output_of(root: Expr<'_>, output: Output) -> Option<Expr<'_>> {
    let op = root.op()?;
    match (op, output) {
        (Op::UnlitSurface, Output::BaseColor) => Some(root.argument(0)? * [0.0, 0.0, 0.0, 1.0]),
        (Op::UnlitSurface, Output::Emissive) => Some(root.argument(0)?.swizzle("rgb")),
        (Op::UnlitSurface, Output::Specular) => Some(root.builder().constant(0.0)),
        _ => root.argument(op.outputs().position(|own| own == output)?),
    }
}
