use crate::output::OutputArgs;
use crate::report::Failure;

/// Prints the JSON Schema of graph assets, for editors
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag schema -o graph-asset.schema.json")]
pub struct Args {
    #[command(flatten)]
    out: OutputArgs,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    args.out.write(matdag::asset_schema())
}
