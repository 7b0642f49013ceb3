//! What optimising promises of any graph, tried on random ones.

use matdag::backend::cpu::{Evaluator, Point, Values};
use matdag::dag::PixelCost;
use matdag::{BuildOptions, Builder, Dag, Expr, Math, Op, Properties, Value, ir};

use crate::common::algebra::same_bits;
use crate::common::random_graph::{Graph, seeds};

const GRAPHS: u64 = 500;
const POINTS: usize = 8;
const TOLERANCE: f32 = 1e-4;

pub fn options(math: Math) -> BuildOptions {
    let mut options = BuildOptions::default();
    options.math = math;
    options
}

fn level(seed: u64) -> Math {
    [Math::Strict, Math::Fast, Math::Aggressive, Math::Fast][seed as usize % 4]
}

fn evaluate(dag: &Dag, points: &[Point]) -> Values {
    Evaluator::new(&ir::linearize(dag)).evaluate(points)
}

/// The points and results at which a graph, optimised, is not `same` as without optimisation.
fn differences(
    graph: &Graph,
    math: Math,
    same: impl Fn(Value, Value) -> bool,
) -> Vec<(Point, usize, [Value; 2])> {
    let points = graph.points(POINTS);
    let both = [BuildOptions::unoptimized(), options(math)]
        .map(|options| evaluate(&graph.lambda(&options), &points));
    let samples =
        (0..POINTS).flat_map(|at| (0..graph.results.len()).map(move |result| (at, result)));
    let values = samples.map(|(at, result)| {
        (
            points[at],
            result,
            [0, 1].map(|side| both[side].get(at, result)),
        )
    });
    values
        .filter(|&(_, _, [want, got])| !same(want, got))
        .collect()
}

#[test]
fn strict_math_keeps_every_bit() {
    for seed in seeds(GRAPHS) {
        let graph = Graph::awkward(seed);
        let found = differences(&graph, Math::Strict, same_bits);
        assert!(found.is_empty(), "seed {seed}: {:?}\n{graph}", found[0]);
    }
}

/// The promise of fast math: a finite lane stays finite, and within a thousandth.
pub fn keeps_the_picture(want: Value, got: Value) -> bool {
    let is_kept = |(want, got): (f32, f32)| {
        !want.is_finite() || (want - got).abs() <= 1e-3 * want.abs().max(1.0)
    };
    want.components().zip(got.components()).all(is_kept)
}

#[test]
fn fast_math_keeps_every_finite_result() {
    for seed in seeds(GRAPHS) {
        for graph in [Graph::plain(seed), Graph::on_boundaries(seed)] {
            let found = differences(&graph, Math::Fast, keeps_the_picture);
            assert!(found.is_empty(), "seed {seed}: {:?}\n{graph}", found[0]);
        }
    }
}

fn is_close(want: Value, got: Value) -> bool {
    let close = |(want, got): (f32, f32)| (want - got).abs() <= TOLERANCE * want.abs().max(1.0);
    same_bits(want, got) || want.components().zip(got.components()).all(close)
}

/// `x`, off by a few roundings that differ with `salt`, from pixel to pixel and from frame to frame.
fn disturbed(x: Expr<'_>, salt: f32) -> Expr<'_> {
    if !x.ty().is_float() {
        return x;
    }
    let builder = x.builder();
    let pixel = builder.input(Op::TexCoord0).dot([4096.0, 16384.0]);
    let noise = |salt: f32| {
        builder.apply(
            Op::Cell3dVector,
            &[builder.input(Op::Frame).extend(pixel).extend(salt)],
        )
    };
    let lanes = noise(salt)
        .extend(noise(-salt).lane(0))
        .swizzle(&"xyzw"[..x.ty().width()]);
    x + (x.abs() + 1.0) * (lanes - 0.5) * 1e-6
}

/// Whether a result stays within tolerance while every argument is disturbed.
pub fn is_well_conditioned(graph: &Graph, result: usize, point: Point, want: Value) -> bool {
    let builder = Builder::new(&BuildOptions::unoptimized());
    let mut salts = (1u16..).map(f32::from);
    let nodes = graph.make(&builder, 0..graph.node_count(), |x| {
        disturbed(x, salts.next().unwrap())
    });
    let root = nodes[graph.results[result]].id();
    let noisy = builder.finish(root, Properties::default()).unwrap();
    let mut frames = vec![point; 256];
    frames
        .iter_mut()
        .zip(0u16..)
        .for_each(|(point, frame)| point.frame = frame.into());
    let values = evaluate(&noisy, &frames);
    (0..frames.len()).all(|at| is_close(want, values.get(at, 0)))
        && has_plain_steps(graph, result, point)
}

/// Whether all values on the way are of moderate size, and none is close to the one point at which
/// `equal`, `sign` or `modulo` jumps, which a disturbance would never hit.
fn has_plain_steps(graph: &Graph, result: usize, point: Point) -> bool {
    let whole = graph.lambda(&BuildOptions::unoptimized());
    let mut steps = whole.walk(whole.root().operands()[result], matdag::dag::View::Dag);
    let value = |id| evaluate(&whole.lambda(id).unwrap(), &[point]).get(0, 0);
    steps.all(|step| match *step.operands() {
        [a, b] if step.op() == Some(Op::Equal) => !is_close(value(a), value(b)),
        [.., x] if matches!(step.op(), Some(Op::Sign | Op::Modulo)) => {
            value(x).components().all(|lane| lane.abs() > TOLERANCE)
        }
        _ if step.ty().is_float() => value(step.id()).components().all(|lane| lane.abs() < 1e15),
        _ => true,
    })
}

#[test]
fn aggressive_math_agrees_wherever_the_graph_is_well_conditioned() {
    let (mut samples, mut excused) = (0, 0);
    for seed in seeds(GRAPHS) {
        let graph = Graph::plain(seed);
        samples += POINTS * graph.results.len();
        for (point, result, [want, got]) in differences(&graph, Math::Aggressive, is_close) {
            let is_wrong = want.components().all(f32::is_finite)
                && is_well_conditioned(&graph, result, point, want);
            assert!(
                !is_wrong,
                "seed {seed}: result {result} is {got}, not {want}, at {point:?}\n{graph}"
            );
            excused += 1;
        }
    }
    println!("{excused} of {samples} samples differ where the graph is ill conditioned");
    assert!(excused * 25 < samples.max(10_000));
}

#[test]
fn the_order_of_authoring_leaves_no_trace() {
    for seed in seeds(GRAPHS) {
        let (graph, options) = (Graph::plain(seed), options(level(seed)));
        let [straight, shuffled] = [
            graph.lambda(&options),
            graph.shuffled_lambda(&options, seed),
        ];
        assert_eq!(
            straight.root().structural_hash(),
            shuffled.root().structural_hash(),
            "seed {seed}"
        );
        assert_eq!(
            ir::linearize(&straight).to_string(),
            ir::linearize(&shuffled).to_string(),
            "seed {seed}"
        );
    }
}

#[test]
fn rebuilding_a_finished_dag_changes_nothing() {
    for seed in seeds(GRAPHS) {
        let graph = if seed % 3 == 0 {
            Graph::awkward(seed)
        } else {
            Graph::plain(seed)
        };
        let options = options(level(seed));
        let once = if seed % 5 == 0 {
            graph.material(&options)
        } else {
            graph.lambda(&options)
        };
        let [once, twice] =
            [&once, &once.rebuild(&options).unwrap()].map(|dag| ir::linearize(dag).to_string());
        assert!(once == twice, "seed {seed}:\n{once}\nbecomes\n{twice}");
    }
}

#[test]
fn finishing_never_raises_the_cost() {
    let mut unfinished = BuildOptions::default();
    unfinished.disable("finish").unwrap();
    let costs = seeds(GRAPHS).map(|seed| {
        let graph = Graph::plain(seed);
        let [before, after] = [&unfinished, &options(Math::Fast)]
            .map(|options| graph.lambda(options).cost(&PixelCost));
        assert!(after <= before, "seed {seed}: {before} becomes {after}");
        before - after
    });
    assert!(costs.sum::<u64>() > 0, "nothing was gained");
}
