//! Writing the materials of one source into the output folder, as they come.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use super::embedded::{ImageHash, SharedImages};
use super::envelope::checksum;
use super::file::{self, seal_link};
use super::link::{Link, Parent};
use super::manifest::Summary;
use super::names::{Names, SourceNames};
use super::source::Sink;
use super::{Cooked, ManifestEntry};
use crate::compile::CompiledMaterial;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::{real, write_atomically};
use crate::resolver::{FileSystem, Resolver, check_length};
use crate::source::Source;

/// What became of the materials of one source.
#[derive(Default)]
pub(super) struct Written {
    /// Each material, with the error if its file could not be written.
    pub materials: Vec<(ManifestEntry, Result<(), Error>)>,
    /// The files of the embedded images that they share.
    pub shared_images: Vec<String>,
    /// The other images that they name, each after its parameter.
    pub images: BTreeSet<(String, String)>,
}

impl Written {
    /// The material of this name, or else the first, as it lies in `out`.
    pub fn parent(&self, name: Option<&str>, out: &Path) -> Option<Parent> {
        let is_wanted =
            |(entry, _): &&(ManifestEntry, _)| name.is_none_or(|name| name == entry.name);
        let (entry, outcome) = self.materials.iter().find(is_wanted)?;
        outcome.as_ref().ok()?;
        let source = Source::open(out.join(&entry.file)).ok()?;
        Some(Parent {
            file: entry.file.clone(),
            checksum: checksum(source.bytes()),
            material: file::open(&source, &SharedImages::new(out), &FileSystem).ok()?,
        })
    }
}

pub(super) struct Writer<'w> {
    out: &'w Path,
    /// The way from there to the source.
    source: &'w str,
    names: SourceNames<'w>,
    /// Materials with embedded images, until it is known which of those are shared.
    waiting: Vec<(usize, Cooked)>,
    written: Written,
    /// What the source, which is an instance, may be linked to.
    pub parent: Option<Parent>,
}

impl<'w> Writer<'w> {
    pub fn new(out: &'w Path, source: &'w str, names: &'w Names) -> Writer<'w> {
        Writer {
            out,
            source,
            names: names.of(source),
            waiting: Vec::new(),
            written: Written::default(),
            parent: None,
        }
    }

    /// Writes what is still waiting. An image that several materials use goes beside their files,
    /// and so does each that `is_inherited` from another source.
    pub fn finish(mut self, is_inherited: impl FnOnce() -> bool) -> Written {
        let is_inherited = !self.waiting.is_empty() && is_inherited();
        let (mut seen, mut shared) = (HashSet::new(), BTreeMap::<ImageHash, _>::new());
        for image in self.waiting.iter().flat_map(|(_, own)| &own.packed.images) {
            if !seen.insert(image.hash) || is_inherited {
                let write =
                    || write_if_changed(&self.out.join(image.hash.file_name()), &image.bytes);
                shared.entry(image.hash).or_insert_with(write);
            }
        }
        for (at, Cooked { packed, .. }) in &self.waiting {
            let (entry, outcome) = &mut self.written.materials[*at];
            let mut needed = (packed.images.iter()).filter_map(|image| shared.get(&image.hash));
            *outcome = needed.try_for_each(Clone::clone).and_then(|()| {
                let bytes = packed.seal(|hash| !shared.contains_key(&hash));
                write_if_changed(&self.out.join(&entry.file), &bytes)
            });
        }
        self.written.shared_images = shared.into_keys().map(ImageHash::file_name).collect();
        self.written
    }
}

impl Sink for Writer<'_> {
    fn expect(&mut self, names: &[&str]) {
        self.names.expect(names);
    }

    fn take(&mut self, mut cooked: Cooked) {
        let file = self.names.file(cooked.name());
        let mut entry = ManifestEntry::new(&cooked.summary, &file, self.source);
        self.written.images.extend(cooked.summary.images.drain(..));
        let outcome = self.names.claim(&file).and_then(|()| {
            if let Some(parent) = &self.parent
                && let Some((link, linked)) =
                    Link::new(&CompiledMaterial::from_cooked(cooked.bytes())?, parent)
            {
                // Its variants are in the parent's order.
                entry = ManifestEntry::new(&Summary::new(&linked), &file, self.source);
                entry.parent = Some(parent.file.clone());
                return write_if_changed(&self.out.join(&file), &seal_link(&link));
            }
            if cooked.packed.images.is_empty() {
                return write_if_changed(&self.out.join(&file), cooked.bytes());
            }
            self.waiting.push((self.written.materials.len(), cooked));
            Ok(())
        });
        self.written.materials.push((entry, outcome));
    }
}

/// Leaves an equal file untouched, so that what is built from it is not built again.
pub(super) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let is_as_long = fs::metadata(path).is_ok_and(|old| old.len() == bytes.len() as u64);
    if is_as_long && FileSystem.read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    write_product(path, bytes)
}

/// Writes a file whose name the cook chose, if it can be read back and harms no other.
pub(super) fn write_product(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let refusal = |code, cause: String| {
        Diagnostic::error(code, format!("cannot write the file: {cause}")).in_file(path)
    };
    check_length(path, bytes.len() as u64)
        .map_err(|cause| refusal(Code::Limit, cause.to_string()))?;
    if let Some(behind) = path.is_symlink().then(|| real(path))
        && behind.file_name() != path.file_name()
    {
        let cause = format!("it is a link to `{}`, which is another", behind.display());
        return Err(refusal(Code::Io, cause).into());
    }
    write_atomically(path, bytes)
}
