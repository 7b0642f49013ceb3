use std::fmt::{self, Display};

use matdag::dag::{Finding, Rule, Verdict};
use matdag::{BuildOptions, Code, Diagnostic};

use crate::optimizer::RuleFiles;
use crate::output::OutputArgs;
use crate::report::Failure;

/// Lists the rewrite rules, with their laws and what they assume of floats, or tests those laws
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  matdag rules --format json\n  \
    matdag rules --verify")]
pub struct Args {
    #[command(flatten)]
    files: RuleFiles,
    /// Looks for a counterexample to each law of `--rules`, or else to each built-in one
    #[arg(long)]
    verify: bool,
    /// How the list is written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    out: OutputArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// An array of objects
    Json,
}

const LEGEND: &str = "\
`--math strict` keeps the rules that assume nothing. `fast` applies the others where no result can
show it, and `aggressive` everywhere. A rule with a `*` is code, and its laws are examples in which
x, y, z vary; a, b, c, d are uniform; A, B are constant; s, t, u are varying scalars; i, j are
uniform scalars; p, q are booleans.";

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut options = BuildOptions::default();
    args.files.add_to(&mut options);
    let mut rules = Vec::from_iter(options.rules.loaded().copied());
    if !args.verify || args.files.is_empty() {
        rules.extend(Rule::built_in());
    }
    if args.verify {
        return verify(&rules, args);
    }
    args.out.write(match args.format {
        Format::Text => text(&rules).to_string(),
        Format::Json => format!(
            "{:#}\n",
            serde_json::Value::from_iter(rules.iter().map(json))
        ),
    })
}

fn verify(rules: &[Rule], args: &Args) -> Result<(), Failure> {
    let verdicts = Vec::from_iter(rules.iter().flat_map(Rule::verify));
    args.out.write(match args.format {
        Format::Text => findings(&verdicts).to_string(),
        Format::Json => format!("{:#}\n", serde_json::json!(verdicts)),
    })?;
    let mut wrong = Vec::from_iter(verdicts.iter().filter(|x| x.is_false()).map(|x| x.rule));
    wrong.dedup();
    if wrong.is_empty() {
        return Ok(());
    }
    let message = format!("there is a counterexample to `{}`", wrong.join("`, `"));
    Err(Diagnostic::error(Code::InvalidValue, message).into())
}

fn findings(verdicts: &[Verdict]) -> impl Display {
    fmt::from_fn(move |f| {
        for verdict in verdicts.iter().filter(|x| x.finding != Finding::Holds) {
            writeln!(f, "{verdict}")?;
        }
        let count = |finding| verdicts.iter().filter(|x| x.finding == finding).count();
        write!(
            f,
            "{} of {} laws hold",
            count(Finding::Holds),
            verdicts.len()
        )?;
        for &finding in Finding::ALL
            .iter()
            .filter(|&&x| x != Finding::Holds && count(x) > 0)
        {
            write!(f, ", {} {finding}", count(finding))?;
        }
        writeln!(f)
    })
}

fn text(rules: &[Rule]) -> impl Display {
    fmt::from_fn(move |f| {
        writeln!(f, "{LEGEND}")?;
        for group in rules.chunk_by(|a, b| a.group() == b.group()) {
            writeln!(f, "\n{:26} assumes", group[0].group())?;
            for rule in group {
                let mark = if rule.is_text() { ' ' } else { '*' };
                let mut margin = format!("{mark} {:24} {}", rule.name(), rule.assumes());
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
        "is_text": rule.is_text(),
    })
}
