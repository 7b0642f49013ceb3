//! Each op in standard nodes. A boolean is a float of 0 or 1.

use std::f32::consts::{LN_2, LOG2_E};

use super::Writer;
use super::graph::{COLOR3, FLOAT, Graph, INTEGER, Kind, Term, VECTOR3};
use crate::dag::{Node, NodeId};
use crate::limits;
use crate::op::Op;
use crate::op::texture::Access;
use crate::value::Value;

/// The step in UV that stands for one pixel.
const PIXEL: f32 = 1.0 / 1024.0;
/// What `heighttonormal` multiplies a slope by.
const SOBEL_GAIN: f32 = 1.0 / 16.0;

impl Writer<'_, '_> {
    pub(super) fn call(&mut self, op: Op, node: Node<'_>) -> Term {
        let x = Vec::from_iter(node.operands().iter().map(|&id| self.term(id)));
        let kind = Kind::of(node.ty());
        let term = (self.of_several_nodes(op, node))
            .or_else(|| self.graph.arithmetic(op, &x))
            .or_else(|| self.graph.noise(op, kind, &x))
            .or_else(|| self.graph.geometry(op, &x));
        match term {
            Some(term) => self.graph.convert(term, kind),
            None => {
                let value = self.sampled(node);
                self.graph.lossy(
                    value,
                    format!("MaterialX has no `{op}`, so a constant stands in for it"),
                )
            }
        }
    }

    /// The calls that need more than their operands' values.
    fn of_several_nodes(&mut self, op: Op, node: Node<'_>) -> Option<Term> {
        node.operands().first()?;
        let first = self.operand(node, 0);
        match (op, first.op()) {
            (Op::SrgbToLinear, Some(Op::Swizzle(swizzle)))
                if swizzle.lanes().all(|lane| lane < 3) =>
            {
                let sample = Some(self.operand(first, 0))
                    .filter(|own| own.op() == Some(Op::SampleTexture2D))?;
                let texel = self.image(sample, true)?;
                self.graph.arithmetic(Op::Swizzle(swizzle), &[texel])
            }
            (
                Op::Cell2d | Op::Cell2dVector | Op::Cell3d | Op::Cell3dVector,
                Some(site @ (Op::Worley2dSite | Op::Worley3dSite)),
            ) => {
                let (category, at) = if site == Op::Worley2dSite {
                    ("worleynoise2d", "texcoord")
                } else {
                    ("worleynoise3d", "position")
                };
                let [p, jitter] = [0, 1].map(|at| self.term(first.operands()[at]));
                let inputs = [
                    (at, p),
                    ("jitter", jitter),
                    ("style", Term::number(INTEGER, [1.0; 4])),
                ];
                Some(self.graph.node(category, Kind::of(node.ty()), inputs))
            }
            (Op::TangentToWorld, _) if self.is_of_mesh(node) => {
                Some(self.out_of_mesh_frame(first.id()))
            }
            // Only the number of tiles is asked of a set, and a tile that is missing has the default.
            (Op::Texture2DArraySize, _) => {
                self.texture_of(node)
                    .filter(|(_, own)| own.files.is_empty())?;
                Some(Value::Float3([1.0, 1.0, 1000.0]).into())
            }
            _ => match op.access()? {
                Access::Implicit => self.image(node, false),
                Access::Load | Access::Size => None,
                _ => {
                    let texel = self.image(node, false)?;
                    Some(self.graph.lossy(
                        texel,
                        format!("`{op}` leaves the mip level to the renderer"),
                    ))
                }
            },
        }
    }

    fn is_of_mesh(&self, change: Node<'_>) -> bool {
        [1, 2].map(|at| self.operand(change, at).op()) == [Some(Op::Normal), Some(Op::Tangent)]
    }

    /// A vector of the mesh's tangent space, in world space.
    pub(super) fn out_of_mesh_frame(&mut self, id: NodeId) -> Term {
        let node = self.dag.node(id).skip_temporary();
        match node.op() {
            Some(Op::WorldToTangent) if self.is_of_mesh(node) => self.term(node.operands()[0]),
            Some(Op::NormalDecode) => {
                let [texel, scale] = [0, 1].map(|at| self.term(node.operands()[at]));
                self.graph
                    .node("normalmap", VECTOR3, [("in", texel), ("scale", scale)])
            }
            _ => {
                let axes = ["tangent", "bitangent", "normal"]
                    .map(|axis| self.graph.attribute(axis, "world"));
                self.graph.weighted(axes, &self.terms[id.index()])
            }
        }
    }
}

impl Graph {
    fn arithmetic(&mut self, op: Op, x: &[Term]) -> Option<Term> {
        let at = |index: usize| x[index].clone();
        let [zero, one] = [0.0, 1.0].map(Term::from);
        Some(match op {
            Op::Swizzle(swizzle) => {
                let lanes = swizzle.lanes().map(|lane| self.lane(&x[0], lane)).collect();
                self.combine(lanes)
            }
            Op::Construct => {
                let lanes = x.iter().flat_map(|part| self.lanes(part)).collect();
                self.combine(lanes)
            }
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo | Op::Min | Op::Max => {
                self.binary(op.name(), at(0), at(1))
            }
            // A shader's power is undefined for a negative base.
            Op::Pow
                if x[1]
                    .lanes()
                    .is_some_and(|own| own.iter().all(|x| x % 2.0 == 0.0)) =>
            {
                let size = self.unary("absval", at(0));
                self.binary("power", size, at(1))
            }
            Op::Pow => self.binary("power", at(0), at(1)),
            Op::Sign
            | Op::Floor
            | Op::Ceil
            | Op::Round
            | Op::Fract
            | Op::Sqrt
            | Op::Exp
            | Op::Normalize => self.unary(op.name(), at(0)),
            Op::Sin | Op::Cos | Op::Tan | Op::Asin | Op::Acos => self.unary(op.name(), at(0)),
            Op::Abs => self.unary("absval", at(0)),
            Op::Log => self.unary("ln", at(0)),
            Op::Saturate => self.unary("clamp", at(0)),
            Op::Negate => self.binary("multiply", at(0), -1.0),
            Op::Trunc => {
                let (size, sign) = (self.unary("absval", at(0)), self.unary("sign", at(0)));
                let whole = self.unary("floor", size);
                self.binary("multiply", whole, sign)
            }
            Op::Exp2 => {
                let exponent = self.binary("multiply", at(0), LN_2);
                self.unary("exp", exponent)
            }
            Op::Log2 => {
                let natural = self.unary("ln", at(0));
                self.binary("multiply", natural, LOG2_E)
            }
            Op::Atan2 => self.math("atan2", [("iny", at(0)), ("inx", at(1))]),
            Op::Clamp => self.math("clamp", [("in", at(0)), ("low", at(1)), ("high", at(2))]),
            Op::Lerp => self.math("mix", [("bg", at(0)), ("fg", at(1)), ("mix", at(2))]),
            Op::Step => self.choose("ifgreatereq", [at(1), at(0), one, zero]),
            Op::Smoothstep => self.smoothstep(at(0), at(1), at(2)),
            Op::Select => self.choose("ifgreater", [at(0), 0.5.into(), at(1), at(2)]),
            Op::IfLess => self.choose("ifgreater", [at(1), at(0), at(2), at(3)]),
            Op::Less => self.choose("ifgreater", [at(1), at(0), one, zero]),
            Op::LessEqual => self.choose("ifgreatereq", [at(1), at(0), one, zero]),
            Op::Equal => self.choose("ifequal", [at(0), at(1), one, zero]),
            Op::Xor => self.choose("ifequal", [at(0), at(1), zero, one]),
            Op::And => self.binary("min", at(0), at(1)),
            Op::Or => self.binary("max", at(0), at(1)),
            Op::Not => self.binary("subtract", one, at(0)),
            Op::ToFloat => at(0),
            Op::Dot if x[0].kind() == FLOAT => self.binary("multiply", at(0), at(1)),
            Op::Length if x[0].kind() == FLOAT => self.unary("absval", at(0)),
            Op::Dot => self.dot(&x[0], &x[1]),
            Op::Length => self.node("magnitude", FLOAT, [("in", at(0))]),
            Op::Cross => self.binary("crossproduct", at(0), at(1)),
            Op::FlipV => self.flip(&x[0]),
            Op::NormalDecode => {
                let (signed, scale) = (
                    self.affine(&x[0], 2.0, -1.0),
                    self.combine(vec![at(1), at(1), one]),
                );
                let scaled = self.binary("multiply", signed, scale);
                self.unary("normalize", scaled)
            }
            Op::SrgbToLinear => {
                let positive = self.binary("max", at(0), 0.0);
                let base = self.affine(&positive, 1.0 / 1.055, 0.055 / 1.055);
                let (curve, line) = (
                    self.binary("power", base, 2.4),
                    self.binary("divide", at(0), 12.92),
                );
                self.choose("ifgreater", [at(0), 0.04045.into(), curve, line])
            }
            Op::LinearToSrgb => {
                let positive = self.binary("max", at(0), 0.003_130_8);
                let root = self.binary("power", positive, 1.0 / 2.4);
                let (curve, line) = (
                    self.affine(&root, 1.055, -0.055),
                    self.binary("multiply", at(0), 12.92),
                );
                self.choose("ifgreater", [at(0), 0.003_130_8.into(), curve, line])
            }
            Op::RgbToHsv | Op::HsvToRgb => {
                let color = self.convert(at(0), COLOR3);
                self.node(
                    if op == Op::RgbToHsv {
                        "rgbtohsv"
                    } else {
                        "hsvtorgb"
                    },
                    COLOR3,
                    [("in", color)],
                )
            }
            _ => return None,
        })
    }

    /// MaterialX's own node cannot fall.
    fn smoothstep(&mut self, low: Term, high: Term, x: Term) -> Term {
        let ends = low
            .lanes()
            .zip(high.lanes())
            .filter(|_| low.kind() == high.kind());
        if ends.is_some_and(|(a, b)| (0..low.kind().width()).all(|lane| a[lane] < b[lane])) {
            return self.math("smoothstep", [("in", x), ("low", low), ("high", high)]);
        }
        let (way, span) = (
            self.binary("subtract", &x, &low),
            self.binary("subtract", &high, &low),
        );
        let share = self.binary("divide", way, span);
        let curve = self.unary("smoothstep", share);
        let step = self.choose("ifgreatereq", [x, low.clone(), 1.0.into(), 0.0.into()]);
        self.choose("ifequal", [low, high, step, curve])
    }

    fn noise(&mut self, op: Op, kind: Kind, x: &[Term]) -> Option<Term> {
        let category = match op {
            Op::Perlin2d | Op::Perlin2dVector => "noise2d",
            Op::Perlin3d | Op::Perlin3dVector => "noise3d",
            Op::Fractal2d | Op::Fractal2dVector => "fractal2d",
            Op::Fractal3d | Op::Fractal3dVector => "fractal3d",
            Op::Cell2d => "cellnoise2d",
            Op::Cell3d => "cellnoise3d",
            Op::Worley2d => "worleynoise2d",
            Op::Worley3d => "worleynoise3d",
            // Each channel hashes its number as a third coordinate.
            Op::Cell2dVector => {
                let channel = |channel: f32| {
                    let mut lanes = self.lanes(&x[0]);
                    lanes.push(channel.into());
                    let position = self.combine(lanes);
                    self.node("cellnoise3d", FLOAT, [("position", position)])
                };
                let channels = [0.0, 1.0, 2.0].map(channel);
                return Some(self.combine(channels.into()));
            }
            _ => return None,
        };
        let at = if category.ends_with("2d") {
            "texcoord"
        } else {
            "position"
        };
        let mut inputs = vec![(at, self.connected(x[0].clone()))];
        match &x[1..] {
            [jitter] => inputs.push(("jitter", jitter.clone())),
            [octaves, lacunarity, diminish] => {
                let held = |[count, ..]: [f32; 4]| count.clamp(0.0, limits::OCTAVES as f32).into();
                let octaves = octaves.lanes().map_or(octaves.clone(), held);
                inputs.extend([
                    ("octaves", self.convert(octaves, INTEGER)),
                    ("lacunarity", lacunarity.clone()),
                    ("diminish", diminish.clone()),
                ]);
            }
            _ => {}
        }
        Some(self.node(category, kind, inputs))
    }

    fn geometry(&mut self, op: Op, x: &[Term]) -> Option<Term> {
        let index = |index: f32| [("index", Term::number(INTEGER, [index; 4]))];
        let sets = [Op::TexCoord0, Op::TexCoord1, Op::TexCoord2, Op::TexCoord3];
        let origin = Term::number(VECTOR3, [0.0; 4]);
        Some(match op {
            _ if let Some(set) = sets.iter().position(|&own| own == op) => {
                let uv = self.node("texcoord", Kind::Floats(2), index(set as f32));
                self.flip(&uv)
            }
            Op::VertexColor => self.node("geomcolor", Kind::Color(4), index(0.0)),
            Op::VertexColor1 => self.node("geomcolor", Kind::Color(4), index(1.0)),
            Op::Position => self.attribute("position", "world"),
            Op::Normal => self.attribute("normal", "world"),
            Op::ObjectPosition => self.attribute("position", "object"),
            Op::ObjectNormal => self.attribute("normal", "object"),
            Op::ViewDirection => self.attribute("viewdirection", "world"),
            Op::Tangent | Op::ObjectTangent => {
                let space = if op == Op::Tangent { "world" } else { "object" };
                let [tangent, bitangent, normal] =
                    ["tangent", "bitangent", "normal"].map(|axis| self.attribute(axis, space));
                let across = self.binary("crossproduct", normal, &tangent);
                let (side, mut lanes) = (self.dot(&across, &bitangent), self.lanes(&tangent));
                lanes.push(self.unary("sign", side));
                self.combine(lanes)
            }
            Op::Time | Op::Frame => self.node(op.name(), FLOAT, []),
            Op::ObjectOrigin => self.transform("transformpoint", origin, true),
            Op::ObjectToWorld | Op::WorldToObject => {
                let (mut lanes, to_world) = (self.lanes(&x[0]), op == Op::ObjectToWorld);
                let (w, vector) = (lanes.pop()?, self.combine(lanes));
                let turned = self.transform("transformvector", vector, to_world);
                let origin = self.transform("transformpoint", origin, to_world);
                self.affine(&origin, w, turned)
            }
            // `transformnormal` would normalise, so the inverse transpose is spelled out.
            Op::NormalToWorld | Op::NormalToObject => {
                let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
                let lanes = axes.map(|axis| {
                    let axis = self.transform(
                        "transformvector",
                        Value::Float3(axis).into(),
                        op == Op::NormalToObject,
                    );
                    self.dot(&axis, &x[0])
                });
                self.combine(lanes.into())
            }
            Op::TangentToWorld | Op::WorldToTangent => {
                let mut lanes = self.lanes(&x[2]);
                let (side, tangent) = (lanes.pop()?, self.combine(lanes));
                let across = self.binary("crossproduct", &x[1], &tangent);
                let axes = [tangent, self.binary("multiply", across, side), x[1].clone()];
                if op == Op::TangentToWorld {
                    return Some(self.weighted(axes, &x[0]));
                }
                let lanes = axes.map(|axis| self.dot(&x[0], &axis));
                self.combine(lanes.into())
            }
            Op::Ddx | Op::Ddy => {
                let lanes = self
                    .lanes(&x[0])
                    .into_iter()
                    .map(|height| self.slope(height, op == Op::Ddy))
                    .collect();
                let slope = self.combine(lanes);
                self.lossy(
                    slope,
                    "`ddx` and `ddy` are taken along the UVs, not the screen".into(),
                )
            }
            _ => return None,
        })
    }

    /// The change over a pixel of a screen that lies along the UVs. Only `heighttonormal` takes
    /// derivatives, so it is read back out of that node's normal.
    fn slope(&mut self, height: Term, is_down: bool) -> Term {
        let encoded = self.node("heighttonormal", VECTOR3, [("in", height)]);
        let normal = self.binary("subtract", encoded, 0.5);
        let (run, rise) = (
            self.lane(&normal, 2),
            self.lane(&normal, usize::from(is_down)),
        );
        let slope = self.binary("divide", rise, run);
        self.binary(
            "multiply",
            slope,
            if is_down { PIXEL } else { -PIXEL } / SOBEL_GAIN,
        )
    }

    fn attribute(&mut self, category: &'static str, space: &str) -> Term {
        self.node(category, VECTOR3, [("space", Term::string(space))])
    }

    fn transform(&mut self, category: &'static str, x: Term, to_world: bool) -> Term {
        let [from, to] = if to_world {
            ["object", "world"]
        } else {
            ["world", "object"]
        }
        .map(Term::string);
        self.node(
            category,
            VECTOR3,
            [("in", x), ("fromspace", from), ("tospace", to)],
        )
    }

    fn dot(&mut self, a: &Term, b: &Term) -> Term {
        self.node(
            "dotproduct",
            FLOAT,
            [("in1", a.clone()), ("in2", b.clone())],
        )
    }

    fn weighted(&mut self, [a, b, c]: [Term; 3], weights: &Term) -> Term {
        let [x, y, z] = [0, 1, 2].map(|lane| self.lane(weights, lane));
        let sum = self.binary("multiply", a, x);
        let sum = self.affine(&b, y, sum);
        self.affine(&c, z, sum)
    }
}
