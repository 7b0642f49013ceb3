//! The lit picture, and pictures of nodes' values over the unit square of UV space.

use std::cmp::Reverse;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hashbrown::HashMap;
use serde::Serialize;

use crate::backend::cpu::{Evaluator, Point};
use crate::dag::{BuildOptions, Dag, Node, NodeId};
use crate::diagnostic::{Diagnostic, Error};
use crate::images::{Image, Texels};
use crate::inspect::Picture;
use crate::ir::linearize;
use crate::material::Domain;
use crate::op::{Op, color};
use crate::value::{Type, Value};

/// The side of a thumbnail, by the most nodes that its graph may have. Each texel evaluates them all.
const SIDES: [(usize, u32); 2] = [(5_000, 48), (100_000, 12)];
/// The most thumbnails of a graph. Those nearest to the root get them.
const THUMBNAILS: usize = 1_000;
/// The most nodes of a graph that gets a lit picture.
const LIT_NODES: usize = 5_000;

/// Who draws the lit picture.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lit {
    Drawn,
    LeftToHost,
}

#[derive(Serialize)]
pub(super) struct Thumbnail {
    /// A position in the material's images.
    image: usize,
    #[serde(flatten)]
    extent: Extent,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Extent {
    /// The literal that it is everywhere.
    Value(String),
    /// The least and the greatest finite lane.
    Range([f32; 2]),
}

type Pixels = Vec<[u8; 4]>;

/// Makes all the pictures of one material. Each image file is read once, and equal pictures are
/// stored once.
pub(super) struct Pictures<'l> {
    load_images: &'l mut dyn FnMut(&mut Evaluator) -> Vec<Diagnostic>,
    lit: Lit,
    /// The first evaluator. It is of the authored graph, which samples every image.
    first: Option<Evaluator>,
    warnings: Vec<Diagnostic>,
    positions: HashMap<Pixels, usize>,
}

impl<'l> Pictures<'l> {
    pub fn new(
        load_images: &'l mut dyn FnMut(&mut Evaluator) -> Vec<Diagnostic>,
        lit: Lit,
    ) -> Pictures<'l> {
        Pictures {
            load_images,
            lit,
            first: None,
            warnings: Vec::new(),
            positions: HashMap::new(),
        }
    }

    fn prepare(&mut self, evaluator: &mut Evaluator) {
        if let Some(first) = &self.first {
            evaluator.adopt_images(first);
            (self.load_images)(evaluator);
        } else {
            self.warnings = (self.load_images)(evaluator);
            self.first = Some(evaluator.clone());
        }
    }

    fn store(&mut self, square: Pixels) -> usize {
        let new = self.positions.len();
        *self.positions.entry(square).or_insert(new)
    }

    /// The position of the lit picture of `dag`, if it gets one.
    pub fn lit(&mut self, dag: &Dag) -> Result<Option<usize>, Error> {
        if self.lit == Lit::LeftToHost || dag.nodes().len() > LIT_NODES {
            return Ok(None);
        }
        let mut picture = match Picture::new(dag) {
            // A lambda may give what has no colour, and still has a graph to show.
            Err(_) if dag.domain() == Domain::Lambda => return Ok(None),
            picture => picture?,
        };
        self.prepare(picture.evaluator_mut());
        Ok(match picture.render(Picture::SIZE)?.texels() {
            Texels::U8(pixels) => Some(self.store(pixels.clone())),
            _ => unreachable!("a picture has 8 bits"),
        })
    }

    /// Thumbnails of nodes of `dag`.
    pub fn thumbnails(&mut self, dag: &Dag) -> Result<Vec<(NodeId, Thumbnail)>, Error> {
        let has_value = |node: &Node<'_>| node.ty().width() > 0 && !node.depends().is_in_loop();
        let mut nodes = Vec::from_iter(dag.nodes().filter(has_value).map(Node::id));
        let side = SIDES.iter().find(|own| dag.nodes().len() <= own.0);
        let Some(&(_, side)) = side.filter(|_| !nodes.is_empty()) else {
            return Ok(Vec::new());
        };
        let distances = distances(dag);
        nodes.sort_by_key(|&id| (distances[id.index()], Reverse(dag.row(id))));
        nodes.truncate(THUMBNAILS);
        let mut evaluator = Evaluator::new(&linearize(&tuple_of(dag, &nodes)?));
        self.prepare(&mut evaluator);
        let offset = |at: u32| (at as f32 + 0.5) / side as f32 - 0.5;
        let point = |at| Point::at_uv([0.5; 2]).shifted(offset(at % side), offset(at / side));
        let points = Vec::from_iter((0..side * side).map(point));
        let values = evaluator.evaluate(&points);
        let shaded = crate::parallel::map(&Vec::from_iter(0..nodes.len()), |&node| {
            shade((0..points.len()).map(|at| values.get(at, node)).collect())
        });
        let thumbnails = shaded.into_iter().map(|(pixels, extent)| Thumbnail {
            image: self.store(pixels),
            extent,
        });
        Ok(nodes.into_iter().zip(thumbnails).collect())
    }

    /// Each picture as the data URL of a PNG, and a warning for each image that is absent.
    pub fn finish(self) -> Result<(Vec<String>, Vec<Diagnostic>), Error> {
        let mut squares = Vec::from_iter(self.positions);
        squares.sort_unstable_by_key(|&(_, position)| position);
        let urls = crate::parallel::map(&squares, |(pixels, _)| -> Result<String, Error> {
            let side = pixels.len().isqrt() as u32;
            let png = Image::new(side, side, Texels::U8(pixels.clone()))?.encode()?;
            Ok(format!(
                "data:image/png;base64,{}",
                BASE64_STANDARD.encode(png)
            ))
        });
        Ok((urls.into_iter().collect::<Result<_, _>>()?, self.warnings))
    }
}

/// By index, the fewest edges from the root to each node.
fn distances(dag: &Dag) -> Vec<u32> {
    let mut distances = vec![u32::MAX; dag.arena_len()];
    distances[dag.root().id().index()] = 0;
    for node in dag.nodes().rev() {
        let below = distances[node.id().index()] + 1;
        for operand in node.operands() {
            distances[operand.index()] = below.min(distances[operand.index()]);
        }
    }
    distances
}

/// The lambda whose results are `nodes`, as they stand.
fn tuple_of(dag: &Dag, nodes: &[NodeId]) -> Result<Dag, Error> {
    let options = BuildOptions::unoptimized();
    Dag::build_with(dag.properties().clone(), &options, |builder| {
        let slot = |&id: &NodeId| dag.node(id).skip_temporary().id().index();
        let mut copies = vec![None; dag.arena_len()];
        let root = builder.copy(dag, dag.root().id(), |node, operands| {
            for (id, &copy) in node.operands().iter().zip(operands) {
                copies[slot(id)] = Some(copy);
            }
            None
        });
        let parts = nodes.iter().map(|id| copies[slot(id)].unwrap_or(root));
        builder.apply(Op::Tuple, &Vec::from_iter(parts))
    })
}

/// A pixel for each value, or a single one if all are equal.
fn shade(mut values: Vec<Value>) -> (Pixels, Extent) {
    let first = values[0];
    if values.iter().all(|value| value.is_identical(&first)) {
        values.truncate(1);
    }
    let lanes = values.iter().flat_map(|value| value.components().take(3));
    let finite = lanes.filter(|x| x.is_finite());
    let (low, high) = finite.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), x| {
        (low.min(x), high.max(x))
    });
    // A picture that leaves the unit range is stretched over its own, or it would be blank.
    let is_stretched = values.len() > 1 && high > low && (low < 0.0 || high > 1.0);
    let brightness = |x: f32| match first.ty() {
        _ if is_stretched => (x - low) / (high - low),
        Type::Float3 | Type::Float4 => color::linear_to_srgb(x),
        _ => x,
    };
    let pixel = |value: &Value| {
        let [r, g, b, _] = (value.broadcast()).map(|x| (brightness(x) * 255.0).round() as u8);
        match value.is_finite() {
            true => [r, g, b, 255],
            false => [255, 0, 255, 255],
        }
    };
    let extent = match values.len() {
        1 => Extent::Value(first.to_string()),
        _ => Extent::Range([low, high]),
    };
    (values.iter().map(pixel).collect(), extent)
}
