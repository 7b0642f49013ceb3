//! One variant in all its forms, with the links between them.

use std::fmt::{self, Display};

use hashbrown::HashMap;

use super::listing::Listing;
use super::placement::Placement;
use crate::compile::{CompileOptions, CompiledMaterial, compile_program};
use crate::dag::provenance::{Fate, Outcome, Provenance, Step, is_within};
use crate::dag::{Dag, NodeId, View};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::ir::{InstructionKind, ValueId};
use crate::value::Type;

pub(super) struct Analysis {
    pub dag: Dag,
    pub listing: Listing,
    pub compiled: CompiledMaterial,
    pub placement: Placement,
}

/// An output of a material, or a result of a lambda.
pub(super) struct Written {
    pub name: String,
    pub node: NodeId,
    /// The instruction that writes it. A closure has none.
    pub write: Option<ValueId>,
    /// The cost of all that it needs.
    pub cost: u64,
    /// The part of that which no other output needs.
    pub alone: u64,
}

impl Analysis {
    /// Compiles the variant that the defaults of `dag` pick.
    pub fn new(dag: &Dag, options: &CompileOptions) -> Result<Analysis, Error> {
        let dag = options.lowered(dag)?.default_variant()?;
        let mut options = options.for_dag(&dag).into_owned();
        options.line_map = true;
        let (program, placement) = Placement::new(&dag, options.hoisting);
        Ok(Analysis {
            listing: Listing::of_dag(&dag),
            compiled: compile_program(program, &options)?,
            dag,
            placement,
        })
    }

    /// The line of WGSL, from 1, that computes an instruction, or declares or first uses it.
    pub fn line_of(&self, value: ValueId) -> Option<usize> {
        Some(self.compiled.shader().line_of(value)? as usize)
    }

    /// The same for a node.
    pub fn wgsl_line(&self, id: NodeId) -> Option<usize> {
        self.line_of(self.placement.value(id)?)
    }

    /// The outputs, in the order of [`results`].
    pub fn outputs(&self) -> Vec<Written> {
        let (results, program) = (results(&self.dag), self.compiled.ir());
        let needs = needs(&self.dag, &results);
        let name = |kind| match kind {
            InstructionKind::Write(output) => Some(output.name()),
            InstructionKind::WritePort(port) => Some(port.name()),
            InstructionKind::WriteCustom(at) => Some(&*program.custom_outputs()[at as usize]),
            InstructionKind::WriteResult(at) => Some(&*results[at as usize].0),
            _ => None,
        };
        let writes: HashMap<&str, ValueId> = (program.instructions().iter().zip(0..))
            .filter_map(|(own, at)| Some((name(own.kind())?, ValueId(at))))
            .collect();
        let written = |(at, (name, id)): (usize, &(String, NodeId))| {
            let write = writes.get(name.as_str()).copied();
            let (mut cost, mut alone) = (0, 0);
            for node in self.dag.walk(*id, View::Dag).filter(|_| write.is_some()) {
                cost += self.placement.cost(node);
                if needs[node.id().index()] == NeededBy::One(at) {
                    alone += self.placement.cost(node);
                }
            }
            Written {
                name: name.clone(),
                node: *id,
                write,
                cost,
                alone,
            }
        };
        results.iter().enumerate().map(written).collect()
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
                        && !is_within(&origin(maker).name, &origin(owner).name) =>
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

/// The record that `explain` and the inspector cannot do without.
pub(super) fn provenance(dag: &Dag) -> Result<&Provenance, Error> {
    dag.provenance.as_deref().ok_or_else(|| {
        let error = Diagnostic::error(Code::Unsupported, "the DAG has no provenance");
        error
            .with_help("build it with `BuildOptions::provenance`")
            .into()
    })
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
enum NeededBy {
    None,
    /// Only the one at this position of [`results`].
    One(usize),
    Several,
}

/// For each node, by index, the results that need it.
fn needs(dag: &Dag, results: &[(String, NodeId)]) -> Vec<NeededBy> {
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
    // Closures share the patterns of the surface, but no shader computes them.
    let values = results.iter().enumerate();
    for (at, (_, id)) in values.filter(|(_, (_, id))| !dag.node(*id).ty().is_closure()) {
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
