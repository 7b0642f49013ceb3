//! The meshes of a glTF file's scene, at rest.

use std::array;

use hashbrown::HashSet;

use super::accessor::Accessors;
use super::shared::{Shared, items};
use super::{parse, unique_names};
use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::json::Json;
use crate::limits;
use crate::mesh::polygon::unit;
use crate::mesh::{IDENTITY, Mesh, Scene};
use crate::value::Value;

type Result<T> = std::result::Result<T, Diagnostic>;
type Matrix = [[f32; 4]; 4];

/// Without a decoder for one of these, a file that requires it has no readable vertices.
const COMPRESSIONS: [&str; 3] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];
/// What a primitive counts for against the limit, besides its numbers.
const PRIMITIVE_NUMBERS: usize = 256;

/// `None` after an error has been reported.
pub(in crate::frontend) fn scene(import: &mut Import<'_>) -> Option<Scene> {
    let meshes = read(import).map_err(|error| import.report(error)).ok()?;
    Some(Scene {
        meshes,
        metres_per_unit: 1.0,
        is_z_up: false,
        warnings: Vec::new(),
    })
}

fn read(import: &mut Import<'_>) -> Result<Vec<Mesh>> {
    let (document, binary) = parse(import, &["extras", "animations", "skins"])?;
    let root = document.root();
    let is_compression = |name: &Json<'_>| {
        name.as_str()
            .is_some_and(|name| COMPRESSIONS.contains(&name))
    };
    if let Some(name) = items(Some(root), "extensionsRequired").find(is_compression) {
        let error = name.error(
            Code::Unsupported,
            format!("the meshes need {}, which cannot be decoded", name.text()),
        );
        return Err(error.with_help("export the file without mesh compression"));
    }
    let shared = Shared::new(root, binary);
    let mut reader = Reader {
        accessors: Accessors::new(import, &shared),
        shared: &shared,
        materials: unique_names(&Vec::from_iter(items(Some(root), "materials"))),
        warned: HashSet::new(),
        meshes: Vec::new(),
    };
    let scene = match root.get("scene") {
        Some(index) => Some(shared.named("scenes", index)?),
        None => shared.item("scenes", 0),
    };
    match scene {
        Some(scene) => reader.walk(scene)?,
        // A library of meshes.
        None => {
            items(Some(root), "meshes").try_for_each(|mesh| reader.add(mesh, mesh, IDENTITY))?
        }
    }
    Ok(reader.meshes)
}

struct Reader<'a, 'i, 'd> {
    accessors: Accessors<'a, 'i, 'd>,
    shared: &'a Shared<'d>,
    materials: Vec<String>,
    warned: HashSet<&'static str>,
    meshes: Vec<Mesh>,
}

impl<'d> Reader<'_, '_, 'd> {
    /// Warns of the first of each kind.
    fn warn(&mut self, json: Json<'_>, message: &'static str) {
        if self.warned.insert(message) {
            (self.accessors.import)
                .report(Diagnostic::warning(Code::Dropped, message).at(json.location()));
        }
    }

    fn walk(&mut self, scene: Json<'d>) -> Result<()> {
        let below = |json, key, transform| {
            let indices = Vec::from_iter(items(Some(json), key));
            indices
                .into_iter()
                .rev()
                .map(move |index| (index, transform))
        };
        let (mut waiting, mut seen) = (
            Vec::from_iter(below(scene, "nodes", IDENTITY)),
            HashSet::new(),
        );
        while let Some((index, outer)) = waiting.pop() {
            let node = self.shared.named("nodes", index)?;
            if !seen.insert(node) {
                return Err(index.error(
                    Code::Cycle,
                    format!("node {} has two parents, or is below itself", index.text()),
                ));
            }
            let extension = |name| node.get("extensions")?.get(name);
            if extension("KHR_node_visibility")
                .and_then(|own| own.get("visible"))
                .is_some_and(|x| x.text() == "false")
            {
                continue;
            }
            if let Some(instances) = extension("EXT_mesh_gpu_instancing") {
                self.warn(instances, "a mesh with GPU instances is read once");
            }
            if let Some(skin) = node.get("skin") {
                self.warn(
                    skin,
                    "skins are left out; their meshes are in the bind pose",
                );
            }
            let transform = product(outer, local_transform(node)?);
            if let Some(mesh) = node.get("mesh") {
                // The joints place a skinned mesh, and not its node.
                let transform = if node.get("skin").is_some() {
                    IDENTITY
                } else {
                    transform
                };
                self.add(node, self.shared.named("meshes", mesh)?, transform)?;
            }
            waiting.extend(below(node, "children", transform));
        }
        Ok(())
    }

    fn add(&mut self, node: Json<'d>, mesh: Json<'d>, transform: Matrix) -> Result<()> {
        let weights = node.get("weights").or(mesh.get("weights"));
        if let Some(weights) =
            weights.filter(|all| all.children().any(|x| x.float().is_ok_and(|x| x != 0.0)))
        {
            self.warn(weights, "morph targets are left out");
        }
        let name = [node, mesh]
            .into_iter()
            .find_map(|json| json.get("name")?.as_str());
        for primitive in mesh.require("primitives")?.array()?.children() {
            let material = primitive.get("material").map(|index| {
                let json = self.shared.named("materials", index)?;
                let double_sided = json.get("doubleSided").is_some_and(|x| x.text() == "true");
                Ok::<_, Diagnostic>((
                    self.materials[index.whole::<usize>()?].clone(),
                    double_sided,
                ))
            });
            let (material, double_sided) = material.transpose()?.unzip();
            let mut own = Mesh {
                name: name.unwrap_or("mesh").into(),
                material,
                transform,
                double_sided: double_sided == Some(true),
                ..Mesh::default()
            };
            let text = own.name.len() + own.material.as_ref().map_or(0, String::len);
            self.accessors.spend(PRIMITIVE_NUMBERS + text, primitive)?;
            self.fill(&mut own, primitive)?;
            self.meshes
                .extend((!own.triangles.is_empty()).then_some(own));
        }
        Ok(())
    }

    fn fill(&mut self, mesh: &mut Mesh, primitive: Json<'d>) -> Result<()> {
        let attributes = primitive.require("attributes")?.object()?;
        let mode = primitive.get("mode");
        let (Some(positions), kind @ 4..) = (
            attributes.get("POSITION"),
            mode.map_or(Ok(4), Json::whole::<u32>)?,
        ) else {
            self.warn(
                primitive,
                "points, lines and primitives without positions are left out",
            );
            return Ok(());
        };
        mesh.positions = vectors(positions, self.accessors.floats(positions)?, 3)?;
        let (count, mut numbers) = (mesh.positions.len(), 12);
        let further = attributes.children().filter(|json| is_read(json.key()));
        for json in further.take(limits::PROBLEMS) {
            let values = self.accessors.floats(json)?;
            if values.1.len() != count * values.0 {
                let message = format!(
                    "`{}` does not have an element for each of the {count} positions",
                    json.key()
                );
                return Err(json.error(Code::Corrupt, message));
            }
            numbers += 5;
            match json.key() {
                "NORMAL" => {
                    mesh.normals = vectors(json, values, 3)?.into_iter().map(unit).collect()
                }
                "TANGENT" => mesh.tangents = vectors(json, values, 4)?,
                "COLOR_0" => mesh.colors = vectors(json, values, 3)?,
                "COLOR_1" => mesh.second_colors = vectors(json, values, 3)?,
                name => match UV_SETS.iter().position(|&own| own == name) {
                    Some(set) => mesh.uvs[set] = vectors(json, values, 2)?,
                    None => {
                        self.accessors.spend(4 * count + name.len(), json)?;
                        let values = values.1.chunks(values.0).filter_map(Value::from_floats);
                        mesh.attributes.insert(name.into(), values.collect());
                    }
                },
            }
        }

        let indices = match primitive.get("indices") {
            Some(index) => self.accessors.indices(index, count)?,
            None => (0..count as u32).collect(),
        };
        let threes = indices.array_windows();
        mesh.triangles = match (kind, mode) {
            (5, _) => threes
                .enumerate()
                .map(|(at, &[a, b, c])| if at % 2 == 0 { [a, b, c] } else { [a, c, b] })
                .collect(),
            (6, _) => threes.map(|&[_, b, c]| [b, c, indices[0]]).collect(),
            (7.., Some(mode)) => return Err(mode.mismatch("from 0 to 6")),
            _ if indices.len() % 3 == 0 => indices.as_chunks().0.to_vec(),
            _ => {
                return Err(primitive.error(
                    Code::Corrupt,
                    format!("{} corners make no whole triangles", indices.len()),
                ));
            }
        };
        // A computed normal may give each corner a vertex of its own.
        let copies = if mesh.normals.is_empty() { numbers } else { 1 };
        self.accessors
            .spend(mesh.triangles.len().saturating_mul(3 * copies), primitive)
    }
}

const UV_SETS: [&str; 4] = ["TEXCOORD_0", "TEXCOORD_1", "TEXCOORD_2", "TEXCOORD_3"];

/// Whether a material can ask for this attribute, other than the position.
fn is_read(name: &str) -> bool {
    ["NORMAL", "TANGENT", "COLOR_0", "COLOR_1"].contains(&name)
        || UV_SETS.contains(&name)
        || name.starts_with('_')
}

/// Elements of at least `least` numbers. One that is missing is 1.
fn vectors<const N: usize>(
    json: Json<'_>,
    (width, numbers): (usize, Vec<f32>),
    least: usize,
) -> Result<Vec<[f32; N]>> {
    if !(least..=N).contains(&width) {
        let message = format!(
            "`{}` must have {N} numbers in an element, not {width}",
            json.key()
        );
        return Err(json.error(Code::TypeMismatch, message));
    }
    let vector = |element: &[f32]| array::from_fn(|lane| element.get(lane).copied().unwrap_or(1.0));
    Ok(numbers.chunks(width).map(vector).collect())
}

fn local_transform(node: Json<'_>) -> Result<Matrix> {
    fn numbers<const N: usize>(node: Json<'_>, key: &str) -> Result<Option<[f32; N]>> {
        let Some(json) = node.get(key) else {
            return Ok(None);
        };
        let floats = json.array()?.children().take(N + 1).map(Json::float);
        let floats = floats.collect::<Result<Vec<_>>>()?.try_into();
        floats
            .map(Some)
            .map_err(|_| json.mismatch(format_args!("{N} numbers")))
    }
    if let Some(matrix) = numbers::<16>(node, "matrix")? {
        return Ok(array::from_fn(|column| matrix.as_chunks().0[column]));
    }
    let [x, y, z, w] = numbers(node, "rotation")?.unwrap_or([0.0, 0.0, 0.0, 1.0]);
    // Rounded digits leave a quaternion a little off a length of 1.
    let s = 2.0 / (x * x + y * y + z * z + w * w).max(f32::MIN_POSITIVE);
    let axes = [
        [
            1.0 - s * (y * y + z * z),
            s * (x * y + z * w),
            s * (x * z - y * w),
            0.0,
        ],
        [
            s * (x * y - z * w),
            1.0 - s * (x * x + z * z),
            s * (y * z + x * w),
            0.0,
        ],
        [
            s * (x * z + y * w),
            s * (y * z - x * w),
            1.0 - s * (x * x + y * y),
            0.0,
        ],
    ];
    let scale = numbers(node, "scale")?.unwrap_or([1.0; 3]);
    let [a, b, c] = [0, 1, 2].map(|axis| axes[axis].map(|x| x * scale[axis]));
    let [x, y, z] = numbers(node, "translation")?.unwrap_or([0.0; 3]);
    Ok([a, b, c, [x, y, z, 1.0]])
}

fn product(outer: Matrix, inner: Matrix) -> Matrix {
    inner.map(|column| array::from_fn(|row| (0..4).map(|at| outer[at][row] * column[at]).sum()))
}
