//! The parameters that a DAG or an instruction list owns.

use super::color::hex_color;
use super::{Sampler, Texture, TextureShape};
use crate::depends::Depends;
use crate::diagnostic::{Code, Diagnostic};
use crate::named_enum::named_enum;
use crate::value::{Type, Value};

/// A position in the owner's list of parameters, which is sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ParameterIndex(pub(crate) u32);

impl ParameterIndex {
    /// The position as a number.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

named_enum! {
    /// Who owns the value of a parameter. Only those of the material are hoisted or baked in.
    #[derive(Default)]
    pub enum Scope {
        /// The material's instance.
        #[default]
        Material = "material",
        /// The object that is drawn.
        Object = "object",
        /// The frame. Globals of one name are shared by all materials.
        Global = "global",
        /// The mesh: it is a vertex attribute of that name, and has its default where there is none.
        Vertex = "vertex",
    }
}

impl Scope {
    pub(crate) const fn depends(self) -> Depends {
        match self {
            Scope::Material => Depends::MATERIAL,
            Scope::Object => Depends::OBJECT,
            Scope::Global => Depends::GLOBAL,
            Scope::Vertex => Depends::VERTEX,
        }
    }

    pub(crate) fn is_material(&self) -> bool {
        *self == Scope::Material
    }
}

/// What a parameter is, with its default.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A scalar, vector or boolean that an instance can change.
    Value(Value),
    /// One of several names. Expressions see its index, as an integer.
    Enum {
        /// The names.
        values: Vec<String>,
        /// The index of the default.
        default: u32,
    },
    /// A texture.
    Texture(Texture),
    /// A sampler.
    Sampler(Sampler),
    /// A boolean that is bound at compile time, at the price of a variant.
    StaticSwitch {
        /// The setting of the default variant.
        default: bool,
        /// The author's reason for paying that price.
        reason: Option<String>,
    },
}

/// A named input of a material or lambda.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The name, unique in its owner.
    pub name: String,
    /// What it is, with its default.
    pub kind: ParameterKind,
    /// The name to show in an editor.
    pub label: Option<String>,
    /// The heading under which an editor lists it.
    pub group: Option<String>,
    /// Whether a float3 or float4 is a linear colour. As text, it can then be sRGB `#rrggbb`.
    pub is_color: bool,
    /// The lower end of an editor's slider. It is a hint, and nothing enforces it.
    pub min: Option<f32>,
    /// The upper end of an editor's slider, likewise.
    pub max: Option<f32>,
    /// Who owns the value. Textures, samplers and static switches are always the material's.
    pub scope: Scope,
    /// Of a static switch that picks a level of detail, the size of a pixel from which it is on.
    pub footprint: Option<f32>,
}

impl Parameter {
    /// A parameter with no label or range.
    pub fn new(name: impl Into<String>, kind: ParameterKind) -> Parameter {
        Parameter {
            name: name.into(),
            kind,
            label: None,
            group: None,
            is_color: false,
            min: None,
            max: None,
            scope: Scope::Material,
            footprint: None,
        }
    }

    /// What stands before the name of one of MaterialX's geometric properties.
    pub(crate) const PROPERTY: &str = "/geomprop/";

    /// What a mesh calls the attribute that the parameter of this name reads.
    pub fn attribute_name(name: &str) -> &str {
        match name.strip_prefix(Parameter::PROPERTY) {
            // A property that is read with a second type or default has that after a slash.
            Some(property) => property.split('/').next().unwrap_or(property),
            None => name,
        }
    }

    /// What a mesh calls the attribute that it reads, if it has [`Scope::Vertex`].
    pub fn attribute(&self) -> Option<&str> {
        (self.scope == Scope::Vertex).then(|| Parameter::attribute_name(&self.name))
    }

    /// Gives the parameter to another owner.
    pub fn with_scope(mut self, scope: Scope) -> Parameter {
        self.scope = scope;
        self
    }

    pub(crate) fn check_scope(&self) -> Result<(), Diagnostic> {
        let kinds = match (self.scope, &self.kind) {
            (Scope::Material, _) => return Ok(()),
            (Scope::Vertex, _) if self.ty().is_float() => return Ok(()),
            (Scope::Vertex, _) => "a float or a vector",
            (_, ParameterKind::Value(_) | ParameterKind::Enum { .. }) => return Ok(()),
            _ => "a number, a vector, a bool or an enum",
        };
        let Parameter { name, scope, .. } = self;
        let message = format!("`{name}` cannot have the scope `{scope}`, which is for {kinds}");
        Err(Diagnostic::error(Code::TypeMismatch, message))
    }

    /// The type that expressions see.
    pub fn ty(&self) -> Type {
        match &self.kind {
            ParameterKind::Value(value) => value.ty(),
            ParameterKind::Enum { .. } => Type::Int,
            ParameterKind::Texture(texture) => texture.shape.ty(),
            ParameterKind::Sampler(_) => Type::Sampler,
            ParameterKind::StaticSwitch { .. } => Type::Bool,
        }
    }

    /// The default, unless this is a texture or a sampler.
    pub fn default_value(&self) -> Option<Value> {
        match self.kind {
            ParameterKind::Value(value) => Some(value),
            ParameterKind::Enum { default, .. } => Some(Value::Int(default as i32)),
            ParameterKind::StaticSwitch { default, .. } => Some(Value::Bool(default)),
            ParameterKind::Texture(_) | ParameterKind::Sampler(_) => None,
        }
    }

    /// Whether this is a static switch.
    pub fn is_static_switch(&self) -> bool {
        matches!(self.kind, ParameterKind::StaticSwitch { .. })
    }

    /// Checks that `value` is of the parameter's type and, for an enum, in range.
    pub(crate) fn accepts(&self, value: Value) -> Result<(), Diagnostic> {
        let fits = match (&self.kind, value) {
            (ParameterKind::Enum { values, .. }, Value::Int(index)) => {
                (0..values.len() as i32).contains(&index)
            }
            _ => self.ty() == value.ty(),
        };
        fits.then_some(())
            .ok_or_else(|| self.refusal(&value.to_string()))
    }

    pub(crate) fn set_default(&mut self, value: Value) -> Result<(), Diagnostic> {
        self.accepts(value)?;
        match (&mut self.kind, value) {
            (ParameterKind::StaticSwitch { default, .. }, Value::Bool(on)) => *default = on,
            (ParameterKind::Enum { default, .. }, Value::Int(index)) => *default = index as u32,
            (kind, _) => *kind = ParameterKind::Value(value),
        }
        Ok(())
    }

    pub(crate) fn set_default_from_text(&mut self, text: &str) -> Result<(), Diagnostic> {
        if let Some(shape) = TextureShape::of(self.ty()) {
            return self.set_files(shape.split(text).map(|file| file.replace('\\', "/")));
        }
        self.set_default(self.parse_value(text)?)
    }

    /// Makes these the images of a texture.
    pub(crate) fn set_files(
        &mut self,
        files: impl Iterator<Item = String>,
    ) -> Result<(), Diagnostic> {
        let ParameterKind::Texture(texture) = &mut self.kind else {
            return Err(self.refusal("an image"));
        };
        let files = Vec::from_iter(files);
        texture.shape.check_count(&self.name, files.len())?;
        texture.set_files(files);
        Ok(())
    }

    /// Reads a value for this parameter as a person types it. One number fills a vector.
    pub(crate) fn parse_value(&self, text: &str) -> Result<Value, Diagnostic> {
        let trimmed = text.trim();
        let value = match (&self.kind, self.ty()) {
            (ParameterKind::Enum { values, .. }, _) => {
                let by_index = || trimmed.parse().ok().filter(|&index| index < values.len());
                let index = values
                    .iter()
                    .position(|value| value == text)
                    .or_else(by_index);
                index.map(|index| Value::Int(index as i32))
            }
            (_, Type::Bool) => match &*trimmed.to_ascii_lowercase() {
                "true" | "1" => Some(Value::Bool(true)),
                "false" | "0" => Some(Value::Bool(false)),
                _ => None,
            },
            (_, ty) if self.is_color && trimmed.starts_with('#') => hex_color(trimmed, ty),
            (_, Type::Int) => trimmed.parse().ok().map(Value::Int),
            (_, ty) if ty.is_float() => {
                let numbers = trimmed.trim_matches(['[', ']', '(', ')']).split([',', ' ']);
                let floats: Option<Vec<f32>> = numbers
                    .filter(|number| !number.is_empty())
                    .map(|number| number.parse().ok())
                    .collect();
                let value = floats.and_then(|floats| Value::from_floats(&floats));
                let value = value.map(|value| self.with_alpha(value));
                let fits =
                    |value: &Value| value.is_finite() && [ty, Type::Float].contains(&value.ty());
                value
                    .filter(fits)
                    .map(|value| Value::from_lanes(ty, value.broadcast()))
            }
            _ => None,
        };
        value.ok_or_else(|| self.refusal(text))
    }

    /// A colour that is given without its alpha is opaque.
    pub(crate) fn with_alpha(&self, value: Value) -> Value {
        match (self.is_color, self.ty(), value) {
            (true, Type::Float4, Value::Float(x)) => Value::Float4([x, x, x, 1.0]),
            (true, Type::Float4, Value::Float3([r, g, b])) => Value::Float4([r, g, b, 1.0]),
            _ => value,
        }
    }

    pub(crate) fn refusal(&self, value: &str) -> Diagnostic {
        let Parameter { name, kind, .. } = self;
        if let ParameterKind::Enum { values, .. } = kind {
            let message = format!(
                "`{name}` is one of {}, and cannot be `{value}`",
                values.join(", ")
            );
            return Diagnostic::error(Code::InvalidValue, message)
                .suggesting(value, values.iter().map(String::as_str));
        }
        let message = format!("`{name}` is {}, and cannot be `{value}`", self.ty());
        let error = Diagnostic::error(Code::TypeMismatch, message);
        if self.ty() == Type::Float && value.matches(',').count() == 1 {
            error.with_help("write a decimal point, not a decimal comma")
        } else {
            error
        }
    }

    /// The parameter called `name` in a list sorted by name.
    pub(crate) fn find(parameters: &[Parameter], name: &str) -> Option<ParameterIndex> {
        let at = parameters.binary_search_by(|parameter| parameter.name.as_str().cmp(name));
        at.ok().map(|at| ParameterIndex(at as u32))
    }

    /// [`Parameter::find`], with an error that suggests a name.
    pub(crate) fn require(
        parameters: &[Parameter],
        name: &str,
    ) -> Result<ParameterIndex, Diagnostic> {
        Parameter::find(parameters, name).ok_or_else(|| {
            let names = parameters.iter().map(|parameter| parameter.name.as_str());
            Diagnostic::error(Code::UnknownName, format!("there is no parameter `{name}`"))
                .suggesting(name, names)
        })
    }

    /// Checks what every owner promises: names in order and unique, enum defaults in range.
    pub(crate) fn check_list(parameters: &[Parameter]) -> Result<(), Diagnostic> {
        if let Some(pair) = parameters
            .windows(2)
            .find(|pair| pair[0].name >= pair[1].name)
        {
            let name = &pair[1].name;
            return Err(if pair[0].name == *name {
                Diagnostic::error(
                    Code::Duplicate,
                    format!("two parameters are named `{name}`"),
                )
            } else {
                Diagnostic::error(Code::Corrupt, format!("parameter `{name}` is out of order"))
            });
        }
        parameters.iter().try_for_each(Parameter::check_scope)?;
        for Parameter { name, kind, .. } in parameters {
            match kind {
                ParameterKind::Sampler(sampler) => sampler.check(name)?,
                ParameterKind::Texture(texture) if !texture.files.is_empty() => {
                    texture.shape.check_count(name, texture.files.len())?
                }
                _ => {}
            }
            if let ParameterKind::Enum { values, default } = kind
                && *default as usize >= values.len()
            {
                let message = format!("the default of `{name}` is not one of its values");
                return Err(Diagnostic::error(Code::InvalidValue, message));
            }
        }
        Ok(())
    }
}
