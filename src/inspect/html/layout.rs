//! Placing cards in layers with `dagre`, definitions on the left of their users.

use std::collections::{BTreeMap, BTreeSet};

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use serde::Serialize;

use crate::inspect::listing::Listing;

/// The measures of a card in pixels, which the script shares.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Metrics {
    width: u32,
    header: u32,
    argument: u32,
    pub thumbnail: u32,
    footer: u32,
}

pub(super) const METRICS: Metrics = Metrics {
    width: 146,
    header: 28,
    argument: 18,
    thumbnail: 64,
    footer: 22,
};

/// An edge over more layers than this is no wire, but a reference in its user's card. Such wires
/// are what makes a drawing slow to lay out and hard to follow.
const LONGEST_WIRE: u32 = 8;

#[derive(Serialize)]
pub(super) struct Layout {
    pub cards: Vec<Card>,
    wires: Vec<Wire>,
}

#[derive(Serialize)]
pub(super) struct Card {
    pub node: usize,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
    /// Whether it stands for all that is behind it, and shows no arguments.
    folded: bool,
}

#[derive(Serialize)]
struct Wire {
    definition: usize,
    user: usize,
    /// The bends between the two cards.
    points: Vec<[i32; 2]>,
}

/// Lays out `rows`, of which the last is the root and reaches all others. With `fold`, those
/// others are folded.
pub(super) fn arrange(listing: &Listing, rows: &BTreeSet<usize>, fold: bool) -> Layout {
    let mut graph = Graph::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: false,
    });
    let mut cards: Vec<Card> = rows
        .iter()
        .map(|&row| card(listing, row, fold && Some(&row) != rows.last()))
        .collect();
    for card in &cards {
        let label = NodeLabel {
            width: card.width.into(),
            height: card.height.into(),
            ..NodeLabel::default()
        };
        graph.set_node(card.node.to_string(), Some(label));
    }
    let mut wires = wires(listing, &cards);
    for wire in &wires {
        let (user, definition) = (wire.user.to_string(), wire.definition.to_string());
        graph.set_edge(user, definition, Some(EdgeLabel::default()), None);
    }
    let options = LayoutOptions {
        rankdir: RankDir::RL,
        nodesep: 18.0,
        edgesep: 12.0,
        ranksep: 40.0,
        // The first order follows the arguments, so their wires do not cross at the ports.
        tie_keep_first: true,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));
    for card in &mut cards {
        let centre = graph
            .node(&card.node.to_string())
            .and_then(|x| x.x.zip(x.y));
        let (x, y) = centre.expect("every node is placed");
        card.x = x as i32 - card.width as i32 / 2;
        card.y = y as i32 - card.height as i32 / 2;
    }
    for wire in &mut wires {
        let edge = graph.edge(&wire.user.to_string(), &wire.definition.to_string(), None);
        // The two ends lie on the cards' borders. The script puts them on the ports instead.
        if let Some([_, bends @ .., _]) = edge.map(|edge| &edge.points[..]) {
            wire.points = bends
                .iter()
                .rev()
                .map(|at| [at.x as i32, at.y as i32])
                .collect();
        }
    }
    Layout { cards, wires }
}

fn card(listing: &Listing, node: usize, folded: bool) -> Card {
    let row = &listing.rows[node];
    // A folded card has a button in place of its arguments.
    let arguments = if folded {
        2
    } else {
        row.arguments.len() as u32
    };
    let body = arguments * METRICS.argument + METRICS.thumbnail + 4;
    // The outputs of a surface have long names.
    let wide = row.ty.width() == 0;
    Card {
        node,
        x: 0,
        y: 0,
        width: METRICS.width + if wide { 94 } else { 0 },
        height: METRICS.header + body + METRICS.footer,
        folded,
    }
}

/// The edges between cards that are short enough to draw. Each card keeps the one to its deepest
/// user, so the drawing stays in one piece.
fn wires(listing: &Listing, cards: &[Card]) -> Vec<Wire> {
    let mut depths: BTreeMap<usize, u32> = cards.iter().map(|card| (card.node, 0)).collect();
    let mut edges = Vec::new();
    for user in cards.iter().rev().filter(|card| !card.folded) {
        let below = depths[&user.node] + 1;
        for &(_, definition) in &listing.rows[user.node].arguments {
            if let Some(depth) = depths.get_mut(&definition)
                && !edges.contains(&(user.node, definition))
            {
                *depth = below.max(*depth);
                edges.push((user.node, definition));
            }
        }
    }
    edges.retain(|(user, definition)| depths[definition] - depths[user] <= LONGEST_WIRE);
    let wire = |(user, definition)| Wire {
        definition,
        user,
        points: Vec::new(),
    };
    edges.into_iter().map(wire).collect()
}
