//! What simplifying to an error of 3% gains in draw time, and how long it takes.
//!
//!     cargo bench --bench simplify -- ../shared [--only TEXT]
//!
//! The table goes to stdout, and a line for each material to stderr. `docs/experiments.md` has the method.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;
use matdag::dag::Node;
use matdag::experiment::{Interval, Ratios};
use matdag::runtime::{DrawOptions, DrawTimer, Gpu, wgpu};
use matdag::simplify::{SimplifyOptions, simplify};
use matdag::{CompileOptions, Dag, Error, Instance, Op, Rate, Source};

const MAX_ERROR: f32 = 0.03;
const BAKED_SIDE: u32 = 512;
/// The quads along a side of the dense mesh.
const DENSE: u32 = 64;
/// The side of the timer's square, in units of position.
const SQUARE: f32 = 2.0;
/// What the names of the noise ops start with.
const NOISES: [&str; 5] = ["perlin", "fractal", "cell", "worley", "flake"];

#[derive(Parser)]
struct Args {
    /// The folder that holds `corpus`
    #[arg(default_value = "../shared")]
    shared: PathBuf,
    /// Takes only the files whose path has one of these
    #[arg(long, value_name = "TEXT", value_delimiter = ',')]
    only: Vec<String>,
    /// How often each draw is timed
    #[arg(long, default_value_t = 9)]
    rounds: u32,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

struct Subject {
    name: String,
    folder: PathBuf,
    dag: Dag,
}

/// The materials that some rows of the table are about.
struct Family {
    title: &'static str,
    subjects: Vec<Subject>,
    is_lit: bool,
    /// The highest ratio that is good enough, and the aim.
    targets: &'static str,
    freedoms: &'static [Freedom],
}

/// What the simplifier is allowed.
#[derive(Clone, Copy, PartialEq)]
enum Freedom {
    Editable,
    /// The mesh is dense, so more work can move to its vertices.
    Dense,
    /// The original has its parameters baked in too.
    Fixed,
    Baked,
}

struct Trial {
    original: Vec<Duration>,
    simplified: Vec<Duration>,
    search: Duration,
    error: f32,
}

fn main() -> Result<(), Error> {
    let (args, gpu) = (Args::parse(), Gpu::headless()?);
    let corpus = args.shared.join("corpus");
    let gallery = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/gallery");
    let families = [
        Family {
            title: "procedural materials",
            subjects: procedural(&args.sources(&[&corpus, &gallery])?)?,
            is_lit: false,
            targets: "0.7 | 0.5",
            freedoms: &[
                Freedom::Editable,
                Freedom::Dense,
                Freedom::Fixed,
                Freedom::Baked,
            ],
        },
        Family {
            title: "lit examples",
            subjects: first_of_each(&args.sources(&[&corpus.join("materialx-examples")])?),
            is_lit: true,
            targets: "0.8 | 0.5",
            freedoms: &[Freedom::Editable, Freedom::Fixed],
        },
    ];

    let (mut rows, mut searches) = (Vec::new(), Vec::new());
    for family in &families {
        for &freedom in family.freedoms {
            let mut timer = DrawTimer::new(&gpu, args.drawing(&gpu, freedom))?;
            let trial = |subject| family.trial(subject, freedom, &mut timer);
            let trials: Vec<_> = family
                .subjects
                .iter()
                .map(trial)
                .collect::<Result<_, _>>()?;
            rows.extend(family.draw_row(freedom, &trials));
            if freedom == Freedom::Editable {
                searches.extend(family.search_row(&trials));
            }
        }
    }
    println!("On {}, in {} rounds.\n", gpu.name(), args.rounds);
    println!("| What | Measured | Required | Aim |\n|---|---|---|---|");
    rows.iter()
        .chain(&searches)
        .for_each(|row| println!("{row}"));
    Ok(())
}

impl Args {
    fn sources(&self, folders: &[&Path]) -> Result<Vec<Source>, Error> {
        let mut sources: Vec<_> = matdag::cook::sources(folders).collect::<Result<_, _>>()?;
        sources.retain(|source| {
            let path = source.path().to_string_lossy();
            self.only.is_empty() || self.only.iter().any(|part| path.contains(part))
        });
        Ok(sources)
    }

    /// A GPU needs many pixels to be kept busy, and a software renderer would take too long on them.
    fn drawing(&self, gpu: &Gpu, freedom: Freedom) -> DrawOptions {
        let (mut options, is_dense) = (DrawOptions::default(), freedom == Freedom::Dense);
        options.size = match gpu.device().adapter_info().device_type {
            wgpu::DeviceType::Cpu if is_dense => 512,
            wgpu::DeviceType::Cpu => 256,
            _ => 2048,
        };
        options.segments = if is_dense { DENSE } else { 1 };
        options.rounds = self.rounds;
        options
    }
}

impl Subject {
    /// The materials of a file. Some files of the corpus are invalid on purpose, and have none.
    fn all_of(source: &Source) -> Vec<Subject> {
        let path = source.path();
        let subject = |material: matdag::Material<'_>| {
            Some(Subject {
                name: format!("{}#{}", path.display(), material.name()),
                folder: path.parent()?.to_owned(),
                dag: material.import().ok()?.dag,
            })
        };
        let found = matdag::with_materials(source, &Default::default(), |materials| {
            materials.iter().filter_map(subject).collect()
        });
        found.unwrap_or_default()
    }
}

/// The materials that compute a noise. The corpus has some in several versions, so equal shaders count once.
fn procedural(sources: &[Source]) -> Result<Vec<Subject>, Error> {
    let (mut subjects, mut shaders) = (Vec::new(), HashSet::new());
    for subject in sources.iter().flat_map(Subject::all_of) {
        let is_noise = |op: Op| NOISES.iter().any(|noise| op.name().starts_with(noise));
        let varies = |node: &Node<'_>| node.rate() == Rate::Varying;
        let has_noise =
            (subject.dag.nodes().filter(varies)).any(|node| node.op().is_some_and(is_noise));
        if has_noise
            && shaders.insert(
                matdag::compile(&subject.dag, &Default::default())?
                    .shader()
                    .hash(),
            )
        {
            subjects.push(subject);
        }
    }
    Ok(subjects)
}

fn first_of_each(sources: &[Source]) -> Vec<Subject> {
    let first = |source| Subject::all_of(source).into_iter().next();
    sources.iter().filter_map(first).collect()
}

impl Freedom {
    fn title(self) -> &'static str {
        match self {
            Freedom::Editable => "parameters editable",
            Freedom::Dense => "editable, on a dense mesh",
            Freedom::Fixed => "parameters fixed",
            Freedom::Baked => "parameters fixed, may bake",
        }
    }
}

impl Family {
    fn trial(
        &self,
        subject: &Subject,
        freedom: Freedom,
        timer: &mut DrawTimer,
    ) -> Result<Trial, Error> {
        let original = match freedom {
            Freedom::Editable | Freedom::Dense => subject.dag.clone(),
            Freedom::Fixed | Freedom::Baked => subject.dag.instantiate()?,
        };
        let mut options = SimplifyOptions::default();
        options.max_error = MAX_ERROR;
        options.lit = self.is_lit;
        options.bake = (freedom == Freedom::Baked).then_some(BAKED_SIDE);
        options.vertex_spacing = SQUARE / timer.options().segments as f32;
        options.image_folder.clone_from(&subject.folder);
        let start = Instant::now();
        let result =
            simplify(&original, &options, |_| ()).map_err(|error| error.in_file(&subject.name))?;
        let (search, level) = (start.elapsed(), &result.levels()[0]);

        let mut compiling = CompileOptions::default();
        compiling.lighting = self.is_lit;
        let instance = |dag| -> Result<Instance, Error> {
            Ok(Instance::new(matdag::compile(dag, &compiling)?).with_image_folder(&subject.folder))
        };
        let times = timer.time(&[instance(&original)?, instance(level.dag())?])?;
        let [original, simplified] = times.try_into().expect("there are two instances");
        let ratio = Interval::of_ratio(&simplified, &original);
        eprintln!(
            "{:<26} cost {:>5} to {:>5}, error {:.3}, in {search:>7.1?}, draw {:<24} {}",
            freedom.title(),
            result.original_cost(),
            level.cost(),
            level.mean_error(),
            ratio.map_or("not timed".into(), |ratio| ratio.change().to_string()),
            subject.name,
        );
        Ok(Trial {
            original,
            simplified,
            search,
            error: level.mean_error(),
        })
    }

    fn draw_row(&self, freedom: Freedom, trials: &[Trial]) -> Option<String> {
        let ratios = Ratios::of_times(trials.iter().map(|x| (&x.simplified[..], &x.original[..])))?;
        let Interval {
            value, low, high, ..
        } = ratios.median;
        let median = match ratios.median.shows_change() {
            true => format!("{value:.2} of the original"),
            false => "no change".into(),
        };
        Some(format!(
            "| Draw time of the {} ({}), {} | {median} in the median ({low:.2} to {high:.2}); geometric mean {:.2}; largest mean error {:.1}% | {} |",
            self.title,
            ratios.materials,
            freedom.title(),
            ratios.geometric_mean?.value,
            100.0 * trials.iter().map(|x| x.error).fold(0.0, f32::max),
            self.targets,
        ))
    }

    fn search_row(&self, trials: &[Trial]) -> Option<String> {
        let seconds = trials.iter().map(|trial| trial.search.as_secs_f64());
        Some(format!(
            "| Simplifying one of the {} | {:.2} s in the median, {:.1} s at most | seconds | under one |",
            self.title,
            Interval::of_median(seconds.clone())?.value,
            seconds.fold(0.0, f64::max),
        ))
    }
}
