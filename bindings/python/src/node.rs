//! Walking a DAG.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use matdag::Dag;
use matdag::dag::{self, NodeId, NodeKind, View};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::values::to_python;

/// A node of a `Graph`. Nodes compare equal if they are the same node, and can be keys.
#[pyclass(frozen, eq, hash, module = "matdag")]
pub struct Node {
    dag: Arc<Dag>,
    id: NodeId,
}

impl Node {
    pub fn new(dag: &Arc<Dag>, id: NodeId) -> Node {
        let dag = dag.clone();
        Node { dag, id }
    }

    pub fn id_in(&self, dag: &Arc<Dag>) -> Option<NodeId> {
        Arc::ptr_eq(&self.dag, dag).then_some(self.id)
    }

    fn node(&self) -> dag::Node<'_> {
        self.dag.node(self.id)
    }

    fn others(&self, ids: &[NodeId]) -> Vec<Node> {
        ids.iter().map(|&id| Node::new(&self.dag, id)).collect()
    }

    fn row(&self, id: NodeId) -> usize {
        self.dag.position(id).expect("the root reaches the node")
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        other.id_in(&self.dag) == Some(self.id)
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

#[pymethods]
impl Node {
    /// Its position in `Graph.nodes`.
    #[getter]
    fn index(&self) -> usize {
        self.row(self.id)
    }

    /// `"constant"`, `"parameter"`, `"call"` or `"temporary"`.
    #[getter]
    fn kind(&self) -> &'static str {
        match self.node().kind() {
            NodeKind::Constant(_) => "constant",
            NodeKind::Parameter(_) => "parameter",
            NodeKind::Call(_) => "call",
            NodeKind::Temporary(_) => "temporary",
        }
    }

    /// The op of a call as a dump spells it, such as `"multiply"` or `"swizzle.xy"`.
    #[getter]
    fn op(&self) -> Option<String> {
        self.node().op().map(|op| op.to_string())
    }

    /// The value of a constant.
    #[getter]
    fn value<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        match self.node().kind() {
            NodeKind::Constant(value) => to_python(py, value).map(Some),
            _ => Ok(None),
        }
    }

    /// The name of a parameter.
    #[getter]
    fn parameter(&self) -> Option<&str> {
        match self.node().kind() {
            NodeKind::Parameter(index) => Some(&self.dag.parameters()[index.index()].name),
            _ => None,
        }
    }

    /// Its type, such as `"float3"`.
    #[getter(r#type)]
    fn ty(&self) -> &'static str {
        self.node().ty().name()
    }

    /// `"constant"`, `"uniform"` or `"varying"`.
    #[getter]
    fn rate(&self) -> &'static str {
        self.node().rate().name()
    }

    /// What its value changes with, such as `"material"` and `"pixel"`.
    #[getter]
    fn depends(&self) -> Vec<&'static str> {
        self.node().depends().names().collect()
    }

    /// The nodes that it uses, in the order of the op's signature.
    #[getter]
    fn operands(&self) -> Vec<Node> {
        self.others(self.node().operands())
    }

    /// The same by name. Where a name repeats, as in a tuple, the later ones end in their position.
    #[getter]
    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let arguments = PyDict::new(py);
        for argument in self.node().arguments() {
            let name = match arguments.contains(argument.name)? {
                true => format!("{}{}", argument.name, argument.index),
                false => argument.name.to_owned(),
            };
            arguments.set_item(name, Node::new(&self.dag, argument.node))?;
        }
        Ok(arguments)
    }

    /// The nodes that use it, once for each edge.
    #[getter]
    fn users(&self) -> Vec<Node> {
        self.others(self.dag.users(self.id))
    }

    /// The authored nodes that it stands for, if the graph was loaded with `provenance=True`.
    #[getter]
    fn origins(&self) -> Vec<&str> {
        self.dag.origins(self.id).collect()
    }

    /// A hash that is equal for equal expressions in any two graphs, where a parameter is only its type.
    #[getter]
    fn structural_hash(&self) -> u64 {
        self.node().structural_hash()
    }

    /// This node and all that it reaches, once each.
    fn walk(&self) -> Vec<Node> {
        let nodes = self.dag.walk(self.id, View::Dag);
        nodes.map(|own| Node::new(&self.dag, own.id())).collect()
    }

    fn __repr__(&self) -> String {
        let node = self.node();
        let argument = |own: dag::Argument| format!("{}: n{}", own.name, self.row(own.node));
        let arguments = Vec::from_iter(node.arguments().map(argument)).join(", ");
        let meaning = match node.kind() {
            NodeKind::Constant(value) => value.to_string(),
            NodeKind::Parameter(_) => format!("parameter {:?}", self.parameter().unwrap_or("")),
            NodeKind::Call(op) => format!("{op}({arguments})"),
            NodeKind::Temporary(_) => format!("temporary({arguments})"),
        };
        format!("<matdag.Node n{}: {} = {meaning}>", self.index(), node.ty())
    }
}
