//! Placing cards in layers with `dagre`, definitions on the left of their users.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use serde::Serialize;

use super::compact::{Spot, compact};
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

const CARD_GAP: f64 = 18.0;
const WIRE_GAP: f64 = 12.0;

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
    /// Where it crosses the columns between the two cards.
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
        nodesep: CARD_GAP,
        edgesep: WIRE_GAP,
        // More wires need more room to be told apart.
        ranksep: 40.0 + cards.len().min(400) as f64 / 8.0,
        // The first order follows the arguments, so their wires do not cross at the ports.
        tie_keep_first: true,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));
    let (mut spots, crossings) = spots(&graph, &cards, &wires);
    compact(&mut spots);
    for (card, spot) in cards.iter_mut().zip(&spots) {
        card.x = spot.x - card.width as i32 / 2;
        card.y = spot.y as i32 - card.height as i32 / 2;
    }
    for (wire, own) in wires.iter_mut().zip(crossings) {
        wire.points = spots[own].iter().map(|at| [at.x, at.y as i32]).collect();
    }
    Layout { cards, wires }
}

/// Where `dagre` put each card and then each crossing, and which crossings are each wire's.
fn spots(
    graph: &Graph<NodeLabel, EdgeLabel>,
    cards: &[Card],
    wires: &[Wire],
) -> (Vec<Spot>, Vec<Range<usize>>) {
    let spot = |x: f64, y, height| Spot {
        x: x.round() as i32,
        y,
        height,
        linked: Vec::new(),
    };
    let of_card = |card: &Card| {
        let centre = graph
            .node(&card.node.to_string())
            .and_then(|x| x.x.zip(x.y));
        let (x, y) = centre.expect("every node is placed");
        spot(x, y, f64::from(card.height) + CARD_GAP)
    };
    let mut spots: Vec<Spot> = cards.iter().map(of_card).collect();
    let mut crossings = Vec::new();
    for wire in wires {
        let edge = graph.edge(&wire.user.to_string(), &wire.definition.to_string(), None);
        // The two ends lie on the cards' borders, and every other bend between two columns.
        let points = edge.map_or(&[][..], |edge| &edge.points);
        let bends = points.iter().skip(1).rev().skip(2).step_by(2);
        let start = spots.len();
        spots.extend(bends.map(|at| spot(at.x, at.y, WIRE_GAP)));
        let end_of = |node| cards.partition_point(|card| card.node < node);
        let mut last = end_of(wire.definition);
        for next in (start..spots.len()).chain([end_of(wire.user)]) {
            spots[last].linked.push(next);
            spots[next].linked.push(std::mem::replace(&mut last, next));
        }
        crossings.push(start..spots.len());
    }
    (spots, crossings)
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
