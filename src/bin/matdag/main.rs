//! The `matdag` command line. Each command has a file of its own.

mod bake;
mod check;
mod compile;
mod cook;
mod diff;
mod dump;
mod eval;
mod experiment;
mod explain;
mod input;
mod output;
mod preview;
mod reflect;
mod report;
mod rules;
mod schema;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use report::{Failure, MessageFormat, Reporter};

/// Compiles material graphs (graph assets, MaterialX, glTF) to shaders.
#[derive(Parser)]
#[command(
    name = "matdag",
    version,
    after_help = "Example:\n  matdag compile paint.json -o paint.wgsl"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How diagnostics are written to stderr
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        value_name = "FORMAT"
    )]
    message_format: MessageFormat,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Compile(compile::Args),
    Reflect(reflect::Args),
    Dump(dump::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    Eval(eval::Args),
    Bake(bake::Args),
    Cook(cook::Args),
    Preview(preview::Args),
    Schema(schema::Args),
    Rules(rules::Args),
    Experiment(experiment::Args),
    /// Prints a completion script for a shell
    #[command(
        after_help = "Example:\n  matdag completions bash > ~/.local/share/bash-completion/completions/matdag"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(command: Command, reporter: &Reporter) -> Result<(), Failure> {
    match command {
        Command::Check(args) => check::run(&args, reporter),
        Command::Compile(args) => compile::run(&args, reporter),
        Command::Reflect(args) => reflect::run(&args, reporter),
        Command::Explain(args) => explain::run(&args, reporter),
        Command::Diff(args) => diff::run(&args, reporter),
        Command::Dump(args) => dump::run(&args, reporter),
        Command::Bake(args) => bake::run(&args, reporter),
        Command::Cook(args) => cook::run(&args, reporter),
        Command::Preview(args) => preview::run(&args, reporter),
        Command::Eval(args) => eval::run(&args, reporter),
        Command::Schema(args) => schema::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Experiment(args) => experiment::run(&args, reporter),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "matdag", &mut script);
            output::print(script)
        }
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let reporter = Reporter::new(cli.message_format);
    match run(cli.command, &reporter) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => reporter.conclude(failure),
    }
}
