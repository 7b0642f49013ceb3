//! Times the CPU back end at a million points, given as `Point`s and as arrays. The Python
//! package's benchmark compares its `eval` with this.
//!
//! ```sh
//! cargo bench --bench evaluate -- fixtures/looks/marble.mtlx
//! ```

use std::hint::black_box;
use std::time::Instant;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{Error, PointArrays, PointField, Source, ir};

const SIDE: usize = 1000;
const RUNS: usize = 3;

fn fastest<T>(mut job: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(job());
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(once).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Error> {
    let file = std::env::args().skip(1).find(|own| own != "--bench");
    let source = Source::open(file.as_deref().unwrap_or("fixtures/looks/marble.mtlx"))?;
    let dag = matdag::import(&source, &Default::default())?.dag;
    let evaluator = Evaluator::new(&ir::linearize(&dag.default_variant()?));

    let place = |at: usize| [at % SIDE, at / SIDE].map(|step| step as f32 / SIDE as f32);
    let uvs = Vec::from_iter((0..SIDE * SIDE).map(place));
    let positions = Vec::from_iter(uvs.iter().map(|&[u, v]| [u, v, u]));
    let points = Vec::from_iter(uvs.iter().zip(&positions).map(|(&uv, &position)| {
        let mut point = Point::at_uv(uv);
        point.position = position;
        point
    }));
    let from_arrays = || {
        let mut arrays = PointArrays::new(uvs.len());
        arrays.set(PointField::Uv, uvs.as_flattened(), 2)?;
        arrays.set(PointField::Position, positions.as_flattened(), 3)?;
        arrays.evaluate(&evaluator)
    };

    let first = from_arrays()?.swap_remove(0);
    let figures = serde_json::json!({
        "seconds_from_points": fastest(|| evaluator.evaluate(&points)),
        "seconds_from_arrays": fastest(from_arrays),
        "sum_of_first_result": first.into_iter().map(f64::from).sum::<f64>(),
    });
    println!("{figures}");
    Ok(())
}
