//! The DAG and the instruction list.

mod instructions;
mod structure;
