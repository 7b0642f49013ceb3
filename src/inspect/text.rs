//! A DAG as text, one line a node.

use std::fmt::{self, Display, Formatter};

use super::listing::{Listing, Row, RowKind};
use crate::dag::Dag;

pub(super) fn write(dag: &Dag) -> impl Display {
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
            write!(f, "{}: {} = ", listing.reference(at), row.ty)?;
            expression(f, &listing, row)?;
            writeln!(f, "  ; {}", row.rate.name())?;
        }
        for (index, &id) in dag.temporaries().iter().enumerate() {
            writeln!(f, "temporary t{index} = {}", listing.reference(dag.row(id)))?;
        }
        writeln!(f, "root {}", listing.reference(listing.rows.len() - 1))
    })
}

fn expression(f: &mut Formatter<'_>, listing: &Listing, row: &Row) -> fmt::Result {
    let keyword = match row.kind {
        RowKind::Constant => "constant ",
        RowKind::Parameter => "parameter ",
        RowKind::Temporary => "temporary ",
        RowKind::Call | RowKind::Sink => "",
    };
    write!(f, "{keyword}{}", row.label)?;
    for (at, &(name, argument)) in row.arguments.iter().enumerate() {
        let before = if at == 0 { "(" } else { ", " };
        write!(f, "{before}{name}: {}", listing.reference(argument))?;
    }
    f.write_str(if row.arguments.is_empty() { "" } else { ")" })
}
