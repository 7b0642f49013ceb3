//! TIFF and OpenEXR files in the forms that maps are saved in, written here byte by byte.

use matdag::{Image, Texels};

/// An uncompressed TIFF of two texels, with further tags of 16-bit values.
fn tiff(photometric: u16, bits: u16, lanes: u16, more: &[(u16, &[u16])], data: &[u8]) -> Vec<u8> {
    let plain = [
        (256, 2),
        (257, 1),
        (258, bits),
        (262, photometric),
        (273, 8),
        (277, lanes),
        (279, data.len() as u16),
    ];
    let mut tags = Vec::from_iter(plain.map(|(tag, value)| (tag, vec![value])));
    tags.extend(more.iter().map(|&(tag, values)| (tag, values.to_vec())));
    tags.sort();
    let (mut body, mut directory) = (data.to_vec(), (tags.len() as u16).to_le_bytes().to_vec());
    for (tag, values) in tags {
        let field = if let [only] = values[..] {
            u32::from(only)
        } else {
            8 + body.len() as u32
        };
        body.extend(values.iter().flat_map(|x| x.to_le_bytes()));
        directory.extend([tag, 3].map(u16::to_le_bytes).concat());
        directory.extend([values.len() as u32, field].map(u32::to_le_bytes).concat());
    }
    let start = (8 + body.len() as u32).to_le_bytes();
    [&b"II*\0"[..], &start, &body, &directory, &[0; 4]].concat()
}

/// An uncompressed OpenEXR file of one texel. The channels must be in alphabetical order.
fn exr(channels: &[(&str, f32)]) -> Vec<u8> {
    let numbers = |all: &[i32]| Vec::from_iter(all.iter().flat_map(|x| x.to_le_bytes()));
    let channel =
        |(name, _): &(&str, f32)| [name.as_bytes(), &[0], &numbers(&[2, 0, 1, 1])].concat();
    let list = Vec::from_iter(channels.iter().flat_map(channel).chain([0]));
    let mut file = numbers(&[20_000_630, 2]);
    for (name, value) in [
        ("channels\0chlist\0", list),
        ("compression\0compression\0", vec![0]),
        ("dataWindow\0box2i\0", vec![0; 16]),
        ("displayWindow\0box2i\0", vec![0; 16]),
        ("lineOrder\0lineOrder\0", vec![0]),
    ] {
        file.extend([name.as_bytes(), &numbers(&[value.len() as i32]), &value].concat());
    }
    file.push(0);
    file.extend(numbers(&[
        file.len() as i32 + 8,
        0,
        0,
        4 * channels.len() as i32,
    ]));
    file.extend(channels.iter().flat_map(|(_, x)| x.to_le_bytes()));
    file
}

fn texels(file: Vec<u8>) -> Texels {
    Image::decode("", &file).unwrap().texels().clone()
}

#[test]
fn tiffs_may_be_grey_with_alpha_or_have_a_palette() {
    let with_alpha = tiff(1, 8, 2, &[(338, &[2])], &[10, 20, 30, 40]);
    assert_eq!(
        texels(with_alpha),
        Texels::U8(vec![[10, 10, 10, 20], [30, 30, 30, 40]])
    );
    let palette = [0, 0, 0, 0xffff, 0, 0x8080, 0, 0, 0, 0, 0, 0x4040];
    let indexed = tiff(3, 2, 1, &[(320, &palette)], &[0b1101_0000]);
    assert_eq!(
        texels(indexed),
        Texels::U8(vec![[255, 0, 64, 255], [0, 128, 0, 255]])
    );
    let bilevel = tiff(1, 1, 1, &[], &[0b0100_0000]);
    assert_eq!(texels(bilevel), Texels::U8(vec![[0, 0, 0, 255], [255; 4]]));
    let inked = tiff(5, 8, 4, &[], &[255, 0, 0, 0, 0, 0, 0, 255]);
    assert_eq!(
        texels(inked),
        Texels::U8(vec![[0, 255, 255, 255], [0, 0, 0, 255]])
    );
}

#[test]
fn tiffs_may_hold_floats_of_any_width() {
    let wanted = Texels::F32(vec![[0.25, 0.25, 0.25, 1.0], [2.0, 2.0, 2.0, 1.0]]);
    for (bits, data) in [
        (16, [0x3400u16, 0x4000].map(u16::to_le_bytes).concat()),
        (32, [0.25, 2.0].map(f32::to_le_bytes).concat()),
        (64, [0.25, 2.0].map(f64::to_le_bytes).concat()),
    ] {
        assert_eq!(texels(tiff(1, bits, 1, &[(339, &[3])], &data)), wanted);
    }
}

#[test]
fn an_exr_may_have_any_channels() {
    let cases: [(&[_], _); 5] = [
        (&[("R", 0.25)], [0.25, 0.25, 0.25, 1.0]),
        (&[("A", 0.5), ("Y", 2.0)], [2.0, 2.0, 2.0, 0.5]),
        (&[("A", 0.5)], [0.5, 0.5, 0.5, 1.0]),
        (&[("G", 2.0), ("R", 1.0)], [1.0, 2.0, 0.0, 1.0]),
        (
            &[("a.B", 3.0), ("a.G", 2.0), ("a.R", 1.0)],
            [1.0, 2.0, 3.0, 1.0],
        ),
    ];
    for (channels, texel) in cases {
        assert_eq!(texels(exr(channels)), Texels::F32(vec![texel]));
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    for file in [exr(&[("Y", 1.0)]), tiff(3, 1, 1, &[(320, &[0; 6])], &[0])] {
        assert!((0..file.len() - 4).all(|length| Image::decode("", &file[..length]).is_err()));
    }
}
