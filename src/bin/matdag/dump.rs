use std::path::PathBuf;

use matdag::inspect::{self, Format, Stage};
use matdag::{Code, Dag, Diagnostic, Error, Output, Parameter};

use crate::input::{InputArgs, named};
use crate::output;
use crate::report::{Failure, Reporter};

/// Shows a material's DAG or instruction list
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag dump paint.json --format dot | dot -Tsvg > paint.svg")]
pub struct Args {
    /// A graph asset, MaterialX, glTF or a JSON dump
    file: PathBuf,
    /// What to show
    #[arg(long, default_value = "dag", value_parser = named(Stage::ALL, Stage::name))]
    stage: Stage,
    /// How to show it
    #[arg(long, default_value = "text", value_parser = named(Format::ALL, Format::name))]
    format: Format,
    /// Reaches each shared call through a temporary, and shows their table
    #[arg(long)]
    temporaries: bool,
    /// Names the authored nodes that each node stands for
    #[arg(long)]
    provenance: bool,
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
    options.build.provenance = args.provenance;
    let surface_output = args.output.as_deref().and_then(Output::from_name);
    options.output = args.output.clone().filter(|_| surface_output.is_none());
    let mut dag = args.input.load(&args.file, &options, reporter)?;
    // JSON is input to other commands, so it keeps its switches unless a variant is asked for.
    let is_set = |switch: &Parameter| args.input.set.iter().any(|(name, _)| *name == switch.name);
    let mut switches = dag.parameters().iter().filter(|x| x.is_static_switch());
    if args.format != Format::Json || switches.any(is_set) {
        dag = dag.variant()?;
    }
    if let Some(output) = surface_output {
        dag = cut_out(&dag, output).map_err(|error| error.in_file(&args.file))?;
    }
    if args.temporaries {
        dag = dag.with_temporaries();
    }
    let text = inspect::dump(&dag, args.stage, args.format);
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
