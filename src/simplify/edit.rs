//! The edits that make a material cheaper, and the rebuild that applies them.

use std::fmt;

use hashbrown::HashMap;

use super::bake::Baked;
use super::lobes::Reflectance;
use super::subject::Subject;
use super::{lobes, vertex};
use crate::dag::{Builder, Dag, Expr, Node, NodeId, NodeKind};
use crate::material::Layer;
use crate::op::{Loop, OCTAVES, Op};
use crate::value::Value;

/// A change to one node of the original.
pub(super) struct Edit {
    pub node: NodeId,
    pub change: Change,
}

pub(super) enum Change {
    /// One argument becomes a constant, such as the weight of a lobe or a layer.
    Argument(usize, Value),
    /// A fractal noise sums at most so many octaves.
    Octaves(u32),
    /// A lobe's two widths, which are this argument, become one.
    Isotropic(usize),
    /// The node becomes a constant.
    Constant(Value),
    /// The node becomes one of its operands.
    Operand(usize),
    /// A loop runs at most so many rounds.
    Rounds(u16),
    /// A lobe becomes one of a cheaper kind.
    PlainerLobe(Reflectance),
    /// The node is computed for each vertex.
    AtVertices,
    /// So are the first octaves of a fractal noise.
    OctavesAtVertices(u32),
    Bake(Box<Baked>),
}

impl Edit {
    pub fn is_at_vertices(&self) -> bool {
        matches!(
            self.change,
            Change::AtVertices | Change::OctavesAtVertices(_)
        )
    }

    /// What it does, in words.
    pub fn text(&self, dag: &Dag) -> impl fmt::Display {
        let node = dag.node(self.node);
        let op = node.op().expect("only calls are edited");
        let input = move |index| op.argument_name(index).unwrap_or_default();
        let name = op.name();
        fmt::from_fn(move |f| match &self.change {
            Change::Argument(0, _) if node.ty().is_closure() => write!(f, "dropped {name}"),
            Change::Argument(at, _) if let Some(layer) = layer_of(op, *at) => {
                write!(f, "dropped the layer {layer}")
            }
            Change::Argument(at, value) => write!(f, "set {} of {name} to {value}", input(*at)),
            Change::Octaves(count) => write!(f, "cut {name} off after octave {count}"),
            Change::Isotropic(_) => write!(f, "made {name} isotropic"),
            Change::Constant(value) => write!(f, "replaced {name} by {value}"),
            Change::Operand(at) => write!(f, "replaced {name} by its input {}", input(*at)),
            Change::Rounds(count) => write!(f, "cut a loop off after round {count}"),
            Change::PlainerLobe(kind) => write!(f, "gave {name} {}", kind.text()),
            Change::AtVertices => write!(f, "moved {name} to the vertices"),
            Change::OctavesAtVertices(count) => {
                write!(f, "moved {name} to the vertices up to octave {count}")
            }
            Change::Bake(baked) => write!(f, "baked {name} to {}", baked.name),
        })
    }
}

fn layer_of(surface: Op, argument: usize) -> Option<Layer> {
    surface.outputs().nth(argument)?.layer()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The material that is handed over.
    Result,
    /// Its default variant, with the default number of octaves where that is a parameter.
    Price,
    /// The same with the work of all variants: static switches are plain booleans.
    PriceOfAll,
    /// What pixels would show: vertices are interpolated, and what meets an extern is an output.
    Measure,
}

pub(super) struct Rebuild<'b> {
    pub subject: &'b Subject<'b>,
    pub builder: &'b Builder,
    pub purpose: Purpose,
    /// By index, the copy of each node that has been an operand.
    copies: Vec<Option<Expr<'b>>>,
}

impl<'b> Rebuild<'b> {
    pub fn new(subject: &'b Subject<'b>, builder: &'b Builder, purpose: Purpose) -> Rebuild<'b> {
        Rebuild {
            subject,
            builder,
            purpose,
            copies: vec![None; subject.dag.arena_len()],
        }
    }

    /// The root of the material with these edits.
    pub fn run(&mut self, plan: &[&Edit]) -> Expr<'b> {
        let mut changes: HashMap<NodeId, Vec<&Change>> = HashMap::new();
        for edit in plan {
            changes.entry(edit.node).or_default().push(&edit.change);
        }
        let (builder, subject) = (self.builder, self.subject);
        let root = builder.copy(&subject.dag, subject.dag.root().id(), |node, operands| {
            for (id, &copy) in node.operands().iter().zip(operands) {
                self.copies[id.index()] = Some(copy);
            }
            let changes = changes.get(&node.id()).map_or(&[][..], Vec::as_slice);
            self.replace(node, operands, changes)
        });
        if self.purpose != Purpose::Measure {
            return root;
        }
        let met = &subject.host.met;
        let names = Vec::from_iter((1..=met.len()).map(|at| format!("before_extern_{at}")));
        let values = met.iter().map(|&id| self.copy_of(id).to_float());
        builder.material(root, [], names.iter().map(String::as_str).zip(values))
    }

    /// The copy of a node whose user has been reached.
    pub fn copy_of(&self, id: NodeId) -> Expr<'b> {
        self.copies[id.index()].expect("operands are copied before their users")
    }

    fn replace(&self, node: Node<'_>, given: &[Expr<'b>], changes: &[&Change]) -> Option<Expr<'b>> {
        let (builder, is_priced) = (
            self.builder,
            matches!(self.purpose, Purpose::Price | Purpose::PriceOfAll),
        );
        if is_priced && let NodeKind::Parameter(index) = node.kind() {
            let own = &self.subject.dag.parameters()[index.index()];
            let setting = own.default_value().filter(|_| own.is_static_switch())?;
            return Some(match self.purpose {
                Purpose::Price => builder.constant(setting),
                _ => builder.parameter(format!("/switch/{}", own.name), setting),
            });
        }
        let op = node.op()?;
        let counts_octaves = is_priced && op.is_fractal();
        if changes.is_empty() && !counts_octaves {
            return None;
        }
        let mut operands = given.to_vec();
        if counts_octaves && let Some(count) = operands[OCTAVES].default_value() {
            operands[OCTAVES] = builder.constant(count);
        }
        for change in changes {
            match **change {
                Change::Argument(at, value) => operands[at] = builder.constant(value),
                Change::Octaves(most) => operands[OCTAVES] = operands[OCTAVES].min(most as f32),
                Change::Isotropic(at) => operands[at] = lobes::one_width(operands[at]),
                _ => {}
            }
        }
        let mut latest_first = changes.iter().rev();
        let replaced = latest_first.find_map(|change| self.instead(node, &operands, change));
        Some(replaced.unwrap_or_else(|| builder.remake(op, &operands)))
    }

    /// What stands in place of `node`, if `change` is more than one of its operands.
    fn instead(&self, node: Node<'_>, operands: &[Expr<'b>], change: &Change) -> Option<Expr<'b>> {
        let (builder, op) = (self.builder, node.op()?);
        match (change, op) {
            (&Change::Constant(value), _) => Some(builder.constant(value)),
            (&Change::Operand(at), _) => Some(operands[at].widen(node.ty())),
            (&Change::Rounds(count), Op::Repeat(own)) => {
                Some(builder.apply(Op::Repeat(Loop::new(own.depth(), count)), operands))
            }
            (&Change::PlainerLobe(kind), Op::Closure(lobe)) => lobes::plainer(lobe, operands, kind),
            (Change::AtVertices, _) => {
                Some(vertex::moved(self, node, |own| builder.apply(op, own)))
            }
            (&Change::OctavesAtVertices(count), _) => {
                vertex::split_octaves(self, node, operands, count)
            }
            (Change::Bake(baked), _) => Some(baked.lookup(self.copy_of(baked.source))),
            _ => None,
        }
    }
}
