//! Baking a lambda into floats, for a caller that packs its own images.

use super::atlas::Atlas;
use super::band::{Band, Sampler};
use super::encode::BAND_ROWS;
use super::{BakeOptions, frozen_inputs};
use crate::backend::cpu::Evaluator;
use crate::diagnostic::Diagnostic;
use crate::parallel;

/// The four lanes of a varying lambda at each texel, row by row, and the warnings. A texel far from
/// every mesh is not a number.
pub(crate) fn planes(
    evaluator: &Evaluator,
    options: &BakeOptions,
) -> Result<([Vec<f32>; 4], Vec<Diagnostic>), Diagnostic> {
    let (meshes, size) = (options.meshes.as_deref(), options.size);
    let sampler = Sampler {
        evaluator: evaluator.clone(),
        atlas: meshes.map(|own| Atlas::new(own, options)).transpose()?,
        options,
        results: vec![(0, 4)],
    };
    let tops = Vec::from_iter((0..size).step_by(BAND_ROWS as usize));
    let band = |&top: &u32| sampler.band(top..size.min(top + BAND_ROWS));
    let (mut planes, mut all) = <([Vec<f32>; 4], super::atlas::Coverage)>::default();
    for Band {
        planes: own,
        coverage,
        ..
    } in parallel::map(&tops, band)
    {
        all.add(coverage);
        std::iter::zip(&mut planes, &own[0]).for_each(|(plane, rows)| plane.extend(rows));
    }
    let overlap = sampler.atlas.and_then(|atlas| atlas.overlap_warning(all));
    let frozen = frozen_inputs(evaluator.program(), options);
    Ok((planes, frozen.into_iter().chain(overlap).collect()))
}
