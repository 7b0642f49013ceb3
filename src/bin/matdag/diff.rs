use std::path::PathBuf;

use matdag::inspect;

use crate::compile::CompileArgs;
use crate::input::InputArgs;
use crate::output::OutputArgs;
use crate::report::{Failure, Reporter};

/// Compares two materials by structure, ignoring names and order
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  matdag diff fixtures/painted_metal.json fixtures/textured.json"
)]
pub struct Args {
    /// A graph asset, MaterialX, glTF, USD, a JSON dump or an instance asset
    a: PathBuf,
    /// The file to compare it with
    b: PathBuf,
    /// The material to take from B, if not the one that `--material` names
    #[arg(long, value_name = "NAME")]
    material_b: Option<String>,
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
    let a = args.input.load(&args.a, &options, reporter)?;
    options.material = args.material_b.clone().or(options.material);
    let b = args.input.load(&args.b, &options, reporter)?;
    let diff = inspect::diff(&a, &b, &args.compile.options())?;
    args.out.write(diff.to_string())
}
