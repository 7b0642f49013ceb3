//! Precedence climbing. It recurses on brackets alone, to a stated depth, and never on length.

use smallvec::{SmallVec, smallvec};

use super::token::{Kind, Token};
use super::{FormulaError, Term, TermKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::op::Op;
use crate::value::Value;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Or,
    Xor,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
}

/// A binary operator's op, its level, and the level of its right side.
fn binary(symbol: &str) -> Option<(Op, Level, Level)> {
    Some(match symbol {
        "||" | "|" => (Op::Or, Level::Or, Level::Xor),
        "^" => (Op::Xor, Level::Xor, Level::And),
        "&&" | "&" => (Op::And, Level::And, Level::Comparison),
        "<" | ">" => (Op::Less, Level::Comparison, Level::Sum),
        "<=" | ">=" => (Op::LessEqual, Level::Comparison, Level::Sum),
        "==" | "!=" => (Op::Equal, Level::Comparison, Level::Sum),
        "+" => (Op::Add, Level::Sum, Level::Product),
        "-" => (Op::Subtract, Level::Sum, Level::Product),
        "*" => (Op::Multiply, Level::Product, Level::Prefix),
        "/" => (Op::Divide, Level::Product, Level::Prefix),
        "%" => (Op::Modulo, Level::Product, Level::Prefix),
        _ => return None,
    })
}

/// The position of a term.
type Parsed = Result<u32, FormulaError>;
type Arguments = SmallVec<[u32; 4]>;

struct Parser<'t> {
    text: &'t str,
    next: Token<'t>,
    /// The end of the last token that was taken.
    end: usize,
    terms: Vec<Term<'t>>,
    depth: usize,
}

pub(super) fn terms<'t>(
    text: &'t str,
    ends: &[&str],
    wanted: &str,
) -> Result<(Vec<Term<'t>>, &'t str), FormulaError> {
    let mut parser = Parser {
        text,
        next: Token::at(text, 0),
        end: 0,
        terms: Vec::with_capacity(16),
        depth: 0,
    };
    if text.len() > limits::FORMULA_BYTES {
        return Err(parser.past_limit("has more bytes", limits::FORMULA_BYTES));
    }
    parser.expression(Level::Choice)?;
    match ends.contains(&parser.next.text) {
        true => Ok((parser.terms, &text[parser.next.start..])),
        false => Err(parser.unexpected(wanted)),
    }
}

impl<'t> Parser<'t> {
    fn take(&mut self) -> Token<'t> {
        self.end = self.next.end();
        std::mem::replace(&mut self.next, Token::at(self.text, self.end))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.next.text == symbol;
        if is_next {
            self.take();
        }
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Result<(), FormulaError> {
        match self.eat(symbol) {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{symbol}`"))),
        }
    }

    /// Adds the term that runs from `start` to the last token.
    fn push(&mut self, start: usize, kind: TermKind<'t>, arguments: Arguments) -> u32 {
        self.terms.push(Term {
            kind,
            text: &self.text[start..self.end],
            label: None,
            arguments,
        });
        self.terms.len() as u32 - 1
    }

    fn expression(&mut self, loosest: Level) -> Parsed {
        if self.depth == limits::NESTING {
            return Err(self.past_limit("nests deeper", limits::NESTING));
        }
        self.depth += 1;
        let start = self.next.start;
        let mut left = self.operand()?;
        let mut last = None;
        while let Some((op, level, tighter)) = binary(self.next.text).filter(|x| x.1 >= loosest) {
            if level == Level::Comparison && last == Some(level) {
                let error = Diagnostic::error(Code::Syntax, "comparisons do not chain");
                return Err(self.at_next(error.with_help("join them with `&&`")));
            }
            last = Some(level);
            let symbol = self.take().text;
            let right = self.expression(tighter)?;
            let arguments = match symbol {
                ">" | ">=" => smallvec![right, left],
                _ => smallvec![left, right],
            };
            left = self.push(start, TermKind::Operator(op), arguments);
            if symbol == "!=" {
                left = self.push(start, TermKind::Operator(Op::Not), smallvec![left]);
            }
        }
        if loosest == Level::Choice && self.eat("?") {
            let if_true = self.expression(Level::Choice)?;
            self.expect(":")?;
            let arguments = smallvec![left, if_true, self.expression(Level::Choice)?];
            left = self.push(start, TermKind::Operator(Op::Select), arguments);
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed {
        let Token { kind, start, text } = self.next;
        let value = match (kind, text) {
            (Kind::Symbol, "-" | "!" | "+") => return self.prefixed(),
            (Kind::Symbol, "(") => {
                self.take();
                let inner = self.expression(Level::Choice)?;
                self.expect(")")?;
                inner
            }
            (Kind::Symbol, "[") => self.vector()?,
            (Kind::Number, _) => self.number()?,
            (Kind::Word, "true" | "false") => {
                self.take();
                self.push(
                    start,
                    TermKind::Literal((text == "true").into()),
                    smallvec![],
                )
            }
            (Kind::Word | Kind::Quoted, _) => self.named()?,
            (Kind::Symbol | Kind::End, _) => return Err(self.unexpected("a value")),
        };
        self.members(start, value)
    }

    fn prefixed(&mut self) -> Parsed {
        let Token { start, text, .. } = self.take();
        let operand = self.expression(Level::Prefix)?;
        let op = match (text, self.terms[operand as usize].kind) {
            ("+", _) => return Ok(operand),
            // A negative number is a literal, as in JSON, whether or not the builder folds.
            ("-", TermKind::Literal(Value::Float(x))) => {
                self.terms.pop();
                return Ok(self.push(start, TermKind::Literal(Value::Float(-x)), smallvec![]));
            }
            ("-", _) => Op::Negate,
            _ => Op::Not,
        };
        Ok(self.push(start, TermKind::Operator(op), smallvec![operand]))
    }

    fn number(&mut self) -> Parsed {
        let Token { start, text, .. } = self.next;
        // Shader languages allow the suffix, and people paste from them.
        let (code, fault) = match text.strip_suffix('f').unwrap_or(text).parse() {
            Ok(number) if f32::is_finite(number) => {
                self.take();
                return Ok(self.push(start, TermKind::Literal(number.into()), smallvec![]));
            }
            Ok(_) => (Code::InvalidValue, "does not fit a 32-bit float"),
            Err(_) => (Code::Syntax, "is not a number"),
        };
        Err(self.at_next(Diagnostic::error(code, format!("`{text}` {fault}"))))
    }

    fn vector(&mut self) -> Parsed {
        let start = self.take().start;
        let parts = self.list("]", |parser| parser.expression(Level::Choice))?;
        let number = |&part: &u32| match self.terms[part as usize].kind {
            TermKind::Literal(Value::Float(x)) => Some(x),
            _ => None,
        };
        let numbers: Option<SmallVec<[f32; 4]>> = parts.iter().map(number).collect();
        match numbers.and_then(|numbers| Value::from_floats(&numbers)) {
            Some(value) => {
                self.terms.truncate(parts[0] as usize);
                Ok(self.push(start, TermKind::Literal(value), smallvec![]))
            }
            None => Ok(self.push(start, TermKind::Operator(Op::Construct), parts)),
        }
    }

    /// A name, or a call of one. Only what is called has dots of its own, as in `std.remap(...)`.
    fn named(&mut self) -> Parsed {
        let first = self.take();
        let (mut name, mut after) = (first.name().unwrap_or_default(), self.next);
        let own = name;
        while first.kind == Kind::Word && after.text == "." {
            let word = Token::at(self.text, after.end());
            if word.kind != Kind::Word {
                break;
            }
            name = &self.text[first.start..word.end()];
            after = Token::at(self.text, word.end());
        }
        if after.text != "(" {
            return Ok(self.push(first.start, TermKind::Name(own), smallvec![]));
        }
        self.next = after;
        self.take();
        let arguments = self.list(")", Parser::argument)?;
        Ok(self.push(first.start, TermKind::Call(name), arguments))
    }

    fn argument(&mut self) -> Parsed {
        let is_labelled = |_: &&str| Token::at(self.text, self.next.end()).text == ":";
        let label = self.next.name().filter(is_labelled);
        if label.is_some() {
            self.take();
            self.take();
        }
        let argument = self.expression(Level::Choice)?;
        self.terms[argument as usize].label = label;
        Ok(argument)
    }

    fn list(
        &mut self,
        closer: &str,
        item: fn(&mut Parser<'t>) -> Parsed,
    ) -> Result<Arguments, FormulaError> {
        let mut items = Arguments::new();
        while !self.eat(closer) {
            items.push(item(self)?);
            if self.next.text != closer && !self.eat(",") {
                return Err(self.unexpected(&format!("`,` or `{closer}`")));
            }
        }
        Ok(items)
    }

    /// Any number of `.name` and `[index]` after `value`.
    fn members(&mut self, start: usize, mut value: u32) -> Parsed {
        loop {
            let member = if self.eat(".") {
                let name = self.next.name();
                let name = name.ok_or_else(|| self.unexpected("lanes or a name"))?;
                self.take();
                name
            } else if self.eat("[") {
                let index = self.next.text.parse().ok();
                let lane = index.and_then(|index: usize| ["x", "y", "z", "w"].get(index));
                let lane = *lane.ok_or_else(|| self.unexpected("0, 1, 2 or 3"))?;
                self.take();
                self.expect("]")?;
                lane
            } else {
                return Ok(value);
            };
            value = self.push(start, TermKind::Member(member), smallvec![value]);
        }
    }

    fn at_next(&self, error: Diagnostic) -> FormulaError {
        FormulaError::new(self.text, self.next.text, error)
    }

    #[cold]
    fn past_limit(&self, excess: &str, limit: usize) -> FormulaError {
        let message = format!("the expression {excess} than the limit of {limit}");
        self.at_next(Diagnostic::error(Code::Limit, message))
    }

    #[cold]
    fn unexpected(&self, wanted: &str) -> FormulaError {
        let Token { kind, start, text } = self.next;
        let message = match kind {
            Kind::End => format!("the expression ends where {wanted} should be"),
            _ => format!("`{text}` stands where {wanted} should be"),
        };
        let error = Diagnostic::error(Code::Syntax, message);
        let help = match (text, self.text.as_bytes().split_at(start)) {
            (_, ([.., b'0'..=b'9'], [b',', b'0'..=b'9', ..])) => {
                "write a decimal point, not a decimal comma"
            }
            ("**", _) => "write `pow(a, b)`",
            ("=", _) => "`==` compares, and `name: value` passes an argument by name",
            ("`", _) => "a name in backticks needs its closing one",
            ("\u{2212}" | "\u{2013}" | "\u{d7}" | "\u{b7}" | "\u{f7}", _) => {
                "the operators are `+`, `-`, `*` and `/`"
            }
            _ => return self.at_next(error),
        };
        self.at_next(error.with_help(help))
    }
}
