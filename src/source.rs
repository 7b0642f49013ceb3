//! Input files in memory, and places in them.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::{Code, Diagnostic, Error};
pub use crate::resolver::{FileSystem, Resolver};

/// A file's path and contents. Cloning is cheap.
#[derive(Clone)]
pub struct Source(Arc<Contents>);

struct Contents {
    path: PathBuf,
    text: String,
    binary: Option<Vec<u8>>,
    undecodable: bool,
    /// Where the text starts in its file.
    start: Position,
    /// The position at each multiple of [`MARK_SPACING`]. Unlike a table of lines, this is small
    /// for a file of line breaks and quick for a file of one line.
    marks: OnceLock<Vec<Position>>,
}

const MARK_SPACING: usize = 1024;

#[derive(Clone, Copy)]
struct Position {
    line: usize,
    column: usize,
}

impl Position {
    const START: Position = Position { line: 1, column: 1 };

    /// The position after `bytes`, which may start or end inside a character.
    fn after(self, bytes: &[u8]) -> Position {
        let breaks = bytes.iter().filter(|&&byte| byte == b'\n').count();
        let last_line = bytes.iter().rev().take_while(|&&byte| byte != b'\n');
        let characters = last_line.filter(|&&byte| byte & 0xc0 != 0x80).count();
        Position {
            line: self.line + breaks,
            column: characters + if breaks == 0 { self.column } else { 1 },
        }
    }
}

impl Source {
    /// Reads a regular local file.
    pub fn open(path: impl AsRef<Path>) -> Result<Source, Error> {
        let path = path.as_ref();
        let bytes = FileSystem.read(path).map_err(|cause| {
            Diagnostic::error(Code::Io, format!("cannot read the file: {cause}")).in_file(path)
        })?;
        Ok(Source::from_bytes(path, bytes))
    }

    /// Text in memory. The path's extension tells the format, and includes are relative to it.
    pub fn from_text(path: impl Into<PathBuf>, text: impl Into<String>) -> Source {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Source::new(path.into(), text, None, false)
    }

    /// A file in memory. All but `.glb`, `.mdag` and binary USD are text: UTF-8, or UTF-16 with a BOM.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Source {
        let path = path.into();
        let is_binary = ["glb", "mdag", "usdz"]
            .iter()
            .any(|own| has_extension(&path, own));
        if is_binary || bytes.starts_with(b"PXR-USDC") {
            return Source::new(path, String::new(), Some(bytes), false);
        }
        Source::decode(path, &bytes)
    }

    /// Text, whatever the path's extension. encoding_rs would add 125 kB of other encodings' tables
    /// to the gzipped WebAssembly.
    pub(crate) fn decode(path: PathBuf, bytes: &[u8]) -> Source {
        let (text, undecodable) = match bytes {
            [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
            [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
                Ok(text) => (text.into(), false),
                Err(_) => (String::from_utf8_lossy(rest).into(), true),
            },
        };
        Source::new(path, text, None, undecodable)
    }

    fn new(path: PathBuf, text: String, binary: Option<Vec<u8>>, undecodable: bool) -> Source {
        Source(Arc::new(Contents {
            path,
            text,
            binary,
            undecodable,
            start: Position::START,
            marks: OnceLock::new(),
        }))
    }

    /// The path that the source was given.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The decoded text; empty for a binary file.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The bytes of a binary file, or the text as UTF-8.
    pub fn bytes(&self) -> &[u8] {
        self.0.binary.as_deref().unwrap_or(self.0.text.as_bytes())
    }

    /// The file's name without its extension, which names a material that has no other name.
    pub(crate) fn stem(&self) -> Cow<'_, str> {
        (self.path().file_stem().unwrap_or_default()).to_string_lossy()
    }

    pub(crate) fn has_extension(&self, extension: &str) -> bool {
        has_extension(self.path(), extension)
    }

    /// A warning at the first bytes that were not valid text, if there were any.
    pub(crate) fn decoding_warning(&self) -> Option<Diagnostic> {
        let at = self.0.undecodable.then(|| self.text().find('\u{fffd}'))??;
        let message = "the file is not valid UTF-8, so some characters are read as `\u{fffd}`";
        let warning = Diagnostic::warning(Code::Encoding, message).at(self.locate(at..at + 3));
        Some(warning.with_help("save it as UTF-8"))
    }

    /// The place of a range of bytes of the text.
    pub(crate) fn locate(&self, span: Range<usize>) -> Location {
        let text = self.text();
        let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let start = boundary(span.start).unwrap_or(0);
        Location {
            source: self.clone(),
            span: start..boundary(span.end).unwrap_or(0).max(start),
        }
    }

    /// The place of `part`, which is a slice of the text.
    pub(crate) fn locate_slice(&self, part: &str) -> Location {
        let start = (part.as_ptr() as usize).wrapping_sub(self.text().as_ptr() as usize);
        self.locate(start..start.saturating_add(part.len()))
    }

    /// A syntax error at the place that serde_json reports for the whole text.
    pub(crate) fn json_error(&self, error: &serde_json::Error) -> Diagnostic {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        let earlier = self.text().split_inclusive('\n');
        let line: usize = (earlier.take(error.line().saturating_sub(1)).map(str::len)).sum();
        let at = line + error.column().saturating_sub(1);
        let error = Diagnostic::error(Code::Syntax, cause).at(self.locate(at..at + 1));
        let help = match self.bytes().split_at_checked(at).unwrap_or_default() {
            ([.., b'0'..=b'9', b','], [b'0'..=b'9', ..]) => {
                "write a decimal point, not a decimal comma"
            }
            (_, [b'/', b'/' | b'*', ..]) => "JSON has no comments",
            (_, [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', ..]) => "JSON has only finite numbers",
            (_, [0, ..]) => "UTF-16 needs a byte order mark; save the file as UTF-8",
            _ if self.text().trim_start().is_empty() => "the file is empty",
            _ => return error,
        };
        error.with_help(help)
    }

    /// Reads a JSON document whose `format` and `version` keys are as given. They are checked
    /// first, since another version may have any shape.
    pub(crate) fn versioned_json<'s, T: serde::Deserialize<'s>>(
        &'s self,
        format: &str,
        version: u32,
    ) -> Result<T, Diagnostic> {
        #[derive(serde::Deserialize)]
        struct Header<'s> {
            format: Option<String>,
            #[serde(borrow)]
            version: &'s serde_json::value::RawValue,
        }
        let syntax = |error| self.json_error(&error);
        let header: Header<'_> = serde_json::from_str(self.text()).map_err(syntax)?;
        if header.format.as_deref() != Some(format) {
            let message = format!("`format` must be `{format}`");
            return Err(Diagnostic::error(Code::UnknownFormat, message));
        }
        let found = header.version.get();
        if found.parse() != Ok(f64::from(version)) {
            let message =
                format!("version {found} of `{format}` cannot be read, only version {version}");
            return Err(Diagnostic::error(Code::Version, message).at(self.locate_slice(found)));
        }
        serde_json::from_str(self.text()).map_err(syntax)
    }

    fn position(&self, at: usize) -> Position {
        let bytes = self.text().as_bytes();
        let marks = self.0.marks.get_or_init(|| {
            let mut marks = vec![self.0.start];
            for (index, chunk) in bytes.chunks_exact(MARK_SPACING).enumerate() {
                marks.push(marks[index].after(chunk));
            }
            marks
        });
        marks[at / MARK_SPACING].after(&bytes[at - at % MARK_SPACING..at])
    }
}

/// The text, and whether some of it had to be replaced.
fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, odd) = bytes.as_chunks();
    // Half a unit is as bad as half a surrogate pair.
    let units = (pairs.iter().copied().map(unit)).chain(odd.iter().map(|_| 0xd800));
    let units = Vec::from_iter(units);
    match String::from_utf16(&units) {
        Ok(text) => (text, false),
        Err(_) => (String::from_utf16_lossy(&units), true),
    }
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.path()).finish()
    }
}

/// A stretch of a source's text.
#[derive(Clone, Debug)]
pub struct Location {
    source: Source,
    span: Range<usize>,
}

impl Location {
    /// A place whose source holds no text.
    pub(crate) fn without_text(path: &Path, line: usize, column: usize) -> Location {
        let contents = Contents {
            path: path.to_owned(),
            text: String::new(),
            binary: None,
            undecodable: false,
            start: Position { line, column },
            marks: OnceLock::new(),
        };
        Location {
            source: Source(Arc::new(contents)),
            span: 0..0,
        }
    }

    /// The source.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The range of bytes in [`Source::text`].
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The line of the start, from 1.
    pub fn line(&self) -> usize {
        self.source.position(self.span.start).line
    }

    /// The column of the start, in characters from 1.
    pub fn column(&self) -> usize {
        self.source.position(self.span.start).column
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}:{}:{}",
            self.source.path().display(),
            self.line(),
            self.column()
        )
    }
}
