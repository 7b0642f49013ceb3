//! The binary container, and the URIs by which a file names its data.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, general_purpose};

use crate::diagnostic::{Code, Diagnostic};
use crate::frontend::Import;
use crate::frontend::json::Json;

const MAGIC: &[u8] = b"glTF";
const HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The chunks of a `.glb` file.
pub(super) struct Glb<'f> {
    pub json: &'f [u8],
    pub binary: Option<&'f [u8]>,
}

impl<'f> Glb<'f> {
    pub fn read(file: &'f [u8]) -> Result<Glb<'f>, Diagnostic> {
        let corrupt = |message: &str| Diagnostic::error(Code::Corrupt, message);
        if !file.starts_with(MAGIC) {
            return Err(corrupt("the file does not start with `glTF`")
                .with_help("glTF as text has the extension .gltf"));
        }
        let (version, length) = (number_at(file, 4).zip(number_at(file, 8)))
            .ok_or_else(|| corrupt("the file ends inside its header"))?;
        if version != 2 {
            let message = format!("the container has version {version}; this release reads 2");
            return Err(Diagnostic::error(Code::Version, message));
        }
        let mut rest = file.get(HEADER_BYTES..length).ok_or_else(|| {
            corrupt(&format!(
                "the header gives a length of {length} bytes, but the file has {}",
                file.len()
            ))
        })?;
        let (mut json, mut binary) = (None, None);
        while !rest.is_empty() {
            let split = |length| rest.get(CHUNK_HEADER_BYTES..)?.split_at_checked(length);
            let (chunk, after) = (number_at(rest, 0).and_then(split)).ok_or_else(|| {
                corrupt(&format!(
                    "the chunk at byte {} runs past the end of the file",
                    length - rest.len()
                ))
            })?;
            match &rest[4..CHUNK_HEADER_BYTES] {
                b"JSON" => json = json.or(Some(chunk)),
                b"BIN\0" => binary = binary.or(Some(chunk)),
                _ => {}
            }
            rest = after;
        }
        let json = json.ok_or_else(|| corrupt("the file has no JSON chunk"))?;
        Ok(Glb { json, binary })
    }
}

fn number_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// What a URI stands for.
#[derive(Debug, PartialEq)]
pub(super) enum Target {
    /// A path, with forward slashes.
    File(String),
    Bytes(Vec<u8>),
}

impl Target {
    /// Fails with the reason why the URI is of no use.
    pub fn from_uri(uri: &str) -> Result<Target, String> {
        const BASE64: GeneralPurpose = GeneralPurpose::new(
            &base64::alphabet::STANDARD,
            general_purpose::PAD.with_decode_padding_mode(DecodePaddingMode::Indifferent),
        );
        if uri.starts_with("data:") {
            let (_, data) = uri
                .split_once(";base64,")
                .ok_or("its data URI is not in base64")?;
            let bytes = BASE64.decode(data);
            bytes
                .map(Target::Bytes)
                .map_err(|cause| format!("its data URI is damaged: {cause}"))
        } else if let Some(path) = uri.strip_prefix("file:///") {
            // A drive's letter takes the place of the root.
            let root = if path.get(1..2) == Some(":") { "" } else { "/" };
            Ok(Target::File(format!(
                "{root}{}",
                percent_decoded(path).replace('\\', "/")
            )))
        } else if uri.contains("://") {
            Err("it is at a URL, and only local files are read".into())
        } else {
            Ok(Target::File(percent_decoded(uri).replace('\\', "/")))
        }
    }
}

/// The contents of an item of `buffers`, or the reason why there are none.
pub(super) fn buffer_bytes<'d>(
    import: &mut Import<'_>,
    buffer: Json<'_>,
    binary: Option<&'d [u8]>,
) -> Result<Cow<'d, [u8]>, String> {
    let Some(uri) = buffer.get("uri").and_then(Json::as_str) else {
        return Ok(binary.ok_or("the file has no binary chunk")?.into());
    };
    match Target::from_uri(uri)? {
        Target::Bytes(bytes) => Ok(bytes.into()),
        Target::File(relative) => {
            let path = import.source.path().with_file_name(&relative);
            let bytes = import.read_bytes(&path);
            Ok(bytes
                .map_err(|cause| format!("cannot read `{relative}`: {cause}"))?
                .into())
        }
    }
}

/// Exporters often leave names unescaped, so a `%` that starts no escape stands for itself.
fn percent_decoded(uri: &str) -> String {
    let mut parts = uri.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        let digits = part
            .get(..2)
            .filter(|digits| digits.bytes().all(|x| x.is_ascii_hexdigit()));
        let byte = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(&part.as_bytes()[if byte.is_some() { 2 } else { 0 }..]);
    }
    String::from_utf8(bytes).unwrap_or_else(|_| uri.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uris_become_paths_or_bytes() {
        let file = |path: &str| Ok(Target::File(path.into()));
        assert_eq!(Target::from_uri("m%C3%BCr%20a.png"), file("mür a.png"));
        assert_eq!(
            Target::from_uri(r"maps\100% mür.png"),
            file("maps/100% mür.png")
        );
        assert_eq!(
            Target::from_uri("data:image/png;base64,TWE"),
            Ok(Target::Bytes(b"Ma".into()))
        );
        assert!(
            Target::from_uri("https://example.invalid/a.png")
                .unwrap_err()
                .contains("URL")
        );
    }
}
