//! Comparing configurations of the optimiser.

use std::path::PathBuf;

use matdag::experiment::{self, Configuration};
use matdag::{Code, Dag, Diagnostic, Error, Material, Source};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::failure::{Record, Result, Warned, left_out, records};
use crate::graph::Graph;
use crate::options::{BuildOptions, CompileOptions, ImportOptions};
use crate::values::named;

#[pyclass(module = "matdag._native")]
pub struct Experiment {
    experiment: experiment::Experiment,
    /// Whether parameters are baked in.
    instantiates: bool,
    /// Why materials were left out.
    failures: Vec<Error>,
}

impl Experiment {
    fn run(
        &mut self,
        name: &str,
        build: impl Fn(&matdag::BuildOptions) -> std::result::Result<Dag, Error>,
    ) -> std::result::Result<(), Error> {
        let instantiates = self.instantiates;
        self.experiment.run(name, |options| match instantiates {
            true => build(options)?.instantiate(),
            false => build(options),
        })
    }

    fn run_source(&mut self, source: &Source, options: &ImportOptions, warnings: &mut Vec<Record>) {
        self.experiment.note_input(source);
        let file = source.path();
        let read = matdag::with_materials(source, &options.0, |materials| {
            warnings.extend(records(materials.warnings()));
            for material in materials.iter() {
                let name = format!("{}#{}", file.display(), material.name());
                match self.run_material(&name, material) {
                    Ok(own) => warnings.extend(records(&own)),
                    Err(error) => warnings.push(self.leave_out(Some(&name), error.in_file(file))),
                }
            }
        });
        warnings.extend(read.err().map(|error| self.leave_out(None, error)));
    }

    fn run_material(
        &mut self,
        name: &str,
        material: Material<'_>,
    ) -> std::result::Result<Vec<Diagnostic>, Error> {
        let warnings = material.import()?.warnings;
        self.run(name, |options| Ok(material.import_with(options)?.dag))?;
        Ok(warnings)
    }

    fn leave_out(&mut self, material: Option<&str>, error: Error) -> Record {
        self.experiment.note_left_out(material, error.diagnostics());
        let warning = left_out(material, &error);
        self.failures.push(error);
        warning
    }
}

#[pymethods]
impl Experiment {
    #[new]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        recipes: Vec<String>,
        leave_one_out: Option<&str>,
        build: &BuildOptions,
        compile: &CompileOptions,
        instantiates: bool,
        points: u16,
        seed: u64,
        tolerance: f32,
    ) -> Result<Experiment> {
        let mut all = Vec::new();
        for recipe in &recipes {
            all.push(Configuration::parse_with(recipe, &build.0)?);
        }
        let expand: fn(&Configuration) -> Vec<Configuration> = match leave_one_out {
            None if all.is_empty() => |own| Configuration::standard_with(&own.options),
            None => |own| vec![own.clone()],
            Some("rules") => Configuration::leave_one_out,
            Some("groups") => Configuration::leave_one_group_out,
            Some(other) => {
                let message = format!("leave_one_out: expected `rules` or `groups`, not `{other}`");
                return Err(PyValueError::new_err(message).into());
            }
        };
        if all.is_empty() {
            all.push(Configuration::new("fast", build.0.clone()));
        }
        let mut experiment = experiment::Experiment::new(all.iter().flat_map(expand).collect());
        (experiment.points, experiment.seed) = (points.into(), seed);
        (experiment.tolerance, experiment.compile) = (tolerance, compile.0.clone());
        Ok(Experiment {
            experiment,
            instantiates,
            failures: Vec::new(),
        })
    }

    /// Measures the materials of a file or a folder. One that fails is a warning.
    fn run_path(&mut self, py: Python<'_>, path: PathBuf, options: &ImportOptions) -> Warned<()> {
        let mut warnings = Vec::new();
        py.detach(|| {
            for source in matdag::cook::sources(&[path]) {
                match source {
                    Ok(source) => self.run_source(&source, options, &mut warnings),
                    Err(error) => warnings.push(self.leave_out(None, error)),
                }
            }
        });
        ((), warnings)
    }

    fn run_graph(&mut self, py: Python<'_>, graph: &Graph) -> Result<()> {
        let name = &graph.dag.properties().name;
        Ok(py.detach(|| self.run(name, |options| graph.dag.rebuild(options)))?)
    }

    /// Fails if nothing has been measured.
    fn report(&self, format: &str) -> Result<String> {
        if self.experiment.measurements().is_empty() {
            let none = Diagnostic::error(Code::NoMaterial, "there is no material to measure");
            return Err(self.failures.first().cloned().unwrap_or(none.into()).into());
        }
        Ok(self.experiment.report(named("format", format)?))
    }
}
