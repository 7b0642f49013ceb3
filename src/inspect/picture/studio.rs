//! The light around the ball, as builder calls.
//!
//! It is the studio of `runtime/preview`. Where that reads a prefiltered cube map, this blurs each
//! soft box by a formula.

use std::f32::consts::PI;

use crate::closure::Algebra;
use crate::dag::{Builder, Expr};
use crate::material::Extern;
use crate::op::Op;
use crate::value::Type;

/// Only a lamp shows the shape of a lobe, such as the streak of brushed metal.
pub(super) struct Lamp {
    toward: [f32; 3],
    pub irradiance: [f32; 3],
}

pub(super) const LAMPS: [Lamp; 3] = [
    Lamp {
        toward: [-0.55, 0.66, 0.58],
        irradiance: [1.0, 0.96, 0.9],
    },
    Lamp {
        toward: [0.9, 0.36, -0.25],
        irradiance: [0.6, 0.66, 0.78],
    },
    Lamp {
        toward: [-0.85, 0.25, -0.45],
        irradiance: [0.4, 0.38, 0.35],
    },
];

impl Lamp {
    pub fn direction<'b>(&self, builder: &'b Builder) -> Expr<'b> {
        builder.constant(self.toward).normalize()
    }
}

/// A bright rectangle that faces the ball.
struct SoftBox {
    toward: [f32; 3],
    /// Half its sides, at a distance of 1.
    half: [f32; 2],
    radiance: [f32; 3],
}

const SOFT_BOXES: [SoftBox; 5] = [
    SoftBox {
        toward: [-0.62, 0.58, 0.53],
        half: [0.4, 0.34],
        radiance: [6.4, 6.1, 5.7],
    },
    SoftBox {
        toward: [0.9, 0.36, -0.25],
        half: [0.17, 0.5],
        radiance: [3.8, 4.2, 4.9],
    },
    SoftBox {
        toward: [-0.1, 0.85, -0.5],
        half: [0.75, 0.25],
        radiance: [2.0; 3],
    },
    SoftBox {
        toward: [0.5, 0.36, 0.8],
        half: [0.6, 0.33],
        radiance: [0.96, 0.94, 0.92],
    },
    SoftBox {
        toward: [-0.85, 0.25, -0.45],
        half: [0.22, 0.26],
        radiance: [1.23, 1.15, 1.08],
    },
];

/// The colour of the walls and the floor, whose brightness changes with height.
const WALL_TINT: [f32; 3] = [0.96, 1.0, 1.08];

/// How dark the ball's shadow is, from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Shadow(f32);

impl Shadow {
    pub const DEEP: Shadow = Shadow(1.0);
    pub const FAINT: Shadow = Shadow(0.3);
}

impl SoftBox {
    /// What is seen of it in `direction`, through a blur of this width.
    fn seen<'b>(&self, direction: Expr<'b>, blur: Expr<'b>) -> Expr<'b> {
        let ahead = direction.literal(self.toward).normalize();
        let right = ahead.cross([0.0, 1.0, 0.0]).normalize();
        let depth = direction.dot(ahead);
        let at = direction
            .dot(right)
            .extend(direction.dot(right.cross(ahead)))
            / depth.max(1e-3);
        // Along one axis, this is the integral of GGX's distribution of slopes.
        let edge = |x: Expr<'b>| x / (x.square() + blur.square()).sqrt();
        let inside = edge(at + self.half) - edge(at - self.half);
        inside.lane(0) * inside.lane(1) * (0.25 * depth.step(0.0)) * self.radiance
    }

    /// What a white diffuse surface shows of it.
    fn diffused<'b>(&self, normal: Expr<'b>) -> Expr<'b> {
        let [x, y] = self.half;
        let solid_angle = 4.0 * x * y / ((1.0 + x * x) * (1.0 + y * y)).sqrt();
        let cosine = normal.dot(normal.literal(self.toward).normalize());
        // It does not set at once, as a lamp would.
        let risen = 0.5 * (cosine + (cosine.square() + 0.02).sqrt());
        risen * self.radiance.map(|x| x * solid_angle / PI)
    }
}

/// The studio's answer to a call of one of the externs through which closures see the environment.
pub(super) fn answer<'b>(callee: &Extern, pack: Expr<'b>, shadow: Shadow) -> Option<Expr<'b>> {
    let place = || pack.builder().input(Op::Position);
    let arguments = Vec::from_iter(pack.arguments());
    let types = Vec::from_iter(callee.inputs.iter().map(|&(_, ty)| ty));
    match (callee.name.as_str(), &types[..], callee.ty) {
        ("environment_radiance", [Type::Float3, Type::Float], Type::Float3) => Some(seen(
            place(),
            arguments[0].normalize(),
            arguments[1],
            shadow,
        )),
        ("environment_transmission", [Type::Float3, Type::Float], Type::Float3) => {
            // The direction is that after the ball. Inside, the ray runs halfway to it.
            let direction = arguments[0].normalize();
            let inside = (pack.builder().input(Op::ViewDirection) + direction).unit();
            let exit = place() - inside * (2.0 * place().dot(inside));
            Some(seen(exit, direction, arguments[1], shadow))
        }
        ("environment_irradiance", [Type::Float3], Type::Float3) => {
            let downward = (0.3 - 0.7 * arguments[0].lane(1)).saturate();
            Some(diffused(arguments[0]) * (1.0 - 0.85 * (shadow.0 * downward).square()))
        }
        _ => None,
    }
}

/// The colour behind the ball, after the tone curve.
pub(super) fn backdrop(builder: &Builder, shadow: Shadow) -> Expr<'_> {
    let [eye, ray] = [Op::CameraPosition, Op::ViewDirection].map(|op| builder.input(op));
    tone(walls(ray) * floor(eye, ray, builder.constant(0.002), shadow))
}

/// Khronos's PBR Neutral curve, which leaves colours as they were authored up to the highlights.
pub(super) fn tone(radiance: Expr<'_>) -> Expr<'_> {
    let exposed = radiance.clamp(0.0, 1e6);
    let least = (0..3).fold(exposed.literal(0.08), |x, lane| x.min(exposed.lane(lane)));
    let color = exposed - (least - 6.25 * least.square());
    let peak = (0..3).fold(color.literal(0.76), |x, lane| x.max(color.lane(lane)));
    let top = 1.0 - 0.24 * 0.24 / (peak - 0.52);
    let kept = 1.0 / (0.15 * (peak - top) + 1.0);
    color * (top / peak * kept) + top * (1.0 - kept)
}

fn seen<'b>(
    origin: Expr<'b>,
    direction: Expr<'b>,
    roughness: Expr<'b>,
    shadow: Shadow,
) -> Expr<'b> {
    let alpha = roughness.saturate().square();
    let add = |sum, soft_box: &SoftBox| sum + soft_box.seen(direction, 0.008 + 1.4 * alpha);
    let sharp = SOFT_BOXES.iter().fold(walls(direction), add);
    // At a roughness of 1 the filter is the cosine.
    let blurred = sharp * (1.0 - alpha) + diffused(direction) * alpha;
    blurred * floor(origin, direction, 0.012 + 1.5 * alpha, shadow)
}

fn walls(direction: Expr<'_>) -> Expr<'_> {
    let up = direction.lane(1);
    (0.104 + 0.336 * up.smoothstep(0.0, 0.9) + 0.15 * (-up).smoothstep(0.0, 0.7)) * WALL_TINT
}

/// The radiance of a white diffuse surface with this normal.
fn diffused(normal: Expr<'_>) -> Expr<'_> {
    let walls = normal.lane(1).series([0.23, 0.06, 0.07]) * WALL_TINT;
    (SOFT_BOXES.iter()).fold(walls, |sum, soft_box| sum + soft_box.diffused(normal))
}

/// What the floor's squares and the ball's shadow multiply the light by, along a ray that widens by
/// `blur` for each unit of its length.
fn floor<'b>(origin: Expr<'b>, direction: Expr<'b>, blur: Expr<'b>, shadow: Shadow) -> Expr<'b> {
    let down = -direction.lane(1);
    let slope = down.max(0.01);
    let reach = (origin.lane(1) + 1.0).max(0.0) / slope;
    let at = origin.swizzle("xz") + direction.swizzle("xz") * reach;
    let width = blur * reach / slope.sqrt() + 1e-4;

    let waves = (at.dot([3.6, 3.6]).extend(at.dot([3.6, -3.6]))).sin();
    let edges = (waves / (3.6 * width)).clamp(-1.0, 1.0);
    let fade = (-6.0 * width.square() - 0.008 * at.dot(at)).exp();
    let squares = 0.3 * edges.lane(0) * edges.lane(1) * fade;

    let footprint = 1.1 + 0.5 * width;
    let apart = 1.0 + 1.3 * at.dot(at) / footprint.square();
    let contact = 0.9 / (apart * apart.sqrt());
    let thrown = 0.55 * (1.0 - ((at - [0.55, -0.45]).length() / footprint).smoothstep(0.4, 1.6));
    let lit = (1.0 - shadow.0 * contact) * (1.0 - shadow.0 * thrown);
    1.0 + ((1.0 + squares) * lit - 1.0) * down.smoothstep(0.0, 0.05 + blur)
}
