//! MaterialX: each material's graph in standard nodes, with its parameters as the interface.

mod closures;
mod graph;
mod interface;
mod ops;
mod prepare;

use std::collections::{HashMap, HashSet};

use super::Job;
use crate::dag::{Dag, Node, NodeId, NodeKind};
use crate::diagnostic::Error;
use crate::material::{BlendMode, Cull, Output, Port};
use crate::op::Op;
use graph::{BOOLEAN, COLOR3, Graph, INTEGER, Kind, Term, VECTOR3, source};

type Inputs = Vec<(&'static str, Term)>;

pub(super) fn document(materials: &[Dag], job: &mut Job<'_>) -> Result<String, Error> {
    let mut xml = String::from("<?xml version=\"1.0\"?>\n");
    xml += "<materialx version=\"1.39\" colorspace=\"lin_rec709\">\n";
    let mut names = Names::default();
    for dag in materials {
        job.begin(dag);
        let dag = prepare::prepared(dag, job)?;
        let mut writer = Writer {
            dag: &dag,
            job,
            graph: Graph::default(),
            terms: vec![Term::Absent; dag.arena_len()],
            names: Names::default(),
            files: Default::default(),
        };
        writer.material(&mut names, &mut xml);
    }
    Ok(xml + "</materialx>\n")
}

/// The names that are taken in one scope. Those that start with `_` are kept for nodes.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn take(&mut self, wanted: &str) -> String {
        let letters = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let stem = match letters.trim_start_matches('_') {
            stem if stem.starts_with(char::is_alphabetic) => stem.to_owned(),
            stem => format!("n{stem}"),
        };
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut names = std::iter::once(stem.clone()).chain(numbered);
        names
            .find(|name| self.0.insert(name.clone()))
            .unwrap_or_default()
    }
}

struct Writer<'w, 'j> {
    dag: &'w Dag,
    job: &'w mut Job<'j>,
    graph: Graph,
    /// What each node of the DAG has become.
    terms: Vec<Term>,
    names: Names,
    /// The interface input of each image, by its parameter, its layer and whether it is read as sRGB.
    files: HashMap<(usize, usize, bool), Term>,
}

impl<'w> Writer<'w, '_> {
    fn material(&mut self, names: &mut Names, xml: &mut String) {
        let (dag, parameters) = (self.dag, self.parameters());
        for node in dag.nodes() {
            self.terms[node.id().index()] = match node.kind() {
                NodeKind::Constant(value) => value.into(),
                NodeKind::Parameter(index) => parameters[index.index()].clone(),
                NodeKind::Temporary(_) => self.term(node.operands()[0]),
                NodeKind::Call(Op::Surface(_) | Op::UnlitSurface | Op::Material(_)) => continue,
                NodeKind::Call(Op::Closure(closure)) => self.closure(closure, node),
                NodeKind::Call(op) => self.call(op, node),
            };
        }
        let (category, mut inputs) = self.shader();
        inputs.retain(|own| own.1 != Term::Absent);
        let is_value =
            |name: &str, term: &Term| term.lanes().is_some() && !name.ends_with("normal");
        let outputs = inputs.iter().filter(|(name, term)| !is_value(name, term));
        let outputs =
            Vec::from_iter(outputs.map(|(name, term)| (*name, self.graph.connected(term.clone()))));

        let whole = &dag.properties().name;
        let name = names.take(whole.rsplit('/').next().unwrap_or(whole));
        let [graph, shader] = ["NG", "SR"].map(|prefix| names.take(&format!("{prefix}_{name}")));
        if !outputs.is_empty() {
            for loss in self.graph.write(&graph, &outputs, xml) {
                self.job.lose(loss);
            }
        }
        *xml += &format!("  <{category} name=\"{shader}\" type=\"surfaceshader\">\n");
        for (name, term) in &inputs {
            let source = match is_value(name, term) {
                true => source(term, |_| String::new()),
                false => format!(
                    "type=\"{}\" nodegraph=\"{graph}\" output=\"_{name}\"",
                    term.kind().name()
                ),
            };
            *xml += &format!("    <input name=\"{name}\" {source} />\n");
        }
        *xml +=
            &format!("  </{category}>\n  <surfacematerial name=\"{name}\" type=\"material\">\n");
        *xml += &format!(
            "    <input name=\"surfaceshader\" type=\"surfaceshader\" nodename=\"{shader}\" />\n"
        );
        *xml += "  </surfacematerial>\n";
    }

    /// The category and inputs of the shader node.
    fn shader(&mut self) -> (&'static str, Inputs) {
        let (dag, properties) = (self.dag, self.dag.properties());
        let mode = match properties.blend_mode {
            BlendMode::Opaque => 0.0,
            BlendMode::Masked => 1.0,
            BlendMode::Blend => 2.0,
            other => {
                self.job
                    .lose(format!("the blend mode `{other}` becomes `blend`"));
                2.0
            }
        };
        let is_double_sided = properties.cull() == Cull::None;
        if dag.port(Port::Bsdf).is_some() {
            let ports = [Port::Bsdf, Port::Edf, Port::Opacity].into_iter();
            let mut inputs = Vec::from_iter(
                ports.filter_map(|port| Some((port.name(), self.term(dag.port(port)?)))),
            );
            inputs.push((
                "thin_walled",
                Term::number(BOOLEAN, [f32::from(is_double_sided); 4]),
            ));
            let occlusion = dag.output(Output::AmbientOcclusion).map(|id| self.term(id));
            if occlusion.is_some_and(|own| own != 1.0.into()) {
                self.job
                    .lose("`ambient_occlusion` has no place among closures");
            }
            let dispersion = dag.output(Output::Dispersion);
            if dispersion.is_some_and(|id| self.sampled(dag.node(id)) != 0.0.into()) {
                self.job.lose("`dispersion` has no place among closures");
            }
            return ("surface", inputs);
        } else if is_double_sided {
            self.job
                .lose("MaterialX cannot say that this shader is double-sided");
        }

        let cutoff = dag.port(Port::AlphaCutoff);
        let cutoff = cutoff.map_or(properties.alpha_cutoff.into(), |id| self.term(id));
        let mut inputs = Inputs::new();
        for (output, id) in dag.outputs() {
            let (term, g) = (self.term(id), &mut self.graph);
            let is_default = term == output.default_value().into();
            match output {
                Output::SurfaceColor => {
                    let alpha = g.lane(&term, 3);
                    let opacity = match properties.blend_mode {
                        BlendMode::Opaque => Term::Absent,
                        BlendMode::Masked => {
                            g.choose("ifgreatereq", [alpha, cutoff, 1.0.into(), 0.0.into()])
                        }
                        _ => alpha,
                    };
                    return (
                        "surface_unlit",
                        vec![("emission_color", self.color(&term)), ("opacity", opacity)],
                    );
                }
                Output::BaseColor => inputs.extend([
                    ("alpha", g.lane(&term, 3)),
                    ("base_color", self.color(&term)),
                ]),
                Output::Normal | Output::ClearcoatNormal | Output::AttenuationDistance
                    if is_default => {}
                Output::Normal | Output::ClearcoatNormal => {
                    inputs.push((output.name(), self.out_of_mesh_frame(id)))
                }
                Output::AmbientOcclusion => inputs.push(("occlusion", term)),
                _ if term.kind() == VECTOR3 => {
                    inputs.push((output.name(), g.convert(term, COLOR3)))
                }
                _ => inputs.push((output.name(), term)),
            }
        }
        inputs.push(("alpha_mode", Term::number(INTEGER, [mode; 4])));
        inputs.push(("alpha_cutoff", cutoff));
        ("gltf_pbr", inputs)
    }

    fn color(&mut self, term: &Term) -> Term {
        let lanes = (0..3).map(|lane| self.graph.lane(term, lane)).collect();
        let rgb = self.graph.combine(lanes);
        self.graph.convert(rgb, COLOR3)
    }

    fn term(&self, id: NodeId) -> Term {
        self.terms[id.index()].clone()
    }

    fn operand(&self, node: Node<'_>, index: usize) -> Node<'w> {
        self.dag.node(node.operands()[index]).skip_temporary()
    }

    /// The value of a node with the parameters' defaults, at the default point.
    fn sampled(&mut self, node: Node<'_>) -> Term {
        if let NodeKind::Constant(value) = node.kind() {
            return value.into();
        }
        let value = self.job.sampled(self.dag, node.id());
        Term::number(Kind::of(node.ty()), value.unwrap_or_default())
    }
}
