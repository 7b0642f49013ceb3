//! What went, and what it saved: as text and as JSON.

use std::fmt;

use serde_json::{Value, json};

use super::{Level, OutputError, Simplified, Step};

/// The most names that a line of text lists.
const LISTED: usize = 12;

impl fmt::Display for Simplified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.original.properties().name.escape_debug();
        writeln!(f, "{name}: {} {}", self.cost_title(), self.original_cost)?;
        for (number, level) in self.levels.iter().enumerate() {
            writeln!(f)?;
            if self.levels.len() > 1 {
                write!(f, "level {number}, ")?;
            }
            if level.footprint() > 0.0 {
                write!(f, "footprint {}, ", level.footprint())?;
            }
            self.write_level(f, level)?;
        }
        Ok(())
    }
}

impl Simplified {
    pub(super) fn cost_title(&self) -> &'static str {
        if self.options.lit { "lit cost" } else { "cost" }
    }

    /// The cost of a level as a share of the original's.
    pub(super) fn ratio(&self, level: &Level) -> f64 {
        match self.original_cost {
            0 => 1.0,
            original => f64::from(level.cost()) / f64::from(original),
        }
    }

    fn write_level(&self, f: &mut fmt::Formatter<'_>, level: &Level) -> fmt::Result {
        let (cost, ratio, bound) = (level.cost(), self.ratio(level), level.max_error());
        let (mean, worst) = (level.mean_error(), level.worst_error());
        writeln!(
            f,
            "bound {bound}: cost {cost} ({ratio:.2} of the original), mean error {mean:.4}, worst {worst:.4}"
        )?;
        if level.steps().is_empty() {
            return writeln!(f, "  no step saves anything within the bound");
        }
        writeln!(f, "    saved   error  step")?;
        for step in level.steps() {
            write!(f, "  {:>7}  {:.4}  ", step.saved, step.mean_error)?;
            if let Some(node) = &step.node {
                write!(f, "`{}`: ", node.escape_debug())?;
            }
            writeln!(f, "{}", step.change)?;
            if !step.gone.is_empty() {
                writeln!(f, "{:21}gone: {}", "", list(&step.gone))?;
            }
        }
        writeln!(f, "     mean   worst  output")?;
        for own in level.errors() {
            let (mean, worst, name) = (own.mean(), own.worst(), own.name().escape_debug());
            writeln!(f, "  {mean:>7.4}  {worst:.4}  {name}")?;
        }
        if !level.idle_parameters().is_empty() {
            writeln!(f, "  without effect: {}", list(level.idle_parameters()))?;
        }
        if level.moves_to_vertices {
            writeln!(
                f,
                "  for meshes with edges of at most {}",
                self.options.edge()
            )?;
        }
        Ok(())
    }

    /// The report as one JSON object.
    pub fn to_json(&self) -> String {
        let step = |step: &Step| {
            json!({
                "change": step.change,
                "node": step.node,
                "gone": step.gone,
                "saved": step.saved,
                "cost": step.cost,
                "mean_error": number(step.mean_error),
            })
        };
        let output = |own: &OutputError| json!({ "name": own.name(), "mean": number(own.mean()), "worst": number(own.worst()) });
        let level = |level: &Level| {
            json!({
                "footprint": number(level.footprint()),
                "max_error": number(level.max_error()),
                "cost": level.cost(),
                "mean_error": number(level.mean_error()),
                "worst_error": number(level.worst_error()),
                "errors": Vec::from_iter(level.errors().map(output)),
                "steps": Vec::from_iter(level.steps().iter().map(step)),
                "idle_parameters": level.idle_parameters(),
            })
        };
        let report = json!({
            "material": self.original.properties().name,
            "lit": self.options.lit,
            "seed": self.options.seed,
            "vertex_spacing": number(self.options.edge()),
            "original_cost": self.original_cost,
            "levels": Vec::from_iter(self.levels.iter().map(level)),
        });
        format!("{report:#}\n")
    }
}

/// With the digits of the `f32`, and not those of the nearest `f64`.
fn number(x: f32) -> Value {
    x.to_string().parse().unwrap_or_default()
}

pub(super) fn list(names: &[String]) -> String {
    let quoted = |name: &String| format!("`{}`", name.escape_debug());
    let listed = Vec::from_iter(names.iter().take(LISTED).map(quoted)).join(", ");
    match names.len().saturating_sub(LISTED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
