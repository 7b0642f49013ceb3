//! Timing that holds up on a busy machine.

use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 15;
/// Long enough for the clock, short enough that some batches run undisturbed.
const BATCH_SECONDS: f64 = 0.002;

/// A job for [`fastest`], whose result is kept from the optimiser and then dropped.
pub fn job<T>(mut run: impl FnMut() -> T) -> impl FnMut() {
    move || drop(black_box(run()))
}

/// The seconds that one call of each job takes, in its fastest batch. The jobs take turns, so
/// that a slow spell hits them all.
pub fn fastest<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (job, best) in jobs.iter_mut().zip(&mut best) {
            let calls = (BATCH_SECONDS / *best).ceil().max(1.0);
            let start = Instant::now();
            (0..calls as u32).for_each(|_| job());
            *best = best.min(start.elapsed().as_secs_f64() / calls);
        }
    }
    best
}

pub fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let upper = sorted.get(sorted.len() / 2)?;
    Some((sorted[(sorted.len() - 1) / 2] + upper) / 2.0)
}

pub fn lowest(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}
