//! How lobes combine, and what lowering costs.

use std::f32::consts::PI;

use matdag::{BuildOptions, Closure, Dag, Depends, Op, Port, Properties, Rate};

use super::{asset, material_with, of_formula, seen, shade};
use crate::common::{assert_near, on_a_small_stack};

#[test]
fn layers_mixes_and_sums_combine_responses_and_throughputs() {
    let direct = |bsdf: &str| {
        let bsdf = bsdf.replace("TOP", "custom_bsdf(response: 0.1, throughput: 0.75)");
        shade(
            &of_formula(&bsdf.replace("BASE", "custom_bsdf(response: 0.4)")),
            seen(0.0, 0.0),
        )
        .direct()[0]
    };
    let cases = [
        ("layer(TOP, BASE)", 0.1 + 0.75 * 0.4),
        (
            "layer(TOP, layer(TOP, BASE)) * 0.5",
            0.5 * (0.1 + 0.75 * (0.1 + 0.75 * 0.4)),
        ),
        // A product takes from the response alone, and never adds to it.
        ("layer(TOP * 0.5, BASE * 3)", 0.05 + 0.75 * 0.4),
        (
            "layer(lerp(TOP, BASE, 0.25), BASE)",
            0.75 * 0.1 + 0.25 * 0.4 + 0.75 * 0.75 * 0.4,
        ),
        // Each of the two takes a quarter.
        ("layer(TOP + TOP, BASE)", 0.2 + 0.5 * 0.4),
        ("select(time() < 1, TOP, BASE)", 0.1),
    ];
    for (bsdf, want) in cases {
        assert_near(&[direct(bsdf)], &[want], 1e-6);
    }
}

#[test]
fn a_material_without_closures_is_lit_by_its_fixed_surface() {
    let outputs = r#""outputs": { "base_color": [0.8, 0.4, 0.2, 0.25], "specular": 0,
        "ambient_occlusion": 0.5, "emissive": [1, 2, 3] }"#;
    for (mode, opacity) in [("opaque", 1.0), ("masked", 0.0), ("blend", 0.25)] {
        let dag = asset(&format!(r#""blend_mode": "{mode}", {outputs}"#)).unwrap();
        let shaded = shade(&dag, seen(0.0, 0.0));
        assert_near(shaded.direct(), &[0.8 / PI, 0.4 / PI, 0.2 / PI], 1e-6);
        assert_near(shaded.ambient(), &[0.4, 0.2, 0.1], 1e-6);
        assert_eq!(
            (shaded.emitted(), shaded.opacity()),
            (&[1.0, 2.0, 3.0][..], opacity)
        );
    }
    let unlit = asset(r#""outputs": { "surface_color": [0.1, 0.2, 0.3] }"#).unwrap();
    let shaded = shade(&unlit, seen(0.0, 0.0));
    assert_eq!(
        (shaded.direct(), shaded.emitted()),
        (&[0.0; 3][..], &[0.1, 0.2, 0.3][..])
    );
}

/// The calls that a light pays for.
fn work_for_a_light(dag: &Dag) -> usize {
    let lit = dag.lower().unwrap();
    lit.nodes()
        .filter(|node| {
            node.depends().intersects(Depends::LIGHT)
                && node.op().is_some_and(|op| op.cost(node.ty()) > 0)
        })
        .count()
}

#[test]
fn a_light_pays_for_no_weight_and_for_a_shared_highlight_once() {
    let work = |bsdf| work_for_a_light(&of_formula(bsdf));
    // The cosine, the clamp and the product.
    assert_eq!(work("oren_nayar_diffuse_bsdf()"), 3);
    assert_eq!(
        work("oren_nayar_diffuse_bsdf(time(), position()) * fract(time())"),
        3
    );
    let one = work("generalized_schlick_bsdf(1, 0.5)");
    let two =
        work("lerp(generalized_schlick_bsdf(1, 0.5), generalized_schlick_bsdf(1, 0.04), time())");
    assert!(two < one + one / 3, "{two} for two lobes, {one} for one");
}

#[test]
fn a_lobe_of_uniform_weight_stands_behind_a_uniform_condition() {
    let dag = material_with(&BuildOptions::default(), |b| {
        b.closure(Closure::Sheen, &[("weight", b.parameter("sheen", 0.0))])
    });
    let lit = dag.lower().unwrap();
    let direct = lit.node(lit.port(Port::Direct).unwrap());
    let select = if direct.op() == Some(Op::Select) {
        direct
    } else {
        lit.node(direct.operands()[0])
    };
    assert_eq!(select.op(), Some(Op::Select));
    assert_eq!(lit.node(select.operands()[0]).rate(), Rate::Uniform);
}

#[test]
fn a_deep_shared_graph_is_lowered_in_linear_time() {
    let direct = on_a_small_stack(|| {
        // As a tree it has 2 to the power 3,000 leaves.
        let dag = material_with(&BuildOptions::default(), |b| {
            let (lobe, t) = (b.closure(Closure::OrenNayar, &[]), b.input(Op::Time));
            (0..3000).fold(lobe, |bsdf, _| bsdf.lerp(bsdf * 0.5, t))
        });
        shade(&dag, seen(0.0, 0.0)).direct()[0]
    });
    assert_near(&[direct], &[0.18 / PI], 1e-6);
}

#[test]
fn lowering_twice_changes_nothing_and_a_value_is_refused() {
    let lit = of_formula("layer(dielectric_bsdf(), burley_diffuse_bsdf())")
        .lower()
        .unwrap();
    assert_eq!(
        lit.lower().unwrap().root().structural_hash(),
        lit.root().structural_hash()
    );
    let value = Dag::build(Properties::default(), |b| b.input(Op::Time)).unwrap();
    assert!(
        value
            .lower()
            .unwrap_err()
            .to_string()
            .contains("only a material")
    );
}
