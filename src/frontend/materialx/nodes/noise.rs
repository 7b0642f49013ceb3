//! Noises and random numbers. The hashing is done by ops; here they are scaled and combined.

use std::f32::consts::TAU;

use super::adjustment::Interval;
use super::compose::{Compose, branch, join, polynomial, switch};
use super::normal::Frame;

use super::transform::{rotate2d, rotate3d};
use crate::dag::Expr;
use crate::frontend::materialx::{Data, Input, Kind, Node, definitions};
use crate::op::Op;
use crate::value::Type::{Float, Float2, Float3};
use crate::value::Value;

definitions! {
    "noise2d" | "noise3d" (
        node, amplitude: optional_wide(), pivot: optional(Float), at "texcoord" | "position",
    ) {
        let p = point(at);
        let channels = || call(p, [Op::Perlin2dVector, Op::Perlin3dVector], &[]);
        let noise = match node.kind().width() {
            4 => channels().extend(perlin(shifted(p, [19.0, 73.0, 29.0]))),
            width @ (2 | 3) => channels().truncate(width),
            _ => perlin(p),
        };
        noise.then(Op::Multiply, amplitude).then(Op::Add, pivot)
    }
    "fractal2d" | "fractal3d" (
        node, amplitude: optional_wide(), octaves: float(3.0), lacunarity: float(2.0),
        diminish: float(0.5), at "texcoord" | "position",
    ) {
        let (p, octaves) = (point(at), [octaves, lacunarity, diminish]);
        let channels = || call(p, [Op::Fractal2dVector, Op::Fractal3dVector], &octaves);
        let one_more = || fractal(shifted(p, [19.0, 193.0, 17.0]), octaves);
        let noise = match node.kind().width() {
            4 => channels().extend(one_more()),
            3 => channels(),
            2 => fractal(p, octaves).extend(one_more()),
            _ => fractal(p, octaves),
        };
        noise.then(Op::Multiply, amplitude)
    }
    "cellnoise2d" | "cellnoise3d" (node, at "texcoord" | "position") { cell(point(at), 1) }
    "worleynoise2d" | "worleynoise3d" (
        node, at "texcoord" | "position", jitter: float(1.0), style: float(0.0),
    ) {
        worley(point(at), jitter, style, node.kind().width().max(1))
    }
    "unifiednoise2d" | "unifiednoise3d" (
        node, at "texcoord" | "position", freq, offset, jitter, outmin: optional(Float),
        outmax: optional(Float), clampoutput: boolean(true), octaves: float(3.0),
        lacunarity: float(2.0), diminish: float(0.5), kind "type": float(0.0), style: float(0.0),
    ) {
        let p = point(at);
        let p = p.then(Op::Multiply, freq.optional(p.ty())).then(Op::Add, offset.optional(p.ty()));
        // For all but Worley noise, jitter turns the pattern.
        let degrees = jitter.optional(Float).map(|jitter| (jitter - 1.0) * 90000.0);
        let turned = || match p.ty() {
            Float2 => rotate2d(p, degrees),
            _ => rotate3d(p, degrees, Some(node.expr([0.1, 1.0, 0.0]))),
        };
        let in_space = || match p.ty() {
            Float2 => p.extend(degrees.unwrap_or_else(|| node.expr(0.0))),
            _ => turned(),
        };
        let noise = switch(kind, 4, |kind| match kind {
            0 => perlin(turned()) * 0.5 + 0.5,
            1 => cell(turned(), 1),
            2 => worley(p, jitter.float(1.0), style, 1),
            _ => fractal(in_space(), [octaves, lacunarity, diminish]),
        });
        let range = Interval(outmin, outmax);
        range.clamp_if(clampoutput, range.at(noise))
    }
    "flake2d" | "flake3d" (
        node, size: float(0.01), roughness: float(0.1), coverage: float(0.5),
        at "texcoord" | "position", normal, tangent, bitangent,
    ) {
        let p = point(at) / size;
        let p = if p.ty() == Float2 { p.extend(0.0) } else { p };
        flake(node, p, roughness, coverage, &Frame::read(normal, tangent, bitangent))
    }

    "randomfloat" (node, x "in", min: optional(Float), max: optional(Float), seed: float(0.0)) {
        let key = x.float(0.0);
        let key = if x.kind() == Some(Kind::Integer) { key } else { key * KEYS_PER_UNIT };
        Interval(min, max).at(cell(key.extend(seed), 1))
    }
    "randomcolor" (
        node, x "in": float(0.0), huelow: float(0.0), huehigh: float(1.0),
        saturationlow: float(0.825), saturationhigh: float(1.0), brightnesslow: float(1.0),
        brightnesshigh: float(1.0), seed: float(0.0),
    ) {
        let key = x * KEYS_PER_UNIT;
        let draws = [414.0, 1523.0, 1814.0].map(|stream| cell(key.extend(seed + stream), 1));
        let low = join(&[huelow, saturationlow, brightnesslow]);
        let high = join(&[huehigh, saturationhigh, brightnesshigh]);
        low.lerp(high, join(&draws)).through(Op::HsvToRgb)
    }
}

/// How finely a float is told apart as the key of a random number.
const KEYS_PER_UNIT: f32 = 4096.0;

/// Where a node reads its noise: in the plane or in space, as its name ends.
fn point<'b>(input: Input<'_, 'b>) -> Expr<'b> {
    if input.node.category().ends_with("2d") {
        input.uv()
    } else {
        input.position()
    }
}

/// Far enough from `p` to give a further channel.
fn shifted(p: Expr<'_>, [x, y, z]: [f32; 3]) -> Expr<'_> {
    p + Value::from_lanes(p.ty(), [x, y, z, 0.0])
}

/// Calls the op for the plane or the one for space, as `p` needs.
fn call<'b>(p: Expr<'b>, [plane, space]: [Op; 2], settings: &[Expr<'b>]) -> Expr<'b> {
    let mut arguments = [p; 4];
    arguments[1..=settings.len()].copy_from_slice(settings);
    let op = if p.ty() == Float3 { space } else { plane };
    p.builder().apply(op, &arguments[..=settings.len()])
}

fn perlin(p: Expr<'_>) -> Expr<'_> {
    call(p, [Op::Perlin2d, Op::Perlin3d], &[])
}

fn fractal<'b>(p: Expr<'b>, octaves: [Expr<'b>; 3]) -> Expr<'b> {
    call(p, [Op::Fractal2d, Op::Fractal3d], &octaves)
}

fn cell(p: Expr<'_>, width: usize) -> Expr<'_> {
    match width {
        1 => call(p, [Op::Cell2d, Op::Cell3d], &[]),
        _ => call(p, [Op::Cell2dVector, Op::Cell3dVector], &[]).truncate(width),
    }
}

/// Style 1 gives each site a random value. Any other gives the distances to the nearest sites.
fn worley<'b>(p: Expr<'b>, jitter: Expr<'b>, style: Expr<'b>, width: usize) -> Expr<'b> {
    let solid = || {
        cell(
            call(p, [Op::Worley2dSite, Op::Worley3dSite], &[jitter]),
            width,
        )
    };
    let distances = || call(p, [Op::Worley2d, Op::Worley3d], &[jitter]).truncate(width);
    branch(style.equal(1.0), solid, distances)
}

fn flake<'b>(
    node: &Node<'b>,
    p: Expr<'b>,
    roughness: Expr<'b>,
    coverage: Expr<'b>,
    frame: &Frame<'b>,
) -> Data<'b> {
    // A fit of the share of cells that need a flake for this share of the surface to be covered.
    let coverage = coverage.saturate();
    let probability = polynomial(coverage, [-26.197_718, 26.396_639]) * coverage
        / polynomial(coverage, [85.538_57, -102.350_69, -101.426_346, 118.450_82]);
    let flake = node.builder().apply(Op::Flake, &[p, probability]);
    let [turn, tilt, random, presence] = [0, 1, 2, 3].map(|lane| flake.lane(lane));
    let (azimuth, slope) = (
        turn * TAU,
        roughness.squared() * (tilt / (1.0 - tilt)).sqrt(),
    );
    let direction = (azimuth.cos().extend(azimuth.sin()) * slope).extend(1.0);
    let normal = presence
        .less_equal(0.0)
        .select(frame.normal(), frame.to_world_normal(direction));
    Data::from([
        ("id", (random * 16_777_215.0).trunc()),
        ("rand", random),
        ("presence", presence),
        ("flakenormal", normal),
    ])
}
