//! Comparing two materials by structure. Names and the order of authoring leave no trace in
//! structural hashes, so equal hashes end the search.

use std::fmt;

use twox_hash::XxHash3_128;

use super::analysis::results;
use super::listing::Listing;
use super::placement::is_sink;
use crate::compile::{CompileOptions, compile};
use crate::dag::{Dag, Node, NodeId, NodeKind};
use crate::diagnostic::Error;
use crate::material::Parameter;

/// How two materials differ. Its text is for people, and the wording may change.
#[derive(Clone, Debug)]
pub struct Diff {
    differing: Vec<String>,
    shares_shader: bool,
    pub(super) findings: Vec<Finding>,
}

/// One paragraph of the text.
#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct Finding {
    text: String,
    /// What it speaks of, in A and in B.
    places: Places,
}

type Places = [Option<Place>; 2];

/// The row of a node. Equal literals are one node, so the row of its user tells which is meant.
#[derive(Clone, Copy, Debug, serde::Serialize)]
struct Place {
    row: usize,
    user: Option<usize>,
}

impl Diff {
    fn note(&mut self, text: String, places: Places) {
        self.findings.push(Finding { text, places });
    }

    /// The outputs whose expressions differ, or which only one side has. Other defaults of
    /// parameters are no difference in this sense.
    pub fn differing_outputs(&self) -> &[String] {
        &self.differing
    }

    /// Whether one shader serves both.
    pub fn shares_shader(&self) -> bool {
        self.shares_shader
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            writeln!(f, "{}", finding.text)?;
        }
        let verdict = if self.shares_shader {
            "share a shader"
        } else {
            "need different shaders"
        };
        writeln!(f, "the two {verdict}")
    }
}

/// Compares the variants that the defaults of `a` and `b` pick, whatever their nodes and
/// parameters are called. With provenance, the text names the authored nodes where they part.
///
/// ```
/// use matdag::{Dag, Op, Output, Properties, inspect};
///
/// let [a, b] = [Op::Sin, Op::Cos].map(|op| {
///     Dag::build(Properties::default(), |b| {
///         b.surface([(Output::Metallic, b.apply(op, &[b.input(Op::Time)]))])
///     })
/// });
/// let diff = inspect::diff(&a?, &b?, &Default::default())?;
/// assert_eq!(diff.differing_outputs(), ["metallic"]);
/// assert!(!diff.shares_shader());
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn diff(a: &Dag, b: &Dag, options: &CompileOptions) -> Result<Diff, Error> {
    let (a, b) = (Side::new(a)?, Side::new(b)?);
    let hash = |side: &Side| compile(&side.dag, options).map(|compiled| compiled.shader().hash());
    let mut diff = Diff {
        differing: Vec::new(),
        shares_shader: hash(&a)? == hash(&b)?,
        findings: Vec::new(),
    };
    for ((name, left), (_, right)) in a.properties().into_iter().zip(b.properties()) {
        if left != right {
            diff.note(format!("{name}: {left} in A, {right} in B"), [None; 2]);
        }
    }
    let only_in_b = b
        .results
        .iter()
        .filter(|(name, _)| a.result(name).is_none());
    let mut same = Vec::new();
    let mut defaults = Vec::new();
    for (name, _) in a.results.iter().chain(only_in_b) {
        let heads = [&a, &b].map(|side| side.result(name).map(|node| side.place(node, node)));
        let (difference, places) = match (a.result(name), b.result(name)) {
            (Some(x), Some(y)) if x.structural_hash() != y.structural_hash() => {
                parting(&a, x, &b, y)
            }
            (Some(x), Some(y)) => match pair_parameters(&a.dag, x.id(), &b.dag, y.id()) {
                Some(pairs) => {
                    defaults.extend(pairs.into_iter().filter(|(x, y)| x.kind != y.kind));
                    same.push(name.as_str());
                    continue;
                }
                None => (format!("has the same calls, but {REWIRED}"), heads),
            },
            (Some(_), None) => ("is only in A".into(), heads),
            (None, _) => ("is only in B".into(), heads),
        };
        diff.note(format!("{name} {difference}"), places);
        diff.differing.push(name.clone());
    }
    if !same.is_empty() {
        diff.note(format!("same structure: {}", same.join(", ")), [None; 2]);
    }
    let (root_a, root_b) = (a.dag.root().id(), b.dag.root().id());
    if diff.differing.is_empty() && pair_parameters(&a.dag, root_a, &b.dag, root_b).is_none() {
        diff.note(format!("between outputs, {REWIRED}"), [None; 2]);
    }
    defaults.sort_by_key(|&(x, y)| (&x.name, &y.name));
    defaults.dedup();
    for (x, y) in defaults {
        let places = [a.place_of_parameter(x), b.place_of_parameter(y)];
        diff.note(format!("a parameter differs\n  A: {x}\n  B: {y}"), places);
    }
    Ok(diff)
}

const REWIRED: &str = "one parameter stands where the other side has two";

struct Side {
    dag: Dag,
    listing: Listing,
    results: Vec<(String, NodeId)>,
}

impl Side {
    fn new(dag: &Dag) -> Result<Side, Error> {
        let dag = dag.default_variant()?;
        Ok(Side {
            listing: Listing::of_dag(&dag),
            results: results(&dag),
            dag,
        })
    }

    fn result(&self, name: &str) -> Option<Node<'_>> {
        let (_, id) = self.results.iter().find(|(own, _)| own == name)?;
        Some(self.dag.node(*id).skip_temporary())
    }

    fn row(&self, node: Node<'_>) -> usize {
        self.dag.row(node.id())
    }

    /// The place of `node` as the operand of `user`, or as an output if those are the same.
    fn place(&self, node: Node<'_>, user: Node<'_>) -> Place {
        let mut users = self
            .dag
            .users(node.id())
            .iter()
            .map(|&id| self.dag.node(id));
        let user = match user.id() == node.id() {
            true => users.find(|&user| is_sink(user)),
            false => Some(user),
        };
        Place {
            row: self.row(node),
            user: user.map(|user| self.row(user)),
        }
    }

    fn place_of_parameter(&self, parameter: &Parameter) -> Option<Place> {
        let kind = NodeKind::Parameter(self.dag.find_parameter(&parameter.name)?);
        let row = self.dag.nodes().position(|node| node.kind() == kind)?;
        Some(Place { row, user: None })
    }

    fn properties(&self) -> [(&'static str, String); 5] {
        let properties = self.dag.properties();
        let model = self
            .dag
            .shading_model()
            .map_or("none", |model| model.name());
        [
            ("shading_model", model.into()),
            ("blend_mode", properties.blend_mode.to_string()),
            ("alpha_cutoff", properties.alpha_cutoff.to_string()),
            ("double_sided", properties.double_sided.to_string()),
            ("render_state", format!("{{{} }}", properties.render_state)),
        ]
    }

    fn operands<'d>(&'d self, node: Node<'d>) -> Vec<Node<'d>> {
        let operands = node.operands().iter();
        operands
            .map(|&id| self.dag.node(id).skip_temporary())
            .collect()
    }

    /// A node, with its own origins or else those of its `user`: a literal has none.
    fn describe(&self, node: Node<'_>, user: Node<'_>) -> String {
        let row = |node: Node<'_>| &self.listing.rows[self.row(node)];
        let named = if node.op().is_some() { node } else { user };
        let definition = self.listing.definition(self.row(node));
        format!("{definition}{}", row(named).origin_note("  ; in "))
    }
}

/// Follows the first argument that differs, for as long as both sides call the same op. Gives the
/// text, and the places at which that ends.
fn parting<'d>(a: &'d Side, mut x: Node<'d>, b: &'d Side, mut y: Node<'d>) -> (String, Places) {
    /// The steps that are shown of a long path, counted from its end.
    const SHOWN: usize = 8;
    let (mut path, mut users) = (Vec::new(), (x, y));
    while let Some(op) = x.op().filter(|&op| Some(op) == y.op()) {
        let (left, mut right) = (a.operands(x), b.operands(y));
        if op.is_commutative() && likeness(&left, right.iter().rev()) > likeness(&left, &right) {
            right.reverse();
        }
        let differs = |&at: &usize| left[at].structural_hash() != right[at].structural_hash();
        let Some(at) = (left.len() == right.len())
            .then(|| (0..left.len()).find(differs))
            .flatten()
        else {
            break;
        };
        path.push(format!("{op}.{}", op.argument_name(at).unwrap_or_default()));
        users = (x, y);
        (x, y) = (left[at], right[at]);
    }
    if path.len() > SHOWN {
        path.splice(..path.len() - SHOWN, ["…".into()]);
    }
    let place = if path.is_empty() {
        "its root".into()
    } else {
        path.join(" > ")
    };
    let places = [Some(a.place(x, users.0)), Some(b.place(y, users.1))];
    let (x, y) = (a.describe(x, users.0), b.describe(y, users.1));
    (format!("differs at {place}\n  A: {x}\n  B: {y}"), places)
}

/// How well two lists of operands match: equal pairs count most, then pairs with the same op.
fn likeness<'d>(left: &[Node<'d>], right: impl IntoIterator<Item = &'d Node<'d>>) -> u32 {
    let score = |(x, y): (&Node<'_>, &Node<'_>)| {
        4 * u32::from(x.structural_hash() == y.structural_hash()) + u32::from(x.op() == y.op())
    };
    left.iter().zip(right).map(score).sum()
}

/// Pairs the parameters of two expressions of equal hash by the parts that they play; `None` if
/// they do not pair up, as in `p * p` and `p * q`.
fn pair_parameters<'d>(
    a: &'d Dag,
    x: NodeId,
    b: &'d Dag,
    y: NodeId,
) -> Option<Vec<(&'d Parameter, &'d Parameter)>> {
    let (left, right) = (roles(a, x), roles(b, y));
    let matched = left.iter().map(|x| x.0).eq(right.iter().map(|y| y.0));
    matched.then(|| left.iter().zip(&right).map(|(x, y)| (x.1, y.1)).collect())
}

/// The parameters under `root`, sorted by a hash of all the paths that lead to each. It is a sum
/// over the paths, so it does not depend on which nodes are shared.
fn roles(dag: &Dag, root: NodeId) -> Vec<(u64, &Parameter)> {
    let mut paths = vec![None; dag.arena_len()];
    paths[root.index()] = Some(1_u64);
    let mut roles = Vec::new();
    for node in dag.nodes().rev() {
        let Some(own) = paths[node.id().index()] else {
            continue;
        };
        if let NodeKind::Parameter(index) = node.kind() {
            roles.push((own, &dag.parameters()[index.index()]));
        }
        for (at, operand) in node.operands().iter().enumerate() {
            let weight = node.op().map_or(1, |op| {
                let position = if op.is_commutative() { 0 } else { at as u64 };
                let hash = node.structural_hash().to_le_bytes();
                XxHash3_128::oneshot_with_seed(position, &hash) as u64 | 1
            });
            let sum = paths[operand.index()].get_or_insert(0);
            *sum = sum.wrapping_add(own.wrapping_mul(weight));
        }
    }
    // Parameters that play the same part can be exchanged, and are paired by their defaults.
    roles.sort_by_key(|&(role, parameter)| (role, parameter.default_value().map(|x| x.bits())));
    roles
}
