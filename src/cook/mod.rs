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
mod depfile;
mod discover;
mod embedded;
mod envelope;
mod file;
mod inquiries;
mod link;
mod manifest;
mod names;
mod open;
mod report;
mod sections;
#[cfg(feature = "naga")]
mod shaders;
mod source;
mod version1;
mod wire;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

#[cfg(feature = "gpu")]
pub(crate) use envelope::Envelope;
pub use file::COOKED_VERSION;
pub use manifest::{Manifest, ManifestEntry, ManifestShader, ManifestTranslation};
pub use report::{CookReport, FileReport};
pub use source::{Cooked, CookedSource, cook_source};

use crate::compile::CompileOptions;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::{folder_of, real, resolved, way_to};
use crate::frontend::instance::{InstanceAsset, Lineage};
use crate::frontend::{ImportOptions, material_names};
use crate::material::missing_images;
use crate::parallel::map;
use crate::source::{Location, Source};
pub use discover::sources;
use discover::{Found, Input};
use names::Names;
use source::Outcome;
use writer::{Writer, Written};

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
    /// Whether an instance asset whose parent is cooked too is stored as its differences from that.
    /// Such a file is tiny, but [`CompiledMaterial::from_cooked`](crate::CompiledMaterial::from_cooked)
    /// cannot load it alone.
    pub link_instances: bool,
    /// The WGSL of each pass. [`cook`] joins every distinct shader with each, and writes the whole.
    #[cfg(feature = "naga")]
    pub hosts: Vec<Source>,
    /// The languages that it writes them in; WGSL if there is none. With no host, it writes the
    /// complete modules in these.
    #[cfg(feature = "naga")]
    pub targets: Vec<crate::backend::wgsl::Language>,
}

/// Cooks the files, and the material files under the folders, of `paths` into the folder `out`.
///
/// Each file is written as soon as it is cooked. A bad file does not stop the others: its errors are in the report. `progress` is told how many
/// files are done, and how many there are.
pub fn cook(
    paths: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
    options: &CookOptions,
    progress: impl Fn(usize, usize) + Sync,
) -> Result<CookReport, Error> {
    let (out, start) = (out.as_ref(), Instant::now());
    #[cfg(feature = "naga")]
    shaders::check(options)?;
    std::fs::create_dir_all(out).map_err(|cause| {
        Diagnostic::error(Code::Io, format!("cannot create the folder: {cause}")).in_file(out)
    })?;
    let (manifest_path, cache) = (
        real(&manifest::claim(out)?),
        options.cache.as_deref().map(real),
    );
    let is_product = |path: &Path| path == manifest_path || is_in_cache(path, cache.as_deref());
    let Found { inputs, folders } = discover::search(paths, is_product);
    let real_out = real(out);
    let ways = Vec::from_iter(
        inputs
            .iter()
            .map(|input| way_to(&input.resolved, &real_out)),
    );
    let ways = Vec::from_iter(ways.iter().map(String::as_str));
    let names = Names::new(&ways, |at| list(&inputs[at], options));
    let done = AtomicUsize::new(0);
    let cook_one = |at: usize, source, parent| {
        let mut writer = Writer::new(out, ways[at], &names);
        writer.parent = parent;
        let result = cook_input(&inputs[at], source, writer, options);
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, inputs.len());
        result
    };
    let all = Vec::from_iter(0..inputs.len());
    // Instances that are to be linked wait for their parents.
    let early = map(&all, |&at| {
        let source = inputs[at].open();
        let waits = options.link_instances && source.as_ref().is_ok_and(InstanceAsset::recognizes);
        (!waits).then(|| cook_one(at, source, None))
    });
    let waiting = Vec::from_iter(all.into_iter().filter(|&at| early[at].is_none()));
    let late = map(&waiting, |&at| {
        let source = inputs[at].open();
        let parent = source.as_ref().ok().and_then(|source| {
            let (root, material) = root_of(source, options)?;
            let root = inputs.binary_search_by(|input| input.resolved.cmp(&root));
            early[root.ok()?]
                .as_ref()?
                .1
                .parent(material.as_deref(), out)
        });
        cook_one(at, source, parent)
    });
    let mut late = late.into_iter();
    let results = early
        .into_iter()
        .filter_map(|own| own.or_else(|| late.next()));
    let mut report = CookReport::gather(results, out, folders);
    for file in &mut report.files {
        let settings = options.import.build.files();
        file.dependencies
            .extend(settings.map(|own| own.path().to_owned()));
    }
    #[cfg(feature = "naga")]
    shaders::write(&mut report, &ways, options);
    report.time = start.elapsed();
    // A cook that has made nothing leaves the manifest of an earlier one alone.
    if !report.manifest.materials().is_empty() {
        report.manifest.save()?;
    }
    // After a failure there may be no manifest to date.
    _ = report.stamp();
    Ok(report)
}

/// Whether `path` is one of the folders that the cache files its entries in.
fn is_in_cache(path: &Path, cache: Option<&Path>) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    cache.is_some()
        && path.parent() == cache
        && name.len() == 2
        && name.iter().all(u8::is_ascii_hexdigit)
}

/// The names of an input's materials; `None` if they cannot be told.
fn list(input: &Input, options: &CookOptions) -> Option<Vec<String>> {
    if input.problem.is_some() {
        return Some(Vec::new());
    }
    let source = Source::open(&input.path).ok()?;
    match is_stray(input, &source) {
        true => Some(Vec::new()),
        false => material_names(&source, &options.import).ok(),
    }
}

/// The file that an instance goes back to, and the material that it takes from there.
fn root_of(instance: &Source, options: &CookOptions) -> Option<(PathBuf, Option<String>)> {
    let read = |path: &Path| {
        Ok(Source::from_bytes(
            path,
            options.import.resolver.read(path)?,
        ))
    };
    let lineage = Lineage::trace(instance, read).ok()?;
    Some((resolved(lineage.root.path()), lineage.material()))
}

fn is_stray(input: &Input, source: &Source) -> bool {
    !input.named && discover::is_other_json(source)
}

fn cook_input(
    input: &Input,
    source: Result<Source, Error>,
    mut writer: Writer<'_>,
    options: &CookOptions,
) -> (FileReport, Written) {
    let start = Instant::now();
    let mut outcome = match &source {
        Ok(source) => source::cook_into(&mut writer, source, options),
        Err(error) => Outcome {
            diagnostics: error.diagnostics().to_vec(),
            ..Outcome::default()
        },
    };
    let mut written = writer.finish(|| source.as_ref().is_ok_and(InstanceAsset::recognizes));
    let is_stray = written.materials.is_empty() && source.is_ok_and(|own| is_stray(input, &own));
    if is_stray {
        outcome.diagnostics = vec![source::no_material()];
    }
    // This is no part of a cached result, since an image can come and go.
    let (images, folder) = (std::mem::take(&mut written.images), folder_of(&input.path));
    let named = images.iter().map(|(name, file)| (&**name, &**file));
    outcome.diagnostics.extend(missing_images(named, folder));
    let diagnostics = outcome.diagnostics.into_iter();
    let report = FileReport {
        source: input.path.clone(),
        materials: written.materials.len(),
        cached: outcome.cached,
        time: start.elapsed(),
        diagnostics: diagnostics
            .map(|own| light(own.in_file(&input.path)))
            .collect(),
        dependencies: outcome.inquiries.files(),
        places: outcome.inquiries.places(),
        images: images.iter().map(|(_, file)| folder.join(file)).collect(),
        is_stray,
    };
    (report, written)
}

/// A diagnostic holds the text of its file. The report of many large files must not hold them all.
fn light(diagnostic: Diagnostic) -> Diagnostic {
    const LONGEST_TEXT: usize = 256 << 10;
    match diagnostic.location() {
        Some(at) if at.source().text().len() > LONGEST_TEXT => {
            let place = Location::without_text(at.source().path(), at.line(), at.column());
            diagnostic.at(place)
        }
        _ => diagnostic,
    }
}
