//! Misuse of the stages, and damaged dumps.

use matdag::{
    Code, Dag, Extern, Op, Output, Parameter, ParameterKind, Port, Properties, Scope, Source,
    Texture, Type, ir,
};

use super::cases::CASES;
use super::{Recipe, build, white};

#[test]
fn misuse_is_an_error_that_names_its_cause() {
    let cases: [(Recipe, Code, &str); 11] = [
        (
            |b| {
                b.material(
                    white(b),
                    [(
                        Port::PositionOffset,
                        b.apply(Op::Ddx, &[b.input(Op::Position)]),
                    )],
                    [],
                )
            },
            Code::Stage,
            "`position_offset` cannot use `ddx`: the vertex stage has no pixels",
        ),
        (
            |b| b.input(Op::PixelCoordinates).per_vertex(),
            Code::Stage,
            "`per_vertex` cannot use `pixel_coordinates`",
        ),
        (
            |b| b.surface([(Output::Emissive, b.input(Op::LightDirection))]),
            Code::Stage,
            "`emissive` cannot use `light_direction`",
        ),
        (
            |b| b.material(white(b), [(Port::AlphaCutoff, b.input(Op::Time))], []),
            Code::Stage,
            "`alpha_cutoff` must be a parameter",
        ),
        (
            |b| b.material(white(b), [], [("metallic", b.constant(1.0))]),
            Code::Duplicate,
            "`metallic` is built in",
        ),
        (
            |b| {
                let open = b.repeat(2, &[b.constant(1.0)]);
                let escaped = open.state()[0];
                open.end(None, &[escaped])[0] + escaped
            },
            Code::Stage,
            "only inside its loop",
        ),
        (
            |b| {
                b.repeat(2, &[b.constant(1.0)])
                    .end(None, &[b.input(Op::Position)])[0]
            },
            Code::TypeMismatch,
            "the state starts as float, and a round gives float3",
        ),
        (
            |b| {
                let outer = b.repeat(200, &[b.constant(1.0)]);
                let inner = b.repeat(100, outer.state());
                let next = inner.state()[0] + 1.0;
                let sum = inner.end(None, &[next]);
                outer.end(None, &sum)[0]
            },
            Code::Limit,
            "nested loops run 20000 rounds; the limit is 16384",
        ),
        (
            |b| {
                b.call_extern(
                    b.declare_extern(Extern::new(
                        "x() {} fn y",
                        [("a", Type::Float)],
                        Type::Float,
                    )),
                    &[b.constant(0.0)],
                    b.constant(0.0),
                )
            },
            Code::InvalidValue,
            "cannot name a function",
        ),
        (
            |b| {
                b.call_extern(
                    b.declare_extern(Extern::new("mix", [("a", Type::Float)], Type::Float)),
                    &[b.constant(0.0)],
                    b.constant(0.0),
                )
            },
            Code::InvalidValue,
            "WGSL has that name built in",
        ),
        (
            |b| {
                b.declare(
                    Parameter::new("sky", ParameterKind::Texture(Texture::new(None)))
                        .with_scope(Scope::Global),
                );
                white(b)
            },
            Code::TypeMismatch,
            "`sky` cannot have the scope `global`",
        ),
    ];
    for (recipe, code, message) in cases {
        let error = Dag::build(Properties::default(), recipe).unwrap_err();
        let first = &error.diagnostics()[0];
        assert!(
            first.code() == code && first.message().contains(message),
            "{error}, not {message}"
        );
    }
}

#[test]
fn a_dump_with_a_wrong_digit_is_refused_or_runs() {
    let mut refused = 0;
    let mut rng = fastrand::Rng::with_seed(2);
    for &(_, recipe, _) in CASES {
        let dag = build(recipe);
        for json in [dag.to_json(), ir::linearize(&dag).to_json()] {
            let digits: Vec<usize> = json
                .match_indices(|c: char| c.is_ascii_digit())
                .map(|x| x.0)
                .collect();
            for _ in 0..40 {
                let (at, mut damaged) = (digits[rng.usize(..digits.len())], json.clone());
                damaged.replace_range(at..=at, &rng.u8(..10).to_string());
                let Ok(imported) = matdag::import(
                    &Source::from_text("dump.json", damaged),
                    &Default::default(),
                ) else {
                    refused += 1;
                    continue;
                };
                let compiled = matdag::compile(&imported.dag, &Default::default()).unwrap();
                super::lanes(compiled.ir(), &[Default::default()], &Default::default());
            }
        }
    }
    assert!(refused > 200, "only {refused} were refused");
}
