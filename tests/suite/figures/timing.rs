use std::path::Path;

use matdag::runtime::{DrawOptions, DrawTimer, Gpu};
use matdag::{Code, Instance};

use super::json;
use crate::common::fixture;

#[test]
#[ignore = "needs a GPU adapter"]
fn the_json_has_the_adapter_and_the_samples_behind_each_figure() {
    for flags in ["--segments 4", "--lighting"] {
        let line = format!(
            "experiment FOLDER --config fast --config fast,-fold --points 1 --format json \
            --device gpu --draw-size 16 --rounds 7 {flags}"
        );
        let report = json(&line, Path::new("fixtures/procedural.json"));
        assert_eq!(report["adapter"]["name"], Gpu::headless().unwrap().name());
        assert_eq!(report["drawing"]["size"], 16);
        let [baseline, own] = [0, 1].map(|at| {
            let samples = &report["measurements"][at]["draw_samples_us"];
            serde_json::from_value::<[f64; 7]>(samples.clone()).unwrap()
        });
        let sorted = |mut values: [f64; 7]| {
            values.sort_by(f64::total_cmp);
            values
        };
        let ratios = sorted(std::array::from_fn(|at| own[at] / baseline[at]));
        let measurement = &report["measurements"][1];
        let total = &report["ratios"][0]["figures"]["draw_us"]["total"];
        for (got, want) in [
            (&measurement["draw_us"], sorted(own)[3]),
            (&measurement["draw_ratio"]["value"], ratios[3]),
            (&total["low"], ratios[0]),
            (&total["high"], ratios[6]),
        ] {
            assert!(
                (got.as_f64().unwrap() / want - 1.0).abs() < 1e-6,
                "{got} {want}"
            );
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_generated_image_stands_in_for_a_missing_one() {
    let mut options = DrawOptions::default();
    (options.size, options.rounds) = (8, 6);
    let mut timer = DrawTimer::new(&Gpu::headless().unwrap(), options).unwrap();
    let found = Instance::open(fixture("texture_shapes.json")).unwrap().0;
    timer.time(std::slice::from_ref(&found)).unwrap();
    assert!(timer.take_warnings().is_empty());

    let times = timer.time(&[found.with_image_folder("nowhere")]).unwrap();
    assert_eq!(times[0].len(), 6);
    let warnings = timer.take_warnings();
    assert!(!warnings.is_empty());
    for warning in warnings {
        assert_eq!(warning.help(), Some("a generated image stands in"));
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn too_few_rounds_for_an_interval_are_refused() {
    let mut options = DrawOptions::default();
    options.rounds = 5;
    let error = DrawTimer::new(&Gpu::headless().unwrap(), options).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), Code::InvalidValue);
}
