use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use matdag::dag::Rule;
use matdag::experiment::{Configuration, Experiment, ReportFormat};
use matdag::runtime::{DrawOptions, DrawTimer, Gpu};
use matdag::{BuildOptions, Code, Dag, Diagnostic, Error, Material, Math, Severity, Source};

use crate::compile::CompileArgs;
use crate::eval::Device;
use crate::input::{InputArgs, folder_of, named, open};
use crate::output::{self, OutputArgs};
use crate::report::{Failure, Reporter};

/// Compares optimiser configurations, and names any rule that changes a result
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matdag experiment fixtures/materialx --chart gains.svg\n  \
    matdag experiment fixtures/painted_metal.json --config fast --config plain=fast,-finish,-ranges"
)]
pub struct Args {
    /// Material files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// none, cse, folding, strict, fast or aggressive, then any `,+SWITCH` or `,-SWITCH` [default: the first five]
    #[arg(long = "config", value_name = "[NAME=]RECIPE")]
    recipes: Vec<String>,
    /// Compares each configuration with itself less one rule, or one group, at a time
    #[arg(long, value_enum, value_name = "UNIT", num_args = 0..=1, require_equals = true, default_missing_value = "rules")]
    leave_one_out: Option<Unit>,
    /// How the results are written
    #[arg(long, default_value_t, value_parser = named(ReportFormat::ALL, ReportFormat::name))]
    format: ReportFormat,
    #[command(flatten)]
    out: OutputArgs,
    /// Writes the chart as well
    #[arg(long, value_name = "OUT.svg")]
    chart: Option<PathBuf>,
    /// `gpu` measures draw time too; with --lighting, the draws are lit
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// The side in pixels of what is drawn [default: 512]
    #[arg(long, value_name = "N")]
    draw_size: Option<u32>,
    /// The quads along that side [default: 1]
    #[arg(long, value_name = "N")]
    segments: Option<u32>,
    /// How often each draw is timed [default: 15]
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Decides the random points, parameters and images, and the order of draws [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of random points, or a file of points as for `eval` [default: 64]
    #[arg(long, value_name = "N|POINTS.json", value_parser = points)]
    points: Option<Points>,
    /// The largest error that is not blamed on a rule [default: 0.001]
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    tolerance: Option<f32>,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Unit {
    /// Each rule
    Rules,
    /// CSE, folding, hoisting and each group of rules
    Groups,
}

#[derive(Clone)]
enum Points {
    Random(u16),
    File(PathBuf),
}

fn points(text: &str) -> Result<Points, &'static str> {
    if text.parse::<f64>().is_err() {
        return Ok(Points::File(text.into()));
    }
    let count = text.parse().ok().filter(|&count| count > 0);
    count
        .map(Points::Random)
        .ok_or("expected a whole number from 1 to 65535, or a file")
}

fn tolerance(text: &str) -> Result<f32, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|x| (0.0..f32::INFINITY).contains(x));
    number.ok_or("expected a number such as 0.001, not below 0")
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let experiment = args.experiment()?;
    output::check(args.out.file().into_iter().chain(args.chart.as_deref()))?;
    let mut run = Run {
        args,
        reporter,
        experiment,
        timer: args.timer()?,
        has_failed: false,
        skipped: Vec::new(),
    };
    for source in matdag::cook::sources(&args.paths) {
        if let Err(error) = source.and_then(|source| run.measure_file(&source)) {
            run.fail(None, &error);
        }
    }
    if run.experiment.measurements().is_empty() {
        for (_, absent) in &run.skipped {
            reporter.show(std::slice::from_ref(absent));
        }
        return Err(if run.has_failed || !run.skipped.is_empty() {
            Failure::Reported
        } else {
            Diagnostic::error(Code::NoMaterial, "there is no material in these paths").into()
        });
    }
    for (name, absent) in &run.skipped {
        let message = format!("{name} is skipped: {}", absent.message());
        let note = [Diagnostic::new(Severity::Note, absent.code(), message)];
        reporter.show(&note);
        run.experiment.note_left_out(Some(name), &note);
    }
    args.out.write(run.experiment.report(args.format))?;
    if let Some(chart) = &args.chart {
        output::write(chart, run.experiment.report(ReportFormat::Svg))?;
    }
    (!run.has_failed).then_some(()).ok_or(Failure::Reported)
}

impl Args {
    fn experiment(&self) -> Result<Experiment, Failure> {
        let mut experiment = Experiment::new(self.configurations()?);
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        match &self.points {
            Some(Points::Random(count)) => experiment.points = usize::from(*count),
            Some(Points::File(file)) => experiment.set_points(&open(file)?)?,
            None => {}
        }
        experiment.tolerance = self.tolerance.unwrap_or(experiment.tolerance);
        experiment.compile = self.shader.options();
        let arguments = std::env::args_os().skip(1);
        experiment.command = arguments.map(|x| x.to_string_lossy().into()).collect();
        Ok(experiment)
    }

    fn configurations(&self) -> Result<Vec<Configuration>, Failure> {
        let (input, own) = (&self.input, self.input.import_options().build);
        let parse = |recipe: &String| {
            Configuration::parse_with(recipe, &own).map_err(|error| {
                Failure::Usage(format!("invalid value '{recipe}' for '--config': {error}"))
            })
        };
        let mut all: Vec<_> = self.recipes.iter().map(parse).collect::<Result<_, _>>()?;
        if all.is_empty() && self.leave_one_out.is_none() {
            all = Configuration::standard_with(&own);
            let fast = Configuration::parse_with("fast", &own)?;
            for file in BTreeSet::from_iter(own.rules.loaded().map(Rule::group)) {
                all.push(fast.without(file)?);
            }
        }
        let has_flags = input.no_optimize
            || input.math != Math::Fast
            || input.disable.len() + input.enable.len() > 0;
        if has_flags || all.is_empty() {
            let name = if has_flags { "flags" } else { "fast" };
            all.push(Configuration::new(name, own));
        }
        let expand = match self.leave_one_out {
            Some(Unit::Rules) => Configuration::leave_one_out,
            Some(Unit::Groups) => Configuration::leave_one_group_out,
            None => return Ok(all),
        };
        Ok(all.iter().flat_map(expand).collect())
    }

    fn timer(&self) -> Result<Option<DrawTimer>, Failure> {
        if let Device::Cpu = self.device {
            return match self.draw_size.or(self.segments).or(self.rounds) {
                None => Ok(None),
                Some(_) => Err(Failure::Usage(
                    "--draw-size, --segments and --rounds need --device gpu".into(),
                )),
            };
        }
        let mut options = DrawOptions::default();
        options.size = self.draw_size.unwrap_or(options.size);
        options.segments = self.segments.unwrap_or(options.segments);
        options.rounds = self.rounds.unwrap_or(options.rounds);
        options.seed = self.seed.unwrap_or(options.seed);
        Ok(Some(DrawTimer::new(&Gpu::headless()?, options)?))
    }
}

struct Run<'a> {
    args: &'a Args,
    reporter: &'a Reporter,
    experiment: Experiment,
    timer: Option<DrawTimer>,
    has_failed: bool,
    /// The name of each material that lacks a parameter of `--set`, and that as an error.
    skipped: Vec<(String, Diagnostic)>,
}

impl Run<'_> {
    /// An error concerns the whole file.
    fn measure_file(&mut self, source: &Source) -> Result<(), Error> {
        let file = source.path();
        output::GUARD.protect(file);
        self.experiment.note_input(source);
        let options = self.args.shader.import_options(&self.args.input);
        matdag::with_materials(source, &options, |materials| {
            self.reporter.show(materials.warnings());
            for material in materials.iter() {
                let name = format!("{}#{}", file.display(), material.name());
                if let Err(error) = self.measure(&name, material, file) {
                    self.fail(Some(&name), &error.in_file(file));
                }
            }
        })
    }

    fn measure(&mut self, name: &str, material: Material<'_>, file: &Path) -> Result<(), Error> {
        let (input, imported) = (&self.args.input, material.import()?);
        if let Some(absent) = absent_parameter(input, &imported.dag) {
            self.skipped.push((name.to_owned(), absent.in_file(file)));
            return Ok(());
        }
        // Shows the warnings, once.
        input.accept(imported, file, self.reporter)?;
        let build = |options: &BuildOptions| input.bind(material.import_with(options)?.dag);
        let Some(timer) = &mut self.timer else {
            return self.experiment.run(name, build);
        };
        let result = self
            .experiment
            .run_timed(name, build, timer, folder_of(file));
        self.reporter.show(&timer.take_warnings());
        result
    }

    fn fail(&mut self, material: Option<&str>, error: &Error) {
        self.reporter.show(error.diagnostics());
        self.experiment.note_left_out(material, error.diagnostics());
        self.has_failed = true;
    }
}

/// The error of the first `--set` that names no parameter of `dag`, nor a matrix of several.
fn absent_parameter(input: &InputArgs, dag: &Dag) -> Option<Diagnostic> {
    let mut unmatched = (input.set.iter()).filter(|(name, _)| dag.find_parameter(name).is_none());
    unmatched.find_map(|(name, value)| {
        let error = dag.clone().set_default_from_text(name, value).err()?;
        let is_absent = |problem: &&Diagnostic| problem.code() == Code::UnknownName;
        error.diagnostics().iter().find(is_absent).cloned()
    })
}
