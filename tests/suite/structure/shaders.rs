//! What the WGSL of loops, externs and stages looks like.

use matdag::{
    BlendMode, CompileOptions, CompiledMaterial, Dag, Extern, Op, Output, Port, Properties, Scope,
    Type,
};

use super::cases::CASES;
use super::{build, scoped, white};
use crate::shader::body_of;

fn compiled(name: &str) -> CompiledMaterial {
    let case = CASES.iter().find(|case| case.0 == name).unwrap();
    matdag::compile(&build(case.1), &Default::default()).unwrap()
}

#[test]
fn what_does_not_change_is_computed_before_the_loop() {
    let dag = build(|b| {
        let open = b.repeat(8, &[b.constant(0.0)]);
        let next = open.state()[0].cos() + b.input(Op::Time).sin() * b.parameter("k", 2.0).exp();
        open.end(None, &[next])[0]
    });
    let material = matdag::compile(&dag, &Default::default()).unwrap();
    let body = body_of(material.wgsl(), "evaluate_lambda");
    let (before, inside) = body.split_once("for (var i0 = 0; i0 < 8; i0++)").unwrap();
    assert!(
        before.contains("sin(") && inside.contains("cos(") && !body.contains("exp("),
        "{body}"
    );
    // A sine and a product, then eight times a cosine and a sum.
    assert_eq!(material.shader().estimates().cost, 5 + 1 + 8 * (5 + 1));
}

#[test]
fn samples_need_no_neighbours_where_there_are_none() {
    let marching = compiled("a loop samples until a pixel has had enough");
    let body = body_of(marching.wgsl(), "evaluate_lambda");
    let (before, inside) = body.split_once("for (").unwrap();
    assert!(
        before.contains("dpdx(in.uv0)") && inside.contains("textureSampleGrad("),
        "{body}"
    );

    let swaying = compiled("the vertex stage, depth and custom outputs");
    assert!(body_of(swaying.wgsl(), "evaluate_vertex").contains("textureSampleLevel("));
    assert!(!body_of(swaying.wgsl(), "evaluate_outputs").contains("textureSample"));
    assert_eq!(swaying.shader().layout().vertex_bindings, [0, 1, 2]);
}

#[test]
fn only_what_depends_on_the_light_is_computed_for_each() {
    let material = compiled("lighting");
    let [prepare, light, environment] = ["prepare", "light", "environment"]
        .map(|name| body_of(material.wgsl(), &format!("material_{name}")));
    assert!(
        prepare.contains("textureSample(")
            && prepare.contains("sqrt(")
            && !prepare.contains("dot("),
        "{prepare}"
    );
    assert!(
        light.contains("dot(") && !light.contains("texture") && !light.contains("sqrt("),
        "{light}"
    );
    assert!(environment.contains("material_extern0(") && !light.contains("extern"));
}

#[test]
fn only_the_library_calls_the_host() {
    let mut options = CompileOptions::default();
    options.prefix = "sea_".into();
    let dag = build(|b| {
        let [depth, color] = ["scene_depth", "scene_color"]
            .map(|name| b.declare_extern(Extern::new(name, [("at", Type::Float2)], Type::Float)));
        let call = |callee| b.call_extern(callee, &[b.input(Op::ScreenUv)], b.constant(1.0));
        call(depth) - call(color)
    });
    let material = matdag::compile(&dag, &options).unwrap();
    let shader = material.shader();
    assert_eq!(
        Vec::from_iter(shader.externs().map(|own| &own.name)),
        ["scene_color", "scene_depth"]
    );
    assert!(!shader.wgsl().contains("scene_"));
    assert!(shader.library().contains("fn sea_material_extern1(sea_material_fallback: f32, sea_material_0: vec2f) -> f32 {\n    return scene_depth("));
    assert!(
        !shader
            .library_with(|own| own.name == "scene_depth")
            .contains("scene_color")
    );
}

#[test]
fn scopes_have_buffers_of_their_own_and_survive_instance_mode() {
    let dag = build(
        CASES
            .iter()
            .find(|case| case.0.contains("frame's"))
            .unwrap()
            .1,
    );
    let material = matdag::compile(&dag.instantiate().unwrap(), &Default::default()).unwrap();
    let layout = material.shader().layout();
    let sizes = [Scope::Object, Scope::Global]
        .map(|scope| layout.buffer(scope).map(|x| (x.binding, x.size())));
    assert_eq!(
        (layout.uniform_size, sizes),
        (0, [Some((1, 32)), Some((2, 32))])
    );
    assert!(body_of(material.wgsl(), "evaluate_vertex").contains("material_globals[frames_ago]"));
}

#[test]
fn the_cutoff_may_be_a_parameter() {
    let mut properties = Properties::default();
    properties.blend_mode = BlendMode::Masked;
    let dag = Dag::build(properties, |b| {
        b.material(
            white(b),
            [(Port::AlphaCutoff, scoped(b, Scope::Object, "fade", 0.5))],
            [],
        )
    });
    let material = matdag::compile(&dag.unwrap(), &Default::default()).unwrap();
    assert_eq!(
        body_of(material.wgsl(), "material_alpha_cutoff"),
        "return material_object_values[0].u0;\n"
    );
    // An alpha of 1 proves nothing, since the cutoff may be higher.
    assert_eq!(material.shader().opacity(), Some(&[1][..]));
}

#[test]
fn an_offset_of_zero_leaves_a_bare_surface() {
    let dag = build(|b| {
        let offset = b.input(Op::Normal) * b.parameter("swell", 0.0);
        b.material(
            b.surface([(Output::Metallic, b.constant(1.0))]),
            [(Port::PositionOffset, offset)],
            [],
        )
    });
    assert!(dag.port(Port::PositionOffset).is_some());
    assert!(matches!(
        dag.instantiate().unwrap().root().op(),
        Some(Op::Surface(_))
    ));
}

#[cfg(feature = "naga")]
fn all_shaders() -> impl Iterator<Item = (&'static str, CompiledMaterial)> {
    CASES.iter().flat_map(|&(name, recipe, _)| {
        super::build_both_ways(recipe)
            .map(|dag| (name, matdag::compile(&dag, &Default::default()).unwrap()))
    })
}

#[cfg(feature = "naga")]
#[test]
fn every_case_reaches_every_target() {
    use matdag::backend::wgsl::{EntryPoint, Target};
    let glsl = [EntryPoint::Vertex, EntryPoint::Fragment].map(Target::Glsl);
    for (name, material) in all_shaders() {
        for target in [Target::SpirV, Target::Hlsl, Target::Msl]
            .into_iter()
            .chain(glsl)
        {
            let translated = material.shader().translate(target);
            translated.unwrap_or_else(|error| panic!("{name}: {error}\n{}", material.wgsl()));
        }
    }
}

#[cfg(feature = "naga")]
#[test]
#[ignore = "needs Chromium and ../shared"]
fn every_case_passes_tint() {
    let mut batch = crate::shader::tools::Batch::new();
    all_shaders().for_each(|(name, material)| batch.add(&format!("{name}.wgsl"), material.wgsl()));
    batch.passes_tint();
}
