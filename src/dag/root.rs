//! The root of a material that is more than a surface.

use smallvec::SmallVec;

use super::{Builder, Dag, Expr, NodeId};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Port, Ports};
use crate::op::Op;
use crate::op::calls::Calls;
use crate::value::Type;

/// The operands of a material's root.
pub(crate) struct Parts<'b> {
    pub surface: Expr<'b>,
    ports: [Option<Expr<'b>>; Port::ALL.len()],
    /// In the order of the builder's names.
    pub custom_outputs: Vec<Expr<'b>>,
}

impl<'b> Parts<'b> {
    /// The parts of a root, which may be a bare surface.
    pub fn of(root: Expr<'b>) -> Parts<'b> {
        match root.op() {
            Some(Op::Material(ports)) => Parts::from_operands(ports, root.arguments()),
            _ => Parts::from_operands(Ports::default(), std::iter::once(root)),
        }
    }

    fn from_operands(ports: Ports, mut operands: impl Iterator<Item = Expr<'b>>) -> Parts<'b> {
        let surface = operands.next().expect("a material has a surface");
        let mut own = [None; _];
        for port in ports.iter() {
            own[port as usize] = operands.next();
        }
        Parts {
            surface,
            ports: own,
            custom_outputs: operands.collect(),
        }
    }

    /// The root. It is the bare surface if there is nothing else, and an offset of zero is nothing.
    pub fn join(self) -> Expr<'b> {
        let has_effect = |&port: &Port| {
            let is_offset = matches!(port, Port::PositionOffset | Port::DepthOffset);
            self[port].is_some_and(|value| !(is_offset && value.is_all(0.0)))
        };
        let ports: Ports = Port::ALL.iter().copied().filter(has_effect).collect();
        let mut operands: SmallVec<[Expr<'b>; 12]> = smallvec::smallvec![self.surface];
        operands.extend(ports.iter().filter_map(|port| self[port]));
        operands.extend(self.custom_outputs);
        match operands[..] {
            [surface] => surface,
            _ => (self.surface.builder()).apply(Op::Material(ports), &operands),
        }
    }
}

impl<'b> std::ops::Index<Port> for Parts<'b> {
    type Output = Option<Expr<'b>>;

    fn index(&self, port: Port) -> &Option<Expr<'b>> {
        &self.ports[port as usize]
    }
}

impl<'b> std::ops::IndexMut<Port> for Parts<'b> {
    fn index_mut(&mut self, port: Port) -> &mut Option<Expr<'b>> {
        &mut self.ports[port as usize]
    }
}

impl Builder {
    /// The root of a material: a [surface](Builder::surface), or an earlier root, with further
    /// ports and custom outputs. A scalar fills a vector. Where there are no neighbouring pixels,
    /// as in the position offset, a sample reads the first mip level.
    ///
    /// ```
    /// use matdag::{Dag, Op, Output, Port, Properties};
    ///
    /// let dag = Dag::build(Properties::new("flag"), |b| {
    ///     let wave = b.input(Op::Time).sin();
    ///     let surface = b.surface([(Output::Roughness, b.constant(0.9))]);
    ///     b.material(surface, [(Port::PositionOffset, b.input(Op::Normal) * wave)], [("wave", wave)])
    /// })?;
    /// assert!(dag.port(Port::PositionOffset).is_some() && dag.output(Output::Roughness).is_some());
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn material<'b, 'n>(
        &'b self,
        surface: Expr<'b>,
        ports: impl IntoIterator<Item = (Port, Expr<'b>)>,
        custom_outputs: impl IntoIterator<Item = (&'n str, Expr<'b>)>,
    ) -> Expr<'b> {
        if surface.ty() != Type::Surface {
            let message = format!("a material needs a surface, not a {}", surface.ty());
            return self.fail(Diagnostic::error(Code::TypeMismatch, message));
        }
        let mut parts = Parts::of(surface);
        for (port, value) in ports {
            let value = value.widen(port.ty());
            parts[port] = Some(match port {
                Port::PositionOffset => value.without_derivatives(Depends::PIXEL),
                // The host's loop over lights need not be in uniform control flow.
                Port::Direct => value.without_derivatives(Depends::LIGHT),
                _ => value,
            });
        }
        let earlier = std::mem::take(&mut self.interface.borrow_mut().custom_outputs);
        let mut named: Vec<_> = earlier.into_iter().zip(parts.custom_outputs).collect();
        named.extend(
            custom_outputs
                .into_iter()
                .map(|(name, value)| (name.into(), value)),
        );
        named.sort_by(|a, b| a.0.cmp(&b.0));
        (
            self.interface.borrow_mut().custom_outputs,
            parts.custom_outputs,
        ) = named.into_iter().unzip();
        parts.join()
    }

    /// A call of `op` on operands that have taken the place of those of an earlier call. A layer
    /// or an offset that has turned out to be zero goes.
    pub(crate) fn remake<'b>(&'b self, op: Op, operands: &[Expr<'b>]) -> Expr<'b> {
        let each = operands.iter().copied();
        match op {
            Op::Surface(_) if op.outputs().count() == operands.len() => {
                self.conformed_surface(op.outputs().zip(each))
            }
            Op::Material(ports) => Parts::from_operands(ports, each).join(),
            _ => self.apply(op, operands),
        }
    }

    /// Checks the loops, externs and stages among `order`, whose last node is the root.
    pub(super) fn check_structure(&self, order: &[NodeId]) -> Result<(), Diagnostic> {
        let (arena, interface) = (self.arena.borrow(), self.interface.borrow());
        let root = order[order.len() - 1];
        if !arena[root]
            .depends()
            .intersects(Depends::STRUCTURE | Depends::LIGHT | Depends::LOOPS)
        {
            return Ok(());
        }
        let mut written = 0;
        (order.iter())
            .try_for_each(|&id| arena.check_call(id, &interface.externs, &mut written))?;
        if root.ty() != Type::Surface {
            return arena.check_stage(root, Depends::LOOPS, "result");
        }
        let parts = Parts::of(self.expr(root));
        let names = &interface.custom_outputs;
        let surface = parts
            .surface
            .op()
            .filter(|op| !matches!(op, Op::Material(_)));
        let has_names = parts.surface.id() == root || names.len() == parts.custom_outputs.len();
        let Some(surface) = surface.filter(|_| has_names) else {
            let message = "the root needs a surface, and a name for each custom output";
            return Err(Diagnostic::error(Code::TypeMismatch, message));
        };
        for (output, value) in surface.outputs().zip(parts.surface.arguments()) {
            arena.check_result(value.id(), None, output.name())?;
        }
        for (port, value) in Port::ALL
            .iter()
            .filter_map(|&port| Some((port, parts[port]?)))
        {
            arena.check_result(value.id(), Some(port), port.name())?;
        }
        let mut custom = names.iter().zip(&parts.custom_outputs);
        custom.try_for_each(|(name, value)| arena.check_result(value.id(), None, name))
    }
}

impl Dag {
    /// The call that makes the surface; of a lambda, the root.
    pub(crate) fn surface(&self) -> super::Node<'_> {
        match self.root().op() {
            Some(Op::Material(_)) => self.node(self.root().operands()[0]),
            _ => self.root(),
        }
    }

    /// The ports that the material has, with their nodes.
    pub fn ports(&self) -> impl Iterator<Item = (Port, NodeId)> + Clone {
        let ports = match self.root().op() {
            Some(Op::Material(ports)) => ports,
            _ => Ports::default(),
        };
        ports
            .iter()
            .zip(self.root().operands().iter().copied().skip(1))
    }

    /// The node of one port, if the material has it.
    pub fn port(&self, port: Port) -> Option<NodeId> {
        self.ports()
            .find_map(|(own, id)| (own == port).then_some(id))
    }

    /// The custom outputs, sorted by name, with their nodes.
    pub fn custom_outputs(&self) -> impl Iterator<Item = (&str, NodeId)> {
        let (names, operands) = (&self.interface.custom_outputs, self.root().operands());
        let nodes = &operands[operands.len() - names.len()..];
        names.iter().map(String::as_str).zip(nodes.iter().copied())
    }

    /// Everything that a material gives, by name: its outputs, ports and custom outputs.
    pub(crate) fn named_parts(&self) -> impl Iterator<Item = (&str, NodeId)> {
        let outputs = self.outputs().map(|(output, id)| (output.name(), id));
        let ports = self.ports().map(|(port, id)| (port.name(), id));
        outputs.chain(ports).chain(self.custom_outputs())
    }
}
