//! Where results go.

use std::io::{self, Write};
use std::path::Path;

use matdag::{Code, Diagnostic};

use crate::report::Failure;

/// Writes to stdout. A reader that has gone away is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(bytes.as_ref())
        .and_then(|()| stdout.flush())
    {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(Code::Io, format!("cannot write to stdout: {cause}")).into())
        }
        _ => Ok(()),
    }
}

/// Writes to the file given with `-o`, or else to stdout.
pub fn write(out: Option<&Path>, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    match out {
        Some(path) if path != Path::new("-") => Ok(matdag::write_atomically(path, bytes)?),
        _ => print(bytes),
    }
}
