//! One variant in all its forms, with the links between them.

use std::fmt::{self, Display};

use super::listing::Listing;
use crate::compile::{CompileOptions, CompiledMaterial, Hoisting, compile_program};
use crate::dag::provenance::{Fate, Outcome, Provenance, Step};
use crate::dag::{Dag, Node, NodeId};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::{ValueId, linearize_mapped};
use crate::value::{Rate, Type};

pub(super) struct Analysis {
    pub dag: Dag,
    pub listing: Listing,
    pub compiled: CompiledMaterial,
    /// By index.
    values: Vec<Option<ValueId>>,
    hoists: bool,
}

impl Analysis {
    /// Compiles the variant that the defaults of `dag` pick.
    pub fn new(dag: &Dag, options: &CompileOptions) -> Result<Analysis, Error> {
        let dag = options.lowered(dag)?.default_variant()?;
        let (program, values) = linearize_mapped(&dag);
        let mut options = options.for_dag(&dag).into_owned();
        options.line_map = true;
        Ok(Analysis {
            listing: Listing::of_dag(&dag),
            compiled: compile_program(program, &options)?,
            hoists: options.hoisting != Hoisting::Off,
            dag,
            values,
        })
    }

    pub fn provenance(&self) -> Result<&Provenance, Error> {
        self.dag.provenance.as_deref().ok_or_else(|| {
            let error = Diagnostic::error(Code::Unsupported, "the DAG has no provenance");
            error
                .with_help("build it with `BuildOptions::provenance`")
                .into()
        })
    }

    /// The instruction that computes a node.
    pub fn value(&self, id: NodeId) -> Option<ValueId> {
        self.values[id.index()]
    }

    /// The line of WGSL, from 1, that computes a node or declares its uniform.
    pub fn wgsl_line(&self, id: NodeId) -> Option<usize> {
        let line = self.compiled.shader().line_of(self.value(id)?)?;
        Some(line as usize)
    }

    /// Whether the CPU computes this call, so that the pixel program need not.
    pub fn is_hoisted(&self, node: Node<'_>) -> bool {
        self.hoists && node.rate() == Rate::Uniform && node.op().is_some() && node.ty().width() > 0
    }

    /// What a node adds to the cost of each pixel.
    pub fn cost(&self, node: Node<'_>) -> u64 {
        let paid = node.op().filter(|_| !self.is_hoisted(node));
        paid.map_or(0, |op| op.cost(node.ty()).into())
    }

    /// What became of one value of the authored node `owner`, as a sentence.
    pub fn fate_text(&self, provenance: &Provenance, owner: usize, fate: Fate) -> String {
        let origin = |owner: usize| &provenance.authored[owner].origin;
        let name = |owner: usize| origin(owner).name.escape_debug();
        let reference = |id| self.listing.reference(self.dag.row(id));
        let cause = |step: usize| {
            let step = &provenance.steps[step];
            let place = step.owners.first().map(|&x| format!(" in `{}`", name(x)));
            format!("{}{}", step_text(step), place.unwrap_or_default())
        };
        let rule = provenance.authored[owner].rule;
        let rewritten = rule.map_or(String::new(), |rule| {
            format!("rewritten by rule {rule}, then ")
        });
        match fate {
            Fate::Constant(value) => format!("{rewritten}folded to {value}"),
            Fate::Node(id) => match provenance.owners(id).first() {
                Some(&maker)
                    if self.dag.node(id).op().is_some()
                        && !origin(maker).is_within(&origin(owner).name) =>
                {
                    format!(
                        "{rewritten}merged with `{}`: both are {}",
                        name(maker),
                        reference(id)
                    )
                }
                _ => format!(
                    "{rewritten}became {}",
                    self.listing.definition(self.dag.row(id))
                ),
            },
            Fate::Absorbed { into, step } => {
                format!("absorbed into {}, after {}", reference(into), cause(step))
            }
            Fate::Dropped { step } => format!("dead after {}", cause(step)),
            Fate::Unused => "dead: no output needs it".into(),
        }
    }
}

/// What a step did, in a word or two.
pub(super) fn step_title(step: &Step) -> String {
    match step.outcome {
        Outcome::Created => "created".into(),
        Outcome::Merged => "merge".into(),
        Outcome::Folded => "fold".into(),
        Outcome::Rewritten(rule) | Outcome::Regrouped(rule) | Outcome::Distilled(rule) => {
            format!("rule {rule}")
        }
        Outcome::Bound => "bind".into(),
        Outcome::Replaced => "specialise".into(),
    }
}

/// A step with its call and result.
pub(super) fn step_text(step: &Step) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{}: {}", step_title(step), step.before)?;
        if step.outcome == Outcome::Merged {
            f.write_str(" exists already")
        } else {
            write!(f, " => {}", step.after)
        }
    })
}

/// The name and node of each output of a material, or result of a lambda.
pub(super) fn results(dag: &Dag) -> Vec<(String, NodeId)> {
    let root = dag.root();
    match root.ty() {
        Type::Surface => dag
            .named_parts()
            .map(|(x, id)| (x.to_string(), id))
            .collect(),
        Type::Tuple => {
            let parts = root.arguments();
            parts
                .map(|x| (format!("result {}", x.index), x.node))
                .collect()
        }
        _ => vec![("result".into(), root.id())],
    }
}

/// Which results need a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NeededBy {
    None,
    /// Only the one at this position of [`results`].
    One(usize),
    Several,
}

/// For each node, by index, the results that need it.
pub(super) fn needs(dag: &Dag, results: &[(String, NodeId)]) -> Vec<NeededBy> {
    let mut needs = vec![NeededBy::None; dag.arena_len()];
    let join = |own: &mut NeededBy, other: NeededBy| {
        if other != NeededBy::None && other != *own {
            *own = if *own == NeededBy::None {
                other
            } else {
                NeededBy::Several
            };
        }
    };
    for (at, (_, id)) in results.iter().enumerate() {
        join(&mut needs[id.index()], NeededBy::One(at));
    }
    for node in dag.nodes().rev() {
        let need = needs[node.id().index()];
        for operand in node.operands() {
            join(&mut needs[operand.index()], need);
        }
    }
    needs
}
