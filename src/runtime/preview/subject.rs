//! The meshes of a preview, and the camera that frames them.

use std::borrow::Cow;

use super::{PreviewOptions, Shape};
use crate::diagnostic::{Code, Diagnostic};
use crate::mesh::{Mesh, Scene};
use crate::runtime::{Camera, Object};

/// Enough to show a material's offset of the vertices.
const SEGMENTS: u32 = 96;

pub(super) struct Subject<'s> {
    pub meshes: Cow<'s, [Mesh]>,
    /// One for each mesh. In their world y is up.
    pub objects: Vec<Object>,
    /// `None` for the meshes of a file.
    pub shape: Option<Shape>,
    pub camera: Camera,
    /// The unit of the lengths below.
    pub radius: f32,
    /// The camera's position from the centre.
    pub eye: [f32; 3],
    /// Half the sides of the bounding box.
    pub extent: [f32; 3],
    /// The tangent of half the field of view.
    pub spread: f32,
}

impl<'s> Subject<'s> {
    pub fn new(
        scene: Option<&'s Scene>,
        options: &PreviewOptions,
    ) -> Result<Subject<'s>, Diagnostic> {
        options.check()?;
        let (meshes, margin, orbit): (Cow<'s, [Mesh]>, _, _) = match (scene, options.shape) {
            (Some(scene), _) => (scene.meshes[..].into(), 1.1, [25.0, 20.0]),
            (None, Shape::Plane) => (vec![Mesh::plane(SEGMENTS)].into(), 1.0, [0.0; 2]),
            (None, Shape::Sphere) if options.flat => {
                (vec![Mesh::sphere(SEGMENTS)].into(), 1.12, [0.0; 2])
            }
            (None, Shape::Sphere) => (vec![Mesh::sphere(SEGMENTS)].into(), 1.24, [0.0, 18.0]),
        };
        meshes.iter().try_for_each(Mesh::check)?;
        let is_z_up = scene.is_some_and(|scene| scene.is_z_up);
        let objects = Vec::from_iter(meshes.iter().map(|mesh| object(mesh, is_z_up)));
        let (centre, extent, radius) = match scene {
            Some(_) => bounds(&meshes, &objects)?,
            None => ([0.0; 3], [1.0; 3], 1.0),
        };

        let [around, up] = options.orbit.unwrap_or(orbit);
        // Straight above, the camera would have no right and left.
        let (height, level) = up.clamp(-89.9, 89.9).to_radians().sin_cos();
        let (east, front) = around.to_radians().sin_cos();
        let spread = (options.field_of_view / 2.0).to_radians().tan();
        let eye = [level * east, height, level * front].map(|x| x * margin / spread);
        let spread = spread / options.zoom;
        let position = [0, 1, 2].map(|axis| centre[axis] + f64::from(eye[axis] * radius));
        let mut camera = Camera::looking_at(position, centre, 2.0 * spread.atan(), 1.0);
        camera.time = options.time;
        Ok(Subject {
            meshes,
            objects,
            shape: scene.is_none().then_some(options.shape),
            camera,
            radius,
            eye,
            extent: extent.map(|x| x / radius),
            spread,
        })
    }

    /// The distance from the camera to a point of a mesh.
    pub fn distance(&self, mesh: usize, point: [f32; 3]) -> f64 {
        distance(placed(&self.objects[mesh], point), self.camera.position)
    }
}

fn object(mesh: &Mesh, is_z_up: bool) -> Object {
    let upright = |[x, y, z, _]: [f32; 4]| if is_z_up { [x, z, -y] } else { [x, y, z] };
    let [x, y, z, origin] = mesh.transform.map(upright);
    Object {
        position: origin.map(f64::from),
        axes: [x, y, z],
    }
}

fn placed(object: &Object, [x, y, z]: [f32; 3]) -> [f64; 3] {
    let [a, b, c] = object.axes;
    [0, 1, 2].map(|axis| object.position[axis] + f64::from(a[axis] * x + b[axis] * y + c[axis] * z))
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

/// The centre of the bounding box, half its sides, and the radius of the meshes around that centre.
fn bounds(meshes: &[Mesh], objects: &[Object]) -> Result<([f64; 3], [f32; 3], f32), Diagnostic> {
    let points = || {
        let all = meshes.iter().zip(objects);
        all.flat_map(|(mesh, object)| mesh.positions.iter().map(|&point| placed(object, point)))
    };
    let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
    for point in points() {
        low = [0, 1, 2].map(|axis| low[axis].min(point[axis]));
        high = [0, 1, 2].map(|axis| high[axis].max(point[axis]));
    }
    let centre = [0, 1, 2].map(|axis| low[axis].midpoint(high[axis]));
    let radius = points()
        .map(|point| distance(point, centre))
        .fold(0.0, f64::max) as f32;
    if !radius.is_normal() {
        return Err(Diagnostic::error(
            Code::InvalidValue,
            "the meshes have no finite size to show",
        ));
    }
    Ok((
        centre,
        [0, 1, 2].map(|axis| (high[axis] - centre[axis]) as f32),
        radius,
    ))
}
