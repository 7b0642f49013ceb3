//! Diagnostics on their way to Python.

use matdag::{Code, Diagnostic, Location};
use pyo3::prelude::*;

pyo3::import_exception!(matdag._diagnostics, Error);

pub type Result<T> = std::result::Result<T, Failure>;

/// A result and its warnings.
pub type Warned<T> = (T, Vec<Record>);

/// An exception. It can be made without the GIL.
pub struct Failure(PyErr);

impl From<matdag::Error> for Failure {
    fn from(error: matdag::Error) -> Failure {
        Failure(Error::new_err((records(error.diagnostics()),)))
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        matdag::Error::from(diagnostic).into()
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Failure {
        Failure(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> PyErr {
        failure.0
    }
}

/// The fields of Python's `Diagnostic`, in order.
#[derive(IntoPyObject)]
pub struct Record(
    &'static str,
    &'static str,
    String,
    Option<String>,
    Option<usize>,
    Option<usize>,
    Option<String>,
    Option<String>,
    Option<String>,
    Option<String>,
    String,
);

fn record(own: &Diagnostic) -> Record {
    Record(
        own.severity().name(),
        own.code().name(),
        own.message().into(),
        own.file().map(|file| file.display().to_string()),
        own.location().map(Location::line),
        own.location().map(Location::column),
        own.node().map(Into::into),
        own.input().map(Into::into),
        own.suggestion().map(Into::into),
        own.help().map(Into::into),
        own.to_string(),
    )
}

pub fn records<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Vec<Record> {
    diagnostics.into_iter().map(record).collect()
}

/// The warning that a material, or else a file, is passed over.
pub fn left_out(material: Option<&str>, error: &matdag::Error) -> Record {
    let subject = material.map_or("a file".into(), |name| format!("`{name}`"));
    let message = format!("{subject} is left out: {error}");
    record(&Diagnostic::warning(Code::Dropped, message))
}
