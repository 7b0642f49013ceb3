//! Evaluating some rows of texels. A bake never holds more of its values than a band for each thread.

use std::ops::Range;

use super::BakeOptions;
use super::atlas::{Atlas, Coverage, Spot};
use crate::backend::cpu::{Evaluator, Point, Values};
use crate::material::Scope;

/// The samples that are evaluated at once. Their points stay in the cache.
const CHUNK: usize = 1024;

/// The mean of each texel's samples.
pub(super) struct Band {
    pub rows: Range<u32>,
    /// By result and lane. A texel with no sample is not a number.
    pub planes: Vec<Vec<Vec<f32>>>,
    /// How many samples each texel has.
    pub counts: Vec<u8>,
    pub coverage: Coverage,
}

pub(super) struct Sampler<'a> {
    pub evaluator: Evaluator,
    /// `None` for the unit square.
    pub atlas: Option<Atlas<'a>>,
    pub options: &'a BakeOptions,
    /// Each result that is wanted, with its lanes.
    pub results: Vec<(usize, usize)>,
}

impl Sampler<'_> {
    pub fn band(&self, rows: Range<u32>) -> Band {
        let texels = rows.len() * self.options.size as usize;
        let planes = self
            .results
            .iter()
            .map(|&(_, lanes)| vec![vec![f32::NAN; texels]; lanes]);
        let mut band = Band {
            rows,
            planes: planes.collect(),
            counts: vec![0; texels],
            coverage: Coverage::default(),
        };
        match &self.atlas {
            Some(atlas) => self.on_mesh(atlas, &mut band),
            None => self.on_square(&mut band),
        }
        band
    }

    /// The square lies in the plane z = 0 with y up, so that v runs against the bitangent.
    fn on_square(&self, band: &mut Band) {
        let BakeOptions { size, samples, .. } = *self.options;
        let (side, top) = (size * samples, band.rows.start);
        let (mut texels, mut points) = (Vec::with_capacity(CHUNK), Vec::with_capacity(CHUNK));
        for y in top * samples..band.rows.end * samples {
            for x in 0..side {
                let [u, v] = [x, y].map(|index| (index as f32 + 0.5) / side as f32);
                texels.push(((y / samples - top) * size + x / samples) as usize);
                points.push(Point {
                    position: [u, 1.0 - v, 0.0],
                    view: [u, 1.0 - v, 1.0],
                    ..Point::at_uv([u, v])
                });
                if points.len() == CHUNK {
                    self.add(band, &texels, &self.evaluator.evaluate(&points));
                    texels.clear();
                    points.clear();
                }
            }
        }
        self.add(band, &texels, &self.evaluator.evaluate(&points));
    }

    fn on_mesh(&self, atlas: &Atlas<'_>, band: &mut Band) {
        let parameters = self.evaluator.program().parameters().iter();
        let names = Vec::from_iter(
            parameters
                .filter(|own| own.scope == Scope::Vertex)
                .map(|own| &*own.name),
        );
        let evaluate = |spots: &[Spot]| {
            let points = Vec::from_iter(spots.iter().map(|&spot| atlas.point(spot)));
            // A neighbour is a texel away on the plane of the same triangle.
            let neighbour = |at: usize, [du, dv]: [f32; 2]| {
                let Spot {
                    triangle,
                    place: [x, y],
                } = spots[at];
                let place = [x + f64::from(du), y + f64::from(dv)];
                atlas.point(Spot { triangle, place })
            };
            (self.evaluator).evaluate_among(&points, &atlas.attributes(&names, spots), &neighbour)
        };
        let (mut texels, mut spots) = (Vec::with_capacity(CHUNK), Vec::with_capacity(CHUNK));
        band.coverage = atlas.sample(band.rows.clone(), |texel, spot| {
            texels.push(texel);
            spots.push(spot);
            if spots.len() == CHUNK {
                self.add(band, &texels, &evaluate(&spots));
                texels.clear();
                spots.clear();
            }
        });
        self.add(band, &texels, &evaluate(&spots));
    }

    /// A running mean, unlike a sum and a division, gives equal samples back to the bit.
    fn add(&self, band: &mut Band, texels: &[usize], values: &Values) {
        let weights = Vec::from_iter(texels.iter().map(|&texel| {
            band.counts[texel] += 1;
            f32::from(band.counts[texel]).recip()
        }));
        for (&(result, _), planes) in self.results.iter().zip(&mut band.planes) {
            for (lane, plane) in planes.iter_mut().enumerate() {
                let samples = values
                    .plane(result, lane)
                    .expect("only varying results are wanted");
                for ((&texel, &weight), &x) in texels.iter().zip(&weights).zip(samples) {
                    let mean = &mut plane[texel];
                    *mean = if weight == 1.0 {
                        x
                    } else {
                        *mean + (x - *mean) * weight
                    };
                }
            }
        }
    }
}
