//! Problems as data. The library returns them; only the binary draws them.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::named_enum::named_enum;
use crate::source::Location;

named_enum! {
    /// How much a diagnostic matters.
    pub enum Severity {
        /// Worth knowing.
        Note = "note",
        /// There is a result, but perhaps not the one intended.
        Warning = "warning",
        /// There is no result.
        Error = "error",
    }
}

named_enum! {
    /// The kind of a diagnostic.
    pub enum Code {
        /// A file cannot be read or written.
        Io = "io",
        /// A file's bytes are not valid text.
        Encoding = "encoding",
        /// A file is not well-formed, or has the wrong shape.
        Syntax = "syntax",
        /// A file is of no known format.
        UnknownFormat = "unknown-format",
        /// A file is of a version that this release does not read.
        Version = "version",
        /// A stored file is damaged or inconsistent.
        Corrupt = "corrupt",
        /// One of the [`limits`](crate::limits) is exceeded.
        Limit = "limit",
        /// A key that the format does not have.
        UnknownKey = "unknown-key",
        /// An op or a kind of node that does not exist.
        UnknownOp = "unknown-op",
        /// An input that the node does not have.
        UnknownInput = "unknown-input",
        /// An output that the node or surface does not have.
        UnknownOutput = "unknown-output",
        /// A name that nothing defines.
        UnknownName = "unknown-name",
        /// A required key is absent.
        MissingKey = "missing-key",
        /// A required input is absent.
        MissingInput = "missing-input",
        /// A required output is absent.
        MissingOutput = "missing-output",
        /// The file has no material.
        NoMaterial = "no-material",
        /// The file has several materials, and the first was taken.
        SeveralMaterials = "several-materials",
        /// A value or connection has the wrong type.
        TypeMismatch = "type-mismatch",
        /// A literal cannot be read, or is not allowed.
        InvalidValue = "invalid-value",
        /// A name or key is given twice.
        Duplicate = "duplicate",
        /// Nodes, functions or files depend on themselves.
        Cycle = "cycle",
        /// Something that cannot be represented.
        Unsupported = "unsupported",
        /// Something that is left out or approximated.
        Dropped = "dropped",
        /// Something that can be read in more than one way.
        Ambiguous = "ambiguous",
        /// A live constant is infinite or not a number.
        NonFinite = "non-finite",
        /// Static switches lack a budget or exceed it.
        PermutationBudget = "permutation-budget",
        /// A static switch saves too little to deserve a variant.
        CheapSwitch = "cheap-switch",
        /// A material needs more resources than WebGPU grants by default.
        ResourceLimit = "resource-limit",
        /// Generated code fails validation or translation.
        Backend = "backend",
        /// An image is absent or unreadable.
        Image = "image",
        /// There is no GPU adapter, or the device reports an error.
        Device = "device",
        /// The arguments of a command are wrong.
        Usage = "usage",
        /// A value is used where it cannot be known, such as a derivative in the vertex stage.
        Stage = "stage",
    }
}

/// One problem, with its place in the author's terms.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{}[{}]: {}{}", self.place(), self.severity(), self.code(), self.message(), self.advice())]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    severity: Severity,
    code: Code,
    message: String,
    file: Option<PathBuf>,
    location: Option<Location>,
    node: Option<String>,
    input: Option<String>,
    suggestion: Option<String>,
    help: Option<String>,
}

impl Diagnostic {
    /// A diagnostic with no place.
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Details {
            severity,
            code,
            message: message.into(),
            file: None,
            location: None,
            node: None,
            input: None,
            suggestion: None,
            help: None,
        }))
    }

    /// An error with no place.
    pub fn error(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, code, message)
    }

    /// A warning with no place.
    pub fn warning(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, code, message)
    }

    /// Names the file, unless one is named already.
    pub fn in_file(mut self, path: impl AsRef<Path>) -> Diagnostic {
        if self.file().is_none() {
            self.0.file = Some(path.as_ref().to_owned());
        }
        self
    }

    /// Adds advice on what to do.
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the candidate closest to `wrong`, if one is close.
    pub(crate) fn suggesting<'a>(
        mut self,
        wrong: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        self.0.suggestion = closest(wrong, candidates).map(str::to_owned);
        self
    }

    pub(crate) fn at(mut self, location: Location) -> Diagnostic {
        self.0.location = Some(location);
        self
    }

    pub(crate) fn on_node(mut self, node: impl Into<String>) -> Diagnostic {
        self.0.node = Some(node.into());
        self
    }

    /// Says in the message which node is meant, if no place in a file does.
    #[cfg(feature = "usd")]
    pub(crate) fn spell_out_node(&mut self) {
        let is_unsaid = |node: &&str| self.location().is_none() && !self.message().contains(*node);
        if let Some(node) = self.node().filter(is_unsaid) {
            self.0.message = format!("{}, in `{node}`", self.message());
        }
    }

    pub(crate) fn on_input(mut self, input: impl Into<String>) -> Diagnostic {
        self.0.input = Some(input.into());
        self
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Its kind.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The cause, in one sentence.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file.
    pub fn file(&self) -> Option<&Path> {
        self.location()
            .map(|location| location.source().path())
            .or(self.0.file.as_deref())
    }

    /// The place in the file.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The authored node.
    pub fn node(&self) -> Option<&str> {
        self.0.node.as_deref()
    }

    /// The input of that node.
    pub fn input(&self) -> Option<&str> {
        self.0.input.as_deref()
    }

    /// The name that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }

    /// Advice on what to do.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    fn place(&self) -> String {
        match (self.location(), self.file()) {
            (Some(location), _) => format!("{location}: "),
            (None, Some(file)) => format!("{}: ", file.display()),
            (None, None) => String::new(),
        }
    }

    fn advice(&self) -> String {
        let suggestion = self
            .suggestion()
            .map(|name| format!("; did you mean `{name}`?"));
        let help = self.help().map(|help| format!(" ({help})"));
        suggestion.into_iter().chain(help).collect()
    }
}

/// As `--message-format json` prints it.
impl serde::Serialize for Diagnostic {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let object = serde_json::json!({
            "severity": self.severity(),
            "code": self.code(),
            "message": self.message(),
            "file": self.file().map(|file| file.display().to_string()),
            "line": self.location().map(Location::line),
            "column": self.location().map(Location::column),
            "node": self.node(),
            "input": self.input(),
            "suggestion": self.suggestion(),
            "help": self.help(),
        });
        object.serialize(serializer)
    }
}

fn closest<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and nobody mistypes a name this long.
    const LONGEST: usize = 128;
    let wrong = Some(wrong)
        .filter(|wrong| wrong.len() <= LONGEST)?
        .to_lowercase();
    let allowed = wrong.len().div_ceil(3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(wrong.len()) <= allowed)
        .map(|candidate| {
            (
                strsim::osa_distance(&wrong, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// A failure: every problem that was found, at least one of them an error.
#[derive(Clone, thiserror::Error)]
#[error("{}", Vec::from_iter(.0.iter().map(Diagnostic::to_string)).join("\n"))]
pub struct Error(Vec<Diagnostic>);

impl Error {
    pub(crate) fn new(diagnostics: Vec<Diagnostic>) -> Error {
        Error(diagnostics)
    }

    /// The errors, and the warnings found beside them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// Names the file in each diagnostic that names none.
    pub fn in_file(self, path: impl AsRef<Path>) -> Error {
        Error(
            self.0
                .into_iter()
                .map(|diagnostic| diagnostic.in_file(&path))
                .collect(),
        )
    }

    pub(crate) fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error(vec![diagnostic])
    }
}

// `unwrap` and `main` print with `Debug`, and should be as readable as `Display`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
