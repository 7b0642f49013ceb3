//! Where results go. Every file is written through [`write_all`], which spares the run's inputs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use matdag::{Code, Diagnostic, FileGuard};

use crate::report::Failure;

/// What the run has read and written. `input::open` and the methods of `InputArgs` add to it.
pub static GUARD: LazyLock<Arc<FileGuard>> = LazyLock::new(Arc::default);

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

/// Replaces a file in one step, unless the run has read or written it.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    write_all(&[(path, bytes.as_ref())])
}

/// [`write`] for several files, of which none is written if one is refused.
pub fn write_all(outputs: &[(&Path, &[u8])]) -> Result<(), Failure> {
    let (printed, files): (Vec<_>, Vec<_>) = outputs.iter().partition(|(path, _)| is_stdout(path));
    GUARD.write(&files)?;
    printed.into_iter().try_for_each(|(_, bytes)| print(bytes))
}

/// Refuses, before long work, what [`write_all`] is already known to refuse.
pub fn check<'p>(outputs: impl IntoIterator<Item = &'p Path>) -> Result<(), Failure> {
    let (printed, files): (Vec<_>, Vec<_>) = outputs.into_iter().partition(|path| is_stdout(path));
    if printed.len() > 1 {
        return Err(Failure::Usage("only one output can go to stdout".into()));
    }
    Ok(GUARD.check(files)?)
}

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}
