//! Seeing what the compiler made of a material, and why.
//!
//! ```
//! use matdag::inspect::{self, DumpFormat, Stage};
//! use matdag::{Dag, Op, Properties};
//!
//! let dag = Dag::build(Properties::new("wave"), |b| b.input(Op::Time) * 2.0)?;
//! let text = inspect::dump(&dag, Stage::Dag, DumpFormat::Text);
//! assert!(text.contains("n2: float = multiply(a: n0, b: n1)"));
//! # Ok::<(), matdag::Error>(())
//! ```

mod analysis;
mod diff;
mod dot;
mod explain;
#[cfg(feature = "inspector")]
mod html;
mod ledger;
mod listing;
mod literals;
mod picture;
mod placement;
mod surface_error;
mod text;
mod tree;

pub use diff::{Diff, diff};
pub use explain::explain;
#[cfg(feature = "inspector")]
pub use html::{Host, Inspection, diff_inspector, inspector, live_page, live_update};
pub use picture::Picture;
pub use surface_error::SurfaceError;

use crate::dag::{BuildOptions, Dag};
use crate::ir::{self, Program};
use crate::named_enum::named_enum;
use listing::Listing;

named_enum! {
    /// How a DAG or an instruction list is written out.
    pub enum DumpFormat {
        /// One line a node.
        Text = "text",
        /// Expression trees, split where a value is shared.
        Tree = "tree",
        /// A Graphviz graph, with edges from user to definition.
        Dot = "dot",
        /// Versioned JSON, which [`import`](crate::import) reads back.
        Json = "json",
    }
}

named_enum! {
    /// The form of a material that a dump shows.
    pub enum Stage {
        /// The DAG.
        Dag = "dag",
        /// The instruction list.
        Ir = "ir",
    }
}

/// Writes out a DAG, or the instruction list made from it. If the DAG has
/// [provenance](crate::BuildOptions::provenance), its authored nodes are named too.
pub fn dump(dag: &Dag, stage: Stage, format: DumpFormat) -> String {
    match (stage, format) {
        (Stage::Dag, DumpFormat::Text) => text::of_dag(dag).to_string(),
        (Stage::Dag, DumpFormat::Tree) => {
            tree::write(&Listing::of_dag(&dag.clone().with_temporaries())).to_string()
        }
        (Stage::Dag, DumpFormat::Dot) => dot::write(&Listing::of_dag(dag)).to_string(),
        (Stage::Dag, DumpFormat::Json) => dag.to_json(),
        (Stage::Ir, _) => {
            let (program, values) = ir::linearize_mapped(dag);
            let listing = || Listing::of_program(&program).with_origins(dag, &values);
            write_program(&program, listing, Some(dag.options()), format)
        }
    }
}

/// Writes out an instruction list that has no DAG, such as that of a cooked material.
pub fn dump_program(program: &Program, format: DumpFormat) -> String {
    write_program(program, || Listing::of_program(program), None, format)
}

fn write_program(
    program: &Program,
    listing: impl FnOnce() -> Listing,
    options: Option<&BuildOptions>,
    format: DumpFormat,
) -> String {
    match format {
        DumpFormat::Text => text::of_program(program, &listing()).to_string(),
        DumpFormat::Tree => tree::write(&listing()).to_string(),
        DumpFormat::Dot => dot::write(&listing()).to_string(),
        DumpFormat::Json => program.to_json_with(options.map(Into::into)),
    }
}
