//! The table of `docs/performance.md`. Each part measures a few rows.

mod building;
mod compiling;
mod cooking;
mod evaluating;
mod generated;
mod lit;
mod pipelines;
mod shading;
mod usd;

use std::path::Path;

pub use building::print_one_build;

use crate::Result;

/// One line of the table.
pub struct Row {
    pub what: String,
    pub against: &'static str,
    pub measured: String,
    pub required: &'static str,
}

/// Measures some rows, given the folder that holds `corpus/`.
type Part = fn(&Path) -> Result<Vec<Row>>;

const PARTS: &[(&str, Part)] = &[
    ("compile", compiling::against_shadewire),
    ("shadergen", compiling::against_shadergen),
    ("usd", usd::rows),
    ("build", building::against_fidget),
    ("scale", building::scaling),
    ("cook", cooking::rows),
    ("shade", shading::rows),
    ("lit", lit::rows),
    ("evaluate", evaluating::rows),
    ("pipeline", pipelines::rows),
];

/// Prints the parts named in `only`, or all of them.
pub fn print(shared: &Path, only: &[&str]) -> Result<()> {
    let names: Vec<&str> = PARTS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = only.iter().find(|name| !names.contains(name)) {
        return Err(format!("`{unknown}` is not one of {}", names.join(", ")).into());
    }
    println!("| What | Against | Measured | Required |\n|---|---|---|---|");
    for (_, part) in PARTS
        .iter()
        .filter(|(name, _)| only.is_empty() || only.contains(name))
    {
        for Row {
            what,
            against,
            measured,
            required,
        } in part(shared)?
        {
            println!("| {what} | {against} | {measured} | {required} |");
        }
    }
    Ok(())
}

fn middle(values: impl IntoIterator<Item = f64>) -> Result<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    Ok(crate::timing::median(&values).ok_or("there is nothing to measure")?)
}
