use std::path::PathBuf;

use crate::input::{InputArgs, open};
use crate::output::OutputArgs;
use crate::report::Failure;

/// Prints the names of a file's materials, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag list fixtures/materialx/stained_wood.mtlx")]
pub struct Args {
    /// A material file, an instance asset or a cooked file
    file: PathBuf,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let source = open(&args.file)?;
    let names = match args.input.cooked(&source)? {
        Some(instance) => vec![instance.material().properties().name.clone()],
        None => matdag::material_names(&source, &args.input.import_options())?,
    };
    // A line break in a name must not look like another material.
    let line = |name: &String| name.replace('\n', "\\n").replace('\r', "\\r") + "\n";
    args.out.write(String::from_iter(names.iter().map(line)))
}
