//! The inspector: one page that holds its data as JSON, beside the script that draws it.

mod compact;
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
use crate::diagnostic::{Diagnostic, Error};
use stage::Stages;

/// The inspector of the variant that the defaults of `dag` pick: one HTML file that works offline.
///
/// `authored` is the same material [unoptimised](crate::BuildOptions::unoptimized), and both need
/// [provenance](crate::BuildOptions::provenance). `load_images` sees the evaluator of each graph's
/// thumbnails, and gives a warning for each image that it cannot bind. Those come back with the page.
///
/// ```
/// use matdag::{BuildOptions, Dag, FileSystem, Op, Properties, inspect};
///
/// let [dag, authored] = [BuildOptions::default(), BuildOptions::unoptimized()].map(|mut options| {
///     options.provenance = true;
///     Dag::build_with(Properties::new("wave"), &options, |b| b.input(Op::Time).sin() * 1.0)
/// });
/// let (page, warnings) = inspect::inspector(&dag?, &authored?, &Default::default(), |evaluator| {
///     evaluator.load_images("textures".as_ref(), &FileSystem)
/// })?;
/// assert!(page.starts_with("<!DOCTYPE html>") && warnings.is_empty());
/// # Ok::<(), matdag::Error>(())
/// ```
pub fn inspector(
    dag: &Dag,
    authored: &Dag,
    options: &CompileOptions,
    mut load_images: impl FnMut(&mut Evaluator) -> Vec<Diagnostic>,
) -> Result<(String, Vec<Diagnostic>), Error> {
    // The first graph samples every image that the second does.
    let mut warnings = None;
    let mut prepare = |evaluator: &mut Evaluator| {
        warnings.get_or_insert(load_images(evaluator));
    };
    let analysis = Analysis::new(dag, options)?;
    let provenance = analysis.provenance()?;
    let mut stages = Stages::new(provenance, &mut prepare);
    let before = stages.describe(authored, None)?;
    let after = stages.describe(&analysis.dag, Some(&analysis))?;
    let (source, origins) = panes::source(&analysis, provenance);
    let thumbnails = stages.into_thumbnails();
    let warnings = warnings.unwrap_or_default();
    let data = json!({
        "name": dag.properties().name,
        "metrics": layout::METRICS,
        "stages": { "before": before, "after": after },
        "thumbnails": thumbnails,
        "absentImages": warnings.len(),
        "origins": origins,
        "source": source,
        "instructions": panes::instructions(&analysis),
        "wgsl": panes::Pane::of(analysis.compiled.wgsl().lines()),
        "trace": panes::trace(&analysis, provenance),
        "variants": panes::variants(&compile(dag, options)?),
    });
    // Only `<` can end a script element, and in JSON it occurs only within strings.
    let data = data.to_string().replace('<', "\\u003c");
    let page = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        graph = include_str!("graph.js"),
        page = include_str!("page.js"),
        data = data,
    );
    Ok((page, warnings))
}
