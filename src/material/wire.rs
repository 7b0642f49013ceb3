//! Values, parameters and properties as stored files hold them.
//!
//! These types serve JSON and the cooked file alike, and both know fields by name. A new field is
//! `#[serde(default)]`, and is skipped while it has its default.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{Error as _, SeqAccess, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    AddressMode, BlendMode, Cull, DepthTest, Extern, Filter, Interface, Parameter, ParameterKind,
    Properties, RenderState, Sampler, Scope, Texture, TextureEncoding, TextureSemantic,
    TextureShape,
};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::value::{Type, Value};

/// A float that survives JSON, which has no numbers for `"inf"`, `"-inf"` and `"nan"`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WireFloat(pub f32);

impl Serialize for WireFloat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let readable = serializer.is_human_readable();
        match self.0 {
            f32::INFINITY if readable => serializer.serialize_str("inf"),
            f32::NEG_INFINITY if readable => serializer.serialize_str("-inf"),
            x if x.is_nan() && readable => serializer.serialize_str("nan"),
            // The bits of a computed NaN depend on the processor.
            x if x.is_nan() => serializer.serialize_f32(f32::NAN),
            x => serializer.serialize_f32(x),
        }
    }
}

impl<'de> Deserialize<'de> for WireFloat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<WireFloat, D::Error> {
        if !deserializer.is_human_readable() {
            return f32::deserialize(deserializer).map(WireFloat);
        }
        // From the text, since going through f64 would round twice.
        let raw = Box::<serde_json::value::RawValue>::deserialize(deserializer)?;
        let float = match raw.get() {
            "\"inf\"" => Some(f32::INFINITY),
            "\"-inf\"" => Some(f32::NEG_INFINITY),
            "\"nan\"" => Some(f32::NAN),
            number => number.parse().ok().filter(|x: &f32| x.is_finite()),
        };
        float
            .map(WireFloat)
            .ok_or_else(|| D::Error::custom("expected a 32-bit float"))
    }
}

/// Bytes, which JSON holds as Base64.
#[derive(Clone, Debug)]
pub(crate) struct WireBytes(pub Arc<[u8]>);

impl Serialize for WireBytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
        } else {
            serializer.serialize_bytes(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for WireBytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<WireBytes, D::Error> {
        if !deserializer.is_human_readable() {
            return <&[u8]>::deserialize(deserializer).map(|bytes| WireBytes(bytes.into()));
        }
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        Ok(WireBytes(bytes.map_err(D::Error::custom)?.into()))
    }
}

/// For `serialize_with`: keeps each element of a list on one line of indented JSON.
pub(crate) fn one_a_line<T: Serialize, S: Serializer>(
    elements: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return elements.serialize(serializer);
    }
    let lines: Result<Vec<_>, _> = elements
        .iter()
        .map(serde_json::value::to_raw_value)
        .collect();
    lines.map_err(S::Error::custom)?.serialize(serializer)
}

/// For `deserialize_with`: refuses a list of more than [`limits::NODES`] before it fills the memory.
pub(crate) fn within_node_limit<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct List<T>(Vec<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "a list within the limit of {} nodes", limits::NODES)
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Vec<T>, A::Error> {
            while let Some(element) = list.next_element()? {
                if self.0.len() == limits::NODES {
                    return Err(A::Error::invalid_length(limits::NODES + 1, &self));
                }
                self.0.push(element);
            }
            Ok(self.0)
        }
    }
    deserializer.deserialize_seq(List(Vec::new()))
}

/// A [`Value`]; in JSON `{"float3": [1, 0, 0]}`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WireValue {
    Bool(bool),
    Int(i32),
    Float(WireFloat),
    Float2([WireFloat; 2]),
    Float3([WireFloat; 3]),
    Float4([WireFloat; 4]),
}

impl From<Value> for WireValue {
    fn from(value: Value) -> WireValue {
        match value {
            Value::Bool(x) => WireValue::Bool(x),
            Value::Int(x) => WireValue::Int(x),
            Value::Float(x) => WireValue::Float(WireFloat(x)),
            Value::Float2(x) => WireValue::Float2(x.map(WireFloat)),
            Value::Float3(x) => WireValue::Float3(x.map(WireFloat)),
            Value::Float4(x) => WireValue::Float4(x.map(WireFloat)),
        }
    }
}

impl From<WireValue> for Value {
    fn from(value: WireValue) -> Value {
        match value {
            WireValue::Bool(x) => Value::Bool(x),
            WireValue::Int(x) => Value::Int(x),
            WireValue::Float(x) => Value::Float(x.0),
            WireValue::Float2(x) => Value::Float2(x.map(|x| x.0)),
            WireValue::Float3(x) => Value::Float3(x.map(|x| x.0)),
            WireValue::Float4(x) => Value::Float4(x.map(|x| x.0)),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum WireKind {
    Value(WireValue),
    Enum {
        values: Vec<String>,
        default: u32,
    },
    Texture2d {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        shape: Option<TextureShape>,
        file: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        files: Vec<String>,
        embedded: Option<WireBytes>,
        semantic: Option<TextureSemantic>,
        encoding: TextureEncoding,
        color_space: Option<String>,
        fallback: [WireFloat; 4],
    },
    Sampler(WireSampler),
    StaticSwitch {
        default: bool,
        reason: Option<String>,
    },
}

impl From<ParameterKind> for WireKind {
    fn from(kind: ParameterKind) -> WireKind {
        match kind {
            ParameterKind::Value(value) => WireKind::Value(value.into()),
            ParameterKind::Enum { values, default } => WireKind::Enum { values, default },
            ParameterKind::Texture(texture) => WireKind::Texture2d {
                shape: Some(texture.shape).filter(|&shape| shape != TextureShape::Flat),
                file: texture.file,
                files: texture.files,
                embedded: texture.embedded.map(WireBytes),
                semantic: texture.semantic,
                encoding: texture.encoding,
                color_space: texture.color_space,
                fallback: texture.fallback.map(WireFloat),
            },
            ParameterKind::Sampler(sampler) => WireKind::Sampler(sampler.into()),
            ParameterKind::StaticSwitch { default, reason } => {
                WireKind::StaticSwitch { default, reason }
            }
        }
    }
}

impl From<WireKind> for ParameterKind {
    fn from(kind: WireKind) -> ParameterKind {
        match kind {
            WireKind::Value(value) => ParameterKind::Value(value.into()),
            WireKind::Enum { values, default } => ParameterKind::Enum { values, default },
            WireKind::Texture2d {
                shape,
                file,
                files,
                embedded,
                semantic,
                encoding,
                color_space,
                fallback,
            } => ParameterKind::Texture(Texture {
                shape: shape.unwrap_or_default(),
                file,
                files,
                embedded: embedded.map(|bytes| bytes.0),
                semantic,
                encoding,
                color_space,
                fallback: fallback.map(|x| x.0),
            }),
            WireKind::Sampler(sampler) => ParameterKind::Sampler(sampler.into()),
            WireKind::StaticSwitch { default, reason } => {
                ParameterKind::StaticSwitch { default, reason }
            }
        }
    }
}

/// A [`Sampler`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireSampler {
    address_u: AddressMode,
    address_v: AddressMode,
    mag_filter: Filter,
    min_filter: Filter,
    mipmap_filter: Filter,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    address_w: Option<AddressMode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    anisotropy: Option<u8>,
}

impl From<Sampler> for WireSampler {
    fn from(sampler: Sampler) -> WireSampler {
        WireSampler {
            address_u: sampler.address_u,
            address_v: sampler.address_v,
            mag_filter: sampler.mag_filter,
            min_filter: sampler.min_filter,
            mipmap_filter: sampler.mipmap_filter,
            address_w: Some(sampler.address_w).filter(|&mode| mode != AddressMode::Repeat),
            anisotropy: Some(sampler.anisotropy).filter(|&samples| samples != 1),
        }
    }
}

impl From<WireSampler> for Sampler {
    fn from(stored: WireSampler) -> Sampler {
        Sampler {
            address_u: stored.address_u,
            address_v: stored.address_v,
            mag_filter: stored.mag_filter,
            min_filter: stored.min_filter,
            mipmap_filter: stored.mipmap_filter,
            address_w: stored.address_w.unwrap_or_default(),
            anisotropy: stored.anisotropy.unwrap_or(1),
        }
    }
}

/// A [`Parameter`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireParameter {
    name: String,
    kind: WireKind,
    label: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    color: bool,
    min: Option<WireFloat>,
    max: Option<WireFloat>,
    #[serde(default, skip_serializing_if = "Scope::is_material")]
    scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    footprint: Option<WireFloat>,
}

impl WireParameter {
    pub fn list(parameters: &[Parameter]) -> Vec<WireParameter> {
        let store = |parameter: Parameter| WireParameter {
            name: parameter.name,
            kind: parameter.kind.into(),
            label: parameter.label,
            group: parameter.group,
            color: parameter.is_color,
            min: parameter.min.map(WireFloat),
            max: parameter.max.map(WireFloat),
            scope: parameter.scope,
            footprint: parameter.footprint.map(WireFloat),
        };
        parameters.iter().cloned().map(store).collect()
    }

    /// The inverse of [`WireParameter::list`], checked.
    pub fn load(stored: Vec<WireParameter>) -> Result<Arc<[Parameter]>, Diagnostic> {
        let load = |stored: WireParameter| Parameter {
            name: stored.name,
            kind: stored.kind.into(),
            label: stored.label,
            group: stored.group,
            is_color: stored.color,
            min: stored.min.map(|x| x.0),
            max: stored.max.map(|x| x.0),
            scope: stored.scope,
            footprint: stored.footprint.map(|x| x.0),
        };
        let parameters: Arc<[Parameter]> = stored.into_iter().map(load).collect();
        Parameter::check_list(&parameters)?;
        Ok(parameters)
    }
}

/// [`Properties`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct WireProperties {
    name: String,
    blend_mode: BlendMode,
    alpha_cutoff: WireFloat,
    double_sided: bool,
    permutation_budget: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    render_state: Option<WireRenderState>,
}

impl From<&Properties> for WireProperties {
    fn from(properties: &Properties) -> WireProperties {
        WireProperties {
            name: properties.name.clone(),
            blend_mode: properties.blend_mode,
            alpha_cutoff: WireFloat(properties.alpha_cutoff),
            double_sided: properties.double_sided,
            permutation_budget: properties.permutation_budget,
            render_state: (properties.render_state != RenderState::default())
                .then(|| properties.render_state.into()),
        }
    }
}

impl From<WireProperties> for Properties {
    fn from(stored: WireProperties) -> Properties {
        Properties {
            name: stored.name,
            blend_mode: stored.blend_mode,
            alpha_cutoff: stored.alpha_cutoff.0,
            double_sided: stored.double_sided,
            permutation_budget: stored.permutation_budget,
            render_state: stored.render_state.map(Into::into).unwrap_or_default(),
        }
    }
}

/// A [`RenderState`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireRenderState {
    cull: Cull,
    depth_write: Option<bool>,
    depth_test: DepthTest,
    depth_bias: i32,
    depth_slope_bias: WireFloat,
    sort_order: i32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    max_position_offset: Option<WireFloat>,
}

impl From<RenderState> for WireRenderState {
    fn from(state: RenderState) -> WireRenderState {
        WireRenderState {
            cull: state.cull,
            depth_write: state.depth_write,
            depth_test: state.depth_test,
            depth_bias: state.depth_bias,
            depth_slope_bias: WireFloat(state.depth_slope_bias),
            sort_order: state.sort_order,
            max_position_offset: state.max_position_offset.map(WireFloat),
        }
    }
}

impl From<WireRenderState> for RenderState {
    fn from(stored: WireRenderState) -> RenderState {
        RenderState {
            cull: stored.cull,
            depth_write: stored.depth_write,
            depth_test: stored.depth_test,
            depth_bias: stored.depth_bias,
            depth_slope_bias: stored.depth_slope_bias.0,
            sort_order: stored.sort_order,
            max_position_offset: stored.max_position_offset.map(|x| x.0),
        }
    }
}

/// An [`Interface`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WireInterface {
    externs: Vec<WireExtern>,
    custom_outputs: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WireExtern {
    name: String,
    inputs: Vec<(String, Type)>,
    #[serde(rename = "type")]
    ty: Type,
}

impl WireInterface {
    pub fn is_empty(&self) -> bool {
        self.externs.is_empty() && self.custom_outputs.is_empty()
    }

    pub fn new(interface: &Interface) -> WireInterface {
        let store = |Extern { name, inputs, ty }| WireExtern { name, inputs, ty };
        WireInterface {
            externs: interface.externs.iter().cloned().map(store).collect(),
            custom_outputs: interface.custom_outputs.clone(),
        }
    }

    /// The inverse of [`WireInterface::new`], checked.
    pub fn load(self) -> Result<Interface, Diagnostic> {
        let load = |WireExtern { name, inputs, ty }| Extern { name, inputs, ty };
        let interface = Interface {
            externs: self.externs.into_iter().map(load).collect(),
            custom_outputs: self.custom_outputs,
        };
        interface.check()?;
        Ok(interface)
    }
}
