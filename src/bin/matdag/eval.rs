use std::path::{Path, PathBuf};

use matdag::backend::cpu::{Evaluator, Point};
use matdag::ir::{self, Program};
use matdag::{FileSystem, Source, Value};

use crate::input::InputArgs;
use crate::output;
use crate::report::{Failure, Reporter};

/// Prints a material's outputs, or one of its values, at a list of points
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag eval marble.mtlx --points points.json --output NG_marble/out"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF or a JSON dump
    file: PathBuf,
    /// A JSON array of objects with uv, position, normal, tangent, color, view, time or frame
    #[arg(long, value_name = "POINTS.json")]
    points: PathBuf,
    /// A node of a graph asset; in MaterialX `output`, `nodegraph/output` or `shadernode/input`
    #[arg(long, value_name = "PATH")]
    output: Option<String>,
    /// What evaluates
    #[arg(long, value_enum, default_value_t)]
    device: Device,
    /// The file to write, in place of stdout
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Device {
    /// The batch evaluator
    #[default]
    Cpu,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let points = Point::read_list(&Source::open(&args.points)?)?;
    let mut options = args.input.import_options();
    options.output = args.output.clone();
    let program = ir::linearize(&args.input.load(&args.file, &options, reporter)?);
    let results: Vec<Vec<Value>> = match args.device {
        Device::Cpu => {
            let values = evaluator(&program, &args.file, reporter).evaluate(&points);
            (0..points.len())
                .map(|point| values.at(point).collect())
                .collect()
        }
    };
    output::write(args.out.as_deref(), to_json(&program, &results))
}

/// An evaluator with the images that lie beside `file`.
pub fn evaluator(program: &Program, file: &Path, reporter: &Reporter) -> Evaluator {
    let mut evaluator = Evaluator::new(program);
    let folder = file.parent().unwrap_or(Path::new(""));
    for warning in evaluator.load_images(folder, &FileSystem) {
        reporter.show(&[warning.in_file(file)]);
    }
    evaluator
}

/// One line for each point. The results of a lambda are joined into one `value`.
fn to_json(program: &Program, points: &[Vec<Value>]) -> String {
    let names: Vec<_> = program.outputs().map(|(output, _)| output.name()).collect();
    let lines = points.iter().map(|results| {
        let members: Vec<_> = if names.is_empty() {
            vec![member("value", results)]
        } else {
            let outputs = names.iter().zip(results);
            outputs
                .map(|(name, value)| member(name, &[*value]))
                .collect()
        };
        format!("\n  {{{}}}", members.join(", "))
    });
    format!("[{}\n]\n", lines.collect::<Vec<_>>().join(","))
}

fn member(name: &str, values: &[Value]) -> String {
    let mut numbers = Vec::new();
    for value in values {
        match *value {
            Value::Bool(x) => numbers.push(u8::from(x).to_string()),
            Value::Int(x) => numbers.push(x.to_string()),
            _ => numbers.extend(value.components().map(|x| {
                if x.is_finite() {
                    format!("{x:?}")
                } else {
                    "null".to_owned()
                }
            })),
        }
    }
    format!("\"{name}\": [{}]", numbers.join(", "))
}
