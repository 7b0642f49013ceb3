//! The arrays of a mesh, and how each spreads over its corners.

use openusd::sdf::Value;
use openusd::usd::{Attribute, Prim};

use super::Result;
use super::value::{metadata, value_of};

/// A corner of a face, by its positions in a mesh's lists.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub face: usize,
    pub point: usize,
    pub index: usize,
}

#[derive(Clone, Copy)]
enum Interpolation {
    Constant,
    Face,
    Point,
    Corner,
}

pub(super) struct Primvar {
    values: Vec<[f32; 3]>,
    indices: Vec<i32>,
    interpolation: Interpolation,
}

impl Primvar {
    /// `None` if it is absent or empty.
    pub fn read(prim: &Prim, name: &str) -> Result<Option<Primvar>> {
        let attribute = prim.attribute(name);
        let values = vectors(&attribute)?;
        if values.is_empty() {
            return Ok(None);
        }
        let interpolation = match metadata(&attribute, "interpolation")?.as_deref() {
            Some("uniform") => Interpolation::Face,
            Some("vertex" | "varying") => Interpolation::Point,
            Some("faceVarying") => Interpolation::Corner,
            None if name == "normals" => Interpolation::Point,
            _ => Interpolation::Constant,
        };
        let indices = integers(&prim.attribute(format!("{name}:indices")))?;
        Ok(Some(Primvar {
            values,
            indices,
            interpolation,
        }))
    }

    /// `None` if the arrays are too short.
    pub fn at(&self, corner: Corner) -> Option<[f32; 3]> {
        let mut at = match self.interpolation {
            Interpolation::Constant => 0,
            Interpolation::Face => corner.face,
            Interpolation::Point => corner.point,
            Interpolation::Corner => corner.index,
        };
        if !self.indices.is_empty() {
            at = usize::try_from(*self.indices.get(at)?).ok()?;
        }
        self.values.get(at).copied()
    }
}

pub(super) fn integers(attribute: &Attribute) -> Result<Vec<i32>> {
    Ok(match value_of(attribute)? {
        Some((Value::IntVec(all), _)) => all,
        _ => Vec::new(),
    })
}

/// An array of up to three floats each, padded with zeros.
pub(super) fn vectors(attribute: &Attribute) -> Result<Vec<[f32; 3]>> {
    fn each<T>(all: Vec<T>, lanes: impl Fn(T) -> [f32; 3]) -> Vec<[f32; 3]> {
        all.into_iter().map(lanes).collect()
    }
    Ok(match value_of(attribute)?.map(|(value, _)| value) {
        Some(Value::FloatVec(all)) => each(all, |x| [x, 0.0, 0.0]),
        Some(Value::DoubleVec(all)) => each(all, |x| [x as f32, 0.0, 0.0]),
        Some(Value::HalfVec(all)) => each(all, |x| [x.into(), 0.0, 0.0]),
        Some(Value::Float(x)) => vec![[x, 0.0, 0.0]],
        Some(Value::Double(x)) => vec![[x as f32, 0.0, 0.0]],
        Some(Value::Vec3f(v)) => vec![[v.x, v.y, v.z]],
        Some(Value::Vec2fVec(all)) => each(all, |v| [v.x, v.y, 0.0]),
        Some(Value::Vec2dVec(all)) => each(all, |v| [v.x as f32, v.y as f32, 0.0]),
        Some(Value::Vec2hVec(all)) => each(all, |v| [v.x.into(), v.y.into(), 0.0]),
        Some(Value::Vec4fVec(all)) => each(all, |v| [v.x, v.y, v.z]),
        Some(value) => {
            let all: Vec<openusd::gf::Vec3f> = value.cast().unwrap_or_default();
            each(all, |v| [v.x, v.y, v.z])
        }
        None => Vec::new(),
    })
}
