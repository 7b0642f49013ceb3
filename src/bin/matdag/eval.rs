use std::path::{Path, PathBuf};

use matdag::backend::cpu::Evaluator;
use matdag::backend::wgsl::Sampling;
use matdag::ir::{self, Program};
use matdag::runtime::{Gpu, Runtime};
use matdag::{Dag, FileSystem, Instance, Port, Value};

use crate::compile::CompileArgs;
use crate::input::{InputArgs, already_cooked, folder_of, open};
use crate::output::OutputArgs;
use crate::report::{Failure, Reporter};

/// Prints a material's outputs, or one of its values, at a list of points
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag eval fixtures/painted_metal.json --points fixtures/conformance/points.json --output paint"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump, an instance asset or a cooked file
    file: PathBuf,
    /// A JSON array of objects with keys such as uv, position, normal, view, time or object_to_world
    #[arg(long, value_name = "POINTS.json")]
    points: PathBuf,
    /// A node of a graph asset; in MaterialX `output`, `nodegraph/output` or `shadernode/input`
    #[arg(long, value_name = "PATH")]
    output: Option<String>,
    /// Prints how the material answers each point's `light` and a white sky, in place of its outputs
    #[arg(long, conflicts_with = "output")]
    shade: bool,
    /// What evaluates
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    shader: CompileArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Device {
    /// The batch evaluator
    #[default]
    Cpu,
    /// The generated WGSL, through wgpu
    Gpu,
}

enum Material {
    Cooked(Instance),
    Authored(Box<Dag>),
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let places = open(&args.points)?;
    let (points, attributes) = (
        matdag::read_points(&places)?,
        matdag::read_attributes(&places)?,
    );
    let source = open(&args.file)?;
    let (program, folder, material) = match args.input.cooked(&source)? {
        Some(_) if args.output.is_some() => {
            return Err(already_cooked(&args.file, "cut with `--output`").into());
        }
        Some(cooked) if args.shade && !is_lit(cooked.to_material().ir()) => {
            return Err(already_cooked(
                &args.file,
                "shaded unless it was cooked with `--lighting`",
            )
            .into());
        }
        Some(cooked) => (
            cooked.to_material().ir().clone(),
            cooked.image_folder().to_owned(),
            Material::Cooked(cooked),
        ),
        None => {
            let mut options = args.input.import_options();
            options.output = args.output.clone();
            options.lighting = args.shade || args.shader.lighting;
            let dag = args.input.load_source(&source, &options, reporter)?;
            let mut dag = dag.default_variant()?;
            if options.lighting {
                dag = dag.lower().map_err(|error| error.in_file(&args.file))?;
            }
            if args.shader.sampling == Sampling::Gradient {
                dag = dag
                    .differentiate()
                    .map_err(|error| error.in_file(&args.file))?;
            }
            (
                ir::linearize(&dag),
                folder_of(&args.file).to_owned(),
                Material::Authored(Box::new(dag)),
            )
        }
    };
    let results: Vec<Vec<Value>> = match args.device {
        Device::Cpu => {
            let values = evaluator(&program, &folder, &args.file, reporter)
                .evaluate_with(&points, &attributes);
            (0..points.len())
                .map(|point| values.at(point).collect())
                .collect()
        }
        Device::Gpu => {
            let instance = match material {
                Material::Cooked(cooked) => cooked,
                Material::Authored(dag) => {
                    let compiled = matdag::compile(&dag, &args.shader.options())?;
                    Instance::new(compiled).with_image_folder(folder)
                }
            };
            let gpu = Gpu::headless()?;
            let mut runtime = Runtime::new(gpu.device(), gpu.queue());
            let results = runtime.evaluate_with(&instance, &points, &attributes);
            reporter.show(&runtime.take_warnings());
            results.map_err(|error| error.in_file(&args.file))?
        }
    };
    args.out.write(to_json(&program, &results, args.shade))
}

fn is_lit(program: &Program) -> bool {
    program
        .result_names()
        .any(|name| name == Port::Direct.name())
}

/// An evaluator with the images of `file`, which are relative to `folder`.
pub fn evaluator(program: &Program, folder: &Path, file: &Path, reporter: &Reporter) -> Evaluator {
    let mut evaluator = Evaluator::new(program);
    reporter.show_in(file, evaluator.load_images(folder, &FileSystem));
    evaluator
}

/// One line for each point. The results of a lambda are joined into one `value`.
fn to_json(program: &Program, points: &[Vec<Value>], only_terms: bool) -> String {
    let quoted = |name| serde_json::Value::from(name).to_string();
    let is_shown = |name: &&str| !only_terms || Port::TERMS.iter().any(|term| term.name() == *name);
    let shown = |name| Some(name).filter(is_shown).map(quoted);
    let mut names: Vec<_> = program.result_names().map(shown).collect();
    if names.is_empty() {
        names.push(Some(quoted("value")));
    }
    let mut json = String::from("[");
    for (at, results) in points.iter().enumerate() {
        json += if at == 0 { "\n  {" } else { ",\n  {" };
        let members = results.chunks((results.len() / names.len()).max(1));
        let members = names.iter().zip(members);
        let members = members.filter_map(|(name, values)| Some((name.as_ref()?, values)));
        for (at, (name, values)) in members.enumerate() {
            json.extend([if at == 0 { "" } else { ", " }, name, ": ["]);
            push_numbers(&mut json, values);
            json.push(']');
        }
        json.push('}');
    }
    json + "\n]\n"
}

fn push_numbers(json: &mut String, values: &[Value]) {
    let lanes = values
        .iter()
        .flat_map(|value| value.components().map(move |x| (value, x)));
    for (at, (value, x)) in lanes.enumerate() {
        *json += if at == 0 { "" } else { ", " };
        match *value {
            Value::Bool(on) => json.push(if on { '1' } else { '0' }),
            Value::Int(exact) => *json += itoa::Buffer::new().format(exact),
            _ if x.is_finite() => *json += zmij::Buffer::new().format_finite(x),
            _ => *json += "null",
        }
    }
}
