use std::time::Duration;

use matdag::experiment::{Configuration, Experiment, Interval, Ratios, ReportFormat};
use matdag::{Dag, Op, Properties};

fn times<const N: usize>(microseconds: [u64; N]) -> [Duration; N] {
    microseconds.map(Duration::from_micros)
}

#[test]
fn a_median_is_bounded_by_the_ranks_of_the_sign_test() {
    // Twice the binomial's tail: 1/32 for 6 samples, 0.035 for 15, 0.041 for 20, 0.035 for 100.
    for (count, low, high) in [
        (1, 1, 1),
        (6, 1, 6),
        (15, 4, 12),
        (20, 6, 15),
        (100, 40, 61),
    ] {
        let median = Interval::of_median((1..=count).rev().map(f64::from)).unwrap();
        let middle = f64::from(count + 1) / 2.0;
        assert_eq!(
            (median.low, median.value, median.high),
            (low.into(), middle, high.into())
        );
    }
    assert_eq!(Interval::of_median([]), None);
}

#[test]
fn a_difference_inside_the_interval_is_none() {
    let baseline = times([100; 6]);
    let change = |own| {
        Interval::of_ratio(&times(own), &baseline)
            .unwrap()
            .change()
            .to_string()
    };
    assert_eq!(change([80, 90, 90, 90, 95, 101]), "none (-20% to +1.0%)");
    assert_eq!(change([80, 90, 90, 90, 95, 99]), "-10% (-20% to -1.0%)");
}

#[test]
fn a_slow_spell_that_meets_both_rivals_cancels() {
    let (own, baseline) = (
        times([50, 50, 400, 450, 50, 50]),
        times([100, 100, 800, 900, 100, 100]),
    );
    let ratio = Interval::of_ratio(&own, &baseline).unwrap();
    assert_eq!((ratio.low, ratio.high), (0.5, 0.5));
}

#[test]
fn noise_alone_seldom_shows_as_a_change_and_a_small_gain_mostly_does() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut changes = |gain: f64| {
        let trial = |_: &u32| {
            // Each time is off by up to 20%, and one in ten is disturbed.
            let mut rounds = |scale: f64| {
                let noise = |_| (1.0 + 0.2 * rng.f64()) * if rng.u8(..10) == 0 { 3.0 } else { 1.0 };
                [(); 15]
                    .map(noise)
                    .map(|x| Duration::from_secs_f64(x * scale))
            };
            let materials = [(); 20].map(|()| (rounds(gain), rounds(1.0)));
            let pairs = materials
                .iter()
                .map(|(own, baseline)| (&own[..], &baseline[..]));
            Ratios::of_times(pairs).unwrap().median.shows_change()
        };
        (0..200).filter(trial).count()
    };
    assert!(changes(1.0) <= 10);
    assert!(changes(0.95) >= 190);
}

#[test]
fn one_dear_material_decides_the_total_but_not_the_median() {
    let mut experiment = Experiment::new(
        ["none", "strict"]
            .map(|x| Configuration::parse(x).unwrap())
            .into(),
    );
    // So many sines stay, and so many multiplications go.
    for (stay, go) in [(1, 0), (1, 0), (1, 1), (1, 31), (0, 2), (0, 0)] {
        let build = |options: &_| {
            Dag::build_with(Properties::default(), options, |b| {
                let sines = (0..stay).fold(b.input(Op::Time), |x, _| x.sin());
                (0..go).fold(sines, |x, _| x * 1.0)
            })
        };
        experiment.run("m", build).unwrap();
    }
    let ratios = experiment.comparisons()[0].figures["instructions"];
    assert_eq!((ratios.materials, ratios.zeros), (5, 1));
    assert_eq!((ratios.total.value, ratios.median.value), (4.0 / 38.0, 0.5));
    // The fourth root of 1 * 1 * 1/2 * 1/32.
    assert!((ratios.geometric_mean.unwrap().value - 0.125f64.sqrt()).abs() < 1e-12);
    // The chart has the cost, where a sine is 5 and a multiplication 1: its median ratio is 5/6.
    for (format, ratio) in [
        (ReportFormat::Table, "0.354 (n=4)"),
        (ReportFormat::Svg, "0.833 (n=5)"),
    ] {
        let report = experiment.report(format);
        assert!(
            report.contains("median ratio") && report.contains(ratio),
            "{report}"
        );
    }
}
