//! Our WGSL against shadewire's, for the same pattern graphs as unlit materials: instructions after
//! `spirv-opt -O`, and draw time. A graph counts if both compile it and draw the same picture.

mod drawing;
mod fragment;
mod patterns;

use std::collections::HashSet;
use std::path::Path;

use super::{Row, middle};
use crate::Result;
use crate::timing::{fastest, job};
use drawing::Painter;
use fragment::Fragment;

const SETS: [(&str, &[&str]); 2] = [
    (
        "the examples and MaterialX's test suite",
        &["corpus/materialx-examples", "conformance/suite"],
    ),
    ("random graphs", &["conformance/graphs"]),
];

/// Each figure is ours divided by theirs.
struct Comparison {
    instructions: f64,
    time: f64,
    /// Ours divided by ours again, or the inverse if that is larger.
    noise: f64,
}

pub fn rows(shared: &Path) -> Result<Vec<Row>> {
    let painter = Painter::new()?;
    let mut rows = Vec::new();
    for (set, folders) in SETS {
        let (mut seen, mut comparisons, mut unlike) = (HashSet::new(), Vec::new(), 0);
        for folder in folders {
            for pattern in patterns::under(&shared.join(folder))? {
                let Some((hash, pair)) = Fragment::pair(&pattern) else {
                    continue;
                };
                if seen.insert(hash) {
                    match compare(&painter, &pair)? {
                        Some(comparison) => comparisons.push(comparison),
                        None => unlike += 1,
                    }
                }
            }
        }
        let set = format!(
            "{set} ({} shaders; {unlike} more draw differently)",
            comparisons.len()
        );
        rows.extend(summary(&set, &comparisons, painter.adapter())?);
    }
    Ok(rows)
}

fn compare(painter: &Painter, [ours, theirs]: &[Fragment; 2]) -> Result<Option<Comparison>> {
    let instructions = ours.instructions()? as f64 / theirs.instructions()? as f64;
    let (ours, theirs) = (painter.prepare(ours), painter.prepare(theirs));
    if !painter.draws_alike(&ours, &theirs)? {
        return Ok(None);
    }
    let [ours, theirs, again] = fastest([
        &mut job(|| painter.draw(&ours)),
        &mut job(|| painter.draw(&theirs)),
        &mut job(|| painter.draw(&ours)),
    ]);
    Ok(Some(Comparison {
        instructions,
        time: ours / theirs,
        noise: f64::max(ours / again, again / ours),
    }))
}

fn summary(set: &str, all: &[Comparison], adapter: &str) -> Result<[Row; 2]> {
    let count = |holds: &dyn Fn(&Comparison) -> bool| all.iter().filter(|x| holds(x)).count();
    let instructions = format!(
        "{:.2} of theirs in the median; fewer in {}, more in {}",
        middle(all.iter().map(|x| x.instructions))?,
        count(&|x| x.instructions < 1.0),
        count(&|x| x.instructions > 1.0),
    );
    // Two timings of one shader lie this close in 19 cases of 20.
    let mut noises: Vec<f64> = all.iter().map(|x| x.noise).collect();
    noises.sort_by(f64::total_cmp);
    let noise = noises[noises.len() * 19 / 20];
    let time = format!(
        "{:.2} of theirs in the median; beyond the noise of {:.0}%, faster in {} and slower in {}",
        middle(all.iter().map(|x| x.time))?,
        (noise - 1.0) * 100.0,
        count(&|x| x.time < 1.0 / noise),
        count(&|x| x.time > noise),
    );
    let row = |what, measured, required| Row {
        what,
        against: "shadewire's WGSL",
        measured,
        required,
    };
    Ok([
        row(
            format!("Instructions after `spirv-opt -O`, {set}"),
            instructions,
            "fewer in the median",
        ),
        row(
            format!("Draw time of the same, on {adapter}"),
            time,
            "no slower beyond the noise",
        ),
    ])
}
