//! glTF: the fixed surface as factors and textures, on geometry.
//!
//! `slot` says what each of glTF's textures holds. `plain` finds those that an image of the source
//! can fill as it is, and `baked` makes the others.

mod baked;
mod file;
mod geometry;
mod material;
mod plain;
mod slot;

use serde_json::json;

use super::Job;
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::mesh::Mesh;
use file::Document;

/// A bake holds sixteen bytes a texel, twice.
const LARGEST_SIZE: u32 = 8192;

pub(super) fn document(materials: &[Dag], job: &mut Job<'_>) -> Result<Document, Error> {
    let (options, size) = (job.options, job.options.size);
    if !(1..=LARGEST_SIZE).contains(&size) {
        let message = format!("the size must be from 1 to {LARGEST_SIZE}, not {size}");
        return Err(Diagnostic::error(Code::Limit, message).into());
    }
    let mut meshes = match &options.scene {
        Some(scene) => scene.meshes.clone(),
        None => materials.iter().zip(0_u16..).map(sphere).collect(),
    };
    meshes.retain(|mesh| !mesh.triangles.is_empty());
    meshes.iter().try_for_each(Mesh::check)?;
    // Meshes that share a material must all have the set that it reads.
    if meshes.iter().any(|mesh| !mesh.uvs[1].is_empty()) {
        for mesh in meshes.iter_mut().filter(|mesh| mesh.uvs[1].is_empty()) {
            mesh.uvs[1] = (0..mesh.positions.len())
                .map(|at| mesh.vertex(at).uv)
                .collect();
        }
    }
    let named = |mesh: &Mesh| {
        let is_own = |dag: &Dag| mesh.material.as_ref() == Some(&dag.properties().name);
        materials.iter().position(is_own)
    };
    let mut worn = Vec::from_iter(meshes.iter().map(named));
    if worn.iter().all(Option::is_none) {
        worn.fill(Some(0));
    }

    let (mut document, mut is_tinted) = (Document::default(), Vec::new());
    for (index, dag) in materials.iter().enumerate() {
        let wearers = (meshes.iter().zip(&worn)).filter(|(_, own)| **own == Some(index));
        let wearers = wearers.map(|(mesh, _)| mesh.clone()).collect();
        is_tinted.push(material::write(dag, wearers, &mut document, job)?);
    }
    // glTF's own default is a metal.
    let grey = json!({ "name": "unbound", "pbrMetallicRoughness": {
        "baseColorFactor": [0.18, 0.18, 0.18, 1], "metallicFactor": 0, "roughnessFactor": 0.5,
    } });
    if worn.contains(&None) {
        document.push("materials", grey);
    }
    let nodes = meshes.iter().zip(worn).map(|(mesh, worn)| {
        let has_colors = worn.is_some_and(|index| is_tinted[index]);
        let material = worn.unwrap_or(materials.len());
        geometry::node(mesh, material, has_colors, &mut document)
    });
    let nodes = Vec::from_iter(nodes);
    geometry::scene(nodes, options.scene.as_deref(), &mut document);
    Ok(document)
}

/// The spheres of several materials stand in a row.
fn sphere((dag, place): (&Dag, u16)) -> Mesh {
    let mut mesh = Mesh::sphere(32);
    mesh.name = "sphere".into();
    mesh.material = Some(dag.properties().name.clone());
    mesh.transform[3][0] = 2.5 * f32::from(place);
    mesh
}
