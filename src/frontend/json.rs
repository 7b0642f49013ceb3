//! JSON whose every key and value knows its place in the file.
//!
//! serde_json does the parsing, once. Keys and scalars are taken from it as borrowed slices, and
//! the end of the last slice tells where the next value starts.

use std::fmt;

use hashbrown::HashMap;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::source::{Location, Source};
use crate::value::{Type, Value};

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

/// A value. Its descendants follow it directly, up to the entry `after`.
struct Entry {
    /// With its quotes. An array's items repeat the array's key, for messages.
    key: Span,
    value: Span,
    after: u32,
}

/// A parsed file.
pub(super) struct Document {
    source: Source,
    entries: Vec<Entry>,
    /// The strings that have escapes, by where they start.
    unescaped: HashMap<u32, String>,
}

impl Document {
    /// Parses `source`, leaving out every member whose key is in `ignored`.
    pub fn parse(source: &Source, ignored: &[&str]) -> Result<Document, Diagnostic> {
        if source.text().len() as u64 > limits::FILE_BYTES {
            let limit = limits::FILE_BYTES >> 20;
            let message = format!("the file is larger than the limit of {limit} MiB");
            return Err(Diagnostic::error(Code::Limit, message).in_file(source.path()));
        }
        let mut parser = Parser {
            document: Document {
                source: source.clone(),
                entries: Vec::with_capacity(64),
                unescaped: HashMap::new(),
            },
            text: source.text(),
            ignored,
            cursor: 0,
            key: Span::default(),
            depth: 0,
            refusal: None,
        };
        let mut json = serde_json::Deserializer::from_str(source.text());
        match parser.deserialize(&mut json).and_then(|()| json.end()) {
            Ok(()) => Ok(parser.document),
            Err(error) => Err(parser.refusal.unwrap_or_else(|| source.json_error(&error))),
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn root(&self) -> Json<'_> {
        Json {
            document: self,
            index: 0,
        }
    }

    fn slice(&self, span: Span) -> &str {
        &self.source.text()[span.start as usize..span.end as usize]
    }

    fn string(&self, span: Span) -> Option<&str> {
        let written = self.slice(span).strip_prefix('"')?.strip_suffix('"')?;
        let unescaped = self.unescaped.get(&span.start);
        Some(unescaped.map_or(written, String::as_str))
    }
}

struct Parser<'t> {
    document: Document,
    text: &'t str,
    ignored: &'t [&'t str],
    /// The end of what has been read.
    cursor: usize,
    key: Span,
    depth: usize,
    refusal: Option<Diagnostic>,
}

impl Parser<'_> {
    /// Moves the cursor to the next value or closing bracket, and gives its first byte.
    fn peek(&mut self) -> Option<u8> {
        let rest = &self.text.as_bytes()[self.cursor..];
        let is_gap = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
        let gap = rest.iter().take_while(is_gap).count();
        self.cursor += gap;
        rest.get(gap).copied()
    }

    fn pass(&mut self, raw: &RawValue) -> Span {
        let start = raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        self.cursor = start + raw.get().len();
        Span {
            start: start as u32,
            end: self.cursor as u32,
        }
    }

    fn scalar<E: de::Error>(&mut self, raw: &RawValue) -> Result<Span, E> {
        let span = self.pass(raw);
        if raw.get().contains('\\') {
            let text = serde_json::from_str(raw.get())
                .map_err(|_| E::custom("a string has half of a surrogate pair"))?;
            self.document.unescaped.insert(span.start, text);
        }
        Ok(span)
    }

    #[cold]
    fn refuse<E: de::Error>(&mut self, message: String) -> E {
        let location = self.document.source.locate(self.cursor..self.cursor + 1);
        self.refusal = Some(Diagnostic::error(Code::Limit, message).at(location));
        E::custom("")
    }
}

impl<'t> DeserializeSeed<'t> for &mut Parser<'t> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'t>>(self, json: D) -> Result<(), D::Error> {
        let (index, key) = (self.document.entries.len(), self.key);
        // A string with escapes is copied, which takes as much memory as several values.
        if index + 4 * self.document.unescaped.len() >= limits::JSON_VALUES {
            let limit = limits::JSON_VALUES;
            return Err(self.refuse(format!("the file exceeds the limit of {limit} values")));
        }
        let (value, after) = Default::default();
        self.document.entries.push(Entry { key, value, after });
        let value = if let Some(b'{' | b'[') = self.peek() {
            self.depth += 1;
            if self.depth == limits::NESTING {
                let message = format!("the file nests to the limit of {} levels", self.depth);
                return Err(self.refuse(message));
            }
            let start = self.cursor as u32;
            self.cursor += 1;
            json.deserialize_any(&mut *self)?;
            self.peek();
            self.cursor += 1;
            self.depth -= 1;
            let end = self.cursor as u32;
            Span { start, end }
        } else {
            self.scalar(de::Deserialize::deserialize(json)?)?
        };
        let after = self.document.entries.len() as u32;
        self.document.entries[index] = Entry { key, value, after };
        self.key = key;
        Ok(())
    }
}

impl<'t> Visitor<'t> for &mut Parser<'t> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'t>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key()? {
            self.key = self.scalar(key)?;
            let key = self.document.string(self.key).unwrap_or_default();
            if self.ignored.contains(&key) {
                self.pass(members.next_value()?);
            } else {
                members.next_value_seed(&mut *self)?;
            }
        }
        Ok(())
    }
}

/// A value in a [`Document`]. The methods that convert it fail with a diagnostic at its place.
#[derive(Clone, Copy)]
pub(super) struct Json<'d> {
    document: &'d Document,
    index: u32,
}

/// The same place in the same document.
impl PartialEq for Json<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.document, other.document)
    }
}

impl Eq for Json<'_> {}

impl std::hash::Hash for Json<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<'d> Json<'d> {
    fn entry(self) -> &'d Entry {
        &self.document.entries[self.index as usize]
    }

    /// The key that the value, or its array, stands under; empty for the root.
    pub fn key(self) -> &'d str {
        self.document.string(self.entry().key).unwrap_or_default()
    }

    /// The value as it is written.
    pub fn text(self) -> &'d str {
        self.document.slice(self.entry().value)
    }

    /// The place of the value; of an object, only its opening brace.
    pub fn location(self) -> Location {
        let text = if self.is_object() {
            &self.text()[..1]
        } else {
            self.text()
        };
        self.document.source.locate_slice(text)
    }

    /// The place of `part`, which is a slice of what this string holds. Escapes are allowed for.
    pub fn location_of_part(self, part: &str) -> Location {
        let held = self.as_str().unwrap_or(part);
        let start = part.as_ptr().addr() - held.as_ptr().addr();
        let written = |offset: usize| {
            let mut rest = &self.text()[1..];
            for character in held[..offset].chars() {
                rest = &rest[match rest.as_bytes() {
                    [b'\\', b'u', ..] => 6 * character.len_utf16(),
                    [b'\\', ..] => 2,
                    _ => character.len_utf8(),
                }..];
            }
            self.entry().value.end as usize - rest.len()
        };
        let span = written(start)..written(start + part.len());
        self.document.source.locate(span)
    }

    pub fn key_location(self) -> Location {
        let key = self.document.slice(self.entry().key);
        self.document.source.locate_slice(key)
    }

    pub fn error(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.location())
    }

    pub fn key_error(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(self.key_location())
    }

    /// The error for a value that is not the `wanted` kind of thing.
    #[cold]
    pub fn mismatch(self, wanted: impl fmt::Display) -> Diagnostic {
        let text = self.text();
        let found = match text.as_bytes()[0] {
            _ if text.len() <= 40 && !text.contains('\n') => text,
            b'{' => "an object",
            b'[' => "this array",
            b'"' => "this string",
            _ => "this number",
        };
        let message = match self.index {
            0 => format!("the file must hold {wanted}, not {found}"),
            _ => format!("`{}` must be {wanted}, not {found}", self.key()),
        };
        self.hinting_at_commas(self.error(Code::InvalidValue, message))
    }

    /// Adds help if the value looks like `"0,5"` or `[0,5, 0,25]`.
    pub fn hinting_at_commas(self, error: Diagnostic) -> Diagnostic {
        let text = self.text();
        let is_decimal_comma =
            |at: &[u8]| at[0].is_ascii_digit() && at[1] == b',' && at[2].is_ascii_digit();
        if !text.contains(['.', '{']) && text.as_bytes().windows(3).any(is_decimal_comma) {
            error.with_help("write a decimal point, not a decimal comma")
        } else {
            error
        }
    }

    pub fn is_object(self) -> bool {
        self.text().starts_with('{')
    }

    /// The members of an object or the items of an array; nothing for a scalar.
    pub fn children(self) -> impl Iterator<Item = Json<'d>> + Clone {
        let (document, after) = (self.document, self.entry().after);
        let child = move |index| (index < after).then_some(Json { document, index });
        std::iter::successors(child(self.index + 1), move |json| child(json.entry().after))
    }

    /// The last member under `key`, if this is an object with one.
    pub fn get(self, key: &str) -> Option<Json<'d>> {
        let members = self.is_object().then(|| self.children())?;
        members.filter(|member| member.key() == key).last()
    }

    /// The member under `key`, which must be there.
    pub fn require(self, key: &str) -> Result<Json<'d>, Diagnostic> {
        self.object()?.get(key).ok_or_else(|| {
            let message = match self.index {
                0 => format!("the file lacks the key `{key}`"),
                _ => format!("`{}` lacks the key `{key}`", self.key()),
            };
            self.error(Code::MissingKey, message)
        })
    }

    pub fn object(self) -> Result<Json<'d>, Diagnostic> {
        (self.is_object().then_some(self)).ok_or_else(|| self.mismatch("an object"))
    }

    /// Refuses an object or array of so many things that making them would exhaust the memory.
    pub fn within_node_limit(self) -> Result<Json<'d>, Diagnostic> {
        let (descendants, limit) = (self.entry().after - self.index, limits::NODES);
        if descendants as usize > limit && self.children().nth(limit).is_some() {
            let message = format!(
                "`{}` has more than the limit of {limit} members",
                self.key()
            );
            return Err(self.key_error(Code::Limit, message));
        }
        Ok(self)
    }

    pub fn array(self) -> Result<Json<'d>, Diagnostic> {
        (self.text().starts_with('[').then_some(self)).ok_or_else(|| self.mismatch("an array"))
    }

    pub fn as_str(self) -> Option<&'d str> {
        self.document.string(self.entry().value)
    }

    pub fn string(self) -> Result<&'d str, Diagnostic> {
        self.as_str().ok_or_else(|| self.mismatch("a string"))
    }

    pub fn boolean(self) -> Result<bool, Diagnostic> {
        (self.text().parse()).map_err(|_| self.mismatch("true or false"))
    }

    pub fn float(self) -> Result<f32, Diagnostic> {
        match self.text().parse() {
            Ok(float) if f32::is_finite(float) => Ok(float),
            Ok(_) => Err(self.mismatch("a number that fits a 32-bit float")),
            Err(_) => Err(self.mismatch("a number")),
        }
    }

    /// A whole number, however it is spelled: `1`, `1.0` or `1e0`.
    pub fn whole<T: TryFrom<i64>>(self) -> Result<T, Diagnostic> {
        let number = self.text().parse::<f64>().ok();
        let whole = number.filter(|&number| number as i64 as f64 == number);
        let whole = whole.ok_or_else(|| self.mismatch("a whole number"))?;
        T::try_from(whole as i64).map_err(|_| {
            self.error(
                Code::InvalidValue,
                format!("`{}` is out of range", self.key()),
            )
        })
    }

    /// A boolean, a number, or an array of one to four numbers.
    pub fn literal(self) -> Result<Value, Diagnostic> {
        match self.text().as_bytes()[0] {
            b't' | b'f' => self.boolean().map(Value::Bool),
            b'[' => {
                let floats = self.children().take(5).map(Json::float);
                let floats = floats.collect::<Result<smallvec::SmallVec<[f32; 5]>, _>>()?;
                Value::from_floats(&floats).ok_or_else(|| self.mismatch("one to four numbers"))
            }
            _ => self.float().map(Value::Float),
        }
    }

    /// A literal of a declared type. One number fills a vector.
    pub fn literal_of_type(self, ty: Type) -> Result<Value, Diagnostic> {
        if ty == Type::Int {
            return self.whole().map(Value::Int);
        }
        match self.literal()? {
            value if value.ty() == ty => Ok(value),
            Value::Float(x) if ty.is_float() => Ok(Value::from_lanes(ty, [x; 4])),
            value => {
                let message = format!("`{}` must be {ty}, not {}", self.key(), value.ty());
                Err(self.hinting_at_commas(self.error(Code::TypeMismatch, message)))
            }
        }
    }

    /// The one of `all` whose name this string is.
    pub fn one_of<T: Copy>(self, all: &[T], name: fn(T) -> &'d str) -> Result<T, Diagnostic> {
        let text = self.string()?;
        let found = all.iter().copied().find(|&one| name(one) == text);
        found.ok_or_else(|| {
            let names: Vec<_> = all.iter().copied().map(name).collect();
            self.mismatch(format_args!("one of {}", names.join(", ")))
                .suggesting(text, names)
        })
    }
}
