//! Calls of the host's functions.

use smallvec::SmallVec;

use super::arena::Arena;
use super::{Builder, Dag, Expr, NodeId};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::material::{Extern, ExternIndex, Interface};
use crate::op::{Op, PACKED};

impl Builder {
    /// Declares a function that the host's WGSL defines. Equal declarations are one.
    pub fn declare_extern(&self, declared: Extern) -> ExternIndex {
        let externs = &mut self.interface.borrow_mut().externs;
        let known = externs.iter().position(|own| *own == declared);
        let index = known.unwrap_or(externs.len());
        if known.is_none() {
            if let Err(mistake) = declared.check() {
                self.fail(mistake);
            }
            // Finishing refuses so many, and further ones need not be told apart.
            if index > limits::HOST_NAMES {
                return ExternIndex(0);
            }
            self.arena.borrow_mut().name_extern(&declared.name);
            externs.push(declared);
        }
        ExternIndex(index as u16)
    }

    /// Calls an extern. Where there is no host, as on the CPU, the call is its `fallback`.
    ///
    /// ```
    /// use matdag::{Dag, Extern, Op, Properties, Type};
    ///
    /// let dag = Dag::build(Properties::default(), |b| {
    ///     let depth = b.declare_extern(Extern::new("scene_depth", [("at", Type::Float2)], Type::Float));
    ///     b.call_extern(depth, &[b.input(Op::ScreenUv)], b.constant(100.0)) - b.input(Op::ViewDepth)
    /// })?;
    /// assert_eq!(dag.externs()[0].name, "scene_depth");
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn call_extern<'b>(
        &'b self,
        callee: ExternIndex,
        arguments: &[Expr<'b>],
        fallback: Expr<'b>,
    ) -> Expr<'b> {
        let interface = self.interface.borrow();
        let declared = interface.externs.get(callee.index());
        let Some(Extern { name, inputs, ty }) =
            declared.filter(|x| x.inputs.len() == arguments.len())
        else {
            let message = format!("the extern does not take {} arguments", arguments.len());
            return self.fail(Diagnostic::error(Code::TypeMismatch, message));
        };
        let wanted = inputs.iter().map(|(input, ty)| (input.as_str(), *ty));
        let given = std::iter::once(&fallback).chain(arguments);
        let mut values: SmallVec<[Expr<'b>; 8]> = SmallVec::new();
        for ((input, ty), value) in std::iter::once(("fallback", *ty)).chain(wanted).zip(given) {
            values.push(value.widen(ty));
            if values[values.len() - 1].ty() != ty {
                let message = format!("`{input}` of `{name}` must be {ty}, not {}", value.ty());
                return self.fail(Diagnostic::error(Code::TypeMismatch, message).on_input(input));
            }
        }
        self.apply(Op::Extern(callee), &[values[0], self.pack(&values[1..])])
    }

    /// Any number of values as one operand.
    pub(super) fn pack<'b>(&'b self, values: &[Expr<'b>]) -> Expr<'b> {
        let link = |rest: Option<Expr<'b>>, values: &[Expr<'b>]| {
            let operands: SmallVec<[_; PACKED + 1]> = values.iter().copied().chain(rest).collect();
            Some(self.apply(Op::Pack, &operands))
        };
        let chain = values.chunks(PACKED).rev().fold(None, link);
        chain.unwrap_or_else(|| self.apply(Op::Pack, &[]))
    }

    /// Takes over the names of a DAG or a list, and gives the new position of each extern.
    pub(crate) fn adopt(&self, interface: &Interface) -> Vec<ExternIndex> {
        (self.interface.borrow_mut().custom_outputs).clone_from(&interface.custom_outputs);
        let externs = interface.externs.iter().cloned();
        externs.map(|own| self.declare_extern(own)).collect()
    }
}

/// A builder's names as its DAG keeps them: sorted, so that the order of authoring leaves no trace.
pub(super) fn settle(
    mut interface: Interface,
    arena: &mut Arena,
    order: &[NodeId],
) -> Result<Interface, Diagnostic> {
    if !interface.externs.is_sorted_by_key(|own| &own.name) {
        let declared = Vec::from_iter(interface.externs.iter().map(|own| own.name.clone()));
        interface.externs.sort_by(|a, b| a.name.cmp(&b.name));
        let sorted = |index: ExternIndex| {
            let before = |own: &Extern| own.name < declared[index.index()];
            ExternIndex(interface.externs.partition_point(before) as u16)
        };
        order
            .iter()
            .for_each(|&id| arena.renumber_extern(id, sorted));
    }
    if !matches!(
        order.last().and_then(|&root| arena[root].op()),
        Some(Op::Material(_))
    ) {
        interface.custom_outputs.clear();
    }
    interface.check()?;
    Ok(interface)
}

impl Dag {
    /// The externs, used or not, sorted by name.
    pub fn externs(&self) -> &[Extern] {
        &self.interface.externs
    }
}
