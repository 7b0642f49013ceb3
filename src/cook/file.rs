//! The `.mdag` file: an envelope around sections.

use std::sync::Arc;

use super::embedded::{Embedded, ImageHash, ImagePool, SharedImages};
use super::envelope::{Envelope, checksum, damaged};
use super::link::Link;
use super::sections::{Sections, Tag};
use super::version1;
use super::wire::WireMaterial;
use crate::compile::CompiledMaterial;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::source::{Resolver, Source};

/// The version of the cooked format that is written. Version 1 is read too.
pub const COOKED_VERSION: u32 = 2;

const FILE: Envelope = Envelope {
    magic: *b"MDAG",
    version: COOKED_VERSION,
};

/// A cooked material, before it is known which of its images other materials share.
#[derive(Clone, Debug)]
pub(super) struct Packed {
    /// All sections but the images.
    pub sections: Vec<u8>,
    pub images: Vec<Embedded>,
}

impl Packed {
    pub fn new(material: &CompiledMaterial, pool: &ImagePool) -> Packed {
        let (stored, images) = WireMaterial::new(material, pool);
        let mut sections = Vec::with_capacity(2 * material.wgsl().len());
        Tag::MATERIAL.append(&stored, &mut sections);
        Packed { sections, images }
    }

    /// The file, with those of its images that it `holds`.
    pub fn seal(&self, holds: impl Fn(ImageHash) -> bool) -> Vec<u8> {
        let held = self.images.iter().filter(|image| holds(image.hash));
        let held = Vec::from_iter(held.map(|image| (image.header(), &image.bytes)));
        let mut parts = vec![&self.sections[..]];
        parts.extend(held.iter().flat_map(|(header, bytes)| [header, &bytes[..]]));
        FILE.seal(&parts)
    }
}

/// The file of a linked instance.
pub(super) fn seal_link(link: &Link) -> Vec<u8> {
    let mut sections = Vec::new();
    Tag::INSTANCE.append(link, &mut sections);
    FILE.seal(&[&sections])
}

/// Loads a cooked file with what lies beside it: the images that it shares, and its parent.
pub(super) fn open(
    source: &Source,
    shared: &SharedImages,
    resolver: &dyn Resolver,
) -> Result<CompiledMaterial, Error> {
    let read = |file: &[u8]| load(file, |hash| shared.read(hash, resolver).map(Some));
    let follow = |link: Link| {
        let path = source.path().with_file_name(&link.parent);
        let file = resolver.read(&path).map_err(|cause| {
            let message = format!("cannot read its parent `{}`: {cause}", path.display());
            Diagnostic::error(Code::Io, message).with_help("keep the files of a cook together")
        })?;
        match read(&file).map_err(|error| error.in_file(&path))? {
            Contents::Whole(parent) if checksum(&file) == link.checksum => link.apply(&parent),
            _ => {
                let message = format!("its parent `{}` has been cooked again", link.parent);
                Err(Diagnostic::error(Code::Corrupt, message).with_help("cook both together"))
            }
        }
    };
    let material = read(source.bytes()).and_then(|contents| match contents {
        Contents::Whole(material) => Ok(material),
        Contents::Linked(link) => follow(link),
    });
    Ok(material.map_err(|error| error.in_file(source.path()))?)
}

enum Contents {
    Whole(CompiledMaterial),
    Linked(Link),
}

/// `beside` is asked for the images that the file does not hold.
fn load(
    file: &[u8],
    beside: impl Fn(ImageHash) -> Result<Option<Arc<[u8]>>, Diagnostic>,
) -> Result<Contents, Diagnostic> {
    let upgraded;
    let sections = Sections::read(if version1::FILE.fits(file) {
        upgraded = version1::upgrade(file)?;
        &upgraded
    } else {
        FILE.open(file)?
    })?;
    if let Some(link) = sections.get::<Link>(Tag::INSTANCE)? {
        if link.parent.contains(['/', '\\', ':']) {
            return Err(damaged("its parent lies in another folder"));
        }
        return Ok(Contents::Linked(link));
    }
    let stored: Option<WireMaterial<'_>> = sections.get(Tag::MATERIAL)?;
    let stored = stored.ok_or_else(|| damaged("it holds no material"))?;
    let held = Embedded::read_all(&sections)?;
    let material = stored.load(|hash| match held.get(&hash) {
        Some(bytes) => Ok(Some(bytes.clone())),
        None => beside(hash),
    });
    material.map(Contents::Whole)
}

impl CompiledMaterial {
    /// The contents of a `.mdag` file, with its embedded images. It holds no warnings and no timings.
    pub fn to_cooked(&self) -> Vec<u8> {
        Packed::new(self, &ImagePool::default()).seal(|_| true)
    }

    /// Loads and verifies the contents of a `.mdag` file, with no front end and no compiling.
    ///
    /// A cook puts an embedded image that several materials share beside their files. Here it
    /// becomes the texture's `file`, with a warning; [`Manifest::load`](super::Manifest::load) and
    /// [`Instance::open`](crate::Instance::open) embed it again. Only they load a
    /// [linked instance](super::CookOptions::link_instances).
    pub fn from_cooked(bytes: &[u8]) -> Result<CompiledMaterial, Error> {
        match load(bytes, |_| Ok(None))? {
            Contents::Whole(material) => Ok(material),
            Contents::Linked(Link { parent, .. }) => {
                let message = format!("this instance holds only its differences from `{parent}`");
                let help = "`Manifest::load` and `Instance::from_cooked_with` read both";
                Err(Diagnostic::error(Code::Unsupported, message)
                    .with_help(help)
                    .into())
            }
        }
    }
}
