//! What a host without the runtime or the command line gets as plain data.

#[cfg(feature = "images")]
mod textures;

use matdag::Source;
use serde_json::json;

#[test]
fn a_diagnostic_serializes_with_its_place() {
    let text = "{ \"version\": 1, \"shading_model\": \"unlit\",\n\"outputs\": { \"surface_color\": { \"op\": \"tme\" } } }";
    let error = matdag::import(&Source::from_text("a.json", text), &Default::default());
    let found = json!(error.unwrap_err().diagnostics()[0]);
    let keys = ["severity", "code", "file", "line", "suggestion"];
    assert_eq!(
        json!(keys.map(|key| &found[key])),
        json!(["error", "unknown-op", "a.json", 2, "time"])
    );
}

#[test]
fn what_is_not_text_becomes_the_replacement_character() {
    let cases: [(&[u8], &str); 5] = [
        (b"\xef\xbb\xbfa\xffb", "a\u{fffd}b"),
        (b"\xff\xfe\x3d\xd8\x00\xde", "\u{1f600}"),
        (b"\xfe\xff\xd8\x3d\x00a", "\u{fffd}a"),
        (b"\xff\xfea\x00b", "a\u{fffd}"),
        (b"\xff", "\u{fffd}"),
    ];
    for (bytes, text) in cases {
        assert_eq!(Source::from_bytes("a.json", bytes.into()).text(), text);
    }
}
