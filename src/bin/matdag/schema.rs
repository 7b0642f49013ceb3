use std::path::PathBuf;

use crate::output;
use crate::report::Failure;

/// Prints the JSON Schema of graph assets, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag schema -o graph-asset.schema.json")]
pub struct Args {
    /// The file to write in place of stdout
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    output::write(args.out.as_deref(), matdag::asset_schema())
}
