//! Each kind of step, and the levels.

use matdag::{Closure, CompiledMaterial, Instance, Layer};

use super::*;

fn compiled(dag: &Dag) -> CompiledMaterial {
    matdag::compile(dag, &Default::default()).unwrap()
}

fn cost(dag: &Dag) -> u32 {
    compiled(dag).shader().estimates().cost
}

#[test]
fn a_faint_noise_goes_and_a_strong_one_stays() {
    let dag = asset(
        r#""nodes": {
            "faint": { "expr": "perlin3d(position() * 9)" },
            "strong": { "expr": "perlin2d(texcoord0() * 7)" }
        },
        "outputs": { "roughness": { "expr": "0.5 + 0.04 * faint + 0.4 * strong" } }"#,
    );
    let result = simplified(&dag, |_| ());
    let (simple, level) = (written(&result), &result.levels()[0]);
    assert_eq!(
        [Op::Perlin3d, Op::Perlin2d].map(|op| count(&simple, op)),
        [0, 1]
    );

    let (mean, worst) = difference(&dag, &simple, "roughness");
    assert!(mean > 0.005 && mean <= 0.03, "{mean}");
    assert!((level.mean_error() / mean - 1.0).abs() < 0.1, "{result}");
    assert!((level.worst_error() / worst - 1.0).abs() < 0.3, "{result}");
    assert_eq!(
        (result.original_cost(), level.cost()),
        (cost(&dag), cost(&simple))
    );
    let gone = Vec::from_iter(level.steps().iter().flat_map(|step| &step.gone));
    assert!(gone.iter().any(|&x| x == "faint") && !gone.iter().any(|&x| x == "strong"));
    let saved: i64 = level.steps().iter().map(|step| step.saved).sum();
    assert_eq!(saved, i64::from(cost(&dag) - cost(&simple)));

    let strict = simplified(&dag, |options| options.max_error = 0.002);
    assert!(strict.levels()[0].steps().is_empty(), "{strict}");
}

#[test]
fn the_error_goes_to_the_step_that_saves_most() {
    // Either can go, but not both.
    let dag = roughness("0.5 + 0.1 * perlin2d(texcoord0() * 9) + 0.11 * perlin3d(position() * 9)");
    let simple = written(&simplified(&dag, |_| ()));
    assert_eq!(
        [Op::Perlin3d, Op::Perlin2d].map(|op| count(&simple, op)),
        [0, 1]
    );
}

#[test]
fn a_faint_noise_goes_from_a_variant_that_is_not_the_default() {
    let dag = asset(
        r#""permutation_budget": 2,
        "parameters": { "worn": { "type": "static_switch", "reason": "few are" } },
        "outputs": { "roughness": { "expr": "select(worn, 0.9 + 0.01 * perlin2d(texcoord0() * 9), 0.5)" } }"#,
    );
    let simple = written(&simplified(&dag, |_| ()));
    assert_eq!(
        [Op::Perlin2d, Op::Select].map(|op| count(&simple, op)),
        [0, 1]
    );
}

#[test]
fn fine_octaves_and_late_rounds_go() {
    let dag = roughness("0.5 + 0.25 * fractal2d(texcoord0() * 5, 6, 2, 0.5)");
    let simple = written(&simplified(&dag, |_| ()));
    // The third octave has an amplitude of 1/16, and the second of 1/8.
    assert_eq!(
        cost(&dag) - cost(&simple),
        4 * Op::Perlin2d.cost(matdag::Type::Float)
    );
    assert!(difference(&dag, &simple, "roughness").0 <= 0.03);

    let dag = asset(
        r#""functions": { "refine": {
            "inputs": { "state": { "type": "float" }, "of": { "type": "float" } },
            "result": { "expr": "(state + of / state) / 2" } } },
        "outputs": { "roughness":
            { "repeat": "refine", "count": 32, "state": 1, "of": { "expr": "fract(7 * texcoord0().x)" } } }"#,
    );
    let simple = written(&simplified(&dag, |_| ()));
    assert!(cost(&simple) * 4 < cost(&dag));
    assert!(difference(&dag, &simple, "roughness").0 <= 0.03);
}

#[test]
fn a_faint_layer_goes_and_a_strong_one_stays() {
    let dag = asset(
        r#""outputs": { "clearcoat": 0.01, "clearcoat_roughness": 0.4, "sheen_color": 0.5 }"#,
    );
    let layers = written(&simplified(&dag, |_| ())).layers();
    assert_eq!(Vec::from_iter(layers.iter()), [Layer::Sheen]);
}

#[test]
fn under_lighting_a_faint_lobe_goes_and_a_highlight_stays() {
    let dag = asset(
        r#""nodes": {
            "paint": { "op": "oren_nayar_diffuse_bsdf", "color": [0.6, 0.2, 0.1] },
            "dust": { "op": "sheen_bsdf", "weight": 0.01 },
            "varnish": { "op": "dielectric_bsdf", "roughness": 0.05 }
        },
        "outputs": { "bsdf": { "expr": "layer(dust, layer(varnish, paint))" } }"#,
    );
    let result = simplified(&dag, |options| options.lit = true);
    let simple = written(&result);
    let lobes = |kind| count(&simple, Op::Closure(kind));
    assert_eq!(lobes(Closure::Sheen), 0);
    assert_eq!(lobes(Closure::Dielectric) + lobes(Closure::Schlick), 1);
    assert!(result.to_string().contains("`dust`"), "{result}");
    let [dag, simple] = [dag, simple].map(|own| own.lower().unwrap());
    for term in ["direct", "ambient"] {
        assert!(difference(&dag, &simple, term).0 <= 0.03);
    }
}

#[test]
fn smooth_work_moves_to_the_vertices_of_a_fine_mesh() {
    let dag = roughness("0.5 + 0.4 * perlin3d(position() * 2) + 0.4 * perlin2d(texcoord0() * 40)");
    assert_eq!(count(simplified(&dag, |_| ()).dag(), Op::PerVertex), 0);

    let result = simplified(&dag, |options| options.vertex_spacing = 0.05);
    let estimates = compiled(&written(&result)).shader().estimates();
    assert!((400..500).contains(&estimates.vertex_cost) && (200..300).contains(&estimates.cost));
    assert!(
        result.levels()[0].mean_error() > 1e-4,
        "interpolation is measured"
    );
}

#[cfg(feature = "images")]
#[test]
fn a_costly_pattern_is_baked_only_if_asked() {
    for (noise, op) in [
        ("worley2d(texcoord0() * 3, 1).x", Op::Worley2d),
        ("0.5 + perlin3d(position() * [1, 0.5, 1.5])", Op::Perlin3d),
    ] {
        let dag = roughness(noise);
        assert_eq!(count(simplified(&dag, |_| ()).dag(), op), 1);
        let simple = written(&simplified(&dag, |options| options.bake = Some(80)));
        assert_eq!(count(&simple, op), 0, "{noise}");
        assert!(difference(&dag, &simple, "roughness").0 <= 0.03, "{noise}");
    }
}

#[test]
fn each_level_loses_the_detail_that_its_footprint_hides() {
    let dag =
        roughness("0.5 + 0.25 * perlin2d(texcoord0() * 200) + 0.4 * perlin2d(texcoord0() * 3)");
    let far = simplified(&dag, |options| options.footprint = 1.0 / 64.0);
    assert_eq!(count(far.dag(), Op::Perlin2d), 1);

    let result = simplified(&dag, |options| options.levels = 2);
    let noises = result
        .levels()
        .iter()
        .map(|level| count(level.dag(), Op::Perlin2d));
    assert_eq!(Vec::from_iter(noises), [2, 1]);
    let mut instance = Instance::new(compiled(&written(&result)));
    for level in result.levels() {
        instance.set_footprint(level.footprint());
        assert_eq!(instance.shader().estimates().cost, level.cost());
    }
}
