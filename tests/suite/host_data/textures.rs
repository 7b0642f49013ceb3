use std::io;
use std::path::Path;

use matdag::{Code, Image, Instance, Resolver, Source, TexelFormat, Texels};
use serde_json::json;

use crate::common::compile_source;

/// Serves one image under every name but `absent.png`.
struct Everywhere(Texels);

impl Resolver for Everywhere {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match path.ends_with("absent.png") {
            true => Err(io::ErrorKind::NotFound.into()),
            false => Ok(Image::new(2, 1, self.0.clone()).unwrap().encode().unwrap()),
        }
    }
}

fn black_and_white() -> Everywhere {
    Everywhere(Texels::U8(vec![[0, 0, 0, 255], [255; 4]]))
}

fn instance() -> Instance {
    let asset = json!({
        "version": 1,
        "shading_model": "standard",
        "parameters": {
            "color": { "type": "texture2d", "semantic": "base_color", "file": "a.png" },
            "layers": { "type": "texture2d_array", "semantic": "data", "files": ["a.png", "b.png"] },
            "bumps": { "type": "texture2d", "semantic": "normal", "file": "absent.png" },
            "gain": { "type": "float", "default": 1 }
        },
        "outputs": { "roughness": "gain" }
    });
    let source = Source::from_text("a.json", asset.to_string());
    Instance::new(compile_source(&source))
}

fn halves(bytes: &[u8]) -> Vec<u16> {
    let (pairs, _) = bytes.as_chunks();
    pairs.iter().copied().map(u16::from_le_bytes).collect()
}

#[test]
fn colour_is_averaged_in_linear_light() {
    let (data, warnings) = (instance().texture_data("color", &black_and_white())).unwrap();
    assert!(warnings.is_empty());
    assert_eq!(data.format(), TexelFormat::Rgba8Srgb);
    // A half is 0.735 in sRGB.
    assert_eq!(data.levels()[1], [188, 188, 188, 255]);
}

#[test]
fn the_layers_of_a_level_follow_each_other() {
    let (data, _) = (instance().texture_data("layers", &black_and_white())).unwrap();
    assert_eq!(
        (data.format(), data.size()),
        (TexelFormat::Rgba8, [2, 1, 2])
    );
    let layer = [0, 0, 0, 255, 255, 255, 255, 255];
    assert_eq!(data.levels()[0], layer.repeat(2));
    assert_eq!(data.levels()[1].len(), 8);
}

#[test]
fn floats_become_finite_halves() {
    let bright = Everywhere(Texels::F32(vec![[0.5, 2.0, 1e9, 1.0]; 2]));
    let (data, _) = instance().texture_data("color", &bright).unwrap();
    assert_eq!(data.format(), TexelFormat::Rgba16Float);
    assert_eq!(halves(&data.levels()[1]), [0x3800, 0x4000, 0x7bff, 0x3c00]);
}

#[test]
fn an_absent_image_is_a_warning_and_the_fallback_texel() {
    let (data, warnings) = (instance().texture_data("bumps", &black_and_white())).unwrap();
    assert_eq!(warnings[0].code(), Code::Image);
    assert_eq!(halves(&data.levels()[0]), [0x3800, 0x3800, 0x3c00, 0x3c00]);
}

#[test]
fn a_value_has_no_texels() {
    let error = instance().texture_data("gain", &black_and_white());
    assert_eq!(
        error.unwrap_err().diagnostics()[0].code(),
        Code::TypeMismatch
    );
}
