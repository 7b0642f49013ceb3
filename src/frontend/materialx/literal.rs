//! The text of a `value` attribute as numbers.

use smallvec::SmallVec;

use super::Kind;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Value;

/// The components of a literal, row by row, and the doubt about them if there is one.
pub(super) struct Numbers {
    pub components: SmallVec<[f32; 4]>,
    pub warning: Option<Diagnostic>,
}

pub(super) fn boolean(text: &str) -> Result<Value, Diagnostic> {
    let is = |words: [&str; 2]| {
        words
            .iter()
            .any(|word| word.eq_ignore_ascii_case(text.trim()))
    };
    match (is(["true", "1"]), is(["false", "0"])) {
        (false, false) => Err(invalid(format!("`{text}` is neither `true` nor `false`"))),
        (value, _) => Ok(Value::Bool(value)),
    }
}

pub(super) fn integer(text: &str) -> Result<Value, Diagnostic> {
    let whole = |x: &f64| f64::from(*x as i32) == *x;
    match text.trim().parse().ok().filter(whole) {
        Some(x) => Ok(Value::Int(x as i32)),
        None => Err(invalid(format!("`{text}` is not a 32-bit integer"))),
    }
}

/// Reads a float, vector, colour or matrix. Commas or spaces separate the components.
#[inline]
pub(super) fn numbers(text: &str, kind: Kind) -> Result<Numbers, Diagnostic> {
    let wanted = kind.width().pow(1 + u32::from(kind.is_matrix()));
    let mut components = SmallVec::new();
    for word in words(text) {
        match word.parse::<f32>() {
            Ok(x) if x.is_finite() && components.len() < wanted => components.push(x),
            _ => return irregular(text, wanted),
        }
    }
    if components.len() < wanted {
        return irregular(text, wanted);
    }
    Ok(Numbers {
        components,
        warning: None,
    })
}

#[inline]
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_ascii_whitespace())
        .filter(|word| !word.is_empty())
}

/// Takes what MaterialX takes, with a warning, unless that would hide a decimal comma.
#[cold]
fn irregular(text: &str, wanted: usize) -> Result<Numbers, Diagnostic> {
    let found = words(text).count();
    if found > wanted && has_decimal_comma(text, wanted) {
        let message = format!("`{text}` is written with a decimal comma");
        return Err(invalid(message).with_help("write a decimal point: `0.5`, not `0,5`"));
    }
    let mut components: SmallVec<[f32; 4]> = words(text)
        .take(wanted)
        .map(|word| {
            leading_number(word).ok_or_else(|| invalid(format!("`{word}` is not a finite number")))
        })
        .collect::<Result<_, _>>()?;
    if found == 1 && wanted <= 4 {
        components.resize(wanted, components[0]);
    } else if found != wanted && (found == 0 || wanted > 1) {
        let error = invalid(format!(
            "`{text}` has {found} numbers, but its type has {wanted}"
        ));
        return Err(match found > wanted {
            true => error.with_help("a decimal comma counts as two numbers"),
            false => error,
        });
    }
    let message = format!("`{text}` is irregular for its type, and is read as {components:?}");
    Ok(Numbers {
        components,
        warning: Some(Diagnostic::warning(Code::Ambiguous, message)),
    })
}

/// Whether `0,5` stands for a half: digits touch a comma, and there are no points to spare.
fn has_decimal_comma(text: &str, wanted: usize) -> bool {
    let joins = |three: &&[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
    let commas = text.as_bytes().windows(3).filter(joins).count();
    let spare = words(text).count() - wanted;
    !text.contains('.') && commas >= spare && spare <= wanted
}

/// `0.5.0` and `0.5f` are a half to MaterialX, which reads numbers from a stream.
fn leading_number(word: &str) -> Option<f32> {
    let end = word
        .match_indices('.')
        .nth(1)
        .map_or(word.len(), |(at, _)| at);
    word[..end]
        .trim_end_matches('f')
        .parse()
        .ok()
        .filter(|x: &f32| x.is_finite())
}

fn invalid(message: String) -> Diagnostic {
    Diagnostic::error(Code::InvalidValue, message)
}
