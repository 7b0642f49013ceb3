//! Reads one file's XML into a [`Document`], as leniently as MaterialX itself does.

use std::borrow::Cow;

use quick_xml::escape::unescape;
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use super::Kind;
use super::document::{Class, DISABLE, Document, Key, Part, Record, Span, Version};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::Source;

impl<'s> Document<'s> {
    pub fn parse(source: &'s Source) -> Result<Document<'s>, Diagnostic> {
        let mut document = Document {
            text: Cow::Borrowed(source.text()),
            ..Document::default()
        };
        // Typical densities, so that the lists seldom grow.
        let bytes = source.text().len().min(1 << 20);
        document.records.reserve(bytes / 48 + 4);
        document.attributes.reserve(bytes / 24 + 4);
        document.scan(source, 0, false)?;
        document.replace_references(0, 0);
        Ok(document)
    }

    /// Adds a further file. On failure the document is left as it was.
    pub fn append(&mut self, source: &Source, is_library: bool) -> Result<(), Diagnostic> {
        let (offset, records) = (self.text.len(), self.records.len());
        self.scan(source, offset, is_library)
            .inspect_err(|_| self.records.truncate(records))?;
        self.text.to_mut().push_str(source.text());
        self.replace_references(offset, records);
        Ok(())
    }

    /// Replaces entities and character references in the last part, which starts at `offset` and
    /// with the record `first`. A replacement is never longer, so all else keeps its place.
    fn replace_references(&mut self, offset: usize, first: usize) {
        if !self.text[offset..].contains('&') {
            return;
        }
        let first_attribute = self.records[first].first_attribute as usize;
        let names = self.records[first..].iter_mut().map(|x| &mut x.name);
        let values = self.attributes[first_attribute..].iter_mut();
        for span in names.chain(values.map(|(_, span)| span)) {
            let range = span.range();
            // A stray `&` leaves the text as it is, as in MaterialX's own reader.
            if let Ok(Cow::Owned(mut text)) = unescape(&self.text[range.clone()]) {
                span.end = span.start + text.len() as u32;
                text.extend(std::iter::repeat_n(' ', range.len() - text.len()));
                self.text.to_mut().replace_range(range, &text);
            }
        }
    }

    fn scan(&mut self, source: &Source, offset: usize, is_library: bool) -> Result<(), Diagnostic> {
        if (offset + source.text().len()) as u64 > limits::FILE_BYTES {
            let limit = limits::FILE_BYTES >> 20;
            let message = format!("the document and its includes exceed the limit of {limit} MiB");
            return Err(Diagnostic::error(Code::Limit, message).in_file(source.path()));
        }
        let root = self.records.len() as u32;
        let mut scanner = Scanner {
            document: self,
            source,
            offset,
            version: None,
        };
        scanner.elements()?;
        let version = scanner.version()?;
        self.parts.push(Part {
            source: source.clone(),
            offset,
            root,
            version,
            is_library,
            prim: None,
        });
        Ok(())
    }
}

struct Scanner<'a, 's> {
    document: &'a mut Document<'s>,
    source: &'a Source,
    offset: usize,
    /// The `version` of the root.
    version: Option<Span>,
}

impl Scanner<'_, '_> {
    /// Reads up to the end of the `materialx` element. What surrounds it does not matter.
    fn elements(&mut self) -> Result<(), Diagnostic> {
        let mut reader = quick_xml::Reader::from_str(self.source.text());
        let config = reader.config_mut();
        (config.allow_dangling_amp, config.trim_text_start) = (true, true);
        // Checked here instead, where the start tag's place is known and nothing is copied.
        (config.check_end_names, config.allow_unmatched_ends) = (false, true);
        let (mut open, mut depth) = (0, 0);
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag)) => {
                    open = self.element(&tag, open, depth)?;
                    depth += 1;
                }
                Ok(Event::Empty(tag)) => {
                    self.element(&tag, open, depth)?;
                    if depth == 0 {
                        return Ok(());
                    }
                }
                Ok(Event::End(tag)) if depth > 0 => {
                    open = self.close(open, tag.name().0)?;
                    depth -= 1;
                    if depth == 0 {
                        return Ok(());
                    }
                }
                Ok(Event::Eof) if depth == 0 => {
                    let message = "the file has no `<materialx>` element";
                    return Err(self.error(Code::Syntax, self.slice(Span::default()), message));
                }
                Ok(Event::Eof) => {
                    let tag = self.slice(self.document.records[open as usize].tag);
                    let message = format!("the file ends before this `<{tag}>` is closed");
                    return Err(self.error(Code::Syntax, tag, message));
                }
                Ok(_) => {}
                Err(cause) => {
                    let at = reader.error_position() as usize;
                    let error = Diagnostic::error(Code::Syntax, cause.to_string());
                    return Err(error.at(self.source.locate(at..at + 1)));
                }
            }
        }
    }

    #[inline]
    fn element(
        &mut self,
        tag: &BytesStart<'_>,
        parent: u32,
        depth: usize,
    ) -> Result<u32, Diagnostic> {
        let (name, id) = (tag.name().0, self.document.records.len() as u32);
        let class = Class::of(name);
        if (class == Class::Root) != (depth == 0)
            || depth == limits::NESTING
            || id as usize == limits::ELEMENTS
        {
            return Err(self.refusal(name, depth));
        }
        let mut record = Record {
            tag: self.span(name),
            name: Span::default(),
            class,
            kind: if class == Class::ShaderRef {
                Kind::SurfaceShader
            } else {
                Kind::Other
            },
            keys: 0,
            has_empty_value: false,
            first_attribute: self.document.attributes.len() as u32,
            parent,
            end: id + 1,
        };
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| self.attribute_error(tag, &cause))?;
            let (spelling, value) = (attribute.key.0, &*attribute.value);
            let is_repeated =
                if value.is_empty() && !Key::from_name(spelling).is_some_and(Key::is_inherited) {
                    record.has_empty_value |= spelling == "value";
                    false
                } else if spelling == "name" {
                    self.document.has_switches |= value == DISABLE;
                    std::mem::replace(&mut record.name, self.span(value)).end != 0
                } else if let Some(key) = Key::from_name(spelling) {
                    match key {
                        Key::Type => record.kind = Kind::from_name(value),
                        Key::Version if depth == 0 => self.version = Some(self.span(value)),
                        _ => {}
                    }
                    let span = self.span(value);
                    self.document.attributes.push((key, span));
                    let before = record.keys;
                    record.keys |= key.bit();
                    before == record.keys
                } else {
                    false
                };
            if is_repeated {
                let message = format!("the attribute `{spelling}` is given twice");
                return Err(self.error(Code::Duplicate, spelling, message));
            }
        }
        self.document.has_includes |= class == Class::Include;
        self.document.records.push(record);
        Ok(id)
    }

    /// Ends the element `open`, and gives its parent.
    #[inline]
    fn close(&mut self, open: u32, name: &str) -> Result<u32, Diagnostic> {
        let end = self.document.records.len() as u32;
        let record = &mut self.document.records[open as usize];
        record.end = end;
        let (tag, parent) = (record.tag, record.parent);
        let tag = self.slice(tag);
        if tag != name {
            let line = self.source.locate_slice(tag).line();
            let message = format!("`</{name}>` does not close the `<{tag}>` of line {line}");
            return Err(self.error(Code::Syntax, name, message));
        }
        Ok(parent)
    }

    fn version(&self) -> Result<Version, Diagnostic> {
        let Some(text) = self.version.map(|span| self.slice(span)) else {
            return Ok(Version::NEWEST);
        };
        let mut numbers = text.trim().split('.').map(|number| number.parse().ok());
        match (numbers.next().flatten(), numbers.next().flatten()) {
            (Some(major @ ..=1), Some(minor)) => Ok(Version(major, minor)),
            _ => {
                let message =
                    format!("MaterialX version `{text}` is unknown; 1.36 to 1.39 are read");
                Err(self.error(Code::Version, text, message))
            }
        }
    }

    /// The span of `part`, which is a slice of the source.
    #[inline]
    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr() as usize - self.source.text().as_ptr() as usize + self.offset;
        Span {
            start: start as u32,
            end: (start + part.len()) as u32,
        }
    }

    fn slice(&self, span: Span) -> &str {
        let local = |at: u32| (at as usize).saturating_sub(self.offset);
        &self.source.text()[local(span.start)..local(span.end)]
    }

    #[cold]
    fn error(&self, code: Code, part: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.source.locate_slice(part))
    }

    #[cold]
    fn refusal(&self, tag: &str, depth: usize) -> Diagnostic {
        let (code, message) = if depth == limits::NESTING {
            (
                Code::Limit,
                format!("elements nest deeper than the limit of {depth}"),
            )
        } else if self.document.records.len() == limits::ELEMENTS {
            (
                Code::Limit,
                format!(
                    "the document exceeds the limit of {} elements",
                    limits::ELEMENTS
                ),
            )
        } else if depth == 0 {
            (
                Code::Syntax,
                format!("the root element is `<{tag}>`, not `<materialx>`"),
            )
        } else {
            (
                Code::Syntax,
                "`<materialx>` can only be the root element".to_owned(),
            )
        };
        self.error(code, tag, message)
    }

    #[cold]
    fn attribute_error(&self, tag: &BytesStart<'_>, cause: &AttrError) -> Diagnostic {
        let text = cause.to_string();
        // quick-xml starts with a position within the tag, which the diagnostic's place replaces.
        let cause = text.split_once(": ").map_or(&*text, |(_, cause)| cause);
        self.error(
            Code::Syntax,
            tag,
            format!("an attribute is malformed: {cause}"),
        )
    }
}
