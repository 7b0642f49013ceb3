//! Expression trees. Each call is written once, so the size is linear in that of the graph.

use std::fmt::{self, Display, Formatter};

use super::listing::{Listing, RowKind};

/// A taller tree is cut in two. Otherwise a long chain's indentation alone would be quadratic.
const TALLEST: u32 = 24;

pub(super) fn write(listing: &Listing) -> impl Display {
    fmt::from_fn(move |f| {
        let names = names(listing);
        let uses = listing.use_counts();
        for (at, name) in names.iter().enumerate() {
            match name {
                _ if listing.rows[at].kind == RowKind::Temporary => continue,
                Some(name) => write!(f, "{name} = ")?,
                None if uses[at] == 0 => {}
                None => continue,
            }
            tree(f, listing, &names, at, &mut String::new())?;
        }
        Ok(())
    })
}

/// The name of each row that heads a tree of its own, and is a leaf in the others.
fn names(listing: &Listing) -> Vec<Option<String>> {
    let uses = listing.use_counts();
    let mut names = vec![None; listing.rows.len()];
    let mut heights = vec![0; listing.rows.len()];
    for (at, row) in listing.rows.iter().enumerate() {
        let below = row.arguments.iter().map(|&(_, row)| heights[row]).max();
        heights[at] = below.map_or(0, |height| height + 1);
        if row.kind == RowKind::Temporary {
            names[row.arguments[0].1] = Some(row.label.clone());
            names[at] = Some(row.label.clone());
            heights[at] = 0;
        } else if row.kind == RowKind::Call && (uses[at] > 1 || heights[at] >= TALLEST) {
            names[at] = Some(listing.reference(at).to_string());
            heights[at] = 0;
        }
    }
    names
}

/// Recurses at most [`TALLEST`] deep.
fn tree(
    f: &mut Formatter<'_>,
    listing: &Listing,
    names: &[Option<String>],
    at: usize,
    margin: &mut String,
) -> fmt::Result {
    let row = &listing.rows[at];
    writeln!(
        f,
        "{} : {}{}",
        row.label,
        row.ty,
        row.origin_note("  ; from ")
    )?;
    for (index, &(name, argument)) in row.arguments.iter().enumerate() {
        let is_last = index + 1 == row.arguments.len();
        let (branch, trunk) = if is_last {
            ("└─", "   ")
        } else {
            ("├─", "│  ")
        };
        write!(f, "{margin}{branch} {name}: ")?;
        if let Some(name) = &names[argument] {
            writeln!(f, "{name}")?;
        } else {
            margin.push_str(trunk);
            tree(f, listing, names, argument, margin)?;
            margin.truncate(margin.len() - trunk.len());
        }
    }
    Ok(())
}
