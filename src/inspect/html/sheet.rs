//! One variant: its two graphs, its authored nodes, its code and its trace.

use serde::Serialize;

use super::files::{Files, Span};
use super::graph::Graph;
use super::is_default;
use super::pictures::Pictures;
use crate::compile::Hoisting;
use crate::dag::provenance::{Fate, Outcome, Provenance};
use crate::dag::{Dag, NodeKind};
use crate::diagnostic::Error;
use crate::inspect::analysis::{Analysis, provenance, step_title};
use crate::inspect::ledger::{Account, Ledger};
use crate::inspect::literals::Literals;
use crate::inspect::placement::Placement;
use crate::ir::ValueId;

#[derive(Serialize)]
pub(super) struct Sheet {
    before: Graph,
    after: Graph,
    /// The accounts of the ledger.
    origins: Vec<Origin>,
    ranking: Vec<usize>,
    outputs: Vec<Output>,
    instructions: Vec<String>,
    wgsl: String,
    trace: Vec<Step>,
    picture: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    name: String,
    #[serde(skip_serializing_if = "is_default")]
    parent: Option<usize>,
    /// Whether it is a graph, and no node of one.
    #[serde(skip_serializing_if = "is_default")]
    is_graph: bool,
    span: Option<Span>,
    fates: Vec<String>,
    own: u64,
    cost: u64,
    #[serde(skip_serializing_if = "is_default")]
    shared: u64,
    calls: usize,
    #[serde(skip_serializing_if = "is_default")]
    hoisted: usize,
    /// The lines of WGSL that use it as a literal.
    #[serde(skip_serializing_if = "is_default")]
    literal_lines: Vec<usize>,
}

#[derive(Serialize)]
struct Output {
    name: String,
    instruction: Option<usize>,
    line: Option<usize>,
    cost: u64,
    alone: u64,
    span: Option<Span>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    title: String,
    before: String,
    after: String,
    origins: Vec<usize>,
    /// The authored nodes that it made unnecessary.
    removed: Vec<usize>,
    node: Option<usize>,
    is_distilling: bool,
}

/// `authored` has the defaults that pick the variant of `analysis`.
pub(super) fn describe(
    analysis: &Analysis,
    authored: &Dag,
    files: &mut Files,
    pictures: &mut Pictures<'_>,
) -> Result<Sheet, Error> {
    let (record, as_authored) = (provenance(&analysis.dag)?, provenance(authored)?);
    let mut ledger = Ledger::new(analysis, record);
    // Equal calls of a function are inlined once, so the authored graph may know more paths.
    ledger.open_all(as_authored);
    let (_, placement) = Placement::new(authored, Hoisting::Off);
    let mut before = Graph::new(authored, &placement, &mut ledger, pictures)?;
    before.add_dead(authored, as_authored, &mut ledger);
    let mut after = Graph::new(&analysis.dag, &analysis.placement, &mut ledger, pictures)?;
    after.link(analysis);

    let origin = |account: &Account<'_>| {
        let owner = record.find(account.path);
        let fates = owner.into_iter().flat_map(|owner| {
            let fates = record.authored[owner].fates();
            fates.map(move |fate| analysis.fate_text(record, owner, fate))
        });
        Origin {
            name: account.path.to_owned(),
            parent: account.parent,
            is_graph: false,
            span: account.location.and_then(|own| files.of_node(own)),
            fates: fates.collect(),
            own: account.own,
            cost: account.cost,
            shared: account.shared,
            calls: account.calls,
            hoisted: account.hoisted,
            literal_lines: Vec::new(),
        }
    };
    let mut origins = Vec::from_iter(ledger.accounts.iter().map(origin));
    for parent in ledger.accounts.iter().filter_map(|account| account.parent) {
        let graph = &mut origins[parent];
        if !graph.is_graph && as_authored.find(&graph.name).is_none() {
            (graph.is_graph, graph.span) = (true, files.of_path(&graph.name, None));
        }
    }
    let literals = Literals::new(analysis, authored);
    let nodes = analysis.dag.nodes();
    for node in nodes.filter(|node| matches!(node.kind(), NodeKind::Constant(_))) {
        for path in analysis.dag.origins(node.id()) {
            let lines = literals.lines(node.id(), path);
            origins[ledger.open(path)].literal_lines.extend(lines);
        }
    }

    let program = analysis.compiled.ir();
    let values = (0..program.instructions().len() as u32).map(ValueId);
    let instructions = values.map(|value| program.instruction_text(value).to_string());
    Ok(Sheet {
        before,
        after,
        origins,
        ranking: ledger.ranking(),
        outputs: outputs(analysis, files),
        instructions: instructions.collect(),
        wgsl: analysis.compiled.wgsl().to_owned(),
        trace: trace(&analysis.dag, record, &mut ledger),
        picture: pictures.lit(&analysis.dag)?,
    })
}

fn outputs(analysis: &Analysis, files: &Files) -> Vec<Output> {
    let outputs = analysis.outputs().into_iter().map(|output| {
        let mut sections = ["outputs", "custom_outputs"].into_iter();
        Output {
            instruction: output.write.map(ValueId::index),
            line: output.write.and_then(|write| analysis.line_of(write)),
            cost: output.cost,
            alone: output.alone,
            span: sections.find_map(|section| files.of_member(section, &output.name)),
            name: output.name,
        }
    });
    outputs.collect()
}

/// The builder's steps, and then one for each authored node that no output ever needed.
fn trace<'p>(dag: &Dag, record: &'p Provenance, ledger: &mut Ledger<'p>) -> Vec<Step> {
    let mut account = |owner: usize| ledger.open(&record.authored[owner].origin.name);
    let steps = record.steps.iter().map(|step| Step {
        title: step_title(step),
        before: step.before.clone(),
        after: step.after.clone(),
        origins: step.owners.iter().map(|&owner| account(owner)).collect(),
        removed: Vec::new(),
        node: step.result.map(|id| dag.row(id)),
        is_distilling: matches!(step.outcome, Outcome::Distilled(_)),
    });
    let mut steps = Vec::from_iter(steps);
    for (owner, authored) in record.authored.iter().enumerate() {
        for fate in authored.fates() {
            if let Fate::Dropped { step } = fate {
                steps[step].removed.push(account(owner));
                steps[step].removed.dedup();
            }
        }
        if authored.fates().all(|fate| fate == Fate::Unused) {
            steps.push(Step {
                title: "remove".into(),
                before: authored.origin.name.clone(),
                after: "dead: no output needs it".into(),
                origins: vec![account(owner)],
                removed: Vec::new(),
                node: None,
                is_distilling: false,
            });
        }
    }
    steps
}
