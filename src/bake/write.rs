//! Writing a bake into a folder that may hold other bakes, and anybody's files.

use std::path::{Path, PathBuf};

use super::Baked;
use super::asset::Origin;
use crate::diagnostic::Error;
use crate::files::relative_to;
use crate::guard::FileGuard;
use crate::source::Source;

impl Baked {
    /// Writes the files into `folder`, each whole or not at all, and returns the asset's path.
    /// The asset goes last, so it never names an image that is not there.
    ///
    /// An earlier bake of a material of this name is replaced. If any other file is in the way, the
    /// names get a number.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<PathBuf, Error> {
        self.write_as(None, folder.as_ref(), &FileGuard::default())
    }

    /// [`Baked::write`] for a material of the file `source`. It replaces only an earlier bake of that
    /// very material, and nothing that `guard` protects.
    pub fn write_from(
        &self,
        source: &Path,
        folder: &Path,
        guard: &FileGuard,
    ) -> Result<PathBuf, Error> {
        self.write_as(Some(relative_to(source, folder)), folder, guard)
    }

    fn write_as(
        &self,
        baked_from: Option<String>,
        folder: &Path,
        guard: &FileGuard,
    ) -> Result<PathBuf, Error> {
        let origin = Origin { baked_from };
        let numbered = (2..).map(|number| format!("{}-{number}", self.stem));
        let paths = |stem: &str| {
            let endings = self.files().map(|(name, _)| &name[self.stem.len()..]);
            Vec::from_iter(endings.map(|ending| folder.join(format!("{stem}{ending}"))))
        };
        let is_free = |stem: &String| {
            let paths = paths(stem);
            let is_own = paths.last().is_some_and(|asset| {
                Source::open(asset).is_ok_and(|earlier| self.asset.replaces(&earlier, &origin))
            });
            match is_own {
                true => !paths.iter().any(|path| guard.protects(path)),
                false => !paths
                    .iter()
                    .any(|path| path.symlink_metadata().is_ok_and(|own| !own.is_dir())),
            }
        };
        let mut stems = std::iter::once(self.stem.clone()).chain(numbered);
        let stem = stems.find(is_free).expect("a folder has an end");

        let (mut paths, asset) = (paths(&stem), self.asset.to_bytes(&stem, &origin));
        let images = self.files().take(paths.len() - 1).map(|(_, bytes)| bytes);
        let contents = images.chain([&asset[..]]);
        guard.write(&Vec::from_iter(
            paths.iter().map(PathBuf::as_path).zip(contents),
        ))?;
        Ok(paths.pop().unwrap_or_default())
    }
}
