//! What became of an authored node, and where the cost goes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use super::analysis::{Analysis, NeededBy, needs, results, step_text};
use crate::compile::CompileOptions;
use crate::dag::provenance::Provenance;
use crate::dag::{Dag, Node, View};
use crate::diagnostic::{Code, Diagnostic, Error};

/// The length of the table of costliest nodes.
const COSTLIEST: usize = 10;

/// Tells what became of the authored `node` in the variant that the defaults pick; without one,
/// the costliest authored nodes and the cost of each output. The text is for people, and its
/// wording may change. The DAG needs [provenance](crate::BuildOptions::provenance).
///
/// The last parts of a path will do as a name. A graph or an inlined function includes the nodes
/// inside it.
pub fn explain(dag: &Dag, node: Option<&str>, options: &CompileOptions) -> Result<String, Error> {
    let analysis = Analysis::new(dag, options)?;
    let provenance = analysis.provenance()?;
    let Some(name) = node else {
        return Ok(fmt::from_fn(|f| costs(f, &analysis, provenance)).to_string());
    };
    let path = resolve(provenance, name)?;
    Ok(fmt::from_fn(|f| story(f, &analysis, provenance, path)).to_string())
}

/// The full path of the node or graph that `name` means.
fn resolve<'p>(provenance: &'p Provenance, name: &str) -> Result<&'p str, Diagnostic> {
    let names = provenance.authored.iter().map(|x| x.origin.name.as_str());
    let graphs = names
        .clone()
        .flat_map(|own| own.match_indices('/').map(|(at, _)| &own[..at]));
    let paths: BTreeSet<&str> = names.chain(graphs).collect();
    if let Some(path) = paths.get(name) {
        return Ok(path);
    }
    let ending = format!("/{name}");
    let found: Vec<&str> = paths
        .iter()
        .copied()
        .filter(|x| x.ends_with(&ending))
        .collect();
    match found[..] {
        [path] => Ok(path),
        [] => {
            let last_parts = paths.iter().filter_map(|path| path.rsplit('/').next());
            let message = format!("the material has no node `{name}`");
            Err(Diagnostic::error(Code::UnknownName, message)
                .suggesting(name, paths.iter().copied().chain(last_parts)))
        }
        [first, second, ..] => {
            let message = format!("{} nodes are named `{name}`", found.len());
            Err(Diagnostic::error(Code::Ambiguous, message)
                .with_help(format!("give the path, such as `{first}` or `{second}`")))
        }
    }
}

fn story(
    f: &mut Formatter<'_>,
    analysis: &Analysis,
    provenance: &Provenance,
    path: &str,
) -> fmt::Result {
    write!(f, "`{}`", path.escape_debug())?;
    let own = provenance.find(path);
    match own.and_then(|own| provenance.authored[own].origin.location.as_ref()) {
        Some(location) => writeln!(f, " at {location}")?,
        None => writeln!(f)?,
    }
    if let Some(own) = own {
        for fate in provenance.authored[own].fates() {
            writeln!(f, "  {}", analysis.fate_text(provenance, own, fate))?;
        }
    }
    let is_mine = |&owner: &usize| provenance.authored[owner].origin.is_within(path);
    let is_live = |node: &Node<'_>| provenance.owners(node.id()).iter().any(is_mine);
    let live: Vec<Node<'_>> = analysis.dag.nodes().filter(is_live).collect();
    let hoisted = live
        .iter()
        .filter(|&&node| analysis.is_hoisted(node))
        .count();
    if hoisted > 0 {
        let calls = live.iter().filter(|node| node.op().is_some()).count();
        writeln!(
            f,
            "  hoisted: the CPU computes {hoisted} of its {calls} calls when a parameter changes"
        )?;
    }
    if !live.is_empty() {
        let made = live
            .iter()
            .filter(|x| provenance.owners(x.id()).first().is_some_and(is_mine));
        let cost: u64 = made.map(|&node| analysis.cost(node)).sum();
        writeln!(f, "  cost per pixel: {cost} of {}", total_cost(analysis))?;
    }

    let steps = provenance
        .steps
        .iter()
        .filter(|step| step.owners.iter().any(is_mine));
    section(f, "steps", steps.map(step_text))?;
    let values: BTreeSet<_> = live
        .iter()
        .filter_map(|node| analysis.value(node.id()))
        .collect();
    let program = analysis.compiled.ir();
    section(
        f,
        "instructions",
        values
            .into_iter()
            .map(|value| program.instruction_text(value)),
    )?;
    let lines: BTreeSet<_> = live
        .iter()
        .filter_map(|node| analysis.wgsl_line(node.id()))
        .collect();
    let wgsl: Vec<&str> = analysis.compiled.wgsl().lines().collect();
    section(
        f,
        "WGSL",
        lines
            .into_iter()
            .map(|line| format!("{line:>4} | {}", wgsl[line - 1].trim())),
    )
}

/// A heading with its lines, or nothing if there are none.
fn section(
    f: &mut Formatter<'_>,
    heading: &str,
    lines: impl Iterator<Item = impl fmt::Display>,
) -> fmt::Result {
    for (at, line) in lines.enumerate() {
        if at == 0 {
            writeln!(f, "{heading}")?;
        }
        writeln!(f, "  {line}")?;
    }
    Ok(())
}

fn total_cost(analysis: &Analysis) -> u64 {
    analysis.dag.nodes().map(|node| analysis.cost(node)).sum()
}

fn costs(f: &mut Formatter<'_>, analysis: &Analysis, provenance: &Provenance) -> fmt::Result {
    let (dag, total) = (&analysis.dag, total_cost(analysis));
    let estimates = analysis.compiled.shader().estimates();
    writeln!(
        f,
        "`{}` per pixel: cost {total}, instructions {}, texture samples {}",
        dag.properties().name.escape_debug(),
        estimates.instructions,
        estimates.texture_samples
    )?;

    // A shared node is charged to the authored node that made it, so that the shares add up.
    let mut charged = vec![0; provenance.authored.len()];
    for node in dag.nodes() {
        if let Some(&maker) = provenance.owners(node.id()).first() {
            charged[maker] += analysis.cost(node);
        }
    }
    let ranking = charged
        .into_iter()
        .zip(&provenance.authored)
        .filter(|&(cost, _)| cost > 0);
    let mut ranking: Vec<_> = ranking.map(|(cost, own)| (cost, &own.origin)).collect();
    ranking.sort_by_key(|&(cost, origin)| (Reverse(cost), &origin.name));
    let lines = ranking.iter().take(COSTLIEST).map(|&(cost, origin)| {
        let place = origin
            .location
            .as_ref()
            .map(|at| format!(" (line {})", at.line()));
        let (share, name) = ((200 * cost / total).div_ceil(2), origin.name.escape_debug());
        format!("{cost:>6} {share:>5}%  {name}{}", place.unwrap_or_default())
    });
    section(f, "\n    cost  share  authored node", lines)?;

    let results = results(dag);
    let needs = needs(dag, &results);
    let lines = results.iter().enumerate().filter_map(|(at, (name, id))| {
        let (mut cost, mut alone) = (0, 0);
        for node in dag.walk(*id, View::Dag) {
            cost += analysis.cost(node);
            if needs[node.id().slot()] == NeededBy::One(at) {
                alone += analysis.cost(node);
            }
        }
        (cost > 0).then(|| format!("{cost:>6} {alone:>6}  {name}"))
    });
    section(f, "\n    cost  alone  output", lines)
}
