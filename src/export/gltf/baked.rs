//! Baking a slot's values into an image, and measuring how far the image is off them.

use std::array;
use std::sync::Arc;

use super::slot::{Factors, Rule, Slot, bounds, decoded};
use crate::backend::cpu::Point;
use crate::bake::{BakeOptions, planes};
use crate::dag::Dag;
use crate::diagnostic::{Code, Error, Severity};
use crate::export::Job;
use crate::images::{Image, Texels};
use crate::mesh::Mesh;
use crate::parallel;
use crate::value::{Lanes, Rate};

/// The side of the grid that measures. As a prime, it keeps no step with the texels.
const GRID: u32 = 61;

/// The factors of a slot and, unless they say it all, a PNG file. Without `meshes`, the unit square
/// is baked.
pub(super) fn bake(
    slot: &Slot,
    lambda: &Dag,
    meshes: Option<Arc<[Mesh]>>,
    job: &mut Job<'_>,
) -> Result<(Factors, Option<Vec<u8>>), Error> {
    let mut evaluator = job.evaluator(lambda);
    let size = if slot.texture.is_some() {
        job.options.size
    } else {
        GRID
    };
    evaluator.set_step(1.0 / job.options.size as f32);
    let mut options = BakeOptions {
        size,
        meshes,
        ..BakeOptions::default()
    };
    let mut values = if lambda.root().rate() == Rate::Varying {
        let (values, warnings) = planes(&evaluator, &options).or_else(|cause| {
            job.lose(format!(
                "a flat square is baked in place of the mesh: {}",
                cause.message()
            ));
            options.meshes = None;
            planes(&evaluator, &options)
        })?;
        job.pass_on(warnings);
        values
    } else {
        evaluator
            .evaluate(&[Point::default()])
            .get(0, 0)
            .lanes()
            .map(|x| vec![x])
    };
    let [low, mean, high] = settle(slot, &mut values, job);

    let is_even =
        (slot.channels()).all(|(at, _)| high[at] - low[at] <= 1e-5 * high[at].abs().max(1.0));
    // These two have no factor that could hold a constant.
    let needs_texture = match slot.rule {
        Rule::Normal => mean[0].hypot(mean[1]) > 1e-4,
        Rule::Occlusion => mean[0] < 1.0,
        _ => false,
    };
    if slot.texture.is_none() && !is_even {
        job.lose(format!(
            "glTF has no texture for {}, so its mean is taken",
            slot.name()
        ));
    }
    if slot.texture.is_none() || (is_even && !needs_texture) {
        return Ok((
            Factors {
                low: mean,
                high: mean,
                turn: 0.0,
            },
            None,
        ));
    }
    let (factors, side) = (
        slot.factors(low, high),
        if is_even { 1 } else { size as usize },
    );
    let row = |&row: &usize| {
        let texel = |at: usize| slot.texel(array::from_fn(|lane| values[lane][at]), factors);
        Vec::from_iter((row * side..(row + 1) * side).map(texel))
    };
    let texels = parallel::map(&Vec::from_iter(0..side), row).concat();
    if !is_even {
        (options.size, options.padding) = (GRID, 0);
        let [mean, most] = error(
            slot,
            factors,
            &texels,
            side,
            &planes(&evaluator, &options)?.0,
        );
        let name = slot.name();
        let message = format!(
            "{name} baked at {side} by {side}: the error is {mean:.4} on average, {most:.4} at most"
        );
        job.tell(Severity::Note, Code::Dropped, message);
    }
    let image = Image::new(side as u32, side as u32, Texels::U8(texels))?;
    Ok((factors, Some(image.encode()?)))
}

/// Holds the values within glTF's bounds, and puts the mean where there is no number. Gives the
/// least, the mean and the most.
fn settle(slot: &Slot, values: &mut [Vec<f32>; 4], job: &mut Job<'_>) -> [Lanes; 3] {
    let [mut low, mut mean, mut high] = [[1.0; 4]; 3];
    for (at, output) in slot.channels() {
        let [least, most] = bounds(output, &values[at]);
        let (mut sum, mut count, mut range) = (0.0, 0.0, [f32::INFINITY, f32::NEG_INFINITY]);
        for x in values[at].iter_mut().filter(|x| !x.is_nan()) {
            range = [range[0].min(*x), range[1].max(*x)];
            *x = x.clamp(least, most);
            (sum, count) = (sum + f64::from(*x), count + 1.0);
        }
        if count == 0.0 {
            job.lose(format!(
                "`{output}` is not a number, so its default is taken"
            ));
            let default = output.default_value().broadcast()[at];
            (range, sum, count) = ([default; 2], default.into(), 1.0);
        } else if range[0] < least - 1e-3 || range[1] > most + 1e-3 {
            job.lose(format!(
                "`{output}` is held within the range that glTF allows"
            ));
        }
        [low[at], high[at]] = range.map(|x| x.clamp(least, most));
        mean[at] = (sum / count) as f32;
        values[at]
            .iter_mut()
            .filter(|x| x.is_nan())
            .for_each(|x| *x = mean[at]);
    }
    [low, mean, high]
}

/// The mean and the largest difference between the filtered image and `exact`, a grid of true
/// values. A channel that passes 1 counts as a share of its peak.
fn error(
    slot: &Slot,
    factors: Factors,
    texels: &[[u8; 4]],
    side: usize,
    exact: &[Vec<f32>; 4],
) -> [f32; 2] {
    let taps = |index: usize| {
        let x = ((index as f32 + 0.5) / GRID as f32 * side as f32 - 0.5).max(0.0);
        [
            (x as usize, 1.0 - x.fract()),
            ((x as usize + 1).min(side - 1), x.fract()),
        ]
    };
    let truth = |channel: usize, point: usize| exact[channel][point];
    let (mut sum, mut count, mut most) = (0.0, 0.0_f32, 0.0_f32);
    for point in 0..GRID.pow(2) as usize {
        let mut filtered = [0.0; 4];
        for (y, tall) in taps(point / GRID as usize) {
            for (x, wide) in taps(point % GRID as usize) {
                let texel = decoded(
                    texels[y * side + x].map(|x| f32::from(x) / 255.0),
                    slot.is_srgb,
                );
                filtered = array::from_fn(|at| filtered[at] + texel[at] * tall * wide);
            }
        }
        let got = slot.values(filtered, factors);
        let off =
            |(at, _): (usize, _)| (got[at] - truth(at, point)).abs() / factors.high[at].max(1.0);
        for off in slot.channels().map(off).filter(|x| x.is_finite()) {
            (sum, count, most) = (sum + off, count + 1.0, most.max(off));
        }
    }
    [sum / count.max(1.0), most]
}
