//! The cooked file, in both versions.

use std::fs;
use std::path::Path;

use matdag::{Code, CompiledMaterial, Instance, Source, Value};

use crate::common::{compile_source, fixture};

fn compile(path: &Path) -> CompiledMaterial {
    compile_source(&Source::open(path).unwrap())
}

#[test]
fn a_loaded_material_is_the_compiled_one() {
    for name in ["painted_metal", "masked", "unlit", "layers", "procedural"] {
        let original = compile(&fixture(&format!("{name}.json")));
        let loaded = CompiledMaterial::from_cooked(&original.to_cooked()).unwrap();
        assert_eq!(loaded.variants().len(), original.variants().len());
        for (loaded, original) in loaded.variants().iter().zip(original.variants()) {
            assert_eq!(
                (loaded.ir(), loaded.keys(), loaded.reason()),
                (original.ir(), original.keys(), original.reason())
            );
            let (a, b) = (loaded.shader(), original.shader());
            assert_eq!(
                (a.wgsl(), a.library(), a.hash()),
                (b.wgsl(), b.library(), b.hash())
            );
            assert_eq!(
                (a.layout(), a.opacity(), a.estimates()),
                (b.layout(), b.opacity(), b.estimates())
            );
            assert_eq!(a.uniforms().instructions(), b.uniforms().instructions());
        }
    }
}

fn refusal(bytes: &[u8]) -> Code {
    CompiledMaterial::from_cooked(bytes)
        .unwrap_err()
        .diagnostics()[0]
        .code()
}

fn frozen(version: u32) -> Vec<u8> {
    fs::read(fixture(&format!("frozen/cooked-{version}.mdag"))).unwrap()
}

fn sealed(version: u32, payload: &[u8]) -> Vec<u8> {
    let checksum = twox_hash::XxHash3_128::oneshot(payload).to_le_bytes();
    let length = (payload.len() as u64).to_le_bytes();
    [
        b"MDAG",
        &version.to_le_bytes()[..],
        &length,
        &checksum,
        payload,
    ]
    .concat()
}

#[test]
fn both_frozen_versions_hold_the_same_material() {
    let [old, new] = [1, 2].map(|version| CompiledMaterial::from_cooked(&frozen(version)).unwrap());
    assert_eq!(old.to_cooked(), new.to_cooked());
    assert_eq!(new.variants().len(), 2);
    let mut instance = Instance::new(new);
    instance.set("wear", 0.25).unwrap();
    assert_eq!(instance.value("worn"), Some(Value::Bool(false)));
}

#[test]
fn a_damaged_or_newer_file_is_refused() {
    for sound in [1, 2].map(frozen) {
        for at in (0..40).chain((40..sound.len()).step_by(997)) {
            let mut flipped = sound.clone();
            flipped[at] ^= 0x80;
            let expected = match at {
                0..4 => Code::UnknownFormat,
                4..8 => Code::Version,
                _ => Code::Corrupt,
            };
            assert_eq!(refusal(&flipped), expected, "byte {at}");
            let cut = if at < 4 {
                Code::UnknownFormat
            } else {
                Code::Corrupt
            };
            assert_eq!(refusal(&sound[..at]), cut);
        }
        assert_eq!(refusal(&[&sound[..], b"\n"].concat()), Code::Corrupt);
    }
}

#[test]
fn a_right_checksum_does_not_excuse_wrong_contents() {
    for version in [1, 2] {
        let sound = frozen(version);
        let payload = &sound[32..];
        assert_eq!(sealed(version, payload), sound);
        // A length of 2^56 - 1: of the name in version 1, and of the first section in version 2.
        let at = if version == 1 { 0 } else { 4 };
        let long = [&payload[..at], &[0xff; 7], &[0x7f], &payload[at + 1..]].concat();
        assert_eq!(refusal(&sealed(version, &long)), Code::Corrupt);

        // Lengths, indices and offsets are the bytes that are not text.
        let mut refused = 0;
        for at in (0..payload.len())
            .filter(|&at| !(10..0x80).contains(&payload[at]))
            .step_by(version as usize)
        {
            let mut changed = payload.to_vec();
            changed[at] = changed[at].wrapping_add(1 + at as u8 % 3 * 15);
            match CompiledMaterial::from_cooked(&sealed(version, &changed)) {
                Ok(material) => {
                    serde_json::to_string(&material.reflection()).unwrap();
                    Instance::new(material).flush();
                }
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "{refused}");
    }
}

#[test]
fn an_unknown_section_is_skipped_if_it_is_optional() {
    let sound = frozen(2);
    let with = |tag: &[u8; 4]| {
        let section = [&tag[..], &3_u64.to_le_bytes(), b"new"].concat();
        sealed(2, &[&section, &sound[32..]].concat())
    };
    let loaded = CompiledMaterial::from_cooked(&with(b"soon")).unwrap();
    assert_eq!(loaded.properties().name, "painted_metal");
    let error = CompiledMaterial::from_cooked(&with(b"SOON")).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("needs a newer matdag: it has a section `SOON`"),
        "{error}"
    );
    assert_eq!(refusal(&with(b"MATL")), Code::Corrupt);
    assert_eq!(refusal(&sealed(2, &[])), Code::Corrupt);
}

#[test]
fn an_unknown_field_or_value_needs_a_newer_release() {
    for (known, unknown) in [("double_sided", "triple_sided"), ("opaque", "glassy")] {
        let mut payload = frozen(2).split_off(32);
        let at = payload
            .windows(known.len())
            .position(|own| own == known.as_bytes());
        payload[at.unwrap()..][..known.len()].copy_from_slice(unknown.as_bytes());
        let error = CompiledMaterial::from_cooked(&sealed(2, &payload)).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::Version);
        assert!(error.to_string().contains(unknown), "{error}");
    }
}
