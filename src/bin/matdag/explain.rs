use std::path::{Path, PathBuf};

use matdag::inspect::{self, SurfaceError};
use matdag::{Dag, Error};

use crate::compile::CompileArgs;
use crate::input::{InputArgs, folder_of};
use crate::output::{GUARD, OutputArgs};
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
    let mut options = args.compile.import_options(&args.input);
    options.build.provenance = true;
    let dag = args.input.load(&args.file, &options, reporter)?;
    let mut text = inspect::explain(&dag, args.node.as_deref(), &args.compile.options())
        .map_err(|error| error.in_file(&args.file))?;
    if args.node.is_none()
        && let Some((error, has_images)) = surface_error(&dag, &args.file)?
    {
        text += &format!("\nthe fixed surface is {error} off the material's closures\n");
        if !has_images {
            text += "  with fallbacks for the images that cannot be read\n";
        }
    }
    args.out.write(text)
}

/// The error of the fixed surface of a material of `file`, and whether all its images were read.
pub fn surface_error(dag: &Dag, file: &Path) -> Result<Option<(SurfaceError, bool)>, Error> {
    let mut has_images = true;
    let measured = SurfaceError::measure(dag, |evaluator| {
        has_images = evaluator.load_images(folder_of(file), &**GUARD).is_empty();
    });
    let measured = measured.map_err(|error| error.in_file(file))?;
    Ok(measured.map(|error| (error, has_images)))
}
