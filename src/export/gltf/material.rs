//! One material of a glTF document.

use std::sync::Arc;

use serde_json::json;

use super::file::{Document, number};
use super::plain::{self, Placement, reads_only, scattered};
use super::{baked, slot};
use crate::backend::cpu::Point;
use crate::dag::{Dag, NodeKind, Parts};
use crate::diagnostic::{Code, Error, Severity};
use crate::export::Job;
use crate::inspect::SurfaceError;
use crate::material::{AddressMode, BlendMode, Cull, Port, Scope};
use crate::mesh::Mesh;
use crate::mesh::shapes::on_sphere;
use crate::op::Op;

const UNLIT: &str = "KHR_materials_unlit";
const TRANSFORM: &str = "KHR_texture_transform";
/// What is the same on every mesh at the same UV.
const OF_UV: &[Op] = &[
    Op::TexCoord0,
    Op::SampleTexture2D,
    Op::SampleTexture2DGrad,
    Op::Ddx,
    Op::Ddy,
];

/// Adds the material that `meshes` wear, and tells whether it counts on their vertex colours.
pub(super) fn write(
    dag: &Dag,
    meshes: Arc<[Mesh]>,
    document: &mut Document,
    job: &mut Job<'_>,
) -> Result<bool, Error> {
    job.begin(dag);
    if let Some(error) = job.surface_error(dag)? {
        let is_large = error.relative() > SurfaceError::LARGE;
        let severity = if is_large {
            Severity::Warning
        } else {
            Severity::Note
        };
        job.tell(
            severity,
            Code::Dropped,
            format!("glTF's surface is {error} off its closures"),
        );
    }
    let properties = dag.properties();
    let is_double_sided =
        properties.cull() == Cull::None || meshes.iter().any(|own| own.double_sided);
    let mut material = json!({ "name": properties.name, "doubleSided": is_double_sided });
    match properties.blend_mode {
        BlendMode::Opaque => {}
        BlendMode::Masked => {
            material["alphaMode"] = "MASK".into();
            let cutoff = match dag.port(Port::AlphaCutoff) {
                Some(id) => job.sampled(dag, id)?[0],
                None => properties.alpha_cutoff,
            };
            material["alphaCutoff"] = number(cutoff.max(0.0));
        }
        other => {
            material["alphaMode"] = "BLEND".into();
            if other != BlendMode::Blend {
                job.lose(format!("the blend mode `{other}` becomes `blend`"));
            }
        }
    }
    let mut surface = surface(dag)?;
    let is_tinted = is_tinted(&surface, job);
    if is_tinted {
        surface = surface.rebuild_with(surface.options(), |b, node, _| {
            (node.op() == Some(Op::VertexColor)).then(|| b.constant([1.0; 4]))
        })?;
    }
    if surface.root().op() == Some(Op::UnlitSurface) {
        material["extensions"][UNLIT] = json!({});
        material["pbrMetallicRoughness"]["metallicFactor"] = 0.into();
        document.extensions.insert(UNLIT);
    }

    let mut uvs = meshes.iter().flat_map(|mesh| mesh.uvs[0].as_flattened());
    let is_within_square = uvs.all(|x| (-1e-3..=1.001).contains(x));
    let has_second_set = meshes.iter().all(|mesh| !mesh.uvs[1].is_empty());
    for slot in slot::slots(&surface) {
        let lambda = slot.lambda(&surface, properties.blend_mode == BlendMode::Opaque)?;
        let placed = slot.texture.and_then(|_| plain::placement(&lambda));
        let (placement, (factors, file)) = match placed {
            Some((placement, local)) => match plain::plain(&slot, &local, job.options) {
                Some(plain) => (placement, (plain.factors, Some(plain.file))),
                None => (placement, baked::bake(&slot, &local, None, job)?),
            },
            None => {
                let is_flat = meshes.is_empty() || (is_within_square && reads_only(&lambda, OF_UV));
                let mut placement = Placement::default();
                // A pattern need not tile, so the far edge must not bleed in.
                if is_within_square {
                    placement.sampler.address_u = AddressMode::Clamp;
                    placement.sampler.address_v = AddressMode::Clamp;
                }
                let meshes = (!is_flat).then(|| meshes.clone());
                (placement, baked::bake(&slot, &lambda, meshes, job)?)
            }
        };
        let info = file.map(|file| {
            let mut info = json!({ "index": document.texture(&file, placement.sampler) });
            if placement.is_second_set && has_second_set {
                info["texCoord"] = 1.into();
            }
            if let Some(transform) = placement.transform {
                info["extensions"][TRANSFORM] = transform;
                document.extensions.insert(TRANSFORM);
            }
            info
        });
        let further = slot.write(factors, info, &mut material);
        document
            .extensions
            .extend(slot.extension().into_iter().chain(further));
    }
    document.push("materials", material);
    Ok(is_tinted)
}

/// The fixed surface alone, with the parameters' values folded in.
fn surface(dag: &Dag) -> Result<Dag, Error> {
    let dag = dag.instantiate()?;
    let builder = crate::Builder::default();
    let root = builder.copy(&dag, dag.root().id(), |node, operands| match node.kind() {
        NodeKind::Call(Op::Extern(_) | Op::PerVertex) => Some(operands[0]),
        NodeKind::Parameter(index) => {
            let own = &dag.parameters()[index.index()];
            let value = own.default_value().filter(|_| own.scope != Scope::Vertex)?;
            Some(builder.constant(value))
        }
        _ => None,
    });
    let surface = Parts::of(root).surface.id();
    builder.finish(surface, dag.properties().clone())
}

/// Whether the vertex colour does just what it does in glTF: it scales the base colour.
fn is_tinted(surface: &Dag, job: &mut Job<'_>) -> bool {
    if surface
        .nodes()
        .all(|node| node.op() != Some(Op::VertexColor))
    {
        return false;
    }
    let evaluator = job.evaluator(surface);
    let is_opaque = surface.properties().blend_mode == BlendMode::Opaque;
    (0..64).all(|index| {
        let (color, [u, v, ..]) = (scattered(index), scattered(3 * index + 100));
        let points = [color, [1.0; 4]].map(|color| Point {
            color,
            ..on_sphere(u, v)
        });
        let values = evaluator.evaluate(&points);
        let [own, white] = [0, 1].map(|point| values.get(point, 0).lanes());
        let mut lanes = 0..if is_opaque { 3 } else { 4 };
        lanes.all(|lane| (own[lane] - white[lane] * color[lane]).abs() < 1e-4)
            && values.at(0).skip(1).eq(values.at(1).skip(1))
    })
}
