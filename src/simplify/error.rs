//! How far one form of a material is from another. `docs/simplifying.md` has the definition.

use std::f32::consts::PI;

use crate::backend::cpu::Values;
use crate::ir::Program;
use crate::material::{Layer, Output, Port};

/// The mean of 1,000 other points has a deviation of σ / 32, so this leaves room for 2.5 of them.
const MARGIN: f64 = 0.08;
/// The root of the mean square may be this many times the bound. That keeps small, strong features.
const SPREAD: f64 = 3.0;

/// How far one output is from the original's.
#[derive(Clone, Debug, PartialEq)]
pub struct OutputError {
    pub(super) name: String,
    pub(super) error: Deviation,
}

impl OutputError {
    /// The name of the output, port or term of the lighting. `coverage` is the verdict of a mask.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The mean difference, in the lane and at the parameter values where it is largest.
    pub fn mean(&self) -> f32 {
        self.error.mean
    }

    /// The largest difference at any pixel.
    pub fn worst(&self) -> f32 {
        self.error.worst
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Deviation {
    pub mean: f32,
    pub worst: f32,
    /// What has to stay within the bound. It is at least the mean.
    pub load: f32,
}

impl Deviation {
    fn of(errors: impl Iterator<Item = f32>) -> Deviation {
        let (mut count, mut sum, mut squares, mut worst) = (0.0, 0.0, 0.0, 0.0_f32);
        for error in errors {
            let wide = f64::from(error);
            (count, sum, squares) = (count + 1.0, sum + wide, squares + wide * wide);
            worst = worst.max(error);
        }
        let (mean, square): (f64, f64) = (sum / count, squares / count);
        let deviation = (square - mean * mean).max(0.0).sqrt();
        Deviation {
            mean: mean as f32,
            worst,
            load: (mean + MARGIN * deviation).max(square.sqrt() / SPREAD) as f32,
        }
    }

    pub fn max(self, other: Deviation) -> Deviation {
        Deviation {
            mean: self.mean.max(other.mean),
            worst: self.worst.max(other.worst),
            load: self.load.max(other.load),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Output(Output),
    Port(Port),
    Custom,
    Coverage,
}

struct Channel {
    name: String,
    role: Role,
    /// For each lane, its value at each pixel.
    lanes: Vec<Vec<f32>>,
}

/// What a material shows at the pixels of a case.
pub(super) struct Reading(Vec<Channel>);

impl Reading {
    /// Each pixel is the mean of `taps` points. Lighting takes the place of the surface's outputs.
    pub fn new(program: &Program, values: &Values, taps: usize, lit: bool) -> Reading {
        let mut outputs = program.outputs().map(|(output, _)| Role::Output(output));
        let first_custom = program.results().count() - program.custom_outputs().len();
        let results = program.result_names().zip(program.results()).enumerate();
        let mut channels = Vec::new();
        for (result, (name, value)) in results {
            let port = Port::from_name(name).filter(|_| result < first_custom);
            let role = (outputs.next().or(port.map(Role::Port))).unwrap_or(Role::Custom);
            let lane = |lane| match values.plane(result, lane) {
                Some(plane) => plane.to_vec(),
                None => vec![values.get(0, result).lanes()[lane]; values.len()],
            };
            if !(lit && matches!(role, Role::Output(_))) {
                let lanes = (0..program[value].ty().width()).map(lane).collect();
                let name = name.to_owned();
                channels.push(Channel { name, role, lanes });
            }
        }
        let mut reading = Reading(channels);
        let coverage = reading.coverage(program);
        reading.0.extend(coverage);
        let lanes = reading.0.iter_mut().flat_map(|channel| &mut channel.lanes);
        for lane in lanes.filter(|_| taps > 1) {
            let mean = |pixel: &[f32]| pixel.iter().sum::<f32>() / taps as f32;
            *lane = lane.chunks(taps).map(mean).collect();
        }
        reading
    }

    /// A faint change of alpha can move the edge of a mask far.
    fn coverage(&self, program: &Program) -> Option<Channel> {
        let lanes = |role| Some(&self.0.iter().find(|own| own.role == role)?.lanes);
        let properties = program.properties();
        let color = [Output::BaseColor, Output::SurfaceColor].into_iter();
        let color = color
            .filter_map(|output| lanes(Role::Output(output)))
            .next();
        let alpha = &color.filter(|_| properties.blend_mode.has_cutoff())?[3];
        let own = lanes(Role::Port(Port::AlphaCutoff));
        let cutoff = |at: usize| own.map_or(properties.alpha_cutoff, |lanes| lanes[0][at]);
        let covered = (0..alpha.len()).map(|at| f32::from(alpha[at] >= cutoff(at)));
        Some(Channel {
            name: "coverage".into(),
            role: Role::Coverage,
            lanes: vec![covered.collect()],
        })
    }

    /// How far each of these outputs is from that of `other`.
    pub fn errors<'r>(&'r self, other: &'r Reading) -> impl Iterator<Item = (&'r str, Deviation)> {
        self.0.iter().map(|own| {
            let mut theirs = other.0.iter();
            let error = match theirs.find(|x| x.role == own.role && x.name == own.name) {
                Some(theirs) => own.error(&theirs.lanes),
                None => own.error_if_dropped(),
            };
            (own.name.as_str(), error)
        })
    }

    /// The largest of [`Reading::errors`].
    pub fn error(&self, other: &Reading) -> Deviation {
        let each = self.errors(other).map(|(_, error)| error);
        each.fold(Deviation::default(), Deviation::max)
    }
}

impl Channel {
    fn error(&self, other: &[Vec<f32>]) -> Deviation {
        let lanes = self.lanes.iter().zip(other);
        if let Role::Output(Output::Normal | Output::ClearcoatNormal) = self.role {
            let squares = |at: usize| {
                lanes
                    .clone()
                    .map(move |(a, b)| gap(a[at], b[at]))
                    .map(|x| x * x)
            };
            return Deviation::of((0..other[0].len()).map(|at| squares(at).sum::<f32>().sqrt()));
        }
        // Under a lamp that shows white as 1. A highlight is far above that, and counts as a ratio.
        let is_direct = self.role == Role::Port(Port::Direct);
        let error = |(&want, &got): (&f32, &f32)| match gap(want, got) {
            gap if is_direct && gap.is_finite() => gap / want.abs().max(got.abs()).max(1.0 / PI),
            gap => gap,
        };
        let changed = lanes.filter(|(want, got)| want != got);
        let each = changed.map(|(want, got)| Deviation::of(want.iter().zip(got).map(error)));
        each.fold(Deviation::default(), Deviation::max)
    }

    /// Of a layer that has gone only the weight matters, and an offset that has gone is zero.
    fn error_if_dropped(&self) -> Deviation {
        let weight = |output: Output| output.layer().and_then(Layer::weight);
        let left = match self.role {
            Role::Output(own) if weight(own).is_some_and(|x| x != own) => {
                return Deviation::default();
            }
            Role::Output(own) => own.default_value().lanes(),
            _ => [0.0; 4],
        };
        self.error(&left.map(|lane| vec![lane; self.lanes[0].len()]))
    }
}

/// Where the original has no number, any will do. Elsewhere it has to stay one.
fn gap(want: f32, got: f32) -> f32 {
    match (want.is_finite(), got.is_finite()) {
        (true, true) => (want - got).abs(),
        (true, false) => f32::INFINITY,
        (false, _) => 0.0,
    }
}
