//! Meshes laid out in UV space. Lengths are in texels, from the top left.

use std::array;
use std::ops::Range;

use hashbrown::HashSet;

use super::BakeOptions;
use crate::backend::cpu::{Attributes, Point};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::mesh::polygon::unit;
use crate::mesh::{Mesh, upright};
use crate::op::Op;
use crate::value::Value;

type Place = [f64; 2];

/// Position, normal, tangent, the UV sets and the colours, end to end and in the world.
type Vertex = [f32; 26];

/// A texel that a triangle only grazes is filled even without padding.
const HALF_DIAGONAL: f64 = 0.71;
/// UVs outside the unit square wrap. One triangle is followed over this many squares a side.
const WRAPS: usize = 4;

/// A place on the plane of a triangle.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub triangle: u32,
    pub place: Place,
}

struct Triangle {
    mesh: u32,
    vertices: [u32; 3],
    corners: [Place; 3],
}

/// A side of a triangle with no triangle beyond it.
struct Seam {
    triangle: u32,
    ends: [Place; 2],
}

pub(super) struct Atlas<'m> {
    meshes: &'m [Mesh],
    /// By mesh.
    vertices: Vec<Vec<Vertex>>,
    triangles: Vec<Triangle>,
    seams: Vec<Seam>,
    size: usize,
    samples: usize,
    reach: f64,
}

/// How many samples lie on a triangle, and how many on several.
#[derive(Clone, Copy, Default)]
pub(super) struct Coverage {
    pub covered: u64,
    pub overlapped: u64,
    /// The first of the latter, on the triangle that lost it.
    first: Option<Spot>,
}

impl Coverage {
    pub fn add(&mut self, other: Coverage) {
        self.covered += other.covered;
        self.overlapped += other.overlapped;
        self.first = self.first.or(other.first);
    }
}

impl<'m> Atlas<'m> {
    pub fn new(meshes: &'m [Mesh], options: &BakeOptions) -> Result<Atlas<'m>, Diagnostic> {
        let side = f64::from(options.size);
        let (mut triangles, mut area) = (Vec::new(), 0.0);
        for (mesh, index) in meshes.iter().zip(0..) {
            mesh.check()?;
            if mesh.uvs[0].len() != mesh.positions.len() {
                let error = Diagnostic::error(
                    Code::MissingInput,
                    format!("the mesh `{}` has no UVs", mesh.name),
                );
                return Err(error.with_help("unwrap it, and export it with its first UV set"));
            }
            for &vertices in &mesh.triangles {
                let uvs = vertices.map(|vertex| mesh.uvs[0][vertex as usize].map(f64::from));
                let own = turn(uvs[0], uvs[1], uvs[2]).abs() / 2.0;
                if own.is_normal() {
                    area += own.min(WRAPS.pow(2) as f64);
                    triangles.extend(wrapped(uvs).map(|uvs| Triangle {
                        mesh: index,
                        vertices,
                        corners: uvs.map(|uv| uv.map(|x| x * side)),
                    }));
                }
            }
        }
        if area > limits::UV_LAYERS.into() {
            let message = format!(
                "the UVs cover the image {area:.0} times, past the limit of {}",
                limits::UV_LAYERS
            );
            return Err(Diagnostic::error(Code::Limit, message)
                .with_help("unwrap the mesh without overlaps"));
        } else if triangles.is_empty() {
            return Err(Diagnostic::error(
                Code::InvalidValue,
                "no triangle has an area in UV space",
            ));
        }
        Ok(Atlas {
            meshes,
            vertices: meshes.iter().map(vertices).collect(),
            seams: seams(&triangles),
            triangles,
            size: options.size as usize,
            samples: options.samples as usize,
            reach: f64::from(options.padding).max(HALF_DIAGONAL),
        })
    }

    /// Gives `visit` the samples of each texel in these rows, by its index among them. A texel that
    /// has none but is near a seam gets the nearest spot on that. Where triangles overlap, the first wins.
    pub fn sample(&self, rows: Range<u32>, mut visit: impl FnMut(usize, Spot)) -> Coverage {
        let meets = |places: &[Place], reach: f64| {
            places.iter().any(|at| at[1] + reach >= rows.start.into())
                && places.iter().any(|at| at[1] - reach <= rows.end.into())
        };
        let triangles = Vec::from_iter(
            (0..)
                .zip(&self.triangles)
                .filter(|(_, own)| meets(&own.corners, 0.0)),
        );
        let seams = Vec::from_iter(
            self.seams
                .iter()
                .filter(|seam| meets(&seam.ends, self.reach)),
        );
        let (samples, mut coverage) = (self.samples as f64, Coverage::default());
        let mut layers = vec![0_u8; self.size * self.samples];
        for (row, y) in rows.clone().enumerate() {
            let mut is_covered = vec![false; self.size];
            for line in 0..self.samples {
                let y = f64::from(y) + (line as f64 + 0.5) / samples;
                layers.fill(0);
                for &(triangle, own) in &triangles {
                    let Some(span) = crossing(own.corners, y) else {
                        continue;
                    };
                    let [from, to] =
                        span.map(|x| ((x * samples - 0.5).ceil() as usize).min(layers.len()));
                    for (at, layers) in (from..to).zip(&mut layers[from..to]) {
                        let place = [(at as f64 + 0.5) / samples, y];
                        if *layers == 0 {
                            coverage.covered += 1;
                            is_covered[at / self.samples] = true;
                            visit(
                                row * self.size + at / self.samples,
                                Spot { triangle, place },
                            );
                        } else if *layers == 1 {
                            coverage.overlapped += 1;
                            coverage.first.get_or_insert(Spot { triangle, place });
                        }
                        *layers = layers.saturating_add(1);
                    }
                }
            }
            for (x, spot) in self.padding(&seams, f64::from(y) + 0.5, &is_covered) {
                visit(row * self.size + x, spot);
            }
        }
        coverage
    }

    /// The nearest spot on a seam, for each bare texel of a row that has one within reach.
    fn padding(
        &self,
        seams: &[&Seam],
        y: f64,
        is_covered: &[bool],
    ) -> impl Iterator<Item = (usize, Spot)> {
        let mut nearest = vec![(self.reach * self.reach, None); self.size];
        for &&Seam {
            triangle,
            ends: [a, b],
        } in seams
        {
            if a[1].min(b[1]) > y + self.reach || a[1].max(b[1]) < y - self.reach {
                continue;
            }
            let [dx, dy] = [b[0] - a[0], b[1] - a[1]];
            let along = |t: f64| [a[0] + dx * t.clamp(0.0, 1.0), a[1] + dy * t.clamp(0.0, 1.0)];
            let [p, q] = match dy == 0.0 {
                true => [a[0], b[0]],
                false => [-self.reach, self.reach].map(|off| along((y + off - a[1]) / dy)[0]),
            };
            let [from, to] = [p.min(q) - self.reach, p.max(q) + self.reach + 1.0]
                .map(|x| (x as usize).min(self.size));
            for at in (from..to).filter(|&at| !is_covered[at]) {
                let x = at as f64 + 0.5;
                let place = along(((x - a[0]) * dx + (y - a[1]) * dy) / (dx * dx + dy * dy));
                let distance = (place[0] - x) * (place[0] - x) + (place[1] - y) * (place[1] - y);
                if distance < nearest[at].0 {
                    nearest[at] = (distance, Some(Spot { triangle, place }));
                }
            }
        }
        nearest
            .into_iter()
            .enumerate()
            .filter_map(|(at, (_, spot))| Some((at, spot?)))
    }

    /// The surface at a spot, seen head-on.
    pub fn point(&self, spot: Spot) -> Point {
        let triangle = &self.triangles[spot.triangle as usize];
        let corners = triangle
            .vertices
            .map(|at| &self.vertices[triangle.mesh as usize][at as usize]);
        let v = triangle.interpolated(spot.place, corners);
        let (position, normal) = ([v[0], v[1], v[2]], unit([v[3], v[4], v[5]]));
        Point {
            position,
            normal,
            tangent: upright(Some([v[6], v[7], v[8], v[9]]), normal),
            uv1: [v[12], v[13]],
            uv2: [v[14], v[15]],
            uv3: [v[16], v[17]],
            color: [v[18], v[19], v[20], v[21]],
            color1: [v[22], v[23], v[24], v[25]],
            view: array::from_fn(|axis| position[axis] + normal[axis]),
            object_to_world: object_to_world(&self.meshes[triangle.mesh as usize]),
            ..Point::at_uv([v[10], v[11]])
        }
    }

    /// The named attributes at these spots.
    pub fn attributes(&self, names: &[&str], spots: &[Spot]) -> Attributes {
        let mut attributes = Attributes::default();
        for name in names {
            for (at, spot) in spots.iter().enumerate() {
                let triangle = &self.triangles[spot.triangle as usize];
                if let Some(values) = self.meshes[triangle.mesh as usize].attribute(name) {
                    let [a, b, c] = triangle.vertices.map(|vertex| values[vertex as usize]);
                    let lanes =
                        triangle.interpolated(spot.place, [&a.lanes(), &b.lanes(), &c.lanes()]);
                    attributes.set(name, at, Value::from_lanes(a.ty(), lanes));
                }
            }
        }
        attributes
    }

    pub fn overlap_warning(&self, coverage: Coverage) -> Option<Diagnostic> {
        let spot = coverage.first?;
        let name = &self.meshes[self.triangles[spot.triangle as usize].mesh as usize].name;
        let percent = (1000.0 * coverage.overlapped as f64 / coverage.covered as f64).ceil() / 10.0;
        let [u, v] = spot.place.map(|x| x / self.size as f64);
        let message = format!(
            "UVs overlap on {percent}% of the baked area, first in `{name}` at ({u:.3}, {v:.3})"
        );
        let help =
            "the earliest triangle is baked there; give each its own place in the unit square";
        Some(Diagnostic::warning(Code::Ambiguous, message).with_help(help))
    }
}

impl Triangle {
    /// What is equal at the corners stays so, to the bit.
    fn interpolated<const N: usize>(&self, place: Place, [x, y, z]: [&[f32; N]; 3]) -> [f32; N] {
        let [a, b, c] = self.corners;
        let whole = turn(a, b, c).recip();
        let [s, t] = [turn(a, place, c), turn(a, b, place)].map(|part| (part * whole) as f32);
        array::from_fn(|at| x[at] + (y[at] - x[at]) * s + (z[at] - x[at]) * t)
    }
}

/// Twice the signed area.
fn turn(a: Place, b: Place, c: Place) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// A triangle, moved into the unit square from each square that it reaches.
fn wrapped(uvs: [Place; 3]) -> impl Iterator<Item = [Place; 3]> {
    let squares = move |axis: usize| {
        let [a, b, c] = uvs.map(|uv| uv[axis]);
        let first = a.min(b).min(c).floor();
        (0..WRAPS)
            .map(move |step| first + step as f64)
            .take_while(move |&x| x < a.max(b).max(c))
    };
    squares(1).flat_map(move |y| squares(0).map(move |x| uvs.map(|[u, v]| [u - x, v - y])))
}

/// Where a line of constant y enters and leaves a triangle. Two triangles get the same number for
/// a side that they share, so no sample falls between them, or on both.
fn crossing(corners: [Place; 3], y: f64) -> Option<[f64; 2]> {
    let mut crossings = (0..3).filter_map(|at| {
        let (a, b) = (corners[at], corners[(at + 1) % 3]);
        let (top, bottom) = if a[1] < b[1] { (a, b) } else { (b, a) };
        let x = || top[0] + (bottom[0] - top[0]) * (y - top[1]) / (bottom[1] - top[1]);
        (top[1]..bottom[1]).contains(&y).then(x)
    });
    let (a, b) = (crossings.next()?, crossings.next()?);
    Some([a.min(b), a.max(b)])
}

fn seams(triangles: &[Triangle]) -> Vec<Seam> {
    // With one winding for all, neighbours run along the side that they share in opposite directions.
    let sides = || {
        (0..).zip(triangles).flat_map(|(triangle, own)| {
            let [a, b, c] = own.corners;
            let (b, c) = if turn(a, b, c) > 0.0 { (b, c) } else { (c, b) };
            [[a, b], [b, c], [c, a]].map(|ends| Seam { triangle, ends })
        })
    };
    let bits = |[a, b]: [Place; 2]| [a[0], a[1], b[0], b[1]].map(|x| (x as f32).to_bits());
    let all: HashSet<_> = sides().map(|side| bits(side.ends)).collect();
    sides()
        .filter(|side| !all.contains(&bits([side.ends[1], side.ends[0]])))
        .collect()
}

fn object_to_world(mesh: &Mesh) -> [[f32; 3]; 4] {
    mesh.transform.map(|[x, y, z, _]| [x, y, z])
}

fn vertices(mesh: &Mesh) -> Vec<Vertex> {
    let object = Point {
        object_to_world: object_to_world(mesh),
        ..Point::default()
    };
    let moved = |op, [x, y, z]: [f32; 3], w| {
        let [x, y, z, _] = object.transform(op, [x, y, z, w]);
        [x, y, z]
    };
    let mirror = if mesh.is_mirrored() { -1.0 } else { 1.0 };
    let vertex = |index| {
        let at = mesh.vertex(index);
        let [x, y, z, handedness] = at.tangent;
        let attributes = [
            &moved(Op::ObjectToWorld, at.position, 1.0)[..],
            &unit(moved(Op::NormalToWorld, at.normal, 0.0)),
            &unit(moved(Op::ObjectToWorld, [x, y, z], 0.0)),
            &[handedness * mirror],
            &at.uv,
            &at.uv1,
            &at.uv2,
            &at.uv3,
            &at.color,
            &at.color1,
        ];
        attributes
            .concat()
            .try_into()
            .expect("a vertex holds them all")
    };
    (0..mesh.positions.len()).map(vertex).collect()
}
