use std::path::PathBuf;

use matdag::inspect;

use crate::compile::CompileArgs;
use crate::input::InputArgs;
use crate::output;
use crate::report::{Failure, Reporter};

/// Tells what became of an authored node, or where a material's cost goes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag explain paint.json scuffed")]
pub struct Args {
    /// A graph asset, MaterialX, glTF or a JSON dump
    file: PathBuf,
    /// The node's name or path; without one, the costliest nodes and the cost of each output
    node: Option<String>,
    /// The file to write, in place of stdout
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let mut options = args.input.import_options();
    options.build.provenance = true;
    let dag = args.input.load(&args.file, &options, reporter)?;
    let text = inspect::explain(
        &dag,
        args.node.as_deref(),
        &args.compile.options(&args.input),
    )
    .map_err(|error| error.in_file(&args.file))?;
    output::write(args.out.as_deref(), text)
}
