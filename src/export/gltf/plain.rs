//! Recognising a slot that only reads images in one place, and one that only scales one image.
//!
//! What an expression depends on is read from the graph. Whether it is the function that glTF
//! computes is tried at many values, so it does not matter how a shading model has spelled it.

use serde_json::{Value as Json, json};

use super::file::{media_type, number, numbers};
use super::slot::{Factors, Rule, Slot, angle, bounds, decoded};
use crate::backend::cpu::{Evaluator, Point};
use crate::dag::{Dag, Node, NodeKind};
use crate::export::ExportOptions;
use crate::images::{Image, Texels};
use crate::ir;
use crate::material::{ParameterKind, Sampler, Scope, Texture, TextureEncoding};
use crate::mesh::shapes::on_sphere;
use crate::op::Op;
use crate::value::Lanes;

const PROBES: u16 = 256;
const TOLERANCE: f32 = 1e-3;

/// Where a texture lies on a mesh.
#[derive(Default)]
pub(super) struct Placement {
    pub sampler: Sampler,
    pub is_second_set: bool,
    /// The members of `KHR_texture_transform`.
    pub transform: Option<Json>,
}

/// An image of the source that fills a slot as it is.
pub(super) struct Plain {
    pub file: Vec<u8>,
    pub factors: Factors,
}

pub(super) fn values(lambda: &Dag, points: &[Point]) -> Vec<Lanes> {
    let values = Evaluator::new(&ir::linearize(lambda)).evaluate(points);
    Vec::from_iter((0..points.len()).map(|at| values.get(at, 0).lanes()))
}

/// Numbers from 0 to 1 that leave no large gap and keep no step with each other.
pub(super) fn scattered(index: u16) -> Lanes {
    [0.618_034, 0.414_213_57, 0.732_050_8, 0.236_067_98]
        .map(|step| (f32::from(index + 1) * step).fract())
}

/// Whether nothing varies in `dag` but through calls that are `allowed`.
pub(super) fn reads_only(dag: &Dag, allowed: &[Op]) -> bool {
    dag.nodes().all(|node| match node.kind() {
        NodeKind::Call(op) => {
            let varies = op.is_input() || op.is_transform() || op.access().is_some();
            allowed.contains(&op) || !(varies || matches!(op, Op::Ddx | Op::Ddy))
        }
        NodeKind::Parameter(index) => dag.parameters()[index.index()].scope != Scope::Vertex,
        _ => true,
    })
}

fn samples(lambda: &Dag) -> Vec<Node<'_>> {
    let is_sample = |node: &Node<'_>| node.op() == Some(Op::SampleTexture2D);
    lambda.nodes().filter(is_sample).collect()
}

fn parameter<'d>(dag: &'d Dag, sample: Node<'_>, operand: usize) -> Option<&'d ParameterKind> {
    match dag.node(sample.operands()[operand]).kind() {
        NodeKind::Parameter(index) => Some(&dag.parameters()[index.index()].kind),
        _ => None,
    }
}

/// If the lambda is a function of texels that all lie in one place that glTF can name: that place,
/// and the lambda over the images' own square.
pub(super) fn placement(lambda: &Dag) -> Option<(Placement, Dag)> {
    let samples = samples(lambda);
    let place = |sample: &Node<'_>| {
        let &ParameterKind::Sampler(sampler) = parameter(lambda, *sample, 1)? else {
            return None;
        };
        Some((
            sampler,
            mapping(&lambda.lambda(sample.operands()[2]).ok()?)?,
        ))
    };
    let first = place(samples.first()?)?;
    if !samples[1..]
        .iter()
        .all(|own| place(own).as_ref() == Some(&first))
    {
        return None;
    }
    let rest = lambda.rebuild_with(lambda.options(), |b, node, _| match node.op()? {
        Op::SampleTexture2D => {
            let own = samples.iter().position(|own| own.id() == node.id())?;
            Some(b.parameter(format!("\0texel{own}"), [0.0; 4]))
        }
        _ => None,
    });
    if !reads_only(&rest.ok()?, &[]) {
        return None;
    }
    let local = lambda.rebuild_with(lambda.options(), |b, node, operands| {
        let is_sample = node.op() == Some(Op::SampleTexture2D);
        is_sample.then(|| operands[0].sample(operands[1], b.input(Op::TexCoord0)))
    });
    let (sampler, (is_second_set, transform)) = first;
    Some((
        Placement {
            sampler,
            is_second_set,
            transform,
        },
        local.ok()?,
    ))
}

/// Whether `uv` comes from the second set, and the scale, rotation and offset that make it.
fn mapping(uv: &Dag) -> Option<(bool, Option<Json>)> {
    let is_second_set = !reads_only(uv, &[Op::TexCoord0]);
    if is_second_set && !reads_only(uv, &[Op::TexCoord1]) {
        return None;
    }
    let far = (0..PROBES)
        .map(scattered)
        .map(|[u, v, ..]| [8.0 * u - 4.0, 8.0 * v - 4.0]);
    let places = Vec::from_iter([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].into_iter().chain(far));
    let point = |&uv: &[f32; 2]| Point {
        uv1: uv,
        ..Point::at_uv(uv)
    };
    let mapped = values(uv, &Vec::from_iter(places.iter().map(point)));
    let offset = [mapped[0][0], mapped[0][1]];
    let [along, down] = [1, 2].map(|at| [0, 1].map(|lane| mapped[at][lane] - offset[lane]));
    let rotation = (0.0 - along[1]).atan2(along[0]);
    let (sin, cos) = rotation.sin_cos();
    let scale = [along[0].hypot(along[1]), down[0] * sin + down[1] * cos];
    let slack = 1e-4 * scale[0].max(scale[1].abs());
    let fits = |(&[u, v], got): (&[f32; 2], &Lanes)| {
        let (u, v) = (u * scale[0], v * scale[1]);
        let want = [u * cos + v * sin + offset[0], v * cos - u * sin + offset[1]];
        (want[0] - got[0]).abs() <= slack && (want[1] - got[1]).abs() <= slack
    };
    let is_identity = (offset, rotation, scale) == ([0.0; 2], 0.0, [1.0; 2]);
    let transform = json!({ "offset": numbers(&offset), "rotation": number(rotation), "scale": numbers(&scale) });
    (places.iter().zip(&mapped).all(fits))
        .then_some((is_second_set, (!is_identity).then_some(transform)))
}

/// The image and factors, if glTF makes the values of `local` out of the one image that it reads.
pub(super) fn plain(slot: &Slot, local: &Dag, options: &ExportOptions) -> Option<Plain> {
    let textures = samples(local)
        .into_iter()
        .map(|own| match parameter(local, own, 0)? {
            ParameterKind::Texture(texture) => Some(texture),
            _ => None,
        });
    let textures: Vec<&Texture> = textures.collect::<Option<_>>()?;
    let first = *textures.first()?;
    if textures
        .iter()
        .any(|own| (&own.file, &own.embedded) != (&first.file, &first.embedded))
    {
        return None;
    }
    let file = match &first.embedded {
        Some(bytes) => bytes.to_vec(),
        None => options
            .resolver
            .read(first.paths(&options.image_folder).first()?)
            .ok()?
            .to_vec(),
    };
    media_type(&file)?;
    let (is_grey, is_opaque) = match Image::decode("", &file).ok()?.texels() {
        Texels::U8(texels) => survey(texels, u8::MAX),
        Texels::U16(texels) => survey(texels, u16::MAX),
        Texels::F32(_) => return None,
    };
    let possible = |[r, g, b, a]: Lanes| {
        let a = if is_opaque { 1.0 } else { a };
        if is_grey { [r, r, r, a] } else { [r, g, b, a] }
    };
    let ends = [[0.0; 4], [1.0; 4]].into_iter();
    let texels = Vec::from_iter(ends.chain((0..PROBES).map(scattered)).map(possible));

    // The second vertex colour carries the stored texel.
    let function = local.rebuild_with(local.options(), |b, node, _| {
        node.op().filter(|&op| op == Op::SampleTexture2D)?;
        let stored = b.input(Op::VertexColor1);
        Some(match parameter(local, node, 0)? {
            ParameterKind::Texture(own) if own.encoding == TextureEncoding::Srgb => b
                .apply(Op::SrgbToLinear, &[stored.swizzle("rgb")])
                .extend(stored.lane(3)),
            _ => stored,
        })
    });
    let point = |&color1: &Lanes| Point {
        color1,
        ..on_sphere(color1[0], color1[1])
    };
    let got = values(&function.ok()?, &Vec::from_iter(texels.iter().map(point)));
    let mut factors = slot.factors(got[0], got[1]);
    if slot.rule == Rule::Normal {
        factors.high[0] = got[1][0] / got[1][2];
    } else if slot.rule == Rule::Direction {
        // Rounded, so that the source's own number comes back.
        factors.turn = ((angle(got[1]) - angle(texels[1])) * 1e5).round() / 1e5;
    }
    let is_allowed = |(at, output): (usize, _)| {
        let ends = [factors.low[at], factors.high[at]];
        let [least, most] = bounds(output, &ends);
        slot.rule == Rule::Normal || ends.iter().all(|x| (least..=most).contains(x))
    };
    let agrees = |(&texel, got): (&Lanes, &Lanes)| {
        let want = slot.values(decoded(texel, slot.is_srgb), factors);
        (slot.channels())
            .all(|(at, _)| (want[at] - got[at]).abs() <= TOLERANCE * want[at].abs().max(1.0))
    };
    let is_plain = slot.channels().all(is_allowed) && texels.iter().zip(&got).all(agrees);
    is_plain.then_some(Plain { file, factors })
}

/// Whether the image is grey, and whether it is opaque.
fn survey<T: PartialEq>(texels: &[[T; 4]], full: T) -> (bool, bool) {
    let is_grey = texels.iter().all(|[r, g, b, _]| r == g && g == b);
    (is_grey, texels.iter().all(|[.., alpha]| *alpha == full))
}
