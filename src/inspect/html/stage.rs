//! One graph of the page, before or after optimisation: its sheets and the nodes on them.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;
use serde::Serialize;

use super::sheet::{self, Sheet};
use super::thumbnails;
use crate::backend::cpu::Evaluator;
use crate::dag::provenance::Provenance;
use crate::dag::{Dag, NodeId, NodeKind};
use crate::diagnostic::Error;
use crate::inspect::analysis::{Analysis, results};
use crate::inspect::listing::{Listing, RowKind};
use crate::material::ParameterKind;
use crate::value::{Rate, Type};

/// A graph with more nodes gets no thumbnails, since each takes thousands of evaluations.
const EVALUATED_NODES: usize = 50_000;

#[derive(Serialize)]
pub(super) struct Stage {
    count: usize,
    cost: u64,
    sheets: Vec<Sheet>,
    /// The cards and their arguments, by row.
    nodes: BTreeMap<usize, Entry>,
}

#[derive(Serialize)]
struct Entry {
    kind: RowKind,
    label: String,
    #[serde(rename = "type")]
    ty: Type,
    rate: Rate,
    cost: u64,
    hoisted: bool,
    arguments: Vec<(&'static str, usize)>,
    /// Positions in the page's origins.
    origins: Vec<usize>,
    /// Positions in the panes of these names.
    instruction: Option<usize>,
    wgsl: Option<usize>,
    /// A position in the page's thumbnails.
    thumbnail: Option<usize>,
    /// The value, the range of the thumbnail, or the file of a texture.
    caption: Option<String>,
    /// Whether the thumbnail is of one value, which a colour alone would not tell.
    flat: bool,
}

/// What the two graphs have in common: origins are matched by name, and equal pictures are stored
/// once.
pub(super) struct Stages<'a> {
    provenance: &'a Provenance,
    prepare: &'a mut dyn FnMut(&mut Evaluator),
    thumbnails: HashMap<String, usize>,
}

impl<'a> Stages<'a> {
    pub fn new(provenance: &'a Provenance, prepare: &'a mut dyn FnMut(&mut Evaluator)) -> Self {
        Stages {
            provenance,
            prepare,
            thumbnails: HashMap::new(),
        }
    }

    /// `analysis` is that of `dag`, if it is the graph that is compiled.
    pub fn describe(&mut self, dag: &Dag, analysis: Option<&Analysis>) -> Result<Stage, Error> {
        let listing = Listing::of_dag(dag);
        let outputs = results(dag)
            .into_iter()
            .map(|(name, id)| (name, dag.row(id)));
        let sheets = sheet::sheets(&listing, &outputs.collect::<Vec<_>>());
        let mut shown = BTreeSet::new();
        for card in sheets.iter().flat_map(|sheet| &sheet.layout.cards) {
            shown.insert(card.node);
            shown.extend(
                listing.rows[card.node]
                    .arguments
                    .iter()
                    .map(|&(_, row)| row),
            );
        }
        let mut stage = Stage {
            count: listing.rows.len(),
            cost: 0,
            sheets,
            nodes: BTreeMap::new(),
        };
        let mut pictured: Vec<NodeId> = Vec::new();
        for (at, (node, row)) in dag.nodes().zip(listing.rows).enumerate() {
            let authored_cost = node.op().map_or(0, |op| op.cost(node.ty()).into());
            let cost = analysis.map_or(authored_cost, |analysis| analysis.cost(node));
            stage.cost += cost;
            if !shown.contains(&at) {
                continue;
            }
            if row.ty.width() > 0 && !node.depends().is_in_loop() && stage.count <= EVALUATED_NODES
            {
                pictured.push(node.id());
            }
            let parameter = match node.kind() {
                NodeKind::Parameter(index) => Some(&dag.parameters()[index.index()]),
                _ => None,
            };
            let entry = Entry {
                label: parameter.map_or(row.label, |parameter| parameter.name.clone()),
                kind: row.kind,
                ty: row.ty,
                rate: row.rate,
                cost,
                hoisted: analysis.is_some_and(|analysis| analysis.is_hoisted(node)),
                arguments: row.arguments,
                origins: row
                    .origins
                    .iter()
                    .filter_map(|name| self.provenance.find(name))
                    .collect(),
                instruction: analysis.and_then(|x| x.value(node.id())).map(|x| x.index()),
                wgsl: analysis
                    .and_then(|x| x.wgsl_line(node.id()))
                    .map(|line| line - 1),
                thumbnail: None,
                flat: false,
                caption: match parameter.map(|parameter| &parameter.kind) {
                    Some(ParameterKind::Texture(texture)) => {
                        Some(texture.names().join(", ")).filter(|names| !names.is_empty())
                    }
                    _ => None,
                },
            };
            stage.nodes.insert(at, entry);
        }
        let thumbnails = thumbnails::render(dag, &pictured, self.prepare)?;
        for (id, thumbnail) in pictured.into_iter().zip(thumbnails) {
            let new = self.thumbnails.len();
            stage.nodes.entry(dag.row(id)).and_modify(|entry| {
                entry.thumbnail = Some(*self.thumbnails.entry(thumbnail.url).or_insert(new));
                (entry.caption, entry.flat) = (Some(thumbnail.caption), thumbnail.flat);
            });
        }
        Ok(stage)
    }

    /// The data URL of each thumbnail, by position.
    pub fn into_thumbnails(self) -> Vec<String> {
        let by_position: BTreeMap<_, _> = self
            .thumbnails
            .into_iter()
            .map(|(url, at)| (at, url))
            .collect();
        by_position.into_values().collect()
    }
}
