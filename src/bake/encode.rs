//! Image files whose bands are compressed each on its own, and so on any thread.

use std::io::Cursor;
use std::ops::Range;

use exr::block::chunk::Chunk;
use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};

use super::{BakeFormat, BakeOptions};
use crate::diagnostic::{Code, Diagnostic};
use crate::op::math;

/// The rows of a band: those of a block of OpenEXR's ZIP.
pub(super) const BAND_ROWS: u32 = 16;

const ADLER_MODULUS: u64 = 65_521;

/// The shape of a square image.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    size: usize,
    format: BakeFormat,
    /// Grey, RGB or RGBA.
    pub channels: usize,
}

/// A band of an image.
pub(super) enum Compressed {
    /// Deflate blocks that end on a byte, with the checksum and length of what they hold.
    Png(Vec<u8>, u32, usize),
    Exr(Chunk),
}

impl Layout {
    pub fn new(options: &BakeOptions, is_grey: bool, has_alpha: bool) -> Layout {
        let channels = match (is_grey && options.format != BakeFormat::Exr, has_alpha) {
            (_, true) => 4,
            (true, false) => 1,
            (false, false) => 3,
        };
        Layout {
            size: options.size as usize,
            format: options.format,
            channels,
        }
    }

    /// What the image takes before it is compressed.
    pub fn bytes(self) -> u64 {
        (self.size as u64).pow(2) * self.channels as u64 * u64::from(self.format.channel_bytes())
    }

    pub fn compress(
        self,
        rows: &Range<u32>,
        channels: &[Vec<f32>],
    ) -> Result<Compressed, Diagnostic> {
        let quantized = |x: f32, top: f32| math::saturate(x) * top + 0.5;
        match self.format {
            BakeFormat::Png8 => Ok(self.png_band(channels, |x| [quantized(x, 255.0) as u8])),
            BakeFormat::Png16 => {
                Ok(self.png_band(channels, |x| (quantized(x, 65_535.0) as u16).to_be_bytes()))
            }
            BakeFormat::Exr => self.exr_band(rows, channels),
        }
    }

    /// The file, from all its bands in order.
    pub fn file(self, bands: Vec<Compressed>) -> Result<Vec<u8>, Diagnostic> {
        match self.format {
            BakeFormat::Exr => self.exr_file(bands).map_err(failure),
            _ => self.png_file(bands).map_err(failure),
        }
    }

    fn png_band<const N: usize>(
        self,
        channels: &[Vec<f32>],
        store: impl Fn(f32) -> [u8; N],
    ) -> Compressed {
        let mut samples = vec![[0; N]; channels.len() * channels[0].len()];
        for (first, channel) in channels.iter().enumerate() {
            let places = samples[first..].iter_mut().step_by(channels.len());
            places
                .zip(channel)
                .for_each(|(place, &x)| *place = store(x));
        }
        let filtered = filtered(samples.as_flattened(), self.size, N * channels.len());
        let mut compressor = CompressorOxide::new(create_comp_flags_from_zip_params(1, -15, 0));
        let mut blocks = Vec::new();
        compress_to_output(&mut compressor, &filtered, TDEFLFlush::Sync, |bytes| {
            blocks.extend_from_slice(bytes);
            true
        });
        blocks.shrink_to_fit();
        Compressed::Png(
            blocks,
            miniz_oxide::mz_adler32_oxide(1, &filtered),
            filtered.len(),
        )
    }

    fn png_file(self, bands: Vec<Compressed>) -> Result<Vec<u8>, png::EncodingError> {
        const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
        const EMPTY_LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.size as u32, self.size as u32);
        encoder.set_color(match self.channels {
            1 => png::ColorType::Grayscale,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });
        encoder.set_depth(match self.format {
            BakeFormat::Png16 => png::BitDepth::Sixteen,
            _ => png::BitDepth::Eight,
        });
        let mut writer = encoder.write_header()?;
        writer.write_chunk(png::chunk::IDAT, &ZLIB_HEADER)?;
        let (mut sum, mut sum_of_sums) = (1, 0);
        for band in bands {
            if let Compressed::Png(blocks, adler, length) = band {
                writer.write_chunk(png::chunk::IDAT, &blocks)?;
                // The band's checksum started from a sum of 1.
                let earlier = sum + ADLER_MODULUS - 1;
                sum_of_sums = (sum_of_sums + u64::from(adler >> 16) + earlier * length as u64)
                    % ADLER_MODULUS;
                sum = (earlier + u64::from(adler & 0xffff)) % ADLER_MODULUS;
            }
        }
        let adler = ((sum_of_sums << 16 | sum) as u32).to_be_bytes();
        writer.write_chunk(png::chunk::IDAT, &[&EMPTY_LAST_BLOCK[..], &adler].concat())?;
        writer.finish()?;
        Ok(file)
    }

    /// Its channels are in the order of their names, which is the reverse of ours.
    fn exr_header(self) -> Header {
        let names = ["R", "G", "B", "A"].into_iter().take(self.channels).rev();
        let channels = names.map(|name| ChannelDescription::named(name, SampleType::F32));
        let mut header = Header::new("baked".into(), (self.size, self.size), channels.collect());
        // Some readers put a layer's name in front of those of its channels.
        header.own_attributes.layer_name = None;
        let (zip, lines) = (
            exr::compression::Compression::ZIP16,
            exr::meta::BlockDescription::ScanLines,
        );
        header.with_encoding(zip, lines, LineOrder::Increasing)
    }

    fn exr_band(self, rows: &Range<u32>, channels: &[Vec<f32>]) -> Result<Compressed, Diagnostic> {
        let mut data = Vec::with_capacity(4 * channels.len() * channels[0].len());
        for row in 0..rows.len() {
            for channel in channels.iter().rev() {
                data.extend_from_slice(bytemuck::cast_slice(
                    &channel[row * self.size..][..self.size],
                ));
            }
        }
        let index = BlockIndex {
            layer: 0,
            pixel_position: (0, rows.start as usize).into(),
            pixel_size: (self.size, rows.len()).into(),
            level: (0, 0).into(),
        };
        let chunk = UncompressedBlock { index, data }.compress_to_chunk(&[self.exr_header()]);
        chunk.map(Compressed::Exr).map_err(failure)
    }

    fn exr_file(self, bands: Vec<Compressed>) -> exr::error::Result<Vec<u8>> {
        let mut file = Cursor::new(Vec::new());
        exr::block::write(
            &mut file,
            [self.exr_header()].into_iter().collect(),
            true,
            |_, writer| {
                bands
                    .into_iter()
                    .enumerate()
                    .try_for_each(|(at, band)| match band {
                        Compressed::Exr(chunk) => writer.write_chunk(at, chunk),
                        Compressed::Png(..) => unreachable!("one layout has made all the bands"),
                    })
            },
        )?;
        Ok(file.into_inner())
    }
}

/// PNG's rows, each as its differences from the one above. The first has none in its band, and
/// takes them from the left.
fn filtered(bytes: &[u8], size: usize, texel_bytes: usize) -> Vec<u8> {
    const SUB: u8 = 1;
    const UP: u8 = 2;
    let rows = bytes.chunks(size * texel_bytes);
    let first = &bytes[..size * texel_bytes];
    let mut filtered = Vec::with_capacity(bytes.len() + rows.len());
    filtered.push(SUB);
    filtered.extend_from_slice(&first[..texel_bytes]);
    filtered.extend(
        first[texel_bytes..]
            .iter()
            .zip(first)
            .map(|(x, left)| x.wrapping_sub(*left)),
    );
    for (row, above) in rows.clone().skip(1).zip(rows) {
        filtered.push(UP);
        filtered.extend(
            row.iter()
                .zip(above)
                .map(|(x, above)| x.wrapping_sub(*above)),
        );
    }
    filtered
}

fn failure(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::Image, format!("cannot encode the image: {cause}"))
}
