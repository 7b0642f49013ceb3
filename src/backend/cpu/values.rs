//! What an evaluation gives.

use crate::value::{Type, Value};

/// The results of a program at a list of points, in the order of
/// [`Program::results`](crate::ir::Program::results).
#[derive(Clone, Debug)]
pub struct Values {
    points: usize,
    results: Vec<Stored>,
}

#[derive(Clone, Debug)]
enum Stored {
    Uniform(Value),
    /// One plane for each lane.
    Varying(Type, Vec<Vec<f32>>),
}

impl Values {
    /// The results that have no uniform value take the `planes`, in order.
    pub(super) fn new(
        points: usize,
        results: impl Iterator<Item = (Type, Option<Value>)>,
        planes: Vec<Vec<f32>>,
    ) -> Values {
        let mut planes = planes.into_iter();
        let results = results.map(|(ty, uniform)| match uniform {
            Some(value) => Stored::Uniform(value),
            None => Stored::Varying(ty, planes.by_ref().take(ty.width()).collect()),
        });
        Values {
            points,
            results: results.collect(),
        }
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.points
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.points == 0
    }

    /// One lane of a result at all points, unless the result is uniform.
    pub(crate) fn plane(&self, result: usize, lane: usize) -> Option<&[f32]> {
        match &self.results[result] {
            Stored::Uniform(_) => None,
            Stored::Varying(_, planes) => Some(&planes[lane]),
        }
    }

    /// Appends a result's lanes, point by point. A uniform one is only ever one row.
    pub(crate) fn append_rows(&self, result: usize, rows: &mut Vec<f32>) {
        match &self.results[result] {
            Stored::Uniform(value) if rows.is_empty() => rows.extend(value.components()),
            Stored::Uniform(_) => {}
            Stored::Varying(_, planes) => interleave(planes, rows),
        }
    }

    /// One result at one point.
    ///
    /// # Panics
    ///
    /// If there is no such point or result.
    #[inline]
    pub fn get(&self, point: usize, result: usize) -> Value {
        assert!(point < self.points, "there is no point {point}");
        match &self.results[result] {
            Stored::Uniform(value) => *value,
            Stored::Varying(ty, planes) => {
                let lanes =
                    std::array::from_fn(|lane| planes.get(lane).map_or(0.0, |plane| plane[point]));
                Value::from_lanes(*ty, lanes)
            }
        }
    }

    /// All results at one point. It panics like [`Values::get`].
    pub fn at(&self, point: usize) -> impl ExactSizeIterator<Item = Value> {
        (0..self.results.len()).map(move |result| self.get(point, result))
    }
}

/// Appends one to four planes of one length as rows.
pub(crate) fn interleave(planes: &[Vec<f32>], rows: &mut Vec<f32>) {
    fn of_width<const N: usize>(planes: &[Vec<f32>], rows: &mut Vec<f32>) {
        let count = planes[0].len();
        let planes: [&[f32]; N] = std::array::from_fn(|lane| &planes[lane][..count]);
        let start = rows.len();
        rows.resize(start + count * N, 0.0);
        for (at, row) in (0..count).zip(rows[start..].as_chunks_mut::<N>().0) {
            *row = planes.map(|plane| plane[at]);
        }
    }
    match planes.len() {
        1 => rows.extend_from_slice(&planes[0]),
        2 => of_width::<2>(planes, rows),
        3 => of_width::<3>(planes, rows),
        _ => of_width::<4>(planes, rows),
    }
}
