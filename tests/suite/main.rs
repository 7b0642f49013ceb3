//! All integration tests, in one binary so that they link once.

mod common;
mod cpu;
mod dag;
mod ir;
