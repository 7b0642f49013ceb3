//! Checking a plan on points and parameter values that the search has not seen.

use std::sync::Arc;

use fastrand::Rng;

use super::cases::{self, Case, Effort};
use super::edit::Edit;
use super::error::{Deviation, OutputError};
use super::subject::Subject;
use crate::backend::cpu::Evaluator;
use crate::diagnostic::Error;

/// How often the worst case is made worse, by moving parameters to the ends of their ranges.
const CLIMBS: usize = 3;
/// The most parameters that one climb moves.
const MOVED: usize = 32;

pub(super) struct Verdict {
    /// The largest error of each output in any case.
    pub outputs: Vec<OutputError>,
    /// The case that comes nearest to the bound, or furthest past it, with its load.
    pub hardest: (Case, f32),
    /// The case with the largest mean.
    pub furthest: (Case, f32),
}

struct Check<'s> {
    subject: &'s Subject<'s>,
    evaluators: [Evaluator; 2],
    verdict: Verdict,
}

pub(super) fn run(
    subject: &Subject<'_>,
    plan: &[&Edit],
    footprint: f32,
    rng: &mut Rng,
) -> Result<Verdict, Error> {
    let cases = cases::draw(subject, Effort::Check, footprint, rng);
    let mut check = Check {
        subject,
        evaluators: [subject.evaluator(&[])?, subject.evaluator(plan)?],
        verdict: Verdict {
            outputs: Vec::new(),
            hardest: (cases[0].clone(), 0.0),
            furthest: (cases[0].clone(), 0.0),
        },
    };
    if !plan.is_empty() {
        check.measure(&cases);
        check.sweep();
        (0..CLIMBS).all(|_| check.climb(rng));
    }
    Ok(check.verdict)
}

impl Check<'_> {
    /// Adds the cases to the verdict, and gives the load of each.
    fn measure(&mut self, cases: &[Case]) -> Vec<f32> {
        let measured = crate::parallel::map(cases, |case| {
            let evaluators = self.evaluators.clone();
            let [want, got] = evaluators.map(|mut own| self.subject.read(&mut own, case));
            let named = |(name, error): (&str, _)| OutputError {
                name: name.to_owned(),
                error,
            };
            Vec::from_iter(want.errors(&got).map(named))
        });
        let verdict = &mut self.verdict;
        let add = |(case, outputs): (&Case, Vec<OutputError>)| {
            let errors = outputs.iter().map(|own| own.error);
            let error = errors.fold(Deviation::default(), Deviation::max);
            if error.load > verdict.hardest.1 {
                verdict.hardest = (case.clone(), error.load);
            }
            if error.mean > verdict.furthest.1 {
                verdict.furthest = (case.clone(), error.mean);
            }
            let earlier = std::mem::replace(&mut verdict.outputs, outputs);
            for (own, earlier) in verdict.outputs.iter_mut().zip(earlier) {
                own.error = own.error.max(earlier.error);
            }
            error.load
        };
        cases.iter().zip(measured).map(add).collect()
    }

    /// Takes each parameter of the hardest case through its range, on a few pixels, and measures
    /// the value that looks worst. Random settings miss one value of an enum, or a narrow window.
    fn sweep(&mut self) {
        let mut sketch = self.verdict.hardest.0.clone();
        let pixels = sketch.pixels.clone();
        sketch.pixels = Arc::new(pixels.few());
        let parameters = Vec::from_iter(self.subject.parameters.iter().enumerate());
        let worst = crate::parallel::map(&parameters, |&(at, parameter)| {
            let (mut case, mut evaluators) = (sketch.clone(), self.evaluators.clone());
            let loads = cases::across(parameter).into_iter().map(|value| {
                case.values[at] = value;
                let [want, got] = evaluators
                    .each_mut()
                    .map(|own| self.subject.read(own, &case));
                (value, want.error(&got).load)
            });
            let worst = loads.max_by(|a, b| a.1.total_cmp(&b.1));
            case.values[at] = worst.expect("a range has a value").0;
            Case {
                pixels: pixels.clone(),
                ..case
            }
        });
        self.measure(&worst);
    }

    /// Tries each parameter of the hardest case at both ends, and then all that made it harder at
    /// once. Tells whether it found a case that is clearly harder.
    fn climb(&mut self, rng: &mut Rng) -> bool {
        let (start, load) = self.verdict.hardest.clone();
        let mut parameters = Vec::from_iter(self.subject.parameters.iter().enumerate());
        // Not by `shuffle`, whose choices depend on the width of `usize`.
        parameters.sort_by_cached_key(|_| rng.u32(..));
        let ends = parameters
            .into_iter()
            .take(MOVED)
            .flat_map(|(at, own)| [0.0, 1.0].map(|share| (at, cases::within(own, || share))));
        let moves = Vec::from_iter(ends.filter(|&(at, value)| start.values[at] != value));
        let moved = |&(at, value): &(usize, _)| {
            let mut case = start.clone();
            case.values[at] = value;
            case
        };
        let loads = self.measure(&Vec::from_iter(moves.iter().map(moved)));
        let mut harder = Vec::from_iter(moves.into_iter().zip(loads).filter(|x| x.1 > load));
        harder.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut all = start;
        for &((at, value), _) in &harder {
            all.values[at] = value;
        }
        if harder.len() > 1 {
            self.measure(&[all]);
        }
        self.verdict.hardest.1 > 1.05 * load
    }
}
