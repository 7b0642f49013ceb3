//! Either stage as text, one line a node.

use std::fmt::{self, Display};

use super::listing::Listing;
use crate::dag::Dag;
use crate::ir::{Program, ValueId};

pub(super) fn of_dag(dag: &Dag) -> impl Display {
    fmt::from_fn(move |f| {
        let listing = Listing::of_dag(dag);
        write!(f, "dag {:?} {}", listing.name, dag.domain())?;
        if dag.shading_model().is_some() {
            write!(f, " {}", dag.properties().blend_mode)?;
        }
        writeln!(f)?;
        for parameter in dag.parameters() {
            writeln!(f, "parameter {parameter}")?;
        }
        for (at, row) in listing.rows.iter().enumerate() {
            let origins = row.origin_note(", from ");
            writeln!(f, "{}  ; {}{origins}", listing.definition(at), row.rate)?;
        }
        for (index, &id) in dag.temporaries().iter().enumerate() {
            writeln!(f, "temporary t{index} = {}", listing.reference(dag.row(id)))?;
        }
        writeln!(f, "root {}", listing.reference(listing.rows.len() - 1))
    })
}

/// The program's own text, with the origins that `listing` has for its instructions.
pub(super) fn of_program(program: &Program, listing: &Listing) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, "{}", program.header_text())?;
        for (row, at) in listing.rows.iter().zip(0..) {
            let instruction = program.instruction_text(ValueId(at));
            writeln!(f, "{instruction}{}", row.origin_note("  ; from "))?;
        }
        Ok(())
    })
}
