//! The C API of matdag. `include/matdag.h` is generated from this crate, comments included.
//!
//! Handles cross as `Option<&T>` and `Option<Box<T>>`, which are pointers that may be null. Only
//! strings and arrays need `unsafe`.

mod boundary;
mod instance;
mod material;
