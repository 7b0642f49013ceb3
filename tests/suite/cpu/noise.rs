//! The noise ops, against values that MaterialX 1.39.5's GLSL gives.

use matdag::{Op, Value, limits};

use crate::common::assert_near;

const P2: Value = Value::Float2([0.1438, 0.5329]);
const P3: Value = Value::Float3([-1.8116, 0.2007, -0.5673]);

fn noise(op: Op, p: Value, scalars: &[f32]) -> Vec<f32> {
    let arguments: Vec<_> = [p]
        .into_iter()
        .chain(scalars.iter().map(|&x| x.into()))
        .collect();
    op.evaluate(&arguments).unwrap().components().collect()
}

#[test]
fn gradient_noise_and_its_first_channel() {
    let fractal = &[3.0, 2.0, 0.5][..];
    for (vector, scalar, p, scalars, want) in [
        (
            Op::Perlin2dVector,
            Op::Perlin2d,
            P2,
            &[][..],
            [0.328792, 0.512089, -0.035562],
        ),
        (
            Op::Perlin3dVector,
            Op::Perlin3d,
            P3,
            &[],
            [-0.334893, 0.271012, 0.525863],
        ),
        (
            Op::Fractal2dVector,
            Op::Fractal2d,
            P2,
            fractal,
            [0.009392, 0.760927, -0.103428],
        ),
        (
            Op::Fractal3dVector,
            Op::Fractal3d,
            P3,
            fractal,
            [-0.510296, 0.324922, 0.543528],
        ),
    ] {
        assert_near(&noise(vector, p, scalars), &want, 1e-5);
        assert_near(&noise(scalar, p, scalars), &want[..1], 1e-5);
    }
}

#[test]
fn cells_and_distances_to_sites() {
    assert_near(&noise(Op::Cell2d, P2, &[]), &[0.860313], 1e-6);
    assert_near(&noise(Op::Cell3d, P3, &[]), &[0.145692], 1e-6);
    assert_near(
        &noise(Op::Worley2d, P2, &[1.0]),
        &[0.409892, 0.582066, 1.050205],
        1e-5,
    );
    assert_near(
        &noise(Op::Worley3d, P3, &[1.0]),
        &[0.432058, 0.596044, 0.890051],
        1e-5,
    );
}

#[test]
fn the_cell_of_the_nearest_site() {
    for (site, cell, p, jitter, want) in [
        (
            Op::Worley2dSite,
            Op::Cell2dVector,
            P2,
            0.7524,
            [0.960777, 0.166139, 0.444949],
        ),
        (
            Op::Worley3dSite,
            Op::Cell3dVector,
            P3,
            0.5644,
            [0.393469, 0.294925, 0.984367],
        ),
    ] {
        let site = Value::from_floats(&noise(site, p, &[jitter])).unwrap();
        assert_near(&noise(cell, site, &[]), &want, 1e-6);
    }
    assert_near(
        &noise(Op::Worley3dSite, P3, &[0.0]),
        &[-1.5, 0.5, -0.5],
        1e-6,
    );
}

#[test]
fn flakes() {
    // MaterialX's defaults: a size of 0.01, and a coverage of 0.5, which is this probability.
    let p = Value::Float3([-181.16, 20.07, -56.73]);
    assert_near(
        &noise(Op::Flake, p, &[0.125826])[2..],
        &[0.179033, 0.554208],
        1e-6,
    );
    assert_eq!(noise(Op::Flake, p, &[0.0]), [0.0; 4]);
}

#[test]
fn octaves_are_whole_and_bounded() {
    // With a lacunarity and diminish of 1, each octave adds the same.
    let count = |octaves| {
        noise(Op::Fractal2d, P2, &[octaves, 1.0, 1.0])[0] / noise(Op::Perlin2d, P2, &[])[0]
    };
    let counts = [-3.0, f32::NAN, 2.9, 1e30].map(count);
    assert_near(&counts, &[0.0, 0.0, 2.0, limits::OCTAVES as f32], 1e-3);
    let bound = format!("min(octaves, {}.0)", limits::OCTAVES);
    for helper in crate::common::files_under("src/op/wgsl".as_ref(), "wgsl") {
        let text = std::fs::read_to_string(helper).unwrap();
        assert_eq!(text.contains("octaves"), text.contains(&bound));
    }
}
