//! One simplified form of a material, with the steps that led to it.

use std::collections::BTreeSet;

use super::check::Verdict;
use super::edit::{Edit, Purpose};
use super::error::OutputError;
use super::options::Goal;
use super::subject::{Subject, drawn, read_by};
use crate::dag::{Dag, Node, NodeId};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::value::Rate;

/// A material that is within its bound, at its footprint.
#[derive(Clone, Debug)]
pub struct Level {
    dag: Dag,
    goal: Goal,
    cost: u32,
    steps: Vec<Step>,
    outputs: Vec<OutputError>,
    idle_parameters: Vec<String>,
    pub(super) moves_to_vertices: bool,
}

/// One change on the way to a [`Level`]. Authored nodes are known only if the material was built
/// with [`BuildOptions::provenance`](crate::BuildOptions::provenance).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What was done, in words.
    pub change: String,
    /// The authored node or the output that it was done to.
    pub node: Option<String>,
    /// The authored nodes that do no work any more.
    pub gone: Vec<String>,
    /// By how much the cost fell.
    pub saved: i64,
    /// The cost after it.
    pub cost: u32,
    /// The mean error after it, in the case where the level's is largest.
    pub mean_error: f32,
}

impl Level {
    pub(super) fn new(
        subject: &Subject<'_>,
        plan: &[&Edit],
        goal: Goal,
        verdict: Verdict,
    ) -> Result<Level, Error> {
        let (lit, (case, _)) = (subject.options.lit, &verdict.furthest);
        let want = subject.read(&mut subject.evaluator(&[])?, case);
        let (mut dag, mut cost) = (subject.dag.clone(), subject.price(&[])?.cost);
        let mut steps = Vec::new();
        for (at, edit) in plan.iter().enumerate() {
            let (so_far, before) = (&plan[..=at], (working(&dag, lit), cost));
            (dag, cost) = (
                subject.build(so_far, Purpose::Result)?,
                subject.price(so_far)?.cost,
            );
            let got = subject.read(&mut subject.evaluator(so_far)?, case);
            steps.push(Step {
                change: edit.text(&subject.dag).to_string(),
                node: name_of(&subject.dag, edit.node).map(str::to_owned),
                gone: before.0.difference(&working(&dag, lit)).cloned().collect(),
                saved: i64::from(before.1) - i64::from(cost),
                cost,
                mean_error: want.error(&got).mean,
            });
        }
        let [before, after] = [&subject.dag, &dag].map(|dag| {
            BTreeSet::from_iter(
                read_by(dag, &drawn(dag, lit))
                    .into_iter()
                    .map(|own| own.name),
            )
        });
        Ok(Level {
            dag,
            goal,
            cost,
            steps,
            outputs: verdict.outputs,
            idle_parameters: before.difference(&after).cloned().collect(),
            moves_to_vertices: plan.iter().any(|edit| edit.is_at_vertices()),
        })
    }

    /// The material.
    pub fn dag(&self) -> &Dag {
        &self.dag
    }

    /// The width of a pixel at which the errors were measured.
    pub fn footprint(&self) -> f32 {
        self.goal.footprint
    }

    /// Its bound on the mean error.
    pub fn max_error(&self) -> f32 {
        self.goal.max_error
    }

    /// The [`Estimates::cost`](crate::backend::wgsl::Estimates::cost) of a pixel with the default
    /// parameters; if it is lit, the cost of preparing it and of four lights.
    pub fn cost(&self) -> u32 {
        self.cost
    }

    /// The largest mean error of any output, on points that the search never saw.
    pub fn mean_error(&self) -> f32 {
        self.outputs
            .iter()
            .map(OutputError::mean)
            .fold(0.0, f32::max)
    }

    /// The largest error at any of those points.
    pub fn worst_error(&self) -> f32 {
        self.outputs
            .iter()
            .map(OutputError::worst)
            .fold(0.0, f32::max)
    }

    /// The errors of the outputs that have changed.
    pub fn errors(&self) -> impl Iterator<Item = &OutputError> {
        self.outputs.iter().filter(|own| own.worst() > 0.0)
    }

    /// The steps from the original, in the order in which they were chosen.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The parameters that the original's shader reads, and this one's does not. They can still be set.
    pub fn idle_parameters(&self) -> &[String] {
        &self.idle_parameters
    }

    pub(super) fn warning(&self) -> Option<Diagnostic> {
        (!self.idle_parameters.is_empty()).then(|| {
            let names = super::report::list(&self.idle_parameters);
            let message =
                format!("these parameters hardly showed, and have no effect now: {names}");
            Diagnostic::warning(Code::Dropped, message)
        })
    }
}

fn name_of(dag: &Dag, node: NodeId) -> Option<&str> {
    let output = || {
        dag.named_parts()
            .find_map(|(name, id)| (id == node).then_some(name))
    };
    dag.origins(node).next().or_else(output)
}

/// The authored nodes that have a share in the shader's work.
fn working(dag: &Dag, lit: bool) -> BTreeSet<String> {
    let works = |node: &Node<'_>| {
        let is_call = node.op().is_some_and(|op| !op.is_input());
        is_call && (node.rate() == Rate::Varying || node.ty().is_closure())
    };
    let nodes = drawn(dag, lit).into_iter().filter(works);
    let names = nodes.flat_map(|node| dag.origins(node.id()));
    names.map(str::to_owned).collect()
}
