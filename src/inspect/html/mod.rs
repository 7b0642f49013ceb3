//! The inspector: one page that holds its data as JSON, beside the script that draws it.
//!
//! `script/data.d.ts` describes that JSON. Its figures come from the ledger and the analysis, as
//! those of `explain` do.

mod files;
mod graph;
mod material;
mod page;
mod parameters;
mod pictures;
mod problems;
mod sheet;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::diff::{Finding, diff};
use crate::backend::cpu::Evaluator;
use crate::compile::CompileOptions;
use crate::dag::Dag;
use crate::diagnostic::{Diagnostic, Error};
pub use page::Host;
use pictures::{Lit, Pictures};
use problems::Problem;

/// The inspector of the variant that the defaults of `dag` pick: one HTML file that works offline.
///
/// `authored` is the same material [unoptimised](crate::BuildOptions::unoptimized), and both need
/// [provenance](crate::BuildOptions::provenance). `load_images` sees the evaluator of each
/// picture, and gives a warning for each image that it cannot bind. Those come back with the page.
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
    let pictures = Pictures::new(&mut load_images, Lit::Drawn);
    let (inspection, warnings) = Inspection::with(dag, authored, options, pictures)?;
    let update = Update {
        materials: vec![&inspection.0],
        ..Update::default()
    };
    Ok((page::offline(&update.to_json()), warnings))
}

/// The [`inspector`] of two materials, with the places where [`diff`] finds that they part.
///
/// Each side is a DAG and the same as it was authored. `load_images` is told which side an
/// evaluator is of, and the warnings come back by side.
pub fn diff_inspector(
    sides: [(&Dag, &Dag); 2],
    options: &CompileOptions,
    mut load_images: impl FnMut(usize, &mut Evaluator) -> Vec<Diagnostic>,
) -> Result<(String, [Vec<Diagnostic>; 2]), Error> {
    // The findings name rows, so they must be of the graphs that are shown.
    let [a, b] = sides.map(|(dag, _)| options.lowered(dag));
    let diff = diff(&*a?, &*b?, options)?;
    let [a, b] = [0, 1].map(|side| {
        let mut load_images = |evaluator: &mut Evaluator| load_images(side, evaluator);
        let pictures = Pictures::new(&mut load_images, Lit::Drawn);
        Inspection::with(sides[side].0, sides[side].1, options, pictures)
    });
    let ((a, of_a), (b, of_b)) = (a?, b?);
    let update = Update {
        materials: vec![&a.0, &b.0],
        comparison: Some(Comparison {
            findings: &diff.findings,
            shares_shader: diff.shares_shader(),
        }),
        ..Update::default()
    };
    Ok((page::offline(&update.to_json()), [of_a, of_b]))
}

/// All that a [live page](live_page) shows of a material, but for the lit picture.
#[derive(Clone, Debug)]
pub struct Inspection(Box<RawValue>);

impl Inspection {
    /// Takes what [`inspector`] takes, and gives the same warnings.
    pub fn new(
        dag: &Dag,
        authored: &Dag,
        options: &CompileOptions,
        mut load_images: impl FnMut(&mut Evaluator) -> Vec<Diagnostic>,
    ) -> Result<(Inspection, Vec<Diagnostic>), Error> {
        let pictures = Pictures::new(&mut load_images, Lit::LeftToHost);
        Inspection::with(dag, authored, options, pictures)
    }

    fn with(
        dag: &Dag,
        authored: &Dag,
        options: &CompileOptions,
        pictures: Pictures<'_>,
    ) -> Result<(Inspection, Vec<Diagnostic>), Error> {
        let (material, warnings) = material::describe(dag, authored, options, pictures)?;
        let json = to_raw_value(&material).expect("its keys are strings");
        Ok((Inspection(json), warnings))
    }
}

/// The inspector without a material. It takes each [`live_update`] from its host, and keeps its view
/// and its selection from one to the next.
pub fn live_page(host: Host) -> String {
    page::live(host)
}

/// The JSON that gives a [live page](live_page) its material, with the warnings and errors of the
/// latest attempt to read it. Errors are shown at their lines, over the graph of `last_good`.
pub fn live_update(last_good: Option<&Inspection>, problems: &[Diagnostic]) -> String {
    let update = Update {
        materials: last_good.iter().map(|own| &*own.0).collect(),
        comparison: None,
        problems: problems.iter().map(Problem::new).collect(),
    };
    update.to_json()
}

#[derive(Default, Serialize)]
struct Update<'a> {
    materials: Vec<&'a RawValue>,
    comparison: Option<Comparison<'a>>,
    problems: Vec<Problem<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Comparison<'a> {
    findings: &'a [Finding],
    shares_shader: bool,
}

impl Update<'_> {
    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("its keys are strings")
    }
}

/// Whether a field can be left out, which halves the page of a large graph.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
