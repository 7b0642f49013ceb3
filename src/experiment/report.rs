//! The forms of an experiment's report, and its tables.

use std::fmt::{self, Display, Formatter};

use super::column::{CHANGE_TITLE, COLUMNS, Column, ERROR_TITLE, Kind};
use super::{Comparison, Experiment, Interval, Measurement, Ratios, chart};
use crate::named_enum::named_enum;

named_enum! {
    /// How an experiment is written out.
    #[derive(Default)]
    pub enum ReportFormat {
        /// The totals and ratios of each configuration, the rules that fired, and any blame.
        #[default]
        Table = "table",
        /// A row for each material and configuration.
        Csv = "csv",
        /// Every measurement, the totals and ratios, and what it takes to repeat the run.
        Json = "json",
        /// Bar charts of the totals.
        Svg = "svg",
        /// The rows of the CSV, as a JSON array of flat objects.
        Records = "records",
    }
}

/// With more configurations than this, the table counts the rules of the first only.
const RULE_COLUMNS: usize = 8;

/// What the tables and the chart show.
pub(super) struct Summary {
    pub subject: String,
    /// The columns that have figures.
    pub columns: Vec<&'static Column>,
    /// One for each configuration.
    pub totals: Vec<Measurement>,
    /// One for each configuration too.
    pub comparisons: Vec<Option<Comparison>>,
    /// With more than one, ratios have a median and a mean.
    pub materials: usize,
}

/// One way to make a single ratio of many.
pub(super) struct Average {
    pub title: &'static str,
    of: fn(&Ratios) -> Option<Interval>,
    /// The number of materials that it covers.
    count: fn(&Ratios) -> usize,
}

pub(super) const AVERAGES: [Average; 2] = [
    Average {
        title: "median ratio",
        of: |ratios| Some(ratios.median),
        count: |ratios| ratios.materials,
    },
    Average {
        title: "geometric mean",
        of: |ratios| ratios.geometric_mean,
        count: |ratios| ratios.materials - ratios.zeros,
    },
];

impl Experiment {
    /// Writes out what has been measured.
    pub fn report(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Table => fmt::from_fn(|f| self.tables(f)).to_string(),
            ReportFormat::Csv => fmt::from_fn(|f| self.csv(f)).to_string(),
            ReportFormat::Json => self.json(),
            ReportFormat::Svg => chart::write(&self.summary()).to_string(),
            ReportFormat::Records => self.json_records(),
        }
    }

    fn summary(&self) -> Summary {
        let (totals, count) = (self.totals(), self.materials().count());
        let mut subject = match count {
            1 => self.measurements[0].material.clone(),
            count => format!("{count} materials in all"),
        };
        if let Some(adapter) = self.log.adapter["name"].as_str() {
            subject += &format!(", drawn on {adapter}");
        }
        Summary {
            subject,
            columns: COLUMNS.iter().filter(|x| x.is_shown(&totals)).collect(),
            comparisons: (0..totals.len()).map(|at| self.comparison(at)).collect(),
            materials: count,
            totals,
        }
    }

    fn tables(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let summary = self.summary();
        write!(
            f,
            "{}\n\n{}",
            summary.subject,
            aligned(&summary.total_rows())
        )?;
        let averages = AVERAGES.iter().filter(|_| summary.materials > 1);
        let ratios = averages.map(|average| summary.ratio_rows(average));
        for rows in ratios.chain([self.rule_rows(&summary.totals)]) {
            if rows.len() > 1 {
                write!(f, "\n{}", aligned(&rows))?;
            }
        }
        for Measurement {
            material,
            configuration,
            error,
            blame,
            ..
        } in self.deviations()
        {
            writeln!(f, "\n`{configuration}` changes {material} by {error:.1e}.")?;
            match blame {
                Some(blame) => write!(f, "{blame}")?,
                None => writeln!(f, "No rule does it: the graph is built differently.")?,
            }
        }
        Ok(())
    }

    fn rule_rows(&self, totals: &[Measurement]) -> Vec<Vec<String>> {
        let shown = if totals.len() > RULE_COLUMNS {
            &totals[..1]
        } else {
            totals
        };
        let with_rules = || shown.iter().filter(|total| !total.rules.is_empty());
        let mut rows = vec![row("rule", with_rules().map(|total| &total.configuration))];
        for rule in self.fired() {
            if with_rules().any(|total| total.rules.contains_key(rule)) {
                let counts = with_rules().map(|total| total.rules.get(rule).unwrap_or(&0));
                rows.push(row(rule, counts));
            }
        }
        rows
    }
}

impl Summary {
    /// For each configuration, the change in its total draw time; `None` if none has one.
    pub fn draw_changes(&self) -> Option<Vec<String>> {
        let total = |x: &Option<Comparison>| Some(x.as_ref()?.draw()?.total);
        let totals = self.comparisons.iter().map(total);
        let has_any = totals.clone().any(|total| total.is_some());
        has_any.then(|| totals.map(change).collect())
    }

    fn total_rows(&self) -> Vec<Vec<String>> {
        let changes = self.draw_changes();
        let titles = self.columns.iter().map(|column| column.title);
        let titles = titles.chain(changes.is_some().then_some(CHANGE_TITLE));
        let mut rows = vec![row("configuration", titles.chain([ERROR_TITLE]))];
        for (at, total) in self.totals.iter().enumerate() {
            let figure = |column: &&Column| match (column.value)(total) {
                Some(value) => format!("{value:.0}"),
                None => "-".into(),
            };
            let figures = self.columns.iter().map(figure);
            let figures = figures.chain(changes.as_ref().map(|changes| changes[at].clone()));
            rows.push(row(
                &total.configuration,
                figures.chain([total.error_text()]),
            ));
        }
        rows
    }

    fn ratio_rows(&self, average: &Average) -> Vec<Vec<String>> {
        let columns = || self.columns.iter().filter(|x| x.kind != Kind::CompileTime);
        let titles = columns().map(|column| match column.kind {
            Kind::DrawTime => CHANGE_TITLE,
            _ => column.title,
        });
        let mut rows = vec![row(average.title, ["baseline"].into_iter().chain(titles))];
        for comparison in self.comparisons.iter().flatten() {
            let ratios = columns().map(|column| average.text(comparison, column, self.materials));
            let cells = [comparison.baseline.clone()].into_iter().chain(ratios);
            rows.push(row(&comparison.configuration, cells));
        }
        rows
    }
}

impl Average {
    /// It says so if it covers fewer than all `materials`.
    pub fn text(&self, comparison: &Comparison, column: &Column, materials: usize) -> String {
        let ratios = comparison.figures.get(column.key);
        match (ratios.and_then(self.of), ratios.map_or(0, self.count)) {
            (ratio, _) if column.kind == Kind::DrawTime => change(ratio),
            (Some(ratio), count) if count < materials => format!("{:.3} (n={count})", ratio.value),
            (Some(ratio), _) => format!("{:.3}", ratio.value),
            (None, _) => "-".into(),
        }
    }
}

fn change(ratio: Option<Interval>) -> String {
    ratio.map_or("-".into(), |ratio| ratio.change().to_string())
}

fn row(name: &str, cells: impl Iterator<Item = impl ToString>) -> Vec<String> {
    [name.to_owned()]
        .into_iter()
        .chain(cells.map(|cell| cell.to_string()))
        .collect()
}

/// Names to the left, figures to the right.
fn aligned(rows: &[Vec<String>]) -> impl Display {
    let width = |at: usize| {
        rows.iter()
            .map(|row| row[at].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    fmt::from_fn(move |f| {
        rows.iter().try_for_each(|row| {
            write!(f, "{:1$}", row[0], widths[0])?;
            row.iter()
                .zip(&widths)
                .skip(1)
                .try_for_each(|(cell, &width)| write!(f, "  {cell:>width$}"))?;
            writeln!(f)
        })
    })
}
