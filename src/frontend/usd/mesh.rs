//! The visible meshes of a stage, in one piece for each material.

use hashbrown::{HashMap, HashSet};
use openusd::gf::Matrix4d;
use openusd::schemas::geom::{Imageable, Xformable};
use openusd::usd::{Prim, SchemaBase, SchemaKind, TimeCode};

use super::Result;
use super::guard::{damaged, guarded};
use super::primvar::{Corner, Primvar, integers, vectors};
use super::stage::Stage;
use super::uv_sets::{self, Readers};
use super::value::{metadata, text_of, value_of};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::materialx::network::uv_set;
use crate::limits;
use crate::mesh::polygon::{self, unit};
use crate::mesh::{Mesh, Scene};
use crate::value::Value;

/// Geometry that is no list of polygons.
const SHAPES: [&str; 8] = [
    "Cube",
    "Cylinder",
    "Cone",
    "Capsule",
    "Plane",
    "NurbsPatch",
    "BasisCurves",
    "PointInstancer",
];

/// What modelling tools call the vertex colour. A material that reads one of them means that
/// one, and `displayColor` is often only a stand-in for viewports, so it comes last.
const COLORS: [&str; 6] = ["Cd", "Col", "Color", "color", "colorSet1", "displayColor"];

/// The quads from pole to pole of a `Sphere`.
const SPHERE_SEGMENTS: u32 = 32;

/// `None` after an error has been reported.
pub(in crate::frontend) fn scene(import: &mut Import<'_>) -> Option<Scene> {
    let stage = Stage::open(import, true)?;
    let scene = guarded(|| read(&stage, import));
    scene.map_err(|error| import.report(error)).ok()
}

fn read(stage: &Stage, import: &mut Import<'_>) -> Result<Scene> {
    let mut warn = |prim: &Prim, what: &str| {
        let warning = Diagnostic::warning(Code::Dropped, format!("`{}` {what}", prim.path()));
        if import.diagnostics.len() < limits::PROBLEMS {
            import.report(warning.on_node(prim.path().as_str()));
        }
    };
    let (mut meshes, mut corners) = (Vec::new(), 0);
    let readers = Readers::of(stage);
    // What each visible prim hands down. A parent comes before its children.
    let mut handed = HashMap::new();
    handed.insert(openusd::sdf::Path::abs_root(), Inherited::ROOT);
    for (path, ty) in &stage.prims {
        let (prim, ty) = (
            stage.usd.prim(path),
            ty.as_ref().map_or("", |ty| ty.as_str()),
        );
        let outer = path.parent().and_then(|parent| handed.get(&parent));
        let Some(own) = outer.map(|x| x.under(&prim)).transpose()?.flatten() else {
            continue;
        };
        for name in prim.property_names().map_err(damaged)? {
            let name = name.as_str();
            if name.starts_with("material:binding:collection:") {
                warn(
                    &prim,
                    &format!("binds a collection in `{name}`, which is left out"),
                );
            } else if name.starts_with("primvars:") && matches!(ty, "" | "Xform" | "Scope") {
                warn(
                    &prim,
                    &format!("has `{name}`, which its meshes do not inherit here"),
                );
            }
        }
        if SHAPES.contains(&ty) {
            warn(&prim, &format!("is a `{ty}`, not a mesh, and is left out"));
            continue;
        } else if ty == "Mesh" {
            let surface = Surface::read(&prim, &mut |what| warn(&prim, what))?;
            corners += surface.corners.len() * (1 + surface.further.len() / 4);
            within_limit(corners)?;
            for (mesh, faces) in pieces(&prim, &own, &surface)? {
                let material = mesh.material.as_deref();
                let uvs = readers.sets(material, &surface.uvs, &mut |what| warn(&prim, what));
                let mesh = surface.piece(mesh, &faces, uvs);
                if !mesh.triangles.is_empty() {
                    meshes.push(mesh);
                }
            }
        } else if ty == "Sphere" {
            let sphere = sphere(&prim, &own)?;
            corners += 3 * sphere.triangles.len();
            within_limit(corners)?;
            meshes.push(sphere);
        }
        handed.insert(path.clone(), own);
    }
    let setting = |name| stage.usd.stage_metadata(name).map_err(damaged);
    let metres = setting("metersPerUnit")?.and_then(|x| x.cast::<f32>().ok());
    let up = setting("upAxis")?.and_then(|x| x.cast::<String>().ok());
    Ok(Scene {
        meshes,
        metres_per_unit: metres.unwrap_or(0.01),
        is_z_up: up.as_deref() == Some("Z"),
        warnings: Vec::new(),
    })
}

fn within_limit(corners: usize) -> Result<()> {
    if corners <= limits::USD_ARRAY {
        return Ok(());
    }
    let message = format!("the meshes pass the limit of {} corners", limits::USD_ARRAY);
    Err(Diagnostic::error(Code::Limit, message))
}

fn sphere(prim: &Prim, own: &Inherited) -> Result<Mesh> {
    let radius = value_of(&prim.attribute("radius"))?.and_then(|(x, _)| x.cast::<f32>().ok());
    let mut mesh = Mesh::sphere(SPHERE_SEGMENTS);
    for x in mesh.positions.as_flattened_mut() {
        *x *= radius.unwrap_or(1.0).abs();
    }
    Ok(Mesh {
        name: prim.path().to_string(),
        material: own.material.clone(),
        transform: own.columns(),
        ..mesh
    })
}

#[derive(Clone)]
struct Inherited {
    transform: Matrix4d,
    material: Option<String>,
    /// Whether the material also replaces those of descendants.
    is_binding_strong: bool,
}

impl Inherited {
    const ROOT: Inherited = Inherited {
        transform: Matrix4d::IDENTITY,
        material: None,
        is_binding_strong: false,
    };

    fn columns(&self) -> [[f32; 4]; 4] {
        std::array::from_fn(|x| [0, 1, 2, 3].map(|y| self.transform.0[4 * x + y] as f32))
    }

    /// What holds at a child; `None` if that is hidden, or only stands in for something.
    fn under(&self, prim: &Prim) -> Result<Option<Inherited>> {
        let setting = |name| text_of(&prim.attribute(name));
        if setting("visibility")?.as_deref() == Some("invisible")
            || matches!(setting("purpose")?.as_deref(), Some("guide" | "proxy"))
        {
            return Ok(None);
        }
        let (mut own, moved) = (self.clone(), Moved(prim));
        let start = TimeCode::new(prim.stage().start_time_code());
        own.transform = moved.local_to_parent_transform(start).map_err(damaged)?;
        if !moved.resets_xform_stack().map_err(damaged)? {
            own.transform = own.transform * self.transform;
        }
        for name in [
            "material:binding:full",
            "material:binding",
            "material:binding:preview",
        ] {
            let targets = prim.relationship(name).targets().map_err(damaged)?;
            if let Some(target) = targets.first().filter(|_| !self.is_binding_strong) {
                let strength = metadata(&prim.attribute(name), "bindMaterialAs")?;
                own.material = Some(target.to_string());
                own.is_binding_strong = strength.as_deref() == Some("strongerThanDescendants");
                break;
            }
        }
        Ok(Some(own))
    }
}

/// A prim of any type, for its transform.
struct Moved<'p>(&'p Prim);

impl SchemaBase for Moved<'_> {
    const KIND: SchemaKind = SchemaKind::AbstractTyped;

    fn prim(&self) -> &Prim {
        self.0
    }
}

impl Imageable for Moved<'_> {}

impl Xformable for Moved<'_> {}

/// The places of a face's corners in a [`Surface`].
type Face = std::ops::Range<usize>;

/// A mesh's polygons, all of whose indices are valid.
#[derive(Default)]
struct Surface {
    points: Vec<[f32; 3]>,
    /// Face after face, counter-clockwise.
    corners: Vec<Corner>,
    normals: Vec<[f32; 3]>,
    /// The primvars that could be UV sets, with their names.
    uvs: Vec<(String, Primvar)>,
    color: Option<Primvar>,
    opacity: Option<Primvar>,
    /// The other primvars, with their names and widths.
    further: Vec<(String, usize, Primvar)>,
}

impl Surface {
    fn read(prim: &Prim, warn: &mut dyn FnMut(&str)) -> Result<Surface> {
        let points = vectors(&prim.attribute("points"))?;
        let Some(corners) = corners(prim, points.len())? else {
            warn("has faces that do not fit its points, and is left out");
            return Ok(Surface::default());
        };
        let mut primvar = |name: &str| -> Result<_> {
            let primvar = Primvar::read(prim, name)?;
            let fits = |x: &Primvar| corners.iter().all(|&corner| x.at(corner).is_some());
            if primvar.as_ref().is_some_and(|x| !fits(x)) {
                warn(&format!(
                    "has too few values in `{name}`, which is left out"
                ));
                return Ok(None);
            }
            Ok(primvar)
        };
        let mut uvs = Vec::new();
        for name in uv_sets::candidates(prim)? {
            let values = primvar(&format!("primvars:{name}"))?;
            uvs.extend(values.map(|values| (name, values)));
        }
        let mut color = None;
        for name in COLORS {
            if color.is_none() {
                color = primvar(&format!("primvars:{name}"))?;
            }
        }
        let opacity = primvar("primvars:displayOpacity")?;
        let mut further = Vec::new();
        for (name, width) in further_names(prim)? {
            let values = primvar(&format!("primvars:{name}"))?;
            further.extend(values.map(|values| (name, width, values)));
        }
        let authored = primvar("primvars:normals")?.or(primvar("normals")?);
        let normals = match authored {
            Some(normals) => corners
                .iter()
                .filter_map(|&x| normals.at(x))
                .map(unit)
                .collect(),
            None => {
                let scheme = text_of(&prim.attribute("subdivisionScheme"))?;
                normals(
                    &points,
                    &corners,
                    !matches!(scheme.as_deref(), Some("none" | "bilinear")),
                )
            }
        };
        Ok(Surface {
            points,
            corners,
            normals,
            uvs,
            color,
            opacity,
            further,
        })
    }

    /// Fills `mesh` with these faces. Corners that agree in all share a vertex.
    fn piece(&self, mut mesh: Mesh, faces: &[Face], uvs: [Option<&Primvar>; 4]) -> Mesh {
        let mut known = HashMap::new();
        for face in faces {
            let vertex = |at: usize| {
                let (corner, normal) = (self.corners[at], self.normals[at]);
                let [a, b, c, d] = uvs;
                let values = [a, b, c, d, self.color.as_ref(), self.opacity.as_ref()]
                    .map(|primvar| primvar?.at(corner));
                let bits = |v: [f32; 3]| v.map(f32::to_bits);
                let further = self
                    .further
                    .iter()
                    .map(|(.., own)| own.at(corner).unwrap_or_default());
                let key = (
                    corner.point,
                    bits(normal),
                    values.map(|x| x.map(bits)),
                    Vec::from_iter(further.clone().map(bits)),
                );
                *known.entry(key).or_insert_with(|| {
                    for ((name, width, _), lanes) in self.further.iter().zip(further) {
                        let values = mesh.attributes.entry(name.clone()).or_default();
                        values.extend(Value::from_floats(&lanes[..*width]));
                    }
                    let [uvs @ .., color, opacity] = values;
                    mesh.positions.push(self.points[corner.point]);
                    mesh.normals.push(normal);
                    for (set, uv) in mesh.uvs.iter_mut().zip(uvs) {
                        set.extend(uv.map(|[u, v, _]| [u, 1.0 - v]));
                    }
                    if color.or(opacity).is_some() {
                        let [r, g, b] = color.unwrap_or([1.0; 3]);
                        mesh.colors.push([r, g, b, opacity.map_or(1.0, |x| x[0])]);
                    }
                    mesh.positions.len() as u32 - 1
                })
            };
            let outline = Vec::from_iter(face.clone().map(vertex));
            polygon::triangulate(outline, &mesh.positions, &mut mesh.triangles);
        }
        mesh
    }
}

/// `None` if the counts and indices do not fit each other and the points.
fn corners(prim: &Prim, points: usize) -> Result<Option<Vec<Corner>>> {
    let list = |name| integers(&prim.attribute(name));
    let (counts, indices) = (list("faceVertexCounts")?, list("faceVertexIndices")?);
    let holes = HashSet::<i32>::from_iter(list("holeIndices")?);
    let is_mirrored = text_of(&prim.attribute("orientation"))?.as_deref() == Some("leftHanded");
    let (mut corners, mut start) = (Vec::with_capacity(indices.len()), 0);
    let complete = counts.iter().enumerate().try_for_each(|(face, &count)| {
        let count = usize::try_from(count).ok()?;
        for step in (0..count).take_while(|_| !holes.contains(&(face as i32))) {
            let index = start + if is_mirrored { count - 1 - step } else { step };
            let point = usize::try_from(*indices.get(index)?)
                .ok()
                .filter(|&x| x < points)?;
            corners.push(Corner { face, point, index });
        }
        start += count;
        Some(())
    });
    Ok(complete.map(|()| corners))
}

/// A normal for each corner: that of its face, or the mean of the faces around its point.
fn normals(points: &[[f32; 3]], corners: &[Corner], is_smooth: bool) -> Vec<[f32; 3]> {
    let (mut flat, mut sums) = (Vec::new(), vec![[0.0; 3]; points.len()]);
    for face in corners.chunk_by(|a, b| a.face == b.face) {
        let area = polygon::area(face.iter().map(|corner| points[corner.point]));
        for corner in face {
            flat.push(unit(area));
            let sum = &mut sums[corner.point];
            *sum = [0, 1, 2].map(|lane| sum[lane] + area[lane]);
        }
    }
    match is_smooth {
        true => corners.iter().map(|x| unit(sums[x.point])).collect(),
        false => flat,
    }
}

/// The names and widths of the primvars that no vertex semantic stands for. A fourth lane is not read.
fn further_names(prim: &Prim) -> Result<Vec<(String, usize)>> {
    let mut found = Vec::new();
    for name in prim.property_names().map_err(damaged)? {
        let is_further = |own: &&str| {
            uv_set(own).is_none()
                && !own.ends_with(":indices")
                && !own.starts_with("skel:")
                && !["displayColor", "displayOpacity", "normals"].contains(own)
        };
        let Some(own) = name.as_str().strip_prefix("primvars:").filter(is_further) else {
            continue;
        };
        let ty = prim.attribute(name.clone()).type_name().map_err(damaged)?;
        let width = match ty.as_ref().map_or("", |ty| ty.as_str()) {
            "float[]" | "double[]" | "half[]" | "float" | "double" => 1,
            ty if ty.contains('2') => 2,
            _ => 3,
        };
        found.push((own.to_owned(), width));
    }
    Ok(found)
}

/// An empty mesh and its faces for each `GeomSubset` that binds a material, and for the other faces.
fn pieces(prim: &Prim, own: &Inherited, surface: &Surface) -> Result<Vec<(Mesh, Vec<Face>)>> {
    let is_double_sided = value_of(&prim.attribute("doubleSided"))?;
    let empty = |prim: &Prim, material: Option<String>| Mesh {
        name: prim.path().to_string(),
        material,
        transform: own.columns(),
        double_sided: is_double_sided
            .as_ref()
            .is_some_and(|(x, _)| *x == true.into()),
        ..Mesh::default()
    };
    let (mut pieces, mut owners) = (
        vec![(empty(prim, own.material.clone()), Vec::new())],
        HashMap::new(),
    );
    for child in prim.children().map_err(damaged)? {
        let is_subset = child
            .type_name()
            .map_err(damaged)?
            .is_some_and(|x| x.as_str() == "GeomSubset");
        let is_of_faces = text_of(&child.attribute("elementType"))?.is_none_or(|x| x == "face");
        let bound = own
            .under(&child)?
            .filter(|x| is_subset && is_of_faces && x.material != own.material);
        if let Some(bound) = bound {
            owners.extend(
                integers(&child.attribute("indices"))?
                    .into_iter()
                    .map(|x| (x, pieces.len())),
            );
            pieces.push((empty(&child, bound.material), Vec::new()));
        }
    }
    let mut start = 0;
    for face in surface.corners.chunk_by(|a, b| a.face == b.face) {
        let owner = owners.get(&(face[0].face as i32)).copied().unwrap_or(0);
        pieces[owner].1.push(start..start + face.len());
        start += face.len();
    }
    pieces.retain(|(_, faces)| !faces.is_empty());
    Ok(pieces)
}
