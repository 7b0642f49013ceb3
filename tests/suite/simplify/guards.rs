//! What a small mean error at the defaults must not excuse.

use super::*;

fn noises(dag: &Dag, change: impl FnOnce(&mut SimplifyOptions)) -> usize {
    count(simplified(dag, change).dag(), Op::Perlin2d)
}

fn with_amount(declaration: &str) -> Dag {
    asset(&format!(
        r#""parameters": {{
            "amount": {{ "type": "float", "default": 0.01 {declaration} }},
            "level": {{ "type": "float", "default": 0.5 }} }},
        "outputs": {{ "roughness": {{ "expr": "level + amount * perlin2d(texcoord0() * 9)" }} }}"#
    ))
}

#[test]
fn the_bound_holds_over_the_range_of_a_parameter() {
    assert_eq!(noises(&with_amount(r#", "min": 0, "max": 0.5"#), |_| ()), 1);
    assert_eq!(noises(&with_amount(""), |_| ()), 1);

    let mut dag = with_amount(r#", "min": 0, "max": 0.05"#);
    let result = simplified(&dag, |_| ());
    assert_eq!(result.levels()[0].idle_parameters(), ["amount"]);
    assert!(result.warnings()[0].message().contains("`amount`"));
    let mut simple = written(&result);
    for own in [&mut dag, &mut simple] {
        own.set_default("amount", 0.05).unwrap();
        own.set_default("level", 0.2).unwrap();
    }
    assert!(difference(&dag, &simple, "roughness").0 <= 0.03);
}

#[test]
fn a_fixed_parameter_is_one_no_more() {
    let result = simplified(&with_amount(""), |x| x.fixed = vec!["amount".into()]);
    let simple = written(&result);
    assert_eq!(count(&simple, Op::Perlin2d), 0);
    assert_eq!(crate::common::surfaces::parameter_names(&simple), ["level"]);
}

#[test]
fn one_value_of_an_enum_and_a_narrow_window_of_a_range_are_found() {
    let names = Vec::from_iter((0..40).map(|at| format!("v{at}")));
    let kind = format!(r#""type": "enum", "values": {names:?}"#);
    let slider = r#""type": "float", "min": 0, "max": 1"#;
    for (declaration, strength) in [
        (&*kind, "select(k == 17, 1, 0)"),
        (slider, "saturate(1 - 40 * abs(k - 0.7))"),
    ] {
        let dag = asset(&format!(
            r#""parameters": {{ "k": {{ {declaration} }} }},
            "outputs": {{ "roughness": {{ "expr": "0.5 + {strength} * perlin2d(texcoord0() * 9)" }} }}"#
        ));
        assert_eq!(noises(&dag, |_| ()), 1, "{strength}");
    }
}

#[test]
fn what_shows_only_on_some_objects_stays() {
    let shown_by = |factor: &str| roughness(&format!("0.5 + {factor} * perlin2d(texcoord0() * 9)"));
    assert_eq!(
        noises(&shown_by("select(instance_index() == 0, 1, 0)"), |_| ()),
        1
    );
    let high = shown_by("saturate(object_origin().y - 3)");
    assert_eq!(noises(&high, |_| ()), 0);
    assert_eq!(noises(&high, |options| options.position[1] = 0.0..=50.0), 1);
}

#[test]
fn loaded_laws_and_a_cost_model_get_a_warning() {
    let mut options = BuildOptions::default();
    let law = Source::from_text("near.rules", "near: sin(x) => x");
    options.rules.load(&law).unwrap();
    options.cost_model = Some(std::sync::Arc::new(matdag::dag::PixelCost));
    let result = simplified(
        &roughness("sin(position().x)").rebuild(&options).unwrap(),
        |_| (),
    );
    let [laws, prices] = result.warnings() else {
        panic!("{:?}", result.warnings())
    };
    assert!(laws.message().contains("false law") && prices.message().contains("cost model"));
}

#[test]
fn one_corner_of_many_ranges_is_found() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let declared = names.map(|x| format!(r#""{x}": {{ "type": "float", "min": 0, "max": 1 }}"#));
    // Only with at least seven of the eight at the right end is the noise too strong.
    let dag = asset(&format!(
        r#""parameters": {{ {} }}, "outputs": {{ "roughness": {{ "expr":
            "0.5 + 0.018 * (4 + a - b - c + d + e - f + g - h) * perlin2d(texcoord0() * 9)" }} }}"#,
        declared.join(", ")
    ));
    for seed in 0..3 {
        assert_eq!(noises(&dag, |options| options.seed = seed), 1);
    }
}

#[test]
fn the_bound_holds_over_the_ranges_that_are_given() {
    let growing = |by: &str| roughness(&format!("0.5 + 0.005 * {by} * perlin2d(texcoord0() * 9)"));
    let [late, high, right] = ["time()", "position().y", "texcoord0().x"].map(growing);
    assert_eq!(
        [&late, &high, &right].map(|dag| noises(dag, |_| ())),
        [0; 3]
    );
    assert_eq!(noises(&late, |options| options.time = 0.0..=100.0), 1);
    assert_eq!(
        noises(&high, |options| options.position[1] = 0.0..=100.0),
        1
    );
    assert_eq!(noises(&right, |options| options.uv[0] = 0.0..=100.0), 1);
}

#[test]
fn a_mask_and_a_small_strong_feature_stay() {
    let alpha = r#""outputs": { "base_color": { "expr": "[1, 1, 1, 0.5 + 0.01 * perlin2d(texcoord0() * 9)]" } }"#;
    assert_eq!(
        noises(
            &asset(&format!(r#""blend_mode": "blend", {alpha}"#)),
            |_| ()
        ),
        0
    );
    assert_eq!(
        noises(
            &asset(&format!(r#""blend_mode": "masked", {alpha}"#)),
            |_| ()
        ),
        1
    );

    let specks = roughness("step(0.64, perlin2d(texcoord0() * 30))");
    let (share, _) = difference(&specks, &roughness("0"), "roughness");
    assert!((0.01..0.03).contains(&share), "{share}");
    assert_eq!(noises(&specks, |_| ()), 1);
}

#[test]
fn what_shows_only_on_a_floor_stays() {
    let snow = roughness("0.5 + 0.3 * step(0.95, normal().y) * perlin2d(texcoord0() * 9)");
    assert_eq!(noises(&snow, |_| ()), 1);
}

#[test]
fn a_texture_without_an_image_is_not_taken_for_its_fallback() {
    let dag = asset(
        r#""parameters": { "albedo": { "type": "texture2d" }, "linear": { "type": "sampler" } },
        "outputs": { "base_color": { "expr": "sample_texture2d(albedo, linear, texcoord0())" } }"#,
    );
    assert_eq!(
        count(simplified(&dag, |_| ()).dag(), Op::SampleTexture2D),
        1
    );
}

#[test]
fn the_gradients_of_a_sample_stay() {
    let dag = asset(
        r#""parameters": { "albedo": { "type": "texture2d" }, "linear": { "type": "sampler" } },
        "nodes": { "uv": { "op": "texcoord0" } },
        "outputs": { "base_color": { "expr": "sample_texture2d_grad(albedo, linear, fract(uv), ddx(uv), ddy(uv))" } }"#,
    );
    let result = simplified(&dag, |_| ());
    assert!(result.levels()[0].steps().is_empty(), "{result}");
}

#[test]
fn an_extern_is_not_taken_for_its_fallback() {
    let lit_by = |expr: &str| {
        asset(&format!(
            r#""externs": {{ "glow": {{ "inputs": {{ "at": {{ "type": "float" }} }}, "type": "float", "fallback": 0 }} }},
            "nodes": {{ "noise": {{ "expr": "perlin2d(texcoord0() * 9)" }} }},
            "outputs": {{ "emissive": {{ "expr": "{expr}" }} }}"#
        ))
    };
    assert_eq!(noises(&lit_by("glow(time()) * noise"), |_| ()), 1);
    assert_eq!(noises(&lit_by("glow(0.01 * noise)"), |_| ()), 1);
    let faint = simplified(&lit_by("glow(time()) * (1 + 0.01 * noise)"), |_| ());
    assert_eq!(count(faint.dag(), Op::Perlin2d), 0);
    assert!(
        faint
            .dag()
            .nodes()
            .any(|node| matches!(node.op(), Some(Op::Extern(_))))
    );
}
