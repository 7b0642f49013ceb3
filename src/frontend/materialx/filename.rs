//! The name of an image, from its prefix, its tokens and the file that spells it.

use super::File;
use super::context::Context;
use super::document::{Class, Element, Key, unescaped};
use crate::diagnostic::{Code, Diagnostic};
use crate::files::folder_of;

/// The placeholders for a set of tiles, each with its spelling for the first tile.
const TILES: [(&str, &str); 2] = [("<UDIM>", "1001"), ("<UVTILE>", "u1_v1")];

impl<'b> Context<'b> {
    /// The image relative to the main file, with forward slashes.
    pub fn file_name(&self, file: File<'b>) -> String {
        let literal = file.literal;
        let prefix = literal
            .holder_of(Key::FilePrefix)
            .and_then(|holder| holder.get(Key::FilePrefix));
        let value = literal.get(Key::Value).unwrap_or_default();
        let mut name = unescaped([prefix.unwrap_or_default(), value].concat());
        if name.bytes().any(|byte| matches!(byte, b'[' | b'<' | b'\\')) {
            name = self
                .first_tile(literal, self.with_tokens(file, &name))
                .replace('\\', "/");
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
            let token = piece
                .split_once(']')
                .and_then(|(token, rest)| Some((self.token(file, token)?, rest)));
            match token {
                Some((value, rest)) => replaced.extend([&unescaped(value), rest]),
                None => replaced.extend(["[", piece]),
            }
        }
        replaced
    }

    /// A token of the instance, else of what encloses the file name or defines that.
    fn token(&self, file: File<'b>, name: &str) -> Option<&'b str> {
        let instance = file.instance.map(|id| self.document.element(id));
        let with_definition = |scope| [Some(scope), self.names.definition_of(scope)];
        let scopes = file.literal.lineage().flat_map(with_definition).flatten();
        let callers = instance.into_iter().flat_map(Element::lineage);
        let mut holders = instance.into_iter().chain(scopes).chain(callers);
        holders.find_map(|holder| holder.child(Class::Token, name)?.get(Key::Value))
    }

    fn first_tile(&self, literal: Element<'b>, name: String) -> String {
        let Some((tiles, first)) = TILES.into_iter().find(|(tiles, _)| name.contains(tiles)) else {
            return name;
        };
        let message = format!(
            "`{}` names {tiles} tiles; only tile {first} is used",
            literal.name()
        );
        self.report_at(
            literal,
            Key::Value,
            Diagnostic::warning(Code::Dropped, message),
        );
        name.replace(tiles, first)
    }
}
