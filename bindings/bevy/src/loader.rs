//! From a file to its materials.

use std::path::Path;
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use bevy::render::render_resource::WgpuLimits;
use matdag::{Code, Diagnostic, Error, ImportOptions, Imported, Instance, Severity, Source};
use serde::{Deserialize, Serialize};

use crate::files::{Files, Watches};
use crate::material::{Look, MatdagMaterial, Revision};
use crate::program::{self, HostedVariant};
use crate::textures::Textures;

/// `.json` and `.gltf` are left to other loaders. A typed load of one still comes here.
pub(crate) const EXTENSIONS: &[&str] = match cfg!(feature = "usd") {
    true => &["mtlx", "mdag", "usd", "usda", "usdc", "usdz"],
    false => &["mtlx", "mdag"],
};

/// Reads a [`MatdagMaterial`]. The asset is the file's first material, and each material has its
/// name as a label.
#[derive(TypePath, Debug)]
pub struct MatdagLoader {
    limits: WgpuLimits,
    watches: Arc<Watches>,
}

/// Settings of [`MatdagLoader`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MatdagLoaderSettings {
    /// The only material to read, of a file with many.
    pub material: Option<String>,
    /// The variants of a USD stage to select, each as `set=variant` or `/prim{set=variant}`.
    pub variants: Vec<String>,
}

impl AssetLoader for MatdagLoader {
    type Asset = MatdagMaterial;
    type Settings = MatdagLoaderSettings;
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &MatdagLoaderSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<MatdagMaterial, BevyError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let source = Source::from_bytes(context.path().path(), bytes.clone());
        let files = Files::with(source.path(), bytes, self.watches.clone());
        let mut options = ImportOptions::default();
        options.material.clone_from(&settings.material);
        options.variants.clone_from(&settings.variants);
        options.resolver = files.clone();
        let file = files
            .serve(context, || File::read(&source, &options))
            .await?;
        log(file.warnings, source.path());

        let (mut textures, mut first) = (Textures::new(files, &self.limits), None);
        for (name, material) in file.materials {
            let look = self.look(material, source.path(), &mut textures, context);
            match look.await.map_err(|error| error.in_file(source.path())) {
                Ok(look) => {
                    let material = MatdagMaterial::loaded(look);
                    first.get_or_insert_with(|| material.clone());
                    context.add_labeled_asset(name, material);
                }
                Err(error) if first.is_none() => return Err(error.into()),
                Err(error) => error!("{error}"),
            }
        }
        let none = || Diagnostic::error(Code::NoMaterial, "the file has no material");
        Ok(first.ok_or_else(|| none().in_file(source.path()))?)
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}

impl MatdagLoader {
    pub(crate) fn new(limits: WgpuLimits) -> MatdagLoader {
        MatdagLoader {
            limits,
            watches: default(),
        }
    }

    async fn look(
        &self,
        material: Result<FileMaterial, Error>,
        path: &Path,
        textures: &mut Textures<'_>,
        context: &mut LoadContext<'_>,
    ) -> Result<Look, Error> {
        let (instance, mut warnings) = material?.compile(path)?;
        let variants = instance.material().variants().iter();
        let variants = variants.map(|variant| HostedVariant::new(variant, &self.limits));
        let variants = variants.collect::<Result<Arc<[_]>, _>>()?;
        warnings.extend(program::losses(&instance));
        let images = textures.load(&instance, context, &mut warnings).await?;
        log(warnings, path);
        Ok(Look {
            instance,
            images,
            variants,
            revision: Revision::next(),
        })
    }
}

struct File {
    materials: Vec<(String, Result<FileMaterial, Error>)>,
    warnings: Vec<Diagnostic>,
}

impl File {
    fn read(source: &Source, options: &ImportOptions) -> Result<File, Error> {
        if let Some(instance) = Instance::from_cooked_with(source, &*options.resolver)? {
            let name = instance.material().properties().name.clone();
            return Ok(File {
                materials: vec![(name, Ok(FileMaterial::Cooked(instance)))],
                warnings: Vec::new(),
            });
        }
        matdag::with_materials(source, options, |materials| {
            let import = |own: matdag::Material<'_>| {
                (
                    own.name().into(),
                    own.import().map(Box::new).map(FileMaterial::Graph),
                )
            };
            File {
                materials: materials.iter().map(import).collect(),
                warnings: materials.warnings().into(),
            }
        })
    }
}

enum FileMaterial {
    Cooked(Instance),
    Graph(Box<Imported>),
}

impl FileMaterial {
    fn compile(self, path: &Path) -> Result<(Instance, Vec<Diagnostic>), Error> {
        match self {
            FileMaterial::Cooked(instance) => Ok((instance, Vec::new())),
            FileMaterial::Graph(imported) => {
                let material = matdag::compile(&imported.dag, &Default::default())?;
                let warnings = [&imported.warnings, material.warnings()].concat();
                let folder = path.parent().unwrap_or(path);
                Ok((Instance::new(material).with_image_folder(folder), warnings))
            }
        }
    }
}

fn log(warnings: Vec<Diagnostic>, path: &Path) {
    for warning in warnings {
        match warning.severity() {
            Severity::Note => info!("{}", warning.in_file(path)),
            _ => warn!("{}", warning.in_file(path)),
        }
    }
}
