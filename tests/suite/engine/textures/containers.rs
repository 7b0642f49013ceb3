//! KTX2 and DDS files, put together here from their specifications.

use std::path::Path;

use serde_json::json;

use super::Case;

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// `extent` is the width, height, depth, layers and faces.
fn ktx2(format: u32, extent: [u32; 5], scheme: u32, levels: &[Vec<u8>]) -> Vec<u8> {
    let count = levels.len() as u32;
    let description = 80 + 24 * count;
    let mut file = b"\xabKTX 20\xbb\r\n\x1a\n".to_vec();
    file.extend(words(
        &[
            &[format, 1],
            &extent[..],
            &[count, scheme, description, 4],
            &[0; 6],
        ]
        .concat(),
    ));
    let mut offset = description + 4;
    for length in levels.iter().map(|level| level.len() as u32) {
        file.extend(words(&[offset, 0, length, 0, length, 0]));
        offset += length;
    }
    [file, words(&[4]), levels.concat()].concat()
}

/// A Zstandard frame of one raw block.
fn zstandard(bytes: &[u8]) -> Vec<u8> {
    let block = (1 | (bytes.len() as u32) << 3).to_le_bytes();
    [
        &[0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.len() as u8],
        &block[..3],
        bytes,
    ]
    .concat()
}

/// `extended` is the header of DirectX 10, if the code asks for one.
fn dds(code: &[u8; 4], side: u32, levels: u32, extended: &[u32], data: &[u8]) -> Vec<u8> {
    let header = [124, 0x2_1007, side, side, 0, 0, levels];
    let format = [32, 4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0];
    let rest = words(
        &[
            &header[..],
            &[0; 11],
            &format,
            &[0x1000, 0, 0, 0, 0],
            extended,
        ]
        .concat(),
    );
    [b"DDS ", &rest[..], data].concat()
}

const RED: u16 = 0xf800;
const GREEN: u16 = 0x07e0;
const BLUE: u16 = 0x001f;

/// A block of BC1 whose first row has one colour, and the others another.
fn bc1(first_row: u16, others: u16) -> Vec<u8> {
    [
        first_row.to_le_bytes(),
        others.to_le_bytes(),
        [0x00, 0x55],
        [0x55; 2],
    ]
    .concat()
}

/// A block of BC4 with one value.
fn bc4(value: u8) -> Vec<u8> {
    vec![value, value, 0, 0, 0, 0, 0, 0]
}

fn cases(folder: &Path) -> Vec<Case> {
    let mut count = 0;
    let mut file = |ty: &str, files: &[Vec<u8>]| {
        let names = Vec::from_iter(files.iter().map(|bytes| {
            count += 1;
            std::fs::write(folder.join(format!("{count}.bin")), bytes).unwrap();
            format!("{count}.bin")
        }));
        json!({ "type": ty, "files": names })
    };
    // No filter would make these levels of the first.
    let levels = [bc1(RED, GREEN), bc1(BLUE, BLUE), bc1(GREEN, GREEN)];
    let own_levels = |texture| {
        Case::new(texture, "sample_texture2d_level", "uv=xy level=z")
            .exactly(&[0.5, 0.125, 0.0], &[1.0, 0.0, 0.0, 1.0])
            .exactly(&[0.5, 0.625, 0.0], &[0.0, 1.0, 0.0, 1.0])
            .exactly(&[0.5, 0.5, 1.0], &[0.0, 0.0, 1.0, 1.0])
            .exactly(&[0.5, 0.5, 2.0], &[0.0, 1.0, 0.0, 1.0])
    };
    let layers = |texture| {
        Case::new(
            texture,
            "sample_texture2d_array_level",
            "uv=xy layer=z level=w",
        )
        .at(&[0.5, 0.5, 0.0, 0.0], &[10.0, 0.0, 0.0, 255.0])
        .at(&[0.5, 0.5, 0.0, 1.0], &[20.0])
        .at(&[0.5, 0.5, 1.0, 0.0], &[30.0])
        .at(&[0.5, 0.5, 1.0, 5.0], &[40.0])
    };
    let pair = |a, b| [bc4(a), bc4(b)].concat();
    let flat = [4, 4, 0, 0, 1];
    let halves = [0x3800_u16, 0x4000, 0xbc00, 0x3c00]
        .map(u16::to_le_bytes)
        .concat();
    let mut srgb = file("texture2d", &[ktx2(132, flat, 0, &[bc1(0x8000, 0x8000)])]);
    srgb["encoding"] = json!("srgb");
    vec![
        own_levels(file("texture2d", &[ktx2(133, flat, 0, &levels)])),
        own_levels(file(
            "texture2d",
            &[ktx2(133, flat, 2, &levels.clone().map(|x| zstandard(&x)))],
        )),
        own_levels(file(
            "texture2d",
            &[dds(b"DXT1", 4, 3, &[], &levels.concat())],
        )),
        // KTX2 goes level by level, and DDS layer by layer.
        layers(file(
            "texture2d_array",
            &[ktx2(139, [4, 4, 0, 2, 1], 0, &[pair(10, 30), pair(20, 40)])],
        )),
        layers(file(
            "texture2d_array",
            &[dds(
                b"DX10",
                4,
                2,
                &[80, 3, 0, 2, 0],
                &[pair(10, 20), pair(30, 40)].concat(),
            )],
        )),
        layers(file(
            "texture2d_array",
            &[pair(10, 20), pair(30, 40)].map(|x| dds(b"ATI1", 4, 2, &[], &x)),
        )),
        Case::new(
            file("texture2d", &[dds(b"ATI2", 4, 1, &[], &pair(7, 9))]),
            "load_texture2d",
            "texel=xy",
        )
        .at(&[3.0, 3.0], &[7.0, 9.0, 0.0, 255.0]),
        // No GPU takes blocks of this size, so they are decoded.
        Case::new(
            file("texture2d", &[ktx2(139, [5, 1, 0, 0, 1], 0, &[pair(7, 9)])]),
            "load_texture2d",
            "texel=xy",
        )
        .at(&[3.0], &[7.0])
        .at(&[4.0], &[9.0]),
        Case::new(
            file(
                "texture_cube",
                &[ktx2(
                    139,
                    [4, 4, 0, 0, 6],
                    0,
                    &[[1, 11, 21, 31, 41, 51].map(bc4).concat()],
                )],
            ),
            "sample_texture_cube",
            "direction=xyz",
        )
        .at(&[0.0, -1.0, 0.0], &[31.0]),
        Case::new(
            file(
                "texture3d",
                &[ktx2(9, [1, 1, 2, 0, 1], 0, &[vec![10, 30], vec![99]])],
            ),
            "sample_texture3d_level",
            "uv=xyz level=w",
        )
        .at(&[0.5; 3], &[20.0])
        .at(&[0.5, 0.5, 0.5, 1.0], &[99.0]),
        Case::new(
            file("texture2d", &[ktx2(97, [1, 1, 0, 0, 1], 0, &[halves])]),
            "load_texture2d",
            "texel=xy",
        )
        .exactly(&[], &[0.5, 2.0, -1.0, 1.0]),
        Case::new(
            file(
                "texture2d",
                &[dds(b"DX10", 1, 1, &[87, 3, 0, 1, 0], &[10, 20, 30, 40])],
            ),
            "load_texture2d",
            "texel=xy",
        )
        .at(&[], &[30.0, 20.0, 10.0, 40.0]),
        // Sixteen 31sts are the byte 132, which is 0.23074 of the light.
        Case::new(srgb, "load_texture2d", "texel=xy").exactly(&[], &[0.23074, 0.0]),
    ]
}

#[test]
fn the_cpu_reads_their_layers_levels_and_blocks() {
    let folder = tempfile::tempdir().unwrap();
    for case in cases(folder.path()) {
        assert_eq!(case.check_cpu(folder.path()), "");
    }
}

#[cfg(feature = "gpu")]
#[test]
#[ignore = "needs a GPU adapter with block compression"]
fn the_gpu_reads_the_same_with_and_without_block_compression() {
    use matdag::runtime::{Gpu, Runtime, wgpu};
    let (folder, gpu) = (tempfile::tempdir().unwrap(), Gpu::headless().unwrap());
    assert!((gpu.device().features()).contains(wgpu::Features::TEXTURE_COMPRESSION_BC));
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (plain, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    for mut runtime in [
        Runtime::new(gpu.device(), gpu.queue()),
        Runtime::new(&plain, &queue),
    ] {
        for case in cases(folder.path()) {
            case.check_gpu(&mut runtime, folder.path());
        }
        assert!(runtime.take_warnings().is_empty());
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    let (flat, block) = ([4, 4, 0, 0, 1], [bc4(1)]);
    for (bytes, wanted) in [
        (ktx2(0, flat, 1, &block), "Basis Universal"),
        (ktx2(157, flat, 0, &block), "ASTC_4x4"),
        (ktx2(139, flat, 3, &block), "only Zstandard"),
        (ktx2(139, [8, 4, 0, 0, 1], 0, &block), "the 16 bytes"),
        (ktx2(139, flat, 2, &[zstandard(&[0; 9])]), "the 8 bytes"),
        (ktx2(139, [1 << 20, 4, 0, 0, 1], 0, &block), "16384"),
        (
            ktx2(139, [4, 4, 0, u32::MAX, 6], 0, &block),
            "from 1 to 2048",
        ),
        (
            dds(b"DXT1", 4, 2, &[], &block[0]),
            "ends within mip level 1",
        ),
        (dds(b"DXT1", 4, 40, &[], &block[0]), "its size allows 3"),
        (dds(b"WHAT", 4, 1, &[], &block[0]), "format is unknown"),
    ] {
        let error = matdag::Image::decode("", &bytes).unwrap_err();
        assert!(error.message().contains(wanted), "{error}");
    }
}

#[test]
fn no_damage_to_a_file_is_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    cases(folder.path());
    let mut refused = 0;
    for path in crate::common::files_under(folder.path(), "bin") {
        let whole = std::fs::read(path).unwrap();
        for at in 0..whole.len() {
            assert!(matdag::Image::decode("", &whole[..at]).is_err());
            for byte in [0, 1, 3, 0x80, 0xff] {
                let mut damaged = whole.clone();
                damaged[at] = byte;
                refused += usize::from(matdag::Image::decode("", &damaged).is_err());
            }
        }
    }
    assert!(refused > 1000, "{refused}");
}
