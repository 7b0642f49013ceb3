//! MaterialX documents, held in memory.

use std::path::{Path, PathBuf};

use crate::Result;

pub struct Document {
    pub path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn open(path: &Path) -> Result<Document> {
        let text = matdag::Source::open(path)?.text().to_owned();
        Ok(Document {
            path: path.to_owned(),
            text,
        })
    }
}

/// The `.mtlx` files under `folder`, sorted.
pub fn under(folder: &Path) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        let extension = entry.path().extension();
        if extension.is_some_and(|own| own.eq_ignore_ascii_case("mtlx")) {
            documents.push(Document::open(entry.path())?);
        }
    }
    Ok(documents)
}
