//! DDS, with the old header or that of DirectX 10.

use ddsfile::{Caps2, D3DFormat, Dds, DxgiFormat as Dxgi, MiscFlag};

use super::{Container, Format, failure, unsupported};
use crate::diagnostic::Diagnostic;

pub(super) fn read(bytes: &[u8]) -> Result<Container, Diagnostic> {
    let file = Dds::read(bytes).map_err(|cause| failure(format!("bad DDS: {cause}")))?;
    let layers = match &file.header10 {
        Some(header) if header.misc_flag.contains(MiscFlag::TEXTURECUBE) => {
            header.array_size.max(1).saturating_mul(6)
        }
        Some(header) => header.array_size.max(1),
        None if file.header.caps2.contains(Caps2::CUBEMAP) => 6,
        None => 1,
    };
    let mut container = Container::new(
        format(&file)?,
        [file.get_width(), file.get_height()],
        [layers, file.get_depth()],
        file.get_num_mipmap_levels(),
    )?;
    // The file has all the levels of one layer, and then the next layer.
    let mut rest = &file.data[..];
    for _ in 0..layers {
        for at in 0..container.levels.len() {
            let bytes = rest.split_off(..container.length(at) / layers as usize);
            let bytes = bytes.ok_or_else(|| failure(format!("it ends within mip level {at}")))?;
            container.levels[at].extend(bytes);
        }
    }
    Ok(container)
}

fn format(file: &Dds) -> Result<Format, Diagnostic> {
    let bgr = |channels, alpha| Format::Bgr8 { channels, alpha };
    let code = file
        .header
        .spf
        .fourcc
        .as_ref()
        .map(|code| code.0.to_le_bytes());
    Ok(
        match (code.as_ref(), file.get_dxgi_format(), file.get_d3d_format()) {
            // Writers have several names for these two.
            (Some(b"ATI1" | b"BC4U"), ..) => Format::Bc4 { signed: false },
            (Some(b"ATI2" | b"BC5U"), ..) => Format::Bc5 { signed: false },
            (_, Some(stored), _) => match stored {
                Dxgi::R8_UNorm => Format::Unorm8(1),
                Dxgi::R8G8_UNorm => Format::Unorm8(2),
                Dxgi::R8G8B8A8_UNorm | Dxgi::R8G8B8A8_UNorm_sRGB => Format::Unorm8(4),
                Dxgi::B8G8R8A8_UNorm | Dxgi::B8G8R8A8_UNorm_sRGB => bgr(4, true),
                Dxgi::B8G8R8X8_UNorm | Dxgi::B8G8R8X8_UNorm_sRGB => bgr(4, false),
                Dxgi::R16_UNorm => Format::Unorm16(1),
                Dxgi::R16G16_UNorm => Format::Unorm16(2),
                Dxgi::R16G16B16A16_UNorm => Format::Unorm16(4),
                Dxgi::R16_Float => Format::Half(1),
                Dxgi::R16G16_Float => Format::Half(2),
                Dxgi::R16G16B16A16_Float => Format::Half(4),
                Dxgi::R32_Float => Format::Float(1),
                Dxgi::R32G32_Float => Format::Float(2),
                Dxgi::R32G32B32_Float => Format::Float(3),
                Dxgi::R32G32B32A32_Float => Format::Float(4),
                Dxgi::BC1_Typeless | Dxgi::BC1_UNorm | Dxgi::BC1_UNorm_sRGB => Format::Bc1,
                Dxgi::BC2_Typeless | Dxgi::BC2_UNorm | Dxgi::BC2_UNorm_sRGB => Format::Bc2,
                Dxgi::BC3_Typeless | Dxgi::BC3_UNorm | Dxgi::BC3_UNorm_sRGB => Format::Bc3,
                Dxgi::BC4_Typeless | Dxgi::BC4_UNorm => Format::Bc4 { signed: false },
                Dxgi::BC4_SNorm => Format::Bc4 { signed: true },
                Dxgi::BC5_Typeless | Dxgi::BC5_UNorm => Format::Bc5 { signed: false },
                Dxgi::BC5_SNorm => Format::Bc5 { signed: true },
                Dxgi::BC6H_Typeless | Dxgi::BC6H_UF16 => Format::Bc6 { signed: false },
                Dxgi::BC6H_SF16 => Format::Bc6 { signed: true },
                Dxgi::BC7_Typeless | Dxgi::BC7_UNorm | Dxgi::BC7_UNorm_sRGB => Format::Bc7,
                _ => return Err(unsupported(stored)),
            },
            (_, _, Some(stored)) => match stored {
                D3DFormat::A8B8G8R8 => Format::Unorm8(4),
                D3DFormat::A8R8G8B8 => bgr(4, true),
                D3DFormat::X8R8G8B8 => bgr(4, false),
                D3DFormat::R8G8B8 => bgr(3, false),
                D3DFormat::L8 => Format::Grey8,
                D3DFormat::G16R16 => Format::Unorm16(2),
                D3DFormat::A16B16G16R16 => Format::Unorm16(4),
                D3DFormat::R16F => Format::Half(1),
                D3DFormat::G16R16F => Format::Half(2),
                D3DFormat::A16B16G16R16F => Format::Half(4),
                D3DFormat::R32F => Format::Float(1),
                D3DFormat::G32R32F => Format::Float(2),
                D3DFormat::A32B32G32R32F => Format::Float(4),
                _ => return Err(unsupported(stored)),
            },
            _ => return Err(unsupported(format_args!("unknown"))),
        },
    )
}
