use crate::output::OutputArgs;
use crate::report::Failure;

/// Prints a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag completions bash -o matdag.bash")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
    #[command(flatten)]
    out: OutputArgs,
}

pub fn run(args: &Args, mut commands: clap::Command) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut commands, "matdag", &mut script);
    args.out.write(script)
}
