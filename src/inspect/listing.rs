//! Either stage as one table of rows, so that each format is written once.

use std::fmt;

use crate::dag::{Dag, Node, NodeKind};
use crate::ir::{InstructionKind, Program, ValueId};
use crate::op::Op;
use crate::value::{Rate, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RowKind {
    Constant,
    Parameter,
    Call,
    Temporary,
    /// A surface, a tuple or a write: it has operands, and nothing can use it.
    Sink,
}

/// A node or an instruction.
pub(super) struct Row {
    pub kind: RowKind,
    /// The op, the literal, the quoted name of the parameter, or the temporary.
    pub label: String,
    pub ty: Type,
    pub rate: Rate,
    /// The name and row of each argument, in signature order.
    pub arguments: Vec<(&'static str, usize)>,
    /// The names of the authored nodes that it stands for.
    pub origins: Vec<String>,
}

impl Row {
    /// A remark that names the first few origins after `lead`; empty if there are none.
    pub fn origin_note(&self, lead: &str) -> impl fmt::Display {
        const SHOWN: usize = 4;
        fmt::from_fn(move |f| {
            for (at, name) in self.origins.iter().take(SHOWN).enumerate() {
                write!(f, "{}{name:?}", if at == 0 { lead } else { ", " })?;
            }
            match self.origins.len().saturating_sub(SHOWN) {
                0 => Ok(()),
                more => write!(f, " and {more} more"),
            }
        })
    }
}

/// Rows in an order in which each comes after its arguments.
pub(super) struct Listing {
    pub name: String,
    pub rows: Vec<Row>,
    /// What stands before a row's number where it is referred to.
    sigil: char,
}

impl Listing {
    pub fn of_dag(dag: &Dag) -> Listing {
        let rows = dag.nodes().map(|node| {
            let (kind, label) = match node.kind() {
                NodeKind::Constant(value) => (RowKind::Constant, value.to_string()),
                NodeKind::Parameter(index) => {
                    let name = &dag.parameters()[index.index()].name;
                    (RowKind::Parameter, format!("{name:?}"))
                }
                NodeKind::Temporary(index) => (RowKind::Temporary, format!("t{index}")),
                NodeKind::Call(Op::Extern(index)) => (
                    RowKind::Call,
                    format!("extern.{}", dag.externs()[index.index()].name),
                ),
                NodeKind::Call(op) if node.ty() == Type::Surface || op == Op::Tuple => {
                    (RowKind::Sink, op.to_string())
                }
                NodeKind::Call(op) => (RowKind::Call, op.to_string()),
            };
            let arguments = node.arguments();
            Row {
                kind,
                label,
                ty: node.ty(),
                rate: node.rate(),
                arguments: arguments.map(|x| (x.name, dag.row(x.node))).collect(),
                origins: dag.origins(node.id()).map(str::to_owned).collect(),
            }
        });
        Listing {
            name: dag.properties().name.clone(),
            rows: rows.collect(),
            sigil: 'n',
        }
    }

    pub fn of_program(program: &Program) -> Listing {
        let rows = program.instructions().iter().map(|instruction| {
            let name = instruction.kind().name();
            let (kind, label) = match instruction.kind() {
                InstructionKind::Constant(value) => (RowKind::Constant, value.to_string()),
                InstructionKind::LoadParameter(index) => {
                    let name = &program.parameters()[index.index()].name;
                    (RowKind::Parameter, format!("{name:?}"))
                }
                InstructionKind::Call(Op::Swizzle(lanes)) => {
                    (RowKind::Call, format!("{name}.{lanes}"))
                }
                InstructionKind::Call(Op::Extern(index)) => (
                    RowKind::Call,
                    format!("{name}.{}", program.externs()[index.index()].name),
                ),
                InstructionKind::Call(op) if let Some(detail) = op.detail() => {
                    (RowKind::Call, format!("{name}.{detail}"))
                }
                InstructionKind::Call(_) => (RowKind::Call, name),
                InstructionKind::Write(_) | InstructionKind::WritePort(_) => (RowKind::Sink, name),
                InstructionKind::WriteCustom(at) => (
                    RowKind::Sink,
                    format!("{name}.{:?}", program.custom_outputs()[at as usize]),
                ),
                InstructionKind::WriteResult(at) => (RowKind::Sink, format!("{name}.{at}")),
            };
            let argument_name = |at| instruction.op().and_then(|op| op.argument_name(at));
            let operands = instruction.operands().iter().enumerate();
            Row {
                kind,
                label,
                ty: instruction.ty(),
                rate: instruction.rate(),
                arguments: operands
                    .map(|(at, x)| (argument_name(at).unwrap_or("value"), x.index()))
                    .collect(),
                origins: Vec::new(),
            }
        });
        Listing {
            name: program.properties().name.clone(),
            rows: rows.collect(),
            sigil: '%',
        }
    }

    /// Gives each instruction the origins of its node. `values` is the linearizer's map.
    pub fn with_origins(mut self, dag: &Dag, values: &[Option<ValueId>]) -> Listing {
        for id in dag.nodes().map(Node::id) {
            if let Some(value) = values[id.index()] {
                self.rows[value.index()]
                    .origins
                    .extend(dag.origins(id).map(str::to_owned));
            }
        }
        self
    }

    /// A row as a definition: `n2: float = add(a: n0, b: n1)`.
    pub fn definition(&self, at: usize) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let row = &self.rows[at];
            let keyword = match row.kind {
                RowKind::Constant => "constant ",
                RowKind::Parameter => "parameter ",
                RowKind::Temporary => "temporary ",
                RowKind::Call | RowKind::Sink => "",
            };
            write!(
                f,
                "{}: {} = {keyword}{}",
                self.reference(at),
                row.ty,
                row.label
            )?;
            for (index, &(name, argument)) in row.arguments.iter().enumerate() {
                let before = if index == 0 { "(" } else { ", " };
                write!(f, "{before}{name}: {}", self.reference(argument))?;
            }
            f.write_str(if row.arguments.is_empty() { "" } else { ")" })
        })
    }

    /// How a row is referred to: `n3` in a DAG, `%3` in an instruction list.
    pub fn reference(&self, row: usize) -> impl fmt::Display {
        fmt::from_fn(move |f| write!(f, "{}{row}", self.sigil))
    }

    /// The number of edges into each row.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut uses = vec![0; self.rows.len()];
        for &(_, row) in self.rows.iter().flat_map(|row| &row.arguments) {
            uses[row] += 1;
        }
        uses
    }
}
