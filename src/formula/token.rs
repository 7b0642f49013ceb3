//! Cutting a formula into words, numbers and symbols.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Letters, digits and underscores.
    Word,
    /// Any other name, between backticks.
    Quoted,
    /// What starts like a number, up to where a number or a word would end.
    Number,
    /// An operator, a bracket, or one character with no meaning.
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub start: usize,
    pub text: &'t str,
}

/// Symbols of two characters. `**` and `->` are here to be named whole in a message.
const PAIRS: [&str; 9] = ["<=", ">=", "==", "!=", "&&", "||", "**", "=>", "->"];

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'t> Token<'t> {
    /// The first token of `text` at or after `from`.
    pub fn at(text: &'t str, from: usize) -> Token<'t> {
        let rest = text[from..].trim_start();
        let (kind, length) = match (rest.as_bytes(), rest.chars().next()) {
            (_, None) => (Kind::End, 0),
            ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..], _) => (Kind::Number, number(rest)),
            (_, Some('`')) if let Some(length) = rest[1..].find('`') => (Kind::Quoted, length + 2),
            (_, Some(first)) if is_in_word(first) => {
                let end = rest.find(|next| !is_in_word(next));
                (Kind::Word, end.unwrap_or(rest.len()))
            }
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Kind::Symbol, 2),
            (_, Some(first)) => (Kind::Symbol, first.len_utf8()),
        };
        Token {
            kind,
            start: text.len() - rest.len(),
            text: &rest[..length],
        }
    }

    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    /// The name that a word or a quotation spells.
    pub fn name(self) -> Option<&'t str> {
        match self.kind {
            Kind::Word => Some(self.text),
            Kind::Quoted => Some(&self.text[1..self.text.len() - 1]),
            Kind::Number | Kind::Symbol | Kind::End => None,
        }
    }
}

/// The length of the number at the start of `text`. A dot before lanes, as in `1.xxx`, is not in it.
fn number(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ends_it = |&(at, character): &(usize, char)| match character {
        '.' => bytes.get(at + 1).is_some_and(|x| b"xyzwrgba".contains(x)),
        '+' | '-' => !matches!(bytes[at - 1], b'e' | b'E'),
        _ => !is_in_word(character),
    };
    let end = text.char_indices().find(ends_it);
    end.map_or(text.len(), |(at, _)| at)
}
