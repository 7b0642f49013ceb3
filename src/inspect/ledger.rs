//! What each authored node is charged with. `explain` and the inspector both read it.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::analysis::Analysis;
use super::placement::{Place, is_sink};
use crate::dag::provenance::Provenance;
use crate::dag::{Dag, Node};
use crate::material::Port;
use crate::source::Location;

/// An authored node, or a graph that holds some.
#[derive(Default)]
pub(super) struct Account<'p> {
    pub path: &'p str,
    /// The account that it lies within.
    pub parent: Option<usize>,
    pub location: Option<&'p Location>,
    /// The cost of the calls that it made itself. A shared call has one maker, so these add up.
    pub own: u64,
    /// The same, with all that lies within it.
    pub cost: u64,
    /// The cost of the calls that it needs, but that others made.
    pub shared: u64,
    /// The calls that it stands for, and how many of them the CPU computes.
    pub calls: usize,
    pub hoisted: usize,
}

#[derive(Default)]
pub(super) struct Ledger<'p> {
    pub accounts: Vec<Account<'p>>,
    /// The cost of a pixel.
    pub total: u64,
    by_path: HashMap<&'p str, usize>,
}

impl<'p> Ledger<'p> {
    pub fn new(analysis: &'p Analysis, provenance: &'p Provenance) -> Ledger<'p> {
        let mut ledger = Ledger::default();
        ledger.open_all(provenance);
        // The last row that each account was charged for, since owners share their ancestors.
        let mut charged = Vec::new();
        for (row, node) in analysis.dag.nodes().enumerate() {
            let cost = analysis.placement.cost(node);
            let is_call = node.op().is_some();
            let is_hoisted = is_call && analysis.placement.place(node) == Place::Cpu;
            ledger.total += cost;
            for (rank, path) in owners(&analysis.dag, node).enumerate() {
                let (owner, is_maker) = (ledger.open(path), rank == 0);
                ledger.accounts[owner].own += if is_maker { cost } else { 0 };
                charged.resize(ledger.accounts.len(), None);
                let mut next = Some(owner);
                while let Some(at) = next.filter(|&at| charged[at].replace(row) != Some(row)) {
                    let account = &mut ledger.accounts[at];
                    match is_maker {
                        true => account.cost += cost,
                        false => account.shared += cost,
                    }
                    account.calls += usize::from(is_call);
                    account.hoisted += usize::from(is_hoisted);
                    next = account.parent;
                }
            }
        }
        ledger
    }

    /// Gives each authored node an account.
    pub fn open_all(&mut self, provenance: &'p Provenance) {
        for authored in &provenance.authored {
            let at = self.open(&authored.origin.name);
            self.accounts[at].location = authored.origin.location.as_ref();
        }
    }

    /// The position of the account of `path`, which is opened if need be, after those around it.
    pub fn open(&mut self, path: &'p str) -> usize {
        self.find(path).unwrap_or_else(|| {
            let graphs = path.match_indices('/').map(|(at, _)| &path[..at]);
            let graphs = graphs.filter(|graph| !graph.is_empty());
            let parent = graphs.fold(None, |parent, graph| Some(self.open_in(parent, graph)));
            self.open_in(parent, path)
        })
    }

    fn open_in(&mut self, parent: Option<usize>, path: &'p str) -> usize {
        *self.by_path.entry(path).or_insert_with(|| {
            self.accounts.push(Account {
                path,
                parent,
                ..Account::default()
            });
            self.accounts.len() - 1
        })
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// The accounts that have a cost of their own, the costliest first.
    pub fn ranking(&self) -> Vec<usize> {
        let paying = (0..self.accounts.len()).filter(|&at| self.accounts[at].own > 0);
        let mut ranking = Vec::from_iter(paying);
        ranking.sort_by_key(|&at| (Reverse(self.accounts[at].own), self.accounts[at].path));
        ranking
    }
}

/// The paths of the authored nodes that `node` stands for, its maker first. What matdag has put
/// between them and the outputs goes by the name of that work.
pub(super) fn owners<'d>(dag: &'d Dag, node: Node<'d>) -> impl Iterator<Item = &'d str> {
    let has_authors = (dag.provenance.as_ref()).is_some_and(|own| !own.authored.is_empty());
    let is_call = !node.operands().is_empty() && !is_sink(node);
    let work = match has_authors && is_call && dag.origins(node.id()).next().is_none() {
        true if dag.port(Port::Direct).is_some() => Some("(lighting)"),
        true if dag.port(Port::Bsdf).is_some() => Some("(distilling)"),
        true => Some("(outputs)"),
        false => None,
    };
    dag.origins(node.id()).chain(work)
}
