//! `manifest.json`: what a cook made, and which pipelines an engine may want to prewarm.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::embedded::SharedImages;
use super::file;
use super::writer::write_product;
use crate::backend::wgsl::{ShaderHash, TargetReflection};
use crate::compile::CompiledMaterial;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::files::folder_of;
use crate::instance::Instance;
use crate::material::{BlendMode, image_files};
use crate::source::{FileSystem, Resolver, Source};

const FORMAT: &str = "matdag-manifest";
const VERSION: u32 = 1;
const FILE_NAME: &str = "manifest.json";

/// What the manifest says about a material, wherever it is written to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Summary {
    pub name: String,
    blend_mode: BlendMode,
    double_sided: bool,
    shaders: Vec<ShaderHash>,
    /// Its image files, each after its parameter.
    pub images: Vec<(String, String)>,
}

impl Summary {
    pub fn new(material: &CompiledMaterial) -> Summary {
        let properties = material.properties();
        Summary {
            name: properties.name.clone(),
            blend_mode: properties.blend_mode,
            double_sided: properties.double_sided,
            shaders: material
                .variants()
                .iter()
                .map(|variant| variant.shader().hash())
                .collect(),
            images: image_files(material.parameters())
                .map(|(name, file)| (name.to_owned(), file.to_owned()))
                .collect(),
        }
    }
}

/// One cooked material in a [`Manifest`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ManifestEntry {
    /// The material's name.
    pub name: String,
    /// Its cooked file, in the manifest's folder.
    pub file: String,
    /// Its source, relative to that folder. Its images are relative to the source.
    pub source: String,
    /// Its blend mode.
    pub blend_mode: BlendMode,
    /// Whether its back faces are drawn.
    pub double_sided: bool,
    /// The shader hash of each variant.
    pub shaders: Vec<ShaderHash>,
    /// For a linked instance, the cooked file that it needs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

impl ManifestEntry {
    pub(super) fn new(summary: &Summary, file: &str, source: &str) -> ManifestEntry {
        let Summary {
            name,
            blend_mode,
            double_sided,
            shaders,
            images: _,
        } = summary.clone();
        ManifestEntry {
            name,
            file: file.to_owned(),
            source: source.to_owned(),
            blend_mode,
            double_sided,
            shaders,
            parent: None,
        }
    }
}

/// One distinct shader in a [`Manifest`], and a place to find it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ManifestShader {
    /// The shader hash.
    pub hash: ShaderHash,
    /// The first cooked file that holds it.
    pub file: String,
    /// The position of its variant in that file.
    pub variant: usize,
    /// How many variants of all materials use it.
    pub users: usize,
    /// The files that it was written to, for each host and target.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub translations: Vec<ManifestTranslation>,
}

/// A shader as it was written for one host and target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ManifestTranslation {
    /// The name of the host's file, without its extension; `None` for the complete module.
    pub host: Option<String>,
    /// Its file, relative to the manifest's folder.
    pub file: String,
    /// Its language, entry points and resources.
    #[serde(flatten)]
    pub reflection: TargetReflection,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stored {
    format: String,
    version: u32,
    materials: Vec<ManifestEntry>,
    shaders: Vec<ManifestShader>,
}

/// The list of a folder's cooked materials.
#[derive(Clone, Debug)]
pub struct Manifest {
    folder: PathBuf,
    stored: Stored,
    shared: SharedImages,
}

impl Manifest {
    pub(super) fn new(folder: &Path, materials: Vec<ManifestEntry>) -> Manifest {
        let mut shaders = BTreeMap::new();
        for material in &materials {
            for (variant, hash) in material.shaders.iter().enumerate() {
                let first = || ManifestShader {
                    hash: *hash,
                    file: material.file.clone(),
                    variant,
                    users: 0,
                    translations: Vec::new(),
                };
                shaders.entry(hash).or_insert_with(first).users += 1;
            }
        }
        let mut shaders: Vec<_> = shaders.into_values().collect();
        shaders.sort_by_key(|shader| std::cmp::Reverse(shader.users));
        let stored = Stored {
            format: FORMAT.into(),
            version: VERSION,
            materials,
            shaders,
        };
        Manifest {
            folder: folder.to_owned(),
            stored,
            shared: SharedImages::new(folder),
        }
    }

    #[cfg(feature = "naga")]
    pub(super) fn add_translations(&mut self, shader: usize, written: Vec<ManifestTranslation>) {
        self.stored.shaders[shader].translations.extend(written);
    }

    pub(super) fn path(&self) -> PathBuf {
        self.folder.join(FILE_NAME)
    }

    pub(super) fn save(&self) -> Result<(), Error> {
        let text = serde_json::to_string_pretty(&self.stored).expect("all keys are strings");
        write_product(&self.path(), (text + "\n").as_bytes())
    }

    /// Reads the manifest of a folder that was cooked into.
    pub fn open(folder: impl AsRef<Path>) -> Result<Manifest, Error> {
        Manifest::read(&Source::open(folder.as_ref().join(FILE_NAME))?)
    }

    fn read(source: &Source) -> Result<Manifest, Error> {
        let folder = folder_of(source.path()).to_owned();
        let stored = source
            .versioned_json(FORMAT, VERSION)
            .map_err(|error| error.in_file(source.path()))?;
        let shared = SharedImages::new(&folder);
        Ok(Manifest {
            folder,
            stored,
            shared,
        })
    }

    /// The materials, in the order of their sources' paths.
    pub fn materials(&self) -> &[ManifestEntry] {
        &self.stored.materials
    }

    /// The distinct shaders, the most used first: a list to prewarm pipelines from.
    pub fn shaders(&self) -> &[ManifestShader] {
        &self.stored.shaders
    }

    /// Loads a material by its name or, if several have that name, by the name of its cooked file.
    pub fn load(&self, name: &str) -> Result<Instance, Error> {
        let matches = |entry: &&ManifestEntry| entry.name == name || entry.file == name;
        let problem = match Vec::from_iter(self.materials().iter().filter(matches))[..] {
            [entry] => {
                let source = Source::open(self.folder.join(&entry.file))?;
                let material = file::open(&source, &self.shared, &FileSystem)?;
                return Ok(Instance::new(material).with_image_folder(self.image_folder(entry)));
            }
            [] => Diagnostic::error(Code::UnknownName, format!("there is no material `{name}`"))
                .suggesting(
                    name,
                    self.materials().iter().map(|entry| entry.name.as_str()),
                ),
            [first, ..] => Diagnostic::error(
                Code::Ambiguous,
                format!("several materials are named `{name}`"),
            )
            .with_help(format!("name the file, such as `{}`", first.file)),
        };
        Err(problem.in_file(self.path()).into())
    }

    fn image_folder(&self, entry: &ManifestEntry) -> PathBuf {
        self.folder.join(folder_of(Path::new(&entry.source)))
    }
}

/// The folder that a cooked file's images are relative to: its source's if a manifest beside it
/// tells which that is, else its own.
pub(super) fn image_folder(cooked: &Path, resolver: &dyn Resolver) -> PathBuf {
    let path = cooked.with_file_name(FILE_NAME);
    let listed = resolver.read(&path).ok().and_then(|bytes| {
        let manifest = Manifest::read(&Source::from_bytes(path, bytes)).ok()?;
        let entry = manifest
            .materials()
            .iter()
            .find(|entry| cooked.ends_with(&entry.file))?;
        Some(manifest.image_folder(entry))
    });
    listed.unwrap_or_else(|| folder_of(cooked).to_owned())
}

/// The path of `folder`'s manifest, unless another file has that common name.
pub(super) fn claim(folder: &Path) -> Result<PathBuf, Diagnostic> {
    let path = folder.join(FILE_NAME);
    // What has a key is somebody's JSON, even if it does not parse.
    let is_foreign = |source: Source| {
        !source.text().contains(FORMAT)
            && (source.text().contains('"')
                || serde_json::from_str::<IgnoredAny>(source.text()).is_ok())
    };
    if !Source::open(&path).is_ok_and(is_foreign) {
        return Ok(path);
    }
    let error = Diagnostic::error(
        Code::Io,
        "the manifest would overwrite this file, which no cook wrote",
    );
    Err(error.with_help("cook into another folder").in_file(path))
}
