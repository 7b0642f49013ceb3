//! A file, with all that it is to be read with.

use std::path::Path;
use std::sync::Arc;

use matdag::{Error, ImportOptions, Imported, Source};

use crate::files::{Files, Folder};
use crate::options::Options;

pub struct Input {
    pub source: Source,
    pub files: Arc<Files>,
    pub options: Options,
}

impl Input {
    pub fn new(path: &str, bytes: Vec<u8>, folder: Folder, options: &str) -> Result<Input, Error> {
        Ok(Input {
            source: Source::from_bytes(path, bytes),
            files: Arc::new(Files::new(folder)),
            options: Options::read(options)?,
        })
    }

    pub fn import_options(&self) -> Result<ImportOptions, Error> {
        self.options.for_import(self.files.clone())
    }

    pub fn load(&self, options: &ImportOptions) -> Result<Imported, Error> {
        let imported = matdag::import(&self.source, options)?;
        (self.options.bind(imported)).map_err(|error| error.in_file(self.source.path()))
    }

    pub fn image_folder(&self) -> &Path {
        self.source.path().parent().unwrap_or(Path::new(""))
    }
}
