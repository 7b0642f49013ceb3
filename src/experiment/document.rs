//! An experiment as JSON, with all that it takes to repeat it.

use serde::Serialize;
use serde_json::{Value, json};
use twox_hash::XxHash3_128;

use super::{Comparison, Configuration, Experiment, Measurement};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Source;

/// What happened beside the measurements.
#[derive(Clone, Debug, Default)]
pub(super) struct Log {
    pub adapter: Value,
    pub drawing: Value,
    inputs: Vec<Value>,
    failures: Vec<Value>,
    skipped: Vec<Value>,
}

#[derive(Serialize)]
struct Document<'a> {
    version: &'static str,
    command: &'a [String],
    platform: String,
    adapter: &'a Value,
    drawing: &'a Value,
    seed: u64,
    points: usize,
    points_file: Option<Value>,
    tolerance: f32,
    shader: Value,
    configurations: Vec<Value>,
    rule_files: Vec<Value>,
    inputs: &'a [Value],
    failures: &'a [Value],
    skipped: &'a [Value],
    totals: Vec<Measurement>,
    ratios: Vec<Comparison>,
    measurements: &'a [Measurement],
}

impl Experiment {
    /// Notes in the JSON that materials come from this file, with a hash of it.
    pub fn note_input(&mut self, source: &Source) {
        let hash = format!("{:032x}", XxHash3_128::oneshot(source.bytes()));
        let file = source.path().to_string_lossy();
        self.log
            .inputs
            .push(json!({ "file": file, "xxh128": hash }));
    }

    /// Notes why a material, or with `None` a whole file, was not measured. The JSON has errors
    /// among its failures, and notes among what was skipped; warnings are no reasons.
    pub fn note_left_out(&mut self, material: Option<&str>, reasons: &[Diagnostic]) {
        let is_error = |reason: &Diagnostic| reason.severity() == Severity::Error;
        let (list, severity) = match reasons.iter().any(is_error) {
            true => (&mut self.log.failures, Severity::Error),
            false => (&mut self.log.skipped, Severity::Note),
        };
        let reasons = reasons.iter().filter(|x| x.severity() == severity);
        list.extend(reasons.map(|reason| {
            json!({
                "material": material,
                "file": reason.file().map(|file| file.to_string_lossy()),
                "line": reason.location().map(|location| location.line()),
                "code": reason.code(),
                "message": reason.message(),
            })
        }));
    }

    pub(super) fn json(&self) -> String {
        let describe = |(at, configuration): (usize, &Configuration)| {
            let model = configuration.options.cost_model.as_deref();
            json!({
                "name": configuration.name,
                "recipe": configuration.recipe(),
                "baseline": self.baseline(at).map(|at| &self.configurations[at].name),
                "cost_model": model.and_then(|model| model.source()).map(whole),
            })
        };
        let mut rule_files = Vec::new();
        let loaded = self
            .configurations
            .iter()
            .flat_map(|x| x.options.rules.files());
        for file in loaded.map(whole) {
            if !rule_files.contains(&file) {
                rule_files.push(file);
            }
        }
        let supplied = self.supplied.as_ref();
        let document = Document {
            version: env!("CARGO_PKG_VERSION"),
            command: &self.command,
            platform: [std::env::consts::ARCH, std::env::consts::OS].join("-"),
            adapter: &self.log.adapter,
            drawing: &self.log.drawing,
            seed: self.seed,
            points: supplied.map_or(self.points, |own| own.points.len()),
            points_file: supplied.map(|own| whole(&own.source)),
            tolerance: self.tolerance,
            shader: json!({
                "lighting": self.compile.lighting,
                "hoisting": self.compile.hoisting,
                "binding": self.compile.binding,
                "sampling": self.compile.sampling,
            }),
            configurations: self
                .configurations
                .iter()
                .enumerate()
                .map(describe)
                .collect(),
            rule_files,
            inputs: &self.log.inputs,
            failures: &self.log.failures,
            skipped: &self.log.skipped,
            totals: self.totals(),
            ratios: self.comparisons(),
            measurements: &self.measurements,
        };
        serde_json::to_string_pretty(&document).expect("all keys are strings") + "\n"
    }
}

fn whole(source: &Source) -> Value {
    json!({ "file": source.path().to_string_lossy(), "text": source.text() })
}
