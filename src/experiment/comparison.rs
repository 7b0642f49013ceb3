//! Each configuration against its baseline.

use std::collections::BTreeMap;

use serde::Serialize;

use super::column::{COLUMNS, Column, DRAW_KEY, Kind};
use super::statistics::Pair;
use super::{Experiment, Measurement, Ratios};

/// One configuration against its [baseline](super::Configuration::baseline), over all materials.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The configuration's name.
    pub configuration: String,
    /// The baseline's name.
    pub baseline: String,
    /// By the figure's key in the JSON, such as `cost` or `draw_us`. One that is always zero in the
    /// baseline is absent.
    pub figures: BTreeMap<&'static str, Ratios>,
}

impl Comparison {
    pub(super) fn draw(&self) -> Option<&Ratios> {
        self.figures.get(DRAW_KEY)
    }
}

impl Experiment {
    /// A comparison for each configuration that is not its own baseline.
    pub fn comparisons(&self) -> Vec<Comparison> {
        let each = (0..self.configurations.len()).map(|at| self.comparison(at));
        each.flatten().collect()
    }

    pub(super) fn comparison(&self, at: usize) -> Option<Comparison> {
        let baseline = self.baseline(at)?;
        let ratios = |column: &Column| {
            let pairs = self
                .materials()
                .map(|all| column.pair(&all[at], &all[baseline]));
            Some((column.key, Ratios::new(&Vec::from_iter(pairs.flatten()))?))
        };
        Some(Comparison {
            configuration: self.configurations[at].name.clone(),
            baseline: self.configurations[baseline].name.clone(),
            figures: COLUMNS.iter().filter_map(ratios).collect(),
        })
    }

    /// The position of the baseline of the configuration at this position, unless that is itself.
    pub(super) fn baseline(&self, at: usize) -> Option<usize> {
        let wanted = self.configurations[at].baseline.as_ref();
        let position = self
            .configurations
            .iter()
            .position(|x| Some(&x.name) == wanted);
        Some(position.unwrap_or(0)).filter(|&baseline| baseline != at)
    }
}

impl Column {
    pub(super) fn pair(&self, own: &Measurement, baseline: &Measurement) -> Option<Pair> {
        match self.kind {
            Kind::Count | Kind::RareCount => {
                Some(Pair(vec![[(self.value)(own)?, (self.value)(baseline)?]]))
            }
            Kind::CompileTime => None,
            Kind::DrawTime if own.draw_samples.is_empty() => None,
            Kind::DrawTime => Some(Pair::of_times(&own.draw_samples, &baseline.draw_samples)),
        }
    }
}
