//! What the builder is allowed to do.

use std::sync::Arc;

use super::{Builder, CostModel, RuleSet};
use crate::diagnostic::Diagnostic;
use crate::named_enum::named_enum;
use crate::source::Source;

named_enum! {
    /// What rewrite rules may assume about floats.
    #[derive(Default)]
    pub enum Math {
        /// A finite result stays finite, and within a thousandth. A rewrite that changes a value
        /// applies only where nothing downstream can amplify the change.
        #[default]
        Fast = "fast",
        /// Every bit of the CPU's result is kept; any NaN counts as NaN.
        Strict = "strict",
        /// Values are finite, and sums and products may be regrouped anywhere. That can undo a
        /// guard, such as the epsilon of `log(1 - u + 1e-8)`.
        Aggressive = "aggressive",
    }
}

/// Settings of a [`Builder`]. The default optimises fully.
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
    /// Whether a compile may [hoist](crate::Hoisting) expressions of parameters out of the shader.
    pub hoist: bool,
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
    /// No CSE, folding, hoisting or rewriting: the DAG is the graph as it was authored.
    pub fn unoptimized() -> BuildOptions {
        BuildOptions {
            cse: false,
            fold: false,
            hoist: false,
            rules: RuleSet::none(),
            ..BuildOptions::default()
        }
    }

    /// Switches on `cse`, `fold`, `hoist`, all `rules`, a group of rules or one rule.
    pub fn enable(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.switch(name, true)
    }

    /// Switches off anything that [`BuildOptions::enable`] can name.
    pub fn disable(&mut self, name: &str) -> Result<(), Diagnostic> {
        self.switch(name, false)
    }

    /// The files that rules and the cost model were read from.
    pub fn files(&self) -> impl Iterator<Item = &Source> {
        let prices = self.cost_model.as_ref().and_then(|model| model.source());
        self.rules.files().chain(prices)
    }

    /// Whether a rule or the cost model is the host's own code.
    pub(crate) fn has_code(&self) -> bool {
        self.cost_model.iter().any(|model| model.source().is_none()) || self.rules.has_code()
    }

    fn switch(&mut self, name: &str, on: bool) -> Result<(), Diagnostic> {
        match name {
            "cse" => self.cse = on,
            "fold" => self.fold = on,
            "hoist" => self.hoist = on,
            _ => self.rules.switch(name, on)?,
        }
        Ok(())
    }
}

impl Builder {
    /// Takes the level that a material names, before any call is made.
    pub(crate) fn adopt_math(&mut self, own: Math) {
        // A caller can overrule it only with `Strict`, which is safe for any material.
        if self.options.math != Math::Strict {
            self.options.math = own;
        }
    }
}

impl Default for BuildOptions {
    fn default() -> BuildOptions {
        BuildOptions {
            math: Math::Fast,
            cse: true,
            fold: true,
            hoist: true,
            rules: RuleSet::all(),
            cost_model: None,
            use_temporaries: false,
            provenance: false,
        }
    }
}
