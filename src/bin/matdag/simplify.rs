use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use matdag::simplify::{Progress, SimplifyOptions, simplify};

use crate::input::{InputArgs, folder_of, has_extension};
use crate::output::{self, OutputArgs};
use crate::report::{Failure, Reporter};

/// Writes a cheaper graph asset that looks the same, and reports what went
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    matdag simplify fixtures/looks/marble.mtlx --max-error 0.03 -o marble.json\n  \
    matdag simplify fixtures/looks/gold.mtlx --max-error 0.03 --lighting --mode instance -o gold.json")]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    file: PathBuf,
    /// The most that any output may differ in the mean, such as 0.03 or 3%
    #[arg(long, value_name = "E", value_parser = fraction, allow_negative_numbers = true)]
    max_error: f32,
    #[command(flatten)]
    out: OutputArgs,
    /// Bounds the error and lowers the cost of the material's own lighting, in place of its outputs
    #[arg(long, visible_alias = "lit", alias = "shade")]
    lighting: bool,
    /// Makes a parameter a constant; `--mode instance` fixes them all
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fix: Vec<String>,
    /// The range of UV; an end is one number, or one for each axis
    #[arg(long, value_name = "LOW..HIGH", default_value = "0..1",
        value_parser = ranges::<2>, allow_hyphen_values = true)]
    uv: [RangeInclusive<f32>; 2],
    /// The range of positions, likewise
    #[arg(long, value_name = "LOW..HIGH", default_value = "-1..1",
        value_parser = ranges::<3>, allow_hyphen_values = true)]
    position: [RangeInclusive<f32>; 3],
    /// The range of time, in seconds
    #[arg(long, value_name = "LOW..HIGH", default_value = "0..10",
        value_parser = ranges::<1>, allow_hyphen_values = true)]
    time: [RangeInclusive<f32>; 1],
    /// The width of a pixel on the surface; finer detail goes first
    #[arg(long, value_name = "WIDTH", default_value_t = 0.0)]
    footprint: f32,
    /// Writes this many levels of detail, each for four times the footprint of the last
    #[arg(long, value_name = "N", default_value_t = 1)]
    levels: usize,
    /// Multiplies the bound from each level to the next
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    error_growth: f32,
    /// The longest edge of the mesh; a short one lets more work move to the vertices
    #[arg(long, value_name = "LENGTH")]
    vertex_spacing: Option<f32>,
    /// Lets costly patterns become images, which the asset embeds
    #[arg(long)]
    bake: bool,
    /// The width and height of those images
    #[arg(long, value_name = "N", default_value_t = 1024, requires = "bake")]
    size: u32,
    /// Picks the points and the parameter values
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Writes the report to a file; as JSON if its name ends in `.json`
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Draws cost against error, with a picture of each level
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

fn fraction(text: &str) -> Result<f32, std::num::ParseFloatError> {
    match text.strip_suffix('%') {
        Some(percent) => Ok((percent.parse::<f64>()? / 100.0) as f32),
        None => text.parse(),
    }
}

fn ranges<const N: usize>(text: &str) -> Result<[RangeInclusive<f32>; N], &'static str> {
    let end = |text: &str| -> Option<[f32; N]> {
        let numbers = text.split(',').map(|number| number.trim().parse().ok());
        match numbers.collect::<Option<Vec<f32>>>()?[..] {
            [all] => Some([all; N]),
            ref each => each.try_into().ok(),
        }
    };
    let ends = text
        .split_once("..")
        .and_then(|(low, high)| end(low).zip(end(high)));
    let (low, high) = ends.ok_or("expected LOW..HIGH, each one number or one for each axis")?;
    Ok(std::array::from_fn(|axis| low[axis]..=high[axis]))
}

impl Args {
    fn options(&self) -> SimplifyOptions {
        let mut options = SimplifyOptions::default();
        (options.max_error, options.lit) = (self.max_error, self.lighting);
        (options.uv, options.position) = (self.uv.clone(), self.position.clone());
        [options.time] = self.time.clone();
        (options.footprint, options.levels) = (self.footprint, self.levels);
        (options.error_growth, options.seed) = (self.error_growth, self.seed);
        options.vertex_spacing = self.vertex_spacing.unwrap_or(options.vertex_spacing);
        options.bake = self.bake.then_some(self.size);
        options.fixed = self.fix.clone();
        options.image_folder = folder_of(&self.file).to_owned();
        options.resolver = output::GUARD.clone();
        options
    }
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let (options, stdout) = (args.options(), Path::new("-"));
    options
        .check()
        .map_err(|error| Failure::Usage(error.message().into()))?;
    let out = args.out.file().unwrap_or(stdout);
    if out != stdout && !has_extension(out, &["json"]) {
        return Err(Failure::Usage("the output must end in `.json`".into()));
    }
    let chart = args.chart.as_deref();
    if chart.is_some_and(|path| !has_extension(path, &["svg"]) && !output::is_stdout(path)) {
        return Err(Failure::Usage("the chart must end in `.svg`".into()));
    }
    let is_stdout_free = out != stdout && !chart.is_some_and(output::is_stdout);
    let report = args.report.as_deref().or(is_stdout_free.then_some(stdout));

    let mut import = args.input.import_options();
    (import.build.provenance, import.lighting) = (true, args.lighting);
    let dag = args.input.load(&args.file, &import, reporter)?;
    output::check([out].into_iter().chain(report).chain(chart))?;
    let bar = reporter.progress();
    let simplified = simplify(&dag, &options, |Progress { tried, total, .. }| {
        bar.set_length(total as u64);
        bar.set_position(tried as u64);
    });
    bar.finish_and_clear();
    let in_file = |error: matdag::Error| error.in_file(&args.file);
    let simplified = simplified.map_err(in_file)?;
    reporter.show_in(&args.file, simplified.warnings().to_vec());

    let mut dag = simplified.dag().clone();
    dag.rebase_images(&options.image_folder, folder_of(out));
    let mut files = vec![(out, dag.to_asset().map_err(in_file)?)];
    files.extend(report.map(|path| match has_extension(path, &["json"]) {
        true => (path, simplified.to_json()),
        false => (path, simplified.to_string()),
    }));
    if let Some(path) = chart {
        files.push((path, simplified.chart().map_err(in_file)?));
    }
    output::write_all(&Vec::from_iter(
        files.iter().map(|(path, text)| (*path, text.as_bytes())),
    ))
}
