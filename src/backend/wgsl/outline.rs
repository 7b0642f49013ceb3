//! The declarations of a module that this back end has written, perhaps long ago. Working on the
//! text serves a cooked shader like a fresh one, and costs a compile nothing.

use hashbrown::HashSet;

use crate::material::identifier::STEMS;

/// A declaration at module scope, with the comments and blank lines before it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    /// Without the prefix. A directive has none.
    pub name: &'a str,
    pub text: &'a str,
}

/// A member of a struct.
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub ty: &'a str,
    /// With its attributes.
    pub line: &'a str,
}

pub(super) struct Outline<'a> {
    pub items: Vec<Item<'a>>,
}

pub(super) fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The lines without their comments, which hold authors' text.
pub(super) fn code(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter_map(|line| line.split("//").next());
    lines.map(str::trim_end).filter(|line| !line.is_empty())
}

/// The word without the prefix, if it is a module-scope name.
pub(super) fn own_name<'a>(word: &'a str, prefix: &str) -> Option<&'a str> {
    let name = word.strip_prefix(prefix)?;
    STEMS
        .iter()
        .any(|stem| name.starts_with(stem))
        .then_some(name)
}

/// What `text` reads or writes of `in`, such as `uv0` or `interpolated[1]`, with repeats.
pub(super) fn inputs(text: &str) -> impl Iterator<Item = &str> {
    let is_part = |c| is_word(c) || matches!(c, '.' | '[' | ']');
    let paths = code(text).flat_map(move |line| line.split(move |c| !is_part(c)));
    paths.filter_map(|path| path.strip_prefix("in.")?.split('.').next())
}

/// The inputs of a function that can reach the assignments which start with one of `results`.
pub(super) fn inputs_behind<'a>(function: &'a str, results: &[&str]) -> Vec<&'a str> {
    let is_result = |target: &str| results.iter().any(|result| target.starts_with(result));
    let mut unused = Vec::from_iter(code(function).map(str::trim_start));
    if !unused.iter().any(|line| is_result(line)) {
        return Vec::new();
    }
    unused.reverse();
    let (mut live, mut found, mut left) = (HashSet::new(), Vec::new(), usize::MAX);
    // A loop's state is read above where it is assigned, which takes another pass.
    while std::mem::replace(&mut left, unused.len()) > unused.len() {
        unused.retain(|&line| {
            let target = line
                .split_once(" = ")
                .and_then(|(start, _)| start.rsplit(' ').next());
            let is_used = target.map_or(line.starts_with("if "), |own| {
                is_result(own) || live.contains(own)
            });
            if is_used {
                live.extend(line.split(|c| !is_word(c)));
                found.extend(inputs(line));
            }
            !is_used
        });
    }
    found
}

impl<'a> Outline<'a> {
    pub fn new(library: &'a str, prefix: &str) -> Outline<'a> {
        let (mut items, mut start, mut end) = (Vec::new(), 0, 0);
        for line in library.split_inclusive('\n') {
            end += line.len();
            if !line.starts_with(' ') && code(line).any(|own| own.ends_with([';', '}'])) {
                let text = &library[std::mem::replace(&mut start, end)..end];
                let mut words = code(text).flat_map(|line| line.split(|c| !is_word(c)));
                let name = words.find_map(|word| own_name(word, prefix));
                items.push(Item {
                    name: name.unwrap_or_default(),
                    text,
                });
            }
        }
        Outline { items }
    }

    /// The declaration of this name, or nothing.
    pub fn text_of(&self, name: &str) -> &'a str {
        let item = self.items.iter().find(|item| item.name == name);
        item.map_or("", |item| item.text)
    }

    pub fn has(&self, name: &str) -> bool {
        !self.text_of(name).is_empty()
    }

    pub fn fields(&self, name: &str) -> impl Iterator<Item = Field<'a>> + use<'a> {
        code(self.text_of(name)).filter_map(|line| {
            let (start, ty) = line.strip_suffix(',')?.split_once(": ")?;
            Some(Field {
                name: start.rsplit(' ').next()?,
                ty,
                line,
            })
        })
    }
}
