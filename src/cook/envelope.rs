//! The frame of a binary file: magic, version, length and checksum, then the payload.

use twox_hash::XxHash3_128;

use crate::diagnostic::{Code, Diagnostic};

pub(crate) struct Envelope {
    pub magic: [u8; 4],
    pub version: u32,
}

const HEADER_BYTES: usize = 32;

impl Envelope {
    /// A file whose payload is `parts`, one after the other.
    pub fn seal(&self, parts: &[&[u8]]) -> Vec<u8> {
        let mut bytes = [&[&[0; HEADER_BYTES][..]], parts].concat().concat();
        let (header, payload) = bytes.split_at_mut(HEADER_BYTES);
        header[..4].copy_from_slice(&self.magic);
        header[4..8].copy_from_slice(&self.version.to_le_bytes());
        header[8..16].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        header[16..].copy_from_slice(&XxHash3_128::oneshot(payload).to_le_bytes());
        bytes
    }

    /// Whether `bytes` start with this magic and version.
    pub fn fits(&self, bytes: &[u8]) -> bool {
        (bytes.strip_prefix(&self.magic))
            .is_some_and(|rest| rest.starts_with(&self.version.to_le_bytes()))
    }

    /// The payload, verified.
    pub fn open<'b>(&self, bytes: &'b [u8]) -> Result<&'b [u8], Diagnostic> {
        let Some(mut rest) = bytes.strip_prefix(&self.magic) else {
            return Err(Diagnostic::error(
                Code::UnknownFormat,
                "this is not a cooked material",
            ));
        };
        let version = u32::from_le_bytes(take(&mut rest)?);
        if version != self.version {
            return Err(too_new(format_args!(
                "version {version} of the cooked format cannot be read, only versions 1 to {}",
                self.version
            )));
        }
        let length = u64::from_le_bytes(take(&mut rest)?);
        let checksum = u128::from_le_bytes(take(&mut rest)?);
        if length != rest.len() as u64 {
            return Err(damaged(format!(
                "its header announces {length} bytes, and {} follow",
                rest.len()
            )));
        }
        if checksum != XxHash3_128::oneshot(rest) {
            return Err(damaged("its checksum does not match"));
        }
        Ok(rest)
    }
}

/// The checksum in the header of a file that has been opened.
pub(super) fn checksum(file: &[u8]) -> [u8; 16] {
    let header = file.get(..HEADER_BYTES).unwrap_or_default();
    header.last_chunk().copied().unwrap_or_default()
}

/// Takes a field off the front of `bytes`.
pub(super) fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Diagnostic> {
    let (field, rest) = bytes
        .split_first_chunk()
        .ok_or_else(|| damaged("it ends inside a header"))?;
    *bytes = rest;
    Ok(*field)
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::Corrupt, format!("the file is damaged: {cause}"))
        .with_help("cook the source again")
}

pub(super) fn too_new(cause: impl std::fmt::Display) -> Diagnostic {
    let message = format!("the file needs a newer matdag: {cause}");
    Diagnostic::error(Code::Version, message).with_help("update matdag, or cook the source again")
}
