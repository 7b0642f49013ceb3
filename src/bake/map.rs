//! How one output is stored: the range of its values, and the samples that hold them.

use std::array;

use super::encode::Layout;
use super::{BakeFormat, BakeOptions, is_normal};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Output, TextureEncoding};
use crate::op::color;
use crate::value::{Lanes, Value};

/// What is known of an output's finite values.
#[derive(Clone)]
pub(super) struct Survey {
    output: Output,
    low: Lanes,
    high: Lanes,
    all_finite: bool,
    is_grey: bool,
}

impl Survey {
    /// Of the texels whose count of samples is not 0.
    pub fn new(output: Output, planes: &[Vec<f32>], counts: &[u8]) -> Survey {
        let mut survey = Survey::empty(output);
        for (lane, plane) in planes.iter().enumerate() {
            let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
            for (&x, &count) in plane.iter().zip(counts) {
                if x.is_finite() {
                    (low, high) = (
                        if x < low { x } else { low },
                        if x > high { x } else { high },
                    );
                } else {
                    survey.all_finite &= count == 0;
                }
            }
            (survey.low[lane], survey.high[lane]) = (low, high);
        }
        let is_like_red = |plane: &Vec<f32>| {
            plane
                .iter()
                .zip(&planes[0])
                .all(|(a, b)| a.to_bits() == b.to_bits())
        };
        survey.is_grey = planes.iter().take(3).skip(1).all(is_like_red);
        survey
    }

    pub fn empty(output: Output) -> Survey {
        Survey {
            output,
            low: [f32::INFINITY; 4],
            high: [f32::NEG_INFINITY; 4],
            all_finite: true,
            is_grey: true,
        }
    }

    pub fn add(&mut self, other: &Survey) {
        let pick = |own: Lanes, other: Lanes, sign: f32| {
            array::from_fn(|lane| {
                if sign * other[lane] > sign * own[lane] {
                    other[lane]
                } else {
                    own[lane]
                }
            })
        };
        (self.low, self.high) = (
            pick(self.low, other.low, -1.0),
            pick(self.high, other.high, 1.0),
        );
        self.all_finite &= other.all_finite;
        self.is_grey &= other.is_grey;
    }

    /// A lane with no finite value has the default's.
    fn range(&self) -> [Lanes; 2] {
        let default = self.output.default_value().lanes();
        [self.low, self.high].map(|end| {
            array::from_fn(|at| {
                if end[at].is_finite() {
                    end[at]
                } else {
                    default[at]
                }
            })
        })
    }

    pub fn constant(&self) -> Option<Value> {
        let [low, high] = self.range();
        (low == high).then(|| Value::from_lanes(self.output.ty(), low))
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let message = format!(
            "`{}` is infinite or not a number at some texels",
            self.output
        );
        let warning = Diagnostic::warning(Code::NonFinite, message);
        (!self.all_finite).then(|| warning.with_help("finite values stand in for them"))
    }

    /// `None` for a constant. The middle of the range of `probe`, a survey of some of the same
    /// texels, stands in for those that have no finite value.
    pub fn map(&self, probe: &Survey, options: &BakeOptions) -> Option<Map> {
        // Rounding errors are clamped away, so that they do not cost the asset a remapping.
        const SLACK: f32 = 1e-5;
        let (output, format, [least, most]) = (self.output, options.format, self.range());
        let (mut low, mut high) = ([0.0; 4], [1.0; 4]);
        if is_normal(output) {
            // Decoding normalises, so a normal that is too long may be scaled down.
            let reach = least
                .into_iter()
                .chain(most)
                .map(f32::abs)
                .fold(1.0, f32::max);
            let reach = if reach > 1.0 + SLACK { reach } else { 1.0 };
            (low, high) = ([-reach; 4], [reach; 4]);
        } else if format != BakeFormat::Exr {
            low = least.map(|x| if x < -SLACK { x } else { 0.0 });
            high = most.map(|x| if x > 1.0 + SLACK { x } else { 1.0 });
        }
        let is_color = output.ty().width() >= 3 && !is_normal(output);
        let has_alpha = output.ty().width() == 4 && [least[3], most[3]] != [1.0; 2];
        let stand_in = |lane: usize| match probe.low[lane].midpoint(probe.high[lane]) {
            middle if middle.is_finite() => middle,
            _ => least[lane],
        };
        (least != most).then(|| Map {
            output,
            encoding: match is_color && format != BakeFormat::Exr {
                true => TextureEncoding::Srgb,
                false => TextureEncoding::Linear,
            },
            low,
            high,
            layout: Layout::new(options, self.is_grey, has_alpha),
            stand_in: array::from_fn(stand_in),
        })
    }
}

/// An output as an image. A sample of 0 stands for `low`, and one of 1 for `high`.
#[derive(PartialEq)]
pub(super) struct Map {
    pub output: Output,
    pub encoding: TextureEncoding,
    pub low: Lanes,
    pub high: Lanes,
    pub layout: Layout,
    /// Takes the place of what is not finite.
    stand_in: Lanes,
}

impl Map {
    /// The samples of each of the image's channels. A scalar fills them all.
    pub fn channels(&self, planes: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let lanes = (0..self.layout.channels).map(|channel| channel.min(planes.len() - 1));
        lanes.map(|lane| self.encode(&planes[lane], lane)).collect()
    }

    fn encode(&self, values: &[f32], lane: usize) -> Vec<f32> {
        let (low, span) = (self.low[lane], self.high[lane] - self.low[lane]);
        let finite = values.iter().map(|&x| {
            if x.is_finite() {
                x
            } else {
                self.stand_in[lane]
            }
        });
        let mut samples: Vec<f32> = finite.map(|x| (x - low) / span).collect();
        if self.encoding == TextureEncoding::Srgb && lane < 3 {
            fearless_simd::dispatch!(fearless_simd::Level::new(), _ => for x in &mut samples {
                *x = color::linear_to_srgb(*x);
            });
        }
        samples
    }
}
