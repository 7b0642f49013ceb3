//! KTX2, plain or packed with Zstandard.

use std::io::Read;

use ktx2::{Format as Vulkan, SupercompressionScheme};

use super::{Container, Format, failure, unsupported};
use crate::diagnostic::Diagnostic;

pub(super) fn read(bytes: &[u8]) -> Result<Container, Diagnostic> {
    let file = ktx2::Reader::new(bytes).map_err(|cause| failure(format!("bad KTX2: {cause}")))?;
    let header = file.header();
    let Some(stored) = header.format else {
        return Err(failure(
            "it holds Basis Universal; `ktx transcode --target bc7` makes it readable",
        ));
    };
    let layers = header.layer_count.max(1).saturating_mul(header.face_count);
    let mut container = Container::new(
        format(stored).ok_or_else(|| unsupported(stored))?,
        [header.pixel_width, header.pixel_height.max(1)],
        [layers, header.pixel_depth],
        header.level_count,
    )?;
    for (at, level) in file.levels().enumerate() {
        let wanted = container.length(at);
        let bytes = &mut container.levels[at];
        match header.supercompression_scheme {
            None => bytes.extend(level.data),
            Some(SupercompressionScheme::Zstandard) => {
                let packed =
                    ruzstd::decoding::StreamingDecoder::new(level.data).map_err(failure)?;
                packed
                    .take(wanted as u64 + 1)
                    .read_to_end(bytes)
                    .map_err(failure)?;
            }
            Some(other) => {
                return Err(failure(format!(
                    "it is packed with {other:?}, and only Zstandard is read"
                )));
            }
        }
        if bytes.len() != wanted {
            return Err(failure(format!(
                "mip level {at} does not have the {wanted} bytes that its size needs"
            )));
        }
    }
    Ok(container)
}

fn format(stored: Vulkan) -> Option<Format> {
    let bgr = |channels| Format::Bgr8 {
        channels,
        alpha: channels == 4,
    };
    Some(match stored {
        Vulkan::R8_UNORM | Vulkan::R8_SRGB => Format::Unorm8(1),
        Vulkan::R8G8_UNORM | Vulkan::R8G8_SRGB => Format::Unorm8(2),
        Vulkan::R8G8B8_UNORM | Vulkan::R8G8B8_SRGB => Format::Unorm8(3),
        Vulkan::R8G8B8A8_UNORM | Vulkan::R8G8B8A8_SRGB => Format::Unorm8(4),
        Vulkan::B8G8R8_UNORM | Vulkan::B8G8R8_SRGB => bgr(3),
        Vulkan::B8G8R8A8_UNORM | Vulkan::B8G8R8A8_SRGB => bgr(4),
        Vulkan::R16_UNORM => Format::Unorm16(1),
        Vulkan::R16G16_UNORM => Format::Unorm16(2),
        Vulkan::R16G16B16_UNORM => Format::Unorm16(3),
        Vulkan::R16G16B16A16_UNORM => Format::Unorm16(4),
        Vulkan::R16_SFLOAT => Format::Half(1),
        Vulkan::R16G16_SFLOAT => Format::Half(2),
        Vulkan::R16G16B16_SFLOAT => Format::Half(3),
        Vulkan::R16G16B16A16_SFLOAT => Format::Half(4),
        Vulkan::R32_SFLOAT => Format::Float(1),
        Vulkan::R32G32_SFLOAT => Format::Float(2),
        Vulkan::R32G32B32_SFLOAT => Format::Float(3),
        Vulkan::R32G32B32A32_SFLOAT => Format::Float(4),
        Vulkan::BC1_RGB_UNORM_BLOCK | Vulkan::BC1_RGB_SRGB_BLOCK => Format::Bc1,
        Vulkan::BC1_RGBA_UNORM_BLOCK | Vulkan::BC1_RGBA_SRGB_BLOCK => Format::Bc1,
        Vulkan::BC2_UNORM_BLOCK | Vulkan::BC2_SRGB_BLOCK => Format::Bc2,
        Vulkan::BC3_UNORM_BLOCK | Vulkan::BC3_SRGB_BLOCK => Format::Bc3,
        Vulkan::BC4_UNORM_BLOCK => Format::Bc4 { signed: false },
        Vulkan::BC4_SNORM_BLOCK => Format::Bc4 { signed: true },
        Vulkan::BC5_UNORM_BLOCK => Format::Bc5 { signed: false },
        Vulkan::BC5_SNORM_BLOCK => Format::Bc5 { signed: true },
        Vulkan::BC6H_UFLOAT_BLOCK => Format::Bc6 { signed: false },
        Vulkan::BC6H_SFLOAT_BLOCK => Format::Bc6 { signed: true },
        Vulkan::BC7_UNORM_BLOCK | Vulkan::BC7_SRGB_BLOCK => Format::Bc7,
        _ => return None,
    })
}
