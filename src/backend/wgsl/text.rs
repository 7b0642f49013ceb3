//! Writing WGSL: literals, comments and helpers.

use smallvec::SmallVec;

use super::helpers::HELPERS;
use super::{Binding, Layout, Sampling};
use crate::value::{Type, Value, no_value};

/// How a module reaches what its host gives.
#[derive(Clone, Copy, Default)]
pub(super) struct Dialect {
    pub has_tables: bool,
    pub has_texture_sets: bool,
    pub has_gradients: bool,
}

impl Dialect {
    pub fn of(layout: &Layout) -> Dialect {
        Dialect {
            has_tables: layout.binding == Binding::Table,
            has_texture_sets: layout.texture_sets > 0,
            has_gradients: layout.sampling == Sampling::Gradient,
        }
    }
}

/// A module that is being written.
pub(super) struct Text {
    pub source: String,
    pub dialect: Dialect,
    /// The helpers that have been called, each with the type that stands for its `$T`.
    helpers: SmallVec<[(usize, Option<Type>); 16]>,
}

/// The spelling of a value's type.
pub(super) fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::Int => "i32",
        Type::Float => "f32",
        Type::Float2 => "vec2f",
        Type::Float3 => "vec3f",
        Type::Float4 => "vec4f",
        no_value!() => unreachable!("a {ty} is no value of a shader"),
    }
}

impl Text {
    pub fn with_capacity(capacity: usize) -> Text {
        Text {
            source: String::with_capacity(capacity),
            dialect: Dialect::default(),
            helpers: SmallVec::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.source.push_str(text);
        self
    }

    #[inline]
    pub fn indent(&mut self, levels: usize) -> &mut Self {
        (0..levels).fold(self, |text, _| text.push("    "))
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.push(itoa::Buffer::new().format(number))
    }

    /// Starts a function that may sample under a condition on the instance's values. A row is the
    /// same all over a triangle, so a quad never parts there, but no compiler can tell.
    pub fn sampling_function(&mut self, signature: &str) -> &mut Self {
        self.push(
            match self.dialect.has_tables && !self.dialect.has_gradients {
                true => "\n@diagnostic(off, derivative_uniformity) fn ",
                false => "\nfn ",
            },
        );
        self.push(signature).push(" {\n")
    }

    /// Writes an author's text inside a line comment, which nothing in it can end.
    pub fn quoted(&mut self, text: &str) -> &mut Self {
        self.push("\"");
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            self.push(text);
        } else {
            self.source.extend(text.escape_debug());
        }
        self.push("\"")
    }

    pub fn literal(&mut self, value: Value) -> &mut Self {
        match value {
            Value::Bool(on) => self.push(if on { "true" } else { "false" }),
            // `-2147483648i` is the negation of a number that is too large.
            Value::Int(x) => self.push("i32(").number(x).push(")"),
            Value::Float(x) => self.float(x),
            _ => {
                let (lanes, width) = (value.lanes(), value.ty().width());
                self.push(type_name(value.ty())).push("(").float(lanes[0]);
                if lanes[1..width]
                    .iter()
                    .any(|x| x.to_bits() != lanes[0].to_bits())
                {
                    for &lane in &lanes[1..width] {
                        self.push(", ").float(lane);
                    }
                }
                self.push(")")
            }
        }
    }

    fn float(&mut self, x: f32) -> &mut Self {
        if !x.is_finite() {
            let bits = Value::Float(x).bits()[0];
            self.helper("from_bits", Type::Float);
            self.push("from_bits(").number(bits).push("u)")
        } else if x.abs() == f32::MAX {
            // The shortest digits that round to it lie above it, and Tint refuses them.
            self.push(if x < 0.0 {
                "-3.4028234e38"
            } else {
                "3.4028234e38"
            })
        } else {
            self.push(zmij::Buffer::new().format_finite(x))
        }
    }

    /// Writes what `@` stands for, and notes the helper whose name `rest` starts with.
    pub fn helper(&mut self, rest: &str, ty: Type) {
        self.push("material_");
        let ends_name = |byte: u8| !byte.is_ascii_alphanumeric() && byte != b'_';
        let (name, after) = rest.split_at(rest.bytes().position(ends_name).unwrap_or(rest.len()));
        let ty = after.starts_with("$T").then_some(ty);
        let name = name.trim_end_matches('_');
        // A name with no file of its own is a further function in the file that calls it.
        if let Some(index) = HELPERS.iter().position(|&(own, _)| own == name)
            && !self.helpers.contains(&(index, ty))
        {
            self.helpers.push((index, ty));
        }
    }

    /// Defines the helpers that have been called, and those that they call.
    pub fn define_helpers(&mut self) {
        let mut next = 0;
        while let Some(&(index, ty)) = self.helpers.get(next) {
            self.push("\n");
            for (at, piece) in HELPERS[index].1.split('@').enumerate() {
                if at > 0 {
                    self.helper(piece, ty.unwrap_or(Type::Float));
                }
                match ty {
                    Some(ty) => self.push(&piece.replace("$T", type_name(ty))),
                    None => self.push(piece),
                };
            }
            next += 1;
        }
    }
}
