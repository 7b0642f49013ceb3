//! Compiling materials under several configurations, to see what each gains and what it changes.
//!
//! ```
//! use matdag::experiment::{Configuration, Experiment};
//! use matdag::{Dag, Op, Properties};
//!
//! let mut experiment = Experiment::new(Configuration::standard());
//! experiment.run("scaled", |options| {
//!     Dag::build_with(Properties::default(), options, |b| b.input(Op::Time) * 2.0 * 3.0)
//! })?;
//! let fast = experiment.measurements().last().unwrap();
//! assert_eq!((fast.instructions, fast.rules["merge-scales"]), (1, 1));
//! # Ok::<(), matdag::Error>(())
//! ```

mod blame;
mod boundary;
mod chart;
mod column;
mod comparison;
mod configuration;
mod document;
mod measurement;
mod probe;
mod records;
mod report;
mod statistics;
#[cfg(feature = "gpu")]
mod timing;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

pub use blame::Blame;
pub use comparison::Comparison;
pub use configuration::Configuration;
pub use measurement::Measurement;
pub use report::ReportFormat;
pub use statistics::{Interval, Ratios};

use crate::compile::{CompileOptions, CompiledMaterial, compile_program};
use crate::dag::{BuildOptions, Dag};
use crate::diagnostic::Error;
use crate::ir;
use crate::material::Parameter;
use crate::source::Source;
use document::Log;
use probe::{Probe, Supplied};

/// A compile time is the shortest of so many.
const COMPILE_RUNS: usize = 3;

/// Configurations to compare, and what has been measured so far.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// Decides the points, parameter values and images that errors are measured on.
    pub seed: u64,
    /// The number of random points. They, and some hundreds on boundaries, are evaluated with the
    /// default parameters, three random sets and four sets on boundaries.
    pub points: usize,
    /// The largest error that is not blamed on a rule.
    pub tolerance: f32,
    /// How shaders are made.
    pub compile: CompileOptions,
    /// The arguments of the command that runs it, for the JSON.
    pub command: Vec<String>,
    configurations: Vec<Configuration>,
    supplied: Option<Supplied>,
    log: Log,
    /// For each material, one for each configuration.
    measurements: Vec<Measurement>,
}

impl Experiment {
    /// An experiment with 64 points and a tolerance of 0.001.
    pub fn new(configurations: Vec<Configuration>) -> Experiment {
        Experiment {
            seed: 0,
            points: 64,
            tolerance: 1e-3,
            compile: CompileOptions::default(),
            command: Vec::new(),
            configurations,
            supplied: None,
            log: Log::default(),
            measurements: Vec::new(),
        }
    }

    /// Takes errors at these points, as [`read_points`](crate::read_points) reads them, in place of
    /// the random ones and those on boundaries.
    pub fn set_points(&mut self, source: &Source) -> Result<(), Error> {
        self.supplied = Some(Supplied::read(source)?);
        Ok(())
    }

    /// Measures one material or lambda under each configuration. `build` makes it with the given
    /// options: by [`import`](crate::import), [`Dag::build_with`] or [`Dag::rebuild`].
    pub fn run(
        &mut self,
        name: &str,
        build: impl Fn(&BuildOptions) -> Result<Dag, Error>,
    ) -> Result<(), Error> {
        self.run_drawing(name, build, |_| Ok(None))
    }

    /// [`Experiment::run`], where `draw` may give the time that a GPU takes for each compiled form.
    /// A single time has no interval, and so gets no ratio; `run_timed` gives both.
    pub fn run_drawing(
        &mut self,
        name: &str,
        build: impl Fn(&BuildOptions) -> Result<Dag, Error>,
        mut draw: impl FnMut(CompiledMaterial) -> Result<Option<Duration>, Error>,
    ) -> Result<(), Error> {
        let (mut measurements, compiled) = self.measure(name, build)?;
        for (measurement, compiled) in measurements.iter_mut().zip(compiled) {
            measurement.draw_time = draw(compiled)?;
        }
        self.measurements.append(&mut measurements);
        Ok(())
    }

    /// For each configuration, all but the draw time, and what there is to draw.
    fn measure(
        &self,
        name: &str,
        build: impl Fn(&BuildOptions) -> Result<Dag, Error>,
    ) -> Result<(Vec<Measurement>, Vec<CompiledMaterial>), Error> {
        let traced = |options: &BuildOptions| {
            let mut options = options.clone();
            options.provenance = true;
            build(&options)
        };
        let reference = traced(&BuildOptions::unoptimized())?;
        let probe = Probe::new(&reference, self.seed, self.points, self.supplied.as_ref());
        let expected = probe.evaluate(&reference);
        let (mut measurements, mut materials) = (Vec::new(), Vec::new());
        for configuration in &self.configurations {
            let (compiled, compile_time) = self.timed_compile(configuration, &build)?;
            let dag = traced(&configuration.options)?;
            let measured = self.compile.lowered(&dag)?;
            let mut measurement = Measurement::new(name, configuration, &measured, &compiled);
            // A material may name its own level.
            let mut options = configuration.options.clone();
            options.math = dag.options().math;
            measurement.error = expected
                .difference(&probe.evaluate(&dag), options.math)
                .error;
            if measurement.error > self.tolerance {
                measurement.blame = Blame::find(&reference, &options, &probe, self.tolerance);
            }
            measurement.compile_time = compile_time;
            measurements.push(measurement);
            materials.push(compiled);
        }
        Ok((measurements, materials))
    }

    /// The default variant, and the time from `build` to its WGSL.
    fn timed_compile(
        &self,
        configuration: &Configuration,
        build: impl Fn(&BuildOptions) -> Result<Dag, Error>,
    ) -> Result<(CompiledMaterial, Duration), Error> {
        let once = || -> Result<_, Error> {
            let start = Instant::now();
            let built = build(&configuration.options)?;
            // In the order of `compile`, so that the figures are those of reflection.
            let mut dag = self.compile.lowered(&built)?;
            if dag.parameters().iter().any(Parameter::is_static_switch) {
                dag = Cow::Owned(dag.default_variant()?);
            }
            let program = match configuration.schedule.as_deref() {
                Some(schedule) => ir::linearize_with(&dag, schedule),
                None => ir::linearize(&dag),
            };
            let compiled = compile_program(program, &self.compile.for_dag(&dag))?;
            Ok((compiled, start.elapsed()))
        };
        let (compiled, time) = once()?;
        let time =
            (1..COMPILE_RUNS).try_fold(time, |best, _| once().map(|(_, time)| time.min(best)))?;
        Ok((compiled, time))
    }

    /// For each material in turn, one measurement for each configuration.
    pub fn measurements(&self) -> &[Measurement] {
        &self.measurements
    }

    /// The same, cut into materials.
    fn materials(&self) -> impl Iterator<Item = &[Measurement]> {
        self.measurements.chunks(self.configurations.len().max(1))
    }

    /// The rules that fired anywhere.
    fn fired(&self) -> BTreeSet<&'static str> {
        let each = self.measurements.iter().flat_map(|x| x.rules.keys());
        each.copied().collect()
    }

    /// One measurement for each configuration, over all materials: the largest peak of live values
    /// and error, and the sum of everything else.
    pub fn totals(&self) -> Vec<Measurement> {
        let mut materials = self.materials();
        let mut totals: Vec<Measurement> = materials
            .next()
            .into_iter()
            .flatten()
            .map(Measurement::as_total)
            .collect();
        for material in materials {
            totals
                .iter_mut()
                .zip(material)
                .for_each(|(total, one)| total.add(one));
        }
        totals
    }

    /// The measurements whose error is beyond the tolerance.
    pub fn deviations(&self) -> impl Iterator<Item = &Measurement> {
        self.measurements
            .iter()
            .filter(|measurement| measurement.error > self.tolerance)
    }
}
