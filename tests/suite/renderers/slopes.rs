//! Derivatives by the chain rule, against finite differences and arithmetic by hand.

use matdag::backend::cpu::{Evaluator, Point};
use matdag::{
    BuildOptions, Builder, Code, Dag, Expr, Extern, Image, Op, Output, Port, Properties, Sampler,
    Texels, Texture, Type, ir,
};

use crate::common::random_graph::{Graph, seeds};
use crate::common::{assert_near, on_a_small_stack};

const STEP: f32 = Evaluator::DEFAULT_STEP;

fn build(root: impl FnOnce(&Builder) -> Expr<'_>) -> Dag {
    Dag::build(Properties::default(), root).unwrap()
}

fn ddx(x: Expr<'_>) -> Expr<'_> {
    x.builder().apply(Op::Ddx, &[x])
}

fn u(b: &Builder) -> Expr<'_> {
    b.input(Op::TexCoord0).lane(0)
}

fn count(dag: &Dag, is_wanted: impl Fn(Op) -> bool) -> usize {
    dag.nodes()
        .filter(|node| node.op().is_some_and(&is_wanted))
        .count()
}

/// Differentiates, and checks that nothing needs a neighbour any more.
fn explicit(dag: &Dag) -> Dag {
    let dag = dag.differentiate().unwrap();
    assert_eq!(count(&dag, |op| op.explicit_samples().is_some()), 0);
    for node in dag
        .nodes()
        .filter(|node| matches!(node.op(), Some(Op::Ddx | Op::Ddy)))
    {
        let of = dag.node(node.operands()[0]).skip_temporary().op();
        assert!(
            of.is_none_or(|op| op.is_input() || op == Op::PerVertex),
            "{of:?}"
        );
    }
    dag
}

fn lanes(dag: &Dag, points: &[Point]) -> Vec<f32> {
    let mut evaluator = Evaluator::new(&ir::linearize(dag));
    if dag.find_parameter("ramp").is_some() {
        let texels = Texels::F32(vec![[0.0; 4], [1.0; 4]]);
        evaluator
            .set_image("ramp", Image::new(2, 1, texels).unwrap())
            .unwrap();
    }
    let values = evaluator.evaluate(points);
    let results = (0..points.len()).flat_map(|point| values.at(point));
    results.flat_map(|value| value.components()).collect()
}

/// Compares the slopes of `values` with the differences to both neighbours, and counts those that
/// are smooth and not flat, where the comparison is sharp.
#[track_caller]
fn compare(
    what: &dyn std::fmt::Display,
    points: &[Point],
    values: impl Fn(&Builder) -> Vec<Expr<'_>>,
) -> usize {
    let tuple = |axis: Option<Op>| {
        build(|b| {
            let each = values(b).into_iter().map(Expr::to_float);
            b.apply(
                Op::Tuple,
                &Vec::from_iter(each.map(|x| axis.map_or(x, |axis| b.apply(axis, &[x])))),
            )
        })
    };
    let (plain, mut sharp) = (tuple(None), 0);
    for (axis, [du, dv]) in [(Op::Ddx, [STEP, 0.0]), (Op::Ddy, [0.0, STEP])] {
        let slopes = lanes(&explicit(&tuple(Some(axis))), points);
        let moved =
            |by: f32| Vec::from_iter(points.iter().map(|point| point.shifted(by * du, by * dv)));
        let [behind, here, ahead] = [-1.0, 0.0, 1.0].map(|by| lanes(&plain, &moved(by)));
        for (at, slope) in slopes.into_iter().enumerate() {
            let (forward, backward) = (ahead[at] - here[at], here[at] - behind[at]);
            // Across a jump or a bend the two differ, and the slope is one of them, or between.
            let (bend, rounding) = ((forward - backward).abs(), 4e-6 * here[at].abs().max(1.0));
            if bend.is_finite() {
                let room = 2.0 * bend + 0.02 * forward.abs() + rounding;
                assert!(
                    (slope - forward).abs() <= room,
                    "{axis}, lane {at}: {slope}, not {forward} or {backward}, in\n{what}"
                );
                sharp += usize::from(room < 0.1 * forward.abs());
            }
        }
    }
    sharp
}

fn points() -> Vec<Point> {
    Graph::plain(0).points(12)
}

#[test]
fn slopes_agree_with_finite_differences_on_seeded_graphs() {
    let mut sharp = 0;
    for seed in seeds(200) {
        let graph = Graph::plain(seed);
        sharp += compare(&format!("seed {seed}\n{graph}"), &graph.points(4), |b| {
            let nodes = graph.make(b, 0..graph.node_count(), |x| x);
            graph.results.iter().map(|&at| nodes[at]).collect()
        });
    }
    assert!(sharp > 500, "only {sharp} slopes were compared");
}

#[test]
fn each_op_has_its_slope_in_each_argument() {
    let flat = [
        "sign", "floor", "ceil", "round", "trunc", "step", "cell", "flake", "dd",
    ];
    for &op in Op::FIXED.iter().filter(|op| !op.is_input()) {
        let arity = (0..).map_while(|at| op.argument_name(at)).count() as u32;
        let kinds = [
            Type::Float3,
            Type::Float2,
            Type::Float4,
            Type::Float,
            Type::Bool,
        ];
        let signature = |number: usize| {
            Vec::from_iter((0..arity).map(|at| kinds[number / 5_usize.pow(at) % 5]))
        };
        let fits = |types: &Vec<Type>| op.typecheck(types).is_ok_and(Type::is_float);
        let Some(types) = (0..5_usize.pow(arity)).map(signature).find(fits) else {
            continue;
        };
        let sharp = compare(&op, &points(), |b| {
            let argument = |(at, ty): (usize, &Type)| {
                let (uv, shift) = (b.input(Op::TexCoord0), at as f32);
                let waves =
                    (uv.swizzle("xyyx") * [1.3, 2.1, -1.7, 0.9] + uv.swizzle("yxxy") + 2.0 * shift)
                        .sin();
                let gain = if op.argument_name(at) == Some("octaves") {
                    5.0
                } else {
                    0.55
                };
                match ty {
                    Type::Bool => u(b).less(0.5),
                    _ => (waves * gain + 0.5).swizzle(&"xyzw"[..ty.width()]),
                }
            };
            vec![b.apply(op, &Vec::from_iter(types.iter().enumerate().map(argument)))]
        });
        let is_flat = flat.iter().any(|start| op.name().starts_with(start)) || op == Op::ToFloat;
        assert!(is_flat || sharp > 0, "`{op}` was not put to the test");
    }
}

fn ramp<'b>(b: &'b Builder, at: Expr<'b>) -> Expr<'b> {
    b.texture("ramp", Texture::new(None))
        .sample(b.sampler("linear", Sampler::default()), at)
        .lane(0)
}

#[test]
fn slopes_pass_through_loops_images_and_the_host() {
    type Recipe = for<'b> fn(&'b Builder) -> Vec<Expr<'b>>;
    let recipes: [(&str, Recipe); 6] = [
        ("two values that feed each other", |b| {
            let turning = b.repeat(5, &[u(b), b.constant(1.0)]);
            let [x, y] = [0, 1].map(|at| turning.state()[at]);
            turning.end(None, &[y.sin(), x * y + b.input(Op::Position).lane(1)])
        }),
        ("an early end", |b| {
            let halving = b.repeat(9, &[u(b) * 9.0]);
            let x = halving.state()[0];
            halving.end(Some(x.less(1.0)), &[x * 0.4])
        }),
        ("a loop in a loop, and one after", |b| {
            let outer = b.repeat(3, &[u(b)]);
            let x = outer.state()[0];
            let inner = b.repeat(2, &[x]);
            let y = inner.state()[0];
            let first = outer.end(None, &inner.end(None, &[(x + y).sin()]))[0];
            let after = b.repeat(2, &[b.constant(0.5)]);
            let z = after.state()[0];
            after.end(None, &[z * first + first])
        }),
        ("an image", |b| vec![ramp(b, u(b) * 3.0)]),
        ("an image in a loop", |b| {
            let octaves = b.repeat(3, &[u(b), b.constant(0.0)]);
            let [at, sum] = [0, 1].map(|at| octaves.state()[at]);
            octaves.end(None, &[at * 2.0, sum + ramp(b, at)])
        }),
        ("an extern", |b| {
            let wave = b.declare_extern(Extern::new("wave", [("x", Type::Float)], Type::Float));
            vec![b.call_extern(wave, &[u(b)], u(b).sin()) * u(b).cos().per_vertex()]
        }),
    ];
    for (name, recipe) in recipes {
        assert!(compare(&name, &points(), recipe) > 0, "{name}");
    }
}

#[test]
fn a_loop_runs_once_and_carries_only_the_slopes_that_are_used() {
    let dag = explicit(&build(|b| {
        let both = b.repeat(4, &[b.input(Op::TexCoord0), b.input(Op::ViewDepth)]);
        let [uv, depth] = [0, 1].map(|at| both.state()[at]);
        let ends = both.end(Some(depth.less(0.1)), &[uv.sin(), depth * 0.5]);
        ramp(b, ends[0]) * ends[1]
    }));
    assert_eq!(count(&dag, |op| matches!(op, Op::Repeat(_))), 1);
    assert_eq!(count(&dag, |op| matches!(op, Op::LoopState(_))), 4);
    assert_eq!(
        [Op::Ddx, Op::Ddy].map(|axis| count(&dag, |op| op == axis)),
        [1, 1]
    );
}

#[test]
fn a_slope_inside_a_loop_is_that_of_its_round() {
    let dag = explicit(&build(|b| {
        let octaves = b.repeat(3, &[u(b), b.constant(0.0)]);
        let [at, sum] = [0, 1].map(|at| octaves.state()[at]);
        octaves.end(None, &[at * 2.0, sum + ddx(at)])[1] / STEP
    }));
    assert_near(
        &lanes(&dag, &[Point::at_uv([0.5; 2])]),
        &[1.0 + 2.0 + 4.0],
        1e-4,
    );
}

#[test]
fn the_vertex_stage_keeps_a_loop_that_a_pixel_differentiates() {
    let dag = explicit(&build(|b| {
        let waves = b.repeat(3, &[u(b)]);
        let x = waves.state()[0];
        let height = waves.end(None, &[x.sin()])[0];
        let surface = b.surface([(Output::Roughness, ddx(height) + height.per_vertex())]);
        b.material(surface, [(Port::PositionOffset, height)], [])
    }));
    assert_eq!(count(&dag, |op| matches!(op, Op::Repeat(_))), 2);
}

#[test]
fn second_derivatives_take_the_inputs_to_be_linear() {
    let dag = explicit(&build(|b| ddx(ddx(u(b) * u(b) * u(b))) / (STEP * STEP)));
    assert_near(&lanes(&dag, &[Point::at_uv([0.5; 2])]), &[3.0], 1e-4);
    let feeding = explicit(&build(|b| {
        let own = b.repeat(2, &[u(b)]);
        let x = own.state()[0];
        own.end(None, &[x + ddx(x) / STEP])[0]
    }));
    assert_near(&lanes(&feeding, &[Point::at_uv([0.5; 2])]), &[2.5], 1e-4);
}

#[test]
fn steep_places_that_stand_still_have_no_slope() {
    let dag = explicit(&build(|b| {
        let still = (u(b) - 1.0).max(0.0);
        let steep = [
            still.sqrt(),
            still.pow(0.3),
            (still + 1.0).acos(),
            still.atan2(still),
            still.widen(Type::Float2).length(),
            u(b).smoothstep(still, 0.0),
        ];
        b.apply(Op::Tuple, &steep.map(ddx))
    }));
    assert_eq!(lanes(&dag, &[Point::at_uv([0.5; 2])]), [0.0; 6]);
}

#[test]
fn a_tiled_coordinate_has_no_seam() {
    let dag = explicit(&build(|b| ddx((u(b) * 4.0).fract()) / STEP));
    assert_near(
        &lanes(&dag, &[Point::at_uv([0.25 - STEP / 2.0, 0.0])]),
        &[4.0],
        1e-3,
    );
}

#[test]
fn long_chains_need_no_stack_and_wide_loops_are_refused() {
    on_a_small_stack(|| {
        let chain = Dag::build_with(Properties::default(), &BuildOptions::unoptimized(), |b| {
            let link = |x, _| {
                let own = b.repeat(1, &[b.constant(0.0)]);
                let next = own.state()[0] + x;
                own.end(None, &[next])[0]
            };
            ddx((0..1000).fold(u(b), link)) / STEP
        });
        assert_near(
            &lanes(&explicit(&chain.unwrap()), &[Point::default()]),
            &[1.0],
            1e-4,
        );
    });
    let wide = build(|b| {
        let turning = b.repeat(2, &[u(b); 20]);
        let mut next = turning.state().to_vec();
        next.rotate_left(1);
        ddx(turning.end(None, &next)[0])
    });
    assert_eq!(
        wide.differentiate().unwrap_err().diagnostics()[0].code(),
        Code::Limit
    );
}
