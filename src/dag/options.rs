//! What the builder is allowed to do.

use std::sync::Arc;

use super::{CostModel, RuleSet};
use crate::diagnostic::Diagnostic;
use crate::named_enum::named_enum;

named_enum! {
    /// What rewrite rules may assume about floats.
    #[derive(Default)]
    pub enum Math {
        /// Values are finite, and sums and products may be regrouped.
        #[default]
        Fast = "fast",
        /// Every bit of the CPU's result is kept; any NaN counts as NaN.
        Strict = "strict",
    }
}

/// Settings of a [`Builder`](super::Builder). The default optimises fully.
///
/// ```
/// let mut options = matdag::BuildOptions::default();
/// options.disable("reassociation")?;
/// options.enable("merge-scales")?;
/// # Ok::<(), matdag::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// What rules may assume.
    pub math: Math,
    /// Whether equal calls become one node.
    pub cse: bool,
    /// Whether calls on constants are computed.
    pub fold: bool,
    /// The rewrite rules, those of the finishing rebuild included.
    pub rules: RuleSet,
    /// Decides whether a finishing rebuild is kept; [`PixelCost`](super::PixelCost) if `None`.
    pub cost_model: Option<Arc<dyn CostModel>>,
    /// Whether each shared call is reached through a temporary.
    pub use_temporaries: bool,
    /// Whether the DAG records which authored nodes each node stands for, and which rules fired.
    pub provenance: bool,
}

impl BuildOptions {
    /// No CSE, folding or rewriting: the DAG is the graph as it was authored.
    pub fn unoptimized() -> BuildOptions {
        BuildOptions {
            cse: false,
            fold: false,
            rules: RuleSet::none(),
            ..BuildOptions::default()
        }
    }

    /// Switches on `cse`, `fold`, all `rules`, a group of rules or one rule.
    pub fn enable(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.switch(name, true)
    }

    /// Switches off anything that [`BuildOptions::enable`] can name.
    pub fn disable(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.switch(name, false)
    }

    fn switch(&mut self, name: &str, on: bool) -> Result<(), Diagnostic> {
        match name {
            "cse" => self.cse = on,
            "fold" => self.fold = on,
            _ => self.rules.switch(name, on)?,
        }
        Ok(())
    }
}

impl Default for BuildOptions {
    fn default() -> BuildOptions {
        BuildOptions {
            math: Math::Fast,
            cse: true,
            fold: true,
            rules: RuleSet::all(),
            cost_model: None,
            use_temporaries: false,
            provenance: false,
        }
    }
}
