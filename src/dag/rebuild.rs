//! Passing a DAG through a builder again. Specialising and cutting out a lambda are both this.

use smallvec::SmallVec;

use super::{BuildOptions, Builder, Dag, Expr, Node, NodeId, NodeKind};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::Parameter;
use crate::op::Op;
use crate::value::Value;

impl Builder {
    /// Makes the nodes under `root` of `dag` again, and declares all of `dag`'s parameters.
    /// `replace` sees each node with its rebuilt operands, and may give a node to take its place.
    pub(crate) fn copy<'b>(
        &'b self,
        dag: &Dag,
        root: NodeId,
        replace: impl FnMut(Node<'_>, &[Expr<'b>]) -> Option<Expr<'b>>,
    ) -> Expr<'b> {
        let parameters: Vec<Expr<'b>> = dag
            .parameters()
            .iter()
            .map(|parameter| self.declare(parameter.clone()))
            .collect();
        self.copy_onto(dag, root, &parameters, replace)
    }

    /// [`Builder::copy`], with a node that is there already for each of `dag`'s parameters.
    pub(crate) fn copy_onto<'b>(
        &'b self,
        dag: &Dag,
        root: NodeId,
        parameters: &[Expr<'b>],
        mut replace: impl FnMut(Node<'_>, &[Expr<'b>]) -> Option<Expr<'b>>,
    ) -> Expr<'b> {
        let externs = self.adopt(&dag.interface);
        let partial = (root != dag.root).then(|| dag.arena.post_order(root));
        let mut copies = vec![NodeId::default(); dag.arena.len()];
        let mut operands: SmallVec<[Expr<'b>; 32]> = SmallVec::new();
        let provenance = self.begin_rebuild(dag);
        for &id in partial.as_ref().unwrap_or(&dag.order) {
            let node = dag.node(id);
            if let Some(provenance) = provenance {
                self.resume(provenance.owners(id));
            }
            operands.clear();
            operands.extend(
                node.operands()
                    .iter()
                    .map(|operand| self.expr(copies[operand.index()])),
            );
            let copy = match node.kind() {
                NodeKind::Temporary(_) => operands[0],
                _ if let Some(replacement) = replace(node, &operands) => {
                    if provenance.is_some() {
                        self.record_replacement(node, &operands, replacement.id());
                    }
                    replacement
                }
                NodeKind::Constant(value) => self.constant(value),
                NodeKind::Parameter(index) => parameters[index.index()],
                NodeKind::Call(Op::Extern(index)) => {
                    self.apply(Op::Extern(externs[index.index()]), &operands)
                }
                NodeKind::Call(op) => self.remake(op, &operands),
            };
            copies[id.index()] = copy.id();
        }
        if let Some(provenance) = provenance {
            self.end_rebuild(provenance, &copies);
        }
        self.expr(copies[root.index()])
    }
}

impl Dag {
    /// The DAG built again under other options.
    pub fn rebuild(&self, options: &BuildOptions) -> Result<Dag, Error> {
        self.rebuild_with(options, |_, _, _| None)
    }

    /// The DAG built again, operands first. `replace` sees each node with its rebuilt operands,
    /// and may give a node to take its place.
    ///
    /// ```
    /// use matdag::dag::NodeKind;
    /// use matdag::{Dag, Op, Properties};
    ///
    /// let dag = Dag::build(Properties::default(), |b| b.input(Op::Time).cos() * 3.0)?;
    /// let still = dag.rebuild_with(dag.options(), |b, node, _| {
    ///     (node.op() == Some(Op::Time)).then(|| b.constant(0.0))
    /// })?;
    /// assert_eq!(still.root().kind(), NodeKind::Constant(3.0.into()));
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn rebuild_with(
        &self,
        options: &BuildOptions,
        mut replace: impl for<'b> FnMut(&'b Builder, Node<'_>, &[Expr<'b>]) -> Option<Expr<'b>>,
    ) -> Result<Dag, Error> {
        let builder = Builder::new(options);
        let root = builder
            .copy(self, self.root, |node, operands| {
                replace(&builder, node, operands)
            })
            .id();
        builder.finish(root, self.properties.clone())
    }

    /// The DAG with constants in place of the parameters that `bind` gives a value for. They
    /// stay in the list of parameters, unused.
    ///
    /// ```
    /// use matdag::{Dag, Op, Properties};
    ///
    /// let dag = Dag::build(Properties::default(), |b| b.input(Op::Time) * b.parameter("rate", 2.0))?;
    /// let plain = dag.specialize(|parameter| (parameter.name == "rate").then_some(1.0.into()))?;
    /// assert_eq!(plain.root().op(), Some(Op::Time));
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn specialize(
        &self,
        mut bind: impl FnMut(&Parameter) -> Option<Value>,
    ) -> Result<Dag, Error> {
        self.rebuild_with(&self.options, |builder, node, _| {
            let NodeKind::Parameter(index) = node.kind() else {
                return None;
            };
            let parameter = &self.parameters[index.index()];
            let value = bind(parameter)?;
            Some(if value.ty() == parameter.ty() {
                builder.constant(value)
            } else {
                let message = format!(
                    "`{}` is {}, not {}",
                    parameter.name,
                    parameter.ty(),
                    value.ty()
                );
                builder.fail(Diagnostic::error(Code::TypeMismatch, message))
            })
        })
    }

    /// The lambda that computes `node`, with this DAG's parameters.
    pub fn lambda(&self, node: NodeId) -> Result<Dag, Error> {
        let builder = Builder::new(&self.options);
        let root = builder.copy(self, node, |_, _| None).id();
        builder.finish(root, self.properties.clone())
    }
}
