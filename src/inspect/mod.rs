//! Seeing what the compiler made of a material, and why.
//!
//! ```
//! use matdag::inspect::{self, Format};
//! use matdag::{Dag, Op, Properties};
//!
//! let dag = Dag::build(Properties::new("wave"), |b| b.input(Op::Time) * 2.0)?;
//! let text = inspect::dump_dag(&dag, Format::Text);
//! assert!(text.contains("n2: float = multiply(a: n0, b: n1)"));
//! # Ok::<(), matdag::Error>(())
//! ```

mod dot;
mod listing;
mod text;
mod tree;

use crate::dag::Dag;
use crate::ir::Program;
use crate::material::named_enum;
use listing::Listing;

named_enum! {
    /// How a DAG or an instruction list is written out.
    pub enum Format {
        /// One line a node.
        Text = "text",
        /// Expression trees, split where a value is shared.
        Tree = "tree",
        /// A Graphviz graph, with edges from user to definition.
        Dot = "dot",
    }
}

/// Writes out a DAG. If it has provenance, each node comes with its authored nodes.
pub fn dump_dag(dag: &Dag, format: Format) -> String {
    match format {
        Format::Text => text::write(dag).to_string(),
        Format::Tree => tree::write(&Listing::of_dag(&dag.clone().with_temporaries())).to_string(),
        Format::Dot => dot::write(&Listing::of_dag(dag)).to_string(),
    }
}

/// Writes out an instruction list.
pub fn dump_program(program: &Program, format: Format) -> String {
    match format {
        Format::Text => program.to_string(),
        Format::Tree => tree::write(&Listing::of_program(program)).to_string(),
        Format::Dot => dot::write(&Listing::of_program(program)).to_string(),
    }
}
