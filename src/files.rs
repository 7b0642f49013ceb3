//! Writing files so that a reader sees the old contents or the new, never a part.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Error};
use crate::limits;

/// Replaces the file at `path` in one step, creating its folder if need be. A failed or killed
/// write leaves the earlier file whole. The file keeps its mode, and a read-only one is refused.
#[doc(hidden)] // For the binary.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, bytes.as_ref()).map_err(|cause| cannot_write(path, &cause))
}

/// Fails as [`write_atomically`] would for a read-only file.
pub(crate) fn check_writable(path: &Path) -> Result<(), Error> {
    (writable(path).map(drop)).map_err(|cause| cannot_write(path, &cause))
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    let error = Diagnostic::error(Code::Io, format!("cannot write the file: {cause}"));
    error.in_file(path).into()
}

/// The metadata of what is at `path`, if anything is. A rename would ask only for the folder's leave.
fn writable(path: &Path) -> io::Result<Option<fs::Metadata>> {
    let metadata = fs::metadata(path).ok();
    if let Some(file) = metadata.as_ref().filter(|metadata| metadata.is_file()) {
        if file.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        fs::File::options().write(true).open(path)?;
    }
    Ok(metadata)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = writable(path)?;
    // Renaming over a device or a pipe would destroy it.
    if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    // A link stays, and the file behind it is replaced.
    let behind = path.is_symlink().then(|| real(path));
    let path = behind.as_deref().unwrap_or(path);
    let folder = path
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand, because tempfile's own files are readable by their owner alone.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(earlier) = earlier {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only some users may give a file away, and the others still may replace it.
            _ = fchown(file.as_file(), None, Some(earlier.gid()));
            _ = fchown(file.as_file(), Some(earlier.uid()), None);
        }
        file.as_file().set_permissions(earlier.permissions())?;
    }
    // Past tempfile, whose errors name a file that will be gone.
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// The folder that names in the file at `path` are relative to.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The path without `.` and, where it can be, without `..`. It asks no file system.
pub(crate) fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(component),
        }
    }
    tidy
}

/// An absolute path, with links and `..` resolved in as many of its folders as exist.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    // A browser has no working folder, so there paths start at the root.
    let path = std::path::absolute(Path::new(".").join(path))
        .unwrap_or_else(|_| Path::new("/").join(path));
    let mut folders = path.ancestors().skip(usize::from(!path.is_dir()));
    let real = folders.find_map(|folder| {
        Some(
            fs::canonicalize(folder)
                .ok()?
                .join(path.strip_prefix(folder).ok()?),
        )
    });
    real.unwrap_or(path)
}

/// The file that a write to `path` reaches, through any links, even if it does not exist yet.
pub(crate) fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| {
        let behind = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
        let chain = std::iter::successors(Some(path.to_owned()), behind);
        let last = chain.take(limits::INCLUDE_DEPTH).last().unwrap_or_default();
        // A folder that is still to be made can be left again by `..`.
        let tidy = tidied(&resolved(&last));
        fs::canonicalize(&tidy).unwrap_or(tidy)
    })
}

/// The way from `folder` to `path`, with forward slashes.
pub(crate) fn relative_to(path: &Path, folder: &Path) -> String {
    way_to(&resolved(path), &resolved(folder))
}

/// [`relative_to`] for paths that are [`resolved`] already.
pub(crate) fn way_to(path: &Path, folder: &Path) -> String {
    let shared = path
        .components()
        .zip(folder.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    // No way leads from one drive to another.
    let way: PathBuf = if shared == 0 && path.is_absolute() {
        path.to_owned()
    } else {
        up.chain(path.components().skip(shared)).collect()
    };
    way.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file stem that is safe on every file system. Where characters had to go, a hash keeps
/// different names apart.
pub(crate) fn safe_stem(wanted: &str) -> String {
    const LONGEST: usize = 100;
    let keep = |(at, c): (usize, char)| {
        if c.is_ascii_alphanumeric() || (c == '-' && at > 0) {
            c
        } else {
            '_'
        }
    };
    let safe: String = wanted.chars().take(LONGEST).enumerate().map(keep).collect();
    if safe == wanted && !safe.is_empty() && !is_device_on_windows(&safe) {
        safe
    } else {
        marked(&safe, wanted)
    }
}

/// `stem` with a short hash of `identity`.
fn marked(stem: &str, identity: &str) -> String {
    format!(
        "{stem}_{:08x}",
        twox_hash::XxHash3_128::oneshot(identity.as_bytes()) as u32
    )
}

fn is_device_on_windows(name: &str) -> bool {
    matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}
