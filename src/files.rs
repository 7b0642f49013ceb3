//! Writing files so that a reader sees the old contents or the new, never a part.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Error};

/// Replaces the file at `path` in one step, creating its folder if need be. A failed or killed
/// write leaves the earlier file whole.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let path = path.as_ref();
    replace(path, bytes.as_ref()).map_err(|cause| {
        Diagnostic::error(Code::Io, format!("cannot write the file: {cause}"))
            .in_file(path)
            .into()
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a device or a pipe would destroy it.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path
        .parent()
        .filter(|folder| *folder != Path::new(""))
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Made by hand, because tempfile's own files are readable by their owner alone.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
