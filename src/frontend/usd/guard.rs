//! Turns the failures of `openusd` into diagnostics. On a damaged file it may panic.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Result;
use super::layers::MARK;
use crate::diagnostic::{Code, Diagnostic};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`. The process's panic hook still hears of every panic but those that are caught here.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let ours = file!().split("frontend").next().unwrap_or_default();
            let is_ours = info.location().is_some_and(|x| x.file().starts_with(ours));
            if is_ours || !IS_GUARDED.get() || cfg!(panic = "abort") {
                earlier(info);
            }
        }));
    });
    let outer = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(outer);
    outcome.unwrap_or_else(|payload| {
        if let Some(refusal) = payload.downcast_ref::<Diagnostic>() {
            return Err(refusal.clone());
        }
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(payload.downcast_ref::<&str>().copied());
        Err(damaged(cause.unwrap_or("the cause is unknown")))
    })
}

/// Leaves `openusd` from inside one of its calls of us, for the nearest [`guarded`].
pub(super) fn abandon(refusal: Diagnostic) -> ! {
    // Where nothing unwinds, as in a browser, only the hook can pass the reason on.
    if cfg!(panic = "abort") {
        panic!("{}", refusal.message());
    }
    panic::resume_unwind(Box::new(refusal))
}

pub(super) fn damaged(cause: impl Display) -> Diagnostic {
    let message = format!("a layer of the stage is damaged: {cause:#}");
    Diagnostic::error(Code::Corrupt, message.replace(MARK, ""))
}
