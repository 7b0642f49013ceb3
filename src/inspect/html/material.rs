//! A material: its files, its parameters and its variants.

use serde::Serialize;

use super::files::{Files, Text};
use super::parameters;
use super::pictures::Pictures;
use super::sheet::{self, Sheet};
use crate::compile::{CompileOptions, Variant, compile};
use crate::dag::Dag;
use crate::diagnostic::{Diagnostic, Error};
use crate::inspect::analysis::{Analysis, provenance};
use crate::material::Parameter;

/// Variants besides the chosen one get sheets until they have this many nodes between them.
const FURTHER_NODES: usize = 10_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Material<'d> {
    name: &'d str,
    files: Vec<Text>,
    parameters: Vec<parameters::Entry<'d>>,
    /// The chosen one first.
    variants: Vec<Entry>,
    images: Vec<String>,
    absent_images: usize,
}

#[derive(Serialize)]
struct Entry {
    /// The settings of the static switches that lead here.
    settings: Vec<Vec<(String, bool)>>,
    reason: String,
    cost: u32,
    instructions: u32,
    samples: u32,
    hash: String,
    sheet: Option<Sheet>,
}

impl Entry {
    fn new(variant: &Variant) -> Entry {
        let (parameters, estimates) = (variant.ir().parameters(), variant.shader().estimates());
        let settings = variant.keys().iter().map(|key| {
            let named = key.iter();
            Vec::from_iter(named.map(|&(switch, on)| (parameters[switch.index()].name.clone(), on)))
        });
        Entry {
            settings: settings.collect(),
            reason: variant.reason().to_owned(),
            cost: estimates.cost,
            instructions: estimates.instructions,
            samples: estimates.texture_samples,
            hash: variant.shader().hash().to_string(),
            sheet: None,
        }
    }

    /// `dag` with this variant as its default.
    fn chosen_in(&self, dag: &Dag) -> Result<Dag, Error> {
        let mut dag = dag.clone();
        for (name, on) in &self.settings[0] {
            dag.set_default(name, *on)?;
        }
        Ok(dag)
    }
}

pub(super) fn describe<'d>(
    dag: &'d Dag,
    authored: &'d Dag,
    options: &CompileOptions,
    mut pictures: Pictures<'_>,
) -> Result<(Material<'d>, Vec<Diagnostic>), Error> {
    let mut files = Files::default();
    for source in &provenance(dag)?.sources {
        files.add(source);
    }
    let chosen = Analysis::new(dag, options)?;
    let entries = |variants: &[Variant]| Vec::from_iter(variants.iter().map(Entry::new));
    let mut variants = match dag.parameters().iter().any(Parameter::is_static_switch) {
        true => entries(compile(dag, options)?.variants()),
        false => entries(chosen.compiled.variants()),
    };
    variants[0].sheet = Some(sheet::describe(
        &chosen,
        authored,
        &mut files,
        &mut pictures,
    )?);
    let mut nodes = 0;
    for variant in &mut variants[1..] {
        if nodes >= FURTHER_NODES {
            break;
        }
        let analysis = Analysis::new(&variant.chosen_in(dag)?, options)?;
        let authored = variant.chosen_in(authored)?;
        nodes += analysis.dag.nodes().len() + authored.nodes().len();
        variant.sheet = Some(sheet::describe(
            &analysis,
            &authored,
            &mut files,
            &mut pictures,
        )?);
    }
    let (images, warnings) = pictures.finish()?;
    let material = Material {
        name: &dag.properties().name,
        parameters: parameters::describe(dag, authored, &mut files),
        files: files.into_texts(),
        variants,
        images,
        absent_images: warnings.len(),
    };
    Ok((material, warnings))
}
