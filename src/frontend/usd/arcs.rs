//! Bounds on what composition arcs multiply to. `openusd` follows every way through them, and a few
//! lines can make more ways than it would ever finish.

use hashbrown::HashMap;
use openusd::sdf::{self, AbstractData, Value};

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;

/// The fields that hold arcs, as a crate file names them.
pub(super) const FIELDS: [&str; 4] = ["references", "payload", "inheritPaths", "specializes"];

pub(super) fn too_many() -> Diagnostic {
    let (arcs, prims, depth) = (limits::USD_ARCS, limits::USD_PRIMS, limits::NESTING);
    let message = format!(
        "composition multiplies past the limit of {arcs} arcs for a prim, {depth} in a chain, or {prims} prims"
    );
    Diagnostic::error(Code::Limit, message)
}

/// For each vertex, those that it leads to.
#[derive(Default)]
pub(super) struct Graph(Vec<Vec<usize>>);

impl Graph {
    /// Whether the edge is new.
    pub fn add(&mut self, from: usize, to: usize) -> bool {
        let is_new = !self.targets(from).contains(&to);
        if is_new {
            self.push(from, to);
        }
        is_new
    }

    fn push(&mut self, from: usize, to: usize) {
        self.0.resize(self.0.len().max(from + 1), Vec::new());
        self.0[from].push(to);
    }

    pub fn targets(&self, from: usize) -> &[usize] {
        self.0.get(from).map_or(&[], Vec::as_slice)
    }

    /// Whether at most `most` ways without a cycle lead from `start`, and none is too long.
    pub fn has_few_ways(&self, start: usize, most: usize) -> bool {
        let (mut way, mut count) = (vec![(start, self.targets(start).iter())], 0);
        while let Some((_, rest)) = way.last_mut() {
            let Some(&next) = rest.next() else {
                way.pop();
                continue;
            };
            count += 1;
            if count > most || way.len() > limits::NESTING {
                return false;
            } else if way.iter().all(|&(earlier, _)| earlier != next) {
                way.push((next, self.targets(next).iter()));
            }
        }
        true
    }
}

/// Checks the arcs that stay inside one layer. Those of all variants count.
pub(super) fn check(layer: &dyn AbstractData) -> Result<(), Diagnostic> {
    let mut ids = HashMap::<_, _>::from([(sdf::Path::abs_root(), 0)]);
    let mut id = |path: &sdf::Path| {
        let next = ids.len();
        *ids.entry(path.strip_all_variant_selections())
            .or_insert(next)
    };
    let (mut arcs, mut all) = (Graph::default(), Graph::default());
    let mut placed = hashbrown::HashSet::new();
    for path in layer.spec_paths().iter().filter(|x| !x.is_property_path()) {
        let own = id(path);
        let parent = path.strip_all_variant_selections().parent();
        if let Some(parent) = parent.filter(|_| placed.insert(own)) {
            all.push(id(&parent), own);
        }
        for field in FIELDS {
            let value = layer.try_field(path, field).ok().flatten();
            for target in value.as_deref().map(targets).unwrap_or_default() {
                let target = id(&path.make_absolute(target));
                if target != 0 && arcs.add(own, target) {
                    all.push(own, target);
                }
            }
        }
    }
    let is_small = |prim| arcs.has_few_ways(prim, limits::USD_ARCS);
    let is_bounded = all.has_few_ways(0, limits::USD_PRIMS) && (0..ids.len()).all(is_small);
    is_bounded.then_some(()).ok_or_else(too_many)
}

/// The prims of the same layer that a field's arcs lead to.
fn targets(value: &Value) -> Vec<&sdf::Path> {
    fn inside<'p>(asset: &str, prim: &'p sdf::Path) -> Option<&'p sdf::Path> {
        (asset.is_empty() && !prim.is_empty()).then_some(prim)
    }
    match value {
        Value::PathListOp(list) => list.iter().collect(),
        Value::ReferenceListOp(list) => (list
            .iter()
            .filter_map(|x| inside(&x.asset_path, &x.prim_path)))
        .collect(),
        Value::PayloadListOp(list) => (list
            .iter()
            .filter_map(|x| inside(&x.asset_path, &x.prim_path)))
        .collect(),
        _ => Vec::new(),
    }
}
