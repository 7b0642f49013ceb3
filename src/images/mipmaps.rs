//! Averaging and resizing images, in linear light.

use std::sync::LazyLock;

use super::{Image, Texels};
use crate::material::{Texture, TextureEncoding};
use crate::op::color::{linear_to_srgb, srgb_to_linear};

/// What undoes the gamma of a texture's stored colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Decoder {
    /// It has none.
    Nothing,
    /// An sRGB format, before filtering.
    Format,
    /// The shader, after filtering.
    Shader,
}

impl Decoder {
    pub fn of(texture: &Texture) -> Decoder {
        let is_linear = |space: &str| space.starts_with("lin_") || space == "acescg";
        match (texture.encoding, texture.color_space.as_deref()) {
            (TextureEncoding::Srgb, _) => Decoder::Format,
            (_, Some(space)) if !is_linear(space) => Decoder::Shader,
            _ => Decoder::Nothing,
        }
    }

    /// Whether texels of this precision are off linear light. No format decodes floats.
    pub(crate) fn is_curved(self, precision: Precision) -> bool {
        self == Decoder::Shader || self == Decoder::Format && precision != Precision::F32
    }
}

/// The kinds of [`Texels`], from the coarsest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precision {
    U8,
    U16,
    F32,
}

/// Texels in linear light, where averaging is right.
#[derive(Clone)]
pub(crate) struct Level {
    pub size: [u32; 2],
    pub texels: Vec<[f32; 4]>,
}

static DECODED: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

impl Image {
    pub(crate) fn precision(&self) -> Precision {
        match self.texels {
            Texels::U8(_) => Precision::U8,
            Texels::U16(_) => Precision::U16,
            Texels::F32(_) => Precision::F32,
        }
    }

    /// The texel at this position in the list. If `curved`, the sRGB curve is taken off its colour.
    pub(crate) fn texel(&self, at: usize, curved: bool) -> [f32; 4] {
        let stored = match &self.texels {
            Texels::U8(texels) if curved => {
                let [r, g, b, a] = texels[at].map(usize::from);
                return [DECODED[r], DECODED[g], DECODED[b], a as f32 / 255.0];
            }
            Texels::U8(texels) => texels[at].map(|x| f32::from(x) / 255.0),
            Texels::U16(texels) => texels[at].map(|x| f32::from(x) / 65535.0),
            Texels::F32(texels) => texels[at],
        };
        map_color(stored, curved, srgb_to_linear)
    }
}

fn map_color([r, g, b, a]: [f32; 4], curved: bool, curve: impl Fn(f32) -> f32) -> [f32; 4] {
    if curved {
        [curve(r), curve(g), curve(b), a]
    } else {
        [r, g, b, a]
    }
}

impl Level {
    /// `image` at another size, interpolated linearly.
    pub fn resized(image: &Image, curved: bool, size @ [width, height]: [u32; 2]) -> Level {
        let taps = |from: u32, to: u32| {
            let between = |at| {
                let x = ((at as f32 + 0.5) * (from as f32 / to as f32) - 0.5).max(0.0);
                let next = (x as usize + 1).min(from as usize - 1);
                vec![(x as usize, 1.0 - x.fract()), (next, x.fract())]
            };
            Vec::from_iter((0..to).map(between))
        };
        let (columns, rows) = (taps(image.width, width), taps(image.height, height));
        let texel = |at| image.texel(at, curved);
        Level {
            size,
            texels: filter(image.width, &columns, &rows, texel),
        }
    }

    /// The next level of `image`, made without its full size in floats.
    pub fn half_of(image: &Image, curved: bool) -> Level {
        halve([image.width, image.height], |at| image.texel(at, curved))
    }

    /// The next level. A side of one texel stays.
    pub fn halved(&self) -> Level {
        halve(self.size, |at| self.texels[at])
    }

    /// Half as many slices of a volume.
    pub fn halve_depth(slices: &[Level]) -> Vec<Level> {
        let mean = |footprint: Footprint| {
            let texel = |at| {
                sum(footprint
                    .iter()
                    .map(|&(z, weight)| (slices[z].texels[at], weight)))
            };
            Level {
                size: slices[0].size,
                texels: (0..slices[0].texels.len()).map(texel).collect(),
            }
        };
        footprints(slices.len() as u32)
            .into_iter()
            .map(mean)
            .collect()
    }

    fn stored(&self, curved: bool) -> impl Iterator<Item = [f32; 4]> {
        (self.texels.iter()).map(move |&texel| map_color(texel, curved, linear_to_srgb))
    }

    pub fn to_u8(&self, curved: bool) -> Vec<[u8; 4]> {
        let quantize = |texel: [f32; 4]| texel.map(|x| (x * 255.0 + 0.5) as u8);
        self.stored(curved).map(quantize).collect()
    }

    /// The inverse of [`Image::texel`].
    pub fn to_image(&self, precision: Precision, curved: bool) -> Image {
        let stored = self.stored(curved);
        let texels = match precision {
            Precision::U8 => Texels::U8(self.to_u8(curved)),
            Precision::U16 => Texels::U16(
                stored
                    .map(|x| x.map(|x| (x * 65535.0 + 0.5) as u16))
                    .collect(),
            ),
            Precision::F32 => Texels::F32(stored.collect()),
        };
        let [width, height] = self.size;
        Image {
            width,
            height,
            texels,
        }
    }
}

/// The texels along one axis that a new texel is made of, with their weights.
type Footprint = Vec<(usize, f32)>;

fn sum(terms: impl Iterator<Item = ([f32; 4], f32)>) -> [f32; 4] {
    terms.fold([0.0; 4], |sum, (texel, weight)| {
        std::array::from_fn(|lane| sum[lane] + texel[lane] * weight)
    })
}

fn filter(
    width: u32,
    columns: &[Footprint],
    rows: &[Footprint],
    texel: impl Fn(usize) -> [f32; 4],
) -> Vec<[f32; 4]> {
    let mut texels = Vec::with_capacity(columns.len() * rows.len());
    for row in rows {
        texels.extend(columns.iter().map(|column| {
            let line = |y: usize| {
                sum(column
                    .iter()
                    .map(|&(x, weight)| (texel(y * width as usize + x), weight)))
            };
            sum(row.iter().map(|&(y, weight)| (line(y), weight)))
        }));
    }
    texels
}

fn halve([width, height]: [u32; 2], texel: impl Fn(usize) -> [f32; 4]) -> Level {
    let (columns, rows) = (footprints(width), footprints(height));
    Level {
        size: [columns.len() as u32, rows.len() as u32],
        texels: filter(width, &columns, &rows, texel),
    }
}

/// For each texel along the halved side, the texels that it covers and by how much. On an odd
/// side it covers parts of three, so that none is dropped.
fn footprints(side: u32) -> Vec<Footprint> {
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
        let mean = |curved| {
            Level::half_of(&image, curved)
                .to_image(Precision::U8, curved)
                .texels
        };
        assert_eq!(mean(true), Texels::U8(vec![[188, 188, 188, 128]]));
        assert_eq!(mean(false), Texels::U8(vec![[128; 4]]));
    }

    #[test]
    fn an_odd_side_drops_no_texel() {
        let texels = [0.0, 0.0, 5.0, 0.0, 10.0].map(|x| [x; 4]).to_vec();
        let half = Level {
            size: [5, 1],
            texels,
        }
        .halved();
        assert_eq!(half.texels, [[1.0; 4], [5.0; 4]]);
        assert_eq!(half.halved().texels, [[3.0; 4]]);
    }
}
