//! The instruction list: what the linearizer emits, the JSON form and the verifier.

use matdag::ir::{self, Program};
use matdag::{
    BlendMode, BuildOptions, Builder, Code, Dag, Expr, Op, Output, Parameter, ParameterKind,
    Properties, Sampler, Source, Texture, TextureSemantic, VertexSemantic,
};
use serde_json::{Value as Json, json};

use crate::common::fixture;

fn program(root: impl FnOnce(&Builder) -> Expr<'_>) -> Program {
    ir::linearize(&Dag::build(Properties::new("m"), root).unwrap())
}

fn sample<'b>(b: &'b Builder, uv: Expr<'b>) -> Expr<'b> {
    let texture = b.texture(
        "map",
        Texture::new(Some(TextureSemantic::Normal)).with_file("n.png"),
    );
    texture.sample(b.sampler("linear", Sampler::default()), uv)
}

fn unlit(color: Expr<'_>) -> Expr<'_> {
    color.builder().surface([(Output::SurfaceColor, color)])
}

/// Every op that the specification names, and every kind of parameter.
fn every_kind() -> Program {
    let mut properties = Properties::new("every \"kind\"");
    (properties.blend_mode, properties.permutation_budget) = (BlendMode::Masked, Some(2));
    let dag = Dag::build(properties, |b| {
        let mut inline = Texture::new(None);
        inline.embedded = Some([1, 2, 255].into());
        b.texture("inline", inline);
        let values = vec!["matte".into(), "gloss".into()];
        let finish = b.declare(Parameter::new(
            "finish",
            ParameterKind::Enum { values, default: 1 },
        ));
        let reason = Some("Costly.".into());
        let lit = b.declare(Parameter::new(
            "lit",
            ParameterKind::StaticSwitch {
                default: true,
                reason,
            },
        ));
        let mut tint = Parameter::new("tint", ParameterKind::Value([0.1, -0.0, 1e-40, 1.0].into()));
        (tint.label, tint.min, tint.max) = (Some("Tönung".into()), Some(0.0), Some(2.0));
        let texel = sample(b, b.input(Op::TexCoord0));
        let extremes = [f32::INFINITY, f32::NEG_INFINITY, f32::MAX];
        b.surface([
            (
                Output::BaseColor,
                b.input(Op::VertexColor) * b.declare(tint),
            ),
            (Output::Normal, texel.swizzle("rgb").normal_decode(0.5)),
            (Output::Roughness, texel.swizzle("a").lerp(0.5, finish)),
            (
                Output::Emissive,
                lit.select(extremes, b.input(Op::Position)),
            ),
            (Output::Clearcoat, b.constant(0.5)),
        ])
    });
    ir::linearize(&dag.unwrap())
}

fn load(json: impl ToString) -> Result<Program, (Code, String)> {
    Program::from_json(&Source::from_text("ir.json", json.to_string())).map_err(|error| {
        let diagnostic = &error.diagnostics()[0];
        assert_eq!(diagnostic.file(), Some("ir.json".as_ref()));
        (diagnostic.code(), diagnostic.message().to_owned())
    })
}

#[test]
fn an_unlit_list_holds_what_is_reachable_and_ends_in_write_surface_color() {
    let program = program(|b| {
        b.input(Op::Normal).length();
        unlit(sample(b, b.input(Op::TexCoord0)))
    });
    assert_eq!(
        program.to_string(),
        r#"material_ir 3 "m"
domain surface
shading_model unlit
blend_mode opaque
vertex_semantics Position TexCoord0
parameter "linear": sampler repeat repeat linear
parameter "map": texture2d linear normal = "n.png"
%0: float2 = LoadTexCoord0
%1: texture2d = LoadParameter "map"
%2: sampler = LoadParameter "linear"
%3: float4 = SampleTexture2D "map", "linear", %0
WriteSurfaceColor %3
"#
    );
}

#[test]
fn instructions_have_the_names_of_the_specification() {
    let program = every_kind();
    let names: Vec<_> = program
        .instructions()
        .iter()
        .map(|x| x.kind().name())
        .collect();
    let writes: Vec<_> = names
        .iter()
        .filter(|name| name.starts_with("Write"))
        .take(6)
        .collect();
    assert_eq!(
        writes,
        [
            "WriteBaseColor",
            "WriteMetallic",
            "WriteRoughness",
            "WriteNormal",
            "WriteAmbientOcclusion",
            "WriteEmissive"
        ]
    );
    for name in [
        "LoadVertexColor",
        "LoadParameter",
        "Constant",
        "Multiply",
        "Lerp",
        "LoadTexCoord0",
        "SampleTexture2D",
        "Swizzle",
        "NormalDecode",
    ] {
        assert!(names.iter().any(|own| own == name), "{name} in {names:?}");
    }
    assert!(!program.to_json().contains("textureSample"));
}

#[test]
fn vertex_semantics_follow_the_model_and_what_is_read() {
    use VertexSemantic::*;
    let semantics = |root: fn(&Builder) -> Expr<'_>| {
        program(root).vertex_semantics().iter().collect::<Vec<_>>()
    };
    assert_eq!(semantics(|b| unlit(b.constant(1.0))), [Position]);
    assert_eq!(
        semantics(|b| unlit(b.input(Op::VertexColor))),
        [Position, Color0]
    );
    assert_eq!(semantics(|b| b.surface([])), [Position, Normal, Tangent]);
    assert_eq!(
        semantics(|b| b.surface([(Output::Metallic, b.input(Op::TexCoord0).lane(0))])),
        [Position, TexCoord0, Normal, Tangent]
    );
    assert_eq!(
        semantics(|b| b.surface([(Output::BaseColor, sample(b, b.constant([0.5, 0.5])))])),
        [Position, TexCoord0, Normal, Tangent]
    );
}

#[test]
fn the_order_of_authoring_leaves_no_trace() {
    let one_way = program(|b| {
        let (p, q) = (b.parameter("p", 1.0), b.parameter("q", 2.0));
        let (sin, cos) = (b.input(Op::Time).sin(), b.input(Op::Frame).cos());
        sin * p + cos * q
    });
    let other_way = program(|b| {
        let cos = b.parameter("q", 2.0) * b.input(Op::Frame).cos();
        cos + b.parameter("p", 1.0) * b.input(Op::Time).sin()
    });
    assert_eq!(one_way, other_way);
}

#[test]
fn the_deeper_operand_is_computed_first() {
    // In signature order, each level would hold its left operand until the bottom is reached.
    let comb = program(|b| {
        let leaf = |level: i32| b.input(Op::Time).atan2(level as f32);
        (2..50).fold(leaf(1), |deep, level| leaf(level).atan2(deep))
    });
    assert_eq!(comb.peak_live_values(), 3);
}

#[test]
fn json_gives_back_the_same_program() {
    let lambda = program(|b| b.apply(Op::Tuple, &[b.input(Op::Time).less(1.0), b.constant(7)]));
    for program in [every_kind(), lambda] {
        let loaded = load(program.to_json()).unwrap();
        assert_eq!(loaded, program);
        assert_eq!(loaded.to_json(), program.to_json());
    }
    let nan = program(|b| b.constant(f32::NAN));
    assert_eq!(load(nan.to_json()).unwrap().to_string(), nan.to_string());
}

#[test]
fn a_lifted_list_linearizes_to_itself() {
    let program = every_kind();
    let lifted = ir::lift(&program, &BuildOptions::unoptimized()).unwrap();
    assert_eq!(ir::linearize(&lifted), program);
}

#[test]
fn the_frozen_list_opens_whole() {
    let source = Source::open(fixture("frozen/ir-3.json")).unwrap();
    let stored: Json = serde_json::from_str(source.text()).unwrap();
    let program = Program::from_json(&source).unwrap();
    assert_eq!(
        serde_json::from_str::<Json>(&program.to_json()).unwrap(),
        stored
    );
}

#[test]
fn other_versions_are_refused_by_number() {
    assert_eq!(ir::MATERIAL_IR_VERSION, 3);
    for version in [1, 2, 4] {
        let refusal = load(json!({"format": "matdag-ir", "version": version, "anything": []}));
        let message = format!("version {version} of `matdag-ir` cannot be read, only version 3");
        assert_eq!(refusal, Err((Code::Version, message)));
    }
}

#[test]
fn the_verifier_names_each_fault() {
    // %0 vertex colour, %1 tint, %2 multiply, then the write.
    let sound = program(|b| unlit(b.input(Op::VertexColor) * b.parameter("tint", [1.0; 4])));
    let sound: Json = serde_json::from_str(&sound.to_json()).unwrap();
    let second_load = sound["instructions"][1].clone();
    let faults = [
        (
            "/instructions/2/operands/0",
            json!(2),
            "instruction %2: %2 is not an earlier value",
        ),
        (
            "/instructions/2/operands",
            json!([0]),
            "instruction %2: `multiply` cannot take 1 arguments",
        ),
        (
            "/instructions/2/type",
            json!("float"),
            "instruction %2: its type is float4, not float",
        ),
        (
            "/instructions/2/op",
            json!("Surface"),
            "instruction %2: `Surface` is no instruction, or has the wrong immediate; it may need a newer matdag",
        ),
        (
            "/instructions/1/immediate/parameter",
            json!(9),
            "instruction %1: there is no parameter 9",
        ),
        (
            "/instructions/0",
            second_load.clone(),
            "instruction %1: `tint` is loaded a second time",
        ),
        (
            "/instructions/3/op",
            json!("WriteMetallic"),
            "instruction %3: `WriteMetallic` cannot take (float4)",
        ),
        (
            "/instructions/3/op",
            json!("WriteBaseColor"),
            "instruction %3: `WriteSurfaceColor` is due here",
        ),
        (
            "/instructions",
            json!([second_load]),
            "the list ends without `WriteSurfaceColor`",
        ),
        (
            "/shading_model",
            json!(null),
            "instruction %3: result 0 is due here",
        ),
        (
            "/domain",
            json!("lambda"),
            "`domain` does not match the instructions",
        ),
        (
            "/vertex_semantics",
            json!(["Position"]),
            "`vertex_semantics` does not match the instructions",
        ),
    ];
    for (pointer, wrong, message) in faults {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(pointer).unwrap() = wrong;
        assert_eq!(load(damaged), Err((Code::Corrupt, message.into())));
    }
}
