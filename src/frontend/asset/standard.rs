//! The standard library: a graph asset of functions that is built into the crate.

use std::sync::{Arc, LazyLock};

use crate::diagnostic::Diagnostic;
use crate::frontend::json::Document;
use crate::source::Source;

/// What `imports` has in place of a path.
pub(super) const NAME: &str = "matdag:std";

/// Parsed when an asset first imports it.
pub(super) fn document() -> Arc<Document> {
    static DOCUMENT: LazyLock<Arc<Document>> = LazyLock::new(|| {
        let source = Source::from_text(NAME, include_str!("standard.json"));
        Arc::new(Document::parse(&source, &[]).expect("the standard library is JSON"))
    });
    DOCUMENT.clone()
}

/// Adds help to the error of an unknown call, if the standard library has the function `name`.
#[cold]
pub(super) fn hinting(error: Diagnostic, name: &str) -> Diagnostic {
    let document = document();
    match document
        .root()
        .get("functions")
        .and_then(|all| all.get(name))
    {
        Some(_) => error.with_help(format!(
            "write `std.{name}`, with `\"imports\": {{ \"std\": \"{NAME}\" }}`"
        )),
        None => error,
    }
}
