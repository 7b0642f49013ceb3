//! The asset server as a `Resolver`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bevy::asset::io::AssetReaderError;
use bevy::asset::{AssetPath, LoadContext, ReadAssetBytesError};
use bevy::utils::default;
use matdag::Resolver;

/// The files of one load. A resolver cannot wait for the asset server, so it notes what it lacks,
/// and the work is run again once that has been read.
pub(crate) struct Files {
    contents: Mutex<Contents>,
    watches: Arc<Watches>,
}

#[derive(Default)]
struct Contents {
    read: HashMap<PathBuf, io::Result<Vec<u8>>>,
    wanted: BTreeSet<PathBuf>,
}

impl Files {
    /// Starts with the material's own file, which must not become a dependency of itself.
    pub fn with(path: &Path, bytes: Vec<u8>, watches: Arc<Watches>) -> Arc<Files> {
        let files = Files {
            contents: default(),
            watches,
        };
        let own = files.identify(path);
        files.contents().read.insert(own, Ok(bytes));
        Arc::new(files)
    }

    /// The result of `work` once it has all the files that it asks for. A change to one of them
    /// reloads the asset.
    pub async fn serve<T>(&self, context: &mut LoadContext<'_>, work: impl Fn() -> T) -> T {
        loop {
            let result = work();
            let wanted = std::mem::take(&mut self.contents().wanted);
            if wanted.is_empty() {
                return result;
            }
            for path in wanted {
                let bytes = self.read_asset(context, &path).await;
                self.contents().read.insert(path, bytes);
            }
        }
    }

    fn contents(&self) -> std::sync::MutexGuard<'_, Contents> {
        self.contents
            .lock()
            .expect("nothing panics while it is locked")
    }

    async fn read_asset(&self, context: &mut LoadContext<'_>, path: &Path) -> io::Result<Vec<u8>> {
        let path = AssetPath::from_path(path).with_source(context.path().source().clone_owned());
        if path.is_unapproved() {
            return Err(io::Error::other("it lies outside the folder of assets"));
        }
        let bytes = match self.watches.add(context.path(), &path) {
            true => context.read_asset_bytes(path).await,
            false => context.begin_labeled_asset().read_asset_bytes(path).await,
        };
        bytes.map_err(|error| match error {
            ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_)) => {
                io::Error::new(io::ErrorKind::NotFound, "there is no such asset")
            }
            error => io::Error::other(error.to_string()),
        })
    }
}

impl Resolver for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (path, mut contents) = (self.identify(path), self.contents());
        match contents.read.get(&path) {
            Some(Ok(bytes)) => Ok(bytes.clone()),
            Some(Err(error)) => Err(io::Error::new(error.kind(), error.to_string())),
            None => {
                contents.wanted.insert(path);
                Err(io::ErrorKind::NotFound.into())
            }
        }
    }

    /// As the asset server spells it, where `/` is the folder of assets.
    fn identify(&self, path: &Path) -> PathBuf {
        let tidy = AssetPath::default().resolve(&AssetPath::from_path(path));
        tidy.path().to_owned()
    }
}

/// The files that each material's file has read. Bevy follows these when one is saved, and a cycle,
/// such as two USD layers that refer to each other, would overflow its stack.
#[derive(Debug, Default)]
pub(crate) struct Watches(Mutex<HashMap<AssetPath<'static>, HashSet<AssetPath<'static>>>>);

impl Watches {
    /// Whether `reader` may depend on `file`.
    fn add(&self, reader: &AssetPath<'static>, file: &AssetPath<'_>) -> bool {
        let mut reads = self.0.lock().expect("nothing panics while it is locked");
        let file = file.clone_owned();
        let (mut open, mut reached) = (vec![&file], HashSet::new());
        while let Some(next) = open.pop() {
            if reached.insert(next) {
                open.extend(reads.get(next).into_iter().flatten());
            }
        }
        if reached.contains(reader) {
            return false;
        }
        reads.entry(reader.clone()).or_default().insert(file);
        true
    }
}
