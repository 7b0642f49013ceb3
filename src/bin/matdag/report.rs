//! Drawing diagnostics on stderr, and exit codes.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use codespan_reporting::diagnostic as span;
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, termcolor};
use indicatif::ProgressBar;
use matdag::{Code, Diagnostic, Error, Severity};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum MessageFormat {
    /// With the source line
    #[default]
    Human,
    /// One JSON object a line
    Json,
}

/// Why a command ends early.
pub enum Failure {
    /// Bad input, still to be shown.
    Input(Error),
    /// Bad input that has been shown.
    Reported,
    /// Arguments that do not parse, or do not go together.
    Usage(String),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Failure {
        Failure::Input(error.into())
    }
}

pub struct Reporter {
    format: MessageFormat,
    /// The bytes of source that drawing has passed over.
    scanned: AtomicUsize,
}

/// Drawing a source line costs a pass over the file, and a minified one fills the screen.
const SNIPPETS: usize = 100;
const LONGEST_FILE: usize = 4 << 20;
const MOST_SCANNED: usize = 64 << 20;
const LONGEST_LINE: usize = 400;

impl Reporter {
    pub fn new(format: MessageFormat) -> Reporter {
        Reporter {
            format,
            scanned: AtomicUsize::new(0),
        }
    }

    pub fn show(&self, diagnostics: &[Diagnostic]) {
        for (at, diagnostic) in diagnostics.iter().enumerate() {
            let text = match self.format {
                MessageFormat::Json => format!("{}\n", serde_json::json!(diagnostic)).into_bytes(),
                MessageFormat::Human => {
                    let is_drawn = at < SNIPPETS && self.may_scan(diagnostic);
                    let drawn = is_drawn.then(|| draw(diagnostic)).flatten();
                    drawn.unwrap_or_else(|| format!("{diagnostic}\n").into_bytes())
                }
            };
            // With stderr closed there is nowhere left to complain.
            let _ = io::stderr().write_all(&text);
        }
    }

    /// Bounds the drawing of a whole run, since each of a file's thousands of materials may warn.
    fn may_scan(&self, diagnostic: &Diagnostic) -> bool {
        let length = diagnostic
            .location()
            .map_or(0, |at| at.source().text().len());
        length <= LONGEST_FILE && self.scanned.fetch_add(length, Ordering::Relaxed) < MOST_SCANNED
    }

    /// Shows diagnostics of a step that did not know its file.
    pub fn show_in(&self, file: &Path, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let named = diagnostics.into_iter().map(|x| x.in_file(file));
        self.show(&named.collect::<Vec<_>>());
    }

    /// A bar that shows on a terminal, unless stderr is for JSON alone.
    pub fn progress(&self) -> ProgressBar {
        match self.format {
            MessageFormat::Human => ProgressBar::no_length(),
            MessageFormat::Json => ProgressBar::hidden(),
        }
    }

    pub fn conclude(&self, failure: Failure) -> ExitCode {
        match failure {
            Failure::Input(error) => self.show(error.diagnostics()),
            Failure::Reported => {}
            Failure::Usage(message) => {
                self.show(&[Diagnostic::error(Code::Usage, message)]);
                return ExitCode::from(2);
            }
        }
        ExitCode::FAILURE
    }
}

/// The diagnostic with its source line, if it has a place on a line that fits a screen.
fn draw(diagnostic: &Diagnostic) -> Option<Vec<u8>> {
    let location = diagnostic
        .location()
        .filter(|x| !x.source().text().is_empty())?;
    let (text, span) = (location.source().text(), location.span());
    let line_end = span.start
        + text[span.start..]
            .find('\n')
            .unwrap_or(text.len() - span.start);
    if location.column() + (line_end - span.start) > LONGEST_LINE {
        return None;
    }
    let severity = match diagnostic.severity() {
        Severity::Error => span::Severity::Error,
        Severity::Warning => span::Severity::Warning,
        _ => span::Severity::Note,
    };
    let suggestion = diagnostic
        .suggestion()
        .map(|name| format!("did you mean `{name}`?"));
    let label = span::Label::primary((), span.start..span.end.min(line_end));
    let drawing = span::Diagnostic::new(severity)
        .with_code(diagnostic.code())
        .with_message(diagnostic.message())
        .with_label(label.with_message(suggestion.unwrap_or_default()))
        .with_notes(diagnostic.help().map(str::to_owned).into_iter().collect());
    let colored = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let mut buffer = if colored {
        termcolor::Buffer::ansi()
    } else {
        termcolor::Buffer::no_color()
    };
    let file = SimpleFile::new(location.source().path().display().to_string(), text);
    let config = term::Config {
        chars: term::Chars::ascii(),
        ..term::Config::default()
    };
    term::emit_to_write_style(&mut buffer, &config, &file, &drawing).ok()?;
    Some(buffer.into_inner())
}
