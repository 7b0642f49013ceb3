//! MaterialX's types, and what flows along its connections.

use std::path::Path;
use std::rc::Rc;

use super::document::{Element, Key};
use super::tokens::CallerId;
use crate::closure::Closures;
use crate::dag::{Builder, Expr, IntoExpr};
use crate::material::BlendMode;
use crate::op::Op;
use crate::source::has_extension;
use crate::value::Type;

/// A MaterialX type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Boolean,
    Integer,
    Float,
    Color3,
    Color4,
    Vector2,
    Vector3,
    Vector4,
    Matrix33,
    Matrix44,
    String,
    Filename,
    SurfaceShader,
    Material,
    MultiOutput,
    Bsdf,
    Edf,
    Vdf,
    /// Arrays, other shaders and custom types.
    Other,
}

impl Kind {
    pub fn from_name(name: &str) -> Kind {
        match name {
            "boolean" => Kind::Boolean,
            "integer" => Kind::Integer,
            "float" => Kind::Float,
            "color3" => Kind::Color3,
            "color4" => Kind::Color4,
            "vector2" | "color2" => Kind::Vector2,
            // A displacement is its offset in object space, so that vectors' nodes can mix it.
            "vector3" | "displacementshader" => Kind::Vector3,
            "vector4" => Kind::Vector4,
            "matrix33" => Kind::Matrix33,
            "matrix44" => Kind::Matrix44,
            "string" | "geomname" => Kind::String,
            "filename" => Kind::Filename,
            "surfaceshader" => Kind::SurfaceShader,
            "material" => Kind::Material,
            "multioutput" => Kind::MultiOutput,
            "BSDF" => Kind::Bsdf,
            "EDF" => Kind::Edf,
            "VDF" => Kind::Vdf,
            _ => Kind::Other,
        }
    }

    /// The DAG's type for a value, or for one row of a matrix.
    pub fn ty(self) -> Option<Type> {
        match self {
            Kind::Boolean => Some(Type::Bool),
            Kind::Integer => Some(Type::Int),
            Kind::Float => Some(Type::Float),
            Kind::Vector2 => Some(Type::Float2),
            Kind::Color3 | Kind::Vector3 | Kind::Matrix33 => Some(Type::Float3),
            Kind::Color4 | Kind::Vector4 | Kind::Matrix44 => Some(Type::Float4),
            _ => None,
        }
    }

    /// The DAG's type for a closure.
    pub fn closure(self) -> Option<Type> {
        match self {
            Kind::Bsdf => Some(Type::Bsdf),
            Kind::Edf => Some(Type::Edf),
            Kind::Vdf => Some(Type::Vdf),
            _ => None,
        }
    }

    /// The lanes of a value or the rows of a matrix; otherwise zero.
    pub fn width(self) -> usize {
        self.ty().map_or(0, Type::width)
    }

    /// Whether this is a scalar, a vector or a colour.
    pub fn is_value(self) -> bool {
        self.ty().is_some() && !self.is_matrix()
    }

    pub fn is_color(self) -> bool {
        matches!(self, Kind::Color3 | Kind::Color4)
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Kind::Matrix33 | Kind::Matrix44)
    }
}

/// The three or four rows of a square matrix.
pub(super) type Matrix<'b> = Rc<[Expr<'b>]>;

/// What a node gives, or an input holds.
#[derive(Clone)]
pub(super) enum Data<'b> {
    /// An integer may be held as a whole float.
    Value(Expr<'b>),
    Matrix(Matrix<'b>),
    Closure(Expr<'b>),
    Surface(Surface<'b>),
    File(File<'b>),
    /// The outputs of a node that has several, by name.
    Outputs(Rc<[(&'b str, Data<'b>)]>),
    /// A `value` attribute. It is parsed, and may become a parameter, only when it is read.
    Literal(Element<'b>, Exposure),
    /// A connection that the definition has no use for.
    Unbuilt,
    /// Nothing is authored, so the reader's default holds.
    Absent,
    /// The cause has been reported.
    Failed,
}

impl<'b> Data<'b> {
    /// The type of a scalar or vector.
    #[inline]
    pub fn ty(&self) -> Option<Type> {
        match self {
            Data::Value(value) => Some(value.ty()),
            Data::Literal(literal, _) if literal.kind().is_value() => literal.kind().ty(),
            _ => None,
        }
    }

    /// The nodes that the data consists of, found only if they are asked for.
    pub fn values(&self) -> impl Iterator<Item = Expr<'b>> {
        std::iter::once(self).flat_map(|data| match data {
            Data::Value(value)
            | Data::Closure(value)
            | Data::Surface(Surface { root: value, .. }) => vec![*value],
            Data::Matrix(rows) => rows.to_vec(),
            Data::Outputs(outputs) => outputs.iter().flat_map(|(_, data)| data.values()).collect(),
            _ => Vec::new(),
        })
    }
}

/// What becomes of a literal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Exposure {
    Constant,
    /// A parameter that is named by its path in the document.
    Parameter,
    /// A parameter of the material's own shader, named as its input.
    ShaderParameter,
}

/// What a shading model gives.
#[derive(Clone, Copy)]
pub(super) struct Surface<'b> {
    /// The result of [`Builder::surface`].
    pub root: Expr<'b>,
    /// `None` if the fixed surface says all.
    pub closures: Option<Closures<'b>>,
    pub blend_mode: BlendMode,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    /// In object space.
    pub displacement: Option<Expr<'b>>,
}

impl<'b> Surface<'b> {
    /// A single-sided surface.
    pub fn new(root: Expr<'b>, blend_mode: BlendMode) -> Surface<'b> {
        Surface {
            root,
            closures: None,
            blend_mode,
            alpha_cutoff: 0.5,
            double_sided: false,
            displacement: None,
        }
    }

    pub fn with(self, closures: Option<Closures<'b>>) -> Surface<'b> {
        Surface { closures, ..self }
    }
}

impl<'b> From<Expr<'b>> for Data<'b> {
    fn from(value: Expr<'b>) -> Data<'b> {
        if value.ty().is_closure() {
            Data::Closure(value)
        } else {
            Data::Value(value)
        }
    }
}

impl<'b> From<Matrix<'b>> for Data<'b> {
    fn from(rows: Matrix<'b>) -> Data<'b> {
        Data::Matrix(rows)
    }
}

impl<'b> From<Surface<'b>> for Data<'b> {
    fn from(surface: Surface<'b>) -> Data<'b> {
        Data::Surface(surface)
    }
}

impl<'b, const N: usize> From<[(&'static str, Expr<'b>); N]> for Data<'b> {
    fn from(outputs: [(&'static str, Expr<'b>); N]) -> Data<'b> {
        Data::Outputs(Rc::new(outputs.map(|(name, value)| (name, value.into()))))
    }
}

/// An authored image file.
#[derive(Clone, Copy)]
pub(super) struct File<'b> {
    /// The input that spells its name.
    pub literal: Element<'b>,
    /// The id of the input nearest to `literal` that says how the texels are encoded.
    pub described_by: u32,
    /// The innermost custom node around `literal` that sets tokens.
    pub caller: Option<CallerId>,
}

impl File<'_> {
    pub fn has_extension(self, extensions: &[&str]) -> bool {
        let name = Path::new(self.literal.get(Key::Value).unwrap_or_default());
        extensions.iter().any(|own| has_extension(name, own))
    }
}

/// Geometry in MaterialX's conventions. It serves as an input's default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Geometry {
    /// The first UV set, with the origin at the bottom left.
    Uv0,
    Uv1,
    Uv2,
    Uv3,
    ObjectPosition,
    ObjectNormal,
    ObjectTangent,
    ObjectBitangent,
    WorldPosition,
    WorldNormal,
    WorldTangent,
    WorldBitangent,
    ViewDirection,
}

impl Geometry {
    pub const UV_SETS: [Geometry; 4] = [Geometry::Uv0, Geometry::Uv1, Geometry::Uv2, Geometry::Uv3];

    /// One of the standard library's `geompropdef`s, or a standard property by its own name.
    pub fn from_name(name: &str) -> Option<Geometry> {
        Some(match name {
            "UV0" => Geometry::Uv0,
            "Pobject" => Geometry::ObjectPosition,
            "Nobject" => Geometry::ObjectNormal,
            "Tobject" => Geometry::ObjectTangent,
            "Bobject" => Geometry::ObjectBitangent,
            "Pworld" => Geometry::WorldPosition,
            "Nworld" => Geometry::WorldNormal,
            "Tworld" => Geometry::WorldTangent,
            "Bworld" => Geometry::WorldBitangent,
            "Vworld" => Geometry::ViewDirection,
            _ => return Geometry::from_definition(name, None, None),
        })
    }

    /// What a document's own `geompropdef` describes.
    pub fn from_definition(
        property: &str,
        space: Option<&str>,
        index: Option<&str>,
    ) -> Option<Geometry> {
        let [object, world] = match (property, index.unwrap_or("0")) {
            ("texcoord", set) => [*Geometry::UV_SETS.get(set.parse::<usize>().ok()?)?; 2],
            ("position", _) => [Geometry::ObjectPosition, Geometry::WorldPosition],
            ("normal", _) => [Geometry::ObjectNormal, Geometry::WorldNormal],
            ("tangent", _) => [Geometry::ObjectTangent, Geometry::WorldTangent],
            ("bitangent", _) => [Geometry::ObjectBitangent, Geometry::WorldBitangent],
            ("viewdirection", _) => [Geometry::ViewDirection; 2],
            _ => return None,
        };
        Some(if space == Some("world") {
            world
        } else {
            object
        })
    }
}

impl<'b> IntoExpr<'b> for Geometry {
    fn into_expr(self, builder: &'b Builder) -> Expr<'b> {
        let flipped = |uv| builder.apply(Op::FlipV, &[builder.input(uv)]);
        let bitangent = |normal, tangent| {
            let tangent = builder.input(tangent);
            builder.input(normal).cross(tangent.swizzle("xyz")) * tangent.lane(3)
        };
        match self {
            Geometry::Uv0 => flipped(Op::TexCoord0),
            Geometry::Uv1 => flipped(Op::TexCoord1),
            Geometry::Uv2 => flipped(Op::TexCoord2),
            Geometry::Uv3 => flipped(Op::TexCoord3),
            Geometry::ObjectPosition => builder.input(Op::ObjectPosition),
            Geometry::ObjectNormal => builder.input(Op::ObjectNormal),
            Geometry::ObjectTangent => builder.input(Op::ObjectTangent).swizzle("xyz"),
            Geometry::ObjectBitangent => bitangent(Op::ObjectNormal, Op::ObjectTangent),
            Geometry::WorldPosition => builder.input(Op::Position),
            Geometry::WorldNormal => builder.input(Op::Normal),
            Geometry::WorldTangent => builder.input(Op::Tangent).swizzle("xyz"),
            Geometry::WorldBitangent => bitangent(Op::Normal, Op::Tangent),
            Geometry::ViewDirection => builder.input(Op::ViewDirection),
        }
    }
}
