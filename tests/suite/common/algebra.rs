//! Reading the notation of the rules' laws, so that tests can write a graph as a formula.

use matdag::{BuildOptions, Builder, Dag, Expr, Op, Properties, Value};

/// Binary operators, loosest first.
const OPERATORS: [&[(&str, Op)]; 4] = [
    &[("|", Op::Or), ("^", Op::Xor), ("&", Op::And)],
    &[("<=", Op::LessEqual), ("<", Op::Less), ("==", Op::Equal)],
    &[("+", Op::Add), ("-", Op::Subtract)],
    &[("*", Op::Multiply), ("/", Op::Divide)],
];

struct Parser<'a, 'b> {
    rest: &'a str,
    builder: &'b Builder,
    variable: &'a mut dyn FnMut(&str) -> Expr<'b>,
    /// Every subexpression so far.
    made: Vec<Expr<'b>>,
}

/// Makes a formula, and gives all its subexpressions, the whole last.
pub fn parse<'b>(
    builder: &'b Builder,
    text: &str,
    mut variable: impl FnMut(&str) -> Expr<'b>,
) -> Vec<Expr<'b>> {
    let mut parser = Parser {
        rest: text,
        builder,
        variable: &mut variable,
        made: Vec::new(),
    };
    parser.binary(0);
    assert_eq!(parser.rest.trim(), "", "left over in `{text}`");
    parser.made
}

impl<'a, 'b> Parser<'a, 'b> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let ends = |c: char| !(c.is_alphanumeric() || c == '_' || is_number && c == '.');
        let word;
        (word, self.rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        word
    }

    fn note(&mut self, made: Expr<'b>) -> Expr<'b> {
        self.made.push(made);
        made
    }

    fn binary(&mut self, level: usize) -> Expr<'b> {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1);
        while let Some(&(_, op)) = operators.iter().find(|(token, _)| self.eat(token)) {
            let right = self.binary(level + 1);
            left = self.note(self.builder.apply(op, &[left, right]));
        }
        left
    }

    fn unary(&mut self) -> Expr<'b> {
        let mut value = match () {
            _ if self.eat("-") => -self.unary(),
            _ if self.eat("!") => !self.unary(),
            _ if self.eat("(") => self.list(")")[0],
            _ if self.eat("[") => self.call(Op::Construct, "]"),
            _ => self.named(),
        };
        while self.eat(".") {
            value = self.note(value).swizzle(self.word());
        }
        self.note(value)
    }

    fn named(&mut self) -> Expr<'b> {
        match self.word() {
            word if self.eat("(") => self.call(Op::from_name(word).expect(word), ")"),
            word if let Ok(number) = word.parse::<f32>() => self.builder.constant(number),
            word if let Ok(truth) = word.parse::<bool>() => self.builder.constant(truth),
            word => (self.variable)(word),
        }
    }

    fn call(&mut self, op: Op, end: &str) -> Expr<'b> {
        let arguments = self.list(end);
        // The products inside a `lerp` are rounded like any other subexpression.
        if let (Op::Lerp, &[a, b, t]) = (op, &arguments[..])
            && arguments.iter().all(|x| x.value().is_some())
        {
            self.made.extend([a * t, b * t]);
        }
        self.builder.apply(op, &arguments)
    }

    fn list(&mut self, end: &str) -> Vec<Expr<'b>> {
        let mut items = vec![self.binary(0)];
        while self.eat(",") {
            items.push(self.binary(0));
        }
        assert!(self.eat(end), "`{end}` is missing before `{}`", self.rest);
        items
    }
}

pub const VARIABLES: &str = "x y z a b c d A B s t u i j p q";

/// The lanes of a variable, where `x`, `a` and their like have `width`.
pub fn width_of(variable: &str, width: usize) -> usize {
    match variable {
        "s" | "t" | "u" | "i" | "j" | "p" | "q" => 1,
        "position" | "normal" => 3,
        "tangent" => 4,
        _ => width,
    }
}

/// A variable with known bounds.
pub type Bounded<'a> = Option<(&'a str, f32, f32)>;

/// The lambda of a formula, with variables of the rates that their letters stand for. `None` if it
/// does not typecheck at this width.
pub fn lambda(
    text: &str,
    width: usize,
    bounded: Bounded<'_>,
    options: &BuildOptions,
) -> Option<Dag> {
    let dag = Dag::build_with(Properties::default(), options, |builder| {
        let declare = |name| {
            let lanes =
                |lanes: [f32; 4]| Value::from_floats(&lanes[..width_of(name, width)]).unwrap();
            let uniform = || builder.parameter(name, lanes([0.0; 4]));
            let varying = || builder.apply(Op::Ddx, &[uniform()]);
            match (name, bounded) {
                ("A", _) => builder.constant(lanes([3.0, 5.0, 7.0, 9.0])),
                ("B", _) => builder.constant(lanes([6.0, 1.5, 11.0, 13.0])),
                ("a" | "b" | "c" | "d" | "i" | "j", _) => uniform(),
                ("p" | "q", _) => builder.parameter(name, false),
                (_, Some((own, low, high))) if own == name => {
                    varying().fract() * (high - low) + low
                }
                _ => varying(),
            }
        };
        let variables: Vec<_> = VARIABLES
            .split(' ')
            .map(|name| (name, declare(name)))
            .collect();
        let variable = |name: &str| match variables.iter().find(|(own, _)| *own == name) {
            Some(&(_, variable)) => variable,
            None => builder.input(Op::from_name(name).expect(name)),
        };
        parse(builder, text, variable).pop().unwrap()
    });
    dag.ok()
}

/// Whether two values have the same bits, any NaN counting as NaN.
pub fn same_bits(a: Value, b: Value) -> bool {
    let same = |(a, b): (f32, f32)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    a.ty() == b.ty() && a.components().zip(b.components()).all(same)
}
