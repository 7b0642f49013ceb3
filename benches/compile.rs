//! The seconds that each file on the command line takes from bytes in memory to WGSL, as JSON.
//! `bindings/web/bench.js` compares Node with this.

use std::hint::black_box;
use std::time::Instant;

use matdag::{Error, Source};

const BATCHES: usize = 15;
const CALLS: u32 = 20;

fn fastest(path: &str) -> Result<f64, Error> {
    let bytes = Source::open(path)?.bytes().to_vec();
    let mut best = f64::INFINITY;
    for _ in 0..BATCHES {
        let start = Instant::now();
        for _ in 0..CALLS {
            let source = Source::from_bytes(path, bytes.clone());
            let dag = matdag::import(&source, &Default::default())?.dag;
            black_box(matdag::compile(&dag, &Default::default())?.wgsl());
        }
        best = best.min(start.elapsed().as_secs_f64() / f64::from(CALLS));
    }
    Ok(best)
}

fn main() -> Result<(), Error> {
    let paths = std::env::args().skip(1).filter(|own| own != "--bench");
    let seconds: Result<Vec<_>, _> = paths.map(|path| fastest(&path)).collect();
    println!("{:?}", seconds?);
    Ok(())
}
