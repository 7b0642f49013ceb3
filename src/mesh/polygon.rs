//! Polygons: their normals, and their triangles.

type Vector = [f32; 3];

/// Cutting ears takes cubic time at worst, so a polygon of more corners is taken to be convex.
#[cfg(feature = "usd")]
const MOST_CORNERS: usize = 256;

fn cross(a: Vector, b: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i])
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn minus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|lane| a[lane] - b[lane])
}

/// The direction of `v`; +z if it has none.
pub(crate) fn unit(v: Vector) -> Vector {
    let length = dot(v, v).sqrt();
    match length.is_normal() {
        true => v.map(|x| x / length),
        false => [0.0, 0.0, 1.0],
    }
}

/// The normal of a polygon, as long as twice its area.
pub(crate) fn area(mut corners: impl Iterator<Item = Vector>) -> Vector {
    let first = corners.next().unwrap_or_default();
    let add = |(sum, last): (Vector, Vector), next| {
        let next = minus(next, first);
        (minus(sum, cross(next, last)), next)
    };
    corners.fold(([0.0; 3], [0.0; 3]), add).0
}

/// Adds the triangles of the polygon whose corners are `outline`.
#[cfg(feature = "usd")]
pub(crate) fn triangulate(
    mut outline: Vec<u32>,
    positions: &[Vector],
    triangles: &mut Vec<[u32; 3]>,
) {
    let at = |vertex: u32| positions[vertex as usize];
    let normal = area(outline.iter().map(|&x| at(x)));
    let turn = |a, b, c| dot(cross(minus(at(b), at(a)), minus(at(c), at(a))), normal);
    while (4..=MOST_CORNERS).contains(&outline.len()) {
        let around = |tip: usize| {
            [0, 1, 2].map(|step| outline[(tip + step + outline.len() - 1) % outline.len()])
        };
        let is_ear = |&tip: &usize| {
            let ear @ [a, b, c] = around(tip);
            let is_inside = |&x: &u32| {
                !ear.contains(&x)
                    && turn(a, b, x) >= 0.0
                    && turn(b, c, x) >= 0.0
                    && turn(c, a, x) >= 0.0
            };
            turn(a, b, c) > 0.0 && !outline.iter().any(is_inside)
        };
        let Some(tip) = (1..outline.len()).chain([0]).find(is_ear) else {
            break;
        };
        triangles.push(around(tip));
        outline.remove(tip);
    }
    let edges = outline.windows(2).skip(1);
    triangles.extend(edges.map(|edge| [outline[0], edge[0], edge[1]]));
}
