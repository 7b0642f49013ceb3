//! How one output is stored: the range of its values, and the texels that hold them.

use std::array;

use super::{BakeFormat, is_normal};
use crate::backend::cpu::Values;
use crate::diagnostic::{Code, Diagnostic};
use crate::images::{Image, Texels};
use crate::material::{Output, TextureEncoding};
use crate::op::{color, math};
use crate::value::{Lanes, Value};

/// The finite range of each lane of an output. A lane with no finite value has the default's.
pub(super) struct Survey {
    output: Output,
    low: Lanes,
    high: Lanes,
    all_finite: bool,
}

impl Survey {
    pub fn new(tiles: &[Values], result: usize, output: Output) -> Survey {
        let default = output.default_value().lanes();
        let mut survey = Survey {
            output,
            low: default,
            high: default,
            all_finite: true,
        };
        for lane in 0..output.ty().width() {
            let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
            let planes = tiles.iter().filter_map(|tile| tile.plane(result, lane));
            // A uniform output has no planes.
            for x in planes
                .flatten()
                .copied()
                .chain([tiles[0].get(0, result).lanes()[lane]])
            {
                if x.is_finite() {
                    (low, high) = (
                        if x < low { x } else { low },
                        if x > high { x } else { high },
                    );
                } else {
                    survey.all_finite = false;
                }
            }
            if low <= high {
                (survey.low[lane], survey.high[lane]) = (low, high);
            }
        }
        survey
    }

    pub fn constant(&self) -> Option<Value> {
        (self.low == self.high).then(|| Value::from_lanes(self.output.ty(), self.low))
    }

    pub fn warning(&self) -> Option<Diagnostic> {
        let message = format!(
            "`{}` is infinite or not a number at some texels",
            self.output
        );
        let warning = Diagnostic::warning(Code::NonFinite, message);
        (!self.all_finite).then(|| warning.with_help("finite values stand in for them"))
    }

    pub fn map(&self, format: BakeFormat) -> Map {
        // Rounding errors are clamped away, so that they do not cost the asset a remapping.
        const SLACK: f32 = 1e-5;
        let (mut low, mut high) = ([0.0; 4], [1.0; 4]);
        if is_normal(self.output) {
            // Decoding normalises, so a normal that is too long may be scaled down.
            let reach = self
                .low
                .into_iter()
                .chain(self.high)
                .map(f32::abs)
                .fold(1.0, f32::max);
            (low, high) = ([-reach; 4], [reach; 4]);
        } else if format != BakeFormat::Exr {
            low = self.low.map(|x| if x < -SLACK { x } else { 0.0 });
            high = self.high.map(|x| if x > 1.0 + SLACK { x } else { 1.0 });
        }
        let is_color = self.output.ty().width() >= 3 && !is_normal(self.output);
        let encoding = if is_color && format != BakeFormat::Exr {
            TextureEncoding::Srgb
        } else {
            TextureEncoding::Linear
        };
        Map {
            output: self.output,
            format,
            encoding,
            low,
            high,
            stand_in: self.low,
        }
    }
}

/// An output as an image. A sample of 0 stands for `low`, and one of 1 for `high`.
pub(super) struct Map {
    pub output: Output,
    pub encoding: TextureEncoding,
    pub low: Lanes,
    pub high: Lanes,
    format: BakeFormat,
    /// Takes the place of what is not finite.
    stand_in: Lanes,
}

impl Map {
    pub fn image(&self, tiles: &[Values], result: usize, size: u32) -> Result<Image, Diagnostic> {
        let texels = match self.format {
            BakeFormat::Png8 => {
                Texels::U8(self.texels(tiles, result, |x| quantize(x, 255.0) as u8))
            }
            BakeFormat::Png16 => {
                Texels::U16(self.texels(tiles, result, |x| quantize(x, 65_535.0) as u16))
            }
            BakeFormat::Exr => Texels::F32(self.texels(tiles, result, |x| x)),
        };
        Image::new(size, size, texels)
    }

    /// A scalar is grey, and what has no alpha is opaque.
    fn texels<T: Copy>(
        &self,
        tiles: &[Values],
        result: usize,
        store: impl Fn(f32) -> T,
    ) -> Vec<[T; 4]> {
        let width = self.output.ty().width();
        let mut texels = Vec::with_capacity(tiles.iter().map(Values::len).sum());
        for tile in tiles {
            let lanes: Vec<Vec<f32>> = (0..width)
                .filter_map(|lane| Some(self.encode(tile.plane(result, lane)?, lane)))
                .collect();
            texels.extend((0..tile.len()).map(|at| {
                array::from_fn(|channel| match channel {
                    3 if width < 4 => store(1.0),
                    _ => store(lanes[channel.min(width - 1)][at]),
                })
            }));
        }
        texels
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

fn quantize(x: f32, top: f32) -> f32 {
    math::saturate(x) * top + 0.5
}
