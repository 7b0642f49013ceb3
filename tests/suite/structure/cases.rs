//! Small materials with values worked out by hand, in every form that a material takes.

use matdag::backend::cpu::{Attributes, Point};
use matdag::{
    Builder, CompiledMaterial, Dag, Expr, Extern, Op, Output, Port, Properties, Sampler, Scope,
    Source, Texture, Type, ir,
};

use super::{Recipe, build, build_both_ways, lanes, scoped, white};
use crate::common::assert_near;

fn u(b: &Builder) -> Expr<'_> {
    b.input(Op::TexCoord0).swizzle("x")
}

/// A sample of a texture with no image, which is white.
fn texel<'b>(b: &'b Builder, at: Expr<'b>) -> Expr<'b> {
    let sampler = b.sampler("linear", Sampler::default());
    b.texture("height", Texture::new(None))
        .sample(sampler, at)
        .swizzle("r")
}

/// Each with its results at `u` = 10 and at `u` = 1, where `v` is 2 and the wetness is 0.5 and unset.
pub const CASES: &[(&str, Recipe, &[f32])] = &[
    (
        "points leave in different rounds",
        |b| {
            let halving = b.repeat(32, &[u(b)]);
            let x = halving.state()[0];
            halving.end(Some(x.less(3.0)), &[x / 2.0])[0]
        },
        &[2.5, 1.0],
    ),
    (
        "the count ends a loop",
        |b| {
            let doubling = b.repeat(3, &[u(b)]);
            let x = doubling.state()[0];
            doubling.end(Some(b.constant(50.0).less(x)), &[x * 2.0])[0]
        },
        &[80.0, 8.0],
    ),
    (
        "a point that has left stays out",
        |b| {
            let counting = b.repeat(4, &[b.constant(0.0)]);
            let (x, index) = (counting.state()[0], counting.index());
            counting.end(Some(index.to_float().equal(u(b))), &[x + 1.0])[0]
        },
        &[4.0, 1.0],
    ),
    (
        "six values of state move at once",
        |b| {
            let start = [1.0, 2.0, 3.0, 4.0, 5.0].map(|x| b.constant(x));
            let turning = b.repeat(2, &[&[u(b)][..], &start].concat());
            let mut next = turning.state().to_vec();
            next.rotate_left(1);
            b.apply(Op::Tuple, &turning.end(None, &next))
        },
        &[2.0, 3.0, 4.0, 5.0, 10.0, 1.0, 2.0, 3.0, 4.0, 5.0, 1.0, 1.0],
    ),
    (
        "loops nest",
        |b| {
            let outer = b.repeat(3, &[b.constant(0.0)]);
            let inner = b.repeat(4, outer.state());
            let next = inner.state()[0] + outer.index() * u(b) + inner.index();
            let sum = inner.end(None, &[next]);
            outer.end(None, &sum)[0]
        },
        &[138.0, 30.0],
    ),
    (
        "two loops share a body, and one is used in another",
        |b| {
            let [twice, thrice] = [2, 3].map(|count| {
                let scaling = b.repeat(count, &[b.constant(1.0)]);
                let next = scaling.state()[0] * u(b);
                scaling.end(None, &[next])[0]
            });
            let adding = b.repeat(2, &[twice]);
            let next = adding.state()[0] + thrice;
            adding.end(None, &[next])[0]
        },
        &[2100.0, 3.0],
    ),
    (
        "a loop samples until a pixel has had enough",
        |b| {
            let march = b.repeat(8, &[b.input(Op::TexCoord0), b.constant(false)]);
            let &[at, is_done] = march.state() else {
                unreachable!()
            };
            let next = at - texel(b, at);
            march.end(Some(is_done), &[next, next.swizzle("x").less(6.5)])[0]
        },
        &[6.0, -2.0, 0.0, 1.0],
    ),
    (
        "a vertex samples in a loop that it leaves",
        |b| {
            let march = b.repeat(8, &[b.input(Op::TexCoord0)]);
            let at = march.state()[0];
            let end = march.end(Some(at.swizzle("x").less(6.5)), &[at - texel(b, at)]);
            end[0].per_vertex()
        },
        &[6.0, -2.0, 1.0, 2.0],
    ),
    (
        "a loop under a branch",
        |b| {
            let growing = b.repeat(2, &[u(b)]);
            let next = growing.state()[0].pow(2.0) * texel(b, b.input(Op::TexCoord0));
            let grown = growing.end(None, &[next])[0];
            b.parameter("grows", true).select(grown, u(b)) / 100.0
        },
        &[100.0, 0.01],
    ),
    (
        "an extern is its fallback",
        |b| {
            let inputs = ["a", "b", "c", "d", "e"].map(|name| (name, Type::Float));
            let many = b.declare_extern(Extern::new("many", inputs, Type::Float2));
            let depth = b.declare_extern(Extern::new("depth", [("at", Type::Float2)], Type::Float));
            let depth = b.call_extern(
                depth,
                &[b.input(Op::ScreenUv)],
                10.0 + b.input(Op::ScreenUv).swizzle("y"),
            );
            b.call_extern(many, &[depth; 5], depth + u(b))
        },
        &[22.0, 22.0, 13.0, 13.0],
    ),
    (
        "the vertex stage, depth and custom outputs",
        |b| {
            let sway =
                b.parameter("wind", [0.5, 0.0, 0.0]) * u(b) * texel(b, b.input(Op::TexCoord0));
            let (double, wide) = (
                (u(b) * 2.0).per_vertex(),
                b.input(Op::TexCoord0).extend(u(b)).per_vertex(),
            );
            let surface = b.surface([(Output::SurfaceColor, wide.extend(double))]);
            let ports = [
                (Port::PositionOffset, sway),
                (Port::DepthOffset, u(b) + 1.0),
            ];
            b.material(
                surface,
                ports,
                [
                    ("rim light", double),
                    ("is_far", b.constant(5.0).less(u(b))),
                ],
            )
        },
        &[
            10.0, 2.0, 10.0, 20.0, 5.0, 0.0, 0.0, 11.0, 1.0, 20.0, 1.0, 2.0, 1.0, 2.0, 0.5, 0.0,
            0.0, 2.0, 0.0, 2.0,
        ],
    ),
    (
        "a named attribute",
        |b| scoped(b, Scope::Vertex, "wetness", [0.25, 1.0]) * u(b),
        &[5.0, 5.0, 0.25, 1.0],
    ),
    (
        "the object's and the frame's parameters",
        |b| {
            let wind = scoped(b, Scope::Global, "wind", [1.0, 2.0, 3.0]);
            let (fade, is_lit) = (
                scoped(b, Scope::Object, "fade", 0.5),
                scoped(b, Scope::Object, "is_lit", true),
            );
            b.material(
                white(b),
                [(Port::PositionOffset, wind * fade)],
                [("glow", is_lit.select(u(b), fade)), ("fade", fade)],
            )
        },
        &[
            1.0, 1.0, 1.0, 1.0, 0.5, 1.0, 1.5, 0.5, 10.0, 1.0, 1.0, 1.0, 1.0, 0.5, 1.0, 1.5, 0.5,
            1.0,
        ],
    ),
    (
        "lighting",
        |b| {
            let sky = b.declare_extern(Extern::new("sky", [("normal", Type::Float3)], Type::Float));
            let (normal, albedo) = (b.input(Op::Normal), u(b) * texel(b, b.input(Op::TexCoord0)));
            let cosine = normal.dot(b.input(Op::LightDirection));
            let glint = b
                .parameter("glints", true)
                .select((cosine * (u(b) * 0.0).exp()).pow(u(b).sqrt()), 0.0);
            let ambient = albedo * b.call_extern(sky, &[normal], b.constant(0.5));
            b.material(
                white(b),
                [
                    (Port::Direct, albedo * cosine + glint),
                    (Port::Ambient, ambient),
                ],
                [],
            )
        },
        &[
            1.0, 1.0, 1.0, 1.0, 11.0, 11.0, 11.0, 5.0, 5.0, 5.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 2.0,
            0.5, 0.5, 0.5,
        ],
    ),
];

fn places() -> ([Point; 2], Attributes) {
    let mut attributes = Attributes::default();
    attributes.set("wetness", 0, 0.5);
    ([10.0, 1.0].map(|u| Point::at_uv([u, 2.0])), attributes)
}

#[track_caller]
fn assert_gives(program: &ir::Program, want: &[f32], name: &str) {
    println!("{name}");
    let (points, attributes) = places();
    assert_near(&lanes(program, &points, &attributes), want, 1e-4);
}

#[test]
fn the_cpu_gives_the_values_worked_out_by_hand() {
    for &(name, recipe, want) in CASES {
        for dag in build_both_ways(recipe) {
            assert_gives(&ir::linearize(&dag), want, name);
            assert_gives(
                &ir::linearize(&dag.instantiate().unwrap().with_temporaries()),
                want,
                name,
            );
        }
    }
}

#[test]
fn dumps_and_cooked_files_keep_the_structure() {
    let import =
        |json: String| matdag::import(&Source::from_text("dump.json", json), &Default::default());
    for &(name, recipe, want) in CASES {
        let dag = build(recipe);
        let program = ir::linearize(&dag);
        for json in [dag.to_json(), program.to_json()] {
            assert_eq!(ir::linearize(&import(json).unwrap().dag), program, "{name}");
        }
        let compiled = matdag::compile(&dag, &Default::default()).unwrap();
        let loaded = CompiledMaterial::from_cooked(&compiled.to_cooked()).unwrap();
        assert_gives(loaded.ir(), want, name);
        assert_eq!(
            loaded.shader().layout(),
            compiled.shader().layout(),
            "{name}"
        );
        assert_eq!(
            loaded.shader().library(),
            compiled.shader().library(),
            "{name}"
        );
    }
}

#[test]
fn a_point_carries_its_camera_and_its_object() {
    let text = r#"[{ "position": [3, 2, 1], "normal": [1, 1, 0], "view": [0, 0, 5], "camera_forward": [0, 0, -2],
        "object_to_world": [0, 2, 0, -1, 0, 0, 0, 0, 4, 1, 0, 0], "screen_uv": [0.5, 0.25], "instance_index": 7 }]"#;
    let points = matdag::read_points(&Source::from_text("points.json", text)).unwrap();
    let fifth = 0.2_f32.sqrt();
    let cases: [(Op, &[f32]); 8] = [
        (Op::ObjectPosition, &[1.0, -2.0, 0.25]),
        (Op::ObjectNormal, &[2.0 * fifth, -fifth, 0.0]),
        (Op::ObjectOrigin, &[1.0, 0.0, 0.0]),
        (Op::ObjectScale, &[2.0, 1.0, 4.0]),
        (Op::CameraRight, &[1.0, 0.0, 0.0]),
        (Op::ViewDepth, &[4.0]),
        (Op::PixelCoordinates, &[512.0, 256.0]),
        (Op::InstanceIndex, &[7.0]),
    ];
    for (input, want) in cases {
        let dag = Dag::build(Properties::default(), |b| b.input(input)).unwrap();
        assert_near(
            &lanes(&ir::linearize(&dag), &points, &Attributes::default()),
            want,
            1e-6,
        );
    }
    let moved = build(|b| b.apply(Op::ObjectToWorld, &[b.constant([1.0, 1.0, 1.0, 1.0])]));
    assert_eq!(
        lanes(&ir::linearize(&moved), &points, &Attributes::default()),
        [0.0, 2.0, 4.0]
    );
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_gives_the_values_worked_out_by_hand() {
    let gpu = matdag::runtime::Gpu::headless().unwrap();
    let mut runtime = matdag::runtime::Runtime::new(gpu.device(), gpu.queue());
    let (points, attributes) = places();
    for &(name, recipe, want) in CASES {
        for dag in build_both_ways(recipe) {
            println!("{name}");
            let instance =
                matdag::Instance::new(matdag::compile(&dag, &Default::default()).unwrap());
            let rows = runtime
                .evaluate_with(&instance, &points, &attributes)
                .unwrap();
            let got: Vec<f32> = rows
                .iter()
                .flatten()
                .flat_map(|value| value.components())
                .collect();
            assert_near(&got, want, 1e-3);
        }
    }
}
