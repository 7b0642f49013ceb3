use std::path::PathBuf;

use matdag::experiment::{Configuration, Experiment, ReportFormat};
use matdag::runtime::{Gpu, Previewer};
use matdag::{
    BuildOptions, Code, CompiledMaterial, Diagnostic, Error, Instance, Material, Math, Source,
};

use crate::compile::CompileArgs;
use crate::eval::Device;
use crate::input::{InputArgs, folder_of, named};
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
    #[arg(long = "config", value_name = "[NAME=]RECIPE", value_parser = |text: &str| Configuration::parse(text).map_err(Error::from))]
    configurations: Vec<Configuration>,
    /// Compares each configuration with itself less one rule at a time
    #[arg(long)]
    leave_one_out: bool,
    /// How the results are written
    #[arg(long, default_value_t, value_parser = named(ReportFormat::ALL, ReportFormat::name))]
    format: ReportFormat,
    #[command(flatten)]
    out: OutputArgs,
    /// Writes the chart as well
    #[arg(long, value_name = "OUT.svg")]
    chart: Option<PathBuf>,
    /// `gpu` measures draw time too
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// Decides the random points, parameters and images [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The number of random points [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    points: Option<u16>,
    /// The largest error that is not blamed on a rule [default: 0.001]
    #[arg(long, value_name = "ERROR", value_parser = tolerance)]
    tolerance: Option<f32>,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

const DRAW_SIZE: u32 = 512;
const DRAW_RUNS: u32 = 5;

fn tolerance(text: &str) -> Result<f32, &'static str> {
    let number = text
        .parse()
        .ok()
        .filter(|x| (0.0..f32::INFINITY).contains(x));
    number.ok_or("expected a number such as 0.001, not below 0")
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    output::check(args.out.file().into_iter().chain(args.chart.as_deref()))?;
    let mut experiment = args.experiment();
    let mut previewer = match args.device {
        Device::Cpu => None,
        Device::Gpu => Some(Previewer::new(&Gpu::headless()?)),
    };
    let mut passed = true;
    for source in matdag::cook::sources(&args.paths) {
        let faults = source
            .map(|source| measure(&mut experiment, &source, args, previewer.as_mut(), reporter));
        for fault in faults.unwrap_or_else(|error| vec![error]) {
            reporter.show(fault.diagnostics());
            passed = false;
        }
    }
    if experiment.measurements().is_empty() {
        return Err(if passed {
            Diagnostic::error(Code::NoMaterial, "there is no material in these paths").into()
        } else {
            Failure::Reported
        });
    }
    args.out.write(experiment.report(args.format))?;
    if let Some(chart) = &args.chart {
        output::write(chart, experiment.report(ReportFormat::Svg))?;
    }
    passed.then_some(()).ok_or(Failure::Reported)
}

impl Args {
    fn experiment(&self) -> Experiment {
        let input = &self.input;
        let mut configurations = self.configurations.clone();
        if configurations.is_empty() && !self.leave_one_out {
            configurations = Configuration::standard();
        }
        let has_flags = input.no_optimize
            || input.math != Math::Fast
            || input.disable.len() + input.enable.len() > 0;
        if has_flags || configurations.is_empty() {
            let name = if has_flags { "flags" } else { "fast" };
            configurations.push(Configuration::new(name, input.import_options().build));
        }
        if self.leave_one_out {
            configurations = configurations
                .iter()
                .flat_map(Configuration::leave_one_out)
                .collect();
        }
        let mut experiment = Experiment::new(configurations);
        experiment.seed = self.seed.unwrap_or(experiment.seed);
        experiment.points = self.points.map_or(experiment.points, usize::from);
        experiment.tolerance = self.tolerance.unwrap_or(experiment.tolerance);
        experiment.compile = self.shader.options();
        experiment
    }
}

/// Measures each material of a file, and gives the errors of those that cannot be.
fn measure(
    experiment: &mut Experiment,
    source: &Source,
    args: &Args,
    mut previewer: Option<&mut Previewer>,
    reporter: &Reporter,
) -> Vec<Error> {
    output::GUARD.protect(source.path());
    let mut measure_one = |material: Material<'_>| {
        let name = format!("{}#{}", source.path().display(), material.name());
        // Shows the warnings, once.
        args.input
            .accept(material.import()?, source.path(), reporter)?;
        let build = |options: &BuildOptions| args.input.bind(material.import_with(options)?.dag);
        let draw = |compiled: CompiledMaterial| {
            let Some(previewer) = &mut previewer else {
                return Ok(None);
            };
            let instance = Instance::new(compiled).with_image_folder(folder_of(source.path()));
            let time = previewer.draw_time(&instance, DRAW_SIZE, DRAW_RUNS);
            reporter.show(&previewer.runtime().take_warnings());
            time.map(Some)
        };
        experiment
            .run_drawing(&name, build, draw)
            .map_err(|error| error.in_file(source.path()))
    };
    let faults = matdag::with_materials(source, &args.input.import_options(), |materials| {
        reporter.show(materials.warnings());
        let results = materials.iter().map(&mut measure_one);
        results.filter_map(Result::err).collect()
    });
    faults.unwrap_or_else(|error| vec![error])
}
