//! The frame of a binary file: magic, version, length and checksum, then postcard.

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use crate::diagnostic::{Code, Diagnostic};

pub(crate) struct Envelope {
    pub magic: [u8; 4],
    pub version: u32,
}

const HEADER_BYTES: usize = 32;

impl Envelope {
    pub fn seal(&self, contents: &impl Serialize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(4096);
        bytes.resize(HEADER_BYTES, 0);
        let mut bytes =
            postcard::to_extend(contents, bytes).expect("wire types have known lengths");
        let (header, payload) = bytes.split_at_mut(HEADER_BYTES);
        header[..4].copy_from_slice(&self.magic);
        header[4..8].copy_from_slice(&self.version.to_le_bytes());
        header[8..16].copy_from_slice(&(payload.len() as u64).to_le_bytes());
        header[16..].copy_from_slice(&XxHash3_128::oneshot(payload).to_le_bytes());
        bytes
    }

    pub fn open<'b, T: Deserialize<'b>>(&self, bytes: &'b [u8]) -> Result<T, Diagnostic> {
        let Some(mut rest) = bytes.strip_prefix(&self.magic) else {
            return Err(Diagnostic::error(
                Code::UnknownFormat,
                "this is not a cooked material",
            ));
        };
        let version = u32::from_le_bytes(take(&mut rest)?);
        if version != self.version {
            let message = format!(
                "version {version} of the cooked format cannot be read, only version {}",
                self.version
            );
            return Err(Diagnostic::error(Code::Version, message)
                .with_help("update matdag, or cook the source again"));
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
        match postcard::take_from_bytes(rest) {
            Ok((contents, [])) => Ok(contents),
            Ok(_) => Err(damaged("bytes are left over")),
            Err(postcard::Error::DeserializeUnexpectedEnd) => {
                Err(damaged("a length in it points past its end"))
            }
            Err(_) => Err(damaged("it holds a value that this release does not know")),
        }
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Diagnostic> {
    let (field, rest) = bytes
        .split_first_chunk()
        .ok_or_else(|| damaged("it ends inside its header"))?;
    *bytes = rest;
    Ok(*field)
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(Code::Corrupt, format!("the file is damaged: {cause}"))
        .with_help("cook the source again")
}
