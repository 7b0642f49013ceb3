//! Points as users give them, in the file that `eval` reads or in arrays. What they leave out
//! follows from the rest.

mod arrays;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use arrays::{PointArrays, PointField};

use crate::backend::cpu::{Attributes, Point};
use crate::diagnostic::Error;
use crate::op::vector;
use crate::source::Source;
use crate::value::Value;

/// Reads a JSON array of objects whose keys are the fields of a [`Point`], all optional. It makes
/// the normal and tangent orthonormal, as the vertex stage does.
///
/// ```
/// let source = matdag::Source::from_text("points.json", r#"[{ "normal": [0, 2, 0] }]"#);
/// assert_eq!(matdag::read_points(&source)?[0].normal, [0.0, 1.0, 0.0]);
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn read_points(source: &Source) -> Result<Vec<Point>, Error> {
    Ok(read(source)?.into_iter().map(|point| point.0).collect())
}

/// Reads the named vertex attributes from the same file. A point has them under `attributes`, as
/// in `{"attributes": {"wetness": 0.5}}`.
pub fn read_attributes(source: &Source) -> Result<Attributes, Error> {
    let mut attributes = Attributes::default();
    for (at, Checked(_, named)) in read(source)?.into_iter().enumerate() {
        named
            .into_iter()
            .for_each(|(name, value)| attributes.set(&name, at, value));
    }
    Ok(attributes)
}

fn read(source: &Source) -> Result<Vec<Checked>, Error> {
    Ok(serde_json::from_str(source.text()).map_err(|error| source.json_error(&error))?)
}

/// Checked while it is parsed, so that a fault has its place in the file.
#[derive(Deserialize)]
#[serde(try_from = "Written")]
struct Checked(Point, Vec<(String, Value)>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "an attribute is a number or a list of numbers")]
enum Numbers {
    One(f32),
    Several(Vec<f32>),
}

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
    uv2: Option<Vec<f32>>,
    uv3: Option<Vec<f32>>,
    color1: Option<Vec<f32>>,
    camera_forward: Option<Vec<f32>>,
    camera_up: Option<Vec<f32>>,
    screen_uv: Option<Vec<f32>>,
    front_facing: Option<bool>,
    instance_index: Option<u32>,
    object_to_world: Option<Vec<f32>>,
    light: Option<Vec<f32>>,
    #[serde(default)]
    attributes: BTreeMap<String, Numbers>,
}

impl TryFrom<Written> for Checked {
    type Error = String;

    fn try_from(written: Written) -> Result<Checked, String> {
        let default = Point::default();
        let uv = numbers("uv", written.uv, default.uv)?;
        let position = numbers("position", written.position, default.position)?;
        let (normal, tangent) = frame(
            numbers("normal", written.normal, default.normal)?,
            given("tangent", written.tangent)?,
        )?;
        let [view, camera_forward, camera_up] = camera(
            position,
            normal,
            [
                given("view", written.view)?,
                given("camera_forward", written.camera_forward)?,
                given("camera_up", written.camera_up)?,
            ],
        )?;
        let point = Point {
            uv,
            uv1: numbers("uv1", written.uv1, uv)?,
            position,
            normal,
            tangent,
            color: numbers("color", written.color, default.color)?,
            view,
            time: numbers("time", written.time.map(|time| vec![time]), [0.0])?[0],
            frame: numbers("frame", written.frame.map(|frame| vec![frame]), [0.0])?[0],
            uv2: numbers("uv2", written.uv2, uv)?,
            uv3: numbers("uv3", written.uv3, uv)?,
            color1: numbers("color1", written.color1, default.color1)?,
            camera_forward,
            camera_up,
            screen_uv: numbers("screen_uv", written.screen_uv, uv)?,
            front_facing: written.front_facing.unwrap_or(true),
            instance_index: written.instance_index.unwrap_or(0),
            object_to_world: (written.object_to_world)
                .map_or(Ok(default.object_to_world), |x| columns(&x))?,
            light: light(normal, given("light", written.light)?)?,
        };
        check_inverse(&point)?;
        let attribute = |(name, numbers)| {
            let value = match numbers {
                Numbers::One(x) => Some(Value::Float(x)),
                Numbers::Several(lanes) => Value::from_floats(&lanes),
            };
            match value.filter(Value::is_finite) {
                Some(value) => Ok((name, value)),
                None => Err(format!(
                    "the attribute `{name}` takes 1 to 4 finite numbers"
                )),
            }
        };
        let attributes: Result<_, _> = written.attributes.into_iter().map(attribute).collect();
        Ok(Checked(point, attributes?))
    }
}

/// The normal and the tangent, made orthonormal.
#[inline]
fn frame(
    normal: [f32; 3],
    tangent: Option<[f32; 4]>,
) -> Result<([f32; 3], [f32; 4]), &'static str> {
    let normal = unit(normal).ok_or("`normal` has no direction")?;
    let [x, y, z, handedness] = tangent.unwrap_or(match normal[0].abs() < 0.9 {
        true => Point::default().tangent,
        false => [0.0, 1.0, 0.0, 1.0],
    });
    let [x, y, z] =
        across([x, y, z], normal).ok_or("`tangent` has no direction across the normal")?;
    Ok((normal, [x, y, z, handedness]))
}

/// The camera's position, forward and up. By default it looks straight down at the point.
#[inline]
fn camera(
    position: [f32; 3],
    normal: [f32; 3],
    [view, forward, up]: [Option<[f32; 3]>; 3],
) -> Result<[[f32; 3]; 3], &'static str> {
    let default = Point::default();
    let view = view.unwrap_or([0, 1, 2].map(|axis| position[axis] + normal[axis]));
    let at_point = || unit([0, 1, 2].map(|axis| position[axis] - view[axis]));
    let forward = unit(forward.or_else(at_point).unwrap_or(default.camera_forward))
        .ok_or("`camera_forward` has no direction")?;
    let up = up.unwrap_or(match forward[1].abs() < 0.999 {
        true => default.camera_up,
        false => [0.0, 0.0, forward[1]],
    });
    let up = across(up, forward).ok_or("`camera_up` has no direction across `camera_forward`")?;
    Ok([view, forward, up])
}

#[inline]
fn light(normal: [f32; 3], light: Option<[f32; 3]>) -> Result<[f32; 3], &'static str> {
    unit(light.unwrap_or(normal)).ok_or("`light` has no direction")
}

fn check_inverse(point: &Point) -> Result<(), &'static str> {
    let has_inverse = point.cofactors().1.is_normal();
    (has_inverse.then_some(())).ok_or("`object_to_world` has no inverse")
}

/// A matrix of four columns, with or without the last row of an affine transform.
fn columns(written: &[f32]) -> Result<[[f32; 3]; 4], &'static str> {
    let rows = written.len() / 4;
    if !matches!(written.len(), 12 | 16) || !written.iter().all(|x| x.is_finite()) {
        return Err("`object_to_world` takes 12 or 16 finite numbers, column by column");
    }
    if rows == 4 && !written.iter().skip(3).step_by(4).eq(&[0.0, 0.0, 0.0, 1.0]) {
        return Err("`object_to_world` goes column by column, with the origin last");
    }
    Ok([0, 1, 2, 3].map(|column| [0, 1, 2].map(|row| written[rows * column + row])))
}

/// The unit vector along the part of `x` that is at a right angle to `axis`.
fn across(x: [f32; 3], axis: [f32; 3]) -> Option<[f32; 3]> {
    let along: f32 = (0..3).map(|lane| x[lane] * axis[lane]).sum();
    unit([0, 1, 2].map(|lane| x[lane] - axis[lane] * along))
}

fn given<const N: usize>(key: &str, written: Option<Vec<f32>>) -> Result<Option<[f32; N]>, String> {
    let read = |written| numbers(key, Some(written), [1.0; N]);
    written.map(read).transpose()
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
