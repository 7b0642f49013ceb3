//! What crosses between C and Rust: failures, strings and arrays.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub(crate) type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Bytes that the library owns. Text is UTF-8, and has no terminating zero.
#[repr(C)]
pub struct Bytes {
    /// The first byte.
    pub data: *const u8,
    /// The number of bytes.
    pub size: usize,
}

impl Bytes {
    pub(crate) fn of(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Bytes {
        let bytes = bytes.as_ref();
        Bytes {
            data: bytes.as_ptr(),
            size: bytes.len(),
        }
    }
}

/// Why this thread's last failed call failed, or "". Valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn matdag_last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|error| error.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

/// Runs the body of a call. An error or a panic becomes the last error.
pub(crate) fn guarded<T>(body: impl FnOnce() -> Outcome<T>) -> Option<T> {
    let caught = catch_unwind(AssertUnwindSafe(|| {
        body().map_err(|error| error.to_string())
    }));
    let message = match caught {
        Ok(Ok(value)) => return Some(value),
        Ok(Err(message)) => message,
        Err(panic) => {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let cause = formatted.or(panic.downcast_ref::<&str>().copied());
            format!("a bug in matdag: {}", cause.unwrap_or("it panicked"))
        }
    };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it.
    _ = LAST_ERROR.try_with(|error| error.replace(message));
    None
}

/// Runs the body of a call that writes its result to `out`.
pub(crate) fn answer<T>(
    out: Option<&mut MaybeUninit<T>>,
    body: impl FnOnce() -> Outcome<T>,
) -> bool {
    guarded(|| Ok(given(out, "out")?.write(body()?))).is_some()
}

pub(crate) fn given<T>(argument: Option<T>, name: &str) -> Outcome<T> {
    argument.ok_or_else(|| format!("`{name}` is NULL").into())
}

/// # Safety
/// `start` is null, or a string that ends in a zero and outlives `'a`.
pub(crate) unsafe fn string<'a>(start: *const c_char, name: &str) -> Outcome<&'a str> {
    // SAFETY: the caller vouches for a pointer that is not null.
    let string = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) });
    given(string, name)?
        .to_str()
        .map_err(|_| format!("`{name}` is not UTF-8").into())
}

/// # Safety
/// `start` is null, or points to `count` values that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    // SAFETY: the caller vouches for a pointer that is not null.
    let array = (!start.is_null()).then(|| unsafe { std::slice::from_raw_parts(start, count) });
    given(array, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_the_last_error() {
        assert_eq!(guarded::<()>(|| panic!("one\0two")), None);
        LAST_ERROR.with_borrow(|error| assert_eq!(&**error, c"a bug in matdag: one\\0two"));
    }
}
