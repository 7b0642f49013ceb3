//! An experiment as flat rows, one for each material and configuration: CSV, or JSON records.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use serde::{Serialize, Serializer};

use super::column::{COLUMNS, Column, Kind};
use super::{Configuration, Experiment, Measurement};

/// Every record of an experiment has the same keys, in the same order.
struct Record(Vec<(String, Cell)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Cell {
    Text(String),
    Count(Option<u64>),
    Real(Option<f64>),
    Error(f32),
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, cell)| (key, cell)))
    }
}

impl Experiment {
    pub(super) fn csv(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut line = |fields: Vec<String>| writeln!(f, "{}", fields.join(","));
        let header = Record::new(&Measurement::default(), "", None, &self.fired());
        line(header.0.iter().map(|(key, _)| field(key)).collect())?;
        let cells = |record: Record| record.0.iter().map(|(_, cell)| cell.csv()).collect();
        self.records().into_iter().map(cells).try_for_each(line)
    }

    pub(super) fn json_records(&self) -> String {
        serde_json::to_string_pretty(&self.records()).expect("all keys are strings") + "\n"
    }

    fn records(&self) -> Vec<Record> {
        let recipes = Vec::from_iter(self.configurations.iter().map(Configuration::recipe));
        let (fired, mut records) = (self.fired(), Vec::new());
        for all in self.materials() {
            for (at, own) in all.iter().enumerate() {
                let baseline = self.baseline(at).map(|baseline| &all[baseline]);
                records.push(Record::new(own, &recipes[at], baseline, &fired));
            }
        }
        records
    }
}

impl Record {
    fn new(
        own: &Measurement,
        recipe: &str,
        baseline: Option<&Measurement>,
        fired: &BTreeSet<&str>,
    ) -> Record {
        let figure = |column: &Column| match (column.kind, (column.value)(own)) {
            (Kind::Count | Kind::RareCount, x) => (column.key, Cell::Count(x.map(|x| x as u64))),
            (Kind::CompileTime | Kind::DrawTime, x) => (column.key, Cell::Real(x)),
        };
        let (rare, usual): (Vec<_>, Vec<_>) =
            COLUMNS.iter().partition(|x| x.kind == Kind::RareCount);
        let text = |text: &str| Cell::Text(text.to_owned());
        let blamed = own.blame.as_ref().map(|blame| blame.rules.join(" "));
        let dearer = baseline.filter(|baseline| baseline.cost > 0);
        let (time, ratio) = (own.draw_interval(), own.draw_ratio);

        let mut cells = vec![
            ("material", text(&own.material)),
            ("configuration", text(&own.configuration)),
        ];
        cells.extend(usual.into_iter().map(figure));
        cells.extend([
            ("error", Cell::Error(own.error)),
            ("blame", Cell::Text(blamed.unwrap_or_default())),
        ]);
        cells.extend(rare.into_iter().map(figure));
        cells.extend([
            ("recipe", text(recipe)),
            ("baseline", text(baseline.map_or("", |x| &x.configuration))),
            (
                "cost_ratio",
                Cell::Real(dearer.map(|x| own.cost as f64 / x.cost as f64)),
            ),
            ("draw_us_low", Cell::Real(time.map(|x| x.low))),
            ("draw_us_high", Cell::Real(time.map(|x| x.high))),
            ("draw_ratio", Cell::Real(ratio.map(|x| x.value))),
            ("draw_ratio_low", Cell::Real(ratio.map(|x| x.low))),
            ("draw_ratio_high", Cell::Real(ratio.map(|x| x.high))),
        ]);
        let counts = Vec::from_iter(fired.iter().map(|&rule| {
            let is_taken = cells.iter().any(|&(key, _)| key == rule);
            let key = if is_taken {
                format!("rule:{rule}")
            } else {
                rule.to_owned()
            };
            (
                key,
                Cell::Count(Some(own.rules.get(rule).copied().unwrap_or(0))),
            )
        }));
        let cells = cells.into_iter().map(|(key, cell)| (key.to_owned(), cell));
        Record(cells.chain(counts).collect())
    }
}

impl Cell {
    fn csv(&self) -> String {
        match self {
            Cell::Text(text) => field(text),
            Cell::Count(count) => count.map(|x| x.to_string()).unwrap_or_default(),
            Cell::Real(real) => real.map(|x| x.to_string()).unwrap_or_default(),
            Cell::Error(error) => format!("{error:?}"),
        }
    }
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
