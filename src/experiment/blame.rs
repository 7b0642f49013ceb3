//! Tracing a changed result to a rule and a subexpression.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::probe::{Difference, Probe};
use crate::dag::{BuildOptions, Dag, NodeId};
use crate::inspect::{self, DumpFormat, Stage};

/// So many of the smallest subexpressions are tried, each of which takes a pass over the graph.
const CANDIDATES: usize = 4096;

/// Why a configuration changes a result. Its `Display` form is a short report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blame {
    /// The rules that cause it, none of which can be left out. There is most often one.
    pub rules: Vec<&'static str>,
    /// The smallest subexpression that shows it, as a tree.
    pub before: String,
    /// What those rules make of it.
    pub after: String,
    /// The subexpression's value, in the lane and at the point where it changes the most.
    pub expected: f32,
    /// Its value there once rewritten.
    pub found: f32,
}

/// An unoptimised graph on trial.
struct Suspect<'a> {
    dag: &'a Dag,
    probe: &'a Probe,
    tolerance: f32,
}

impl Blame {
    /// `None` if rebuilding `reference` does not show the change: then it is the importer that
    /// does something else under these options.
    pub(super) fn find(
        reference: &Dag,
        options: &BuildOptions,
        probe: &Probe,
        tolerance: f32,
    ) -> Option<Blame> {
        let suspect = |dag| Suspect {
            dag,
            probe,
            tolerance,
        };
        let mut options = options.clone();
        options.provenance = true;
        let options = suspect(reference).fewest_rules(options)?;
        let mut parts = by_size(reference)
            .take(CANDIDATES)
            .filter_map(|id| reference.lambda(id).ok());
        let part = parts.find(|dag| {
            Suspect {
                dag,
                probe,
                tolerance,
            }
            .changed_by(&options)
            .is_some()
        });
        let smallest = suspect(part.as_ref().unwrap_or(reference));
        let options = smallest.fewest_rules(options)?;
        let (rewritten, difference) = smallest.changed_by(&options)?;
        let tree = |dag| inspect::dump(dag, Stage::Dag, DumpFormat::Tree);
        Some(Blame {
            rules: options
                .rules
                .active(options.math)
                .map(|rule| rule.name())
                .collect(),
            before: tree(smallest.dag),
            after: tree(&rewritten),
            expected: difference.want,
            found: difference.got,
        })
    }
}

impl Suspect<'_> {
    /// The graph under `options`, if that changes it beyond the tolerance.
    fn changed_by(&self, options: &BuildOptions) -> Option<(Dag, Difference)> {
        let rewritten = self.dag.rebuild(options).ok()?;
        // CSE and folding change no bit, and evaluating costs far more than rebuilding.
        rewritten.rewrites().next()?;
        let difference = self
            .probe
            .evaluate(self.dag)
            .difference(&self.probe.evaluate(&rewritten), options.math);
        (difference.error > self.tolerance).then_some((rewritten, difference))
    }

    /// `options` with only rules that the change needs. Custom rules are the last to be let off.
    fn fewest_rules(&self, mut options: BuildOptions) -> Option<BuildOptions> {
        let (mut rewritten, _) = self.changed_by(&options)?;
        let rules: Vec<_> = options.rules.active(options.math).copied().collect();
        for rule in rules.iter().rev() {
            let mut fewer = options.clone();
            fewer.rules.remove(rule);
            if !rewritten.rewrites().any(|fired| fired == rule.name()) {
                options = fewer;
            } else if let Some((still, _)) = self.changed_by(&fewer) {
                (options, rewritten) = (fewer, still);
            }
        }
        Some(options)
    }
}

/// The distinct calls that give a value, those with the smallest trees first.
fn by_size(dag: &Dag) -> impl Iterator<Item = NodeId> {
    let mut sizes = vec![0u64; dag.arena_len()];
    for node in dag.nodes() {
        let below = node.operands().iter().map(|operand| sizes[operand.index()]);
        sizes[node.id().index()] = below.fold(1, u64::saturating_add);
    }
    let calls = dag
        .nodes()
        .filter(|node| !node.operands().is_empty() && node.ty().width() > 0);
    let mut seen = HashSet::new();
    let distinct = calls.filter(|node| seen.insert(node.named_hash()));
    let mut calls: Vec<NodeId> = distinct.map(|node| node.id()).collect();
    calls.sort_by_key(|id| sizes[id.index()]);
    calls.into_iter()
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Blame {
            rules,
            expected,
            found,
            ..
        } = self;
        writeln!(
            f,
            "`{}` turns {expected:?} into {found:?}, by rewriting",
            rules.join("` with `")
        )?;
        self.before
            .lines()
            .try_for_each(|line| writeln!(f, "    {line}"))?;
        writeln!(f, "to")?;
        self.after
            .lines()
            .try_for_each(|line| writeln!(f, "    {line}"))
    }
}
