//! The texel formats of containers, and their decoding for the CPU and for devices that lack them.

use half::f16;

use crate::images::{Image, Precision, Texels};

/// Whether the colour is sRGB is not part of it: the texture's `encoding` decides, as for any image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// This many channels, from red on, of one byte each.
    Unorm8(usize),
    Unorm16(usize),
    Half(usize),
    Float(usize),
    /// Blue first; with `alpha` false, a fourth byte is padding.
    Bgr8 {
        channels: usize,
        alpha: bool,
    },
    /// One byte that fills red, green and blue.
    Grey8,
    Bc1,
    Bc2,
    Bc3,
    Bc4 {
        signed: bool,
    },
    Bc5 {
        signed: bool,
    },
    Bc6 {
        signed: bool,
    },
    Bc7,
}

impl Format {
    pub fn is_compressed(self) -> bool {
        self.block().0 > 1
    }

    /// The side of a block in texels, and its bytes.
    fn block(self) -> (usize, usize) {
        match self {
            Format::Grey8 => (1, 1),
            Format::Unorm8(channels) | Format::Bgr8 { channels, .. } => (1, channels),
            Format::Unorm16(channels) | Format::Half(channels) => (1, 2 * channels),
            Format::Float(channels) => (1, 4 * channels),
            Format::Bc1 | Format::Bc4 { .. } => (4, 8),
            Format::Bc2 | Format::Bc3 | Format::Bc5 { .. } | Format::Bc6 { .. } | Format::Bc7 => {
                (4, 16)
            }
        }
    }

    /// The bytes of one slice.
    pub fn length(self, [width, height]: [u32; 2]) -> usize {
        let (side, bytes) = self.block();
        (width as usize).div_ceil(side) * (height as usize).div_ceil(side) * bytes
    }

    /// That of the decoded images.
    pub fn precision(self) -> Precision {
        match self {
            Format::Unorm16(_) => Precision::U16,
            Format::Half(_) | Format::Float(_) | Format::Bc6 { .. } => Precision::F32,
            Format::Bc4 { signed: true } | Format::Bc5 { signed: true } => Precision::F32,
            _ => Precision::U8,
        }
    }

    /// A missing colour channel is 0 and a missing alpha 1, as on a GPU.
    pub fn decode(self, size @ [width, height]: [u32; 2], bytes: &[u8]) -> Image {
        let units = bytes.chunks(self.block().1);
        let colors = |decode: fn(&[u8], &mut [u8], usize)| {
            Texels::U8(blocks(size, units.clone(), 4, u8::MAX, decode))
        };
        let texels = match self {
            Format::Unorm8(_) => Texels::U8(plain(units, u8::MAX, u8::from_le_bytes)),
            Format::Unorm16(_) => Texels::U16(plain(units, u16::MAX, u16::from_le_bytes)),
            Format::Half(_) => Texels::F32(plain(units, 1.0, |x| f16::from_le_bytes(x).to_f32())),
            Format::Float(_) => Texels::F32(plain(units, 1.0, f32::from_le_bytes)),
            Format::Bgr8 { alpha, .. } => {
                let texel = |x: &[u8]| [x[2], x[1], x[0], if alpha { x[3] } else { u8::MAX }];
                Texels::U8(units.map(texel).collect())
            }
            Format::Grey8 => Texels::U8(bytes.iter().map(|&x| [x, x, x, u8::MAX]).collect()),
            Format::Bc1 => colors(bcdec_rs::bc1),
            Format::Bc2 => colors(bcdec_rs::bc2),
            Format::Bc3 => colors(bcdec_rs::bc3),
            Format::Bc7 => colors(bcdec_rs::bc7),
            Format::Bc4 { signed: false } => {
                Texels::U8(blocks(size, units, 1, u8::MAX, |block, to, pitch| {
                    bcdec_rs::bc4(block, to, pitch, false)
                }))
            }
            Format::Bc5 { signed: false } => {
                Texels::U8(blocks(size, units, 2, u8::MAX, |block, to, pitch| {
                    bcdec_rs::bc5(block, to, pitch, false)
                }))
            }
            Format::Bc4 { signed: true } => {
                Texels::F32(blocks(size, units, 1, 1.0, |block, to, pitch| {
                    bcdec_rs::bc4_float(block, to, pitch, true)
                }))
            }
            Format::Bc5 { signed: true } => {
                Texels::F32(blocks(size, units, 2, 1.0, |block, to, pitch| {
                    bcdec_rs::bc5_float(block, to, pitch, true)
                }))
            }
            Format::Bc6 { signed } => {
                Texels::F32(blocks(size, units, 3, 1.0, |block, to, pitch| {
                    bcdec_rs::bc6h_float(block, to, pitch, signed)
                }))
            }
        };
        Image {
            width,
            height,
            texels,
        }
    }
}

fn padded<T: Copy + Default>(channels: impl Iterator<Item = T>, opaque: T) -> [T; 4] {
    let mut texel = [T::default(), T::default(), T::default(), opaque];
    texel.iter_mut().zip(channels).for_each(|(to, x)| *to = x);
    texel
}

fn plain<'a, T: Copy + Default, const N: usize>(
    texels: impl Iterator<Item = &'a [u8]>,
    opaque: T,
    channel: impl Fn([u8; N]) -> T,
) -> Vec<[T; 4]> {
    let texel = |bytes: &[u8]| padded(bytes.as_chunks().0.iter().map(|&x| channel(x)), opaque);
    texels.map(texel).collect()
}

/// `decode` fills four rows of four texels, each of so many `channels`.
fn blocks<'a, T: Copy + Default>(
    size: [u32; 2],
    blocks: impl Iterator<Item = &'a [u8]>,
    channels: usize,
    opaque: T,
    decode: impl Fn(&[u8], &mut [T], usize),
) -> Vec<[T; 4]> {
    let [width, height] = size.map(|side| side as usize);
    let mut texels = vec![[T::default(); 4]; width * height];
    let mut decoded = [T::default(); 64];
    for (number, block) in blocks.enumerate() {
        decode(block, &mut decoded, 4 * channels);
        let (left, top) = (
            number % width.div_ceil(4) * 4,
            number / width.div_ceil(4) * 4,
        );
        for (at, texel) in decoded.chunks(channels).take(16).enumerate() {
            let (x, y) = (left + at % 4, top + at / 4);
            if x < width && y < height {
                texels[y * width + x] = padded(texel.iter().copied(), opaque);
            }
        }
    }
    texels
}
