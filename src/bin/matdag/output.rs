//! Where results go.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use matdag::{Code, Diagnostic};

use crate::report::Failure;

/// The flag of every command that has one result.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct OutputArgs {
    /// The file to write, in place of stdout
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
}

impl OutputArgs {
    /// `None` for stdout.
    pub fn file(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !is_stdout(path))
    }

    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        match self.file() {
            Some(path) => write(path, bytes),
            None => print(bytes),
        }
    }
}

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

/// Replaces a file in one step.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    if is_stdout(path) {
        print(bytes)
    } else {
        Ok(matdag::write_atomically(path, bytes)?)
    }
}

fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}
