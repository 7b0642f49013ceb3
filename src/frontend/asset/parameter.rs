//! Reading the declaration of a parameter.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hashbrown::HashSet;

use super::item::{Item, Shape};
use super::keys::{EnumKeys, MatrixKeys, SamplerKeys, SwitchKeys, TextureKeys, ValueKeys};
use super::problems::Problems;
use crate::dag::Builder;
use crate::diagnostic::Code;
use crate::frontend::json::Json;
use crate::material::{
    AddressMode, Filter, Parameter, ParameterKind, Sampler, Scope, Texture, TextureEncoding,
    TextureSemantic, TextureShape,
};
use crate::value::{Type, Value};

const TYPES: [&str; 15] = [
    "float",
    "float2",
    "float3",
    "float4",
    "color3",
    "color4",
    "int",
    "bool",
    "enum",
    "texture2d",
    "texture2d_array",
    "texture3d",
    "texture_cube",
    "sampler",
    "static_switch",
];

/// A member of `parameters`.
pub(super) enum Declared {
    One(Parameter),
    /// A parameter for each column.
    Matrix(Vec<Parameter>),
}

impl Declared {
    pub fn kind(&self) -> Option<&ParameterKind> {
        match self {
            Declared::One(parameter) => Some(&parameter.kind),
            Declared::Matrix(_) => None,
        }
    }

    pub fn declare<'b, 'd>(self, builder: &'b Builder) -> Item<'b, 'd> {
        match self {
            Declared::One(parameter) => Item::Value(builder.declare(parameter)),
            Declared::Matrix(columns) => {
                Item::Matrix(columns.into_iter().map(|x| builder.declare(x)).collect())
            }
        }
    }
}

/// What `json` declares. A faulty setting is reported and left at its default, so that the
/// parameter's uses can still be checked.
pub(super) fn read(json: Json<'_>, problems: &mut Problems) -> Option<Declared> {
    let ty = problems.check(json.require("type"))?;
    let matrices = Shape::MATRICES.into_iter();
    let matrix = matrices
        .clone()
        .find(|&(name, _)| ty.as_str() == Some(name));
    if let Some((_, Shape::Matrix(columns, ty))) = matrix {
        return Some(Declared::Matrix(self::matrix(json, columns, ty, problems)));
    }
    let name = ty.one_of(&TYPES, |name| name).or_else(|_| {
        let all = TYPES.into_iter().chain(matrices.map(|(name, _)| name));
        ty.one_of(&Vec::from_iter(all), |name| name)
    });
    one(json, problems.check(name)?, problems).map(Declared::One)
}

fn one(json: Json<'_>, ty: &str, problems: &mut Problems) -> Option<Parameter> {
    let kind = match ty {
        "enum" => enumeration(json, problems)?,
        name if let Some(shape) = TextureShape::from_name(name) => {
            ParameterKind::Texture(texture(json, shape, problems))
        }
        "sampler" => ParameterKind::Sampler(sampler(json, problems)),
        "static_switch" => {
            let keys = SwitchKeys::read(json, problems);
            let kind = ParameterKind::StaticSwitch {
                default: problems.optional(keys.default, Json::boolean) == Some(true),
                reason: problems
                    .optional(keys.reason, Json::string)
                    .map(str::to_owned),
            };
            let footprint = problems.optional(keys.footprint, |json| {
                let size = Some(json.float()?).filter(|&size| size > 0.0);
                size.ok_or_else(|| json.mismatch("above 0"))
            });
            return Some(Parameter {
                footprint,
                ..described(json, kind, problems)
            });
        }
        name => return value(json, name, problems),
    };
    Some(described(json, kind, problems))
}

fn value(json: Json<'_>, name: &str, problems: &mut Problems) -> Option<Parameter> {
    let (ty, is_color) = match name {
        "color3" => (Type::Float3, true),
        "color4" => (Type::Float4, true),
        _ => (Type::from_name(name)?, false),
    };
    let keys = ValueKeys::read(json, problems);
    let [min, max] = [keys.min, keys.max].map(|end| problems.optional(end, Json::float));
    if let Some(json) = keys.max.filter(|_| max.is_some() && min > max) {
        problems.add(json.mismatch("at least `min`"));
    }
    let zero = Value::from_lanes(ty, [0.0, 0.0, 0.0, f32::from(is_color)]);
    let mut parameter = Parameter {
        min,
        max,
        is_color,
        ..described(json, ParameterKind::Value(zero), problems)
    };
    let default = problems.optional(keys.default, |json| match json.as_str() {
        Some(hex) if is_color => {
            let color = parameter
                .parse_value(hex)
                .ok()
                .filter(|_| hex.starts_with('#'));
            color.ok_or_else(|| json.mismatch(format_args!("a {name}, such as \"#ff8000\"")))
        }
        _ => match json.literal().map(|value| parameter.with_alpha(value)) {
            Ok(color) if is_color && color.ty() == ty => Ok(color),
            _ => json.literal_of_type(ty),
        },
    });
    parameter.kind = ParameterKind::Value(default.unwrap_or(zero));
    Some(parameter)
}

/// A parameter with the keys that every kind has.
fn described(json: Json<'_>, kind: ParameterKind, problems: &mut Problems) -> Parameter {
    let mut text = |key| {
        problems
            .optional(json.get(key), Json::string)
            .map(str::to_owned)
    };
    let mut parameter = Parameter {
        label: text("label"),
        group: text("group"),
        ..Parameter::new(json.key(), kind)
    };
    // The other kinds have no such key.
    let is_value = matches!(
        parameter.kind,
        ParameterKind::Value(_) | ParameterKind::Enum { .. }
    );
    problems.optional(json.get("scope").filter(|_| is_value), |scope| {
        parameter.scope = scope.one_of(Scope::ALL, Scope::name)?;
        (parameter.check_scope()).map_err(|error| error.at(scope.location()))
    });
    parameter
}

fn matrix(json: Json<'_>, count: u8, ty: Type, problems: &mut Problems) -> Vec<Parameter> {
    let (keys, count) = (MatrixKeys::read(json, problems), usize::from(count));
    let given = problems.optional(keys.default, |default| {
        let wrong = || default.mismatch(format_args!("{count} columns of {} numbers", ty.width()));
        let column = |json: Json<'_>| json.literal().ok().filter(|column| column.ty() == ty);
        let columns: Option<Vec<_>> = default.children().take(5).map(column).collect();
        let columns = columns.filter(|columns| columns.len() == count && !default.is_object());
        columns.ok_or_else(wrong)
    });
    let identity = |at| Value::from_lanes(ty, std::array::from_fn(|lane| f32::from(lane == at)));
    let shared = described(json, ParameterKind::Value(identity(0)), problems);
    let column = |at| Parameter {
        name: Parameter::column_name(json.key(), at),
        kind: ParameterKind::Value(given.as_ref().map_or(identity(at), |given| given[at])),
        ..shared.clone()
    };
    (0..count).map(column).collect()
}

fn enumeration(json: Json<'_>, problems: &mut Problems) -> Option<ParameterKind> {
    let keys = EnumKeys::read(json, problems);
    let list = problems.check(json.require("values").and_then(Json::array))?;
    let (mut values, mut seen) = (Vec::new(), HashSet::new());
    for item in list.children() {
        let value = problems.check(item.string())?;
        if !seen.insert(value) {
            let message = format!("`{}` lists `{value}` twice", json.key());
            problems.add(item.error(Code::Duplicate, message));
        }
        values.push(value);
    }
    if values.is_empty() {
        problems.add(list.mismatch("at least one name"));
    }
    let default = problems.optional(keys.default, |default| match default.whole() {
        Ok(index) if index < values.len() => Ok(index),
        _ => {
            let name = default.one_of(&values, |name| name)?;
            Ok(values.iter().take_while(|&&value| value != name).count())
        }
    });
    Some(ParameterKind::Enum {
        values: values.into_iter().map(str::to_owned).collect(),
        default: default.unwrap_or(0) as u32,
    })
}

fn texture(json: Json<'_>, shape: TextureShape, problems: &mut Problems) -> Texture {
    let keys = TextureKeys::read(json, problems);
    let implied = Texture::new(problems.optional(keys.semantic, |json| {
        json.one_of(TextureSemantic::ALL, TextureSemantic::name)
    }));
    let files = problems.optional(keys.files, |list| {
        if keys.file.is_some() {
            let message = "a texture has `file` or `files`, and not both";
            return Err(list.key_error(Code::Duplicate, message));
        }
        let count = list.array()?.children().count();
        (shape.check_count(json.key(), count)).map_err(|error| error.at(list.location()))?;
        list.children().map(Json::string).collect()
    });
    let files = files.unwrap_or_else(|| Vec::from_iter(problems.optional(keys.file, Json::string)));
    let encoding = problems.optional(keys.encoding, |json| {
        json.one_of(TextureEncoding::ALL, TextureEncoding::name)
    });
    let fallback = problems.optional(keys.fallback, |json| json.literal_of_type(Type::Float4));
    let color_space = problems.optional(keys.color_space, Json::string);
    let embedded = problems.optional(keys.embedded, |text| {
        let bytes = BASE64_STANDARD.decode(text.string()?).map_err(|cause| {
            text.key_error(
                Code::InvalidValue,
                format!("`embedded` is not Base64: {cause}"),
            )
        })?;
        Ok(bytes.into())
    });
    let named = implied.with_files(shape, files.iter().map(|file| file.replace('\\', "/")));
    Texture {
        encoding: encoding.unwrap_or(named.encoding),
        fallback: fallback.map_or(named.fallback, |texel| texel.lanes()),
        color_space: color_space.map(str::to_owned),
        embedded,
        ..named
    }
}

fn sampler(json: Json<'_>, problems: &mut Problems) -> Sampler {
    let keys = SamplerKeys::read(json, problems);
    let [address_u, address_v, address_w] =
        [keys.address_u, keys.address_v, keys.address_w].map(|key| {
            let mode =
                problems.optional(key, |json| json.one_of(AddressMode::ALL, AddressMode::name));
            mode.unwrap_or_default()
        });
    let filters = [keys.mag_filter, keys.min_filter, keys.mipmap_filter];
    let [mag_filter, min_filter, mipmap_filter] = filters.map(|key| {
        let filter = problems.optional(key, |json| json.one_of(Filter::ALL, Filter::name));
        filter.unwrap_or_default()
    });
    let even = Sampler {
        address_u,
        address_v,
        address_w,
        mag_filter,
        min_filter,
        mipmap_filter,
        anisotropy: 1,
    };
    let slanted = problems.optional(keys.anisotropy, |samples| {
        let anisotropy = samples.whole()?;
        let sampler = Sampler { anisotropy, ..even };
        (sampler.check(json.key())).map_err(|error| error.at(samples.location()))?;
        Ok(sampler)
    });
    slanted.unwrap_or(even)
}
