//! Seeded random typed graphs, rich in what rules look for, and points to evaluate them at.

use std::fmt;

use fastrand::Rng;
use matdag::backend::cpu::Point;
use matdag::{
    BuildOptions, Builder, Dag, Expr, Op, Output, Properties, Sampler, Swizzle, Texture,
    TextureShape, Type, Value,
};

/// The seeds that a test runs: `count` from 0, unless `MATDAG_GRAPHS` and `MATDAG_FIRST_SEED` say
/// otherwise.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let number =
        |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = number("MATDAG_FIRST_SEED", 0);
    first..first + number("MATDAG_GRAPHS", count)
}

/// The numbers that rules single out, and some that they do not.
const PLAIN: [f32; 16] = [
    0.0, 0.0, 1.0, 1.0, 1.0, -1.0, 2.0, 2.0, 0.5, 0.5, 3.0, 4.0, 5.0, -2.0, 0.3, 1.7,
];
/// The numbers at which guards matter: zero, epsilons, whole numbers and large offsets.
pub const BOUNDARIES: [f32; 20] = [
    0.0, 0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 0.25, 0.1, 0.75, 2.0, 2.2, 3.0, 5.0, 7.0, 41.0, 1e-8, 1e-4,
    86400.0, -86400.0,
];
pub const AWKWARD: [f32; 9] = [
    -0.0,
    1e-30,
    -1e-42,
    1e30,
    -3e38,
    16_777_216.0,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

const FLOATS: [Type; 4] = [Type::Float, Type::Float2, Type::Float3, Type::Float4];
const ARITHMETIC: [Op; 8] = [
    Op::Add,
    Op::Add,
    Op::Subtract,
    Op::Multiply,
    Op::Multiply,
    Op::Multiply,
    Op::Divide,
    Op::Lerp,
];
const INVERSES: [(Op, Op); 9] = [
    (Op::FlipV, Op::FlipV),
    (Op::TangentToWorld, Op::WorldToTangent),
    (Op::SrgbToLinear, Op::LinearToSrgb),
    (Op::RgbToHsv, Op::HsvToRgb),
    (Op::Log, Op::Exp),
    (Op::Log2, Op::Exp2),
    (Op::Min, Op::Max),
    (Op::Less, Op::Select),
    (Op::ToFloat, Op::Equal),
];

#[derive(Clone, Debug)]
enum Node {
    Constant(Value),
    Parameter(Value),
    Texture(TextureShape),
    Sampler,
    /// The arguments are earlier nodes.
    Call(Op, Vec<usize>),
}

/// A graph as an author would write it. It never reads [`Op::Frame`].
pub struct Graph {
    nodes: Vec<(Node, Type)>,
    /// The nodes that are its results.
    pub results: Vec<usize>,
    rng: Rng,
    numbers: Numbers,
}

#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Plain,
    Awkward,
    Boundaries,
}

impl Graph {
    /// A graph of up to about 100 nodes, whose literals are of everyday size.
    pub fn plain(seed: u64) -> Graph {
        Graph::new(seed, Numbers::Plain)
    }

    /// A graph in which some literals are [`AWKWARD`].
    pub fn awkward(seed: u64) -> Graph {
        Graph::new(seed, Numbers::Awkward)
    }

    /// A graph whose literals and points are mostly [`BOUNDARIES`].
    pub fn on_boundaries(seed: u64) -> Graph {
        Graph::new(seed, Numbers::Boundaries)
    }

    fn new(seed: u64, numbers: Numbers) -> Graph {
        let rng = Rng::with_seed(seed);
        let mut graph = Graph {
            nodes: Vec::new(),
            results: Vec::new(),
            rng,
            numbers,
        };
        let (calls, arithmetic_share) = (graph.rng.usize(1..40), graph.rng.f32());
        let mut previous = Op::Add;
        for made in 1..=calls {
            let op = graph.next_op(previous, arithmetic_share);
            let call = graph.call(op);
            if made == calls || graph.rng.usize(..10) == 0 {
                graph.results.push(call);
            }
            previous = op;
        }
        graph
    }

    fn next_op(&mut self, previous: Op, arithmetic_share: f32) -> Op {
        let both_ways = INVERSES.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        let inverse = both_ways
            .into_iter()
            .find_map(|(a, b)| (a == previous).then_some(b));
        match self.rng.u8(..12) {
            0 => previous,
            1 => Op::Construct,
            2 | 3 => {
                let (width, source) = (self.rng.usize(1..5), self.rng.usize(1..5));
                Op::Swizzle(Swizzle::new((0..width).map(|_| self.rng.usize(..source))).unwrap())
            }
            4..8 if inverse.is_some() => inverse.unwrap(),
            _ if self.rng.f32() < arithmetic_share => self.choose(&ARITHMETIC),
            // Noises are slow, and no rule looks into them.
            _ => loop {
                let op = self.choose(Op::FIXED);
                if !op.is_input() && (op.cost(Type::Float) < 100 || self.rng.u8(..16) == 0) {
                    break op;
                }
            },
        }
    }

    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    fn call(&mut self, op: Op) -> usize {
        let types = self.signature(op);
        let mut arguments: Vec<usize> = types.iter().map(|&ty| self.operand(ty)).collect();
        if matches!(op, Op::TangentToWorld | Op::WorldToTangent) && self.rng.u8(..4) > 0 {
            arguments.splice(1.., [self.input(Op::Normal), self.input(Op::Tangent)]);
        }
        self.push(Node::Call(op, arguments), op.typecheck(&types).unwrap())
    }

    /// Argument types that suit `op`, most often those of the latest node.
    fn signature(&mut self, op: Op) -> Vec<Type> {
        if op.argument_name(0) == Some("texture") {
            let types = |shape: TextureShape, coordinates| {
                let ty = |name| match name {
                    "texture" => shape.ty(),
                    "sampler" => Type::Sampler,
                    "layer" | "level" | "bias" => Type::Float,
                    _ => coordinates,
                };
                Vec::from_iter((0..).map_while(|at| op.argument_name(at)).map(ty))
            };
            let shapes = TextureShape::ALL.iter();
            let mut all = shapes.flat_map(|&x| [types(x, Type::Float2), types(x, Type::Float3)]);
            return all.find(|types| op.typecheck(types).is_ok()).unwrap();
        }
        let latest = self.nodes.last().map_or(Type::Float3, |&(_, ty)| ty);
        let count = (0..).map_while(|at| op.argument_name(at)).count();
        loop {
            let count = if op == Op::Construct {
                self.rng.usize(2..5)
            } else {
                count
            };
            let mut next = || match self.rng.u8(..16) {
                0..8 => latest,
                8..11 => Type::Float,
                11 => self.choose(&[Type::Bool, Type::Bool, Type::Int]),
                _ => self.choose(&FLOATS),
            };
            let types: Vec<Type> = (0..count).map(|_| next()).collect();
            if op.typecheck(&types).is_ok() {
                return types;
            }
        }
    }

    fn operand(&mut self, ty: Type) -> usize {
        let earlier: Vec<usize> = (0..self.nodes.len())
            .filter(|&at| self.nodes[at].1 == ty)
            .collect();
        let is_used = |at| {
            self.nodes
                .iter()
                .any(|(node, _)| matches!(node, Node::Call(_, own) if own.contains(at)))
        };
        let unused = earlier.iter().rev().take(3).find(|at| !is_used(at));
        match (self.rng.u8(..12), ty, unused) {
            (0..6, _, Some(&at)) => at,
            (5 | 6, ..) if !earlier.is_empty() => {
                self.choose(&earlier[earlier.len().saturating_sub(5)..])
            }
            _ if let Some(shape) = TextureShape::of(ty) => self.push(Node::Texture(shape), ty),
            (_, Type::Sampler, _) => self.push(Node::Sampler, ty),
            (0..3 | 7, Type::Float, _) => self.input(Op::Time),
            (0..3 | 7, Type::Float2, _) => self.input_among(&[Op::TexCoord0, Op::TexCoord1]),
            (0..3 | 7, Type::Float3, _) => {
                self.input_among(&[Op::Position, Op::Position, Op::Normal, Op::ViewDirection])
            }
            (0..3 | 7, Type::Float4, _) => {
                self.input_among(&[Op::VertexColor, Op::VertexColor, Op::Tangent])
            }
            (choice, ..) => {
                let value = self.value(ty);
                let is_parameter = choice % 2 == 1 && value.components().all(f32::is_finite);
                self.push(
                    if is_parameter {
                        Node::Parameter(value)
                    } else {
                        Node::Constant(value)
                    },
                    ty,
                )
            }
        }
    }

    fn input_among(&mut self, ops: &[Op]) -> usize {
        let op = self.choose(ops);
        self.input(op)
    }

    fn input(&mut self, op: Op) -> usize {
        self.push(Node::Call(op, Vec::new()), op.typecheck(&[]).unwrap())
    }

    fn value(&mut self, ty: Type) -> Value {
        let mut number = || match self.rng.u8(..8) {
            0 if self.numbers == Numbers::Awkward => self.choose(&AWKWARD),
            1.. if self.numbers == Numbers::Boundaries => self.choose(&BOUNDARIES),
            0 | 1 => self.rng.f32() * 4.0 - 2.0,
            _ => self.choose(&PLAIN),
        };
        let lanes = [number(), number(), number(), number()];
        match ty {
            Type::Bool => self.rng.bool().into(),
            Type::Int => self.rng.i32(-1..4).into(),
            _ if self.rng.bool() => Value::from_floats(&[lanes[0]; 4][..ty.width()]).unwrap(),
            _ => Value::from_floats(&lanes[..ty.width()]).unwrap(),
        }
    }

    fn push(&mut self, node: Node, ty: Type) -> usize {
        self.nodes.push((node, ty));
        self.nodes.len() - 1
    }

    /// The lambda of the graph's results.
    pub fn lambda(&self, options: &BuildOptions) -> Dag {
        self.lambda_in_order(options, 0..self.nodes.len())
    }

    /// The same lambda, with its nodes made in a random order.
    pub fn shuffled_lambda(&self, options: &BuildOptions, seed: u64) -> Dag {
        let mut rng = Rng::with_seed(seed);
        let mut turns = vec![0; self.nodes.len()];
        for at in 0..turns.len() {
            let ready = self
                .arguments(at)
                .iter()
                .map(|&argument| turns[argument])
                .max();
            turns[at] = ready.unwrap_or(0) + rng.u64(1..1000);
        }
        let mut order: Vec<usize> = (0..turns.len()).collect();
        order.sort_by_key(|&at| turns[at]);
        self.lambda_in_order(options, order)
    }

    fn lambda_in_order(
        &self,
        options: &BuildOptions,
        order: impl IntoIterator<Item = usize>,
    ) -> Dag {
        let dag = Dag::build_with(Properties::new("random"), options, |builder| {
            let nodes = self.make(builder, order, |x| x);
            let results: Vec<_> = self.results.iter().map(|&at| nodes[at]).collect();
            builder.apply(Op::Tuple, &results)
        });
        dag.unwrap()
    }

    /// A standard material whose outputs are some of the graph's results.
    pub fn material(&self, options: &BuildOptions) -> Dag {
        let dag = Dag::build_with(Properties::new("random"), options, |builder| {
            let nodes = self.make(builder, 0..self.nodes.len(), |x| x);
            let outputs = [
                Output::BaseColor,
                Output::Roughness,
                Output::Emissive,
                Output::Clearcoat,
            ];
            builder.surface(outputs.into_iter().zip(self.results.iter().rev()).map(
                |(output, &at)| {
                    let value = nodes[at].to_float();
                    (
                        output,
                        if value.ty() == output.ty() {
                            value
                        } else {
                            value.lane(0)
                        },
                    )
                },
            ))
        });
        dag.unwrap()
    }

    /// Makes the nodes in `order`, each argument passed through `edge`, and lists them by number.
    pub fn make<'b>(
        &self,
        builder: &'b Builder,
        order: impl IntoIterator<Item = usize>,
        mut edge: impl FnMut(Expr<'b>) -> Expr<'b>,
    ) -> Vec<Expr<'b>> {
        let mut made: Vec<Option<Expr<'b>>> = vec![None; self.nodes.len()];
        for at in order {
            made[at] = Some(match &self.nodes[at].0 {
                Node::Constant(value) => builder.constant(*value),
                Node::Parameter(value) => builder.parameter(format!("n{at}"), *value),
                Node::Texture(shape) => {
                    let mut texture = Texture::new(None);
                    texture.shape = *shape;
                    builder.texture(format!("n{at}"), texture)
                }
                Node::Sampler => builder.sampler(format!("n{at}"), Sampler::default()),
                Node::Call(op, arguments) => {
                    let arguments: Vec<_> =
                        arguments.iter().map(|&x| edge(made[x].unwrap())).collect();
                    builder.apply(*op, &arguments)
                }
            });
        }
        made.into_iter().flatten().collect()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn arguments(&self, at: usize) -> &[usize] {
        match &self.nodes[at].0 {
            Node::Call(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// Random points with an orthonormal frame. Those of an awkward graph have awkward values too.
    pub fn points(&self, count: usize) -> Vec<Point> {
        let rng = &mut self.rng.clone();
        let mut number = || match rng.u8(..8) {
            0 if self.numbers == Numbers::Awkward => AWKWARD[rng.usize(..AWKWARD.len())],
            1 if self.numbers == Numbers::Awkward => PLAIN[rng.usize(..PLAIN.len())],
            1.. if self.numbers == Numbers::Boundaries => BOUNDARIES[rng.usize(..BOUNDARIES.len())],
            _ => rng.f32() * 3.0 - 1.0,
        };
        let mut points = vec![Point::default(); count];
        for (point, turn) in points.iter_mut().zip(1u8..) {
            let ((a, b), (c, d)) = (
                f32::from(turn).sin_cos(),
                (f32::from(turn) * 0.37).sin_cos(),
            );
            (point.normal, point.tangent) = ([a * d, b * d, c], [b, -a, 0.0, a.signum()]);
            (point.uv, point.uv1) = ([number(), number()], [number(), number()]);
            (point.position, point.view) = ([0; 3].map(|_| number()), [0.3, -0.2, 4.0]);
            (point.color, point.time) = ([0; 4].map(|_| number()), number());
        }
        points
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (node, ty)) in self.nodes.iter().enumerate() {
            writeln!(f, "n{at}: {ty} = {node:?}")?;
        }
        writeln!(f, "results: {:?}", self.results)
    }
}
