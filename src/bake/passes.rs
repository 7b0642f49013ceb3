//! From bands to files, with no image ever held uncompressed.
//!
//! How an output is stored depends on all its values. A few rows give a guess, with which each band
//! is compressed as soon as it is evaluated. Only after a wrong guess is there a second pass.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::atlas::Coverage;
use super::band::{Band, Sampler};
use super::encode::{BAND_ROWS, Compressed};
use super::map::{Map, Survey};
use crate::diagnostic::Diagnostic;
use crate::material::Output;
use crate::parallel;
use crate::value::Value;

/// The most rows that the guess is made from.
const PROBES: u32 = 32;

/// What has become of an output.
pub(super) struct Outcome {
    pub output: Output,
    pub survey: Survey,
    /// The file, unless the output is constant.
    pub image: Option<(Map, Vec<u8>)>,
}

/// What a pass gives for each output.
struct Pass {
    surveys: Vec<Survey>,
    bands: Vec<Vec<Compressed>>,
    coverage: Coverage,
}

pub(super) fn uniform(output: Output, value: Value) -> Outcome {
    let planes = Vec::from_iter(value.components().map(|x| vec![x]));
    Outcome {
        output,
        survey: Survey::new(output, &planes, &[1]),
        image: None,
    }
}

/// `outputs` are the sampler's results.
pub(super) fn run(
    sampler: &Sampler<'_>,
    outputs: &[Output],
    progress: &(impl Fn(usize, usize) + Sync),
) -> Result<(Vec<Outcome>, Coverage), Diagnostic> {
    let (options, size) = (sampler.options, sampler.options.size);
    let tops = (0..size)
        .step_by(BAND_ROWS as usize)
        .filter(|_| !outputs.is_empty());
    let bands = Vec::from_iter(tops.map(|top| top..size.min(top + BAND_ROWS)));
    let count = PROBES.min(bands.len() as u32);
    let probes = (0..count).map(|at| (2 * at + 1) * size / (2 * count));
    let probes = Vec::from_iter(probes.map(|row| row..row + 1));

    let done = AtomicUsize::new(0);
    let pass = |rows: &[_], maps: &[Option<&Map>], total: usize| {
        let work = |rows: &std::ops::Range<u32>| {
            let part = Pass::of(&sampler.band(rows.clone()), outputs, maps);
            if total > 0 {
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            }
            part
        };
        Pass::joined(outputs, parallel::map(rows, work))
    };
    let probe = pass(&probes, &vec![None; outputs.len()], 0)?.surveys;
    let maps = |surveys: &[Survey]| {
        Vec::from_iter(
            surveys
                .iter()
                .zip(&probe)
                .map(|(own, probe)| own.map(probe, options)),
        )
    };
    let guesses = maps(&probe);
    let mut first = pass(
        &bands,
        &Vec::from_iter(guesses.iter().map(Option::as_ref)),
        bands.len(),
    )?;

    let maps = maps(&first.surveys);
    let again = maps
        .iter()
        .zip(&guesses)
        .map(|(map, guess)| map.as_ref().filter(|_| map != guess));
    let again = Vec::from_iter(again);
    if again.iter().any(Option::is_some) {
        let wrong = || (0..outputs.len()).filter(|&at| again[at].is_some());
        wrong().for_each(|at| first.bands[at].clear());
        let mut second = pass(&bands, &again, 2 * bands.len())?;
        wrong().for_each(|at| first.bands[at] = std::mem::take(&mut second.bands[at]));
    }
    let all = outputs
        .iter()
        .zip(first.surveys)
        .zip(maps.into_iter().zip(first.bands));
    let outcomes = all.map(|((&output, survey), (map, bands))| {
        let image = map
            .map(|map| map.layout.file(bands).map(|file| (map, file)))
            .transpose()?;
        Ok(Outcome {
            output,
            survey,
            image,
        })
    });
    Ok((outcomes.collect::<Result<_, Diagnostic>>()?, first.coverage))
}

impl Pass {
    fn of(band: &Band, outputs: &[Output], maps: &[Option<&Map>]) -> Result<Pass, Diagnostic> {
        let survey = |(&output, planes): (_, &Vec<_>)| Survey::new(output, planes, &band.counts);
        let compress = |(map, planes): (&Option<&Map>, &Vec<_>)| {
            (map.iter()
                .map(|map| map.layout.compress(&band.rows, &map.channels(planes))))
            .collect()
        };
        Ok(Pass {
            surveys: outputs.iter().zip(&band.planes).map(survey).collect(),
            bands: maps
                .iter()
                .zip(&band.planes)
                .map(compress)
                .collect::<Result<_, Diagnostic>>()?,
            coverage: band.coverage,
        })
    }

    fn joined(
        outputs: &[Output],
        parts: Vec<Result<Pass, Diagnostic>>,
    ) -> Result<Pass, Diagnostic> {
        let mut all = Pass {
            surveys: outputs.iter().copied().map(Survey::empty).collect(),
            bands: outputs.iter().map(|_| Vec::new()).collect(),
            coverage: Coverage::default(),
        };
        for part in parts {
            let part = part?;
            all.surveys
                .iter_mut()
                .zip(&part.surveys)
                .for_each(|(all, own)| all.add(own));
            all.bands
                .iter_mut()
                .zip(part.bands)
                .for_each(|(all, own)| all.extend(own));
            all.coverage.add(part.coverage);
        }
        Ok(all)
    }
}
