//! Each distinct shader of a cook, written for each host and target.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use twox_hash::XxHash3_128;

use super::manifest::{ManifestShader, ManifestTranslation};
use super::writer::write_if_changed;
use super::{CookOptions, CookReport, FileReport, cache};
use crate::backend::wgsl::{Language, Shader, Stage, TargetReflection};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::material::wire::WireBytes;
use crate::parallel::map;
use crate::source::Source;

const FOLDER: &str = "shaders";

type Texts = Vec<(TargetReflection, WireBytes)>;

/// Hosts name files, so no two may be called alike.
pub(super) fn check(options: &CookOptions) -> Result<(), Diagnostic> {
    let name = |host: &Source| host.stem().to_lowercase();
    let clash = |host: &Source, message: String| {
        Err(Diagnostic::error(Code::Duplicate, message).in_file(host.path()))
    };
    let mut seen = HashSet::new();
    if let Some(twin) = options.hosts.iter().find(|host| !seen.insert(name(host))) {
        return clash(twin, format!("two hosts are called `{}`", twin.stem()));
    }
    let has_both = [Language::Hlsl, Language::HlslPlain]
        .iter()
        .all(|own| options.targets.contains(own));
    for host in options.hosts.iter().filter(|_| has_both) {
        if let Some(other) = name(host)
            .strip_suffix(".plain")
            .filter(|x| seen.contains(*x))
        {
            let own = host.stem();
            return clash(
                host,
                format!(
                    "the `hlsl` of the host `{own}` and the `hlsl-plain` of `{other}` would be one file"
                ),
            );
        }
    }
    Ok(())
}

/// Writes the shaders, lists them in the manifest, and gives each host a report of its own.
/// `ways` are the sources of `report.files`, as the manifest names them.
pub(super) fn write(report: &mut CookReport, ways: &[&str], options: &CookOptions) {
    let mut targets = options.targets.clone();
    targets.sort();
    targets.dedup();
    let mut hosts = Vec::from_iter(options.hosts.iter().map(Some));
    match (hosts.is_empty(), targets.is_empty()) {
        (true, true) => return,
        (true, false) => hosts.push(None),
        (false, true) => targets.push(Language::Wgsl),
        (false, false) => {}
    }
    for host in hosts {
        let (start, manifest) = (Instant::now(), &report.manifest);
        let results = map(manifest.shaders(), |listed| {
            let instance = manifest.load(&listed.file)?;
            let Some(variant) = instance.material().variants().get(listed.variant) else {
                return Err(Diagnostic::error(Code::Corrupt, "the cooked file has changed").into());
            };
            let (texts, cached) =
                translate(variant.shader(), host, &targets, options.cache.as_deref())?;
            Ok::<_, Error>((store(texts, listed, host, &manifest.path())?, cached))
        });
        let mut own = host.map(|host| FileReport::of_host(host.path(), start.elapsed()));
        let mut seen = HashSet::new();
        for (at, result) in results.into_iter().enumerate() {
            if let Some(own) = &mut own {
                own.cached &= matches!(result, Ok((_, true)));
            }
            let error = match result {
                Ok((written, _)) => {
                    report.manifest.add_translations(at, written);
                    continue;
                }
                Err(error) => error,
            };
            let file = &report.manifest.shaders()[at].file;
            let entry = report
                .manifest
                .materials()
                .iter()
                .find(|entry| entry.file == *file);
            let source = ways
                .iter()
                .position(|way| entry.is_some_and(|entry| entry.source == *way));
            let blamed = own
                .as_mut()
                .unwrap_or(&mut report.files[source.unwrap_or(0)]);
            for problem in error.in_file(&blamed.source).into_diagnostics() {
                // A fault of the host is found again with each shader.
                if seen.insert(problem.to_string()) {
                    blamed
                        .diagnostics
                        .push(problem.with_help(format!("found with the shader of `{file}`")));
                }
            }
        }
        report.files.extend(own);
    }
}

/// The texts, and whether they came from the cache.
fn translate(
    shader: &Shader,
    host: Option<&Source>,
    targets: &[Language],
    cache: Option<&Path>,
) -> Result<(Texts, bool), Error> {
    let hash = |text: &str| XxHash3_128::oneshot(text.as_bytes());
    let key = (
        hash(shader.wgsl()),
        shader.hash(),
        host.map(|host| hash(host.text())),
        targets,
    );
    cache::remembered(cache, key, || {
        let (module, mut texts) = (shader.module(host)?, Vec::new());
        for &target in targets {
            let translations = module.translate(target, None)?.into_iter();
            texts.extend(translations.map(|own| (own.reflection, WireBytes(own.bytes.into()))));
        }
        Ok(texts)
    })
}

fn store(
    texts: Texts,
    shader: &ManifestShader,
    host: Option<&Source>,
    manifest: &Path,
) -> Result<Vec<ManifestTranslation>, Error> {
    let host = host.map(|host| host.stem().into_owned());
    let stem = host
        .iter()
        .fold(format!("{FOLDER}/{}", shader.hash), |stem, host| {
            format!("{stem}.{host}")
        });
    let write = |(reflection, bytes): (TargetReflection, WireBytes)| {
        let file = format!("{stem}.{}", extension(&reflection));
        write_if_changed(&manifest.with_file_name(&file), &bytes.0)?;
        Ok(ManifestTranslation {
            host: host.clone(),
            file,
            reflection,
        })
    };
    texts.into_iter().map(write).collect()
}

/// As each language's tools expect it.
fn extension(text: &TargetReflection) -> String {
    match (text.target, &text.entry_points[..]) {
        (Language::Glsl, [entry]) => match entry.stage {
            Stage::Vertex => format!("{}.vert", entry.name),
            Stage::Fragment => format!("{}.frag", entry.name),
            Stage::Compute => format!("{}.comp", entry.name),
        },
        (Language::SpirV, _) => "spv".into(),
        (Language::HlslPlain, _) => "plain.hlsl".into(),
        (Language::Msl, _) => "metal".into(),
        (language, _) => language.name().into(),
    }
}
