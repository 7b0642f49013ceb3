//! Reading a file of rules.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::read::Reading;
use super::{Assume, Law};
use crate::dag::rules::{CUSTOM, Method, Rule};
use crate::diagnostic::{Code, Error};
use crate::formula::{Fault, is_name, read_lines};
use crate::limits;
use crate::source::Source;

/// The rules of `source`, for a set that has room for so many laws, and in which the names for
/// which `is_taken` holds already switch something.
pub(in crate::dag::rules) fn read_file(
    source: &Source,
    mut room: usize,
    is_taken: impl Fn(&str) -> bool,
) -> Result<Vec<Rule>, Error> {
    let mut rules: Vec<(&str, Vec<Reading<'_>>)> = Vec::new();
    read_lines(source, "name: left => right", |name, text| {
        room = room.checked_sub(1).ok_or_else(|| {
            let message = format!("there are more laws than the limit of {}", limits::LAWS);
            Fault::new(name, Code::Limit, message)
        })?;
        let reading = Reading::new(text)?;
        let duplicate = |message| Fault::new(name, Code::Duplicate, message);
        match rules.iter().position(|&(own, _)| own == name) {
            None if is_taken(name) => {
                let message = format!("`{name}` already names a rule, a group or a switch");
                return Err(duplicate(message).with_help("`matdag rules` lists them"));
            }
            None => rules.push((name, vec![reading])),
            Some(at) if at + 1 < rules.len() => {
                let message = format!("`{name}` already names a rule");
                return Err(duplicate(message).with_help("keep the laws of one rule together"));
            }
            Some(at) if rules[at].1[0].assume != reading.assume => {
                let first = rules[at].1[0].assume;
                let message = format!("each law of `{name}` must assume `{first}`, like the first");
                return Err(Fault::new(text, Code::InvalidValue, message));
            }
            Some(at) => rules[at].1.push(reading),
        }
        Ok(())
    })?;
    let stem = source.stem();
    let is_free = is_name(&stem) && !is_taken(&stem) && rules.iter().all(|&(own, _)| own != stem);
    let group = if is_free { &*stem } else { CUSTOM };
    Ok(Vec::from_iter(
        rules.iter().map(|(name, laws)| kept(name, group, laws)),
    ))
}

/// A [`Rule`] is `Copy`, and traces hold its name for ever. So each distinct one is kept, once.
fn kept(name: &str, group: &str, readings: &[Reading<'_>]) -> Rule {
    static KEPT: Mutex<BTreeMap<([String; 3], Assume), Rule>> = Mutex::new(BTreeMap::new());
    let laws = String::from_iter(readings.iter().flat_map(|own| [own.text, "\n"]));
    let key = (
        [name.to_owned(), group.to_owned(), laws],
        readings[0].assume,
    );
    let keep = |reading: &Reading<'_>| {
        let law = reading.law();
        Law {
            terms: law.terms.to_vec().leak(),
            conditions: law.conditions.to_vec().leak(),
            left: law.left,
            right: law.right,
            assume: law.assume,
        }
    };
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    *kept.entry(key).or_insert_with_key(|(texts, assume)| {
        let [name, group, laws] = texts.clone().map(|text| &*text.leak());
        Rule {
            name,
            group,
            laws,
            assume: *assume,
            method: Method::Text(Vec::from_iter(readings.iter().map(keep)).leak()),
        }
    })
}
