//! Mip levels, made on the CPU, and the bytes of a level in a texture format.

use std::sync::LazyLock;

use wgpu::TextureFormat;

use crate::images::{Image, Texels};
use crate::op::color::{linear_to_srgb, srgb_to_linear};

/// The mip levels that a texture gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Levels {
    All,
    /// As evaluation at points samples it.
    First,
}

/// Texels in linear light, where averaging is right.
pub(super) struct Level {
    pub size: [u32; 2],
    pub texels: Vec<[f32; 4]>,
}

static DECODED: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

/// A texel of `image` in linear light. Float images are linear already.
fn texel(image: &Image, srgb: bool, at: usize) -> [f32; 4] {
    let curved = |lane: usize| srgb && lane < 3;
    match image.texels() {
        Texels::U8(texels) => std::array::from_fn(|lane| match texels[at][lane] {
            byte if curved(lane) => DECODED[usize::from(byte)],
            byte => f32::from(byte) / 255.0,
        }),
        Texels::U16(texels) => {
            std::array::from_fn(|lane| match f32::from(texels[at][lane]) / 65535.0 {
                x if curved(lane) => srgb_to_linear(x),
                x => x,
            })
        }
        Texels::F32(texels) => texels[at],
    }
}

impl Level {
    pub fn of(image: &Image, srgb: bool) -> Level {
        let count = image.width() as usize * image.height() as usize;
        Level {
            size: [image.width(), image.height()],
            texels: (0..count).map(|at| texel(image, srgb, at)).collect(),
        }
    }

    /// `Level::of(image, srgb).halved()`, without the full size in floats.
    pub fn half_of(image: &Image, srgb: bool) -> Option<Level> {
        halve([image.width(), image.height()], |at| texel(image, srgb, at))
    }

    /// The next level; `None` after one texel.
    pub fn halved(&self) -> Option<Level> {
        halve(self.size, |at| self.texels[at])
    }

    pub fn to_u8(&self, srgb: bool) -> Vec<[u8; 4]> {
        let encode = |x, lane| {
            if srgb && lane < 3 {
                linear_to_srgb(x)
            } else {
                x
            }
        };
        let quantize = |texel: &[f32; 4]| {
            std::array::from_fn(|lane| (encode(texel[lane], lane) * 255.0 + 0.5) as u8)
        };
        self.texels.iter().map(quantize).collect()
    }

    pub fn bytes(&self, format: TextureFormat) -> Vec<u8> {
        let lanes = self.texels.as_flattened().iter().copied();
        match format {
            TextureFormat::Rgba32Float => super::bytes_of(lanes),
            TextureFormat::Rgba16Float => {
                // An infinite texel would spread through filtering.
                let most = half::f16::MAX.to_f32();
                lanes
                    .flat_map(|x| half::f16::from_f32(x.clamp(-most, most)).to_le_bytes())
                    .collect()
            }
            _ => self
                .to_u8(format == TextureFormat::Rgba8UnormSrgb)
                .into_flattened(),
        }
    }
}

fn halve([width, height]: [u32; 2], texel: impl Fn(usize) -> [f32; 4]) -> Option<Level> {
    if width == 1 && height == 1 {
        return None;
    }
    let (columns, rows) = (footprints(width), footprints(height));
    let mut texels = Vec::with_capacity(columns.len() * rows.len());
    for row in &rows {
        texels.extend(columns.iter().map(|column| {
            let mut sum = [0.0; 4];
            for &(y, row_weight) in row {
                for &(x, weight) in column {
                    let texel = texel(y * width as usize + x);
                    sum = std::array::from_fn(|lane| sum[lane] + texel[lane] * weight * row_weight);
                }
            }
            sum
        }));
    }
    Some(Level {
        size: [columns.len() as u32, rows.len() as u32],
        texels,
    })
}

/// For each texel along the halved side, the texels that it covers and by how much. On an odd
/// side it covers parts of three, so that none is dropped.
fn footprints(side: u32) -> Vec<Vec<(usize, f32)>> {
    let half = side as usize / 2;
    let share = |parts: usize| parts as f32 / side as f32;
    let footprint = |at| match side % 2 {
        0 => vec![(2 * at, 0.5), (2 * at + 1, 0.5)],
        _ => vec![
            (2 * at, share(half - at)),
            (2 * at + 1, share(half)),
            (2 * at + 2, share(at + 1)),
        ],
    };
    if side == 1 {
        vec![vec![(0, 1.0)]]
    } else {
        (0..half).map(footprint).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_in_linear_light() {
        let image = Image::new(2, 1, Texels::U8(vec![[0; 4], [255; 4]])).unwrap();
        // Half of the light is 188 on the sRGB curve; alpha has no curve.
        assert_eq!(
            Level::half_of(&image, true).unwrap().to_u8(true),
            [[188, 188, 188, 128]]
        );
        assert_eq!(
            Level::half_of(&image, false).unwrap().to_u8(false),
            [[128; 4]]
        );
    }

    #[test]
    fn an_odd_side_drops_no_texel() {
        let texels = [0.0, 0.0, 5.0, 0.0, 10.0].map(|x| [x; 4]).to_vec();
        let half = Level {
            size: [5, 1],
            texels,
        }
        .halved()
        .unwrap();
        assert_eq!(half.texels, [[1.0; 4], [5.0; 4]]);
        let last = half.halved().unwrap();
        assert_eq!(last.texels, [[3.0; 4]]);
        assert!(last.halved().is_none());
    }
}
