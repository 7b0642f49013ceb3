//! Cooking: files and folders in; one `.mdag` file for each material, and a manifest, out.
//!
//! ```
//! use matdag::cook::{self, CookOptions, Manifest};
//!
//! # let out = tempfile::tempdir().unwrap();
//! let report = cook::cook(&["fixtures/painted_metal.json"], &out, &CookOptions::default(), |_, _| {})?;
//! assert!(report.succeeded());
//!
//! let instance = Manifest::open(&out)?.load("painted_metal")?;
//! assert!(instance.shader().wgsl().contains("fn evaluate_material"));
//! # Ok::<(), matdag::Error>(())
//! ```

mod cache;
mod discover;
mod embedded;
mod envelope;
mod file;
mod manifest;
mod names;
mod open;
mod report;
mod sections;
mod source;
mod version1;
mod wire;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

#[cfg(feature = "gpu")]
pub(crate) use envelope::Envelope;
pub use file::COOKED_VERSION;
pub use manifest::{Manifest, ManifestEntry, ManifestShader};
pub use report::{CookReport, FileReport};
pub use source::{Cooked, CookedSource, cook_source};

use crate::compile::CompileOptions;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::{resolved, way_to, write_atomically};
use crate::frontend::ImportOptions;
use crate::parallel::map;
use crate::source::{FileSystem, Resolver, Source};
pub use discover::sources;
use discover::{Found, Input};

/// Settings of a cook.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CookOptions {
    /// How sources are read. Every material of a file is cooked, unless this names one.
    pub import: ImportOptions,
    /// How they are compiled.
    pub compile: CompileOptions,
    /// New defaults, by parameter name, as a person types them.
    pub defaults: Vec<(String, String)>,
    /// Whether the values of the parameters are baked in.
    pub instantiate: bool,
    /// The folder of the shader cache. Several cooks can use it at once.
    pub cache: Option<PathBuf>,
}

/// Cooks the files, and the material files under the folders, of `paths` into the folder `out`.
///
/// A bad file does not stop the others: its errors are in the report. `progress` is told how many
/// files are done, and how many there are.
pub fn cook(
    paths: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
    options: &CookOptions,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<CookReport, Error> {
    let (out, start) = (out.as_ref(), Instant::now());
    std::fs::create_dir_all(out).map_err(|cause| {
        Diagnostic::error(Code::Io, format!("cannot create the folder: {cause}")).in_file(out)
    })?;
    let manifest_path = manifest::claim(out)?;
    let mut products = vec![out, &manifest_path];
    products.extend(options.cache.as_deref());
    let Found { inputs, folders } = discover::search(paths, &products);
    let resolved_out = resolved(out);
    let done = AtomicUsize::new(0);
    let results = map(&inputs, |input| {
        let start = Instant::now();
        let result = cook_input(input, options).unwrap_or_else(CookedSource::from);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, inputs.len());
        (
            result,
            start.elapsed(),
            way_to(&input.resolved, &resolved_out),
        )
    });

    // A name depends on the other names, so nothing is written before all are known.
    let mut entries = Vec::new();
    for (at, (result, _, source)) in results.iter().enumerate() {
        entries.extend(
            result
                .materials
                .iter()
                .map(|cooked| (at, cooked, source.as_str())),
        );
    }
    let origins = entries
        .iter()
        .map(|&(at, cooked, _)| (&*inputs[at].logical, cooked.name()));
    let names = names::assign(origins);
    let jobs: Vec<_> = entries.iter().zip(names).collect();
    let written = map(&jobs, |((at, cooked, source), file)| {
        let entry = write_if_changed(&out.join(file), cooked.bytes())
            .map(|()| ManifestEntry::new(cooked, file, source));
        (*at, entry.map_err(|error| (error, file.clone())))
    });

    let reports = inputs.into_iter().zip(results);
    let mut files: Vec<_> = reports
        .map(|(input, (result, time, _))| FileReport::new(input.path, result, time))
        .collect();
    let earlier = LazyCell::new(|| Manifest::open(out));
    let mut listed = Vec::new();
    for (at, entry) in written {
        match entry {
            Ok(entry) => listed.push(entry),
            Err((error, file)) => {
                files[at].diagnostics.extend(error.into_diagnostics());
                // The file of an earlier cook is still whole, so it stays on the list.
                let mut entries = earlier.iter().flat_map(Manifest::materials);
                listed.extend(entries.find(|entry| entry.file == file).cloned());
            }
        }
    }
    let manifest = Manifest::new(out, listed);
    // A cook that has made nothing leaves the manifest of an earlier one alone.
    if !manifest.materials().is_empty() {
        manifest.save()?;
    }
    Ok(CookReport {
        manifest,
        files,
        folders,
        time: start.elapsed(),
    })
}

fn cook_input(input: &Input, options: &CookOptions) -> Result<CookedSource, Error> {
    if let Some(problem) = &input.problem {
        return Err(problem.clone().into());
    }
    let source = Source::open(&input.path)?;
    let result = cook_source(&source, options);
    let is_stray =
        || !input.named && result.materials.is_empty() && discover::is_other_json(&source);
    Ok(if is_stray() {
        CookedSource::without_materials(&source)
    } else {
        result
    })
}

/// Leaves an equal file untouched, so that what is built from it is not built again.
fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    match FileSystem.read(path) {
        Ok(old) if old == bytes => Ok(()),
        _ => write_atomically(path, bytes),
    }
}
