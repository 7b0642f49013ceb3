//! What the last save gave, as the page asks for it.

use std::borrow::Cow;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use matdag::inspect::Picture;
use matdag::{Code, Dag, Diagnostic, Error, Resolver};

use super::images::Images;

/// How long a request waits for a save. Then its thread ends, even if the page has gone.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const NEVER_POISONED: &str = "nothing panics while it has the lock";

pub struct Latest {
    state: Mutex<State>,
    published: Condvar,
}

struct State {
    revision: u64,
    /// JSON; `None` until the file has been read.
    update: Option<Arc<str>>,
    subject: Option<Subject>,
}

/// The last material that had no error.
#[derive(Clone)]
pub struct Subject {
    pub dag: Arc<Dag>,
    /// Of its picture.
    pub size: u32,
    pub images: Arc<Images>,
    pub files: Arc<dyn Resolver>,
}

impl Latest {
    pub fn new() -> Latest {
        // A page that is still open from an earlier run must not take this one's revision for its own.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let state = State {
            revision: now.as_millis() as u64,
            update: None,
            subject: None,
        };
        Latest {
            state: Mutex::new(state),
            published: Condvar::new(),
        }
    }

    pub fn publish(&self, update: &str, subject: Option<Subject>) {
        let mut state = self.state();
        let revision = state.revision + 1;
        let update = format!(r#"{{"revision":{revision},"update":{update}}}"#);
        *state = State {
            revision,
            update: Some(update.into()),
            subject,
        };
        self.published.notify_all();
    }

    /// The update, as soon as its revision is not `known`; `None` if that takes long.
    pub fn update_after(&self, known: u64) -> Option<Arc<str>> {
        let is_old = |state: &mut State| state.update.is_none() || state.revision == known;
        let waited = (self.published).wait_timeout_while(self.state(), LONGEST_WAIT, is_old);
        let (state, wait) = waited.expect(NEVER_POISONED);
        state.update.clone().filter(|_| !wait.timed_out())
    }

    /// A PNG of the material, with these values for some of its parameters.
    pub fn picture<'q>(
        &self,
        settings: impl Iterator<Item = (Cow<'q, str>, Cow<'q, str>)>,
    ) -> Result<Vec<u8>, Error> {
        let absent = || Diagnostic::error(Code::NoMaterial, "there is no material to show yet");
        let subject = self.state().subject.clone().ok_or_else(absent)?;
        let mut dag = Dag::clone(&subject.dag);
        for (name, value) in settings {
            // The value of a texture is a path, and would show any image on this machine.
            let parameter = dag.find_parameter(&name);
            if parameter.is_some_and(|at| dag.parameters()[at.index()].default_value().is_none()) {
                let message = format!("`{name}` can be set only in the file, or by `--set`");
                return Err(Diagnostic::error(Code::Unsupported, message).into());
            }
            dag.set_default_from_text(&name, &value)?;
        }
        let mut picture = Picture::new(&dag)?;
        // The update has brought the warnings.
        _ = (subject.images).bind(picture.evaluator_mut(), &*subject.files);
        Ok(picture.render(subject.size)?.encode()?)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(NEVER_POISONED)
    }
}
