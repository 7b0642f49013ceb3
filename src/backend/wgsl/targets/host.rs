//! A material's library joined with the WGSL of its host.

use std::ops::Range;

use crate::backend::wgsl::Shader;
use crate::source::{Location, Source};

/// The host's directives, the library, and the rest of the host.
#[derive(Debug)]
pub(super) struct Joined {
    pub text: String,
    pub host: Source,
    library: Range<usize>,
}

impl Joined {
    pub fn new(shader: &Shader, host: &Source) -> Joined {
        let code = without_comments(host.text());
        let library = shader.library_with(|own| function(&code, &own.name).is_some());
        let (directives, rest) = host.text().split_at(directives_length(&code));
        let gap = if directives.is_empty() { "" } else { "\n" };
        let text = [directives, gap, &library, "\n", rest].concat();
        Joined {
            library: directives.len()..text.len() - rest.len(),
            text,
            host: host.clone(),
        }
    }

    /// Where the text names a function of the host.
    pub fn function(&self, name: &str) -> Option<Range<usize>> {
        function(&without_comments(&self.text), name)
    }

    /// Where a span of the text is in the host's file; `None` if it starts in the library.
    pub fn locate(&self, span: Range<usize>) -> Option<Location> {
        let in_host =
            |at: usize| at - (at.min(self.library.end).saturating_sub(self.library.start));
        let is_hosts = !self.library.contains(&span.start);
        is_hosts.then(|| self.host.locate(in_host(span.start)..in_host(span.end)))
    }
}

/// The name in the definition of a function.
fn function(code: &str, name: &str) -> Option<Range<usize>> {
    let defines = |span: &Range<usize>| {
        let keyword = code[..span.start].trim_end().strip_suffix("fn");
        keyword.is_some_and(|before| before.len() + 2 < span.start)
            && code[span.end..].trim_start().starts_with('(')
    };
    code.match_indices(name)
        .map(|(at, _)| at..at + name.len())
        .find(defines)
}

/// The text with a space for each byte of a comment.
fn without_comments(text: &str) -> String {
    let (mut code, mut rest, mut depth) = (String::new(), text, 0_usize);
    while let Some(next) = rest.chars().next() {
        let comment = if rest.starts_with("/*") {
            depth += 1;
            2
        } else if depth > 0 && rest.starts_with("*/") {
            depth -= 1;
            2
        } else if depth > 0 {
            next.len_utf8()
        } else if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else {
            0
        };
        match comment {
            0 => code.push(next),
            _ => code.extend(std::iter::repeat_n(' ', comment)),
        }
        rest = &text[code.len()..];
    }
    code
}

/// WGSL wants its directives before any declaration.
fn directives_length(code: &str) -> usize {
    let is_directive = |statement: &&str| {
        let word = statement
            .trim_start()
            .split(|c: char| !c.is_alphabetic())
            .next();
        statement.ends_with(';') && matches!(word, Some("enable" | "requires" | "diagnostic"))
    };
    code.split_inclusive(';')
        .take_while(is_directive)
        .map(str::len)
        .sum()
}
