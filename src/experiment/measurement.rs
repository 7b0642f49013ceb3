//! What is found out about one material under one configuration.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Serialize, Serializer};

use super::{Blame, Configuration, Interval};
use crate::compile::CompiledMaterial;
use crate::dag::Dag;

/// One material under one configuration. Figures about the shader are those of the default variant.
#[derive(Clone, Debug, Default, Serialize)]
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
    /// The cost of a pixel. It and the next three are the shader's
    /// [`Estimates`](crate::backend::wgsl::Estimates), which reflection gives too.
    pub cost: u64,
    /// The cost of a vertex.
    pub vertex_cost: u64,
    /// With lighting, the cost of preparing a pixel and answering the environment.
    pub prepare_cost: u64,
    /// With lighting, the cost of each light.
    pub light_cost: u64,
    /// The DAG's price in the configuration's own cost model, if it has one.
    pub model_price: Option<u64>,
    /// The most varying values that the instruction list needs at once.
    pub peak_live_values: u64,
    /// The length of the complete WGSL module.
    pub wgsl_bytes: u64,
    /// From the start of building or importing to the WGSL.
    #[serde(rename = "compile_us", serialize_with = "as_microseconds")]
    pub compile_time: Duration,
    /// What a GPU took to draw with it, if that was measured: the median of the samples.
    #[serde(rename = "draw_us", serialize_with = "as_optional_microseconds")]
    pub draw_time: Option<Duration>,
    /// The draw time in each round; empty in a total.
    #[serde(rename = "draw_samples_us", serialize_with = "all_as_microseconds")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub draw_samples: Vec<Duration>,
    /// The draw time over that of the [baseline](Configuration::baseline); `None` in a total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_ratio: Option<Interval>,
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
        let model = configuration.options.cost_model.as_deref();
        Measurement {
            material: material.to_owned(),
            configuration: configuration.name.clone(),
            nodes: dag.nodes().len() as u64,
            instructions: estimates.instructions.into(),
            texture_samples: estimates.texture_samples.into(),
            cost: estimates.cost.into(),
            vertex_cost: estimates.vertex_cost.into(),
            prepare_cost: estimates.prepare_cost.into(),
            light_cost: estimates.light_cost.into(),
            model_price: model.map(|model| dag.cost(model)),
            peak_live_values: compiled.ir().peak_live_values() as u64,
            wgsl_bytes: compiled.wgsl().len() as u64,
            rules,
            ..Measurement::default()
        }
    }

    /// The median of the samples in microseconds, with its bounds.
    pub(super) fn draw_interval(&self) -> Option<Interval> {
        Interval::of_median(self.draw_samples.iter().copied().map(microseconds))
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
            draw_samples: Vec::new(),
            draw_ratio: None,
            blame: None,
            ..self.clone()
        }
    }

    pub(super) fn add(&mut self, other: &Measurement) {
        self.nodes += other.nodes;
        self.instructions += other.instructions;
        self.texture_samples += other.texture_samples;
        self.cost += other.cost;
        self.vertex_cost += other.vertex_cost;
        self.prepare_cost += other.prepare_cost;
        self.light_cost += other.light_cost;
        self.model_price = sum(self.model_price, other.model_price);
        self.peak_live_values = self.peak_live_values.max(other.peak_live_values);
        self.wgsl_bytes += other.wgsl_bytes;
        self.compile_time += other.compile_time;
        self.draw_time = sum(self.draw_time, other.draw_time);
        self.error = self.error.max(other.error);
        for (rule, count) in &other.rules {
            *self.rules.entry(rule).or_default() += count;
        }
    }
}

fn sum<T: std::ops::Add<Output = T>>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}

pub(super) fn microseconds(time: Duration) -> f64 {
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

fn all_as_microseconds<S: Serializer>(
    times: &[Duration],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(times.iter().copied().map(microseconds))
}
