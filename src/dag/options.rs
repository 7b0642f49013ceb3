//! What the builder is allowed to do.

use crate::material::named_enum;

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
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuildOptions {
    /// What rules may assume.
    pub math: Math,
    /// Whether equal calls become one node.
    pub cse: bool,
    /// Whether calls on constants are computed.
    pub fold: bool,
    /// Whether rewrite rules apply.
    pub rules: bool,
    /// Whether the finishing rebuild is tried.
    pub finish: bool,
    /// Whether each shared call is reached through a temporary.
    pub use_temporaries: bool,
    /// Whether the DAG records which authored nodes each node stands for.
    pub provenance: bool,
}

impl BuildOptions {
    /// No CSE, folding or rewriting: the DAG is the graph as it was authored.
    pub fn unoptimized() -> BuildOptions {
        BuildOptions {
            cse: false,
            fold: false,
            rules: false,
            finish: false,
            ..BuildOptions::default()
        }
    }
}

impl Default for BuildOptions {
    fn default() -> BuildOptions {
        BuildOptions {
            math: Math::Fast,
            cse: true,
            fold: true,
            rules: true,
            finish: true,
            use_temporaries: false,
            provenance: false,
        }
    }
}
