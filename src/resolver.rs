//! How an import reaches the files beside its source.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::files::{resolved, tidied};
use crate::limits;
use crate::source::has_extension;

/// Supplies the files that a material includes or imports. An engine can serve them from an
/// archive or from memory.
pub trait Resolver: Send + Sync {
    /// The bytes of the file at `path`.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// What a folder of the search path holds, in any order. By default the local file system
    /// tells, and a link to a folder is not followed.
    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let entry = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok(match entry.file_type()?.is_dir() {
                true => FolderEntry::Folder(entry.path()),
                false => FolderEntry::File(entry.path()),
            })
        };
        fs::read_dir(folder)?.map(entry).collect()
    }

    /// One spelling for all the paths of a file or folder. By default the local file system is
    /// asked for links among its folders, after which `..` leads elsewhere than it seems to.
    fn identify(&self, path: &Path) -> PathBuf {
        tidied(&resolved(path))
    }
}

/// Something in a folder, with the folder's path in front of its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FolderEntry {
    /// A file.
    File(PathBuf),
    /// A folder.
    Folder(PathBuf),
}

impl FolderEntry {
    /// Its path.
    pub fn path(&self) -> &Path {
        let (FolderEntry::File(path) | FolderEntry::Folder(path)) = self;
        path
    }
}

/// The default [`Resolver`]: regular local files up to [`limits::FILE_BYTES`], and images and
/// cooked materials up to [`limits::BINARY_FILE_BYTES`].
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Resolver for FileSystem {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Asked before opening, because opening a named pipe blocks.
        let metadata =
            fs::metadata(path).map_err(|cause| match path.to_string_lossy().contains("://") {
                true => io::Error::other("it is a URL, and only local files are read"),
                false => cause,
            })?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        check_length(path, metadata.len())?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)?
            .take(length_limit(path))
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Refuses a length at which a file of this name is not read.
pub(crate) fn check_length(path: &Path, length: u64) -> io::Result<()> {
    let limit = length_limit(path);
    if length <= limit {
        return Ok(());
    }
    let message = format!("it is larger than the limit of {} MiB", limit >> 20);
    Err(io::Error::other(message))
}

/// A graph takes several times its length in memory. These formats take about their own.
fn length_limit(path: &Path) -> u64 {
    const BINARY: [&str; 18] = [
        "png", "jpg", "jpeg", "exr", "hdr", "tga", "bmp", "tif", "tiff", "webp", "ktx2", "dds",
        "image", "mdag", "cached", "usd", "usdc", "usdz",
    ];
    match BINARY.iter().any(|own| has_extension(path, own)) {
        true => limits::BINARY_FILE_BYTES,
        false => limits::FILE_BYTES,
    }
}
