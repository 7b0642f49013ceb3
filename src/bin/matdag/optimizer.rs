//! The flags that give the optimiser rules and prices from files.
//!
//! A file is read once, when its flag is parsed. [`check`] reports its faults before any command
//! runs, so that making options of the flags cannot fail.

use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;
use clap::builder::{PathBufValueParser, TypedValueParser};
use matdag::dag::CostTable;
use matdag::{BuildOptions, Error, Source};

use crate::input::open;
use crate::report::Failure;

/// Why a flag of the optimiser has no fault.
pub const CHECKED: &str = "`optimizer::check` has accepted it";

/// A file that cannot be read is bad input, not bad usage, so its error waits for [`check`].
type Opened = Result<Source, Error>;

fn opening() -> impl TypedValueParser<Value = Opened> {
    PathBufValueParser::new().map(|file: PathBuf| open(&file))
}

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct RuleFiles {
    /// Adds the rules of a text file, each a line `name: left => right`; can be repeated
    #[arg(long, value_name = "FILE", value_parser = opening())]
    rules: Vec<Opened>,
}

impl RuleFiles {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn add_to(&self, options: &mut BuildOptions) {
        load(options, &self.rules, None).expect(CHECKED);
    }
}

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct RuleArgs {
    #[command(flatten)]
    files: RuleFiles,
    /// Prices ops by a text file, each a line `op: price`
    #[arg(long, value_name = "FILE", value_parser = opening())]
    cost_model: Option<Opened>,
}

impl RuleArgs {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.cost_model.is_none()
    }

    pub fn add_to(&self, options: &mut BuildOptions) {
        load(options, &self.files.rules, self.cost_model.as_ref()).expect(CHECKED);
    }
}

fn load<'a>(
    options: &mut BuildOptions,
    rules: impl IntoIterator<Item = &'a Opened>,
    prices: Option<&Opened>,
) -> Result<(), Error> {
    for file in rules {
        options.rules.load(&file.clone()?)?;
    }
    if let Some(file) = prices {
        options.cost_model = Some(Arc::new(CostTable::read(&file.clone()?)?));
    }
    Ok(())
}

/// Checks the files of any command, and then its switches, which may name their rules.
pub fn check(matches: &ArgMatches) -> Result<(), Failure> {
    let Some((_, flags)) = matches.subcommand() else {
        return Ok(());
    };
    let mut options = BuildOptions::default();
    load(
        &mut options,
        values(flags, "rules"),
        values(flags, "cost_model").next(),
    )?;
    for flag in ["disable", "enable"] {
        for name in values::<String>(flags, flag) {
            let usage = |error| Failure::Usage(format!("invalid value for `--{flag}`: {error}"));
            options.disable(name).map_err(usage)?;
        }
    }
    Ok(())
}

/// None if the command has no such flag.
fn values<'m, T: Clone + Send + Sync + 'static>(
    flags: &'m ArgMatches,
    flag: &str,
) -> impl Iterator<Item = &'m T> + use<'m, T> {
    flags
        .try_get_many(flag)
        .ok()
        .flatten()
        .into_iter()
        .flatten()
}
