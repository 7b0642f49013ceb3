//! The meanings of the noise ops, which have the values of MaterialX's. `D` is the number of
//! dimensions, 2 or 3.

mod cells;
mod hash;
mod perlin;

pub(super) use cells::{Distances, Flake, NearestSite, cell, cell_vector};
pub(super) use perlin::{Fractal, perlin};
