//! The file of points that `eval` reads.

use serde::Deserialize;

use crate::backend::cpu::Point;
use crate::diagnostic::Error;
use crate::op::vector;
use crate::source::Source;

/// Reads a JSON array of objects whose keys are the fields of a [`Point`], all optional. It makes
/// the normal and tangent orthonormal, as the vertex stage does.
///
/// ```
/// let source = matdag::Source::from_text("points.json", r#"[{ "normal": [0, 2, 0] }]"#);
/// assert_eq!(matdag::read_points(&source)?[0].normal, [0.0, 1.0, 0.0]);
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn read_points(source: &Source) -> Result<Vec<Point>, Error> {
    let points: Vec<Checked> =
        serde_json::from_str(source.text()).map_err(|error| source.json_error(&error))?;
    Ok(points.into_iter().map(|point| point.0).collect())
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
