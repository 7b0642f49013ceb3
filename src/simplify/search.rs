//! Choosing edits by the cost that they save for the error that they add.

use fastrand::Rng;

use super::cases::{self, Case, Effort};
use super::check::{self, Verdict};
use super::edit::{Edit, Purpose};
use super::error::Reading;
use super::options::Goal;
use super::subject::Subject;
use crate::diagnostic::Error;

/// How often the search starts again after a failed check. After that it only takes steps back.
const RESTARTS: usize = 3;
/// A step can make another worth taking, so the steps are gone over again.
const PASSES: usize = 3;
/// A step has to save so much, and this share of the original's price.
const LEAST_SAVING: (u32, u32) = (4, 200);
/// The share of the bound that even a step without error is taken to add.
const LEAST_ERROR: f32 = 0.02;
/// A step that takes the whole bound has to save this share of the price.
const LEAST_MERIT: f32 = 0.02;
/// The most edits that take a varying.
const MOST_VARYINGS: usize = 4;
/// The trials between two reports of progress.
const CHUNK: usize = 64;

/// Edits in the order in which they were taken, and what they come to.
#[derive(Clone)]
struct Plan<'e> {
    edits: Vec<&'e Edit>,
    price: u32,
    load: f32,
}

enum Trial<'e> {
    Fits(Offer<'e>),
    SavesLittle,
    Fails,
}

/// A plan with one edit more, and how good that edit is.
#[derive(Clone)]
struct Offer<'e> {
    plan: Plan<'e>,
    merit: f32,
}

struct Search<'s> {
    subject: &'s Subject<'s>,
    bound: f32,
    least_saving: u32,
    /// Each with the original's reading. Those that failed a check come first.
    cases: Vec<(Case, Reading)>,
}

/// The best plan that passes a check, with that check's verdict. It begins with what fits of `start`.
pub(super) fn run<'e>(
    subject: &Subject<'_>,
    edits: &'e [Edit],
    start: &[&'e Edit],
    goal: Goal,
    rng: &mut Rng,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<(Vec<&'e Edit>, Verdict), Error> {
    let original = subject.evaluator(&[])?;
    let with_reading = |case: &Case| (case.clone(), subject.read(&mut original.clone(), case));
    let cases = cases::draw(subject, Effort::Search, goal.footprint, rng);
    let (least, share) = LEAST_SAVING;
    let mut search = Search {
        subject,
        bound: goal.max_error,
        least_saving: least.max(subject.price(&[])?.total / share),
        cases: crate::parallel::map(&cases, with_reading),
    };
    let (mut open, mut restarts) = (Vec::from_iter(edits), 0..=RESTARTS);
    let mut found = Vec::new();
    loop {
        found = match restarts.next() {
            Some(_) => search.best(search.fitting(start)?, &mut open, progress),
            None => search.fitting(&found)?.edits,
        };
        found = without_idle(subject, found)?;
        let verdict = check::run(subject, &found, goal.footprint, rng)?;
        let (case, load) = &verdict.hardest;
        if *load <= goal.max_error {
            return Ok((found, verdict));
        }
        search.cases.insert(0, with_reading(case));
    }
}

impl Search<'_> {
    /// The load of these edits, if it is within the bound.
    fn load(&self, edits: &[&Edit]) -> Option<f32> {
        let mut evaluator = self.subject.evaluator(edits).ok()?;
        self.cases.iter().try_fold(0.0, |most, (case, want)| {
            let load = want.error(&self.subject.read(&mut evaluator, case)).load;
            (load <= self.bound).then_some(load.max(most))
        })
    }

    /// The longest start of `edits` that is within the bound.
    fn fitting<'e>(&self, edits: &[&'e Edit]) -> Result<Plan<'e>, Error> {
        let mut counts = (1..=edits.len()).rev();
        let fitting = counts.find_map(|count| Some((count, self.load(&edits[..count])?)));
        let (count, load) = fitting.unwrap_or_default();
        Ok(Plan {
            edits: edits[..count].to_vec(),
            price: self.subject.price(&edits[..count])?.total,
            load,
        })
    }

    fn trial<'e>(&self, plan: &Plan<'e>, edit: &'e Edit) -> Trial<'e> {
        let edits = [&plan.edits[..], &[edit]].concat();
        let varyings = edits.iter().filter(|own| own.is_at_vertices()).count();
        if varyings > MOST_VARYINGS {
            return Trial::Fails;
        }
        let Ok(price) = self.subject.price(&edits).map(|price| price.total) else {
            return Trial::Fails;
        };
        if plan.price.saturating_sub(price) < self.least_saving {
            return Trial::SavesLittle;
        }
        let Some(load) = self.load(&edits) else {
            return Trial::Fails;
        };
        let added = (load - plan.load).max(0.0) + LEAST_ERROR * self.bound + 1e-9;
        let merit = (plan.price - price) as f32 / added;
        if load > plan.load && merit * self.bound < LEAST_MERIT * plan.price as f32 {
            return Trial::SavesLittle;
        }
        Trial::Fits(Offer {
            merit,
            plan: Plan { edits, price, load },
        })
    }

    /// Tries each open edit after `plan`, and closes those that fail.
    fn offers<'e>(
        &self,
        plan: &Plan<'e>,
        open: &mut Vec<&'e Edit>,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Vec<Offer<'e>> {
        let (tried, mut offers) = (std::mem::take(open), Vec::new());
        for (at, edits) in tried.chunks(CHUNK).enumerate() {
            let trials = crate::parallel::map(edits, |&edit| self.trial(plan, edit));
            for (&edit, trial) in edits.iter().zip(trials) {
                match trial {
                    Trial::Fits(offer) => offers.push(offer),
                    Trial::SavesLittle => {}
                    Trial::Fails => continue,
                }
                open.push(edit);
            }
            progress(at * CHUNK + edits.len(), tried.len());
        }
        offers
    }

    /// Takes the best offer until none is left. One that was made for a shorter plan is tried again.
    fn accept<'e>(&self, mut plan: Plan<'e>, mut offers: Vec<Offer<'e>>) -> Plan<'e> {
        loop {
            offers.sort_by(|a, b| a.merit.total_cmp(&b.merit));
            let Some(offer) = offers.pop() else {
                return plan;
            };
            let (&edit, before) = offer.plan.edits.split_last().expect("an offer has an edit");
            if before.len() == plan.edits.len() {
                plan = offer.plan;
            } else if let Trial::Fits(offer) = self.trial(&plan, edit) {
                offers.push(offer);
            }
        }
    }

    /// Small steps can use up the error that one large step needs, so that is also tried first.
    fn best<'e>(
        &self,
        start: Plan<'e>,
        open: &mut Vec<&'e Edit>,
        progress: &mut dyn FnMut(usize, usize),
    ) -> Vec<&'e Edit> {
        let offers = self.offers(&start, open, progress);
        let Some(largest) = offers.iter().min_by_key(|offer| offer.plan.price).cloned() else {
            return start.edits;
        };
        let plans = crate::parallel::map(&[largest.plan, start], |first| {
            self.accept(first.clone(), offers.clone())
        });
        let cheapest = plans.into_iter().min_by_key(|plan| plan.price);
        let (mut plan, mut open) = (cheapest.expect("there are two plans"), open.clone());
        for _ in 1..PASSES {
            let offers = self.offers(&plan, &mut open, progress);
            if offers.is_empty() {
                break;
            }
            plan = self.accept(plan, offers);
        }
        plan.edits
    }
}

/// Leaves out the edits whose work a later one has undone or outdone.
fn without_idle<'e>(
    subject: &Subject<'_>,
    mut plan: Vec<&'e Edit>,
) -> Result<Vec<&'e Edit>, Error> {
    let outcome = |plan: &[&Edit]| {
        let built = subject.build(plan, Purpose::Measure);
        built.map(|dag| dag.root().named_hash())
    };
    let whole = outcome(&plan)?;
    for at in (0..plan.len()).rev() {
        let others = [&plan[..at], &plan[at + 1..]].concat();
        if outcome(&others).is_ok_and(|own| own == whole) {
            plan = others;
        }
    }
    Ok(plan)
}
