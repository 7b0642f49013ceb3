//! What is found out about one material under one configuration.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{Blame, Configuration};
use crate::compile::CompiledMaterial;
use crate::dag::{Dag, PixelCost};

/// One material under one configuration. Figures about the shader are those of the default variant.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The material's name; empty in a total.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub material: String,
    /// The configuration's name.
    pub configuration: String,
    /// The nodes that the DAG's root reaches.
    pub nodes: u64,
    /// Operations for each pixel, not counting loads, constants and writes.
    pub instructions: u64,
    /// Those that sample a texture.
    pub texture_samples: u64,
    /// The DAG's price in the configuration's cost model.
    pub cost: u64,
    /// The most varying values that the instruction list needs at once.
    pub peak_live_values: u64,
    /// The length of the complete WGSL module.
    pub wgsl_bytes: u64,
    /// From the start of building or importing to the WGSL.
    #[serde(rename = "compile_us", serialize_with = "as_microseconds")]
    pub compile_time: Duration,
    /// What a GPU took to draw with it, if that was measured.
    #[serde(rename = "draw_us", serialize_with = "as_optional_microseconds")]
    pub draw_time: Option<Duration>,
    /// The largest `|got - want| / max(1, |want|)` against the unoptimised graph. It is infinite if
    /// a finite value stopped being so, or, in strict math, if one that was not finite changed.
    pub error: f32,
    /// How often each rule fired, if it did.
    pub rules: BTreeMap<&'static str, u64>,
    /// The cause of an error beyond the tolerance.
    pub blame: Option<Blame>,
}

impl Measurement {
    /// All but the times and the error.
    pub(super) fn new(
        material: &str,
        configuration: &Configuration,
        dag: &Dag,
        compiled: &CompiledMaterial,
    ) -> Measurement {
        let mut rules = BTreeMap::new();
        dag.rewrites()
            .for_each(|rule| *rules.entry(rule).or_default() += 1);
        let estimates = compiled.shader().estimates();
        Measurement {
            material: material.to_owned(),
            configuration: configuration.name.clone(),
            nodes: dag.nodes().len() as u64,
            instructions: estimates.instructions.into(),
            texture_samples: estimates.texture_samples.into(),
            cost: dag.cost(
                configuration
                    .options
                    .cost_model
                    .as_deref()
                    .unwrap_or(&PixelCost),
            ),
            peak_live_values: compiled.ir().peak_live_values() as u64,
            wgsl_bytes: compiled.wgsl().len() as u64,
            compile_time: Duration::ZERO,
            draw_time: None,
            error: 0.0,
            rules,
            blame: None,
        }
    }

    pub(super) fn error_text(&self) -> String {
        match self.error {
            0.0 => "0".into(),
            error => format!("{error:.1e}"),
        }
    }

    pub(super) fn as_total(&self) -> Measurement {
        Measurement {
            material: String::new(),
            blame: None,
            ..self.clone()
        }
    }

    pub(super) fn add(&mut self, other: &Measurement) {
        self.nodes += other.nodes;
        self.instructions += other.instructions;
        self.texture_samples += other.texture_samples;
        self.cost += other.cost;
        self.peak_live_values = self.peak_live_values.max(other.peak_live_values);
        self.wgsl_bytes += other.wgsl_bytes;
        self.compile_time += other.compile_time;
        self.draw_time = self
            .draw_time
            .into_iter()
            .chain(other.draw_time)
            .reduce(|a, b| a + b);
        self.error = self.error.max(other.error);
        for (rule, count) in &other.rules {
            *self.rules.entry(rule).or_default() += count;
        }
    }
}

/// A figure that tables, CSV and charts show.
pub(super) struct Column {
    /// As in the JSON.
    pub key: &'static str,
    pub title: &'static str,
    pub value: fn(&Measurement) -> Option<f64>,
}

pub(super) const ERROR_TITLE: &str = "largest error";

pub(super) const COLUMNS: [Column; 8] = [
    Column {
        key: "nodes",
        title: "DAG nodes",
        value: |x| Some(x.nodes as f64),
    },
    Column {
        key: "instructions",
        title: "instructions",
        value: |x| Some(x.instructions as f64),
    },
    Column {
        key: "texture_samples",
        title: "samples",
        value: |x| Some(x.texture_samples as f64),
    },
    Column {
        key: "cost",
        title: "cost",
        value: |x| Some(x.cost as f64),
    },
    Column {
        key: "peak_live_values",
        title: "peak live",
        value: |x| Some(x.peak_live_values as f64),
    },
    Column {
        key: "wgsl_bytes",
        title: "WGSL bytes",
        value: |x| Some(x.wgsl_bytes as f64),
    },
    Column {
        key: "compile_us",
        title: "compile µs",
        value: |x| Some(microseconds(x.compile_time)),
    },
    Column {
        key: "draw_us",
        title: "draw µs",
        value: |x| x.draw_time.map(microseconds),
    },
];

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

fn as_microseconds<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    microseconds(*time).serialize(serializer)
}

fn as_optional_microseconds<S: Serializer>(
    time: &Option<Duration>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    time.map(microseconds).serialize(serializer)
}
