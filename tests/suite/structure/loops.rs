//! A loop means what its unrolled form does.

use matdag::backend::cpu::{Attributes, Point};
use matdag::{BuildOptions, Builder, Dag, Expr, Math, Op, Properties, ir};

use super::lanes;

#[derive(Clone, Copy)]
enum Form {
    Looped,
    Unrolled,
}

/// Two values computed from `known`, perhaps by way of further loops. The seed decides how.
fn tangle<'b>(form: Form, seed: u64, depth: u32, mut known: Vec<Expr<'b>>) -> [Expr<'b>; 2] {
    let (b, mut rng) = (known[0].builder(), fastrand::Rng::with_seed(seed));
    for _ in 0..rng.usize(1..5) {
        let [x, y] = [(); 2].map(|()| known[rng.usize(..known.len())]);
        let (count, seed, may_leave) = (rng.u32(..4), rng.u64(..), rng.bool());
        let round = |index: Expr<'b>, state: &[Expr<'b>]| {
            let next = tangle(
                form,
                seed,
                depth + 1,
                [&known[..], &[index.to_float()], state].concat(),
            );
            (may_leave.then(|| state[0].less(next[1])), next)
        };
        let made = match (rng.u8(..if depth < 3 { 6 } else { 4 }), form) {
            (0, _) => vec![x + y],
            (1, _) => vec![(x * y).sin()],
            (2, _) => vec![x - 0.5],
            (3, _) => vec![x.if_less(y, y * 2.0, x)],
            (_, Form::Looped) => {
                let open = b.repeat(count, &[x, y]);
                let (until, next) = round(open.index(), open.state());
                open.end(until, &next)
            }
            (_, Form::Unrolled) => {
                let (mut state, mut has_left) = (vec![x, y], b.constant(false));
                for index in 0..count as i32 {
                    let (until, next) = round(b.constant(index), &state);
                    has_left = until.map_or(has_left, |until| has_left | until);
                    state = vec![
                        has_left.select(state[0], next[0]),
                        has_left.select(state[1], next[1]),
                    ];
                }
                state
            }
        };
        known.extend(made);
    }
    [known[known.len() - 1], known[rng.usize(..known.len())]]
}

fn tangled(form: Form, seed: u64) -> Dag {
    let mut options = BuildOptions::default();
    options.math = Math::Strict;
    fn inputs(b: &Builder) -> Vec<Expr<'_>> {
        let uv = b.input(Op::TexCoord0);
        vec![
            uv.lane(0),
            uv.lane(1),
            b.parameter("k", 0.75),
            b.constant(0.25),
        ]
    }
    Dag::build_with(Properties::default(), &options, |b| {
        b.apply(Op::Tuple, &tangle(form, seed, 0, inputs(b)))
    })
    .unwrap()
}

#[test]
fn seeded_loops_give_the_bits_of_their_unrolled_forms() {
    let mut rng = fastrand::Rng::with_seed(1);
    let points: Vec<Point> = (0..11)
        .map(|_| Point::at_uv([rng.f32(), rng.f32()]))
        .collect();
    let mut with_loops = 0;
    for seed in 0..150 {
        let [looped, unrolled] = [Form::Looped, Form::Unrolled].map(|form| tangled(form, seed));
        let values = |dag| lanes(&ir::linearize(dag), &points, &Attributes::default());
        assert_eq!(values(&looped), values(&unrolled), "seed {seed}");
        with_loops += usize::from(
            looped
                .nodes()
                .any(|node| matches!(node.op(), Some(Op::Repeat(_)))),
        );
        #[cfg(feature = "naga")]
        matdag::compile(&looped, &Default::default())
            .unwrap()
            .shader()
            .validate()
            .unwrap();
    }
    assert!(with_loops > 30, "only {with_loops} graphs have a loop");
}
