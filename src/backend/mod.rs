//! Back ends: each turns an instruction list into something that runs.

pub mod cpu;
