//! A cheaper material that looks the same, within a bound on the error.
//!
//! A plan is a list of edits to the original's nodes, and trying one is a rebuild through the
//! builder. The search adds the edit that saves most for the error that it adds. Its plan is then
//! checked on fresh points and parameter values, and a case that breaks the bound joins the search.
//!
//! ```
//! use matdag::simplify::{SimplifyOptions, simplify};
//! use matdag::{Dag, Op, Output, Properties};
//!
//! let dag = Dag::build(Properties::new("plaster"), |b| {
//!     let grain = b.apply(Op::Perlin3d, &[b.input(Op::Position) * 8.0]);
//!     b.surface([(Output::Roughness, grain * 0.01 + 0.7)])
//! })?;
//! let simplified = simplify(&dag, &SimplifyOptions::default(), |_| ())?;
//! let level = &simplified.levels()[0];
//! assert!(level.cost() == 0 && level.mean_error() < 0.01);
//! # Ok::<(), matdag::Error>(())
//! ```

mod bake;
mod candidates;
mod cases;
#[cfg(feature = "images")]
mod chart;
mod check;
mod edit;
mod error;
mod host;
mod level;
mod lobes;
mod options;
mod points;
mod report;
mod search;
mod subject;
mod vertex;

use fastrand::Rng;

pub use error::OutputError;
pub use level::{Level, Step};
pub use options::SimplifyOptions;

use crate::dag::Dag;
use crate::diagnostic::{Diagnostic, Error};
use subject::Subject;

/// How far [`simplify`] has come. The search goes over its steps several times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The level that is being made, from 0.
    pub level: usize,
    /// The steps that have been tried in this pass.
    pub tried: usize,
    /// The steps that this pass tries.
    pub total: usize,
}

/// What [`simplify`] made. It prints as a report.
#[derive(Clone, Debug)]
pub struct Simplified {
    dag: Dag,
    original: Dag,
    original_cost: u32,
    levels: Vec<Level>,
    warnings: Vec<Diagnostic>,
    options: SimplifyOptions,
}

impl Simplified {
    /// The cheaper material. Several levels are [joined](Dag::with_levels).
    pub fn dag(&self) -> &Dag {
        &self.dag
    }

    /// The levels, the finest first.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// What [`Level::cost`] is for the original, with the fixed parameters folded in.
    pub fn original_cost(&self) -> u32 {
        self.original_cost
    }

    /// The images that could not be read, the parameters that have lost their effect, and the like.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

/// Makes the cheapest material that it can find within the bound. The same seed gives the same
/// result on any number of threads.
pub fn simplify(
    dag: &Dag,
    options: &SimplifyOptions,
    mut progress: impl FnMut(Progress),
) -> Result<Simplified, Error> {
    options.check()?;
    let rng = &mut Rng::with_seed(options.seed);
    let (subject, mut warnings) = Subject::new(dag, options)?;
    let edits = candidates::find(&subject, rng)?;
    let (mut levels, mut plan) = (Vec::new(), Vec::new());
    for (level, goal) in options.goals().enumerate() {
        let progress = &mut |tried, total| {
            progress(Progress {
                level,
                tried,
                total,
            })
        };
        let (found, verdict) = search::run(&subject, &edits, &plan, goal, rng, progress)?;
        levels.push(Level::new(&subject, &found, goal, verdict)?);
        plan = found;
    }
    warnings.extend(levels[0].warning());
    let coarser = levels[1..].iter();
    let coarser = Vec::from_iter(coarser.map(|level| (level.footprint(), level.dag())));
    Ok(Simplified {
        dag: levels[0].dag().with_levels(&coarser)?,
        original_cost: subject.price(&[])?.cost,
        original: subject.dag,
        levels,
        warnings,
        options: options.clone(),
    })
}
