//! What became of an authored node, and where the cost goes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use super::analysis::{Analysis, NeededBy, needs, results, step_text};
use crate::compile::CompileOptions;
use crate::dag::provenance::{Outcome, Provenance};
use crate::dag::{Dag, Node, NodeKind, View};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::Parameter;

/// The length of the table of costliest nodes.
const COSTLIEST: usize = 10;

/// Tells what became of the authored `node` in the variant that the defaults pick; without one,
/// the costliest authored nodes and the cost of each output. The text is for people, and its
/// wording may change. The DAG needs [provenance](crate::BuildOptions::provenance).
///
/// The last parts of a path will do as a name. A graph or an inlined function includes the nodes
/// inside it. The name of a parameter tells what reads it.
///
/// ```
/// use matdag::{ImportOptions, Source, inspect};
///
/// let source = Source::from_text("grey.json", r#"{ "version": 1, "shading_model": "unlit",
///     "nodes": { "half": { "op": "divide", "a": 1, "b": 2 } },
///     "outputs": { "surface_color": "half" } }"#);
/// let mut options = ImportOptions::default();
/// options.build.provenance = true;
/// let dag = matdag::import(&source, &options)?.dag;
/// assert!(inspect::explain(&dag, Some("half"), &Default::default())?.contains("folded to 0.5"));
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn explain(dag: &Dag, node: Option<&str>, options: &CompileOptions) -> Result<String, Error> {
    let analysis = Analysis::new(dag, options)?;
    let provenance = analysis.provenance()?;
    let Some(name) = node else {
        return Ok(fmt::from_fn(|f| costs(f, &analysis, provenance)).to_string());
    };
    let nodes = paths(provenance);
    let parameters = dag.parameters().iter().map(|x| x.name.as_str());
    let path = resolve(&nodes.iter().copied().chain(parameters).collect(), name)?;
    let text = fmt::from_fn(|f| match dag.find_parameter(path) {
        Some(index) if !nodes.contains(path) => {
            readers(f, &analysis, &dag.parameters()[index.index()])
        }
        _ => story(f, &analysis, provenance, path),
    });
    Ok(text.to_string())
}

/// The full path of each authored node and graph.
fn paths(provenance: &Provenance) -> BTreeSet<&str> {
    let names = provenance.authored.iter().map(|x| x.origin.name.as_str());
    let graphs = names
        .clone()
        .flat_map(|own| own.match_indices('/').map(|(at, _)| &own[..at]));
    names
        .chain(graphs)
        .filter(|path| !path.is_empty())
        .collect()
}

/// The one of `paths` that `name` means.
fn resolve<'p>(paths: &BTreeSet<&'p str>, name: &str) -> Result<&'p str, Diagnostic> {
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
            let message = format!("the material has no node or parameter `{name}`");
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
        write!(f, "  cost per pixel: {cost} of {}", total_cost(analysis))?;
        match live.iter().map(|&node| analysis.cost(node)).sum::<u64>() - cost {
            0 => writeln!(f)?,
            shared => writeln!(f, ", and {shared} that other nodes are charged with")?,
        }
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

/// What a parameter changes: the answer to a slider that does nothing.
fn readers(f: &mut Formatter<'_>, analysis: &Analysis, parameter: &Parameter) -> fmt::Result {
    writeln!(f, "parameter {parameter}")?;
    if parameter.is_static_switch() {
        return writeln!(
            f,
            "  folded into this variant; its other setting may pick another"
        );
    }
    let dag = &analysis.dag;
    let kind = dag.find_parameter(&parameter.name).map(NodeKind::Parameter);
    let Some(own) = dag.nodes().find(|node| Some(node.kind()) == kind) else {
        return writeln!(f, "  dead: no output of this variant needs it");
    };
    let mut outputs = results(dag);
    outputs.retain(|(_, id)| dag.walk(*id, View::Dag).any(|node| node.id() == own.id()));
    let names: Vec<String> = outputs.into_iter().map(|(name, _)| name).collect();
    writeln!(f, "  changes {}", names.join(", "))?;
    let rows: BTreeSet<usize> = dag.users(own.id()).iter().map(|&id| dag.row(id)).collect();
    let listing = &analysis.listing;
    let line = |row| {
        format!(
            "{}{}",
            listing.definition(row),
            listing.rows[row].origin_note("  ; in ")
        )
    };
    section(f, "read by", rows.into_iter().map(line))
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
            if needs[node.id().index()] == NeededBy::One(at) {
                alone += analysis.cost(node);
            }
        }
        (cost > 0).then(|| format!("{cost:>6} {alone:>6}  {name}"))
    });
    section(f, "\n    cost  alone  output", lines)?;

    let distilled = provenance.steps.iter().filter_map(|step| {
        let maker = step.owners.first().map(|&x| &provenance.authored[x].origin);
        let place = maker.map(|origin| format!("  ; in {}", origin.name.escape_debug()));
        matches!(step.outcome, Outcome::Distilled(_))
            .then(|| format!("{}{}", step_text(step), place.unwrap_or_default()))
    });
    section(f, "\nthe fixed surface is distilled by", distilled)
}
