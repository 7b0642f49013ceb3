//! The inspector: one page that holds its data as JSON, beside the script that draws it.

mod layout;
mod panes;
mod sheet;
mod stage;
mod thumbnails;

use serde_json::json;

use super::analysis::Analysis;
use crate::backend::cpu::Evaluator;
use crate::compile::{CompileOptions, compile};
use crate::dag::Dag;
use crate::diagnostic::Error;
use stage::Stages;

/// The inspector of the variant that the defaults of `dag` pick: one HTML file that works offline.
///
/// `authored` is the same material [unoptimised](crate::BuildOptions::unoptimized), and both need
/// [provenance](crate::BuildOptions::provenance). `prepare` sees the evaluator of each graph's
/// thumbnails, and can bind images.
pub fn inspector(
    dag: &Dag,
    authored: &Dag,
    options: &CompileOptions,
    mut prepare: impl FnMut(&mut Evaluator),
) -> Result<String, Error> {
    let analysis = Analysis::new(dag, options)?;
    let provenance = analysis.provenance()?;
    let mut stages = Stages::new(provenance, &mut prepare);
    let before = stages.describe(authored, None)?;
    let after = stages.describe(&analysis.dag, Some(&analysis))?;
    let (source, origins) = panes::source(&analysis, provenance);
    let data = json!({
        "name": dag.properties().name,
        "metrics": layout::METRICS,
        "stages": { "before": before, "after": after },
        "thumbnails": stages.into_thumbnails(),
        "origins": origins,
        "source": source,
        "instructions": panes::instructions(&analysis),
        "wgsl": panes::Pane::of(analysis.compiled.wgsl().lines()),
        "trace": panes::trace(&analysis, provenance),
        "variants": panes::variants(&compile(dag, options)?),
    });
    // Only `<` can end a script element, and in JSON it occurs only within strings.
    let data = data.to_string().replace('<', "\\u003c");
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        graph = include_str!("graph.js"),
        page = include_str!("page.js"),
        data = data,
    ))
}
