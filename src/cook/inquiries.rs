//! What an import asked its resolver. Its result can depend on nothing else outside the source, so
//! the cache and the depfile both go by this, also where the import failed.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_128;

use crate::files::{folder_of, way_to};
use crate::resolver::{FolderEntry, Resolver};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Question {
    Read(PathBuf),
    List(PathBuf),
    Identify(PathBuf),
}

impl Question {
    pub fn path(&self) -> &Path {
        let (Question::Read(path) | Question::List(path) | Question::Identify(path)) = self;
        path
    }
}

/// Each question with the hash of its answer; `None` if that was an error.
#[derive(Debug, Default)]
pub(super) struct Inquiries(BTreeMap<Question, Option<u128>>);

impl Inquiries {
    pub fn questions(&self) -> impl ExactSizeIterator<Item = &Question> {
        self.0.keys()
    }

    /// The files that were read.
    pub fn files(&self) -> Vec<PathBuf> {
        let read = |(question, answer): (&Question, &Option<u128>)| match (question, answer) {
            (Question::Read(path), Some(_)) => Some(path.clone()),
            _ => None,
        };
        self.0.iter().filter_map(read).collect()
    }

    /// The folders that were listed, and the files that were looked for in vain.
    pub fn places(&self) -> Vec<PathBuf> {
        let place = |(question, answer): (&Question, &Option<u128>)| match (question, answer) {
            (Question::Read(path), None) | (Question::List(path), _) => Some(path.clone()),
            _ => None,
        };
        self.0.iter().filter_map(place).collect()
    }
}

/// A resolver that notes the [`Inquiries`] of one source.
pub(super) struct Recorder {
    inner: Arc<dyn Resolver>,
    source: PathBuf,
    /// Identities count from the source's folder, so that checkouts can share a cache.
    origin: OnceLock<PathBuf>,
    inquiries: Mutex<Inquiries>,
}

impl Recorder {
    pub fn new(inner: &Arc<dyn Resolver>, source: &Path) -> Recorder {
        Recorder {
            inner: inner.clone(),
            source: source.to_owned(),
            origin: OnceLock::new(),
            inquiries: Mutex::default(),
        }
    }

    /// Asks a question only to note its present answer.
    pub fn ask(&self, question: &Question) {
        match question {
            Question::Read(path) => _ = self.read(path),
            Question::List(path) => _ = self.list(path),
            Question::Identify(path) => _ = self.identify(path),
        }
    }

    pub fn take(&self) -> Inquiries {
        let inquiries = self.inquiries.lock();
        std::mem::take(&mut inquiries.unwrap_or_else(PoisonError::into_inner))
    }

    fn note(&self, question: Question, answer: Option<&[u8]>) {
        let answer = answer.map(XxHash3_128::oneshot);
        let mut inquiries = self
            .inquiries
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        inquiries.0.insert(question, answer);
    }
}

impl Resolver for Recorder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.inner.read(path);
        self.note(Question::Read(path.into()), bytes.as_deref().ok());
        bytes
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        let mut entries = self.inner.list(folder);
        let answer = entries.as_mut().ok().map(|entries| {
            entries.sort_by(|a, b| a.path().cmp(b.path()));
            format!("{entries:?}").into_bytes()
        });
        self.note(Question::List(folder.into()), answer.as_deref());
        entries
    }

    fn identify(&self, path: &Path) -> PathBuf {
        let identity = self.inner.identify(path);
        let origin = (self.origin).get_or_init(|| self.inner.identify(folder_of(&self.source)));
        let answer = way_to(&identity, origin);
        self.note(Question::Identify(path.into()), Some(answer.as_bytes()));
        identity
    }
}
