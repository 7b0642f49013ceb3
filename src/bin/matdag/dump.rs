use std::path::PathBuf;

use matdag::inspect::{self, Format};
use matdag::{Code, Dag, Diagnostic, Error, Output, ir};

use crate::input::{InputArgs, named};
use crate::output;
use crate::report::{Failure, Reporter};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Stage {
    /// The optimised DAG
    #[default]
    Dag,
    /// The instruction list
    Ir,
}

/// Shows a material's DAG or instruction list
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag dump paint.json --format dot | dot -Tsvg > paint.svg")]
pub struct Args {
    /// A graph asset, MaterialX, glTF or a JSON dump
    file: PathBuf,
    /// What to show
    #[arg(long, value_enum, default_value_t)]
    stage: Stage,
    /// How to show it
    #[arg(long, default_value = "text", value_parser = named(Format::ALL, Format::name))]
    format: Format,
    /// Reaches each shared call through a temporary, and shows their table
    #[arg(long)]
    temporaries: bool,
    /// Cuts out the lambda of one output of the surface, or of a value that `eval` can name
    #[arg(long, value_name = "NAME")]
    output: Option<String>,
    /// The file to write, in place of stdout
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let mut options = args.input.import_options();
    let surface_output = args.output.as_deref().and_then(Output::from_name);
    options.output = args.output.clone().filter(|_| surface_output.is_none());
    let mut dag = args.input.load(&args.file, &options, reporter)?;
    if let Some(output) = surface_output {
        dag = cut_out(&dag, output).map_err(|error| error.in_file(&args.file))?;
    }
    if args.temporaries {
        dag = dag.with_temporaries();
    }
    let text = match args.stage {
        Stage::Dag => inspect::dump_dag(&dag, args.format),
        Stage::Ir => inspect::dump_program(&ir::linearize(&dag), args.format),
    };
    output::write(args.out.as_deref(), text)
}

fn cut_out(dag: &Dag, output: Output) -> Result<Dag, Error> {
    let node = dag.output(output).ok_or_else(|| {
        Diagnostic::error(
            Code::UnknownOutput,
            format!("the material has no `{output}`"),
        )
    })?;
    dag.lambda(node)
}
