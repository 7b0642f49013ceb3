//! Dumps, provenance, `explain`, `diff` and the inspector.

mod diff;
mod dump;
mod explain;
#[cfg(feature = "inspector")]
mod inspector;
mod round_trip;
