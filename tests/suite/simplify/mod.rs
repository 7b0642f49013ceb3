//! `simplify`. Errors are measured here again, on the written asset and on points of our own.

#[cfg(feature = "cli")]
mod command;
mod guards;
mod steps;

use matdag::backend::cpu::{Evaluator, Point};
use matdag::simplify::{Simplified, SimplifyOptions, simplify};
use matdag::{BuildOptions, Dag, Op, Source, ir};

/// The asset with these keys, which knows its authored nodes.
fn asset(keys: &str) -> Dag {
    let source = Source::from_text("test.json", format!(r#"{{ "version": 1, {keys} }}"#));
    crate::common::traced(&source, BuildOptions::default())
}

/// The asset whose roughness is this expression.
fn roughness(expr: &str) -> Dag {
    asset(&format!(
        r#""outputs": {{ "roughness": {{ "expr": "{expr}" }} }}"#
    ))
}

fn simplified(dag: &Dag, change: impl FnOnce(&mut SimplifyOptions)) -> Simplified {
    let mut options = SimplifyOptions::default();
    change(&mut options);
    simplify(dag, &options, |_| ()).unwrap()
}

/// The result as it is read back from its asset.
fn written(result: &Simplified) -> Dag {
    let source = Source::from_text("simple.json", result.dag().to_asset().unwrap());
    matdag::import(&source, &Default::default()).unwrap().dag
}

fn count(dag: &Dag, op: Op) -> usize {
    dag.nodes().filter(|node| node.op() == Some(op)).count()
}

fn points() -> Vec<Point> {
    let mut rng = fastrand::Rng::with_seed(77);
    let point = |_| {
        let mut point = Point::at_uv([rng.f32(), rng.f32()]);
        point.position = [(); 3].map(|()| 2.0 * rng.f32() - 1.0);
        point.view = [3.0 * rng.f32(), 0.0, 4.0];
        let (x, y) = (1.4 * rng.f32() - 0.7, 1.4 * rng.f32() - 0.7);
        point.light = [x, y, (1.0 - x * x - y * y).sqrt()];
        point
    };
    (0..2000).map(point).collect()
}

/// Every number of the result `name` at our points.
fn numbers(dag: &Dag, name: &str) -> Vec<f32> {
    let program = ir::linearize(dag);
    let result = program.result_names().position(|own| own == name).unwrap();
    #[cfg_attr(not(feature = "images"), expect(unused_mut))]
    let mut evaluator = Evaluator::new(&program);
    #[cfg(feature = "images")]
    assert!((evaluator.load_images("".as_ref(), &matdag::FileSystem)).is_empty());
    let values = evaluator.evaluate(&points());
    let each = (0..values.len()).flat_map(|point| values.get(point, result).components());
    each.collect()
}

/// The mean and the largest difference.
fn difference(a: &Dag, b: &Dag, name: &str) -> (f32, f32) {
    let pairs = numbers(a, name).into_iter().zip(numbers(b, name));
    let gaps = Vec::from_iter(pairs.map(|(a, b)| (a - b).abs()));
    let mean = gaps.iter().sum::<f32>() / gaps.len() as f32;
    (mean, gaps.into_iter().fold(0.0, f32::max))
}
