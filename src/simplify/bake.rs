//! Baking a pattern that is a function of one coordinate, of two or three lanes, to an image.

use std::sync::Arc;

use super::candidates::Summary;
use super::subject::Subject;
use crate::backend::cpu::{Evaluator, Point};
use crate::dag::{Builder, Dag, Expr, NodeId};
use crate::depends::Depends;
use crate::diagnostic::{Diagnostic, Error};
use crate::images::{Image, Stack, Texels};
use crate::ir::linearize;
use crate::material::{AddressMode, Sampler, Texture, TextureSemantic, TextureShape};
use crate::op::Op;
use crate::value::{Lanes, Rate, Type, Value};

/// How far the image reaches past the coordinates that were seen, as a share of their range.
const MARGIN: f32 = 0.005;

pub(super) struct Baked {
    /// Of its texture parameter.
    pub name: String,
    /// The coordinate.
    pub source: NodeId,
    pub stack: Stack,
    file: Arc<[u8]>,
    grid: Grid,
    /// What texels of 0 and 1 stand for.
    values: [Value; 2],
}

/// Where the texels lie. The slices of a volume are tiles of one image, which an asset can embed.
#[derive(Clone, Copy)]
struct Grid {
    /// The coordinates of the first and the last texel.
    ends: [Value; 2],
    side: u32,
    /// Across and down.
    tiles: [u32; 2],
}

/// By index, the node through which all that a value depends on passes.
pub(super) fn sources(dag: &Dag) -> Vec<NodeId> {
    let mut sources = vec![NodeId::default(); dag.arena_len()];
    for node in dag.nodes() {
        let is_pure = |op: Op| op.depends(Depends::NOTHING) == Depends::NOTHING;
        let varied = node.operands().iter();
        let varied = varied.filter(|&&id| dag.node(id).rate() != Rate::Constant);
        let mut of_operands = varied.map(|id| sources[id.index()]);
        let first = of_operands.next();
        let shared =
            first.filter(|&x| node.op().is_some_and(is_pure) && of_operands.all(|y| x == y));
        sources[node.id().index()] = shared.unwrap_or(node.id());
    }
    sources
}

/// Whether an image can be laid over this value. Time would run off its edge.
pub(super) fn is_coordinate(dag: &Dag, id: NodeId) -> bool {
    let node = dag.node(id);
    let beyond = Depends::GLOBAL | Depends::LIGHT | Depends::LOOPS;
    matches!(node.ty(), Type::Float2 | Type::Float3) && !node.depends().intersects(beyond)
}

impl Baked {
    /// Evaluates `pattern` on about `size` by `size` texels, over the range that `source` has shown.
    pub fn new(
        subject: &Subject<'_>,
        name: String,
        pattern: NodeId,
        (source, seen): (NodeId, &Summary),
        size: u32,
    ) -> Result<Baked, Error> {
        let dag = &subject.dag;
        let grid = Grid::new(dag.node(source).ty(), seen, size);
        let builder = Builder::new(&subject.trial_options());
        let root = builder.copy(dag, pattern, |node, _| {
            let position = || leading(builder.input(Op::Position), node.ty());
            (node.id() == source).then(position)
        });
        let root = root.id();
        let evaluator = Evaluator::new(&linearize(&builder.finish(root, Default::default())?));
        let [width, height] = grid.tiles.map(|tiles| tiles * grid.side);
        let rows = crate::parallel::map(&Vec::from_iter(0..height), |&y| {
            let points = Vec::from_iter((0..width).map(|x| grid.point([x, y])));
            let values = evaluator.evaluate(&points);
            Vec::from_iter((0..points.len()).map(|at| values.get(at, 0).broadcast()))
        });
        let range = Summary::of(rows.iter().flatten().copied());
        let ty = dag.node(pattern).ty();
        let texel = |value: &Lanes| {
            let share = |at: usize| (value[at] - range.low[at]) / (range.high[at] - range.low[at]);
            let [r, g, b, a] = [0, 1, 2, 3].map(|at| (share(at) * 255.0).round() as u8);
            [r, g, b, if ty == Type::Float4 { a } else { u8::MAX }]
        };
        let texels = Texels::U8(rows.iter().flatten().map(texel).collect());
        let image = Image::new(width, height, texels)?;
        Ok(Baked {
            name,
            source,
            file: encoded(&image)?.into(),
            stack: Stack::uniform(TextureShape::Flat, Arc::new(image)),
            grid,
            values: [range.low, range.high].map(|lanes| Value::from_lanes(ty, lanes)),
        })
    }

    /// The pattern at `coordinate`, read from the image.
    pub fn lookup<'b>(&self, coordinate: Expr<'b>) -> Expr<'b> {
        let builder = coordinate.builder();
        let texture = Texture {
            embedded: Some(self.file.clone()),
            ..Texture::new(Some(TextureSemantic::Data))
        };
        let sampler = Sampler {
            address_u: AddressMode::Clamp,
            address_v: AddressMode::Clamp,
            ..Sampler::default()
        };
        let texture = builder.texture(&self.name, texture);
        let sampler = builder.sampler(format!("{}_sampler", self.name), sampler);
        let (side, tiles) = (self.grid.side as f32, self.grid.tiles.map(|x| x as f32));
        let [first, last] = self.grid.ends.map(|end| builder.constant(end));
        let share = (coordinate - first) * (1.0 / (last - first));
        let ty = self.values[0].ty();
        let texel = if coordinate.ty() == Type::Float2 {
            let uv = share * (1.0 - 1.0 / side) + 0.5 / side;
            leading(texture.sample(sampler, uv), ty)
        } else {
            let place = share.saturate() * (side - 1.0);
            let near = place.lane(2).floor().min(side - 2.0);
            let [from, to] = [near, near + 1.0].map(|slice| {
                let row = ((slice + 0.5) * (1.0 / tiles[0])).floor();
                let corner = (slice - row * tiles[0]).extend(row) * side;
                let uv = (corner + place.swizzle("xy") + 0.5) * tiles.map(|x| 1.0 / (x * side));
                // A mip level would mix the tiles.
                let arguments = [texture, sampler, uv, builder.constant(0.0)];
                leading(builder.apply(Op::SampleTexture2DLevel, &arguments), ty)
            });
            from.lerp(to, place.lane(2) - near)
        };
        let [low, high] = self.values.map(|value| builder.constant(value));
        texel * (high - low) + low
    }
}

impl Grid {
    fn new(ty: Type, seen: &Summary, size: u32) -> Grid {
        let margin = |at: usize| ((seen.high[at] - seen.low[at]) * MARGIN).max(1e-3);
        let end = |lanes: Lanes, sign: f32| {
            Value::from_lanes(ty, [0, 1, 2, 3].map(|at| lanes[at] + sign * margin(at)))
        };
        let ends = [end(seen.low, -1.0), end(seen.high, 1.0)];
        let (side, slices) = if ty == Type::Float2 {
            (size, 1)
        } else {
            let side = (1_u32..).take_while(|x| x.pow(3) <= size.pow(2)).count() as u32;
            (side, side)
        };
        let across = (slices - 1).isqrt() + 1;
        let tiles = [across, slices.div_ceil(across)];
        Grid { ends, side, tiles }
    }

    /// The point whose position is the coordinate of a texel.
    fn point(self, [x, y]: [u32; 2]) -> Point {
        let slice = (y / self.side * self.tiles[0] + x / self.side).min(self.side - 1);
        let place = [x % self.side, y % self.side, slice];
        let [first, last] = self.ends.map(|end| end.lanes());
        let along = |at: usize| place[at] as f32 / (self.side - 1) as f32;
        Point {
            position: [0, 1, 2].map(|at| first[at] + (last[at] - first[at]) * along(at)),
            ..Point::default()
        }
    }
}

/// As many of the first lanes as `ty` has.
fn leading(vector: Expr<'_>, ty: Type) -> Expr<'_> {
    vector.swizzle(&"xyzw"[..ty.width()])
}

#[cfg(feature = "images")]
fn encoded(image: &Image) -> Result<Vec<u8>, Diagnostic> {
    image.encode()
}

#[cfg(not(feature = "images"))]
fn encoded(_: &Image) -> Result<Vec<u8>, Diagnostic> {
    let message = "baking needs the feature `images`";
    Err(Diagnostic::error(crate::Code::Unsupported, message))
}
