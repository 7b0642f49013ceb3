//! Work for all cores.

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::failure::Result;

/// Runs `work` without the GIL, on threads of its own. rayon's global pool would hang in a process
/// that `multiprocessing` has forked.
pub fn on_all_cores<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| {
        let pool = rayon::ThreadPoolBuilder::new().build();
        pool.map_err(|cause| PyOSError::new_err(cause.to_string()))?
            .install(work)
    })
}
