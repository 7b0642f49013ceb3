//! Graphviz's DOT. A node's shape tells its kind, and its colour its rate.

use std::fmt::{self, Display, Write};

use super::listing::{Listing, RowKind};
use crate::value::Rate;

/// Graphviz refuses very long strings and very wide nodes.
const LONGEST_LABEL: usize = 200;

pub(super) fn write(listing: &Listing) -> impl Display {
    fmt::from_fn(move |f| {
        writeln!(f, "digraph material {{")?;
        let name = escaped(&listing.name);
        writeln!(
            f,
            "  graph [label=\"{name}\", labelloc=t, rankdir=RL, fontname=Helvetica];"
        )?;
        writeln!(f, "  node [style=filled, fontname=Helvetica, fontsize=11];")?;
        writeln!(f, "  edge [color=gray40, fontname=Helvetica, fontsize=9];")?;
        for (at, row) in listing.rows.iter().enumerate() {
            let shape = match row.kind {
                RowKind::Constant => "note",
                RowKind::Parameter => "ellipse",
                RowKind::Call => "box",
                RowKind::Temporary => "hexagon",
                RowKind::Sink => "box3d",
            };
            let fill = match row.rate {
                Rate::Constant => "#eceff3",
                Rate::Uniform => "#cfe3fb",
                Rate::Varying => "#fde3bf",
            };
            let (label, reference, ty) = (escaped(&row.label), listing.reference(at), row.ty);
            let origins = row.origin_note("").to_string();
            let origins = if origins.is_empty() {
                origins
            } else {
                format!("\\n{}", escaped(&origins))
            };
            writeln!(
                f,
                "  n{at} [shape={shape}, fillcolor=\"{fill}\", label=\"{label}\\n{reference}: {ty}{origins}\"];"
            )?;
            for (index, (name, argument)) in row.arguments.iter().enumerate() {
                writeln!(f, "  n{at} -> n{argument} [label=\"{name} ({index})\"];")?;
            }
        }
        writeln!(f, "}}")
    })
}

/// Text for a quoted label, in which Graphviz reads backslash escapes and HTML entities.
fn escaped(text: &str) -> impl Display {
    fmt::from_fn(move |f| {
        for (at, character) in text.chars().enumerate() {
            match character {
                _ if at == LONGEST_LABEL => return f.write_char('…'),
                '"' | '\\' => write!(f, "\\{character}")?,
                '&' => f.write_str("&amp;")?,
                _ if character.is_control() => write!(f, "\\{}", character.escape_default())?,
                _ => f.write_char(character)?,
            }
        }
        Ok(())
    })
}
