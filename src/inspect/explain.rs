//! What became of an authored node, and where the cost goes.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use super::analysis::{Analysis, provenance, results, step_text};
use super::ledger::{Ledger, owners};
use super::literals::Literals;
use crate::compile::CompileOptions;
use crate::dag::provenance::{Outcome, Provenance, is_within};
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
    let provenance = provenance(&analysis.dag)?;
    let ledger = Ledger::new(&analysis, provenance);
    let Some(name) = node else {
        return Ok(fmt::from_fn(|f| costs(f, &analysis, provenance, &ledger)).to_string());
    };
    let nodes = ledger.accounts.iter().map(|account| account.path);
    let parameters = dag.parameters().iter().map(|x| x.name.as_str());
    let path = resolve(&nodes.chain(parameters).collect(), name)?;
    let text = fmt::from_fn(|f| match (ledger.find(path), dag.find_parameter(path)) {
        (Some(at), _) => story(f, &analysis, provenance, &ledger, at, dag),
        (None, Some(index)) => readers(f, &analysis, &dag.parameters()[index.index()]),
        (None, None) => unreachable!("the path is that of a node or a parameter"),
    });
    Ok(text.to_string())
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

/// Tells of the account `at`. `dag` is the material with its switches still open.
fn story(
    f: &mut Formatter<'_>,
    analysis: &Analysis,
    provenance: &Provenance,
    ledger: &Ledger<'_>,
    at: usize,
    dag: &Dag,
) -> fmt::Result {
    let account = &ledger.accounts[at];
    write!(f, "`{}`", account.path.escape_debug())?;
    match account.location {
        Some(location) => writeln!(f, " at {location}")?,
        None => writeln!(f)?,
    }
    if let Some(own) = provenance.find(account.path) {
        for fate in provenance.authored[own].fates() {
            writeln!(f, "  {}", analysis.fate_text(provenance, own, fate))?;
        }
    }
    let is_mine = |path: &str| is_within(path, account.path);
    let is_live = |&node: &Node<'_>| owners(&analysis.dag, node).any(is_mine);
    let live: Vec<Node<'_>> = analysis.dag.nodes().filter(is_live).collect();
    let (hoisted, calls) = (account.hoisted, account.calls);
    if hoisted > 0 {
        writeln!(
            f,
            "  hoisted: the CPU computes {hoisted} of its {calls} calls when a parameter changes"
        )?;
    }
    if !live.is_empty() {
        write!(f, "  cost per pixel: {} of {}", account.cost, ledger.total)?;
        match account.shared {
            0 => writeln!(f)?,
            shared => writeln!(f, ", and {shared} that other nodes are charged with")?,
        }
    }

    let owns = |&owner: &usize| is_mine(&provenance.authored[owner].origin.name);
    let steps = provenance.steps.iter();
    let steps = steps.filter(|step| step.owners.iter().any(owns));
    section(f, "steps", steps.map(step_text))?;
    let values: BTreeSet<_> = live
        .iter()
        .filter_map(|node| analysis.placement.value(node.id()))
        .collect();
    let program = analysis.compiled.ir();
    section(
        f,
        "instructions",
        values
            .into_iter()
            .map(|value| program.instruction_text(value)),
    )?;
    let literals = Literals::new(analysis, dag);
    let mut lines = BTreeSet::new();
    for &node in &live {
        match node.kind() {
            NodeKind::Constant(_) => {
                let mine = owners(&analysis.dag, node).filter(|path| is_mine(path));
                lines.extend(mine.flat_map(|path| literals.lines(node.id(), path)));
            }
            _ => lines.extend(analysis.wgsl_line(node.id())),
        }
    }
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

fn costs(
    f: &mut Formatter<'_>,
    analysis: &Analysis,
    provenance: &Provenance,
    ledger: &Ledger<'_>,
) -> fmt::Result {
    let (total, estimates) = (ledger.total, analysis.compiled.shader().estimates());
    writeln!(
        f,
        "`{}` per pixel: cost {total}, instructions {}, texture samples {}",
        analysis.dag.properties().name.escape_debug(),
        estimates.instructions,
        estimates.texture_samples
    )?;

    let lines = ledger.ranking().into_iter().take(COSTLIEST).map(|at| {
        let account = &ledger.accounts[at];
        let place = account.location.map(|at| format!(" (line {})", at.line()));
        let (cost, name) = (account.own, account.path.escape_debug());
        let share = (200 * cost / total).div_ceil(2);
        format!("{cost:>6} {share:>5}%  {name}{}", place.unwrap_or_default())
    });
    section(f, "\n    cost  share  authored node", lines)?;

    let outputs = analysis.outputs().into_iter().filter(|own| own.cost > 0);
    let lines = outputs.map(|own| format!("{:>6} {:>6}  {}", own.cost, own.alone, own.name));
    section(f, "\n    cost  alone  output", lines)?;

    let distilled = provenance.steps.iter().filter_map(|step| {
        let maker = step.owners.first().map(|&x| &provenance.authored[x].origin);
        let place = maker.map(|origin| format!("  ; in {}", origin.name.escape_debug()));
        matches!(step.outcome, Outcome::Distilled(_))
            .then(|| format!("{}{}", step_text(step), place.unwrap_or_default()))
    });
    section(f, "\nthe fixed surface is distilled by", distilled)
}
