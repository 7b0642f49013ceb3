//! Noticing that a file which was read, or looked for in vain, has changed.
//!
//! Folders are watched in place of files, since many editors save by putting a new file in the old
//! one's place. Each is watched before it is read from, so no save can fall between the two.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, io, iter};

use matdag::{Code, Diagnostic, FileSystem, FolderEntry, Resolver, limits};
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::input::folder_of;

/// The writes of one save follow each other more closely than this.
const QUIET: Duration = Duration::from_millis(10);
/// A file that is written without a pause is read this often.
const PATIENCE: Duration = Duration::from_millis(200);

/// Watches what one reading of a material asks for.
pub struct Watch {
    files: Arc<Files>,
    events: Receiver<notify::Result<Event>>,
}

/// The local files. Whatever is asked for is watched from then on.
pub struct Files(Mutex<Watched>);

/// Its paths have no links among their folders, as those of events have none.
struct Watched {
    watcher: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    entries: HashSet<PathBuf>,
    /// The folders in which any new name matters.
    listed: HashSet<PathBuf>,
    warnings: Vec<Diagnostic>,
}

impl Watch {
    pub fn new() -> Result<Watch, Diagnostic> {
        let (sender, events) = mpsc::channel();
        let writes = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(sender, writes)
            .map_err(|cause| Diagnostic::error(Code::Io, format!("cannot watch files: {cause}")))?;
        let files = Arc::new(Files(Mutex::new(Watched {
            watcher,
            folders: HashSet::new(),
            entries: HashSet::new(),
            listed: HashSet::new(),
            warnings: Vec::new(),
        })));
        Ok(Watch { files, events })
    }

    pub fn files(&self) -> &Arc<Files> {
        &self.files
    }

    /// Waits for a change, and then for the end of the writes that come with it.
    pub fn wait_for_save(&self) {
        self.events.iter().any(|event| self.matters(event));
        let start = Instant::now();
        while start.elapsed() < PATIENCE && self.changes_within(QUIET) {}
    }

    pub fn changes_within(&self, time: Duration) -> bool {
        let start = Instant::now();
        let next = || (self.events.recv_timeout(time.checked_sub(start.elapsed())?)).ok();
        iter::from_fn(next).any(|event| self.matters(event))
    }

    fn matters(&self, event: notify::Result<Event>) -> bool {
        // After a fault of the watcher, anything may have been missed.
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return true;
        };
        let watched = self.files.lock();
        let keeps_names = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
        event.paths.iter().any(|path| {
            let is_named =
                watched.folders.contains(path) || watched.listed.contains(folder_of(path));
            watched.entries.contains(path) || (is_named && !keeps_names)
        })
    }
}

impl Files {
    /// Watches the file at `path`, whether or not there is one, and each link on the way to it.
    pub fn follow(&self, path: &Path) {
        let behind = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
        let chain = iter::successors(std::path::absolute(path).ok(), behind);
        let mut watched = self.lock();
        for path in chain.take(limits::INCLUDE_DEPTH) {
            let links = path.ancestors().skip(1).filter(|own| own.is_symlink());
            for place in links.chain([&*path]) {
                // A missing folder may appear before the one above it is watched.
                while entry_toward(place).is_some_and(|entry| watched.add_entry(entry)) {}
            }
        }
    }

    /// A warning for each folder that cannot be watched.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.lock().warnings)
    }

    fn lock(&self) -> MutexGuard<'_, Watched> {
        self.0.lock().expect("watching does not panic")
    }
}

impl Resolver for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.follow(path);
        FileSystem.read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<FolderEntry>> {
        self.follow(folder);
        if let Ok(real) = fs::canonicalize(folder) {
            let mut watched = self.lock();
            watched.add_folder(&real);
            watched.listed.insert(real);
        }
        FileSystem.list(folder)
    }
}

impl Watched {
    /// Tells whether it is new.
    fn add_entry(&mut self, entry: PathBuf) -> bool {
        self.add_folder(folder_of(&entry));
        self.entries.insert(entry)
    }

    fn add_folder(&mut self, folder: &Path) {
        if self.folders.insert(folder.to_owned())
            && let Err(cause) = self.watcher.watch(folder, RecursiveMode::NonRecursive)
            && !matches!(cause.kind, ErrorKind::PathNotFound)
        {
            let message = format!("saves in `{}` are not followed: {cause}", folder.display());
            self.warnings.push(Diagnostic::warning(Code::Io, message));
        }
    }
}

/// The next step toward `path` in the deepest of its folders that exists.
fn entry_toward(path: &Path) -> Option<PathBuf> {
    path.ancestors().find_map(|own| {
        let folder = fs::canonicalize(own.parent()?).ok()?;
        Some(folder.join(own.file_name()?)).filter(|_| folder.is_dir())
    })
}
