use std::path::{Path, PathBuf};

use matdag::backend::wgsl::Language;
use matdag::cook::{CookOptions, CookReport, FileReport, cook};
use matdag::{Code, Diagnostic};
use serde_json::json;

use crate::compile::{CompileArgs, one_of};
use crate::input::{InputArgs, Mode, open};
use crate::output;
use crate::report::{Failure, Reporter};

/// Cooks files and folders into one .mdag file for each material, and a manifest.json
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag cook fixtures/painted_metal.json fixtures/materialx -o cooked --cache .shader-cache"
)]
pub struct Args {
    /// Material files, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// A shader cache, which several cooks can share
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Stores an instance as its differences from its parent, if that is cooked too
    #[arg(long)]
    link_instances: bool,
    /// The WGSL of one pass, which is written with each distinct shader; can be repeated
    #[arg(long, value_name = "FILE")]
    host: Vec<PathBuf>,
    /// The languages to write each distinct shader in [default: with --host, wgsl]
    #[arg(long, value_delimiter = ',', value_parser = one_of(Language::ALL, Language::name))]
    target: Vec<Language>,
    /// Writes a rule for make and ninja that lists what the manifest depends on
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Writes the time that each file took, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let extras = || {
        [&args.depfile, &args.report]
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
    };
    let mut options = CookOptions::default();
    options.hosts = args
        .host
        .iter()
        .map(|file| open(file))
        .collect::<Result<_, _>>()?;
    output::check(extras())?;
    options.targets = args.target.clone();
    options.import = args.shader.import_options(&args.input);
    options.compile = args.shader.options();
    options.defaults = args.input.set.clone();
    options.instantiate = args.input.mode == Mode::Instance;
    options.link_instances = args.link_instances;
    options.cache = args.cache.clone();

    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(args.jobs.map_or(0, usize::from))
        .build();
    let threads = threads
        .map_err(|cause| Diagnostic::error(Code::Io, format!("cannot start threads: {cause}")))?;
    let bar = reporter.progress();
    let report = threads.install(|| {
        cook(&args.paths, &args.out, &options, |_, total| {
            bar.set_length(total as u64);
            bar.inc(1);
        })
    });
    bar.finish_and_clear();
    let report = report?;

    report
        .files
        .iter()
        .for_each(|file| reporter.show(&file.diagnostics));
    if extras().next().is_some() {
        report.protect(&output::GUARD);
        if !report.succeeded() {
            extras().try_for_each(spare_image)?;
        }
        let depfile = args.depfile.as_ref().map(|_| report.depfile());
        let times = args
            .report
            .as_ref()
            .map(|_| format!("{:#}\n", timings(&report)));
        let contents = depfile.iter().chain(&times).map(String::as_bytes);
        output::write_all(&Vec::from_iter(extras().zip(contents)))?;
        // After a failure there may be no manifest to date.
        _ = report.stamp();
    }
    if !extras().any(output::is_stdout) {
        output::print(summary(&report))?;
    }
    if report.files.iter().any(FileReport::failed) {
        Err(Failure::Reported)
    } else if !report.succeeded() {
        Err(Diagnostic::error(Code::NoMaterial, "there is no material to cook").into())
    } else {
        Ok(())
    }
}

/// The images of a material that failed are not known, so any may be one.
fn spare_image(path: &Path) -> Result<(), Diagnostic> {
    let is_container = path
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case("ktx2"));
    if path.exists() && (is_container || image::ImageFormat::from_path(path).is_ok()) {
        let message = format!("`{}` is an image, and is not overwritten", path.display());
        return Err(Diagnostic::error(Code::Io, message));
    }
    Ok(())
}

fn count_materials(report: &CookReport, cached: bool) -> usize {
    report
        .files
        .iter()
        .filter(|file| file.cached == cached)
        .map(|file| file.materials)
        .sum()
}

fn summary(report: &CookReport) -> String {
    let counted =
        |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let materials = report.manifest.materials();
    format!(
        "{}, {}, {}; {} compiled, {} cached, {} failed\n",
        counted(materials.len(), "material"),
        counted(
            materials
                .iter()
                .map(|material| material.shaders.len())
                .sum(),
            "variant"
        ),
        counted(report.manifest.shaders().len(), "distinct shader"),
        count_materials(report, false),
        count_materials(report, true),
        counted(
            report.files.iter().filter(|file| file.failed()).count(),
            "file"
        ),
    )
}

fn timings(report: &CookReport) -> serde_json::Value {
    let file = |file: &FileReport| {
        json!({
            "source": file.source.to_string_lossy(),
            "materials": file.materials,
            "cached": file.cached,
            "failed": file.failed(),
            "seconds": file.time.as_secs_f64(),
        })
    };
    json!({
        "seconds": report.time.as_secs_f64(),
        "compiled": count_materials(report, false),
        "cached": count_materials(report, true),
        "files": Vec::from_iter(report.files.iter().map(file)),
    })
}
