//! The measure of the fixed surface, and what it says of the shading kit.

use std::collections::BTreeMap;

use matdag::inspect::SurfaceError;
use matdag::{Code, ImportOptions, Output, Rate};

use super::*;
use crate::common::shared;

fn measured(dag: &Dag) -> SurfaceError {
    SurfaceError::measure(dag, |_| ()).unwrap().unwrap()
}

#[test]
fn the_error_follows_its_definition() {
    let dag = asset(
        r#""outputs": { "bsdf": { "op": "oren_nayar_diffuse_bsdf", "color": 1 },
            "base_color": [0, 0, 0, 1], "emissive": [1, 1, 1] }"#,
    );
    // With the lamp behind, the material gives 0, 1/2 and 1/2, and its black surface 0, 0 and 1/2.
    let error = SurfaceError::measure_at(&dag.unwrap(), &[seen(0.0, 180.0)], |_| ());
    let error = error.unwrap().unwrap();
    assert!((error.relative() - 0.5).abs() < 1e-5, "{error}");
    let warning = error.warning().unwrap();
    assert!(warning.code() == Code::Dropped && warning.message().contains("50.0%"));
}

#[test]
fn only_a_surface_that_looks_different_gets_a_warning() {
    let plain = asset(r#""outputs": { "roughness": 0.3 }"#).unwrap();
    assert_eq!(SurfaceError::measure(&plain, |_| ()).unwrap(), None);
    assert!(measured(&of_formula("oren_nayar_diffuse_bsdf()")).relative() < 1e-5);
    // The definition does not light diffuse transmission, but the surface has it.
    let leaf = measured(&of_formula("translucent_bsdf()"));
    assert!(leaf.relative() > SurfaceError::LARGE && leaf.warning().is_none());
    let toon = "custom_bsdf(1, step(0, dot(normal(), light_direction())), 0.5)";
    assert!(measured(&of_formula(toon)).warning().is_some());
}

/// Prints the table of `docs/shading-models.md`.
#[test]
#[ignore = "needs ../shared"]
fn the_kits_materials_keep_their_look() {
    // The most for the median: a share of the first release's, and 5% for what that refused.
    const KINDS: [(&str, f32); 6] = [
        ("standard_surface", 4.3 * 2.0 / 3.0),
        ("open_pbr_surface", 5.0 / 2.0),
        ("disney_principled", 21.0 / 2.0),
        ("UsdPreviewSurface", 0.95),
        ("gltf_pbr", 0.001),
        ("closure graphs", 5.0),
    ];
    let points = Source::open(shared("shading/points.json")).unwrap();
    let points = matdag::read_points(&points).unwrap();
    let mut errors: BTreeMap<&str, Vec<[f32; 2]>> = BTreeMap::new();
    for set in ["lobes", "layered", "models", "suite"] {
        let folder = shared("shading").join(set);
        for line in std::fs::read_to_string(folder.join("expected.jsonl"))
            .unwrap()
            .lines()
        {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            let path = folder.join(case["file"].as_str().unwrap());
            let text = std::fs::read_to_string(&path).unwrap();
            let model = KINDS
                .iter()
                .find(|kind| text.contains(&format!("<{} ", kind.0)));
            let mut options = ImportOptions::default();
            options.material = case["shade"].as_str().map(String::from);
            let dag = matdag::import(&Source::open(&path).unwrap(), &options)
                .unwrap()
                .dag;
            let varies = |(output, id): (Output, matdag::dag::NodeId)| {
                output != Output::Emissive && dag.node(id).rate() == Rate::Varying
            };
            if model.is_some() != (set == "models")
                || text.contains("<geomcolor")
                || dag.outputs().any(varies)
            {
                continue;
            }
            if let Some(error) = SurfaceError::measure_at(&dag, &points, |_| ()).unwrap() {
                let both = [error, measured(&dag)].map(|error| error.relative() * 100.0);
                errors
                    .entry(model.unwrap_or(&KINDS[5]).0)
                    .or_default()
                    .push(both);
            }
        }
    }
    println!("| Materials | Count | Median | 90th percentile | Median at our points |");
    let medians = KINDS.map(|(kind, _)| {
        let count = errors[kind].len();
        let at = |column: usize, tenths: usize| {
            let mut sorted = Vec::from_iter(errors[kind].iter().map(|both| both[column]));
            sorted.sort_by(f32::total_cmp);
            let place = (count - 1) * tenths;
            let (below, above) = (sorted[place / 10], sorted[place.div_ceil(10)]);
            below + (above - below) * (place % 10) as f32 / 10.0
        };
        let [median, worse, ours] = [at(0, 5), at(0, 9), at(1, 5)];
        println!("| {kind} | {count} | {median:.2}% | {worse:.1}% | {ours:.1}% |");
        median
    });
    for ((kind, most), median) in KINDS.into_iter().zip(medians) {
        assert!(median <= most, "{kind}: {median}% is above {most}%");
    }
}

#[test]
fn a_mask_cuts_the_closures_as_it_cuts_the_surface() {
    let dag = asset(
        r#""outputs": { "bsdf": { "op": "oren_nayar_diffuse_bsdf" }, "opacity": { "expr": "texcoord0().x" } },
            "blend_mode": "masked", "alpha_cutoff": 0.2"#,
    ).unwrap();
    let opacity = |u| shade(&dag, Point::at_uv([u, 0.0])).opacity();
    assert_eq!([0.1, 0.3].map(opacity), [0.0, 1.0]);
    assert!(measured(&dag).relative() < 1e-5);
}
