//! Files as editors and other tools save them, and files that are not to be read at all.

use std::fs;

use matdag::{Code, Error, ImportOptions, Source, ir, limits};

use crate::common::fixture;

/// One file for each reader of text.
const SAMPLES: [&str; 6] = [
    "painted_metal.json",
    "three_ways/tiles.mtlx",
    "three_ways/tiles.gltf",
    "frozen/instance-1.json",
    "frozen/dag-1.json",
    "frozen/ir-3.json",
];

fn listing(source: &Source) -> Result<String, Error> {
    let imported = matdag::import(source, &ImportOptions::default())?;
    assert!(imported.warnings.is_empty(), "{:?}", imported.warnings);
    Ok(ir::linearize(&imported.dag).to_json())
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let units = std::iter::once(0xfeff).chain(text.encode_utf16());
    units.flat_map(bytes).collect()
}

#[test]
fn encoding_line_ends_and_the_case_of_the_extension_change_nothing() {
    for path in SAMPLES.map(fixture) {
        let text = fs::read_to_string(&path).unwrap();
        let clean = listing(&Source::open(&path).unwrap()).unwrap();
        let upper = path.with_extension(path.extension().unwrap().to_ascii_uppercase());
        let windows = text.replace('\n', "\r\n");
        for (path, bytes) in [
            (&path, format!("\u{feff}{text}").into_bytes()),
            (&path, utf16(&windows, u16::to_le_bytes)),
            (&path, utf16(&text, u16::to_be_bytes)),
            (&path, windows.clone().into_bytes()),
            (&upper, text.clone().into_bytes()),
        ] {
            let source = Source::from_bytes(path, bytes);
            assert_eq!(listing(&source).unwrap(), clean, "{source:?}");
        }
    }
}

#[test]
fn the_order_of_keys_and_the_spelling_of_numbers_change_nothing() {
    /// With the keys in reverse order, and numbers as in `1e0` or `5e-1`.
    fn respelled(json: &serde_json::Value, integers_too: bool) -> String {
        let respelled = |json| respelled(json, integers_too);
        match json {
            serde_json::Value::Object(members) => {
                let member = |(key, value)| format!("{key:?}: {}", respelled(value));
                format!(
                    "{{{}}}",
                    Vec::from_iter(members.iter().rev().map(member)).join(",")
                )
            }
            serde_json::Value::Array(items) => {
                format!(
                    "[{}]",
                    Vec::from_iter(items.iter().map(respelled)).join(",")
                )
            }
            serde_json::Value::Number(number) if integers_too || number.is_f64() => {
                format!("{:e}", number.as_f64().unwrap())
            }
            other => other.to_string(),
        }
    }
    for path in SAMPLES.map(fixture) {
        let source = Source::open(&path).unwrap();
        if path.extension().unwrap() != "mtlx" {
            // A dump's indices are integers.
            let is_dump = source.text().contains(r#""properties""#);
            let text = respelled(&serde_json::from_str(source.text()).unwrap(), !is_dump);
            let found = listing(&Source::from_text(&path, text));
            assert_eq!(found.unwrap(), listing(&source).unwrap(), "{source:?}");
        }
    }
}

#[test]
fn what_json_does_not_allow_is_named() {
    for (text, cause) in [
        ("", "the file is empty"),
        ("{ // red\n}", "JSON has no comments"),
        (r#"{"ior": NaN}"#, "only finite numbers"),
        (r#"{"ior": 1,5}"#, "decimal comma"),
        ("{\0}\0", "UTF-16 needs a byte order mark"),
    ] {
        for name in ["a.json", "a.gltf"] {
            let error = listing(&Source::from_text(name, text)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[test]
fn an_import_may_have_spaces_and_accents_in_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let library = r#"{"version": 1, "functions": {"f": {"result": 0.25}}}"#;
    fs::create_dir(folder.path().join("mes matériaux")).unwrap();
    fs::write(folder.path().join("mes matériaux/木 目.JSON"), library).unwrap();
    let asset = r#"{"version": 1, "imports": {"l": "mes matériaux\\木 目.JSON"},
        "outputs": {"metallic": {"call": "l.f"}}}"#;
    let source = Source::from_text(folder.path().join("a.json"), asset);
    assert!(listing(&source).unwrap().contains("0.25"));
}

#[test]
fn a_place_far_into_a_file_has_its_line_and_column() {
    let (lines, wide) = ("\n".repeat(3000), "é".repeat(2000));
    let text = format!(r#"{{"version": 1,{lines}"editor": "{wide}", "outputs": 7}}"#);
    let error = listing(&Source::from_text("a.json", text)).unwrap_err();
    let place = error.diagnostics()[0].location().unwrap();
    assert_eq!((place.line(), place.column()), (3001, 2026));
}

#[test]
fn only_regular_local_files_within_the_limit_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let huge = folder.path().join("huge.json");
    let file = fs::File::create(&huge).unwrap();
    file.set_len(limits::FILE_BYTES + 1).unwrap();
    for (path, cause) in [
        (&*huge, "larger than the limit"),
        (folder.path(), "not a regular file"),
        #[cfg(unix)]
        ("/dev/zero".as_ref(), "not a regular file"),
        ("https://example.invalid/a.json".as_ref(), "it is a URL"),
    ] {
        let error = Source::open(path).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), Code::Io);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
#[cfg(feature = "images")]
fn a_huge_image_is_refused_by_its_header() {
    for side in [limits::IMAGE_SIDE as u16, u16::MAX] {
        let [low, high] = side.to_le_bytes();
        let tga = [
            0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, low, high, low, high, 32, 8,
        ];
        let error = matdag::Image::decode("a.tga", &tga).unwrap_err();
        assert_eq!(error.code(), Code::Limit, "{error}");
    }
}
