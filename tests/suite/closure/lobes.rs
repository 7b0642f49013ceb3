//! Each lobe against values worked out by hand, and at the edges of its domain.

use std::f32::consts::PI;

use fastrand::Rng;
use matdag::backend::cpu::Point;
use matdag::{BuildOptions, Builder, Closure, Expr, Math, Op, Value};

use super::{material_with, of_formula, seen, shade, shade_all};
use crate::common::assert_near;

#[test]
fn smooth_diffuse_lobes_follow_lambert() {
    let matte = shade(
        &of_formula("oren_nayar_diffuse_bsdf(0.5, [1, 0.5, 0])"),
        seen(20.0, 60.0),
    );
    assert_near(matte.direct(), &[0.25 / PI, 0.125 / PI, 0.0], 1e-6);
    assert_near(matte.ambient(), &[0.5, 0.25, 0.0], 1e-6);

    let thin = of_formula("translucent_bsdf()");
    assert_near(
        shade(&thin, seen(0.0, 120.0)).direct(),
        &[0.5 / PI; 3],
        1e-6,
    );
    assert_near(shade(&thin, seen(0.0, 60.0)).direct(), &[0.0; 3], 0.0);
}

#[test]
fn a_normal_of_any_length_serves_and_zero_is_the_meshs() {
    for length in [0.0, 0.5, 3.0] {
        let lobe = of_formula(&format!(
            "oren_nayar_diffuse_bsdf(1, 1, 0, [0, 0, {length}])"
        ));
        assert_near(
            shade(&lobe, seen(20.0, 60.0)).direct(),
            &[0.5 / PI; 3],
            1e-6,
        );
    }
}

#[test]
fn a_white_compensated_diffuse_lobe_loses_no_light() {
    let chalk = of_formula("oren_nayar_diffuse_bsdf(1, 1, 0.8, normal(), true)");
    // The integral of the response over the hemisphere, in cells of equal solid angle.
    let cells = (0..40 * 40).map(|cell| {
        let (z, turn) = (
            ((cell / 40) as f32 + 0.5) / 40.0,
            (cell % 40) as f32 / 20.0 * PI,
        );
        let (mut point, sin) = (seen(0.0, 0.0), (1.0 - z * z).sqrt());
        point.light = [sin * turn.cos(), sin * turn.sin(), z];
        point
    });
    let shaded = shade_all(&chalk, &Vec::from_iter(cells));
    let albedo = shaded.iter().map(|x| x.direct()[0]).sum::<f32>() * 2.0 * PI / 1600.0;
    assert_near(&[albedo, shaded[0].ambient()[0]], &[1.0; 2], 2e-3);
}

#[test]
fn a_highlight_has_the_height_of_ggx_times_fresnel() {
    // Head on, D is 1 / πα², masking is 1, and the cosines leave 1 / 4. At α = 0.05 further bounces
    // add under 1%.
    let height = 1.0 / (4.0 * PI * 0.05 * 0.05);
    let cases = [
        ("dielectric_bsdf(1, 1, 1.5)", 0.04),
        ("conductor_bsdf(1, 1, 2)", 0.5),
        ("artistic_conductor_bsdf(1, 0.3, 0.6)", 0.3),
        ("generalized_schlick_bsdf(1, 0.2)", 0.2),
    ];
    for (lobe, reflectance) in cases {
        let direct = shade(&of_formula(lobe), seen(0.0, 0.0)).direct()[0];
        assert_near(&[direct / (height * reflectance)], &[1.0], 0.01);
    }
}

#[test]
fn a_quarter_wave_film_cancels_green() {
    // With the index √1.5 both boundaries reflect alike, and at 550 nm they are half a wave apart.
    let glass = |thickness: f32| {
        let lobe =
            format!("dielectric_bsdf(thinfilm_thickness: {thickness}, thinfilm_ior: 1.2247)");
        shade(&of_formula(&lobe), seen(0.0, 0.0)).direct()[1]
    };
    assert!(glass(550.0 / 4.0 / 1.2247) < 0.05 * glass(0.0));
}

#[test]
fn glass_parts_the_sky_into_reflection_and_transmission() {
    let glass = of_formula("dielectric_bsdf(roughness: 0, transmits: true)");
    let head_on = shade(&glass, seen(0.0, 30.0));
    assert_near(
        &[head_on.ambient()[0], head_on.transmitted()[0]],
        &[0.04, 0.96],
        3e-3,
    );

    let tea = of_formula(
        "layer(dielectric_bsdf(roughness: 0, transmits: true), absorption_vdf([0, 1, 2]))",
    );
    let left = [0.0, -1.0, -2.0_f32].map(|depth| depth.exp() * head_on.transmitted()[0]);
    assert_near(shade(&tea, seen(0.0, 30.0)).transmitted(), &left, 1e-5);
}

#[test]
fn a_quarter_turn_exchanges_the_two_widths() {
    let direct = |lobe| shade(&of_formula(lobe), seen(10.0, 30.0)).direct()[0];
    let turned = direct("conductor_bsdf(roughness: [0.1, 0.5], rotation: 1.5707964)");
    assert_near(
        &[turned],
        &[direct("conductor_bsdf(roughness: [0.5, 0.1])")],
        1e-5,
    );
    assert!(turned > 5.0 * direct("conductor_bsdf(roughness: [0.1, 0.5])"));
}

/// A value for an input that is often at an end of its range.
fn extreme(name: &str, default: Value, rng: &mut Rng) -> Value {
    let (low, high) = match name {
        "ior" | "thinfilm_ior" => (if rng.bool() { 1.0 } else { 0.2 }, 3.0),
        "extinction" | "exponent" | "radius" | "absorption_coefficient" | "rotation" => (0.0, 8.0),
        "thinfilm_thickness" => (0.0, 1500.0),
        _ => (0.0, 1.0),
    };
    let mut number = || [low, high, low + 1e-4, low + (high - low) * rng.f32()][rng.usize(..4)];
    let lanes = [(); 4].map(|()| number());
    match default {
        Value::Bool(_) => rng.bool().into(),
        _ => Value::from_floats(&lanes[..default.ty().width()]).unwrap(),
    }
}

/// `lobe` over a matte base. Its inputs are all constants, or all parameters.
fn random_lobe<'b>(b: &'b Builder, lobe: Closure, rng: &mut Rng) -> Expr<'b> {
    let (plain, is_uniform) = (b.closure(lobe, &[]), rng.bool());
    let mut inputs = Vec::new();
    for (at, default) in plain.arguments().enumerate() {
        let name = Op::Closure(lobe).argument_name(at).unwrap();
        if let Some(value) = default.value().map(|default| extreme(name, default, rng)) {
            let value = if at == 0 { 1.0.into() } else { value };
            inputs.push((
                name,
                if is_uniform {
                    b.parameter(name, value)
                } else {
                    b.constant(value)
                },
            ));
        }
    }
    b.closure(lobe, &inputs)
        .over(b.closure(Closure::OrenNayar, &[]))
}

#[test]
fn lobes_stay_finite_and_not_negative_at_grazing_angles_and_at_roughness_0() {
    let exact = [
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
        [-1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 0.0, -1.0],
    ];
    let near = [
        0.01, 45.0, -45.0, 89.9, -89.9, 89.9999, -89.9999, 90.1, 135.0,
    ]
    .map(|degrees| seen(degrees, 0.0).view);
    let directions = [&exact[..], &near].concat();
    let pairs = directions
        .iter()
        .flat_map(|&view| directions.iter().map(move |&light| (view, light)));
    let points = Vec::from_iter(pairs.map(|pair| {
        let mut point = Point::default();
        (point.view, point.light) = pair;
        point
    }));
    let mut aggressive = BuildOptions::default();
    aggressive.math = Math::Aggressive;
    let options = [
        BuildOptions::default(),
        BuildOptions::unoptimized(),
        aggressive,
    ];

    let rng = &mut Rng::with_seed(13);
    let lobes = Closure::ALL
        .iter()
        .filter(|&&lobe| Op::Closure(lobe).argument_name(0) == Some("weight"));
    for (&lobe, round) in lobes.flat_map(|lobe| (0..30).map(move |round| (lobe, round))) {
        let dag = material_with(&options[round % 3], |b| random_lobe(b, lobe, rng));
        for (shaded, point) in shade_all(&dag, &points).iter().zip(&points) {
            assert!(
                shaded.0.iter().all(|x| x.is_finite() && *x >= 0.0),
                "{lobe} gives {shaded:?} in round {round}, with the view {:?} and the light {:?}: {:?} {:?}",
                point.view,
                point.light,
                Vec::from_iter(dag.nodes()),
                Vec::from_iter(
                    dag.parameters()
                        .iter()
                        .map(|x| (&x.name, x.default_value()))
                ),
            );
        }
    }
}
