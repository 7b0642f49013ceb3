//! The figures that tables, records and charts show.

use super::Measurement;
use super::measurement::microseconds;

pub(super) struct Column {
    /// As in the JSON.
    pub key: &'static str,
    pub title: &'static str,
    pub kind: Kind,
    pub value: fn(&Measurement) -> Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Count,
    /// A count that tables and charts leave out while it is zero, and that records put last.
    RareCount,
    /// It has no interval, and so no ratio.
    CompileTime,
    DrawTime,
}

pub(super) const ERROR_TITLE: &str = "largest error";
pub(super) const DRAW_KEY: &str = "draw_us";
pub(super) const CHANGE_TITLE: &str = "draw change";

const fn column(
    key: &'static str,
    title: &'static str,
    kind: Kind,
    value: fn(&Measurement) -> Option<f64>,
) -> Column {
    Column {
        key,
        title,
        kind,
        value,
    }
}

#[rustfmt::skip]
pub(super) static COLUMNS: [Column; 12] = [
    column("nodes", "DAG nodes", Kind::Count, |x| Some(x.nodes as f64)),
    column("instructions", "instructions", Kind::Count, |x| Some(x.instructions as f64)),
    column("texture_samples", "samples", Kind::Count, |x| Some(x.texture_samples as f64)),
    column("cost", "cost", Kind::Count, |x| Some(x.cost as f64)),
    column("vertex_cost", "vertex cost", Kind::RareCount, |x| Some(x.vertex_cost as f64)),
    column("prepare_cost", "prepare cost", Kind::RareCount, |x| Some(x.prepare_cost as f64)),
    column("light_cost", "light cost", Kind::RareCount, |x| Some(x.light_cost as f64)),
    column("model_price", "model price", Kind::RareCount, |x| x.model_price.map(|x| x as f64)),
    column("peak_live_values", "peak live", Kind::Count, |x| Some(x.peak_live_values as f64)),
    column("wgsl_bytes", "WGSL bytes", Kind::Count, |x| Some(x.wgsl_bytes as f64)),
    column("compile_us", "compile µs", Kind::CompileTime, |x| Some(microseconds(x.compile_time))),
    column(DRAW_KEY, "draw µs", Kind::DrawTime, |x| x.draw_time.map(microseconds)),
];

impl Column {
    /// Whether a table or a chart of these totals has it.
    pub fn is_shown(&self, totals: &[Measurement]) -> bool {
        let mut values = totals.iter().filter_map(self.value);
        values.any(|value| self.kind != Kind::RareCount || value > 0.0)
    }
}
