//! The ways in which a definition reads an input.
//!
//! Each reader takes the input's default: a literal, an expression or a
//! [`Geometry`](super::Geometry). A scalar default fills a vector. Literals arrive in the working
//! colour space and unit, and a shader's colours in `lin_rec709`. A fault is reported, and the default stands in.

use super::document::{Element, Key};
use super::{Data, File, Kind, Matrix, Node, Surface};
use crate::dag::{Expr, IntoExpr};
use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Type, Value};

/// One input of a [`Node`], authored or not.
#[derive(Clone, Copy)]
pub(super) struct Input<'n, 'b> {
    pub(super) node: &'n Node<'b>,
    pub(super) authored: Option<&'n (Element<'b>, Data<'b>)>,
}

macro_rules! typed_readers {
    ($($reader:ident => $ty:ident,)*) => {$(
        #[inline]
        pub fn $reader(self, default: impl IntoExpr<'b>) -> Expr<'b> {
            self.typed(Type::$ty, default)
        }
    )*};
}

impl<'b> Input<'_, 'b> {
    /// Whether the input has a value or a connection.
    #[inline]
    pub fn is_authored(self) -> bool {
        self.authored.is_some()
    }

    /// The authored name; empty if the input is not authored.
    pub fn name(self) -> &'b str {
        self.authored.map_or("", |(element, _)| element.name())
    }

    /// The authored type.
    pub fn kind(self) -> Option<Kind> {
        self.authored.map(|(element, _)| element.kind())
    }

    typed_readers! {
        boolean => Bool,
        float => Float,
        float2 => Float2,
        float3 => Float3,
        float4 => Float4,
    }

    /// A value of the node's own type; an integer as a float.
    #[inline]
    pub fn same(self, default: impl IntoExpr<'b>) -> Expr<'b> {
        let ty = self.node.kind().ty().filter(|&ty| ty != Type::Int);
        self.typed(ty.unwrap_or(Type::Float), default)
    }

    /// Like [`Input::same`], but a scalar stays a scalar: `in2` of `multiply`.
    #[inline]
    pub fn wide(self, default: impl IntoExpr<'b>) -> Expr<'b> {
        self.optional_wide()
            .unwrap_or_else(|| self.node.expr(default))
    }

    /// Like [`Input::wide`], if a value is authored.
    #[inline]
    pub fn optional_wide(self) -> Option<Expr<'b>> {
        let value = self.value()?;
        Some(match self.node.kind().ty() {
            Some(ty) if value.ty().width() > 1 => self.convert(value, ty),
            _ => value.to_float(),
        })
    }

    /// A value of whatever type it has: `in` of `convert`.
    #[inline]
    pub fn any(self, default: impl IntoExpr<'b>) -> Expr<'b> {
        self.value().unwrap_or_else(|| self.node.expr(default))
    }

    /// A value of the type `ty`.
    #[inline]
    pub fn typed(self, ty: Type, default: impl IntoExpr<'b>) -> Expr<'b> {
        self.optional(ty)
            .unwrap_or_else(|| self.node.expr(default).widen(ty))
    }

    /// A value of the type `ty`, if one is authored.
    #[inline]
    pub fn optional(self, ty: Type) -> Option<Expr<'b>> {
        Some(self.convert(self.value()?, ty))
    }

    #[inline]
    fn value(self) -> Option<Expr<'b>> {
        let (element, data) = self.authored?;
        let context = self.node.context;
        let value = context.value(*element, data)?;
        Some(
            match !context.working.is_rec709()
                && element.kind().is_color()
                && self.node.takes_rec709()
            {
                true => context.to_rec709(value),
                false => value,
            },
        )
    }

    #[inline]
    fn convert(self, value: Expr<'b>, ty: Type) -> Expr<'b> {
        match self.authored {
            Some(&(element, _)) if value.ty() != ty => {
                self.node.context.convert(element, value, ty)
            }
            _ => value,
        }
    }

    /// What is authored while parameters have their defaults, without making a parameter, and
    /// before any conversion of colour or unit. `None` if it is absent or varies.
    pub fn peek(self) -> Option<Value> {
        match self.authored? {
            (_, Data::Literal(literal, _)) => self.node.context.parse(*literal),
            (_, Data::Value(value)) => value.default_value(),
            _ => None,
        }
    }

    /// [`Input::peek`] in the working colour space and unit.
    pub fn peek_converted(self) -> Option<Value> {
        let (_, data) = self.authored?;
        self.node.context.peek_converted(data)?.default_value()
    }

    /// An integer or boolean that shapes the code, so that no instance can change it.
    pub fn fixed(self, default: i32) -> i32 {
        let value = self.peek().map(|value| value.lanes()[0] as i32);
        if value.is_none() && matches!(self.authored, Some((_, Data::Value(_)))) {
            self.fail(
                Code::Unsupported,
                "this input must be the same at every point",
            );
        }
        value.unwrap_or(default)
    }

    /// A string.
    pub fn text(self, default: &'b str) -> &'b str {
        let text = self.authored.and_then(|(element, data)| match data {
            Data::Literal(literal, _) => literal.get(Key::Value),
            other => self.node.context.mismatch(*element, other, "a string"),
        });
        text.map_or(default, str::trim)
    }

    /// What goes with the authored string. The first choice is the default.
    pub fn choice<T: Copy>(self, choices: &[(&'static str, T)]) -> T {
        let (default, text) = (choices[0], self.text(choices[0].0));
        let found = choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text));
        if found.is_none() {
            let message = format!("`{text}` is not a choice here, so `{}` is taken", default.0);
            let names = choices.iter().map(|&(name, _)| name);
            self.report(Diagnostic::warning(Code::InvalidValue, message).suggesting(text, names));
        }
        found.unwrap_or(&default).1
    }

    /// An image file, unless the name is absent or empty.
    pub fn file(self) -> Option<File<'b>> {
        match self.authored? {
            (_, Data::File(file)) => Some(*file),
            (element, other) => self.node.context.mismatch(*element, other, "a file name"),
        }
    }

    /// A matrix of the authored size, if one is authored.
    pub fn matrix(self) -> Option<Matrix<'b>> {
        let (element, data) = self.authored?;
        self.node.context.matrix(*element, data)
    }

    /// A surface shader, if one is connected.
    pub fn surface(self) -> Option<Surface<'b>> {
        match self.authored? {
            (_, Data::Surface(surface)) => Some(*surface),
            (element, other) => self
                .node
                .context
                .mismatch(*element, other, "a surface shader"),
        }
    }

    /// Whatever is authored, to be handed on: `in` of `dot`.
    pub fn data(self) -> Data<'b> {
        self.authored.map_or(Data::Absent, |(_, data)| data.clone())
    }

    /// Whether the input is connected, or differs from `default`.
    pub fn differs(self, default: impl Into<Value>) -> bool {
        let default = default.into().broadcast();
        let is_default = |value: Value| value.components().zip(default).all(|(a, b)| a == b);
        self.is_authored() && !self.peek().is_some_and(is_default)
    }

    /// Warns that the input has no effect, if it [`differs`](Input::differs) from `default`.
    #[inline]
    pub fn lost(self, default: impl Into<Value>) {
        if self.differs(default) {
            self.warn_lost();
        }
    }

    /// Warns that the input has no effect, unless its string is empty.
    pub fn lost_text(self) {
        if !self.text("").is_empty() {
            self.warn_lost();
        }
    }

    fn warn_lost(self) {
        if let Some((element, _)) = self.authored {
            let name = element.name();
            let message = format!("`{name}` cannot be represented, and is left out");
            self.warn(Code::Dropped, message);
        }
    }

    pub fn warn(self, code: Code, message: impl Into<String>) {
        self.report(Diagnostic::warning(code, message));
    }

    /// Reports an error, and gives a stand-in that lets building go on.
    pub fn fail(self, code: Code, message: impl Into<String>) -> Expr<'b> {
        self.report(Diagnostic::error(code, message));
        self.node.expr(0.0)
    }

    fn report(self, diagnostic: Diagnostic) {
        let element = self
            .authored
            .map_or(self.node.element, |&(element, _)| element);
        self.node.context.report(element, diagnostic);
    }
}
