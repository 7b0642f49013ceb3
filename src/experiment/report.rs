//! An experiment as a table, CSV or JSON.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use super::measurement::{COLUMNS, Column, ERROR_TITLE};
use super::{Experiment, Measurement, chart};
use crate::named_enum::named_enum;

named_enum! {
    /// How an experiment is written out.
    #[derive(Default)]
    pub enum ReportFormat {
        /// The totals of each configuration, the rules that fired, and any blame.
        #[default]
        Table = "table",
        /// A row for each material and configuration.
        Csv = "csv",
        /// Every measurement, and the totals.
        Json = "json",
        /// Bar charts of the totals.
        Svg = "svg",
    }
}

/// With more configurations than this, the table counts the rules of the first only.
const RULE_COLUMNS: usize = 8;

impl Experiment {
    /// Writes out what has been measured.
    pub fn report(&self, format: ReportFormat) -> String {
        match format {
            ReportFormat::Table => fmt::from_fn(|f| self.table(f)).to_string(),
            ReportFormat::Csv => fmt::from_fn(|f| self.csv(f)).to_string(),
            ReportFormat::Json => self.json(),
            ReportFormat::Svg => {
                chart::write(&self.totals(), &self.columns(), &self.subject()).to_string()
            }
        }
    }

    /// The columns that have figures.
    fn columns(&self) -> Vec<&'static Column> {
        let has_figures = |column: &&Column| {
            self.measurements
                .iter()
                .any(|x| (column.value)(x).is_some())
        };
        COLUMNS.iter().filter(has_figures).collect()
    }

    fn fired(&self) -> BTreeSet<&'static str> {
        self.measurements
            .iter()
            .flat_map(|x| x.rules.keys().copied())
            .collect()
    }

    fn subject(&self) -> String {
        match self.measurements.len() / self.configurations.len().max(1) {
            1 => self.measurements[0].material.clone(),
            count => format!("{count} materials in all"),
        }
    }

    fn table(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (totals, columns) = (self.totals(), self.columns());
        let titles = columns
            .iter()
            .map(|column| column.title)
            .chain([ERROR_TITLE]);
        let mut rows = vec![row("configuration", titles)];
        for total in &totals {
            let figures = columns
                .iter()
                .map(|column| format!("{:.0}", (column.value)(total).unwrap_or(0.0)));
            rows.push(row(
                &total.configuration,
                figures.chain([total.error_text()]),
            ));
        }
        write!(f, "{}\n\n{}", self.subject(), aligned(&rows))?;

        let shown = if totals.len() > RULE_COLUMNS {
            1
        } else {
            totals.len()
        };
        let with_rules = || {
            totals[..shown]
                .iter()
                .filter(|total| !total.rules.is_empty())
        };
        let mut rows = vec![row("rule", with_rules().map(|total| &total.configuration))];
        for rule in self
            .fired()
            .into_iter()
            .filter(|rule| with_rules().any(|total| total.rules.contains_key(rule)))
        {
            rows.push(row(
                rule,
                with_rules().map(|total| total.rules.get(rule).unwrap_or(&0)),
            ));
        }
        if rows.len() > 1 {
            write!(f, "\n{}", aligned(&rows))?;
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

    fn csv(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fired = self.fired();
        write!(f, "material,configuration")?;
        let keys = COLUMNS
            .iter()
            .map(|column| column.key)
            .chain(["error", "blame"]);
        keys.chain(fired.iter().copied())
            .try_for_each(|key| write!(f, ",{}", field(key)))?;
        writeln!(f)?;
        for one in &self.measurements {
            write!(f, "{},{}", field(&one.material), field(&one.configuration))?;
            for column in &COLUMNS {
                write!(
                    f,
                    ",{}",
                    (column.value)(one)
                        .map(|x| x.to_string())
                        .unwrap_or_default()
                )?;
            }
            let blamed = one
                .blame
                .as_ref()
                .map(|blame| blame.rules.join(" "))
                .unwrap_or_default();
            write!(f, ",{:?},{}", one.error, field(&blamed))?;
            fired
                .iter()
                .try_for_each(|rule| write!(f, ",{}", one.rules.get(rule).unwrap_or(&0)))?;
            writeln!(f)?;
        }
        Ok(())
    }

    fn json(&self) -> String {
        #[derive(serde::Serialize)]
        struct Document<'a> {
            seed: u64,
            points: usize,
            tolerance: f32,
            totals: Vec<Measurement>,
            measurements: &'a [Measurement],
        }
        let Experiment {
            seed,
            points,
            tolerance,
            ref measurements,
            ..
        } = *self;
        let document = Document {
            seed,
            points,
            tolerance,
            totals: self.totals(),
            measurements,
        };
        serde_json::to_string_pretty(&document).expect("all keys are strings") + "\n"
    }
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

/// Text as a CSV field. An apostrophe keeps a spreadsheet from running it as a formula.
fn field(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        "'"
    } else {
        ""
    };
    if text.contains([',', '"', '\n', '\r']) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}
