//! Closures as the nodes of MaterialX's physically based library.

use super::graph::{BOOLEAN, COLOR3, Graph, Kind, Term, VECTOR3};
use super::{Inputs, Writer};
use crate::dag::{Node, NodeKind};
use crate::op::Closure;
use crate::value::Type;

/// The inputs of three floats that are no colours.
const VECTORS: [&str; 5] = [
    "normal",
    "tangent",
    "curve_direction",
    "absorption",
    "absorption_coefficient",
];

fn take(inputs: &mut Inputs, name: &str) -> Option<Term> {
    let at = inputs.iter().position(|own| own.0 == name)?;
    Some(inputs.remove(at).1)
}

impl Writer<'_, '_> {
    pub(super) fn closure(&mut self, closure: Closure, node: Node<'_>) -> Term {
        let (kind, mut inputs) = (Kind::of(node.ty()), self.closure_inputs(closure, node));
        let g = &mut self.graph;
        if node.ty() == Type::Vdf {
            return absorption(g, closure, inputs);
        } else if let (Closure::LayerVolume, [_, (_, base)]) = (closure, &mut inputs[..]) {
            *base = g.node(
                "anisotropic_vdf",
                Kind::of(Type::Vdf),
                [("absorption", base.clone())],
            );
        }
        let mut renamed = |category, names: &[&'static str]| {
            let terms = std::mem::take(&mut inputs).into_iter().map(|own| own.1);
            g.node(category, kind, names.iter().copied().zip(terms))
        };
        match closure {
            Closure::EmptyBsdf | Closure::EmptyEdf => Term::Absent,
            Closure::Mix => renamed("mix", &["bg", "fg", "mix"]),
            Closure::Add => renamed("add", &["in1", "in2"]),
            Closure::Multiply => renamed("multiply", &["in1", "in2"]),
            Closure::LayerVolume => renamed("layer", &["top", "base"]),
            Closure::BlackBsdf => g.node(
                Closure::OrenNayar.name(),
                kind,
                [("color", Term::number(COLOR3, [0.0; 4]))],
            ),
            Closure::Custom => {
                let albedo = take(&mut inputs, "albedo");
                inputs.retain(|own| matches!(own.0, "weight" | "normal"));
                inputs.extend(albedo.map(|own| ("color", own)));
                let diffuse = g.node(Closure::OrenNayar.name(), kind, inputs);
                g.lossy(
                    diffuse,
                    "a `custom_bsdf` becomes a diffuse lobe of its albedo".into(),
                )
            }
            Closure::Sheen => {
                if take(&mut inputs, "zeltner").is_some_and(is_on) {
                    inputs.push(("mode", Term::string("zeltner")));
                }
                g.node(closure.name(), kind, inputs)
            }
            Closure::Hair => {
                let weight = take(&mut inputs, "weight");
                let names = [
                    "tint_R",
                    "tint_TT",
                    "tint_TRT",
                    "roughness_R",
                    "roughness_TT",
                    "roughness_TRT",
                ];
                for (name, _) in &mut inputs {
                    *name = names
                        .into_iter()
                        .find(|own| own.eq_ignore_ascii_case(name))
                        .unwrap_or(name);
                }
                let hair = g.node(closure.name(), kind, inputs);
                g.node(
                    "multiply",
                    kind,
                    [("in1", hair), ("in2", weight.unwrap_or(1.0.into()))],
                )
            }
            Closure::Dielectric | Closure::Conductor | Closure::Metal | Closure::Schlick => {
                self.facets(closure, inputs)
            }
            _ => g.node(closure.name(), kind, inputs),
        }
    }

    /// The arguments under their own names, in MaterialX's types.
    fn closure_inputs(&mut self, closure: Closure, node: Node<'_>) -> Inputs {
        let mut inputs = Inputs::new();
        for argument in node.arguments() {
            let (name, value) = (argument.name, self.operand(node, argument.index));
            let term = self.term(argument.node);
            let term = match value.ty() {
                Type::Bool => {
                    if !matches!(value.kind(), NodeKind::Constant(_)) {
                        self.job.lose(format!(
                            "`{name}` of `{closure}` is fixed at its present value"
                        ));
                    }
                    let value = self.sampled(value);
                    self.graph.convert(value, BOOLEAN)
                }
                // A direction that is not connected is the mesh's.
                _ if VECTORS[..3].contains(&name) => {
                    let term = self.graph.convert(term, VECTOR3);
                    self.graph.connected(term)
                }
                Type::Float3 if !VECTORS.contains(&name) => self.graph.convert(term, COLOR3),
                _ => term,
            };
            inputs.push((name, term));
        }
        inputs
    }

    fn facets(&mut self, closure: Closure, mut inputs: Inputs) -> Term {
        let (g, kind) = (&mut self.graph, Kind::of(Type::Bsdf));
        match ["reflects", "transmits"].map(|name| take(&mut inputs, name).map(is_on)) {
            [Some(false), Some(false)] => return Term::Absent,
            [Some(reflects), Some(true)] => inputs.push((
                "scatter_mode",
                Term::string(if reflects { "RT" } else { "T" }),
            )),
            _ => {}
        }
        take(&mut inputs, "rough_film");
        // The input is younger than 1.39.0, so it is written only where it matters.
        let retroreflective = take(&mut inputs, "retroreflective").filter(|own| is_on(own.clone()));
        inputs.extend(retroreflective.map(|own| ("retroreflective", own)));
        if let Some(angle) = take(&mut inputs, "rotation").filter(|own| *own != 0.0.into()) {
            let [tangent, normal] =
                ["tangent", "normal"].map(|name| take(&mut inputs, name).unwrap_or(Term::Absent));
            let amount = g.binary("multiply", angle, -1.0_f32.to_degrees());
            let turned = g.node(
                "rotate3d",
                VECTOR3,
                [
                    ("in", tangent),
                    ("amount", amount),
                    ("axis", normal.clone()),
                ],
            );
            inputs.extend([("normal", normal), ("tangent", turned)]);
        }
        let mut category = closure.name();
        if closure == Closure::Metal {
            category = Closure::Conductor.name();
            let colors = ["reflectivity", "edge_color"]
                .map(|name| (name, take(&mut inputs, name).unwrap_or(Term::Absent)));
            if let Term::Node(_, at, _) = g.node("artistic_ior", Kind::Other("multioutput"), colors)
            {
                inputs.extend(
                    ["ior", "extinction"].map(|name| (name, Term::Node(COLOR3, at, Some(name)))),
                );
            }
        }
        let share = take(&mut inputs, "thinfilm_weight").unwrap_or(1.0.into());
        let coated = g.node(category, kind, inputs.clone());
        if share == 1.0.into() || take(&mut inputs, "thinfilm_thickness") == Some(0.0.into()) {
            return coated;
        }
        let bare = g.node(category, kind, inputs);
        g.node("mix", kind, [("bg", bare), ("fg", coated), ("mix", share)])
    }
}

/// What a volume absorbs. Of all its nodes for volumes, MaterialX generates a shader only for
/// `anisotropic_vdf`, so they are mixed as numbers.
fn absorption(g: &mut Graph, closure: Closure, inputs: Inputs) -> Term {
    let x = Vec::from_iter(inputs.into_iter().map(|own| own.1));
    let term = match (closure, &x[..]) {
        (Closure::AbsorptionVdf, [own]) => own.clone(),
        (Closure::Add, [a, b]) => g.binary("add", a, b),
        (Closure::Multiply, [a, b]) => g.binary("multiply", a, b),
        (Closure::Mix, [a, b, t]) => g.math(
            "mix",
            [("bg", a.into()), ("fg", b.into()), ("mix", t.into())],
        ),
        _ => 0.0.into(),
    };
    g.convert(term, VECTOR3)
}

fn is_on(term: Term) -> bool {
    term.lanes().is_some_and(|lanes| lanes[0] != 0.0)
}
