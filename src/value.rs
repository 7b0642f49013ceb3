//! Types, values and rates: the vocabulary that every stage shares.

use std::fmt;

use crate::named_enum::named_enum;

/// Any value as four floats: a boolean is 0 or 1, and unused lanes are zero.
pub(crate) type Lanes = [f32; 4];

named_enum! {
    /// The type of a node, an instruction or a parameter.
    pub enum Type {
        /// True or false.
        Bool = "bool",
        /// An integer. Arithmetic converts it to a float, which is exact up to 2²⁴.
        Int = "int",
        /// One 32-bit float.
        Float = "float",
        /// Two floats.
        Float2 = "float2",
        /// Three floats.
        Float3 = "float3",
        /// Four floats.
        Float4 = "float4",
        /// A two-dimensional texture parameter.
        Texture2d = "texture2d",
        /// A sampler parameter.
        Sampler = "sampler",
        /// The root of a material.
        Surface = "surface",
        /// The root of a lambda with several results.
        Tuple = "tuple",
        /// A texture parameter with layers of one size.
        Texture2dArray = "texture2d_array",
        /// A three-dimensional texture parameter.
        Texture3d = "texture3d",
        /// A texture parameter with six faces.
        TextureCube = "texture_cube",
        /// A closure: how a surface scatters light.
        Bsdf = "bsdf",
        /// A closure: how a surface emits light.
        Edf = "edf",
        /// A closure: how the inside absorbs and scatters light.
        Vdf = "vdf",
    }
}

/// The pattern of the types that have no [`Value`]. A match on [`Type`] ends with it, where a
/// wildcard would take a new type for an old one.
macro_rules! no_value {
    () => {
        Type::Texture2d
            | Type::Texture2dArray
            | Type::Texture3d
            | Type::TextureCube
            | Type::Sampler
            | Type::Surface
            | Type::Tuple
            | Type::Bsdf
            | Type::Edf
            | Type::Vdf
    };
}
pub(crate) use no_value;

impl Type {
    /// The float type with this many lanes, from one to four.
    pub const fn floats(width: usize) -> Option<Type> {
        match width {
            1 => Some(Type::Float),
            2 => Some(Type::Float2),
            3 => Some(Type::Float3),
            4 => Some(Type::Float4),
            _ => None,
        }
    }

    /// The number of lanes; zero for the types that have no [`Value`].
    pub const fn width(self) -> usize {
        match self {
            Type::Bool | Type::Int | Type::Float => 1,
            Type::Float2 => 2,
            Type::Float3 => 3,
            Type::Float4 => 4,
            no_value!() => 0,
        }
    }

    /// Whether this is a texture of any kind.
    pub const fn is_texture(self) -> bool {
        matches!(
            self,
            Type::Texture2d | Type::Texture2dArray | Type::Texture3d | Type::TextureCube
        )
    }

    /// Whether this is a BSDF, an EDF or a VDF.
    pub const fn is_closure(self) -> bool {
        matches!(self, Type::Bsdf | Type::Edf | Type::Vdf)
    }

    /// Whether this is a float or a vector of floats.
    pub const fn is_float(self) -> bool {
        matches!(
            self,
            Type::Float | Type::Float2 | Type::Float3 | Type::Float4
        )
    }
}

/// A literal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A [`Type::Bool`].
    Bool(bool),
    /// A [`Type::Int`].
    Int(i32),
    /// A [`Type::Float`].
    Float(f32),
    /// A [`Type::Float2`].
    Float2([f32; 2]),
    /// A [`Type::Float3`].
    Float3([f32; 3]),
    /// A [`Type::Float4`].
    Float4([f32; 4]),
}

impl Value {
    /// A float or vector from one to four numbers.
    pub fn from_floats(floats: &[f32]) -> Option<Value> {
        match *floats {
            [x] => Some(Value::Float(x)),
            [x, y] => Some(Value::Float2([x, y])),
            [x, y, z] => Some(Value::Float3([x, y, z])),
            [x, y, z, w] => Some(Value::Float4([x, y, z, w])),
            _ => None,
        }
    }

    /// The value's type.
    pub const fn ty(&self) -> Type {
        match self {
            Value::Bool(_) => Type::Bool,
            Value::Int(_) => Type::Int,
            Value::Float(_) => Type::Float,
            Value::Float2(_) => Type::Float2,
            Value::Float3(_) => Type::Float3,
            Value::Float4(_) => Type::Float4,
        }
    }

    /// One float for each lane; a boolean is 0 or 1.
    pub fn components(&self) -> impl ExactSizeIterator<Item = f32> + Clone + use<> {
        self.lanes().into_iter().take(self.ty().width())
    }

    /// Its lanes in the place of `other`'s. A scalar fills them all, and a vector leaves the rest.
    pub(crate) fn filling(&self, other: Value) -> Lanes {
        if self.ty().width() == 1 {
            return self.broadcast();
        }
        let mut lanes = other.lanes();
        lanes
            .iter_mut()
            .zip(self.components())
            .for_each(|(to, x)| *to = x);
        lanes
    }

    pub(crate) const fn lanes(&self) -> Lanes {
        match *self {
            Value::Bool(x) => [x as u8 as f32, 0.0, 0.0, 0.0],
            Value::Int(x) => [x as f32, 0.0, 0.0, 0.0],
            Value::Float(x) => [x, 0.0, 0.0, 0.0],
            Value::Float2([x, y]) => [x, y, 0.0, 0.0],
            Value::Float3([x, y, z]) => [x, y, z, 0.0],
            Value::Float4(lanes) => lanes,
        }
    }

    /// Like [`Value::lanes`], but a scalar fills all four.
    pub(crate) const fn broadcast(&self) -> Lanes {
        let lanes = self.lanes();
        if self.ty().width() == 1 {
            [lanes[0]; 4]
        } else {
            lanes
        }
    }

    /// The leading lanes as a value of `ty`, which must have a width.
    pub(crate) fn from_lanes(ty: Type, lanes: Lanes) -> Value {
        let [x, y, z, _] = lanes;
        match ty {
            Type::Bool => Value::Bool(x != 0.0),
            Type::Int => Value::Int(x as i32),
            Type::Float => Value::Float(x),
            Type::Float2 => Value::Float2([x, y]),
            Type::Float3 => Value::Float3([x, y, z]),
            Type::Float4 => Value::Float4(lanes),
            no_value!() => unreachable!("a {ty} has no lanes"),
        }
    }

    /// What tells values of one type apart: zeros differ by sign, and all NaNs are one.
    pub(crate) fn bits(&self) -> [u32; 4] {
        match *self {
            Value::Int(x) => [x as u32, 0, 0, 0],
            _ => self
                .lanes()
                .map(|x| if x.is_nan() { f32::NAN } else { x }.to_bits()),
        }
    }

    pub(crate) fn is_identical(&self, other: &Value) -> bool {
        self.ty() == other.ty() && self.bits() == other.bits()
    }

    pub(crate) fn is_finite(&self) -> bool {
        self.components().all(f32::is_finite)
    }
}

macro_rules! value_from {
    ($($rust:ty => $variant:ident),*) => {$(
        impl From<$rust> for Value {
            fn from(x: $rust) -> Value {
                Value::$variant(x)
            }
        }
    )*};
}
value_from!(bool => Bool, i32 => Int, f32 => Float, [f32; 2] => Float2, [f32; 3] => Float3, [f32; 4] => Float4);

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Bool(x) => write!(f, "{x}"),
            Value::Int(x) => write!(f, "{x}"),
            Value::Float(x) => write!(f, "{x:?}"),
            Value::Float2(x) => write!(f, "{x:?}"),
            Value::Float3(x) => write!(f, "{x:?}"),
            Value::Float4(x) => write!(f, "{x:?}"),
        }
    }
}

named_enum! {
    /// How often a value changes. A call has the highest rate of its arguments.
    pub enum Rate {
        /// Known at compile time.
        Constant = "constant",
        /// Depends on parameters only.
        Uniform = "uniform",
        /// Differs between pixels or frames.
        Varying = "varying",
    }
}
