//! Closing the gaps of a layered drawing. `dagre` keeps wires straight at any price, which fans a
//! big graph out until a screen shows little but wires.

use std::collections::BTreeMap;

/// A drawing is left alone up to this multiple of the height of its fullest column.
const SLACK: f64 = 2.0;
const SWEEPS: usize = 40;

/// A card, or a wire where it crosses a column of cards. `x` and `y` are its centre.
pub(super) struct Spot {
    pub x: i32,
    pub y: f64,
    /// With the gap to the next.
    pub height: f64,
    /// The spots that wires lead to.
    pub linked: Vec<usize>,
}

/// Moves spots up or down towards those that they are linked to. Each column keeps its order.
pub(super) fn compact(spots: &mut [Spot]) {
    let mut columns: BTreeMap<i32, Vec<usize>> = BTreeMap::new();
    let mut order: Vec<usize> = (0..spots.len()).collect();
    order.sort_by(|&a, &b| spots[a].y.total_cmp(&spots[b].y));
    for &at in &order {
        columns.entry(spots[at].x).or_default().push(at);
    }
    let filled = |column: &Vec<usize>| column.iter().map(|&at| spots[at].height).sum::<f64>();
    let fullest = columns.values().map(filled).fold(0.0, f64::max);
    if spots[order[order.len() - 1]].y - spots[order[0]].y <= SLACK * fullest {
        return;
    }
    for column in columns.values() {
        place(spots, column, |_, _| 0.0);
    }
    for column in (0..SWEEPS).flat_map(|_| columns.values()) {
        place(spots, column, |spots, own| {
            let sum: f64 = own.linked.iter().map(|&at| spots[at].y).sum();
            sum / own.linked.len().max(1) as f64
        });
    }
    let top = spots.iter().map(|spot| spot.y - spot.height / 2.0);
    let top = top.fold(f64::INFINITY, f64::min);
    spots.iter_mut().for_each(|spot| spot.y -= top);
}

/// Puts each spot of a column as near to its `wish` as the others let it. Spots that would overlap
/// move as one block, to the mean of their wishes.
fn place(spots: &mut [Spot], column: &[usize], wish: impl Fn(&[Spot], &Spot) -> f64) {
    // Measured from where each spot would be in a tight stack, the shifts must never decrease.
    let mut blocks: Vec<(f64, usize)> = Vec::new();
    let (mut stacked, mut bottom) = (Vec::new(), 0.0);
    for spot in column.iter().map(|&at| &spots[at]) {
        let centre = bottom + spot.height / 2.0;
        stacked.push(centre);
        bottom += spot.height;
        let (mut sum, mut count) = (wish(spots, spot) - centre, 1);
        while let Some(above) = blocks.pop_if(|x| x.0 / x.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + above.0, count + above.1);
        }
        blocks.push((sum, count));
    }
    let shifts = blocks
        .into_iter()
        .flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    for ((&at, centre), shift) in column.iter().zip(stacked).zip(shifts) {
        spots[at].y = centre + shift;
    }
}
