//! Choosing what is drawn. A call with arguments is a card; a leaf is written into its user's
//! card, which spares most nodes and nearly all long edges.

use std::collections::BTreeSet;

use serde::Serialize;

use super::layout::{self, Layout};
use crate::inspect::listing::Listing;

/// The most cards on one sheet. Layout takes more than linear time, and so does reading it.
const CARDS: usize = 600;

/// One drawing: a whole graph, its outputs alone, or the cards behind one output.
#[derive(Serialize)]
pub(super) struct Sheet {
    title: String,
    /// The row that the drawing ends in.
    root: usize,
    /// The cards that belong here, drawn or not.
    total: usize,
    #[serde(flatten)]
    pub layout: Layout,
}

/// The whole graph on one sheet. If it is too big: a sheet of its `outputs`, then one for each.
pub(super) fn sheets(listing: &Listing, outputs: &[(String, usize)]) -> Vec<Sheet> {
    let sheet = |title: &str, root: usize, limit: usize| {
        let cards = cards_under(listing, root);
        let drawn = cards.iter().copied().take(limit).collect();
        Sheet {
            title: title.into(),
            root,
            total: cards.len(),
            layout: layout::arrange(listing, &drawn, false),
        }
    };
    let root = listing.rows.len() - 1;
    let total = cards_under(listing, root).len();
    if total <= CARDS {
        return vec![sheet("", root, CARDS)];
    }
    let outputs = outputs.iter().filter(|&&(_, row)| is_card(listing, row));
    let outputs: Vec<_> = outputs.take(CARDS / 10).collect();
    let heads: BTreeSet<usize> = outputs.iter().map(|&&(_, row)| row).chain([root]).collect();
    let overview = Sheet {
        title: "outputs".into(),
        root,
        total,
        layout: layout::arrange(listing, &heads, true),
    };
    let limit = CARDS.min(2 * CARDS / outputs.len().max(1));
    let sheets = outputs.iter().map(|(name, row)| sheet(name, *row, limit));
    std::iter::once(overview).chain(sheets).collect()
}

fn is_card(listing: &Listing, row: usize) -> bool {
    !listing.rows[row].arguments.is_empty()
}

/// `root` and the cards under it, the nearest first.
fn cards_under(listing: &Listing, root: usize) -> Vec<usize> {
    let mut seen = vec![false; root];
    let mut cards = vec![root];
    let mut next = 0;
    while let Some(&card) = cards.get(next) {
        next += 1;
        for &(_, row) in &listing.rows[card].arguments {
            if is_card(listing, row) && !std::mem::replace(&mut seen[row], true) {
                cards.push(row);
            }
        }
    }
    cards
}
