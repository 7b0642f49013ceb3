//! Medians with their intervals, and ratios over many materials.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::Serialize;

/// The chance that the true median lies below an interval, and again that it lies above.
const TAIL: f64 = 0.025;

/// A figure, and the bounds that hold its true value at least 19 times in 20. They are equal to it
/// if it was counted, not timed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// The figure.
    pub value: f64,
    /// The lower bound.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
}

impl Interval {
    /// The median of independent samples. The bounds are two of the samples, chosen by the sign
    /// test, which assumes no distribution. That needs six samples; of fewer, they are the extremes.
    ///
    /// ```
    /// let samples = [5.0, 3.0, 4.0, 90.0, 2.0, 6.0, 7.0, 8.0, 1.0];
    /// let median = matdag::experiment::Interval::of_median(samples).unwrap();
    /// assert_eq!((median.low, median.value, median.high), (2.0, 5.0, 8.0));
    /// ```
    pub fn of_median(samples: impl IntoIterator<Item = f64>) -> Option<Interval> {
        let mut sorted = Vec::from_iter(samples);
        sorted.sort_by(f64::total_cmp);
        let (last, outside) = (sorted.len().checked_sub(1)?, outside(sorted.len()));
        Some(Interval {
            value: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            low: sorted[outside],
            high: sorted[last - outside],
        })
    }

    /// The median ratio of times that were taken in the same rounds.
    pub fn of_ratio(times: &[Duration], baseline: &[Duration]) -> Option<Interval> {
        Pair::of_times(times, baseline).ratio()
    }

    /// A ratio as a change, such as `-17% (-20% to -14%)`. If the bounds take in 1, it is `none`.
    pub fn change(self) -> impl Display {
        let percent = |ratio: f64| match 100.0 * (ratio - 1.0) {
            small if small.abs() < 9.95 => format!("{small:+.1}%"),
            large => format!("{large:+.0}%"),
        };
        fmt::from_fn(move |f| {
            let change = match self.shows_change() {
                true => percent(self.value),
                false => "none".into(),
            };
            f.pad(&format!(
                "{change} ({} to {})",
                percent(self.low),
                percent(self.high)
            ))
        })
    }

    /// Whether a ratio differs from 1 beyond its bounds.
    pub fn shows_change(self) -> bool {
        !(self.low..=self.high).contains(&1.0)
    }
}

/// How many of the sorted samples lie outside the interval, at each end.
fn outside(count: usize) -> usize {
    // The binomial's terms, as logarithms because the first underflows for many samples.
    let (mut term, mut tail) = (-(count as f64) * std::f64::consts::LN_2, 0.0);
    let is_unlikely = |below: &usize| {
        tail += term.exp();
        term += ((count - below) as f64 / (below + 1) as f64).ln();
        tail <= TAIL
    };
    (0..count).take_while(is_unlikely).count().saturating_sub(1)
}

/// One material's figure and that of its baseline in each round. A count has one round.
pub(super) struct Pair(pub Vec<[f64; 2]>);

impl Pair {
    pub fn of_times(times: &[Duration], baseline: &[Duration]) -> Pair {
        let rounds = times.iter().zip(baseline);
        Pair(Vec::from_iter(
            rounds.map(|(x, y)| [x, y].map(Duration::as_secs_f64)),
        ))
    }

    /// `None` if the baseline is zero.
    pub fn ratio(&self) -> Option<Interval> {
        Interval::of_median(self.0.iter().filter_map(ratio))
    }

    /// The baseline's median, and that times the median ratio.
    fn typical(&self) -> Option<[f64; 2]> {
        let side = |side: usize| median(self.0.iter().map(|round| round[side]));
        let baseline = side(1)?;
        let own = self.ratio().map(|ratio| ratio.value * baseline);
        Some([own.filter(|_| self.0.len() > 1).or(side(0))?, baseline])
    }
}

fn ratio(&[own, baseline]: &[f64; 2]) -> Option<f64> {
    (baseline > 0.0).then(|| own / baseline)
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    Interval::of_median(values).map(|median| median.value)
}

/// A figure against a baseline, over several materials.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ratios {
    /// The materials that have a ratio, since their baseline is not zero.
    pub materials: usize,
    /// Those of them whose ratio is zero.
    pub zeros: usize,
    /// The ratio of the sums, which the dearest materials decide.
    pub total: Interval,
    /// The median of the ratios.
    pub median: Interval,
    /// The geometric mean of the ratios that are not zero, if there are any.
    pub geometric_mean: Option<Interval>,
}

impl Ratios {
    /// Takes each material's times and those of its baseline, round by round.
    pub fn of_times<'t>(
        materials: impl IntoIterator<Item = (&'t [Duration], &'t [Duration])>,
    ) -> Option<Ratios> {
        let pair = |(times, baseline)| Pair::of_times(times, baseline);
        Ratios::new(&Vec::from_iter(materials.into_iter().map(pair)))
    }

    pub(super) fn new(pairs: &[Pair]) -> Option<Ratios> {
        let typical = Vec::from_iter(pairs.iter().filter_map(Pair::typical));
        let rounds = pairs.iter().map(|pair| pair.0.len()).min()?;
        // Each round gives the statistic once more, and their spread bounds it.
        let bounded = |statistic: fn(&[[f64; 2]]) -> Option<f64>| {
            let in_round =
                |at: usize| statistic(&Vec::from_iter(pairs.iter().map(|pair| pair.0[at])));
            let spread = Interval::of_median((0..rounds).filter_map(in_round))?;
            let value = statistic(&typical)?;
            Some(Interval {
                value,
                low: spread.low.min(value),
                high: spread.high.max(value),
            })
        };
        let ratios = typical.iter().filter_map(ratio);
        Some(Ratios {
            materials: ratios.clone().count(),
            zeros: ratios.filter(|&ratio| ratio == 0.0).count(),
            total: bounded(|all| ratio(&[0, 1].map(|side| all.iter().map(|x| x[side]).sum())))?,
            median: bounded(|all| median(all.iter().filter_map(ratio)))?,
            geometric_mean: bounded(geometric_mean),
        })
    }
}

fn geometric_mean(all: &[[f64; 2]]) -> Option<f64> {
    let ratios = all.iter().filter_map(ratio).filter(|&ratio| ratio > 0.0);
    let count = ratios.clone().count();
    (count > 0).then(|| (ratios.map(f64::ln).sum::<f64>() / count as f64).exp())
}
