//! The name of an image, from its prefix, its tokens and the file that spells it.

use super::File;
use super::context::Context;
use super::document::{Element, Key};
use crate::diagnostic::{Code, Diagnostic};
use crate::files::folder_of;
use crate::material::TILE_PLACEHOLDERS;

impl<'b> Context<'b> {
    /// The image relative to the main file, with forward slashes.
    pub fn file_name(&self, file: File<'b>) -> String {
        let literal = file.literal;
        let prefix = literal
            .holder_of(Key::FilePrefix)
            .and_then(|holder| holder.get(Key::FilePrefix));
        let value = literal.get(Key::Value).unwrap_or_default();
        let mut name = [prefix.unwrap_or_default(), value].concat();
        if name
            .bytes()
            .any(|byte| matches!(byte, b'[' | b'<' | b'{' | b'$' | b'#' | b'%' | b'\\'))
        {
            name = self.with_tokens(file, &name).replace('\\', "/");
            for tile in TILE_PLACEHOLDERS {
                for (at, _) in name.to_ascii_uppercase().match_indices(tile) {
                    name[at..at + tile.len()].make_ascii_uppercase();
                }
            }
            self.warn_of_placeholder(literal, &name);
        }
        let (main, own) = (&self.document.parts[0], literal.part());
        if own.root == main.root || name.starts_with('/') || name.contains(':') {
            return name;
        }
        let [main, own] = [main, own].map(|part| folder_of(part.source.path()));
        let folder = own.strip_prefix(main).unwrap_or(own);
        folder.join(name).to_string_lossy().replace('\\', "/")
    }

    /// Replaces each `[token]` that is defined.
    fn with_tokens(&self, file: File<'b>, name: &str) -> String {
        let mut pieces = name.split('[');
        let mut replaced = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let token = piece.split_once(']').and_then(|(token, rest)| {
                Some((self.token(token, file.literal, file.caller)?, rest))
            });
            match token {
                Some((value, rest)) => replaced.extend([value, rest]),
                None => replaced.extend(["[", piece]),
            }
        }
        replaced
    }

    fn warn_of_placeholder(&self, literal: Element<'b>, name: &str) {
        if let Some(left) = placeholder(name) {
            let message =
                format!("nothing gives `{left}` a value, so it stays in the file name `{name}`");
            let warning = Diagnostic::warning(Code::UnknownName, message);
            self.report_at(literal, Key::Value, warning);
        }
    }
}

/// The first thing in a file name that MaterialX or a host would replace: `[token]`, `<primvar>`,
/// `{frame}`, `$F`, `####`, `%04d` or `%(UDIM)d`.
fn placeholder(name: &str) -> Option<&str> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | ':');
    name.char_indices().find_map(|(at, first)| {
        let rest = &name[at + first.len_utf8()..];
        let word = || rest.find(|c| !is_word(c)).unwrap_or(rest.len());
        let closed = |end| (word() > 0 && rest[word()..].starts_with(end)).then(|| word() + 1);
        let length = match first {
            '[' => closed(']'),
            '<' => closed('>'),
            '{' => closed('}'),
            '$' => rest.starts_with(char::is_uppercase).then(word),
            '#' => rest
                .starts_with("##")
                .then(|| rest.len() - rest.trim_start_matches('#').len()),
            '%' => ["(UDIM)d", "02d", "03d", "04d", "05d"]
                .into_iter()
                .find_map(|format| rest.starts_with(format).then_some(format.len())),
            _ => None,
        };
        let found = length.map(|length| &name[at..=at + length]);
        found.filter(|found| !TILE_PLACEHOLDERS.contains(found))
    })
}
