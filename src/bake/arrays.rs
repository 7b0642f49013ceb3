//! Baking into arrays of floats, as they are and with no files.

use super::atlas::{Atlas, Coverage};
use super::band::Sampler;
use super::encode::BAND_ROWS;
use super::{BakeOptions, check_bounds, frozen_inputs};
use crate::backend::cpu::{Evaluator, Point, interleave};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::value::Rate;
use crate::{limits, parallel};

/// The bands that are held at once beside the arrays.
const BANDS: usize = 64;

/// For each result of a material or lambda, its lanes at each texel, row by row from the top; only
/// one texel if the result is uniform. A texel far from every mesh is not a number. Gives the
/// warnings too.
pub fn bake_arrays(
    evaluator: &Evaluator,
    options: &BakeOptions,
) -> Result<(Vec<Vec<f32>>, Vec<Diagnostic>), Error> {
    check_bounds(options)?;
    let (program, size) = (evaluator.program(), options.size);
    let results = Vec::from_iter(program.results().map(|value| &program[value]));
    let varying = (results.iter().enumerate()).filter(|(_, own)| own.rate() == Rate::Varying);
    let varying = Vec::from_iter(varying.map(|(result, own)| (result, own.ty().width())));
    let lanes: u64 = varying.iter().map(|&(_, lanes)| lanes as u64).sum();
    if u64::from(size * size) * lanes * 4 > limits::BAKE_BYTES {
        let limit = limits::BAKE_BYTES >> 20;
        let message = format!("arrays of size {size} would pass the limit of {limit} MiB in all");
        return Err(Diagnostic::error(Code::Limit, message).into());
    }
    let meshes = options.meshes.as_deref();
    let mut sampler = Sampler {
        evaluator: evaluator.clone(),
        atlas: meshes.map(|own| Atlas::new(own, options)).transpose()?,
        options,
        results: varying,
    };
    sampler.evaluator.set_step(1.0 / size as f32);

    let uniform = evaluator.evaluate(&[Point::default()]);
    let mut arrays = Vec::from_iter(uniform.at(0).map(|x| Vec::from_iter(x.components())));
    for &(result, lanes) in &sampler.results {
        arrays[result] = Vec::with_capacity((size * size) as usize * lanes);
    }
    let mut coverage = Coverage::default();
    let tops = (0..size).step_by(BAND_ROWS as usize).filter(|_| lanes > 0);
    for tops in Vec::from_iter(tops).chunks(BANDS) {
        for band in parallel::map(tops, |&top| sampler.band(top..size.min(top + BAND_ROWS))) {
            coverage.add(band.coverage);
            for (&(result, _), planes) in sampler.results.iter().zip(&band.planes) {
                interleave(planes, &mut arrays[result]);
            }
        }
    }
    let overlap = sampler.atlas.and_then(|own| own.overlap_warning(coverage));
    let warnings = frozen_inputs(program, options).into_iter().chain(overlap);
    Ok((arrays, warnings.collect()))
}
