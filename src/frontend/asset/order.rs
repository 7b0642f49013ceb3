//! Order and cycles among nodes, functions or files.

use hashbrown::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

/// Items numbered from zero, sorted by what they use.
#[derive(Default)]
pub(super) struct Order {
    /// Every item, after those that it uses unless they share a cycle.
    pub items: Vec<usize>,
    /// One cycle for each group of items that depend on each other. Each item uses the next, the
    /// last uses the first, and the first is the lowest.
    pub cycles: Vec<Vec<usize>>,
}

impl Order {
    /// Sorts `count` items by pairs of user and used.
    pub fn new(count: usize, uses: impl IntoIterator<Item = (usize, usize)>) -> Order {
        let mut graph = DiGraph::<(), ()>::with_capacity(count, count * 2);
        for _ in 0..count {
            graph.add_node(());
        }
        for (user, used) in uses {
            graph.add_edge(NodeIndex::new(user), NodeIndex::new(used), ());
        }
        let mut items = Vec::with_capacity(count);
        let mut is_placed = vec![false; count];
        let mut is_cyclic = false;
        let mut walk = DfsPostOrder::empty(&graph);
        for start in graph.node_indices() {
            walk.move_to(start);
            while let Some(item) = walk.next(&graph) {
                is_cyclic |= graph.neighbors(item).any(|used| !is_placed[used.index()]);
                is_placed[item.index()] = true;
                items.push(item.index());
            }
        }
        let groups = if is_cyclic {
            kosaraju_scc(&graph)
        } else {
            Vec::new()
        };
        let cycles = groups
            .into_iter()
            .filter_map(|group| cycle_in(&graph, group));
        Order {
            items,
            cycles: cycles.collect(),
        }
    }
}

/// Follows uses inside a strongly connected group until an item comes up again.
fn cycle_in(graph: &DiGraph<(), ()>, mut group: Vec<NodeIndex>) -> Option<Vec<usize>> {
    group.sort_unstable();
    let (mut path, mut seen_at) = (Vec::new(), HashMap::new());
    let mut item = group[0];
    while !seen_at.contains_key(&item) {
        let mut used = graph.neighbors(item);
        let next = used.find(|used| group.binary_search(used).is_ok())?;
        seen_at.insert(item, path.len());
        path.push(item.index());
        item = next;
    }
    let mut cycle = path.split_off(seen_at[&item]);
    let lowest = (0..cycle.len()).min_by_key(|&at| cycle[at])?;
    cycle.rotate_left(lowest);
    Some(cycle)
}
