//! Rewrite rules, built in or read from text.

use matdag::dag::{Rule, RuleSet, Verdict};
use pyo3::prelude::*;

use crate::failure::Result;
use crate::source::Source;

#[pyclass(frozen, module = "matdag._native")]
pub struct Rules(Vec<Rule>);

#[pymethods]
impl Rules {
    /// Those of `source`, or else the built-in ones.
    #[new]
    fn new(source: Option<&Source>) -> Result<Rules> {
        let Some(Source(source)) = source else {
            return Ok(Rules(Rule::built_in().to_vec()));
        };
        let mut set = RuleSet::all();
        set.load(source)?;
        Ok(Rules(set.loaded().copied().collect()))
    }

    /// The name, the group, the assumption and the laws of each.
    fn describe(&self) -> Vec<(&'static str, &'static str, &'static str, Vec<&'static str>)> {
        let describe = |rule: &Rule| {
            let laws = rule.laws().collect();
            (rule.name(), rule.group(), rule.assumes().name(), laws)
        };
        self.0.iter().map(describe).collect()
    }

    /// For each law, the name of its rule, the finding, and both in words.
    fn verify(&self, py: Python<'_>) -> Vec<(&'static str, &'static str, String)> {
        let describe = |own: Verdict| (own.rule, own.finding.name(), own.to_string());
        py.detach(|| self.0.iter().flat_map(Rule::verify).map(describe).collect())
    }
}
