//! Comparing two DAGs on seeded points, parameters and images: random ones, and those on boundaries.

use std::sync::Arc;

use fastrand::Rng;

use super::boundary::{self, Setting};
use crate::backend::cpu::{Attributes, Evaluator, Point, Values};
use crate::dag::{Dag, Math};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::images::Image;
use crate::ir;
use crate::material::{Layer, Output, Parameter, ParameterKind};
use crate::op::vector::{cross, normalize};
use crate::points::{read_attributes, read_points};
use crate::source::Source;
use crate::value::Value;

const RANDOM_SETS: usize = 3;
const IMAGE_SIDE: u32 = 4;

/// The inputs on which all forms of one material are compared.
pub(super) struct Probe {
    points: Vec<Point>,
    attributes: Attributes,
    /// Values by parameter name. The first set is empty, which leaves the defaults.
    settings: Vec<Vec<(String, Value)>>,
    images: Vec<(String, Arc<Image>)>,
}

/// The user's own points.
#[derive(Clone, Debug)]
pub(super) struct Supplied {
    pub source: Source,
    pub points: Vec<Point>,
    attributes: Attributes,
}

impl Supplied {
    pub fn read(source: &Source) -> Result<Supplied, Error> {
        let points = read_points(source)?;
        if points.is_empty() {
            let error = Diagnostic::error(Code::MissingInput, "the list has no points");
            return Err(error.in_file(source.path()).into());
        }
        Ok(Supplied {
            source: source.clone(),
            points,
            attributes: read_attributes(source)?,
        })
    }
}

/// What a DAG gave for each set of parameters.
pub(super) struct Results {
    /// Empty for a lambda.
    outputs: Vec<Output>,
    values: Vec<Values>,
    points: usize,
}

/// The two values that lie farthest apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Difference {
    pub error: f32,
    pub want: f32,
    pub got: f32,
}

impl Probe {
    /// Supplied points take the place of the `count` random ones, and of those on boundaries.
    pub fn new(reference: &Dag, seed: u64, count: usize, supplied: Option<&Supplied>) -> Probe {
        let rng = &mut Rng::with_seed(seed);
        let mut settings = vec![Vec::new(); 1 + RANDOM_SETS];
        let mut images = Vec::new();
        for parameter in reference.parameters() {
            let name = || parameter.name.clone();
            for set in &mut settings[1..] {
                set.extend(random_value(parameter, rng).map(|value| (name(), value)));
            }
            if parameter.ty().is_texture() {
                images.push((name(), Arc::new(Image::random(IMAGE_SIDE, rng))));
            }
        }
        let (points, attributes) = match supplied {
            Some(supplied) => (supplied.points.clone(), supplied.attributes.clone()),
            None => {
                let mut points: Vec<Point> = (0..count).map(|_| random_point(rng)).collect();
                points.append(&mut boundary::points(reference, rng, random_point));
                (points, Attributes::default())
            }
        };
        settings.extend(Setting::ALL.map(|setting| {
            let value = |x: &Parameter| Some((x.name.clone(), setting.value(x, rng)?));
            reference.parameters().iter().filter_map(value).collect()
        }));
        settings.dedup();
        Probe {
            points,
            attributes,
            settings,
            images,
        }
    }

    pub fn evaluate(&self, dag: &Dag) -> Results {
        let mut program = ir::linearize(dag);
        // An importer may leave out a parameter that folding has made unnecessary.
        let with_settings = |set: &Vec<(String, Value)>| {
            let parameters = Arc::make_mut(&mut program.parameters);
            for (name, value) in set {
                if let Some(index) = Parameter::find(parameters, name) {
                    drop(parameters[index.index()].set_default(*value));
                }
            }
            let mut evaluator = Evaluator::new(&program);
            self.images
                .iter()
                .for_each(|(name, image)| drop(evaluator.set_image(name, image.clone())));
            evaluator.evaluate_with(&self.points, &self.attributes)
        };
        Results {
            outputs: dag.outputs().map(|(output, _)| output).collect(),
            values: self.settings.iter().map(with_settings).collect(),
            points: self.points.len(),
        }
    }
}

impl Results {
    /// How far `other` is from these results. Only strict math promises anything where they are not finite.
    pub fn difference(&self, other: &Results, math: Math) -> Difference {
        let mut worst = Difference {
            error: 0.0,
            want: 0.0,
            got: 0.0,
        };
        for (want, got) in self
            .pairs(other)
            .flat_map(|(want, got)| want.components().zip(got.components()))
        {
            let error = match (want.is_finite(), got.is_finite()) {
                (true, true) => (got - want).abs() / want.abs().max(1.0),
                (false, _)
                    if math != Math::Strict || want == got || want.is_nan() && got.is_nan() =>
                {
                    0.0
                }
                _ => f32::INFINITY,
            };
            if error > worst.error {
                worst = Difference { error, want, got };
            }
        }
        worst
    }

    fn pairs<'a>(&'a self, other: &'a Results) -> impl Iterator<Item = (Value, Value)> {
        let samples = self
            .values
            .iter()
            .zip(&other.values)
            .flat_map(|sets| (0..self.points).map(move |point| (sets, point)));
        samples.flat_map(move |((own, theirs), point)| {
            own.at(point).enumerate().filter_map(move |(result, want)| {
                let Some(&output) = self.outputs.get(result) else {
                    return Some((want, theirs.get(point, result)));
                };
                // Of a layer that has been found to be off, only the weight matters.
                let matters = output
                    .layer()
                    .and_then(Layer::weight)
                    .is_none_or(|weight| weight == output);
                match other.outputs.iter().position(|&own| own == output) {
                    Some(result) => Some((want, theirs.get(point, result))),
                    None => matters.then(|| (want, output.default_value())),
                }
            })
        })
    }
}

/// A value in the parameter's range if it has one, and else near its default.
fn random_value(parameter: &Parameter, rng: &mut Rng) -> Option<Value> {
    Some(match (&parameter.kind, parameter.default_value()?) {
        (ParameterKind::Enum { values, .. }, _) => Value::Int(rng.usize(..values.len()) as i32),
        (_, Value::Bool(_)) => Value::Bool(rng.bool()),
        (_, Value::Int(default)) => Value::Int(default.saturating_add(rng.i32(0..=1))),
        (_, default) => {
            let lanes = default
                .lanes()
                .map(|lane| match parameter.min.zip(parameter.max) {
                    Some((low, high)) => low + (high - low) * rng.f32(),
                    None => lane * (0.5 + rng.f32()) + 0.25 * rng.f32(),
                });
            Value::from_lanes(default.ty(), lanes)
        }
    })
}

fn random_point(rng: &mut Rng) -> Point {
    let mut around_zero = || {
        [
            rng.f32() * 2.0 - 1.0,
            rng.f32() * 2.0 - 1.0,
            rng.f32() * 2.0 - 1.0,
            0.0,
        ]
    };
    let (position, normal) = (around_zero(), normalize(around_zero()));
    let [x, y, z, _] = normalize(cross(normal, around_zero()));
    let xyz = |[x, y, z, _]: [f32; 4]| [x, y, z];
    Point {
        position: xyz(position),
        normal: xyz(normal),
        view: xyz(normalize(around_zero())).map(|lane| 4.0 * lane),
        tangent: [x, y, z, if rng.bool() { 1.0 } else { -1.0 }],
        uv: [rng.f32(), rng.f32()],
        uv1: [rng.f32(), rng.f32()],
        color: [0; 4].map(|_| rng.f32()),
        time: 10.0 * rng.f32(),
        frame: rng.u8(..).into(),
        ..Point::default()
    }
}
