//! TIFF files: grey, palette, RGB and CMYK, with or without alpha, in integers or floats.

use std::borrow::Cow;
use std::io::Cursor;

use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::{Image, Texels, check_size, undecodable};
use crate::diagnostic::Diagnostic;
use crate::limits;

type Reader<'f> = Decoder<Cursor<Cow<'f, [u8]>>>;

/// Values of the tag `PhotometricInterpretation`.
const GREY: u16 = 1;
const PALETTE: u16 = 3;

pub(super) fn decode(bytes: &[u8]) -> Result<Image, Diagnostic> {
    let mut reader = open(bytes.into())?;
    let mut palette = None;
    if reader.get_tag_unsigned(Tag::PhotometricInterpretation).ok() == Some(PALETTE) {
        palette = Some(reader.get_tag_u16_vec(Tag::ColorMap).map_err(undecodable)?);
        let grey = as_grey(&mut reader, bytes).ok_or_else(|| undecodable("the palette is damaged"));
        reader = open(grey?.into())?;
    }
    let (width, height) = reader.dimensions().map_err(undecodable)?;
    let color = reader.colortype().map_err(undecodable)?;
    let bits = color.bit_depth();
    check_size(width, height, bits.div_ceil(8).min(4))?;
    let mut samples = DecodingResult::U8(Vec::new());
    let buffer = reader
        .read_image_to_buffer(&mut samples)
        .map_err(undecodable)?;
    let layout = Layout {
        width: width as usize,
        height: height as usize,
        planes: buffer.planes,
        color,
    };
    let texels = match samples {
        DecodingResult::U8(packed) if matches!(bits, 1 | 2 | 4 | 8) => {
            let (values, most) = (layout.unpacked(packed, bits), u8::MAX >> (8 - bits));
            match &palette {
                Some(palette) => layout.texels(&values, |x| x, u8::MAX).map(|indices| {
                    Texels::U8(indices.into_iter().map(|x| entry(palette, x)).collect())
                }),
                None => layout
                    .texels(&values, |x| x * (u8::MAX / most), u8::MAX)
                    .map(Texels::U8),
            }
        }
        _ if palette.is_some() => None,
        DecodingResult::U16(x) if bits == 16 => layout.texels(&x, |x| x, u16::MAX).map(Texels::U16),
        DecodingResult::U32(x) if bits == 32 => layout.floats(&x, |x| x as f32 / u32::MAX as f32),
        DecodingResult::I16(x) => layout.floats(&x, |x| f32::from(x) / f32::from(i16::MAX)),
        DecodingResult::F16(x) => layout.floats(&x, f32::from),
        DecodingResult::F32(x) => layout.floats(&x, |x| x),
        DecodingResult::F64(x) => layout.floats(&x, |x| x as f32),
        _ => None,
    };
    let unknown = || undecodable(format!("samples of the form {color:?} are not supported"));
    Image::new(width, height, texels.ok_or_else(unknown)?)
}

fn open(bytes: Cow<'_, [u8]>) -> Result<Reader<'_>, Diagnostic> {
    let mut most = Limits::default();
    most.decoding_buffer_size = limits::IMAGE_BYTES as usize;
    most.intermediate_buffer_size = limits::IMAGE_BYTES as usize;
    let reader = Decoder::new(Cursor::new(bytes)).map_err(undecodable)?;
    Ok(reader.with_limits(most))
}

/// A copy of a file with a palette that calls its indices grey levels, since the decoder gives
/// out no others.
fn as_grey(reader: &mut Reader<'_>, bytes: &[u8]) -> Option<Vec<u8>> {
    let is_big_endian = reader.byte_order() == ByteOrder::BigEndian;
    let spelled = |x: u16| {
        if is_big_endian {
            x.to_be_bytes()
        } else {
            x.to_le_bytes()
        }
    };
    let is_big_tiff = bytes.get(2..4)? == spelled(43);
    let (count, entry, value) = if is_big_tiff { (8, 20, 12) } else { (2, 12, 8) };
    let start = usize::try_from(reader.ifd_pointer()?.0)
        .ok()?
        .checked_add(count)?;
    let tag = spelled(Tag::PhotometricInterpretation.to_u16());
    let mut copy = bytes.to_vec();
    let mut entries = copy.get_mut(start..)?.chunks_exact_mut(entry);
    entries.find(|entry| entry[..2] == tag)?[value..][..2].copy_from_slice(&spelled(GREY));
    Some(copy)
}

/// A palette lists all reds, then all greens, then all blues.
fn entry(palette: &[u16], [index, .., alpha]: [u8; 4]) -> [u8; 4] {
    let channel = |at| palette.get(at * (palette.len() / 3) + usize::from(index));
    let [r, g, b] = [0, 1, 2].map(|at| channel(at).map_or(0, |x| (x >> 8) as u8));
    [r, g, b, alpha]
}

struct Layout {
    width: usize,
    height: usize,
    planes: usize,
    color: ColorType,
}

impl Layout {
    /// A byte for each sample. Rows start at whole bytes.
    fn unpacked(&self, packed: Vec<u8>, bits: u8) -> Vec<u8> {
        if bits == 8 {
            return packed;
        }
        let count = self.width * usize::from(self.color.num_samples()) / self.planes;
        let bits = usize::from(bits);
        let sample = |row: &[u8], at: usize| row[at * bits / 8] << (at * bits % 8) >> (8 - bits);
        let rows = packed.chunks_exact((count * bits).div_ceil(8).max(1));
        rows.flat_map(|row| (0..count).map(move |at| sample(row, at)))
            .collect()
    }

    fn floats<S: Copy>(&self, samples: &[S], convert: impl Fn(S) -> f32) -> Option<Texels> {
        self.texels(samples, convert, 1.0).map(Texels::F32)
    }

    fn texels<S: Copy, T: Channel>(
        &self,
        samples: &[S],
        convert: impl Fn(S) -> T,
        opaque: T,
    ) -> Option<Vec<[T; 4]>> {
        use ColorType::{CMYK, CMYKA, Gray, GrayA, Multiband, RGB, RGBA, YCbCr};
        let (count, lanes) = (
            self.width * self.height,
            usize::from(self.color.num_samples()),
        );
        let is_known = matches!(
            self.color,
            Gray(_)
                | GrayA(_)
                | Multiband { .. }
                | RGB(_)
                | RGBA(_)
                | CMYK(_)
                | CMYKA(_)
                | YCbCr(8)
        );
        if !is_known || samples.len() < count * lanes {
            return None;
        }
        let (step, lane_step) = if self.planes > 1 {
            (1, count)
        } else {
            (lanes, 1)
        };
        let texel = |at: usize| {
            let get = |lane: usize| match lane < lanes {
                true => convert(samples[at * step + lane * lane_step]),
                false => opaque,
            };
            let share = |lane| get(lane).into() / opaque.into();
            let of_share = |x: f32| T::nearest(x * opaque.into());
            match self.color {
                CMYK(_) | CMYKA(_) => {
                    let [r, g, b] =
                        [0, 1, 2].map(|x| of_share((1.0 - share(x)) * (1.0 - share(3))));
                    [r, g, b, get(4)]
                }
                YCbCr(_) => {
                    let [y, blue, red] =
                        [share(0), share(1) - 128.0 / 255.0, share(2) - 128.0 / 255.0];
                    let green = y - 0.344_136 * blue - 0.714_136 * red;
                    [y + 1.402 * red, green, y + 1.772 * blue, 1.0].map(of_share)
                }
                _ if lanes < 3 => [get(0), get(0), get(0), get(1)],
                _ => [get(0), get(1), get(2), get(3)],
            }
        };
        Some((0..count).map(texel).collect())
    }
}

trait Channel: Copy + Into<f32> {
    fn nearest(x: f32) -> Self;
}

impl Channel for u8 {
    fn nearest(x: f32) -> u8 {
        x.round() as u8
    }
}

impl Channel for u16 {
    fn nearest(x: f32) -> u16 {
        x.round() as u16
    }
}

impl Channel for f32 {
    fn nearest(x: f32) -> f32 {
        x
    }
}
