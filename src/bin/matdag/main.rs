//! The `matdag` command line. Each command has a file of its own.

mod bake;
mod check;
mod compile;
mod completions;
mod cook;
mod diff;
mod dump;
mod eval;
mod experiment;
mod explain;
mod export;
mod input;
mod list;
mod optimizer;
mod output;
mod preview;
mod reflect;
mod report;
mod rules;
mod schema;
mod simplify;
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use report::{Failure, MessageFormat, Reporter};

/// Compiles material graphs (graph assets, MaterialX, glTF, USD) to shaders.
#[derive(Parser)]
#[command(
    name = "matdag",
    version,
    after_help = "Example:\n  matdag compile fixtures/painted_metal.json -o painted_metal.wgsl"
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
    List(list::Args),
    Compile(compile::Args),
    Reflect(reflect::Args),
    Dump(dump::Args),
    Explain(explain::Args),
    Diff(diff::Args),
    View(view::Args),
    Eval(eval::Args),
    Bake(bake::Args),
    Export(export::Args),
    Simplify(simplify::Args),
    Cook(cook::Args),
    Preview(preview::Args),
    Schema(schema::Args),
    Rules(rules::Args),
    Experiment(experiment::Args),
    Completions(completions::Args),
}

fn run(command: Command, reporter: &Reporter) -> Result<(), Failure> {
    match command {
        Command::Check(args) => check::run(&args, reporter),
        Command::List(args) => list::run(&args),
        Command::Compile(args) => compile::run(&args, reporter),
        Command::Reflect(args) => reflect::run(&args, reporter),
        Command::Explain(args) => explain::run(&args, reporter),
        Command::Diff(args) => diff::run(&args, reporter),
        Command::Dump(args) => dump::run(&args, reporter),
        Command::View(args) => view::run(&args, reporter),
        Command::Bake(args) => bake::run(&args, reporter),
        Command::Export(args) => export::run(&args, reporter),
        Command::Simplify(args) => simplify::run(&args, reporter),
        Command::Cook(args) => cook::run(&args, reporter),
        Command::Preview(args) => preview::run(&args, reporter),
        Command::Eval(args) => eval::run(&args, reporter),
        Command::Schema(args) => schema::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Experiment(args) => experiment::run(&args, reporter),
        Command::Completions(args) => completions::run(&args, Cli::command()),
    }
}

/// For arguments that do not parse: clap stops at the first fault, perhaps before this flag.
fn asks_for_json() -> bool {
    let arguments: Vec<_> = std::env::args_os().collect();
    arguments.iter().any(|x| x == "--message-format=json")
        || arguments
            .windows(2)
            .any(|x| x == ["--message-format", "json"])
}

fn main() -> ExitCode {
    let parsed = Cli::command().try_get_matches();
    let (cli, matches) = match parsed.and_then(|x| Ok((Cli::from_arg_matches(&x)?, x))) {
        Ok(both) => both,
        Err(error) if error.use_stderr() && asks_for_json() => {
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default();
            let words: Vec<_> = cause
                .trim_start_matches("error:")
                .split_whitespace()
                .collect();
            return Reporter::new(MessageFormat::Json).conclude(Failure::Usage(words.join(" ")));
        }
        Err(error) => error.exit(),
    };
    let reporter = Reporter::new(cli.message_format);
    match optimizer::check(&matches).and_then(|()| run(cli.command, &reporter)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => reporter.conclude(failure),
    }
}
