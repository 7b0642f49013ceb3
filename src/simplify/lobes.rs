//! Cheaper forms of lobes.

use super::edit::Change;
use crate::closure::{Algebra, reflectance};
use crate::dag::{Dag, Expr, Node, NodeKind};
use crate::op::Closure;
use crate::op::closure::{Call, Facets, OrenNayar, Schlick};
use crate::value::{Type, Value};

/// The inputs that bring work with them, and the values at which it goes.
const SWITCHES: [(&str, Value); 9] = [
    ("weight", Value::Float(0.0)),
    ("roughness", Value::Float(0.0)),
    ("thinfilm_thickness", Value::Float(0.0)),
    ("thinfilm_weight", Value::Float(1.0)),
    ("rotation", Value::Float(0.0)),
    ("color82", Value::Float3([1.0; 3])),
    ("reflects", Value::Bool(false)),
    ("transmits", Value::Bool(false)),
    ("energy_compensation", Value::Bool(false)),
];

/// How a plainer lobe's reflectance changes with the angle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reflectance {
    Schlick,
    /// Not at all, which for a diffuse lobe is Lambert's law.
    Constant,
}

impl Reflectance {
    pub fn text(self) -> &'static str {
        match self {
            Reflectance::Schlick => "Schlick's reflectance",
            Reflectance::Constant => "a constant reflectance",
        }
    }
}

/// What can be tried on a lobe.
pub(super) fn changes(dag: &Dag, lobe: Node<'_>) -> Vec<Change> {
    let mut changes =
        Vec::from([Reflectance::Schlick, Reflectance::Constant].map(Change::PlainerLobe));
    for input in lobe.arguments() {
        let own = dag.node(input.node);
        let differs =
            |value: Value| own.ty() == value.ty() && own.kind() != NodeKind::Constant(value);
        let mut switches = SWITCHES.into_iter();
        if let Some((_, off)) = switches.find(|&(name, off)| name == input.name && differs(off)) {
            changes.push(Change::Argument(input.index, off));
        } else if (input.name, own.ty()) == ("roughness", Type::Float2) {
            changes.push(Change::Isotropic(input.index));
        }
    }
    changes
}

pub(super) fn one_width(widths: Expr<'_>) -> Expr<'_> {
    (widths.lane(0) * widths.lane(1)).sqrt().widen(Type::Float2)
}

/// The lobe with this reflectance, if it has such a form.
pub(super) fn plainer<'b>(
    lobe: Closure,
    inputs: &[Expr<'b>],
    kind: Reflectance,
) -> Option<Expr<'b>> {
    let is_constant = kind == Reflectance::Constant;
    let builder = inputs.first()?.builder();
    let lambert = |weight, color, normal| OrenNayar {
        weight,
        color,
        normal,
        ..OrenNayar::new(builder)
    };
    let schlick = |weight, color0: Expr<'b>, facets: Facets<Expr<'b>>| Schlick {
        weight,
        color0: color0.widen(Type::Float3),
        color90: if is_constant {
            color0
        } else {
            color0.literal(1.0)
        }
        .widen(Type::Float3),
        facets,
        ..Schlick::new(builder)
    };
    // A metal leaves no light for a layer below, but Schlick's lobe does.
    let opaque = |lobe: Expr<'b>| lobe.over(builder.closure(Closure::BlackBsdf, &[]));
    Some(match Call::new(lobe, inputs.iter().copied()) {
        Call::Burley(own) if is_constant => lambert(own.weight, own.color, own.normal).call(),
        Call::Subsurface(own) if is_constant => lambert(own.weight, own.color, own.normal).call(),
        Call::Schlick(own) if is_constant => Schlick {
            color82: builder.constant([1.0; 3]),
            color90: own.color0,
            ..own
        }
        .call(),
        Call::Metal(own) => {
            let facing = own.reflectivity.clamp(0.0, 0.99);
            opaque(schlick(own.weight, facing, own.facets).call())
        }
        Call::Conductor(own) => {
            let [near, far] = [-1.0, 1.0].map(|x| (own.ior + x).square() + own.extinction.square());
            opaque(schlick(own.weight, near / far, own.facets).call())
        }
        // A white sky would not show that Schlick's lobe refracts in another direction.
        Call::Dielectric(own) if own.transmits.value() == Some(Value::Bool(false)) => {
            let plain = Schlick {
                reflects: own.reflects,
                ..schlick(own.weight, reflectance(own.ior), own.facets)
            };
            plain.call() * own.tint
        }
        _ => return None,
    })
}
