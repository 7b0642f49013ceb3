//! The lines of WGSL that use an authored node which has become a literal.
//!
//! Equal literals are one node, so the node's own line may be that of a stranger. What tells them
//! apart is who read the authored node in an earlier form of the material.

use hashbrown::HashMap;

use super::analysis::{Analysis, results};
use crate::dag::provenance::Fate;
use crate::dag::{Dag, NodeId, NodeKind};

/// The most lines that are named for a literal whose readers are not known.
const STRANGERS: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Reader<'d> {
    Node(&'d str),
    Output(String),
    Any,
}

pub(super) struct Literals<'d> {
    earlier: &'d Dag,
    earlier_results: Vec<(String, NodeId)>,
    /// The lines, from 1, on which each reader uses each literal.
    uses: HashMap<(NodeId, Reader<'d>), Vec<usize>>,
}

impl<'d> Literals<'d> {
    /// `earlier` is the material before it was specialised, or better as it was authored.
    pub fn new(analysis: &'d Analysis, earlier: &'d Dag) -> Literals<'d> {
        let (dag, mut uses) = (&analysis.dag, HashMap::<_, Vec<usize>>::new());
        let mut note = |id: NodeId, reader, line: Option<usize>| {
            if matches!(dag.node(id).kind(), NodeKind::Constant(_)) {
                uses.entry((id, reader)).or_default().extend(line);
            }
        };
        for user in dag.nodes() {
            let line = analysis.wgsl_line(user.id());
            for &id in user.operands() {
                let readers = dag.origins(user.id()).map(Reader::Node);
                (readers.chain([Reader::Any])).for_each(|reader| note(id, reader, line));
            }
        }
        for output in analysis.outputs() {
            let line = output.write.and_then(|write| analysis.line_of(write));
            note(output.node, Reader::Output(output.name), line);
            note(output.node, Reader::Any, line);
        }
        Literals {
            earlier,
            earlier_results: results(earlier),
            uses,
        }
    }

    /// The lines that use `literal` as the value of the authored node at `path`.
    pub fn lines(&self, literal: NodeId, path: &str) -> Vec<usize> {
        let lines = |reader| self.uses.get(&(literal, reader)).into_iter().flatten();
        let readers = self.readers(path).into_iter();
        (readers.flat_map(|reader| lines(reader).take(STRANGERS).copied())).collect()
    }

    fn readers(&self, path: &str) -> Vec<Reader<'d>> {
        let earlier = self.earlier;
        let provenance = earlier.provenance.as_deref();
        let authored = provenance.and_then(|own| Some(&own.authored[own.find(path)?]));
        let mut readers = Vec::new();
        for fate in authored.into_iter().flat_map(|own| own.fates()) {
            let Fate::Node(id) = fate else {
                return vec![Reader::Any];
            };
            let users = earlier.users(id).iter();
            readers.extend(users.flat_map(|&user| earlier.origins(user).map(Reader::Node)));
            let outputs = self.earlier_results.iter().filter(|own| own.1 == id);
            readers.extend(outputs.map(|own| Reader::Output(own.0.clone())));
        }
        readers
    }
}
