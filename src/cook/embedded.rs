//! Embedded images, which a cooked material names by their hash so that each is stored once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use super::envelope::{damaged, take};
use super::sections::{Sections, Tag};
use crate::diagnostic::{Code, Diagnostic};
use crate::material::{Parameter, ParameterKind};
use crate::resolver::Resolver;

/// The hash of an image file's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct ImageHash([u8; 16]);

impl ImageHash {
    pub fn of(bytes: &[u8]) -> ImageHash {
        ImageHash(XxHash3_128::oneshot(bytes).to_le_bytes())
    }

    /// The name of the image where it lies beside the cooked files that share it.
    pub fn file_name(self) -> String {
        format!("{:032x}.image", u128::from_le_bytes(self.0))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Embedded {
    pub hash: ImageHash,
    pub bytes: Arc<[u8]>,
}

/// The shared images in the folder of some cooked files. Each is in memory once.
#[derive(Clone, Debug)]
pub(super) struct SharedImages {
    folder: PathBuf,
    loaded: Arc<Mutex<HashMap<ImageHash, Weak<[u8]>>>>,
}

impl SharedImages {
    pub fn new(folder: &Path) -> SharedImages {
        SharedImages {
            folder: folder.to_owned(),
            loaded: Arc::default(),
        }
    }

    pub fn read(&self, hash: ImageHash, resolver: &dyn Resolver) -> Result<Arc<[u8]>, Diagnostic> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = loaded.get(&hash).and_then(Weak::upgrade) {
            return Ok(bytes);
        }
        let path = self.folder.join(hash.file_name());
        let bytes = resolver.read(&path).map_err(|cause| {
            let message = format!("cannot read its image `{}`: {cause}", path.display());
            Diagnostic::error(Code::Io, message).with_help("keep the files of a cook together")
        })?;
        if ImageHash::of(&bytes) != hash {
            return Err(damaged("its contents do not match its name").in_file(path));
        }
        let bytes = Arc::from(bytes);
        loaded.insert(hash, Arc::downgrade(&bytes));
        Ok(bytes)
    }
}

impl Embedded {
    /// What stands before the bytes in the image's section.
    pub fn header(&self) -> Vec<u8> {
        let hash = &self.hash.0;
        [&Tag::IMAGE.header(hash.len() + self.bytes.len())[..], hash].concat()
    }

    /// The images that a file holds.
    pub fn read_all(sections: &Sections<'_>) -> Result<HashMap<ImageHash, Arc<[u8]>>, Diagnostic> {
        let read = |mut contents| Ok((ImageHash(take(&mut contents)?), Arc::from(contents)));
        sections.all(Tag::IMAGE).map(read).collect()
    }
}

/// The images of the materials of one source. Each is hashed once, and kept once.
#[derive(Default)]
pub(super) struct ImagePool {
    by_hash: RefCell<HashMap<ImageHash, Arc<[u8]>>>,
    /// The addresses of those images, which stay theirs while they are kept.
    hashes: RefCell<HashMap<*const u8, ImageHash>>,
}

impl ImagePool {
    fn intern(&self, bytes: Arc<[u8]>) -> Embedded {
        let (mut by_hash, mut hashes) = (self.by_hash.borrow_mut(), self.hashes.borrow_mut());
        let known = hashes.get(&bytes.as_ptr()).copied();
        let hash = known.unwrap_or_else(|| ImageHash::of(&bytes));
        let bytes = by_hash.entry(hash).or_insert(bytes).clone();
        hashes.insert(bytes.as_ptr(), hash);
        Embedded { hash, bytes }
    }
}

/// A texture parameter whose image is embedded.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ImageUse {
    parameter: u32,
    hash: ImageHash,
}

/// Takes the embedded images out of `parameters`, each once.
pub(super) fn detach(
    parameters: &mut [Parameter],
    pool: &ImagePool,
) -> (Vec<ImageUse>, Vec<Embedded>) {
    let (mut uses, mut images) = (Vec::new(), Vec::new());
    for (parameter, Parameter { kind, .. }) in (0..).zip(parameters) {
        if let ParameterKind::Texture(texture) = kind
            && let Some(bytes) = texture.embedded.take()
        {
            let image = pool.intern(bytes);
            let hash = image.hash;
            uses.push(ImageUse { parameter, hash });
            images.push(image);
        }
    }
    images.sort_by_key(|image| image.hash);
    images.dedup_by_key(|image| image.hash);
    (uses, images)
}

/// The inverse of [`detach`]. An image that `find` does not give becomes the texture's file, with
/// a warning.
pub(super) fn attach(
    parameters: &mut [Parameter],
    uses: &[ImageUse],
    mut find: impl FnMut(ImageHash) -> Result<Option<Arc<[u8]>>, Diagnostic>,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut warnings = Vec::new();
    for &ImageUse { parameter, hash } in uses {
        let Some(Parameter {
            name,
            kind: ParameterKind::Texture(texture),
            ..
        }) = parameters.get_mut(parameter as usize)
        else {
            return Err(damaged("an image belongs to no texture"));
        };
        texture.embedded = find(hash)?;
        if texture.embedded.is_none() {
            let file = texture.file.insert(hash.file_name());
            let message = format!("the image of `{name}` is `{file}`, beside the cooked file");
            let help = "`Manifest::load` and `Instance::open` read it from there";
            warnings.push(Diagnostic::warning(Code::Image, message).with_help(help));
        }
    }
    Ok(warnings)
}
