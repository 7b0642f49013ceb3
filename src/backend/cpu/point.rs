//! Where a material is evaluated.

use serde::Deserialize;

use crate::diagnostic::Error;
use crate::op::vector;
use crate::source::Source;

/// A point on a surface. Object space is world space.
///
/// The default is the origin of a plane that faces +z and the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// The first UV set, with the origin at the top left.
    pub uv: [f32; 2],
    /// The second UV set.
    pub uv1: [f32; 2],
    /// The position.
    pub position: [f32; 3],
    /// The normal, of length 1.
    pub normal: [f32; 3],
    /// The tangent, of length 1 and at a right angle to the normal; `w` is the handedness.
    pub tangent: [f32; 4],
    /// The vertex colour.
    pub color: [f32; 4],
    /// The position of the camera.
    pub view: [f32; 3],
    /// The time in seconds.
    pub time: f32,
    /// The frame number.
    pub frame: f32,
}

impl Default for Point {
    fn default() -> Point {
        Point {
            uv: [0.0; 2],
            uv1: [0.0; 2],
            position: [0.0; 3],
            normal: [0.0, 0.0, 1.0],
            tangent: [1.0, 0.0, 0.0, 1.0],
            color: [1.0; 4],
            view: [0.0, 0.0, 1.0],
            time: 0.0,
            frame: 0.0,
        }
    }
}

impl Point {
    /// The default point with `uv` in both UV sets.
    pub fn at_uv(uv: [f32; 2]) -> Point {
        Point {
            uv,
            uv1: uv,
            ..Point::default()
        }
    }

    /// The neighbour at `(du, dv)` in UV space, on the tangent plane. One unit of UV is one unit
    /// of length, u runs along the tangent, and v against the bitangent.
    pub fn shifted(&self, du: f32, dv: f32) -> Point {
        let ([x, y, z], [nx, ny, nz]) = (self.position, self.normal);
        let step = vector::tangent_to_world([du, -dv, 0.0, 0.0], [nx, ny, nz, 0.0], self.tangent);
        Point {
            uv: [self.uv[0] + du, self.uv[1] + dv],
            uv1: [self.uv1[0] + du, self.uv1[1] + dv],
            position: [x + step[0], y + step[1], z + step[2]],
            ..*self
        }
    }

    /// Reads a JSON array of objects with the fields' names as keys, all optional. It makes the
    /// normal and tangent orthonormal, as the vertex stage does.
    ///
    /// ```
    /// use matdag::{Source, backend::cpu::Point};
    ///
    /// let source = Source::from_text("points.json", r#"[{ "normal": [0, 2, 0] }]"#);
    /// assert_eq!(Point::read_list(&source)?[0].normal, [0.0, 1.0, 0.0]);
    /// # Ok::<(), matdag::Error>(())
    /// ```
    pub fn read_list(source: &Source) -> Result<Vec<Point>, Error> {
        let points: Vec<Checked> =
            serde_json::from_str(source.text()).map_err(|error| source.json_error(&error))?;
        Ok(points.into_iter().map(|point| point.0).collect())
    }
}

/// Checked while it is parsed, so that a fault has its place in the file.
#[derive(Deserialize)]
#[serde(try_from = "Written")]
struct Checked(Point);

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a point, such as {\"uv\": [0.5, 0.5]}"
)]
struct Written {
    uv: Option<Vec<f32>>,
    uv1: Option<Vec<f32>>,
    position: Option<Vec<f32>>,
    normal: Option<Vec<f32>>,
    tangent: Option<Vec<f32>>,
    color: Option<Vec<f32>>,
    view: Option<Vec<f32>>,
    time: Option<f32>,
    frame: Option<f32>,
}

impl TryFrom<Written> for Checked {
    type Error = String;

    fn try_from(written: Written) -> Result<Checked, String> {
        let default = Point::default();
        let uv = numbers("uv", written.uv, default.uv)?;
        let position = numbers("position", written.position, default.position)?;
        let [x, y, z] = numbers("normal", written.normal, default.normal)?;
        let normal = unit([x, y, z]).ok_or("`normal` has no direction")?;
        let any_tangent = if normal[0].abs() < 0.9 {
            default.tangent
        } else {
            [0.0, 1.0, 0.0, 1.0]
        };
        let tangent = numbers("tangent", written.tangent, any_tangent)?;
        let along: f32 = (0..3).map(|axis| tangent[axis] * normal[axis]).sum();
        let [x, y, z] = unit([0, 1, 2].map(|axis| tangent[axis] - normal[axis] * along))
            .ok_or("`tangent` has no direction across the normal")?;
        Ok(Checked(Point {
            uv,
            uv1: numbers("uv1", written.uv1, uv)?,
            position,
            normal,
            tangent: [x, y, z, tangent[3]],
            color: numbers("color", written.color, default.color)?,
            view: numbers(
                "view",
                written.view,
                [0, 1, 2].map(|axis| position[axis] + normal[axis]),
            )?,
            time: numbers("time", written.time.map(|time| vec![time]), [0.0])?[0],
            frame: numbers("frame", written.frame.map(|frame| vec![frame]), [0.0])?[0],
        }))
    }
}

/// A fourth number, which is alpha or handedness, may be left out.
fn numbers<const N: usize>(
    key: &str,
    written: Option<Vec<f32>>,
    mut default: [f32; N],
) -> Result<[f32; N], String> {
    let Some(written) = written else {
        return Ok(default);
    };
    let count = written.len();
    if !(N.min(3)..=N).contains(&count) {
        let hint = if count > N {
            "; is a decimal point written as a comma?"
        } else {
            ""
        };
        return Err(format!("`{key}` takes {N} numbers, not {count}{hint}"));
    }
    if !written.iter().all(|x| x.is_finite()) {
        return Err(format!("`{key}` has a number too large for a 32-bit float"));
    }
    default[..count].copy_from_slice(&written);
    Ok(default)
}

fn unit([x, y, z]: [f32; 3]) -> Option<[f32; 3]> {
    let [x, y, z, _] = vector::normalize([x, y, z, 0.0]);
    (x + y + z).is_finite().then_some([x, y, z])
}
