//! The payload of a cooked file: sections, each a tag, a length and contents.
//!
//! Contents are MessagePack with named fields, so a wire type grows by a `#[serde(default)]` field.
//! Skip it while it has its default, and earlier releases still read the files that do not use it.
//! What a material can be drawn without gets an optional section of its own.

use serde::{Deserialize, Serialize};

use super::envelope::{damaged, take, too_new};
use crate::diagnostic::Diagnostic;
use crate::limits;

/// The kind of a section. A reader may skip one whose tag starts with a small letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tag([u8; 4]);

impl Tag {
    /// The material with its variants.
    pub const MATERIAL: Tag = Tag(*b"MATL");
    /// An embedded image: its hash, then the bytes of its file as they are.
    pub const IMAGE: Tag = Tag(*b"IMAG");
    /// In place of a material: a parent, and the differences from it.
    pub const INSTANCE: Tag = Tag(*b"INST");

    const KNOWN: &[Tag] = &[Tag::MATERIAL, Tag::INSTANCE, Tag::IMAGE];

    /// What stands before contents of this length.
    pub fn header(self, length: usize) -> [u8; HEADER_BYTES] {
        let mut header = [0; HEADER_BYTES];
        header[..4].copy_from_slice(&self.0);
        header[4..].copy_from_slice(&(length as u64).to_le_bytes());
        header
    }

    /// Adds a section of this kind to `payload`.
    pub fn append(self, contents: &impl Serialize, payload: &mut Vec<u8>) {
        let start = payload.len();
        payload.extend(self.header(0));
        encode(contents, payload);
        let (header, contents) = payload[start..].split_at_mut(HEADER_BYTES);
        header.copy_from_slice(&self.header(contents.len()));
    }
}

const HEADER_BYTES: usize = 12;

/// The sections of a payload that this release knows.
pub(super) struct Sections<'b>(Vec<(Tag, &'b [u8])>);

impl<'b> Sections<'b> {
    pub fn read(mut payload: &'b [u8]) -> Result<Sections<'b>, Diagnostic> {
        let mut sections = Vec::new();
        while !payload.is_empty() {
            let tag = Tag(take(&mut payload)?);
            let length = usize::try_from(u64::from_le_bytes(take(&mut payload)?)).ok();
            let contents = length.and_then(|length| payload.split_off(..length));
            let contents = contents.ok_or_else(|| damaged("a section runs past its end"))?;
            if Tag::KNOWN.contains(&tag) {
                sections.push((tag, contents));
            } else if !tag.0[0].is_ascii_lowercase() {
                let tag = tag.0.escape_ascii();
                return Err(too_new(format_args!("it has a section `{tag}`")));
            }
        }
        Ok(Sections(sections))
    }

    /// The contents of each section of a kind, in the file's order.
    pub fn all(&self, tag: Tag) -> impl Iterator<Item = &'b [u8]> {
        let sections = self.0.iter().filter(move |section| section.0 == tag);
        sections.map(|section| section.1)
    }

    /// The section of a kind that a file has at most once, decoded.
    pub fn get<T: Deserialize<'b>>(&self, tag: Tag) -> Result<Option<T>, Diagnostic> {
        let mut sections = self.all(tag);
        match (sections.next(), sections.next()) {
            (only, None) => only.map(decode).transpose(),
            _ => Err(damaged("a section is there twice")),
        }
    }
}

pub(super) fn encode(contents: &impl Serialize, bytes: &mut Vec<u8>) {
    rmp_serde::encode::write_named(bytes, contents).expect("wire types can be written");
}

pub(super) fn decode<'b, T: Deserialize<'b>>(bytes: &'b [u8]) -> Result<T, Diagnostic> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(limits::NESTING);
    T::deserialize(&mut reader).map_err(|error| {
        let cause = error.to_string();
        // Serde tells of an unknown field or variant only in words, and then lists the known ones.
        match cause.split_once(", expected") {
            Some((unknown, _)) if unknown.starts_with("unknown ") => {
                too_new(format_args!("it has an {unknown}"))
            }
            _ => damaged(cause),
        }
    })
}
