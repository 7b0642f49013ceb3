use super::Import;
use crate::dag::Dag;
use crate::diagnostic::{Code, Diagnostic};

pub(super) fn import(import: &mut Import<'_>) -> Option<Dag> {
    import.report(Diagnostic::error(
        Code::Unsupported,
        "this format has no reader",
    ));
    None
}
