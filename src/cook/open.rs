//! Opening a file as an instance, whether it is cooked or not.

use std::path::Path;

use super::embedded::SharedImages;
use super::file;
use super::manifest::image_folder;
use crate::compile::compile;
use crate::diagnostic::{Diagnostic, Error};
use crate::files::folder_of;
use crate::frontend::instance::Lineage;
use crate::frontend::{ImportOptions, import};
use crate::instance::Instance;
use crate::source::{FileSystem, Resolver, Source};

fn trace(source: &Source, resolver: &dyn Resolver) -> Result<Lineage, Diagnostic> {
    Lineage::trace(source, |path| {
        Ok(Source::from_bytes(path, resolver.read(path)?))
    })
}

impl Instance {
    /// Opens an instance asset, a cooked material, or a material in any format that
    /// [`import`] reads, which is then compiled with the default options. Gives the warnings too.
    pub fn open(path: impl AsRef<Path>) -> Result<(Instance, Vec<Diagnostic>), Error> {
        let source = Source::open(path)?;
        if let Some(instance) = Instance::from_cooked(&source)? {
            return Ok((instance, Vec::new()));
        }
        let lineage = trace(&source, &FileSystem)?;
        let root = lineage.root.path();
        let options = ImportOptions {
            material: lineage.material(),
            ..ImportOptions::default()
        };
        let imported = import(&lineage.root, &options)?;
        let material =
            compile(&imported.dag, &Default::default()).map_err(|error| error.in_file(root))?;
        let warnings = [&imported.warnings, material.warnings()].concat();
        let instance = Instance::new(material).with_image_folder(folder_of(root));
        Ok((instance.descend(&lineage)?, warnings))
    }

    /// Loads a cooked material, or an instance asset that goes back to one; `None` for any other
    /// file. Images are looked for where the manifest beside the cooked file says.
    pub fn from_cooked(source: &Source) -> Result<Option<Instance>, Error> {
        Instance::from_cooked_with(source, &FileSystem)
    }

    /// [`Instance::from_cooked`], where `resolver` supplies the parents, the manifest and the
    /// embedded images that lie beside the cooked file.
    pub fn from_cooked_with(
        source: &Source,
        resolver: &dyn Resolver,
    ) -> Result<Option<Instance>, Error> {
        let lineage = trace(source, resolver)?;
        let root = &lineage.root;
        if !root.has_extension("mdag") {
            return Ok(None);
        }
        let material = file::open(root, &SharedImages::new(folder_of(root.path())), resolver)?;
        let instance =
            Instance::new(material).with_image_folder(image_folder(root.path(), resolver));
        instance.descend(&lineage).map(Some)
    }
}
