//! Points and bakes as arrays of numbers.

use matdag::backend::cpu::Evaluator;
use matdag::{Dag, Op, PointArrays, PointField, Properties, Source, ir};
use serde_json::json;

fn evaluator(input: Op) -> Evaluator {
    let dag = Dag::build(Properties::default(), |b| b.input(input));
    Evaluator::new(&ir::linearize(&dag.unwrap()))
}

fn width(field: PointField) -> usize {
    use PointField::*;
    match field {
        Time | Frame | FrontFacing | InstanceIndex => 1,
        Uv | Uv1 | Uv2 | Uv3 | ScreenUv => 2,
        ObjectToWorld => 12,
        _ => 3,
    }
}

fn as_json(field: PointField, row: &[f32]) -> serde_json::Value {
    match field {
        PointField::FrontFacing => json!(row[0] != 0.0),
        PointField::InstanceIndex => json!(row[0] as u32),
        _ if row.len() == 1 => json!(row[0]),
        _ => json!(row),
    }
}

/// Each field is left out, shared or given for each point, of which there are more than one chunk.
#[test]
fn arrays_give_every_input_as_a_file_of_points_does() {
    const COUNT: usize = 1100;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let mut columns = Vec::new();
        for &field in PointField::ALL {
            let rows = random.choice([0, 1, COUNT]).unwrap();
            let numbers = (0..rows * width(field)).map(|_| random.f32() * 4.0 - 1.0);
            let rounded = |x: f32| if width(field) == 1 { x.trunc() } else { x };
            columns.push((field, Vec::from_iter(numbers.map(rounded))));
        }
        columns.retain(|(_, numbers)| !numbers.is_empty());

        let (mut arrays, mut written) = (PointArrays::new(COUNT), vec![json!({}); COUNT]);
        for &(field, ref numbers) in &columns {
            arrays.set(field, numbers, width(field)).unwrap();
            for (point, row) in written.iter_mut().zip(numbers.chunks(width(field)).cycle()) {
                point[field.name()] = as_json(field, row);
            }
        }
        let file = Source::from_text("points.json", json!(written).to_string());
        let points = matdag::read_points(&file).unwrap();
        for &input in Op::FIXED.iter().filter(|op| op.is_input()) {
            let evaluator = evaluator(input);
            let values = evaluator.evaluate(&points);
            let expected = (0..COUNT).flat_map(|at| values.get(at, 0).components());
            let results = arrays.evaluate(&evaluator).unwrap();
            assert!(results[0].iter().copied().eq(expected), "{input}");
        }
    }
}

#[test]
fn a_faulty_array_is_refused_with_its_point() {
    let mut arrays = PointArrays::new(2);
    let mut refusal = |numbers, width| {
        let refused = arrays.set(PointField::Uv, numbers, width);
        refused.unwrap_err().to_string()
    };
    assert!(refusal(&[0.0; 6], 3).contains("takes 2 numbers a point, not 3"));
    assert!(refusal(&[0.0; 6], 2).contains("6 numbers for 2 points"));
    assert!(refusal(&[0.0, 0.0, f32::NAN, 0.0], 2).contains("at point 1"));
}

#[cfg(feature = "images")]
#[test]
fn a_bake_into_arrays_goes_row_by_row_from_the_top() {
    let mut options = matdag::bake::BakeOptions::default();
    options.size = 2;
    let (arrays, warnings) =
        matdag::bake::bake_arrays(&evaluator(Op::TexCoord0), &options).unwrap();
    assert_eq!(arrays, [[0.25, 0.25, 0.75, 0.25, 0.25, 0.75, 0.75, 0.75]]);
    assert!(warnings.is_empty());
}
