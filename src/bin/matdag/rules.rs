use std::fmt::{self, Display};

use matdag::dag::Rule;

use crate::output::OutputArgs;
use crate::report::Failure;

/// Lists the rewrite rules, with their laws and what they assume of floats
#[derive(clap::Args)]
#[command(after_help = "Example:\n  matdag rules --format json")]
pub struct Args {
    /// How the list is written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    out: OutputArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// By group, one law a line
    #[default]
    Text,
    /// An array of objects
    Json,
}

const LEGEND: &str = "\
x, y, z vary; a, b, c, d are uniform; A, B are constant; s, t, u are varying scalars;
i, j are uniform scalars; p, q are booleans. `--math strict` keeps the rules that assume nothing.
`fast` applies the others where no result can show it, and `aggressive` everywhere.";

pub fn run(args: &Args) -> Result<(), Failure> {
    let list = match args.format {
        Format::Text => text().to_string(),
        Format::Json => format!(
            "{:#}\n",
            Rule::built_in()
                .iter()
                .map(json)
                .collect::<serde_json::Value>()
        ),
    };
    args.out.write(list)
}

fn text() -> impl Display {
    fmt::from_fn(|f| {
        writeln!(f, "{LEGEND}")?;
        for group in Rule::built_in().chunk_by(|a, b| a.group() == b.group()) {
            writeln!(f, "\n{:26} assumes", group[0].group())?;
            for rule in group {
                let mut margin = format!("  {:24} {}", rule.name(), rule.assumes());
                rule.laws()
                    .try_for_each(|law| writeln!(f, "{:36} {law}", std::mem::take(&mut margin)))?;
            }
        }
        Ok(())
    })
}

fn json(rule: &Rule) -> serde_json::Value {
    serde_json::json!({
        "name": rule.name(),
        "group": rule.group(),
        "assumes": rule.assumes(),
        "laws": rule.laws().collect::<Vec<_>>(),
    })
}
