use std::path::PathBuf;

use matdag::inspect;

use crate::compile::CompileArgs;
use crate::input::InputArgs;
use crate::output::OutputArgs;
use crate::report::{Failure, Reporter};

/// Tells what became of an authored node, or where a material's cost goes
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  matdag explain fixtures/inspect/tiles.json\n  \
    matdag explain fixtures/inspect/tiles.json grout"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    file: PathBuf,
    /// The name or path of a node or parameter; without one, the costliest nodes and the cost of each output
    node: Option<String>,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<(), Failure> {
    let mut options = args.input.import_options();
    options.build.provenance = true;
    let dag = args.input.load(&args.file, &options, reporter)?;
    let text = inspect::explain(&dag, args.node.as_deref(), &args.compile.options())
        .map_err(|error| error.in_file(&args.file))?;
    args.out.write(text)
}
